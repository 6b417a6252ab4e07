//! The link to a match, kept going by a thread of its own, so that commands leave on time at any frame rate.

mod local;
mod local_client;
mod local_content;
pub mod range;
mod recording;
mod remote;
mod script_watch;
mod watch;

use std::sync::MutexGuard;
use std::time::Duration;

use boresight_client::{Client, Input, PumpThread};

use self::local::Local;
use self::remote::Remote;
use crate::arguments::Arguments;

/// A client, and whatever carries its bytes.
pub trait Link: Send {
    /// Receives, advances the client and sends. Returns the client's time.
    fn pump(&mut self) -> anyhow::Result<Duration>;

    fn client(&mut self) -> &mut Client;

    /// Something that is wrong for now, and that the player should read.
    fn problem(&self) -> Option<String>;

    /// Ends what has to be ended in good order.
    fn finish(&mut self) -> anyhow::Result<()> {
        Ok(())
    }
}

struct State {
    link: Box<dyn Link>,
    now: Duration,
    /// Why it ended, once it has.
    end: Option<anyhow::Result<()>>,
}

impl State {
    fn pump(&mut self) {
        if self.end.is_none() {
            match self.link.pump() {
                Ok(now) => self.now = now,
                Err(error) => self.end = Some(Err(error)),
            }
        }
    }
}

pub struct Session(PumpThread<State>);

impl Session {
    pub fn start(arguments: &Arguments) -> anyhow::Result<Self> {
        let link: Box<dyn Link> = match &arguments.address {
            Some(address) => Box::new(Remote::join(address, arguments)?),
            None => Box::new(Local::start(arguments)?),
        };
        Ok(Self(PumpThread::start(State { link, now: Duration::ZERO, end: None }, State::pump)?))
    }

    /// Works on the link as it is at this moment.
    pub fn with<T>(&self, work: impl FnOnce(&mut dyn Link) -> T) -> T {
        work(self.pumped().link.as_mut())
    }

    pub fn edit_input(&self, edit: impl FnOnce(&mut Input)) {
        let State { link, now, .. } = &mut *self.pumped();
        link.client().edit_input(*now, edit);
    }

    pub fn has_ended(&self) -> bool {
        self.0.lock().end.is_some()
    }

    /// Says goodbye and completes the replay. [`Session::finish`] tells how that went.
    pub fn close(&self) {
        let mut state = self.0.lock();
        let finished = state.link.finish();
        state.end = Some(state.end.take().unwrap_or(Ok(())).and(finished));
    }

    /// Ends the session, and says why if it had ended by itself.
    pub fn finish(&self) -> anyhow::Result<()> {
        self.close();
        self.0.lock().end.replace(Ok(())).unwrap_or(Ok(()))
    }

    fn pumped(&self) -> MutexGuard<'_, State> {
        let mut state = self.0.lock();
        state.pump();
        state
    }
}

fn random_key() -> anyhow::Result<[u8; 32]> {
    let mut key = [0; 32];
    getrandom::fill(&mut key).map_err(|error| anyhow::anyhow!("the system gives no randomness: {error}"))?;
    Ok(key)
}
