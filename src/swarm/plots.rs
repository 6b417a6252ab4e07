//! The plots of a swarm's page, as SVG.

use anyhow::anyhow;
use boresight_client_sim::report::distribution::{Measure, Percentiles};
use boresight_client_sim::report::swarm::SwarmReport;
use boresight_client_sim::report::threshold::Threshold;
use boresight_client_sim::report::timeline::{Counts, Point};
use boresight_shared::math::Limit;
use plotters::element::DashedPathElement;
use plotters::prelude::*;

const FONT: &str = "sans-serif";
const SIZE_PX: (u32, u32) = (540, 220);
/// These greys read on both a light and a dark page.
const INK: RGBColor = RGBColor(125, 130, 138);
const GRID: RGBAColor = RGBAColor(125, 130, 138, 0.2);
const THRESHOLD: RGBColor = RGBColor(220, 60, 60);
const BEHIND: RGBAColor = RGBAColor(220, 60, 60, 0.14);
/// Told apart also by those who see colours differently.
pub const COLOURS: [RGBColor; 3] = [RGBColor(20, 130, 200), RGBColor(230, 159, 0), RGBColor(204, 90, 160)];
/// A step in which the swarm was behind for more than this share is shaded.
const BEHIND_SHADED: f64 = 0.1;

/// Lines over time.
pub struct Plot {
    pub title: String,
    /// Each line's name, and its points in seconds and its unit.
    pub lines: Vec<(&'static str, Vec<(f64, f64)>)>,
    /// Each threshold on its figure, with the bound.
    pub thresholds: Vec<(String, f64)>,
    is_share: bool,
}

/// Every plot that has something to show.
pub fn all(report: &SwarmReport) -> Vec<Plot> {
    let step_s = report.timeline.step_s as f64;
    let end_s = report.duration_s();
    // A point stands in the middle of its step. The last step can be cut short, and a sliver is left out.
    let line = |value: &dyn Fn(&Point, f64) -> Option<f64>| -> Vec<_> {
        let place = |point: &Point| {
            let span_s = Some(step_s.at_most(end_s - point.at_s as f64)).filter(|&span_s| span_s > 0.25)?;
            Some((point.at_s as f64 + span_s / 2.0, value(point, span_s).filter(|value| value.is_finite())?))
        };
        report.timeline.points.iter().filter_map(place).collect()
    };
    let plot = |title: &str, lines| Plot { title: title.to_owned(), lines, thresholds: Vec::new(), is_share: false };
    let thresholds_on = |figure: &str| -> Vec<_> {
        let all = report.thresholds.iter().filter_map(|result| result.threshold.parse::<Threshold>().ok());
        let on_figure = all.filter(|threshold| threshold.bound().0.replace('-', "_") == figure);
        on_figure.map(|threshold| (threshold.to_string(), threshold.bound().1)).collect()
    };
    let rate =
        |count: fn(&Counts) -> u64, scale| line(&|point, span_s| Some(count(&point.counts) as f64 * scale / span_s));
    let share = |title, figure, of: fn(&Counts) -> (u64, u64)| {
        let percent = |(part, whole): (u64, u64)| (whole > 0).then(|| part.min(whole) as f64 * 100.0 / whole as f64);
        let lines = vec![("", line(&|point, _| percent(of(&point.counts))))];
        Plot { is_share: true, thresholds: thresholds_on(figure), ..plot(title, lines) }
    };
    let spread = |title, measure: Measure| {
        let rank = |of: fn(&Percentiles) -> f64| line(&|point, _| point.percentiles.get(&measure).map(of));
        let lines = vec![("p50", rank(|all| all.p50)), ("p95", rank(|all| all.p95)), ("p99", rank(|all| all.p99))];
        Plot { thresholds: thresholds_on(measure.name()), ..plot(title, lines) }
    };
    let playing = line(&|point, span_s| Some(point.counts.bots as f64 / span_s.ceil()));
    let joined = rate(|counts| counts.joined, 1.0);
    let failed = rate(|counts| counts.failed, 1.0);
    let down = rate(|counts| counts.bytes_down, 8e-6);
    let up = rate(|counts| counts.bytes_up, 8e-6);
    let plots = [
        plot("Bots", vec![("playing", playing), ("joining a second", joined), ("failing a second", failed)]),
        share("Commands on time (%)", "on_time", |counts| (counts.commands_on_time, counts.commands_sent)),
        spread("Round trip (ms)", Measure::RoundTrip),
        spread("Snapshot age (ms)", Measure::SnapshotAge),
        share("Agreement (%)", "agreement", |counts| (counts.shots_agreed, counts.shots_compared)),
        plot("Corrections a second, all bots", vec![("", rate(|counts| counts.corrections, 1.0))]),
        plot("Bandwidth, all bots (Mbit/s)", vec![("down", down), ("up", up)]),
        spread("Bandwidth down, each bot (kbit/s)", Measure::Down),
        spread("Rewind (ms)", Measure::Rewind),
        spread("The swarm's own lag (ms)", Measure::SwarmLag),
    ];
    plots.into_iter().filter(|plot| plot.lines.iter().any(|(_, points)| !points.is_empty())).collect()
}

impl Plot {
    /// The plot over the time of `report`, shaded where the swarm was behind.
    pub fn svg(&self, report: &SwarmReport) -> anyhow::Result<String> {
        plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
            .map_err(|_| anyhow!("the embedded font cannot be read"))?;
        let mut svg = String::new();
        self.draw(SVGBackend::with_string(&mut svg, SIZE_PX), report)
            .map_err(|error| anyhow!("a plot cannot be drawn: {error}"))?;
        Ok(svg)
    }

