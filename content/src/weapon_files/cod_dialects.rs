//! The three ways in which Call of Duty's weapons are written down: raw files, the mod tools' GDT, and JSON dumps.

use boresight_shared::text::TextError;
use serde_json::Value;

const MAGIC: &str = "WEAPONFILE";
/// A dump of the game's memory has one factor for each hit location, in the game's order.
const HIT_LOCATIONS: [(&str, usize); 4] =
    [("locHead", 2), ("locTorsoUpper", 4), ("locRightArmUpper", 6), ("locRightLegUpper", 12)];
/// No weapon takes this many seconds for a shot, so a dump with such a `fireTime` counts in milliseconds.
const LEAST_FIRE_TIME_MS: f64 = 10.0;

/// One weapon's keys and values, as they stand in a file.
#[derive(Default)]
pub(super) struct CodEntry {
    pub name: Option<String>,
    pub pairs: Vec<CodPair>,
    pub notes: Vec<String>,
}

pub(super) struct CodPair {
    pub key: String,
    pub value: String,
    /// Where in the file's text it stands.
    pub offset: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Raw,
    Gdt,
    Json,
}

impl Dialect {
    /// The one that a text is in, if any.
    pub fn of(text: &str) -> Option<Self> {
        let text = text.trim_start();
        if text.get(..MAGIC.len()).is_some_and(|start| start.eq_ignore_ascii_case(MAGIC)) {
            return Some(Self::Raw);
        }
        // In a GDT, a name is followed by its kind or its parent in brackets.
        let after_first_name = text.strip_prefix('{')?.splitn(3, '"').nth(2).unwrap_or_default();
        Some(if after_first_name.trim_start().starts_with(['(', '[']) { Self::Gdt } else { Self::Json })
    }

    pub fn parse(self, text: &str) -> Result<CodEntry, TextError> {
        match self {
            Self::Raw => Ok(raw(text)),
            Self::Gdt => gdt(text),
            Self::Json => json(text),
        }
    }
}

/// Splits `WEAPONFILE\key\value…`.
fn raw(text: &str) -> CodEntry {
    let parts = split(text.trim_end_matches('\0'), '\\');
    CodEntry { pairs: pairs(parts.skip(1)), ..CodEntry::default() }
}

/// The parts between separators, each with its offset.
fn split(text: &str, separator: char) -> impl Iterator<Item = (usize, &str)> {
    text.split(separator).scan(0, |next, part| Some((std::mem::replace(next, *next + part.len() + 1), part)))
}

fn pairs<'a>(mut parts: impl Iterator<Item = (usize, &'a str)>) -> Vec<CodPair> {
    let next_pair = || {
        let (_, key) = parts.next()?;
        let (offset, value) = parts.next()?;
        Some(CodPair { key: key.trim().to_owned(), value: value.trim().to_owned(), offset })
    };
    std::iter::from_fn(next_pair).collect()
}

/// Takes the first weapon of `{ "name" ( "bulletweapon.gdf" ) { "key" "value" … } … }`.
fn gdt(text: &str) -> Result<CodEntry, TextError> {
    // The odd parts are quoted. An asset ends where a closing brace stands between two of them.
    let mut assets = vec![Vec::new()];
    for (place, (offset, part)) in split(text, '"').enumerate() {
        match assets.last_mut() {
            Some(words) if place % 2 == 1 => words.push((offset, part)),
            _ if part.contains('}') => assets.push(Vec::new()),
            _ => {}
        }
    }
    let is_weapon =
        |words: &Vec<(usize, &str)>| words.get(1).is_some_and(|(_, kind)| kind.to_lowercase().ends_with("weapon.gdf"));
    let mut weapons = assets.into_iter().filter(is_weapon);
    let words = weapons.next().ok_or_else(|| TextError::whole("holds no asset of a kind such as bulletweapon.gdf"))?;
    let others = weapons.count();
    let notes = (others > 0).then(|| format!("ignored {others} more weapons: only a file's first is read"));
    Ok(CodEntry {
        name: Some(words[0].1.to_owned()),
        pairs: pairs(words.into_iter().skip(2)),
        notes: notes.into_iter().collect(),
    })
}

fn json(text: &str) -> Result<CodEntry, TextError> {
    let object: serde_json::Map<String, Value> =
        serde_json::from_str(text).map_err(|error| TextError::whole(format!("is not valid JSON: {error}")))?;
    let name = object.get("szInternalName").and_then(Value::as_str).map(str::to_owned);
    let mut entry = CodEntry { name, ..CodEntry::default() };
    let counts_ms = object.get("fireTime").and_then(Value::as_f64).is_some_and(|time| time >= LEAST_FIRE_TIME_MS);
    if counts_ms {
        entry.notes.push("read its times as milliseconds".to_owned());
    }
    let offset_of = |key: &str| text.find(&format!("\"{key}\"")).unwrap_or(0);
    for (key, value) in &object {
        let is_time = key.ends_with("Time") || key.ends_with("Lifetime");
        let value = match (value, value.as_f64()) {
            (_, Some(time_ms)) if counts_ms && is_time => (time_ms / 1000.0).to_string(),
            (Value::String(word), _) => word.clone(),
            (Value::Bool(flag), _) => u8::from(*flag).to_string(),
            (Value::Null, _) => continue,
            _ => value.to_string(),
        };
        // Searching for each of a huge number of keys would take long.
        let offset = if object.len() <= 5000 { offset_of(key) } else { 0 };
        entry.pairs.push(CodPair { key: key.clone(), value, offset });
    }
    match object.get("locationDamageMultipliers").and_then(Value::as_array) {
        Some(factors) if (19..=20).contains(&factors.len()) => {
            let offset = offset_of("locationDamageMultipliers");
            let pair =
                |(key, at): (&str, usize)| CodPair { key: key.to_owned(), value: factors[at].to_string(), offset };
            entry.pairs.extend(HIT_LOCATIONS.map(pair));
        }
        Some(factors) => {
            entry.notes.push(format!(
                "ignored locationDamageMultipliers, which has {} factors and not 19 or 20",
                factors.len()
            ));
        }
        None => {}
    }
    Ok(entry)
}
