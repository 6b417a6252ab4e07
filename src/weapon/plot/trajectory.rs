//! Draws a flight: drop, speed, time and drift over distance.

use boresight_shared::math::Limit;
use plotters::coord::Shift;
use plotters::prelude::*;

use crate::figure::{Drawn, Figure, GRID, below_title, text_style, tick_label};
use crate::weapon::flight_path::Passing;

const LINE: RGBColor = RGBColor(33, 102, 172);

/// A flight, from the muzzle on.
pub struct TrajectoryPlot {
    pub title: String,
    pub points: Vec<Passing>,
}

impl Figure for TrajectoryPlot {
    fn size_px(&self) -> (u32, u32) {
        (900, 600)
    }

    fn draw<B: DrawingBackend>(&self, area: &DrawingArea<B, Shift>) -> Drawn<B> {
        let panels = below_title(area, &self.title)?.split_evenly((2, 2));
        // Drop is drawn downwards, as the bullet falls.
        self.draw_panel(&panels[0], "drop (m)", -1.0, |point| point.drop_m)?;
        self.draw_panel(&panels[1], "speed (m/s)", 1.0, |point| point.speed_mps)?;
        self.draw_panel(&panels[2], "time (s)", 1.0, |point| point.time_s)?;
        self.draw_panel(&panels[3], "drift to the right (m)", 1.0, |point| point.drift_m)
    }
}

impl TrajectoryPlot {
    fn draw_panel<B: DrawingBackend>(
        &self,
        area: &DrawingArea<B, Shift>,
        label: &str,
        upward: f64,
        value: fn(&Passing) -> f64,
    ) -> Drawn<B> {
        let line: Vec<_> = self.points.iter().map(|point| (point.distance_m, upward * value(point))).collect();
        let far_m = line.iter().fold(0.001, |far_m: f64, &(distance_m, _)| far_m.at_least(distance_m));
        let (low, high) =
            line.iter().fold((0.0, 0.0), |(low, high): (f64, f64), &(_, y)| (low.at_most(y), high.at_least(y)));
        let margin = if high - low > 1e-6 { 0.04 * (high - low) } else { 1.0 };
        let mut chart = ChartBuilder::on(area)
            .margin(10)
            .margin_right(24)
            .x_label_area_size(40)
            .y_label_area_size(60)
            .build_cartesian_2d(0.0..far_m, low - margin..high + margin)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID)
            .label_style(text_style(14))
            .x_labels(8)
            .y_labels(8)
            .x_label_formatter(&|&distance_m| tick_label(distance_m))
            .y_label_formatter(&|&y| tick_label(upward * y))
            .x_desc("distance (m)")
            .y_desc(label)
            .draw()?;
        chart.draw_series([PathElement::new(line, LINE.stroke_width(2))]).map(drop)
    }
}
