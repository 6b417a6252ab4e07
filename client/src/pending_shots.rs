//! Predicted shots that await their verdicts, and the comparison of each with what the client saw.

use std::collections::VecDeque;

use boresight_shared::game::{EntityHistory, EntityId, nearest_shootable};
use boresight_shared::ids::{MAX_PLAYERS, PlayerId, Team};
use boresight_shared::math::Vec3;
use boresight_shared::player::Scenery;
use boresight_shared::pose::ShownPose;
use boresight_shared::protocol::events::Verdict;
use boresight_shared::shot::AimedShot;
use boresight_shared::time::{Tick, ViewTime};

use crate::event::{Agreement, FiredShot, JudgedShot};
use crate::snapshots::SnapshotBuffer;

/// A shot that has waited behind this many others stays unanswered.
const MAX_WAITING: usize = 512;

/// What a shot was fired into.
#[derive(Debug)]
pub struct Shown {
    players: Vec<(PlayerId, ShownPose)>,
    /// The entities that stop shots, each with its centre and radius.
    entities: Vec<(EntityId, Vec3, f32)>,
    /// The shooter's team then.
    team: Option<Team>,
}

impl Shown {
    pub fn at(time: ViewTime, team: Option<Team>, snapshots: &SnapshotBuffer, entities: &EntityHistory) -> Self {
        Self {
            players: snapshots.view(time).into_iter().flat_map(|view| view.iter()).collect(),
            entities: entities.shown(time.moment(), |_| None).filter_map(|shown| shown.target()).collect(),
            team,
        }
    }
}

#[derive(Debug)]
struct PendingShot {
    tick: Tick,
    shot: AimedShot,
    fired: FiredShot,
    shown: Shown,
    verdict: Option<Verdict>,
    /// Whether the weapon had a ray when it fired. It may be changed before the verdict comes.
    is_ray: bool,
}

#[derive(Debug)]
pub struct PendingShots {
    player: PlayerId,
    waiting: VecDeque<PendingShot>,
    /// By slot, when its player last died or left.
    ended_at: [Option<Tick>; MAX_PLAYERS],
}

impl PendingShots {
    pub fn new(player: PlayerId) -> Self {
        Self { player, waiting: VecDeque::new(), ended_at: [None; MAX_PLAYERS] }
    }

    pub fn add(&mut self, tick: Tick, shot: AimedShot, fired: FiredShot, is_ray: bool, shown: Shown) {
        if self.waiting.len() >= MAX_WAITING {
            self.waiting.pop_front();
        }
        self.waiting.push_back(PendingShot { tick, shot, fired, shown, verdict: None, is_ray });
    }

    /// Takes in the verdict on the next shot of `tick`.
    pub fn answer(&mut self, tick: Tick, verdict: Verdict) {
        if let Some(entry) = self.waiting.iter_mut().find(|entry| entry.tick == tick && entry.verdict.is_none()) {
            entry.verdict = Some(verdict);
        }
    }

    pub fn note_end(&mut self, player: PlayerId, tick: Tick) {
        self.ended_at[player.index()] = Some(tick);
    }

    /// Judges the oldest shot, if all reliable events up to its tick have come.
    pub fn judge(
        &mut self,
        events_complete_through: Tick,
        Scenery { content, level, .. }: Scenery,
        snapshots: &SnapshotBuffer,
    ) -> Option<JudgedShot> {
        let PendingShot { tick, shot, fired, shown, verdict, is_ray } =
            self.waiting.pop_front_if(|entry| entry.tick <= events_complete_through)?;
        let Shown { players: shown, entities, team } = shown;
        let weapon = content.weapon(shot.weapon)?;
        let targets = shown.iter().copied().filter(|(_, pose)| content.rules().friendly_fire || pose.is_enemy_of(team));
        let victim_along = |direction: Vec3| {
            let mut beam = shot.beam(weapon, direction)?;
            if let Some((distance_m, _)) = nearest_shootable(&beam, entities.iter().copied()) {
                beam.range_m = distance_m;
            }
            beam.cast(level.at(shot.view.moment()), content.skeleton(), targets.clone()).victim
        };
        let pellets =
            verdict.iter().flat_map(|verdict| (0..weapon.pellets()).map(move |pellet| (verdict.spread, pellet)));
        let directions: Vec<_> = pellets.clone().map(|(spread, pellet)| shot.direction(spread, pellet)).collect();
        let expected = pellets.flat_map(|(spread, pellet)| shot.sweep(weapon, spread, pellet)).find_map(victim_along);
        let victim = verdict.and_then(|verdict| verdict.victim);

        // A hit that kills ends a life in the shot's own tick, and is the very thing to compare.
        let ended_by = |player: PlayerId, last: Tick| {
            self.ended_at[player.index()].is_some_and(|at| shot.view.from < at && at <= last)
        };
        let has_died = ended_by(self.player, tick - 1)
            || expected
                .is_some_and(|(target, _)| ended_by(target, tick) && victim.is_none_or(|victim| victim.0 != target));
        let was_withheld = |(player, _): (PlayerId, _)| shown.iter().all(|(other, _)| *other != player);
        let agreement = match verdict {
            _ if !is_ray => Agreement::Projectile,
            _ if has_died => Agreement::Died,
            Some(verdict) if verdict.through_cover && victim.is_some_and(was_withheld) => Agreement::Withheld,
            Some(_) if expected == victim => Agreement::Agreed,
            _ => Agreement::Disagreed,
        };
        let moved_to = verdict
            .map(|verdict| shot.moment - i64::from(verdict.rewind))
            .filter(|&moment| moment != shot.view.moment());
        let rewound = moved_to
            .and_then(|moment| snapshots.view_near(moment))
            .map_or_else(|| shown.clone(), |view| view.iter().collect());
        Some(JudgedShot { shot: fired, directions, shown, rewound, expected, victim, agreement })
    }
}
