//! Deathmatch, alone or in teams, with an optional warm-up and optional elimination rounds.

use std::collections::BTreeMap;

use boresight_shared::frame::Kill;
use boresight_shared::game::Effect;
use boresight_shared::ids::{PlayerId, Team};
use boresight_shared::phase::{Phase, Side, Standing};
use boresight_shared::rules::{Mode, Rules};
use boresight_shared::time::Tick;

use super::referee::{self, sole_leader};
use super::scoreboard::Scoreboard;
use super::{Game, GameEvent, GameMode, ModeError};
use crate::world::{Player, StateHash, World};

const TEAMS: [Team; 2] = [Team::Red, Team::Blue];

/// What deathmatch reads.
#[derive(Clone, Copy)]
struct MatchState<'a> {
    world: &'a World,
    scoreboard: &'a Scoreboard,
}

/// The mode that a rules file describes.
#[derive(Debug)]
pub struct Deathmatch {
    rules: Rules,
    /// The time limit counts from here: the end of warm-up, plus the time spent waiting for held slots.
    play_began: Tick,
    /// When the level was last cleared for a fresh start.
    cleared_at: Tick,
}

impl Deathmatch {
    /// The mode of a match that begins after `start_tick`.
    pub fn new(rules: &Rules, start_tick: Tick) -> Self {
        Self { rules: rules.clone(), play_began: start_tick, cleared_at: start_tick }
    }

    /// Where the match stands before its first tick.
    pub fn opening(&self) -> Standing {
        let phases = &self.rules.phases;
        let mut standing = Standing::default();
        if phases.warmup_s > 0.0 || phases.min_players > 1 || self.has_rounds() {
            standing.phase = Phase::Warmup;
        } else {
            standing.ends_at = self.time_limit();
        }
        standing
    }

    fn has_teams(&self) -> bool {
        self.rules.mode == Mode::TeamDeathmatch
    }

    fn has_rounds(&self) -> bool {
        self.rules.phases.rounds_to_win > 0
    }

    fn ticks_in(&self, seconds: f32) -> u64 {
        self.rules.tick_rate.ticks_in(seconds)
    }

    fn time_limit(&self) -> Option<Tick> {
        (self.rules.time_limit_s > 0.0).then(|| self.play_began + self.ticks_in(self.rules.time_limit_s))
    }

    fn on_join(&self, state: MatchState, id: PlayerId) -> Effect {
        let is_round_starting = state.world.tick() == self.cleared_at;
        if allows_respawns(state) || is_round_starting {
            referee::respawn_newcomer(state.world, id)
        } else {
            Effect::CancelRespawn(id)
        }
    }

    fn on_leave(&self, state: MatchState, id: PlayerId) -> Option<Effect> {
        referee::respawn_leaver(state.world, id, self.rules.respawn_s).filter(|_| allows_respawns(state))
    }

    fn on_kill(&self, state: MatchState, kill: &Kill) -> Vec<Effect> {
        let mut effects = referee::count_kill(state.world, kill);
        if allows_respawns(state) {
            effects.push(referee::respawn_after(state.world, kill.victim, self.rules.respawn_s));
        }
        effects
    }

    /// Counts down once enough players are there, and then starts the match.
    fn warm_up(&mut self, state: MatchState) -> Vec<Effect> {
        let now = state.world.tick();
        let has_players = state.world.players().count() >= usize::from(self.rules.phases.min_players.max(1));
        let can_start = has_players && (!self.has_rounds() || are_opposed(state.world.players().map(side_of)));
        match state.scoreboard.standing.ends_at {
            Some(_) if !can_start => vec![Effect::SetClock(None)],
            None if can_start => vec![Effect::SetClock(Some(now + self.ticks_in(self.rules.phases.warmup_s)))],
            Some(end) if now >= end => {
                self.play_began = now;
                let mut effects = vec![Effect::ResetScores];
                effects.extend(self.start_afresh(state, if self.has_rounds() { Phase::Round(1) } else { Phase::Play }));
                effects
            }
            _ => Vec::new(),
        }
    }

    /// Ends a round once only one side lives, or its time is up. The side with the most survivors wins it.
    fn judge_round(&self, state: MatchState, number: u16) -> Vec<Effect> {
        let living = state.world.players().filter(|player| player.life.is_some());
        if !is_time_up(state) && are_opposed(living.clone().map(side_of)) {
            return Vec::new();
        }
        let mut survivors = BTreeMap::<Side, u32>::new();
        for player in living {
            *survivors.entry(side_of(player)).or_default() += 1;
        }
        let winner = sole_leader(survivors);
        let pause_end = state.world.tick() + self.ticks_in(self.rules.phases.round_pause_s);
        let mut effects = vec![Effect::SetPhase(Phase::RoundOver(number, winner)), Effect::SetClock(Some(pause_end))];
        effects.extend(winner.map(Effect::AddRound));
        effects
    }

