use proptest::prelude::*;

use super::*;
use crate::command::Look;
use crate::level::{LevelBuilder, Surface};
use crate::math::{Angles, Limit};
use crate::rng::Seed;

const RATES: [u32; 3] = [20, 64, 128];

fn floor_with(add: impl FnOnce(&mut LevelBuilder)) -> Level {
    let mut level = LevelBuilder::new("test");
    level.block(Vec3::new(-1000.0, -1.0, -1000.0), Vec3::new(1000.0, 0.0, 1000.0), Surface::Solid);
    add(&mut level);
    level.build().unwrap()
}

fn ledge(height: f32) -> Level {
    floor_with(|level| _ = level.block(Vec3::new(-9.0, 0.0, -2.0), Vec3::new(9.0, height, -50.0), Surface::Solid))
}

fn keys(forward: i8, buttons: Buttons) -> Command {
    Command { forward, buttons, ..Command::default() }
}

/// The body after each tick of holding `command`.
fn hold(level: &Level, mut body: Body, command: Command, hz: u32, seconds: f32) -> Vec<Body> {
    let mut context = MoveContext { level, rules: &MovementRules::default(), nearby: &mut Nearby::default() };
    let step = |_| {
        context.step(&mut body, &command, 1.0, 1.0 / hz as f32);
        body
    };
    (0..(seconds * hz as f32) as u32).map(step).collect()
}

fn end(level: &Level, command: Command, hz: u32, seconds: f32) -> Body {
    *hold(level, Body::at(Vec3::ZERO), command, hz, seconds).last().unwrap()
}

#[test]
fn each_gait_reaches_its_speed() {
    for (buttons, speed) in [(Buttons::NONE, 5.5), (Buttons::WALK, 2.8), (Buttons::CROUCH, 1.9)] {
        for hz in RATES {
            let body = end(&floor_with(|_| ()), Command { right: 127, ..keys(127, buttons) }, hz, 2.0);
            assert!((body.velocity.length() - speed).abs() < 0.01 && body.feet.y.abs() < 1e-4, "{body:?}");
        }
    }
}

#[test]
fn steps_are_climbed_up_to_the_limit_and_no_higher() {
    for hz in RATES {
        assert!((end(&ledge(0.55), keys(127, Buttons::NONE), hz, 2.0).feet.y - 0.55).abs() < 1e-4);
        let stopped = end(&ledge(0.6), keys(127, Buttons::NONE), hz, 2.0).feet;
        assert!(
            stopped.y.abs() < 1e-4 && (stopped.z + 2.0 - MovementRules::default().radius_m).abs() < 0.01,
            "{stopped:?}"
        );
    }
}

#[test]
fn gentle_slopes_are_walked_and_steep_ones_are_not() {
    let slope = |height| {
        floor_with(|level| {
            _ = level.ramp(Vec3::new(-9.0, 0.0, -1.0), Vec3::new(9.0, height, -21.0), -Vec3::new(0.0, 0.0, 1.0))
        })
    };
    for hz in RATES {
        let path = hold(&slope(19.0), Body::at(Vec3::ZERO), keys(127, Buttons::NONE), hz, 2.0);
        assert!(path.iter().all(|body| body.grounded) && path.last().unwrap().feet.y > 8.0);
        assert!(end(&slope(35.0), keys(127, Buttons::NONE), hz, 2.0).feet.y < 0.1);
    }
}

#[test]
fn a_jump_is_as_high_at_every_tick_rate_and_needs_a_new_press() {
    for hz in RATES {
        let path = hold(&floor_with(|_| ()), Body::at(Vec3::ZERO), keys(0, Buttons::JUMP), hz, 1.0);
        let top = path.iter().map(|body| body.feet.y).fold(0.0, f32::at_least);
        assert!((top - 0.9).abs() < 0.01 && path.last().unwrap().grounded, "{top} at {hz} Hz");
    }
}

#[test]
fn a_low_roof_admits_only_the_crouched_and_keeps_them_down() {
    let level =
        floor_with(|level| _ = level.block(Vec3::new(-9.0, 1.4, -2.0), Vec3::new(9.0, 2.0, -50.0), Surface::Solid));
    assert!(end(&level, keys(127, Buttons::NONE), 128, 3.0).feet.z > -2.0);
    let inside = end(&level, keys(127, Buttons::CROUCH), 128, 3.0);
    assert!(inside.feet.z < -4.0);
    assert!(
        hold(&level, inside, keys(0, Buttons::JUMP), 128, 1.0).iter().all(|body| body.feet.y + body.height() <= 1.4)
    );
}

#[test]
fn the_opposite_key_stops_sooner_than_letting_go() {
    let level = floor_with(|_| ());
    let running = end(&level, keys(127, Buttons::NONE), 128, 1.0);
    let ticks_to_slow = |forward| {
        hold(&level, running, keys(forward, Buttons::NONE), 128, 1.0)
            .iter()
            .position(|body| body.velocity.length() < 3.8)
    };
    assert!(ticks_to_slow(-127).unwrap() * 2 <= ticks_to_slow(0).unwrap());
}

