//! The gun in hand. It points where the sights say, so gun kick, sway and bob show in it.

use std::time::Duration;

use boresight_client::{Camera, Vec3};

use crate::frame::Frame;
use crate::gfx::{Colour, Lens, Mesh};

/// From the eye to the top of the gun's back, to the right, up and ahead.
const AT_HIP: [f32; 3] = [0.2, -0.18, 0.42];
const DOWN_SIGHTS: [f32; 3] = [0.0, -0.1, 0.4];
const MUZZLE: [f32; 3] = [0.0, -0.025, 0.64];
const PUSH_BACK_M: f32 = 0.03;
const RELOAD_DROP_M: f32 = 0.09;
const FLASH_S: f32 = 0.045;

const STEEL: Colour = Colour::hex(0x3b4149);
const GRIP: Colour = Colour::hex(0x7d6a4d);
const PARTS: [([[f32; 3]; 2], Colour); 6] = [
    ([[-0.022, -0.06, 0.0], [0.022, -0.005, 0.25]], STEEL),
    ([[-0.009, -0.005, 0.02], [0.009, 0.003, 0.44]], STEEL),
    ([[-0.019, -0.052, 0.25], [0.019, -0.006, 0.46]], GRIP),
    ([[-0.014, -0.19, 0.14], [0.014, -0.06, 0.21]], STEEL),
    ([[-0.018, -0.08, -0.2], [0.018, -0.02, 0.0]], GRIP),
    ([[-0.002, 0.0, 0.42], [0.002, 0.022, 0.43]], STEEL),
];

/// Maps a point of the gun into the world.
fn holding(camera: &Camera, lens: &Lens) -> impl Fn([f32; 3]) -> Vec3 {
    let lens = *lens;
    let sights = camera.sights;
    let mut back = Vec3::from(AT_HIP).lerp(DOWN_SIGHTS.into(), camera.ads_share);
    back.z -= PUSH_BACK_M * sights.visual_recoil.min(2.0);
    back.y -= if camera.is_reloading { RELOAD_DROP_M } else { 0.0 };
    let slope = |degrees: f32| degrees.clamp(-45.0, 45.0).to_radians().tan();
    let left = slope(sights.gun.yaw);
    let rise = slope(sights.gun.pitch);
    move |[right, up, ahead]| {
        let ahead = back.z + ahead;
        lens.place([back.x + right - left * ahead, back.y + up + rise * ahead, ahead])
    }
}

/// Where the player's tracers seem to start. Its shots leave from the eye.
pub fn muzzle(frame: &Frame, lens: &Lens) -> Vec3 {
    frame.camera.as_ref().map_or(lens.eye, |camera| holding(camera, lens)(MUZZLE))
}

pub fn mesh(frame: &Frame, lens: &Lens, last_shot: Option<Duration>) -> Mesh {
    let mut mesh = Mesh::default();
    let Some(camera) = &frame.camera else { return mesh };
    let place = holding(camera, lens);
    for (ends, colour) in PARTS {
        mesh.block(ends, &place, colour);
    }
    mesh.capsule([place([0.0, MUZZLE[1], 0.4]), place(MUZZLE)], 0.009, STEEL);
    if last_shot.is_some_and(|at| frame.left_of(at, FLASH_S) > 0.0) {
        let flash = [Colour::hex(0xfff6c8), Colour::hex(0xff9a2a).faded(0.0)];
        mesh.disc(place(MUZZLE) + lens.ahead * 0.03, lens.ahead, 0.06, flash);
    }
    mesh
}
