//! A thread that steps its matches, and drives their QUIC connections, once a tick.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use boresight_shared::ids::PlayerSet;
use boresight_shared::time::{Tick, TickRate};
use boresight_transport::quic::QuicConnection;

use super::Shared;
use super::control::WorkerCommand;
use super::journal::Ending;
use super::router::{Intake, Packet, Route};
use super::runner::{MatchRunner, NewClient, TickContext};
use super::socket::Outgoing;
use super::stats::TickTimes;
use crate::host::MAX_CATCH_UP;

const MAX_CLOSING: usize = 1024;
/// QUIC's pacer lets out this long a burst at a time, so a level sent once a tick would fill only a part of the link.
const LEVEL_BURST_PERIOD: Duration = Duration::from_millis(2);

pub struct Worker {
    index: usize,
    shared: Arc<Shared>,
    workers: usize,
    new_clients: Receiver<Box<NewClient>>,
    commands: Receiver<Arc<WorkerCommand>>,
    runners: Vec<MatchRunner>,
    rate: TickRate,
    epoch: Instant,
    tick_times: TickTimes,
    intake: Intake,
    packets: Vec<Packet>,
    closing: Vec<(QuicConnection, Route)>,
    buffer: Vec<u8>,
    outgoing: Outgoing,
}

impl Worker {
    /// Match runner `i` of the server belongs to worker `i % workers`.
    pub fn new(
        (index, workers): (usize, usize),
        shared: Arc<Shared>,
        (new_clients, commands): (Receiver<Box<NewClient>>, Receiver<Arc<WorkerCommand>>),
        epoch: Instant,
    ) -> Self {
        let rate = shared.config.venue.content().rules().tick_rate;
        let runners = (index..shared.config.matches).step_by(workers).map(MatchRunner::new).collect();
        Self {
            index,
            tick_times: shared.stats.add_worker(),
            shared,
            workers,
            new_clients,
            commands,
            runners,
            rate,
            epoch,
            intake: Intake::new(index),
            packets: Vec::new(),
            closing: Vec::new(),
            buffer: Vec::new(),
            outgoing: Outgoing::default(),
        }
    }

    pub fn run(mut self) {
        for tick in (1..).map(Tick) {
            self.send_levels_until(tick);
            // Sleeping to a deadline is ten times as punctual as tokio's timer.
            std::thread::sleep(self.due(tick).saturating_duration_since(Instant::now()));
            let behind = self.due(tick).elapsed();
            if behind > MAX_CATCH_UP {
                tracing::warn!(?behind, "the server stalled, or cannot keep up");
                self.epoch += behind;
                for runner in &mut self.runners {
                    runner.note_stall(behind);
                }
            }
            let is_stopping = self.shared.is_stopping.load(Ordering::Relaxed);
            self.play(tick, is_stopping);
            self.drain_closing_connections();
            if is_stopping {
                break;
            }
        }
    }

    fn due(&self, tick: Tick) -> Instant {
        self.epoch + Duration::from_micros(self.rate.end_us(tick) as u64)
    }

    fn collect_packets(&mut self) {
        self.packets.clear();
        self.shared.router.collect(&mut self.intake, &mut self.packets);
        self.packets.sort_by_key(|packet| packet.route);
    }

    /// Serves the clients who are fetching a level, until shortly before `tick` is due.
    fn send_levels_until(&mut self, tick: Tick) {
        while self.runners.iter().any(|runner| runner.fetching() != PlayerSet::EMPTY)
            && Instant::now() + 2 * LEVEL_BURST_PERIOD < self.due(tick)
        {
            std::thread::sleep(LEVEL_BURST_PERIOD);
            // What piles up during a stall must wait until the hosts know of it.
            if Instant::now() > self.due(tick) {
                return;
            }
            self.collect_packets();
            let mut context = TickContext {
                shared: &self.shared,
                tick,
                now: Instant::now(),
                epoch: self.epoch,
                buffer: &mut self.buffer,
                outgoing: &mut self.outgoing,
                closing: &mut self.closing,
            };
            for runner in &mut self.runners {
                catch_panic(runner, &mut context, |runner, context| runner.send_level(&mut self.packets, context));
            }
            self.drain_closing_connections();
        }
    }

    fn play(&mut self, tick: Tick, is_stopping: bool) {
        self.collect_packets();
        let due = self.due(tick);
        let next_due = self.due(tick + 1);
        let buffer = &mut self.buffer;
        let outgoing = &mut self.outgoing;
        let closing = &mut self.closing;
        let mut context = TickContext {
            shared: &self.shared,
            tick,
            now: Instant::now(),
            epoch: self.epoch,
            buffer,
            outgoing,
            closing,
        };
        for client in self.new_clients.try_iter() {
            let runner = &mut self.runners[client.connection.reservation.runner / self.workers];
            catch_panic(runner, &mut context, |runner, context| runner.admit(*client, context));
        }
        for command in self.commands.try_iter() {
            for runner in &mut self.runners {
                catch_panic(runner, &mut context, |runner, context| runner.apply_command(&command, context));
            }
        }
        self.shared.control.beat(self.index, context.now);
        for runner in self.runners.iter_mut().filter(|runner| runner.is_playing()) {
            if is_stopping {
                runner.close(Ending::Shutdown, &mut context);
                continue;
            }
            catch_panic(runner, &mut context, |runner, context| runner.play(&mut self.packets, context));
            let sent = Instant::now();
            self.shared.stats.count_tick(sent - due, sent > next_due);
            self.tick_times.record(sent - due);
        }
    }

    /// A closed connection answers each packet with its reason, in case the first was lost.
    fn drain_closing_connections(&mut self) {
        let now = Instant::now();
        for (mut quic, route) in self.closing.drain(..self.closing.len().saturating_sub(MAX_CLOSING)) {
            quic.transmit(now, &mut self.buffer, |to, packet| self.shared.send(route.path_to(to), packet));
        }
        self.closing.retain_mut(|(quic, route)| {
            // A packet from a new address of the client's would make quinn drop a close that is still waiting.
            quic.transmit(now, &mut self.buffer, |to, packet| self.shared.send(route.path_to(to), packet));
            let first = self.packets.partition_point(|packet| packet.route < Some(route.number()));
            for packet in self.packets[first..].iter_mut().take_while(|packet| packet.route == Some(route.number())) {
                quic.receive(now, packet.path.peer, std::mem::take(&mut packet.bytes));
            }
            // Sending comes first: after a slow tick, the timer could end the connection before it has said why.
            quic.transmit(now, &mut self.buffer, |to, packet| self.shared.send(route.path_to(to), packet));
            quic.advance(now);
            !quic.is_drained()
        });
    }
}

/// Does `work`. If that panics, only this match runner's match ends: matches share nothing that changes.
fn catch_panic(
    runner: &mut MatchRunner,
    context: &mut TickContext,
    work: impl FnOnce(&mut MatchRunner, &mut TickContext),
) {
    if catch_unwind(AssertUnwindSafe(|| work(runner, context))).is_err() {
        tracing::error!("a match failed, and was ended; its replay runs up to the failure");
        context.shared.stats.matches_failed.add(1);
        // The result is read from the broken match, which may fail too. By then the match runner has been cleared.
        _ = catch_unwind(AssertUnwindSafe(|| runner.close(Ending::Failure, context)));
    }
}
