//! One pose, coded against the pose that the client is known to hold.
//!
//! A code does not depend on who receives it, so the server makes it once for all clients with the same baseline.

use super::bits::{BitReader, BitWriter, unzigzag, zigzag};
use crate::ids::Team;
use crate::pose::Pose;

const YAW_WIDTHS: [u32; 4] = [0, 4, 7, 10];
const PITCH_WIDTHS: [u32; 4] = [0, 2, 4, 8];
/// Enough for the way across the largest level, and little enough that a code fits 128 bits.
const MAX_SHIFT_WIDTH: u32 = 24;
const STATUS_WIDTH: u32 = 14;

/// A coded pose.
#[derive(Clone, Copy, Debug, Default)]
pub struct PoseCode {
    bits: u128,
    width: u32,
}

impl PoseCode {
    /// Codes `pose` against `base`. A player who is new to the client is coded against the default pose.
    pub fn new(base: &Pose, pose: &Pose) -> Self {
        let mut code = Self::default();
        let [x, y, z] = [0, 1, 2].map(|axis| zigzag(pose.feet[axis].wrapping_sub(base.feet[axis])));
        let flat_width = width_of(x | z).min(MAX_SHIFT_WIDTH);
        code.put(flat_width, 5);
        code.put(x, flat_width);
        code.put(z, flat_width);
        code.put((y != 0).into(), 1);
        if y != 0 {
            code.put(width_of(y).min(MAX_SHIFT_WIDTH), 5);
            code.put(y, width_of(y).min(MAX_SHIFT_WIDTH));
        }
        code.put_in_class(zigzag(wrap_yaw(pose.yaw.wrapping_sub(base.yaw)).into()), YAW_WIDTHS);
        code.put_in_class(zigzag(pose.pitch.wrapping_sub(base.pitch).into()), PITCH_WIDTHS);
        code.put((status(pose) != status(base)).into(), 1);
        if status(pose) != status(base) {
            code.put(status(pose), STATUS_WIDTH);
        }
        code
    }

    /// Its length in bits. It is zero only for the default, which is no code.
    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Writes it.
    #[inline]
    pub fn write(&self, bits: &mut BitWriter) {
        bits.put_wide(self.bits, self.width);
    }

    /// Reads a pose that was coded against `base`.
    pub fn read(bits: &mut BitReader, base: &Pose) -> Pose {
        let flat_width = bits.take(5);
        let x = bits.take(flat_width);
        let z = bits.take(flat_width);
        let rise_width = if bits.flag() { bits.take(5) } else { 0 };
        let shift = [x, bits.take(rise_width), z];
        let mut in_class = |widths: [u32; 4]| {
            let width = widths[bits.take(2) as usize];
            unzigzag(bits.take(width))
        };
        let mut pose = Pose {
            feet: [0, 1, 2].map(|axis| base.feet[axis].wrapping_add(unzigzag(shift[axis]))),
            yaw: wrap_yaw(base.yaw.wrapping_add(in_class(YAW_WIDTHS) as i16)),
            pitch: base.pitch.wrapping_add(in_class(PITCH_WIDTHS) as i8),
            ..*base
        };
        if bits.flag() {
            pose.crouch = bits.take(4) as u8;
            pose.health = bits.take(4) as u8;
            pose.life = bits.take(3) as u8;
            pose.team = (bits.take(3) as usize).checked_sub(1).and_then(|code| Team::ALL.get(code).copied());
        }
        pose
    }

    fn put(&mut self, value: u32, width: u32) {
        self.bits |= u128::from(value & ((1 << width) - 1)) << self.width;
        self.width += width;
    }

    fn put_in_class(&mut self, value: u32, widths: [u32; 4]) {
        let class = widths[..3].iter().filter(|&&width| width < width_of(value)).count();
        self.put(class as u32, 2);
        self.put(value, widths[class]);
    }
}

fn width_of(value: u32) -> u32 {
    32 - value.leading_zeros()
}

fn wrap_yaw(yaw: i16) -> i16 {
    yaw << 6 >> 6
}

fn status(pose: &Pose) -> u32 {
    let team = pose.team.map_or(0, |team| team as u32 + 1);
    u32::from(pose.crouch) | u32::from(pose.health) << 4 | u32::from(pose.life) << 8 | team << 11
}
