//! Turns a replay's frames into each player's samples: the raw look against the poses that the player was shown.
//!
//! It uses only what the replay recorded, never the simulation or today's weapon files.

use boresight_replay::{Entrant, Event, Frame, Header, History, PlayerId, PlayerSet, Shot, Tick};
use boresight_shared::level::LevelHistory;
use boresight_shared::math::Limit;
use boresight_shared::rules::Rules;

use crate::line_of_sight::{LineOfSight, SampleContext, Viewpoint, slot_of};
use crate::sample::{self, Flight, Sample, Target};

/// Every value of a [`PlayerId`], since a file may hold any.
pub(crate) const SLOTS: usize = 256;
/// A game has turned its player by the time that its view is this far past a spawn.
const SPAWN_TURN_S: f32 = 0.1;
/// A game's own footsteps carry at least this far, whatever the rules say.
const LEAST_EARSHOT_M: f32 = 6.0;

#[derive(Debug)]
struct SampledPlayer {
    entrant: Entrant,
    line_of_sight: LineOfSight,
    segment: u32,
    was_guessed: bool,
    spawned_at: Tick,
}

/// Follows one replay.
#[derive(Debug)]
pub struct Sampler {
    header: Header,
    history: History,
    players: Vec<Option<SampledPlayer>>,
    fired_s: Vec<f64>,
    level: LevelHistory,
    earshot_m: f32,
}

impl Sampler {
    /// Starts at the beginning of the replay with this header.
    pub fn new(header: &Header) -> Self {
        let footsteps_m = Rules::from_toml(&header.rules).map_or(0.0, |rules| rules.movement.footsteps_m);
        Self {
            header: header.clone(),
            history: History::default(),
            players: (0..SLOTS).map(|_| None).collect(),
            fired_s: vec![f64::MIN; SLOTS],
            level: LevelHistory::new(header.level.clone(), header.tick_rate),
            earshot_m: footsteps_m.at_least(LEAST_EARSHOT_M),
        }
    }

    /// The poses of the last ticks.
    pub(crate) fn history(&self) -> &History {
        &self.history
    }

    /// Who holds a slot, or last held it.
    pub(crate) fn entrant(&self, player: PlayerId) -> Option<&Entrant> {
        self.players[player.index()].as_ref().map(|sampled| &sampled.entrant)
    }

    /// Whom one of its samples' targets stands for.
    pub(crate) fn entrant_of(&self, target: &Target) -> Option<&Entrant> {
        self.entrant(slot_of(target))
    }

    /// The movers and the smoke.
    pub(crate) fn level(&self) -> &LevelHistory {
        &self.level
    }

    /// Takes the next frame. Each shot gives a sample at its own moment, and each living player one at the tick's end.
    pub fn push(&mut self, frame: &Frame, mut emit: impl FnMut(&Entrant, &Sample, Option<&Shot>)) {
        self.history.record(frame.tick, &frame.poses);
        let end_s = self.header.seconds_at(frame.tick.end());
        let hitters = self.follow_events(frame, end_s);
        let context = SampleContext {
            header: &self.header,
            history: &self.history,
            fired_s: &self.fired_s,
            level: &self.level,
            earshot_m: self.earshot_m,
        };

        for event in &frame.events {
            let Event::Shot(shot) = event else { continue };
            let Some(sampled) = &mut self.players[shot.shooter.index()] else { continue };
            if shot.aim().size().is_finite() && shot.origin.is_finite() {
                let time_s = self.header.seconds_at(shot.moment);
                let victim = shot.pellets.iter().find_map(|pellet| pellet.victim).map(|(victim, _)| victim);
                let viewpoint = Viewpoint { time_s, eye: shot.origin, look: shot.look, view: shot.view, victim };
                let mut sample = sampled.sample(&context, viewpoint);
                sample.shot = Some(sample::Shot {
                    // How loosely people aim this game's projectiles is not known, so none gets a wider allowance.
                    flight: Flight::Direct,
                    offset: shot.pattern + shot.random + shot.flinch,
                    random_kick: Some(shot.random_kick),
                });
                emit(&sampled.entrant, &sample, Some(shot));
            }
        }
        for applied in &frame.commands {
            let Some(sampled) = &mut self.players[applied.player.index()] else { continue };
            // One lost command is bridged. After more, the look's jump says nothing about the hand.
            let was_guessed = std::mem::replace(&mut sampled.was_guessed, applied.guessed);
            sampled.segment = sampled.segment.wrapping_add(u32::from(was_guessed && applied.guessed));
            if let Some(pose) = frame.poses.shown(applied.player).filter(|_| !applied.guessed) {
                let look = applied.command.look.angles();
                let view = applied.command.view;
                let sample =
                    sampled.sample(&context, Viewpoint { time_s: end_s, eye: pose.eye(), look, view, victim: None });
                emit(&sampled.entrant, &Sample { hit: hitters.contains(applied.player), ..sample }, None);
            }
        }
    }

    /// Gives the players who hurt someone else.
    fn follow_events(&mut self, frame: &Frame, now_s: f64) -> PlayerSet {
        let mut hitters = PlayerSet::EMPTY;
        for event in &frame.events {
            match event {
                Event::Joined(entrant) => {
                    let line_of_sight = LineOfSight::new(entrant.player, entrant.team);
                    let sampled = SampledPlayer {
                        entrant: entrant.clone(),
                        line_of_sight,
                        segment: 0,
                        was_guessed: false,
                        spawned_at: frame.tick,
                    };
                    self.players[entrant.player.index()] = Some(sampled);
                }
                Event::Spawned(player) => {
                    if let Some(sampled) = &mut self.players[player.index()] {
                        sampled.segment = sampled.segment.wrapping_add(1);
                        sampled.spawned_at = frame.tick;
                    }
                }
                Event::LevelChanged(change) => self.level.apply(frame.tick, *change),
                Event::Shot(shot) => self.fired_s[shot.shooter.index()] = now_s,
                Event::Hit(hit) if hit.victim != hit.shooter => hitters.insert(hit.shooter),
                _ => {}
            }
        }
        for link in &frame.links {
            if let Some(sampled) = &mut self.players[link.player.index()] {
                sampled.line_of_sight.note_sent(frame.tick, link.sent);
            }
        }
        hitters
    }
}

impl SampledPlayer {
    fn sample(&mut self, context: &SampleContext, viewpoint: Viewpoint) -> Sample {
        // A game turns its player along the spawn point when it learns of the spawn. That jump is not the hand's.
        if viewpoint.view.from.since(self.spawned_at) <= context.header.tick_rate.ticks_in(SPAWN_TURN_S) as i64 {
            self.segment = self.segment.wrapping_add(1);
        }
        let (target, unseen) = self.line_of_sight.targets(context, viewpoint);
        Sample {
            time_s: viewpoint.time_s,
            segment: self.segment,
            look: viewpoint.look,
            target,
            unseen,
            shot: None,
            hit: false,
        }
    }
}
