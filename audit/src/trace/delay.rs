//! Finds how far a trace's targets are off in time, and moves them back.
//!
//! A server's demo has each enemy where the server had it, and not where the shooter saw it. Hits tell the difference:
//! at the right delay, the shots that hit are the ones that were on the body. That holds for any skill, so unlike a
//! search for the tightest aim, it cannot make a person's lag pass for an aimbot's lack of it.

use boresight_shared::math::{Angles, Limit, lerp};

use crate::sample::{Flight, Sample, Target};

/// Delays are tried in these steps, up to this many either way.
const STEP_S: f64 = 0.01;
const MOST_STEPS: i32 = 12;
/// A hit is counted within this long of its shot.
const HIT_WITHIN_S: f64 = 0.05;
/// A shot this far beside the eye is about as likely to miss as to hit.
const BODY_M: f32 = 0.5;
/// A delay is only taken from this many hits and as many misses, and if it explains them this much better than none.
const FEWEST_OF_EACH: usize = 12;
const LEAST_GAIN: f32 = 0.01;
/// The delays that explain them nearly as well as the best one are averaged.
const PEAK_DEPTH: f32 = 0.05;
/// A smaller one is within the noise of the search.
const LEAST_DELAY_S: f64 = 0.025;
/// Bounds the work for a source whose clock stands still.
const MOST_NEIGHBOURS: usize = 256;

/// How much later than a row the enemy that its shooter saw is recorded. `None` if the hits show no delay.
pub fn find_delay(samples: &[Sample]) -> Option<f64> {
    let reach_s = f64::from(MOST_STEPS) * STEP_S;
    let is_usable = |&index: &usize| {
        samples[index].shot.is_some_and(|shot| shot.flight == Flight::Direct)
            && [-reach_s, reach_s].into_iter().all(|delay_s| target_at(samples, index, delay_s).is_some())
    };
    let shots: Vec<_> = (0..samples.len()).filter(is_usable).map(|index| (index, has_hit(&samples[index..]))).collect();
    let hits = shots.iter().filter(|(_, has_hit)| *has_hit).count();
    if hits.min(shots.len() - hits) < FEWEST_OF_EACH {
        return None;
    }
    let fit = |delay_s: f64| {
        let pairs = shots.iter().map(|&(index, has_hit)| (closeness(samples, index, delay_s), f32::from(has_hit)));
        correlation(&pairs.collect::<Vec<_>>())
    };
    let delays = (-MOST_STEPS..=MOST_STEPS).map(|steps| f64::from(steps) * STEP_S);
    let fits: Vec<_> = delays.map(|delay_s| (delay_s, fit(delay_s))).collect();
    let best = fits.iter().map(|&(_, fit)| fit).fold(f32::MIN, f32::at_least);
    // The peak is broad, so its middle is surer than its highest point.
    let peak = fits.iter().map(|&(delay_s, fit)| (delay_s, f64::from((fit - best + PEAK_DEPTH).at_least(0.0))));
    let delay_s =
        peak.clone().map(|(delay_s, weight)| delay_s * weight).sum::<f64>() / peak.map(|it| it.1).sum::<f64>();
    (delay_s.abs() >= LEAST_DELAY_S && best - fit(0.0) >= LEAST_GAIN).then_some(delay_s)
}

/// The samples with each target as it is recorded `delay_s` later.
pub fn retimed(samples: &[Sample], delay_s: f64) -> impl Iterator<Item = Sample> {
    (0..samples.len()).map(move |index| Sample { target: target_at(samples, index, delay_s), ..samples[index] })
}

fn has_hit(from_shot: &[Sample]) -> bool {
    let soon = from_shot.iter().take(MOST_NEIGHBOURS).take_while(|it| it.time_s <= from_shot[0].time_s + HIT_WITHIN_S);
    soon.into_iter().any(|sample| sample.hit)
}

