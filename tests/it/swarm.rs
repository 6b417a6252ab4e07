//! `boresight swarm` against real servers on loopback. Nothing here depends on being on time.

use std::io::{BufRead, BufReader};
use std::net::UdpSocket;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use boresight_server::content::{Content, Rules, arena};
use boresight_server::host::Venue;
use boresight_server::net::{Claims, Config, Gate, Secret, Server, TokenKey};
use serde_json::Value;

use crate::command::{assert_refused_in, json_in, number, printed_in, run_in};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");
const SECRET: &str = "0123456789abcdef0123456789abcdef";

fn server(adjust: impl FnOnce(&mut Config)) -> Server {
    let mut rules = Rules::default();
    rules.netcode.culling = false;
    let mut config = Config::new(Venue::new(Content::with_builtin_weapons(rules, Arc::new(arena())).unwrap()));
    config.listen.set_port(0);
    adjust(&mut config);
    Server::start(config).unwrap()
}

fn spawn_in(dir: &Path, arguments: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_boresight"));
    command
        .current_dir(dir)
        .args(arguments.split_whitespace())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// Starts a swarm, and returns once `server` has had its bots play for a while.
fn playing(server: &Server, arguments: &str) -> Child {
    let swarm = spawn_in(Path::new("."), &format!("swarm {} --json {arguments}", server.address()));
    let began = Instant::now();
    while server.stats().player_ticks.get() < 500 {
        assert!(began.elapsed() < Duration::from_secs(60), "the bots never played");
        std::thread::sleep(Duration::from_millis(20));
    }
    swarm
}

#[cfg(unix)]
fn signal(child: &Child, name: &str) {
    assert!(Command::new("kill").args([name, &child.id().to_string()]).status().unwrap().success());
}

/// The exit status, the JSON report and stderr.
fn parts(output: &Output) -> (i32, Value, String) {
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).expect(&stderr), stderr)
}

fn over_time(report: &Value, key: &str) -> Vec<f64> {
    report["timeline"]["points"].as_array().unwrap().iter().map(|point| number(&point[key])).collect()
}

#[test]
fn a_missed_threshold_exits_with_1_and_the_figures_add_up() {
    let dir = tempfile::tempdir().unwrap();
    let server = server(|_| ());
    let flags = "--bots 3 --light --duration 4s --rtt 60ms --threshold connected==3 --threshold round_trip.p50<30ms";
    let (status, report, stderr) =
        parts(&run_in(dir.path(), &format!("swarm {} {flags} --json --html page.html", server.address())));
    assert_eq!(
        (status, &report["thresholds"][0]["ok"], &report["thresholds"][1]["ok"]),
        (1, &true.into(), &false.into())
    );
    assert!(stderr.contains("missed: round_trip.p50 < 30ms"), "{stderr}");
    assert!(number(&report["measures"]["round_trip_ms"]["p50"]) >= 59.0 && report["measures"]["join_ms"]["count"] == 3);

    let sum = |key| over_time(&report, key).iter().sum::<f64>();
    assert!(sum("commands_sent") > 0.0 && sum("commands_sent") == number(&report["commands"]["sent"]));
    let bytes = number(&report["snapshots"]["received"]) * number(&report["snapshots"]["mean_bytes"]);
    assert!((sum("bytes_down") / bytes - 1.0).abs() < 0.001);
    let page = std::fs::read_to_string(dir.path().join("page.html")).unwrap();
    for words in ["Thresholds missed: 1 of 2", "link of all: rtt 60ms", "╌ round_trip.p50 &lt; 30ms"] {
        assert!(page.contains(words), "{words}");
    }
}

