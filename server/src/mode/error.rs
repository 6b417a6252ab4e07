//! Why a mode cannot go on.

use std::fmt::{self, Display};

use boresight_shared::game::EffectError;
use boresight_shared::text::printable;

/// A script words its errors as it likes, and they end up in logs.
const MAX_CAUSE_CHARS: usize = 600;

/// Why a mode cannot go on. A script's error reads `file:line: cause`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModeError {
    file: Option<String>,
    line: Option<usize>,
    cause: String,
}

impl ModeError {
    /// An error with this cause.
    pub fn new(cause: impl Display) -> Self {
        Self { file: None, line: None, cause: printable(&cause.to_string()).chars().take(MAX_CAUSE_CHARS).collect() }
    }

    /// The same error, at a place in a script.
    #[cfg(feature = "luau")]
    pub(super) fn at(self, file: &str, line: Option<usize>) -> Self {
        Self { file: Some(printable(file)), line, ..self }
    }
}

impl Display for ModeError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(formatter, "{file}:{line}: {}", self.cause),
            (Some(file), None) => write!(formatter, "{file}: {}", self.cause),
            (None, _) => formatter.write_str(&self.cause),
        }
    }
}

impl std::error::Error for ModeError {}

impl From<EffectError> for ModeError {
    fn from(error: EffectError) -> Self {
        Self::new(error)
    }
}
