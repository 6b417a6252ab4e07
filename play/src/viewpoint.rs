//! Where the picture is taken from: the player's eye, the place where it died, or a spectator's flying camera.

use boresight_client::{Angles, Buttons, Level, Surface, Vec3};

use crate::frame::Frame;
use crate::gfx::{Area, Lens};

/// How much larger things are down the sights.
const SIGHTS_ZOOM: f32 = 1.6;
const FLYING_MPS: f32 = 12.0;
/// A view that is open this far is as good as any.
const OPEN_M: f32 = 25.0;
/// A view out of the level is as dull as a wall at this distance.
const SKY_M: f32 = 8.0;

#[derive(Debug)]
pub struct Viewpoint {
    fov_deg: f32,
    can_fly: bool,
    eye: Option<Vec3>,
    zoom: f32,
}

impl Viewpoint {
    pub fn new(fov_deg: f32, can_fly: bool) -> Self {
        Self { fov_deg, can_fly, eye: None, zoom: 1.0 }
    }

    pub fn enter_level(&mut self) {
        self.eye = None;
    }

    /// Turns are divided by this, so that the picture moves as fast down the sights as from the hip.
    pub fn zoom(&self) -> f32 {
        self.zoom
    }

    pub fn lens(&mut self, frame: &Frame, elapsed_s: f32, area: Area) -> Lens {
        self.zoom = frame.camera.map_or(1.0, |camera| 1.0 + (SIGHTS_ZOOM - 1.0) * camera.ads_share);
        if let Some(camera) = &frame.camera {
            self.eye = Some(camera.eye);
            return Lens::new(camera.eye, camera.angles, camera.sights.roll_deg, self.fov_deg, area).zoomed(self.zoom);
        }
        let first_spawn = frame.content.level().spawns().first().map_or(Vec3::ZERO, |spawn| spawn.feet);
        let eye = self.eye.get_or_insert(first_spawn + Vec3::UP * 1.7);
        let input = &frame.input;
        let lens = Lens::new(*eye, input.look, 0.0, self.fov_deg, area);
        if self.can_fly {
            let rise = i8::from(input.buttons.has(Buttons::JUMP)) - i8::from(input.buttons.has(Buttons::CROUCH));
            let way = lens.ahead * input.forward + lens.right * input.right + Vec3::UP * rise.into();
            *eye += way * (FLYING_MPS * elapsed_s);
        }
        lens
    }
}

/// A level look that does not face a wall, for a player who has just spawned. Of equals, it is the first from yaw 0.
pub fn open_look(level: &Level, eye: Vec3) -> Angles {
    let depth_m = |look: Angles| {
        let hit = level.ray(eye, look.direction(), f32::MAX, Surface::meets_bullets);
        hit.map_or(SKY_M, |hit| hit.distance_m.min(OPEN_M))
    };
    let room_m = |look| [-10.0, 0.0, 10.0].map(|aside| depth_m(look + Angles::new(aside, 0.0))).iter().sum::<f32>();
    let looks = (0..24u8).map(|step| Angles::new(f32::from(step) * 15.0, 0.0));
    looks.min_by(|&one, &other| room_m(other).total_cmp(&room_m(one))).unwrap_or(Angles::ZERO)
}
