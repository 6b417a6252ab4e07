//! Levels that are too large or too tall for a table: hills with huts on them, and a tower.

use boresight_server::content::{Level, LevelBuilder, Surface, Vec3};
use boresight_shared::math::sin_cos_deg;
use boresight_shared::rng::Seed;

/// From the middle of a hut to its walls. Its door is 1.2 m wide, in the wall towards +X.
pub const HUT_M: f32 = 6.0;
const STOREY_M: f32 = 3.5;

/// The ground of [`terrain`].
pub fn ground(x: f32, z: f32) -> Vec3 {
    let sin = |radians: f32| sin_cos_deg(radians.to_degrees()).0;
    Vec3::new(x, 6.0 * sin(x / 53.0) * sin(z / 67.0 + 1.57) + 3.0 * sin(x / 23.0 + z / 31.0), z)
}

/// Each hut stands on a plot of its own, and has a spawn point in its middle.
pub fn terrain(side_m: f32, squares: u16, huts: u16) -> Level {
    let mut level = LevelBuilder::new("terrain");
    let point = |x: u16, z: u16| {
        let [x, z] = [x, z].map(|index| (f32::from(index) / f32::from(squares) - 0.5) * side_m);
        ground(x, z)
    };
    for (x, z) in (0..squares).flat_map(|x| (0..squares).map(move |z| (x, z))) {
        level.triangle([point(x, z), point(x, z + 1), point(x + 1, z + 1)], Surface::Solid);
        level.triangle([point(x, z), point(x + 1, z + 1), point(x + 1, z)], Surface::Solid);
    }
    let mut draws = Seed::from_number(1).stream();
    let plots = f32::from(huts).sqrt().ceil() as u16;
    for hut in 0..huts {
        let [x, z] = [hut / plots, hut % plots]
            .map(|plot| ((f32::from(plot) + draws.between(0.3, 0.7)) / f32::from(plots) - 0.5) * side_m);
        add_hut(&mut level, ground(x, z));
    }
    level.build().unwrap()
}

fn add_hut(level: &mut LevelBuilder, middle: Vec3) {
    let inner = HUT_M - 0.3;
    let blocks = [
        [[-HUT_M, -4.0, -HUT_M], [HUT_M, 5.0, -inner]],
        [[-HUT_M, -4.0, inner], [HUT_M, 5.0, HUT_M]],
        [[-HUT_M, -4.0, -HUT_M], [-inner, 5.0, HUT_M]],
        [[inner, -4.0, -HUT_M], [HUT_M, 5.0, -0.6]],
        [[inner, -4.0, 0.6], [HUT_M, 5.0, HUT_M]],
        [[-HUT_M, 5.0, -HUT_M], [HUT_M, 5.3, HUT_M]],
    ];
    for [one, other] in blocks {
        level.block(middle + one.into(), middle + other.into(), Surface::Solid);
    }
    level.spawn(middle + Vec3::UP * 0.2, None);
}

/// Each storey has a wall down its middle, two spawn points, and stairs on the other side than the one below.
pub fn tower(storeys: u8) -> Level {
    let mut level = LevelBuilder::new("tower");
    let top = f32::from(storeys) * STOREY_M;
    let mut block = |one: [f32; 3], other: [f32; 3]| _ = level.block(one.into(), other.into(), Surface::Solid);
    for side in [-1.0, 1.0] {
        block([-15.3, 0.0, 15.0 * side], [15.3, top, 15.3 * side]);
        block([15.0 * side, 0.0, -15.0], [15.3 * side, top, 15.0]);
    }
    block([-15.0, -0.3, -15.0], [15.0, 0.0, 15.0]);
    block([-15.0, top - 0.3, -15.0], [15.0, top, 15.0]);
    block([-0.2, 0.0, -8.0], [0.2, top, 8.0]);
    for storey in 1..storeys {
        let y = f32::from(storey) * STOREY_M;
        let side = if storey % 2 == 0 { -1.0 } else { 1.0 };
        block([-15.0, y - 0.3, -15.0 * side], [15.0, y, 11.0 * side]);
        block([-15.0, y - 0.3, 11.0 * side], [-7.0, y, 15.0 * side]);
        block([7.0, y - 0.3, 11.0 * side], [15.0, y, 15.0 * side]);
        for step in (0..14u8).map(f32::from) {
            let tread = y - STOREY_M + 0.25 * step;
            block([step - 7.0, tread, 11.0 * side], [step - 6.0, tread + 0.25, 15.0 * side]);
        }
    }
    for storey in 0..storeys {
        for x in [-10.0, 10.0] {
            level.spawn(Vec3::new(x, f32::from(storey) * STOREY_M, 0.0), None);
        }
    }
    level.build().unwrap()
}
