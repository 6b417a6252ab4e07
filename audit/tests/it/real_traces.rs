//! The checks on real people's aim. Run with `--ignored --nocapture` to print the figures of docs/cheat-checks.md.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::PathBuf;
use std::sync::LazyLock;

use boresight_audit::aim_profile::{self, AimProfile, ENCOUNTER_DEVIATIONS, Population};
use boresight_audit::detect::examine;
use boresight_audit::evidence::Evidence;
use boresight_audit::likeness::{Likeness, PEOPLE};
use boresight_audit::overlay::Assistance;
use boresight_audit::sample::Sample;
use boresight_audit::trace::TraceReader;
use boresight_audit::trace::delay::{find_delay, retimed};
use boresight_audit::{Check, Verdict};
use boresight_shared::math::Limit;

struct Trace {
    file: String,
    is_human: bool,
    /// Empty where the source does not say.
    person: String,
    shots: u32,
    samples: Vec<Sample>,
    evidence: Evidence,
}

static TRACES: LazyLock<Vec<Trace>> =
    LazyLock::new(|| ["aim", "aim-from-servers"].into_iter().flat_map(read_set).collect());

fn read_set(name: &str) -> Vec<Trace> {
    let beside_project = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../shared/data");
    let folder =
        std::env::var_os("BORESIGHT_DATA").map_or_else(beside_project, PathBuf::from).join(name).join("tuning");
    let mut index = csv::Reader::from_path(folder.join("index.csv")).expect("BORESIGHT_DATA names the data folder");
    let read = |row: csv::StringRecord| {
        let reader = TraceReader::new(File::open(folder.join(&row[0])).unwrap()).unwrap();
        let samples: Vec<Sample> =
            reader.collect::<Result<_, _>>().unwrap_or_else(|error| panic!("{}: {error}", &row[0]));
        Trace {
            file: row[0].to_owned(),
            is_human: &row[1] == "human",
            person: row[3].to_owned(),
            shots: row[5].parse().unwrap(),
            evidence: examine_at_its_delay(&samples),
            samples,
        }
    };
    index.records().map(|row| read(row.unwrap())).collect()
}

/// As `check` does.
fn examine_at_its_delay(samples: &[Sample]) -> Evidence {
    examine(&Vec::from_iter(retimed(samples, find_delay(samples).unwrap_or(0.0))))
}

fn added_up(person: &str) -> Evidence {
    let mut total = Evidence::default();
    for trace in humans().filter(|trace| trace.person == person) {
        total.add_source(0, &trace.evidence);
    }
    total
}

fn humans() -> impl Iterator<Item = &'static Trace> {
    TRACES.iter().filter(|trace| trace.is_human)
}

fn long_humans() -> impl Iterator<Item = &'static Trace> {
    humans().filter(|trace| trace.shots >= 300)
}

fn share(flags: impl Iterator<Item = bool>) -> f64 {
    let flags: Vec<bool> = flags.collect();
    flags.iter().filter(|&&flag| flag).count() as f64 / flags.len() as f64
}

fn people() -> BTreeSet<&'static str> {
    humans().map(|trace| trace.person.as_str()).collect()
}

/// Those that are judged by the mean of their own scores.
fn checks_from_people() -> impl Iterator<Item = Check> {
    Check::ALL.iter().copied().filter(|&check| check.standard().from_people && check != Check::Combined)
}

/// The least and the greatest mean score among the traces with enough encounters for a mean to say something.
fn range<'a>(check: Check, traces: impl Iterator<Item = &'a Trace>) -> [f64; 2] {
    let means =
        traces.map(|trace| trace.evidence.sums(check)).filter(|tally| tally.count >= 30).map(|tally| tally.mean());
    means.fold([f64::MAX, f64::MIN], |[least, greatest], mean| [least.at_most(mean), greatest.at_least(mean)])
}

#[test]
#[ignore = "reads the real traces"]
fn real_no_person_is_flagged_and_long_matches_are_clear() {
    for trace in humans() {
        assert_eq!(trace.evidence.findings(), [], "{}", trace.file);
    }
    let clear = share(long_humans().map(|trace| trace.evidence.verdict() == Verdict::Clear));
    println!("{} human traces; of {} long ones {clear:.2} are clear", humans().count(), long_humans().count());
    assert!(clear >= 0.9);
}

