//! What a program needs beyond the rest of [`Host`] to carry the bytes itself, as a listen server does.

use boresight_shared::ids::PlayerId;
use boresight_shared::protocol::messages::Hello;
use boresight_shared::protocol::stream::{Frames, MAX_CLIENT_FRAME_BYTES};

use super::{Host, Outbox, Venue};

/// One thing that a host has to say to a client. A `Vec<(PlayerId, Message)>` is an [`Outbox`] that collects them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Message {
    /// A datagram, which may be lost or overtaken.
    Datagram(Vec<u8>),
    /// Bytes for the client's reliable, ordered stream.
    Stream(Vec<u8>),
    /// The host has dropped the client, for this reason.
    Close(String),
}

impl Outbox for Vec<(PlayerId, Message)> {
    fn datagram(&mut self, to: PlayerId, bytes: &[u8]) {
        self.push((to, Message::Datagram(bytes.to_vec())));
    }

    fn stream(&mut self, to: PlayerId, bytes: &[u8]) {
        self.push((to, Message::Stream(bytes.to_vec())));
    }

    fn close(&mut self, to: PlayerId, reason: &str) {
        self.push((to, Message::Close(reason.to_owned())));
    }
}

/// Why a client gets no slot, in words to pass on to it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refused(String);

impl Host {
    /// Gives a slot to the client whose stream begins with `stream`, and puts its welcome into `out`.
    ///
    /// `Ok(None)` means that its hello is not whole yet: call again with all that has come. Who may join is the
    /// caller's to decide, so no password or token is checked here.
    ///
    /// # Errors
    /// If the client is of another release, the match is full, or it offers no such loadout.
    pub fn connect(&mut self, stream: &[u8], out: &mut impl Outbox) -> Result<Option<PlayerId>, Refused> {
        let mut frames = Frames::new(MAX_CLIENT_FRAME_BYTES);
        frames.push(stream);
        let too_long = |_| Refused("the first message is too long for a hello".into());
        let Some(hello) = frames.next_bytes().map_err(too_long)? else { return Ok(None) };
        let player = Hello::read(hello).and_then(|hello| self.admit(hello)).map_err(Refused)?;
        self.welcome(player, out);
        Ok(Some(player))
    }

    /// What is played, with the weapons as they are now.
    pub fn venue(&self) -> &Venue {
        &self.venue
    }

    /// When [`Host::step`] is next due, in microseconds on the match's clock. That reads zero at tick zero.
    pub fn next_step_us(&self) -> i64 {
        self.header.tick_rate.end_us(self.tick() + 1)
    }
}
