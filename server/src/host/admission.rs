//! Gives clients their slots, holds a slot for one who may reconnect, and frees it.

use std::time::Duration;

use boresight_shared::frame::Entrant;
use boresight_shared::ids::PlayerId;
use boresight_shared::protocol::close::CloseCode;
use boresight_shared::protocol::identity::UNBOUND;
use boresight_shared::protocol::messages::{Hello, HelloError, JoinGrant};
use boresight_shared::protocol::stream::{Frames, MAX_CLIENT_FRAME_BYTES};

use super::Host;
use super::outbox::Outbox;
use super::peer::Peer;
use super::roster::Occupant;
use super::teams::{TeamFull, choose_team};
use crate::mode::{LoadoutError, deal_loadout};

/// Why a client gets no slot. Its text and its [code](Refused::code) are to be passed on to the client.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct Refused(RefusalCause);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
enum RefusalCause {
    #[error(transparent)]
    Hello(HelloError),
    #[error("the server is full ({slots} {})", if *.is_spectator { "spectators" } else { "players" })]
    Full { slots: usize, is_spectator: bool },
    #[error(transparent)]
    Team(TeamFull),
    #[error(transparent)]
    Loadout(LoadoutError),
}

impl Refused {
    /// The code to close the client's connection with.
    pub fn code(&self) -> CloseCode {
        match self.0 {
            RefusalCause::Hello(HelloError::VersionMismatch { .. }) => CloseCode::VersionMismatch,
            RefusalCause::Hello(_) => CloseCode::ProtocolError,
            RefusalCause::Full { .. } => CloseCode::Full,
            RefusalCause::Team(_) => CloseCode::TeamFull,
            RefusalCause::Loadout(_) => CloseCode::NoSuchLoadout,
        }
    }
}

#[doc(hidden)]
impl From<HelloError> for Refused {
    fn from(error: HelloError) -> Self {
        Self(RefusalCause::Hello(error))
    }
}

#[doc(hidden)]
impl From<LoadoutError> for Refused {
    fn from(error: LoadoutError) -> Self {
        Self(RefusalCause::Loadout(error))
    }
}

impl Host {
    /// Gives a slot to the client whose stream begins with `stream`, and puts its welcome into `out`.
    ///
    /// `Ok(None)` means that its hello is not whole yet: call again with all that has come. Who may join is the
    /// caller's to decide, so no password or token is checked here.
    ///
    /// Another host that has seen this hello could repeat it here. [`Host::connect_bound`] prevents that.
    ///
    /// # Errors
    /// If the client is of another release or does not prove its key, the match is full, or it offers no such loadout.
    pub fn connect(&mut self, stream: &[u8], out: &mut impl Outbox) -> Result<Option<PlayerId>, Refused> {
        self.connect_as(stream, &JoinGrant::default(), out)
    }

    /// Like [`Host::connect`], with the identity and the team that the game has chosen for this client.
    ///
    /// # Errors
    /// As for [`Host::connect`], and if the granted team is full.
    pub fn connect_as(
        &mut self,
        stream: &[u8],
        grant: &JoinGrant,
        out: &mut impl Outbox,
    ) -> Result<Option<PlayerId>, Refused> {
        self.connect_bound(stream, UNBOUND, grant, out)
    }

    /// Like [`Host::connect_as`], for a client that was made by `Client::with_channel_binding`.
    ///
    /// `binding` is a value that both ends of this connection know and no other connection has, such as a TLS exporter's.
    ///
    /// # Errors
    /// As for [`Host::connect_as`], and if the hello was made for another binding.
    pub fn connect_bound(
        &mut self,
        stream: &[u8],
        binding: &[u8],
        grant: &JoinGrant,
        out: &mut impl Outbox,
    ) -> Result<Option<PlayerId>, Refused> {
        let mut frames = Frames::new(MAX_CLIENT_FRAME_BYTES);
        frames.push(stream);
        let Some(hello) = Hello::take_from(&mut frames, binding)? else { return Ok(None) };
        let player = self.admit(Hello { grant: Some(grant.clone()), ..hello })?;
        self.welcome(player, out);
        Ok(Some(player))
    }

    /// Gives a client a slot. Call [`Host::welcome`] once the slot's bytes can reach it.
    ///
    /// # Errors
    /// If the match is full, or offers no such loadout.
    #[doc(hidden)]
    pub fn admit(&mut self, hello: Hello) -> Result<PlayerId, Refused> {
        // No bot leaves for a client that will be refused whether there is room or not.
        if !self.is_holding(&hello.identity()) {
            self.assign(&hello, &[])?;
        }
        self.make_room_for(&hello);
        self.give_slot(hello)
    }

