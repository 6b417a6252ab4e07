//! How bots play: what they reach, how they fight, and that they pass for people.

mod fill;
mod navigation;
pub mod survey;

use std::sync::Arc;

use boresight_audit::likeness::{Likeness, PEOPLE};
use boresight_client::{Buttons, Vec3};
use boresight_client_sim::bot::Spec;
use boresight_client_sim::human::Skill;
use boresight_content::weapon_files;
use boresight_replay::{Event, Frame, Shot};
use boresight_server::content::{Content, LevelBuilder, Rules, Sources, Surface, arena};
use boresight_shared::weapon::{self, Weapon};

use self::survey::{bots, data, level, survey};
use crate::stage::gun;

/// A walled yard with a pillar near each corner, at a tick rate that keeps tests quick.
fn yard(half_m: f32, weapon: Weapon, rules: &str) -> Content {
    let mut level = LevelBuilder::new("yard");
    level.block(Vec3::new(-half_m, -1.0, -half_m), Vec3::new(half_m, 0.0, half_m), Surface::Solid);
    for (x, z) in [(1.0, 1.0), (-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0)] {
        let corner = Vec3::new(x, 0.0, z) * half_m;
        let next = Vec3::new(z, 0.0, -x) * half_m;
        level.block(corner, next * 1.02 + Vec3::UP * 4.0, Surface::Solid).spawn(corner * 0.85, None);
        level.block(corner * 0.4, corner * 0.55 + Vec3::UP * 4.0, Surface::Solid);
    }
    let rules = Rules::from_toml(&format!("tick_rate = 32\n{rules}")).unwrap();
    Content::new(rules, vec![weapon], Arc::new(level.build().unwrap())).unwrap()
}

fn builtin(name: &str) -> Weapon {
    weapon::builtin().into_iter().find(|weapon| weapon.name() == name).unwrap()
}

fn shots_in(frame: &Frame) -> impl Iterator<Item = &Shot> {
    frame.events.iter().filter_map(|event| if let Event::Shot(shot) = event { Some(shot) } else { None })
}

fn assert_deadly(weapon: &Weapon) {
    for light in [false, true] {
        let kills = survey(yard(12.0, weapon.clone(), ""), bots(6, |spec| spec.light = light), 40, false, |_| ()).kills;
        assert!(
            kills.get(weapon.name()).is_some_and(|&kills| kills >= 3),
            "{}, light: {light}: {kills:?}",
            weapon.name()
        );
    }
}

#[test]
fn full_and_light_bots_kill_with_every_built_in_weapon_that_hurts() {
    for each in weapon::builtin().iter().filter(|weapon| !weapon.is_utility()) {
        assert_deadly(each);
    }
}

