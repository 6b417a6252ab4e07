//! Wounds, deaths and the score.

use boresight_replay::{Event, Hit, Kill};
use boresight_shared::content::WeaponId;
use boresight_shared::ids::{BodyPart, PlayerId, Team};
use boresight_shared::math::{Angles, Vec3};
use boresight_shared::player::Flinch;
use boresight_shared::rng::Purpose;
use boresight_shared::weapon::Weapon;

use super::Match;

/// The most hits that can wait for the victim's view to reach them. More do not push it.
const MAX_WAITING_FLINCHES: usize = 32;

/// The shot that damage comes from.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    pub shooter: PlayerId,
    pub team: Option<Team>,
    pub shot: u32,
    pub weapon: WeaponId,
    pub origin: Vec3,
}

/// What is left of `damage` after some thin faces.
pub fn through_cover(weapon: &Weapon, damage: f32, faces_passed: u8) -> f32 {
    (0..faces_passed).fold(damage, |damage, _| damage * weapon.cover().damage_kept)
}

impl Match {
    pub(super) fn wound(&mut self, source: &Source, victim: PlayerId, part: BodyPart, damage: f32) {
        let mut flinch = self.flinch_from(source);
        let Some(seat) = self.seat_mut(victim) else { return };
        let Some(life) = &mut seat.life else { return };
        let damage = (damage + 0.5) as u16;
        life.health = life.health.saturating_sub(damage);
        let is_fatal = life.health == 0;
        if seat.flinches.len() >= MAX_WAITING_FLINCHES {
            flinch.push = [0; 2];
        } else if flinch.push != [0; 2] {
            seat.flinches.push(flinch);
        }
        let Source { shooter, shot, weapon, origin, .. } = *source;
        let mut hit = Hit::new(shooter, shot, weapon, victim, part);
        hit.damage = damage;
        hit.push = flinch.push;
        hit.source = origin;
        self.frame.events.push(Event::Hit(hit));
        let tick = self.tick();
        if let Some(seat) = self.seat_mut(shooter) {
            seat.actor.hits.note(tick, victim);
        }
        if is_fatal {
            self.kill(victim, Some(source));
        }
    }

    fn flinch_from(&self, source: &Source) -> Flinch {
        let strength_deg = self.content.weapon(source.weapon).map_or(0.0, |weapon| weapon.flinch_deg());
        let mut draws = self.seed.draws(source.shooter, source.shot, Purpose::Flinch);
        Flinch::new(self.tick(), Angles::new(draws.between(-0.5, 0.5), draws.between(0.5, 1.0)) * strength_deg)
    }

    /// Only an enemy's death scores.
    pub(super) fn kill(&mut self, victim: PlayerId, source: Option<&Source>) {
        let rules = self.content.rules();
        let respawn_at = self.tick() + rules.tick_rate.ticks_in(rules.respawn_s).max(1);
        let Some(seat) = self.seat_mut(victim) else { return };
        seat.life = None;
        seat.respawn_at = respawn_at;
        seat.deaths += 1;
        seat.flinches.clear();
        let victim_team = seat.entrant.team;
        self.frame.events.push(Event::Kill(Kill::new(victim, source.map(|source| (source.shooter, source.weapon)))));
        let scores =
            |source: &&Source| source.shooter != victim && (source.team.is_none() || source.team != victim_team);
        let Some(source) = source.filter(scores) else { return };
        if let Some(killer) = self.seat_mut(source.shooter) {
            killer.kills += 1;
        }
        if let Some(team) = source.team {
            self.team_kills[team as usize] += 1;
        }
    }
}
