//! The human aim model: how it behaves, and that it passes for a person.

use boresight_audit::Verdict;
use boresight_audit::detect::examine;
use boresight_audit::likeness::{Likeness, PEOPLE};
use boresight_audit::sample::{Sample, Shot, Target};
use boresight_client_sim::human::{Aim, Aimer, Device, Focus, Frame, Skill};
use boresight_shared::ids::PlayerId;
use boresight_shared::math::{Angles, wrap_deg};
use boresight_shared::rng::Seed;

fn aimer(seed: u64, skill: Skill) -> Aimer {
    Aimer::new(&Seed::from_number(seed), skill, Device::Mouse)
}

fn enemy_at(yaw: f32) -> Frame {
    let focus = Focus::Enemy { id: PlayerId(1), angles: Angles::new(yaw, 0.0), radius_deg: 1.2 };
    Frame { elapsed_s: 0.005, focus, pattern_offset: Angles::ZERO, random_offset: Angles::ZERO }
}

/// Plays 5 ms frames, each made from its time.
fn play(mut aimer: Aimer, seconds: f32, frame: impl Fn(f32) -> Frame) -> Vec<Aim> {
    (0..(seconds * 200.0) as u32).map(|index| aimer.step(&frame(index as f32 * 0.005))).collect()
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let values: Vec<f32> = values.collect();
    values.iter().sum::<f32>() / values.len() as f32
}

#[test]
fn a_flick_waits_for_a_reaction_often_overshoots_and_is_corrected() {
    let flicks: Vec<_> = (0..100).map(|seed| play(aimer(seed, Skill::AVERAGE), 2.0, |_| enemy_at(60.0))).collect();
    for flick in &flicks {
        assert!(flick[..28].iter().all(|aim| aim.look == Angles::ZERO && !aim.wants_fire));
        assert!(flick.iter().any(|aim| aim.wants_fire && aim.on_target));
    }
    let overshoots = flicks.iter().filter(|flick| flick.iter().any(|aim| aim.look.yaw > 66.0)).count();
    assert!((20..70).contains(&overshoots), "{overshoots}");
    assert!(mean(flicks.iter().map(|flick| (flick[399].look.yaw - 60.0).abs())) < 2.5);
}

#[test]
fn tracking_lags_as_people_do() {
    for skill in [Skill::NOVICE, Skill::PROFESSIONAL] {
        let behind_deg = |seed| {
            let aims = play(aimer(seed, skill), 4.0, |time_s| enemy_at(30.0 * time_s));
            mean(aims.iter().enumerate().skip(300).map(|(index, aim)| 0.15 * index as f32 - aim.look.yaw))
        };
        let lag_ms = mean((0..30).map(behind_deg)) / 30.0 * 1000.0;
        assert!((60.0..=110.0).contains(&lag_ms), "{skill:?}: {lag_ms}");
    }
}

#[test]
fn the_pattern_is_pulled_against_at_once_and_the_random_part_only_once_seen() {
    let kick = |time_s: f32| Angles::new(0.0, if time_s >= 1.0 { 8.0 } else { 0.0 });
    let pro = || aimer(3, Skill::PROFESSIONAL);
    let calm = play(pro(), 2.0, |_| enemy_at(0.0));
    let random = play(pro(), 2.0, |time_s| Frame { random_offset: kick(time_s), ..enemy_at(0.0) });
    let pattern = play(pro(), 2.0, |time_s| Frame { pattern_offset: kick(time_s), ..enemy_at(0.0) });
    assert_eq!(random[..224], calm[..224]);
    assert!(random[399].look.pitch < -5.0);
    assert!((4.0..8.0).contains(&(calm[223].look.pitch - pattern[223].look.pitch)));
}

