//! Draws groups of shots as the shooter would see them on a wall, in panels that share one scale.

use std::ops::Range;

use boresight_shared::math::{Angles, Limit};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::colors::colormaps::ViridisRGB;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::figure::{Drawn, Figure, GRID, INK, TITLE_HEIGHT_PX, below_title, text_style, tick_label};
use crate::weapon::groups::ShotSummary;

/// No shot has this colour, so it shows on a cloud of any.
const MARK: RGBColor = RGBColor(235, 70, 30);
const MAX_COLUMNS: usize = 4;
const MARGIN_PX: u32 = 10;
const CAPTION_PX: u32 = 24;
const X_LABELS_PX: u32 = 40;
const Y_LABELS_PX: u32 = 50;
const LEGEND_PX: u32 = 66;
const LEAST_WIDTH_PX: u32 = 640;
/// A shot's number is written only this far from every number already there.
const NUMBER_SPACING_PX: f64 = 24.0;

/// Weapons or layers side by side.
pub struct PatternPlot {
    pub title: String,
    pub panels: Vec<PatternPanel>,
}

/// The groups of one weapon, or of some of its layers.
pub struct PatternPanel {
    pub title: String,
    /// Each hit, with its shot's index.
    pub dots: Vec<(usize, Angles)>,
    pub shots: Vec<ShotSummary>,
}

/// What every panel shows: `x` is degrees to the right, and `y` degrees up.
struct Window {
    x: Range<f64>,
    y: Range<f64>,
    px_per_deg: f64,
}

fn wall_point(yaw_deg: impl Into<f64>, pitch_deg: impl Into<f64>) -> (f64, f64) {
    (-yaw_deg.into(), pitch_deg.into())
}

fn mean_point(shot: &ShotSummary) -> (f64, f64) {
    wall_point(shot.aim[0].mean, shot.aim[1].mean)
}

impl Figure for PatternPlot {
    fn size_px(&self) -> (u32, u32) {
        let (rows, columns) = self.grid();
        let (width, height) = self.panel_px();
        ((columns as u32 * width).max(LEAST_WIDTH_PX), TITLE_HEIGHT_PX + rows as u32 * height + LEGEND_PX)
    }

    fn draw<B: DrawingBackend>(&self, area: &DrawingArea<B, Shift>) -> Drawn<B> {
        let (rows, columns) = self.grid();
        let (width, height) = self.panel_px();
        let (panels, legend) = below_title(area, &self.title)?.split_vertically(rows as u32 * height);
        let window = self.window();
        for (index, panel) in self.panels.iter().enumerate() {
            let corner = ((index % columns) as u32 * width, (index / columns) as u32 * height);
            self.draw_panel(&panels.clone().shrink(corner, (width, height)), panel, &window)?;
        }
        self.draw_legend(&legend)
    }
}

impl PatternPlot {
    /// The rows and columns of panels.
    fn grid(&self) -> (usize, usize) {
        let rows = self.panels.len().div_ceil(MAX_COLUMNS);
        (rows, self.panels.len().div_ceil(rows))
    }

    /// The size of the part of a panel that shows the wall.
    fn wall_px(&self) -> (u32, u32) {
        match self.grid().1 {
            1 => (570, 520),
            2 => (380, 400),
            _ => (250, 360),
        }
    }

    fn panel_px(&self) -> (u32, u32) {
        let (width, height) = self.wall_px();
        (width + Y_LABELS_PX + 2 * MARGIN_PX, height + CAPTION_PX + X_LABELS_PX + 2 * MARGIN_PX)
    }

    fn most_shots(&self) -> usize {
        self.panels.iter().map(|panel| panel.shots.len()).fold(1, usize::max)
    }

    fn colour(&self, shot_index: usize) -> RGBColor {
        // The palest yellow is left out, since it vanishes on white.
        ViridisRGB::get_color(0.93 * shot_index as f32 / (self.most_shots() - 1).max(1) as f32)
    }

    /// The smallest window that holds the first aim and every dot and circle, with a degree as wide as it is high.
    fn window(&self) -> Window {
        let dots =
            self.panels.iter().flat_map(|panel| &panel.dots).map(|(_, hit)| (wall_point(hit.yaw, hit.pitch), 0.0));
        let shots = self.panels.iter().flat_map(|panel| &panel.shots);
        let mut x = -0.05_f64..0.05_f64;
        let mut y = -0.05_f64..0.05_f64;
        for ((right, up), radius) in dots.chain(shots.map(|shot| (mean_point(shot), f64::from(shot.cone_deg)))) {
            x = x.start.at_most(right - radius)..x.end.at_least(right + radius);
            y = y.start.at_most(up - radius)..y.end.at_least(up + radius);
        }
        let width = f64::from(self.wall_px().0);
        let height = f64::from(self.wall_px().1);
        let px_per_deg = 0.9 * (width / (x.end - x.start)).at_most(height / (y.end - y.start));
        let widen = |range: Range<f64>, side_px: f64| {
            let middle = range.start.midpoint(range.end);
            let half = side_px / px_per_deg / 2.0;
            middle - half..middle + half
        };
        Window { x: widen(x, width), y: widen(y, height), px_per_deg }
    }

