//! Aim assist: in whole matches, in the rules, and through the designer's command.

mod range;
mod selectors;
mod techniques;

use std::time::Duration;

use boresight::simulation::Simulation;
use boresight_client::assist::{Criterion, Grant, Selector, Technique, Tuning};
use boresight_client::{Angles, Conditions, Device, Stats};
use boresight_replay::{Event, Reader, Recorder};
use boresight_server::content::{Rules, Sources};
use boresight_server::host::Venue;
use boresight_server::verify;

use crate::bots::survey::bots;
use crate::command::{assert_refused_in, json_in, number, printed_in};
use crate::stage::{bad_link, link};

/// Twelve rifles, of which the even slots have controllers and every technique. One retunes its assist midway.
fn play(link: Conditions, seconds: u64) -> (Vec<Stats>, Vec<u8>) {
    let content = Sources::default().load(|rules| rules.assist.controller = Grant::of(Technique::ALL)).unwrap();
    let mut simulation = Simulation::new(&Venue::new(content), 1);
    for (index, mut spec) in bots(12, |spec| spec.weapon = Some("rifle".into())).into_iter().enumerate() {
        spec.device = [Device::Controller, Device::Mouse][index % 2];
        simulation.add_bot(spec, link);
    }
    let mut recorder = Recorder::new(Vec::new(), simulation.host.header()).unwrap();
    for tuning in [
        Tuning::default(),
        Tuning::default().with_selector(Some(Selector::Zones)).with_weight(Criterion::Health, Some(2.0)),
    ] {
        simulation.participants[0].client.tune_assist(tuning);
        simulation.run(Duration::from_secs(seconds / 2), |frame| recorder.record(frame).unwrap());
    }
    (simulation.participants.iter().map(|bot| *bot.client.stats()).collect(), recorder.finish().unwrap())
}

#[test]
fn with_assist_both_ends_agree_and_the_replay_verifies() {
    for (link, least_agreed) in [(link(0), 1.0), (link(100), 1.0), (bad_link(150, 20, 0.05), 0.99)] {
        let (stats, replay) = play(link, 30);
        let total = |first: usize, of: fn(&Stats) -> u64| stats.iter().skip(first).step_by(2).map(of).sum::<u64>();
        let agreed = total(0, |stats| stats.shots_agreed);
        let compared = total(0, |stats| stats.shots_compared);
        let corrections = [0, 1].map(|first| total(first, |stats| stats.corrections));
        println!("{:?}: {agreed} of {compared} agreed; corrections with and without assist: {corrections:?}", link.rtt);
        assert!(compared > 150 && agreed as f64 >= least_agreed * compared as f64, "{agreed} of {compared}");

        let verification = verify(&mut Reader::new(&replay[..]).unwrap()).unwrap();
        assert_eq!((verification.mismatch, verification.ticks), (None, 30 * 128));
        let mut helped = [0; 2];
        for event in Reader::new(&replay[..]).unwrap().flat_map(|frame| frame.events) {
            if let Event::Shot(shot) = event {
                helped[shot.shooter.index() % 2] += u32::from(shot.assist != Angles::ZERO);
            }
        }
        assert!(helped[0] > 150 && helped[1] == 0, "{helped:?}");
    }
}

#[test]
fn faults_in_the_assist_rules_name_their_line_and_cause() {
    for (text, line, cause) in [
        (
            "[assist.controller]\n\nmagnetism = { rate_dps = -1 }",
            3,
            "assist.controller.magnetism.rate_dps` is 0 to 720",
        ),
        ("[assist.mouse]\nmagnetisn = true", 2, "magnetisn"),
        ("[assist.mouse]\nsticky_aim = 3", 2, "true, false, or a table"),
        ("[assist.weights]\nhealth = nan", 2, "0 to 8"),
    ] {
        let error = Rules::from_toml(text).unwrap_err();
        assert!(error.line == Some(line) && error.cause.contains(cause), "{text:?} gave {error}");
    }
}

#[test]
fn the_rules_and_weights_of_the_first_format_still_read() {
    let mut sources = Sources::default();
    sources.rules = Some("tests/fixtures/assist-1.toml".into());
    let rules = sources.load(|_| ()).unwrap().rules().clone();
    assert_eq!(rules.assist.weights.exponents(), [2.0, 0.5, 1.5, 1.0, 0.0]);
    assert!(Technique::ALL.iter().all(|&technique| rules.assist.controller.has(technique)));
    assert_eq!(rules.assist.mouse, Grant::of(&[Technique::VisualAids]));
    assert_eq!(Rules::from_toml(&rules.to_toml()).unwrap(), rules);
    // Games store a player's settings as this number.
    let tuning = Tuning::default().with_technique(Technique::StickyAim, false).with_selector(Some(Selector::Zones));
    assert_eq!(serde_json::to_string(&tuning.with_weight(Criterion::Health, Some(2.0))).unwrap(), "9437448");
}

#[test]
fn the_command_shows_what_a_setting_is_worth() {
    let worth = |technique| {
        json_in(
            ".".as_ref(),
            &format!("assist --technique {technique} --weapon rifle --matches 4 --duration 25s --tick-rate 32 --json"),
        )
    };
    let strong = worth("all");
    assert!(number(&strong["difference"]["hit_rate"]["low"]) > 0.0, "{strong}");
    assert!(number(&strong["with"]["time_to_kill_s"]["mean"]) < number(&strong["without"]["time_to_kill_s"]["mean"]));
    assert!(number(&strong["with"]["kill_share"]["mean"]) > 0.5, "{strong}");
    let few = json_in(".".as_ref(), "assist --matches 2 --duration 10s --tick-rate 32 --json");
    for share in ["without", "with", "mouse"].map(|side| &few[side]["kill_share"]) {
        assert!(number(&share["low"]) >= 0.0 && number(&share["high"]) <= 1.0, "{few}");
    }
    // A ray needs no lead.
    let idle = &worth("prediction")["difference"]["hit_rate"];
    assert!(number(&idle["low"]) <= 0.0 && number(&idle["high"]) >= 0.0, "{idle}");
}

#[test]
fn the_command_shows_each_score_with_the_designers_weights() {
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("weights.csv"), "\u{feff}Criterion;Weight\r\nDistance;2,5\r\nCrosshair;0\r\n")
        .unwrap();
    let arguments = "assist --at 3s --tick-rate 32 --weights weights.csv";
    let target = &json_in(dir.path(), &format!("{arguments} --json"))["players"][0]["targets"][0];
    let score = |criterion: &str| number(&target["scores"][criterion]);
    let product = score("distance")
        * score("distance")
        * score("distance").sqrt()
        * score("health")
        * score("exposure")
        * score("recent_hit");
    assert!((product * number(&target["stickiness"]) / number(&target["utility"]) - 1.0).abs() < 1e-4, "{target}");
    assert!(printed_in(dir.path(), arguments).contains("recent_hit"));

    std::fs::write(dir.path().join("weights.csv"), "distance,1\nhelth,2").unwrap();
    assert_refused_in(dir.path(), arguments, &["weights.csv", "line 2", "helth"]);
    assert_refused_in(dir.path(), "assist --technique aimbot", &["magnetism"]);
    assert_refused_in(dir.path(), "assist --bots 5", &["two equal teams"]);
}
