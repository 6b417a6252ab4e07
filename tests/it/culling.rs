//! Visibility culling, judged by rays that the server's own test has no part in.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use boresight::simulation::Simulation;
use boresight_client::{Content, PlayerId, ShownPose, Vec3};
use boresight_client_sim::bot::{Bot, Spec};
use boresight_replay::{Event, Tick};
use boresight_server::content::Sources;
use boresight_server::host::Venue;
use boresight_shared::rng::Seed;

use crate::stage::link;
use crate::weapon_workbench::real_data;

const HALF_A_SECOND: usize = 64;
/// A spawn is news, which takes a round trip and the buffers to act on.
const SPAWN_TICKS: i64 = 24;

/// Whether a ray reaches an end of one of the pose's hitboxes.
fn is_visible(content: &Content, eye: Vec3, pose: &ShownPose) -> bool {
    content.skeleton().hitboxes(pose).flat_map(|hitbox| hitbox.ends).any(|point| content.level().in_sight(eye, point))
}

#[derive(Debug, Default)]
struct Tally {
    visible: u64,
    missing: u64,
    long_hidden: u64,
    withheld: u64,
    /// By viewer and enemy: whether the enemy was sent, in each tick since it was last visible.
    sent_while_hidden: BTreeMap<(PlayerId, PlayerId), Vec<bool>>,
    spawned_at: BTreeMap<PlayerId, Tick>,
}

impl Tally {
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
                if is_visible(world.content(), camera.eye, &pose) {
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
        for link in &frame.links {
            let Some(eye) = frame.poses.get(link.player).map(|pose| pose.shown().eye()) else { continue };
            for (enemy, pose) in frame.poses.iter().filter(|(enemy, _)| *enemy != link.player) {
                let sent = self.sent_while_hidden.entry((link.player, enemy)).or_default();
                sent.push(link.sent.contains(enemy));
                if is_visible(content, eye, &pose.shown()) {
                    sent.clear();
                } else if let Some(at) = sent.len().checked_sub(HALF_A_SECOND + 1) {
                    self.long_hidden += 1;
                    self.withheld += u64::from(!sent[at]);
                }
            }
        }
    }
}

/// The share of long-hidden enemies that was withheld, and of visible ones that was missing, at 150 ms.
fn culling(map: Option<PathBuf>, is_on: bool, bots: u32, seconds: u64) -> (f64, f64) {
    let mut sources = Sources::default();
    sources.map = map;
    let venue = Venue::new(sources.load(|rules| rules.netcode.culling = is_on).unwrap());
    let mut simulation = Simulation::new(&venue, 1);
    let mut tally = Tally::default();
    for number in 1..=bots {
        _ = simulation.add_bot(Spec::numbered(number, &Seed::from_number(1)), link(150));
    }
    for _ in 0..simulation.ticks_in(Duration::from_secs(seconds)) {
        simulation.step();
        tally.judge_snapshots(&simulation);
        tally.judge_screens(&mut simulation);
    }
    let Tally { visible, missing, long_hidden, withheld, .. } = tally;
    println!(
        "{withheld} of {long_hidden} hidden enemy-ticks withheld; {missing} of {visible} visible enemy-frames missing"
    );
    assert!(visible > 10_000 && long_hidden > 10_000);
    (withheld as f64 / long_hidden as f64, missing as f64 / visible as f64)
}

#[test]
fn hidden_enemies_are_withheld_and_nobody_pops_in() {
    let (withheld, missing) = culling(None, true, 10, 20);
    // So short a match has room for only a few frames of one slit.
    assert!(withheld > 0.6 && missing <= 5e-4);
    assert_eq!(culling(None, false, 10, 20), (0.0, 0.0));
}

#[test]
#[ignore = "needs other people's levels"]
fn real_level_withholds_four_in_five_hidden_enemies() {
    let (withheld, missing) = culling(Some(real_data("maps").join("zdm2.glb")), true, 16, 90);
    assert!(withheld >= 0.8 && missing <= 1e-4);
}
