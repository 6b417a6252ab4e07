//! A client from its hello on: joining, fetching the level, and one match after another.

mod mode;

use std::sync::Arc;
use std::time::Duration;

use boresight_shared::assist::context::Aids;
use boresight_shared::assist::{Grant, Tuning};
use boresight_shared::content::{Content, WeaponId};
use boresight_shared::ids::{Device, MAX_PLAYERS, PlayerId, Team};
use boresight_shared::level::{Level, LevelView, MAX_LEVEL_BYTES, wire};
use boresight_shared::phase::Standing;
use boresight_shared::player::Actor;
use boresight_shared::pose::{ShownPose, View};
use boresight_shared::protocol::bits::BitWriter;
use boresight_shared::protocol::commands::CommandPacket;
use boresight_shared::protocol::identity::UNBOUND;
use boresight_shared::protocol::messages::{ClientMessage, Credential, Hello, Score, ServerMessage, Welcome};
use boresight_shared::protocol::stream::{self, Frames, MAX_SERVER_FRAME_BYTES};
use boresight_shared::rng::Seed;
use boresight_shared::time::{Tick, ViewTime, micros};
use boresight_shared::weapon::Weapon;

use crate::event::Event;
use crate::game::{Camera, ClientMatch, Input, SessionState, within_reach};
use crate::levels::LevelCache;
use crate::stats::{Delays, Stats};

/// Who joins.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Profile {
    /// The name that others see; up to 32 characters.
    pub name: String,
    /// What the player aims with.
    pub device: Device,
    /// The loadout, or the weapon, to ask for. Without one, the server deals.
    pub loadout: Option<String>,
    /// The password or token, if the server wants one.
    pub credential: Credential,
    /// The match to ask for, by its number on the server, from `"1"`. Without one, the server places the player.
    pub room: Option<String>,
    /// Whether to watch instead of playing. A spectator is shown everyone, and has no camera of its own.
    pub is_spectator: bool,
    /// Where levels are kept between matches.
    pub levels: LevelCache,
    key: Seed,
}

impl Profile {
    /// A player. Its identity comes from `key`, so make that at random once, and keep it secret.
    pub fn new(name: &str, key: [u8; 32]) -> Self {
        Self {
            name: name.to_owned(),
            device: Device::Mouse,
            loadout: None,
            credential: Credential::None,
            room: None,
            is_spectator: false,
            levels: LevelCache::default(),
            key: Seed(key),
        }
    }

    /// Its first message on the connection with this channel binding.
    pub(crate) fn hello(&self, binding: &[u8]) -> Hello {
        let name = self.name.chars().take(256).collect();
        Hello {
            device: self.device,
            loadout: self.loadout.clone(),
            credential: self.credential.clone(),
            room: self.room.clone(),
            is_spectator: self.is_spectator,
            ..Hello::bound(name, self.key, binding)
        }
    }
}

/// Why a client cannot go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Nothing answered.
    #[error("no server answers at {0}")]
    NoServer(std::net::SocketAddr),
    /// The server refused the client or ended the connection, with this reason.
    #[error("the server ended the connection: {0}")]
    Closed(String),
    /// The server fell silent, or does not know the connection, as after a restart.
    #[error("the server has stopped answering")]
    Lost,
    /// The socket, the certificate or the transport failed.
    #[error("the connection failed: {0}")]
    Failed(String),
    /// The server sent something that cannot be used.
    #[error("the server sent {0}")]
    Unusable(String),
}

/// One player's end of the protocol. Times are durations since any fixed moment, on a clock that never runs back.
#[derive(Debug)]
pub struct Client {
    levels: LevelCache,
    device: Device,
    incoming: Frames,
    outgoing: Vec<u8>,
    /// A match whose level is being fetched.
    fetching: Option<(Box<Welcome>, Vec<u8>)>,
    game: Option<ClientMatch>,
    scores: Vec<Score>,
    standing: Standing,
    session: SessionState,
    bits: BitWriter,
    clock_speed: Option<f64>,
}

impl Client {
    /// A client with its hello ready in [`Client::take_stream`].
    ///
    /// The hello does not hold the player's key, and no dedicated server takes it. A host that has seen it can still
    /// repeat it to another `Host::connect`, which [`Client::with_channel_binding`] prevents.
    pub fn new(profile: Profile) -> Self {
        Self::with_channel_binding(profile, UNBOUND)
    }

