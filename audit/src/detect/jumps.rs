//! Two shapes of the look around a shot that a hand, having mass, seldom makes: a lone step, and a spike.

use boresight_shared::math::{Angles, Limit};

use super::history::History;
use crate::sample::Target;

/// The longest that a frame is taken to last. A look that arrives in bunches is spread over its frame.
const LONGEST_FRAME_S: f64 = 0.055;
/// A hand's small flick fits between samples that lie further apart, and then looks like a snap.
const COARSEST_SAMPLING_S: f64 = 0.045;
/// A snap is sought this long before the first shot.
const SNAP_LEAD_S: f64 = 0.1;
/// A step is lone if nothing this close to it, on either side, reaches `NEIGHBOUR_SHARE` of its speed.
const NEIGHBOUR_S: f64 = 0.035;
const NEIGHBOUR_SHARE: f32 = 0.4;
/// Smaller steps are a few mouse counts.
const SMALLEST_STEP_DEG: f32 = 0.4;
/// Where no enemy is known, a step must be larger to count.
const SMALLEST_BLIND_STEP_DEG: f32 = 1.0;
/// With very high sensitivity people turn about in a single step.
const ABOUT_TURN_DEG: f32 = 135.0;
/// A snap leaves at most this share of the error.
const ERROR_LEFT: f32 = 0.8;
/// The shot's own step is a snap if it beats its neighbours by this much, plus this share of the larger one.
const LEAST_EXCESS_DEG: f32 = 0.15;
const EXCESS_SHARE: f32 = 0.6;
/// Half the width of a spike: over two ticks at 128 Hz, and one row of a slower trace.
const SPIKE_S: f64 = 0.018;
/// A spike goes back at most this many times as far as it came.
const MOST_OUT_PER_IN: f32 = 2.5;
/// How much of the time on each side of a shot the pictures show.
const PICTURE_S: f64 = 0.06;

fn dot(one: Angles, other: Angles) -> f32 {
    one.yaw * other.yaw + one.pitch * other.pitch
}

/// The look's speed in the step that ends at `index`, taken over the time since it last moved.
fn step_speed_dps(history: &History, index: usize) -> f32 {
    let samples = &history.samples;
    let now = &samples[index];
    let mut since = index - 1;
    let step_deg = samples[since].look.turn_to(now.look).size();
    if step_deg == 0.0 {
        return 0.0;
    }
    while since > 0
        && samples[since - 1].look == samples[since].look
        && now.time_s - samples[since].time_s < LONGEST_FRAME_S
    {
        since -= 1;
    }
    // A press can come an instant after a tick, carrying a whole frame's movement.
    step_deg / (now.time_s - samples[since].time_s).at_least(1.0 / 128.0) as f32
}

/// Whether a lone step towards the enemy came just before the shot at `index`. `None` if there is no telling.
pub(super) fn snapped(history: &History, index: usize) -> Option<bool> {
    let samples = &history.samples;
    let offset = samples[index].shot?.offset;
    let first = history.before(index, SNAP_LEAD_S)? + 1;
    let earliest = history.before(first, NEIGHBOUR_S + LONGEST_FRAME_S)?;
    history.after(index, LONGEST_FRAME_S)?;
    let steps = index.checked_sub(earliest + 1)?;
    if samples[index - 1].time_s - samples[earliest].time_s > COARSEST_SAMPLING_S * steps as f64 {
        return None;
    }

    let is_snap = |at: usize| -> Option<bool> {
        let from = samples[at - 1].look;
        let to = samples[at].look;
        let counts = samples[at].target.map_or(from.turn_to(to).size() >= SMALLEST_BLIND_STEP_DEG, |target| {
            let error_deg = |look: Angles| target.error(look + offset).yaw.abs();
            error_deg(from) - error_deg(to) >= SMALLEST_STEP_DEG && error_deg(to) <= ERROR_LEFT * error_deg(from)
        });
        if !counts || from.turn_to(to).size() >= ABOUT_TURN_DEG {
            return Some(false);
        }
        // The window reaches a whole slow frame each way, so that a bunched look always has neighbours.
        let around = history.before(at, LONGEST_FRAME_S)?.max(1)..=history.after(at, LONGEST_FRAME_S)?;
        let limit_dps = NEIGHBOUR_SHARE * step_speed_dps(history, at);
        Some(around.filter(|&other| other != at).all(|other| step_speed_dps(history, other) < limit_dps))
    };
    Some((first..=index).any(|at| is_snap(at) == Some(true)) || lurched(history, index) == Some(true))
}

