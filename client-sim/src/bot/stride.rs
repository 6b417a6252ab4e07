//! Turns a direction into keys.

use boresight_client::{Angles, Buttons, Device, Input, Vec3};
use boresight_shared::math::sin_cos_deg;

/// Where the feet are to go.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stride {
    /// Nowhere, to stand still.
    pub yaw: Option<f32>,
    pub jump: bool,
    pub duck: bool,
    pub sprint: bool,
    /// To the left if positive.
    pub lean: f32,
    /// Whether USE is down, for a door or a lift.
    pub uses: bool,
}

impl Stride {
    pub fn along(direction: Vec3) -> Self {
        Self { yaw: Some(Angles::towards(direction).yaw), ..Self::default() }
    }

    /// Sets the movement for a player who faces `facing_yaw`. A keyboard has only eight directions.
    pub fn press(self, facing_yaw: f32, device: Device, input: &mut Input) {
        let keys = [
            (Buttons::JUMP, self.jump),
            (Buttons::CROUCH, self.duck),
            (Buttons::SPRINT, self.sprint),
            (Buttons::LEAN_LEFT, self.lean > 0.0),
            (Buttons::LEAN_RIGHT, self.lean < 0.0),
            (Buttons::USE, self.uses),
        ];
        input.buttons =
            keys.into_iter().filter(|&(_, is_down)| is_down).fold(input.buttons, |down, (key, _)| down | key);
        let Some(yaw) = self.yaw else { return };
        let (sin, cos) = sin_cos_deg(yaw - facing_yaw);
        let key = |share: f32| if share.abs() > 0.383 { share.signum() } else { 0.0 };
        (input.forward, input.right) = if device == Device::Mouse { (key(cos), key(-sin)) } else { (cos, -sin) };
    }
}
