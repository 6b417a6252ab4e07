//! The figures by which bots' aim is compared with people's, taken at one rate from any samples.

use boresight_shared::math::{Angles, Limit, wrap_deg};

use crate::sample::Sample;

/// Most of the real traces have this rate, so everything is resampled to it.
const STEP_S: f64 = 0.033;
/// Less than half of the usual mouse count.
const STILL_DEG: f32 = 0.01;
/// Shots further than this from every enemy were not aimed at one.
const AIMED_DEG: f32 = 15.0;

/// The least, the median and the greatest of each figure in the real Quake matches with 50 shots or more.
pub const PEOPLE: [[f32; 3]; 7] = [
    [6.6, 42.9, 80.2],
    [125.0, 287.0, 478.0],
    [368.0, 825.0, 1370.0],
    [534.0, 1348.0, 1946.0],
    [0.094, 0.155, 0.427],
    [0.773, 0.863, 0.922],
    [1.59, 2.94, 5.2],
];

/// How one player's look moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Likeness {
    /// The turn speed's median, and its 90th, 99th and 99.9th percentiles.
    pub turn_speeds_dps: [f32; 4],
    /// The share of steps in which the look rests.
    pub still_share: f32,
    /// The correlation of one yaw step with the next.
    pub step_correlation: f32,
    /// The median yaw error of the shots that were aimed at an enemy.
    pub aim_error_deg: f32,
}

impl Likeness {
    /// The names of [`Self::figures`].
    pub const NAMES: [&str; 7] = [
        "turn speed, median (deg/s)",
        "turn speed, 90% (deg/s)",
        "turn speed, 99% (deg/s)",
        "turn speed, 99.9% (deg/s)",
        "still share",
        "step correlation",
        "aim error (deg)",
    ];

    /// The figures of one player's samples. A figure of nothing is NaN.
    pub fn of(samples: &[Sample]) -> Self {
        let mut speeds_dps = Vec::new();
        let mut products = 0.0;
        let mut squares = 0.0;
        for segment in samples.chunk_by(|one, next| one.segment == next.segment && next.time_s - one.time_s < 0.15) {
            let steps = steps(segment);
            speeds_dps.extend(steps.iter().map(|step| step.size() / STEP_S as f32));
            products += steps.windows(2).map(|pair| pair[0].yaw * pair[1].yaw).sum::<f32>();
            squares += steps.iter().map(|step| step.yaw * step.yaw).sum::<f32>();
        }
        let still = speeds_dps.iter().filter(|&&speed_dps| speed_dps < STILL_DEG / STEP_S as f32).count();
        let errors = samples.iter().filter_map(|sample| Some(sample.target?.error(sample.look + sample.shot?.offset)));
        let mut errors_deg: Vec<f32> =
            errors.filter(|error| error.size() < AIMED_DEG).map(|error| error.yaw.abs()).collect();
        Self {
            turn_speeds_dps: [0.5, 0.9, 0.99, 0.999].map(|share| percentile(&mut speeds_dps, share)),
            still_share: still as f32 / speeds_dps.len() as f32,
            step_correlation: products / squares,
            aim_error_deg: percentile(&mut errors_deg, 0.5),
        }
    }

    /// All the figures in a row.
    pub fn figures(&self) -> [f32; 7] {
        let [median, high, higher, highest] = self.turn_speeds_dps;
        [median, high, higher, highest, self.still_share, self.step_correlation, self.aim_error_deg]
    }

    /// Names each figure that lies outside its range, with its value.
    pub fn outside(&self, ranges: &[[f32; 3]; 7]) -> impl Iterator<Item = String> {
        let figures = Self::NAMES.into_iter().zip(self.figures()).zip(*ranges);
        let outside = figures.filter(|&((_, value), [least, _, greatest])| !(least..=greatest).contains(&value));
        outside.map(|((name, value), _)| format!("{name} is {value}"))
    }

    /// The least, the median and the greatest of each figure over many players.
    pub fn ranges(players: &[Self]) -> [[f32; 3]; 7] {
        std::array::from_fn(|figure| {
            let mut values: Vec<f32> =
                players.iter().map(|one| one.figures()[figure]).filter(|value| value.is_finite()).collect();
            [0.0, 0.5, 1.0].map(|share| percentile(&mut values, share))
        })
    }
}

/// The look's steps on an even grid, blended between samples.
fn steps(segment: &[Sample]) -> Vec<Angles> {
    let mut steps = Vec::new();
    let mut next_s = segment[0].time_s + STEP_S;
    let mut last = segment[0].look;
    for pair in segment.windows(2) {
        // The slack keeps a trace that is already on the grid from being blended by rounding.
        while next_s <= pair[1].time_s + 1e-6 {
            let share = ((next_s - pair[0].time_s) / (pair[1].time_s - pair[0].time_s)).at_most(1.0) as f32;
            let mut look = pair[0].look + pair[0].look.turn_to(pair[1].look) * share;
            look.yaw = wrap_deg(look.yaw);
            steps.push(last.turn_to(look));
            last = look;
            next_s += STEP_S;
        }
    }
    steps
}

fn percentile(values: &mut [f32], share: f32) -> f32 {
    let Some(last) = values.len().checked_sub(1) else { return f32::NAN };
    *values.select_nth_unstable_by((last as f32 * share).round() as usize, f32::total_cmp).1
}
