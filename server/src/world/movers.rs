//! Decides when movers set off and turn back.
//!
//! A cue is set as far ahead as a view can lag, so every client has it before it predicts that tick. Only a mover
//! that has already caught a player turns back at once.

use boresight_shared::command::{Buttons, Command};
use boresight_shared::frame::Event;
use boresight_shared::ids::{PlayerId, PlayerSet};
use boresight_shared::level::{LevelChange, LevelHistory, Mover, MoverCue, MoverId, MoverStart, boxes_meet};
use boresight_shared::math::{Limit, Vec3};
use boresight_shared::movement::Body;
use boresight_shared::player::Scenery;
use boresight_shared::time::{MOMENTS_PER_TICK, Tick};

use super::World;

/// Rules with a longer rewind get no slower doors. Their slowest clients are corrected instead.
const MAX_LEAD_S: f32 = 0.45;
/// How often the server looks ahead for a crush, and in steps of what length.
const FORECAST_PERIOD_S: f32 = 1.0 / 16.0;
const FORECAST_STEP_S: f32 = 0.04;
/// A mover that had to turn back waits at least this long before it tries again.
const LEAST_RETRY_S: f32 = 0.5;
/// A player on another floor is not near a door.
const NEAR_HEIGHT_M: f32 = 1.0;

/// What is wanted of one mover.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub(super) struct MoverControl {
    /// By the mode, or by USE if it does not close by itself.
    is_held_open: bool,
    open_until: Tick,
    /// After turning back, it gets no cue before this tick.
    idle_until: Tick,
}

impl World {
    /// The movers and the smoke, now and in the recent past.
    pub fn level(&self) -> &LevelHistory {
        &self.level
    }

    /// Opens a mover and holds it open, or lets it close.
    pub fn hold_mover_open(&mut self, id: MoverId, is_open: bool) {
        if let Some(control) = self.mover_controls.get_mut(usize::from(id.0)) {
            control.is_held_open = is_open;
            control.open_until = Tick(0);
        }
    }

    pub(super) fn change_level(&mut self, change: LevelChange) {
        self.level.apply(self.now(), change);
        self.emit(Event::LevelChanged(change));
    }

    /// Hurts a player whom a mover has left no room. If it lives, the mover never made this tick's move.
    pub(super) fn crush(&mut self, victim: PlayerId, id: MoverId) {
        let damage = self.mover(id).data().crush_damage;
        if damage > 0 {
            self.emit(Event::Crushed(victim, id, damage));
            self.hurt(victim, damage, None);
        }
        let last_free = self.tick() - 1;
        let has_turned = self.level.last_cue(id).is_some_and(|cue| cue.at == last_free && self.has_cued(id));
        if self.feet_of(victim).is_some() && !has_turned {
            self.turn_back(id, last_free);
        }
    }

    /// `users` have just pressed USE.
    pub(super) fn run_movers(&mut self, users: PlayerSet) {
        if self.mover_controls.is_empty() {
            return;
        }
        for user in users.iter() {
            self.use_mover(user);
        }
        let now = self.tick();
        let cue_at = now + self.lead_ticks();
        let about_to_crush = self.forecast_crushes();
        for id in (0..self.mover_controls.len() as u8).map(MoverId) {
            if self.is_approached(id) {
                self.open_for_a_while(id);
            }
            if self.level.last_cue(id).is_some_and(|cue| cue.at > now) {
                continue;
            }
            let control = self.mover_controls[usize::from(id.0)];
            let is_wanted_open = control.is_held_open || cue_at < control.open_until;
            let is_wrong_way = self.level.progress(id, cue_at.end()).is_opening != is_wanted_open;
            if about_to_crush.contains(&id) {
                self.turn_back(id, cue_at);
            } else if is_wrong_way && self.mover(id).start() != MoverStart::Loop && now >= control.idle_until {
                self.reverse(id, cue_at);
            }
        }
    }

    fn mover(&self, id: MoverId) -> &Mover {
        &self.content.level().movers()[usize::from(id.0)]
    }

    fn has_cued(&self, id: MoverId) -> bool {
        let is_its_cue =
            |event: &Event| matches!(event, Event::LevelChanged(LevelChange::Mover(cue)) if cue.mover == id);
        self.frame.events.iter().any(is_its_cue)
    }

    fn lead_ticks(&self) -> u64 {
        let rules = self.content.rules();
        ((rules.rewind_cap() / MOMENTS_PER_TICK) as u64 + 1).min(rules.tick_rate.ticks_in(MAX_LEAD_S))
    }

    /// Sends a mover the other way from the end of tick `at`.
    fn reverse(&mut self, id: MoverId, at: Tick) {
        let progress = self.level.progress(id, at.end());
        let cue = MoverCue::new(id, at, !progress.is_opening, (progress.moments / MOMENTS_PER_TICK) as u32);
        self.change_level(LevelChange::Mover(cue));
    }