#[test]
#[ignore = "needs the real data"]
fn real_imported_weapons_kill_too() {
    let mut open = vec![data("weapon-files")];
    let mut tried = 0;
    while let Some(path) = open.pop() {
        if path.is_dir() {
            open.extend(std::fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if let Ok(loaded) = weapon_files::load_weapon(&path) {
            let spec = loaded.weapon.spec();
            if spec.damage.near > 0.0 || spec.projectile.is_some_and(|projectile| projectile.blast.is_some()) {
                assert_deadly(&loaded.weapon);
                tried += 1;
            }
        }
    }
    assert!(tried >= 18, "{tried}");
    for table in ["ak47.csv", "negev.csv"] {
        let import = format!("weapon import {table} --columns pitch,yaw --up negative --left positive");
        assert_deadly(&Weapon::from_toml(&crate::command::printed_in(&data("spray-tables"), &import)).unwrap());
    }
}

#[test]
fn professionals_hit_more_than_novices() {
    let hit_share = |skill| {
        survey(yard(14.0, builtin("rifle"), ""), bots(6, |spec| spec.skill = skill), 360, false, |_| ()).hit_share
    };
    let novice = hit_share(Skill::NOVICE);
    let professional = hit_share(Skill::PROFESSIONAL);
    assert!(novice > 0.1 && professional > 1.25 * novice, "{novice} {professional}");
}

#[test]
fn slow_arcing_projectiles_are_led_and_lofted() {
    // At 12 m it falls by 2 m, and a runner gains 2 m on it, so a shot straight at the chest never hits.
    let bow = gun(
        "fire = { time_s = 0.2 }\nammo = { magazine = 999, reload_s = 1 }\ndamage = { near = 1 }\nprojectile = { speed_mps = 30, gravity_mps2 = 25 }",
    );
    let mut shots = 0;
    let mut hits = 0;
    survey(yard(14.0, bow, "health = 60000"), bots(4, |spec| spec.skill = Skill::PROFESSIONAL), 90, false, |frame| {
        shots += shots_in(frame).count();
        hits += frame.events.iter().filter(|event| matches!(event, Event::Hit(_))).count();
    });
    assert!(shots > 300 && hits * 8 > shots, "{hits} of {shots}");
}

#[test]
fn bots_fire_in_bursts_strafe_and_slow_down_for_their_shots() {
    let mut frames = Vec::new();
    let mut speeds = [Vec::new(), Vec::new()];
    let duel = bots(2, |spec| spec.skill = Skill::PROFESSIONAL);
    survey(yard(14.0, builtin("carbine"), "health = 60000"), duel, 150, false, |frame| frames.push(frame.clone()));
    let mut bursts = 0;
    let mut sideways = 0;
    for pair in frames.windows(2) {
        for (before, after) in pair[0].commands.iter().zip(&pair[1].commands) {
            let feet = |frame: &Frame| frame.poses.get(after.player).unwrap().shown().feet;
            let buttons = after.command.buttons;
            let speed_mps = feet(&pair[0]).distance(feet(&pair[1])) * 32.0;
            bursts += u32::from(buttons.has(Buttons::FIRE) && !before.command.buttons.has(Buttons::FIRE));
            sideways += u32::from(buttons.has(Buttons::AIM) && after.command.right * before.command.right.signum() < 0);
            if buttons.has(Buttons::AIM) {
                speeds[usize::from(buttons.has(Buttons::FIRE))].push(speed_mps);
            }
        }
    }
    let shots_a_burst = frames.iter().flat_map(shots_in).count() as f32 / bursts as f32;
    assert!((3.0..15.0).contains(&shots_a_burst) && sideways > 20, "{shots_a_burst} {sideways}");
    let [aiming, firing] = speeds.map(|speeds| speeds.iter().sum::<f32>() / speeds.len() as f32);
    assert!(firing < 0.7 * aiming, "{firing} m/s while firing, {aiming} between");
}

#[test]
fn full_bots_take_no_notice_of_enemies_that_they_cannot_see() {
    let mut level = LevelBuilder::new("two rooms");
    level.block(Vec3::new(-8.0, -1.0, -8.0), Vec3::new(8.0, 0.0, 8.0), Surface::Solid);
    level.block(Vec3::new(-0.1, 0.0, -20.0), Vec3::new(0.1, 9.0, 20.0), Surface::Thin);
    level.spawn(Vec3::new(-4.0, 0.0, 0.0), None).spawn(Vec3::new(4.0, 0.0, 0.0), None);
    let rules = Rules::from_toml("tick_rate = 32\nfixed_spawns = true\nnetcode.culling = false").unwrap();
    let content = Content::new(rules, vec![builtin("rifle")], Arc::new(level.build().unwrap())).unwrap();
    let survey = survey(content, bots(2, |_| ()), 60, false, |_| ());
    assert!(survey.shots_per_s == 0.0 && survey.coverage > 0.5, "{survey:?}");
}

#[test]
fn light_bots_keep_their_pace_of_fire() {
    let content = Sources::default().load(|rules| rules.tick_rate = 32.try_into().unwrap()).unwrap();
    let survey = survey(content, bots(10, |spec| spec.light = true), 60, false, |_| ());
    assert!((2.6..3.5).contains(&survey.shots_per_s) && survey.kills.values().sum::<u32>() > 20, "{survey:?}");
}

#[test]
fn on_the_arena_bots_cover_the_floor_and_aim_like_people() {
    let content = Content::with_builtin_weapons(
        Rules::from_toml("tick_rate = 64\n[[loadout]]\nname = 'a'\nweapons = ['rifle']").unwrap(),
        Arc::new(arena()),
    );
    assert_done(content.unwrap(), bots(10, |_| ()));
}

fn assert_done(content: Content, bots: Vec<Spec>) {
    let name = content.level().name().to_owned();
    let survey = survey(content, bots, 600, true, |_| ());
    assert!(survey.coverage >= 0.9 && survey.stuck_share < 0.01, "{name}: {survey:?}");
    let outside: Vec<_> = survey.likeness.iter().flat_map(|bot| bot.outside(&PEOPLE)).collect();
    assert_eq!(outside, [""; 0], "{name}: {:?}", Likeness::ranges(&survey.likeness));
}

#[test]
#[ignore = "needs the real data"]
fn real_levels_are_covered_too() {
    for name in ["dungeon.obj", "zdm2.glb"] {
        assert_done(level(name), bots(10, |_| ()));
    }
}

#[test]
#[ignore = "needs the real data"]
fn real_crowd_fires_three_shots_a_second_and_hits_with_a_fifth() {
    let survey = survey(level("zdm2.glb"), bots(64, |_| ()), 20, false, |_| ());
    assert!((2.6..3.6).contains(&survey.shots_per_s) && survey.hit_share >= 0.2, "{survey:?}");
}
#[test]
fn bots_reload_behind_cover() {
    let slow = gun("fire = { time_s = 0.1 }\nammo = { magazine = 5, reload_s = 2.5 }\ndamage = { near = 1 }");
    let content = yard(9.0, slow, "health = 60000");
    let level = content.level().clone();
    let mut emptied = Vec::new();
    let mut hidden = 0;
    let mut reloads = 0;
    survey(content, bots(2, |spec| spec.skill = Skill::PROFESSIONAL), 150, false, |frame| {
        emptied.extend(shots_in(frame).filter(|shot| shot.number % 5 == 4).map(|_| frame.tick + 48));
        if emptied.contains(&frame.tick) {
            let eyes: Vec<_> = frame.poses.iter().map(|(_, pose)| pose.shown().eye()).collect();
            reloads += 1;
            hidden += u32::from(!level.in_sight(eyes[0], eyes[1]));
        }
    });
    assert!(reloads > 20 && hidden * 2 > reloads, "hidden in {hidden} of {reloads} reloads");
}
