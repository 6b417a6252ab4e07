//! The advice that a check gives.

use serde::Serialize;

/// The advice on one player, from least to most suspect. Nobody is ever banned by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Too little play to tell. That includes unusual play, which more of the same would flag.
    TooLittleData,
    /// Nothing beyond what honest players do.
    Clear,
    /// Beyond the honest range: a person should look.
    Review,
    /// Far beyond the honest range.
    Cheating,
}

impl Verdict {
    /// Whether this is `review` or `cheating`.
    pub fn is_flagged(self) -> bool {
        self >= Self::Review
    }

    /// The name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::TooLittleData => "too_little_data",
            Self::Clear => "clear",
            Self::Review => "review",
            Self::Cheating => "cheating",
        }
    }
}
