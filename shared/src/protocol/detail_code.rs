//! A pose's detail, coded against an earlier one. Snapshots and replays both code it here.

use super::bits::{unzigzag, zigzag};
use super::coder::FixedCoder;
use crate::animation::{Clip, PHASE_STEPS, Playback};
use crate::ids::WeaponId;
use crate::pose_detail::{Activity, MAX_VELOCITY, PoseDetail};
use crate::stature::Stature;

const VELOCITY_WIDTHS: [u32; 4] = [2, 3, 5, 11];
const PHASE_WIDTHS: [u32; 4] = [1, 3, 5, 7];
const HEIGHT_WIDTH: u32 = 9;

/// Codes `detail` as its changes from `base`, in at most 112 bits.
pub fn code_detail(coder: &mut impl FixedCoder, detail: &PoseDetail, base: &PoseDetail) -> PoseDetail {
    let mut coded = PoseDetail { velocity: code_velocity(coder, detail.velocity, base.velocity), ..*base };
    let status = |it: &PoseDetail| (it.activity, it.lean_cm, it.weapon, it.stature, it.playback.is_some());
    if coder.flag(status(detail) != status(base)) {
        coded.activity = Activity(coder.raw(detail.activity.0.into(), Activity::BITS) as u8);
        if coder.flag(detail.lean_cm != base.lean_cm) {
            coded.lean_cm = coder.raw(detail.lean_cm as u32, 8) as i8;
        }
        if coder.flag(detail.weapon != base.weapon) {
            coded.weapon = WeaponId(coder.raw(detail.weapon.0.into(), 8) as u8);
        }
        if coder.flag(detail.stature != base.stature) {
            coded.stature = Stature {
                standing_cm: coder.raw(detail.stature.standing_cm.into(), HEIGHT_WIDTH) as u16,
                crouched_cm: coder.raw(detail.stature.crouched_cm.into(), HEIGHT_WIDTH) as u16,
            };
        }
        coded.playback = coder.flag(detail.playback.is_some()).then(|| base.playback.unwrap_or_default());
    }
    coded.playback = coded.playback.map(|base| code_playback(coder, detail.playback.unwrap_or_default(), base));
    coded
}

fn code_velocity(coder: &mut impl FixedCoder, velocity: [i16; 3], base: [i16; 3]) -> [i16; 3] {
    if !coder.flag(velocity != base) {
        return base;
    }
    let [x, y, z] = [0, 1, 2].map(|axis| zigzag(i32::from(velocity[axis]) - i32::from(base[axis])));
    let flat_width = coder.width_class(x | z, VELOCITY_WIDTHS);
    let x = coder.raw(x, flat_width);
    let z = coder.raw(z, flat_width);
    let y = if coder.flag(y != 0) { coder.in_class(y, VELOCITY_WIDTHS) } else { 0 };
    let changes = [x, y, z];
    [0, 1, 2].map(|axis| base[axis].wrapping_add(unzigzag(changes[axis]) as i16).clamp(-MAX_VELOCITY, MAX_VELOCITY))
}

fn code_playback(coder: &mut impl FixedCoder, playback: Playback, base: Playback) -> Playback {
    let mut coded = base;
    let step = coder.in_class((playback.phase.wrapping_sub(base.phase) % PHASE_STEPS).into(), PHASE_WIDTHS);
    coded.phase = base.phase.wrapping_add(step as u8) % PHASE_STEPS;
    if !coder.flag(Playback { phase: base.phase, ..playback } != base) {
        return coded;
    }
    coded.blend = coder.raw(playback.blend.into(), 3) as u8;
    let transition = |it: Playback| (it.clip, it.previous, it.previous_phase);
    if coder.flag(transition(playback) != transition(base)) {
        coded.clip = code_clip(coder, playback.clip);
        coded.previous = code_clip(coder, playback.previous);
        coded.previous_phase = coder.raw(playback.previous_phase.into(), 7) as u8;
    }
    coded
}

fn code_clip(coder: &mut impl FixedCoder, clip: Clip) -> Clip {
    Clip::ALL.get(coder.raw(clip as u32, 3) as usize).copied().unwrap_or_default()
}
