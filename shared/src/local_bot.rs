//! The border between a host and the bots that run in its process. Neither side's crate depends on the other's.

use std::fmt::{self, Debug};
use std::sync::Arc;

use crate::content::Content;
use crate::protocol::messages::Hello;

/// A client in the host's process. It gets the same bytes as any client, and is held to the same rules.
///
/// Times are microseconds on the match's clock.
pub trait LocalBot: Debug + Send + Sync {
    /// What it would say first on its stream.
    fn hello(&self) -> Hello;

    /// Takes in a datagram.
    fn receive_datagram(&mut self, at_us: i64, bytes: &[u8]);

    /// Takes in bytes of the stream.
    fn receive_stream(&mut self, bytes: &[u8]);

    /// Plays up to `end_us`, hands each datagram to `send` with its time, and returns the bytes for its stream.
    fn play(&mut self, end_us: i64, send: &mut dyn FnMut(i64, &[u8])) -> Vec<u8>;
}

/// What a new bot is made for.
#[derive(Clone, Copy, Debug)]
pub struct BotRequest<'a> {
    /// The match's rules, weapons and level.
    pub content: &'a Content,
    /// Counts the match's bots, from 1.
    pub number: u32,
    /// The match's clock.
    pub now_us: i64,
}

/// Makes bots for a host. `boresight_client_sim::bots` returns one.
#[derive(Clone)]
pub struct BotFactory(Arc<CreateBot>);

type CreateBot = dyn Fn(BotRequest) -> Box<dyn LocalBot> + Send + Sync + std::panic::RefUnwindSafe;

impl BotFactory {
    #[doc(hidden)]
    pub fn new(
        create: impl Fn(BotRequest) -> Box<dyn LocalBot> + Send + Sync + std::panic::RefUnwindSafe + 'static,
    ) -> Self {
        Self(Arc::new(create))
    }

    #[doc(hidden)]
    pub fn create(&self, request: BotRequest) -> Box<dyn LocalBot> {
        (self.0)(request)
    }
}

impl Debug for BotFactory {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("BotFactory")
    }
}
