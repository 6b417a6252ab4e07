//! What a check has scored, as marks for the page to plot. `page/pictures.js` names the axes.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::check::Check;

/// More of them would hide each other.
const MOST_DOTS: usize = 200;
const MOST_LINES: usize = 32;

/// A dot, or a line through several points.
#[derive(Clone, Debug, Serialize)]
struct Mark {
    time_s: f32,
    path: Vec<[f32; 2]>,
}

/// An even sample of all the marks of one check.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(transparent)]
struct Picture {
    marks: Vec<Mark>,
    #[serde(skip)]
    offered: u64,
    /// Each halving leaves out every second mark, of those so far and of those to come.
    #[serde(skip)]
    halvings: u32,
}

/// The pictures of one player in one file.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(transparent)]
pub(crate) struct Pictures(BTreeMap<Check, Picture>);

impl Pictures {
    pub fn dot(&mut self, check: Check, time_s: f64, point: [f32; 2]) {
        self.line(check, time_s, [point]);
    }

    pub fn line(&mut self, check: Check, time_s: f64, points: impl IntoIterator<Item = [f32; 2]>) {
        let picture = self.0.entry(check).or_default();
        let is_kept = picture.offered.trailing_zeros() >= picture.halvings;
        picture.offered += 1;
        if !is_kept {
            return;
        }
        let finite = points.into_iter().filter(|point| point.iter().all(|value| value.is_finite()));
        let path: Vec<_> = finite.map(|point| point.map(|value| (value * 100.0).round() / 100.0)).collect();
        let most = if path.len() > 1 { MOST_LINES } else { MOST_DOTS };
        picture.marks.push(Mark { time_s: ((time_s * 1000.0).round() / 1000.0) as f32, path });
        if picture.marks.len() > most {
            picture.marks = picture.marks.drain(..).step_by(2).collect();
            picture.halvings += 1;
        }
    }

    /// Adds those of a later stay in the same match.
    pub fn add(&mut self, later: Self) {
        for (check, picture) in later.0 {
            for mark in picture.marks {
                self.line(check, mark.time_s.into(), mark.path);
            }
        }
    }

    /// About what they take as text.
    pub fn bytes(&self) -> usize {
        self.0.values().flat_map(|picture| &picture.marks).map(|mark| 28 + 14 * mark.path.len()).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_match_is_sampled_evenly() {
        let mut pictures = Pictures::default();
        for second in 0..10_000 {
            pictures.dot(Check::Trigger, second.into(), [0.0, 0.0]);
        }
        let times: Vec<_> = pictures.0[&Check::Trigger].marks.iter().map(|mark| mark.time_s).collect();
        assert_eq!(times, Vec::from_iter((0..157u16).map(|index| f32::from(index) * 64.0)));
    }
}
