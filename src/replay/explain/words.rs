//! An explanation in words, in the order in which things happened.

use std::fmt::{self, Display, Formatter};

use super::presses::{ExplainedPress, Incident, IncidentKind, LinkState, Status};
use super::shots::{ExplainedHit, ExplainedShot, NearestHitbox, ShotResult, ViewMoved};
use super::{Explanation, Time};

const INDENT: &str = "              ";

impl Display for Explanation {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let shots = || self.presses.iter().flat_map(|explained| &explained.shots);
        let Self { player, from, to, .. } = self;
        let hits = shots().filter(|shot| shot.outcome == ShotResult::Hit).count();
        writeln!(out, "{player} from {from} to {to} UTC, {:.1} to {:.1} s into the match", from.time_s, to.time_s)?;
        writeln!(out, "presses: {}, shots: {}, hits: {hits}", self.presses.len(), shots().count())?;

        let mut entries: Vec<(f64, &dyn Display)> = Vec::new();
        for explained in &self.presses {
            entries.push((explained.time.time_s, explained));
            entries.extend(explained.shots.iter().map(|shot| (shot.time.time_s, shot as &dyn Display)));
        }
        entries.extend(self.incidents.iter().map(|incident| (incident.time.time_s, incident as &dyn Display)));
        entries.sort_by(|one, other| one.0.total_cmp(&other.0));
        for (_, entry) in &entries {
            entry.fmt(out)?;
        }

        let neighbours = [("last press before", &self.press_before), ("first press after", &self.press_after)];
        for (which, press) in neighbours.into_iter().filter(|_| self.presses.is_empty()) {
            if let Some(press) = press {
                writeln!(out, "The {which} that was at {press}, {:.1} s into the match.", press.time_s)?;
            }
        }
        Ok(())
    }
}

/// The time of day alone.
impl Display for Time {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(self.utc.get(11..23).unwrap_or(&self.utc))
    }
}

impl Display for ExplainedPress {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let off_by_ms = self.off_by_ms.unwrap_or(0.0);
        write!(out, "\n{}  ", self.time)?;
        match self.status {
            Status::Applied => write!(out, "press")?,
            Status::Late => write!(out, "press, REFUSED: it reached the server {off_by_ms:.1} ms after its tick")?,
            Status::Early => write!(out, "press, REFUSED: it was for a tick {off_by_ms:.0} ms ahead")?,
            Status::Lost => write!(out, "press, LOST: it never came, and a later command had the trigger down")?,
            Status::Held => write!(out, "trigger still down")?,
        }
        let hindrance = self.hindrance.map(|hindrance| match hindrance {
            "dead" => "the player was dead",
            "reloading" => "the gun was being reloaded",
            "raising" => "the gun was being raised",
            "empty" => "the gun was empty",
            _ => "the gun was not ready after its last shot",
        });
        match (hindrance, self.shots.is_empty()) {
            (Some(hindrance), true) => writeln!(out, "; NO SHOT: {hindrance}")?,
            (Some(hindrance), false) => writeln!(out, "; it had to wait: {hindrance}")?,
            (None, true) => writeln!(out, "; NO SHOT")?,
            (None, false) => writeln!(out)?,
        }
        if let Some(LinkState { rtt_ms, jitter_ms, loss_percent, lead_ms }) = self.link {
            let link = format!("round trip {rtt_ms} ms, jitter {jitter_ms} ms, loss {loss_percent}%");
            writeln!(out, "{INDENT}link     {link}, commands {lead_ms:.0} ms ahead")?;
        }
        if let Some(near) = &self.pointed {
            writeln!(out, "{INDENT}look     {near}, before recoil and spread")?;
        }
        Ok(())
    }
}

