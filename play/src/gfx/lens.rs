//! A perspective camera.

use boresight_client::{Angles, Vec3};

use super::Area;

#[derive(Clone, Copy, Debug)]
pub struct Lens {
    pub eye: Vec3,
    pub right: Vec3,
    pub up: Vec3,
    pub ahead: Vec3,
    /// The part of the window that it fills.
    pub area: Area,
    /// The distance to the picture, in pixels.
    pub focal_px: f32,
}

impl Lens {
    /// `fov_deg` is vertical. A positive roll turns the camera anticlockwise.
    pub fn new(eye: Vec3, angles: Angles, roll_deg: f32, fov_deg: f32, area: Area) -> Self {
        let ahead = angles.direction();
        let level_right = Angles::new(angles.yaw - 90.0, 0.0).direction();
        let level_up = level_right.cross(ahead);
        let (sin, cos) = roll_deg.to_radians().sin_cos();
        let right = level_right * cos + level_up * sin;
        let up = level_up * cos - level_right * sin;
        Self { eye, right, up, ahead, area, focal_px: area.height / 2.0 / (fov_deg / 2.0).to_radians().tan() }
    }

    pub fn zoomed(self, factor: f32) -> Self {
        Self { focal_px: self.focal_px * factor, ..self }
    }

    /// The pixel of a point, if that is in front of the camera.
    pub fn project(&self, point: Vec3) -> Option<[f32; 2]> {
        let offset = point - self.eye;
        let [x, y] = self.area.centre();
        let scale = self.focal_px / offset.dot(self.ahead);
        (scale > 0.0 && scale.is_finite())
            .then(|| [x + offset.dot(self.right) * scale, y - offset.dot(self.up) * scale])
    }

    /// How far from the middle of the picture something is that lies `degrees` off it.
    pub fn pixels_in(&self, degrees: f32) -> f32 {
        degrees.min(80.0).to_radians().tan() * self.focal_px
    }

    /// What one pixel covers at a point.
    pub fn pixel_m(&self, point: Vec3) -> f32 {
        point.distance(self.eye) / self.focal_px
    }

    /// The point that lies so far to the right of, above and ahead of the eye.
    pub fn place(&self, [right, up, ahead]: [f32; 3]) -> Vec3 {
        self.eye + self.right * right + self.up * up + self.ahead * ahead
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lens(roll_deg: f32) -> Lens {
        Lens::new(Vec3::ZERO, Angles::ZERO, roll_deg, 90.0, Area::new(0.0, 0.0, 400.0, 200.0))
    }

    #[test]
    fn positive_yaw_is_left_and_positive_pitch_is_up() {
        let pixel = |yaw, pitch| lens(0.0).project(Angles::new(yaw, pitch).direction()).map(|at| at.map(f32::round));
        assert_eq!([pixel(45.0, 0.0), pixel(0.0, 45.0)], [Some([100.0, 100.0]), Some([200.0, 0.0])]);
        assert_eq!(pixel(120.0, 0.0), None);
    }

    #[test]
    fn an_anticlockwise_roll_lowers_what_is_on_the_right() {
        assert!(lens(10.0).project(Vec3::new(1.0, 0.0, -1.0)).unwrap()[1] > 110.0);
    }
}
