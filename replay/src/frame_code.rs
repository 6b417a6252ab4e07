//! Frames as format version 1 stores them, in batches that each stand alone.
//!
//! What comes for every player in every tick is bit-packed as the error of a simple prediction, which is mostly
//! zero. Events follow in bincode.

use boresight_shared::ids::MAX_PLAYERS;
use boresight_shared::protocol::bits::{BitReader, BitWriter};
use boresight_shared::protocol::stream;

use crate::{
    Applied, Buttons, Command, Event, Frame, Link, Look, PlayerId, PlayerSet, Pose, Press, Team, Tick, TickRate,
    ViewTime,
};

/// Far beyond any match, and far enough from overflow for all arithmetic on ticks.
pub const MAX_TICK: u64 = 1 << 48;
const MAX_FRAMES: usize = 128;

/// Up to a second of frames, coded and not yet compressed.
#[derive(Debug)]
pub struct Batch(pub(crate) Vec<u8>);

/// Codes frames as they come. It is cheap enough for the tick; compressing and writing are left to a [`crate::Writer`].
#[derive(Debug)]
pub struct Batcher {
    frames_per_batch: u32,
    first_tick: Tick,
    frames: u32,
    bits: BitWriter,
    events: Vec<(u8, Event)>,
    context: Context,
}

impl Batcher {
    /// Makes a batch of each second.
    pub fn new(rate: TickRate) -> Self {
        let (bits, events, context) = Default::default();
        Self { frames_per_batch: rate.hz(), first_tick: Tick(0), frames: 0, bits, events, context }
    }

    /// Adds the frame of the next tick, and returns a batch if that filled one.
    pub fn push(&mut self, frame: &Frame) -> Option<Batch> {
        if self.frames == 0 {
            self.first_tick = frame.tick;
        }
        self.context.code(&mut self.bits, frame, |_| ());
        self.events.extend(frame.events.iter().map(|event| (self.frames as u8, event.clone())));
        self.frames += 1;
        if self.frames >= self.frames_per_batch { self.flush() } else { None }
    }

    /// The frames since the last batch, if there are any.
    pub fn flush(&mut self) -> Option<Batch> {
        let frames = Some(std::mem::take(&mut self.frames)).filter(|&frames| frames > 0)?;
        let packed = self.bits.finish();
        let mut bytes = self.first_tick.0.to_le_bytes().to_vec();
        bytes.extend([frames, packed.len() as u32].into_iter().flat_map(u32::to_le_bytes));
        bytes.extend_from_slice(packed);
        bytes.extend(stream::encode(&self.events));
        self.bits.clear();
        self.events.clear();
        self.context = Context::default();
        Some(Batch(bytes))
    }
}

/// The frames of a batch, unless it is damaged.
pub fn decode(batch: &[u8]) -> Option<Vec<Frame>> {
    let (first_tick, rest) = batch.split_first_chunk()?;
    let (count, rest) = rest.split_first_chunk()?;
    let (packed_bytes, rest) = rest.split_first_chunk()?;
    let (packed, events) = rest.split_at_checked(u32::from_le_bytes(*packed_bytes) as usize)?;
    let first_tick = u64::from_le_bytes(*first_tick);
    let count = u32::from_le_bytes(*count) as usize;
    if first_tick > MAX_TICK || count > MAX_FRAMES {
        return None;
    }
    let mut bits = BitReader::new(packed);
    let mut context = Context::default();
    let mut frames = Vec::with_capacity(count);
    for index in 0..count {
        let blank = Frame { tick: Tick(first_tick + index as u64), ..Frame::default() };
        let mut frame = blank.clone();
        context.code(&mut bits, &blank, |piece| match piece {
            Piece::Command(applied) => frame.commands.push(applied),
            Piece::Pose(player, pose) => frame.poses.set(player, pose),
            Piece::Link(link) => frame.links.push(link),
            Piece::Hash(hash) => frame.state_hash = hash,
        });
        frames.push(frame);
    }
    bits.finish().ok()?;
    for (index, event) in stream::decode::<Vec<(u8, Event)>>(events).ok()? {
        frames.get_mut(usize::from(index)).filter(|_| names_real_slots(&event))?.events.push(event);
    }
    Some(frames)
}