/// From 1, for a shot at the eye's yaw, down to 0.
fn closeness(samples: &[Sample], index: usize, delay_s: f64) -> f32 {
    let Sample { look, shot, .. } = samples[index];
    target_at(samples, index, delay_s).zip(shot).map_or(0.0, |(target, shot)| {
        let beside = target.error(look + shot.offset).yaw.to_radians() * target.distance_m / BODY_M;
        libm::expf(-beside * beside)
    })
}

fn correlation(pairs: &[(f32, f32)]) -> f32 {
    let mean = |part: fn(&(f32, f32)) -> f32| pairs.iter().map(part).sum::<f32>() / pairs.len() as f32;
    let [one, other] = [mean(|pair| pair.0), mean(|pair| pair.1)];
    let variances = (mean(|pair| pair.0 * pair.0) - one * one) * (mean(|pair| pair.1 * pair.1) - other * other);
    if variances > 0.0 { (mean(|pair| pair.0 * pair.1) - one * other) / variances.sqrt() } else { 0.0 }
}

/// The target of one sample at another time, if it is the target all the while.
fn target_at(samples: &[Sample], index: usize, delay_s: f64) -> Option<Target> {
    let start = samples[index];
    let mut near = (start.time_s, start.target?);
    if delay_s == 0.0 {
        return Some(near.1);
    }
    let wanted_s = start.time_s + delay_s;
    for steps in 1..=MOST_NEIGHBOURS {
        let sample = samples.get(if delay_s > 0.0 { index + steps } else { index.checked_sub(steps)? })?;
        let far = sample.target.filter(|target| target.id == near.1.id && sample.segment == start.segment)?;
        if (sample.time_s - wanted_s) * delay_s >= 0.0 {
            let share = ((wanted_s - near.0) / (sample.time_s - near.0)) as f32;
            let angles: Angles = near.1.angles + near.1.angles.turn_to(far.angles) * share;
            return Some(Target { angles, distance_m: lerp(near.1.distance_m, far.distance_m, share), ..far });
        }
        near = (sample.time_s, far);
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::sample::Shot;

    /// A minute at 50 Hz of a player who trails a strafing enemy by 90 ms, with the targets recorded this much late.
    fn trailing(late_s: f64, has_hits: bool) -> Vec<Sample> {
        let enemy_deg = |time_s: f64| (9.0 * libm::sin(3.0 * time_s) + 4.0 * libm::sin(7.1 * time_s)) as f32;
        let sample = |row: u32| {
            let time_s = f64::from(row) / 50.0;
            let look = Angles::new(enemy_deg(time_s - 0.09) + 2.0 * libm::sinf(row as f32 * 0.21), 0.0);
            let angles = Angles::new(enemy_deg(time_s - late_s), 0.0);
            let shot = row.is_multiple_of(5).then(Shot::default);
            let hit = has_hits && shot.is_some() && (look.yaw - enemy_deg(time_s)).abs() < 2.0;
            let target = Some(Target { angles, distance_m: 10.0, ..Target::default() });
            Sample { time_s, look, target, shot, hit, ..Sample::default() }
        };
        (0..3000).map(sample).collect()
    }

    #[test]
    fn a_players_own_lag_is_no_delay_and_without_hits_none_is_found() {
        assert_eq!([find_delay(&trailing(0.0, true)), find_delay(&trailing(0.06, false))], [None, None]);
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(20))]

        #[test]
        fn targets_that_are_off_either_way_are_moved_back(size_s in 0.04..0.1f64, is_late: bool) {
            let late_s = if is_late { size_s } else { -size_s };
            let samples = trailing(late_s, true);
            let found_s = find_delay(&samples).unwrap();
            prop_assert!((found_s - late_s).abs() < 0.02, "{found_s}");
            for (moved, right) in retimed(&samples, found_s).zip(trailing(0.0, true)).skip(10).take(2900) {
                prop_assert!((moved.target.unwrap().angles.yaw - right.target.unwrap().angles.yaw).abs() < 1.0);
            }
        }
    }
}
