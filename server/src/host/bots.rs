//! Bots in the host's own process: added one by one, or filling the slots that people leave empty.

use boresight_shared::ids::{PlayerId, PlayerSet, Team};
use boresight_shared::local_bot::{BotFactory, BotRequest};
use boresight_shared::protocol::messages::{Hello, JoinGrant};

use super::Host;
use super::admission::Refused;
use super::outbox::Outbox;
use super::roster::Occupant;
use super::teams::player_capacity;

/// Loading a match takes a client about a millisecond, so a fill bot joins only in every so many ticks.
const TICKS_BETWEEN_JOINS: u64 = 4;

/// How a match is filled with bots.
#[derive(Clone, Debug)]
pub struct Fill {
    players: usize,
    factory: BotFactory,
}

impl Fill {
    /// Bots from `factory` join until a match has this many players. One leaves for each person who comes.
    pub fn new(players: usize, factory: BotFactory) -> Self {
        Self { players, factory }
    }
}

impl Host {
    /// Fills the match with bots from the next step on. With `None`, no more join.
    pub fn set_fill(&mut self, fill: Option<Fill>) {
        self.fill = fill;
    }

    /// Adds a bot, which stays until [`Host::disconnect`]. Without a `team`, the game mode picks one.
    ///
    /// # Errors
    /// If the match or the team is full.
    pub fn add_bot(&mut self, factory: &BotFactory, team: Option<Team>) -> Result<PlayerId, Refused> {
        let number = self.bots_created.wrapping_add(1);
        let bot = factory.create(BotRequest { content: &self.venue.content, number, now_us: self.next_step_us() });
        let mut grant = JoinGrant::default();
        // Results and replays tell bots from people by this identity.
        grant.identity = Some(format!("bot:{number}"));
        grant.team = team;
        let player = self.give_slot(Hello { grant: Some(grant), ..bot.hello() })?;
        self.bots_created = number;
        if let Some(peer) = self.roster.peer_mut(player) {
            peer.bot = Some(bot);
        }
        // What is for a bot goes straight to it, so nothing reaches this outbox.
        self.welcome(player, &mut Vec::new());
        Ok(player)
    }

    /// The slots that bots have.
    #[doc(hidden)]
    pub fn bots(&self) -> PlayerSet {
        self.roster.peers().filter(|peer| peer.bot.is_some()).map(|peer| peer.entrant.player).collect()
    }

    /// Adds a fill bot if one is due.
    pub(super) fn fill_one_slot(&mut self) {
        let Some(fill) = self.fill.as_ref().filter(|_| self.tick().0.is_multiple_of(TICKS_BETWEEN_JOINS)) else {
            return;
        };
        let capacity = self.roster.slots_for(false).len().min(player_capacity(&self.game));
        let players = self.roster.entries().filter(|&(_, occupant)| occupant != Occupant::Spectator).count();
        if players < fill.players.min(capacity)
            && let Ok(player) = self.add_bot(&fill.factory.clone(), None)
            && let Some(peer) = self.roster.peer_mut(player)
        {
            peer.is_fill = true;
        }
    }

    /// Lets each bot play up to the next step. A bot runs on the match's clock, so it never notices a stall.
    pub(super) fn play_bots(&mut self, out: &mut impl Outbox) {
        let end_us = self.next_step_us();
        for player in self.bots().iter() {
            let Some(mut bot) = self.roster.peer_mut(player).and_then(|peer| peer.bot.take()) else { continue };
            let stream = bot.play(end_us, &mut |at_us, bytes| self.deliver_datagram(player, bytes, at_us));
            if let Some(peer) = self.roster.peer_mut(player) {
                peer.bot = Some(bot);
            }
            if !stream.is_empty() {
                self.receive_stream(player, &stream, out);
            }
        }
    }

    /// Removes one fill bot for a newcomer: from the newcomer's team, or else from the team with the most of them.
    pub(super) fn make_room_for(&mut self, hello: &Hello) {
        if hello.is_spectator || self.is_holding(&hello.identity()) {
            return;
        }
        let granted_team = hello.grant.as_ref().and_then(|grant| grant.team);
        let fill_bots: Vec<_> = self.roster.peers().filter(|peer| peer.is_fill).map(|peer| &peer.entrant).collect();
        let bots_on = |team| fill_bots.iter().filter(|bot| bot.team == team).count();
        let leaver = fill_bots.iter().max_by_key(|bot| (bot.team == granted_team, bots_on(bot.team)));
        if let Some(player) = leaver.map(|bot| bot.player) {
            self.disconnect(player);
        }
    }
}
