//! Who has which slot of a match: clients, spectators, bots, and players who may reconnect.

use std::ops::Range;

use boresight_shared::frame::Entrant;
use boresight_shared::ids::{MAX_PLAYERS, PlayerId};
use boresight_shared::time::Tick;

use super::peer::Peer;

/// What occupies a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Occupant {
    /// A connected player.
    Player,
    /// A connected spectator.
    Spectator,
    /// A bot in the host's process.
    Bot,
    /// Nobody: the slot is held for a player who may reconnect.
    Held,
}

#[derive(Debug, Default)]
enum Slot {
    #[default]
    Free,
    Connected(Box<Peer>),
    Held {
        entrant: Entrant,
        until: Tick,
    },
}

#[derive(Debug)]
pub struct Roster {
    slots: Vec<Slot>,
    /// The slots from here on are for spectators.
    max_players: usize,
    /// How many have been given a slot so far.
    serials_issued: u32,
}

impl Roster {
    pub fn new(max_players: usize, max_spectators: usize) -> Self {
        let slot_count = max_players.saturating_add(max_spectators).min(MAX_PLAYERS);
        Self {
            slots: std::iter::repeat_with(Slot::default).take(slot_count).collect(),
            max_players: max_players.min(MAX_PLAYERS),
            serials_issued: 0,
        }
    }

    pub fn peer(&self, player: PlayerId) -> Option<&Peer> {
        self.slots.get(player.index())?.peer()
    }

    pub fn peer_mut(&mut self, player: PlayerId) -> Option<&mut Peer> {
        self.slots.get_mut(player.index())?.peer_mut()
    }

    /// The connected clients, in slot order.
    pub fn peers(&self) -> impl Iterator<Item = &Peer> + Clone {
        self.slots.iter().filter_map(Slot::peer)
    }

    pub fn peers_mut(&mut self) -> impl Iterator<Item = &mut Peer> {
        self.slots.iter_mut().filter_map(Slot::peer_mut)
    }

    /// Everybody who has a slot, in slot order.
    pub fn entries(&self) -> impl Iterator<Item = (&Entrant, Occupant)> {
        self.slots.iter().filter_map(|slot| match slot {
            Slot::Free => None,
            Slot::Connected(peer) if peer.bot.is_some() => Some((&peer.entrant, Occupant::Bot)),
            Slot::Connected(peer) if peer.hello.is_spectator => Some((&peer.entrant, Occupant::Spectator)),
            Slot::Connected(peer) => Some((&peer.entrant, Occupant::Player)),
            Slot::Held { entrant, .. } => Some((entrant, Occupant::Held)),
        })
    }

    /// The slots for players, or those for spectators.
    pub fn slots_for(&self, is_spectator: bool) -> Range<usize> {
        if is_spectator { self.max_players..self.slots.len() } else { 0..self.max_players }
    }

    pub fn first_free(&self, is_spectator: bool) -> Option<PlayerId> {
        let slot = self.slots_for(is_spectator).find(|&slot| matches!(self.slots[slot], Slot::Free))?;
        Some(PlayerId(slot as u8))
    }

    /// The serial that the next entrant gets.
    pub fn next_serial(&self) -> u32 {
        self.serials_issued
    }

    /// Puts a client into the slot that its entrant names.
    pub fn insert(&mut self, peer: Peer) {
        let slot = peer.entrant.player.index();
        self.slots[slot] = Slot::Connected(Box::new(peer));
        self.serials_issued = self.serials_issued.wrapping_add(1);
    }

    /// Frees a slot, and returns whether it was in use.
    pub fn free(&mut self, player: PlayerId) -> bool {
        self.slots.get_mut(player.index()).is_some_and(|slot| !matches!(std::mem::take(slot), Slot::Free))
    }

    pub fn hold(&mut self, entrant: Entrant, until: Tick) {
        let slot = entrant.player.index();
        self.slots[slot] = Slot::Held { entrant, until };
    }

    /// The entrant whose slot is held for this identity, and until when.
    pub fn held_for(&self, identity: &str) -> Option<(&Entrant, Tick)> {
        self.slots.iter().find_map(|slot| match slot {
            Slot::Held { entrant, until } if entrant.identity == identity => Some((entrant, *until)),
            _ => None,
        })
    }

    /// A slot that has been held for long enough, if there is one.
    pub fn first_expired(&self, now: Tick) -> Option<PlayerId> {
        self.slots.iter().find_map(|slot| match slot {
            Slot::Held { entrant, until } if now >= *until => Some(entrant.player),
            _ => None,
        })
    }
}

impl Slot {
    fn peer(&self) -> Option<&Peer> {
        if let Self::Connected(peer) = self { Some(peer) } else { None }
    }

    fn peer_mut(&mut self) -> Option<&mut Peer> {
        if let Self::Connected(peer) = self { Some(peer) } else { None }
    }
}
