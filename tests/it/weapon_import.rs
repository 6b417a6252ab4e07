//! Reading weapons from Call of Duty files, spray tables, curve files and folders.

use boresight_content::weapon_files::{load_folder, load_weapon};
use boresight_shared::ids::BodyPart;
use boresight_shared::math::Limit;
use boresight_shared::weapon::{FireMode, Weapon};
use proptest::prelude::*;
use tempfile::TempDir;

use crate::weapon_workbench::{assert_refused, assert_same_hits, pattern, printed, real_data, records, weapon};

const COD: &str = "WEAPONFILE\\displayName\\two\r\nlines\\weaponType\\bullet\\FIRETIME\\.08s\\fireTime\\9\
    \\fireType\\3-Round Burst\\clipSize\\24\\maxAmmo\\4\\ammoCountClipRelative\\1\\reloadTime\\2 \\damage\\35\
    \\minDamage\\20\\maxDamageRange\\1000\\minDamageRange\\500\\locHead\\\\adsViewKickPitchMin\\50\
    \\adsViewKickPitchMax\\-10\\adsViewKickCenterSpeed\\1500\\adsGunKickPitchMin\\-30\\adsGunKickPitchMax\\-20\
    \\adsGunKickAccel\\400\\adsGunKickReducedKickBullets\\2\\adsGunKickReducedKickPercent\\75\\fireDelay\\0.2";
const TURRET: &str = "WEAPONFILE\\weaponClass\\turret\\weaponType\\bullet\\fireTime\\0.05";
const SPRAY: [[f32; 2]; 4] = [[0.0, 0.25], [0.5, 1.0], [-0.5, 2.5], [-1.25, 2.0]];
const SIGNS: &str = "--up positive --left positive";

fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = dir.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    dir
}

/// Imports a table, and fires one magazine of the result.
#[track_caller]
fn spray_of(table: &[u8], flags: &str) -> Vec<[f32; 2]> {
    let dir = folder(&[("spray.csv", table)]);
    std::fs::write(dir.path().join("spray.toml"), printed(dir.path(), &format!("import spray.csv {flags}"))).unwrap();
    let magazine = load_weapon(&dir.path().join("spray.toml")).unwrap().weapon.magazine();
    pattern(dir.path(), &format!("spray.toml --groups 1 --shots {magazine}"))
}

#[test]
fn a_call_of_duty_file_reads_as_the_game_reads_it() {
    let dir = folder(&[("test_mp", &[COD.as_bytes(), b"\\author\\Andr\xE9"].concat())]);
    let output = weapon(dir.path(), "import test_mp");
    let imported = Weapon::from_toml(&String::from_utf8(output.stdout).unwrap()).unwrap();
    let spec = imported.spec();
    let kick = imported.spec().kick.unwrap();
    assert_eq!((imported.name(), spec.fire.time_s, spec.fire.burst_shots), ("test_mp", 0.08, Some(3)));
    assert_eq!((spec.ammo.magazine, spec.ammo.reserve, spec.ammo.reload_s), (24, Some(96), 2.0));
    assert_eq!([25.3, 25.5].map(|range_m| imported.damage_at(range_m, BodyPart::Head)), [35.0, 20.0]);
    assert_eq!((kick.ads.view.unwrap().pitch_dps, kick.ads.scale(1), kick.hip.view), ([50.0, -10.0], 0.75, None));
    assert_eq!((kick.ads.gun.unwrap().pitch_dps, kick.ads.gun.unwrap().pitch_max_deg), ([30.0, 20.0], None));

    let notes = String::from_utf8(output.stderr).unwrap();
    for note in
        ["\"s\" was dropped", "ignored fireDelay 0.2", "ignored 2 more keys", "guessed 1 for the missing locHead"]
    {
        assert!(notes.contains(note), "{notes}");
    }
    assert_eq!(pattern(dir.path(), "test_mp --groups 2").len(), 48);
}

