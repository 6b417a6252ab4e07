//! What a table does for the admin API, and what it tells it.

use boresight_shared::ids::PlayerId;
use boresight_shared::phase::Phase;

use super::{Connection, Table, Turn, Wires};
use crate::net::control::{Fault, Order};
use crate::net::journal::Ending;
use crate::net::report::{ClientReport, MatchReport, round_of};

impl Table {
    pub fn obey(&mut self, order: &Order, turn: &mut Turn) {
        match *order {
            Order::Expel(ref ban, ref words) => {
                for Connection { pipe, seat, .. } in self.connections.iter_mut().flatten() {
                    if ban.covers(&seat.identity, pipe.peer().ip()) {
                        pipe.close(turn.now, words);
                    }
                }
            }
            Order::ChangeMap { table, venue, at_once } if table.is_none_or(|table| table == self.index) => {
                self.next_venue = venue;
                if let Some(playing) = self.playing.as_mut().filter(|it| at_once && it.intermission_end.is_none()) {
                    playing.host.end(&mut Wires { connections: &mut self.connections, now: turn.now });
                    playing.end(turn.shared, Ending::MapChange);
                }
            }
            Order::Inject(Fault::Panic { table }) if table == self.index => panic!("a test asked for this"),
            Order::Inject(Fault::Stall { table, duration }) if table == self.index => std::thread::sleep(duration),
            _ => {}
        }
    }

    /// Ends a match that has no reason to go on, or else hands over its report.
    pub(super) fn review(&mut self, turn: &mut Turn) {
        self.has_changed = false;
        let Some(playing) = &self.playing else { return turn.shared.control.publish(self.index, None) };
        let game = playing.host.game();
        let room = &playing.place.room;
        let phase = game.standing().phase;
        if self.held.is_empty() && self.connections.iter().all(Option::is_none) {
            return self.close(Ending::Empty, "", turn);
        }
        // Nobody new can come, so the players that it waits for never will.
        if turn.shared.control.is_draining() && phase == Phase::Warmup && game.standing().ends_at.is_none() {
            return self.close(Ending::Shutdown, "the server is shutting down", turn);
        }
        let client = |(slot, connection): (usize, &Option<Connection>)| {
            let player = PlayerId(slot as u8);
            let Connection { pipe, seat, .. } = connection.as_ref()?;
            let entered = game.seat(player);
            Some(ClientReport {
                room: room.clone(),
                slot: player.0,
                identity: seat.identity.clone(),
                name: playing.host.hello_of(player)?.tidy_name(),
                address: pipe.peer(),
                spectator: seat.is_spectator,
                team: entered.and_then(|entered| entered.entrant.team),
                kills: entered.map_or(0, |entered| entered.kills),
                deaths: entered.map_or(0, |entered| entered.deaths),
                rtt_ms: pipe.rtt().as_millis() as u32,
            })
        };
        let clients: Vec<_> = self.connections.iter().enumerate().filter_map(client).collect();
        let spectators = clients.iter().filter(|client| client.spectator).count();
        let report = MatchReport {
            place: playing.place.clone(),
            map: playing.map().to_owned(),
            phase: if playing.intermission_end.is_some() { "intermission" } else { phase.name() },
            round: round_of(phase),
            seconds: playing.seconds(),
            players: clients.len() - spectators,
            spectators,
            bots: playing.stand_ins.count(),
            held: self.held.len(),
            clients,
        };
        turn.shared.control.publish(self.index, Some(report));
    }
}
