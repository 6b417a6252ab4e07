//! What comes for every player in every tick: its command, pose and link.
//!
//! Each is bit-packed as the error of a simple prediction, which is mostly zero.

use boresight_shared::ids::MAX_PLAYERS;
use boresight_shared::protocol::bits::{BitReader, BitWriter};
use boresight_shared::protocol::coder::{Coder, code_command};

use crate::codes::Coded;
use crate::{Applied, Command, Frame, Link, PlayerId, PlayerSet, Pose, Team, Tick, ViewTime};

/// A longer move in one tick is a spawn, which will not be repeated. In 128ths of a metre.
const MAX_STRIDE: u32 = 400;

/// What the frames of a batch so far predict.
#[derive(Debug)]
pub struct Tracks {
    commanding: PlayerSet,
    living: PlayerSet,
    linked: PlayerSet,
    by_slot: Vec<Track>,
}

/// The last that was coded of one slot.
#[derive(Clone, Copy, Debug, Default)]
struct Track {
    command: Option<Command>,
    pose: Pose,
    stride: [i32; 3],
    link: Link,
}

/// One part of a frame, as it was coded.
enum Part {
    Command(Applied),
    Pose(PlayerId, Pose),
    Link(Link),
    StateHash(u32),
}

impl Default for Tracks {
    fn default() -> Self {
        let nobody = PlayerSet::EMPTY;
        Self { commanding: nobody, living: nobody, linked: nobody, by_slot: vec![Track::default(); MAX_PLAYERS] }
    }
}

impl Tracks {
    pub fn write(&mut self, bits: &mut BitWriter, frame: &Frame) {
        self.code(bits, frame, |_| ());
    }

    /// The next frame, without its events.
    pub fn read(&mut self, bits: &mut BitReader, tick: Tick) -> Frame {
        let mut frame = Frame::default();
        frame.tick = tick;
        self.code(bits, &frame.clone(), |part| match part {
            Part::Command(applied) => frame.commands.push(applied),
            Part::Pose(player, pose) => frame.poses.set(player, pose),
            Part::Link(link) => frame.links.push(link),
            Part::StateHash(hash) => frame.state_hash = hash,
        });
        frame
    }

    fn code(&mut self, coder: &mut impl Coder, frame: &Frame, mut on_part: impl FnMut(Part)) {
        let commanding = frame.commands.iter().map(|applied| applied.player).collect();
        self.commanding = code_players(coder, commanding, self.commanding);
        for (index, player) in self.commanding.iter().enumerate() {
            let applied = frame.commands.get(index).copied().unwrap_or_default();
            let guessed = coder.flag(applied.guessed);
            let command = self.by_slot[player.index()].code_command(coder, &applied.command, frame.tick);
            on_part(Part::Command(Applied::new(player, command, guessed)));
        }

        self.living = code_players(coder, frame.poses.players(), self.living);
        for player in self.living.iter() {
            let pose = frame.poses.get(player).copied().unwrap_or_default();
            on_part(Part::Pose(player, self.by_slot[player.index()].code_pose(coder, &pose)));
        }

        self.linked = code_players(coder, frame.links.iter().map(|link| link.player).collect(), self.linked);
        for (index, player) in self.linked.iter().enumerate() {
            let link = frame.links.get(index).copied().unwrap_or_default();
            let track = &mut self.by_slot[player.index()];
            track.link.player = player;
            on_part(Part::Link(track.code_link(coder, &link)));
        }
        on_part(Part::StateHash(coder.raw(frame.state_hash, 32)));
    }
}

impl Track {
    fn code_command(&mut self, coder: &mut impl Coder, command: &Command, tick: Tick) -> Command {
        let mut baseline = self.command.unwrap_or(Command { view: ViewTime::at(tick), ..Command::default() });
        baseline.view = ViewTime { from: baseline.view.from + 1, to: baseline.view.to + 1, ..baseline.view };
        *self.command.insert(code_command(coder, command, &baseline, code_view))
    }

    fn code_pose(&mut self, coder: &mut impl Coder, pose: &Pose) -> Pose {
        let coded = &mut self.pose;
        for axis in 0..3 {
            let stride = coder.near(pose.feet[axis].wrapping_sub(coded.feet[axis]), self.stride[axis], 0);
            coded.feet[axis] = coded.feet[axis].wrapping_add(stride);
            self.stride[axis] = if stride.unsigned_abs() < MAX_STRIDE { stride } else { 0 };
        }
        // A pose faces where its command looks, at a coarser resolution.
        let look = self.command.unwrap_or_default().look;
        coded.yaw = coder.near(pose.yaw.into(), (i32::from(look.yaw) + 32) >> 6, 0) as i16;
        coded.pitch = coder.near(pose.pitch.into(), (i32::from(look.pitch) + 128) >> 8, 0) as i8;
        let status = |pose: &Pose| (pose.crouch, pose.health, pose.life, pose.team);
        if coder.flag(status(pose) != status(coded)) {
            coded.crouch = coder.raw(pose.crouch.into(), 4) as u8;
            coded.health = coder.raw(pose.health.into(), 4) as u8;
            coded.life = coder.raw(pose.life.into(), 3) as u8;
            let team = coder.count(pose.team.map_or(0, |team| team.code() as u32 + 1), u8::MAX.into());
            coded.team = team.checked_sub(1).and_then(|code| Team::from_code(code.into()));
        }
        *coded
    }

    fn code_link(&mut self, coder: &mut impl Coder, link: &Link) -> Link {
        let coded = &mut self.link;
        coded.sent = code_players(coder, link.sent, coded.sent);
        let figures = |link: &Link| (link.rtt_ms, link.jitter_ms, link.loss_percent, link.lead_ticks);
        if coder.flag(figures(link) != figures(coded)) {
            coded.rtt_ms = coder.near(link.rtt_ms.into(), coded.rtt_ms.into(), 1) as u16;
            coded.jitter_ms = coder.near(link.jitter_ms.into(), coded.jitter_ms.into(), 0) as u16;
            coded.loss_percent = coder.near(link.loss_percent.into(), coded.loss_percent.into(), 0) as u8;
            coded.lead_ticks = coder.near(link.lead_ticks.into(), coded.lead_ticks.into(), 0) as i16;
        }
        *coded
    }
}

/// A set, as the list of slots in which it differs from `baseline`.
fn code_players(coder: &mut impl Coder, players: PlayerSet, baseline: PlayerSet) -> PlayerSet {
    let mut changes = PlayerSet(players.0 ^ baseline.0).iter();
    let mut coded = baseline;
    loop {
        let change = changes.next();
        if !coder.flag(change.is_some()) {
            return coded;
        }
        coded.0 ^= 1 << coder.raw(change.unwrap_or_default().0.into(), 7);
    }
}

fn code_view(coder: &mut impl Coder, view: ViewTime, predicted: ViewTime) -> ViewTime {
    let gap_of = |view: ViewTime| view.to.since(view.from) as i32;
    let lead = coder.signed(view.from.since(predicted.from) as i32, 0);
    let gap = coder.near(gap_of(view), gap_of(predicted), 0);
    let fraction = coder.near(view.fraction.into(), predicted.fraction.into(), 0) as u8;
    let from = Tick(predicted.from.0.saturating_add_signed(lead.into()));
    ViewTime { from, to: Tick(from.0.saturating_add_signed(gap.into())), fraction }
}
