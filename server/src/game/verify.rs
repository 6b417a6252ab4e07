//! Checks that a replay's outcome follows from its commands.

use std::io::Read;
use std::sync::Arc;

use boresight_replay::{Event, Frame, Reader};
use boresight_shared::content::Content;
use boresight_shared::protocol::SIMULATION_REVISION;
use boresight_shared::text::TextError;
use boresight_shared::time::Tick;
use boresight_shared::weapon::Weapon;

use super::Match;
use super::recast::Recaster;

/// How a replay was checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// The match was played again from its commands.
    Resimulated,
    /// Another simulation revision played it, so only its rays were cast again, against the recorded poses.
    Recast,
}

/// The result of checking a replay.
#[derive(Clone, Debug)]
pub struct Verification {
    /// How it was checked.
    pub mode: Mode,
    /// How many ticks were checked.
    pub ticks: u64,
    /// The first tick that is not as recorded, and what differs in it.
    pub mismatch: Option<(Tick, &'static str)>,
    /// The hash of all state up to the last tick that was checked. A recast has only the recorded low half.
    pub state_hash: u64,
}

/// Checks a replay up to its end or its first mismatch.
///
/// # Errors
/// If the rules or weapons in it cannot be read.
pub fn verify(reader: &mut Reader<impl Read>) -> Result<Verification, TextError> {
    let header = reader.header().clone();
    if header.simulation_revision != SIMULATION_REVISION {
        let mut recaster = Recaster::new(&header);
        return Ok(check_each(reader, Mode::Recast, |frame| (recaster.differs(frame), frame.state_hash.into())));
    }
    let content = Content::from_texts(&header.rules, &header.weapons, header.level.clone())?;
    let mut game = Match::new(Arc::new(content), &header);
    Ok(check_each(reader, Mode::Resimulated, |frame| (replay_differs(&mut game, frame), game.state_hash())))
}

fn check_each(
    reader: &mut Reader<impl Read>,
    mode: Mode,
    mut check: impl FnMut(&Frame) -> (Option<&'static str>, u64),
) -> Verification {
    let mut result = Verification { mode, ticks: 0, mismatch: None, state_hash: 0 };
    let mut next = reader.header().start_tick + 1;
    for frame in reader.by_ref() {
        if frame.tick != next {
            break;
        }
        let (difference, state_hash) = check(&frame);
        result.ticks += 1;
        result.state_hash = state_hash;
        if let Some(difference) = difference {
            return Verification { mismatch: Some((next, difference)), ..result };
        }
        next = next + 1;
    }
    Verification { mismatch: (!reader.damage().is_empty()).then_some((next, "the file is damaged there")), ..result }
}

fn replay_differs(game: &mut Match, recorded: &Frame) -> Option<&'static str> {
    for event in &recorded.events {
        match event {
            Event::Joined(entrant) => _ = game.join(entrant.clone()),
            Event::Left(player) => game.leave(*player),
            // A change that cannot be made is missing from the events that are played, so they differ.
            Event::WeaponChanged(_, text) => _ = Weapon::from_toml(text).and_then(|weapon| game.change_weapon(weapon)),
            _ => {}
        }
    }
    let given = recorded.commands.iter().filter(|applied| !applied.guessed);
    let played = game.step(&given.map(|applied| (applied.player, applied.command)).collect::<Vec<_>>());
    let of_the_game = recorded.events.iter().filter(|event| !matches!(event, Event::Refusal(_)));
    let differences = [
        (!played.events.iter().eq(of_the_game), "the events differ"),
        (played.poses != recorded.poses, "the poses differ"),
        (played.commands != recorded.commands, "a guessed command differs"),
        (played.state_hash != recorded.state_hash, "the state differs"),
    ];
    differences.into_iter().find_map(|(differs, what)| differs.then_some(what))
}
