//! The one stream that every aim detector reads. Aim traces and replays are both turned into it.
//!
//! What only a replay knows is optional, and a detector that needs it stays silent without it.

use boresight_shared::math::Angles;

/// Where one player looked at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sample {
    /// Seconds since the source began. It never falls within a segment.
    pub time_s: f64,
    /// Changes at a death, a teleport or a gap. No difference is taken across it.
    pub segment: u32,
    /// The raw look: what the hand did, without recoil, flinch or granted assist.
    pub look: Angles,
    /// The enemy nearest the crosshair. In a replay it is one that the player could see.
    pub target: Option<Target>,
    /// The enemy nearest the crosshair of those that the player could neither see nor hear. Replays only.
    pub unseen: Option<Target>,
    /// The shot that left at this moment.
    pub shot: Option<Shot>,
    /// Whether a hit was counted. A projectile's comes later than its shot.
    pub hit: bool,
}

/// An enemy as it was shown to the player.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Target {
    /// Stays the same for as long as this is the same enemy, moving without a jump.
    pub id: u32,
    /// The direction of its eye.
    pub angles: Angles,
    /// How far away it is.
    pub distance_m: f32,
    /// Whether the crosshair was on it. Without this, a body of the usual size is assumed.
    pub under_crosshair: Option<bool>,
    /// How fast its own movement turned its yaw, leaving out the player's. Without this, all of the turn counts.
    pub own_yaw_dps: Option<f32>,
}

/// One shot.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shot {
    /// What kind of thing was fired.
    pub flight: Flight,
    /// What recoil, sway and flinch added to the look. Spread and granted assist are left out.
    pub offset: Angles,
    /// The part of this shot's own kick that practice cannot learn. Replays only.
    pub random_kick: Option<Angles>,
}

/// How a shot travels, which sets how far from an enemy people point it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Flight {
    /// Pointed at the enemy. Also any shot of an unknown kind, since this asks the most before it accuses.
    #[default]
    Direct,
    /// A stream of slow projectiles, which people lead.
    Led,
    /// An explosive, which people fire at floors, doorways and their own feet.
    Lobbed,
}

impl Flight {
    /// How the weapon of this name is aimed. The names are those of the real traces.
    pub(crate) fn of(weapon: &str) -> Self {
        let is = |name: &str| weapon.eq_ignore_ascii_case(name);
        if is("rocket") || is("grenade") || is("bfg") {
            Self::Lobbed
        } else if is("plasma") {
            Self::Led
        } else {
            Self::Direct
        }
    }
}

/// Half the width of a body, for sources without hitboxes.
const BODY_HALF_WIDTH_M: f32 = 0.4;
/// How far a body reaches above and below its eye.
const BODY_ABOVE_EYE_M: f32 = 0.2;
const BODY_BELOW_EYE_M: f32 = 1.5;

impl Target {
    /// How far `aim` is from the eye, with yaw shrunk towards the poles so that both parts are true angles.
    pub fn error(&self, aim: Angles) -> Angles {
        let turn = self.angles.turn_to(aim);
        Angles::new(turn.yaw * self.yaw_scale(), turn.pitch)
    }

    /// The true angle that one degree of yaw covers at this target's pitch.
    pub fn yaw_scale(&self) -> f32 {
        libm::cosf(self.angles.pitch.to_radians())
    }

    /// Whether a crosshair at `look` is on this enemy.
    pub fn is_under(&self, look: Angles) -> bool {
        self.under_crosshair.unwrap_or_else(|| {
            let miss_m = self.error(look) * self.distance_m.to_radians();
            miss_m.yaw.abs() <= BODY_HALF_WIDTH_M && (-BODY_BELOW_EYE_M..=BODY_ABOVE_EYE_M).contains(&miss_m.pitch)
        })
    }
}
