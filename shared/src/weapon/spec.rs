//! A weapon file's tables, as they are written. `docs/weapons.md` describes every key.
//!
//! Nothing here is known to be valid until [`Weapon::new`](super::Weapon::new) has checked it.

use serde::{Deserialize, Serialize};

use super::{FORMAT_VERSION, MAX_COVER_SURFACES, MAX_FLINCH_DEG, MAX_NAME_CHARS, MAX_PELLETS};
use crate::ballistics::Projectile;
use crate::recoil::{Curves, Kick, Spiral, VisualRecoil};
use crate::spread::Spread;
use crate::sway::{Bob, Sway};
use crate::toml_file::is_default;
use crate::value_check::{Check, Checked};

/// A whole weapon file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    /// The version of the file format.
    #[serde(default = "format_version")]
    pub format: u32,
    /// What loadouts and reports call it.
    pub name: String,
    /// The trigger and the action.
    pub fire: Fire,
    /// Ammunition and reloading. A melee weapon needs none.
    #[serde(default)]
    pub ammo: Ammo,
    /// What a hit does.
    pub damage: Damage,
    /// Raising, aiming and carrying.
    #[serde(default)]
    pub handling: Handling,
    /// The ray, for a hitscan or a hybrid weapon. A weapon with no projectile has one in any case.
    pub ray: Option<Ray>,
    /// The swing, for a melee weapon.
    pub melee: Option<Melee>,
    /// The projectile, for a ballistic or a hybrid weapon.
    pub projectile: Option<Projectile>,
    /// Passing through thin cover.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cover: Cover,
    /// The cone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub spread: Spread,
    /// Recoil by view kick and gun kick.
    pub kick: Option<Kick>,
    /// Recoil by curves.
    pub curves: Option<Curves>,
    /// Recoil by the spiral of Theodorus.
    pub spiral: Option<Spiral>,
    /// The signal for the gun's animation.
    #[serde(default, skip_serializing_if = "is_default")]
    pub visual_recoil: VisualRecoil,
    /// The drift of the aim in ADS.
    pub sway: Option<Sway>,
    /// The swing of the sights while walking in ADS.
    pub bob: Option<Bob>,
}

fn format_version() -> u32 {
    FORMAT_VERSION
}

fn one() -> f32 {
    1.0
}

fn is_true(value: &bool) -> bool {
    *value
}

/// What a pull of the trigger does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
pub enum FireMode {
    /// Fires for as long as it is held.
    #[default]
    Automatic,
    /// Fires once.
    Semi,
    /// Fires a set number of shots.
    Burst,
    /// Fires once, and then the action is worked by hand.
    Bolt,
}

/// A word that names no [`FireMode`].
#[derive(Debug, thiserror::Error)]
#[error("unknown mode {0:?}, expected `automatic`, `semi`, `burst` or `bolt`")]
pub struct UnknownFireMode(String);

impl TryFrom<String> for FireMode {
    type Error = UnknownFireMode;

    fn try_from(word: String) -> Result<Self, UnknownFireMode> {
        match word.trim().to_lowercase().as_str() {
            "automatic" | "auto" => Ok(Self::Automatic),
            "semi" | "semi-automatic" => Ok(Self::Semi),
            "burst" => Ok(Self::Burst),
            "bolt" | "pump" => Ok(Self::Bolt),
            _ => Err(UnknownFireMode(word)),
        }
    }
}

/// The trigger and the action.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fire {
    /// What a pull of the trigger does.
    #[serde(default)]
    pub mode: FireMode,
    /// The time that a shot takes.
    pub time_s: f32,
    /// For a bolt action, the time to work it after each shot.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rechamber_s: f32,
    /// The shots in a burst.
    pub burst_shots: Option<u8>,
    /// The extra wait after a burst.
    #[serde(default, skip_serializing_if = "is_default")]
    pub burst_pause_s: f32,
    /// The pellets in a shot.
    #[serde(default = "Fire::default_pellets")]
    pub pellets: u8,
    /// The pause after which the next shot is a first shot again, for curves, the spiral and spread.
    pub reset_s: Option<f32>,
    /// For a grenade: whether a press starts its fuse, and letting go throws it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cook: bool,
}

