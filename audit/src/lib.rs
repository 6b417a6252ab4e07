//! Cheat checks on Boresight replays, and on aim traces from other games. They advise; they never ban.

mod check;
#[doc(hidden)]
pub mod detect;
#[doc(hidden)]
pub mod evidence;
#[doc(hidden)]
pub mod likeness;
#[doc(hidden)]
pub mod overlay;
mod report;
#[doc(hidden)]
pub mod sample;
mod tally;
#[doc(hidden)]
pub mod trace;

pub use check::Check;
pub use evidence::{Encounter, Moment};
pub use report::{Finding, Verdict};
