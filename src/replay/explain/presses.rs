//! Finds the player's trigger presses, also those that came late or never, and what else happened to it meanwhile.

use std::collections::BTreeMap;

use boresight_replay::{Buttons, Event, Hindrance, Link, Moment, Press, Reason, Shot, Tick};
use serde::Serialize;

use super::excerpt::{Excerpt, ExcerptTick};
use super::pass::ShotPath;
use super::shots::{self, ExplainedShot, NearestHitbox};
use super::{Time, rounded};

/// One press of the trigger, and the shots up to the next.
#[derive(Debug, Serialize)]
pub struct ExplainedPress {
    #[serde(flatten)]
    pub time: Time,
    pub status: Status,
    /// How late or early its command came.
    pub off_by_ms: Option<f64>,
    /// Why the gun did not fire at once.
    pub hindrance: Option<&'static str>,
    pub link: Option<LinkState>,
    /// For a press that the server never judged: where its look pointed, among the poses that it names.
    pub pointed: Option<NearestHitbox>,
    pub shots: Vec<ExplainedShot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// The server applied it.
    Applied,
    /// It came after its tick.
    Late,
    /// It was for a tick too far ahead.
    Early,
    /// It never came. A later command had the trigger down.
    Lost,
    /// It lies before all that was read, and the trigger was still down.
    Held,
}

#[derive(Debug, Serialize)]
pub struct LinkState {
    pub rtt_ms: u16,
    pub jitter_ms: u16,
    pub loss_percent: u8,
    /// How far ahead of the match the player's newest command was.
    pub lead_ms: f64,
}