/// Readers index tables by slot, so none may lie past the last.
fn names_real_slots(event: &Event) -> bool {
    let real = |player: PlayerId| player.index() < MAX_PLAYERS;
    match event {
        Event::Joined(entrant) => real(entrant.player),
        Event::Left(player) | Event::Spawned(player) | Event::Hindered(player, _) => real(*player),
        Event::Shot(shot) => {
            real(shot.shooter) && shot.pellets.iter().flat_map(|pellet| pellet.victim).all(|victim| real(victim.0))
        }
        Event::Hit(hit) => real(hit.shooter) && real(hit.victim),
        Event::Kill(kill) => real(kill.victim) && kill.by.is_none_or(|by| real(by.0)),
        Event::Refusal(refusal) => real(refusal.player),
        Event::Phase(crate::Phase::RoundOver(_, Some(crate::Side::Player(player)))) => player.index() < MAX_PLAYERS,
        Event::Blast(_) | Event::WeaponChanged(..) | Event::Phase(_) => true,
    }
}

/// Writes a value and returns it, or ignores it and returns the one that it reads. So each layout stands once.
trait Coder {
    fn raw(&mut self, value: u32, width: u32) -> u32;
    fn signed(&mut self, value: i32, low_bits: u32) -> i32;

    fn flag(&mut self, set: bool) -> bool {
        self.raw(set.into(), 1) == 1
    }

    fn near(&mut self, value: i32, predicted: i32, low_bits: u32) -> i32 {
        predicted.wrapping_add(self.signed(value.wrapping_sub(predicted), low_bits))
    }

    fn set(&mut self, set: PlayerSet, last: PlayerSet) -> PlayerSet {
        let mut changes = PlayerSet(set.0 ^ last.0).iter();
        let mut set = last;
        loop {
            let next = changes.next();
            if !self.flag(next.is_some()) {
                return set;
            }
            set.0 ^= 1 << self.raw(next.unwrap_or_default().0.into(), 7);
        }
    }

    fn look(&mut self, look: Look, last: Look) -> Look {
        if !self.flag(look != last) {
            return last;
        }
        let mut part = |value: i16, last: i16, low_bits| {
            last.wrapping_add(self.signed(value.wrapping_sub(last).into(), low_bits) as i16)
        };
        Look { yaw: part(look.yaw, last.yaw, 5), pitch: part(look.pitch, last.pitch, 4) }
    }

    fn view(&mut self, view: ViewTime, predicted: ViewTime) -> ViewTime {
        let gap = |view: ViewTime| view.to.since(view.from) as i32;
        let from =
            Tick(predicted.from.0.saturating_add_signed(self.signed(view.from.since(predicted.from) as i32, 0).into()));
        let to = Tick(from.0.saturating_add_signed(self.near(gap(view), gap(predicted), 0).into()));
        ViewTime { from, to, fraction: self.near(view.fraction.into(), predicted.fraction.into(), 0) as u8 }
    }
}

impl Coder for BitWriter {
    fn raw(&mut self, value: u32, width: u32) -> u32 {
        self.put(value, width);
        value
    }

    fn signed(&mut self, value: i32, low_bits: u32) -> i32 {
        Self::signed(self, value, low_bits);
        value
    }
}

impl Coder for BitReader<'_> {
    fn raw(&mut self, _: u32, width: u32) -> u32 {
        self.take(width)
    }

    fn signed(&mut self, _: i32, low_bits: u32) -> i32 {
        Self::signed(self, low_bits)
    }
}

enum Piece {
    Command(Applied),
    Pose(PlayerId, Pose),
    Link(Link),
    Hash(u32),
}

/// What the frames so far predict.
#[derive(Debug)]
struct Context {
    commanding: PlayerSet,
    living: PlayerSet,
    linked: PlayerSet,
    tracks: Vec<Track>,
}

impl Default for Context {
    fn default() -> Self {
        let nobody = PlayerSet::EMPTY;
        Self { commanding: nobody, living: nobody, linked: nobody, tracks: vec![Track::default(); MAX_PLAYERS] }
    }
}

