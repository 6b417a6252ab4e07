//! A match in which networks, joins, leaves and misbehaving clients are all drawn from one seed.

use std::time::Duration;

use boresight_client::{Buttons, Client, Conditions, Outage};
use boresight_client_sim::bot::{Bot, Pilot, Spec};
use boresight_client_sim::cheat::{Cheat, Kind};
use boresight_replay::{PlayerSet, Reader, Recorder, ViewTime};
use boresight_server::host::Venue;
use boresight_shared::rng::{Draws, Seed};

use super::Simulation;
use super::invariants::Invariants;

const MOST_PRESENT: usize = 12;
const UPSETS_PER_S: f32 = 2.0;
/// Every link is healed at the end, and clients get this long to recover.
const RECOVERY: Duration = Duration::from_secs(4);

/// A bot, whose packets may be spoilt on their way out.
#[derive(Debug)]
struct Visitor {
    bot: Bot,
    vandal: Option<Draws>,
}

impl Visitor {
    fn is_honest(&self) -> bool {
        self.vandal.is_none() && self.bot.spec().cheat.is_none()
    }
}

impl Pilot for Visitor {
    fn next_frame(&self) -> Option<Duration> {
        self.bot.next_frame()
    }

    fn act(&mut self, client: &mut Client, now: Duration) {
        self.bot.act(client, now);
        let Some(draws) = &mut self.vandal else { return };
        let Some(packet) = client.outgoing_packet() else { return };
        let newest = packet.newest;
        let Some(command) = packet.commands.last_mut() else { return };
        let mut near = || newest + 100 - draws.below(300) as u64;
        let one = near();
        let other = near();
        let bits = draws.bits();
        match draws.below(20) {
            0 => packet.newest = one,
            1 => {
                packet.ack.newest = one;
                packet.ack.earlier = bits;
            }
            2 => command.view = ViewTime { from: one, to: other, fraction: bits as u8 },
            3 => {
                command.buttons = Buttons(bits as u16);
                command.slot = (bits >> 16) as u8;
            }
            4 => {
                command.look.pitch = bits as i16;
                command.forward = (bits >> 16) as i8;
            }
            5 => command.press.get_or_insert_default().fraction = bits as u8,
            _ => {}
        }
    }
}

struct Soak {
    simulation: Simulation<Visitor>,
    seed: Seed,
    draws: Draws,
}

/// Plays the match with this seed, and verifies its replay.
///
/// # Errors
/// With the tick and the first invariant that did not hold.
pub fn play(venue: &Venue, seed: u64, duration: Duration) -> Result<(), String> {
    let simulation = Simulation::new(venue, seed);
    let seed = Seed::from_number(seed);
    let header = simulation.host.header().clone();
    let upset_ticks = simulation.ticks_in(duration);
    let recovery_ticks = simulation.ticks_in(RECOVERY);
    let mut soak = Soak { simulation, draws: seed.derive(0).stream(), seed };
    let mut invariants = Invariants::new(venue.content().clone());
    let mut recorder = Recorder::new(Vec::new(), &header).map_err(said)?;
    for _ in 0..MOST_PRESENT / 2 {
        soak.join();
    }
    for count in 0..upset_ticks + recovery_ticks {
        if count == upset_ticks {
            for visitor in &mut soak.simulation.participants {
                visitor.set_link(Conditions::default());
            }
        } else if count < upset_ticks && soak.draws.chance(UPSETS_PER_S * header.tick_rate.tick_s()) {
            soak.upset();
        }
        let honest = soak.honest_slots();
        let frame = soak.simulation.step();
        invariants.check(frame, honest).map_err(|fault| format!("tick {}: {fault}", frame.tick.0))?;
        recorder.record(frame).map_err(said)?;
    }
    soak.check_recovery()?;
    let replay = recorder.finish().map_err(said)?;
    let verification = boresight_server::verify(&mut Reader::new(&replay[..]).map_err(said)?).map_err(said)?;
    verification.mismatch.map_or(Ok(()), |(tick, what)| Err(format!("tick {}: in the replay, {what}", tick.0)))
}

