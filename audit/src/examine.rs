//! Examines one file, a replay or an aim trace, as a stream.

use std::collections::BTreeMap;
use std::io::{self, BufReader, Read};

use boresight_replay::{Entrant, Event, OpenError, Reader};

use crate::detect::Detectors;
use crate::evidence::Evidence;
use crate::rules::Violations;
use crate::sampler::{SLOTS, Sampler};
use crate::trace::{self, TraceError, TraceReader};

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
    /// Names and evidence by identity. A trace's one player has neither identity nor name: its file stands for both.
    pub(crate) players: BTreeMap<Option<String>, (String, Evidence)>,
    /// What was wrong with a file that could still be read.
    pub(crate) warnings: Vec<String>,
    /// The same for two copies of one replay.
    pub(crate) fingerprint: Option<[u64; 4]>,
}

/// Runs every check on a replay, or on an aim trace in CSV, plain or gzipped.
///
/// # Errors
/// If `input` cannot be read or is neither. A damaged replay is no error: what is intact gets examined.
pub fn examine(input: impl Read) -> Result<Examined, SourceError> {
    match InputFile::open(input)? {
        InputFile::Replay(reader) => Ok(examine_replay(*reader)),
        InputFile::Trace(samples) => {
            let mut detectors = Detectors::default();
            for sample in samples {
                detectors.push(&sample.map_err(|error| SourceError(Cause::Trace(error)))?);
            }
            Ok(Examined { players: [(None, (String::new(), detectors.finish()))].into(), ..Examined::default() })
        }
    }
}

/// One player, from joining to leaving. The checks are given neither its name nor its identity.
struct PlayerSession {
    entrant: Entrant,
    detectors: Detectors,
    violations: Violations,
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
                    let session = PlayerSession {
                        entrant: entrant.clone(),
                        detectors: Detectors::default(),
                        violations: Violations::new(now_s),
                    };
                    examined.end_session(sessions[entrant.player.index()].replace(Box::new(session)));
                }
                Event::Left(player) => examined.end_session(sessions[player.index()].take()),
                Event::Stalled(_) => {
                    for session in sessions.iter_mut().flatten() {
                        session.violations.excuse_stall(now_s);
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
        for applied in &frame.commands {
            if let Some(session) = &mut sessions[applied.player.index()] {
                let link = frame.links.binary_search_by_key(&applied.player, |link| link.player).ok();
                let link = link.map(|at| &frame.links[at]);
                session.violations.end_tick(now_s, header.tick_rate, applied, link, session.detectors.evidence_mut());
            }
        }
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
        let Entrant { identity, name, .. } = session.entrant;
        let (_, evidence) = self.players.entry(Some(identity)).or_insert_with(|| (name, Evidence::default()));
        evidence.add_source(0, &session.detectors.finish());
    }
}
