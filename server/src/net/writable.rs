//! Finds out whether files can be made in a folder.

use std::fs::{self, File};
use std::io;
use std::path::Path;

/// Makes and deletes a file in the folder, or in the nearest one around it that exists.
///
/// Permission bits would not tell: they say nothing of read-only mounts, ACLs or root.
pub fn check_writable(folder: &Path) -> io::Result<()> {
    let existing = folder.ancestors().find(|path| path.exists()).unwrap_or(Path::new("."));
    if !existing.is_dir() {
        return Err(io::ErrorKind::NotADirectory.into());
    }
    let probe = existing.join(format!(".boresight-probe-{}", std::process::id()));
    match File::create(&probe) {
        Ok(_) => _ = fs::remove_file(probe),
        // A full disk passes, since retention or the operator can make room while the server runs.
        Err(error) if matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded) => {}
        Err(error) => return Err(error),
    }
    Ok(())
}
