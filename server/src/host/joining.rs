//! A client's way from its hello to its first snapshot.

use boresight_replay::Entrant;
use boresight_shared::ids::{PlayerId, Team};
use boresight_shared::protocol::Malformed;
use boresight_shared::protocol::messages::{ClientMessage, Hello, ServerMessage, Welcome};
use boresight_shared::protocol::stream;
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
        let full = || format!("the server is full ({} players)", self.client_count());
        let slot = self.peers.iter().position(Option::is_none).ok_or_else(full)?;
        let content = &self.venue.content;
        let mut entrant = Entrant::default();
        if content.rules().mode == Mode::TeamDeathmatch {
            entrant.team = Some(self.smaller_team().ok_or_else(full)?);
        }
        entrant.kit = content.deal(hello.loadout.as_deref(), self.entrants as usize)?;
        (entrant.player, entrant.serial) = (PlayerId(slot as u8), self.entrants);
        (entrant.identity, entrant.name, entrant.device) = (hello.identity(), hello.tidy_name(), hello.device);
        self.entrants = self.entrants.wrapping_add(1);
        self.peers[slot] = Some(Peer::new(hello, entrant, content.rules(), self.game.tick()));
        Ok(PlayerId(slot as u8))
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
        let (this_match, now) = (self.header.match_id, self.game.tick());
        peer.frames.push(bytes);
        while let Some(message) = peer.frames.next_message()? {
            match (message, peer.stage) {
                (ClientMessage::WantLevel(id), Stage::Welcomed) if id == this_match => peer.stage = Stage::Fetching(0),
                (ClientMessage::Ready(id), Stage::Welcomed | Stage::Fetching(_)) if id == this_match => {
                    (peer.stage, peer.last_heard) = (Stage::Ready, now);
                    peer.throttle = Throttle::new(self.header.tick_rate, now);
                    let scores = self.game.seats().map(super::scoreboard::line).collect();
                    out.stream(
                        from,
                        &[ServerMessage::Scores(scores), ServerMessage::Start(now)]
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
        let (now, rate) = (self.game.tick(), self.header.tick_rate);
        let mut pieces_left = LEVEL_BYTES_PER_S / LEVEL_PIECE_BYTES / rate.hz() as usize;
        for slot in 0..self.peers.len() {
            let (player, Some(peer)) = (PlayerId(slot as u8), &mut self.peers[slot]) else { continue };
            while let Stage::Fetching(sent) = peer.stage
                && let Some(piece) = self.venue.content.level().wire().1[sent..].chunks(LEVEL_PIECE_BYTES).next()
                && pieces_left > 0
                && out.has_room(player)
            {
                out.stream(player, &stream::frame(&ServerMessage::LevelPiece(piece.to_vec())));
                (peer.stage, peer.last_heard) = (Stage::Fetching(sent + piece.len()), now);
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

    fn smaller_team(&self) -> Option<Team> {
        let size = |team| self.peers.iter().flatten().filter(|peer| peer.entrant.team == Some(team)).count();
        let team = if size(Team::Blue) < size(Team::Red) { Team::Blue } else { Team::Red };
        (size(team) < self.venue.content.rules().team_size.into()).then_some(team)
    }
}
