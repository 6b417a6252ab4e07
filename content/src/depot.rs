//! The second built-in level: 56 by 40 m, with all that moves. It is the same for both teams when turned by half a turn.
//!
//! Each base has a sliding door, a hinged one and an open way out. A deck runs along one side of each half, with a
//! lift, a ladder and a jump pad up to it. A shutter rises and falls in the yard, and a turntable carries a screen.

use boresight_shared::ids::Team;
use boresight_shared::level::{
    FixtureData, Ladder, Level, LevelBuilder, Marker, MoverData, MoverStart, Pad, Surface, Travel, Zone,
};
use boresight_shared::math::{Angles, Vec3};

/// Two opposite corners.
type Corners = ([f32; 3], [f32; 3]);

const WALL_M: f32 = 4.5;
const DOOR_M: f32 = 2.8;
const DECK_M: f32 = 4.0;
const TURNTABLE_RADIUS_M: f32 = 3.8;
const TURNTABLE_M: f32 = 0.25;

const SOLID: &[Corners] = &[
    // The outer walls.
    ([-29.0, 0.0, -21.0], [28.0, 9.0, -20.0]),
    ([-29.0, 0.0, -20.0], [-28.0, 9.0, 21.0]),
    // The base's front wall, around its two doors.
    ([-20.0, 0.0, -20.0], [-19.4, WALL_M, -9.0]),
    ([-20.0, DOOR_M, -9.0], [-19.4, WALL_M, -6.0]),
    ([-20.0, 0.0, -6.0], [-19.4, WALL_M, 5.0]),
    ([-20.0, DOOR_M, 5.0], [-19.4, WALL_M, 7.0]),
    ([-20.0, 0.0, 7.0], [-19.4, WALL_M, 16.0]),
    ([-25.0, 0.0, 11.5], [-20.0, WALL_M, 12.1]),
    // The deck, its parapet, and a hut on it.
    ([-13.0, 0.0, -20.0], [3.0, DECK_M, -14.0]),
    ([-13.0, DECK_M, -14.4], [-10.0, DECK_M + 1.1, -14.0]),
    ([-4.5, DECK_M, -14.4], [-1.5, DECK_M + 1.1, -14.0]),
    ([-4.0, DECK_M, -20.0], [-2.5, DECK_M + 2.6, -18.0]),
    // The yard's wall, around the shutter.
    ([-11.0, 0.0, -4.0], [-10.4, WALL_M, 2.0]),
    ([-11.0, DOOR_M, 2.0], [-10.4, 2.0 * DOOR_M, 5.0]),
    ([-11.0, 0.0, 5.0], [-10.4, WALL_M, 9.0]),
    // Cover.
    ([-16.0, 0.0, -2.0], [-14.5, 1.1, 0.0]),
    ([-16.0, 0.0, 11.0], [-13.0, 2.4, 13.0]),
    ([-5.0, 0.0, -9.5], [-4.4, WALL_M, -5.5]),
    ([-4.0, 0.0, 7.5], [-1.0, 2.4, 9.0]),
    ([-9.0, 0.0, 15.0], [-8.4, WALL_M, 20.0]),
];
const SLIDING_DOOR: Corners = ([-19.9, 0.0, -9.0], [-19.5, DOOR_M, -6.0]);
const HINGED_DOOR: Corners = ([-19.8, 0.0, 5.0], [-19.6, DOOR_M, 7.0]);
const SHUTTER: Corners = ([-10.9, 0.0, 2.0], [-10.5, DOOR_M, 5.0]);
const LIFT: Corners = ([-15.8, -0.1, -19.0], [-13.02, 0.15, -16.0]);
const LADDER: Corners = ([0.0, 0.0, -14.0], [1.0, DECK_M, -13.85]);
const PAD: Corners = ([-8.3, 0.0, -9.3], [-6.7, 0.1, -7.7]);
const PAD_TARGET: [f32; 3] = [-7.5, DECK_M, -16.5];
const SCREEN: Corners = ([-1.6, TURNTABLE_M, -0.25], [1.6, 2.6, 0.25]);

/// As `x`, `y` and `z`: those of a team in its base, and then the common ones.
const BASE_SPAWNS: &[[f32; 3]] = &[
    [-26.0, 0.0, -17.0],
    [-23.0, 0.0, -14.0],
    [-26.0, 0.0, -11.0],
    [-26.0, 0.0, -5.0],
    [-23.0, 0.0, -2.5],
    [-26.0, 0.0, 3.0],
    [-26.0, 0.0, 8.0],
    [-23.0, 0.0, 9.5],
    [-26.0, 0.0, 17.0],
];
const COMMON_SPAWNS: &[[f32; 3]] = &[
    [-17.5, 0.0, -13.0],
    [-13.0, 0.0, -3.0],
    [-17.5, 0.0, 13.5],
    [-11.0, 0.0, 18.0],
    [-6.0, 0.0, 17.5],
    [-8.0, 0.0, -2.0],
    [-2.5, 0.0, -11.0],
    [1.0, DECK_M, -18.0],
];

