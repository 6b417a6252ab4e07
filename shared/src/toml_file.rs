//! Reads TOML that a person wrote, with errors that name the line.

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use crate::text::TextError;

/// Parses `text`. Keys match in any letter case.
///
/// # Errors
/// If the text is not TOML, or does not fit `T`.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, TextError> {
    T::deserialize(Deserializer::from(document(text)?)).map_err(|error| located(text, &error))
}

/// Checks the `version` key, so that a later version is named as such, and not by the first of its unknown keys.
///
/// # Errors
/// If the text is not TOML, or states another version.
pub fn check_version(text: &str, kind: &str, known: u32) -> Result<(), TextError> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: Option<u32>,
    }
    let Some(version) = parse::<Versioned>(text)?.version.filter(|&version| version != known) else { return Ok(()) };
    Err(error_at_key(
        text,
        &["version"],
        format!("this {kind} is of version {version}, and only version {known} can be read"),
    ))
}

/// An error on the line that sets the key at `path`, or else on the line of the nearest table around it.
/// A number in the path picks an item of an array.
pub fn error_at_key(text: &str, path: &[&str], cause: impl Into<String>) -> TextError {
    let Ok(root) = document(text) else { return TextError::whole(cause) };
    let mut within = &DeValue::Table(root.into_inner());
    let mut offset = None;
    for name in path {
        let found = match within {
            DeValue::Table(table) => {
                table.iter().find(|(key, _)| key.get_ref() == name).map(|(key, value)| (key.span().start, value))
            }
            DeValue::Array(items) => {
                name.parse::<usize>().ok().and_then(|index| items.get(index)).map(|item| (item.span().start, item))
            }
            _ => None,
        };
        let Some((start, value)) = found else { break };
        offset = Some(start);
        within = value.get_ref();
    }
    match offset {
        Some(offset) => TextError::at(text, offset, cause),
        None => TextError::whole(cause),
    }
}

fn document(text: &str) -> Result<Spanned<DeTable<'_>>, TextError> {
    let mut root = DeTable::parse(text).map_err(|error| located(text, &error))?;
    lower_keys(text, root.get_mut())?;
    Ok(root)
}

fn lower_keys(text: &str, table: &mut DeTable<'_>) -> Result<(), TextError> {
    for (key, mut value) in std::mem::take(table) {
        lower_keys_within(text, value.get_mut())?;
        let name = key.get_ref().to_ascii_lowercase();
        if table.insert(Spanned::new(key.span(), name.clone().into()), value).is_some() {
            return Err(TextError::at(text, key.span().start, format!("`{name}` is set twice")));
        }
    }
    Ok(())
}

// The parser limits nesting, which bounds this recursion.
fn lower_keys_within(text: &str, value: &mut DeValue<'_>) -> Result<(), TextError> {
    match value {
        DeValue::Table(table) => lower_keys(text, table),
        DeValue::Array(items) => items.iter_mut().try_for_each(|item| lower_keys_within(text, item.get_mut())),
        _ => Ok(()),
    }
}

fn located(text: &str, error: &toml::de::Error) -> TextError {
    // A space that only looks like one, as pasted from a web page, makes the parser blame what stands beside it.
    let line = error.span().and_then(|span| text.get(text.get(..span.start)?.rfind('\n').map_or(0, |at| at + 1)..));
    let before_quotes = line.and_then(|line| line.split(['\n', '#', '"', '\'']).next()).unwrap_or_default();
    let is_odd = |it: &char| !it.is_ascii() && it.is_whitespace() || matches!(it, '\u{200B}' | '\u{2060}' | '\u{FEFF}');
    if let Some((odd, span)) = before_quotes.chars().find(is_odd).zip(error.span()) {
        let name = if matches!(odd, '\u{A0}' | '\u{202F}') { "a no-break space" } else { "an unusual space" };
        return TextError::at(
            text,
            span.start,
            format!("there is {name} (U+{:04X}): type a plain one", u32::from(odd)),
        );
    }
    match error.span() {
        Some(span) if span.end > 0 => TextError::at(text, span.start, error.message().trim()),
        _ => TextError::whole(error.message().trim()),
    }
}

/// Keeps tables and keys that say nothing out of written files.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
