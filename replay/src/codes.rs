//! The numbers that replays store for enums: each value's place in its list. Lists only ever grow at the end.

use crate::{BodyPart, Device, GoalAction, Hindrance, MoverStart, Reason, Surface, Team};

/// An enum without fields that replays store.
pub trait Coded: Copy + PartialEq + 'static {
    const BY_CODE: &[Self];

    fn from_code(code: u64) -> Option<Self> {
        Self::BY_CODE.get(usize::try_from(code).ok()?).copied()
    }

    fn code(self) -> u64 {
        Self::BY_CODE.iter().take_while(|&&value| value != self).count() as u64
    }
}

impl Coded for Team {
    const BY_CODE: &[Self] = &[Self::Red, Self::Blue, Self::Green, Self::Yellow];
}

impl Coded for BodyPart {
    const BY_CODE: &[Self] = &[Self::Head, Self::Torso, Self::Arm, Self::Leg];
}

impl Coded for Device {
    const BY_CODE: &[Self] = &[Self::Mouse, Self::Controller, Self::Touch];
}

impl Coded for Surface {
    const BY_CODE: &[Self] = &[Self::Solid, Self::Clip, Self::Glass, Self::Thin, Self::ThinGlass];
}

impl Coded for Hindrance {
    const BY_CODE: &[Self] = &[Self::Cycling, Self::Reloading, Self::Raising, Self::Empty, Self::Disarmed];
}

impl Coded for GoalAction {
    const BY_CODE: &[Self] = &[Self::Touch, Self::Hold, Self::Use, Self::Shoot, Self::Heal];
}

impl Coded for MoverStart {
    const BY_CODE: &[Self] = &[Self::Loop, Self::Near, Self::Use, Self::Mode];
}

impl Coded for Reason {
    const BY_CODE: &[Self] = &[
        Self::Malformed,
        Self::NotReady,
        Self::Flood,
        Self::Late,
        Self::Early,
        Self::BadField,
        Self::UnsentAck,
        Self::StaleAck,
        Self::ViewBackwards,
        Self::ViewUnseen,
        Self::ViewTooOld,
        Self::ViewOverCap,
    ];
}