/// Whether the shot's own step went further towards the enemy than the steps around it: a snap amid a moving hand.
fn lurched(history: &History, index: usize) -> Option<bool> {
    let samples = &history.samples;
    let has_moved = |&at: &usize| samples[at].look != samples[at - 1].look;
    let target = samples[index].target?;
    let offset = samples[index].shot?.offset;
    let mut earlier = (1..index).rev().filter(has_moved);
    let previous = earlier.next()?;
    let next = (index + 1..samples.len()).find(has_moved)?;
    let error_deg = -target.error(samples[index - 1].look + offset).yaw;
    let towards_deg = |at: usize| samples[at - 1].look.turn_to(samples[at].look).yaw * error_deg.signum();
    let span_s =
        |from: usize, to: usize| (samples[to].time_s - samples[from].time_s).clamp(1.0 / 128.0, LONGEST_FRAME_S) as f32;

    let step_deg = towards_deg(index);
    let step_s = span_s(previous, index);
    let neighbours =
        [(towards_deg(previous), span_s(earlier.next()?, previous)), (towards_deg(next), span_s(index, next))];
    // A longer frame makes a longer step.
    let [one, other] = neighbours.map(|(deg, span_s)| deg.at_least(deg * step_s / span_s));
    let excess_deg = step_deg - one.at_least(other);
    let largest_deg = neighbours[0].0.abs().at_least(neighbours[1].0.abs());
    let stands_out = excess_deg > (LEAST_EXCESS_DEG + EXCESS_SHARE * largest_deg).at_least(0.1 * error_deg.abs());
    Some(stands_out && step_deg < ABOUT_TURN_DEG.at_most(2.0 * error_deg.abs() + largest_deg))
}

/// Whether the look at the shot at `index` lies off a path that is smooth without it. `None` if there is no telling.
pub(super) fn went_out_and_back(history: &History, index: usize) -> Option<bool> {
    let shot = &history.samples[index];
    let before = history.before(index, SPIKE_S)?;
    let after = history.after(index, SPIKE_S)?;
    let earlier = history.before(before, SPIKE_S)?;
    let later = history.after(after, SPIKE_S)?;
    let from_shot = |at: usize| shot.look.turn_to(history.samples[at].look);
    let path = (from_shot(before) + from_shot(after)) * 0.5;
    let wider_path = (from_shot(earlier) + from_shot(later)) * 0.5;

    // A bunched look makes stairs, which lie off the path too but never turn back.
    let turns_back = dot(from_shot(before), from_shot(after)) > 0.0;
    // A recoil script steps away after the shot without having come in before it. That is another offence.
    let has_come_in = MOST_OUT_PER_IN * from_shot(before).size() >= from_shot(after).size();
    // A hand that turns back draws a curve, on which the wider path lies further off still.
    let is_sharp = path.size() > SMALLEST_STEP_DEG && (wider_path - path).size() < 0.5 * path.size();
    let aim = shot.look + shot.shot?.offset;
    let helps = shot.target.is_none_or(|target| {
        target.error(aim).size() < target.error(aim + path).size()
            || target.error(aim).yaw.abs() < target.error(aim + path).yaw.abs()
    });
    Some(turns_back && has_come_in && is_sharp && helps)
}

/// How far the look turns towards the enemy in each frame around the shot at `index`, by milliseconds.
pub(super) fn approach(history: &History, index: usize) -> impl Iterator<Item = [f32; 2]> {
    let samples = &history.samples;
    let first = history.before(index, SNAP_LEAD_S + PICTURE_S).unwrap_or(0);
    let last = history.after(index, PICTURE_S).unwrap_or(index);
    let steps = (first + 1..=last).filter(move |&at| at == last || samples[at].look != samples[at - 1].look);
    steps.map(move |at| {
        let from = samples[at - 1].look;
        let to = samples[at].look;
        let closed_deg = |target: Target| target.error(from).yaw.abs() - target.error(to).yaw.abs();
        [history.ms_between(index, at), samples[at].target.map_or(from.turn_to(to).size(), closed_deg)]
    })
}

/// How far the look lies off the straight way from before the shot at `index` to after it, by milliseconds.
pub(super) fn detour(history: &History, index: usize) -> impl Iterator<Item = [f32; 2]> {
    let first = history.before(index, PICTURE_S).unwrap_or(index);
    let last = history.after(index, PICTURE_S).unwrap_or(index);
    let turn = move |to: usize| history.samples[first].look.turn_to(history.samples[to].look);
    (first..=last).map(move |at| {
        let share = history.ms_between(first, at) / history.ms_between(first, last);
        [history.ms_between(index, at), (turn(at) - turn(last) * share).size()]
    })
}
