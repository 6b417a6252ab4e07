//! Agreement between the screens of fighting bots and the server's verdicts.

use serde_json::Value;

use crate::command::{json, number};

fn simulate(flags: &str) -> Value {
    json(&format!("simulate --bots 24 --duration 180s --weapon rifle {flags} --json"))
}

/// The share of compared shots on which both ends agreed, in a run that is large and fair enough to count.
#[track_caller]
pub fn agreement(report: &Value, least_compared: f64) -> f64 {
    agreement_with_hits(report, least_compared, 0.2)
}

/// The same, where at least this share of the shots has to hit.
#[track_caller]
pub fn agreement_with_hits(report: &Value, least_compared: f64, least_hit_share: f64) -> f64 {
    let [fired, hits, compared, agreed] =
        ["fired", "hits", "compared", "agreed"].map(|key| number(&report["shots"][key]));
    let left_out: f64 = report["shots"]["left_out"].as_object().unwrap().values().map(number).sum();
    println!("{} {}", report["shots"], report["commands"]);
    assert!(
        compared >= least_compared && hits >= least_hit_share * fired && left_out <= 0.2 * fired,
        "{}",
        report["shots"]
    );
    agreed / compared
}

#[test]
fn agreement_is_exact_on_a_lossless_link() {
    for rtt in ["0ms", "50ms", "150ms"] {
        assert_eq!(agreement(&simulate(&format!("--rtt {rtt}")), 10_000.0), 1.0, "{rtt}");
    }
}

#[test]
fn agreement_holds_under_jitter_and_loss() {
    let report = simulate("--rtt 100ms --jitter 20ms --loss 5%");
    assert!(agreement(&report, 10_000.0) >= 0.999);
    assert!(number(&report["commands"]["on_time"]) >= 0.9995 * number(&report["commands"]["sent"]));
    assert!(number(&report["shots"]["mean_rewind_ms"]) < 200.0);
}

#[test]
fn agreement_comes_from_lag_compensation() {
    let rate = |flag| {
        let shots = &json(&format!("simulate --bots 16 --duration 30s --rtt 100ms {flag} --json"))["shots"];
        number(&shots["agreed"]) / number(&shots["compared"])
    };
    let with = rate("");
    let without = rate("--no-lag-compensation");
    assert!(with >= 0.99 && without < 0.9, "{with} and {without}");
}