/// Ammunition and reloading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ammo {
    /// The rounds that it holds.
    pub magazine: u16,
    /// The spare rounds at a spawn. Without it they never run out.
    pub reserve: Option<u32>,
    /// The time to change the magazine, or to load one shell.
    pub reload_s: f32,
    /// The time to change an empty magazine, if that differs.
    pub reload_empty_s: Option<f32>,
    /// Makes it load shell by shell.
    pub shells: Option<Shells>,
}

/// Loading shell by shell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Shells {
    /// The time before the first shell's.
    pub start_s: f32,
    /// The time after the last shell's.
    pub end_s: f32,
}

/// What one pellet's hit does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Damage {
    /// The damage out to `near_m`.
    pub near: f32,
    /// The damage from `far_m` on. Without it, range makes no difference.
    pub far: Option<f32>,
    /// Where the damage starts to change.
    #[serde(default, skip_serializing_if = "is_default")]
    pub near_m: f32,
    /// Where it has reached `far`.
    pub far_m: Option<f32>,
    /// The factor for the head.
    #[serde(default = "one")]
    pub head: f32,
    /// The factor for the torso.
    #[serde(default = "one")]
    pub torso: f32,
    /// The factor for an arm.
    #[serde(default = "one")]
    pub arm: f32,
    /// The factor for a leg.
    #[serde(default = "one")]
    pub leg: f32,
    /// How hard it pushes the victim's view.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flinch_deg: f32,
}

/// Raising, aiming and carrying.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Handling {
    /// From switching to it until it can fire.
    pub raise_s: f32,
    /// Whether it has sights at all.
    #[serde(skip_serializing_if = "is_true")]
    pub ads: bool,
    /// From the hip to the sights.
    pub ads_in_s: f32,
    /// From the sights to the hip.
    pub ads_out_s: f32,
    /// The share of its carrier's speed that it leaves.
    pub move_scale: f32,
    /// The share of that which is left in ADS.
    pub ads_move_scale: f32,
    /// The share of a flinch that its carrier feels.
    pub flinch_scale: f32,
}

impl Default for Handling {
    fn default() -> Self {
        Self {
            raise_s: 0.4,
            ads: true,
            ads_in_s: 0.2,
            ads_out_s: 0.2,
            move_scale: 1.0,
            ads_move_scale: 1.0,
            flinch_scale: 1.0,
        }
    }
}

/// The part of a shot that is decided at once.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ray {
    /// How far it reaches.
    pub range_m: f32,
}

/// A swing: a fan of short rays, of which the one nearest to the aim that meets a player counts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Melee {
    /// How far it reaches from the eye.
    pub range_m: f32,
    /// The fan's whole width.
    #[serde(default)]
    pub arc_deg: f32,
    /// The factor on the damage to a player who faces away.
    #[serde(default = "one")]
    pub backstab: f32,
}

/// How a bullet passes through thin cover.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cover {
    /// How many shoot-through faces it passes. A wall with a front and a back has two.
    pub surfaces: u8,
    /// The share of the damage that is kept at each.
    pub damage_kept: f32,
}

impl Default for Cover {
    fn default() -> Self {
        Self { surfaces: 0, damage_kept: 1.0 }
    }
}

impl Spec {
    /// The plainest weapon: hitscan, with no spread and no recoil.
    pub fn new(name: String, fire: Fire, ammo: Ammo, damage: Damage) -> Self {
        Self {
            format: FORMAT_VERSION,
            name,
            fire,
            ammo,
            damage,
            handling: Handling::default(),
            ray: None,
            melee: None,
            projectile: None,
            cover: Cover::default(),
            spread: Spread::default(),
            kick: None,
            curves: None,
            spiral: None,
            visual_recoil: VisualRecoil::default(),
            sway: None,
            bob: None,
        }
    }

