//! Where the picture is taken from: the player's eye, a team-mate's, the place where it died, or a spectator's flying camera.

use boresight_client::{Buttons, Vec3};

use crate::frame::Frame;
use crate::gfx::{Area, Lens};

/// How much larger things are down the sights.
const SIGHTS_ZOOM: f32 = 1.6;
const LEAN_ROLL_DEG_PER_M: f32 = 20.0;
const FLYING_MPS: f32 = 12.0;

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
            let roll_deg = camera.sights.roll_deg - LEAN_ROLL_DEG_PER_M * camera.body.lean_m;
            return Lens::new(camera.eye, camera.angles, roll_deg, self.fov_deg, area).zoomed(self.zoom);
        }
        // The dead are sent only what their team-mates are, so they look through the eyes of one.
        if let Some((_, mate)) = frame.followed_mate() {
            return Lens::new(mate.eye(), mate.look, 0.0, self.fov_deg, area);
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