    fn turn_back(&mut self, id: MoverId, at: Tick) {
        let retry = self.content.rules().tick_rate.ticks_in(self.mover(id).data().wait_s.at_least(LEAST_RETRY_S));
        self.mover_controls[usize::from(id.0)].idle_until = at + retry;
        self.reverse(id, at);
    }

    /// Has a mover open, and stay so for its wait.
    fn open_for_a_while(&mut self, id: MoverId) {
        let start = self.tick() + self.lead_ticks();
        let progress = self.level.progress(id, start.end());
        let travel = ((progress.whole - progress.moments) / MOMENTS_PER_TICK) as u64;
        let wait = self.content.rules().tick_rate.ticks_in(self.mover(id).data().wait_s);
        self.mover_controls[usize::from(id.0)].open_until = start + travel + wait + 1;
    }

    /// A door opens for whoever comes near. A platform waits until somebody stands on it, at its start.
    fn is_approached(&self, id: MoverId) -> bool {
        let mover = self.mover(id);
        if mover.start() != MoverStart::Near {
            return false;
        }
        let mut bodies = self.players().filter_map(|player| Some(&player.life.as_ref()?.state.body));
        if mover.is_platform() {
            return self.level.progress(id, self.tick().end()).moments == 0
                && bodies.any(|body| body.mover == Some(id));
        }
        let (least, most) = mover.shape().bounds();
        bodies.any(|body| {
            let waist = body.feet + Vec3::UP * (body.height() / 2.0);
            let gap = waist - waist.max(least).min(most);
            gap.flat().length() <= mover.data().near_m && gap.y.abs() <= NEAR_HEIGHT_M
        })
    }

    /// Judges a press of USE against the movers that the player was shown.
    fn use_mover(&mut self, user: PlayerId) {
        let Some(player) = self.player(user) else { return };
        let Some(state) = player.life.as_ref().map(|life| &life.state) else { return };
        let view = self.rewind_time(self.tick().end(), player.command.view);
        let direction = state.facing(state.look).angles().direction();
        let Some(shown) = self.level.at(view.moment()).usable_mover(state.body.eye(), direction) else { return };
        if shown.mover.data().wait_s == 0.0 {
            self.hold_mover_open(shown.id, !shown.is_opening);
        } else {
            self.open_for_a_while(shown.id);
        }
    }

    /// The harmless movers that would catch a player before a later cue could stop them, whether it goes on or stops.
    fn forecast_crushes(&mut self) -> Vec<MoverId> {
        let now = self.tick();
        let rate = self.content.rules().tick_rate;
        let period = rate.ticks_in(FORECAST_PERIOD_S);
        let mut crushers = Vec::new();
        if !now.0.is_multiple_of(period) {
            return crushers;
        }
        let stride = rate.ticks_in(FORECAST_STEP_S);
        let horizon = now + self.lead_ticks() + period + stride;
        let scenery = Scenery { content: &self.content, poses: &self.history, level: &self.level };
        let movers = scenery.content.level().movers();
        for player in self.players.iter_mut().flatten() {
            let Some(life) = player.life.filter(|life| is_in_a_movers_way(scenery, &life.state.body, [now, horizon]))
            else {
                continue;
            };
            let stopped = Command {
                forward: 0,
                right: 0,
                buttons: player.command.buttons.with(Buttons::JUMP, false),
                ..player.command
            };
            for command in [player.command, stopped] {
                let mut state = life.state;
                for from in (now.0..horizon.0).step_by(stride as usize).map(Tick) {
                    let (body, crusher) = player.actor.moved(scenery, &state, [from, from + stride], &command);
                    state.body = body;
                    crushers.extend(crusher.filter(|id| movers[usize::from(id.0)].data().crush_damage == 0));
                }
            }
        }
        crushers
    }
}

/// Whether a body could get into the way of a mover that moves between two ticks.
fn is_in_a_movers_way(scenery: Scenery, body: &Body, [from, to]: [Tick; 2]) -> bool {
    let seconds = to.since(from) as f32 * scenery.level.rate().tick_s();
    let rules = &scenery.content.rules().movement;
    let margin = Vec3::splat(rules.radius_m + body.velocity.length().at_least(rules.run_mps) * seconds);
    let space = (body.feet - margin, body.feet + margin + Vec3::UP * body.height());
    let mut near = scenery.level.at(to.end()).movers_where(|mover| boxes_meet(mover.swept_bounds(), space));
    near.any(|shown| scenery.level.progress(shown.id, from.end()) != scenery.level.progress(shown.id, to.end()))
}
