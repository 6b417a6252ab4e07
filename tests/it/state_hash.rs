//! The state hash differs in the very tick in which any state does.

use boresight_client::ShownPose;
use boresight_replay::{Event, Frame, Tick};

use crate::stage::{Script, Set, gun, link};

/// Red shoots at blue, whose view is a tenth of a second behind.
fn play(rules: &str, flinch_deg: f32) -> Vec<Frame> {
    let weapon = gun(&format!(
        "fire = {{ time_s = 0.5 }}\nammo = {{ magazine = 99, reload_s = 1 }}\n\
         damage = {{ near = 60, flinch_deg = {flinch_deg} }}"
    ));
    let set = Set::new(10.0, weapon, &format!("health = 100\ntick_rate = 32\n{rules}"));
    let mut stage = set.cast((Script::tracking(ShownPose::chest), link(0)), (Script::still(), link(200)));
    stage.play(3.0);
    [stage.warm_up, stage.frames].concat()
}

fn first_difference(one: &[Frame], other: &[Frame]) -> Option<Tick> {
    one.iter().zip(other).find(|(one, other)| one.state_hash != other.state_hash).map(|(frame, _)| frame.tick)
}

fn first_with(frames: &[Frame], is_wanted: fn(&Event) -> bool) -> Option<Tick> {
    Some(frames.iter().find(|frame| frame.events.iter().any(is_wanted)).expect("it happens").tick)
}

#[test]
fn it_covers_the_phase_respawn_times_and_flinches() {
    let usual = play("respawn_s = 5", 1.0);
    assert_eq!(first_difference(&usual, &play("respawn_s = 5", 1.0)), None);
    assert_eq!(first_difference(&usual, &play("respawn_s = 5\nphases.warmup_s = 99", 1.0)), Some(usual[0].tick));

    let kill = first_with(&usual, |event| matches!(event, Event::Kill(_)));
    assert_eq!(first_difference(&usual, &play("respawn_s = 6", 1.0)), kill);
    let hit = first_with(&usual, |event| matches!(event, Event::Hit(_)));
    assert_eq!(first_difference(&usual, &play("respawn_s = 5", 2.0)), hit);
}
