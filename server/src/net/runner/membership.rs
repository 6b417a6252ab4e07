//! Clients who come, go and come back, and their way from one match to the next.

use std::sync::Arc;

use boresight_shared::ids::PlayerId;
use boresight_shared::protocol::messages::Hello;
use boresight_shared::time::Tick;
use boresight_transport::quic::Closed;

use super::{ClientConnection, ConnectionOutbox, MatchRunner, NewClient, TickContext};
use crate::host::{CloseCode, Refused};
use crate::mode::deal_loadout;
use crate::net::join_error::{JoinError, refuse};
use crate::net::journal::Ending;
use crate::net::matchmaker::{Presence, Reservation};
use crate::net::running_match::RunningMatch;

/// After this much silence a token's second connection may take over from its first.
const SILENCE_S: f32 = 2.0;

impl MatchRunner {
    pub fn admit(&mut self, NewClient { connection: client, hello }: NewClient, context: &mut TickContext) {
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
        let may_return = quic
            .closed()
            .is_some_and(|how| !matches!(how, Closed::ByPeer(code, _) if *code != CloseCode::Reconnecting));
        let cause = match quic.closed() {
            Some(Closed::ByPeer(_, reason) | Closed::Failed(reason)) => reason,
            Some(Closed::TimedOut) => "timed out",
            Some(Closed::Reset) => "reset",
            None => "kicked",
        };
        tracing::info!(address = %quic.peer(), identity = reservation.identity, cause, "client disconnected");
        let reconnect = context.shared.config.reconnect;
        if may_return && !reconnect.is_zero() && host.hold(player, reconnect) {
            reservation.mark(Presence::Away);
            self.held.push(reservation);
        } else {
            host.disconnect(player);
        }
        context.closing.push((quic, route));
        self.has_changed = true;
    }

    /// Notes who has fallen silent, and drops the reservations of slots that the host has stopped holding.
    pub(super) fn expire_reservations(&mut self, context: &TickContext) {
        let Some(RunningMatch { host, .. }) = &mut self.running else { return };
        self.held.retain(|reservation| host.is_holding(&reservation.identity));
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
            return self.close(Ending::Shutdown, context);
        }
        // A private match has one result, so none follows it under its name.
        if self.private.as_ref().is_some_and(|private| private.is_finished()) {
            return self.close(Ending::Limit, context);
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
        self.held.retain(|held| held.identity != reservation.identity);
        let Some(RunningMatch { host, .. }) = &mut self.running else { return };
        for (slot, client) in self.clients.iter_mut().enumerate() {
            if let Some(ClientConnection { mut quic, route, .. }) =
                client.take_if(|old| Arc::ptr_eq(&old.reservation, reservation))
            {
                host.hold(PlayerId(slot as u8), context.shared.config.reconnect);
                quic.close(context.now, CloseCode::Replaced, "this player has joined again from elsewhere");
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
        let admitted = self.running_match(&client.reservation, request, last_tick, context).and_then(|running| {
            // A loadout that the new match lacks is no reason to send a player away.
            let content = running.host.venue().content();
            hello.loadout.take_if(|request| is_carried_over && deal_loadout(content, Some(request), 0).is_err());
            Ok(running.admit(hello)?)
        });
        self.has_changed = true;
        let player = match admitted {
            Ok(player) => player,
            Err(error) => {
                refuse(&mut client.quic, &error, &context.shared.stats, context.now);
                return context.closing.push((client.quic, client.route));
            }
        };
        client.reservation.mark(Presence::Connected);
        self.clients.resize_with(self.clients.len().max(player.index() + 1), || None);
        self.clients[player.index()] = Some(client);
        if let Some(running) = &mut self.running {
            running.host.welcome(player, &mut ConnectionOutbox { clients: &mut self.clients, now: context.now });
        }
    }

    fn room_for(&self, reservation: &Reservation) -> String {
        reservation.private.as_ref().map_or_else(|| (self.index + 1).to_string(), |private| private.name.clone())
    }

    /// The running match, or a new one if that offers the loadout which its first client asks for.
    fn running_match(
        &mut self,
        first: &Reservation,
        loadout: Option<&str>,
        last_tick: Tick,
        context: &TickContext,
    ) -> Result<&mut RunningMatch, JoinError> {
        if first.private.as_ref().is_some_and(|private| private.is_finished()) {
            return Err(JoinError::MatchOver);
        }
        let room = self.room_for(first);
        match &mut self.running {
            Some(running) => Ok(running),
            vacant => {
                let venues = context.shared.control.venues();
                let at = self.next_venue % venues.len();
                deal_loadout(venues[at].content(), loadout, 0).map_err(Refused::from)?;
                let running = RunningMatch::begin(context.shared, &venues[at], &room, last_tick)?;
                self.next_venue = at + 1;
                self.private.clone_from(&first.private);
                Ok(vacant.insert(running))
            }
        }
    }
}
