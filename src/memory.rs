//! The allocator. A tick waits mostly for memory, and mimalloc keeps that close together and on huge pages.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Huge pages, and keeping what loading a level has freed, each cost a process over 10 MiB. A fleet of single matches
/// would pay that for each, so those go without.
pub fn fit_to(matches: usize) {
    if matches > 1 {
        return;
    }
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    // A system that refuses only uses more memory.
    #[cfg(target_os = "linux")]
    let _ = nix::sys::prctl::set_thp_disable(true);
}
