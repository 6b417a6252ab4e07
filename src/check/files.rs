//! Finds the files to check, and examines them in parallel.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use boresight_audit::{Examined, SourceError};
use indicatif::{ProgressBar, ProgressStyle};

/// Folders are searched this deep.
const DEEPEST_FOLDER: usize = 16;

/// A file to check.
pub struct Input {
    pub path: PathBuf,
    /// A file that was only found in a folder may be of any kind.
    pub may_be_other: bool,
}

/// A folder that cannot be listed is kept as a file, so that its error is reported like any other.
pub fn gather(path: &Path, depth: usize, inputs: &mut Vec<Input>) {
    match fs::read_dir(path) {
        Ok(entries) if depth < DEEPEST_FOLDER => {
            let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
            paths.sort();
            // Opening a pipe or a device could wait for ever, and links to folders can form loops.
            for path in paths.iter().filter(|path| path.is_file() || (path.is_dir() && !path.is_symlink())) {
                gather(path, depth + 1, inputs);
            }
        }
        _ => {
            let is_replay = path.extension().is_some_and(|extension| extension == "replay");
            inputs.push(Input { path: path.to_owned(), may_be_other: depth > 0 && !is_replay });
        }
    }
}

/// Examines files in parallel and hands them over in the order given, so that the report does not depend on timing.
pub fn examine_in_order(
    inputs: &[Input],
    jobs: Option<NonZeroUsize>,
    mut take: impl FnMut(&Input, Result<Examined, SourceError>),
) {
    let jobs =
        jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get).min(inputs.len());
    let bytes = inputs.iter().filter_map(|input| fs::metadata(&input.path).ok()).map(|facts| facts.len()).sum();
    let style = ProgressStyle::with_template("checking {wide_bar} {msg} {eta}").unwrap_or(ProgressStyle::default_bar());
    let progress = ProgressBar::new(bytes).with_style(style);
    let next = AtomicUsize::new(0);
    let (sender, results) = mpsc::sync_channel(jobs);
    std::thread::scope(|scope| {
        for sender in vec![sender; jobs] {
            let next = &next;
            let progress = &progress;
            scope.spawn(move || {
                let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                for (index, input) in indices.map_while(|index| Some((index, inputs.get(index)?))) {
                    let file = File::open(&input.path).map_err(SourceError::from);
                    let examined = file.and_then(|file| boresight_audit::examine(progress.wrap_read(file)));
                    if sender.send((index, examined)).is_err() {
                        break;
                    }
                }
            });
        }
        let mut early = BTreeMap::new();
        let mut taken = 0;
        for (index, examined) in results {
            early.insert(index, examined);
            while let Some(examined) = early.remove(&taken) {
                take(&inputs[taken], examined);
                taken += 1;
            }
            progress.set_message(format!("{taken}/{} files", inputs.len()));
        }
    });
    progress.finish_and_clear();
}
