//! What one file says of a player besides the checks' scores: one line of the player's record.

use serde::Serialize;

use crate::verdict::Verdict;

/// Further reports are counted but not kept.
const MOST_REPORTS: usize = 16;

/// One player in one file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MatchRecord {
    /// The file, as an index into the report's sources.
    pub source: usize,
    /// When the match began. An aim trace does not say.
    pub started_unix_ms: Option<u64>,
    /// The name that the player had.
    pub name: String,
    /// The advice on this file alone.
    pub verdict: Verdict,
    /// Other players that it killed.
    pub kills: u32,
    /// Its deaths.
    pub deaths: u32,
    /// Shots fired.
    pub shots: u64,
    /// Hits counted.
    pub hits: u64,
    /// How often it was reported.
    pub reported: u32,
    /// The first 16 of those reports.
    pub reports: Vec<Complaint>,
}

/// A report of a player. It never counts towards a verdict, since a grudge could then get somebody accused.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Complaint {
    /// When it was made, in seconds into the match.
    pub time_s: f64,
    /// The name of the player who made it, unless it came through the admin API.
    pub reporter: Option<String>,
    /// What it says.
    pub reason: String,
}

impl MatchRecord {
    pub(crate) fn new(name: String, started_unix_ms: Option<u64>) -> Self {
        Self {
            source: 0,
            started_unix_ms,
            name,
            verdict: Verdict::TooLittleData,
            kills: 0,
            deaths: 0,
            shots: 0,
            hits: 0,
            reported: 0,
            reports: Vec::new(),
        }
    }

    pub(crate) fn add_report(&mut self, time_s: f64, reporter: Option<String>, reason: &str) {
        self.reported = self.reported.saturating_add(1);
        if self.reports.len() < MOST_REPORTS {
            self.reports.push(Complaint { time_s, reporter, reason: reason.to_owned() });
        }
    }
}