#[test]
fn a_file_that_is_no_usable_weapon_is_told_why() {
    let nan = COD.replace(".08s", "NaN");
    let negative = COD.replace("\\24", "\\-24");
    for (bytes, message) in [
        (TURRET.as_bytes(), "file: this is a turret, not a hand weapon"),
        (b"WEAPONFILE\\weaponType\\binoculars", "not a hand weapon"),
        (b"WEAPONFILE\\displayN", "cut short"),
        (nan.as_bytes(), "file: line 2: `fireTime` is \"NaN\""),
        (negative.as_bytes(), "file: line 2: `clipSize` is \"-24\""),
        (b"name = 'x'\n[fire]\ntim_s = 1", "file: line 3: unknown field `tim_s`"),
        (b"0,0\n1,0", "`boresight weapon import` makes a weapon of a spray table"),
        (b"PK\x03\x04\0\0sheet", "is not text"),
        (b"\r\n", "is empty"),
        (&vec![b'#'; 2 << 20], "larger than the limit"),
    ] {
        assert_refused(folder(&[("file", bytes)]).path(), "show file", message);
    }
}

#[test]
fn a_spray_table_fires_that_very_spray_however_it_is_written() {
    let utf16: Vec<_> =
        "\u{FEFF}Y\tX\r\n.25\t0\r\n1\t.5\r\n2.5\t-.5\r\n2\t-1.25".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for table in [
        "yaw,pitch\n0,0.25\n0.5,1\n-0.5,2.5\n-1.25,2\n".as_bytes(),
        "\u{FEFF}sep=;\r\nSpray, 2nd try;;\r\n\r\nPitch (°);YAW;\r\n0,25;0;\r\n1;0,5;\r\n;;\r\n2,5;−0,5;\r\n2°;-1,25;"
            .as_bytes(),
        b"shot,yaw_deg,pitch_deg,note\n2, 0.5, 1,\n1,0,\"0,25\",first\n4,-1.25,2e0\n3,-0.5,+2.5\n",
        b"# yaw_deg,pitch_deg\n0,0.25\n# the climb\n0.5,1\n-0.5,2.5\n-1.25,2\n",
        b"yaw   pitch\n0     0.25\n0.5   1\n-0.5  2.5\n-1.25 2\n",
        &utf16,
    ] {
        assert_same_hits(&spray_of(table, &format!("{SIGNS} --values cumulative")), &SPRAY, 1e-4);
    }
    for (table, flags) in [
        (
            "-0.25,0\n-1,-0.5\n-2.5,0.5\n-2,1.25",
            "--columns pitch,yaw --up negative --left negative --values cumulative",
        ),
        ("0,0.25\n0.5,0.75\n-1,1.5\n-0.75,-0.5", "--columns yaw,pitch --up positive --left positive --values per-shot"),
    ] {
        assert_same_hits(&spray_of(table.as_bytes(), flags), &SPRAY, 1e-4);
    }
    assert_same_hits(
        &spray_of(b"pitch\n1\n2\n3", "--up positive --values kicks"),
        &[[0.0, 0.0], [0.0, 1.0], [0.0, 3.0]],
        1e-4,
    );
}

#[test]
fn what_a_table_is_measured_from_is_guessed_only_where_it_is_plain() {
    let climb = [0, 1, 3, 5, 7, 8, 9, 9, 9, 9, 9, 9].map(|pitch| [0.0, pitch as f32]);
    for table in ["pitch\n0\n1\n3\n5\n7\n8\n9\n9\n9\n9\n9\n9", "pitch\n0\n1\n2\n2\n2\n1\n1\n0\n0\n0\n0\n0"] {
        assert_same_hits(&spray_of(table.as_bytes(), "--up positive"), &climb, 1e-4);
    }
    assert_refused(folder(&[("a.csv", b"pitch\n1\n2\n3")]).path(), "import a.csv --up positive", "--values");
}

