//! Checks the values of a weapon, and names the key of one that is impossible.

use std::fmt;

/// An impossible value in a weapon.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The tables that lead to the value, and then its key.
    pub path: Vec<&'static str>,
    /// What is wrong, worded to follow the key.
    pub cause: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`{}` {}", self.path.join("."), self.cause)
    }
}

impl std::error::Error for Fault {}

pub(crate) type Checked = Result<(), Fault>;

/// The table whose values are being checked.
#[derive(Default)]
pub(crate) struct Check {
    path: Vec<&'static str>,
}

impl Check {
    pub fn table(&self, name: &'static str) -> Self {
        Self { path: [&self.path[..], &[name]].concat() }
    }

    pub fn fault(&self, key: &'static str, cause: impl Into<String>) -> Fault {
        Fault { path: self.table(key).path, cause: cause.into() }
    }

    pub fn require(&self, key: &'static str, holds: bool, cause: impl fmt::Display) -> Checked {
        if holds { Ok(()) } else { Err(self.fault(key, cause.to_string())) }
    }

    /// NaN lies within no range.
    pub fn within<T: PartialOrd + fmt::Display>(&self, key: &'static str, value: T, least: T, most: T) -> Checked {
        self.require(
            key,
            least <= value && value <= most,
            format_args!("is {value}, but must be from {least} to {most}"),
        )
    }

    pub fn within_if_given(&self, key: &'static str, value: Option<f32>, least: f32, most: f32) -> Checked {
        value.map_or(Ok(()), |value| self.within(key, value, least, most))
    }

    /// Checks values of either sign.
    pub fn each_within(&self, key: &'static str, values: &[f32], size: f32) -> Checked {
        values.iter().try_for_each(|&value| self.within(key, value, -size, size))
    }

    pub fn seconds(&self, key: &'static str, value: f32) -> Checked {
        self.within(key, value, 0.0, 60.0)
    }

    /// Checks the size of an angle.
    pub fn degrees(&self, key: &'static str, value: f32) -> Checked {
        self.within(key, value, 0.0, 90.0)
    }

    pub fn damage(&self, key: &'static str, value: f32) -> Checked {
        self.within(key, value, 0.0, 1e6)
    }

    /// Checks a rate, a factor or a distance, where only nonsense is out of range.
    pub fn amount(&self, key: &'static str, value: f32) -> Checked {
        self.within(key, value, 0.0, 1e6)
    }
}
