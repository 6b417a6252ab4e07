//! Game modes on a dedicated server.

use boresight_client::Event;
use serde_json::json;

use super::guests::{Guest, with};
use super::http::{ADMIN_TOKEN, follow};
use super::process::Process;
use crate::command::json_in;

const SCRIPT: &str = r#"game:teams({ "red", "blue" })
game:auto_respawn(1)
game:on("admin_message", function(text)
    while text == "hang" do end
    game:players()[1]:set("money", 5)
    game:team("red").score = 2
    game:set_phase("last")
    game:record("told", { text = text })
    game:finish("red")
end)"#;

#[test]
fn a_script_that_hangs_ends_only_its_match_and_another_gives_its_records_to_the_backend() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("mine.luau"), SCRIPT).unwrap();
    let admin_table = format!("[admin]\ntoken = '{ADMIN_TOKEN}'");
    let config = format!("[server]\nmatches = 2\nworkers = 1\n[match]\nmode = 'mine.luau'\n{admin_table}");
    let server = Process::start(folder.path(), &config, &[]);
    let join = |name, room: &str| Guest::join(server.address, with(name, |profile| profile.room = Some(room.into())));
    let _unlucky = join("a", "1");
    let neighbour = join("b", "2");
    let mut events = follow(&server, "?since=0");

    server.admin("message hang --match 1");
    let failed = events.find(|event| event["event"] == "match_ended").unwrap();
    assert_eq!([&failed["match"], &failed["cause"]], ["1", "mode_error"]);
    assert!(failed["error"].as_str().unwrap().contains("mine.luau:4: "), "{failed}");
    neighbour.plays_on();
    assert!(!neighbour.seen().events.contains(&Event::MatchEnded));

    server.admin("message over --match 2");
    let mut of_second = events.filter(|event| event["match"] == "2");
    let [phase, record, result] = [(); 3].map(|()| of_second.next().unwrap());
    assert_eq!(
        [&phase["event"], &phase["phase"], &record["event"], &record["name"]],
        ["mode_phase", "last", "record", "told"]
    );
    assert_eq!([&record["data"], &result["records"][0]["data"]], [&json!({ "text": "over" }); 2]);
    assert_eq!(result["teams"], json!({ "red": { "score": 2 }, "blue": { "score": 0 } }));
    assert_eq!(
        (&result["winner"]["team"], &result["players"][0]["variables"]),
        (&json!("red"), &json!({ "money": 5 }))
    );

    server.terminate();
    let verify = format!("replay verify replays/{} --json", failed["replay"].as_str().unwrap());
    assert_eq!(json_in(folder.path(), &verify)["ok"], true);
}
