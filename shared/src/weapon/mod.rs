//! A weapon: its values, known to be valid, and the text that carries them to clients and into replays.

mod arsenal;
pub mod spec;

use serde::Deserialize;

pub use self::arsenal::{builtin, builtin_text};
use self::spec::Ammo;
pub use self::spec::{Cover, FireMode, Melee, Spec};
use crate::ballistics::Projectile;
use crate::ids::BodyPart;
use crate::math::lerp;
use crate::text::TextError;
use crate::toml_file;
pub use crate::value_check::Fault;

/// The furthest that flinch pushes the view.
pub const MAX_FLINCH_DEG: f32 = 10.0;
/// The most weapons that a player carries.
pub const MAX_SLOTS: usize = 4;
/// The version of the weapon file format that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 1;
/// The most pellets in a shot.
pub const MAX_PELLETS: u8 = 32;
/// The most shoot-through faces that a bullet passes.
pub const MAX_COVER_SURFACES: u8 = 8;
/// The longest name.
pub const MAX_NAME_CHARS: usize = 64;

const DEFAULT_RAY_RANGE_M: f32 = 1000.0;
/// A command holds one press, so this keeps a weapon as fast at the lowest tick rate as at the highest.
const LEAST_PRESS_INTERVAL_US: u32 = 50_000;
const USUAL_RESET_US: u32 = 250_000;
const LONGEST_WRITTEN_LINE: usize = 100;

/// A weapon whose values are all valid.
#[derive(Clone, Debug, PartialEq)]
pub struct Weapon {
    spec: Spec,
    shot_interval_us: u32,
    reset_us: u32,
    zero_slope: f32,
}

/// A checked time in whole microseconds, which is how every weapon timer counts.
pub(crate) fn micros(seconds: f32) -> u32 {
    (f64::from(seconds) * 1e6 + 0.5) as u32
}

impl Weapon {
    /// Checks every value.
    ///
    /// # Errors
    /// Names the first key whose value is impossible.
    #[doc(hidden)]
    pub fn new(mut spec: Spec) -> Result<Self, Fault> {
        if spec.melee.is_some() {
            // A swing uses no round, so one is all that it ever has.
            spec.ammo = Ammo { magazine: 1, ..Ammo::default() };
        }
        spec.check()?;
        let fire = &spec.fire;
        let shot_interval_us = match fire.mode {
            FireMode::Automatic | FireMode::Burst => micros(fire.time_s),
            FireMode::Semi | FireMode::Bolt => {
                (micros(fire.time_s) + micros(fire.rechamber_s)).max(LEAST_PRESS_INTERVAL_US)
            }
        };
        let reset_us = fire.reset_s.map_or(USUAL_RESET_US.max(shot_interval_us / 2 * 3), micros);
        let zero_slope = spec.projectile.and_then(|projectile| projectile.zero_slope()).unwrap_or(0.0);
        Ok(Self { spec, shot_interval_us, reset_us, zero_slope })
    }

    /// Reads a weapon from self-contained text.
    ///
    /// # Errors
    /// Gives the line and the cause of a syntax error, an unknown key or an impossible value.
    pub fn from_toml(text: &str) -> Result<Self, TextError> {
        Self::from_toml_with(text, |_| Ok(()))
    }

    /// Reads a weapon, letting `complete` fill in what the text leaves to other files before the values are checked.
    ///
    /// # Errors
    /// As [`Self::from_toml`], and whatever `complete` finds.
    #[doc(hidden)]
    pub fn from_toml_with(
        text: &str,
        complete: impl FnOnce(&mut Spec) -> Result<(), Fault>,
    ) -> Result<Self, TextError> {
        let mut spec = toml_file::parse(text).map_err(|error| newer_format(text).unwrap_or(error))?;
        complete(&mut spec)
            .and_then(|()| Self::new(spec))
            .map_err(|fault| toml_file::error_at_key(text, &fault.path, fault.to_string()))
    }

    /// Self-contained text that [`Self::from_toml`] reads back to the same bits.
    pub fn to_toml(&self) -> String {
        let text = toml::to_string(&self.spec).expect("TOML can hold tables of numbers and text");
        text.lines().map(wrap_array).collect()
    }

    /// The values, as a file has them.
    #[doc(hidden)]
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// What loadouts and reports call it.
    pub fn name(&self) -> &str {
        &self.spec.name
    }

    /// The rounds that it holds.
    pub fn magazine(&self) -> u16 {
        self.spec.ammo.magazine
    }

    /// The pellets in a shot.
    pub fn pellets(&self) -> u8 {
        self.spec.fire.pellets
    }

    /// The least time between two shots.
    pub fn shot_interval_s(&self) -> f32 {
        self.shot_interval_us as f32 / 1e6
    }