/// The objectives of the shipped modes. The bomb sites lie in blue's half, since the defenders start there.
const ZONES: &[(&str, Corners)] = &[
    ("hill", ([-3.8, 0.0, -3.8], [3.8, 3.0, 3.8])),
    ("point_a", ([-10.0, DECK_M, -20.0], [-5.0, DECK_M + 3.0, -15.0])),
    ("point_b", ([-3.8, 0.0, -3.8], [3.8, 3.0, 3.8])),
    ("point_c", ([5.0, DECK_M, 15.0], [10.0, DECK_M + 3.0, 20.0])),
    ("site_a", ([5.0, DECK_M, 15.0], [10.0, DECK_M + 3.0, 20.0])),
    ("site_b", ([11.0, 0.0, -19.0], [16.0, 3.0, -14.5])),
];
const MARKERS: &[(&str, [f32; 3])] = &[
    ("flag_red", [-25.0, 0.0, 0.0]),
    ("flag_blue", [25.0, 0.0, 0.0]),
    ("health_1", [-0.5, DECK_M, -17.0]),
    ("health_2", [0.5, DECK_M, 17.0]),
    ("health_3", [-7.0, 0.0, 11.0]),
    ("health_4", [7.0, 0.0, -11.0]),
];

/// The built-in level with doors, lifts, ladders and jump pads.
pub fn depot() -> Level {
    let mut level = LevelBuilder::new("depot");
    let mut fixtures = FixtureData::default();
    level.block(Vec3::new(-29.0, -1.0, -21.0), Vec3::new(29.0, 0.0, 21.0), Surface::Solid);
    for (side, team) in [(1.0, Team::Red), (-1.0, Team::Blue)] {
        let turned = |[x, y, z]: [f32; 3]| Vec3::new(x * side, y, z * side);
        let placed = |(one, other): Corners| (turned(one).min(turned(other)), turned(one).max(turned(other)));
        for (least, most) in SOLID.iter().copied().map(placed) {
            level.block(least, most, Surface::Solid);
        }
        for (spawns, team) in [(BASE_SPAWNS, Some(team)), (COMMON_SPAWNS, None)] {
            for &feet in spawns {
                level.spawn(turned(feet), team);
            }
        }

        let swing = Travel::Turn { hinge: turned([-19.7, 0.0, 5.0]), axis: Vec3::UP, angle_deg: 90.0 };
        let movers = [
            ("gate", SLIDING_DOOR, Travel::Slide(turned([0.0, 0.0, 2.9])), 0.5, MoverStart::Near),
            ("door", HINGED_DOOR, swing, 0.7, MoverStart::Use),
            ("lift", LIFT, Travel::Slide(Vec3::UP * (DECK_M - LIFT.1[1])), 1.6, MoverStart::Near),
            ("shutter", SHUTTER, Travel::Slide(Vec3::UP * (DOOR_M - 0.1)), 1.5, MoverStart::Loop),
        ];
        fixtures.movers.extend(movers.map(|(name, corners, travel, time_s, start)| {
            mover(format!("{name}_{}", team.name()), block(placed(corners)), travel, time_s, start)
        }));
        fixtures.ladders.push(Ladder::new(placed(LADDER).0, placed(LADDER).1, turned([0.0, 0.0, -1.0])));
        fixtures.pads.push(Pad::new(placed(PAD).0, placed(PAD).1, turned(PAD_TARGET), 1.5));
    }
    let spin = Travel::Turn { hinge: Vec3::ZERO, axis: Vec3::UP, angle_deg: 360.0 };
    fixtures.movers.push(mover("turntable".to_owned(), turntable(), spin, 18.0, MoverStart::Loop));

    let zones = ZONES.iter().map(|&(name, (min, max))| Zone::new(name, min.into(), max.into()));
    let markers = MARKERS.iter().map(|&(name, at)| Marker::new(name, at.into()));
    let level = level.build().and_then(|level| level.with_fixtures(fixtures)).expect("the depot is within every limit");
    level.with_places(zones.collect(), markers.collect())
}

fn mover(name: String, triangles: Vec<[Vec3; 3]>, travel: Travel, time_s: f32, start: MoverStart) -> MoverData {
    let triangles = triangles.into_iter().map(|corners| (corners, Surface::Solid)).collect();
    MoverData { name, triangles, travel, time_s, wait_s: 2.5, start, near_m: 3.5, crush_damage: 0 }
}

fn block((least, most): (Vec3, Vec3)) -> Vec<[Vec3; 3]> {
    let mut shape = LevelBuilder::new("");
    shape.block(least, most, Surface::Solid);
    shape.build().expect("a block is within every limit").triangles().map(|triangle| triangle.corners).collect()
}

fn turntable() -> Vec<[Vec3; 3]> {
    const SIDES: u8 = 12;
    let rim =
        |corner: u8| Angles::new(f32::from(corner) * 360.0 / f32::from(SIDES), 0.0).direction() * TURNTABLE_RADIUS_M;
    let top = Vec3::UP * TURNTABLE_M;
    let slices = (0..SIDES).map(|side| (rim(side), rim(side + 1)));
    let disc =
        slices.flat_map(|(from, to)| [[top, from + top, to + top], [from, to, to + top], [from, to + top, from + top]]);
    disc.chain(block((SCREEN.0.into(), SCREEN.1.into()))).collect()
}
