//! The invariant that nobody gains by dropping out.

use std::collections::BTreeMap;

use boresight_replay::{Effect, Entrant, Event, Frame, Phase, PlayerId, Tick};
use boresight_server::content::Rules;

use super::violation::Violation;

#[derive(Debug)]
struct Presence {
    entrant: Entrant,
    is_alive: bool,
    is_wounded: bool,
}

/// Follows each player through a match's events.
#[derive(Debug)]
pub struct DropOutInvariants {
    respawn_ticks: u64,
    present: BTreeMap<PlayerId, Presence>,
    /// By identity, the first tick in which a player who has died or left may spawn.
    earliest_spawns: BTreeMap<String, Tick>,
    phase: Option<Phase>,
    /// When everybody last had to spawn anew.
    fresh_start: Tick,
}

impl DropOutInvariants {
    pub fn new(rules: &Rules) -> Self {
        Self {
            respawn_ticks: rules.tick_rate.ticks_in(rules.respawn_s),
            present: BTreeMap::new(),
            earliest_spawns: BTreeMap::new(),
            phase: None,
            fresh_start: Tick(0),
        }
    }

    pub fn check(&mut self, frame: &Frame) -> Result<(), Violation> {
        for event in &frame.events {
            match *event {
                Event::Joined(ref entrant) => {
                    let presence = Presence { entrant: entrant.clone(), is_alive: false, is_wounded: false };
                    self.present.insert(entrant.player, presence);
                }
                Event::Hit(hit) => {
                    if let Some(victim) = self.present.get_mut(&hit.victim) {
                        victim.is_wounded |= hit.damage > 0;
                    }
                }
                Event::Kill(kill) => self.end_life(kill.victim, frame.tick),
                Event::Left(player) => self.check_leave(player, frame.tick)?,
                Event::Spawned(player) => self.check_spawn(player, frame.tick)?,
                Event::Phase(phase) => self.begin_phase(phase, frame.tick),
                Event::Effect(ref applied) => self.follow_effect(&applied.effect),
                _ => {}
            }
        }
        Ok(())
    }

    /// A mode may heal, and may spawn whom it likes. Only a spawn that comes by itself has to wait.
    fn follow_effect(&mut self, effect: &Effect) {
        let (players, is_spawn): (Vec<_>, _) = match *effect {
            Effect::Spawn(player, _) => (vec![player], true),
            Effect::SetHealth(player, _) | Effect::Despawn(player) => (vec![player], false),
            Effect::ClearLevel => (self.present.keys().copied().collect(), false),
            _ => return,
        };
        for player in players {
            let Some(presence) = self.present.get_mut(&player) else { continue };
            presence.is_wounded = false;
            if is_spawn {
                self.earliest_spawns.remove(&presence.entrant.identity);
            }
        }
    }

    fn end_life(&mut self, player: PlayerId, tick: Tick) {
        if let Some(presence) = self.present.get_mut(&player).filter(|presence| presence.is_alive) {
            presence.is_alive = false;
            presence.is_wounded = false;
            // A leave happens between two ticks, so its delay counts from the one before.
            self.earliest_spawns.insert(presence.entrant.identity.clone(), tick - 1 + self.respawn_ticks);
        }
    }

    fn check_leave(&mut self, player: PlayerId, tick: Tick) -> Result<(), Violation> {
        if let Some(presence) = self.present.get(&player).filter(|presence| presence.is_wounded) {
            return Err(Violation::EscapedDeath { name: presence.entrant.name.clone() });
        }
        self.end_life(player, tick);
        self.present.remove(&player);
        Ok(())
    }

    fn check_spawn(&mut self, player: PlayerId, tick: Tick) -> Result<(), Violation> {
        let Some(presence) = self.present.get_mut(&player) else { return Ok(()) };
        presence.is_alive = true;
        let is_in_round = matches!(self.phase, Some(Phase::Round(_) | Phase::RoundOver(..)));
        let is_waiting = self.earliest_spawns.get(&presence.entrant.identity).is_some_and(|&earliest| tick < earliest);
        if tick != self.fresh_start + 1 && (is_in_round || is_waiting) {
            return Err(Violation::SpawnedEarly { name: presence.entrant.name.clone() });
        }
        Ok(())
    }

    fn begin_phase(&mut self, phase: Phase, tick: Tick) {
        self.phase = Some(phase);
        if phase.is_fresh_start() {
            self.fresh_start = tick;
            self.earliest_spawns.clear();
            for presence in self.present.values_mut() {
                presence.is_alive = false;
                presence.is_wounded = false;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use boresight_replay::{BodyPart, Hit, Kill, WeaponId};

    use super::*;

    /// What is found in a match of one player who spawns in tick 10 and then has these events, each in its tick.
    fn violation(events: Vec<(u64, Event)>) -> Option<Violation> {
        let mut invariants = DropOutInvariants::new(&Rules::default());
        let opening = [(9, Event::Joined(Entrant::default())), (10, Event::Spawned(PlayerId(0)))];
        opening.into_iter().chain(events).find_map(|(tick, event)| {
            let mut frame = Frame::default();
            frame.tick = Tick(tick);
            frame.events.push(event);
            invariants.check(&frame).err()
        })
    }

    #[test]
    fn each_invariant_can_fail() {
        let player = PlayerId(0);
        let mut hit = Hit::new(PlayerId(1), 0, WeaponId(0), player, BodyPart::Leg);
        hit.damage = 1;
        let wound = (11, Event::Hit(hit));
        let leave = (12, Event::Left(player));
        let back_at =
            |tick| vec![leave.clone(), (13, Event::Joined(Entrant::default())), (tick, Event::Spawned(player))];

        assert_eq!(
            violation(vec![wound.clone(), (12, Event::Kill(Kill::new(player, None, None))), leave.clone()]),
            None
        );
        assert!(matches!(violation(vec![wound, leave.clone()]), Some(Violation::EscapedDeath { .. })));
        assert_eq!(violation(back_at(500)), None);
        assert!(matches!(violation(back_at(14)), Some(Violation::SpawnedEarly { .. })));
    }
}
