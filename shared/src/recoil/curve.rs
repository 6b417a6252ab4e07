//! A value for each shot of a sequence, written as a table or as keyframes.

use serde::{Deserialize, Serialize};

use crate::math::lerp;
use crate::value_check::{Check, Checked};

/// The most entries in a curve, and the last shot that a keyframe may name.
pub const MAX_CURVE_SHOTS: usize = 2000;

/// One entry of a curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a curve holds numbers, one for each shot, or keyframes such as [10, 0.5]")]
pub enum Entry {
    /// The value of the shot whose number is this entry's place.
    Value(f32),
    /// A shot's number, counted from 1, and its value.
    Keyframe(u16, f32),
}

/// Values by shot. It runs straight between keyframes, stays level beyond its ends, and is zero if empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Curve(pub Vec<Entry>);

impl FromIterator<f32> for Curve {
    fn from_iter<I: IntoIterator<Item = f32>>(values: I) -> Self {
        Self(values.into_iter().map(Entry::Value).collect())
    }
}

impl Curve {
    fn keyframe(&self, index: usize) -> Option<(u32, f32)> {
        self.0.get(index).map(|entry| match *entry {
            Entry::Value(value) => (index as u32 + 1, value),
            Entry::Keyframe(shot, value) => (shot.into(), value),
        })
    }

    /// The last shot that it names.
    pub fn last_shot(&self) -> u32 {
        self.keyframe(self.0.len().saturating_sub(1)).map_or(0, |(shot, _)| shot)
    }

    /// The value for a shot, counted from 1.
    pub fn at(&self, shot: u32) -> f32 {
        let next = match self.0.first() {
            Some(Entry::Value(_)) => (shot as usize).min(self.0.len()),
            _ => self.0.partition_point(|entry| matches!(*entry, Entry::Keyframe(key, _) if u32::from(key) <= shot)),
        };
        match (next.checked_sub(1).and_then(|index| self.keyframe(index)), self.keyframe(next)) {
            (Some((from, start)), Some((to, end))) => lerp(start, end, (shot - from) as f32 / (to - from) as f32),
            (Some((_, value)), None) | (None, Some((_, value))) => value,
            (None, None) => 0.0,
        }
    }

    pub(super) fn check(&self, check: &Check, key: &'static str, least: f32, most: f32) -> Checked {
        let fits = self.0.len().max(self.last_shot() as usize) <= MAX_CURVE_SHOTS;
        check.require(key, fits, format_args!("runs past the limit of {MAX_CURVE_SHOTS} shots"))?;
        let keyframes = self.0.iter().filter(|entry| matches!(entry, Entry::Keyframe(..))).count();
        check.require(key, keyframes == 0 || keyframes == self.0.len(), "mixes plain values with keyframes")?;
        let mut previous = 0;
        for (shot, value) in (0..).map_while(|index| self.keyframe(index)) {
            let out_of_order = format_args!("has a keyframe for shot {shot} out of order: shots count up from 1");
            check.require(key, shot > previous, out_of_order)?;
            let out_of_range = format_args!("is {value} at shot {shot}, but must be from {least} to {most}");
            check.require(key, (least..=most).contains(&value), out_of_range)?;
            previous = shot;
        }
        Ok(())
    }
}
