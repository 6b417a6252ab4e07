//! Reads arrays of exactly two numbers.
//!
//! TOML's own reader drops what is left over, so it would take `[0,5, 1,5]`, with decimal commas, for `[0, 5]`.

use serde::{Deserialize, Deserializer};

#[derive(Deserialize)]
#[serde(try_from = "Vec<f32>")]
struct Pair([f32; 2]);

#[derive(Debug, thiserror::Error)]
#[error("expected 2 numbers, found {0}")]
struct WrongLength(usize);

impl TryFrom<Vec<f32>> for Pair {
    type Error = WrongLength;

    fn try_from(numbers: Vec<f32>) -> Result<Self, WrongLength> {
        numbers.try_into().map(Self).map_err(|numbers: Vec<_>| WrongLength(numbers.len()))
    }
}

pub(super) fn one<'de, D: Deserializer<'de>>(deserializer: D) -> Result<[f32; 2], D::Error> {
    Pair::deserialize(deserializer).map(|pair| pair.0)
}

pub(super) fn list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<[f32; 2]>, D::Error> {
    Ok(Vec::<Pair>::deserialize(deserializer)?.into_iter().map(|pair| pair.0).collect())
}
