//! Points and angles, and their forms in Unreal. These two structs never grow, so they have no `size`.

use boresight_client::{Angles, Vec3};

use crate::result::Failure;

const CM_PER_M: f32 = 100.0;

/// A point or a direction, in metres. Y is up, and the axes are right-handed, as in glTF.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightVec3 {
    /// To the right of yaw 0.
    pub x: f32,
    /// Up.
    pub y: f32,
    /// Behind yaw 0.
    pub z: f32,
}

/// A look, in degrees.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightAngles {
    /// 0 is along -Z, and positive is to the left.
    pub yaw: f32,
    /// Positive is up.
    pub pitch: f32,
}

impl From<Vec3> for BoresightVec3 {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        Self { x, y, z }
    }
}

impl From<Angles> for BoresightAngles {
    fn from(Angles { yaw, pitch }: Angles) -> Self {
        Self { yaw, pitch }
    }
}

impl BoresightVec3 {
    pub fn checked(self, name: &str) -> Result<Vec3, Failure> {
        Ok(Vec3::new(finite(name, self.x)?, finite(name, self.y)?, finite(name, self.z)?))
    }
}

impl BoresightAngles {
    pub fn checked(self, name: &str) -> Result<Angles, Failure> {
        Ok(Angles::new(finite(name, self.yaw)?, finite(name, self.pitch)?))
    }
}

pub fn finite(name: &str, number: f32) -> Result<f32, Failure> {
    if number.is_finite() { Ok(number) } else { Err(Failure::invalid(format!("`{name}` is not a finite number"))) }
}

/// The look along a direction.
#[unsafe(no_mangle)]
pub extern "C" fn boresight_angles_towards(direction: BoresightVec3) -> BoresightAngles {
    Angles::towards(Vec3::new(direction.x, direction.y, direction.z)).into()
}

/// The unit direction of a look.
#[unsafe(no_mangle)]
pub extern "C" fn boresight_angles_direction(look: BoresightAngles) -> BoresightVec3 {
    Angles::new(look.yaw, look.pitch).direction().into()
}

/// A point as Unreal has it after importing the level's glTF: in centimetres, with Y and Z swapped.
#[unsafe(no_mangle)]
pub extern "C" fn boresight_point_to_unreal(point: BoresightVec3) -> BoresightVec3 {
    BoresightVec3 { x: point.x * CM_PER_M, y: point.z * CM_PER_M, z: point.y * CM_PER_M }
}

/// The reverse of `boresight_point_to_unreal`.
#[unsafe(no_mangle)]
pub extern "C" fn boresight_point_from_unreal(point: BoresightVec3) -> BoresightVec3 {
    BoresightVec3 { x: point.x / CM_PER_M, y: point.z / CM_PER_M, z: point.y / CM_PER_M }
}

/// A look as the yaw and pitch of Unreal's `FRotator`. It is its own reverse.
#[unsafe(no_mangle)]
pub extern "C" fn boresight_angles_to_unreal(look: BoresightAngles) -> BoresightAngles {
    BoresightAngles { yaw: -90.0 - look.yaw, pitch: look.pitch }
}
