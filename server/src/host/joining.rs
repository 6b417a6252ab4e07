//! A client's way from its welcome to its first snapshot.

use boresight_shared::ids::PlayerId;
use boresight_shared::protocol::close::CloseCode;
use boresight_shared::protocol::events::ReliableEvent;
use boresight_shared::protocol::messages::{ClientMessage, ServerMessage, Welcome};
use boresight_shared::protocol::{Malformed, stream};

use super::Host;
use super::outbox::Outbox;
use super::peer::JoinStage;
use super::score_updates::all_scores;
use super::throttle::Throttle;

const LEVEL_PIECE_BYTES: usize = 16 << 10;
/// Shared by all who fetch the level, so that a crowd of them cannot make a tick late.
const LEVEL_BYTES_PER_S: usize = 16 << 20;
/// How long a client may hold a slot without progress in fetching, or without sending a packet.
const IDLE_TIMEOUT_S: f32 = 60.0;

impl Host {
    /// Sends an admitted client what it needs to take part.
    #[doc(hidden)]
    pub fn welcome(&mut self, player: PlayerId, out: &mut impl Outbox) {
        let Some(peer) = self.roster.peer_mut(player) else { return };
        let content = &self.venue.content;
        let seeds = self.game.world().seeds();
        let welcome = Welcome {
            match_id: self.header.match_id,
            player,
            team: peer.entrant.team,
            kit: peer.entrant.kit.clone(),
            recoil_seed: seeds.recoil_seed(peer.entrant.serial),
            spread_seed: content.rules().netcode.share_spread_seed.then(|| seeds.spread_seed(peer.entrant.serial)),
            rules: self.header.rules.clone(),
            weapons: self.venue.weapon_texts.to_vec(),
            character: content.skeleton().rig().cloned(),
            level_hash: content.level().hash(),
            level_bytes: content.level().wire().len() as u32,
        };
        peer.send_stream(&stream::frame(&ServerMessage::Welcome(Box::new(welcome))), out);
    }

    /// Takes in bytes of a client's stream that follow its hello.
    pub fn receive_stream(&mut self, from: PlayerId, bytes: &[u8], out: &mut impl Outbox) {
        if self.read_messages(from, bytes, out).is_err() {
            self.drop_client(from, CloseCode::ProtocolError, "a malformed message", out);
        }
    }

    /// How many ticks ago a client's last packet came.
    #[doc(hidden)]
    pub fn silent_ticks(&self, player: PlayerId) -> Option<i64> {
        Some(self.tick().since(self.roster.peer(player)?.last_heard))
    }

    /// Whether a client has asked for the level, and has not got all of it yet.
    #[doc(hidden)]
    pub fn is_fetching(&self, player: PlayerId) -> bool {
        self.roster.peer(player).is_some_and(|peer| matches!(peer.stage, JoinStage::Fetching(_)))
    }

    pub(super) fn send_level_pieces(&mut self, out: &mut impl Outbox) {
        let now = self.tick();
        let level_bytes = self.venue.content.level().wire();
        let mut pieces_left = LEVEL_BYTES_PER_S / LEVEL_PIECE_BYTES / self.header.tick_rate.hz() as usize;
        for peer in self.roster.peers_mut() {
            while let JoinStage::Fetching(sent) = peer.stage
                && let Some(piece) = level_bytes[sent..].chunks(LEVEL_PIECE_BYTES).next()
                && pieces_left > 0
                && out.has_room(peer.entrant.player)
            {
                peer.send_stream(&stream::frame(&ServerMessage::LevelPiece(piece.to_vec())), out);
                peer.stage = JoinStage::Fetching(sent + piece.len());
                peer.last_heard = now;
                pieces_left -= 1;
            }
        }
    }

    pub(super) fn drop_idle_clients(&mut self, out: &mut impl Outbox) {
        let timeout = self.header.tick_rate.ticks_in(IDLE_TIMEOUT_S);
        let idle = self.roster.peers().filter(|peer| self.tick() > peer.last_heard + timeout);
        for player in idle.map(|peer| peer.entrant.player).collect::<Vec<_>>() {
            self.drop_client(player, CloseCode::TimedOut, "nothing came from this client for a minute", out);
        }
    }

    fn read_messages(&mut self, from: PlayerId, bytes: &[u8], out: &mut impl Outbox) -> Result<(), Malformed> {
        let now = self.tick();
        let this_match = self.header.match_id;
        let Some(peer) = self.roster.peer_mut(from) else { return Ok(()) };
        peer.frames.push(bytes);
        while let Some(peer) = self.roster.peer_mut(from)
            && let Some(message) = peer.frames.next_message()?
        {
            match (message, peer.stage) {
                (ClientMessage::WantLevel(id), JoinStage::Welcomed) if id == this_match => {
                    peer.stage = JoinStage::Fetching(0);
                }
                (ClientMessage::Ready(id), JoinStage::Welcomed | JoinStage::Fetching(_)) if id == this_match => {
                    peer.stage = JoinStage::Ready;
                    peer.last_heard = now;
                    peer.throttle = Throttle::new(self.venue.content.rules(), now);
                    let messages = [
                        ServerMessage::Scores(all_scores(&self.game)),
                        ServerMessage::Standing(self.game.scoreboard().standing),
                        ServerMessage::Start(now),
                    ];
                    peer.send_stream(&messages.map(|message| stream::frame(&message)).concat(), out);
                    for change in self.game.world().level().changes() {
                        peer.queue_event(now, ReliableEvent::LevelChanged(change));
                    }
                }
                (message @ (ClientMessage::ToMode(..) | ClientMessage::Chat { .. } | ClientMessage::Report(..)), _) => {
                    self.hear_message(from, message)
                }
                // A repeat, or a message about the match before this one.
                _ => {}
            }
        }
        Ok(())
    }

    fn drop_client(&mut self, player: PlayerId, code: CloseCode, reason: &str, out: &mut impl Outbox) {
        if self.roster.peer(player).is_some_and(|peer| peer.bot.is_none()) {
            out.close_with_code(player, code, reason);
        }
        self.disconnect(player);
    }
}
