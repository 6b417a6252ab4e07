//! Follows the course of a match through its events: phase, rounds, scores and winner.
//!
//! A script's effects are recorded. Deathmatch records none, so its scores and its end follow from the rules.

use std::collections::BTreeMap;

use boresight_replay::{Effect, Entrant, Event, Frame, Header, Kill, Owner, Phase, PlayerId, Side, Team, Tick};
use boresight_shared::ids::are_enemies;
use boresight_shared::rules::Rules;

/// Beyond these, rounds are counted but not kept, and players are not scored.
const MOST_ROUNDS: usize = 10_000;
const MOST_CONTENDERS: usize = 10_000;

/// Who can win. Unlike a [`Side`], it stays the same when a player changes its slot.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Contender {
    /// A team.
    Team(Team),
    /// A player without a team.
    Player {
        /// Who it is.
        identity: String,
        /// What it is called.
        name: String,
    },
}

impl Contender {
    /// The name of the team or of the player.
    pub fn name(&self) -> &str {
        match self {
            Self::Team(team) => team.name(),
            Self::Player { name, .. } => name,
        }
    }

    /// The identity, if it is a player.
    pub fn identity(&self) -> Option<&str> {
        if let Self::Player { identity, .. } = self { Some(identity) } else { None }
    }
}

/// A round that has ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Round {
    /// Counted from 1.
    pub number: u32,
    /// When it began, in seconds into the match.
    pub start_s: f64,
    /// When it ended.
    pub end_s: f64,
    /// Who won it, unless it was drawn.
    pub winner: Option<Contender>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Points {
    kills: u32,
    rounds: u32,
    /// A script's `score`.
    score: Option<f64>,
}

/// Where a match stands after the frames that it has been given.
#[derive(Debug)]
pub struct Course {
    /// `warmup`, `play`, `round`, `round_over`, or a script's name for the phase.
    pub phase: String,
    /// The tick to which a script's clock counts down.
    pub clock: Option<Tick>,
    /// The rounds that have ended.
    pub rounds: Vec<Round>,
    /// Once the match has reached its end: the winner, unless it was drawn.
    pub result: Option<Option<Contender>>,
    /// Those of deathmatch, until an effect shows that a mode is in charge.
    deathmatch: Option<Rules>,
    entrants: BTreeMap<PlayerId, Entrant>,
    present: Vec<PlayerId>,
    points: BTreeMap<Contender, Points>,
    rounds_ended: u32,
    round_start_s: f64,
    play_start: Tick,
    /// The last tick up to which no frame is missing.
    whole_until: Tick,
}

impl Course {
    /// Starts at the beginning of the replay with this header.
    pub fn new(header: &Header) -> Self {
        let deathmatch = Rules::from_toml(&header.rules).ok().filter(|rules| rules.mode_name().is_none());
        let has_warmup = deathmatch.as_ref().is_some_and(|rules| {
            rules.phases.min_players > 1 || rules.phases.warmup_s > 0.0 || rules.phases.rounds_to_win > 0
        });
        Self {
            phase: if has_warmup { Phase::Warmup } else { Phase::Play }.name().to_owned(),
            clock: None,
            rounds: Vec::new(),
            result: None,
            deathmatch,
            entrants: BTreeMap::new(),
            present: Vec::new(),
            points: BTreeMap::new(),
            rounds_ended: 0,
            round_start_s: 0.0,
            play_start: header.start_tick,
            whole_until: header.start_tick,
        }
    }

    /// Takes the next frame.
    pub fn follow(&mut self, header: &Header, frame: &Frame) {
        let now_s = header.seconds_at(frame.tick.end());
        for event in &frame.events {
            match event {
                Event::Joined(entrant) => {
                    self.entrants.insert(entrant.player, entrant.clone());
                    self.present.retain(|&player| player != entrant.player);
                    self.present.push(entrant.player);
                    self.points_of(self.side_of(entrant.player));
                }
                Event::Left(left) => self.present.retain(|player| player != left),
                Event::Kill(kill) if self.deathmatch.is_some() => self.count_kill(kill),
                Event::Phase(phase) => self.begin_phase(*phase, frame.tick, now_s),
                Event::Effect(applied) => self.apply(&applied.effect, now_s),
                _ => {}
            }
        }
        // Kills that are lost with a damaged stretch could change the winner.
        if frame.tick == self.whole_until + 1 {
            self.whole_until = frame.tick;
            self.end_at_a_limit(frame.tick);
        } else if self.deathmatch.is_some() {
            self.result = None;
        }
    }

    /// Each contender that is in the match with what it is ranked by, best first: its score, rounds or kills.
    pub fn scores(&self) -> Vec<(Contender, f64)> {
        let has_score = self.points.values().any(|points| points.score.is_some());
        let has_rounds =
            self.rounds_ended > 0 || self.deathmatch.as_ref().is_some_and(|it| it.phases.rounds_to_win > 0);
        let rank = |points: Points| match points.score {
            score if has_score => score.unwrap_or(0.0),
            _ if has_rounds => f64::from(points.rounds),
            _ => f64::from(points.kills),
        };
        let mut scores: Vec<_> = self.contending().map(|(who, points)| (who.clone(), rank(points))).collect();
        scores.sort_by(|one, other| other.1.total_cmp(&one.1));
        scores
    }