#[test]
#[ignore = "reads the real traces"]
fn real_no_person_is_flagged_when_all_their_matches_add_up() {
    for person in people() {
        assert_eq!(added_up(person).findings(), [], "{person}");
    }
}

#[test]
#[ignore = "reads the real traces"]
fn real_aimbot_is_cheating() {
    for trace in TRACES.iter().filter(|trace| !trace.is_human) {
        println!("{} ({} shots): {}", trace.file, trace.shots, trace.evidence.verdict().name());
        for finding in &trace.evidence.measures() {
            println!("    {}", finding.reason);
        }
    }
    let aimbot = TRACES.iter().find(|trace| !trace.is_human && trace.file.starts_with("quake_")).unwrap();
    assert_eq!(aimbot.evidence.verdict(), Verdict::Cheating);
}

#[test]
#[ignore = "reads the real traces"]
fn real_the_ranges_that_reports_quote_are_the_measured_ones() {
    let mut are_right = true;
    for check in checks_from_people() {
        let standard = check.standard();
        let measured = range(check, humans());
        let bounds = humans().filter_map(|trace| trace.evidence.sums(check).review_bound(&standard));
        let highest_bound = bounds.fold(f64::MIN, f64::at_least);
        println!(
            "{}: means {measured:.3?}, highest bound {highest_bound:.3}, ceiling {}",
            check.name(),
            standard.review
        );
        are_right &= measured.iter().zip(standard.honest).all(|(measured, quoted)| (measured - quoted).abs() < 0.01);
    }
    assert!(are_right);
}

/// Each person in turn is left out, and the ceiling is set past the best of the others by half of the margin in use.
#[test]
#[ignore = "reads the real traces"]
fn real_ceilings_set_on_other_people_flag_nobody() {
    for check in checks_from_people() {
        let mut closest = f64::MAX;
        let margin = check.standard().review - check.standard().honest[1];
        for person in people() {
            let ceiling = range(check, humans().filter(|trace| trace.person != person))[1] + margin / 2.0;
            for trace in humans().filter(|trace| trace.person == person) {
                let bound = trace.evidence.sums(check).review_bound(&check.standard());
                closest = closest.at_most(ceiling - bound.unwrap_or(f64::MIN));
            }
        }
        println!("{}: the closest of {} people left out stays {closest:.3} under", check.name(), people().len());
        assert!(closest > 0.0, "{}", check.name());
    }
}

/// The means and the covariance of the people with 30 encounters or more, less what chance adds to them.
fn fit(profiles: impl Iterator<Item = AimProfile>) -> Population {
    let profiles: Vec<_> = profiles.filter(|profile| profile.0[0].count >= 30).collect();
    let count = profiles.len() as f64;
    let means = [0, 1].map(|at| profiles.iter().map(|profile| profile.0[at].mean()).sum::<f64>() / count);
    let covariance = |one: usize, other: usize| {
        let products = profiles.iter().map(|it| (it.0[one].mean() - means[one]) * (it.0[other].mean() - means[other]));
        products.sum::<f64>() / (count - 1.0)
    };
    let noise = |at: usize| {
        let shares = profiles.iter().map(|profile| 1.0 / profile.0[at].count as f64);
        ENCOUNTER_DEVIATIONS[at] * ENCOUNTER_DEVIATIONS[at] * shares.sum::<f64>() / count
    };
    Population { means, variances: [0, 1].map(|at| covariance(at, at) - noise(at)), covariance: covariance(0, 1) }
}

fn profile_without(left_out: &str) -> Population {
    fit(people().into_iter().filter(|&person| person != left_out).map(|person| added_up(person).aim_profile()))
}

