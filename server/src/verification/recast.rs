//! Casts a replay's rays again against its recorded poses, which needs nothing of the simulation that made them.

use boresight_replay::{Effect, Event, Frame, Header, History, LevelHistory, Shot};
use boresight_shared::hitscan::Beam;
use boresight_shared::ids::MAX_PLAYERS;
use boresight_shared::time::Tick;

pub struct Recaster<'a> {
    header: &'a Header,
    history: History,
    level: LevelHistory,
    /// For each slot, the tick in which its present life began.
    alive_since: [Option<Tick>; MAX_PLAYERS],
}

impl<'a> Recaster<'a> {
    pub fn new(header: &'a Header) -> Self {
        let level = LevelHistory::new(header.level.clone(), header.tick_rate);
        Self { header, level, history: History::default(), alive_since: [None; MAX_PLAYERS] }
    }

    /// Goes through the next frame, and says whether each ray in it hits what was recorded.
    pub fn rays_hold(&mut self, frame: &Frame) -> bool {
        for event in &frame.events {
            match event {
                Event::Spawned(player) => self.alive_since[player.index()] = Some(frame.tick),
                Event::Left(player) => self.alive_since[player.index()] = None,
                Event::Kill(kill) => self.alive_since[kill.victim.index()] = None,
                Event::Shot(shot) if !self.holds(shot, frame) => return false,
                Event::LevelChanged(change) => self.level.apply(frame.tick, *change),
                Event::Effect(applied) => match applied.effect {
                    Effect::Despawn(player) => self.alive_since[player.index()] = None,
                    Effect::ClearLevel => self.alive_since.fill(None),
                    _ => {}
                },
                _ => {}
            }
        }
        self.history.record(frame.tick, &frame.poses);
        true
    }

    fn holds(&self, shot: &Shot, frame: &Frame) -> bool {
        let Some(range_m) = shot.ray_range_m else { return true };
        let team = self.history.at(frame.tick - 1).and_then(|poses| poses.get(shot.shooter)?.team);
        let targets = self.history.view(shot.view).into_iter().flat_map(|view| view.iter()).filter(|(player, pose)| {
            let lives_on = self.alive_since[player.index()].is_some_and(|since| since <= shot.view.from);
            *player != shot.shooter && lives_on && (self.header.friendly_fire || pose.is_enemy_of(team))
        });
        let has_hit_entity = frame.events.iter().any(
            |event| matches!(event, Event::EntityHit(hit) if hit.shooter == shot.shooter && hit.shot == shot.number),
        );
        shot.pellets.iter().all(|pellet| {
            // Entities have no poses, so a ray that one may have stopped is cast only as far as it came.
            let range_m = if has_hit_entity && pellet.victim.is_none() { pellet.distance_m } else { range_m };
            let beam = Beam { origin: shot.origin, direction: pellet.direction, range_m, thin_faces: shot.thin_faces };
            beam.cast(self.level.at(shot.view.moment()), &self.header.skeleton, targets.clone()).victim == pellet.victim
        })
    }
}