#[test]
fn a_long_fall_ends_on_a_sheet() {
    let mut sheet = LevelBuilder::new("sheet");
    sheet.triangle([[-9.0, 0.0, -9.0], [9.0, 0.0, -9.0], [0.0, 0.0, 9.0]].map(Vec3::from), Surface::Solid);
    let sheet = sheet.build().unwrap();
    for hz in RATES {
        let path = hold(&sheet, Body::at(Vec3::UP * 300.0), Command::default(), hz, 9.0);
        assert!(path.last().unwrap().grounded && path.last().unwrap().feet.y.abs() < 1e-4);
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn nobody_leaves_a_cluttered_room_and_the_cache_changes_nothing(seed: u64, hz in 20u32..=128) {
        let mut draws = Seed::from_number(seed).stream();
        let mut room = LevelBuilder::new("room");
        room.block(Vec3::new(-6.0, 0.0, -6.0), Vec3::new(6.0, 6.0, 6.0), Surface::Solid);
        for _ in 0..40 {
            let mut point = |size: f32| Vec3::new(draws.between(-size, size), draws.between(0.0, size / 2.0), draws.between(-size, size));
            let centre = point(5.0);
            let corners = [centre + point(2.0), centre - point(2.0), centre + point(2.0)];
            room.triangle(corners, Surface::Solid);
        }
        let level = room.build().unwrap();
        let rules = MovementRules::default();
        let mut context = MoveContext { level: &level, rules: &rules, nearby: &mut Nearby::default() };
        let mut body = Body::at(Vec3::UP * 4.1);
        prop_assume!(context.wall(body.feet, body.height()).is_none());
        let mut command = Command::default();
        for _ in 0..1500 {
            if draws.chance(0.1) {
                let buttons = [Buttons::NONE, Buttons::JUMP, Buttons::CROUCH][draws.below(3)];
                command = Command { look: Look::from(Angles::new(draws.between(-180.0, 180.0), 0.0)), ..keys(127, buttons) };
            }
            let mut uncached = body;
            MoveContext { level: &level, rules: &rules, nearby: &mut Nearby::default() }.step(&mut uncached, &command, 1.0, 1.0 / hz as f32);
            context.step(&mut body, &command, 1.0, 1.0 / hz as f32);
            prop_assert_eq!(uncached, body);
            prop_assert!(body.feet.x.abs() < 5.7 && body.feet.z.abs() < 5.7 && body.feet.y > -0.01, "{:?}", body);
            prop_assert!(context.wall(body.feet, body.height()).is_none());
        }
    }
}

proptest! {
    #[test]
    fn on_open_ground_a_body_stays_within_its_reach(
        seed: u64,
        hz in 20u32..=128,
        lookahead_s in 0.03f32..0.5,
        change_chance in prop_oneof![Just(0.02), Just(0.3)],
    ) {
        let level = floor_with(|_| ());
        let rules = MovementRules::default();
        let tick_s = 1.0 / hz as f32;
        // The error that `Reach` documents: from its few pieces, and from ticks in which the speed changes much.
        let tolerance_m = 0.02 + 0.5 * rules.acceleration_mps2 * tick_s * tick_s;
        let mut context = MoveContext { level: &level, rules: &rules, nearby: &mut Nearby::default() };
        let mut draws = Seed::from_number(seed).stream();
        let mut body = if draws.chance(0.3) { Body { feet: Vec3::UP * 10.0, ..Body::default() } } else { Body::at(Vec3::ZERO) };
        let mut command = Command::default();
        let mut path = Vec::new();
        for _ in 0..4 * hz {
            if draws.chance(change_chance) {
                let buttons = [Buttons::NONE, Buttons::JUMP, Buttons::CROUCH, Buttons::WALK][draws.below(4)];
                // The box is tightest along the axes.
                let yaw = if draws.chance(0.5) { 90.0 * draws.below(4) as f32 } else { draws.between(-180.0, 180.0) };
                let forward = if draws.chance(0.8) { 127 } else { 0 };
                command = Command { look: Look::from(Angles::new(yaw, 0.0)), ..keys(forward, buttons) };
            }
            path.push(body);
            context.step(&mut body, &command, 1.0, tick_s);
        }
        let ticks = (lookahead_s * hz as f32).ceil() as usize;
        for stretch in path.windows(ticks + 1) {
            let start = &stretch[0];
            let reach = Reach::of(start, &rules, tick_s, ticks as f32 * tick_s);
            for later in stretch {
                let offset = later.feet - start.feet;
                let outside_m = offset.distance(offset.max(reach.least).min(reach.most));
                prop_assert!(outside_m <= tolerance_m, "{outside_m} m outside {reach:?}, from {start:?}");
            }
        }
    }
}
