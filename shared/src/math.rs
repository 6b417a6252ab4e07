//! Vectors and angles. Metres and degrees; Y is up, right-handed.
//!
//! Only operations that IEEE 754 defines exactly, and `libm`, are used, so every platform gets the same bits.

use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use serde::{Deserialize, Serialize};

/// `min` and `max` for floats. Given 0.0 and -0.0, the standard ones return either, by platform and optimisation.
pub trait Limit {
    /// The greater of the two: `least` if they are equal, and the number if one is NaN.
    fn at_least(self, least: Self) -> Self;
    /// The lesser of the two, in the same way.
    fn at_most(self, most: Self) -> Self;
}

macro_rules! limit {
    ($float:ty) => {
        impl Limit for $float {
            #[inline]
            fn at_least(self, least: Self) -> Self {
                if self > least || least.is_nan() { self } else { least }
            }

            #[inline]
            fn at_most(self, most: Self) -> Self {
                if self < most || most.is_nan() { self } else { most }
            }
        }
    };
}

limit!(f32);
limit!(f64);

/// A point or a direction, in metres. Y is up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vec3 {
    /// To the right of someone whose yaw is zero.
    pub x: f32,
    /// Up.
    pub y: f32,
    /// Behind someone whose yaw is zero.
    pub z: f32,
}

impl Vec3 {
    /// The origin.
    pub const ZERO: Self = Self::new(0.0, 0.0, 0.0);
    /// Straight up.
    pub const UP: Self = Self::new(0.0, 1.0, 0.0);

    /// A vector from its parts.
    #[inline]
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }

    /// A vector with three equal parts.
    #[inline]
    pub const fn splat(value: f32) -> Self {
        Self::new(value, value, value)
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The cross product.
    #[inline]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    /// The length.
    #[inline]
    pub fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    /// The distance to another point.
    #[inline]
    pub fn distance(self, other: Self) -> f32 {
        (self - other).length()
    }

    /// The same direction at length one, or zero if there is no direction.
    #[inline]
    pub fn normalized(self) -> Self {
        let length = self.length();
        if length > 1e-12 { self * (1.0 / length) } else { Self::ZERO }
    }

    /// The vector without its vertical part.
    #[inline]
    pub fn flat(self) -> Self {
        Self::new(self.x, 0.0, self.z)
    }

    /// The point `share` of the way to `other`.
    #[inline]
    pub fn lerp(self, other: Self, share: f32) -> Self {
        self + (other - self) * share
    }

    /// The lesser of each part.
    #[inline]
    pub fn min(self, other: Self) -> Self {
        Self::new(self.x.at_most(other.x), self.y.at_most(other.y), self.z.at_most(other.z))
    }

    /// The greater of each part.
    #[inline]
    pub fn max(self, other: Self) -> Self {
        Self::new(self.x.at_least(other.x), self.y.at_least(other.y), self.z.at_least(other.z))
    }

    /// Whether no part is infinite or NaN.
    pub fn is_finite(self) -> bool {
        self.x.is_finite() && self.y.is_finite() && self.z.is_finite()
    }

    /// The parts as `[x, y, z]`.
    #[inline]
    pub fn to_array(self) -> [f32; 3] {
        [self.x, self.y, self.z]
    }
}

impl From<[f32; 3]> for Vec3 {
    #[inline]
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

/// A direction, or an offset from one, in degrees. Zero looks along −Z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Angles {
    /// Positive is left.
    pub yaw: f32,
    /// Positive is up.
    pub pitch: f32,
}

impl Angles {
    /// Straight ahead, or no offset.
    pub const ZERO: Self = Self::new(0.0, 0.0);

    /// Angles from their parts.
    #[inline]
    pub const fn new(yaw: f32, pitch: f32) -> Self {
        Self { yaw, pitch }
    }

    /// The angles that look along `direction`.
    pub fn towards(direction: Vec3) -> Self {
        let yaw = libm::atan2f(-direction.x, -direction.z);
        let pitch = libm::atan2f(direction.y, direction.flat().length());
        Self::new(yaw.to_degrees(), pitch.to_degrees())
    }

    /// The unit vector that these angles look along.
    pub fn direction(self) -> Vec3 {
        let (sin_yaw, cos_yaw) = sin_cos_deg(self.yaw);
        let (sin_pitch, cos_pitch) = sin_cos_deg(self.pitch);
        Vec3::new(-sin_yaw * cos_pitch, sin_pitch, -cos_yaw * cos_pitch)
    }

    /// The shortest turn from these angles to `other`.
    pub fn turn_to(self, other: Self) -> Self {
        Self::new(wrap_deg(other.yaw - self.yaw), other.pitch - self.pitch)
    }

    /// The size of an offset, with yaw and pitch taken as a flat plane.
    pub fn size(self) -> f32 {
        (self.yaw * self.yaw + self.pitch * self.pitch).sqrt()
    }
}

macro_rules! linear_operators {
    ($type:ident { $($part:ident),+ }) => {
        impl Add for $type {
            type Output = Self;
            #[inline]
            fn add(self, other: Self) -> Self { Self { $($part: self.$part + other.$part),+ } }
        }
        impl Sub for $type {
            type Output = Self;
            #[inline]
            fn sub(self, other: Self) -> Self { Self { $($part: self.$part - other.$part),+ } }
        }
        impl Mul<f32> for $type {
            type Output = Self;
            #[inline]
            fn mul(self, factor: f32) -> Self { Self { $($part: self.$part * factor),+ } }
        }
        impl Neg for $type {
            type Output = Self;
            #[inline]
            fn neg(self) -> Self { Self { $($part: -self.$part),+ } }
        }
        impl AddAssign for $type {
            #[inline]
            fn add_assign(&mut self, other: Self) { *self = *self + other; }
        }
        impl SubAssign for $type {
            #[inline]
            fn sub_assign(&mut self, other: Self) { *self = *self - other; }
        }
    };
}

linear_operators!(Vec3 { x, y, z });
linear_operators!(Angles { yaw, pitch });

/// The sine and cosine of an angle in degrees.
pub fn sin_cos_deg(degrees: f32) -> (f32, f32) {
    libm::sincosf(degrees.to_radians())
}

/// The same angle within −180..180.
pub fn wrap_deg(degrees: f32) -> f32 {
    if (-180.0..180.0).contains(&degrees) { degrees } else { degrees - 360.0 * libm::floorf((degrees + 180.0) / 360.0) }
}

/// The value `share` of the way from `from` to `to`.
#[inline]
pub fn lerp(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_choose_between_zeros_alike_and_pass_over_nan() {
        for (one, other) in [(0.0f32, -0.0f32), (-0.0, 0.0)] {
            assert_eq!([one.at_least(other), one.at_most(other)].map(f32::to_bits), [other.to_bits(); 2]);
        }
        let nan = f32::NAN;
        assert_eq!([nan.at_least(1.0), 1.0.at_least(nan), nan.at_most(1.0), 1.0.at_most(nan)], [1.0; 4]);
    }
}
