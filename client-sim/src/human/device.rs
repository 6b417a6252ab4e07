//! Turns where the hand wants to look into what a mouse or a stick can report.

use boresight_shared::math::{Angles, Limit, wrap_deg};
use boresight_shared::rng::Draws;

/// Games stop the look just short of straight up and down.
pub(super) const PITCH_LIMIT_DEG: f32 = 89.0;
/// One mouse count at sensitivity 1, in the games that the traces come from.
const COUNT_DEG: f32 = 0.022;
/// A stick's positions on each side of its centre.
const STICK_STEPS: f32 = 127.0;
/// The time in which a thumb means to close the gap.
const THUMB_S: f32 = 0.03;

/// What a bot aims with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    /// Moves the look in whole counts.
    #[default]
    Mouse,
    /// Sets a rate of turn, up to a limit.
    Stick,
}

/// A device with one player's settings, and the look that it has produced.
#[derive(Clone, Copy, Debug)]
pub(super) struct Input {
    device: Device,
    /// One count of a mouse, or the full rate of a stick for a second.
    unit_deg: f32,
    pub look: Angles,
}

impl Input {
    pub fn draw(device: Device, draws: &mut Draws) -> Self {
        let unit_deg = match device {
            Device::Mouse => COUNT_DEG * (1 + draws.below(3)) as f32,
            Device::Stick => draws.between(420.0, 720.0),
        };
        Self { device, unit_deg, look: Angles::ZERO }
    }

    /// Moves the look as far towards `wanted` as the device goes in one frame.
    pub fn follow(&mut self, wanted: Angles, elapsed_s: f32) -> Angles {
        let gap = self.look.turn_to(wanted);
        let unit_deg = self.unit_deg;
        let step = |gap_deg: f32| match self.device {
            Device::Mouse => libm::truncf(gap_deg / unit_deg) * unit_deg,
            Device::Stick => {
                let deflection = (gap_deg / THUMB_S.at_least(elapsed_s) / unit_deg).clamp(-1.0, 1.0);
                libm::truncf(deflection * STICK_STEPS) / STICK_STEPS * unit_deg * elapsed_s
            }
        };
        let pitch = (self.look.pitch + step(gap.pitch)).clamp(-PITCH_LIMIT_DEG, PITCH_LIMIT_DEG);
        self.look = Angles::new(wrap_deg(self.look.yaw + step(gap.yaw)), pitch);
        self.look
    }
}
