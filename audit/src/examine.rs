//! Examines one file, a replay or an aim trace, as a stream.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufReader, Read};

use boresight_replay::{Entrant, Event, OpenError, Reader};
use boresight_shared::math::Limit;

use crate::detect::Detectors;
use crate::evidence::Evidence;
use crate::record::MatchRecord;
use crate::rules::Violations;
use crate::sampler::{SLOTS, Sampler};
use crate::trace::{self, TraceError, TraceReader, delay};

/// Nearly half an hour at 60 Hz, in about 10 MB.
const TRACE_PART_ROWS: usize = 100_000;
const MOST_DELAY_WARNINGS: usize = 16;

/// Why a file could not be examined. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct SourceError(Cause);

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error("cannot be read: {0}")]
    Unreadable(io::Error),
    #[error(transparent)]
    Replay(OpenError),
    #[error(transparent)]
    Trace(TraceError),
}

impl SourceError {
    /// Whether the file is of some other kind, and not a replay or trace with a fault in it.
    pub fn is_other_kind(&self) -> bool {
        matches!(&self.0, Cause::Trace(error) if error.is_other_kind())
    }
}

impl From<io::Error> for SourceError {
    fn from(error: io::Error) -> Self {
        Self(Cause::Unreadable(error))
    }
}