    /// Like [`Client::new`], with a hello that is good only for `Host::connect_bound` with the same `binding`.
    ///
    /// Take `binding` from your transport's key exchange, such as a TLS exporter. It must not be the host's to choose.
    pub fn with_channel_binding(profile: Profile, binding: &[u8]) -> Self {
        Self {
            outgoing: profile.hello(binding).frame(),
            levels: profile.levels,
            device: profile.device,
            incoming: Frames::new(MAX_SERVER_FRAME_BYTES),
            fetching: None,
            game: None,
            scores: Vec::new(),
            standing: Standing::default(),
            session: SessionState::default(),
            bits: BitWriter::default(),
            clock_speed: None,
        }
    }

    /// Starts over for a new connection. The input, the totals and the waiting events stay.
    #[doc(hidden)]
    pub fn restart(&mut self, profile: Profile) {
        let old = std::mem::replace(self, Self::new(profile));
        self.session = old.session;
        self.clock_speed = old.clock_speed;
    }

    /// Takes in bytes of the server's stream.
    ///
    /// # Errors
    /// If they make no sense. The client is of no more use then.
    pub fn receive_stream(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.incoming.push(bytes);
        while let Some(message) = self.incoming.next_message().map_err(|_| unusable("a malformed message"))? {
            self.handle(message)?;
        }
        Ok(())
    }

    /// Takes in a datagram that came at `at`.
    pub fn receive_datagram(&mut self, at: Duration, bytes: &[u8]) {
        if let Some(game) = &mut self.game {
            game.receive(bytes, micros(at), &mut self.session);
        }
    }

    /// Moves on to `now`: makes the commands of the ticks that have ended, and moves the view.
    pub fn advance(&mut self, now: Duration) {
        if let Some(game) = &mut self.game {
            game.advance(micros(now), &mut self.session);
        }
    }

    /// Moves on to `at`, and changes the input from then on. A trigger press is aimed and timed at this very moment.
    ///
    /// Call it once a frame, or once for each input event, in order, with the event's own time.
    pub fn edit_input(&mut self, at: Duration, edit: impl FnOnce(&mut Input)) {
        self.advance(at);
        let before = self.session.input.buttons;
        let input = &mut self.session.input;
        edit(input);
        input.look = within_reach(input.look);
        if let Some(game) = &mut self.game {
            game.note_input(before, input);
        }
    }

