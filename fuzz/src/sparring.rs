//! The duel's mode: deathmatch, with a little of all that a mode can put on the wire and into a replay.

use std::time::Duration;

use boresight_server::content::{Vec3, WeaponId};
use boresight_server::mode::{
    Anchor, Audience, Effect, Entity, Game, GameEvent, GameMode, Goal, GoalAction, MenuItem, ModeError, Owner,
    Placement, Value,
};

const RESPAWN: Duration = Duration::from_millis(200);

#[derive(Debug)]
pub struct Sparring;

impl GameMode for Sparring {
    fn start(&mut self, game: &mut Game) -> Result<(), ModeError> {
        let ends = [(Vec3::new(-5.0, 0.0, 0.0), game.tick()), (Vec3::new(-1.0, 0.0, 0.0), game.tick() + 99)];
        let mut duck = Entity::new("duck", Placement::Moving(ends));
        duck.is_shootable = true;
        duck.use_s = Some(0.1);
        let duck = game.add_entity(duck)?;
        game.add_goal(Goal::new(Anchor::Entity(duck), GoalAction::Shoot))?;
        Ok(())
    }

    fn on_event(&mut self, game: &mut Game, event: &GameEvent) -> Result<(), ModeError> {
        let effects = match *event {
            GameEvent::Joined(player) => {
                vec![
                    Effect::Respawn(player, game.tick() - 1),
                    Effect::SetMenu(player, vec![MenuItem::new("Swap", "swap")]),
                ]
            }
            GameEvent::Killed(kill) => {
                let counts = [Effect::AddDeath(kill.victim), Effect::Respawn(kill.victim, game.tick_after(RESPAWN))];
                counts.into_iter().chain(kill.by.map(|(killer, _)| Effect::AddKill(killer))).collect()
            }
            GameEvent::Message(player, ref text) => vec![
                Effect::Equip(player, [3, 0, 1, 2].map(WeaponId).into()),
                Effect::SetVariable(
                    Owner::Player(player),
                    "said".into(),
                    Some((Value::Text(text.clone()), Audience::InSight)),
                ),
                Effect::Announce(Audience::All, text.clone()),
            ],
            _ => Vec::new(),
        };
        Ok(effects.into_iter().try_for_each(|effect| game.apply(effect))?)
    }
}