#[test]
fn a_scenario_mixes_groups_over_servers_and_shapes_the_load() {
    let dir = tempfile::tempdir().unwrap();
    let servers = [server(|_| ()), server(|_| ())];
    let scenario = "\u{feff}Thresholds = ['connected >= 8']\r\n\
        [[stage]]\nbots = 4\nduration = '1s'\n[[stage]]\nduration = '6s'\n[[burst]]\nbots = 4\nat = '2s'\n\
        [[group]]\nname = 'near'\nshare = '75%'\nlight = true\nweapons = ['rifle', 'smg']\n\
        [[group]]\nname = 'far'\nskill = 'Novice..0.5'\nrtt = '120ms'\n";
    std::fs::write(dir.path().join("plan.toml"), scenario).unwrap();
    let [one, other] = servers.each_ref().map(Server::address);
    let report = json_in(dir.path(), &format!("swarm {one} {other} --scenario plan.toml --json"));
    let connected = |kind: &str| [0, 1].map(|place| number(&report[kind][place]["connected"]));
    assert_eq!((connected("groups"), connected("servers")), ([6.0, 2.0], [4.0, 4.0]));
    let bots = over_time(&report, "bot_seconds");
    assert!(bots.len() == 7 && bots[0] <= 4.0 && bots[6] == 8.0, "{bots:?}");
    assert!(number(&report["measures"]["round_trip_ms"]["max"]) >= 119.0 && report["thresholds"][0]["ok"] == true);
}

#[test]
fn churn_brings_new_players_with_tokens_of_their_own() {
    let dir = tempfile::tempdir().unwrap();
    let server = server(|config| config.gate = Gate::Token(TokenKey::from_secret(SECRET.as_bytes()).unwrap()));
    let swarm = format!("swarm {} --bots 2 --light --json", server.address());
    assert_refused_in(dir.path(), &swarm, &["cannot join", "token"]);

    std::fs::write(dir.path().join("secret"), format!("{SECRET}\r\n")).unwrap();
    let report = json_in(dir.path(), &format!("{swarm} --duration 4s --churn 1/s --token-secret secret"));
    assert!(number(&report["connected"]) > 2.0 && over_time(&report, "bot_seconds").iter().all(|&bots| bots <= 2.0));

    let token = |subject| Claims::new(subject, Duration::from_secs(600)).sign(SECRET.as_bytes());
    std::fs::write(dir.path().join("tokens"), format!("\u{feff}{}\r\n\r\n{}\r\n", token("a"), token("b"))).unwrap();
    assert_eq!(json_in(dir.path(), &format!("{swarm} --duration 3s --tokens tokens"))["connected"], 2);
    assert_refused_in(dir.path(), &format!("{swarm} --tokens tokens --burst 1@1s"), &["has 2 tokens, and 3 bots"]);
}

#[test]
fn refused_bots_fail_the_run_unless_a_threshold_allows_them() {
    let server = server(|config| {
        config.max_players = 2;
        config.gate = Gate::Password(Secret::new("sesame"));
    });
    let swarm = format!("swarm {} --bots 3 --light --duration 3s --password sesame --json", server.address());
    let (status, report, stderr) = parts(&run_in(Path::new("."), &swarm));
    assert!(
        status == 2 && report["connected"] == 2 && stderr.contains("1 of 3 bots stopped") && stderr.contains("full")
    );
    assert_eq!(run_in(Path::new("."), &format!("{swarm} --threshold failed<=2")).status.code(), Some(0));
}

#[cfg(unix)]
#[test]
fn ctrl_c_gives_the_report_and_a_stalled_swarm_blames_itself() {
    let server = server(|_| ());
    let swarm = playing(&server, "--bots 2 --light --duration 10m");
    signal(&swarm, "-STOP");
    std::thread::sleep(Duration::from_secs(3));
    signal(&swarm, "-CONT");
    std::thread::sleep(Duration::from_millis(1500));
    signal(&swarm, "-INT");
    let (status, report, stderr) = parts(&swarm.wait_with_output().unwrap());
    assert!(status == 0 && report["runs"][0]["ended"] == "interrupted" && report["connected"] == 2, "{stderr}");
    assert!(report["swarm_is_bottleneck"] == true && number(&report["runs"][0]["behind_s"]) > 2.9);
    assert!(stderr.contains("was itself the bottleneck") && stderr.contains("was interrupted"), "{stderr}");
}

