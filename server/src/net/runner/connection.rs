//! A client's connection, and the limits and bans of the addresses that it comes from.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Instant;

use boresight_transport::quic::QuicConnection;

use crate::net::Shared;
use crate::net::bans::Ban;
use crate::net::join_error::JoinError;
use crate::net::limits::Permit;
use crate::net::matchmaker::Reservation;
use crate::net::router::{Packet, Route};

pub struct ClientConnection {
    pub quic: QuicConnection,
    pub route: Route,
    pub reservation: Arc<Reservation>,
    /// Unproven, so it serves only to match bans and to be reported.
    pub claimed_legacy_identity: Option<String>,
    /// Its place at the address that it joined from. It keeps this, so moving frees no place and sheds no ban.
    home: Permit,
    /// Its place at another address, once it has proven that it is there.
    away: Option<Permit>,
    /// The address that was last looked up among the bans.
    checked_address: IpAddr,
}

impl ClientConnection {
    pub fn new(
        quic: QuicConnection,
        route: Route,
        reservation: Arc<Reservation>,
        claimed_legacy_identity: Option<String>,
        home: Permit,
    ) -> Self {
        let checked_address = home.address();
        Self { quic, route, reservation, claimed_legacy_identity, home, away: None, checked_address }
    }

    /// Takes in a packet, unless the client's address is over its limit.
    ///
    /// The sender that a packet names can be forged, so it is charged to the connection's proven address.
    pub fn receive(&mut self, packet: &mut Packet, shared: &Shared, now: Instant) {
        let permit = self.away.as_ref().unwrap_or(&self.home);
        if !permit.allows_packet(now) {
            return shared.stats.packets_limited.add(1);
        }
        // Timed by its arrival, its wait for the tick is no part of either end's round trip.
        let bytes = std::mem::take(&mut packet.bytes);
        let is_authentic = self.quic.receive_authentic(packet.arrived, packet.path.peer, bytes);
        permit.count_packet(is_authentic, now);
        if !is_authentic {
            shared.stats.packets_dropped.add(1);
        }
    }

    /// Ends the connection if it has migrated to an address that could not have opened it.
    pub fn follow_migration(&mut self, shared: &Shared, now: Instant) {
        if self.quic.is_established()
            && let Err(error) = self.check_address(shared, now)
        {
            let reason = error.to_string();
            tracing::info!(address = %self.quic.peer(), reason, "client refused at its new address");
            self.quic.close(now, error.code(), &reason);
        }
    }

    /// Pairs of an identity and an address, which between them have all that a ban can name the client by.
    pub fn ban_keys(&self) -> impl Iterator<Item = (&str, IpAddr)> {
        let identity = self.reservation.identity.as_str();
        let legacy_identity = self.claimed_legacy_identity.as_deref().unwrap_or(identity);
        [(identity, self.quic.peer().ip()), (legacy_identity, self.home.address())].into_iter()
    }

    pub fn is_covered_by(&self, ban: &Ban) -> bool {
        self.ban_keys().any(|(identity, address)| ban.covers(identity, address))
    }

    fn check_address(&mut self, shared: &Shared, now: Instant) -> Result<(), JoinError> {
        let address = self.quic.peer().ip();
        if std::mem::replace(&mut self.checked_address, address) != address
            && let Some(ban) = shared.control.bans.find(&self.reservation.identity, address)
        {
            return Err(JoinError::Banned(ban.words()));
        }
        // A client that only names an address must not take a place from those who live there.
        if !self.quic.is_path_validated() {
            return Ok(());
        }
        if self.home.covers(address) {
            self.away = None;
        } else if !self.away.as_ref().is_some_and(|permit| permit.covers(address)) {
            self.away = Some(shared.accounts().permit(address, now)?);
        }
        Ok(())
    }
}
