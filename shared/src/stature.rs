//! How tall a body is, and where that puts its eye.

use serde::{Deserialize, Serialize};

use crate::math::{Vec3, lerp, sin_cos_deg};

/// The usual height of a standing body.
pub const STANDING_HEIGHT_M: f32 = 1.8;
/// The usual height of a crouched body.
pub const CROUCHED_HEIGHT_M: f32 = 1.25;
/// How far the eye is below the top of the head, in a body of the usual height.
pub const EYE_DROP_M: f32 = 0.14;
/// A lean turns this share of a body's height about the base of its spine.
const SPINE_SHARE: f32 = 0.36;

/// A body's heights. They are whole centimetres, so that a pose can carry them exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stature {
    /// Standing.
    pub standing_cm: u16,
    /// Crouched.
    pub crouched_cm: u16,
}

impl Default for Stature {
    fn default() -> Self {
        Self::new(STANDING_HEIGHT_M, CROUCHED_HEIGHT_M)
    }
}

impl Stature {
    /// The nearest to these heights.
    pub fn new(standing_m: f32, crouched_m: f32) -> Self {
        let centimetres = |metres: f32| (metres * 100.0 + 0.5) as u16;
        Self { standing_cm: centimetres(standing_m), crouched_cm: centimetres(crouched_m) }
    }

    /// The height of a body. `crouch` runs from 0, standing, to 1.
    pub fn height_m(self, crouch: f32) -> f32 {
        lerp(f32::from(self.standing_cm) / 100.0, f32::from(self.crouched_cm) / 100.0, crouch)
    }

    /// The height of its eye, unless it leans.
    pub fn eye_m(self, crouch: f32) -> f32 {
        self.height_m(crouch) - EYE_DROP_M * (self.height_m(0.0) / STANDING_HEIGHT_M)
    }

    /// How far the spine tilts to the right, when the eye leans `lean_m` that way.
    pub fn lean_deg(self, lean_m: f32) -> f32 {
        if lean_m == 0.0 { 0.0 } else { libm::asinf(self.lean_sin(lean_m)).to_degrees() }
    }

    /// Where that lean takes the eye of a body with this yaw.
    pub fn lean_offset(self, lean_m: f32, yaw_deg: f32) -> Vec3 {
        if lean_m == 0.0 {
            return Vec3::ZERO;
        }
        let (sin, cos) = sin_cos_deg(yaw_deg);
        let lean_sin = self.lean_sin(lean_m);
        Vec3::new(cos * lean_sin, (1.0 - lean_sin * lean_sin).sqrt() - 1.0, -sin * lean_sin) * self.spine_m()
    }

    fn spine_m(self) -> f32 {
        SPINE_SHARE * f32::from(self.standing_cm.max(1)) / 100.0
    }

    fn lean_sin(self, lean_m: f32) -> f32 {
        (lean_m / self.spine_m()).clamp(-0.9, 0.9)
    }
}
