//! One thread of a swarm. It attends to each of its bots when that is due, and keeps track of how late it is itself.

use std::time::{Duration, Instant};

use boresight_client::LevelCache;

use super::load::{Move, Schedule};
use super::member::Member;
use super::meter::Second;
use super::{Live, Plan};
use crate::report::Report;
use crate::report::distribution::Measure;
use crate::report::swarm::{Part, SwarmReport};

/// Waking once for all bots that are due within this costs far less than waking for each.
const LEAST_SLEEP: Duration = Duration::from_micros(500);
/// How often the schedule is looked at while no bot sets the pace.
const MOST_SLEEP: Duration = Duration::from_millis(5);
/// Starting a handshake takes a while, and those who play must not wait for a whole burst of them.
const MOST_JOINS_AT_ONCE: usize = 4;
/// A lag up to this is within any command buffer.
const HARMLESS_LAG: Duration = Duration::from_millis(1);
/// With more lag than this, the bots fall behind a real client's pace.
const BEHIND_FROM: Duration = Duration::from_millis(10);
const SECOND: Duration = Duration::from_secs(1);

pub struct Worker<'a> {
    plan: &'a Plan,
    levels: &'a LevelCache,
    live: &'a Live,
    /// Its seats are those that leave the remainder `index` when divided by `threads`.
    index: usize,
    threads: usize,
    members: Vec<Option<Box<Member>>>,
    /// When each member is due. They lie apart from the members, so that finding the due ones touches little memory.
    wakes: Vec<Option<Instant>>,
    second: Second,
    seconds_counted: u32,
    /// Time behind that no second has been charged with yet, and the moment up to which that is known.
    behind: (Duration, Instant),
    outcomes: WorkerTotals,
}

/// How the bots of one worker fared.
pub struct WorkerTotals {
    totals: Report,
    groups: Vec<Part>,
    servers: Vec<Part>,
}

impl WorkerTotals {
    pub fn add_to(self, report: &mut SwarmReport) {
        report.totals.absorb(self.totals);
        for (sum, part) in report.groups.iter_mut().zip(&self.groups) {
            sum.absorb(part);
        }
        for (sum, part) in report.servers.iter_mut().zip(&self.servers) {
            sum.absorb(part);
        }
    }
}

impl<'a> Worker<'a> {
    pub fn new(plan: &'a Plan, levels: &'a LevelCache, live: &'a Live, index: usize, threads: usize) -> Self {
        let seats = plan.bots.len().div_ceil(threads);
        let groups = vec![Part::default(); plan.groups.len()];
        let servers = vec![Part::default(); plan.servers.len()];
        Self {
            plan,
            levels,
            live,
            index,
            threads,
            members: std::iter::repeat_with(|| None).take(seats).collect(),
            wakes: vec![None; seats],
            second: Second::default(),
            seconds_counted: 0,
            behind: (Duration::ZERO, Instant::now()),
            outcomes: WorkerTotals { totals: Report::default(), groups, servers },
        }
    }

    pub fn seat(&mut self, seat: usize, member: Member) {
        let place = seat / self.threads;
        self.members[place] = Some(Box::new(member));
        self.wakes[place] = Some(Instant::now());
    }

    pub fn run(mut self, started: Instant) -> WorkerTotals {
        let mut schedule = Schedule::new(&self.plan.load, &self.plan.seed);
        let duration = self.plan.duration();
        loop {
            let began = Instant::now();
            let next_wake = self.attend_to_the_due(began);
            let now = Instant::now();
            while SECOND * (self.seconds_counted + 1) < (now - started).min(duration) {
                self.count_second(now);
            }
            if now - started >= duration || self.live.is_stopped() {
                break;
            }
            if self.follow(&mut schedule, now - started) == 0 {
                let wake = next_wake.max(began + LEAST_SLEEP);
                std::thread::sleep(wake.saturating_duration_since(Instant::now()));
            }
        }
        let now = Instant::now();
        let playing = self.playing();
        let failed_before = self.second.counts.failed;
        for place in 0..self.members.len() {
            _ = self.vacate(place, now);
        }
        self.second.counts.bots = playing.saturating_sub(self.second.counts.failed - failed_before);
        self.hand_in_second();
        self.outcomes
    }

