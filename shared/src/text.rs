//! Turns the bytes of a file that a person saved into text, and says where in it something is wrong.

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

/// Decodes UTF-8, UTF-16 with a byte order mark or, failing those, Latin-1. Every line comes to end in `\n`.
pub fn decode(bytes: &[u8]) -> String {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.chunks_exact(2).map(|pair| unit([pair[0], pair[1]])).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => match std::str::from_utf8(rest) {
            Ok(text) => text.to_owned(),
            Err(_) => rest.iter().map(|&byte| char::from(byte)).collect(),
        },
    };
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

/// The text without control characters and marks that reorder or break lines, so it is safe in a terminal or a log.
pub fn printable(text: &str) -> String {
    let disturbs = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    text.chars().filter(|&c| !disturbs(c)).collect()
}

/// The text as a CSV cell that a spreadsheet will not run as a formula.
pub fn inert_cell(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.to_owned() }
}