#[test]
fn a_direction_is_asked_for_and_a_bad_row_is_named() {
    let long = format!("yaw,pitch\n{}", "0,0\n".repeat(2001));
    for (table, flags, message) in [
        ("0,0\n1,1", "", "--columns"),
        ("yaw,pitch\n0,0\n1,1", "--left positive", "--up positive|negative"),
        ("yaw,pitch\n0,0\n1,1", "--up positive", "--left positive|negative"),
        ("yaw,pitch\n0,0\nnan,1", SIGNS, "a.csv: line 3: the yaw is \"nan\""),
        ("yaw,pitch\n0,0\n#DIV/0!,1", SIGNS, "line 3: the yaw is \"#DIV/0!\""),
        ("yaw,pitch\n0,0\n\n1,", SIGNS, "line 4: the pitch is missing"),
        ("yaw,pitch\n0,0\n1,400", SIGNS, "line 3: the pitch is \"400\""),
        ("yaw,pitch\n0,0\n0,5,1,5", SIGNS, "line 3: the row has 4 cells for 2 columns"),
        ("shot,yaw,pitch\n1,0,0\n3,1,1", SIGNS, "line 3: shot 3 follows shot 1"),
        ("yaw,pitch\n", SIGNS, "has no rows of numbers"),
        (&long, SIGNS, "limit of 2000 rows"),
    ] {
        assert_refused(folder(&[("a.csv", table.as_bytes())]).path(), &format!("import a.csv {flags}"), message);
    }
}

#[test]
fn curves_from_a_csv_file_are_inlined() {
    let file = b"name = 'a'\nfire.time_s = 0.1\nammo = { magazine = 4, reload_s = 1 }\ndamage.near = 9\n\
        [curves]\ncsv = 'tables/a.csv'\nloop_start = 1\nloop_end = 3";
    let dir = folder(&[("guns/a.toml", file), ("guns/tables/a.csv", b"Shot;Pitch;Yaw\n1;1;0,5\n2;;0\n3;3;0")]);
    let hits = [[0.0, 0.0], [0.5, 1.0], [0.5, 3.0], [0.5, 6.0]];
    assert_same_hits(&pattern(dir.path(), "guns/a.toml --groups 1"), &hits, 1e-4);
    assert!(Weapon::from_toml(&printed(dir.path(), "import guns/a.toml")).is_ok());

    std::fs::write(dir.path().join("guns/tables/a.csv"), "pitch\n1\nup").unwrap();
    assert_refused(dir.path(), "show guns/a.toml", "a.toml: line 6: `curves.csv` cannot be used");
    assert_refused(dir.path(), "show guns/a.toml", "a.csv: line 3: the pitch is \"up\"");
}

#[test]
fn a_folder_gives_its_weapons_and_passes_over_the_rest() {
    let pistol = printed(".".as_ref(), "import pistol");
    let cod = COD.as_bytes();
    let pistol = pistol.as_bytes();
    let clutter: [(&str, &[u8]); 4] =
        [("README.md", b"Guns"), ("mp/turret_mp", TURRET.as_bytes()), (".git/x.toml", b"?"), ("mp/b_mp.bak", cod)];
    let dir = folder(&[&[("a.TOML", pistol), ("mp/b_mp", cod)], &clutter[..]].concat());
    let names: Vec<_> = load_folder(dir.path()).unwrap().iter().map(|it| it.weapon.name().to_owned()).collect();
    assert_eq!(names, ["pistol", "b_mp"]);

    let refusal = |files: &[(&str, &[u8])]| load_folder(folder(files).path()).unwrap_err().to_string();
    assert!(refusal(&clutter).contains("holds no weapon"));
    assert!(
        refusal(&[("a.toml", pistol), ("b.toml", pistol)]).contains("b.toml: the name \"pistol\" is already taken")
    );
    assert!(refusal(&[("a.toml", pistol), ("b.toml", b"\nnme = 1")]).contains("b.toml: line 2"));
}

proptest! {
    #[test]
    fn any_sizes_in_a_call_of_duty_file_give_a_weapon(
        kind in "bullet|projectile|grenade",
        fields in proptest::collection::vec((
            "fireTime|clipSize|maxAmmo|shotCount|boltAction|rechamberTime|segmentedReload|reloadTime|reloadAmmoAdd|\
             minDamage|m(ax|in)DamageRange|hipSpread(StandMin|DuckedMin|Max|MoveAdd)|adsIdle(Amount|Speed)|\
             projectile(Speed|Lifetime)|fuseTime|explosionRadius|(adsM|m)oveSpeedScale|adsGunKick(YawMin|SpeedMax)",
            "0|0?\\.[0-9]{1,9}|[0-9]{1,12}(\\.[0-9])?[d-z ]?|none",
        ), 0..30),
    ) {
        let fields: String = fields.iter().map(|(key, value)| format!("\\{key}\\{value}")).collect();
        let dir = folder(&[("a", format!("WEAPONFILE\\damage\\1\\weaponType\\{kind}{fields}").as_bytes())]);
        let weapon = load_weapon(&dir.path().join("a")).unwrap().weapon;
        prop_assert_eq!(Weapon::from_toml(&weapon.to_toml()).unwrap(), weapon);
    }
}

