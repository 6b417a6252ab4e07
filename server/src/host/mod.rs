//! One match with its clients: bytes and time go in, and bytes and replay frames come out.
//!
//! A [`Host`] owns no socket, clock or thread. The same code runs behind QUIC, in a simulation and inside a game.

mod admission;
mod audience;
mod bots;
mod command_buffer;
mod deliveries;
mod events;
mod joining;
mod link_delay;
mod link_meter;
mod messages;
mod outbox;
mod peer;
mod refusals;
mod replication;
mod roster;
mod score_updates;
mod snapshots;
mod teams;
mod throttle;
mod tick_events;
mod venue;
mod view_guard;
mod visibility;
mod weapon_change;

use std::collections::VecDeque;
use std::time::Duration;

use boresight_replay::Header;
use boresight_shared::command::Command;
pub use boresight_shared::frame::Entrant;
use boresight_shared::frame::{Event, Frame};
pub use boresight_shared::ids::PlayerId;
pub use boresight_shared::local_bot::BotFactory;
use boresight_shared::prefetch::prefetch;
pub use boresight_shared::protocol::close::CloseCode;
use boresight_shared::protocol::commands::CommandPacket;
pub use boresight_shared::protocol::messages::{JoinGrant, Score};
use boresight_shared::protocol::messages::{MatchId, ServerMessage};
use boresight_shared::protocol::schedule::PacketSchedule;
use boresight_shared::protocol::stream;
use boresight_shared::time::Tick;

pub use self::admission::Refused;
use self::audience::Recipient;
pub use self::bots::Fill;
use self::messages::WaitingMessage;
pub use self::outbox::{Message, Outbox};
use self::peer::Peer;
pub use self::roster::Occupant;
use self::roster::Roster;
use self::score_updates::{ScoreUpdates, all_scores};
use self::snapshots::SnapshotEncoder;
pub use self::venue::{Setup, Venue};
#[doc(hidden)]
pub use self::visibility::Pvs;
use self::visibility::{Subject, Visibility};
use crate::game::Match;
use crate::mode::{ModeError, Side};
use crate::world::{Player, World};

/// A step that is later than this is a stall: see [`Host::note_stall`]. Up to here, play the missed ticks at once.
///
/// It is as far ahead as a command can be, so the commands of those ticks have all been kept.
pub const MAX_CATCH_UP: Duration = Duration::from_millis(500);

/// One match with its clients.
#[derive(Debug)]
pub struct Host {
    venue: Venue,
    header: Header,
    game: Match,
    roster: Roster,
    waiting_messages: VecDeque<WaitingMessage>,
    fill: Option<Fill>,
    bots_created: u32,
    /// How long the server has stood still since the last step.
    stall: Option<Duration>,
    visibility: Visibility,
    schedule: PacketSchedule,
    snapshots: SnapshotEncoder,
    score_updates: ScoreUpdates,
    /// Scratch space: the datagram that is being read, and the commands of the tick.
    packet: CommandPacket,
    commands: Vec<(PlayerId, Command)>,
}

// The boxed mode and bots hide these from the compiler. Neither shares anything that changes.
impl std::panic::UnwindSafe for Host {}
impl std::panic::RefUnwindSafe for Host {}

impl Host {
    /// An empty match.
    pub fn new(venue: &Venue, setup: &Setup) -> Self {
        let mut id_draws = setup.seeds.seed.stream();
        let match_id = MatchId(u64::from(id_draws.bits()) << 32 | u64::from(id_draws.bits()));
        let header = Header::new(
            &venue.content,
            venue.weapon_texts.to_vec(),
            match_id,
            setup.start_tick,
            setup.started_unix_ms,
            [setup.seeds.seed, setup.seeds.spread_key],
        );
        Self {
            venue: venue.clone(),
            header,
            game: venue.new_match(setup),
            roster: Roster::new(setup.max_players, setup.max_spectators),
            waiting_messages: VecDeque::new(),
            fill: None,
            bots_created: 0,
            stall: None,
            visibility: Visibility::new(venue.visibility.clone()),
            schedule: PacketSchedule::new(venue.content.rules(), match_id),
            snapshots: SnapshotEncoder::default(),
            score_updates: ScoreUpdates::default(),
            packet: CommandPacket::default(),
            commands: Vec::new(),
        }
    }

