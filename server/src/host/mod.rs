//! One match with its clients: bytes and time go in, and bytes and replay frames come out.
//!
//! A [`Host`] owns no socket, clock or thread. The same code runs behind QUIC, in a simulation and inside a game.

mod command_buffer;
mod deliveries;
mod embedding;
mod joining;
mod link_delay;
mod link_meter;
mod news;
mod peer;
mod refusals;
mod scoreboard;
mod snapshots;
#[doc(hidden)]
pub mod stand_ins;
mod throttle;
mod view_guard;
mod visibility;
mod weapon_change;

use std::sync::Arc;

use boresight_replay::{Entrant, Event, Frame, Header};
use boresight_shared::command::Command;
use boresight_shared::content::Content;
use boresight_shared::ids::MAX_PLAYERS;
pub use boresight_shared::ids::PlayerId;
use boresight_shared::protocol::commands::CommandPacket;
pub use boresight_shared::protocol::messages::Score;
use boresight_shared::protocol::messages::{MatchId, ServerMessage};
use boresight_shared::protocol::stream;
use boresight_shared::rng::Seed;
use boresight_shared::time::Tick;

pub use self::embedding::{Message, Refused};
use self::peer::{Peer, Stage};
use self::scoreboard::Scoreboard;
use self::snapshots::SnapshotEncoder;
use self::visibility::{Pvs, Subject, Visibility};
use crate::game::{Match, Seat};

/// Where a host puts what it has to say to its clients.
pub trait Outbox {
    /// Sends a datagram, which may be lost or overtaken.
    fn datagram(&mut self, to: PlayerId, bytes: &[u8]);

    /// Adds bytes to the client's reliable, ordered stream.
    fn stream(&mut self, to: PlayerId, bytes: &[u8]);

    /// The host has dropped this client. End its connection, and pass the reason on.
    fn close(&mut self, to: PlayerId, reason: &str);

    /// Whether the client's stream has room for more of the level.
    fn has_room(&self, _to: PlayerId) -> bool {
        true
    }
}

/// Content, made ready for hosting. Making one takes a while; any number of matches can share it.
#[derive(Clone, Debug)]
pub struct Venue {
    content: Arc<Content>,
    pvs: Option<Arc<Pvs>>,
    weapon_texts: Arc<[String]>,
}

impl Venue {
    /// Does the slow work on the content, but for [`Venue::survey`].
    pub fn new(content: Content) -> Self {
        content.level().wire();
        let wants_culling = content.rules().netcode.culling;
        let pvs = wants_culling.then(|| Pvs::new(&content)).flatten().map(Arc::new);
        if wants_culling && pvs.is_none() {
            tracing::warn!(level = content.level().name(), "the level is too large to cull: clients get every enemy");
        }
        Self { weapon_texts: content.weapon_texts().into(), content: Arc::new(content), pvs }
    }

    /// Works out what can be seen from everywhere in the level, which takes seconds. Threads that call this share
    /// the work. Until it is done, players in places that it has not come to are sent every enemy.
    ///
    /// Without it, each place is worked out in the tick in which a player first comes near, which makes ticks late.
    #[doc(alias = "bake")]
    pub fn survey(&self) {
        if let Some(pvs) = &self.pvs {
            pvs.bake();
        }
    }

    /// The rules, weapons and level.
    pub fn content(&self) -> &Arc<Content> {
        &self.content
    }
}

/// What makes one match differ from the next in the same venue.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setup {
    /// The most clients, up to 128.
    pub max_players: usize,
    /// The most spectators. They share the 128 slots with the players.
    pub max_spectators: usize,
    /// The tick before the first.
    pub start_tick: Tick,
    /// The time of that tick, in milliseconds since 1970, UTC. It only goes into the replay.
    pub started_unix_ms: u64,
    keys: [Seed; 2],
}

impl Setup {
    /// A match from two keys. In real play both are random, and the spread key must stay secret.
    pub fn new(seed: [u8; 32], spread_key: [u8; 32]) -> Self {
        Self {
            max_players: 64,
            max_spectators: 0,
            start_tick: Tick(0),
            started_unix_ms: 0,
            keys: [Seed(seed), Seed(spread_key)],
        }
    }
}

/// One match with its clients.
#[derive(Debug)]
pub struct Host {
    venue: Venue,
    header: Header,
    game: Match,
    /// By slot.
    peers: Vec<Option<Peer>>,
    /// The slots from here on are for spectators.
    max_players: usize,
    /// Players whose slots are kept for them.
    held: Vec<Entrant>,
    entrants: u32,
    visibility: Visibility,
    snapshots: SnapshotEncoder,
    scoreboard: Scoreboard,
    packet: CommandPacket,
    commands: Vec<(PlayerId, Command)>,
}