    /// Begins the round after this one, unless all opponents have dropped out and are expected back.
    fn end_pause(&mut self, state: MatchState, number: u16) -> Vec<Effect> {
        let present = state.world.players().map(side_of);
        let expected = state.world.held_slots().iter().map(|held| Side::of(held.player, held.team));
        if !are_opposed(present.clone()) && are_opposed(present.chain(expected)) {
            // The wait does not count towards the time limit, or a side that leads could sit the match out.
            self.play_began = self.play_began + 1;
            return Vec::new();
        }
        self.start_afresh(state, Phase::Round(number.saturating_add(1)))
    }

    /// Begins play or a round, with everybody newly spawned.
    fn start_afresh(&mut self, state: MatchState, phase: Phase) -> Vec<Effect> {
        let now = state.world.tick();
        self.cleared_at = now;
        let ends_at =
            if self.has_rounds() { Some(now + self.ticks_in(self.rules.phases.round_s)) } else { self.time_limit() };
        let mut effects = vec![Effect::SetPhase(phase), Effect::SetClock(ends_at), Effect::ClearLevel];
        // The tick without a body tells every client that the old life is over.
        effects.extend(state.world.players().map(|player| Effect::Respawn(player.entrant.player, now + 1)));
        effects
    }

    fn finish_at_a_limit(&self, state: MatchState) -> Vec<Effect> {
        if state.scoreboard.is_over || state.scoreboard.standing.phase == Phase::Warmup {
            return Vec::new();
        }
        let Rules { score_limit, phases, .. } = self.rules;
        let has_won = |side: SideScore| {
            (score_limit > 0 && side.kills >= score_limit) || (self.has_rounds() && side.rounds >= phases.rounds_to_win)
        };
        let is_time_up = self.time_limit().is_some_and(|end| state.world.tick() >= end);
        if !is_time_up && !self.side_scores(state).any(has_won) {
            return Vec::new();
        }
        let points = |score: SideScore| (score.side, if self.has_rounds() { score.rounds.into() } else { score.kills });
        vec![Effect::Finish(sole_leader(self.side_scores(state).map(points)))]
    }

    /// With teams, only the teams' scores count: a player may have earned its own in the other team.
    fn side_scores(&self, MatchState { world, scoreboard }: MatchState) -> impl Iterator<Item = SideScore> {
        let teams = TEAMS.into_iter().filter(|_| self.has_teams()).map(|team| SideScore {
            side: Side::Team(team),
            kills: scoreboard.team_kills[team as usize],
            rounds: scoreboard.standing.team_rounds[team as usize],
        });
        let loners = world.players().filter(|player| player.entrant.team.is_none()).map(|player| {
            let score = scoreboard.of(player.entrant.player);
            SideScore { side: side_of(player), kills: score.kills, rounds: score.rounds }
        });
        teams.chain(loners)
    }
}

#[derive(Clone, Copy)]
struct SideScore {
    side: Side,
    kills: u32,
    rounds: u16,
}

impl GameMode for Deathmatch {
    fn teams(&self) -> &[Team] {
        if self.has_teams() { &TEAMS } else { &[] }
    }

    fn on_event(&mut self, game: &mut Game, event: &GameEvent) -> Result<(), ModeError> {
        let state = MatchState { world: game.world, scoreboard: &game.board.scoreboard };
        let effects = match event {
            GameEvent::Joined(id) => vec![self.on_join(state, *id)],
            GameEvent::Leaving(id) => self.on_leave(state, *id).into_iter().collect(),
            GameEvent::Killed(kill) => self.on_kill(state, kill),
            GameEvent::Phase(_) => self.finish_at_a_limit(state),
            _ => Vec::new(),
        };
        Ok(effects.into_iter().try_for_each(|effect| game.apply(effect))?)
    }

    fn on_tick(&mut self, game: &mut Game) -> Result<(), ModeError> {
        let state = MatchState { world: game.world, scoreboard: &game.board.scoreboard };
        let effects = match state.scoreboard.standing.phase {
            Phase::Warmup => self.warm_up(state),
            Phase::Round(number) => self.judge_round(state, number),
            Phase::RoundOver(number, _) if is_time_up(state) && !state.scoreboard.is_over => {
                self.end_pause(state, number)
            }
            _ => Vec::new(),
        };
        // After a change of phase, its event checks the limits against the new scores.
        let effects = if effects.is_empty() { self.finish_at_a_limit(state) } else { effects };
        Ok(effects.into_iter().try_for_each(|effect| game.apply(effect))?)
    }

    fn hash_state(&self, hash: &mut StateHash) {
        let Self { play_began, cleared_at, rules: _ } = self;
        hash.mix([play_began.0, cleared_at.0]);
    }
}

fn allows_respawns(state: MatchState) -> bool {
    matches!(state.scoreboard.standing.phase, Phase::Warmup | Phase::Play)
}

fn is_time_up(state: MatchState) -> bool {
    state.scoreboard.standing.ends_at.is_some_and(|end| state.world.tick() >= end)
}

fn side_of(player: &Player) -> Side {
    Side::of(player.entrant.player, player.entrant.team)
}

/// Whether there is more than one side among these.
fn are_opposed(mut sides: impl Iterator<Item = Side>) -> bool {
    sides.next().is_some_and(|first| sides.any(|side| side != first))
}
