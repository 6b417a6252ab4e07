//! Users' text: where in it something is wrong, and how to show it safely.

use std::fmt;

/// What is wrong with a text, and where. The caller adds the file's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextError {
    /// The line, counted from 1, if one is to blame.
    pub line: Option<usize>,
    /// The cause, in plain words.
    pub cause: String,
}

impl TextError {
    /// An error about the text as a whole.
    #[doc(hidden)]
    pub fn whole(cause: impl Into<String>) -> Self {
        Self { line: None, cause: cause.into() }
    }

    /// An error on the line that holds byte `offset` of `text`.
    #[doc(hidden)]
    pub fn at(text: &str, offset: usize, cause: impl Into<String>) -> Self {
        let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        Self { line: Some(line), cause: cause.into() }
    }
}

impl fmt::Display for TextError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(formatter, "line {line}: {}", self.cause),
            None => formatter.write_str(&self.cause),
        }
    }
}

impl std::error::Error for TextError {}

/// The text without control characters and marks that reorder or break lines, so it is safe in a terminal or a log.
pub fn printable(text: &str) -> String {
    let disturbs = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    text.chars().filter(|&c| !disturbs(c)).collect()
}