#[test]
fn a_server_that_dies_ends_the_run_with_a_report_and_an_error() {
    let dir = tempfile::tempdir().unwrap();
    let mut server = spawn_in(dir.path(), "serve --listen 127.0.0.1:0 --duration 2m --no-culling --json");
    let mut events = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut logs = BufReader::new(server.stderr.take().unwrap()).lines();
    let listening: Value = serde_json::from_str(&events.next().unwrap().unwrap()).unwrap();
    let address = listening["address"].as_str().unwrap();
    let flags = "--bots 2 --light --duration 10m --timeout 2s --threshold kills>=0 --html page.html --json";
    let swarm = spawn_in(dir.path(), &format!("swarm {address} {flags}"));
    assert!(logs.any(|line| line.unwrap().contains("bot-2")));
    server.kill().and_then(|()| server.wait()).unwrap();
    let (status, report, stderr) = parts(&swarm.wait_with_output().unwrap());
    assert!(status == 2 && report["runs"][0]["ended"] == "server_lost", "{stderr}");
    assert!(stderr.contains(&format!("{address}: the server has stopped answering")), "{stderr}");
    let page = std::fs::read_to_string(dir.path().join("page.html")).unwrap();
    assert!(page.contains("The run failed") && !page.contains("Every threshold holds"));
}

#[test]
fn what_cannot_work_is_refused_before_the_run() {
    let dir = tempfile::tempdir().unwrap();
    // It holds its port and never answers, so the test reaches nobody else.
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap();
    let swarm = format!("swarm {address}");
    assert_refused_in(dir.path(), &format!("{swarm} --html no/page.html"), &["no/page.html: cannot be written"]);
    assert_refused_in(dir.path(), &format!("{swarm} --burst 5@30s"), &["a burst at 30s never comes"]);
    assert_refused_in(dir.path(), &format!("{swarm} --threshold ping<5ms"), &["no figure \"ping\"", "round_trip"]);
    assert_refused_in(dir.path(), &format!("{swarm} --scenario plan.toml --bots 5"), &["cannot be used with"]);
    let stage = "[[stage]]\nbots = 2\nduration = '1s'\n";
    for (scenario, words) in [
        (format!("{stage}[[stage]]\nduration = 20"), "line 5: time unit needed"),
        (format!("{stage}[[group]]\nloss = 5"), "line 5: write a share"),
        (format!("{stage}[[group]]\nping = '5ms'"), "line 5: unknown field `ping`"),
        (format!("{stage}[[group]]\nshare = '60%'\n[[group]]\nshare = '60%'"), "the shares add up to 120%"),
        (format!("{stage}\n[[burst]]\nbots = 1\nat = '9s'"), "line 5: a burst at 9s never comes"),
        (format!("thresholds = [\n'kills > 1',\n'on_time > 99',\n]\n{stage}"), "line 3: write \"99\" like 99.9%"),
        (format!("version = 2\nnew = 1\n{stage}"), "line 1: this release reads scenarios of version 1"),
        (String::new(), "it takes a [[stage]]"),
        (stage.repeat(257), "256 of each"),
        (stage.to_owned() + &"[[group]]\n".repeat(257), "256 of each"),
        (stage.to_owned() + &format!("[[server]]\naddress = '{address}'\n").repeat(257), "256 of each"),
    ] {
        std::fs::write(dir.path().join("plan.toml"), scenario).unwrap();
        assert_refused_in(dir.path(), &format!("{swarm} --scenario plan.toml"), &["plan.toml: ", words]);
    }
    assert_refused_in(dir.path(), &format!("{swarm} --html page.html"), &["no server answers"]);
    assert!(!dir.path().join("page.html").exists());
}

