//! Where the camera and the gun point, and where a shot would go.

use super::{WeaponContext, WeaponState};
use crate::math::Angles;
use crate::recoil::Offsets;
use crate::spread::Steadiness;

/// How recoil, sway, bob and flinch have moved the camera and the gun from the player's look.
///
/// Draw the world along `look + view`, rolled by `roll_deg`, and the gun `gun` further. A shot fired now would leave
/// along `look + pattern + random + flinch + assist`, somewhere within `cone_deg` of that.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sights {
    /// The camera's offset from the look.
    pub view: Angles,
    /// The camera's roll. Positive is anticlockwise.
    pub roll_deg: f32,
    /// The gun's offset from the camera. From the hip, gun kick shows here but moves no shot.
    pub gun: Angles,
    /// A signal to animate the gun with: it jumps at each shot, usually to 1 or less, and falls to zero.
    pub visual_recoil: f32,
    /// How far recoil alone has moved the shots.
    pub accumulated: Angles,
    /// The part of a shot's offset that a practised player could know.
    pub pattern: Angles,
    /// The rest of the recoil.
    pub random: Angles,
    /// The part that comes from being hit.
    pub flinch: Angles,
    /// The part that comes from aim assist. A client's `view` and `gun` include it.
    pub assist: Angles,
    /// The angle from the middle of the spread to its edge.
    pub cone_deg: f32,
    /// All the recoil since the spawn that has left `view` for good without returning, as static recoil does.
    /// Add each change in it to the look, and the camera stays where the recoil left it.
    #[doc(hidden)]
    pub handed_over: Angles,
}

impl WeaponState {
    /// The offsets at this moment.
    pub fn sights(&self, context: &WeaponContext) -> Sights {
        let Some(weapon) = context.weapon(self.slot) else { return Sights::default() };
        let spec = weapon.spec();
        let last_fired = context.weapon(self.recoil_slot).unwrap_or(weapon);
        let mut recoil = self.recoil.offsets(last_fired, self.ads_share);
        let mut sequence = self.recoil.sequence();
        if self.recoil_slot != self.slot {
            // Only the camera still feels the gun that was put away.
            recoil = Offsets { view: recoil.view, roll_deg: recoil.roll_deg, shot: recoil.view, ..Offsets::default() };
            sequence = 0;
        }

        let mut sway = Angles::ZERO;
        let mut bob = Angles::ZERO;
        if self.ads_share > 0.0 {
            if let Some(spec) = spec.sway {
                sway = spec.offset(self.clock_us) * self.ads_share;
            }
            if let Some(spec) = spec.bob {
                bob = spec.offset(self.stride_share, self.speed_mps) * self.ads_share;
            }
        }
        let curves = spec.curves.as_ref();
        let origin = curves.map_or(Angles::ZERO, |curves| Angles::new(curves.origin_deg[0], curves.origin_deg[1]));
        let cone_deg = spec.spread.cone_deg(&Steadiness {
            ads_share: self.ads_share,
            bloom: self.bloom,
            first_shot: sequence == 0,
            curve_deg: curves.map_or(0.0, |curves| curves.spread_deg.at(curves.place(sequence))),
            speed_mps: self.speed_mps,
            crouched: self.crouched,
            airborne: self.airborne,
        });
        Sights {
            view: recoil.view + sway + self.flinch,
            roll_deg: recoil.roll_deg,
            gun: recoil.gun + origin + bob,
            visual_recoil: self.recoil.visual(last_fired, self.ads_share),
            accumulated: recoil.shot,
            pattern: recoil.shot - recoil.random + origin + sway + bob,
            random: recoil.random,
            flinch: self.flinch,
            assist: Angles::ZERO,
            cone_deg,
            handed_over: self.recoil.handed_over(),
        }
    }
}
