//! The invariants of the soak, as the ways in which they can break.

use boresight_replay::{Refusal, Tick};
use boresight_server::Mismatch;
use boresight_server::mode::ModeError;

/// An invariant that did not hold.
#[derive(Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum Violation {
    #[error("a player had two commands")]
    TwoCommands,
    #[error("an honest client was refused: {0:?}")]
    HonestClientRefused(Refusal),
    #[error("slot {slot} fired into a view past the cap, or in the future")]
    ViewOutOfReach { slot: u8 },
    #[error("slot {slot} fired no known weapon")]
    UnknownWeapon { slot: u8 },
    #[error("slot {slot} fired {weapon} only {waited_us} µs after another shot")]
    FiredTooSoon { slot: u8, weapon: String, waited_us: i64 },
    #[error("slot {slot} moved {stride_m} m in one tick")]
    MovedTooFar { slot: u8, stride_m: f32 },
    #[error("slot {slot} went through a wall")]
    PassedWall { slot: u8 },
    #[error("{name} left wounded, and did not die")]
    EscapedDeath { name: String },
    #[error("{name} spawned early by leaving and coming back")]
    SpawnedEarly { name: String },
    #[error("the match ended although no side had reached the limit")]
    EndedEarly,
    #[error("the mode failed: {0}")]
    ModeFailed(ModeError),
    #[error("{name} had no control again in time after a stall")]
    ControlNotBack { name: String },
    #[error("{name} counts {by_client} of {ticks} commands on time, and the server {by_server:?}")]
    CountsDiffer { name: String, ticks: u64, by_client: u64, by_server: Option<u32> },
    #[error("{name} did not recover on a healed link: {error:?}")]
    NotRecovered { name: String, error: Option<String> },
    #[error("{0} slots are in use after all have left")]
    SlotsLeaked(usize),
    #[error("the replay cannot be read")]
    ReplayUnreadable,
    #[error("in the replay, at tick {}, {}", .0.0, .1)]
    ReplayDiffers(Tick, Mismatch),
    #[error("the replay is marked complete, or incomplete, and is not")]
    ReplayMislabelled,
    #[error("`check` flags the honest {name} for {check}")]
    HonestPlayerFlagged { name: String, check: &'static str },
}
