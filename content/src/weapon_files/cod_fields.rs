//! The keys and values of a Call of Duty weapon file, read as the game reads them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use boresight_shared::text::TextError;

use super::cod_dialects::{CodPair, Dialect};

struct CodField {
    value: String,
    offset: usize,
    used: bool,
}

/// The fields by key in lower case, with notes on what reading them took.
pub(super) struct CodFields<'a> {
    text: &'a str,
    fields: BTreeMap<String, CodField>,
    /// The weapon's name, if the file has one.
    pub name: Option<String>,
    pub notes: Vec<String>,
}

impl<'a> CodFields<'a> {
    /// The first of two equal keys wins.
    pub fn parse(text: &'a str, dialect: Dialect) -> Result<Self, TextError> {
        let entry = dialect.parse(text)?;
        let mut fields = BTreeMap::new();
        for CodPair { key, value, offset } in entry.pairs {
            fields.entry(key.to_ascii_lowercase()).or_insert(CodField { value, offset, used: false });
        }
        fields.retain(|_, field| !field.value.is_empty());
        Ok(Self { text, fields, name: entry.name, notes: entry.notes })
    }

    pub fn has(&self, key: &str) -> bool {
        self.fields.contains_key(&key.to_ascii_lowercase())
    }

    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    fn take(&mut self, key: &str) -> Option<(String, usize)> {
        let field = self.fields.get_mut(&key.to_ascii_lowercase())?;
        field.used = true;
        Some((field.value.clone(), field.offset))
    }

    /// A value in lower case, or an empty string.
    pub fn word(&mut self, key: &str) -> String {
        self.take(key).map_or(String::new(), |(value, _)| value.to_lowercase())
    }

    /// The number that a value begins with. One outside `range` is brought within it, with a note.
    pub fn number(&mut self, key: &str, range: RangeInclusive<f64>) -> Result<Option<f64>, TextError> {
        let Some((value, offset)) = self.take(key) else { return Ok(None) };
        let (number, rest) = leading_number(&value);
        if !value.parse().unwrap_or(number).is_finite() {
            return Err(TextError::at(
                self.text,
                offset,
                format!("`{key}` is {value:?}, which is not a finite number"),
            ));
        }
        if !rest.is_empty() {
            self.note(format!("read {key} {value:?} as {number}, as the game does: {rest:?} was dropped"));
        }
        let allowed = number.clamp(*range.start(), *range.end());
        if allowed != number {
            self.note(format!("changed {key} from {number} to {allowed}, the nearest value that a weapon can have"));
        }
        Ok(Some(allowed))
    }

    /// As [`Self::number`], for a value that nobody could have meant to be negative.
    pub fn quantity(&mut self, key: &str, range: RangeInclusive<f64>) -> Result<Option<f64>, TextError> {
        match self.take(key) {
            Some((value, offset)) if leading_number(&value).0 < 0.0 => {
                Err(TextError::at(self.text, offset, format!("`{key}` is {value:?}, but cannot be negative")))
            }
            _ => self.number(key, range),
        }
    }

    pub fn flag(&mut self, key: &str) -> Result<Option<bool>, TextError> {
        Ok(self.number(key, f64::MIN..=f64::MAX)?.map(|number| number != 0.0))
    }

    /// Notes the keys that nothing has read: by name those of `notable` that are not zero, and the rest by count.
    pub fn note_unused(&mut self, notable: &[&str]) {
        let unused = |key: &str| self.fields.get(&key.to_ascii_lowercase()).filter(|field| !field.used);
        let named: Vec<_> = (notable.iter())
            .filter_map(|&key| Some((key, leading_number(&unused(key)?.value).0)))
            .filter(|&(_, number)| number != 0.0)
            .map(|(key, number)| format!("{key} {number}"))
            .collect();
        let others = self.fields.values().filter(|field| !field.used).count() - named.len();
        if !named.is_empty() {
            self.note(format!("ignored {}", named.join(", ")));
        }
        if others > 0 {
            self.note(format!("ignored {others} more keys, such as those for models, sounds and animation"));
        }
    }
}

/// Splits a value as C's `atof` does. With no number at its start, it is zero.
fn leading_number(value: &str) -> (f64, &str) {
    let could_belong = |byte: &u8| byte.is_ascii_digit() || b"+-.eE".contains(byte);
    let longest = value.bytes().take(64).take_while(could_belong).count();
    (1..=longest).rev().find_map(|end| Some((value[..end].parse().ok()?, &value[end..]))).unwrap_or((0.0, value))
}