    /// The least time from a shot to the next. The last shot of a burst is followed by a pause.
    #[doc(hidden)]
    pub fn wait_after_shot_us(&self, ends_burst: bool) -> u32 {
        if ends_burst && self.spec.fire.mode == FireMode::Burst {
            (self.shot_interval_us + micros(self.spec.fire.burst_pause_s)).max(LEAST_PRESS_INTERVAL_US)
        } else {
            self.shot_interval_us
        }
    }

    /// The pause after which the next shot is a first shot again.
    #[doc(hidden)]
    pub fn reset_us(&self) -> u32 {
        self.reset_us
    }

    /// Whether holding the trigger keeps it firing.
    pub fn is_automatic(&self) -> bool {
        self.spec.fire.mode == FireMode::Automatic
    }

    /// The damage of one pellet.
    pub fn damage_at(&self, distance_m: f32, part: BodyPart) -> f32 {
        let damage = &self.spec.damage;
        let at_range = match damage.far.zip(damage.far_m) {
            Some((far, far_m)) if distance_m > damage.near_m && distance_m >= far_m => far,
            Some((far, far_m)) if distance_m > damage.near_m => {
                lerp(damage.near, far, (distance_m - damage.near_m) / (far_m - damage.near_m))
            }
            _ => damage.near,
        };
        at_range
            * match part {
                BodyPart::Head => damage.head,
                BodyPart::Torso => damage.torso,
                BodyPart::Arm => damage.arm,
                BodyPart::Leg => damage.leg,
            }
    }

    /// How far the ray of a hitscan, a hybrid or a melee weapon reaches.
    pub fn ray_range_m(&self) -> Option<f32> {
        let implied = self.spec.projectile.is_none().then_some(DEFAULT_RAY_RANGE_M);
        self.spec.melee.map(|melee| melee.range_m).or(self.spec.ray.map(|ray| ray.range_m)).or(implied)
    }

    /// Whether it is swung, and uses no ammunition.
    pub fn is_melee(&self) -> bool {
        self.spec.melee.is_some()
    }

    /// Whether it only gives smoke or a flash.
    #[doc(hidden)]
    pub fn is_utility(&self) -> bool {
        self.projectile().is_some_and(|projectile| projectile.bursts() && projectile.blast.is_none())
    }

    /// Whether a player can fight with it alone.
    #[doc(hidden)]
    pub fn is_main_weapon(&self) -> bool {
        !self.is_melee() && !self.is_utility()
    }

    /// How far its bore rises towards the line of sight in each metre.
    #[doc(hidden)]
    pub fn zero_slope(&self) -> f32 {
        self.zero_slope
    }

    /// The projectile of a ballistic or a hybrid weapon.
    #[doc(hidden)]
    pub fn projectile(&self) -> Option<&Projectile> {
        self.spec.projectile.as_ref()
    }

    /// How far its blast reaches, if it fires something that explodes.
    pub fn blast_radius_m(&self) -> Option<f32> {
        Some(self.projectile()?.blast?.radius_m)
    }

    /// How its bullets pass through thin cover.
    #[doc(hidden)]
    pub fn cover(&self) -> Cover {
        self.spec.cover
    }

    /// How hard its hit pushes a victim's view.
    #[doc(hidden)]
    pub fn flinch_deg(&self) -> f32 {
        self.spec.damage.flinch_deg
    }

    /// The share of its carrier's speed that it leaves, from 0 to 1.
    #[doc(hidden)]
    pub fn move_speed_scale(&self, ads_share: f32) -> f32 {
        let handling = &self.spec.handling;
        (handling.move_scale * lerp(1.0, handling.ads_move_scale, ads_share)).clamp(0.0, 1.0)
    }
}

/// A file from a later release is bound to have unknown keys, and its version explains them better than they do.
fn newer_format(text: &str) -> Option<TextError> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    let Versioned { format } = toml_file::parse(text).ok()?;
    let cause = format!("the weapon is in format {format}, and this release reads up to format {FORMAT_VERSION}");
    (format > FORMAT_VERSION).then(|| toml_file::error_at_key(text, &["format"], cause))
}

/// Ends a written line, after breaking it up if it holds a long array.
fn wrap_array(line: &str) -> String {
    let array =
        line.split_once(" = ").and_then(|(key, value)| Some((key, value.strip_prefix('[')?.strip_suffix(']')?)));
    let Some((key, items)) = array.filter(|_| line.len() > LONGEST_WRITTEN_LINE) else { return format!("{line}\n") };
    let separator = if items.starts_with('[') { "], " } else { ", " };
    let items: Vec<_> = items.split_inclusive(separator).collect();
    let rows: String = items.chunks(10).map(|row| format!("    {}\n", row.concat().trim_end())).collect();
    format!("{key} = [\n{rows}]\n")
}
