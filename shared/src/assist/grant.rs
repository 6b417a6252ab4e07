//! The `[assist]` table of the rules: what each device is granted.

use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::select::{Selector, Weights};
use super::tuning::{Technique, Tuning};
use crate::ids::Device;

/// A key below `[assist]`, its value, and the least and the most that it may be.
type Range = (&'static str, f32, f32, f32);

/// Who gets which help with aiming. By default nobody gets any.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AssistRules {
    /// How the target is picked, unless a player chooses.
    pub selector: Selector,
    /// How far from the crosshair enemies count, to each side and up and down.
    pub field_deg: f32,
    /// How far away enemies count.
    pub range_m: f32,
    /// A CSV file, relative to the rules file, whose weights replace those given here.
    pub weights_file: Option<String>,
    /// The utility selector's weights.
    pub weights: Weights,
    /// What players with a controller get.
    pub controller: Grant,
    /// What players with a mouse get.
    pub mouse: Grant,
    /// What players with a touch screen get.
    pub touch: Grant,
}

impl Default for AssistRules {
    fn default() -> Self {
        Self {
            selector: Selector::default(),
            field_deg: 25.0,
            range_m: 80.0,
            weights_file: None,
            weights: Weights::default(),
            controller: Grant::default(),
            mouse: Grant::default(),
            touch: Grant::default(),
        }
    }
}

/// The techniques that one device gets. In a file, `true` grants one with its default values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Grant {
    /// Whether the client gets the lead point, and the other techniques aim at it.
    #[doc(hidden)]
    pub prediction: bool,
    /// Whether the client gets the target to highlight, and the direction of the nearest enemy in sight.
    #[doc(hidden)]
    pub visual_aids: bool,
    /// Draws the crosshair to a near target.
    #[serde(deserialize_with = "switch_or_table")]
    #[doc(hidden)]
    pub magnetism: Option<Magnetism>,
    /// Widens the target's hit area.
    #[serde(deserialize_with = "switch_or_table")]
    #[doc(hidden)]
    pub area_cursor: Option<AreaCursor>,
    /// Keeps the crosshair on a target that it has touched.
    #[serde(deserialize_with = "switch_or_table")]
    #[doc(hidden)]
    pub sticky_aim: Option<StickyAim>,
    /// Follows a target at the press of a button.
    #[serde(deserialize_with = "switch_or_table")]
    #[doc(hidden)]
    pub target_lock: Option<TargetLock>,
    /// Turns the gun towards the target.
    #[serde(deserialize_with = "switch_or_table")]
    #[doc(hidden)]
    pub weapon_tracking: Option<WeaponTracking>,
}

/// Declares a technique's table, with each value's default and range.
macro_rules! technique {
    ($(#[$doc:meta])* $name:ident in $table:literal { $($(#[$field_doc:meta])* $field:ident = $default:literal within $least:literal to $most:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$field_doc])* pub $field: f32,)+
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }

        impl $name {
            fn ranges(self) -> Vec<Range> {
                vec![$((concat!($table, ".", stringify!($field)), self.$field, $least, $most),)+]
            }
        }
    };
}

technique! {
    /// Near a target, the crosshair is drawn to it at a limited rate.
    Magnetism in "magnetism" {
        /// How far beside the body the aim may be.
        radius_deg = 4.0 within 0.0 to 30.0,
        /// How fast the crosshair is drawn.
        rate_dps = 10.0 within 0.0 to 720.0,
    }
}

technique! {
    /// A shot that narrowly misses the target is bent onto its body.
    AreaCursor in "area_cursor" {
        /// The margin around a near target that stands still.
        margin_m = 0.04 within 0.0 to 2.0,
        /// The metres that each metre a second of the target's speed adds.
        per_mps = 0.015 within 0.0 to 1.0,
        /// The metres that each metre of distance adds.
        per_m = 0.003 within 0.0 to 0.1,
        /// The widest margin.
        most_m = 0.3 within 0.0 to 2.0,
    }
}

technique! {
    /// The crosshair stays on a target that it has touched, while the aim stays near.
    StickyAim in "sticky_aim" {
        /// How far beside the body the aim may stray.
        radius_deg = 1.5 within 0.0 to 30.0,
    }
}

technique! {
    /// The lock button has the view follow the target.
    TargetLock in "target_lock" {
        /// How fast the view turns.
        rate_dps = 120.0 within 0.0 to 1440.0,
        /// How far the player must turn to break away.
        break_deg = 15.0 within 1.0 to 170.0,
    }
}

