//! `map plot`: a plan of each floor, as PNG.

mod floors;

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use boresight_content::LoadedLevel;
use boresight_shared::ids::Team;
use boresight_shared::math::{Angles, Limit, Vec3};
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf32;
use plotters::prelude::*;

use self::floors::{FloorPlans, Ground};
use crate::figure::{self, FONT};

const HEADER_PX: u32 = 72;
const CAPTION_PX: u32 = 30;
const AXIS_PX: u32 = 52;
const GAP_PX: u32 = 16;
/// The legend needs this much.
const LEAST_WIDTH_PX: u32 = 1260;

const INK: RGBColor = RGBColor(35, 35, 35);
const WALKABLE_LOW: RGBColor = RGBColor(120, 184, 140);
const WALKABLE_HIGH: RGBColor = RGBColor(222, 242, 196);
const OTHER_GROUND: RGBColor = RGBColor(186, 186, 186);
const LOWER_GROUND: RGBColor = RGBColor(234, 238, 244);
const RED_SPAWN: RGBColor = RGBColor(214, 39, 40);
const GREEN_SPAWN: RGBColor = RGBColor(20, 130, 60);
const YELLOW_SPAWN: RGBColor = RGBColor(215, 185, 0);
const BLUE_SPAWN: RGBColor = RGBColor(31, 100, 220);
const ANY_SPAWN: RGBColor = RGBColor(255, 200, 0);
const PLACE: RGBColor = RGBColor(142, 36, 170);
const FIXTURE: RGBColor = RGBColor(226, 100, 0);

type Canvas<'a> = DrawingArea<BitMapBackend<'a>, Shift>;
type Plan<'a> = DrawingArea<BitMapBackend<'a>, Cartesian2d<RangedCoordf32, RangedCoordf32>>;

/// Parses `--out`, so that a wrong name is refused before any work is done, and no level is overwritten.
pub fn png_path(text: &str) -> Result<PathBuf> {
    let path = PathBuf::from(text);
    ensure!(path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")), "must end in .png");
    Ok(path)
}

pub fn save(loaded: &LoadedLevel, path: &Path) -> Result<()> {
    figure::register_font()?;
    let sheet = Sheet::new(loaded);
    let (width, height) = sheet.size_px();
    let mut pixels = vec![0; width as usize * height as usize * 3];
    sheet.draw(&BitMapBackend::with_buffer(&mut pixels, (width, height)).into_drawing_area())?;

    figure::write(path, &figure::encode_png(&pixels, (width, height))?)
}

/// The plans of all floors side by side, at one scale.
struct Sheet<'a> {
    loaded: &'a LoadedLevel,
    plans: FloorPlans<'a>,
    floors: Vec<Range<f32>>,
    /// The corner of each plan with the least x and z.
    corner: Vec3,
    pixel_m: f32,
    plan_px: (u32, u32),
    columns: u32,
}

impl<'a> Sheet<'a> {
    fn new(loaded: &'a LoadedLevel) -> Self {
        let plans = FloorPlans::new(&loaded.level);
        let floors = plans.floors();
        let (min, max) = shown_bounds(loaded, &plans.spots);
        let columns = (floors.len() as f32).sqrt().ceil() as u32;
        let longest_px = (1500 / columns).clamp(320, 1000);
        let size = max - min;
        let pixel_m = size.x.at_least(size.z) / longest_px as f32;
        let plan_px = ((size.x / pixel_m).ceil() as u32, (size.z / pixel_m).ceil() as u32);
        Self { loaded, plans, floors, corner: min, pixel_m, plan_px, columns }
    }

    fn panel_px(&self) -> (u32, u32) {
        (AXIS_PX + self.plan_px.0 + GAP_PX, CAPTION_PX + self.plan_px.1 + AXIS_PX)
    }

    fn size_px(&self) -> (u32, u32) {
        let (width, height) = self.panel_px();
        let rows = (self.floors.len() as u32).div_ceil(self.columns);
        ((self.columns * width).max(LEAST_WIDTH_PX), HEADER_PX + rows * height)
    }

    fn draw(&self, canvas: &Canvas) -> Result<()> {
        canvas.fill(&WHITE)?;
        self.draw_header(canvas)?;
        let (width, height) = self.panel_px();
        for index in 0..self.floors.len() as u32 {
            let top_left = (index % self.columns * width, HEADER_PX + index / self.columns * height);
            self.draw_panel(&canvas.clone().shrink(top_left, (width, height)), index as usize)?;
        }
        Ok(canvas.present()?)
    }

