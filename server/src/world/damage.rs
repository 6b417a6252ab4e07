//! Wounds and deaths.

use boresight_shared::content::WeaponId;
use boresight_shared::frame::{Event, Hit, Kill};
use boresight_shared::ids::{BodyPart, PlayerId, Team, are_enemies};
use boresight_shared::math::{Angles, Vec3};
use boresight_shared::player::Flinch;
use boresight_shared::rng::Purpose;
use boresight_shared::weapon::Weapon;

use super::World;

/// The most hits that can wait for the victim's view to reach them. More do not push it.
const MAX_WAITING_FLINCHES: usize = 32;

/// Decides how much health a wound takes. The world asks at once, since later shots pass through the dead.
pub type DamageRule<'a> = dyn FnMut(&mut World, &Wound) -> f32 + 'a;

/// The shot that damage comes from.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DamageSource {
    /// Who fired.
    pub shooter: PlayerId,
    /// The shooter's team.
    pub team: Option<Team>,
    /// The number of the shot.
    pub shot: u32,
    /// What fired it.
    pub weapon: WeaponId,
    /// The shooter's eye, or the centre of the blast.
    pub origin: Vec3,
}

/// A hit that is about to take health.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Wound {
    /// Where it comes from.
    pub source: DamageSource,
    /// Who is hit.
    pub victim: PlayerId,
    /// Where. A blast counts as the torso.
    pub part: BodyPart,
    /// What the weapon deals there, at that range and through that cover.
    pub damage: f32,
}

/// What `weapon` deals to `part` at this distance, after passing some thin faces.
pub fn weapon_damage(weapon: &Weapon, distance_m: f32, part: BodyPart, faces_passed: u8) -> f32 {
    (0..faces_passed).fold(weapon.damage_at(distance_m, part), |damage, _| damage * weapon.cover().damage_kept)
}

impl World {
    pub(super) fn apply_wound(&mut self, wound: &Wound, damage_rule: &mut DamageRule) {
        let Wound { source, victim, part, .. } = *wound;
        // One blast or shot can wound several, and the mode may have removed this one in answer to another.
        if self.feet_of(victim).is_none() {
            return;
        }
        let damage = (damage_rule(self, wound) + 0.5) as u16;
        let mut flinch = self.flinch_from(&source);
        let Some(player) = self.player_mut(victim) else { return };
        let Some(life) = &mut player.life else { return };
        life.health = life.health.saturating_sub(damage);
        if source.shooter != victim && are_enemies(source.team, player.entrant.team) {
            life.last_attacker = Some((source.shooter, source.weapon));
        }
        let is_fatal = life.health == 0;
        if player.flinches.len() >= MAX_WAITING_FLINCHES {
            flinch.push = [0; 2];
        } else if flinch.push != [0; 2] {
            player.flinches.push(flinch);
        }

        let mut hit = Hit::new(source.shooter, source.shot, source.weapon, victim, part);
        hit.damage = damage;
        hit.push = flinch.push;
        hit.source = source.origin;
        self.emit(Event::Hit(hit));

        let tick = self.tick();
        if let Some(shooter) = self.player_mut(source.shooter) {
            shooter.actor.hits.note(tick, victim);
        }
        if is_fatal {
            self.kill(victim, Some((source.shooter, source.weapon)), Some(part));
        }
    }

    /// Takes health without a shot. If that kills, `attacker` gets the kill, with the weapon in its hand.
    pub fn hurt(&mut self, victim: PlayerId, damage: u16, attacker: Option<PlayerId>) {
        let by = attacker.and_then(|attacker| Some((attacker, self.weapon_in_hand(attacker)?)));
        let Some(life) = self.life_mut(victim) else { return };
        life.health = life.health.saturating_sub(damage);
        life.last_attacker = by.filter(|&(attacker, _)| attacker != victim).or(life.last_attacker);
        if life.health == 0 {
            self.kill(victim, by, None);
        }
    }

    /// The weapon that a player holds, held when it died, or will spawn with.
    pub fn weapon_in_hand(&self, id: PlayerId) -> Option<WeaponId> {
        let held =
            self.adjusted_state(id).and_then(|state| *state.kit.0.get(usize::from(state.weapon_state.slot()))?);
        held.or(self.player(id)?.entrant.kit.first().copied())
    }

    pub(super) fn kill(&mut self, victim: PlayerId, by: Option<(PlayerId, WeaponId)>, part: Option<BodyPart>) {
        self.remove_body(victim);
        self.emit(Event::Kill(Kill::new(victim, by, part)));
    }

    fn flinch_from(&self, source: &DamageSource) -> Flinch {
        let strength_deg = self.content.weapon(source.weapon).map_or(0.0, |weapon| weapon.flinch_deg());
        let mut draws = self.seeds.seed.draws(source.shooter, source.shot, Purpose::Flinch);
        Flinch::new(self.tick(), Angles::new(draws.between(-0.5, 0.5), draws.between(0.5, 1.0)) * strength_deg)
    }
}