    /// Takes in a client's datagram. `arrival_us` is on the match's clock, which reads
    /// [`TickRate::end_us`](boresight_shared::time::TickRate::end_us) of a tick when that tick is due.
    pub fn receive_datagram(&mut self, from: PlayerId, bytes: &[u8], arrival_us: i64) {
        // What piled up during a stall was made for a clock that has since been set back.
        if self.stall.is_none() {
            self.deliver_datagram(from, bytes, arrival_us);
        }
    }

    /// Tells the host that it has stood still for `duration`, and that the match's clock has been set back by as much.
    ///
    /// Do that once a step is later than [`MAX_CATCH_UP`], instead of racing through the missed ticks. Call this
    /// before passing on the datagrams that have piled up. The replay records the stall, so that nobody is blamed.
    pub fn note_stall(&mut self, duration: Duration) {
        self.stall = Some(self.stall.unwrap_or_default().saturating_add(duration));
        let next_tick = self.tick() + 1;
        for peer in self.roster.peers_mut().filter(|peer| peer.bot.is_none()) {
            peer.view_guard.forget_delays();
            peer.mispredicted_at = next_tick;
        }
    }

    /// Plays the next tick, sends its snapshots, and returns its frame for the replay.
    pub fn step(&mut self, out: &mut impl Outbox) -> &Frame {
        self.free_expired_slots();
        self.fill_one_slot();
        self.play_bots(out);
        self.send_level_pieces(out);
        self.drop_idle_clients(out);

        self.gather_commands();
        self.pass_on_messages();
        self.game.step(&self.commands);

        events::queue_reliable_events(self.game.world(), &mut self.roster);
        self.update_visibility();
        self.send_mode_updates(out);
        self.send_snapshots(out);
        self.send_score_updates(out);
        self.complete_frame();
        self.world().frame()
    }

    /// Tells the clients that the match is over before its limit. Play no more ticks after this.
    pub fn end(&self, out: &mut impl Outbox) {
        let messages = [ServerMessage::Scores(self.scores()), ServerMessage::Ended];
        let bytes = messages.map(|message| stream::frame(&message)).concat();
        for peer in self.roster.peers().filter(|peer| peer.is_ready() && peer.bot.is_none()) {
            out.stream(peer.entrant.player, &bytes);
        }
    }

    /// The last tick that was played.
    pub fn tick(&self) -> Tick {
        self.world().tick()
    }

    /// When [`Host::step`] is next due, in microseconds on the match's clock. That reads zero at tick zero.
    pub fn next_step_us(&self) -> i64 {
        self.header.tick_rate.end_us(self.tick() + 1)
    }

    /// Whether the mode has ended the match, as at a score limit, or has failed.
    pub fn is_over(&self) -> bool {
        self.game.scoreboard().is_over
    }

    /// Who has won, unless the match goes on or was drawn.
    pub fn winner(&self) -> Option<Side> {
        self.game.scoreboard().winner
    }

    /// Why the game mode has failed, if it has. The match is over then.
    pub fn mode_error(&self) -> Option<&ModeError> {
        self.game.mode_error()
    }

    /// How many clients are connected, with spectators and bots.
    pub fn client_count(&self) -> usize {
        self.roster.peers().count()
    }

    /// The scoreboard, in slot order.
    pub fn scores(&self) -> Vec<Score> {
        all_scores(&self.game)
    }

    /// What is played, with the weapons as they are now.
    pub fn venue(&self) -> &Venue {
        &self.venue
    }

    /// The header of the match's replay.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The match itself.
    #[doc(hidden)]
    pub fn game(&self) -> &Match {
        &self.game
    }

    /// The match's world.
    #[doc(hidden)]
    pub fn world(&self) -> &World {
        self.game.world()
    }

    /// Whether packets leave after the last tick. They always do once the match is over, to tell of its end.
    pub(crate) fn has_packets(&self) -> bool {
        self.schedule.has_snapshots(self.tick()) || self.is_over()
    }

    /// Whether packets will leave after the next tick.
    #[cfg(feature = "net")]
    pub(crate) fn will_have_packets(&self) -> bool {
        self.schedule.has_snapshots(self.tick() + 1)
    }

