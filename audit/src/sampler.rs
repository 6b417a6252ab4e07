//! Turns a replay's frames into each player's samples: the raw look against the poses that the player was shown.
//!
//! It uses only what the replay recorded, never the simulation or today's weapon files.

use boresight_replay::{Entrant, Event, Frame, Header, History, PlayerId, PlayerSet, Shot};

use crate::sample::{self, Flight, Sample};
use crate::sight::{Gaze, Sight, World};

/// Every value of a [`PlayerId`], since a file may hold any.
pub(crate) const SLOTS: usize = 256;

#[derive(Debug)]
struct Seat {
    entrant: Entrant,
    sight: Sight,
    segment: u32,
    was_guessed: bool,
}

/// Follows one replay.
#[derive(Debug)]
pub struct Sampler {
    header: Header,
    history: History,
    seats: Vec<Option<Seat>>,
    fired_s: Vec<f64>,
}

impl Sampler {
    /// Starts at the beginning of the replay with this header.
    pub fn new(header: &Header) -> Self {
        let seats = (0..SLOTS).map(|_| None).collect();
        Self { header: header.clone(), history: History::default(), seats, fired_s: vec![f64::MIN; SLOTS] }
    }

    /// The poses of the last ticks.
    pub(crate) fn history(&self) -> &History {
        &self.history
    }

    /// Who holds a slot, or last held it.
    pub(crate) fn entrant(&self, player: PlayerId) -> Option<&Entrant> {
        self.seats[player.index()].as_ref().map(|seat| &seat.entrant)
    }

    /// Takes the next frame. Each shot gives a sample at its own moment, and each living player one at the tick's end.
    pub fn push(&mut self, frame: &Frame, mut emit: impl FnMut(&Entrant, &Sample, Option<&Shot>)) {
        self.history.record(frame.tick, &frame.poses);
        let end_s = self.header.seconds_at(frame.tick.end());
        let hitters = self.follow_events(frame, end_s);
        let world = World { header: &self.header, history: &self.history, fired_s: &self.fired_s };

        for event in &frame.events {
            let Event::Shot(shot) = event else { continue };
            let Some(seat) = &mut self.seats[shot.shooter.index()] else { continue };
            if shot.aim().size().is_finite() && shot.origin.is_finite() {
                let time_s = self.header.seconds_at(shot.moment);
                let mut sample =
                    seat.sample(&world, Gaze { time_s, eye: shot.origin, look: shot.look, view: shot.view });
                sample.shot = Some(sample::Shot {
                    // How loosely people aim this game's projectiles is not known, so none gets a wider allowance.
                    flight: Flight::Direct,
                    offset: shot.pattern + shot.random + shot.flinch,
                    random_kick: Some(shot.random_kick),
                });
                emit(&seat.entrant, &sample, Some(shot));
            }
        }
        for applied in &frame.commands {
            let Some(seat) = &mut self.seats[applied.player.index()] else { continue };
            // One lost command is bridged. After more, the look's jump says nothing about the hand.
            let was_guessed = std::mem::replace(&mut seat.was_guessed, applied.guessed);
            seat.segment = seat.segment.wrapping_add(u32::from(was_guessed && applied.guessed));
            if let Some(pose) = frame.poses.get(applied.player).filter(|_| !applied.guessed) {
                let look = applied.command.look.angles();
                let view = applied.command.view;
                let sample = seat.sample(&world, Gaze { time_s: end_s, eye: pose.shown().eye(), look, view });
                emit(&seat.entrant, &Sample { hit: hitters.contains(applied.player), ..sample }, None);
            }
        }
    }

    /// Gives the players who hurt someone else.
    fn follow_events(&mut self, frame: &Frame, now_s: f64) -> PlayerSet {
        let mut hitters = PlayerSet::EMPTY;
        for event in &frame.events {
            match event {
                Event::Joined(entrant) => {
                    let sight = Sight::new(entrant.player, entrant.team);
                    let seat = Seat { entrant: entrant.clone(), sight, segment: 0, was_guessed: false };
                    self.seats[entrant.player.index()] = Some(seat);
                }
                Event::Spawned(player) => {
                    if let Some(seat) = &mut self.seats[player.index()] {
                        seat.segment = seat.segment.wrapping_add(1);
                    }
                }
                Event::Shot(shot) => self.fired_s[shot.shooter.index()] = now_s,
                Event::Hit(hit) if hit.victim != hit.shooter => hitters.insert(hit.shooter),
                _ => {}
            }
        }
        for link in &frame.links {
            if let Some(seat) = &mut self.seats[link.player.index()] {
                seat.sight.sent = link.sent;
            }
        }
        hitters
    }
}

impl Seat {
    fn sample(&mut self, world: &World, gaze: Gaze) -> Sample {
        let (target, unseen) = self.sight.targets(world, gaze);
        Sample { time_s: gaze.time_s, segment: self.segment, look: gaze.look, target, unseen, shot: None, hit: false }
    }
}
