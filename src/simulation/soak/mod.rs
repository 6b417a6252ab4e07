//! A match in which networks, misbehaving clients and the faults of the host are all drawn from one seed.

mod control;
mod drop_outs;
mod recording;
mod tick_invariants;
mod upsets;
mod violation;
mod visitor;

use std::collections::BTreeMap;
use std::time::Duration;

use boresight_client::{Conditions, Mode};
use boresight_client_sim::bot::Spec;
use boresight_replay::{PlayerSet, Tick};
use boresight_server::host::Venue;
use boresight_shared::rng::{Draws, Seed};

use self::control::ControlRecord;
use self::drop_outs::DropOutInvariants;
use self::recording::{MatchEnd, Recording};
use self::tick_invariants::TickInvariants;
use self::upsets::Returner;
pub use self::violation::Violation;
use self::visitor::Visitor;
use super::Simulation;

const MOST_PRESENT: usize = 12;
const CLIENT_UPSETS_PER_S: f32 = 2.0;
const HOST_UPSETS_PER_S: f32 = 0.1;
/// Every link is healed at the end, and clients get this long to recover.
const RECOVERY: Duration = Duration::from_secs(4);

/// The first invariant that did not hold.
#[derive(Debug, thiserror::Error)]
#[error("tick {}: {violation}", tick.0)]
pub struct Failure {
    /// When that was found.
    pub tick: Tick,
    /// Which it is.
    pub violation: Violation,
    /// The replay of the match in which it happened, as far as it was written.
    pub replay: Vec<u8>,
}

struct Soak<'a> {
    venue: &'a Venue,
    seed: Seed,
    draws: Draws,
    simulation: Simulation<Visitor>,
    /// One for each of the simulation's participants.
    controls: Vec<ControlRecord>,
    returners: Vec<Returner>,
    newcomers: u32,
    /// The honest players so far, by identity.
    honest: BTreeMap<String, Spec>,
    recording: Recording,
    tick_invariants: TickInvariants,
    drop_out_invariants: DropOutInvariants,
}

/// Plays the match with this seed, verifies its replay, and checks that for cheats.
///
/// # Errors
/// If an invariant does not hold.
pub fn play(venue: &Venue, seed: u64, duration: Duration) -> Result<(), Failure> {
    let mut soak = Soak::new(venue, seed);
    let played = soak.play(duration).and_then(|()| soak.recording.check(MatchEnd::Limit, &soak.honest));
    let tick = soak.simulation.host.tick();
    played.map_err(|violation| Failure { tick, violation, replay: soak.recording.into_file() })
}

impl<'a> Soak<'a> {
    fn new(venue: &'a Venue, seed: u64) -> Self {
        let simulation = Simulation::new(venue, seed);
        let seed = Seed::from_number(seed);
        Self {
            venue,
            seed,
            draws: seed.derive(0).stream(),
            controls: Vec::new(),
            returners: Vec::new(),
            newcomers: 0,
            honest: BTreeMap::new(),
            recording: Recording::new(simulation.host.header()),
            tick_invariants: TickInvariants::new(venue.content().clone()),
            drop_out_invariants: DropOutInvariants::new(venue.content().rules()),
            simulation,
        }
    }

    fn play(&mut self, duration: Duration) -> Result<(), Violation> {
        for _ in 0..MOST_PRESENT / 2 {
            self.add_newcomer();
        }
        let tick_s = self.venue.content().rules().tick_rate.tick_s();
        for _ in 0..self.simulation.ticks_in(duration) {
            let now_us = self.simulation.now_us();
            while let Some(due) = self.returners.iter().position(|returner| returner.at_us <= now_us) {
                let returner = self.returners.swap_remove(due);
                self.connect(returner);
            }
            if self.draws.chance(CLIENT_UPSETS_PER_S * tick_s) {
                self.upset_a_client();
            }
            if self.draws.chance(HOST_UPSETS_PER_S * tick_s) {
                self.upset_the_host()?;
            }
            self.step()?;
        }
        self.recover()
    }

