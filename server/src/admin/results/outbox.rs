//! Results that wait to be posted, and when each is due. It reads no clock.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::net::MAX_MATCHES;

/// Room for the results of a full server that stops.
const MAX_WAITING: usize = MAX_MATCHES;
const FIRST_DELAY: Duration = Duration::from_secs(1);
const LONGEST_DELAY: Duration = Duration::from_secs(60);
const GIVE_UP_AFTER: Duration = Duration::from_secs(3600);

pub struct Waiting<T> {
    pub result: T,
    since: Instant,
    due: Instant,
    /// The wait after its next failure.
    delay: Duration,
}

/// Each result has its own schedule, so one that the backend keeps refusing holds up no other.
pub struct Outbox<T> {
    waiting: VecDeque<Waiting<T>>,
    longest_delay: Duration,
}

impl<T> Outbox<T> {
    pub fn new() -> Self {
        Self { waiting: VecDeque::new(), longest_delay: LONGEST_DELAY }
    }

    /// Returns the result that had to make room, if any.
    pub fn push(&mut self, result: T, now: Instant) -> Option<T> {
        self.enqueue(Waiting { result, since: now, due: now, delay: FIRST_DELAY })
    }

    pub fn take_due(&mut self, now: Instant) -> Option<Waiting<T>> {
        let index = self.waiting.iter().position(|waiting| waiting.due <= now)?;
        self.waiting.remove(index)
    }

    /// Takes back a result whose post failed. Returns the result that is given up, if any.
    pub fn retry(&mut self, failed: Waiting<T>, now: Instant) -> Option<T> {
        if now >= failed.since + GIVE_UP_AFTER {
            return Some(failed.result);
        }
        let delay = failed.delay.min(self.longest_delay);
        self.enqueue(Waiting { due: now + delay, delay: 2 * delay, ..failed })
    }

    /// Makes all due now, and stops backing off. It is for a server that is about to exit.
    pub fn hurry(&mut self, now: Instant) {
        self.longest_delay = FIRST_DELAY;
        for waiting in &mut self.waiting {
            waiting.due = now;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn take_all(&mut self) -> Vec<T> {
        self.waiting.drain(..).map(|waiting| waiting.result).collect()
    }

    fn enqueue(&mut self, waiting: Waiting<T>) -> Option<T> {
        self.waiting.push_back(waiting);
        if self.waiting.len() <= MAX_WAITING {
            return None;
        }
        self.waiting.pop_front().map(|longest_waiting| longest_waiting.result)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refused_result_backs_off_holds_up_no_other_and_is_given_up_after_an_hour() {
        let start = Instant::now();
        let mut outbox = Outbox::new();
        outbox.push("refused", start);
        let mut tried_at_s = Vec::new();
        let mut given_up = Vec::new();
        for second in 0..4000 {
            let now = start + Duration::from_secs(second);
            if second == 100 {
                outbox.push("taken", now);
                assert_eq!(outbox.take_due(now).unwrap().result, "taken");
            }
            if let Some(failed) = outbox.take_due(now) {
                tried_at_s.push(second);
                given_up.extend(outbox.retry(failed, now));
            }
        }
        assert_eq!(tried_at_s[..9], [0, 1, 3, 7, 15, 31, 63, 123, 183]);
        assert_eq!(tried_at_s.last(), Some(&3603));
        assert_eq!(given_up, ["refused"]);
    }

    #[test]
    fn before_an_exit_nothing_waits_for_longer_than_a_second() {
        let now = Instant::now();
        let mut outbox = Outbox::new();
        outbox.enqueue(Waiting { result: (), since: now, due: now + LONGEST_DELAY, delay: LONGEST_DELAY });
        outbox.hurry(now);
        let failed = outbox.take_due(now).unwrap();
        outbox.retry(failed, now);
        assert!(outbox.take_due(now).is_none());
        assert!(outbox.take_due(now + FIRST_DELAY).is_some());
    }

    #[test]
    fn the_oldest_result_makes_room() {
        let now = Instant::now();
        let mut outbox = Outbox::new();
        let pushed_out: Vec<_> = (0..MAX_WAITING + 2).filter_map(|number| outbox.push(number, now)).collect();
        assert_eq!(pushed_out, [0, 1]);
    }
}
