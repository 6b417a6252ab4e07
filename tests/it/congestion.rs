//! Snapshots stay fresh on lossy and on narrow links.

use std::cell::Cell;
use std::rc::Rc;

use boresight_client::Conditions;
use boresight_replay::Tick;
use boresight_shared::math::Limit;

use crate::stage::{LASER, Script, Set, Stage, bad_link, gun, link};

/// Red watches blue run.
struct Watch {
    stage: Stage,
    newest_snapshot: Rc<Cell<Tick>>,
}

impl Watch {
    fn new(link: Conditions) -> Self {
        let newest_snapshot = Rc::new(Cell::new(Tick(0)));
        let noted = newest_snapshot.clone();
        let watcher = Script::still().tampering(move |_, client| {
            if let Some(packet) = client.outgoing_packet() {
                noted.set(packet.ack.newest);
            }
        });
        let stage = Set::new(10.0, gun(LASER), "").cast((watcher, link), (Script::strafing(0.5), link));
        Self { stage, newest_snapshot }
    }

    /// Plays on, and returns the snapshots that came each second, and the greatest age of the newest in milliseconds.
    fn rate_and_age(&mut self, seconds: f32) -> (f32, f32) {
        let stage = &mut self.stage;
        let mut oldest_ms = 0f32;
        let before = stage.red().client.stats().snapshots;
        let end_s = stage.at_s() + seconds;
        while stage.at_s() < end_s {
            let now = stage.step().tick;
            oldest_ms = oldest_ms.at_least(stage.ms(now.end().since(self.newest_snapshot.get().end())));
        }
        let rate = (stage.red().client.stats().snapshots - before) as f32 / seconds;
        println!("until {end_s} s: {rate} snapshots a second, up to {oldest_ms} ms old");
        (rate, oldest_ms)
    }
}

#[test]
fn random_loss_does_not_slow_snapshots() {
    let (rate, oldest_ms) = Watch::new(bad_link(100, 20, 0.1)).rate_and_age(20.0);
    assert!(rate > 128.0 * 0.88 && oldest_ms < 130.0);
}

#[test]
fn a_bottleneck_gets_fewer_snapshots_and_they_stay_fresh() {
    let mut watch = Watch::new(link(60));
    // Half of what is sent. Without backing off, the queue would stand at its full 500 ms.
    watch.stage.red().down.conditions.bandwidth_bps = Some(36_000);
    watch.rate_and_age(1.5);
    let (rate, narrow_ms) = watch.rate_and_age(3.5);
    watch.stage.red().down.conditions.bandwidth_bps = None;
    watch.rate_and_age(0.25);
    let (_, healed_ms) = watch.rate_and_age(2.0);
    assert!((30.0..64.0).contains(&rate) && narrow_ms < 200.0 && healed_ms < 100.0);
    assert!(watch.rate_and_age(1.0).0 >= 127.0);
}

#[test]
fn a_longer_route_is_not_taken_for_a_bottleneck_for_long() {
    let mut watch = Watch::new(link(20));
    watch.stage.red().set_link(link(200));
    watch.rate_and_age(1.5);
    assert!(watch.rate_and_age(3.0).0 >= 127.0);
}
