//! When bots come and go: stages that ramp and hold, bursts on top of them, and churn.
//!
//! Bots sit in numbered seats. The stages fill seats from the first and empty them from the last, and each burst has
//! seats of its own after those.

use std::collections::BTreeSet;
use std::time::Duration;

use boresight_shared::rng::{Draws, Seed};

/// How long a seat stays empty in churn, so that a full server has freed the slot.
const REPLACED_AFTER: Duration = Duration::from_millis(250);

/// When bots come and go.
#[derive(Clone, Debug, Default)]
pub struct Load {
    /// One after another, from no bots.
    pub stages: Vec<Stage>,
    /// Further bots that all join at once.
    pub bursts: Vec<Burst>,
    /// How often one of the stages' bots is replaced.
    pub churn: Option<Churn>,
}

/// A steady change to a number of bots. It holds if that is the number already, and jumps if it takes no time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stage {
    /// The number at its end.
    pub bots: usize,
    /// How long it takes.
    pub duration: Duration,
}

/// Bots that all join at once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Burst {
    /// How many.
    pub bots: usize,
    /// When.
    pub at: Duration,
    /// How long they stay, if not to the end.
    pub stay: Option<Duration>,
}

/// Bots that leave and are replaced, one at a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Churn {
    /// The time from one to the next; never zero.
    pub every: Duration,
}

impl Load {
    /// How long it lasts.
    pub fn duration(&self) -> Duration {
        self.stages.iter().map(|stage| stage.duration).sum()
    }

    /// The most bots that the stages ask for.
    pub fn steady_seats(&self) -> usize {
        self.stages.iter().map(|stage| stage.bots).max().unwrap_or(0)
    }

    /// The seats of the stages and of the bursts.
    pub fn seats(&self) -> usize {
        self.steady_seats() + self.bursts.iter().map(|burst| burst.bots).sum::<usize>()
    }

    /// How many bots the stages ask for at `time`. A rise is rounded up, so the first bot waits for nothing.
    fn steady_at(&self, mut time: Duration) -> usize {
        let mut before = 0;
        for stage in &self.stages {
            if time < stage.duration {
                let change = (stage.bots as f64 - before as f64) * time.div_duration_f64(stage.duration);
                return (before as f64 + change).ceil() as usize;
            }
            time -= stage.duration;
            before = stage.bots;
        }
        before
    }
}

/// One bot coming or going.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// A bot takes a seat. A seat's first bot has its number, from 1, and later ones have numbers after all seats.
    Join {
        seat: usize,
        number: u32,
    },
    Leave {
        seat: usize,
    },
}

/// A [`Load`] as moves. Every copy with the same seed replaces the same bots at the same times, whenever it is asked.
#[derive(Debug)]
pub struct Schedule<'a> {
    load: &'a Load,
    draws: Draws,
    steady: usize,
    /// By seat, how many bots have sat in it.
    sittings: Vec<u32>,
    /// Bursts and replacements: the time, the seat, and whether it is taken then or left.
    planned: BTreeSet<(Duration, usize, bool)>,
    next_churn: Duration,
}

impl<'a> Schedule<'a> {
    pub fn new(load: &'a Load, seed: &Seed) -> Self {
        let mut planned = BTreeSet::new();
        let mut seats = load.steady_seats()..;
        for burst in &load.bursts {
            for seat in seats.by_ref().take(burst.bots) {
                planned.insert((burst.at, seat, true));
                planned.extend(burst.stay.map(|stay| (burst.at + stay.max(Duration::from_nanos(1)), seat, false)));
            }
        }
        let next_churn = load.churn.map_or(Duration::MAX, |churn| churn.every);
        Self { load, draws: seed.stream(), steady: 0, sittings: vec![0; load.seats()], planned, next_churn }
    }

