use boresight_shared::level::{LevelBuilder, Surface};
use boresight_shared::math::sin_cos_deg;
use boresight_shared::movement::Body;
use boresight_shared::rng::Seed;
use boresight_shared::rules::Rules;
use boresight_shared::weapon;

use super::*;

type Place = (Content, Arc<LevelVisibility>);

fn place(level: LevelBuilder) -> Place {
    let content = Content::new(Rules::default(), weapon::builtin(), Arc::new(level.build().unwrap())).unwrap();
    let visibility = Arc::new(LevelVisibility::new(&content));
    (content, visibility)
}

fn on_a_floor(side_m: f32, build: impl FnOnce(&mut LevelBuilder)) -> Place {
    let mut level = LevelBuilder::new("floor");
    level.block(Vec3::new(0.0, -1.0, 0.0), Vec3::new(side_m, 0.0, side_m), Surface::Solid);
    level.spawn(Vec3::new(1.2, 0.0, 1.2), None);
    build(&mut level);
    place(level)
}

/// Thin walls at random, within 30 m of the origin.
fn maze(side_m: f32) -> Place {
    let mut draws = Seed::from_number(5).stream();
    on_a_floor(side_m, |level| {
        for _ in 0..25 {
            let corner = Vec3::new(2.0 + draws.below(22) as f32, 0.0, 2.0 + draws.below(22) as f32);
            let size = if draws.chance(0.5) { Vec3::new(6.0, 4.0, 0.01) } else { Vec3::new(0.01, 4.0, 6.0) };
            level.block(corner, corner + size, Surface::Solid);
        }
    })
}

/// Whether the first of two standing players is sent the second, after a few ticks.
fn is_sent((content, level): &Place, feet: [Vec3; 2]) -> bool {
    let mut visibility = Visibility::new(Some(level.clone()));
    let bodies = feet.map(Body::at);
    let history = LevelHistory::new(content.level().clone(), content.rules().tick_rate);
    for tick in 0..8 {
        let subject = |(slot, body)| Subject {
            player: PlayerId(slot),
            team: None,
            body: Some(body),
            has_just_spawned: tick == 0,
            delay: 0,
            push: Vec3::ZERO,
        };
        visibility.update(content, &history, Tick(tick), (0..).zip(&bodies).map(subject));
    }
    visibility.of(PlayerId(0)).0.contains(PlayerId(1))
}

#[test]
fn among_thin_walls_the_visible_are_sent_and_most_others_are_not() {
    for (side_m, has_pvs) in [(30.0, true), (1000.0, false)] {
        let place = maze(side_m);
        assert_eq!(place.1.pvs.is_some(), has_pvs);
        let mut draws = Seed::from_number(6).stream();
        let mut hidden = 0;
        let mut withheld = 0;
        for _ in 0..1000 {
            let feet = [(); 2].map(|()| Vec3::new(draws.below(30) as f32 + 0.5, 0.0, draws.below(30) as f32 + 0.5));
            let is_visible = [0.1, 1.0, 1.8]
                .into_iter()
                .any(|y| place.0.level().in_sight(feet[0] + Vec3::UP * 1.66, feet[1] + Vec3::UP * y));
            let is_sent = is_sent(&place, feet);
            assert!(is_sent || !is_visible, "{feet:?}");
            hidden += u32::from(!is_visible);
            withheld += u32::from(!is_sent);
        }
        assert!(hidden > 500 && withheld * 10 > hidden * 7, "{withheld} of {hidden} on {side_m} m");
    }
}

#[test]
fn a_crack_too_fine_for_the_other_tests_is_found_by_a_ray() {
    let place = on_a_floor(30.0, |level| {
        for (from_x, to_x) in [(3.0, 15.099), (15.101, 30.0)] {
            level.block(Vec3::new(from_x, 0.0, 15.0), Vec3::new(to_x, 4.0, 15.1), Surface::Solid);
        }
    });
    let across = |x| is_sent(&place, [Vec3::new(x, 0.0, 10.0), Vec3::new(x, 0.0, 20.0)]);
    assert!(across(15.1) && !across(15.3));
}

#[test]
fn a_ridge_of_fine_triangles_hides_a_player_and_a_bridge_does_not() {
    let ground = |x: f32, z: f32| Vec3::new(x, 6.0 - 6.0 * sin_cos_deg(x * 3.6).1, z);
    let mut hills = LevelBuilder::new("ridge");
    for (x, z) in (0..400u16).flat_map(|x| (0..80u16).map(move |z| (f32::from(x) / 4.0, f32::from(z) / 4.0))) {
        let [a, b, c, d] = [(0.0, 0.0), (0.0, 0.25), (0.25, 0.25), (0.25, 0.0)].map(|by| ground(x + by.0, z + by.1));
        hills.triangle([a, b, c], Surface::Solid).triangle([a, c, d], Surface::Solid);
    }
    let mut bridge = LevelBuilder::new("bridge");
    for (x, y) in [(0.0, 0.0), (40.0, 8.0), (80.0, 0.0)] {
        bridge.block(Vec3::new(x, y - 1.0, 0.0), Vec3::new(x + 20.0, y, 20.0), Surface::Solid);
    }
    for (mut level, is_visible) in [(hills, false), (bridge, true)] {
        level.spawn(ground(2.0, 10.0), None);
        let (content, _) = place(level);
        let terrain_only =
            LevelVisibility { pvs: None, doors: None, terrain: Some(Terrain::new(content.level()).unwrap()) };
        assert_eq!(is_sent(&(content, Arc::new(terrain_only)), [ground(2.0, 10.0), ground(98.0, 10.0)]), is_visible);
    }
}

#[test]
fn an_open_floor_needs_no_bake() {
    assert!(on_a_floor(40.0, |_| ()).1.pvs.is_none());
}

#[test]
fn a_saved_bake_loads_whole_and_has_its_levels_key() {
    let [baked, fresh, other] = [maze(30.0), maze(30.0), maze(30.1)];
    let [baked, fresh, other] = [&baked, &fresh, &other].map(|place| place.1.pvs.as_ref().unwrap());
    assert!(baked.key() == fresh.key() && baked.key() != other.key());
    let saved = baked.save();
    assert!(!fresh.load(&saved[..saved.len() - 8]) && fresh.progress() < 0.1);
    assert!(fresh.load(&saved) && fresh.progress() == 1.0);
    assert_eq!(fresh.save(), saved);
}
