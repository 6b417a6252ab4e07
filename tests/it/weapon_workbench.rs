//! `boresight weapon list`, `show`, `pattern` and `trajectory`, and helpers for the other weapon tests.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use boresight_shared::math::Limit;
use serde_json::Value;

/// Runs `boresight weapon` in `dir`, with arguments that hold no spaces.
pub fn weapon(dir: &Path, arguments: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_boresight"));
    command.current_dir(dir).arg("weapon").args(arguments.split_whitespace()).output().unwrap()
}

#[track_caller]
pub fn printed(dir: &Path, arguments: &str) -> String {
    let output = weapon(dir, arguments);
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub fn assert_refused(dir: &Path, arguments: &str, message: &str) {
    let output = weapon(dir, arguments);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(stderr.contains(message), "{arguments}: {stderr}");
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{arguments}");
}

/// The rows of a CSV text, by the names in its header.
pub fn records(text: &str) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// The `[yaw, pitch]` of each hit that `weapon pattern` prints.
#[track_caller]
pub fn pattern(dir: &Path, arguments: &str) -> Vec<[f32; 2]> {
    let rows = records(&printed(dir, &format!("pattern {arguments} --csv")));
    rows.iter().map(|row| ["yaw_deg", "pitch_deg"].map(|key| row[key].parse().unwrap())).collect()
}

#[track_caller]
pub fn assert_same_hits(actual: &[[f32; 2]], expected: &[[f32; 2]], within_deg: f32) {
    assert_eq!(actual.len(), expected.len());
    for (index, (hit, wanted)) in actual.iter().zip(expected).enumerate() {
        let close = (hit[0] - wanted[0]).abs() < within_deg && (hit[1] - wanted[1]).abs() < within_deg;
        assert!(close, "hit {index} is at {hit:?}, not {wanted:?}");
    }
}

/// A folder of other people's data, which the ignored tests read.
pub fn real_data(folder: &str) -> PathBuf {
    let usual = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data");
    std::env::var_os("BORESIGHT_DATA").map_or_else(usual, PathBuf::from).join(folder)
}

fn here() -> &'static Path {
    Path::new(".")
}

