//! The link to a match, kept going by a thread of its own, so that commands leave on time at any frame rate.

mod local;
mod local_client;
mod local_content;
pub mod range;
mod recording;
mod remote;
mod script_watch;
mod watch;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use boresight_client::{Client, Input};

use self::local::Local;
use self::remote::Remote;
use crate::arguments::Arguments;

/// A packet's time of arrival is known only this well.
const PUMP_PERIOD: Duration = Duration::from_millis(1);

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

pub struct Session(Arc<Mutex<State>>);

impl Session {
    pub fn start(arguments: &Arguments) -> anyhow::Result<Self> {
        let link: Box<dyn Link> = match &arguments.address {
            Some(address) => Box::new(Remote::join(address, arguments)?),
            None => Box::new(Local::start(arguments)?),
        };
        let state = Arc::new(Mutex::new(State { link, now: Duration::ZERO, end: None }));
        let pumped = Arc::downgrade(&state);
        std::thread::Builder::new().name("link".into()).spawn(move || {
            while pumped.upgrade().is_some_and(|state| Self(state).pumped().end.is_none()) {
                std::thread::sleep(PUMP_PERIOD);
            }
        })?;
        Ok(Self(state))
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
        self.lock().end.is_some()
    }

    /// Ends the session, and says why if it had ended by itself.
    pub fn finish(&self) -> anyhow::Result<()> {
        let mut state = self.lock();
        state.end.replace(Ok(())).unwrap_or(Ok(())).and(state.link.finish())
    }

    fn pumped(&self) -> MutexGuard<'_, State> {
        let mut state = self.lock();
        if state.end.is_none() {
            match state.link.pump() {
                Ok(now) => state.now = now,
                Err(error) => state.end = Some(Err(error)),
            }
        }
        state
    }

    /// After a panic, what was recorded is still worth finishing.
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn random_key() -> anyhow::Result<[u8; 32]> {
    let mut key = [0; 32];
    getrandom::fill(&mut key).map_err(|error| anyhow::anyhow!("the system gives no randomness: {error}"))?;
    Ok(key)
}
