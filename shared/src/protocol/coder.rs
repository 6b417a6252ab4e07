//! Bit layouts that are written down once, for writing and reading alike. Packets and replays both code commands here.

use super::bits::{BitReader, BitWriter};
use crate::command::{Buttons, Command, Look, Press};
use crate::time::ViewTime;

/// Codes fields of fixed widths. A writer writes `value` and returns it. A reader ignores it, and returns what it reads.
pub trait FixedCoder {
    /// The low `width` bits.
    fn raw(&mut self, value: u32, width: u32) -> u32;

    /// One bit.
    #[inline]
    fn flag(&mut self, set: bool) -> bool {
        self.raw(set.into(), 1) == 1
    }

    /// The least of four rising `widths` that holds `value`, in two bits.
    #[inline]
    fn width_class(&mut self, value: u32, widths: [u32; 4]) -> u32 {
        let class = widths[..3].iter().filter(|&&width| width < width_of(value)).count();
        widths[self.raw(class as u32, 2) as usize]
    }

    /// A number, after its [`Self::width_class`].
    #[inline]
    fn in_class(&mut self, value: u32, widths: [u32; 4]) -> u32 {
        let width = self.width_class(value, widths);
        self.raw(value, width)
    }
}

/// How many bits `value` takes.
#[inline]
pub fn width_of(value: u32) -> u32 {
    u32::BITS - value.leading_zeros()
}

/// Also codes numbers of any size.
pub trait Coder: FixedCoder {
    /// A number that is mostly small, and at most `most`.
    fn count(&mut self, value: u32, most: u32) -> u32;

    /// A number that is mostly within about `low_bits` bits of zero.
    fn signed(&mut self, value: i32, low_bits: u32) -> i32;

    /// A number, as its difference from `predicted`.
    fn near(&mut self, value: i32, predicted: i32, low_bits: u32) -> i32 {
        predicted.wrapping_add(self.signed(value.wrapping_sub(predicted), low_bits))
    }
}

impl FixedCoder for BitWriter {
    #[inline]
    fn raw(&mut self, value: u32, width: u32) -> u32 {
        self.put(value, width);
        value
    }
}

impl Coder for BitWriter {
    #[inline]
    fn count(&mut self, value: u32, _most: u32) -> u32 {
        Self::count(self, value);
        value
    }

    #[inline]
    fn signed(&mut self, value: i32, low_bits: u32) -> i32 {
        Self::signed(self, value, low_bits);
        value
    }
}

impl FixedCoder for BitReader<'_> {
    #[inline]
    fn raw(&mut self, _value: u32, width: u32) -> u32 {
        self.take(width)
    }
}

impl Coder for BitReader<'_> {
    #[inline]
    fn count(&mut self, _value: u32, most: u32) -> u32 {
        Self::count(self, most)
    }

    #[inline]
    fn signed(&mut self, _value: i32, low_bits: u32) -> i32 {
        Self::signed(self, low_bits)
    }
}

/// Codes `command` as its changes from `baseline`.
///
/// `code_view` codes a view against another: the command's against the baseline's, and the press's against the
/// command's. The caller supplies it, since a replay can predict views better than a packet can.
pub fn code_command<C: Coder>(
    coder: &mut C,
    command: &Command,
    baseline: &Command,
    code_view: impl Fn(&mut C, ViewTime, ViewTime) -> ViewTime,
) -> Command {
    let mut coded = *baseline;
    let keys = |command: &Command| (command.buttons, command.forward, command.right, command.slot, command.assist);
    if coder.flag(keys(command) != keys(baseline)) {
        coded.buttons = Buttons(coder.raw(command.buttons.0.into(), 16) as u16);
        coded.forward = coder.raw(command.forward as u32, 8) as i8;
        coded.right = coder.raw(command.right as u32, 8) as i8;
        coded.slot = coder.count(command.slot.into(), u8::MAX.into()) as u8;
        if coder.flag(command.assist != baseline.assist) {
            coded.assist.0 = coder.raw(command.assist.0, 32);
        }
    }
    coded.look = code_look(coder, command.look, baseline.look);
    coded.view = code_view(coder, command.view, baseline.view);
    let press = command.press.unwrap_or_default();
    coded.press = coder.flag(command.press.is_some()).then(|| Press {
        fraction: coder.raw(press.fraction.into(), 8) as u8,
        look: code_look(coder, press.look, coded.look),
        view: code_view(coder, press.view, coded.view),
    });
    coded
}

fn code_look(coder: &mut impl Coder, look: Look, baseline: Look) -> Look {
    if !coder.flag(look != baseline) {
        return baseline;
    }
    let mut code_axis = |value: i16, baseline: i16, low_bits: u32| {
        baseline.wrapping_add(coder.signed(value.wrapping_sub(baseline).into(), low_bits) as i16)
    };
    Look { yaw: code_axis(look.yaw, baseline.yaw, 5), pitch: code_axis(look.pitch, baseline.pitch, 4) }
}
