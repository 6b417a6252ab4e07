//! The built-in level: 64 by 44 m, and the same for both teams when turned by half a turn.
//!
//! A raised keep stands in the middle of a yard. Each end has a base behind a wall with two doors. A covered corridor
//! runs along one side of each half, and an open lane along the full length gives the long sight line.

use boresight_shared::ids::Team;
use boresight_shared::level::{Level, LevelBuilder, Marker, Surface, Zone};
use boresight_shared::math::Vec3;

/// Two opposite corners.
type Corners = ([f32; 3], [f32; 3]);

const WALL_M: f32 = 4.5;

const SOLID: &[Corners] = &[
    // The outer walls.
    ([-33.0, 0.0, -23.0], [32.0, 7.0, -22.0]),
    ([-33.0, 0.0, -22.0], [-32.0, 7.0, 23.0]),
    // The wall between the lane and the yard, with three ways through.
    ([-28.0, 0.0, -17.5], [-15.0, WALL_M, -17.0]),
    ([-12.0, 0.0, -17.5], [-1.5, WALL_M, -17.0]),
    ([1.5, 0.0, -17.5], [12.0, WALL_M, -17.0]),
    ([15.0, 0.0, -17.5], [28.0, WALL_M, -17.0]),
    // The base's front wall, with two doors and a window.
    ([-23.0, 0.0, -17.0], [-22.5, WALL_M, -10.0]),
    ([-23.0, 0.0, -7.0], [-22.5, WALL_M, -1.5]),
    ([-23.0, 0.0, -1.5], [-22.5, 1.1, 1.5]),
    ([-23.0, 2.3, -1.5], [-22.5, WALL_M, 1.5]),
    ([-23.0, 0.0, 1.5], [-22.5, WALL_M, 7.0]),
    ([-23.0, 0.0, 10.0], [-22.5, WALL_M, 17.0]),
    ([-28.5, 0.0, -3.0], [-28.0, WALL_M, 3.0]),
    // The corridor: its inner wall, with a side door, and its roof.
    ([-19.0, 0.0, -13.0], [-11.0, 3.0, -12.5]),
    ([-8.5, 0.0, -13.0], [-3.0, 3.0, -12.5]),
    ([-19.0, 3.0, -17.0], [-3.0, 3.3, -12.5]),
    // The keep, a screen on it, and its parapet.
    ([-4.0, 0.0, -4.0], [0.0, 2.5, 4.0]),
    ([-0.25, 2.5, -1.5], [0.0, 5.0, 1.5]),
    ([-4.0, 2.5, -4.0], [-1.0, 3.5, -3.7]),
    // The balcony that overlooks the yard.
    ([-19.0, 0.0, 11.0], [-12.0, 2.0, 14.0]),
    ([-19.0, 2.0, 11.0], [-15.0, 3.0, 11.3]),
    // Cover in the yard and the lane.
    ([-17.0, 0.0, -5.0], [-16.0, WALL_M, 3.0]),
    ([-12.0, 0.0, -8.5], [-10.0, 1.1, -6.5]),
    ([-12.5, 0.0, 4.0], [-10.5, 2.2, 6.5]),
    ([-3.0, 0.0, 8.5], [-2.0, WALL_M, 13.0]),
    ([-9.0, 0.0, -22.0], [-7.5, 1.1, -20.8]),
    ([19.0, 0.0, -22.0], [20.5, 2.2, -20.8]),
];

const THIN: &[Corners] = &[([-7.0, 0.0, -9.0], [-3.0, 2.2, -8.9]), ([-20.0, 0.0, 6.0], [-17.0, 2.2, 6.1])];
const GLASS: Corners = ([-22.8, 1.1, -1.5], [-22.7, 2.3, 1.5]);
const RAMP_TO_KEEP: Corners = ([-10.0, 0.0, -1.5], [-4.0, 2.5, 1.5]);

/// As `x` and `z`: those of a team in its base, and then the common ones.
const BASE_SPAWNS: &[[f32; 2]] = &[
    [-30.0, -14.0],
    [-25.0, -13.0],
    [-30.0, -6.0],
    [-25.0, -4.0],
    [-30.0, 0.0],
    [-25.0, 4.0],
    [-30.0, 6.0],
    [-25.0, 13.0],
    [-30.0, 14.0],
    [-30.0, 20.0],
    [-30.0, -20.0],
];
const COMMON_SPAWNS: &[[f32; 2]] = &[
    [-20.5, -15.0],
    [-7.0, -15.0],
    [-19.5, -2.0],
    [-14.0, 0.0],
    [-20.5, 15.5],
    [-10.0, 15.5],
    [-5.0, 10.0],
    [-5.0, -11.0],
    [-18.0, -19.5],
    [-5.0, -19.5],
    [-10.0, 19.5],
    [-22.0, 19.5],
];

