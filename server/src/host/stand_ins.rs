//! Fills a match's empty slots with clients that run in this process, and has them give way to people.
//!
//! A stand-in gets the same bytes as any client and is held to the same rules. Only its link is missing.

use std::fmt::Debug;
use std::sync::Arc;

use boresight_shared::ids::{PlayerId, Team};
use boresight_shared::protocol::messages::{Grant, Hello};
use boresight_shared::rules::Mode;

use super::{Host, Outbox, Venue};

/// Loading a match takes a client a millisecond or so, so one joins only in every so many ticks.
const TICKS_BETWEEN_JOINS: u64 = 4;

/// A client in this process. Times are microseconds on the match's clock.
pub trait StandIn: Debug + Send {
    /// Takes in a datagram.
    fn datagram(&mut self, at_us: i64, bytes: &[u8]);

    /// Takes in bytes of the stream.
    fn stream(&mut self, bytes: &[u8]);

    /// Plays up to `end_us`, hands each datagram to `send` with its time, and returns the bytes for its stream.
    fn play(&mut self, end_us: i64, send: &mut dyn FnMut(i64, &[u8])) -> Vec<u8>;
}

/// Makes stand-ins.
pub trait Recruiter: Debug + Send + Sync {
    /// The stand-in with this number in its match, whose clock starts at `now_us`, and its hello.
    fn recruit(&self, venue: &Venue, number: u32, now_us: i64) -> (Hello, Box<dyn StandIn>);
}

/// How matches are filled.
#[derive(Clone, Debug)]
pub struct Fill {
    /// Stand-ins join until a match has this many players.
    pub players: usize,
    /// Where they come from.
    pub recruiter: Arc<dyn Recruiter>,
}

/// The stand-ins of one match.
#[derive(Debug, Default)]
pub struct StandIns {
    fill: Option<Fill>,
    /// By slot.
    slots: Vec<Option<Box<dyn StandIn>>>,
    recruited: u32,
    now_us: i64,
}

impl StandIns {
    /// None so far.
    pub fn new(fill: Option<Fill>) -> Self {
        Self { fill, ..Self::default() }
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.slots.iter().flatten().count()
    }

    /// Fills an empty slot if one is due, and lets each play up to the host's next step.
    pub fn play(&mut self, host: &mut Host, out: &mut impl Outbox) {
        if self.fill.is_none() {
            return;
        }
        self.recruit(host, out);
        self.now_us = host.next_step_us();
        for slot in 0..self.slots.len() {
            let player = PlayerId(slot as u8);
            let Some(stand_in) = &mut self.slots[slot] else { continue };
            let stream = stand_in.play(self.now_us, &mut |at_us, bytes| host.receive_datagram(player, bytes, at_us));
            if !stream.is_empty() {
                host.receive_stream(player, &stream, &mut self.before(out));
            }
        }
    }

    /// An outbox that keeps what is for stand-ins, and passes the rest on to `out`.
    pub fn before<'a, O: Outbox>(&'a mut self, out: &'a mut O) -> impl Outbox + use<'a, O> {
        Sorter { stand_ins: self, out }
    }

    /// Sends one stand-in away for a newcomer: from the newcomer's team, or else from the team with the most of them.
    pub fn make_room(&mut self, host: &mut Host, hello: &Hello) {
        if self.count() == 0 || hello.is_spectator || host.held.iter().any(|held| held.identity == hello.identity()) {
            return;
        }
        let team_of = |slot: usize| host.peers[slot].as_ref().and_then(|peer| peer.entrant.team);
        let taken = || (0..self.slots.len()).filter(|&slot| self.slots[slot].is_some());
        let granted: Option<Team> = hello.grant.as_ref().and_then(|grant| grant.team);
        let claim = |&slot: &usize| {
            (team_of(slot) == granted, taken().filter(|&other| team_of(other) == team_of(slot)).count())
        };
        if let Some(slot) = taken().max_by_key(claim) {
            self.slots[slot] = None;
            host.disconnect(PlayerId(slot as u8));
        }
    }

    fn recruit(&mut self, host: &mut Host, out: &mut impl Outbox) {
        let Some(fill) = self.fill.as_ref().filter(|_| host.tick().0.is_multiple_of(TICKS_BETWEEN_JOINS)) else {
            return;
        };
        let rules = host.venue.content.rules();
        let on_teams = if rules.mode == Mode::TeamDeathmatch { 2 * usize::from(rules.team_size) } else { usize::MAX };
        let players = host.peers[..host.max_players].iter().flatten().count() + host.held.len();
        if players >= fill.players.min(host.max_players).min(on_teams) {
            return;
        }
        self.recruited = self.recruited.wrapping_add(1);
        let (mut hello, stand_in) = fill.recruiter.recruit(&host.venue, self.recruited, host.next_step_us());
        // Results and replays tell stand-ins from people by this identity.
        hello.grant = Some(Grant { subject: format!("bot:{}", self.recruited), team: None });
        if let Ok(player) = host.admit(hello) {
            self.slots.resize_with(self.slots.len().max(player.index() + 1), || None);
            self.slots[player.index()] = Some(stand_in);
            host.welcome(player, &mut self.before(out));
        }
    }

    fn at(&mut self, player: PlayerId) -> Option<&mut Box<dyn StandIn>> {
        self.slots.get_mut(player.index())?.as_mut()
    }
}

struct Sorter<'a, O> {
    stand_ins: &'a mut StandIns,
    out: &'a mut O,
}

impl<O: Outbox> Outbox for Sorter<'_, O> {
    fn datagram(&mut self, to: PlayerId, bytes: &[u8]) {
        let now_us = self.stand_ins.now_us;
        match self.stand_ins.at(to) {
            Some(stand_in) => stand_in.datagram(now_us, bytes),
            None => self.out.datagram(to, bytes),
        }
    }

    fn stream(&mut self, to: PlayerId, bytes: &[u8]) {
        match self.stand_ins.at(to) {
            Some(stand_in) => stand_in.stream(bytes),
            None => self.out.stream(to, bytes),
        }
    }

    fn close(&mut self, to: PlayerId, reason: &str) {
        if self.stand_ins.slots.get_mut(to.index()).and_then(Option::take).is_none() {
            self.out.close(to, reason);
        }
    }

    fn has_room(&self, to: PlayerId) -> bool {
        self.out.has_room(to)
    }
}