#[test]
#[ignore = "reads the real traces"]
fn real_the_model_of_people_is_the_fitted_one_and_flags_nobody_who_is_left_out_of_it() {
    let fitted = profile_without("nobody");
    let numbers = |it: Population| [it.means[0], it.means[1], it.variances[0], it.variances[1], it.covariance];
    println!("{fitted:.4?}");
    let mut range = [f64::MAX, f64::MIN];
    for person in people() {
        let others = profile_without(person);
        let traces = humans().filter(|trace| trace.person == person).map(|trace| trace.evidence.aim_profile());
        for profile in traces.chain([added_up(person).aim_profile()]).filter(|profile| profile.0[0].count >= 6) {
            let deviations = profile.deviations(&others);
            range = [range[0].at_most(deviations), range[1].at_least(deviations)];
        }
    }
    println!("combined, each of {} people left out in turn: {range:.2?}", people().len());
    assert!(
        numbers(fitted)
            .iter()
            .zip(numbers(aim_profile::PEOPLE))
            .all(|(fitted, used)| (fitted / used - 1.0).abs() < 0.1)
    );
    let standard = Check::Combined.standard();
    assert!(range.iter().zip(standard.honest).all(|(measured, quoted)| (measured - quoted).abs() < 0.1));
    assert!(range[1] < standard.review);
}

fn real_aimbots() -> impl Iterator<Item = &'static Trace> {
    TRACES.iter().filter(|trace| !trace.is_human && trace.file.starts_with("assaultcube"))
}

#[test]
#[ignore = "reads the real traces"]
fn real_whole_matches_of_an_aimbot_are_flagged_also_with_their_targets_off_in_time() {
    for (delay_s, least) in [(0.0, 12), (-0.06, 11), (0.06, 11), (-0.04, 11), (0.08, 11)] {
        let verdict = |trace: &Trace| examine_at_its_delay(&Vec::from_iter(retimed(&trace.samples, delay_s))).verdict();
        let verdicts: Vec<_> = real_aimbots().map(verdict).collect();
        let flagged = verdicts.iter().filter(|verdict| verdict.is_flagged()).count();
        println!("targets moved by {delay_s} s: {flagged} of {} are flagged: {verdicts:?}", verdicts.len());
        assert!(flagged >= least && !verdicts.contains(&Verdict::Clear));
        assert_eq!(humans().find(|trace| verdict(trace).is_flagged()).map(|trace| &trace.file), None);
    }
    // The aimbot's player is also among the people, so the model is fitted without that person.
    let others = profile_without(&real_aimbots().next().unwrap().person);
    let is_beyond =
        |trace: &&Trace| trace.evidence.aim_profile().deviations(&others) > Check::Combined.standard().review;
    let flagged = real_aimbots().filter(is_beyond).count();
    println!("with its player left out of the model, `combined` flags {flagged}");
    assert!(flagged >= 12);
}

fn recall(assistance: Assistance) -> f64 {
    let flagged = |trace: &Trace| examine(&assistance.lay_over(&trace.samples)).verdict().is_flagged();
    let recall = share(long_humans().map(flagged));
    println!("{assistance:?}: {:.0}% flagged", recall * 100.0);
    recall
}

#[test]
#[ignore = "reads the real traces"]
fn real_a_pull_before_each_shot_is_flagged_however_it_is_eased() {
    for ease_s in [0.0, 0.1, 0.3] {
        let [.., at_50, _, at_70, at_90] =
            [0.3, 0.4, 0.5, 0.6, 0.7, 0.9].map(|share| recall(Assistance::Pull { share, ease_s }));
        assert!(at_90 >= 0.95 && at_70 >= 0.95 && at_50 >= 0.5);
    }
}

#[test]
#[ignore = "reads the real traces"]
fn real_following_and_an_automatic_trigger_are_flagged() {
    let [.., following] = [0.3, 0.5, 0.7, 0.9].map(|share| recall(Assistance::Follow(share)));
    let [trigger, ..] = [0.0, 0.05, 0.1, 0.2].map(|delay_s| recall(Assistance::Trigger(delay_s)));
    assert!(following >= 0.95 && trigger >= 0.9);
}

#[test]
#[ignore = "reads the real traces"]
fn real_the_likeness_ranges_of_people_are_the_measured_ones() {
    let played = humans().filter(|trace| trace.file.starts_with("quake_") && trace.shots >= 50);
    let players: Vec<Likeness> = played.map(|trace| Likeness::of(&trace.samples)).collect();
    for ((name, measured), quoted) in Likeness::NAMES.iter().zip(Likeness::ranges(&players)).zip(PEOPLE) {
        println!("{name}, {} matches: {measured:.3?}", players.len());
        assert!(measured.iter().zip(quoted).all(|(measured, quoted)| (measured / quoted - 1.0).abs() < 0.01));
    }
}
