//! How much of each thing a mode can have, and the checks that both ends make.

use std::ops::RangeInclusive;

use crate::level::MAX_REACH_M;
use crate::math::Vec3;
use crate::text::printable;
use crate::time::Tick;

/// The most entities at once.
pub const MAX_ENTITIES: usize = 256;
/// The most goals at once.
pub const MAX_GOALS: usize = 512;
/// The most variables at once, of all owners together.
pub const MAX_VARIABLES: usize = 4096;
/// The most items in a player's menu.
pub const MAX_MENU_ITEMS: usize = 32;
/// The most columns that a mode adds to the scoreboard.
pub const MAX_COLUMNS: usize = 8;
/// The most characters in a name, a label, a message or an announcement.
pub const MAX_TEXT_CHARS: usize = 200;
/// The most bytes of JSON in a record.
pub const MAX_RECORD_BYTES: usize = 4096;
/// The most effects in one tick.
pub const MAX_EFFECTS_PER_TICK: usize = 4096;

/// Why an effect cannot be applied.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum EffectError {
    /// A number is out of its range, or is no number.
    #[error("{what} is {} to {}, not {value}", range.start(), range.end())]
    #[non_exhaustive]
    OutOfRange {
        /// What the number is.
        what: &'static str,
        /// What it may be.
        range: RangeInclusive<f32>,
        /// What it is.
        value: f32,
    },
    /// A variable is infinite, or not a number.
    #[error("a variable's number must be finite")]
    NotFinite,
    /// A time lies beyond the end of any match.
    #[error("that time is too far ahead")]
    TooLate,
    /// A text is too long, or has control characters.
    #[error("a text has at most {MAX_TEXT_CHARS} characters, and no control characters")]
    BadText,
    /// There would be too many of something.
    #[error("a mode can have at most {most} {what}")]
    #[non_exhaustive]
    TooMany {
        /// Of what.
        what: &'static str,
        /// The limit.
        most: usize,
    },
    /// A kit is empty, too large, or names a weapon that the match lacks.
    #[error("a player carries 1 to 4 of the match's weapons")]
    BadKit,
}

/// Checks that a number lies in `range`.
///
/// # Errors
/// If it does not.
pub fn check_range(what: &'static str, value: f32, range: RangeInclusive<f32>) -> Result<(), EffectError> {
    if range.contains(&value) { Ok(()) } else { Err(EffectError::OutOfRange { what, range, value }) }
}

/// Checks that a point is about within the largest level.
///
/// # Errors
/// If it is not.
pub fn check_point(point: Vec3) -> Result<(), EffectError> {
    let reach_m = 2.0 * MAX_REACH_M;
    point.to_array().into_iter().try_for_each(|part| check_range("a coordinate", part, -reach_m..=reach_m))
}

/// Checks that a tick is one that a match can reach.
///
/// # Errors
/// If it is not.
pub fn check_tick(tick: Tick) -> Result<(), EffectError> {
    if tick <= Tick::MAX { Ok(()) } else { Err(EffectError::TooLate) }
}

/// Checks that a text is short, and safe to show.
///
/// # Errors
/// If it is not.
pub fn check_text(text: &str) -> Result<(), EffectError> {
    let is_fit = text.chars().count() <= MAX_TEXT_CHARS && printable(text) == text;
    if is_fit { Ok(()) } else { Err(EffectError::BadText) }
}

/// Checks a count against its limit.
///
/// # Errors
/// If it is above that.
pub fn check_count(what: &'static str, count: usize, most: usize) -> Result<(), EffectError> {
    if count <= most { Ok(()) } else { Err(EffectError::TooMany { what, most }) }
}

/// The text, trimmed and cut until it passes [`check_text`].
pub fn tidy_text(text: &str) -> String {
    printable(text).trim().chars().take(MAX_TEXT_CHARS).collect()
}