    fn draw_header(&self, canvas: &Canvas) -> Result<()> {
        let origin = if self.loaded.has_named_spawns { "declared" } else { "found" };
        let title = format!(
            "{}, from above: {} spawn points, {origin}",
            self.loaded.level.name(),
            self.loaded.level.spawns().len()
        );
        canvas.draw_text(&title, &text_style(22, INK), (16, 10))?;
        let mut x = 16;
        for (label, colour) in [
            ("bots walk (lighter is higher)", WALKABLE_LOW),
            ("out of their reach", OTHER_GROUND),
            ("lower floor", LOWER_GROUND),
            ("wall", INK),
            ("spawn", ANY_SPAWN),
            ("red's", RED_SPAWN),
            ("blue's", BLUE_SPAWN),
            ("zone, marker", PLACE),
            ("mover, ladder, pad", FIXTURE),
        ] {
            let style = text_style(16, INK);
            canvas.draw(&Rectangle::new([(x, 45), (x + 14, 59)], colour.filled()))?;
            canvas.draw_text(label, &style, (x + 20, 45))?;
            x += 42 + canvas.estimate_text_size(label, &style)?.0 as i32;
        }
        Ok(())
    }

    fn draw_panel(&self, panel: &Canvas, index: usize) -> Result<()> {
        let floor = &self.floors[index];
        let heights = self.ground_heights(floor);
        let caption = format!("Floor {}: y from {:.1} to {:.1} m", index + 1, heights.start, heights.end);
        panel.draw_text(&caption, &text_style(18, INK), (AXIS_PX as i32, 8))?;
        let far = self.corner + Vec3::new(self.plan_px.0 as f32, 0.0, self.plan_px.1 as f32) * self.pixel_m;
        // Seen from above with x to the right, z grows downwards.
        let mut chart = ChartBuilder::on(panel)
            .margin_top(CAPTION_PX)
            .margin_right(GAP_PX)
            .x_label_area_size(AXIS_PX)
            .y_label_area_size(AXIS_PX)
            .build_cartesian_2d(self.corner.x..far.x, far.z..self.corner.z)?;
        let metres = |value: &f32| format!("{}", (value * 10.0).round() / 10.0 + 0.0);
        chart
            .configure_mesh()
            .disable_mesh()
            .label_style(text_style(14, INK))
            .x_label_formatter(&metres)
            .y_label_formatter(&metres)
            .x_desc("x (m)")
            .y_desc("z (m)")
            .draw()?;
        self.draw_ground(&chart.plotting_area().strip_coord_spec(), floor, &heights)?;
        self.draw_fixtures(chart.plotting_area(), index)?;
        self.draw_places(chart.plotting_area(), index)
    }

    /// The lowest and the highest ground that is walked on a floor.
    fn ground_heights(&self, floor: &Range<f32>) -> Range<f32> {
        let mut heights = self.plans.spots.iter().map(|spot| spot.y).filter(|y| floor.contains(y));
        match heights.next() {
            Some(lowest) => lowest..heights.next_back().unwrap_or(lowest),
            None => floor.clone(),
        }
    }

    fn draw_ground(&self, area: &Canvas, floor: &Range<f32>, heights: &Range<f32>) -> Result<()> {
        for row in 0..self.plan_px.1 {
            for column in 0..self.plan_px.0 {
                let x = self.corner.x + (column as f32 + 0.5) * self.pixel_m;
                let z = self.corner.z + (row as f32 + 0.5) * self.pixel_m;
                let colour = match self.plans.ground(x, z, floor, self.pixel_m) {
                    Ground::Nothing => continue,
                    Ground::Wall => INK,
                    Ground::Walkable(y) => shade((y - heights.start) / (heights.end - heights.start).at_least(2.0)),
                    Ground::Other => OTHER_GROUND,
                    Ground::Below => LOWER_GROUND,
                };
                area.draw_pixel((column as i32, row as i32), &colour)?;
            }
        }
        Ok(())
    }

    /// What is above the top floor or below the lowest is drawn on that one.
    fn floor_at(&self, y: f32) -> usize {
        self.floors.partition_point(|floor| floor.end <= y).min(self.floors.len() - 1)
    }

    /// Whether a box reaches into a floor by more than it takes to stand on the one below.
    fn reaches_floor(&self, (min, max): (Vec3, Vec3), floor: usize) -> bool {
        let lowest = self.floor_at(min.y);
        (lowest..=self.floor_at(max.y - 1.0).max(lowest)).contains(&floor)
    }

