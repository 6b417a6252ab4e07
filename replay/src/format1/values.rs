//! The small values of format 1. Each checks itself as it is decoded.

use std::fmt;
use std::marker::PhantomData;

use boresight_shared::ids::MAX_PLAYERS;
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::codes::Coded;
use crate::{Angles, PlayerId, Tick, ViewTime};

/// A list of at most `MAX` items. A longer one is refused before any of it is read.
pub struct List<T, const MAX: usize>(pub Vec<T>);

impl<'de, T: Deserialize<'de>, const MAX: usize> Deserialize<'de> for List<T, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(ListVisitor(PhantomData))
    }
}

struct ListVisitor<T, const MAX: usize>(PhantomData<T>);

impl<'de, T: Deserialize<'de>, const MAX: usize> Visitor<'de> for ListVisitor<T, MAX> {
    type Value = List<T, MAX>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "at most {MAX} items")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        // bincode's hint is the stored count.
        let count = items.size_hint().unwrap_or(usize::MAX);
        if count > MAX {
            return Err(Error::invalid_length(count, &self));
        }
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(List)
    }
}

/// A player's slot. Readers index tables by slot, so none may lie past the last.
pub struct Slot(pub PlayerId);

impl<'de> Deserialize<'de> for Slot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let player = PlayerId(u8::deserialize(deserializer)?);
        if player.index() < MAX_PLAYERS { Ok(Self(player)) } else { Err(Error::custom("no such slot")) }
    }
}

/// An enum, stored as its code.
pub struct Code<T>(pub T);

impl<'de, T: Coded> Deserialize<'de> for Code<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::from_code(u32::deserialize(deserializer)?.into()).map(Self).ok_or_else(|| Error::custom("no such code"))
    }
}

#[derive(Deserialize)]
pub struct StoredAngles {
    yaw: f32,
    pitch: f32,
}

impl From<StoredAngles> for Angles {
    fn from(stored: StoredAngles) -> Self {
        Self::new(stored.yaw, stored.pitch)
    }
}

#[derive(Deserialize)]
pub struct StoredView {
    from: u64,
    to: u64,
    fraction: u8,
}

impl From<StoredView> for ViewTime {
    fn from(stored: StoredView) -> Self {
        Self { from: Tick(stored.from), to: Tick(stored.to), fraction: stored.fraction }
    }
}
