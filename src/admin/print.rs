//! The admin API's answers, for people.

use std::io::{self, Write};
use std::time::{Duration, SystemTime};

use boresight_shared::text;
use serde_json::Value;

pub fn answer(route: &str, answer: &Value) -> io::Result<()> {
    let field = |key: &str| cell(&answer[key]);
    let line = match route {
        "status" => return status(answer),
        "players" => {
            let columns = ["match", "name", "identity", "address", "team", "kills", "deaths", "rtt_ms", "spectator"];
            return table(&answer["players"], &columns, "nobody is connected");
        }
        "bans" => {
            let columns = ["identity", "address", "until_unix_s", "reason", "since_unix_s", "author", "evidence"];
            return table(&answer["bans"], &columns, "nobody is banned");
        }
        "report" => format!("reported {}", field("reported")),
        "kick" => format!("kicked {}", field("kicked")),
        "ban" => {
            let targets = ["identity", "address"].map(|key| answer["banned"][key].as_str());
            format!("banned {}", text::printable(&targets.into_iter().flatten().collect::<Vec<_>>().join(" and ")))
        }
        "unban" => format!("bans lifted: {}", field("lifted")),
        "map" => format!("new matches begin on {}", field("map")),
        "message" => format!("sent to the mode of any match that is running: {}", field("sent")),
        "reload" => format!("reloaded for the next match; the maps are {}", field("maps")),
        _ => format!("draining; matches still running: {}", field("matches")),
    };
    writeln!(io::stdout(), "{line}")?;
    match answer["pinned"].as_bool() {
        Some(true) => writeln!(io::stderr(), "the replay is pinned"),
        Some(false) => writeln!(io::stderr(), "no replay of this server is named, so none is pinned"),
        None => Ok(()),
    }
}

fn status(status: &Value) -> io::Result<()> {
    let field = |key: &str| cell(&status[key]);
    let state = match (status["healthy"] == true, status["draining"] == true) {
        (false, _) => "stalled",
        (true, true) => "draining",
        (true, false) => "running",
    };
    let uptime = humantime::format_duration(Duration::from_secs(status["uptime_s"].as_u64().unwrap_or(0)));
    let out = &mut io::stdout();
    writeln!(out, "server       {} at {}, {state}, up {uptime}", field("version"), field("address"))?;
    writeln!(out, "fingerprint  {}", field("fingerprint"))?;
    writeln!(out, "players      {} of {}", field("players"), field("capacity"))?;
    writeln!(out, "ticks        {} ({} late)\nmaps         {}\n", field("ticks"), field("ticks_late"), field("maps"))?;
    let columns = ["match", "map", "phase", "round", "seconds", "players", "bots", "spectators", "held", "match_id"];
    table(&status["matches"], &columns, "no match is running")
}

fn table(rows: &Value, columns: &[&str], if_empty: &str) -> io::Result<()> {
    let Some(rows) = rows.as_array().filter(|rows| !rows.is_empty()) else {
        return writeln!(io::stdout(), "{if_empty}");
    };
    let shown = |row: &Value, column: &str| match row[column].as_u64() {
        Some(time @ ..=99_999_999_999) if column.ends_with("_unix_s") => {
            humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + Duration::from_secs(time)).to_string()
        }
        _ => cell(&row[column]),
    };
    let mut lines: Vec<Vec<_>> = vec![columns.iter().map(|column| column.replace("_unix_s", "")).collect()];
    lines.extend(rows.iter().map(|row| columns.iter().map(|column| shown(row, column)).collect()));
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..columns.len()).map(width).collect();
    for line in &lines {
        let cells: Vec<_> = line.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}")).collect();
        writeln!(io::stdout(), "{}", cells.join("  ").trim_end())?;
    }
    Ok(())
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null | Value::Bool(false) => "-".to_owned(),
        Value::Bool(true) => "yes".to_owned(),
        Value::String(words) => text::printable(words),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(", "),
        other => other.as_f64().map_or_else(|| other.to_string(), |number| format!("{number:.0}")),
    }
}
