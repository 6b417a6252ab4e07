//! From a report to a ban, on a real server.

use std::path::Path;

use serde_json::{Value, json};

use super::guests::{Guest, profile};
use super::http::{ADMIN_TOKEN, answer, authorised, follow};
use super::process::Process;
use crate::command::{assert_refused_in, json_in, printed_in, run_in};

fn start<'a>(folder: &'a Path, config: &str) -> Process<'a> {
    Process::start(folder, &format!("admin.token = '{ADMIN_TOKEN}'\n{config}"), &[])
}

fn next(events: &mut impl Iterator<Item = Value>, name: &str) -> Value {
    events.take(200).find(|event| event["event"] == name).unwrap_or_else(|| panic!("no {name} came"))
}

fn is_pinned(folder: &Path, replay: &Value) -> bool {
    folder.join("replays").join(format!("{}.pin", replay.as_str().unwrap())).exists()
}

#[test]
fn reports_kicks_and_bans_are_events_and_a_players_record_holds_its_reports() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path(), "");
    let mut events = follow(&server, "?since=0");
    let [witness, suspect, rude] =
        ["witness", "suspect", "rude"].map(|name| Guest::join(server.address, profile(name)));
    let slot = suspect.client(|client| client.player().unwrap());
    witness.client(|client| {
        client.report(client.player().unwrap(), "myself");
        for _ in 0..12 {
            client.report(slot, "=aimbot\u{1b}[2J");
        }
    });
    let reported = next(&mut events, "player_reported");
    let (identity, replay) = (&reported["identity"], &reported["replay"]);
    assert!(reported["by_player"] == true && reported["reporter"] != *identity, "{reported}");
    assert!(!is_pinned(folder.path(), replay), "any player could fill the disk");

    server.admin("report suspect --reason ticket --author support");
    let from_backend = events.by_ref().take(200).find(|event| event["by_player"] == false).unwrap();
    assert_eq!((&from_backend["reporter"], &from_backend["replay"]), (&json!("support"), replay));
    assert!(is_pinned(folder.path(), replay));

    server.admin("kick rude --reason language --author night-shift");
    rude.is_told("language");
    assert_eq!(next(&mut events, "player_kicked")["author"], "night-shift");
    server.admin("ban suspect --reason aimbot --author night-shift");
    suspect.is_told("banned: aimbot");
    let banned = next(&mut events, "banned");
    assert_eq!((&banned["identity"], &banned["evidence"]), (identity, replay));
    assert!(banned["since_unix_s"].as_u64().unwrap().abs_diff(banned["unix_ms"].as_u64().unwrap() / 1000) < 30);
    server.terminate();

    let record = json_in(folder.path(), "check replays --player suspect --json");
    assert_eq!(record["players"][0]["matches"][0]["reported"], 9);
    let text = printed_in(folder.path(), "check replays --player suspect");
    assert!(
        text.contains("by witness: =aimbot") && text.contains("by the admin API: ticket") && !text.contains('\u{1b}')
    );
    let file = format!("replays/{}", replay.as_str().unwrap());
    assert_eq!(printed_in(folder.path(), &format!("replay export {file} reports")).lines().count(), 10);
    printed_in(folder.path(), &format!("replay verify {file}"));

    let server = start(folder.path(), "");
    let mut events = follow(&server, "?since=0");
    assert!(server.admin("bans").contains("night-shift"));
    server.admin(&format!("unban {}", identity.as_str().unwrap()));
    assert_eq!(next(&mut events, "unbanned")["identity"], *identity);
}

#[test]
fn a_name_in_place_of_an_identity_is_pointed_out() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path(), "");
    assert_refused_in(folder.path(), &server.admin_arguments("ban mallory"), &["mallory", "by its identity"]);
    assert_refused_in(folder.path(), &server.admin_arguments("unban mallory"), &["mallory", "identity or address"]);
    for (identity, is_doubted) in [("mallory", true), ("pub:00ff", false)] {
        let output = run_in(folder.path(), &server.admin_arguments(&format!("ban --identity {identity}")));
        let warns = String::from_utf8_lossy(&output.stderr).contains("no player's name");
        assert_eq!((output.status.success(), warns), (true, is_doubted));
    }
}

#[test]
fn evidence_pins_nothing_but_the_servers_own_replays() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path(), "");
    let [outside, inside] =
        ["..", "."].map(|from| format!("{from}/2026010{}T000000Z-0123456789abcdef.replay", from.len()));
    for (name, is_ours) in [(outside, false), (inside, true)] {
        std::fs::write(folder.path().join("replays").join(&name), "").unwrap();
        let body = json!({ "identity": "gone", "evidence": format!("see ({name}): 0:07.") }).to_string();
        let text = answer(&server, &authorised("POST /v1/ban", &body));
        assert!(text.contains(&format!("\"pinned\":{is_ours}")), "{text}");
        assert_eq!(is_pinned(folder.path(), &json!(name)), is_ours);
    }
}

#[test]
fn a_server_checks_each_match_as_it_ends_pins_a_flagged_one_and_bans_nobody() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path(), "[replays]\ncheck = true");
    let mut events = follow(&server, "?since=0");
    let guest = Guest::join(server.address, profile("fair"));
    server.admin("map arena");
    let clean = next(&mut events, "match_checked");
    assert_eq!((&clean["players"], &clean["flagged"]), (&json!(1), &json!([])));
    assert!(!is_pinned(folder.path(), &clean["replay"]));
    drop(guest);

    printed_in(folder.path(), &format!("swarm {} --bots 2 --cheat speed@10=1 --duration 26s", server.address));
    server.admin("drain --within 1s");
    let flagged = events.find(|event| event["flagged"].get(0).is_some()).expect("no match was flagged");
    assert_eq!(flagged["flagged"][0]["checks"], json!(["fast-clock"]), "{flagged}");
    assert!(flagged["flagged"].get(1).is_none() && is_pinned(folder.path(), &flagged["replay"]));
    server.exits();
    assert!(!folder.path().join("boresight-state/bans.toml").exists());
}