    fn contending(&self) -> impl Iterator<Item = (&Contender, Points)> {
        let is_here = |identity: &str| {
            self.present
                .iter()
                .map(|player| &self.entrants[player])
                .any(|it| it.team.is_none() && it.identity == identity)
        };
        let points = self.points.iter().map(|(who, points)| (who, *points));
        points.filter(move |(who, _)| who.identity().is_none_or(is_here))
    }

    fn side_of(&self, player: PlayerId) -> Side {
        Side::of(player, self.entrants.get(&player).and_then(|entrant| entrant.team))
    }

    /// The `team` or the `player` of a script's record.
    fn side_in(&self, data: &str) -> Option<Side> {
        let data: serde_json::Value = serde_json::from_str(data).ok()?;
        let is_named = |player: &&PlayerId| data["player"]["identity"] == self.entrants[player].identity.as_str();
        let player = self.present.iter().find(is_named).map(|&player| self.side_of(player));
        data["team"].as_str().and_then(Team::named).map(Side::Team).or(player)
    }

    fn contender(&self, side: Side) -> Option<Contender> {
        match side {
            Side::Team(team) => Some(Contender::Team(team)),
            Side::Player(player) => {
                let Entrant { identity, name, .. } = self.entrants.get(&player)?;
                Some(Contender::Player { identity: identity.clone(), name: name.clone() })
            }
        }
    }

    fn points_of(&mut self, side: Side) -> Option<&mut Points> {
        let who = self.contender(side)?;
        (self.points.len() < MOST_CONTENDERS || self.points.contains_key(&who))
            .then(|| self.points.entry(who).or_default())
    }

    fn count_kill(&mut self, kill: &Kill) {
        let team_of = |player| self.entrants.get(&player).and_then(|entrant| entrant.team);
        if let Some((killer, _)) = kill.by
            && killer != kill.victim
            && are_enemies(team_of(killer), team_of(kill.victim))
        {
            self.add_kill(killer);
        }
    }

    fn add_kill(&mut self, killer: PlayerId) {
        if let Some(points) = self.points_of(self.side_of(killer)) {
            points.kills += 1;
        }
    }

    fn begin_phase(&mut self, phase: Phase, now: Tick, now_s: f64) {
        if self.phase == Phase::Warmup.name() && phase.is_fresh_start() {
            self.reset_scores();
            self.play_start = now;
        }
        match phase {
            Phase::Round(_) => self.round_start_s = now_s,
            Phase::RoundOver(_, winner) => self.end_round(winner, now_s),
            _ => {}
        }
        self.phase = phase.name().to_owned();
    }

    fn end_round(&mut self, winner: Option<Side>, now_s: f64) {
        if let Some(points) = winner.and_then(|side| self.points_of(side)) {
            points.rounds += 1;
        }
        self.rounds_ended = self.rounds_ended.saturating_add(1);
        if self.rounds.len() < MOST_ROUNDS {
            let winner = winner.and_then(|side| self.contender(side));
            self.rounds.push(Round { number: self.rounds_ended, start_s: self.round_start_s, end_s: now_s, winner });
        }
        self.round_start_s = now_s;
    }

    fn reset_scores(&mut self) {
        for points in self.points.values_mut() {
            *points = Points { score: points.score, ..Points::default() };
        }
    }

    fn apply(&mut self, effect: &Effect, now_s: f64) {
        self.deathmatch = None;
        match effect {
            Effect::AddKill(killer) => self.add_kill(*killer),
            Effect::AddRound(side) => self.end_round(Some(*side), now_s),
            Effect::Record(name, data) if name == "round_won" => self.end_round(self.side_in(data), now_s),
            Effect::ResetScores => self.reset_scores(),
            Effect::ClearLevel => self.round_start_s = now_s,
            Effect::NamePhase(name) => self.phase.clone_from(name),
            Effect::SetClock(clock) => self.clock = *clock,
            Effect::Finish(winner) => self.result = Some(winner.and_then(|side| self.contender(side))),
            Effect::SetTeam(player, team) => {
                if let Some(entrant) = self.entrants.get_mut(player) {
                    entrant.team = *team;
                }
                self.points_of(self.side_of(*player));
            }
            Effect::SetVariable(owner, name, value) if name == "score" => {
                let side = match *owner {
                    Owner::Team(team) => Side::Team(team),
                    Owner::Player(player) if self.side_of(player) == Side::Player(player) => Side::Player(player),
                    _ => return,
                };
                if let Some(points) = self.points_of(side) {
                    points.score = value.as_ref().and_then(|(value, _)| value.as_number());
                }
            }
            _ => {}
        }
    }

    fn end_at_a_limit(&mut self, now: Tick) {
        let Some(rules) = self.deathmatch.as_ref().filter(|_| self.phase != Phase::Warmup.name()) else { return };
        let limits =
            |points: Points| [(points.kills, rules.score_limit), (points.rounds, rules.phases.rounds_to_win.into())];
        let has_won = |points: Points| limits(points).iter().any(|&(reached, limit)| limit > 0 && reached >= limit);
        let is_time_up =
            rules.time_limit_s > 0.0 && now >= self.play_start + rules.tick_rate.ticks_in(rules.time_limit_s);
        // A match stops at its end, so a limit that play goes on after was not one.
        self.result = (is_time_up || self.points.values().copied().any(has_won)).then(|| match &self.scores()[..] {
            [(_, best), (_, second), ..] if best == second => None,
            scores => scores.first().map(|(leader, _)| leader.clone()),
        });
    }
}
