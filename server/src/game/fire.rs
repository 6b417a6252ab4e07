//! Turns the tick's shots into rays and projectiles, judged against what each shooter was shown.
//!
//! Rewinding only reads the history. No live player is ever moved.

use boresight_replay::{Event, Pellet};
use boresight_shared::hitscan::Trace;
use boresight_shared::ids::{BodyPart, PlayerId};
use boresight_shared::player::AimedShot;
use boresight_shared::spread::ShotSeed;
use boresight_shared::time::ViewTime;
use boresight_shared::weapon::Weapon;

use super::Match;
use super::damage::{Source, through_cover};

impl Match {
    /// Shots count in the order of their moments. One that left in the tick of its shooter's death still counts.
    pub(super) fn fire_shots(&mut self) {
        let mut shots = std::mem::take(&mut self.shots);
        shots.sort_by_key(|(_, shot)| shot.moment);
        for (shooter, shot) in shots.drain(..) {
            self.fire(shooter, AimedShot { view: self.rewind(&shot), ..shot });
        }
        self.shots = shots;
    }

    /// The view that a shot is judged against. The host has checked it already; this keeps the cap whatever comes.
    fn rewind(&self, shot: &AimedShot) -> ViewTime {
        let rules = self.content.rules();
        let latest = self.tick() - 1;
        let oldest = shot.moment - rules.rewind_cap();
        if !rules.netcode.lag_compensation || shot.view.to > latest {
            ViewTime::at(latest)
        } else if shot.view.moment() < oldest || self.history.view(shot.view).is_none() {
            ViewTime::showing(shot.view.moment().max(oldest).min(latest.end()))
        } else {
            shot.view
        }
    }

    fn fire(&mut self, shooter: PlayerId, shot: AimedShot) {
        let Some(seat) = self.seat(shooter) else {
            return;
        };
        let Some(weapon) = self.content.weapon(shot.weapon).cloned() else {
            return;
        };
        let number = shot.fired.number;
        let spread = ShotSeed::draw(&seat.spread_seed, shooter, number);
        let source =
            Source { shooter, team: seat.entrant.team, shot: number, weapon: shot.weapon, origin: shot.origin };
        let mut record = record_of(shooter, &shot, &weapon, spread);
        let mut wounds: Vec<(PlayerId, BodyPart, f32)> = Vec::new();
        for index in 0..weapon.pellets() {
            let mut pellet = Pellet::default();
            pellet.direction = shot.direction(spread, index);
            let trace = shot.beam(&weapon, pellet.direction).map(|beam| {
                let shown = self.history.view(shot.view).into_iter().flat_map(|view| view.iter());
                let targets = shown
                    .filter(|&(player, _)| player != shooter && self.can_be_hit(player, shot.view.from, source.team));
                beam.cast(self.content.level(), self.content.skeleton(), targets)
            });
            if let Some(Trace { distance_m, faces_passed, victim, .. }) = trace {
                pellet.distance_m = distance_m;
                pellet.faces_passed = faces_passed;
                pellet.victim = victim;
            }
            if let Some((victim, part)) = pellet.victim {
                let damage = through_cover(&weapon, weapon.damage_at(pellet.distance_m, part), pellet.faces_passed);
                match wounds.iter_mut().find(|wound| wound.0 == victim) {
                    Some(wound) => wound.2 += damage,
                    None => wounds.push((victim, part, damage)),
                }
            } else if trace.is_none_or(|trace| trace.wall.is_none()) {
                self.launch(source, &weapon, shot.view, &pellet);
            }
            record.pellets.push(pellet);
        }
        self.frame.events.push(Event::Shot(record));
        for (victim, part, damage) in wounds {
            self.wound(&source, victim, part, damage);
        }
    }
}

fn record_of(shooter: PlayerId, shot: &AimedShot, weapon: &Weapon, spread: ShotSeed) -> boresight_replay::Shot {
    let mut record = boresight_replay::Shot::default();
    let fired = shot.fired;
    record.shooter = shooter;
    record.number = fired.number;
    record.weapon = shot.weapon;
    record.moment = shot.moment;
    record.view = shot.view;
    record.origin = shot.origin;
    record.look = shot.look;
    record.pattern = fired.pattern;
    record.random = fired.random;
    record.flinch = fired.flinch;
    record.assist = shot.assist;
    record.random_kick = fired.random_kick;
    record.cone_deg = fired.cone_deg;
    record.spread_seed = spread.0;
    record.ray_range_m = weapon.ray_range_m();
    record.thin_faces = weapon.cover().surfaces;
    record
}