impl Display for ExplainedShot {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let wall_m = self.wall_m.unwrap_or(0.0);
        let obstacle = self.mover.as_ref().map_or("the level".to_owned(), |name| format!("the mover {name:?}"));
        let verdict = match self.outcome {
            ShotResult::Hit => "hit",
            ShotResult::ViewMoved => "MISS: on target as shown, but the server judged it against other poses",
            ShotResult::Spread => "MISS: the gun was on target, and spread took the shot off",
            ShotResult::Recoil => "MISS: the look was on target, and recoil took the gun off",
            ShotResult::Flight => "MISS: the gun pointed at the target, and the projectile's flight did not meet it",
            ShotResult::Aim => "MISS: aimed beside the target",
            ShotResult::Blocked => &format!("MISS: on target, but {obstacle} stopped it after {wall_m:.1} m"),
            ShotResult::OutOfRange => "MISS: on target, but beyond the weapon's range",
            ShotResult::TeamMate => "MISS: it went through a team-mate, who cannot be hurt",
            ShotResult::TargetGone => "MISS: on target, but the target had died or left by then",
            ShotResult::NoTarget => "MISS: nobody was near its way",
        };
        write!(out, "{}  {} shot {}: {verdict}", self.time, self.weapon, self.number)?;
        for ExplainedHit { victim, part, damage, killed } in &self.hits {
            write!(out, "; {victim} took {damage} in the {part}{}", if *killed { " and died" } else { "" })?;
        }
        write!(out, "\n{INDENT}rewind   {:.1} ms", self.rewind_ms)?;
        if let Some(ViewMoved { asked_rewind_ms, reason }) = self.view_moved {
            write!(out, ", and the client asked for {asked_rewind_ms:.1} ms: {}", why_moved(reason))?;
        }
        let parts = [
            ("pattern", self.pattern_deg),
            ("random", self.random_deg),
            ("flinch", self.flinch_deg),
            ("assist", self.assist_deg),
        ];
        let parts = parts.into_iter().filter(|(_, angles)| !turn(*angles).is_empty());
        let recoil = parts.map(|(name, angles)| format!("{name} {}", turn(angles))).collect::<Vec<_>>().join("; ");
        let or_none = |text: String| if text.is_empty() { "none".to_owned() } else { text };
        writeln!(out, "\n{INDENT}recoil   {}", or_none(recoil))?;
        writeln!(out, "{INDENT}spread   {}, within a cone of {:.2}°", or_none(turn(self.spread_deg)), self.cone_deg)?;
        let Some(near) = &self.nearest else { return Ok(()) };
        let is_behind_wall =
            self.outcome != ShotResult::Blocked && self.wall_m.is_some_and(|wall_m| wall_m < near.distance_m);
        let wall =
            if is_behind_wall { format!(", had {obstacle} not stopped it after {wall_m:.1} m") } else { String::new() };
        writeln!(out, "{INDENT}passed   {near}{wall}")?;
        if self.through_smoke {
            writeln!(out, "{INDENT}smoke    hid {} from the shooter", near.player)?;
        }
        let variants = [
            ("as shown", near.as_shown_m),
            ("without spread", near.without_spread_m),
            ("look alone", near.look_alone_m),
        ];
        let variants = variants.into_iter().filter_map(|(name, clearance_m)| match clearance_m? {
            ..0.0 => Some(format!("{name}: on target")),
            clearance_m => Some(format!("{name}: {} off", length(clearance_m))),
        });
        match variants.collect::<Vec<_>>().join("; ") {
            variants if variants.is_empty() || near.clearance_m < 0.0 => Ok(()),
            variants => writeln!(out, "{INDENT}         {variants}"),
        }
    }
}

impl Display for NearestHitbox {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Self { player, hitbox, distance_m, clearance_m, right_m, up_m, .. } = self;
        let side = match (right_m.abs() > up_m.abs(), *right_m > 0.0, *up_m > 0.0) {
            _ if *clearance_m < 0.0 => "inside",
            (true, true, _) => "right of",
            (true, false, _) => "left of",
            (false, _, true) => "above",
            (false, _, false) => "below",
        };
        write!(out, "{} {side} the {hitbox} of {player}, at {distance_m:.1} m", length(clearance_m.abs()))
    }
}

impl Display for Incident {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "\n{}  ", self.time)?;
        match &self.kind {
            IncidentKind::NoCommands { ms, .. } => {
                writeln!(out, "no command came in time for {ms:.0} ms, so nothing was fired")
            }
            IncidentKind::Killed { by: Some(killer) } => writeln!(out, "killed by {killer}"),
            IncidentKind::Killed { by: None } => writeln!(out, "died, with no killer"),
            IncidentKind::Crushed { mover } => writeln!(out, "crushed by the mover {mover:?}"),
            IncidentKind::Flashed { duration_s } => writeln!(out, "blinded by a flash for {duration_s:.1} s"),
            IncidentKind::Spawned => writeln!(out, "spawned"),
            IncidentKind::Joined => writeln!(out, "joined"),
            IncidentKind::Left => writeln!(out, "left"),
        }
    }
}

fn why_moved(reason: &str) -> &str {
    match reason {
        "no_lag_compensation" => "lag compensation is off",
        "view_over_cap" => "that is over the server's cap",
        "view_too_old" => "that is more than its link explains",
        "view_backwards" => "its view ran backwards",
        "view_unseen" => "it had not acknowledged those snapshots",
        other => other,
    }
}

/// Such as `0.31° left, 1.20° up`, or nothing if it is too small to show.
fn turn([yaw, pitch]: [f64; 2]) -> String {
    let parts = [(yaw, "left", "right"), (pitch, "up", "down")].into_iter().filter(|part| part.0.abs() >= 0.005);
    let parts =
        parts.map(|(degrees, more, less)| format!("{:.2}° {}", degrees.abs(), if degrees > 0.0 { more } else { less }));
    parts.collect::<Vec<_>>().join(", ")
}

fn length(metres: f64) -> String {
    if metres < 1.0 { format!("{:.1} cm", metres * 100.0) } else { format!("{metres:.2} m") }
}
