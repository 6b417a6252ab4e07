//! A thread that steps its matches, and drives their QUIC connections, once a tick.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use boresight_shared::quic::Pipe;
use boresight_shared::time::{Tick, TickRate};

use super::Shared;
use super::control::Order;
use super::journal::Ending;
use super::router::{Line, Packet};
use super::socket::Outgoing;
use super::table::{Arrival, Table, Turn};

/// A worker that has fallen further behind than this gives up the lost time instead of racing through it.
const MAX_BACKLOG: Duration = Duration::from_millis(500);
const MAX_PARTING: usize = 1024;

pub struct Worker {
    index: usize,
    shared: Arc<Shared>,
    workers: usize,
    arrivals: Receiver<Box<Arrival>>,
    orders: Receiver<Arc<Order>>,
    tables: Vec<Table>,
    rate: TickRate,
    epoch: Instant,
    packets: Vec<Packet>,
    parting: Vec<(Pipe, Line)>,
    buffer: Vec<u8>,
    outgoing: Outgoing,
}

impl Worker {
    /// Table `t` of the server belongs to worker `t % workers`.
    pub fn new(
        (index, workers): (usize, usize),
        shared: Arc<Shared>,
        (arrivals, orders): (Receiver<Box<Arrival>>, Receiver<Arc<Order>>),
        epoch: Instant,
    ) -> Self {
        let rate = shared.config.venue.content().rules().tick_rate;
        let tables = (index..shared.config.matches).step_by(workers).map(Table::new).collect();
        Self {
            index,
            shared,
            workers,
            arrivals,
            orders,
            tables,
            rate,
            epoch,
            packets: Vec::new(),
            parting: Vec::new(),
            buffer: Vec::new(),
            outgoing: Outgoing::default(),
        }
    }

    pub fn run(mut self) {
        for tick in (1..).map(Tick) {
            // Sleeping to a deadline is ten times as punctual as tokio's timer.
            std::thread::sleep(self.due(tick).saturating_duration_since(Instant::now()));
            let behind = self.due(tick).elapsed();
            if behind > MAX_BACKLOG {
                tracing::warn!(?behind, "the server cannot keep up");
                self.epoch += behind - MAX_BACKLOG / 2;
            }
            let is_stopping = self.shared.is_stopping.load(Ordering::Relaxed);
            self.play(tick, is_stopping);
            self.see_off();
            if is_stopping {
                break;
            }
        }
    }

    fn due(&self, tick: Tick) -> Instant {
        self.epoch + Duration::from_micros(self.rate.end_us(tick) as u64)
    }

    fn play(&mut self, tick: Tick, is_stopping: bool) {
        self.packets.clear();
        self.shared.router.collect(self.index, &mut self.packets);
        self.packets.sort_by_key(|packet| packet.line);
        let due = self.due(tick);
        let next_due = self.due(tick + 1);
        let buffer = &mut self.buffer;
        let outgoing = &mut self.outgoing;
        let parting = &mut self.parting;
        let mut turn =
            Turn { shared: &self.shared, tick, now: Instant::now(), epoch: self.epoch, buffer, outgoing, parting };
        for arrival in self.arrivals.try_iter() {
            let table = &mut self.tables[arrival.connection.seat.table / self.workers];
            contain(table, &mut turn, |table, turn| table.admit(*arrival, turn));
        }
        for order in self.orders.try_iter() {
            for table in self.tables.iter_mut() {
                contain(table, &mut turn, |table, turn| table.obey(&order, turn));
            }
        }
        self.shared.control.beat(self.index, turn.now);
        for table in self.tables.iter_mut().filter(|table| table.is_playing()) {
            if is_stopping {
                table.close(Ending::Shutdown, "the server is shutting down", &mut turn);
                continue;
            }
            contain(table, &mut turn, |table, turn| table.play(&mut self.packets, turn));
            let sent = Instant::now();
            self.shared.stats.count_tick(sent - due, sent > next_due);
        }
    }

    /// A closed connection answers each packet with its reason, in case the first was lost.
    fn see_off(&mut self) {
        let now = Instant::now();
        for (mut pipe, _) in self.parting.drain(..self.parting.len().saturating_sub(MAX_PARTING)) {
            pipe.transmit(now, &mut self.buffer, |to, packet| self.shared.send(to, packet));
        }
        self.parting.retain_mut(|(pipe, line)| {
            let first = self.packets.partition_point(|packet| packet.line < Some(line.number()));
            for packet in self.packets[first..].iter_mut().take_while(|packet| packet.line == Some(line.number())) {
                pipe.receive(now, packet.from, std::mem::take(&mut packet.bytes));
            }
            // Sending comes first: after a slow tick, the timer could end the connection before it has said why.
            pipe.transmit(now, &mut self.buffer, |to, packet| self.shared.send(to, packet));
            pipe.advance(now);
            !pipe.is_drained()
        });
    }
}

/// Does `work`. If that panics, only this table's match ends: matches share nothing that changes.
fn contain(table: &mut Table, turn: &mut Turn, work: impl FnOnce(&mut Table, &mut Turn)) {
    if catch_unwind(AssertUnwindSafe(|| work(table, turn))).is_err() {
        tracing::error!("a match failed, and was ended; its replay runs up to the failure");
        turn.shared.stats.matches_failed.add(1);
        // The result is read from the broken match, which may fail too. By then the table has been cleared.
        _ = catch_unwind(AssertUnwindSafe(|| table.close(Ending::Failure, "the match failed on the server", turn)));
    }
}
