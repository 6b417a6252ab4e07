//! From the client's enums and IDs to those of the header.
//!
//! A value that a later client adds falls back to the most harmless one, until it is given its own.

use boresight_client::{Agreement, BodyPart, Clip, GoalAction, MoverId, Phase, PlayerId, Surface, Team, WeaponId};

use crate::enums::{
    BoresightAgreement, BoresightBodyPart, BoresightClip, BoresightGoalAction, BoresightPhase, BoresightSurface,
    BoresightTeam,
};
use crate::result::Failure;

/// Stands for no player, weapon, mover or entity.
pub const BORESIGHT_NONE: i32 = -1;

pub fn player_number(player: Option<PlayerId>) -> i32 {
    player.map_or(BORESIGHT_NONE, |player| player.0.into())
}

pub fn weapon_number(weapon: Option<WeaponId>) -> i32 {
    weapon.map_or(BORESIGHT_NONE, |weapon| weapon.0.into())
}

pub fn mover_number(mover: Option<MoverId>) -> i32 {
    mover.map_or(BORESIGHT_NONE, |mover| mover.0.into())
}

pub fn player_id(number: i64) -> Result<PlayerId, Failure> {
    let slot = u8::try_from(number).ok().filter(|&slot| usize::from(slot) < boresight_shared::ids::MAX_PLAYERS);
    slot.map(PlayerId).ok_or_else(|| Failure::invalid(format!("{number} is no player")))
}

/// The one of `values` that the caller's number stands for. Their numbers begin at `first`.
pub fn choice<T: Copy>(name: &str, number: u32, first: u32, values: &[T]) -> Result<T, Failure> {
    let value = number.checked_sub(first).and_then(|index| values.get(index as usize));
    value.copied().ok_or_else(|| Failure::invalid(format!("`{name}` cannot be {number}")))
}

impl From<Option<Team>> for BoresightTeam {
    fn from(team: Option<Team>) -> Self {
        match team {
            Some(Team::Red) => Self::Red,
            Some(Team::Blue) => Self::Blue,
            Some(Team::Green) => Self::Green,
            Some(Team::Yellow) => Self::Yellow,
            _ => Self::None,
        }
    }
}

impl From<Option<BodyPart>> for BoresightBodyPart {
    fn from(part: Option<BodyPart>) -> Self {
        match part {
            Some(BodyPart::Head) => Self::Head,
            Some(BodyPart::Torso) => Self::Torso,
            Some(BodyPart::Arm) => Self::Arm,
            Some(BodyPart::Leg) => Self::Leg,
            _ => Self::None,
        }
    }
}

impl From<Option<Clip>> for BoresightClip {
    fn from(clip: Option<Clip>) -> Self {
        match clip {
            None => Self::None,
            Some(Clip::Walk) => Self::Walk,
            Some(Clip::Run) => Self::Run,
            Some(Clip::Sprint) => Self::Sprint,
            Some(Clip::Jump) => Self::Jump,
            Some(Clip::Fall) => Self::Fall,
            Some(Clip::Climb) => Self::Climb,
            Some(_) => Self::Idle,
        }
    }
}

impl From<Phase> for BoresightPhase {
    fn from(phase: Phase) -> Self {
        match phase {
            Phase::Warmup => Self::Warmup,
            Phase::Round(_) => Self::Round,
            Phase::RoundOver(..) => Self::RoundOver,
            _ => Self::Play,
        }
    }
}

impl From<Surface> for BoresightSurface {
    fn from(surface: Surface) -> Self {
        match surface {
            Surface::Clip => Self::Clip,
            Surface::Glass => Self::Glass,
            Surface::Thin => Self::Thin,
            Surface::ThinGlass => Self::ThinGlass,
            _ => Self::Solid,
        }
    }
}

impl From<GoalAction> for BoresightGoalAction {
    fn from(action: GoalAction) -> Self {
        match action {
            GoalAction::Hold => Self::Hold,
            GoalAction::Use => Self::Use,
            GoalAction::Shoot => Self::Shoot,
            GoalAction::Heal => Self::Heal,
            _ => Self::Touch,
        }
    }
}

impl From<Agreement> for BoresightAgreement {
    fn from(agreement: Agreement) -> Self {
        match agreement {
            Agreement::Agreed => Self::Agreed,
            Agreement::Died => Self::Died,
            Agreement::Withheld => Self::Withheld,
            Agreement::Projectile => Self::Projectile,
            _ => Self::Disagreed,
        }
    }
}
