//! Where a host puts what it has to send.

use boresight_shared::ids::PlayerId;
use boresight_shared::protocol::close::CloseCode;

/// Where a host puts what it has to send to its clients.
pub trait Outbox {
    /// Sends a datagram, which may be lost or overtaken.
    fn datagram(&mut self, to: PlayerId, bytes: &[u8]);

    /// Adds bytes to the client's reliable, ordered stream.
    fn stream(&mut self, to: PlayerId, bytes: &[u8]);

    /// The host has dropped this client. End its connection, and pass the reason on.
    fn close(&mut self, to: PlayerId, reason: &str);

    /// The same, with a code that a game can translate. The host calls this, and by default it calls `close`.
    fn close_with_code(&mut self, to: PlayerId, _code: CloseCode, reason: &str) {
        self.close(to, reason);
    }

    /// Whether the client's stream has room for more of the level, or of the game mode's state.
    fn has_room(&self, _to: PlayerId) -> bool {
        true
    }
}

/// One thing that a host has to send to a client. A `Vec<(PlayerId, Message)>` is an [`Outbox`] that collects them.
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
