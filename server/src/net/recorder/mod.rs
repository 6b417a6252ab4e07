//! Compresses and writes replays on a thread of its own, so that no disk can hold up a tick.
//!
//! A match pushes frames into its [`Recording`], they wait in a bounded queue, and [`write_replays`] takes them to a disk.

mod disk;
mod queue;
#[cfg(test)]
mod tests;
mod writer;

pub use self::disk::Folder;
pub use self::queue::{Recorder, Recording};
pub use self::writer::{file_name, write_replays};
