//! One pose, coded against the pose that the client is known to hold.
//!
//! A code does not depend on who receives it, so the server makes it once for all clients with the same baseline.

use super::bits::{BitReader, BitWriter, unzigzag, zigzag};
use super::coder::{FixedCoder, width_of};
use super::detail_code::code_detail;
use crate::ids::Team;
use crate::pose::{Pose, UNITS_PER_M};
use crate::pose_detail::{PoseDetail, VELOCITY_UNITS};
use crate::time::TickRate;

const YAW_WIDTHS: [u32; 4] = [0, 4, 7, 10];
const PITCH_WIDTHS: [u32; 4] = [0, 2, 4, 8];
/// Enough for the way across the largest level.
const MAX_SHIFT_WIDTH: u32 = 24;
/// A shift's width below this takes three bits, and any other eight.
const WIDE_SHIFT: u32 = 7;

/// A pose with its detail.
pub type WholePose = (Pose, PoseDetail);

/// How old a baseline is.
#[derive(Clone, Copy, Debug)]
pub struct BaselineAge {
    /// In ticks. It is zero for a player who is new to the client, and is coded against the default pose.
    pub ticks: u32,
    /// Ticks a second.
    pub rate: TickRate,
}

/// A coded pose, of up to 256 bits.
#[derive(Clone, Copy, Debug, Default)]
pub struct PoseCode {
    words: [u64; 4],
    width: u32,
}

impl PoseCode {
    /// Codes `pose` against `base`.
    pub fn new(base: &WholePose, pose: &WholePose, age: BaselineAge) -> Self {
        let mut code = Self::default();
        code_pose(&mut code, pose, base, age);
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
        let join = |low: u64, high: u64| u128::from(high) << u64::BITS | u128::from(low);
        let [first, second, third, fourth] = self.words;
        bits.put_wide(join(first, second), self.width.min(u128::BITS));
        if self.width > u128::BITS {
            bits.put_wide(join(third, fourth), self.width - u128::BITS);
        }
    }

    /// Reads a pose that was coded against `base`.
    pub fn read(bits: &mut BitReader, base: &WholePose, age: BaselineAge) -> WholePose {
        code_pose(bits, base, base, age)
    }
}

impl FixedCoder for PoseCode {
    #[inline]
    fn raw(&mut self, value: u32, width: u32) -> u32 {
        let word = (self.width / u64::BITS) as usize;
        let bits = (u128::from(value) & ((1 << width) - 1)) << (self.width % u64::BITS);
        self.words[word] |= bits as u64;
        if let Some(next) = self.words.get_mut(word + 1) {
            *next |= (bits >> u64::BITS) as u64;
        }
        self.width += width;
        value
    }
}

fn code_pose(coder: &mut impl FixedCoder, whole: &WholePose, base: &WholePose, age: BaselineAge) -> WholePose {
    let (pose, detail) = whole;
    let (base, base_detail) = base;
    let detail = code_detail(coder, detail, base_detail);
    // The mean of the two velocities foretells the way so well that it pays for sending them.
    let expected = [0, 1, 2].map(|axis| {
        let velocities = i32::from(base_detail.velocity[axis]) + i32::from(detail.velocity[axis]);
        let units_a_second = velocities * (UNITS_PER_M / VELOCITY_UNITS / 2.0) as i32;
        base.feet[axis].wrapping_add(units_a_second * age.ticks as i32 / age.rate.hz() as i32)
    });
    let turn = coder.in_class(zigzag(wrap_yaw(pose.yaw.wrapping_sub(base.yaw)).into()), YAW_WIDTHS);
    let tilt = coder.in_class(zigzag(pose.pitch.wrapping_sub(base.pitch).into()), PITCH_WIDTHS);
    let mut coded = Pose {
        feet: code_feet(coder, pose.feet, expected),
        yaw: wrap_yaw(base.yaw.wrapping_add(unzigzag(turn) as i16)),
        pitch: base.pitch.wrapping_add(unzigzag(tilt) as i8),
        ..*base
    };
    let status = |pose: &Pose| (pose.crouch, pose.health, pose.life, pose.team);
    if coder.flag(status(pose) != status(base)) {
        coded.crouch = coder.raw(pose.crouch.into(), 4) as u8;
        coded.health = coder.raw(pose.health.into(), 4) as u8;
        coded.life = coder.raw(pose.life.into(), 3) as u8;
        let team = coder.raw(pose.team.map_or(0, |team| team as u32 + 1), 3);
        coded.team = (team as usize).checked_sub(1).and_then(|code| Team::ALL.get(code).copied());
    }
    (coded, detail)
}

fn code_feet(coder: &mut impl FixedCoder, feet: [i32; 3], expected: [i32; 3]) -> [i32; 3] {
    let [x, y, z] = [0, 1, 2].map(|axis| zigzag(feet[axis].wrapping_sub(expected[axis])));
    let flat_width = code_shift_width(coder, x | z);
    let x = coder.raw(x, flat_width);
    let z = coder.raw(z, flat_width);
    let rise_width = if coder.flag(y != 0) { code_shift_width(coder, y) } else { 0 };
    let shift = [x, coder.raw(y, rise_width), z];
    [0, 1, 2].map(|axis| expected[axis].wrapping_add(unzigzag(shift[axis])))
}

fn code_shift_width(coder: &mut impl FixedCoder, shift: u32) -> u32 {
    let width = width_of(shift).min(MAX_SHIFT_WIDTH);
    match coder.raw(width.min(WIDE_SHIFT), 3) {
        WIDE_SHIFT => coder.raw(width, 5),
        narrow => narrow,
    }
}

fn wrap_yaw(yaw: i16) -> i16 {
    yaw << 6 >> 6
}
