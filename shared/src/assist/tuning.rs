//! One player's own assist settings. They travel in each command, so both ends change over in the same tick.

use serde::{Deserialize, Serialize};

use super::select::{Criterion, Selector, SwitchOrder, Weights};

/// Where each setting lies among the bits, as its first bit and its width. The techniques come first, one bit each.
const SELECTOR: BitField = BitField { first: 8, width: 2 };
const SWITCH_ORDER: BitField = BitField { first: 10, width: 2 };
const FIRST_WEIGHT: u32 = 12;
const WEIGHT_STEP: f32 = 0.25;

/// A way in which assist helps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Technique {
    /// Near a target, the crosshair is drawn to it.
    Magnetism,
    /// Gives the lead point for a moving target.
    Prediction,
    /// Widens the target's hit area.
    AreaCursor,
    /// Keeps the crosshair on a target.
    StickyAim,
    /// Gives the target to highlight, and the direction of the nearest enemy in sight.
    VisualAids,
    /// A button locks the view to the target.
    TargetLock,
    /// The gun turns towards the target.
    WeaponTracking,
}

impl Technique {
    /// Every technique.
    pub const ALL: &[Self] = &[
        Self::Magnetism,
        Self::Prediction,
        Self::AreaCursor,
        Self::StickyAim,
        Self::VisualAids,
        Self::TargetLock,
        Self::WeaponTracking,
    ];

    /// Its key in the rules.
    pub fn name(self) -> &'static str {
        match self {
            Self::Magnetism => "magnetism",
            Self::Prediction => "prediction",
            Self::AreaCursor => "area_cursor",
            Self::StickyAim => "sticky_aim",
            Self::VisualAids => "visual_aids",
            Self::TargetLock => "target_lock",
            Self::WeaponTracking => "weapon_tracking",
        }
    }
}

/// A player's own assist settings. The default takes all that the server grants, as its designer set it.
///
/// It serialises as one number, to keep with a game's other settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tuning(#[doc(hidden)] pub u32);

impl Tuning {
    /// Declines a technique, or takes it again if it is granted.
    pub fn with_technique(self, technique: Technique, is_on: bool) -> Self {
        self.with(technique_field(technique), (!is_on).into())
    }

    /// Chooses the selector, or with `None` leaves that to the rules.
    pub fn with_selector(self, selector: Option<Selector>) -> Self {
        self.with(SELECTOR, selector.map_or(0, |selector| selector as u32 + 1))
    }

    /// Chooses the order for switching by hand.
    pub fn with_switch_order(self, order: SwitchOrder) -> Self {
        self.with(SWITCH_ORDER, order as u32)
    }

    /// Sets a criterion's weight, from 0, which is off, to 3.5, in steps of 0.25. `None` takes the designer's.
    pub fn with_weight(self, criterion: Criterion, weight: Option<f32>) -> Self {
        let code = weight.map_or(0, |weight| ((weight / WEIGHT_STEP + 0.5) as u32).min(14) + 1);
        self.with(weight_field(criterion), code)
    }

    /// Whether the player takes a technique where it is granted.
    pub fn uses(self, technique: Technique) -> bool {
        self.field(technique_field(technique)) == 0
    }

    /// The player's own choice of selector.
    pub fn selector(self) -> Option<Selector> {
        [None, Some(Selector::Zones), Some(Selector::Utility), None][self.field(SELECTOR) as usize]
    }

    /// The order for switching by hand.
    pub fn switch_order(self) -> SwitchOrder {
        let orders = [SwitchOrder::LeftToRight, SwitchOrder::Nearest, SwitchOrder::Weakest];
        orders.get(self.field(SWITCH_ORDER) as usize).copied().unwrap_or_default()
    }

    /// The player's own weight for a criterion.
    pub fn weight(self, criterion: Criterion) -> Option<f32> {
        self.field(weight_field(criterion)).checked_sub(1).map(|steps| steps as f32 * WEIGHT_STEP)
    }

    pub(super) fn reweigh(self, mut weights: Weights) -> Weights {
        for (criterion, weight) in Criterion::ALL.into_iter().zip(weights.values_mut()) {
            *weight = self.weight(criterion).unwrap_or(*weight);
        }
        weights
    }

    fn field(self, BitField { first, width }: BitField) -> u32 {
        self.0 >> first & ((1 << width) - 1)
    }

    fn with(self, field: BitField, value: u32) -> Self {
        Self(self.0 ^ (self.field(field) ^ value) << field.first)
    }
}

/// Where one setting lies in a [`Tuning`].
#[derive(Clone, Copy)]
struct BitField {
    first: u32,
    width: u32,
}

fn technique_field(technique: Technique) -> BitField {
    BitField { first: technique as u32, width: 1 }
}

fn weight_field(criterion: Criterion) -> BitField {
    BitField { first: FIRST_WEIGHT + 4 * criterion as u32, width: 4 }
}