#[test]
#[ignore = "reads real data"]
fn real_spray_tables_fire_their_sprays() {
    for name in ["ak47.csv", "negev.csv"] {
        let table = std::fs::read_to_string(real_data("spray-tables").join(name)).unwrap();
        let row = |line: &str| {
            line.split_once(',').map(|(down, left)| [left.parse().unwrap(), -down.parse::<f32>().unwrap()])
        };
        let expected: Vec<_> = table.lines().filter_map(row).collect();
        assert_same_hits(
            &spray_of(table.as_bytes(), "--columns pitch,yaw --up negative --left positive"),
            &expected,
            1e-4,
        );
    }
}

#[test]
#[ignore = "reads real data"]
fn real_call_of_duty_files_import_with_their_values() {
    let dir = real_data("weapon-files");
    let rows = records(&std::fs::read_to_string(dir.join("expected.csv")).unwrap());
    assert!(!rows.is_empty());
    for row in rows {
        let file = &row["file"];
        if row["weaponClass"] == "turret" {
            assert_refused(&dir, &format!("import {file}"), "turret");
            continue;
        }
        let imported = Weapon::from_toml(&printed(&dir, &format!("import {file}"))).unwrap();
        let modes: &[FireMode] = match (row["fireType"].as_str(), row["semiAuto"].as_str()) {
            ("3-Round Burst", _) => &[FireMode::Burst],
            ("Full Auto", _) | (_, "0") => &[FireMode::Automatic],
            _ => &[FireMode::Semi, FireMode::Bolt],
        };
        assert!(modes.contains(&imported.spec().fire.mode), "{file}");
        assert_eq!(imported.projectile().is_some(), row["weaponType"] != "bullet", "{file}");
        assert_eq!(imported.cover().surfaces > 0, !["", "none"].contains(&row["penetrateType"].as_str()), "{file}");
        let is_black_ops = row["pairs"] == "530";
        for (key, actual) in in_their_terms(&imported, is_black_ops) {
            let Ok(raw) = row[key].trim().trim_end_matches('d').parse::<f32>() else { continue };
            let expected = match key {
                "shotCount" => raw.at_least(1.0),
                "minDamageRange" => raw.at_least(row["maxDamageRange"].parse().unwrap()),
                "adsGunKickReducedKickPercent" if row["adsGunKickReducedKickBullets"] == "0" => 0.0,
                _ => raw,
            };
            assert!((actual - expected).abs() <= 1e-5 * expected.abs(), "{file}: {key} is {actual}, not {expected}");
        }
    }
}

