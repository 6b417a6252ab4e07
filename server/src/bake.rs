//! Gets each level's PVS ready off the server's ticks: from the cache, or else by a bake on every core.

use std::io;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use boresight_content::Cache;

use crate::host::{Pvs, Venue};

const PROGRESS_PERIOD: Duration = Duration::from_secs(1);

/// Held during a bake. A bake takes every core, so a second one beside it would gain nothing.
static BAKING: Mutex<()> = Mutex::new(());

/// How a venue's PVS came to be ready.
#[derive(Debug)]
pub enum Outcome {
    /// The level is culled without one, or not at all.
    NotNeeded,
    /// It was read from this file.
    Cached(PathBuf),
    /// It was baked, and saved in this file.
    Baked(PathBuf),
    /// It was baked, but could not be saved in this file.
    Unsaved(PathBuf, io::Error),
}

/// Prepares the venues in their order, and waits for the first for at most `patience`. The rest goes on meanwhile.
pub fn start(venues: Vec<Venue>, patience: Duration) {
    for pvs in venues.iter().filter_map(Venue::pvs) {
        pvs.begin_bake();
    }
    let (ready, first_ready) = mpsc::sync_channel(venues.len());
    let prepare_all = move || {
        for venue in venues {
            if let Outcome::Unsaved(file, error) = prepare(&venue) {
                tracing::warn!(file = %file.display(), %error, "the bake cannot be cached, so each start repeats it");
            }
            _ = ready.send(());
        }
    };
    if let Err(error) = std::thread::Builder::new().name("bake".into()).spawn(prepare_all) {
        tracing::warn!(%error, "there is no thread to bake visibility on, so fewer enemies are withheld");
    }
    _ = first_ready.recv_timeout(patience);
}

/// Makes a venue's PVS ready. If another thread or process is baking, it waits, and takes that bake if it fits.
pub fn prepare(venue: &Venue) -> Outcome {
    let Some(pvs) = venue.pvs() else { return Outcome::NotNeeded };
    let level = venue.content().level().name();
    let cache = Cache::usual();
    let file = cache.file(pvs.key());
    let load = || {
        let is_loaded = cache.read(pvs.key()).is_some_and(|saved| pvs.load(&saved));
        if is_loaded {
            tracing::info!(level, "visibility read from the cache");
        }
        is_loaded
    };
    if load() {
        return Outcome::Cached(file);
    }
    let _in_this_process = BAKING.lock().unwrap_or_else(PoisonError::into_inner);
    // Without this lock the folder cannot be written either, and that is reported below.
    let _among_processes = cache.lock();
    if load() {
        return Outcome::Cached(file);
    }
    bake_on_every_core(pvs, level);
    match cache.write(pvs.key(), pvs.save()) {
        Ok(()) => Outcome::Baked(file),
        Err(error) => Outcome::Unsaved(file, error),
    }
}

fn bake_on_every_core(pvs: &Pvs, level: &str) {
    let began = Instant::now();
    tracing::info!(level, "baking visibility");
    std::thread::scope(|scope| {
        let (working, all_done) = mpsc::sync_channel::<()>(0);
        for _ in 0..std::thread::available_parallelism().map_or(1, NonZero::get) {
            let working = working.clone();
            _ = std::thread::Builder::new().name("bake".into()).spawn_scoped(scope, move || {
                pvs.bake();
                drop(working);
            });
        }
        drop(working);
        while all_done.recv_timeout(PROGRESS_PERIOD) == Err(mpsc::RecvTimeoutError::Timeout) {
            tracing::info!(level, percent = (pvs.progress() * 100.0) as u8, "baking visibility");
        }
    });
    // This has work left only if no thread could be started.
    pvs.bake();
    tracing::info!(level, took = ?began.elapsed(), "visibility baked");
}