    /// The next move that is due by `time`.
    pub fn next(&mut self, time: Duration) -> Option<Move> {
        let wanted = self.load.steady_at(time);
        if self.steady < wanted {
            self.steady += 1;
            return Some(self.join(self.steady - 1));
        } else if self.steady > wanted {
            self.steady -= 1;
            return Some(Move::Leave { seat: self.steady });
        }
        while let Some(churn) = self.load.churn.filter(|_| self.next_churn <= time) {
            let at = self.next_churn;
            let present = self.load.steady_at(self.next_churn);
            self.next_churn += churn.every;
            if present > 0 {
                let seat = self.draws.below(present);
                self.planned.extend([(at, seat, false), (at + REPLACED_AFTER, seat, true)]);
            }
        }
        while self.planned.first()?.0 <= time {
            match self.planned.pop_first()? {
                (_, seat, _) if (self.steady..self.load.steady_seats()).contains(&seat) => {}
                (_, seat, true) => return Some(self.join(seat)),
                (_, seat, false) => return Some(Move::Leave { seat }),
            }
        }
        None
    }

    fn join(&mut self, seat: usize) -> Move {
        let earlier = self.sittings[seat];
        self.sittings[seat] = earlier.wrapping_add(1);
        let number = earlier.wrapping_mul(self.sittings.len() as u32).wrapping_add(seat as u32 + 1);
        Move::Join { seat, number }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds(count: u64) -> Duration {
        Duration::from_secs(count)
    }

    fn stages(list: &[(usize, u64)]) -> Vec<Stage> {
        list.iter().map(|&(bots, duration_s)| Stage { bots, duration: seconds(duration_s) }).collect()
    }

    /// The bots present at each half second, and the numbers of all who joined.
    fn play(load: &Load) -> (Vec<usize>, Vec<u32>) {
        let mut schedule = Schedule::new(load, &Seed::from_number(1));
        let mut taken = BTreeSet::new();
        let mut present = Vec::new();
        let mut numbers = Vec::new();
        for step in 0..load.duration().as_millis() as u64 / 10 {
            while let Some(next) = schedule.next(Duration::from_millis(step * 10)) {
                match next {
                    Move::Join { seat, number } => numbers.extend(taken.insert(seat).then_some(number)),
                    Move::Leave { seat } => _ = taken.remove(&seat),
                }
            }
            present.extend((step % 100 == 50).then_some(taken.len()));
        }
        (present, numbers)
    }

    #[test]
    fn stages_ramp_hold_and_jump() {
        let load = Load { stages: stages(&[(8, 4), (8, 2), (20, 0), (20, 1), (0, 2)]), ..Load::default() };
        assert_eq!(play(&load).0, [1, 3, 5, 7, 8, 8, 20, 15, 5]);
    }

    #[test]
    fn bursts_come_on_top() {
        let bursts = vec![
            Burst { bots: 10, at: seconds(1), stay: Some(seconds(2)) },
            Burst { bots: 5, at: seconds(2), stay: None },
        ];
        let load = Load { stages: stages(&[(2, 0), (2, 5)]), bursts, churn: None };
        assert_eq!(play(&load), (vec![2, 12, 17, 7, 7], (1..=17).collect()));
    }

    #[test]
    fn churn_brings_new_people_and_keeps_their_number() {
        let load =
            Load { stages: stages(&[(5, 0), (5, 20)]), bursts: vec![], churn: Some(Churn { every: seconds(1) }) };
        let (present, numbers) = play(&load);
        assert_eq!(present, [5; 20]);
        assert_eq!(numbers.iter().collect::<BTreeSet<_>>().len(), 5 + 19);
    }

    #[test]
    fn churn_refills_no_seat_that_a_ramp_has_emptied() {
        let churn = Some(Churn { every: Duration::from_millis(20) });
        let load = Load { stages: stages(&[(9, 0), (9, 1), (0, 0), (0, 2)]), bursts: vec![], churn };
        assert_eq!(play(&load).0[1..], [0, 0]);
    }
}
