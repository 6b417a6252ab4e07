//! Picks each character's clip from how its body moves, and advances it. No client has a say in that.

use boresight_shared::animation::{Clip, FULL_BLEND, PHASE_STEPS, Playback};
use boresight_shared::math::{Angles, Limit};
use boresight_shared::movement::Body;
use boresight_shared::rig::Rig;
use boresight_shared::rules::MovementRules;

/// How long one clip takes to take over from another. No third begins meanwhile.
const BLEND_S: f32 = 0.12;
/// A slower body stands still.
const IDLE_MPS: f32 = 0.4;
/// No cycle is shorter, so that a clip of a single frame does not race.
const LEAST_CYCLE_S: f32 = 0.1;
/// A body that moves this much against its facing plays its gait backwards.
const BACKWARDS_SHARE: f32 = -0.3;

/// One character's animation.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Animator {
    clip: Clip,
    phase: f32,
    previous: Clip,
    previous_phase: u8,
    blend: f32,
}

impl Default for Animator {
    fn default() -> Self {
        Self { clip: Clip::Idle, phase: 0.0, previous: Clip::Idle, previous_phase: 0, blend: 1.0 }
    }
}

impl Animator {
    pub(super) fn step(&mut self, rig: &Rig, rules: &MovementRules, body: &Body, look: Angles, dt_s: f32) {
        let wanted = clip_for(rules, body);
        if wanted != self.clip && self.blend >= 1.0 {
            // From one gait to the next, the feet keep their rhythm.
            let phase = if is_gait(wanted) && is_gait(self.clip) { self.phase } else { 0.0 };
            *self =
                Self { clip: wanted, phase, previous: self.clip, previous_phase: self.playback().phase, blend: 0.0 };
        }
        self.blend = (self.blend + dt_s / BLEND_S).at_most(1.0);

        let is_crouched = body.crouch > 0.5;
        let source = &rig.track(self.clip, is_crouched).source;
        let pace = match self.clip {
            Clip::Climb => body.velocity.y / rules.climb_mps,
            clip if is_gait(clip) => gait_pace(body, look, authored_mps(rig, rules, clip, is_crouched)),
            _ => 1.0,
        };
        let phase = self.phase + pace * dt_s / (source.to_s - source.from_s).at_least(LEAST_CYCLE_S);
        self.phase = if self.clip == Clip::Jump { phase.at_most(1.0) } else { phase.rem_euclid(1.0) };
    }

    /// The animation as a pose holds it.
    pub fn playback(&self) -> Playback {
        Playback {
            clip: self.clip,
            phase: ((self.phase * f32::from(PHASE_STEPS)) as u8).min(PHASE_STEPS - 1),
            previous: self.previous,
            previous_phase: self.previous_phase,
            blend: (self.blend * f32::from(FULL_BLEND) + 0.5) as u8,
        }
    }
}

fn is_gait(clip: Clip) -> bool {
    matches!(clip, Clip::Walk | Clip::Run | Clip::Sprint)
}

fn clip_for(rules: &MovementRules, body: &Body) -> Clip {
    let speed_mps = body.velocity.flat().length();
    match body.grounded {
        _ if body.is_climbing() => Clip::Climb,
        false if body.velocity.y > 0.0 => Clip::Jump,
        false => Clip::Fall,
        true if speed_mps < IDLE_MPS => Clip::Idle,
        true if speed_mps < rules.walk_mps.midpoint(rules.run_mps) => Clip::Walk,
        true if body.is_sprinting => Clip::Sprint,
        true => Clip::Run,
    }
}

/// The speed at which a gait's animation plays as it was made. A gait that borrows the run's keeps the run's speed.
fn authored_mps(rig: &Rig, rules: &MovementRules, clip: Clip, is_crouched: bool) -> f32 {
    let animation_of = |clip, is_crouched| &rig.track(clip, is_crouched).source.animation;
    let gaits = [(Clip::Run, rules.run_mps), (Clip::Walk, rules.walk_mps), (Clip::Sprint, rules.sprint_mps)];
    let lender = gaits.into_iter().find(|&(gait, _)| animation_of(gait, false) == animation_of(clip, is_crouched));
    lender.map_or(rules.crouch_mps, |(_, speed_mps)| speed_mps).at_least(IDLE_MPS)
}

fn gait_pace(body: &Body, look: Angles, authored_mps: f32) -> f32 {
    let velocity = body.velocity.flat();
    let is_backwards = velocity.normalized().dot(Angles::new(look.yaw, 0.0).direction()) < BACKWARDS_SHARE;
    (velocity.length() / authored_mps).at_most(2.0) * if is_backwards { -1.0 } else { 1.0 }
}
