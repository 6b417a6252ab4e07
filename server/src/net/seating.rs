//! Decides which match a client goes to, and knows those who have a seat already.
//!
//! Only the lobby takes seats, so a free one stays free until it does. Workers give them back without a lock.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use boresight_shared::protocol::messages::Hello;

pub const ALREADY_CONNECTED: &str = "this player or token is already connected";

/// Whether a seat's holder is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Connected,
    /// Its connection stands, but nothing has come of late.
    Silent,
    /// Its connection is gone, and the seat is being kept.
    Away,
}

/// A place at one table. It is free again when the last connection or hold that shares it is dropped.
#[derive(Debug)]
pub struct Seat {
    pub table: usize,
    pub identity: String,
    /// The name of the private match, if it is one.
    pub private: Option<String>,
    pub is_spectator: bool,
    presence: AtomicU8,
    taken: Arc<AtomicUsize>,
}

impl Seat {
    pub fn mark(&self, presence: Presence) {
        self.presence.store(presence as u8, Ordering::Relaxed);
    }

    fn is(&self, presence: Presence) -> bool {
        self.presence.load(Ordering::Relaxed) == presence as u8
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.taken.fetch_sub(1, Ordering::Relaxed);
    }
}

#[derive(Debug, Default)]
struct Room {
    /// Players and spectators.
    taken: [Arc<AtomicUsize>; 2],
    private: Option<String>,
}

impl Room {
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

/// What a client asks of the seating.
pub struct Wish<'a> {
    pub hello: &'a Hello,
    /// The private match that its token names.
    pub private: Option<String>,
    /// How many of its kind fit into one match.
    pub capacity: usize,
    pub is_draining: bool,
}

pub struct Seating {
    rooms: Vec<Room>,
    holders: BTreeMap<String, Weak<Seat>>,
    sweep_at: usize,
}

impl Seating {
    pub fn new(tables: usize) -> Self {
        Self { rooms: (0..tables).map(|_| Room::default()).collect(), holders: BTreeMap::new(), sweep_at: 0 }
    }

    /// The client's own seat if it has one, or else a new one.
    pub fn reserve(&mut self, wish: Wish) -> Result<Arc<Seat>, String> {
        let identity = wish.hello.identity();
        let is_spectator = wish.hello.is_spectator;
        if let Some(seat) = self.holders.get(&identity).and_then(Weak::upgrade) {
            let is_same = seat.is_spectator == is_spectator
                && seat.private == wish.private
                && (wish.private.is_some() || self.numbered(wish.hello)?.is_none_or(|table| table == seat.table));
            // A key is its owner's alone. A token may have been copied, so it cannot push out a live connection.
            if wish.hello.grant.is_some() && seat.is(Presence::Connected) {
                return Err(ALREADY_CONNECTED.to_owned());
            } else if is_same {
                seat.mark(Presence::Connected);
                return Ok(seat);
            } else if !seat.is(Presence::Away) {
                return Err(ALREADY_CONNECTED.to_owned());
            }
        }
        if wish.is_draining {
            return Err("the server is draining, and takes no new players".to_owned());
        }
        let table = self.choose(&wish)?;
        let room = &mut self.rooms[table];
        let taken = room.taken[usize::from(is_spectator)].clone();
        taken.fetch_add(1, Ordering::Relaxed);
        room.private.clone_from(&wish.private);
        let presence = AtomicU8::new(Presence::Connected as u8);
        let seat = Arc::new(Seat { table, identity, private: wish.private, is_spectator, presence, taken });
        if self.holders.len() >= self.sweep_at {
            self.holders.retain(|_, seat| seat.strong_count() > 0);
            self.sweep_at = 2 * self.holders.len() + 64;
        }
        self.holders.insert(seat.identity.clone(), Arc::downgrade(&seat));
        Ok(seat)
    }

    /// Without a wish, the fullest match with room, so that players meet each other.
    fn choose(&self, Wish { hello, private, capacity, .. }: &Wish) -> Result<usize, String> {
        if hello.is_spectator && *capacity == 0 {
            return Err("this server takes no spectators".to_owned());
        }
        let rooms = || self.rooms.iter().enumerate();
        let who = if hello.is_spectator { "spectators" } else { "players" };
        let has_room = |room: &Room| room.count(hello.is_spectator) < *capacity;
        let table = if private.is_some() {
            let named = rooms().find(|(_, room)| room.private == *private && !room.is_empty());
            named.or_else(|| rooms().find(|(_, room)| room.is_empty())).ok_or("the server has no free match")?.0
        } else if let Some(table) = self.numbered(hello)? {
            self.rooms[table].is_public().then_some(table).ok_or("that match is private")?
        } else {
            let open = rooms().filter(|(_, room)| room.is_public() && has_room(room));
            let full = || {
                let count: usize = self.rooms.iter().map(|room| room.count(hello.is_spectator)).sum();
                format!("the server is full ({count} {who})")
            };
            open.rev().max_by_key(|(_, room)| room.count(false)).ok_or_else(full)?.0
        };
        has_room(&self.rooms[table]).then_some(table).ok_or_else(|| format!("that match is full ({capacity} {who})"))
    }

    fn numbered(&self, hello: &Hello) -> Result<Option<usize>, String> {
        let table = |text: &String| {
            let number = text.trim().parse::<usize>().ok().filter(|number| (1..=self.rooms.len()).contains(number));
            number.map(|number| number - 1).ok_or_else(|| format!("the matches here are 1 to {}", self.rooms.len()))
        };
        hello.room.as_ref().map(table).transpose()
    }
}
