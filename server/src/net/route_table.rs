//! Says whose inbox each connection's packets go to. Every worker reads it for every packet, so it has no lock.

use std::sync::atomic::{AtomicU64, Ordering};

use super::connection_id::RouteId;

const FREE: u64 = 0;
/// How an entry names its owner. Workers count up from `FIRST_WORKER`.
const LOBBY: u32 = 1;
const FIRST_WORKER: u32 = 2;

/// Whose inbox a route's packets go to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Lobby,
    Worker(usize),
}

/// By route number: the route's secret in the upper half of a word, and its owner in the lower.
pub struct RouteTable(Box<[AtomicU64]>);

impl Default for RouteTable {
    fn default() -> Self {
        Self((0..=u16::MAX).map(|_| AtomicU64::new(FREE)).collect())
    }
}

impl std::fmt::Debug for RouteTable {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("RouteTable").finish_non_exhaustive()
    }
}

impl RouteTable {
    /// Takes the lowest free number for the lobby. Only the lobby's thread may call this.
    pub fn open(&self) -> Option<RouteId> {
        let number = (0..=u16::MAX).find(|&number| self.entry(number).load(Ordering::Acquire) == FREE)?;
        let id = RouteId::new(number);
        self.assign(id, Owner::Lobby);
        Some(id)
    }

    pub fn assign(&self, id: RouteId, owner: Owner) {
        let owner = match owner {
            Owner::Lobby => LOBBY,
            Owner::Worker(worker) => FIRST_WORKER + worker as u32,
        };
        self.entry(id.number).store(u64::from(id.secret()) << 32 | u64::from(owner), Ordering::Release);
    }

    pub fn free(&self, id: RouteId) {
        self.entry(id.number).store(FREE, Ordering::Release);
    }

    /// `None` if the route is closed, or the secret is wrong.
    pub fn owner_of(&self, id: RouteId) -> Option<Owner> {
        let entry = self.entry(id.number).load(Ordering::Acquire);
        match entry as u32 {
            _ if entry == FREE || (entry >> 32) as u32 != id.secret() => None,
            LOBBY => Some(Owner::Lobby),
            worker => Some(Owner::Worker((worker - FIRST_WORKER) as usize)),
        }
    }

    fn entry(&self, number: u16) -> &AtomicU64 {
        &self.0[usize::from(number)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reused_number_does_not_lead_an_earlier_connection_to_its_new_owner() {
        let table = RouteTable::default();
        let [earlier, other] = [(); 2].map(|()| table.open().unwrap());
        table.assign(other, Owner::Worker(0));
        table.free(earlier);
        assert_eq!(table.owner_of(earlier), None);

        let later = table.open().unwrap();
        assert_eq!(later.number, earlier.number);
        assert_eq!(table.owner_of(later), Some(Owner::Lobby));
        table.assign(later, Owner::Worker(3));
        let owners = [earlier, other, later].map(|id| table.owner_of(id));
        assert_eq!(owners, [None, Some(Owner::Worker(0)), Some(Owner::Worker(3))]);
    }
}
