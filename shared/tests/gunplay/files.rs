//! Weapon files: what they mean, that they survive writing, and what a bad one is told.

use boresight_shared::ids::BodyPart;
use boresight_shared::weapon::{Weapon, builtin, builtin_text};

use crate::shooter::{weapon, weapon_text};

pub const FORMAT_1: &str = include_str!("format-1.toml");

#[test]
fn a_file_in_format_1_still_reads() {
    let weapon = Weapon::from_toml(FORMAT_1).unwrap();
    assert_eq!((weapon.name(), weapon.magazine(), weapon.pellets(), weapon.is_automatic()), ("fixture", 6, 3, false));
    assert_eq!((weapon.ray_range_m(), weapon.projectile().map(|it| it.speed_mps)), (Some(25.0), Some(400.0)));
    assert_eq!(
        [0.0, 10.0, 20.0, 99.0].map(|range_m| weapon.damage_at(range_m, BodyPart::Torso)),
        [40.0, 40.0, 30.0, 20.0]
    );
    assert_eq!(BodyPart::ALL.map(|part| weapon.damage_at(5.0, part)), [80.0, 40.0, 30.0, 20.0]);
}

#[test]
fn a_weapon_is_hitscan_unless_it_has_a_projectile() {
    assert_eq!(weapon(0.1, "").ray_range_m(), Some(1000.0));
    assert_eq!(weapon(0.1, "[projectile]\nspeed_mps = 50").ray_range_m(), None);
}

#[test]
fn the_arsenal_begins_with_the_rifle_and_the_marksman_and_is_filed_by_name() {
    let arsenal = builtin();
    assert_eq!([arsenal[0].name(), arsenal[1].name()], ["rifle", "marksman"]);
    for weapon in arsenal {
        assert_eq!(Weapon::from_toml(builtin_text(weapon.name()).unwrap()).unwrap(), weapon);
    }
}

#[test]
fn every_weapon_survives_being_written() {
    let keyframes: Vec<_> = (1..40).map(|shot| format!("[{shot}, 0.{shot}]")).collect();
    let long_curves = weapon(0.1, &format!("[curves]\npitch_deg = [{}]", keyframes.join(",")));
    for weapon in builtin().into_iter().chain([Weapon::from_toml(FORMAT_1).unwrap(), long_curves]) {
        let text = weapon.to_toml();
        assert!(text.lines().all(|line| line.len() < 140), "{text}");
        assert_eq!(Weapon::from_toml(&text).unwrap(), weapon);
    }
}

#[test]
fn a_bad_value_gets_its_line_and_its_cause() {
    // The line to blame is the last of each.
    for (tables, cause) in [
        ("pelets = 2", "unknown field `pelets`"),
        ("pellets = 33", "`fire.pellets` is 33, but must be from 1 to 32"),
        ("mode = 'laser'", "unknown mode \"laser\""),
        ("mode = 'burst'", "needs `burst_shots`"),
        ("rechamber_s = 1", "needs mode = \"bolt\""),
        ("reset_s = 0.05", "must be longer than `time_s`"),
        ("[ammo]\nreload_s = 1\nmagazine = 0", "`ammo.magazine` is 0"),
        ("[spread]\nair_deg = nan", "`spread.air_deg` is NaN"),
        ("[spread.hip]\nleast_deg = 2\ngreatest_deg = 1", "must be from 2 to 90"),
        ("[kick.ads.view]\ncentre_dps2 = 1\nyaw_dps = [0, inf]", "`kick.ads.view.yaw_dps` is inf"),
        ("[kick.ads.view]\ncentre_dps2 = 1\nyaw_dps = [0, 1, 2]", "expected 2 numbers, found 3"),
        ("[curves]\npitch_deg = [1, 2]\nloop_start = 1\nloop_end = 3", "past the end of the curves at shot 2"),
        ("[curves]\npitch_deg = [1, 2]\nloop_end = 1\nloop_start = 2", "`curves.loop_start` is 2"),
        ("[curves]\npitch_deg = [1, nan]", "is NaN at shot 2"),
        ("[curves]\npitch_deg = [[3, 1], [2, 1]]", "out of order"),
        ("[curves]\npitch_deg = [[1, 1], 2]", "mixes plain values with keyframes"),
        ("[curves]\npitch_deg = ['up']", "a curve holds numbers"),
        ("[curves]\npitch_deg = [[1, 0,5]]", "a curve holds numbers"),
        ("[curves]\ncsv = 'spray.csv'", "must be self-contained"),
        (
            "[kick.hip]\nview = { yaw_dps = [0, 0], pitch_dps = [0, 0], centre_dps2 = 1400 }\n[curves]",
            "a second recoil model",
        ),
        ("[spiral]\nstart_deg = 1\ngrowth_deg = 1\ndirections = []", "must have 1 to 256 entries"),
        ("[projectile]\nspeed_mps = 9\nlifetime_s = 31", "`projectile.lifetime_s` is 31"),
    ] {
        let text = weapon_text(0.1, tables);
        let error = Weapon::from_toml(&text).expect_err(tables);
        assert!(error.cause.contains(cause) && error.line == Some(text.lines().count()), "{tables}: {error}");
    }
}

#[test]
fn a_name_must_be_short_and_printable() {
    for name in ["", "a\\nb", &"x".repeat(65)] {
        let error = Weapon::from_toml(&FORMAT_1.replace("fixture", name)).unwrap_err();
        assert!(error.to_string().starts_with("line 3: `name`"), "{error}");
    }
}

#[test]
fn a_newer_format_is_named_before_its_unknown_keys() {
    let error = Weapon::from_toml(&FORMAT_1.replace("format = 1", "format = 2\nlaser = true")).unwrap_err();
    assert_eq!(error.to_string(), "line 2: the weapon is in format 2, and this release reads up to format 1");
}
