//! A client's way from its hello to its first snapshot.

use boresight_replay::Entrant;
use boresight_shared::ids::{PlayerId, Team};
use boresight_shared::protocol::messages::{ClientMessage, Hello, ServerMessage, Welcome};
use boresight_shared::protocol::{Malformed, stream};
use boresight_shared::rules::Mode;

use super::peer::{Peer, Stage};
use super::throttle::Throttle;
use super::{Host, Outbox};

const LEVEL_PIECE_BYTES: usize = 16 << 10;
/// Shared by all who fetch the level, so that a crowd of them cannot make a tick late.
const LEVEL_BYTES_PER_S: usize = 16 << 20;
/// How long a client may hold a slot without progress in fetching, or without sending a packet.
const PATIENCE_S: f32 = 60.0;

impl Host {
    /// Gives a client a slot. Call [`Host::welcome`] once the slot's bytes can reach it.
    ///
    /// # Errors
    /// With the reason to give the client, if the match is full or offers no such loadout.
    #[doc(hidden)]
    pub fn admit(&mut self, hello: Hello) -> Result<PlayerId, String> {
        let identity = hello.identity();
        let held = self.held.iter().position(|held| held.identity == identity).map(|at| self.held.swap_remove(at));
        let mut entrant = held.filter(|_| !hello.is_spectator).map_or_else(|| self.place(&hello), Ok)?;
        let content = &self.venue.content;
        let slot = entrant.player.index();
        // New seeds, also for one who comes back: it has seen what the old ones draw.
        entrant.serial = self.entrants;
        entrant.identity = identity;
        entrant.name = hello.tidy_name();
        entrant.device = hello.device;
        self.entrants = self.entrants.wrapping_add(1);
        self.peers[slot] = Some(Peer::new(hello, entrant, content.rules(), self.game.tick()));
        Ok(PlayerId(slot as u8))
    }

    /// Disconnects a client, and keeps its slot, team and weapons for whoever comes with its identity.
    ///
    /// It returns false, and keeps nothing, if the client had not entered the match.
    #[doc(hidden)]
    pub fn hold(&mut self, player: PlayerId) -> bool {
        let entrant = self.game.seat(player).map(|seat| seat.entrant.clone());
        self.disconnect(player);
        entrant.map(|entrant| self.held.push(entrant)).is_some()
    }

    /// Frees the slot that is kept for this identity.
    #[doc(hidden)]
    pub fn release(&mut self, identity: &str) {
        self.held.retain(|held| held.identity != identity);
    }

    /// How many ticks ago a client's last packet came.
    #[doc(hidden)]
    pub fn silent_ticks(&self, player: PlayerId) -> Option<i64> {
        Some(self.game.tick().since(self.peers.get(player.index())?.as_ref()?.last_heard))
    }

    /// Sends an admitted client what it needs to take part.
    #[doc(hidden)]
    pub fn welcome(&self, player: PlayerId, out: &mut impl Outbox) {
        let Some(Some(Peer { entrant, .. })) = self.peers.get(player.index()) else { return };
        let [recoil_seed, spread_seed] = self.game.seeds(entrant.serial);
        let (level_hash, level) = self.venue.content.level().wire();
        let welcome = Welcome {
            match_id: self.header.match_id,
            player,
            team: entrant.team,
            kit: entrant.kit.clone(),
            recoil_seed,
            spread_seed: self.venue.content.rules().netcode.share_spread_seed.then_some(spread_seed),
            rules: self.header.rules.clone(),
            weapons: self.venue.weapon_texts.to_vec(),
            level_hash,
            level_bytes: level.len() as u32,
        };
        out.stream(player, &stream::frame(&ServerMessage::Welcome(Box::new(welcome))));
    }

    /// The hello with which a client came, to admit it to the next match.
    #[doc(hidden)]
    pub fn hello_of(&self, player: PlayerId) -> Option<&Hello> {
        Some(&self.peers.get(player.index())?.as_ref()?.hello)
    }

    /// Takes in bytes of a client's stream that follow its hello.
    pub fn receive_stream(&mut self, from: PlayerId, bytes: &[u8], out: &mut impl Outbox) {
        if self.read_messages(from, bytes, out).is_err() {
            self.drop_client(from, "a malformed message", out);
        }
    }