    /// Begins to load what a datagram from `player` touches, and the next slot's peer.
    #[cfg_attr(not(feature = "net"), expect(dead_code))]
    pub(crate) fn prefetch(&self, player: PlayerId) {
        if let Some(peer) = self.roster.peer(player) {
            peer.commands.prefetch(self.tick());
            peer.deliveries.prefetch();
        }
        if let Some(next) = self.roster.peer(PlayerId(player.0 + 1)) {
            prefetch(next);
        }
    }

    fn deliver_datagram(&mut self, from: PlayerId, bytes: &[u8], arrival_us: i64) {
        let played = self.tick();
        if let Some(peer) = self.roster.peer_mut(from) {
            peer.receive(bytes, arrival_us, played, &mut self.packet);
        }
    }

    /// Takes each player's command for the next tick out of its buffer. A player's first command makes it join.
    fn gather_commands(&mut self) {
        let tick = self.tick() + 1;
        self.commands.clear();
        for peer in self.roster.peers_mut().filter(|peer| peer.is_ready()) {
            let Some(command) = peer.take_command(tick).filter(|_| !peer.hello.is_spectator) else { continue };
            if self.game.world().player(peer.entrant.player).is_none() {
                self.game.join(peer.entrant.clone());
                peer.expected_until = None;
            }
            self.commands.push((peer.entrant.player, command));
        }
    }

    fn update_visibility(&mut self) {
        let world = self.game.world();
        let subjects = world.players().map(|player @ Player { entrant, life, .. }| Subject {
            player: entrant.player,
            team: entrant.team,
            body: life.as_ref().map(|life| &life.state.body),
            push: player.waiting_push(),
            has_just_spawned: life.as_ref().is_some_and(|life| life.placed_at == world.tick()),
            delay: self.roster.peer(entrant.player).map_or(0, Peer::plausible_delay),
        });
        self.visibility.update(world.content(), world.level(), world.tick(), subjects.clone());
        self.visibility.update_entities(world.content(), world.tick(), subjects, world.entities());
    }

    fn send_mode_updates(&mut self, out: &mut impl Outbox) {
        let world = self.game.world();
        for peer in self.roster.peers_mut().filter(|peer| peer.is_ready()) {
            // A client whose stream is backed up misses announcements and chat. It catches up on the rest later.
            if peer.bot.is_none() && !out.has_room(peer.entrant.player) {
                continue;
            }
            let recipient = Recipient::new(peer.entrant.player, peer.hello.is_spectator, world, &self.visibility);
            let updates = peer.replica.updates(&self.game, &recipient);
            if !updates.is_empty() {
                peer.send_stream(&stream::frame(&ServerMessage::Updates(world.tick(), updates)), out);
            }
        }
    }

    fn send_snapshots(&mut self, out: &mut impl Outbox) {
        let world = self.game.world();
        self.snapshots.note_tick(world);
        if !self.has_packets() {
            return;
        }
        self.snapshots.begin_packets(world);
        for peer in self.roster.peers_mut() {
            if peer.is_snapshot_due(world.tick()) {
                let (visible, eye) = self.visibility.of(peer.entrant.player);
                let snapshot = self.snapshots.encode(world, peer, visible, eye);
                peer.send_snapshot(world.tick(), snapshot, out);
            }
        }
        self.snapshots.end_packets();
    }

    fn send_score_updates(&mut self, out: &mut impl Outbox) {
        let bytes = self.score_updates.encode(&self.game);
        if !bytes.is_empty() {
            for peer in self.roster.peers_mut().filter(|peer| peer.is_ready()) {
                peer.send_stream(&bytes, out);
            }
        }
    }

    /// Adds to the frame what only the host knows: a stall, refusals, and the state of each link.
    fn complete_frame(&mut self) {
        let frame = self.game.frame_mut();
        frame.events.extend(self.stall.take().map(Event::Stalled));
        for peer in self.roster.peers_mut() {
            let is_player = !peer.hello.is_spectator;
            frame.events.extend(peer.refusals.drain().filter(|_| is_player).map(Event::Refusal));
            if is_player && peer.is_ready() {
                frame.links.push(peer.link(frame.tick));
            }
        }
    }
}
