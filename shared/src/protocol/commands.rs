//! The datagram that a client sends each tick: its latest commands, and which snapshots it has.

use super::Malformed;
use super::bits::{BitReader, BitWriter};
use super::coder::{Coder, code_command};
use crate::command::Command;
use crate::time::{Tick, ViewTime};

/// The most commands in a packet. Each is sent several times, so that a lost packet loses none.
pub const MAX_COMMANDS: usize = 16;
/// The oldest view that can be written, in ticks before its command.
const MAX_VIEW_AGE: i64 = 1 << 20;

/// Which snapshots a client holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ack {
    /// The newest.
    pub newest: Tick,
    /// Bit `n` is set if it holds the one `n + 1` ticks before the newest.
    pub earlier: u32,
}

/// Counts how often a client has set its command clock back. After that it uses ticks for a second time, and the
/// epoch tells which of two commands for one tick a timing report is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ClockEpoch(u8);

impl ClockEpoch {
    const BITS: u32 = 2;

    /// The epoch after this one. The count comes round again.
    pub fn next(self) -> Self {
        Self((self.0 + 1) % (1 << Self::BITS))
    }

    pub(super) fn write(self, bits: &mut BitWriter) {
        bits.put(self.0.into(), Self::BITS);
    }

    pub(super) fn read(bits: &mut BitReader) -> Self {
        Self(bits.take(Self::BITS) as u8)
    }
}

/// A client's datagram.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CommandPacket {
    /// Counts packets, so that the server can tell how many are lost.
    pub number: u8,
    /// The snapshots that it holds.
    pub ack: Ack,
    /// Whether its prediction went wrong, so that it needs its whole state.
    pub wants_state: bool,
    /// The epoch in which the commands were made.
    pub epoch: ClockEpoch,
    /// The tick of the last command.
    pub newest: Tick,
    /// Commands for successive ticks, oldest first. A client that is still setting its clock sends none.
    pub commands: Vec<Command>,
}

impl CommandPacket {
    /// The commands with their ticks.
    pub fn ticked(&self) -> impl Iterator<Item = (Tick, &Command)> {
        let first = self.newest + 1 - self.commands.len() as u64;
        self.commands.iter().enumerate().map(move |(index, command)| (first + index as u64, command))
    }

    /// Writes the packet. Each command is coded against the one before it.
    pub fn write(&self, bits: &mut BitWriter) {
        bits.put(self.number.into(), 8);
        bits.put(self.ack.newest.0 as u32, 16);
        if bits.flag(self.ack.earlier != u32::MAX) {
            bits.put(self.ack.earlier, 32);
        }
        bits.flag(self.wants_state);
        self.epoch.write(bits);
        bits.put(self.newest.0 as u32, 16);
        bits.count(self.commands.len() as u32);
        let mut previous = None;
        for (tick, command) in self.ticked() {
            previous = Some(code_next(bits, command, tick, previous));
        }
    }

    /// Reads a packet into `self`. `now` is the server's tick, to which the packet's ticks are nearest.
    ///
    /// # Errors
    /// If the bytes are no packet.
    pub fn read(&mut self, bytes: &[u8], now: Tick) -> Result<(), Malformed> {
        let mut reader = BitReader::new(bytes);
        let bits = &mut reader;
        self.number = bits.take(8) as u8;
        self.ack.newest = now.nearest_with(bits.take(16) as u16);
        self.ack.earlier = if bits.flag() { bits.take(32) } else { u32::MAX };
        self.wants_state = bits.flag();
        self.epoch = ClockEpoch::read(bits);
        self.newest = now.nearest_with(bits.take(16) as u16);
        let count = u64::from(bits.count(MAX_COMMANDS as u32));
        self.commands.clear();
        for index in 0..count {
            let tick = self.newest + 1 - count + index;
            let command = code_next(bits, &Command::default(), tick, self.commands.last().copied());
            self.commands.push(command);
        }
        reader.finish()
    }
}

/// Codes the command of `tick` against the one before it in the packet. Its view is expected to be just as old.
fn code_next(coder: &mut impl Coder, command: &Command, tick: Tick, previous: Option<Command>) -> Command {
    let baseline = match previous {
        Some(previous) => Command { view: ViewTime::at(previous.view.from + 1), ..previous },
        None => Command { view: ViewTime::at(tick), ..Command::default() },
    };
    code_command(coder, command, &baseline, |coder, view, baseline| code_view(coder, view, baseline, tick))
}

/// A view goes as its age at `tick`.
fn code_view(coder: &mut impl Coder, view: ViewTime, baseline: ViewTime, tick: Tick) -> ViewTime {
    let age_of = |view: ViewTime| tick.since(view.from).clamp(-MAX_VIEW_AGE, MAX_VIEW_AGE) as i32;
    let age = coder.near(age_of(view), age_of(baseline), 0);
    let from = Tick(tick.0.saturating_add_signed(-i64::from(age)));
    let fraction = coder.raw(view.fraction.into(), 8) as u8;
    if fraction == 0 {
        return ViewTime::at(from);
    }
    let skipped = (view.to.since(view.from) - 1).clamp(0, MAX_VIEW_AGE) as u32;
    ViewTime { from, to: from + 1 + coder.count(skipped, MAX_VIEW_AGE as u32).into(), fraction }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::command::{Buttons, Look, Press};

    /// Just below a wrap of the 16 bits on the wire.
    const NOW: Tick = Tick((1 << 32) - 3);

    prop_compose! {
        fn view()(age in 0u64..300, gap in 1u64..40, fraction: u8) -> ViewTime {
            ViewTime { from: NOW - age, to: NOW - age + gap * u64::from(fraction > 0), fraction }
        }
    }

    prop_compose! {
        fn command()(keys: (u16, i8, i8, u8, u32), looks: [i16; 4], view in view(), press in prop::option::of((any::<u8>(), view()))) -> Command {
            let press = press.map(|(fraction, view)| Press { fraction, look: Look { yaw: looks[2], pitch: looks[3] }, view });
            let look = Look { yaw: looks[0], pitch: looks[1] };
            Command { buttons: Buttons(keys.0), forward: keys.1, right: keys.2, slot: keys.3, look, view, press, assist: crate::assist::Tuning(keys.4) }
        }
    }

    proptest! {
        #[test]
        fn a_packet_comes_back_whole_and_not_when_cut(commands in prop::collection::vec(command(), 0..=MAX_COMMANDS), earlier: u32, wants_state: bool) {
            let packet = CommandPacket { number: 7, ack: Ack { newest: NOW - 2, earlier }, wants_state, epoch: ClockEpoch(2), newest: NOW + 9, commands };
            let mut bits = BitWriter::default();
            let mut read = CommandPacket::default();
            packet.write(&mut bits);
            let bytes = bits.finish();
            prop_assert!(bytes.len() <= crate::protocol::MAX_DATAGRAM_BYTES);
            prop_assert_eq!(read.read(bytes, NOW), Ok(()));
            prop_assert_eq!(&read, &packet);
            prop_assert_eq!(read.read(&bytes[..bytes.len() - 1], NOW), Err(Malformed));
        }

        #[test]
        fn any_bytes_give_a_bounded_packet_or_an_error(bytes: Vec<u8>, now in 0u64..1 << 40) {
            let mut packet = CommandPacket::default();
            _ = packet.read(&bytes, Tick(now));
            prop_assert!(packet.ticked().count() <= MAX_COMMANDS);
        }
    }
}
