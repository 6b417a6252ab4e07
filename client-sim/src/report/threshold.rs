//! Thresholds, such as `on_time >= 99.9%` or `round_trip.p99 < 80ms`.

use std::fmt;
use std::str::FromStr;

use super::distribution::{Measure, Unit};
use super::swarm::{SwarmReport, ThresholdResult};

/// A bound on one figure of a report.
#[derive(Clone, Debug, PartialEq)]
pub struct Threshold {
    text: String,
    figure: Figure,
    comparison: Comparison,
    bound: f64,
}

/// Why a text is not a threshold.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ThresholdError {
    /// It has no sign such as `<`.
    #[error("write a threshold like 'on_time >= 99.9%' or 'round_trip.p99 < 80ms', in quotes")]
    NoComparison,
    /// Reports have no figure of this name.
    #[error(
        "there is no figure {0:?}; there are {totals}, and percentiles of {measures}",
        totals = TOTALS.map(|(name, _)| name).join(", "),
        measures = Measure::ALL.map(Measure::name).join(", ")
    )]
    UnknownFigure(String),
    /// It names this sampled measure, but no mean, maximum or percentile of it.
    #[error("say which figure of it: {0}.mean, {0}.max or a percentile such as {0}.p99")]
    NoStatistic(&'static str),
    /// The bound is out of range, or has the wrong unit.
    #[error("write {text:?} like {example}")]
    BadBound {
        /// The bound as it was written.
        text: String,
        /// One that would do.
        example: &'static str,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Figure {
    OnTime,
    Agreement,
    HitRate,
    Connected,
    Failed { as_share: bool },
    Kills,
    SnapshotBytes,
    Mean(Measure),
    Percentile(Measure, f64),
}

const TOTALS: [(&str, Figure); 7] = [
    ("on_time", Figure::OnTime),
    ("agreement", Figure::Agreement),
    ("hit_rate", Figure::HitRate),
    ("connected", Figure::Connected),
    ("failed", Figure::Failed { as_share: false }),
    ("kills", Figure::Kills),
    ("snapshot_bytes", Figure::SnapshotBytes),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Comparison {
    AtMost,
    AtLeast,
    Below,
    Above,
    Equal,
}

/// Longer signs come first, since they begin with the shorter ones.
const SIGNS: [(&str, Comparison); 8] = [
    ("<=", Comparison::AtMost),
    ("≤", Comparison::AtMost),
    (">=", Comparison::AtLeast),
    ("≥", Comparison::AtLeast),
    ("==", Comparison::Equal),
    ("<", Comparison::Below),
    (">", Comparison::Above),
    ("=", Comparison::Equal),
];

impl Threshold {
    /// Whether it says how many bots may fail.
    pub fn bounds_failures(&self) -> bool {
        matches!(self.figure, Figure::Failed { .. })
    }

    /// The name of its figure, without the statistic, and its bound in that figure's unit.
    pub fn bound(&self) -> (&str, f64) {
        (self.text.split([' ', '.']).next().unwrap_or_default(), self.bound)
    }

    /// Compares it with a report.
    pub fn check(&self, report: &SwarmReport) -> ThresholdResult {
        let value = self.figure.value(report);
        let ok = value.is_some_and(|value| match self.comparison {
            Comparison::AtMost => value <= self.bound,
            Comparison::AtLeast => value >= self.bound,
            Comparison::Below => value < self.bound,
            Comparison::Above => value > self.bound,
            Comparison::Equal => value == self.bound,
        });
        ThresholdResult { threshold: self.text.clone(), value, unit: self.figure.unit().to_owned(), ok }
    }
}

impl SwarmReport {
    /// Checks thresholds, in place of any that were checked before.
    pub fn check(&mut self, thresholds: &[Threshold]) {
        self.thresholds = thresholds.iter().map(|threshold| threshold.check(self)).collect();
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl FromStr for Threshold {
    type Err = ThresholdError;

    fn from_str(text: &str) -> Result<Self, ThresholdError> {
        let text = text.split_whitespace().collect::<String>().to_lowercase();
        let (name, sign, comparison, bound) = SIGNS
            .into_iter()
            .find_map(|(sign, comparison)| text.split_once(sign).map(|(name, bound)| (name, sign, comparison, bound)))
            .ok_or(ThresholdError::NoComparison)?;
        let figure = match Figure::named(&name.replace('-', "_"))? {
            Figure::Failed { .. } => Figure::Failed { as_share: bound.ends_with('%') },
            figure => figure,
        };
        Ok(Self { text: format!("{name} {sign} {bound}"), figure, comparison, bound: figure.bound(bound)? })
    }
}

impl Figure {
    fn named(name: &str) -> Result<Self, ThresholdError> {
        if let Some((_, figure)) = TOTALS.into_iter().find(|(known, _)| *known == name) {
            return Ok(figure);
        }
        let (base, statistic) = name.split_once('.').unwrap_or((name, ""));
        let Some(measure) = Measure::ALL.into_iter().find(|measure| measure.name() == base) else {
            return Err(ThresholdError::UnknownFigure(name.to_owned()));
        };
        let percent = statistic.strip_prefix('p').and_then(|percent| percent.parse().ok());
        match (statistic, percent.filter(|percent| (0.0..=100.0).contains(percent))) {
            ("mean", _) => Ok(Self::Mean(measure)),
            ("max", _) => Ok(Self::Percentile(measure, 100.0)),
            (_, Some(percent)) => Ok(Self::Percentile(measure, percent)),
            _ => Err(ThresholdError::NoStatistic(measure.name())),
        }
    }

    fn unit(self) -> &'static str {
        match self {
            Self::OnTime | Self::Agreement | Self::HitRate | Self::Failed { as_share: true } => "%",
            Self::Connected | Self::Failed { as_share: false } | Self::Kills | Self::SnapshotBytes => "",
            Self::Mean(measure) | Self::Percentile(measure, _) => measure.unit().symbol(),
        }
    }

    /// Shares, times and bandwidths need their unit, since a bare number could mean several things.
    fn bound(self, text: &str) -> Result<f64, ThresholdError> {
        let (units, example): (&[(&str, f64)], _) = match self {
            _ if self.unit() == "%" => (&[("%", 1.0)], "99.9%"),
            Self::Mean(measure) | Self::Percentile(measure, _) => match measure.unit() {
                Unit::Ms => (&[("ms", 1.0), ("s", 1000.0)], "80ms or 2s"),
                Unit::Kbps => {
                    (&[("kbit", 1.0), ("kbit/s", 1.0), ("kbps", 1.0), ("mbit", 1e3), ("mbps", 1e3)], "200kbit")
                }
                Unit::PerS => (&[("/s", 1.0), ("", 1.0)], "2"),
            },
            _ => (&[("", 1.0)], "10"),
        };
        let most = if self.unit() == "%" { 100.0 } else { f64::MAX };
        let bound =
            units.iter().find_map(|(unit, factor)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * factor));
        bound
            .filter(|bound| (0.0..=most).contains(bound))
            .ok_or_else(|| ThresholdError::BadBound { text: text.to_owned(), example })
    }

    fn value(self, report: &SwarmReport) -> Option<f64> {
        let totals = &report.totals;
        let percent = |part: u64, whole: u64| (whole > 0).then(|| part as f64 * 100.0 / whole as f64);
        let sampled = |measure| report.measures.get(&measure).filter(|distribution| distribution.count > 0);
        match self {
            Self::OnTime => percent(totals.commands.on_time, totals.commands.sent),
            Self::Agreement => percent(totals.shots.agreed, totals.shots.compared),
            Self::HitRate => percent(totals.shots.hits, totals.shots.fired),
            Self::Connected => Some(totals.connected as f64),
            Self::Failed { as_share: false } => Some(totals.failed() as f64),
            Self::Failed { as_share: true } => percent(totals.failed() as u64, totals.attempted as u64),
            Self::Kills => Some(totals.kills as f64),
            Self::SnapshotBytes => (totals.snapshots.received > 0).then_some(totals.snapshots.mean_bytes),
            Self::Mean(measure) => Some(sampled(measure)?.mean),
            Self::Percentile(measure, percent) => sampled(measure)?.percentile(percent),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::distribution::Samples;

    fn holds(threshold: &str) -> bool {
        let mut samples = Samples::default();
        for step in 1..=1000 {
            samples.record(Measure::RoundTrip, f64::from(step));
        }
        let mut report = SwarmReport::new(Default::default(), samples.distributions(), Default::default());
        report.totals.commands.sent = 1000;
        report.totals.commands.on_time = 999;
        report.totals.attempted = 4;
        threshold.parse::<Threshold>().unwrap().check(&report).ok
    }

    #[test]
    fn bounds_hold_or_not_as_written() {
        let held = ["on_time>=99.9%", "On-Time ≥ 99 %", "round_trip.p99 < 1s", "round_trip.p99.9>990ms", "failed==0"];
        let missed = ["on_time>99.9%", "round_trip.p50<=490ms", "round_trip.mean>0.6s", "failed>0%", "kills>0"];
        assert_eq!((held.map(holds), missed.map(holds)), ([true; 5], [false; 5]));
    }

    #[test]
    fn what_was_not_measured_does_not_pass() {
        assert_eq!(["agreement>=0%", "join.max<9s", "snapshot_bytes<999"].map(holds), [false; 3]);
    }

    #[test]
    fn doubtful_thresholds_are_refused() {
        let texts = ["on_time", "on_time>0.99", "on_time>101%", "round_trip<9ms", "round_trip.p99<80", "ping.p99<8ms"];
        for text in texts.into_iter().chain(["kills>nan", "down.p101<1kbit", "kills<>1", ""]) {
            assert!(text.parse::<Threshold>().is_err(), "{text}");
        }
    }
}