    /// The bytes to add to the stream to the server; mostly none.
    pub fn take_stream(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.outgoing)
    }

    /// The datagram to send to the server, if a tick has ended since the last.
    pub fn take_datagram(&mut self) -> Option<&[u8]> {
        self.bits.clear();
        self.game.as_mut()?.take_packet()?.write(&mut self.bits);
        Some(self.bits.finish())
    }

    /// When the next tick ends that a packet is sent after. Unless the rules lower the packet rate, that is every tick.
    ///
    /// Advancing and sending just then, between frames, keeps the command buffer short.
    pub fn next_tick(&self) -> Option<Duration> {
        Some(Duration::from_micros(self.game.as_ref()?.next_tick_us()?.max(0) as u64))
    }

    /// The next thing that happened.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.session.events.pop()
    }

    /// The rules, weapons and level, once a match has been loaded.
    pub fn content(&self) -> Option<&Arc<Content>> {
        Some(&self.game.as_ref()?.content)
    }

    /// The player's slot in the match.
    pub fn player(&self) -> Option<PlayerId> {
        Some(self.game.as_ref()?.player())
    }

    /// The player's team, in a team match.
    pub fn team(&self) -> Option<Team> {
        self.game.as_ref()?.team()
    }

    /// The player's weapons, by slot.
    pub fn weapons(&self) -> &[WeaponId] {
        self.game.as_ref().map_or(&[], |game| game.prediction.actor.kit.ids())
    }

    /// The input as it stands.
    pub fn input(&self) -> &Input {
        &self.session.input
    }

    /// The player, while it lives.
    pub fn camera(&mut self) -> Option<Camera> {
        self.game.as_mut()?.camera(&self.session.input)
    }

    /// The aim assist that the match's rules grant to this player's device.
    pub fn assist_grant(&self) -> Grant {
        self.content().map(|content| *content.rules().assist.grant(self.device)).unwrap_or_default()
    }

    /// Sets the player's own aim assist settings, from the next tick on. They last from match to match.
    pub fn tune_assist(&mut self, tuning: Tuning) {
        self.session.tuning = tuning;
    }

    /// What aim assist gives the game to draw now.
    pub fn assist_aids(&self) -> Aids {
        self.game.as_ref().and_then(|game| game.aids(self.session.tuning)).unwrap_or_default()
    }

    /// The other players, as they are to be drawn now.
    pub fn players(&self) -> impl Iterator<Item = (PlayerId, ShownPose)> + '_ {
        self.game.iter().filter_map(ClientMatch::view).flat_map(View::iter)
    }

    /// The level with its movers and smoke, as they are to be drawn now. Shots are judged against exactly that.
    pub fn level(&self) -> Option<LevelView<'_>> {
        Some(self.game.as_ref()?.level_view())
    }

    /// One other player, as it is to be drawn now.
    pub fn pose_of(&self, player: PlayerId) -> Option<ShownPose> {
        self.game.as_ref()?.view()?.get(player)
    }

    /// The scoreboard, in slot order.
    pub fn scores(&self) -> &[Score] {
        &self.scores
    }

    /// The match's phase, and the rounds that each team has won.
    pub fn standing(&self) -> Standing {
        self.standing
    }

    /// The time left in this phase, if it has a set end.
    pub fn time_left(&self) -> Option<Duration> {
        let rate = self.content()?.rules().tick_rate;
        let left = self.standing.ends_at?.end().since(self.view_time()?.moment());
        Some(Duration::from_micros(rate.us_in_moments(left.max(0)) as u64))
    }

    /// The totals so far.
    pub fn stats(&self) -> &Stats {
        &self.session.stats
    }

    /// The delays as they stand, once snapshots come.
    pub fn delays(&self) -> Option<Delays> {
        self.game.as_ref()?.delays()
    }

    fn handle(&mut self, message: ServerMessage) -> Result<(), Error> {
        match message {
            ServerMessage::Welcome(welcome) => self.load(welcome)?,
            ServerMessage::LevelPiece(piece) => self.fetch(&piece)?,
            ServerMessage::Start(tick)
            | ServerMessage::Updates(tick, _)
            | ServerMessage::Standing(Standing { ends_at: Some(tick), .. })
                if tick > Tick::MAX =>
            {
                return Err(unusable("an impossible tick"));
            }
            ServerMessage::Start(tick) => {
                if let Some(game) = &mut self.game {
                    game.start = Some(tick);
                }
            }
            ServerMessage::Scores(lines) => {
                for line in lines {
                    self.score(line);
                }
            }
            ServerMessage::Gone(player) => self.scores.retain(|line| line.player != player),
            ServerMessage::WeaponChanged(id, text) => self.change_weapon(id, text)?,
            ServerMessage::Standing(standing) => {
                if std::mem::replace(&mut self.standing, standing).phase != standing.phase {
                    self.session.events.push(Event::Phase(standing.phase));
                }
            }
            ServerMessage::Updates(tick, updates) => {
                let Some(game) = &mut self.game else { return Ok(()) };
                for update in updates {
                    let applied = game.game_state.apply(tick, update, &mut self.session.events);
                    applied.map_err(|error| unusable(&format!("a game state that cannot be used: {error}")))?;
                }
            }
            ServerMessage::Ended => {
                if let Some(game) = &mut self.game {
                    game.end();
                }
                self.session.events.push(Event::MatchEnded);
            }
        }
        Ok(())
    }

    fn load(&mut self, welcome: Box<Welcome>) -> Result<(), Error> {
        self.game = None;
        self.fetching = None;
        self.standing = Standing::default();
        self.scores.clear();
        match self.levels.get(welcome.level_hash) {
            Some(level) => return self.begin(&welcome, level),
            None if welcome.level_bytes as usize > MAX_LEVEL_BYTES => {
                return Err(unusable("a level that is too large"));
            }
            None => self.outgoing.extend(stream::frame(&ClientMessage::WantLevel(welcome.match_id))),
        }
        self.fetching = Some((welcome, Vec::new()));
        Ok(())
    }

    fn fetch(&mut self, piece: &[u8]) -> Result<(), Error> {
        if let Some((_, bytes)) = &mut self.fetching {
            bytes.extend_from_slice(piece);
        }
        let is_whole = |(welcome, bytes): &mut (Box<Welcome>, Vec<u8>)| bytes.len() >= welcome.level_bytes as usize;
        let Some((welcome, bytes)) = self.fetching.take_if(is_whole) else { return Ok(()) };
        if let Some(level) = self.levels.get(welcome.level_hash) {
            return self.begin(&welcome, level);
        }
        let level = Arc::new(wire::decode(bytes, welcome.level_hash).map_err(bad_content)?);
        self.levels.insert(welcome.level_hash, level.clone());
        self.begin(&welcome, level)
    }

    fn begin(&mut self, welcome: &Welcome, level: Arc<Level>) -> Result<(), Error> {
        let content = Content::from_texts(&welcome.rules, &welcome.weapons, level);
        let content = content.and_then(|it| it.with_character(welcome.character.clone())).map_err(bad_content)?;
        let kit = content.kit(&welcome.kit).filter(|_| welcome.player.index() < MAX_PLAYERS);
        let actor = Actor::new(
            welcome.player,
            kit.ok_or_else(|| unusable("an impossible slot or loadout"))?,
            welcome.recoil_seed,
        )
        .playing(welcome.team, self.device);
        let game = self.game.insert(ClientMatch::new(Arc::new(content), actor, welcome));
        game.clock_speed = self.clock_speed;
        self.outgoing.extend(stream::frame(&ClientMessage::Ready(welcome.match_id)));
        self.session.events.push(Event::MatchBegan);
        Ok(())
    }

    /// The prediction goes wrong for a moment, and is corrected like any other.
    fn change_weapon(&mut self, id: WeaponId, text: String) -> Result<(), Error> {
        if let Some(game) = &mut self.game {
            let changed = Weapon::from_toml(&text).and_then(|weapon| game.content.with_weapon(weapon));
            game.content = Arc::new(changed.map_err(bad_content)?.0);
            let kit = &mut game.prediction.actor.kit;
            *kit = game.content.kit(kit.ids()).ok_or_else(|| unusable("an impossible loadout"))?;
            self.session.events.push(Event::WeaponChanged(id));
        } else if let Some(known) = self.fetching.as_mut().and_then(|(it, _)| it.weapons.get_mut(usize::from(id.0))) {
            *known = text;
        }
        Ok(())
    }

    fn score(&mut self, mut line: Score) {
        line.name = boresight_shared::text::printable(&line.name);
        if let Some(game) = self.game.as_mut().filter(|game| game.player() == line.player) {
            game.prediction.actor.team = line.team;
        }
        match self.scores.binary_search_by_key(&line.player, |known| known.player) {
            Ok(at) => self.scores[at] = line,
            Err(at) => self.scores.insert(at, line),
        }
    }
}

