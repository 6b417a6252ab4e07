//! One round compares what Agones knows with what is so. A call that fails is simply due again in the next.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::player_list::{Change, PlayerList};
use super::sidecar::{CallError, GameServer, Sidecar, State};
use crate::net::control::Control;

/// A crowd that joins at once is listed over several rounds, so that health is never late.
const LISTING_TIME: Duration = Duration::from_secs(1);
/// A player can arrive before the allocation is noticed, and its match shows in the reports a moment after that.
const MAP_CORRECTION_TIME: Duration = Duration::from_secs(1);
/// An allocation may name the map in this annotation.
const MAP_ANNOTATION: &str = "boresight/map";
/// Agones changes this at each allocation.
const ALLOCATED_ANNOTATION: &str = "agones.dev/last-allocated";
const NOT_FOUND: u16 = 404;
const CONFLICT: u16 = 409;

struct Allocation {
    stamp: Option<String>,
    map: Option<String>,
    /// Until then, a match on another map is ended.
    corrects_map_until: Instant,
    /// When it began, or last had anybody in it.
    busy_at: Instant,
}

pub struct Reconciler {
    control: Arc<Control>,
    sidecar: Sidecar,
    /// An allocated server that is empty for this long drains.
    idle: Duration,
    has_called_ready: bool,
    /// Whether no match ran in the last round.
    was_empty: bool,
    allocation: Option<Allocation>,
    players: PlayerList,
}

impl Reconciler {
    pub fn new(control: Arc<Control>, sidecar: Sidecar, idle: Duration) -> Self {
        let players = PlayerList::default();
        Self { control, sidecar, idle, has_called_ready: false, was_empty: true, allocation: None, players }
    }

    pub fn round(&mut self) -> Result<(), CallError> {
        // Silence is how Agones learns that a server hangs.
        if !self.control.is_healthy() && !self.control.is_stopped() {
            return Ok(());
        }
        self.sidecar.health()?;
        let game_server = self.sidecar.game_server()?;
        self.follow_allocation(&game_server);
        // One step that keeps failing must not stop the others.
        let steps = [self.announce(&game_server), self.withdraw(&game_server), self.list_players(&game_server)];
        steps.into_iter().collect()
    }

    pub fn shut_down(&self) -> Result<(), CallError> {
        self.sidecar.shutdown().or_else(|_| self.sidecar.shutdown())
    }

    /// Publishes the fingerprint, and becomes ready once an allocation would be given it.
    fn announce(&mut self, game_server: &GameServer) -> Result<(), CallError> {
        let fingerprint = self.control.certificate.fingerprint();
        if game_server.annotation("agones.dev/sdk-fingerprint") != Some(&fingerprint) {
            return self.sidecar.set_annotation("fingerprint", &fingerprint);
        }
        // Ready would undo an allocation. So it is called only once, and not after one.
        if !self.has_called_ready && self.allocation.is_none() && !self.is_leaving() {
            self.sidecar.ready()?;
            self.has_called_ready = true;
        }
        Ok(())
    }

    /// Keeps Agones from scaling away a server with players, and from handing out one that takes none.
    fn withdraw(&self, game_server: &GameServer) -> Result<(), CallError> {
        if game_server.state() == State::Ready && (!self.was_empty || self.is_leaving()) {
            self.sidecar.allocate()?;
        }
        // An allocation can also ask for servers that are allocated already. It leaves out those with this label.
        if self.is_leaving() && game_server.label("agones.dev/sdk-draining").is_none() {
            self.sidecar.set_label("draining", "true")?;
        }
        Ok(())
    }

    fn is_leaving(&self) -> bool {
        self.control.is_draining() || self.control.is_stopped()
    }

    fn follow_allocation(&mut self, game_server: &GameServer) {
        let stamp = game_server.annotation(ALLOCATED_ANNOTATION);
        let is_known = self.allocation.as_ref().is_some_and(|allocation| allocation.stamp.as_deref() == stamp);
        match game_server.state() {
            State::Shutdown => self.control.drain(None),
            State::Allocated if !is_known => self.begin_allocation(game_server),
            _ => {}
        }
        self.correct_map();
        self.was_empty = self.control.reports().is_empty();
        let Some(allocation) = &mut self.allocation else { return };
        if !self.was_empty {
            allocation.busy_at = Instant::now();
        } else if allocation.busy_at.elapsed() >= self.idle {
            self.control.drain(None);
        }
    }

    fn begin_allocation(&mut self, game_server: &GameServer) {
        tracing::info!("Agones has allocated this server");
        let map = self.pin_map(game_server.annotation(MAP_ANNOTATION));
        // The matches of an earlier allocation play on.
        let may_end_matches = self.allocation.is_none() || self.was_empty;
        let now = Instant::now();
        self.allocation = Some(Allocation {
            stamp: game_server.annotation(ALLOCATED_ANNOTATION).map(str::to_owned),
            map,
            corrects_map_until: if may_end_matches { now + MAP_CORRECTION_TIME } else { now },
            busy_at: now,
        });
    }

    /// Returns the map if it can be played. If not, the rotation is.
    fn pin_map(&self, map: Option<&str>) -> Option<String> {
        match map.map(|map| self.control.pin_map(map)) {
            Some(Ok(())) => return map.map(str::to_owned),
            Some(Err(cause)) => tracing::warn!(%cause, "the allocation's map cannot be played"),
            None => {}
        }
        self.control.unpin_map();
        None
    }

    fn correct_map(&self) {
        let Some(Allocation { map: Some(map), corrects_map_until, .. }) = &self.allocation else { return };
        if Instant::now() >= *corrects_map_until {
            return;
        }
        for report in self.control.reports().iter().filter(|report| !report.map.eq_ignore_ascii_case(map)) {
            if let Ok(command) = self.control.map_command(map, Some(&report.label.room), true) {
                _ = self.control.send(command);
            }
        }
    }

    fn list_players(&mut self, game_server: &GameServer) -> Result<(), CallError> {
        let began = Instant::now();
        let reports = self.control.reports();
        let players = reports.iter().flat_map(|report| &report.clients).filter(|client| !client.spectator);
        let connected = players.map(|client| client.identity.as_str()).collect();
        let mut outcome = Ok(());
        for change in self.players.due_changes(&connected, game_server.players().as_ref(), began) {
            if began.elapsed() >= LISTING_TIME {
                break;
            }
            let called = self.change_list(&change);
            self.players.record(&change, called.is_ok(), Instant::now());
            outcome = outcome.and(called);
        }
        outcome
    }

    /// A change that turns out to be made already counts as accepted.
    fn change_list(&self, change: &Change) -> Result<(), CallError> {
        let (called, already_made) = if change.is_addition {
            (self.sidecar.add_player(&change.identity), CONFLICT)
        } else {
            (self.sidecar.remove_player(&change.identity), NOT_FOUND)
        };
        called.or_else(|error| if error.status() == Some(already_made) { Ok(()) } else { Err(error) })
    }
}