/// A file of either kind, told by its content.
pub(crate) enum InputFile<'a> {
    Replay(Box<Reader<BufReader<Box<dyn Read + 'a>>>>),
    Trace(Box<TraceReader<'a>>),
}

impl<'a> InputFile<'a> {
    pub fn open(input: impl Read + 'a) -> Result<Self, SourceError> {
        let (start, input) = trace::peek(Box::new(input), 8)?;
        if start == boresight_replay::MAGIC {
            let reader = Reader::new(BufReader::new(input)).map_err(|error| SourceError(Cause::Replay(error)))?;
            Ok(Self::Replay(Box::new(reader)))
        } else {
            Ok(Self::Trace(Box::new(TraceReader::new(input).map_err(|error| SourceError(Cause::Trace(error)))?)))
        }
    }
}

/// What one file shows of its players.
#[derive(Clone, Debug, Default)]
pub struct Examined {
    /// By identity. A trace that names no player has its file stand for both.
    pub(crate) players: BTreeMap<Option<String>, (MatchRecord, Evidence)>,
    /// What was wrong with a file that could still be read.
    pub(crate) warnings: Vec<String>,
    /// The time of its last frame or row.
    pub(crate) end_s: f64,
    /// The same for two copies of one replay, or of one trace with named players.
    pub(crate) fingerprint: Option<[u64; 4]>,
}

/// Runs every check on a replay, or on an aim trace in CSV, plain or gzipped.
///
/// # Errors
/// If `input` cannot be read or is neither. A damaged replay is no error: what is intact gets examined.
pub fn examine(input: impl Read) -> Result<Examined, SourceError> {
    match InputFile::open(input)? {
        InputFile::Replay(reader) => Ok(examine_replay(*reader)),
        InputFile::Trace(samples) => examine_trace(*samples),
    }
}

/// A trace is read in parts, each of one player, and each part's delay is found by itself.
fn examine_trace(mut reader: TraceReader) -> Result<Examined, SourceError> {
    let mut examined = Examined::default();
    let mut players = BTreeMap::<Option<String>, (String, Detectors)>::new();
    let mut part = Vec::new();
    let mut player = None;
    let mut content = DefaultHasher::new();
    loop {
        let sample = reader.next().transpose().map_err(|error| SourceError(Cause::Trace(error)))?;
        let is_new_player = reader.player() != player.as_ref();
        if sample.is_none() || !part.is_empty() && (is_new_player || part.len() == TRACE_PART_ROWS) {
            let (identity, name) = player.clone().map(|player| (player.identity, player.name)).unzip();
            identity.hash(&mut content);
            let (name, detectors) = players.entry(identity).or_insert((name.unwrap_or_default(), Detectors::default()));
            let delay_s = delay::find_delay(&part);
            for sample in delay::retimed(&part, delay_s.unwrap_or(0.0)) {
                detectors.push(&sample);
            }
            if let Some(delay_s) = delay_s.filter(|_| examined.warnings.len() < MOST_DELAY_WARNINGS) {
                examined.warnings.push(delay_warning(name, delay_s));
            }
            part.clear();
        }
        let Some(sample) = sample else { break };
        if is_new_player {
            player = reader.player().cloned();
        }
        (sample.time_s.to_bits(), sample.look.yaw.to_bits(), sample.look.pitch.to_bits()).hash(&mut content);
        examined.end_s = examined.end_s.at_least(sample.time_s);
        part.push(sample);
    }
    // Only named players add up, so only there would a copy pass for more evidence.
    examined.fingerprint = player.map(|_| [content.finish(), 0, 0, 0]);
    for (identity, (name, detectors)) in players {
        examined.players.insert(identity, (MatchRecord::new(name, None), detectors.finish()));
    }
    Ok(examined)
}

fn delay_warning(name: &str, delay_s: f64) -> String {
    let whose = if name.is_empty() { "its hits".to_owned() } else { format!("the hits of {name}") };
    let way = if delay_s > 0.0 { "late" } else { "early" };
    format!("{whose} show that the targets are {:.0} ms {way}; that is allowed for", delay_s.abs() * 1000.0)
}

/// One player, from joining to leaving. The checks are given neither its name nor its identity.
struct PlayerSession {
    entrant: Entrant,
    detectors: Detectors,
    violations: Violations,
    /// Its wounds to others, also those that come after its death or long after their shot.
    hits: u64,
}

fn examine_replay(mut reader: Reader<impl Read>) -> Examined {
    let header = reader.header().clone();
    let mut sampler = Sampler::new(&header);
    let mut examined = Examined::default();
    let mut sessions: Vec<Option<Box<PlayerSession>>> = (0..SLOTS).map(|_| None).collect();
    for frame in crate::lost_joins::frames(&mut reader) {
        let now_s = header.seconds_at(frame.tick.end());
        for event in &frame.events {
            match event {
                Event::Joined(entrant) => {
                    let record = || MatchRecord::new(entrant.name.clone(), Some(header.started_unix_ms));
                    examined
                        .players
                        .entry(Some(entrant.identity.clone()))
                        .or_insert_with(|| (record(), Evidence::default()));
                    let session = PlayerSession {
                        entrant: entrant.clone(),
                        detectors: Detectors::default(),
                        violations: Violations::new(now_s),
                        hits: 0,
                    };
                    examined.end_session(sessions[entrant.player.index()].replace(Box::new(session)));
                }
                Event::Left(player) => examined.end_session(sessions[player.index()].take()),
                Event::Stalled(_) => {
                    for session in sessions.iter_mut().flatten() {
                        session.violations.excuse_stall(now_s);
                    }
                }
                Event::Hit(hit) if hit.victim != hit.shooter => {
                    if let Some(session) = &mut sessions[hit.shooter.index()] {
                        session.hits += 1;
                    }
                }
                Event::Refusal(refusal) => {
                    if let Some(session) = &mut sessions[refusal.player.index()] {
                        session.violations.note(refusal);
                    }
                }
                _ => {}
            }
        }
        sampler.push(&frame, |entrant, sample, _| {
            if let Some(session) = &mut sessions[entrant.player.index()] {
                session.detectors.push(sample);
            }
        });
        for event in &frame.events {
            examined.add_to_records(event, &sampler, now_s);
        }
        for applied in &frame.commands {
            if let Some(session) = &mut sessions[applied.player.index()] {
                let link = frame.links.binary_search_by_key(&applied.player, |link| link.player).ok();
                let link = link.map(|at| &frame.links[at]);
                session.violations.end_tick(now_s, header.tick_rate, applied, link, session.detectors.evidence_mut());
            }
        }
        examined.end_s = now_s;
        examined.fingerprint = Some([header.match_id.0, header.started_unix_ms, frame.tick.0, frame.state_hash.into()]);
    }
    for session in sessions {
        examined.end_session(session);
    }
    examined.warnings.extend(reader.damage().iter().map(ToString::to_string));
    if !reader.is_complete() {
        examined.warnings.push("incomplete; what is intact was checked".into());
    }
    examined
}

impl Examined {
    fn end_session(&mut self, session: Option<Box<PlayerSession>>) {
        let Some(session) = session else { return };
        let Some((_, evidence)) = self.players.get_mut(&Some(session.entrant.identity)) else { return };
        let mut found = session.detectors.finish();
        found.hits = session.hits;
        evidence.add_source(0, &found);
        evidence.pictures.add(found.pictures);
    }

    fn add_to_records(&mut self, event: &Event, sampler: &Sampler, now_s: f64) {
        match event {
            Event::Kill(kill) => {
                if let Some(victim) = sampler.entrant(kill.victim).and_then(|it| self.record_of(&it.identity)) {
                    victim.deaths += 1;
                }
                let killer = kill.by.filter(|&(killer, _)| killer != kill.victim).and_then(|by| sampler.entrant(by.0));
                if let Some(killer) = killer.and_then(|it| self.record_of(&it.identity)) {
                    killer.kills += 1;
                }
            }
            Event::Reported(report) => {
                let reporter = report.reporter.and_then(|slot| sampler.entrant(slot)).map(|it| it.name.clone());
                if let Some(accused) = self.record_of(&report.accused) {
                    accused.add_report(now_s, reporter, &report.reason);
                }
            }
            _ => {}
        }
    }

    fn record_of(&mut self, identity: &str) -> Option<&mut MatchRecord> {
        self.players.get_mut(&Some(identity.to_owned())).map(|(record, _)| record)
    }
}
