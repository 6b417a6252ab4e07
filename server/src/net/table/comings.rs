//! Clients who come, go and come back, and their way from one match to the next.

use std::sync::Arc;

use boresight_shared::ids::PlayerId;
use boresight_shared::protocol::messages::Hello;
use boresight_shared::quic::{Closed, RECONNECTING};
use boresight_shared::time::Tick;

use super::{Arrival, Connection, Table, Turn, Wires};
use crate::net::journal::Ending;
use crate::net::playing::Playing;
use crate::net::seating::{Presence, Seat};

/// After this much silence a token's second connection may take over from its first.
const SILENCE_S: f32 = 2.0;
const DRAINED: &str = "the server is shutting down, now that the match is over";

impl Table {
    pub fn admit(&mut self, Arrival { connection, hello }: Arrival, turn: &mut Turn) {
        let address = connection.pipe.peer();
        let identity = &connection.seat.identity;
        let room = self.room_for(&connection.seat);
        tracing::info!(%address, identity, name = hello.tidy_name(), "match" = room, "a client came");
        self.take_over(&connection.seat, turn);
        self.seat(connection, hello, turn.tick - 1, turn);
    }

    /// Frees the slot of a connection that has ended, or keeps it if the player may be back.
    pub(super) fn see_out(&mut self, player: PlayerId, turn: &mut Turn) {
        let Some(Playing { host, .. }) = &mut self.playing else {
            return;
        };
        let Some(Connection { pipe, line, seat, .. }) = self.connections[player.index()].take() else {
            return;
        };
        let may_return =
            pipe.closed().is_some_and(|how| !matches!(how, Closed::ByPeer(words) if words != RECONNECTING));
        let cause = match pipe.closed() {
            Some(Closed::ByPeer(words) | Closed::Failed(words)) => words,
            Some(Closed::TimedOut) => "it fell silent",
            None => "the server sent it away",
        };
        tracing::info!(address = %pipe.peer(), identity = seat.identity, cause, "a client went");
        if may_return && !turn.shared.config.reconnect.is_zero() && host.hold(player) {
            let ticks = host.header().tick_rate.ticks_in(turn.shared.config.reconnect.as_secs_f32());
            seat.mark(Presence::Away);
            self.held.push((seat, turn.tick + ticks));
        }
        host.disconnect(player);
        turn.parting.push((pipe, line));
        self.has_changed = true;
    }

    /// Notes who has fallen silent, and frees the slots that have been kept long enough.
    pub(super) fn take_roll(&mut self, turn: &Turn) {
        let Some(Playing { host, .. }) = &mut self.playing else { return };
        for (seat, _) in self.held.extract_if(.., |(_, until)| turn.tick >= *until) {
            host.release(&seat.identity);
        }
        let patience = host.header().tick_rate.ticks_in(SILENCE_S) as i64;
        for (slot, connection) in self.connections.iter().enumerate() {
            let Some(Connection { pipe, seat, .. }) = connection else { continue };
            let is_silent = host.silent_ticks(PlayerId(slot as u8)).is_some_and(|ticks| ticks > patience);
            seat.mark(if is_silent { Presence::Silent } else { Presence::Connected });
            turn.shared.stats.round_trips.record(pipe.rtt());
        }
    }

    pub(super) fn next_match(&mut self, turn: &mut Turn) {
        if turn.shared.control.is_draining() {
            return self.close(Ending::Shutdown, DRAINED, turn);
        }
        let Some(last) = self.playing.take() else { return };
        self.held.clear();
        for (slot, connection) in std::mem::take(&mut self.connections).into_iter().enumerate() {
            if let (Some(connection), Some(hello)) = (connection, last.host.hello_of(PlayerId(slot as u8))) {
                self.seat(connection, hello.clone(), turn.tick, turn);
            }
        }
        self.has_changed = true;
    }

    /// Clears the way for a player who comes back, while its old connection may still stand.
    fn take_over(&mut self, seat: &Arc<Seat>, turn: &mut Turn) {
        self.held.retain(|(held, _)| held.identity != seat.identity);
        let Some(Playing { host, .. }) = &mut self.playing else { return };
        for (slot, connection) in self.connections.iter_mut().enumerate() {
            if let Some(Connection { mut pipe, line, .. }) = connection.take_if(|old| Arc::ptr_eq(&old.seat, seat)) {
                host.hold(PlayerId(slot as u8));
                pipe.close(turn.now, "this player has joined again from elsewhere");
                turn.parting.push((pipe, line));
            }
        }
    }

    /// `last_tick` is where a match starts, if one has to.
    fn seat(&mut self, mut connection: Connection, mut hello: Hello, last_tick: Tick, turn: &mut Turn) {
        let is_carried_over = last_tick == turn.tick;
        let wish = hello.loadout.as_deref().filter(|_| !is_carried_over);
        let admitted =
            self.playing(&connection.seat, wish, last_tick, turn).and_then(|Playing { host, stand_ins, .. }| {
                // A loadout that the new match lacks is no reason to send a player away.
                hello.loadout.take_if(|wish| is_carried_over && host.game().content().deal(Some(wish), 0).is_err());
                stand_ins.make_room(host, &hello);
                host.admit(hello)
            });
        self.has_changed = true;
        match (admitted, &self.playing) {
            (Ok(player), Some(playing)) => {
                connection.seat.mark(Presence::Connected);
                self.connections.resize_with(self.connections.len().max(player.index() + 1), || None);
                self.connections[player.index()] = Some(connection);
                playing.host.welcome(player, &mut Wires { connections: &mut self.connections, now: turn.now });
            }
            (refused, _) => {
                let reason = refused.err().unwrap_or_default();
                turn.shared.refuse(&mut connection.pipe, &reason, turn.now);
                turn.parting.push((connection.pipe, connection.line));
            }
        }
    }

    fn room_for(&self, seat: &Seat) -> String {
        seat.private.clone().unwrap_or_else(|| (self.index + 1).to_string())
    }

    /// The running match, or a new one if that offers the loadout which its first client asks for.
    fn playing(
        &mut self,
        first: &Seat,
        loadout: Option<&str>,
        last_tick: Tick,
        turn: &Turn,
    ) -> Result<&mut Playing, String> {
        let room = self.room_for(first);
        match &mut self.playing {
            Some(playing) => Ok(playing),
            vacant => {
                let venues = turn.shared.control.venues();
                let at = self.next_venue % venues.len();
                venues[at].content().deal(loadout, 0)?;
                let playing = Playing::begin(turn.shared, &venues[at], &room, last_tick)?;
                self.next_venue = at + 1;
                Ok(vacant.insert(playing))
            }
        }
    }
}