    fn read_messages(&mut self, from: PlayerId, bytes: &[u8], out: &mut impl Outbox) -> Result<(), Malformed> {
        let Some(Some(peer)) = self.peers.get_mut(from.index()) else { return Ok(()) };
        let this_match = self.header.match_id;
        let now = self.game.tick();
        peer.frames.push(bytes);
        while let Some(message) = peer.frames.next_message()? {
            match (message, peer.stage) {
                (ClientMessage::WantLevel(id), Stage::Welcomed) if id == this_match => peer.stage = Stage::Fetching(0),
                (ClientMessage::Ready(id), Stage::Welcomed | Stage::Fetching(_)) if id == this_match => {
                    peer.stage = Stage::Ready;
                    peer.last_heard = now;
                    peer.throttle = Throttle::new(self.header.tick_rate, now);
                    let scores = self.game.seats().map(super::scoreboard::line).collect();
                    out.stream(
                        from,
                        &[
                            ServerMessage::Scores(scores),
                            ServerMessage::Standing(self.game.standing()),
                            ServerMessage::Start(now),
                        ]
                        .map(|message| stream::frame(&message))
                        .concat(),
                    );
                }
                // A repeat, or a word about the match before this one.
                _ => {}
            }
        }
        Ok(())
    }

    /// Sends pieces of the level, and drops clients who have gone quiet.
    pub(super) fn serve_joiners(&mut self, out: &mut impl Outbox) {
        let now = self.game.tick();
        let rate = self.header.tick_rate;
        let mut pieces_left = LEVEL_BYTES_PER_S / LEVEL_PIECE_BYTES / rate.hz() as usize;
        for slot in 0..self.peers.len() {
            let player = PlayerId(slot as u8);
            let Some(peer) = &mut self.peers[slot] else { continue };
            while let Stage::Fetching(sent) = peer.stage
                && let Some(piece) = self.venue.content.level().wire().1[sent..].chunks(LEVEL_PIECE_BYTES).next()
                && pieces_left > 0
                && out.has_room(player)
            {
                out.stream(player, &stream::frame(&ServerMessage::LevelPiece(piece.to_vec())));
                peer.stage = Stage::Fetching(sent + piece.len());
                peer.last_heard = now;
                pieces_left -= 1;
            }
            if now > peer.last_heard + rate.ticks_in(PATIENCE_S) {
                self.drop_client(player, "nothing came from this client for a minute", out);
            }
        }
    }

    fn drop_client(&mut self, player: PlayerId, reason: &str, out: &mut impl Outbox) {
        self.disconnect(player);
        out.close(player, reason);
    }

    /// A newcomer's slot, team and weapons.
    fn place(&self, hello: &Hello) -> Result<Entrant, String> {
        let mut slots = if hello.is_spectator { self.max_players..self.peers.len() } else { 0..self.max_players };
        let who = if hello.is_spectator { "spectators" } else { "players" };
        let full = format!("the server is full ({} {who})", slots.len());
        let is_held = |slot: usize| self.held.iter().any(|held| held.player.index() == slot);
        let slot = slots.find(|&slot| self.peers[slot].is_none() && !is_held(slot)).ok_or(full)?;
        let content = &self.venue.content;
        let mut entrant = Entrant::default();
        if content.rules().mode == Mode::TeamDeathmatch && !hello.is_spectator {
            entrant.team = Some(self.team_for(hello.grant.as_ref().and_then(|grant| grant.team))?);
        }
        entrant.kit = content.deal(hello.loadout.as_deref(), self.entrants as usize)?;
        entrant.player = PlayerId(slot as u8);
        Ok(entrant)
    }

    /// The granted team, or else the smaller one.
    fn team_for(&self, granted: Option<Team>) -> Result<Team, String> {
        let entrants = || self.peers.iter().flatten().map(|peer| &peer.entrant).chain(&self.held);
        let size = |team| entrants().filter(|entrant| entrant.team == Some(team)).count();
        let team = granted.unwrap_or(if size(Team::Blue) < size(Team::Red) { Team::Blue } else { Team::Red });
        let most = self.venue.content.rules().team_size;
        if size(team) < most.into() { Ok(team) } else { Err(format!("the team is full ({most} players)")) }
    }
}