    fn draw_fixtures(&self, plan: &Plan, floor: usize) -> Result<()> {
        let level = &self.loaded.level;
        // A platform lies just below its floor, and belongs to it.
        let raised = |(min, max): (Vec3, Vec3)| (min + Vec3::UP * 0.5, max + Vec3::UP * 1.5);
        for mover in level.movers().iter().filter(|mover| self.reaches_floor(raised(mover.swept_bounds()), floor)) {
            draw_box(plan, mover.shape().bounds(), mover.name(), FIXTURE)?;
        }
        for ladder in level.ladders().iter().filter(|it| self.reaches_floor(raised((it.min, it.max)), floor)) {
            draw_box(plan, (ladder.min, ladder.max), "ladder", FIXTURE)?;
        }
        for pad in level.pads().iter().filter(|pad| self.reaches_floor(raised((pad.min, pad.min)), floor)) {
            draw_box(plan, (pad.min, pad.max), "pad", FIXTURE)?;
            let middle = (pad.min + pad.max) * 0.5;
            plan.draw(&PathElement::new([(middle.x, middle.z), (pad.to.x, pad.to.z)], FIXTURE.stroke_width(2)))?;
        }
        Ok(())
    }

    fn draw_places(&self, plan: &Plan, floor: usize) -> Result<()> {
        for zone in self.loaded.level.zones().iter().filter(|zone| self.reaches_floor((zone.min, zone.max), floor)) {
            draw_box(plan, (zone.min, zone.max), &zone.name, PLACE)?;
        }
        for marker in self.loaded.level.markers().iter().filter(|marker| self.floor_at(marker.at.y) == floor) {
            let symbol = EmptyElement::at((marker.at.x, marker.at.z)) + TriangleMarker::new((0, 0), 7, PLACE.filled());
            plan.draw(&(symbol + Text::new(marker.name.clone(), (10, -7), text_style(16, PLACE))))?;
        }
        for spawn in self.loaded.level.spawns().iter().filter(|spawn| self.floor_at(spawn.feet.y) == floor) {
            let feet = spawn.feet;
            let colour = match spawn.team {
                None => ANY_SPAWN,
                Some(Team::Red) => RED_SPAWN,
                Some(Team::Green) => GREEN_SPAWN,
                Some(Team::Yellow) => YELLOW_SPAWN,
                Some(_) => BLUE_SPAWN,
            };
            if let Some(yaw_deg) = spawn.yaw_deg {
                let ahead = feet + Angles::new(yaw_deg, 0.0).direction() * (16.0 * self.pixel_m);
                plan.draw(&PathElement::new([(feet.x, feet.z), (ahead.x, ahead.z)], INK.stroke_width(2)))?;
            }
            plan.draw(&Circle::new((feet.x, feet.z), 6, INK.filled()))?;
            plan.draw(&Circle::new((feet.x, feet.z), 5, colour.filled()))?;
        }
        Ok(())
    }
}

fn draw_box(plan: &Plan, (min, max): (Vec3, Vec3), name: &str, colour: RGBColor) -> Result<()> {
    let corners = [(min.x, min.z), (max.x, max.z)];
    plan.draw(&Rectangle::new(corners, colour.mix(0.15).filled()))?;
    plan.draw(&Rectangle::new(corners, colour.stroke_width(2)))?;
    Ok(plan.draw(&(EmptyElement::at(corners[0]) + Text::new(name.to_owned(), (5, 5), text_style(16, colour))))?)
}

/// A box around where the match is played, so that a sky box does not shrink it to a dot.
fn shown_bounds(loaded: &LoadedLevel, spots: &[Vec3]) -> (Vec3, Vec3) {
    let mut points = spots.to_vec();
    points.extend(loaded.level.zones().iter().flat_map(|zone| [zone.min, zone.max]));
    points.extend(loaded.level.markers().iter().map(|marker| marker.at));
    let (level_min, level_max) = loaded.level.bounds();
    let min = points.iter().copied().reduce(Vec3::min).unwrap_or(level_min);
    let max = points.iter().copied().reduce(Vec3::max).unwrap_or(level_max);
    let margin = Vec3::splat((0.05 * min.distance(max)).at_least(2.0));
    (min - margin, max + margin)
}

fn shade(height_share: f32) -> RGBColor {
    let share = height_share.clamp(0.0, 1.0);
    let mix = |low: u8, high: u8| (f32::from(low) + (f32::from(high) - f32::from(low)) * share) as u8;
    RGBColor(
        mix(WALKABLE_LOW.0, WALKABLE_HIGH.0),
        mix(WALKABLE_LOW.1, WALKABLE_HIGH.1),
        mix(WALKABLE_LOW.2, WALKABLE_HIGH.2),
    )
}

fn text_style(size_px: u32, colour: RGBColor) -> TextStyle<'static> {
    (FONT, size_px).into_font().color(&colour)
}
