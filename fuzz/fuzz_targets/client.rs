#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    boresight_fuzz::client::run(input);
});
