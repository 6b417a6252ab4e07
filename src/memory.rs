//! The allocator. A tick waits mostly for memory, and mimalloc keeps that close together and on huge pages.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Huge pages cost a process about 18 MiB. A fleet of single matches would pay that for each, so those go without.
pub fn fit_to(matches: usize) {
    #[cfg(target_os = "linux")]
    if matches == 1 {
        // A system that refuses only uses more memory.
        _ = nix::sys::prctl::set_thp_disable(true);
    }
    #[cfg(not(target_os = "linux"))]
    let _ = matches;
}
