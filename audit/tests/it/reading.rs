//! Traces read alike however they were saved, and bad ones are refused with the place and the cause.

use std::io::{Read, Write};

use boresight_audit::detect::examine;
use boresight_audit::sample::Sample;
use boresight_audit::trace::TraceReader;
use proptest::prelude::*;

const CLEAN: &str = "time_s,yaw_deg,pitch_deg,fire,segment,target_yaw_deg,target_pitch_deg,target_dist_m
0.5,179.5,-1.25,0,0,178.5,0.5,12.5
0.533,-179.5,-1.5,1,0,179.5,0.5,12.5
0.566,-178.5,-1.5,0,0,20.5,0.5,30.5
0.1,10.5,2.5,0,1,,,
";

fn read(input: impl Read) -> Result<Vec<Sample>, String> {
    TraceReader::new(input).and_then(Iterator::collect).map_err(|error| error.to_string())
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_trace_gives_its_shots_segments_and_changes_of_enemy() {
    let samples = read(CLEAN.as_bytes()).unwrap();
    let facts: Vec<_> =
        samples.iter().map(|one| (one.shot.is_some(), one.segment, one.target.map(|enemy| enemy.id))).collect();
    assert_eq!(facts, [(false, 0, Some(1)), (true, 0, Some(1)), (false, 0, Some(2)), (false, 1, None)]);
    assert_eq!((samples[1].time_s, samples[1].look.yaw, samples[1].look.pitch), (0.533, -179.5, -1.5));
}

#[test]
fn saved_forms_read_like_the_clean_one() {
    let utf16: Vec<u8> =
        format!("\u{FEFF}{}", CLEAN.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms = [
        format!("\u{FEFF}{}", CLEAN.replace('\n', "\r\n")).into_bytes(),
        CLEAN.replace('\n', "\r").into_bytes(),
        format!("sep=;\n{}", CLEAN.replace(',', ";").replace('.', ",")).into_bytes(),
        format!("Match 7, round 2\n\n{}", CLEAN.to_uppercase().replace('\n', "\n,,,\n\n# a note\n")).into_bytes(),
        CLEAN.replace("time_s", "\"Time (s)\"").replace(',', " , ").replace("-1.5 , 1", "358.5,TRUE").into_bytes(),
        gzip(CLEAN.trim_end().as_bytes()),
        gzip(&utf16),
    ];
    for (index, form) in forms.iter().enumerate() {
        assert_eq!(read(&form[..]), read(CLEAN.as_bytes()), "form {index}");
    }
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (from, to, message) in [
        ("pitch_deg,fire", "tilt,fire", "line 1: the header lacks pitch_deg"),
        ("segment", "yaw_deg", "line 1: two columns are named yaw_deg"),
        ("0.533,-179.5", "\n\n0.533,left", "line 5: yaw_deg is \"left\", but must be a number"),
        ("0.566", "0.2", "line 4: time_s is \"0.2\", but must be 0.533 or later within one segment"),
        ("-1.5,1", "-1.5,maybe", "line 3: fire is \"maybe\", but must be 0 or 1"),
        ("-1.25", "inf", "line 2: pitch_deg is \"inf\", but must be a number"),
        ("-1.25", "-1,25", "line 2: the row has 9 cells, but the header has 8"),
    ] {
        assert_eq!(read(CLEAN.replacen(from, to, 1).as_bytes()).unwrap_err(), message);
    }
}

#[test]
fn endless_and_cut_input_is_refused() {
    let open_quote = CLEAN.as_bytes().chain(&b"\""[..]).chain(std::io::repeat(b'x'));
    assert!(read(open_quote).unwrap_err().contains("longer than"));
    assert!(read(std::io::repeat(0)).unwrap_err().contains("no header"));
    assert!(read(&gzip(CLEAN.as_bytes())[..40]).is_err());
}

#[test]
fn a_trace_ends_at_twenty_million_rows() {
    let blank_rows = ",\n".repeat(20_000_000);
    let refusal = read(CLEAN.as_bytes().chain(blank_rows.as_bytes())).unwrap_err();
    assert!(refusal.starts_with("line 20000002: the table has more than 20000000 rows"), "{refusal}");
}

proptest! {
    #[test]
    fn any_numbers_give_finite_figures(rows in prop::collection::vec((0..3u8, prop::array::uniform5(-360.0..360.0f32), any::<bool>()), 0..400)) {
        let mut text = CLEAN.lines().next().unwrap().to_owned();
        let mut time_s = 0.0;
        for (step, [yaw, pitch, enemy_yaw, enemy_pitch, distance], fire) in rows {
            time_s += f64::from(step) * 0.02;
            text += &format!("\n{time_s},{yaw},{pitch},{fire},0,{enemy_yaw},{enemy_pitch},{}", (distance / 300.0).abs().floor());
        }
        prop_assert!(examine(&read(text.as_bytes()).unwrap()).measures().iter().all(|measure| measure.figure.is_finite()));
    }

    #[test]
    fn a_changed_byte_gives_samples_or_a_short_error(place in 0..CLEAN.len(), byte: u8) {
        let mut bytes = CLEAN.as_bytes().to_vec();
        bytes[place] = byte;
        match read(&bytes[..]) {
            Ok(samples) => prop_assert!(samples.len() <= 5),
            Err(message) => prop_assert!(message.len() < 200 && !message.contains('\n')),
        }
    }
}
