//! Judges culling by rays that the server's own tests have no part in.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use boresight::simulation::Simulation;
use boresight_client::{Conditions, Content, LevelView, PlayerId, ShownPose, Vec3};
use boresight_client_sim::bot::{Bot, Spec};
use boresight_replay::{Event, Tick, View};
use boresight_server::host::Venue;
use boresight_shared::rng::Seed;

const RTT: Duration = Duration::from_millis(150);
const HALF_A_SECOND: usize = 64;
/// A spawn is news, which takes a round trip and the buffers to act on.
const SPAWN_TICKS: i64 = 24;

/// Whether a ray reaches an end of one of the pose's hitboxes.
fn is_visible(content: &Content, level: LevelView, eye: Vec3, pose: &ShownPose) -> bool {
    content.skeleton().hitboxes(pose).flat_map(|hitbox| hitbox.ends).any(|point| level.in_sight(eye, point))
}

#[derive(Debug, Default)]
pub struct Tally {
    pub visible: u64,
    missing: u64,
    pub long_hidden: u64,
    withheld: u64,
    /// By viewer and enemy: whether the enemy was sent, in each tick since it was last visible.
    sent_while_hidden: BTreeMap<(PlayerId, PlayerId), Vec<bool>>,
    spawned_at: BTreeMap<PlayerId, Tick>,
}

impl Tally {
    /// Plays a match, and judges each of its ticks.
    pub fn of(venue: &Venue, seed: u64, bots: u32, duration: Duration) -> Self {
        let mut simulation = Simulation::new(venue, seed);
        let mut link = Conditions::default();
        link.rtt = RTT;
        for number in 1..=bots {
            simulation.add_bot(Spec::numbered(number, &Seed::from_number(seed)), link);
        }
        let mut tally = Self::default();
        for _ in 0..simulation.ticks_in(duration) {
            simulation.step();
            tally.judge_snapshots(&simulation);
            tally.judge_screens(&mut simulation);
        }
        tally
    }

    /// Of the enemies that stayed hidden for the next half second.
    pub fn withheld_share(&self) -> f64 {
        self.withheld as f64 / self.long_hidden as f64
    }

    /// Of the enemies that were visible in a drawn frame.
    pub fn missing_share(&self) -> f64 {
        self.missing as f64 / self.visible as f64
    }

    /// What each bot draws now, against all that it would draw if it were sent everybody.
    fn judge_screens(&mut self, simulation: &mut Simulation<Bot>) {
        let world = simulation.host.world();
        for bot in &mut simulation.participants {
            let (Some(viewer), Some(camera), Some(time)) = (bot.slot, bot.client.camera(), bot.client.view_time())
            else {
                continue;
            };
            let is_new = |player| self.spawned_at.get(&player).is_none_or(|at| time.from.since(*at) < SPAWN_TICKS);
            let everybody = world.history().view(time).into_iter().flat_map(|view| view.iter());
            for (enemy, pose) in everybody.filter(|&(enemy, _)| enemy != viewer && !is_new(enemy) && !is_new(viewer)) {
                if is_visible(world.content(), world.level().at(time.moment()), camera.eye, &pose) {
                    self.visible += 1;
                    self.missing += u64::from(bot.client.pose_of(enemy).is_none());
                }
            }
        }
    }

    fn judge_snapshots(&mut self, simulation: &Simulation<Bot>) {
        let content = simulation.host.world().content();
        let frame = simulation.host.world().frame();
        for event in &frame.events {
            if let Event::Spawned(player) = event {
                self.spawned_at.insert(*player, frame.tick);
                self.sent_while_hidden.retain(|pair, _| pair.0 != *player && pair.1 != *player);
            }
        }
        let level = simulation.host.world().level().at(frame.tick.end());
        let poses = View { from: &frame.poses, to: &frame.poses, share: 0.0 };
        for link in &frame.links {
            let Some(eye) = frame.poses.shown(link.player).map(|pose| pose.eye()) else { continue };
            for (enemy, pose) in poses.iter().filter(|(enemy, _)| *enemy != link.player) {
                let sent = self.sent_while_hidden.entry((link.player, enemy)).or_default();
                sent.push(link.sent.contains(enemy));
                if is_visible(content, level, eye, &pose) {
                    sent.clear();
                } else if let Some(at) = sent.len().checked_sub(HALF_A_SECOND + 1) {
                    self.long_hidden += 1;
                    self.withheld += u64::from(!sent[at]);
                }
            }
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { visible, missing, long_hidden, .. } = self;
        write!(out, "{:.1}% of {long_hidden} hidden enemy-ticks withheld; ", 100.0 * self.withheld_share())?;
        write!(out, "{missing} of {visible} visible enemy-frames missing ({:.1e})", self.missing_share())
    }
}
