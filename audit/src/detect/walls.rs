//! Following through walls: whether the crosshair stays with a hidden enemy for as long as that enemy moves.
//!
//! A pass begins whenever a hidden enemy and the crosshair meet, which happens by chance all the time. An honest
//! crosshair, on a corner or on its way elsewhere, then loses the enemy.

use crate::check::Check;
use crate::evidence::Evidence;
use crate::sample::Sample;

/// A pass begins when the crosshair is this near in yaw, and is lost beyond `LOST_DEG`.
const MET_DEG: f32 = 3.0;
const LOST_DEG: f32 = 6.0;
/// The enemy was followed if its own movement carried it this far round the view, well out of a resting crosshair.
const FOLLOWED_DEG: f32 = 12.0;
/// A crosshair that is away sooner was only sweeping past.
const SHORTEST_S: f64 = 0.4;

#[derive(Debug)]
struct Pass {
    enemy: u32,
    start_s: f64,
    last_s: f64,
    last_look_deg: f32,
    enemy_turn_deg: f32,
    look_turn_deg: f32,
}

#[derive(Debug, Default)]
pub(super) struct Walls {
    pass: Option<Pass>,
}

impl Walls {
    pub fn push(&mut self, sample: &Sample, evidence: &mut Evidence) {
        let Some(enemy) = sample.unseen.filter(|enemy| self.pass.as_ref().is_none_or(|pass| pass.enemy == enemy.id))
        else {
            return self.end_pass();
        };
        let error_deg = enemy.angles.turn_to(sample.look).yaw.abs();
        let Some(pass) = &mut self.pass else {
            self.pass = (error_deg < MET_DEG).then_some(Pass {
                enemy: enemy.id,
                start_s: sample.time_s,
                last_s: sample.time_s,
                last_look_deg: sample.look.yaw,
                enemy_turn_deg: 0.0,
                look_turn_deg: 0.0,
            });
            return;
        };
        pass.enemy_turn_deg += enemy.own_yaw_dps.unwrap_or(0.0) * (sample.time_s - pass.last_s) as f32;
        pass.look_turn_deg += boresight_shared::math::wrap_deg(sample.look.yaw - pass.last_look_deg);
        (pass.last_s, pass.last_look_deg) = (sample.time_s, sample.look.yaw);
        // The look must have turned too: walking beside someone behind a wall keeps them in a resting crosshair.
        let followed = pass.enemy_turn_deg.abs() >= FOLLOWED_DEG
            && pass.look_turn_deg * pass.enemy_turn_deg.signum() >= FOLLOWED_DEG / 2.0;
        if followed || error_deg > LOST_DEG {
            if pass.last_s - pass.start_s >= SHORTEST_S {
                evidence.mark(Check::Walls, followed, pass.start_s, pass.last_s);
            }
            self.pass = None;
        }
    }

    /// A pass that is cut short shows nothing either way.
    pub fn end_pass(&mut self) {
        self.pass = None;
    }
}
