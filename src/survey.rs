//! Works out levels' visibility on every core, off the server's ticks.

use std::num::NonZero;
use std::sync::mpsc;
use std::time::Duration;

use boresight_server::host::Venue;

/// Surveys the venues in their order, and waits for the first for at most `patience`. The rest goes on meanwhile.
pub fn start(venues: Vec<Venue>, patience: Duration) {
    let (working, done) = mpsc::channel::<()>();
    for _ in 0..std::thread::available_parallelism().map_or(1, NonZero::get) {
        let venues = venues.clone();
        let mut working = Some(working.clone());
        // Without the thread, ticks do the work as it is needed.
        _ = std::thread::Builder::new().name("survey".into()).spawn(move || {
            for venue in venues {
                venue.survey();
                working.take();
            }
        });
    }
    drop(working);
    _ = done.recv_timeout(patience);
}
