//! Decides which match a client goes to, and knows those who have a reservation already.
//!
//! Only the lobby takes reservations, so a free one stays free until it does. Workers give them back without a lock.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use boresight_shared::protocol::messages::Hello;

use super::join_error::JoinError;

/// The most names of finished private matches that are remembered, to refuse latecomers.
const MAX_FINISHED_NAMES: usize = 4096;

/// A match that tokens name. It is played once.
#[derive(Debug)]
pub struct PrivateMatch {
    pub name: String,
    is_finished: AtomicBool,
}

impl PrivateMatch {
    /// Notes that it has reached its limit.
    pub fn finish(&self) {
        self.is_finished.store(true, Ordering::Relaxed);
    }

    pub fn is_finished(&self) -> bool {
        self.is_finished.load(Ordering::Relaxed)
    }
}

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
    /// The private match, if it is for one.
    pub private: Option<Arc<PrivateMatch>>,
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
    private: Option<Arc<PrivateMatch>>,
}

impl Occupancy {
    fn is_named(&self, name: &str) -> bool {
        self.private.as_ref().is_some_and(|private| private.name == name)
    }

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
    /// Private matches that are over, oldest first.
    finished_names: VecDeque<String>,
}

impl Matchmaker {
    pub fn new(runners: usize) -> Self {
        Self {
            rooms: (0..runners).map(|_| Occupancy::default()).collect(),
            holders: BTreeMap::new(),
            sweep_at: 0,
            finished_names: VecDeque::new(),
        }
    }

    /// The client's own reservation if it has one, or else a new one.
    pub fn reserve(&mut self, request: JoinRequest) -> Result<Arc<Reservation>, JoinError> {
        self.remember_finished_matches();
        if request.private.as_ref().is_some_and(|name| self.finished_names.contains(name)) {
            return Err(JoinError::MatchOver);
        }
        let identity = request.hello.identity();
        let is_spectator = request.hello.is_spectator;
        if let Some(reservation) = self.holders.get(&identity).and_then(Weak::upgrade) {
            let is_same = reservation.is_spectator == is_spectator
                && reservation.private.as_ref().map(|private| &private.name) == request.private.as_ref()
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
        if !request.private.as_ref().is_some_and(|name| room.is_named(name)) {
            room.private =
                request.private.map(|name| Arc::new(PrivateMatch { name, is_finished: AtomicBool::new(false) }));
        }
        let private = room.private.clone();
        let presence = AtomicU8::new(Presence::Connected as u8);
        let reservation = Arc::new(Reservation { runner, identity, private, is_spectator, presence, taken });
        if self.holders.len() >= self.sweep_at {
            self.holders.retain(|_, reservation| reservation.strong_count() > 0);
            self.sweep_at = 2 * self.holders.len() + 64;
        }
        self.holders.insert(reservation.identity.clone(), Arc::downgrade(&reservation));
        Ok(reservation)
    }

    /// Takes note of the private matches that have ended, before their runners are given to others.
    fn remember_finished_matches(&mut self) {
        let finished =
            self.rooms.iter().filter_map(|room| room.private.as_ref()).filter(|private| private.is_finished());
        for private in finished {
            if !self.finished_names.contains(&private.name) {
                if self.finished_names.len() >= MAX_FINISHED_NAMES {
                    self.finished_names.pop_front();
                }
                self.finished_names.push_back(private.name.clone());
            }
        }
    }

    /// The match that the request names. Without one, the fullest with room, so that players meet each other.
    fn choose(&self, request: &JoinRequest) -> Result<usize, JoinError> {
        let is_spectator = request.hello.is_spectator;
        if is_spectator && request.capacity == 0 {
            return Err(JoinError::NoSpectators);
        }
        let rooms = || self.rooms.iter().enumerate();
        let has_room = |room: &Occupancy| room.count(is_spectator) < request.capacity;
        let runner = if let Some(name) = &request.private {
            let named = rooms().find(|(_, room)| room.is_named(name) && !room.is_empty());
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
