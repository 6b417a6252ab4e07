//! A connection that keeps itself going between a game's frames.

use std::time::Duration;

use super::Connection;
use super::pump_thread::PumpThread;
use super::trust::failed;
use crate::{Client, Credential, Error};

/// A [`Connection`] with a thread that calls [`Connection::exchange`] each millisecond. Dropping it says goodbye.
///
/// Commands then leave on time at any frame rate, and a game that loads a level does not time out.
#[derive(Debug)]
pub struct Session(PumpThread<State>);

#[derive(Debug)]
struct State {
    connection: Connection,
    /// The client's time at the last exchange, or why the connection has ended.
    now: Result<Duration, Error>,
}

impl State {
    fn pump(&mut self) {
        if self.now.is_ok() {
            self.now = self.connection.exchange();
        }
    }
}

impl Session {
    /// Takes a connection over.
    ///
    /// # Errors
    /// If the system gives no thread.
    pub fn start(connection: Connection) -> Result<Self, Error> {
        PumpThread::start(State { connection, now: Ok(Duration::ZERO) }, State::pump).map(Self).map_err(failed)
    }

    /// Brings the client up to this moment, and holds it there while `frame` gives input and copies what it will draw.
    ///
    /// `frame` gets the time for [`Client::edit_input`]. Keep it short: nothing is sent meanwhile.
    ///
    /// # Errors
    /// Once the connection has ended, with the cause.
    pub fn frame<T>(&self, frame: impl FnOnce(&mut Client, Duration) -> T) -> Result<T, Error> {
        let mut state = self.0.lock();
        state.pump();
        let now = state.now.clone()?;
        Ok(frame(state.connection.client_mut(), now))
    }

    /// Works on the connection as it stands, also after it has ended.
    pub fn with<T>(&self, work: impl FnOnce(&mut Connection) -> T) -> T {
        work(&mut self.0.lock().connection)
    }

    /// Why the connection has ended, once it has.
    pub fn error(&self) -> Option<Error> {
        self.0.lock().now.clone().err()
    }

    /// As [`Connection::reconnect`].
    ///
    /// # Errors
    /// If there is no socket to be had.
    pub fn reconnect(&self, credential: Option<Credential>) -> Result<(), Error> {
        let mut state = self.0.lock();
        state.connection.reconnect(credential)?;
        state.now = Ok(Duration::ZERO);
        Ok(())
    }
}
