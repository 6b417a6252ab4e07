//! Guards the files that commands write, since a forgotten name lets the shell put an input in its place.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::ensure;

const PAGE_START: &[u8] = b"<!doctype html";

/// Refuses a path that holds something other than a page, as in `--html *.replay`.
pub fn ensure_fit_for_page(path: &Path) -> anyhow::Result<()> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if extension == "html" || extension == "htm" || !path.is_file() {
        return Ok(());
    }
    let mut start = Vec::new();
    // A file that cannot be read gets its error when it is written.
    _ = File::open(path).and_then(|file| file.take(PAGE_START.len() as u64).read_to_end(&mut start));
    ensure!(
        start.is_empty() || start.eq_ignore_ascii_case(PAGE_START),
        "{}: is not a page, and would be lost; give the page another name",
        path.display()
    );
    Ok(())
}
