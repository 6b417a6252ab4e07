//! Adds up many files by player identity, and ranks the players.

use std::collections::BTreeMap;

use boresight_shared::math::Limit;
use serde::Serialize;

use crate::evidence::Evidence;
use crate::{Check, Encounter, Examined, Finding, MatchRecord, SourceError, Verdict};

/// The evidence of many files. Its size grows with the players and the files, not with their length.
#[derive(Debug, Default)]
pub struct Audit {
    sources: Vec<String>,
    problems: Vec<Problem>,
    players: BTreeMap<String, Known>,
    matches: BTreeMap<[u64; 4], usize>,
    traces: BTreeMap<String, usize>,
    end_s: f64,
}

#[derive(Debug, Default)]
struct Known {
    /// There is at least one.
    matches: Vec<MatchRecord>,
    evidence: Evidence,
}

/// The advice on every player.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The players, most suspect first.
    pub players: Vec<PlayerReport>,
    /// The files, as they were named. Moments refer to them by index.
    pub sources: Vec<String>,
    /// What was wrong with files.
    pub problems: Vec<Problem>,
    /// How long the longest file is.
    #[serde(skip)]
    pub end_s: f64,
}

/// The advice on one player.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PlayerReport {
    /// The first file that holds the player.
    pub source: String,
    /// The player's identity, or the name of an aim trace's file.
    pub id: String,
    /// The name in that first file.
    pub name: String,
    /// The gravest advice of any check.
    pub verdict: Verdict,
    /// If it is flagged: how often an honest player would look as bad.
    pub false_alarm_rate: Option<f64>,
    /// Whether it is not flagged, but some figure is beyond all honest play. Its verdict is then `too_little_data`.
    pub unusual: bool,
    /// The checks that flag the player, gravest first.
    pub findings: Vec<Finding>,
    /// Every check that had something to measure, flagged or not.
    pub measures: Vec<Finding>,
    /// The checks that had nothing to measure. `clear` says nothing about these.
    pub not_checked: Vec<Check>,
    /// How many files hold the player.
    pub files: u32,
    /// Which, as indices into the report's sources.
    pub sources: Vec<usize>,
    /// Shots fired.
    pub shots: u64,
    /// Hits counted.
    pub hits: u64,
    /// How often it was reported.
    pub reported: u64,
    /// Its record: one entry for each file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub matches: Vec<MatchRecord>,
    /// The first 200 encounters.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub encounters: Vec<Encounter>,
}

impl PlayerReport {
    /// Its verdict's name, or `unusual`.
    pub fn standing(&self) -> &'static str {
        if self.unusual { "unusual" } else { self.verdict.name() }
    }

    /// Unusual play lies between `clear` and `review`.
    fn gravity(&self) -> (bool, bool, Verdict) {
        (self.verdict.is_flagged(), self.unusual, self.verdict)
    }
}

/// Something wrong with a file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// The file.
    pub source: String,
    /// The place and the cause.
    pub message: String,
    /// Whether nothing of the file could be checked.
    pub unreadable: bool,
}

impl Audit {
    /// Adds what [`crate::examine`] made of the file named `source`. The same file or match counts only once.
    pub fn add(&mut self, source: &str, examined: Result<Examined, SourceError>) {
        let index = self.sources.len();
        self.sources.push(source.to_owned());
        let mut note =
            |message, unreadable| self.problems.push(Problem { source: source.to_owned(), message, unreadable });
        let examined = match examined {
            Ok(examined) => examined,
            Err(error) => return note(error.to_string(), true),
        };
        let first = match examined.fingerprint {
            Some(fingerprint) => *self.matches.entry(fingerprint).or_insert(index),
            None => *self.traces.entry(source.to_owned()).or_insert(index),
        };
        if first != index {
            return note(format!("the same play as {}; counted once", self.sources[first]), false);
        }
        self.end_s = self.end_s.at_least(examined.end_s);
        for warning in examined.warnings {
            note(warning, false);
        }
        for (identity, (mut record, evidence)) in examined.players {
            if identity.is_none() {
                record.name = file_stem(source);
            }
            let known = self.players.entry(identity.unwrap_or_else(|| source.to_owned())).or_default();
            let verdict = evidence.verdict();
            known.matches.push(MatchRecord {
                source: index,
                verdict,
                shots: evidence.shots,
                hits: evidence.hits,
                ..record
            });
            known.evidence.add_source(index, &evidence);
        }
    }

    /// The verdicts on all that has been added.
    pub fn report(&self) -> Report {
        let rank = |(id, known): (&String, &Known)| (known.evidence.suspicion(), self.player_report(id, known));
        let mut ranked: Vec<_> = self.players.iter().map(rank).collect();
        ranked.sort_by(|one, other| other.1.gravity().cmp(&one.1.gravity()).then(other.0.total_cmp(&one.0)));
        let players = ranked.into_iter().map(|(_, player)| player).collect();
        Report { players, sources: self.sources.clone(), problems: self.problems.clone(), end_s: self.end_s }
    }

    fn player_report(&self, id: &str, known: &Known) -> PlayerReport {
        let evidence = &known.evidence;
        let verdict = evidence.verdict();
        let measures = evidence.measures();
        PlayerReport {
            source: self.sources[known.matches[0].source].clone(),
            id: id.to_owned(),
            name: known.matches[0].name.clone(),
            verdict,
            false_alarm_rate: evidence.false_alarm_rate(),
            unusual: !verdict.is_flagged() && measures.iter().any(|measure| measure.encounters_to_decide.is_some()),
            findings: evidence.findings(),
            measures,
            not_checked: Check::ALL.iter().copied().filter(|&check| evidence.sums(check).count == 0).collect(),
            files: known.matches.len() as u32,
            sources: known.matches.iter().map(|record| record.source).collect(),
            reported: known.matches.iter().map(|record| u64::from(record.reported)).sum(),
            matches: known.matches.clone(),
            shots: evidence.shots,
            hits: evidence.hits,
            encounters: evidence.encounters.clone(),
        }
    }
}

fn file_stem(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.trim_end_matches(".gz").trim_end_matches(".csv").to_owned()
}