    /// Frees a slot: that of a client or a bot, or one that is held.
    pub fn disconnect(&mut self, player: PlayerId) {
        if self.roster.free(player) {
            self.game.leave(player);
            self.game.release_slot(player);
            self.visibility.forget(player);
        }
    }

    /// Disconnects a client, and holds its slot, team and weapons for this long. A client that connects with the same
    /// identity gets them back. If a whole side is held, a match with rounds waits for it.
    ///
    /// It returns false, and holds nothing, if the client had not begun to play.
    pub fn hold(&mut self, player: PlayerId, duration: Duration) -> bool {
        let Some(peer) = self.roster.peer(player) else { return false };
        let entrant = peer.entrant.clone();
        // One who drops again while it reconnects gets no more time, or it could keep the match waiting for ever.
        if let Some(until) = peer.expected_until {
            self.roster.hold(entrant, until);
            return true;
        }
        let has_played = self.world().player(player).is_some();
        self.disconnect(player);
        // The mode may have changed its team and its weapons, up to the moment of its leaving.
        let entrant = self.game.last_to_leave(player).cloned().unwrap_or(entrant);
        if has_played {
            let ticks = self.header.tick_rate.ticks_in(duration.as_secs_f32());
            self.roster.hold(entrant, self.tick() + ticks.min(u32::MAX.into()));
            self.game.hold_slot(player);
        }
        has_played
    }

    /// Everybody who has a slot, in slot order.
    pub fn roster(&self) -> impl Iterator<Item = (&Entrant, Occupant)> {
        self.roster.entries()
    }

    /// Whether a slot is held for this identity.
    #[doc(hidden)]
    pub fn is_holding(&self, identity: &str) -> bool {
        self.roster.held_for(identity).is_some()
    }

    /// The hello with which a client came, to admit it to the next match.
    #[doc(hidden)]
    pub fn hello_of(&self, player: PlayerId) -> Option<&Hello> {
        Some(&self.roster.peer(player)?.hello)
    }

    pub(super) fn give_slot(&mut self, hello: Hello) -> Result<PlayerId, Refused> {
        let identity = hello.identity();
        let mut held = self.roster.held_for(&identity).map(|(entrant, until)| (entrant.clone(), until));
        // A player who comes back only to watch gives up its slot, once it has one as a spectator.
        let given_up = held.take_if(|_| hello.is_spectator);
        let (held, expected_until) = held.unzip();
        let mut entrant = held.map_or_else(|| self.new_entrant(&hello), Ok)?;
        if let Some((given_up, _)) = given_up {
            self.disconnect(given_up.player);
        }
        // One who comes back gets new seeds too, since it has seen what the old ones draw.
        entrant.serial = self.roster.next_serial();
        entrant.identity = identity;
        entrant.name = hello.tidy_name();
        entrant.device = hello.device;
        let player = entrant.player;
        let mut peer = Peer::new(hello, entrant, self.venue.content.rules(), self.tick());
        peer.expected_until = expected_until;
        self.roster.insert(peer);
        Ok(player)
    }

    pub(super) fn free_expired_slots(&mut self) {
        while let Some(player) = self.roster.first_expired(self.tick()) {
            self.disconnect(player);
        }
        // A client that has reconnected and is still loading keeps its slot, but the match stops waiting for it.
        let now = self.tick();
        for peer in self.roster.peers_mut() {
            if peer.expected_until.take_if(|until| now >= *until).is_some() {
                self.game.release_slot(peer.entrant.player);
            }
        }
    }

    /// An entrant with a newcomer's team and weapons, given who else has a slot.
    fn assign(&self, hello: &Hello, others: &[&Entrant]) -> Result<Entrant, Refused> {
        let mut entrant = Entrant::default();
        if !hello.is_spectator {
            let granted = hello.grant.as_ref().and_then(|grant| grant.team);
            entrant.team =
                choose_team(&self.game, granted, others).map_err(|full| Refused(RefusalCause::Team(full)))?;
        }
        entrant.kit = deal_loadout(&self.venue.content, hello.loadout.as_deref(), self.roster.next_serial())?;
        Ok(entrant)
    }

    /// A newcomer's slot, team and weapons.
    fn new_entrant(&self, hello: &Hello) -> Result<Entrant, Refused> {
        let is_spectator = hello.is_spectator;
        let full = RefusalCause::Full { slots: self.roster.slots_for(is_spectator).len(), is_spectator };
        let player = self.roster.first_free(is_spectator).ok_or(Refused(full))?;
        let others: Vec<_> = self.roster.entries().map(|(entrant, _)| entrant).collect();
        let mut entrant = self.assign(hello, &others)?;
        entrant.player = player;
        Ok(entrant)
    }
}
