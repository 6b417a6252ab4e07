//! One match of controller bots against mouse bots, and what each side achieved in it.

use std::time::Duration;

use boresight::simulation::Simulation;
use boresight_client::{Conditions, Device};
use boresight_client_sim::bot::{Bot, Spec};
use boresight_client_sim::human::Skill;
use boresight_replay::{Event, Kill, PlayerId};
use boresight_server::host::Venue;
use boresight_shared::rng::Seed;

/// Who plays.
pub struct Lineup {
    pub bots: u32,
    pub skill: Option<Skill>,
    pub weapon: Option<String>,
    pub seed: u64,
}

impl Lineup {
    /// The match with this number, about to begin. The two sides are alike in all but their device.
    pub fn start_match(&self, venue: &Venue, number: u32) -> Simulation<Bot> {
        let seed = Seed::from_number(self.seed).derive(number);
        let mut simulation = Simulation::new(venue, seed.stream().bits().into());
        let loadouts = &venue.content().rules().loadouts;
        for index in 0..self.bots {
            let pair = index / 2;
            let mut spec = Spec::numbered(index + 1, &seed);
            let twin = Spec::numbered(2 * pair + 1, &seed);
            spec.skill = self.skill.unwrap_or(twin.skill);
            spec.frame_rate = twin.frame_rate;
            spec.weapon =
                self.weapon.clone().or_else(|| Some(loadouts[(pair + number) as usize % loadouts.len()].name.clone()));
            // Teams are dealt in turn, so this changes ends from match to match.
            spec.device = if (index + number).is_multiple_of(2) { Device::Controller } else { Device::Mouse };
            simulation.add_bot(spec, Conditions::default());
        }
        simulation
    }
}

/// What one side did in one match.
#[derive(Clone, Copy, Debug, Default)]
pub struct SideStats {
    pub shots: u32,
    pub hits: u32,
    pub kills: u32,
    /// The kills of an enemy whom the killer was fighting, and the time from picking it out to its death.
    pub timed_kills: u32,
    pub killing_s: f64,
}

/// What is followed of one bot.
#[derive(Clone, Copy, Default)]
struct BotProgress {
    /// Its latest target, and since when.
    fight: Option<(PlayerId, i64)>,
    is_fighting: bool,
    /// A shotgun or a rocket can hurt several players with one shot.
    last_hit: Option<u32>,
}

/// Plays a match, and gives the statistics of the controllers and of the mice.
pub fn play(mut simulation: Simulation<Bot>, duration: Duration) -> [SideStats; 2] {
    let mut stats = [SideStats::default(); 2];
    let mut watches = vec![BotProgress::default(); simulation.participants.len()];
    for _ in 0..simulation.ticks_in(duration) {
        simulation.step();
        let world = simulation.host.world();
        let now_us = simulation.now_us();
        let side =
            |player| usize::from(world.player(player).is_some_and(|entered| entered.entrant.device == Device::Mouse));
        for participant in &simulation.participants {
            let Some(slot) = participant.slot else { continue };
            let target = participant.pilot.target();
            let watch = &mut watches[slot.index()];
            if target.is_some() && !(watch.is_fighting && watch.fight.map(|fight| fight.0) == target) {
                watch.fight = target.map(|target| (target, now_us));
            }
            watch.is_fighting = target.is_some();
        }
        for event in &world.frame().events {
            match *event {
                Event::Shot(ref shot) => stats[side(shot.shooter)].shots += 1,
                Event::Hit(hit) if side(hit.shooter) != side(hit.victim) => {
                    let is_new = watches[hit.shooter.index()].last_hit.replace(hit.shot) != Some(hit.shot);
                    stats[side(hit.shooter)].hits += u32::from(is_new);
                }
                Event::Kill(Kill { victim, by: Some((killer, _)), .. }) if side(killer) != side(victim) => {
                    let tally = &mut stats[side(killer)];
                    tally.kills += 1;
                    if let Some((_, since_us)) = watches[killer.index()].fight.filter(|fight| fight.0 == victim) {
                        tally.timed_kills += 1;
                        tally.killing_s += (now_us - since_us) as f64 / 1e6;
                    }
                }
                _ => {}
            }
        }
    }
    stats
}