impl Soak {
    fn present(&self) -> Vec<usize> {
        let visitors = self.simulation.participants.iter().enumerate();
        visitors.filter(|(_, visitor)| !visitor.is_gone).map(|(index, _)| index).collect()
    }

    fn honest_slots(&self) -> PlayerSet {
        let honest = self.simulation.participants.iter().filter(|visitor| visitor.pilot.is_honest());
        PlayerSet(honest.filter_map(|visitor| visitor.slot).map(|slot| 1 << slot.index()).sum())
    }

    fn upset(&mut self) {
        let present = self.present();
        let now_us = self.simulation.now_us();
        let Some(&chosen) = present.get(self.draws.below(MOST_PRESENT)) else { return self.join() };
        let link = random_link(&mut self.draws);
        let freeze_us = self.draws.below(2_000_000) as i64;
        let visitor = &mut self.simulation.participants[chosen];
        match self.draws.below(5) {
            0 => self.simulation.remove(chosen),
            1 => visitor.frozen_until_us = now_us + freeze_us,
            2 => visitor.up.conditions = link,
            _ => visitor.set_link(link),
        }
    }

    fn join(&mut self) {
        let draws = &mut self.draws;
        let weapons = self.simulation.host.world().content();
        let mut spec = Spec::numbered(self.simulation.participants.len() as u32 + 1, &self.seed);
        let weapon =
            weapons.weapon(boresight_client::WeaponId(draws.below(12) as u8)).map(|weapon| weapon.name().to_owned());
        spec.weapon = weapon.filter(|name| boresight_server::mode::deal_loadout(weapons, Some(name), 0).is_ok());
        spec.light = draws.chance(0.5);
        spec.cheat = draws.chance(0.25).then(|| Cheat::new(Kind::ALL[draws.below(Kind::ALL.len())]));
        let vandal = draws.chance(0.2).then(|| spec.seed.derive(u32::MAX).stream());
        let profile = spec.profile(&self.simulation.levels);
        let link = random_link(draws);
        let index = self.simulation.add(Visitor { bot: Bot::new(spec), vandal }, profile, link);
        self.simulation.participants[index].clock_speed = self.draws.between(0.9998, 1.0002).into();
    }

    /// On healed links, every honest client is playing again, and slots come back when clients leave.
    fn check_recovery(&mut self) -> Result<(), String> {
        let frame = self.simulation.host.world().frame();
        for visitor in self.simulation.participants.iter().filter(|visitor| visitor.pilot.is_honest()) {
            let is_playing =
                frame.commands.iter().any(|applied| Some(applied.player) == visitor.slot && !applied.guessed);
            if visitor.error.is_some() || !(visitor.is_gone || is_playing) {
                return Err(format!("{} did not recover: {:?}", visitor.pilot.bot.spec().name, visitor.error));
            }
        }
        for index in self.present() {
            self.simulation.remove(index);
        }
        match self.simulation.host.client_count() {
            0 => Ok(()),
            held => Err(format!("{held} slots are held after all have left")),
        }
    }
}

fn random_link(draws: &mut Draws) -> Conditions {
    // Each fault strikes about every other link, and is mostly mild.
    let mut up_to = |most: f32| if draws.chance(0.5) { most * draws.unit() * draws.unit() } else { 0.0 };
    let mut link = Conditions::default();
    link.rtt = Duration::from_secs_f32(up_to(0.8));
    link.jitter = Duration::from_secs_f32(up_to(0.1));
    link.loss = up_to(0.4);
    link.loss_burst = up_to(20.0);
    link.reorder = up_to(0.3);
    link.duplicate = up_to(0.3);
    link.bandwidth_bps = Some(up_to(2e6) as u64).filter(|&bps| bps > 20_000);
    let after = Duration::from_secs_f32(2.0 + up_to(20.0));
    let lasts = Duration::from_secs_f32(up_to(2.0));
    link.outage = Some(Outage { after, lasts });
    link
}

fn said(error: impl std::fmt::Display) -> String {
    error.to_string()
}
