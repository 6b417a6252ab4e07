//! Adds up many files by player identity, and ranks the players.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::evidence::Evidence;
use crate::{Check, Encounter, Examined, Finding, SourceError, Verdict};

/// The evidence of many files. Its size grows with the players and the files, not with their length.
#[derive(Debug, Default)]
pub struct Audit {
    sources: Vec<String>,
    problems: Vec<Problem>,
    players: BTreeMap<String, Known>,
    matches: BTreeMap<[u64; 4], usize>,
}

#[derive(Debug)]
struct Known {
    name: String,
    first_source: usize,
    files: u32,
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
    /// The checks that flag the player, gravest first.
    pub findings: Vec<Finding>,
    /// Every check that had something to measure, flagged or not.
    pub measures: Vec<Finding>,
    /// The checks that had nothing to measure. `clear` says nothing about these.
    pub not_checked: Vec<Check>,
    /// How many files hold the player.
    pub files: u32,
    /// Shots fired.
    pub shots: u64,
    /// Hits counted.
    pub hits: u64,
    /// The first 200 encounters.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub encounters: Vec<Encounter>,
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
            None => self.players.get(source).map_or(index, |known| known.first_source),
        };
        if first != index {
            return note(format!("the same play as {}; counted once", self.sources[first]), false);
        }
        for warning in examined.warnings {
            note(warning, false);
        }
        for (identity, (name, evidence)) in examined.players {
            let (id, name) =
                identity.map_or_else(|| (source.to_owned(), file_stem(source)), |identity| (identity, name));
            let unknown = || Known { name, first_source: index, files: 0, evidence: Evidence::default() };
            let known = self.players.entry(id).or_insert_with(unknown);
            known.files += 1;
            known.evidence.add_source(index, &evidence);
        }
    }

    /// The verdicts on all that has been added.
    pub fn report(&self) -> Report {
        let rank = |(id, known): (&String, &Known)| (known.evidence.suspicion(), self.player_report(id, known));
        let mut ranked: Vec<_> = self.players.iter().map(rank).collect();
        ranked.sort_by(|one, other| other.1.verdict.cmp(&one.1.verdict).then(other.0.total_cmp(&one.0)));
        let players = ranked.into_iter().map(|(_, player)| player).collect();
        Report { players, sources: self.sources.clone(), problems: self.problems.clone() }
    }

    fn player_report(&self, id: &str, known: &Known) -> PlayerReport {
        let evidence = &known.evidence;
        PlayerReport {
            source: self.sources[known.first_source].clone(),
            id: id.to_owned(),
            name: known.name.clone(),
            verdict: evidence.verdict(),
            findings: evidence.findings(),
            measures: evidence.measures(),
            not_checked: Check::ALL.iter().copied().filter(|&check| evidence.sums(check).count == 0).collect(),
            files: known.files,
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