pub fn builtin_names() -> Vec<String> {
    printed(here(), "list").lines().skip(1).map(|line| line.split(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn show_works_out_kills_with_bursts_reloads_and_flight() {
    let show =
        |arguments| serde_json::from_str::<Value>(&printed(here(), &format!("show {arguments} --json"))).unwrap();
    let rifle = show("rifle");
    let basics = ["name", "fire_time_s", "magazine", "pellets", "damage"].map(|key| rifle[key].to_string());
    assert_eq!(basics, ["\"rifle\"", "0.1", "30", "1", "26.0"]);
    assert_eq!(rifle["view_kick"][0]["critical_velocity_dps"], 28.0);

    for (arguments, shots, time_s) in [
        ("burst-rifle --ranges 10", 4, 0.4),
        ("rifle --ranges 10 --health 800", 31, 5.3),
        ("marksman --ranges 91.4", 2, 0.903),
    ] {
        let torso = &show(arguments)["kills"][1];
        assert_eq!((torso["part"].as_str(), torso["shots"].as_u64()), (Some("torso"), Some(shots)), "{arguments}");
        assert!((torso["time_s"].as_f64().unwrap() - time_s).abs() < 0.002, "{arguments}: {torso}");
    }
    assert!(show("shotgun --ranges 61")["kills"][0]["shots"].is_null());
    assert!(printed(here(), "show rifle").contains("4 in 0.30 s"));
}

#[test]
fn a_pattern_is_counted_from_one_and_follows_its_seed() {
    let text = printed(here(), "pattern rifle --shots 2 --groups 2 --seed 7 --aim hip --csv");
    let starts: Vec<_> = text.lines().map(|line| line.rsplitn(3, ',').last().unwrap()).collect();
    assert_eq!(starts, ["group,shot", "1,1", "1,2", "2,1", "2,2"]);
    assert_eq!(text, printed(here(), "pattern rifle --shots 2 --groups 2 --seed 7 --aim hip --csv"));
    assert_ne!(text, printed(here(), "pattern rifle --shots 2 --groups 2 --seed 8 --aim hip --csv"));
    assert_eq!(pattern(here(), "shotgun --shots 2 --groups 1").len(), 18);
}

#[test]
fn every_pattern_is_the_same_at_20_64_and_128_hz() {
    for name in builtin_names() {
        let at = |hz| pattern(here(), &format!("{name} --shots 45 --groups 20 --moving 4 --tick-rate {hz}"));
        let fine = at(128);
        for hz in [20, 64] {
            assert_same_hits(&at(hz), &fine, 0.001);
        }
    }
}

#[test]
fn the_layers_add_up_to_the_whole() {
    for name in builtin_names().into_iter().filter(|name| !["shotgun", "smoke", "flash"].contains(&name.as_str())) {
        let fire = |only: &str| pattern(here(), &format!("{name} --shots 12 --groups 3 --moving 4 {only}"));
        let mut sum = vec![[0.0; 2]; 36];
        for layer in ["view-kick", "gun-kick", "curves,spiral", "sway", "bob", "spread"] {
            for (total, [yaw, pitch]) in sum.iter_mut().zip(fire(&format!("--only {layer}"))) {
                *total = [total[0] + yaw, total[1] + pitch];
            }
        }
        assert_same_hits(&sum, &fire(""), 0.001);
    }
}

#[test]
fn a_trajectory_without_drag_is_the_parabola_at_any_tick_rate() {
    for hz in [20, 128] {
        let text = printed(here(), &format!("trajectory --speed 100 --step 12.5 --to 26 --tick-rate {hz} --csv"));
        assert!(
            text.starts_with("distance_m,time_s,speed_mps,drop_m,drift_m\n0,0.000000,100.0000,0.000000,0.000000\n")
        );
        let last = records(&text).pop().unwrap();
        for (key, expected) in [("distance_m", 25.0), ("time_s", 0.25), ("speed_mps", 100.03), ("drop_m", 0.3065)] {
            assert!((last[key].parse::<f32>().unwrap() - expected).abs() < 2e-4, "{text}");
        }
    }
}

#[test]
fn a_trajectory_ends_with_the_projectiles_lifetime() {
    let output = weapon(here(), "trajectory launcher --step 100 --to 1000 --csv");
    assert_eq!(records(&String::from_utf8_lossy(&output.stdout)).len(), 3);
    assert!(String::from_utf8_lossy(&output.stderr).contains("the flight ends after 6 s"));
}

#[test]
fn plots_are_drawn_in_both_formats_and_a_name_stays_text() {
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("odd.toml"), printed(here(), "import carbine --name <b>&")).unwrap();
    printed(dir.path(), "pattern odd.toml smg --layers --groups 2 --plot groups.svg");
    let svg = std::fs::read_to_string(dir.path().join("groups.svg")).unwrap();
    assert!(svg.contains("&lt;b&gt;&amp;: curves") && svg.contains("smg: gun kick") && !svg.contains("smg: bob"));
    assert!(svg.matches("<circle").count() > 2 * (3 * 25 + 4 * 32));

    for command in ["trajectory marksman --wind -3", "trajectory grenade --to 0", "pattern grenade --groups 1"] {
        printed(dir.path(), &format!("{command} --plot plot.PNG"));
        assert!(std::fs::read(dir.path().join("plot.PNG")).unwrap().starts_with(b"\x89PNG"));
    }
}

#[test]
fn a_bad_request_names_its_cause() {
    for (arguments, message) in [
        ("show rilfe", "no such built-in weapon (rifle, marksman"),
        ("pattern rifle --plot groups.gif", "must end in .svg or .png"),
        ("pattern rifle --plot no/such/folder.svg", "no/such/folder.svg: cannot be written"),
        ("pattern rifle --moving NaN", "expected a number from 0 to 100"),
        ("pattern rifle smg --csv", "--csv takes one weapon"),
        ("trajectory rifle", "hitscan"),
        ("trajectory --speed 800 --drag g7", "--drag needs --bc"),
        ("trajectory marksman --step 0.001 --to 1000", "limit of 100000 rows"),
    ] {
        assert_refused(here(), arguments, message);
    }
}

#[test]
#[ignore = "reads real data"]
fn trajectories_match_the_tables_of_an_independent_solver() {
    let dir = real_data("ballistics");
    let read = |name: &str| records(&std::fs::read_to_string(dir.join(name)).unwrap());
    let cartridges = read("cartridges.csv");
    assert!(!cartridges.is_empty());
    let mut worst_share = 0.0_f64;
    for (cartridge, hz) in cartridges.iter().flat_map(|cartridge| [(cartridge, 20), (cartridge, 128)]) {
        let [drag, bc, speed, wind, to] =
            ["drag_model", "bc_lb_per_in2", "muzzle_speed_mps", "crosswind_mps", "max_distance_m"]
                .map(|key| &cartridge[key]);
        let flags = format!("--drag {drag} --bc {bc} --speed {speed} --wind {wind} --to {to} --tick-rate {hz}");
        let ours = records(&printed(&dir, &format!("trajectory {flags} --step 50 --csv")));
        let theirs = read(&cartridge["file"]);
        assert_eq!(ours.len(), theirs.len());
        for (ours, (key, expected)) in
            ours.iter().zip(&theirs).flat_map(|(ours, row)| row.iter().map(move |cell| (ours, cell)))
        {
            let actual: f64 = ours[key].parse().unwrap();
            let expected: f64 = expected.parse().unwrap();
            let least = if key.ends_with("_m") { 0.002 } else { 1e-9 };
            assert!(
                (actual - expected).abs() <= (0.003 * expected).at_least(least),
                "{flags}: {key} {actual}, not {expected}"
            );
            worst_share = worst_share.at_least((actual - expected).abs() / expected.at_least(0.01));
        }
    }
    println!("the largest difference is {:.3}%", worst_share * 100.0);
}

#[test]
fn show_keeps_within_a_weapons_reach_and_tells_its_spread() {
    let knife = printed(here(), "show knife");
    assert!(knife.contains("1.8 m     3 in 1.00 s") && !knife.contains("never"), "{knife}");
    assert!(knife.contains("spread    0° from the hip, no sights"), "{knife}");
}

#[test]
fn a_trajectory_starts_below_the_sights_and_crosses_their_line_at_the_zero() {
    let rows =
        records(&printed(here(), "trajectory marksman --sight-height 0.05 --zero 200 --step 100 --to 300 --csv"));
    let drops_m: Vec<f32> = rows.iter().map(|row| row["drop_m"].parse().unwrap()).collect();
    assert!(drops_m[0] == 0.05 && drops_m[1] < 0.0 && drops_m[2].abs() < 1e-3 && drops_m[3] > 0.1, "{drops_m:?}");
}