/// The objectives of the shipped modes. The bomb sites lie in blue's half, since the defenders start there.
const ZONES: &[(&str, Corners)] = &[
    ("hill", ([-4.0, 2.5, -4.0], [4.0, 5.0, 4.0])),
    ("point_a", ([-15.5, 0.0, -2.5], [-10.5, 3.0, 2.5])),
    ("point_b", ([-4.0, 2.5, -4.0], [4.0, 5.0, 4.0])),
    ("point_c", ([10.5, 0.0, -2.5], [15.5, 3.0, 2.5])),
    ("site_a", ([4.0, 0.0, 13.0], [8.0, 3.0, 17.0])),
    ("site_b", ([3.0, 0.0, -9.5], [8.0, 3.0, -4.5])),
];
const MARKERS: &[(&str, [f32; 3])] = &[
    ("flag_red", [-25.5, 0.0, 0.0]),
    ("flag_blue", [25.5, 0.0, 0.0]),
    ("health_1", [-14.0, 0.0, -15.0]),
    ("health_2", [14.0, 0.0, 15.0]),
    ("health_3", [-6.0, 0.0, 6.5]),
    ("health_4", [6.0, 0.0, -6.5]),
];

/// The built-in arena.
pub fn arena() -> Level {
    let mut level = LevelBuilder::new("arena");
    level.block(Vec3::new(-33.0, -1.0, -23.0), Vec3::new(33.0, 0.0, 23.0), Surface::Solid);
    for (side, team) in [(1.0, Team::Red), (-1.0, Team::Blue)] {
        let turned = |[x, y, z]: [f32; 3]| Vec3::new(x * side, y, z * side);
        let stairs: Vec<Corners> = (0..7u8)
            .map(f32::from)
            .map(|step| ([-12.0 + step * 0.5, 0.0, 11.0], [-11.5 + step * 0.5, 1.75 - step * 0.25, 14.0]))
            .collect();
        for (blocks, surface) in
            [(SOLID, Surface::Solid), (&stairs, Surface::Solid), (THIN, Surface::Thin), (&[GLASS], Surface::Glass)]
        {
            for &(one, other) in blocks {
                _ = level.block(turned(one), turned(other), surface);
            }
        }
        level.ramp(turned(RAMP_TO_KEEP.0), turned(RAMP_TO_KEEP.1), turned([1.0, 0.0, 0.0]));
        for (spawns, team) in [(BASE_SPAWNS, Some(team)), (COMMON_SPAWNS, None)] {
            for &[x, z] in spawns {
                _ = level.spawn(turned([x, 0.0, z]), team);
            }
        }
    }
    let zones = ZONES.iter().map(|&(name, (min, max))| Zone::new(name, min.into(), max.into()));
    let markers = MARKERS.iter().map(|&(name, at)| Marker::new(name, at.into()));
    level.build().expect("the arena is within every limit").with_places(zones.collect(), markers.collect())
}

#[cfg(test)]
mod tests {
    use boresight_shared::level::walk::Region;
    use boresight_shared::movement::{MoveContext, Nearby};
    use boresight_shared::rules::MovementRules;

    use super::*;

    #[test]
    fn spawns_keep_and_balcony_connect_on_foot_and_the_lane_is_open() {
        let level = arena();
        let rules = MovementRules::default();
        let region = &Region::survey(&level, &rules)[0];
        let heights = [Vec3::new(-2.0, 2.5, 0.0), Vec3::new(16.0, 2.0, -13.0)];
        for feet in level.spawns().iter().map(|spawn| spawn.feet).chain(heights) {
            assert!(region.places.iter().any(|place| place.distance(feet) < 0.5), "{feet:?} is cut off");
            assert!(
                MoveContext { level: &level, rules: &rules, nearby: &mut Nearby::default() }
                    .settle(feet, 0.1)
                    .is_some()
            );
        }
        assert!(level.in_sight(Vec3::new(-31.0, 1.6, -19.0), Vec3::new(31.0, 1.6, -19.0)));
    }
}
