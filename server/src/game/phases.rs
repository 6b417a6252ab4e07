//! Moves a match through warm-up, play and rounds, and says who has won.

use std::collections::BTreeMap;

use boresight_replay::Event;
use boresight_shared::ids::Team;
use boresight_shared::phase::{Phase, Side, Standing};
use boresight_shared::rules::{Mode, Rules};
use boresight_shared::time::Tick;

use super::{Match, Seat};

/// Where a match stands before its first tick.
pub fn opening(rules: &Rules, start_tick: Tick) -> Standing {
    let phases = &rules.phases;
    let mut standing = Standing::default();
    if phases.warmup_s > 0.0 || phases.min_players > 1 || phases.rounds_to_win > 0 {
        standing.phase = Phase::Warmup;
    } else {
        standing.ends_at = time_limit(rules, start_tick);
    }
    standing
}

fn time_limit(rules: &Rules, from: Tick) -> Option<Tick> {
    (rules.time_limit_s > 0.0).then(|| from + rules.tick_rate.ticks_in(rules.time_limit_s))
}

/// The side with more than any other, if there is one.
fn leader(counts: impl IntoIterator<Item = (Side, u32)>) -> Option<Side> {
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| count);
    match counts[..] {
        [.., (_, second), (_, first)] if first == second => None,
        _ => counts.last().map(|&(side, _)| side),
    }
}

impl Seat {
    fn side(&self) -> Side {
        self.entrant.team.map_or(Side::Player(self.entrant.player), Side::Team)
    }
}

impl Match {
    /// Where the match stands.
    pub fn standing(&self) -> Standing {
        self.standing
    }

    /// Who is ahead: by rounds if there are any, or else by kills.
    pub fn leader(&self) -> Option<Side> {
        let rules = self.content.rules();
        let score = |rounds: u16, kills: u32| if rules.phases.rounds_to_win > 0 { rounds.into() } else { kills };
        if rules.mode == Mode::TeamDeathmatch {
            let of = |team: Team| score(self.standing.team_rounds[team as usize], self.team_kills[team as usize]);
            return leader([Team::Red, Team::Blue].map(|team| (Side::Team(team), of(team))));
        }
        leader(self.seats().map(|seat| (seat.side(), score(seat.rounds, seat.kills))))
    }

    /// Whether the dead may come back in this tick.
    pub(super) fn allows_spawns(&self) -> bool {
        matches!(self.standing.phase, Phase::Warmup | Phase::Play) || self.tick() == self.phase_began + 1
    }

    pub(super) fn advance_phase(&mut self) {
        let is_due = self.standing.ends_at.is_some_and(|end| self.tick() >= end);
        match self.standing.phase {
            Phase::Warmup => self.warm_up(is_due),
            Phase::Round(number) => self.judge_round(number, is_due),
            Phase::RoundOver(number, _) if is_due && !self.over => self.begin(Phase::Round(number.saturating_add(1))),
            _ => {}
        }
    }

    pub(super) fn has_reached_a_limit(&self) -> bool {
        let rules = self.content.rules();
        let has = |limit: u32, best: Option<u32>| limit > 0 && best.is_some_and(|best| best >= limit);
        let rounds = self.seats().map(|seat| seat.rounds).chain(self.standing.team_rounds).map(u32::from);
        self.standing.phase != Phase::Warmup
            && (has(rules.score_limit, self.seats().map(|seat| seat.kills).chain(self.team_kills).max())
                || has(rules.phases.rounds_to_win.into(), rounds.max())
                || time_limit(rules, self.play_began).is_some_and(|end| self.tick() >= end))
    }

    fn warm_up(&mut self, is_due: bool) {
        let rules = self.content.rules().phases;
        let first_side = self.seats().next().map(Seat::side);
        let has_opponents = self.seats().any(|seat| Some(seat.side()) != first_side);
        let has_players = self.seats().count() >= usize::from(rules.min_players.max(1));
        if !has_players || (rules.rounds_to_win > 0 && !has_opponents) {
            self.standing.ends_at = None;
        } else if is_due {
            (self.team_kills, self.play_began) = ([0; 2], self.tick());
            self.departed.clear();
            for seat in self.seats.iter_mut().flatten() {
                seat.kills = 0;
                seat.deaths = 0;
            }
            self.begin(if rules.rounds_to_win > 0 { Phase::Round(1) } else { Phase::Play });
        } else if self.standing.ends_at.is_none() {
            self.standing.ends_at = Some(self.after(rules.warmup_s));
        }
    }

    fn judge_round(&mut self, number: u16, is_due: bool) {
        let living = || self.seats().filter(|seat| seat.life.is_some()).map(Seat::side);
        let first = living().next();
        if !is_due && living().any(|side| Some(side) != first) {
            return;
        }
        let mut survivors = BTreeMap::<Side, u32>::new();
        for side in living() {
            *survivors.entry(side).or_default() += 1;
        }
        let winner = leader(survivors);
        if let Some(Side::Team(team)) = winner {
            self.standing.team_rounds[team as usize] += 1;
        }
        for seat in self.seats.iter_mut().flatten().filter(|seat| Some(seat.side()) == winner) {
            seat.rounds = seat.rounds.saturating_add(1);
        }
        self.begin(Phase::RoundOver(number, winner));
    }

    fn begin(&mut self, phase: Phase) {
        let rules = self.content.rules();
        let tick = self.tick();
        self.standing.ends_at = match phase {
            Phase::Round(_) => Some(self.after(rules.phases.round_s)),
            Phase::RoundOver(..) => Some(self.after(rules.phases.round_pause_s)),
            _ => time_limit(rules, tick),
        };
        self.standing.phase = phase;
        self.frame.events.push(Event::Phase(phase));
        if phase.is_fresh_start() {
            // A tick without a body tells every client that the old life is over.
            self.phase_began = tick;
            self.missiles.clear();
            for seat in self.seats.iter_mut().flatten() {
                seat.life = None;
                seat.respawn_at = tick + 1;
                seat.flinches.clear();
            }
        }
    }

    fn after(&self, seconds: f32) -> Tick {
        self.tick() + self.content.rules().tick_rate.ticks_in(seconds)
    }
}
