use boresight_shared::level::{LevelBuilder, Surface};
use boresight_shared::rng::Seed;
use boresight_shared::weapon;

use super::*;

fn on_a_floor(build: impl FnOnce(&mut LevelBuilder)) -> (Content, Arc<Pvs>) {
    let mut level = LevelBuilder::new("floor");
    level
        .block(Vec3::new(0.0, -1.0, 0.0), Vec3::new(30.0, 0.0, 30.0), Surface::Solid)
        .spawn(Vec3::new(1.2, 0.0, 1.2), None);
    build(&mut level);
    let content = Content::new(Rules::default(), weapon::builtin(), Arc::new(level.build().unwrap())).unwrap();
    let pvs = Arc::new(Pvs::new(&content).unwrap());
    (content, pvs)
}

/// Whether the first of two standing players is sent the second, after a few ticks.
fn is_sent((content, pvs): &(Content, Arc<Pvs>), feet: [Vec3; 2]) -> bool {
    let mut visibility = Visibility::new(Some(pvs.clone()));
    let bodies = feet.map(Body::at);
    for tick in 0..8 {
        let subject = |(slot, body)| Subject {
            player: PlayerId(slot),
            team: None,
            body: Some(body),
            has_just_spawned: tick == 0,
            delay: 0,
        };
        visibility.update(content, Tick(tick), (0..).zip(&bodies).map(subject));
    }
    visibility.of(PlayerId(0)).0.contains(PlayerId(1))
}

#[test]
fn among_thin_walls_the_visible_are_sent_and_most_others_are_not() {
    let mut draws = Seed::from_number(5).stream();
    let place = on_a_floor(|level| {
        for _ in 0..25 {
            let corner = Vec3::new(2.0 + draws.below(22) as f32, 0.0, 2.0 + draws.below(22) as f32);
            let size = if draws.chance(0.5) { Vec3::new(6.0, 4.0, 0.01) } else { Vec3::new(0.01, 4.0, 6.0) };
            level.block(corner, corner + size, Surface::Solid);
        }
    });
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
    assert!(hidden > 500 && withheld * 10 > hidden * 6, "{withheld} of {hidden}");
}

#[test]
fn a_crack_too_fine_for_the_grid_is_found_by_a_ray() {
    let place = on_a_floor(|level| {
        for (from_x, to_x) in [(3.0, 15.09), (15.11, 30.0)] {
            level.block(Vec3::new(from_x, 0.0, 15.0), Vec3::new(to_x, 4.0, 15.1), Surface::Solid);
        }
    });
    let across = |x| is_sent(&place, [Vec3::new(x, 0.0, 10.0), Vec3::new(x, 0.0, 20.0)]);
    assert!(across(15.1) && !across(15.3));
}

#[test]
fn a_player_where_nobody_can_get_is_not_culled() {
    let place =
        on_a_floor(|level| _ = level.block(Vec3::new(-5.0, -9.0, 15.0), Vec3::new(35.0, 4.0, 15.1), Surface::Solid));
    assert!(is_sent(&place, [Vec3::new(15.0, 0.0, 10.0), Vec3::new(15.0, 0.0, 20.0)]));
}
