//! Cheat checks on Boresight replays, and on aim traces from other games. They advise; they never ban.
//!
//! This crate is plumbing for `boresight check`, whose JSON is the interface to rely on. The command has each file
//! examined, in parallel, adds the results to an `Audit`, and takes its `Report`.
//!
//! ```
//! use boresight_audit::{Audit, Verdict, examine};
//!
//! let trace = "time_s,yaw_deg,pitch_deg,fire\n0.00,10,0,0\n0.03,11,0,1\n";
//! let mut audit = Audit::default();
//! audit.add("ada.csv", examine(trace.as_bytes()));
//! assert_eq!(audit.report().players[0].verdict, Verdict::TooLittleData);
//! ```

#[doc(hidden)]
pub mod aim_profile;
mod audit;
mod check;
#[doc(hidden)]
pub mod course;
#[doc(hidden)]
pub mod detect;
#[doc(hidden)]
pub mod evidence;
mod examine;
mod finding;
#[doc(hidden)]
pub mod likeness;
mod line_of_sight;
mod lost_joins;
#[doc(hidden)]
pub mod overlay;
#[doc(hidden)]
pub mod page;
mod picture;
mod record;
mod rules;
#[doc(hidden)]
pub mod sample;
#[doc(hidden)]
pub mod sampler;
mod score_sums;
mod tally;
#[doc(hidden)]
pub mod trace;
mod verdict;

#[doc(hidden)]
pub use audit::{Audit, PlayerReport, Problem, Report};
#[doc(hidden)]
pub use check::Check;
#[doc(hidden)]
pub use evidence::{Clip, Encounter};
#[doc(hidden)]
pub use examine::{Examined, SourceError, examine};
#[doc(hidden)]
pub use finding::Finding;
#[doc(hidden)]
pub use record::{Complaint, MatchRecord};
#[doc(hidden)]
pub use score_sums::ScoreSums;
#[doc(hidden)]
pub use verdict::Verdict;
