//! Clients who come, go and come back, and their way from one match to the next.

use std::sync::Arc;

use boresight_shared::ids::PlayerId;
use boresight_shared::protocol::messages::Hello;
use boresight_shared::time::Tick;
use boresight_transport::quic::{Closed, RECONNECTING};

use super::{ClientConnection, ConnectionOutbox, MatchRunner, NewClient, TickContext};
use crate::net::journal::Ending;
use crate::net::matchmaker::{Presence, Reservation};
use crate::net::running_match::RunningMatch;

/// After this much silence a token's second connection may take over from its first.
const SILENCE_S: f32 = 2.0;
const DRAINED: &str = "the server is shutting down, now that the match is over";

impl MatchRunner {
    pub fn admit(&mut self, NewClient { client, hello }: NewClient, context: &mut TickContext) {
        let address = client.quic.peer();
        let identity = &client.reservation.identity;
        let room = self.room_for(&client.reservation);
        tracing::info!(%address, identity, name = hello.tidy_name(), "match" = room, "client connected");
        self.take_over(&client.reservation, context);
        self.join_match(client, hello, context.tick - 1, context);
    }

    /// Frees the slot of a connection that has ended, or keeps it if the player may be back.
    pub(super) fn remove_connection(&mut self, player: PlayerId, context: &mut TickContext) {
        let Some(RunningMatch { host, .. }) = &mut self.running else {
            return;
        };
        let Some(ClientConnection { quic, route, reservation, .. }) = self.clients[player.index()].take() else {
            return;
        };
        let may_return =
            quic.closed().is_some_and(|how| !matches!(how, Closed::ByPeer(words) if words != RECONNECTING));
        let cause = match quic.closed() {
            Some(Closed::ByPeer(words) | Closed::Failed(words)) => words,
            Some(Closed::TimedOut) => "timed out",
            None => "kicked",
        };
        tracing::info!(address = %quic.peer(), identity = reservation.identity, cause, "client disconnected");
        if may_return && !context.shared.config.reconnect.is_zero() && host.hold(player) {
            let ticks = host.header().tick_rate.ticks_in(context.shared.config.reconnect.as_secs_f32());
            reservation.mark(Presence::Away);
            self.held.push((reservation, context.tick + ticks));
        }
        host.disconnect(player);
        context.closing.push((quic, route));
        self.has_changed = true;
    }

    /// Notes who has fallen silent, and frees the slots that have been kept long enough.
    pub(super) fn expire_reservations(&mut self, context: &TickContext) {
        let Some(RunningMatch { host, .. }) = &mut self.running else { return };
        for (reservation, _) in self.held.extract_if(.., |(_, until)| context.tick >= *until) {
            host.release(&reservation.identity);
        }
        let patience = host.header().tick_rate.ticks_in(SILENCE_S) as i64;
        for (slot, client) in self.clients.iter().enumerate() {
            let Some(ClientConnection { quic, reservation, .. }) = client else { continue };
            let is_silent = host.silent_ticks(PlayerId(slot as u8)).is_some_and(|ticks| ticks > patience);
            reservation.mark(if is_silent { Presence::Silent } else { Presence::Connected });
            context.shared.stats.round_trips.record(quic.rtt());
        }
    }

    pub(super) fn next_match(&mut self, context: &mut TickContext) {
        if context.shared.control.is_draining() {
            return self.close(Ending::Shutdown, DRAINED, context);
        }
        let Some(last) = self.running.take() else { return };
        self.held.clear();
        for (slot, client) in std::mem::take(&mut self.clients).into_iter().enumerate() {
            if let (Some(client), Some(hello)) = (client, last.host.hello_of(PlayerId(slot as u8))) {
                self.join_match(client, hello.clone(), context.tick, context);
            }
        }
        self.has_changed = true;
    }

    /// Clears the way for a player who comes back, while its old connection may still stand.
    fn take_over(&mut self, reservation: &Arc<Reservation>, context: &mut TickContext) {
        self.held.retain(|(held, _)| held.identity != reservation.identity);
        let Some(RunningMatch { host, .. }) = &mut self.running else { return };
        for (slot, client) in self.clients.iter_mut().enumerate() {
            if let Some(ClientConnection { mut quic, route, .. }) =
                client.take_if(|old| Arc::ptr_eq(&old.reservation, reservation))
            {
                host.hold(PlayerId(slot as u8));
                quic.close(context.now, "this player has joined again from elsewhere");
                context.closing.push((quic, route));
            }
        }
    }

    /// `last_tick` is where a match starts, if one has to.
    fn join_match(
        &mut self,
        mut client: ClientConnection,
        mut hello: Hello,
        last_tick: Tick,
        context: &mut TickContext,
    ) {
        let is_carried_over = last_tick == context.tick;
        let request = hello.loadout.as_deref().filter(|_| !is_carried_over);
        let admitted = self.running(&client.reservation, request, last_tick, context).and_then(
            |RunningMatch { host, stand_ins, .. }| {
                // A loadout that the new match lacks is no reason to send a player away.
                hello
                    .loadout
                    .take_if(|request| is_carried_over && host.game().content().deal(Some(request), 0).is_err());
                stand_ins.make_room(host, &hello);
                host.admit(hello)
            },
        );
        self.has_changed = true;
        match (admitted, &self.running) {
            (Ok(player), Some(running)) => {
                client.reservation.mark(Presence::Connected);
                self.clients.resize_with(self.clients.len().max(player.index() + 1), || None);
                self.clients[player.index()] = Some(client);
                running.host.welcome(player, &mut ConnectionOutbox { clients: &mut self.clients, now: context.now });
            }
            (refused, _) => {
                let reason = refused.err().unwrap_or_default();
                context.shared.refuse(&mut client.quic, &reason, context.now);
                context.closing.push((client.quic, client.route));
            }
        }
    }

    fn room_for(&self, reservation: &Reservation) -> String {
        reservation.private.clone().unwrap_or_else(|| (self.index + 1).to_string())
    }

    /// The running match, or a new one if that offers the loadout which its first client asks for.
    fn running(
        &mut self,
        first: &Reservation,
        loadout: Option<&str>,
        last_tick: Tick,
        context: &TickContext,
    ) -> Result<&mut RunningMatch, String> {
        let room = self.room_for(first);
        match &mut self.running {
            Some(running) => Ok(running),
            vacant => {
                let venues = context.shared.control.venues();
                let at = self.next_venue % venues.len();
                venues[at].content().deal(loadout, 0)?;
                let running = RunningMatch::begin(context.shared, &venues[at], &room, last_tick)?;
                self.next_venue = at + 1;
                Ok(vacant.insert(running))
            }
        }
    }
}