    fn draw(&self, backend: SVGBackend, report: &SwarmReport) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
        let values = self.lines.iter().flat_map(|(_, points)| points).map(|point| point.1);
        let values = values.chain(self.thresholds.iter().map(|&(_, bound)| bound));
        let (low, high) = if self.is_share {
            let depth = 100.0 - values.fold(99.0, f64::at_most);
            (100.0 - (depth * 1.1).at_most(100.0), 100.0 + depth * 0.05)
        } else {
            (0.0, values.fold(0.1, f64::at_least).at_most(1e15) * 1.1)
        };
        let end_s = report.duration_s().at_least(1.0);
        let step_s = report.timeline.step_s as f64;
        let (unit_s, unit) =
            [(3600.0, "h"), (60.0, "min")].into_iter().find(|(unit_s, _)| end_s > 5.0 * unit_s).unwrap_or((1.0, "s"));
        // Shares are drawn as their distance from 100%, since rounding can cost an axis the tick at any end but zero.
        let base = if self.is_share { 100.0 } else { 0.0 };
        let low = low - base;
        let high = high - base;
        let area = backend.into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin(8)
            .margin_right(24)
            .x_label_area_size(22)
            .y_label_area_size(46)
            .build_cartesian_2d(0.0..end_s / unit_s, low..high)?;
        let label = |value: f64| ((value * 1e6).round() / 1e6 + 0.0).to_string();
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID)
            .axis_style(GRID)
            .label_style((FONT, 15).into_font().color(&INK))
            .x_labels(8)
            .y_labels(6)
            .x_label_formatter(&|&time| format!("{} {unit}", label(time)))
            .y_label_formatter(&|&value| label(value + base))
            .draw()?;
        let behind = report.timeline.points.iter().filter(|point| point.behind_s > BEHIND_SHADED * step_s);
        chart.draw_series(behind.map(|point| {
            let [from, to] = [0.0, step_s].map(|after_s| (point.at_s as f64 + after_s).at_most(end_s) / unit_s);
            Rectangle::new([(from, low), (to, high)], BEHIND.filled())
        }))?;
        for &(_, bound) in &self.thresholds {
            let ends = [0.0, end_s / unit_s].map(|time| (time, (bound - base).clamp(low, high)));
            chart.draw_series([DashedPathElement::new(ends, 6, 4, THRESHOLD.stroke_width(1))])?;
        }
        // The first line matters most, so it is drawn last.
        for ((_, points), colour) in self.lines.iter().zip(COLOURS).rev() {
            // A gap, as between two runs, stays a gap.
            for stretch in points.chunk_by(|one, next| next.0 - one.0 < 1.5 * step_s) {
                let stretch: Vec<_> =
                    stretch.iter().map(|&(at_s, value)| (at_s / unit_s, (value - base).clamp(low, high))).collect();
                match stretch[..] {
                    [alone] => chart.draw_series([Circle::new(alone, 2, colour.filled())])?,
                    _ => chart.draw_series([PathElement::new(stretch, colour.stroke_width(2))])?,
                };
            }
        }
        area.present()
    }
}