/// What the cheating test bots need: all that a modified client could read or change.
#[doc(hidden)]
impl Client {
    /// The packet that is about to be sent.
    pub fn outgoing_packet(&mut self) -> Option<&mut CommandPacket> {
        self.game.as_mut().filter(|game| game.is_packet_due).map(|game| &mut game.packet)
    }

    /// Does not send that packet. The next one carries its commands.
    pub fn withhold_packet(&mut self) {
        if let Some(game) = &mut self.game {
            game.is_packet_due = false;
        }
    }

    /// Makes commands at `speed` times the true rate in every match that begins from now on, and ignores steering.
    pub fn run_clock_at(&mut self, speed: f64) {
        self.clock_speed = Some(speed);
    }

    /// The time that is shown.
    pub fn view_time(&self) -> Option<ViewTime> {
        Some(self.game.as_ref()?.timeline.as_ref()?.snapshots.view_time())
    }

    /// The players at an earlier view time.
    pub fn view_at(&self, time: ViewTime) -> Option<View<'_>> {
        self.game.as_ref()?.timeline.as_ref()?.snapshots.view(time)
    }

    /// The recoil seed, and the spread seed if the rules share it.
    pub fn seeds(&self) -> Option<(Seed, Option<Seed>)> {
        self.game.as_ref().map(|game| (game.prediction.actor.recoil_seed, game.spread_seed))
    }
}

fn unusable(what: &str) -> Error {
    Error::Unusable(what.to_owned())
}

fn bad_content(error: boresight_shared::text::TextError) -> Error {
    Error::Unusable(format!("content that cannot be used: {}", boresight_shared::text::printable(&error.to_string())))
}