/// A weapon's values under Call of Duty's keys and in its units. What the weapon lacks is zero.
fn in_their_terms(weapon: &Weapon, counts_magazines: bool) -> [(&'static str, f32); 21] {
    let spec = weapon.spec();
    let damage = spec.damage;
    let ads = spec.kick.unwrap_or_default().ads;
    let (yaw, pitch, centre) =
        ads.view.map_or(([0.0; 2], [0.0; 2], 0.0), |it| (it.yaw_dps, it.pitch_dps, it.centre_dps2));
    let magazine = f32::from(spec.ammo.magazine);
    [
        ("fireTime", spec.fire.time_s),
        ("clipSize", magazine),
        ("maxAmmo", spec.ammo.reserve.unwrap_or(0) as f32 / if counts_magazines { magazine } else { 1.0 }),
        ("reloadTime", spec.ammo.reload_s),
        ("damage", damage.near),
        ("minDamage", damage.far.unwrap_or(0.0)),
        ("maxDamageRange", damage.near_m / 0.0254),
        ("minDamageRange", damage.far_m.unwrap_or(0.0) / 0.0254),
        ("shotCount", spec.fire.pellets.into()),
        ("locHead", damage.head),
        ("hipSpreadStandMin", spec.spread.hip.least_deg),
        ("hipSpreadMax", spec.spread.hip.greatest_deg.unwrap_or(0.0)),
        ("adsViewKickPitchMin", pitch[0]),
        ("adsViewKickPitchMax", pitch[1]),
        ("adsViewKickYawMin", yaw[0]),
        ("adsViewKickYawMax", yaw[1]),
        ("adsViewKickCenterSpeed", centre),
        ("adsGunKickReducedKickBullets", ads.reduced.map_or(0.0, |it| it.shots.into())),
        ("adsGunKickReducedKickPercent", ads.reduced.map_or(0.0, |it| it.scale * 100.0)),
        ("adsIdleAmount", spec.sway.map_or(0.0, |it| it.amount_deg * 100.0)),
        ("projectileSpeed", spec.projectile.map_or(0.0, |it| it.speed_mps / 0.0254)),
    ]
}

/// What `weapon import` prints of a file, and what it says about it.
fn imported(name: &str, text: &str, flags: &str) -> (Weapon, String) {
    let output = weapon(folder(&[(name, text.as_bytes())]).path(), &format!("import {name} {flags}"));
    let said = String::from_utf8(output.stderr).unwrap();
    (Weapon::from_toml(&String::from_utf8(output.stdout).unwrap()).expect(&said), said)
}

#[test]
fn a_gdt_and_a_json_dump_give_the_same_weapon_as_the_raw_file() {
    let (raw, _) =
        imported("gun_mp", "WEAPONFILE\\damage\\33\\fireTime\\0.09\\clipSize\\25\\reloadTime\\2.2\\locHead\\1.5", "");
    let gdt = "{\r\n\t\"gun\" ( \"xmodel.gdf\" ) { \"damage\" \"1\" }\r\n\t\"gun_mp\" ( \"bulletweapon.gdf\" )\r\n\t{\r\n\
        \"damage\" \"33\" \"displayName\" \"{gun}\" \"fireTime\" \"0.09\" \"clipSize\" \"25\" \"reloadTime\" \"2.2\" \"locHead\" \"1.5\" }\r\n}";
    let mut factors = [1.0; 19];
    factors[2] = 1.5;
    let json = serde_json::json!({
        "szInternalName": "gun_mp", "damage": 33, "fireTime": 90, "clipSize": 25, "reloadTime": 2200, "locationDamageMultipliers": factors,
    });
    assert_eq!(imported("a.gdt", gdt, "").0.spec(), raw.spec());
    assert_eq!(imported("a.json", &json.to_string(), "").0.spec(), raw.spec());
    assert_refused(folder(&[("a.json", b"{ \"damage\": 3,\n")]).path(), "import a.json", "line 2");
}

#[test]
fn an_arming_distance_and_the_lack_of_sights_are_imported() {
    let text = "WEAPONFILE\\weaponType\\projectile\\damage\\50\\explosionRadius\\200\\projectileActivateDist\\400\\aimDownSight\\0";
    let (launcher, _) = imported("launcher_mp", text, "");
    assert_eq!((launcher.projectile().unwrap().arming_m, launcher.spec().handling.ads), (10.16, false));
}

#[test]
fn doubtful_input_gets_a_warning() {
    let table = "yaw,pitch\n0,0\n0.1,0.6\n0.2,1.5";
    let said = |columns| imported("a.csv", table, &format!("--columns {columns} --values cumulative {SIGNS}")).1;
    assert!(said("pitch,yaw").contains("though the header says yaw,pitch") && !said("yaw,pitch").contains("header"));

    let hip_alone = format!("name = 'a'\n{}spread.hip.least_deg = 3\n", crate::stage::LASER);
    let warns = |more| imported("a.toml", &format!("{hip_alone}{more}"), "").1.contains("`handling.ads = false`");
    assert_eq!(["", "handling.ads = false", "spread.ads.least_deg = 0"].map(warns), [true, false, false]);
    assert_refused(folder(&[("a.toml", "name =\u{a0}'a'".as_bytes())]).path(), "show a.toml", "no-break space");
}