    fn step(&mut self) -> Result<(), Violation> {
        let honest = self.simulation.participants.iter().filter(|visitor| visitor.pilot.is_honest());
        let honest_slots: PlayerSet = honest.filter_map(|visitor| visitor.slot).collect();
        let was_over = self.simulation.host.is_over();
        self.simulation.step();

        let frame = self.simulation.host.world().frame();
        self.recording.push(frame);
        self.tick_invariants.check(frame, honest_slots)?;
        self.drop_out_invariants.check(frame)?;
        for (control, visitor) in self.controls.iter_mut().zip(&self.simulation.participants) {
            if visitor.pilot.is_honest() && !visitor.is_gone {
                control.check(visitor, frame, self.simulation.now_us())?;
            }
        }
        if self.simulation.host.is_over() && !was_over {
            self.check_ending()?;
            return self.begin_next_match(MatchEnd::Limit);
        }
        Ok(())
    }

    /// No mode fails. Only a team's own rounds and kills end a match of teams, whatever its players bring along from the other.
    fn check_ending(&self) -> Result<(), Violation> {
        let rules = self.venue.content().rules();
        let scoreboard = self.simulation.host.game().scoreboard();
        if let Some(error) = self.simulation.host.mode_error() {
            return Err(Violation::ModeFailed(error.clone()));
        }
        let has_limit = rules.mode != Mode::TeamDeathmatch
            || rules.mode_name().is_some()
            || rules.time_limit_s > 0.0
            || scoreboard.standing.team_rounds.contains(&rules.phases.rounds_to_win) && rules.phases.rounds_to_win > 0
            || scoreboard.team_kills.iter().any(|&kills| rules.score_limit > 0 && kills >= rules.score_limit);
        if has_limit { Ok(()) } else { Err(Violation::EndedEarly) }
    }

    /// Checks the replay so far, and has everybody connect to a new match.
    fn begin_next_match(&mut self, end: MatchEnd) -> Result<(), Violation> {
        self.recording.check(end, &self.honest)?;
        for index in self.present() {
            self.plan_return(index, None);
        }
        let now_us = self.simulation.now_us();
        let mut next = Self::new(self.venue, self.draws.bits().into());
        next.newcomers = self.newcomers;
        next.returners = std::mem::take(&mut self.returners);
        for returner in &mut next.returners {
            // The new match's time starts from zero.
            returner.at_us -= now_us;
        }
        *self = next;
        Ok(())
    }

    /// On healed links, every honest client plays again, and slots come back when clients leave.
    fn recover(&mut self) -> Result<(), Violation> {
        self.returners.clear();
        for (visitor, control) in self.simulation.participants.iter_mut().zip(&mut self.controls) {
            visitor.set_link(Conditions::default());
            control.note_upset(0);
        }
        for _ in 0..self.simulation.ticks_in(RECOVERY) {
            self.step()?;
        }
        let now_us = self.simulation.now_us();
        for (visitor, control) in self.simulation.participants.iter().zip(&self.controls) {
            let has_recovered = visitor.error.is_none() && (visitor.is_gone || control.has_control(now_us));
            if visitor.pilot.is_honest() && !has_recovered {
                let name = visitor.pilot.bot.spec().name.clone();
                return Err(Violation::NotRecovered { name, error: visitor.error.clone() });
            }
        }
        for index in self.present() {
            self.simulation.remove(index);
        }
        match self.simulation.host.client_count() {
            0 => Ok(()),
            leaked => Err(Violation::SlotsLeaked(leaked)),
        }
    }

    /// The places in the simulation's participants of those who have not gone.
    fn present(&self) -> Vec<usize> {
        let visitors = self.simulation.participants.iter().enumerate();
        visitors.filter(|(_, visitor)| !visitor.is_gone).map(|(index, _)| index).collect()
    }
}