    pub(super) fn check(&self) -> Checked {
        let check = Check::default();
        let name_fits = (1..=MAX_NAME_CHARS).contains(&self.name.chars().count());
        check.require("name", name_fits, format_args!("must have 1 to {MAX_NAME_CHARS} characters"))?;
        check.require("name", !self.name.chars().any(char::is_control), "must have no control characters")?;
        check.within("format", self.format, 1, FORMAT_VERSION)?;
        self.fire.check(&check.table("fire"))?;
        let is_grenade = self.fire.mode == FireMode::Semi && self.projectile.is_some_and(|it| it.bounce.is_some());
        let needs_grenade = "needs mode = \"semi\" and a projectile with `bounce`";
        check.table("fire").require("cook", !self.fire.cook || is_grenade, needs_grenade)?;
        check.require("ammo", self.ammo != Ammo::default(), "is missing: it needs `magazine` and `reload_s`")?;
        self.ammo.check(&check.table("ammo"))?;
        if let Some(melee) = &self.melee {
            let is_alone = self.ray.is_none() && self.projectile.is_none() && self.fire.pellets == 1;
            check.require("melee", is_alone, "cannot go with `ray`, `projectile` or `pellets`")?;
            check.table("melee").within("range_m", melee.range_m, 0.1, 5.0)?;
            check.table("melee").within("arc_deg", melee.arc_deg, 0.0, 180.0)?;
            check.table("melee").within("backstab", melee.backstab, 1.0, 1000.0)?;
        }
        self.damage.check(&check.table("damage"))?;
        self.handling.check(&check.table("handling"))?;
        if let Some(ray) = &self.ray {
            check.table("ray").within("range_m", ray.range_m, 0.1, 10_000.0)?;
        }
        if let Some(projectile) = &self.projectile {
            projectile.check(&check.table("projectile"))?;
        }
        check.table("cover").within("surfaces", self.cover.surfaces, 0, MAX_COVER_SURFACES)?;
        check.table("cover").within("damage_kept", self.cover.damage_kept, 0.0, 1.0)?;
        self.spread.check(&check.table("spread"))?;
        self.check_recoil(&check)?;
        if let Some(sway) = &self.sway {
            sway.check(&check.table("sway"))?;
        }
        if let Some(bob) = &self.bob {
            bob.check(&check.table("bob"))?;
        }
        Ok(())
    }

    fn check_recoil(&self, check: &Check) -> Checked {
        const ONE_MODEL: &str = "is a second recoil model: a weapon has one of view kick, `curves` and `spiral`";
        let has_view_kick = self.kick.is_some_and(|kick| kick.hip.view.is_some() || kick.ads.view.is_some());
        if let Some(kick) = &self.kick {
            kick.check(&check.table("kick"))?;
        }
        if let Some(curves) = &self.curves {
            check.require("curves", !has_view_kick, ONE_MODEL)?;
            curves.check(&check.table("curves"))?;
        }
        if let Some(spiral) = &self.spiral {
            check.require("spiral", !has_view_kick && self.curves.is_none(), ONE_MODEL)?;
            spiral.check(&check.table("spiral"))?;
        }
        self.visual_recoil.check(&check.table("visual_recoil"))
    }
}

impl Fire {
    /// The least fire time. At the lowest tick rate, a tick then holds five shots.
    pub const LEAST_TIME_S: f32 = 0.01;

    /// Automatic fire of single bullets.
    pub fn automatic(time_s: f32) -> Self {
        Self {
            mode: FireMode::Automatic,
            time_s,
            rechamber_s: 0.0,
            burst_shots: None,
            burst_pause_s: 0.0,
            pellets: 1,
            reset_s: None,
            cook: false,
        }
    }

    fn default_pellets() -> u8 {
        1
    }

