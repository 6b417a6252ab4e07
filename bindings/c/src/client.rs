//! A client's handle, and the call that a game makes in each frame.

use std::time::Duration;

use boresight_bindings::{Controls, Frame};
use boresight_client::{Buttons, Client, Content, Error, Session};

use crate::enums::BoresightResult;
use crate::math::{BoresightAngles, finite};
use crate::memory::{self, Growable};
use crate::result::{Failure, guard};

/// Later times are refused, so that no sum of them overflows. It is over 30 years.
const MAX_TIME_US: u64 = 1_000_000_000_000_000;

/// One player's end of a match.
pub struct BoresightClient {
    pub link: Link,
    /// What was shown at the last update.
    pub frame: Frame,
}

/// What carries a client's bytes.
pub enum Link {
    Quic(Session),
    Own(Box<OwnLink>),
}

/// A client whose bytes the game carries.
pub struct OwnLink {
    pub client: Client,
    /// Bytes for the stream that did not fit the caller's buffer.
    pub unsent: Vec<u8>,
    pub end: Option<Error>,
    /// What the game has said of that end.
    pub close_code: u32,
    pub clock: CallersClock,
}

/// The latest time that the caller has moved on to.
#[derive(Default)]
pub struct CallersClock(u64);

impl CallersClock {
    /// A clock that runs back would only stall the match, with nothing to show why.
    pub fn advance(&mut self, time_us: u64) -> Result<Duration, Failure> {
        if time_us < self.0 {
            return Err(Failure::invalid(format!("`time_us` has run back from {} to {time_us}", self.0)));
        }
        checked_time(time_us).inspect(|_| self.0 = time_us)
    }
}

/// What the player does in a frame.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightInput {
    /// The `sizeof` this struct.
    pub size: u32,
    /// How far the look has turned since the last update.
    pub turn: BoresightAngles,
    /// Movement ahead, from -1 to 1.
    pub forward: f32,
    /// Movement to the right, from -1 to 1.
    pub right: f32,
    /// The `BoresightButtons` that are down.
    pub buttons: u32,
    /// The weapon slot that is wanted, from 0 to 3.
    pub slot: u32,
}

unsafe impl Growable for BoresightInput {}

impl BoresightInput {
    fn controls(self) -> Result<Controls, Failure> {
        let buttons = u16::try_from(self.buttons).ok().map(Buttons).filter(|&buttons| Buttons::ALL.has(buttons));
        Ok(Controls {
            turn: self.turn.checked("turn")?,
            forward: finite("forward", self.forward)?,
            right: finite("right", self.right)?,
            buttons: buttons.ok_or_else(|| Failure::invalid("`buttons` has a bit that is no button"))?,
            slot: crate::convert::choice("slot", self.slot, 0, &[0, 1, 2, 3])?,
        })
    }
}

impl BoresightClient {
    pub fn new(link: Link) -> Self {
        Self { link, frame: Frame::default() }
    }

    /// Works on the client as it stands, which may be later than the last update.
    pub fn with<T>(&mut self, work: impl FnOnce(&mut Client) -> T) -> T {
        match &mut self.link {
            Link::Quic(session) => session.with(|connection| work(connection.client_mut())),
            Link::Own(link) => work(&mut link.client),
        }
    }

    pub fn error(&self) -> Option<Error> {
        match &self.link {
            Link::Quic(session) => session.error(),
            Link::Own(link) => link.end.clone(),
        }
    }

    /// The match that the last update showed.
    pub fn content(&self) -> Result<&Content, Failure> {
        self.frame.content.as_deref().ok_or_else(|| Failure::wrong_state("no match has been loaded yet"))
    }

    pub fn session(&self) -> Result<&Session, Failure> {
        match &self.link {
            Link::Quic(session) => Ok(session),
            Link::Own(_) => Err(Failure::wrong_state("this call is for a client from `boresight_client_connect`")),
        }
    }
}

impl Link {
    pub fn own(&mut self) -> Result<&mut OwnLink, Failure> {
        match self {
            Self::Own(link) => link.end.clone().map_or(Ok(link), |error| Err(error.into())),
            Self::Quic(_) => Err(Failure::wrong_state("this call is for a client from `boresight_client_create`")),
        }
    }
}

/// Runs the body of an exported function on the client behind its handle.
pub unsafe fn on_client(
    client: *mut BoresightClient,
    body: impl FnOnce(&mut BoresightClient) -> Result<(), Failure>,
) -> BoresightResult {
    guard(|| body(unsafe { memory::required("client", client) }?))
}

pub fn checked_time(time_us: u64) -> Result<Duration, Failure> {
    if time_us > MAX_TIME_US {
        return Err(Failure::invalid("`time_us` is over 30 years: count it from the program's start"));
    }
    Ok(Duration::from_micros(time_us))
}

/// Gives the player's input at this moment, and fixes what the frame shows: camera, players, entities and movers.
///
/// A shot fired in this update is judged against exactly that. Once the connection has ended, it gives the cause.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_update(
    client: *mut BoresightClient,
    input: *const BoresightInput,
) -> BoresightResult {
    unsafe {
        on_client(client, |client| {
            let controls = memory::read("input", input)?.controls()?;
            let Link::Quic(session) = &client.link else {
                return Err(Failure::wrong_state("a client with its own transport takes `boresight_client_update_at`"));
            };
            Ok(client.frame.play_session(session, controls)?)
        })
    }
}

/// The same for a client with the game's own transport, at a time on a clock that never runs back.
///
/// Only the transport knows when its connection has ended. Pass that on with `boresight_client_close`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_update_at(
    client: *mut BoresightClient,
    time_us: u64,
    input: *const BoresightInput,
) -> BoresightResult {
    unsafe {
        on_client(client, |client| {
            let controls = memory::read("input", input)?.controls()?;
            let link = client.link.own()?;
            client.frame.play(&mut link.client, link.clock.advance(time_us)?, controls);
            Ok(())
        })
    }
}

/// Sets the look, as after a spawn. Otherwise use the input's `turn`, since recoil moves the look too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_set_look(
    client: *mut BoresightClient,
    look: BoresightAngles,
) -> BoresightResult {
    unsafe {
        on_client(client, |client| {
            client.frame.set_look(look.checked("look")?);
            Ok(())
        })
    }
}

/// Says goodbye to the server, and frees the client. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_destroy(client: *mut BoresightClient) {
    unsafe { memory::destroy(client) }
}
