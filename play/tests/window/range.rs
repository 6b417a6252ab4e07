//! The practice range: sprays against its wall, and weapon files that change.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use boresight_client::{Angles, Vec3, Weapon};
use boresight_replay::Event;

use crate::screen::{SIZE, Screen};

const EYE: Vec3 = Vec3::new(0.0, 1.66, 0.0);
const FOV_DEG: f32 = 20.0;
/// A look is sent in steps of 0.0055°.
const TOLERANCE_DEG: f32 = 0.02;

/// A built-in weapon without what is left to chance, so that two of its sprays can be compared shot by shot.
fn save_steady(path: &Path, builtin: &str) {
    let mut spec = Weapon::from_toml(boresight_shared::weapon::builtin_text(builtin).unwrap()).unwrap().spec().clone();
    spec.name = "gun".into();
    spec.spread = Default::default();
    if let Some(spiral) = &mut spec.spiral {
        spiral.jitter_deg = [0.0; 2];
    }
    if let Some(curves) = &mut spec.curves {
        curves.spread_deg = Default::default();
    }
    std::fs::write(path, Weapon::new(spec).unwrap().to_toml()).unwrap();
}

/// One magazine, as `boresight weapon pattern` has it.
fn pattern(path: &Path) -> Vec<Angles> {
    let name = format!("boresight{}", std::env::consts::EXE_SUFFIX);
    let mut command = Command::new(Path::new(env!("CARGO_BIN_EXE_boresight-play")).with_file_name(name));
    command.args(["weapon", "pattern", "--groups", "1", "--aim", "hip", "--csv"]).arg(path);
    let csv = String::from_utf8(command.output().expect("the boresight command is built").stdout).unwrap();
    let rows = csv.lines().skip(1).map(|row| numbers(row, ','));
    rows.map(|row| Angles::new(row[2], row[3])).collect()
}

fn numbers(text: &str, separator: char) -> Vec<f32> {
    text.split(separator).map(|number| number.parse().unwrap()).collect()
}

/// Holds the trigger for a magazine, and checks the holes in the wall against `pattern`.
fn assert_sprays(screen: &Screen, pattern: &[Angles]) {
    screen.act("mousedown 1");
    let holes: Vec<_> = pattern.iter().map(|_| numbers(&screen.wait_for("hole"), ' ')).collect();
    screen.act("mouseup 1");
    assert!(holes.iter().all(|hole| (hole[2] + 10.0).abs() < 1e-3), "{holes:?}");
    let holes: Vec<_> = holes.iter().map(|hole| Angles::towards(Vec3::new(hole[0], hole[1], hole[2]) - EYE)).collect();
    let errors = holes.iter().zip(pattern).map(|(&hole, &shot)| ((hole - holes[0]) - (shot - pattern[0])).size());
    let worst_deg = errors.fold(0.0, f32::max);
    let size_deg = pattern.iter().map(|shot| shot.size()).fold(0.0, f32::max);
    println!("{} shots that reach {size_deg:.2}°: the worst is {worst_deg:.4}° from the pattern", pattern.len());
    assert!(worst_deg < TOLERANCE_DEG && size_deg > 1.0, "{holes:?}");
}

fn is_hole_at(pixel: &dyn Fn(usize, usize) -> [u8; 3], shot: Angles) -> bool {
    let direction = shot.direction();
    let scale = SIZE[1] as f32 / 2.0 / (FOV_DEG / 2.0).to_radians().tan() / -direction.z;
    let x = SIZE[0] as f32 / 2.0 + direction.x * scale;
    let y = SIZE[1] as f32 / 2.0 - direction.y * scale;
    pixel(x as usize, y as usize).iter().all(|&part| part < 40)
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn sprays_have_the_plotted_shape_as_the_file_is_saved_broken_and_mended() {
    let folder = tempfile::tempdir().unwrap();
    let gun = folder.path().join("gun.toml");
    let replays = folder.path().join("replays");
    save_steady(&gun, "spiral");
    let paths = ["--weapon", gun.to_str().unwrap(), "--replays", replays.to_str().unwrap()];
    let screen = Screen::play(&[&["--range", "--fov", &FOV_DEG.to_string()][..], &paths].concat());

    let spiral = pattern(&gun);
    assert_sprays(&screen, &spiral);
    screen.wait_to_show("the spiral's holes, and not their mirror image", |pixel| {
        let count = |side: f32| {
            spiral.iter().filter(|shot| is_hole_at(pixel, Angles::new(shot.yaw * side, shot.pitch))).count()
        };
        // The crosshair covers a few.
        count(1.0) * 10 >= spiral.len() * 8 && count(-1.0) * 2 < spiral.len()
    });

    save_steady(&gun, "carbine");
    let saved = Instant::now();
    screen.wait_for("changed gun");
    println!("the saved weapon was in hand after {:?}", saved.elapsed());
    let carbine = pattern(&gun);

    std::fs::write(&gun, "name = 'gun'\n[fire]\ntime_s = fast").unwrap();
    assert!(screen.wait_for("problem").contains("gun.toml: line 3"));
    screen.wait_to_show("the error", |pixel| matches!(pixel(SIZE[0] - 25, 45), [90..=140, ..=60, ..=60]));
    assert_sprays(&screen, &carbine);

    save_steady(&gun, "carbine");
    screen.wait_for("problem over");
    screen.quit();
    let frames = crate::verified_replay(&replays);
    let events = frames.iter().flat_map(|frame| &frame.events);
    assert_eq!(events.filter(|event| matches!(event, Event::WeaponChanged(..))).count(), 1);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn aim_assist_turns_a_miss_into_a_hit_once_it_is_switched_on() {
    let screen = Screen::play(&["--range", "--assist", "--weapon", "carbine"]);
    // 35.4° to the right and 2.6° down: 2.6° beside the middle of the target at 10 m.
    screen.act("key F2 F3 F4 F5 F6 F7 F8 mousemove_relative 805 60 sleep 1 click 1");
    assert_eq!(screen.wait_for_either("hole", "hit"), "hole");
    screen.act("key F2 sleep 2 click 1");
    assert_eq!(screen.wait_for_either("hole", "hit"), "hit");
    screen.quit();
}
