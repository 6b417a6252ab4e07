//! Decides which match a new client goes to, and takes it to that match's worker.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::SyncSender;

use super::table::Arrival;

/// A place at one table. Dropping it frees the place.
#[derive(Debug)]
pub struct Seat {
    table: usize,
    workers: usize,
    taken: Arc<AtomicUsize>,
}

impl Seat {
    pub fn worker(&self) -> usize {
        self.table % self.workers
    }

    /// The table's place among its worker's.
    pub fn table_of_worker(&self) -> usize {
        self.table / self.workers
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.taken.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Only the lobby takes seats, so a free one stays free until it does.
pub struct Seating {
    taken: Vec<Arc<AtomicUsize>>,
    seats_per_table: usize,
    workers: Vec<SyncSender<Arrival>>,
}

impl Seating {
    pub fn new(tables: usize, seats_per_table: usize, workers: Vec<SyncSender<Arrival>>) -> Self {
        Self { taken: (0..tables).map(|_| Arc::default()).collect(), seats_per_table, workers }
    }

    /// A seat at the first table with room, so that players meet each other.
    pub fn reserve(&self) -> Result<Seat, String> {
        let free = self.taken.iter().position(|taken| taken.load(Ordering::Relaxed) < self.seats_per_table);
        let table =
            free.ok_or_else(|| format!("the server is full ({} players)", self.taken.len() * self.seats_per_table))?;
        self.taken[table].fetch_add(1, Ordering::Relaxed);
        Ok(Seat { table, workers: self.workers.len(), taken: self.taken[table].clone() })
    }

    pub fn deliver(&self, arrival: Arrival) {
        // The queue has room for every seat, so this fails only when the server is stopping.
        _ = self.workers[arrival.connection.seat.worker()].try_send(arrival);
    }
}