impl Context {
    fn code(&mut self, coder: &mut impl Coder, frame: &Frame, mut found: impl FnMut(Piece)) {
        self.commanding = coder.set(frame.commands.iter().map(|applied| applied.player).collect(), self.commanding);
        for (index, player) in self.commanding.iter().enumerate() {
            let applied = frame.commands.get(index).copied().unwrap_or_default();
            let guessed = coder.flag(applied.guessed);
            let command = self.tracks[player.index()].command(coder, &applied.command, frame.tick);
            found(Piece::Command(Applied { player, command, guessed }));
        }
        self.living = coder.set(frame.poses.players(), self.living);
        for player in self.living.iter() {
            let pose = frame.poses.get(player).copied().unwrap_or_default();
            found(Piece::Pose(player, self.tracks[player.index()].pose(coder, &pose)));
        }
        self.linked = coder.set(frame.links.iter().map(|link| link.player).collect(), self.linked);
        for (index, player) in self.linked.iter().enumerate() {
            let link = frame.links.get(index).copied().unwrap_or_default();
            found(Piece::Link(Link { player, ..self.tracks[player.index()].link(coder, &link) }));
        }
        found(Piece::Hash(coder.raw(frame.state_hash, 32)));
    }
}

/// The last that was coded of one slot.
#[derive(Clone, Copy, Debug, Default)]
struct Track {
    command: Option<Command>,
    pose: Pose,
    stride: [i32; 3],
    link: Link,
}

impl Track {
    fn command(&mut self, coder: &mut impl Coder, command: &Command, tick: Tick) -> Command {
        let mut next = self.command.unwrap_or(Command { view: ViewTime::at(tick), ..Command::default() });
        let keys = |command: &Command| (command.buttons, command.forward, command.right, command.slot, command.assist);
        if coder.flag(keys(command) != keys(&next)) {
            next.buttons = Buttons(coder.near(command.buttons.0.into(), next.buttons.0.into(), 2) as u16);
            next.forward = coder.raw(command.forward as u32, 8) as i8;
            next.right = coder.raw(command.right as u32, 8) as i8;
            next.slot = coder.near(command.slot.into(), next.slot.into(), 0) as u8;
            if coder.flag(command.assist != next.assist) {
                next.assist.0 = coder.raw(command.assist.0, 32);
            }
        }
        next.look = coder.look(command.look, next.look);
        next.view = coder.view(command.view, ViewTime { from: next.view.from + 1, to: next.view.to + 1, ..next.view });
        let press = command.press.unwrap_or_default();
        next.press = coder.flag(command.press.is_some()).then(|| Press {
            fraction: coder.raw(press.fraction.into(), 8) as u8,
            look: coder.look(press.look, next.look),
            view: coder.view(press.view, next.view),
        });
        *self.command.insert(next)
    }

    fn pose(&mut self, coder: &mut impl Coder, pose: &Pose) -> Pose {
        let next = &mut self.pose;
        for axis in 0..3 {
            let stride = coder.near(pose.feet[axis].wrapping_sub(next.feet[axis]), self.stride[axis], 0);
            next.feet[axis] = next.feet[axis].wrapping_add(stride);
            // A spawn is no stride that will be repeated.
            self.stride[axis] = if stride.unsigned_abs() < 400 { stride } else { 0 };
        }
        let look = self.command.unwrap_or_default().look;
        next.yaw = coder.near(pose.yaw.into(), (i32::from(look.yaw) + 32) >> 6, 0) as i16;
        next.pitch = coder.near(pose.pitch.into(), (i32::from(look.pitch) + 128) >> 8, 0) as i8;
        let status = |pose: &Pose| (pose.crouch, pose.health, pose.life, pose.team);
        if coder.flag(status(pose) != status(next)) {
            next.crouch = coder.raw(pose.crouch.into(), 4) as u8;
            next.health = coder.raw(pose.health.into(), 4) as u8;
            next.life = coder.raw(pose.life.into(), 3) as u8;
            let team = coder.raw(pose.team.map_or(0, |team| team as u32 + 1), 2);
            next.team = [None, Some(Team::Red), Some(Team::Blue), None][team as usize];
        }
        *next
    }

    fn link(&mut self, coder: &mut impl Coder, link: &Link) -> Link {
        let next = &mut self.link;
        next.sent = coder.set(link.sent, next.sent);
        let figures = |link: &Link| (link.rtt_ms, link.jitter_ms, link.loss_percent, link.lead_ticks);
        if coder.flag(figures(link) != figures(next)) {
            next.rtt_ms = coder.near(link.rtt_ms.into(), next.rtt_ms.into(), 1) as u16;
            next.jitter_ms = coder.near(link.jitter_ms.into(), next.jitter_ms.into(), 0) as u16;
            next.loss_percent = coder.near(link.loss_percent.into(), next.loss_percent.into(), 0) as u8;
            next.lead_ticks = coder.near(link.lead_ticks.into(), next.lead_ticks.into(), 0) as i16;
        }
        *next
    }
}
