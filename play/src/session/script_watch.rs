//! Watches a game mode's script, so that saving it starts a new match.

use std::path::Path;
use std::time::{Duration, Instant};

use boresight_content::read_script;
use boresight_server::host::Venue;

const PERIOD: Duration = Duration::from_millis(250);

#[derive(Debug)]
pub struct ScriptWatcher {
    /// Why the saved script is not the one that is played, or why that has failed.
    pub error: Option<String>,
    last_poll: Instant,
    /// The text at the last poll, and the last one that was tried.
    seen: Option<String>,
    tried: Option<String>,
}

impl ScriptWatcher {
    pub fn new(venue: &Venue) -> Self {
        let source = venue.content().script().map(|script| script.source.clone());
        Self { error: None, last_poll: Instant::now(), seen: source.clone(), tried: source }
    }

    /// The venue with the saved script, if that is new and starts without an error.
    pub fn poll(&mut self, venue: &Venue) -> Option<Venue> {
        if self.last_poll.elapsed() < PERIOD {
            return None;
        }
        self.last_poll = Instant::now();
        self.read(venue)
    }

    fn read(&mut self, venue: &Venue) -> Option<Venue> {
        let file = &venue.content().script()?.file;
        let text = read_script(Path::new(file)).ok();
        // A file that is being written is cut short for a moment, so a text counts when it is seen twice.
        let is_settled = std::mem::replace(&mut self.seen, text.clone()) == text;
        let source = text.filter(|text| is_settled && self.tried.as_ref() != Some(text))?;
        let saved = venue.with_script(file, &source);
        self.tried = Some(source);
        self.error = saved.check_mode().err().map(|error| format!("{error}\nThe mode stays as it was."));
        self.error.is_none().then_some(saved)
    }
}

#[cfg(test)]
mod tests {
    use boresight_server::content::Sources;

    use super::*;

    #[test]
    fn a_saved_script_is_taken_once_and_a_broken_one_is_an_error_until_it_is_mended() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("mine.luau");
        std::fs::write(&path, "local first").unwrap();
        let mut sources = Sources::default();
        sources.mode = Some(path.clone());
        let venue = Venue::new(sources.load(|rules| rules.netcode.culling = false).unwrap());
        let mut watcher = ScriptWatcher::new(&venue);
        let mut save = |text: &str| {
            std::fs::write(&path, text).unwrap();
            let taken = [(); 3].map(|()| watcher.read(&venue).is_some());
            (taken, watcher.error.clone())
        };
        assert_eq!(save("local first"), ([false; 3], None));
        let (taken, error) = save("\ngame:zone('moon')");
        assert!(taken == [false; 3] && error.as_ref().unwrap().contains("mine.luau:2: "), "{error:?}");
        assert_eq!(save("local second"), ([false, true, false], None));
    }
}
