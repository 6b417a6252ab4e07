//! Decides which match a client goes to, and knows those who have a reservation already.
//!
//! Only the lobby takes reservations, so a free one stays free until it does. Workers give them back without a lock.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use boresight_shared::protocol::messages::Hello;

use super::join_error::JoinError;

/// Whether a reservation's holder is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Connected,
    /// Its connection stands, but nothing has come of late.
    Silent,
    /// Its connection is gone, and the reservation is being kept.
    Away,
}

/// A place at one match runner. It is free again when the last connection or hold that shares it is dropped.
#[derive(Debug)]
pub struct Reservation {
    pub runner: usize,
    pub identity: String,
    /// The name of the private match, if it is one.
    pub private: Option<String>,
    pub is_spectator: bool,
    presence: AtomicU8,
    taken: Arc<AtomicUsize>,
}

impl Reservation {
    pub fn mark(&self, presence: Presence) {
        self.presence.store(presence as u8, Ordering::Relaxed);
    }

    fn is(&self, presence: Presence) -> bool {
        self.presence.load(Ordering::Relaxed) == presence as u8
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.taken.fetch_sub(1, Ordering::Relaxed);
    }
}

#[derive(Debug, Default)]
struct Occupancy {
    /// Players and spectators.
    taken: [Arc<AtomicUsize>; 2],
    private: Option<String>,
}

impl Occupancy {
    fn count(&self, is_spectator: bool) -> usize {
        self.taken[usize::from(is_spectator)].load(Ordering::Relaxed)
    }

    fn is_empty(&self) -> bool {
        self.count(false) + self.count(true) == 0
    }

    fn is_public(&self) -> bool {
        self.private.is_none() || self.is_empty()
    }
}

/// What a client asks of the matchmaker.
pub struct JoinRequest<'a> {
    pub hello: &'a Hello,
    /// The private match that its token names.
    pub private: Option<String>,
    /// How many of its kind fit into one match.
    pub capacity: usize,
    pub is_draining: bool,
}

pub struct Matchmaker {
    rooms: Vec<Occupancy>,
    holders: BTreeMap<String, Weak<Reservation>>,
    sweep_at: usize,
}

impl Matchmaker {
    pub fn new(runners: usize) -> Self {
        Self { rooms: (0..runners).map(|_| Occupancy::default()).collect(), holders: BTreeMap::new(), sweep_at: 0 }
    }

    /// The client's own reservation if it has one, or else a new one.
    pub fn reserve(&mut self, request: JoinRequest) -> Result<Arc<Reservation>, JoinError> {
        let identity = request.hello.identity();
        let is_spectator = request.hello.is_spectator;
        if let Some(reservation) = self.holders.get(&identity).and_then(Weak::upgrade) {
            let is_same = reservation.is_spectator == is_spectator
                && reservation.private == request.private
                && (request.private.is_some()
                    || self.numbered(request.hello)?.is_none_or(|runner| runner == reservation.runner));
            // A key is its owner's alone. A token may have been copied, so it cannot push out a live connection.
            if request.hello.grant.is_some() && reservation.is(Presence::Connected) {
                return Err(JoinError::AlreadyConnected);
            } else if is_same {
                reservation.mark(Presence::Connected);
                return Ok(reservation);
            } else if !reservation.is(Presence::Away) {
                return Err(JoinError::AlreadyConnected);
            }
        }
        if request.is_draining {
            return Err(JoinError::Draining);
        }
        let runner = self.choose(&request)?;
        let room = &mut self.rooms[runner];
        let taken = room.taken[usize::from(is_spectator)].clone();
        taken.fetch_add(1, Ordering::Relaxed);
        room.private.clone_from(&request.private);
        let presence = AtomicU8::new(Presence::Connected as u8);
        let reservation =
            Arc::new(Reservation { runner, identity, private: request.private, is_spectator, presence, taken });
        if self.holders.len() >= self.sweep_at {
            self.holders.retain(|_, reservation| reservation.strong_count() > 0);
            self.sweep_at = 2 * self.holders.len() + 64;
        }
        self.holders.insert(reservation.identity.clone(), Arc::downgrade(&reservation));
        Ok(reservation)
    }

    /// The match that the request names. Without one, the fullest with room, so that players meet each other.
    fn choose(&self, request: &JoinRequest) -> Result<usize, JoinError> {
        let is_spectator = request.hello.is_spectator;
        if is_spectator && request.capacity == 0 {
            return Err(JoinError::NoSpectators);
        }
        let rooms = || self.rooms.iter().enumerate();
        let has_room = |room: &Occupancy| room.count(is_spectator) < request.capacity;
        let runner = if request.private.is_some() {
            let named = rooms().find(|(_, room)| room.private == request.private && !room.is_empty());
            let (runner, _) =
                named.or_else(|| rooms().find(|(_, room)| room.is_empty())).ok_or(JoinError::NoFreeMatch)?;
            runner
        } else if let Some(runner) = self.numbered(request.hello)? {
            self.rooms[runner].is_public().then_some(runner).ok_or(JoinError::PrivateMatch)?
        } else {
            let open = rooms().filter(|(_, room)| room.is_public() && has_room(room));
            let Some((runner, _)) = open.rev().max_by_key(|(_, room)| room.count(false)) else {
                let count = self.rooms.iter().map(|room| room.count(is_spectator)).sum();
                return Err(JoinError::ServerFull { count, is_spectator });
            };
            runner
        };
        let full = JoinError::MatchFull { count: request.capacity, is_spectator };
        has_room(&self.rooms[runner]).then_some(runner).ok_or(full)
    }

    fn numbered(&self, hello: &Hello) -> Result<Option<usize>, JoinError> {
        let runner = |text: &String| {
            let number = text.trim().parse::<usize>().ok().filter(|number| (1..=self.rooms.len()).contains(number));
            number.map(|number| number - 1).ok_or(JoinError::NoSuchMatch(self.rooms.len()))
        };
        hello.room.as_ref().map(runner).transpose()
    }
}