    /// Returns when the next member is due.
    fn attend_to_the_due(&mut self, mut now: Instant) -> Instant {
        let mut next_wake = now + MOST_SLEEP;
        for place in 0..self.wakes.len() {
            if let Some(due) = self.wakes[place].filter(|&due| due <= now) {
                self.attend(place, due, now);
                now = Instant::now();
            }
            next_wake = self.wakes[place].map_or(next_wake, |wake| wake.min(next_wake));
        }
        next_wake
    }

    fn attend(&mut self, place: usize, due: Instant, now: Instant) {
        let Some(member) = &mut self.members[place] else { return };
        let lag = now - due;
        if member.is_playing() {
            self.second.record_time(Measure::SwarmLag, lag);
            if lag > HARMLESS_LAG {
                self.second.counts.commands_delayed += member.commands_missed(lag);
            }
            if lag > BEHIND_FROM {
                self.behind = (self.behind.0 + now.saturating_duration_since(self.behind.1.max(due)), now);
            }
        }
        self.wakes[place] = member.attend(now);
        member.sample(now, &mut self.second);
        if self.wakes[place].is_none() {
            self.vacate(place, now);
        }
    }

    /// Makes the moves that are due, up to a few joins, and returns how many bots joined.
    fn follow(&mut self, schedule: &mut Schedule, time: Duration) -> usize {
        let mut joins = 0;
        while joins < MOST_JOINS_AT_ONCE
            && let Some(next) = schedule.next(time)
        {
            match next {
                Move::Join { seat, .. } | Move::Leave { seat } if seat % self.threads != self.index => {}
                Move::Join { seat, .. } if self.members[seat / self.threads].is_some() => {}
                Move::Join { seat, number } => {
                    self.seat(seat, Member::join(self.plan, seat, number, self.levels));
                    joins += 1;
                }
                Move::Leave { seat } => {
                    let was_there = self.vacate(seat / self.threads, Instant::now());
                    self.second.counts.left += u64::from(was_there);
                }
            }
        }
        joins
    }

    /// Returns whether a bot was there.
    fn vacate(&mut self, place: usize, now: Instant) -> bool {
        self.wakes[place] = None;
        let Some(mut member) = self.members[place].take() else { return false };
        member.count(now, &mut self.second);
        let role = &self.plan.bots[place * self.threads + self.index];
        let mut outcome = member.leave(now);
        self.second.counts.failed += u64::from(outcome.error.is_some());
        outcome.error = outcome.error.map(|cause| format!("{}: {cause}", self.plan.servers[role.server].address));
        let report = Report::of(&outcome);
        let part = Part::of(&report);
        self.outcomes.groups[role.group].absorb(&part);
        self.outcomes.servers[role.server].absorb(&part);
        self.outcomes.totals.absorb(report);
        true
    }

    fn playing(&self) -> u64 {
        self.members.iter().flatten().filter(|member| member.is_playing()).count() as u64
    }

    fn count_second(&mut self, now: Instant) {
        for member in self.members.iter_mut().flatten() {
            member.count(now, &mut self.second);
        }
        self.second.counts.bots = self.playing();
        self.hand_in_second();
    }

    fn hand_in_second(&mut self) {
        let behind = self.behind.0.min(SECOND);
        self.behind.0 -= behind;
        self.second.behind = behind;
        self.second.present = self.members.iter().flatten().filter(|member| member.has_heard()).count();
        let mut meter = self.live.meter();
        meter.add(self.seconds_counted, std::mem::take(&mut self.second));
        if meter.has_lost_everyone() {
            self.live.stop();
        }
        self.seconds_counted += 1;
    }
}