    fn draw_panel<B: DrawingBackend>(
        &self,
        area: &DrawingArea<B, Shift>,
        panel: &PatternPanel,
        window: &Window,
    ) -> Drawn<B> {
        let (caption, area) = area.split_vertically(CAPTION_PX);
        caption.draw_text(&panel.title, &text_style(17), ((MARGIN_PX + Y_LABELS_PX) as i32, 8))?;
        let mut chart = ChartBuilder::on(&area)
            .margin(MARGIN_PX)
            .x_label_area_size(X_LABELS_PX)
            .y_label_area_size(Y_LABELS_PX)
            .build_cartesian_2d(window.x.clone(), window.y.clone())?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID)
            .label_style(text_style(14))
            .x_labels(self.wall_px().0 as usize / 40)
            .y_labels(self.wall_px().1 as usize / 40)
            .x_label_formatter(&|&right| tick_label(-right))
            .y_label_formatter(&|&up| tick_label(up))
            .x_desc("yaw (°), left is positive")
            .y_desc("pitch (°)")
            .draw()?;
        let crosshair = [[(window.x.start, 0.0), (window.x.end, 0.0)], [(0.0, window.y.start), (0.0, window.y.end)]];
        chart.draw_series(crosshair.map(|line| PathElement::new(line, INK.mix(0.4))))?;

        let is_crowded = self.panels.iter().any(|panel| panel.dots.len() > 300);
        let (radius_px, opacity) = if is_crowded { (2, 0.5) } else { (4, 0.9) };
        chart.draw_series(panel.dots.iter().map(|&(index, hit)| {
            Circle::new(wall_point(hit.yaw, hit.pitch), radius_px, self.colour(index).mix(opacity).filled())
        }))?;

        let mean_path: Vec<_> = panel.shots.iter().map(mean_point).collect();
        chart.draw_series([PathElement::new(mean_path, MARK.mix(0.8))])?;
        for (index, shot) in marked_shots(panel, window) {
            let centre = mean_point(shot);
            let radius_px = (f64::from(shot.cone_deg) * window.px_per_deg).round() as i32;
            if radius_px > 1 {
                chart.draw_series([Circle::new(centre, radius_px, MARK)])?;
            }
            let number = (index + 1).to_string();
            let plate = Rectangle::new([(4, -7), (7 + 7 * number.len() as i32, 7)], WHITE.mix(0.8).filled());
            let number = Text::new(number, (6, 0), text_style(13).pos(Pos::new(HPos::Left, VPos::Center)));
            chart.draw_series([EmptyElement::at(centre) + Circle::new((0, 0), 2, MARK.filled()) + plate + number])?;
        }
        Ok(())
    }

    fn draw_legend<B: DrawingBackend>(&self, area: &DrawingArea<B, Shift>) -> Drawn<B> {
        const BAR_PX: Range<i32> = 110..330;
        const BAND_PX: usize = 4;
        area.draw_text("shot 1", &text_style(14), (60, 10))?;
        for left in BAR_PX.step_by(BAND_PX) {
            let index = (left - BAR_PX.start) as usize * self.most_shots() / (BAR_PX.len() - BAND_PX + 1);
            area.draw(&Rectangle::new([(left, 10), (left + BAND_PX as i32, 24)], self.colour(index).filled()))?;
        }
        area.draw_text(&self.most_shots().to_string(), &text_style(14), (BAR_PX.end + 8, 10))?;
        area.draw_text(
            "Red line: the mean path of the aim. Red circles: the spread of the numbered shots.",
            &text_style(14),
            (60, 36),
        )
    }
}

/// The shots that get a number and a circle: the first, and each that lies clear of those before it.
fn marked_shots<'a>(panel: &'a PatternPanel, window: &Window) -> Vec<(usize, &'a ShotSummary)> {
    let mut marked: Vec<(usize, &ShotSummary)> = Vec::new();
    for (index, shot) in panel.shots.iter().enumerate() {
        let lies_clear = |&(_, other): &(usize, &ShotSummary)| {
            let (x, y) = mean_point(shot);
            let (other_x, other_y) = mean_point(other);
            (x - other_x).abs().at_least((y - other_y).abs()) * window.px_per_deg >= NUMBER_SPACING_PX
        };
        if marked.iter().all(lies_clear) {
            marked.push((index, shot));
        }
    }
    marked
}
