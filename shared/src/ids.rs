//! Small names for the things in a match.

use serde::{Deserialize, Serialize};

/// The most players in one match.
pub const MAX_PLAYERS: usize = 128;

/// A player's slot in a match. A later player may get the slot of one who left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PlayerId(pub u8);

impl PlayerId {
    /// The slot as an index.
    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// A weapon's place in a match's list of weapons.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WeaponId(pub u8);

/// A side in a team match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Team {
    /// The first team.
    Red,
    /// The second team.
    Blue,
    /// The third team, in a mode that has one.
    Green,
    /// The fourth team, in a mode that has one.
    Yellow,
}

/// How many teams there can be.
pub const MAX_TEAMS: usize = Team::ALL.len();

impl Team {
    /// Every team, in the order of their codes on the wire.
    pub const ALL: &[Self] = &[Self::Red, Self::Blue, Self::Green, Self::Yellow];

    /// The name in files and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Red => "red",
            Self::Blue => "blue",
            Self::Green => "green",
            Self::Yellow => "yellow",
        }
    }

    /// The team of this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|team| team.name().eq_ignore_ascii_case(name.trim()))
    }
}

/// Whether two players on these teams fight each other. A player without a team fights everybody.
#[inline]
pub fn are_enemies(one: Option<Team>, other: Option<Team>) -> bool {
    one.is_none() || one != other
}

/// Where a player was hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BodyPart {
    /// The head.
    Head,
    /// Chest and belly.
    Torso,
    /// Either arm.
    Arm,
    /// Either leg.
    Leg,
}

impl BodyPart {
    /// Every part, in the order of their codes on the wire and in replays.
    pub const ALL: [Self; 4] = [Self::Head, Self::Torso, Self::Arm, Self::Leg];

    /// The name in files and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Head => "head",
            Self::Torso => "torso",
            Self::Arm => "arm",
            Self::Leg => "leg",
        }
    }
}

/// A set of players, iterated in slot order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlayerSet(pub u128);

impl PlayerSet {
    /// The set of nobody.
    pub const EMPTY: Self = Self(0);

    fn bit(player: PlayerId) -> u128 {
        1u128.checked_shl(player.0.into()).unwrap_or(0)
    }

    /// Whether `player` is in the set.
    pub fn contains(self, player: PlayerId) -> bool {
        self.0 & Self::bit(player) != 0
    }

    /// Adds `player`.
    pub fn insert(&mut self, player: PlayerId) {
        self.0 |= Self::bit(player);
    }

    /// Takes `player` out.
    pub fn remove(&mut self, player: PlayerId) {
        self.0 &= !Self::bit(player);
    }

    /// How many players the set holds.
    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    /// The players, in slot order.
    pub fn iter(self) -> impl Iterator<Item = PlayerId> + Clone {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let slot = (rest != 0).then(|| rest.trailing_zeros() as u8)?;
            rest &= rest - 1;
            Some(PlayerId(slot))
        })
    }
}

impl FromIterator<PlayerId> for PlayerSet {
    fn from_iter<I: IntoIterator<Item = PlayerId>>(players: I) -> Self {
        Self(players.into_iter().fold(0, |set, player| set | Self::bit(player)))
    }
}

/// What a player aims with, as its client states.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Device {
    /// A mouse.
    #[default]
    Mouse,
    /// A stick.
    Controller,
    /// A touch screen.
    Touch,
}

impl Device {
    /// Its key in the rules, and its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mouse => "mouse",
            Self::Controller => "controller",
            Self::Touch => "touch",
        }
    }
}