#[test]
fn a_mouse_moves_in_whole_counts_and_a_stick_at_a_limited_rate() {
    let steps = |device| {
        let aims = play(Aimer::new(&Seed::from_number(1), Skill::PROFESSIONAL, device), 2.0, |_| enemy_at(170.0));
        aims.windows(2).map(|pair| wrap_deg(pair[1].look.yaw - pair[0].look.yaw).abs()).collect::<Vec<_>>()
    };
    assert!(steps(Device::Mouse).iter().all(|step| (step / 0.022 - (step / 0.022).round()).abs() < 0.01));
    assert!(steps(Device::Mouse).iter().any(|&step| step > 720.0 * 0.005));
    assert!(steps(Device::Stick).iter().all(|&step| step <= 720.0 * 0.005));
}

#[test]
fn a_seed_gives_one_player_and_another_seed_another() {
    let flick = |seed| play(aimer(seed, Skill::AVERAGE), 1.0, |_| enemy_at(40.0));
    assert_eq!(flick(1), flick(1));
    assert_ne!(flick(1), flick(2));
}

/// Five minutes of walking and of fights with an enemy who strafes at random.
fn duels(seed: u64, skill: Skill, device: Device, frames_per_s: u32) -> Vec<Sample> {
    let mut aimer = Aimer::new(&Seed::from_number(seed), skill, device);
    let mut draws = Seed::from_number(!seed).stream();
    let elapsed_s = 1.0 / frames_per_s as f32;
    let mut yaw = 0.0;
    let mut speed_mps = 0.0;
    let mut wanted_mps = 0.0;
    let mut distance_m = 15.0;
    let mut ready_s = 0.0;
    let frame = |index: u32| {
        let time_s = f64::from(index) / f64::from(frames_per_s);
        let round = index / (2 * frames_per_s);
        if index.is_multiple_of(2 * frames_per_s) {
            yaw += draws.between(-70.0, 70.0);
            distance_m = draws.between(7.0, 25.0);
        }
        if draws.chance(elapsed_s / 0.45) {
            wanted_mps = 6.0 * (draws.below(3) as f32 - 1.0);
        }
        speed_mps += (wanted_mps - speed_mps).clamp(-50.0 * elapsed_s, 50.0 * elapsed_s);
        yaw = wrap_deg(yaw + (speed_mps * elapsed_s / distance_m).to_degrees());
        let angles = Angles::new(yaw, 0.0);
        let is_fight = round.is_multiple_of(3);
        let enemy = Focus::Enemy { id: PlayerId(1), angles, radius_deg: (0.3 / distance_m).to_degrees() };
        let focus = if is_fight { enemy } else { Focus::Heading(angles) };
        let aim = aimer.step(&Frame { elapsed_s, focus, ..enemy_at(0.0) });
        let shot = (aim.wants_fire && time_s >= ready_s).then(Shot::default);
        if shot.is_some() {
            ready_s = time_s + 0.099;
        }
        let target = is_fight.then_some(Target { id: round, angles, distance_m, ..Target::default() });
        Sample { time_s, look: aim.look, target, shot, ..Sample::default() }
    };
    (0..300 * frames_per_s).map(frame).collect()
}

#[test]
fn every_skill_device_and_frame_rate_passes_for_a_person() {
    let mut outside = Vec::new();
    for (seed, frames_per_s) in [(1, 20), (2, 60), (3, 144), (4, 1000)] {
        for device in [Device::Mouse, Device::Stick] {
            let errors_deg = [Skill::NOVICE, Skill::PROFESSIONAL].map(|skill| {
                let samples = duels(seed, skill, device, frames_per_s);
                let evidence = examine(&samples);
                let likeness = Likeness::of(&samples);
                let who = format!("{skill:?} {device:?} at {frames_per_s}");
                println!("{who}: {:.2?}", likeness.figures());
                assert_eq!(evidence.verdict(), Verdict::Clear, "{who}: {:?}", evidence.findings());
                // The real players all used a mouse, at 30 frames a second or more.
                if device == Device::Mouse && frames_per_s >= 30 {
                    outside.extend(likeness.outside(&PEOPLE).map(|figure| format!("{who}: {figure}")));
                }
                likeness.aim_error_deg
            });
            assert!(errors_deg[0] > errors_deg[1]);
        }
    }
    assert_eq!(outside, [""; 0]);
}
