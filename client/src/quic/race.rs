//! Tries the addresses of a server in a staggered race, as Happy Eyeballs (RFC 8305) does.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use super::channel::Channel;
use super::options::Options;
use crate::Error;

const MAX_ADDRESSES: usize = 16;
const ATTEMPT_DELAY: Duration = Duration::from_millis(250);

/// The attempts beside the leading one, which the connection holds.
pub(super) struct Race {
    waiting: VecDeque<SocketAddr>,
    rivals: Vec<Channel>,
    next_attempt: Instant,
}

impl Race {
    /// Returns the race and its first attempt. If no attempt can begin, the error is that of `server`.
    pub(super) fn begin(server: SocketAddr, options: &Options, now: Instant) -> Result<(Self, Channel), Error> {
        let others = options.fallbacks.iter().copied().filter(|&other| other != server);
        let waiting = others.take(MAX_ADDRESSES - 1).collect();
        let mut race = Self { waiting, rivals: Vec::new(), next_attempt: now + ATTEMPT_DELAY };
        let leader = Channel::open(server, options, now).or_else(|error| race.open_next(options, now).ok_or(error))?;
        Ok((race, leader))
    }

    /// Drives the rivals. One that finishes its handshake first changes places with `leader`.
    ///
    /// # Errors
    /// Once every address has failed. `leader` is then the attempt whose error says the most.
    pub(super) fn advance(&mut self, leader: &mut Channel, options: &Options, now: Instant) -> Result<(), Error> {
        for rival in &mut self.rivals {
            rival.receive(now, |_, _| ());
            rival.transmit(now);
            rival.release_delayed(now);
            if rival.quic.is_established() && !leader.quic.is_established() {
                std::mem::swap(leader, rival);
            }
        }
        if leader.quic.is_established() {
            return Ok(());
        }
        let have_all_failed = self.rivals.iter().chain([&*leader]).all(|attempt| attempt.error(now).is_some());
        if (have_all_failed || now >= self.next_attempt)
            && let Some(rival) = self.open_next(options, now)
        {
            self.rivals.push(rival);
            return Ok(());
        }
        if !have_all_failed {
            return Ok(());
        }
        // A wrong certificate at one address is of more interest than silence at another.
        if leader.quic.closed().is_none()
            && let Some(answered) = self.rivals.iter_mut().find(|rival| rival.quic.closed().is_some())
        {
            std::mem::swap(leader, answered);
        }
        leader.error(now).map_or(Ok(()), Err)
    }

    /// It skips addresses that this machine has no route to.
    fn open_next(&mut self, options: &Options, now: Instant) -> Option<Channel> {
        self.next_attempt = now + ATTEMPT_DELAY;
        std::iter::from_fn(|| self.waiting.pop_front()).find_map(|server| Channel::open(server, options, now).ok())
    }
}