technique! {
    /// The gun turns towards the target, and the view does not.
    WeaponTracking in "weapon_tracking" {
        /// How far the gun turns from the crosshair.
        most_deg = 2.0 within 0.0 to 15.0,
        /// How fast it turns.
        rate_dps = 15.0 within 0.0 to 720.0,
    }
}

impl AssistRules {
    /// What a device is granted.
    pub fn grant(&self, device: Device) -> &Grant {
        match device {
            Device::Mouse => &self.mouse,
            Device::Controller => &self.controller,
            Device::Touch => &self.touch,
        }
    }

    /// Finds the first value that is out of range, and gives the path of its key and the cause.
    pub(crate) fn check(&self) -> Result<(), (Vec<&'static str>, String)> {
        let own = vec![("field_deg", self.field_deg, 1.0, 60.0), ("range_m", self.range_m, 1.0, 2000.0)];
        let tables = [
            (None, own),
            (Some("weights"), self.weights.ranges().to_vec()),
            (Some("controller"), self.controller.ranges()),
            (Some("mouse"), self.mouse.ranges()),
            (Some("touch"), self.touch.ranges()),
        ];
        for (table, ranges) in tables {
            if let Some((key, value, least, most)) =
                ranges.into_iter().find(|range| !(range.2..=range.3).contains(&range.1))
            {
                let path: Vec<_> = ["assist"].into_iter().chain(table).chain(key.split('.')).collect();
                let cause = format!("`{}` is {least} to {most}, not {value}", path.join("."));
                return Err((path, cause));
            }
        }
        Ok(())
    }
}

impl Grant {
    /// These techniques, with their default values.
    pub fn of(techniques: &[Technique]) -> Self {
        let has = |technique| techniques.contains(&technique);
        Self {
            prediction: has(Technique::Prediction),
            visual_aids: has(Technique::VisualAids),
            magnetism: has(Technique::Magnetism).then(Magnetism::default),
            area_cursor: has(Technique::AreaCursor).then(AreaCursor::default),
            sticky_aim: has(Technique::StickyAim).then(StickyAim::default),
            target_lock: has(Technique::TargetLock).then(TargetLock::default),
            weapon_tracking: has(Technique::WeaponTracking).then(WeaponTracking::default),
        }
    }

    /// Whether it holds a technique.
    pub fn has(&self, technique: Technique) -> bool {
        match technique {
            Technique::Magnetism => self.magnetism.is_some(),
            Technique::Prediction => self.prediction,
            Technique::AreaCursor => self.area_cursor.is_some(),
            Technique::StickyAim => self.sticky_aim.is_some(),
            Technique::VisualAids => self.visual_aids,
            Technique::TargetLock => self.target_lock.is_some(),
            Technique::WeaponTracking => self.weapon_tracking.is_some(),
        }
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// What is left once a player has switched some techniques off. Nothing can be switched on.
    #[doc(hidden)]
    pub fn tuned(&self, tuning: Tuning) -> Self {
        Self {
            prediction: self.prediction && tuning.uses(Technique::Prediction),
            visual_aids: self.visual_aids && tuning.uses(Technique::VisualAids),
            magnetism: self.magnetism.filter(|_| tuning.uses(Technique::Magnetism)),
            area_cursor: self.area_cursor.filter(|_| tuning.uses(Technique::AreaCursor)),
            sticky_aim: self.sticky_aim.filter(|_| tuning.uses(Technique::StickyAim)),
            target_lock: self.target_lock.filter(|_| tuning.uses(Technique::TargetLock)),
            weapon_tracking: self.weapon_tracking.filter(|_| tuning.uses(Technique::WeaponTracking)),
        }
    }

    fn ranges(&self) -> Vec<Range> {
        let tables = [
            self.magnetism.map(Magnetism::ranges),
            self.area_cursor.map(AreaCursor::ranges),
            self.sticky_aim.map(StickyAim::ranges),
            self.target_lock.map(TargetLock::ranges),
            self.weapon_tracking.map(WeaponTracking::ranges),
        ];
        tables.into_iter().flatten().flatten().collect()
    }
}

fn switch_or_table<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(input: D) -> Result<Option<T>, D::Error> {
    struct Either<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de> + Default> Visitor<'de> for Either<T> {
        type Value = Option<T>;

        fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
            formatter.write_str("true, false, or a table of values")
        }

        fn visit_bool<E>(self, is_on: bool) -> Result<Option<T>, E> {
            Ok(is_on.then(T::default))
        }

        fn visit_map<M: MapAccess<'de>>(self, table: M) -> Result<Option<T>, M::Error> {
            T::deserialize(MapAccessDeserializer::new(table)).map(Some)
        }
    }

    input.deserialize_any(Either(PhantomData))
}
