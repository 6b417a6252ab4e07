//! Checks that a replay's outcome follows from its commands.

mod recast;

use std::io::Read;
use std::sync::Arc;

use boresight_replay::{Event, Frame, Reader};
use boresight_shared::content::Content;
use boresight_shared::protocol::SIMULATION_REVISION;
use boresight_shared::text::TextError;
use boresight_shared::time::Tick;
use boresight_shared::weapon::Weapon;

use self::recast::Recaster;
use crate::game::Match;
use crate::world::MatchSeeds;

/// How a replay was checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum VerifyMethod {
    /// The match was played again from its commands.
    Resimulated,
    /// Another simulation revision played it, so only its rays were cast again, against the recorded poses.
    Recast,
}

/// What is not as recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Mismatch {
    /// Other things happen.
    #[error("the events differ")]
    Events,
    /// A player ends up elsewhere.
    #[error("the poses differ")]
    Poses,
    /// A missing command is guessed differently.
    #[error("a guessed command differs")]
    GuessedCommand,
    /// The state hash differs.
    #[error("the state differs")]
    State,
    /// A ray that is cast again has another victim.
    #[error("a shot hits something else")]
    Shot,
    /// The tick cannot be read.
    #[error("the file is damaged there")]
    Damaged,
}

/// The result of checking a replay.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verification {
    /// How it was checked.
    pub method: VerifyMethod,
    /// How many ticks were checked.
    pub ticks: u64,
    /// The first tick that is not as recorded, and what differs in it.
    pub mismatch: Option<(Tick, Mismatch)>,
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
        return Ok(check_frames(reader, VerifyMethod::Recast, |frame| {
            let mismatch = (!recaster.rays_hold(frame)).then_some(Mismatch::Shot);
            (mismatch, frame.state_hash.into())
        }));
    }
    let content = Content::from_texts(&header.rules, &header.weapons, header.level.clone())?
        .with_character(header.skeleton.rig().cloned())?;
    let seeds = MatchSeeds { seed: header.seed, spread_key: header.spread_key };
    let mut game = Match::for_replay(Arc::new(content), seeds, header.start_tick);
    Ok(check_frames(reader, VerifyMethod::Resimulated, |frame| {
        game.expect(frame, frame.tick == header.start_tick + 1);
        (resimulate(&mut game, frame), game.state_hash())
    }))
}

/// `check` returns what differs in a frame, and the state hash after it.
fn check_frames(
    reader: &mut Reader<impl Read>,
    method: VerifyMethod,
    mut check: impl FnMut(&Frame) -> (Option<Mismatch>, u64),
) -> Verification {
    let mut result = Verification { method, ticks: 0, mismatch: None, state_hash: 0 };
    let mut tick = reader.header().start_tick + 1;
    for frame in reader.by_ref() {
        if frame.tick != tick {
            break;
        }
        let (mismatch, state_hash) = check(&frame);
        result.ticks += 1;
        result.state_hash = state_hash;
        if let Some(mismatch) = mismatch {
            return Verification { mismatch: Some((tick, mismatch)), ..result };
        }
        tick = tick + 1;
    }
    Verification { mismatch: (!reader.damage().is_empty()).then_some((tick, Mismatch::Damaged)), ..result }
}

/// Plays the next tick from the inputs in `recorded`, and compares the outputs.
fn resimulate(game: &mut Match, recorded: &Frame) -> Option<Mismatch> {
    for event in &recorded.events {
        match event {
            Event::Joined(entrant) => game.join(entrant.clone()),
            Event::Left(player) => game.leave(*player),
            Event::SlotHeld(player) => game.hold_slot(*player),
            Event::SlotReleased(player) => game.release_slot(*player),
            Event::Message(..) | Event::AdminMessage(_) | Event::Chat(_) | Event::Reported(_) => {
                game.hear(event.clone())
            }
            // A change that cannot be made is missing from the events that are played, so they differ.
            Event::WeaponChanged(_, text) => _ = Weapon::from_toml(text).and_then(|weapon| game.change_weapon(weapon)),
            _ => {}
        }
    }
    let received = recorded.commands.iter().filter(|applied| !applied.guessed);
    let commands: Vec<_> = received.map(|applied| (applied.player, applied.command)).collect();
    let played = game.step(&commands);

    // Refusals and stalls are the host's, and the match knows nothing of them.
    let match_events = recorded.events.iter().filter(|event| !matches!(event, Event::Refusal(_) | Event::Stalled(_)));
    if !played.events.iter().eq(match_events) {
        Some(Mismatch::Events)
    } else if played.poses != recorded.poses {
        Some(Mismatch::Poses)
    } else if played.commands != recorded.commands {
        Some(Mismatch::GuessedCommand)
    } else {
        (played.state_hash != recorded.state_hash).then_some(Mismatch::State)
    }
}