impl Host {
    /// An empty match.
    pub fn new(venue: &Venue, setup: &Setup) -> Self {
        let mut id_draws = setup.keys[0].stream();
        let match_id = MatchId(u64::from(id_draws.bits()) << 32 | u64::from(id_draws.bits()));
        let start = (setup.start_tick, setup.started_unix_ms);
        let header = Header::new(&venue.content, venue.weapon_texts.to_vec(), match_id, start, setup.keys);
        Self {
            game: Match::new(venue.content.clone(), &header),
            header,
            peers: std::iter::repeat_with(|| None)
                .take(setup.max_players.saturating_add(setup.max_spectators).min(MAX_PLAYERS))
                .collect(),
            max_players: setup.max_players.min(MAX_PLAYERS),
            held: Vec::new(),
            entrants: 0,
            visibility: Visibility::new(venue.pvs.clone()),
            snapshots: SnapshotEncoder::default(),
            scoreboard: Scoreboard::default(),
            packet: CommandPacket::default(),
            commands: Vec::new(),
            venue: venue.clone(),
        }
    }

    /// Takes in a client's datagram. `arrival_us` is on the match's clock, which reads
    /// [`TickRate::end_us`](boresight_shared::time::TickRate::end_us) of a tick when that tick is due.
    pub fn receive_datagram(&mut self, from: PlayerId, bytes: &[u8], arrival_us: i64) {
        if let Some(Some(peer)) = self.peers.get_mut(from.index()) {
            peer.receive(bytes, arrival_us, self.game.tick(), &mut self.packet);
        }
    }

    /// Frees a client's slot.
    pub fn disconnect(&mut self, player: PlayerId) {
        if self.peers.get_mut(player.index()).and_then(Option::take).is_some() {
            self.game.leave(player);
            self.visibility.forget(player);
        }
    }

    /// Plays the next tick, sends its snapshots, and returns its frame for the replay.
    pub fn step(&mut self, out: &mut impl Outbox) -> &Frame {
        let was_over = self.game.is_over();
        self.serve_joiners(out);
        self.gather_commands();
        self.game.step(&self.commands);
        news::tell(&self.game, &mut self.peers);
        self.send_snapshots(out);
        let mut scores = self.scoreboard.update(&self.game);
        if self.game.is_over() && !was_over {
            scores.extend(stream::frame(&ServerMessage::Ended));
        }
        let frame = self.game.frame_mut();
        for peer in self.peers.iter_mut().flatten() {
            let plays = !peer.hello.is_spectator;
            frame.events.extend(peer.refusals.drain().filter(|_| plays).map(Event::Refusal));
            if peer.stage == Stage::Ready {
                frame.links.extend(plays.then(|| peer.link(frame.tick)));
                if !scores.is_empty() {
                    out.stream(peer.entrant.player, &scores);
                }
            }
        }
        frame
    }

    /// Tells the clients that the match is over before its limit. Play no more ticks after this.
    pub fn end(&self, out: &mut impl Outbox) {
        let words = [ServerMessage::Scores(self.scores()), ServerMessage::Ended].map(|message| stream::frame(&message));
        for peer in self.peers.iter().flatten().filter(|peer| peer.stage == Stage::Ready) {
            out.stream(peer.entrant.player, &words.concat());
        }
    }

    /// The last tick that was played.
    pub fn tick(&self) -> Tick {
        self.game.tick()
    }

    /// Whether the score limit or the time limit has been reached.
    pub fn is_over(&self) -> bool {
        self.game.is_over()
    }

    /// How many clients hold a slot.
    pub fn client_count(&self) -> usize {
        self.peers.iter().flatten().count()
    }

    /// The scoreboard, in slot order.
    pub fn scores(&self) -> Vec<Score> {
        self.game.seats().map(scoreboard::line).collect()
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

    fn gather_commands(&mut self) {
        let tick = self.game.tick() + 1;
        self.commands.clear();
        for peer in self.peers.iter_mut().flatten().filter(|peer| peer.stage == Stage::Ready) {
            let Some(command) = peer.command(tick).filter(|_| !peer.hello.is_spectator) else { continue };
            if self.game.seat(peer.entrant.player).is_none() {
                self.game.join(peer.entrant.clone());
            }
            self.commands.push((peer.entrant.player, command));
        }
    }

    fn send_snapshots(&mut self, out: &mut impl Outbox) {
        let game = &self.game;
        let peers = &self.peers;
        let subjects = game.seats().map(|Seat { entrant, life, .. }| Subject {
            player: entrant.player,
            team: entrant.team,
            body: life.as_ref().map(|life| &life.state.body),
            has_just_spawned: life.as_ref().is_some_and(|life| life.since == game.tick()),
            delay: peers[entrant.player.index()].as_ref().map_or(0, |peer| peer.view_guard.link.plausible_delay()),
        });
        self.visibility.update(game.content(), game.tick(), subjects);
        self.snapshots.begin_tick(&self.game);
        for peer in self.peers.iter_mut().flatten() {
            if peer.stage == Stage::Ready && peer.throttle.allows(self.game.tick()) {
                let player = peer.entrant.player;
                let (allowed, eye) = self.visibility.of(player);
                out.datagram(player, self.snapshots.write(&self.game, peer, allowed, eye));
            }
        }
    }
}