/// Something beside the presses that bears on them.
#[derive(Debug, Serialize)]
pub struct Incident {
    #[serde(flatten)]
    pub time: Time,
    #[serde(flatten)]
    pub kind: IncidentKind,
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum IncidentKind {
    /// The server had to guess commands, and a guess never fires.
    NoCommands {
        ticks: u64,
        ms: f64,
    },
    Killed {
        by: Option<String>,
    },
    Crushed {
        mover: String,
    },
    Flashed {
        duration_s: f64,
    },
    Spawned,
    Joined,
    Left,
}

/// A press as the replay has it.
#[derive(Clone, Copy)]
struct RecordedPress {
    tick: Tick,
    status: Status,
    /// As the client sent it, if it came.
    sent: Option<Press>,
    off_by_us: Option<u32>,
}

/// The presses within the excerpt's stretch, and earlier ones that were still firing in it.
pub fn explain(excerpt: &Excerpt) -> Vec<ExplainedPress> {
    let mut found = find(excerpt);
    let mut fired: BTreeMap<Moment, Vec<(Tick, &Shot)>> = BTreeMap::new();
    for (&tick, record) in &excerpt.ticks {
        for event in &record.events {
            if let Event::Shot(shot) = event
                && Some(shot.shooter) == record.slot
            {
                let pressed = found.range(..=shot.moment).next_back().map_or(shot.moment, |(&moment, _)| moment);
                found.entry(pressed).or_insert(RecordedPress {
                    tick,
                    status: Status::Held,
                    sent: None,
                    off_by_us: None,
                });
                fired.entry(pressed).or_default().push((tick, shot));
            }
        }
    }
    let explained = |(&moment, press): (&Moment, &RecordedPress)| {
        // A press at the very end of the stretch keeps the shot that answers it.
        let wanted = |(place, (_, shot)): &(usize, &(Tick, &Shot))| {
            excerpt.covers(shot.moment) || (*place == 0 && excerpt.covers(moment))
        };
        let sent = press.sent.map(|sent| (moment, sent));
        let shots = fired.get(&moment).into_iter().flatten().enumerate().filter(wanted);
        let shots: Vec<_> = shots.filter_map(|(_, &(tick, shot))| shots::explain(excerpt, tick, shot, sent)).collect();
        (excerpt.covers(moment) || !shots.is_empty()).then(|| describe(excerpt, moment, press, shots))
    };
    found.iter().filter_map(explained).collect()
}

fn find(excerpt: &Excerpt) -> BTreeMap<Moment, RecordedPress> {
    let mut found = BTreeMap::new();
    for (&tick, record) in &excerpt.ticks {
        if let Some(press) = record.command.and_then(|applied| applied.command.press) {
            let applied = RecordedPress { tick, status: Status::Applied, sent: Some(press), off_by_us: None };
            found.insert(tick.moment(press.fraction), applied);
        }
        for refusal in record.refusals() {
            let Some((tick, press)) = refusal.press else { continue };
            let status = match refusal.reason {
                Reason::Late => Status::Late,
                Reason::Early => Status::Early,
                _ => Status::Applied,
            };
            let off_by_us = (status != Status::Applied).then_some(refusal.off_by_us);
            found.insert(tick.moment(press.fraction), RecordedPress { tick, status, sent: Some(press), off_by_us });
        }
    }
    // A trigger that is found down after a gap, with no press on record, was pressed within that gap.
    let mut last_up: Option<Tick> = None;
    for (&tick, applied) in excerpt.ticks.iter().filter_map(|(tick, record)| Some((tick, record.command?))) {
        if applied.guessed {
            continue;
        } else if !applied.command.buttons.has(Buttons::FIRE) {
            last_up = Some(tick);
        } else if last_up.take().is_some_and(|up| found.range(up.end()..tick.end()).next().is_none()) {
            found.insert(tick.moment(0), RecordedPress { tick, status: Status::Lost, sent: None, off_by_us: None });
        }
    }
    found
}

fn describe(excerpt: &Excerpt, moment: Moment, press: &RecordedPress, shots: Vec<ExplainedShot>) -> ExplainedPress {
    let record = excerpt.ticks.get(&press.tick);
    let own_pose = record.and_then(|record| excerpt.ticks.get(&(press.tick - 1))?.poses.shown(record.slot?));
    let hindered = |record: &ExcerptTick| {
        record.events.iter().find_map(|event| match *event {
            Event::Hindered(player, hindrance) if Some(player) == record.slot => Some(Hindrance::name(hindrance)),
            _ => None,
        })
    };
    let has_fired = |record: &ExcerptTick| {
        record.events.iter().any(|event| matches!(event, Event::Shot(shot) if Some(shot.shooter) == record.slot))
    };
    let was_dead = own_pose.is_none() && record.is_some_and(|record| !has_fired(record));
    let pointed = || {
        let sent = press.sent.filter(|_| press.status != Status::Applied)?;
        let pose = own_pose?;
        let record = record?;
        let shooter = record.slot?;
        let origin = pose.eye();
        let view = sent.view;
        let path =
            ShotPath { excerpt, shooter, team: pose.team, origin, view, ray_range_m: f32::MAX, projectile: None };
        Some(NearestHitbox::of(&path.nearest(sent.look.angles().direction())?, record))
    };
    let link_state = |Link { rtt_ms, jitter_ms, loss_percent, lead_ticks, .. }| {
        let lead_ms = rounded(f64::from(lead_ticks) * 1000.0 / f64::from(excerpt.header.tick_rate.hz()));
        LinkState { rtt_ms, jitter_ms, loss_percent, lead_ms }
    };
    ExplainedPress {
        time: Time::at(&excerpt.header, moment),
        status: press.status,
        off_by_ms: press.off_by_us.map(|off_by_us| f64::from(off_by_us) / 1000.0),
        hindrance: if was_dead { Some("dead") } else { record.and_then(hindered) },
        link: record.and_then(|record| record.link).map(link_state),
        pointed: pointed(),
        shots,
    }
}

/// What happened to the player within the excerpt's stretch.
pub fn incidents(excerpt: &Excerpt) -> Vec<Incident> {
    let mut incidents = Vec::<Incident>::new();
    let mut slot_before = None;
    let mut gap = None;
    for (&tick, record) in &excerpt.ticks {
        let slot_before = std::mem::replace(&mut slot_before, record.slot);
        if !excerpt.covers(tick.end()) {
            continue;
        }
        let incident = |moment, kind| Incident { time: Time::at(&excerpt.header, moment), kind };
        if record.command.is_some_and(|applied| applied.guessed) {
            let (place, first) = *gap.get_or_insert((incidents.len(), tick));
            let ticks = tick.since(first) as u64 + 1;
            let ms = rounded(excerpt.ms_between(first.moment(0), tick.end()));
            incidents.splice(
                place..incidents.len().min(place + 1),
                [incident(first.moment(0), IncidentKind::NoCommands { ticks, ms })],
            );
        } else {
            gap = None;
        }
        let kinds = record.events.iter().filter_map(|event| match event {
            Event::Kill(kill) if Some(kill.victim) == record.slot => {
                Some(IncidentKind::Killed { by: kill.by.map(|by| record.roster.name(by.0)) })
            }
            Event::Crushed(player, mover, _) if Some(*player) == record.slot => {
                let mover = excerpt.header.level.movers().get(usize::from(mover.0))?;
                Some(IncidentKind::Crushed { mover: mover.name().to_owned() })
            }
            Event::Flashed(player, duration) if Some(*player) == record.slot => {
                Some(IncidentKind::Flashed { duration_s: rounded(duration.as_secs_f64()) })
            }
            Event::Spawned(player) if Some(*player) == record.slot => Some(IncidentKind::Spawned),
            Event::Joined(entrant) if Some(entrant.player) == record.slot => Some(IncidentKind::Joined),
            Event::Left(player) if Some(*player) == slot_before => Some(IncidentKind::Left),
            _ => None,
        });
        incidents.extend(kinds.map(|kind| incident(tick.end(), kind)));
    }
    incidents
}
