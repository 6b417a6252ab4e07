//! What the soak does to the clients and to the host.

use std::time::Duration;

use boresight_client::{Conditions, Outage, Team, WeaponId};
use boresight_client_sim::bot::{Bot, Spec};
use boresight_client_sim::cheat::{Cheat, Kind};
use boresight_server::host::JoinGrant;
use boresight_server::mode::deal_loadout;
use boresight_shared::rng::Draws;
use boresight_shared::time::micros;
use boresight_transport::link::Conditioner;

use super::control::{BACK_AFTER_STALL, BACK_AFTER_SUSPENSION, ControlRecord};
use super::recording::MatchEnd;
use super::violation::Violation;
use super::visitor::Visitor;
use super::{MOST_PRESENT, Soak};

const LONGEST_FREEZE_S: f32 = 2.0;
const LONGEST_STALL_S: f32 = 10.0;
const LONGEST_ABSENCE_S: f32 = 8.0;

/// A player who has gone, and will connect again.
#[derive(Debug)]
pub struct Returner {
    pub at_us: i64,
    spec: Spec,
    is_vandal: bool,
    team: Option<Team>,
}

impl Soak<'_> {
    /// Disturbs one client, or has a new one join.
    pub(super) fn upset_a_client(&mut self) {
        let Some(&index) = self.present().get(self.draws.below(MOST_PRESENT)) else {
            if self.simulation.host.roster().count() + self.returners.len() < MOST_PRESENT {
                self.add_newcomer();
            }
            return;
        };
        let mut end_us = self.simulation.now_us();
        let link = random_link(&mut self.draws);
        let visitor = &mut self.simulation.participants[index];
        match self.draws.below(10) {
            0 => self.simulation.remove(index),
            // A crash. The slot is held, and the player comes back to it.
            1 => {
                self.plan_return(index, None);
                self.simulation.drop_out(index);
            }
            // The player leaves, and comes back in whichever team.
            2 => {
                let team = if self.draws.chance(0.5) { Team::Red } else { Team::Blue };
                self.plan_return(index, Some(team));
                self.simulation.remove(index);
            }
            3 | 4 => {
                end_us += micros(Duration::from_secs_f32(self.draws.between(0.0, LONGEST_FREEZE_S)));
                visitor.frozen_until_us = end_us;
            }
            // Its address changes: what is under way is lost, and the new path is another link.
            5 => {
                visitor.up = Conditioner::new(link, &self.seed.derive(self.draws.bits()));
                visitor.down = Conditioner::new(link, &self.seed.derive(self.draws.bits()));
            }
            6 => visitor.up.conditions = link,
            _ => visitor.set_link(link),
        }
        self.controls[index].note_upset(end_us);
    }

    /// Stalls, suspends or restarts the server, or troubles its disk.
    pub(super) fn upset_the_host(&mut self) -> Result<(), Violation> {
        // Short stalls are the most common.
        let duration = Duration::from_secs_f32(LONGEST_STALL_S * self.draws.unit() * self.draws.unit());
        match self.draws.below(20) {
            0 => return self.begin_next_match(MatchEnd::Crash),
            1 => self.recording.fill_up(self.draws.below(50_000)),
            2 => self.recording.slow_down(1 + self.draws.below(5) as u32),
            3..=6 => {
                self.expect_control_back(duration + BACK_AFTER_SUSPENSION);
                self.tick_invariants.note_suspension();
                self.simulation.suspend(duration);
            }
            _ => {
                self.expect_control_back(duration + BACK_AFTER_STALL);
                self.simulation.stall(duration);
            }
        }
        Ok(())
    }

    pub(super) fn add_newcomer(&mut self) {
        self.newcomers += 1;
        let content = self.venue.content();
        let mut spec = Spec::numbered(self.newcomers, &self.seed);
        let weapon = content
            .weapon(WeaponId(self.draws.below(content.weapons().count() + 1) as u8))
            .map(|weapon| weapon.name().to_owned());
        spec.weapon = weapon.filter(|name| deal_loadout(content, Some(name), 0).is_ok());
        spec.light = self.draws.chance(0.5);
        spec.cheat = self.draws.chance(0.25).then(|| Cheat::new(Kind::ALL[self.draws.below(Kind::ALL.len())]));
        let is_vandal = self.draws.chance(0.2);
        self.connect(Returner { at_us: 0, spec, is_vandal, team: None });
    }

    pub(super) fn connect(&mut self, Returner { spec, is_vandal, team, .. }: Returner) {
        let mut grant = JoinGrant::default();
        grant.identity = Some(spec.name.clone());
        grant.team = team;
        let profile = spec.profile(&self.simulation.levels);
        let vandal = is_vandal.then(|| spec.seed.derive(u32::MAX).stream());
        let visitor = Visitor { bot: Bot::new(spec), vandal };
        if visitor.is_honest() {
            self.honest.insert(visitor.bot.spec().name.clone(), visitor.bot.spec().clone());
        }

        let index = self.simulation.add(visitor, profile, random_link(&mut self.draws));
        let participant = &mut self.simulation.participants[index];
        participant.grant = Some(grant);
        participant.clock_speed = self.draws.between(0.9998, 1.0002).into();
        self.controls.push(ControlRecord::new(self.simulation.now_us()));
    }

    pub(super) fn plan_return(&mut self, index: usize, team: Option<Team>) {
        let absence = Duration::from_secs_f32(LONGEST_ABSENCE_S * self.draws.unit() * self.draws.unit());
        let visitor = &self.simulation.participants[index].pilot;
        self.returners.push(Returner {
            at_us: self.simulation.now_us() + micros(absence),
            spec: visitor.bot.spec().clone(),
            is_vandal: visitor.vandal.is_some(),
            team,
        });
    }

    fn expect_control_back(&mut self, within: Duration) {
        let now_us = self.simulation.now_us();
        for (control, visitor) in self.controls.iter_mut().zip(&self.simulation.participants) {
            control.note_stall(visitor, now_us, now_us + micros(within));
        }
    }
}

fn random_link(draws: &mut Draws) -> Conditions {
    if draws.chance(0.4) {
        let mut plain = Conditions::default();
        plain.rtt = Duration::from_secs_f32(0.4 * draws.unit() * draws.unit());
        return plain;
    }
    // Each fault strikes about every other one of the remaining links, and is mostly mild.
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
