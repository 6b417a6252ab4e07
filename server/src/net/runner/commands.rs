//! What a match runner does for the admin API, and what it tells it.

use boresight_shared::ids::PlayerId;
use boresight_shared::phase::Phase;

use super::{ClientConnection, ConnectionOutbox, MatchRunner, TickContext};
use crate::host::CloseCode;
use crate::net::control::{Fault, WorkerCommand};
use crate::net::journal::Ending;
use crate::net::report::{ClientReport, MatchReport, round_of};

impl MatchRunner {
    pub fn apply_command(&mut self, command: &WorkerCommand, context: &mut TickContext) {
        match *command {
            WorkerCommand::Expel(ref ban, ref words) => {
                for client in self.clients.iter_mut().flatten().filter(|client| client.is_covered_by(ban)) {
                    // A kick comes as a ban that is not on the list.
                    let bans = &context.shared.control.bans;
                    let is_banned = client.ban_keys().any(|(identity, address)| bans.find(identity, address).is_some());
                    let code = if is_banned { CloseCode::Banned } else { CloseCode::Kicked };
                    client.quic.close(context.now, code, words);
                }
            }
            WorkerCommand::ChangeMap { runner, venue, at_once } if runner.is_none_or(|runner| runner == self.index) => {
                self.next_venue = venue;
                if let Some(running) = self.running.as_mut().filter(|it| at_once && it.intermission_end.is_none()) {
                    running.host.end(&mut ConnectionOutbox { clients: &mut self.clients, now: context.now });
                    running.end(context.shared, Ending::MapChange);
                }
            }
            WorkerCommand::TellMode { runner, ref text } if runner.is_none_or(|runner| runner == self.index) => {
                if let Some(running) = self.running.as_mut().filter(|running| running.intermission_end.is_none()) {
                    running.host.send_admin_message(text);
                }
            }
            WorkerCommand::RecordReport { ref accused, ref reason } => {
                if let Some(running) = self.running.as_mut().filter(|running| running.intermission_end.is_none()) {
                    running.host.record_report(accused, reason);
                }
            }
            WorkerCommand::Inject(Fault::Panic { runner }) if runner == self.index => panic!("a test asked for this"),
            WorkerCommand::Inject(Fault::Stall { runner, duration }) if runner == self.index => {
                std::thread::sleep(duration)
            }
            _ => {}
        }
    }

    /// Ends a match that has no reason to go on, or else hands over its report.
    pub(super) fn review(&mut self, context: &mut TickContext) {
        self.has_changed = false;
        let Some(running) = &self.running else { return context.shared.control.publish(self.index, None) };
        let game = running.host.game();
        let room = &running.label.room;
        let phase = game.scoreboard().standing.phase;
        if self.held.is_empty() && self.clients.iter().all(Option::is_none) {
            return self.close(Ending::Empty, context);
        }
        // Nobody new can come, so the players that it waits for never will.
        if context.shared.control.is_draining()
            && phase == Phase::Warmup
            && game.scoreboard().standing.ends_at.is_none()
        {
            return self.close(Ending::Shutdown, context);
        }
        let client = |(slot, client): (usize, &Option<ClientConnection>)| {
            let player = PlayerId(slot as u8);
            let client = client.as_ref()?;
            let ClientConnection { quic, reservation, .. } = client;
            let entered = game.world().player(player);
            let score = entered.map(|_| game.scoreboard().of(player)).unwrap_or_default();
            Some(ClientReport {
                room: room.clone(),
                slot: player.0,
                identity: reservation.identity.clone(),
                claimed_legacy_identity: client.claimed_legacy_identity.clone(),
                name: running.host.hello_of(player)?.tidy_name(),
                address: quic.peer(),
                ban_keys: client.ban_keys().map(|(identity, address)| (identity.to_owned(), address)).collect(),
                spectator: reservation.is_spectator,
                team: entered.and_then(|entered| entered.entrant.team),
                kills: score.kills,
                deaths: score.deaths,
                rtt_ms: quic.rtt().as_millis() as u32,
            })
        };
        let clients: Vec<_> = self.clients.iter().enumerate().filter_map(client).collect();
        let spectators = clients.iter().filter(|client| client.spectator).count();
        let report = MatchReport {
            label: running.label.clone(),
            map: running.map().to_owned(),
            replay: running.replay(),
            mode: running.host.venue().content().rules().mode_name().map(str::to_owned),
            mode_phase: Some(game.board().phase_name.clone()).filter(|name| !name.is_empty()),
            phase: if running.intermission_end.is_some() { "intermission" } else { phase.name() },
            round: round_of(phase),
            seconds: running.seconds(),
            players: clients.len() - spectators,
            spectators,
            bots: running.host.bots().count() as usize,
            held: self.held.len(),
            clients,
        };
        context.shared.control.publish(self.index, Some(report));
    }
}
