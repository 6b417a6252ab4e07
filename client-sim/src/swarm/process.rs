//! What the swarm asks of the operating system about its own process.

use std::time::Duration;

#[cfg(unix)]
use nix::sys::resource::{Resource, UsageWho, getrlimit, getrusage, setrlimit};

/// Each bot has a socket, and the usual soft limit is 1,024 files. Bots that find none say so in the report.
#[cfg(unix)]
pub fn allow_sockets(count: usize) {
    if let Ok((soft, hard)) = getrlimit(Resource::RLIMIT_NOFILE) {
        _ = setrlimit(Resource::RLIMIT_NOFILE, soft.saturating_add(count as _).min(hard), hard);
    }
}

/// The CPU time that the process has used, the kernel's share included.
#[cfg(unix)]
pub fn cpu_time() -> Option<Duration> {
    use nix::sys::time::TimeValLike;

    let usage = getrusage(UsageWho::RUSAGE_SELF).ok()?;
    Some(Duration::from_micros((usage.user_time() + usage.system_time()).num_microseconds().try_into().ok()?))
}

#[cfg(not(unix))]
pub fn allow_sockets(_count: usize) {}

#[cfg(not(unix))]
pub fn cpu_time() -> Option<Duration> {
    None
}
