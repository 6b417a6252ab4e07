//! Fewer packets than ticks.

use boresight_client::{Buttons, Event};
use tempfile::TempDir;

use crate::agreement::agreement;
use crate::command::{assert_refused_in, json, number, printed_in};
use crate::stage::{BLUE, Script, Set, gun, link};

fn simulate(flags: &str) -> serde_json::Value {
    json(&format!("simulate --bots 16 --skill 0.9 --duration 40s --weapon rifle {flags} --json"))
}

#[test]
fn agreement_stays_exact_with_half_or_a_quarter_of_the_packets() {
    let usual = simulate("--rtt 50ms");
    for (rate, period) in [(64, 2.0), (32, 4.0)] {
        let report = simulate(&format!("--rtt 50ms --packet-rate {rate}"));
        assert_eq!(agreement(&report, 1000.0), 1.0);
        assert_eq!(
            (&report["commands"]["on_time"], &report["shots"]["clamped"]),
            (&report["commands"]["sent"], &0.into())
        );
        let share = number(&report["snapshots"]["received"]) / number(&usual["snapshots"]["received"]);
        assert!((share * period - 1.0).abs() < 0.02, "{share}");
        // Commands and snapshots each wait for their packet.
        let added_ms = number(&report["shots"]["mean_rewind_ms"]) - number(&usual["shots"]["mean_rewind_ms"]);
        assert!(added_ms <= 2.0 * (period - 1.0) * 7.9 + 1.0, "{added_ms}");
    }
}

#[test]
fn agreement_holds_with_half_the_packets_under_jitter_and_loss() {
    let report = simulate("--rtt 60ms --jitter 20ms --loss 5% --packet-rate 64");
    assert!(agreement(&report, 1000.0) >= 0.998);
    assert!(number(&report["commands"]["on_time"]) >= 0.999 * number(&report["commands"]["sent"]));
}

#[test]
fn over_real_quic_the_match_is_played_and_verifies() {
    let dir = TempDir::new().unwrap();
    let printed = printed_in(dir.path(), "demo --bots 4 --light --duration 4s --packet-rate 32 --out out");
    assert!(printed.contains("verified: "), "{printed}");
    std::fs::write(dir.path().join("rules.toml"), "[netcode]\npacket_rate = 10").unwrap();
    assert_refused_in(dir.path(), "simulate --rules rules.toml", &["line 2", "32 to 128"]);
}

#[test]
fn the_soak_holds() {
    let printed = printed_in(TempDir::new().unwrap().path(), "simulate --soak 3 --duration 20s --packet-rate 64");
    assert!(printed.contains("3 of 3"), "{printed}");
}

#[test]
fn shots_between_two_packets_are_seen() {
    let weapon = gun("fire = { time_s = 0.07 }\nammo = { magazine = 999, reload_s = 1 }\ndamage = { near = 0 }");
    let firing = Script::new(|now, input| input.buttons = Buttons::NONE.with(Buttons::FIRE, now.at_s < 4.0));
    let set = Set::new(12.0, weapon, "netcode.packet_rate = 32");
    let mut stage = set.cast((Script::still(), link(40)), (firing, link(40)));
    let fired = stage.play(5.0).shots(BLUE).len();
    let seen = stage.red().pilot.events.iter().filter(|event| matches!(event, Event::ShotSeen { .. })).count();
    assert!(fired > 50 && seen >= fired, "{seen} of {fired}");
}