    fn check(&self, check: &Check) -> Checked {
        check.within("time_s", self.time_s, Self::LEAST_TIME_S, 60.0)?;
        check.seconds("rechamber_s", self.rechamber_s)?;
        check.seconds("burst_pause_s", self.burst_pause_s)?;
        check.within("pellets", self.pellets, 1, MAX_PELLETS)?;
        check.within_if_given("reset_s", self.reset_s, 0.0, 60.0)?;
        check.require(
            "rechamber_s",
            self.mode == FireMode::Bolt || self.rechamber_s == 0.0,
            "needs mode = \"bolt\"",
        )?;
        if self.mode == FireMode::Burst {
            let shots =
                self.burst_shots.ok_or_else(|| check.fault("mode", "is \"burst\", which needs `burst_shots`"))?;
            check.within("burst_shots", shots, 2, 100)?;
        } else {
            check.require("burst_shots", self.burst_shots.is_none(), "needs mode = \"burst\"")?;
            check.require("burst_pause_s", self.burst_pause_s == 0.0, "needs mode = \"burst\"")?;
        }
        let resets_while_held =
            self.mode == FireMode::Automatic && self.reset_s.is_some_and(|reset_s| reset_s <= self.time_s);
        check.require("reset_s", !resets_while_held, "must be longer than `time_s`, or every shot is a first shot")
    }
}

impl Shells {
    /// The least time to load a shell: one tick at the lowest rate, so that a press can always come between two.
    pub const LEAST_SHELL_S: f32 = 0.05;
}

impl Ammo {
    fn check(&self, check: &Check) -> Checked {
        check.within("magazine", self.magazine, 1, u16::MAX)?;
        check.seconds("reload_s", self.reload_s)?;
        check.within_if_given("reload_empty_s", self.reload_empty_s, 0.0, 60.0)?;
        let Some(shells) = self.shells else { return Ok(()) };
        check.require(
            "reload_empty_s",
            self.reload_empty_s.is_none(),
            "is for magazines, and cannot go with `shells`",
        )?;
        check.within("reload_s", self.reload_s, Shells::LEAST_SHELL_S, 60.0)?;
        check.table("shells").seconds("start_s", shells.start_s)?;
        check.table("shells").seconds("end_s", shells.end_s)
    }
}

impl Damage {
    /// The same damage at every range and to every part.
    pub fn flat(near: f32) -> Self {
        Self { near, far: None, near_m: 0.0, far_m: None, head: 1.0, torso: 1.0, arm: 1.0, leg: 1.0, flinch_deg: 0.0 }
    }

    fn check(&self, check: &Check) -> Checked {
        check.damage("near", self.near)?;
        check.amount("near_m", self.near_m)?;
        match (self.far, self.far_m) {
            (Some(far), Some(far_m)) => {
                check.damage("far", far)?;
                check.amount("far_m", far_m)?;
                check.require("far_m", far_m >= self.near_m, "must not be less than `near_m`")?;
            }
            (Some(_), None) => return Err(check.fault("far", "needs `far_m`")),
            (None, Some(_)) => return Err(check.fault("far_m", "needs `far`")),
            (None, None) => {}
        }
        for (key, factor) in [("head", self.head), ("torso", self.torso), ("arm", self.arm), ("leg", self.leg)] {
            check.within(key, factor, 0.0, 1000.0)?;
        }
        check.within("flinch_deg", self.flinch_deg, 0.0, MAX_FLINCH_DEG)
    }
}

impl Handling {
    fn check(&self, check: &Check) -> Checked {
        check.seconds("raise_s", self.raise_s)?;
        check.seconds("ads_in_s", self.ads_in_s)?;
        check.seconds("ads_out_s", self.ads_out_s)?;
        check.within("move_scale", self.move_scale, 0.0, 1.0)?;
        check.within("ads_move_scale", self.ads_move_scale, 0.0, 1.0)?;
        check.within("flinch_scale", self.flinch_scale, 0.0, 10.0)
    }
}