#[test]
fn a_scenario_of_version_1_is_read() {
    let outline = printed_in(Path::new(FIXTURES), "swarm --scenario swarm-scenario-1.toml --dry-run");
    let mobile = "mobile: 2 bots, skill 0.00, controller, rtt 80ms, jitter 10ms, loss 2%, in runs of 3, reorder 1%, \
                  duplicate 1%, 2000 kbit/s, out for 200ms after each 4s";
    let lines =
        ["127.0.0.1:27500: 6 bots", "0 to 4 bots over 1s", "4 bots for 5s", "2 more at 2s, for 2s", "every 2s", mobile];
    assert!(
        lines.iter().chain(&["marksman, rifle", "light, backtrack"]).all(|line| outline.contains(line)),
        "{outline}"
    );

    let server = server(|_| ());
    let swarm = playing(&server, &format!("--scenario {FIXTURES}/swarm-scenario-1.toml"));
    let (_, report, _) = parts(&swarm.wait_with_output().unwrap());
    assert!(report["groups"][1]["name"] == "mobile" && report["thresholds"].as_array().unwrap().len() == 3);
}

/// Writes the stored report as `a.json`, and as `b.json` that of another swarm, which began 2 s later.
fn two_reports(dir: &Path, change: impl FnOnce(&mut Value)) -> Value {
    let text = std::fs::read_to_string(format!("{FIXTURES}/swarm-report-1.json")).unwrap();
    let first: Value = serde_json::from_str(&text).unwrap();
    let mut second = first.clone();
    second["runs"][0]["id"] = "other".into();
    second["runs"][0]["started_unix_ms"] = (first["runs"][0]["started_unix_ms"].as_u64().unwrap() + 2000).into();
    change(&mut second);
    std::fs::write(dir.join("a.json"), text).unwrap();
    // As PowerShell's `>` writes it.
    let utf16: Vec<_> = format!("\u{feff}{second:#}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(dir.join("b.json"), utf16).unwrap();
    first
}

#[test]
fn reports_of_version_1_merge() {
    let dir = tempfile::tempdir().unwrap();
    let first = two_reports(dir.path(), |second| {
        second["measures"]["round_trip_ms"]["histogram"] = serde_json::json!([[900.0, 1_000_000]]);
    });
    let alone = json_in(dir.path(), "swarm merge a.json --json");
    assert!(
        ["commands", "shots", "snapshots", "timeline", "thresholds", "bots"].iter().all(|key| alone[key] == first[key])
    );

    let (status, merged, _) = parts(&run_in(dir.path(), "swarm merge a.json b.json --json"));
    assert_eq!(number(&merged["commands"]["sent"]), 2.0 * number(&first["commands"]["sent"]));
    assert_eq!(over_time(&merged, "at_s").len(), over_time(&first, "at_s").len() + 2);
    assert!(merged["measures"]["round_trip_ms"]["p50"] == 900.0 && status == 1);
    assert_refused_in(dir.path(), "swarm merge a.json b.json a.json", &["the same run"]);
    std::fs::write(dir.path().join("c.json"), "{\"connected\": 3}").unwrap();
    assert_refused_in(dir.path(), "swarm merge c.json", &["c.json: is not what `swarm --json` prints"]);
    two_reports(dir.path(), |second| second["thresholds"] = vec![second["thresholds"][0].clone(); 1001].into());
    assert_refused_in(dir.path(), "swarm merge b.json", &["b.json: has more than 1000 thresholds"]);
}

#[test]
fn the_summary_fits_one_screen() {
    let summary = printed_in(Path::new(FIXTURES), "swarm merge swarm-report-1.json");
    assert!(summary.lines().count() <= 24 && summary.lines().all(|line| line.chars().count() <= 80), "{summary}");
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn browser_shows_the_swarm_page_and_keeps_names_as_text() {
    let dir = tempfile::tempdir().unwrap();
    two_reports(dir.path(), |second| second["groups"][0]["name"] = "<img src=x><b>".into());
    printed_in(dir.path(), "swarm merge a.json b.json --html page.html");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/swarm_page.js");
    let page = dir.path().join("page.html");
    assert!(Command::new("node").arg(script).arg(page).arg("<img src=x><b>").status().unwrap().success());
}
