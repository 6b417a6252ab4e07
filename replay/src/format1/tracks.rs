//! Commands, poses and links as format 1 stores them: each as its difference from a prediction.

use boresight_shared::ids::MAX_PLAYERS;
use boresight_shared::protocol::bits::BitReader;

use crate::{Applied, Buttons, Command, Frame, Link, Look, PlayerSet, Pose, Press, Team, Tick, ViewTime};

/// What the frames of a batch so far predict.
pub struct Tracks {
    commanding: PlayerSet,
    living: PlayerSet,
    linked: PlayerSet,
    by_slot: Vec<Track>,
}

/// The last that was read of one slot.
#[derive(Clone, Copy, Default)]
struct Track {
    command: Option<Command>,
    pose: Pose,
    stride: [i32; 3],
    link: Link,
}

impl Default for Tracks {
    fn default() -> Self {
        let nobody = PlayerSet::EMPTY;
        Self { commanding: nobody, living: nobody, linked: nobody, by_slot: vec![Track::default(); MAX_PLAYERS] }
    }
}

impl Tracks {
    /// The next frame, without its events.
    pub fn read(&mut self, bits: &mut BitReader, tick: Tick) -> Frame {
        let mut frame = Frame::default();
        frame.tick = tick;
        toggle_players(bits, &mut self.commanding);
        for player in self.commanding.iter() {
            let guessed = bits.flag();
            let command = self.by_slot[player.index()].read_command(bits, tick);
            frame.commands.push(Applied::new(player, command, guessed));
        }
        toggle_players(bits, &mut self.living);
        for player in self.living.iter() {
            frame.poses.set(player, self.by_slot[player.index()].read_pose(bits));
        }
        toggle_players(bits, &mut self.linked);
        for player in self.linked.iter() {
            let link = &mut self.by_slot[player.index()].link;
            link.player = player;
            update_link(bits, link);
            frame.links.push(*link);
        }
        frame.state_hash = bits.take(32);
        frame
    }
}

impl Track {
    fn read_command(&mut self, bits: &mut BitReader, tick: Tick) -> Command {
        let command = self.command.get_or_insert(Command { view: ViewTime::at(tick), ..Command::default() });
        if bits.flag() {
            command.buttons = Buttons(read_near(bits, command.buttons.0, 2) as u16);
            command.forward = bits.take(8) as i8;
            command.right = bits.take(8) as i8;
            command.slot = read_near(bits, command.slot, 0) as u8;
            if bits.flag() {
                command.assist.0 = bits.take(32);
            }
        }
        command.look = read_look(bits, command.look);
        let one_tick_on = ViewTime { from: command.view.from + 1, to: command.view.to + 1, ..command.view };
        command.view = read_view(bits, one_tick_on);
        command.press = bits.flag().then(|| Press {
            fraction: bits.take(8) as u8,
            look: read_look(bits, command.look),
            view: read_view(bits, command.view),
        });
        *command
    }

    fn read_pose(&mut self, bits: &mut BitReader) -> Pose {
        let pose = &mut self.pose;
        for (feet, last_stride) in pose.feet.iter_mut().zip(&mut self.stride) {
            let stride = read_near(bits, *last_stride, 0);
            *feet = feet.wrapping_add(stride);
            *last_stride = if stride.unsigned_abs() < 400 { stride } else { 0 };
        }
        let look = self.command.unwrap_or_default().look;
        pose.yaw = read_near(bits, (i32::from(look.yaw) + 32) >> 6, 0) as i16;
        pose.pitch = read_near(bits, (i32::from(look.pitch) + 128) >> 8, 0) as i8;
        if bits.flag() {
            pose.crouch = bits.take(4) as u8;
            pose.health = bits.take(4) as u8;
            pose.life = bits.take(3) as u8;
            pose.team = [None, Some(Team::Red), Some(Team::Blue), None][bits.take(2) as usize];
        }
        *pose
    }
}

fn update_link(bits: &mut BitReader, link: &mut Link) {
    toggle_players(bits, &mut link.sent);
    if bits.flag() {
        link.rtt_ms = read_near(bits, link.rtt_ms, 1) as u16;
        link.jitter_ms = read_near(bits, link.jitter_ms, 0) as u16;
        link.loss_percent = read_near(bits, link.loss_percent, 0) as u8;
        link.lead_ticks = read_near(bits, link.lead_ticks, 0) as i16;
    }
}

fn toggle_players(bits: &mut BitReader, set: &mut PlayerSet) {
    while bits.flag() {
        set.0 ^= 1 << bits.take(7);
    }
}

fn read_near(bits: &mut BitReader, predicted: impl Into<i32>, low_bits: u32) -> i32 {
    predicted.into().wrapping_add(bits.signed(low_bits))
}

fn read_look(bits: &mut BitReader, last: Look) -> Look {
    if !bits.flag() {
        return last;
    }
    Look { yaw: read_near(bits, last.yaw, 5) as i16, pitch: read_near(bits, last.pitch, 4) as i16 }
}

fn read_view(bits: &mut BitReader, predicted: ViewTime) -> ViewTime {
    let from = Tick(predicted.from.0.saturating_add_signed(bits.signed(0).into()));
    let gap = read_near(bits, predicted.to.since(predicted.from) as i32, 0);
    let to = Tick(from.0.saturating_add_signed(gap.into()));
    ViewTime { from, to, fraction: read_near(bits, predicted.fraction, 0) as u8 }
}
