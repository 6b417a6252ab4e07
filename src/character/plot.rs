//! `character plot`: for each clip, a strip of frames with the capsules over the mesh.

use boresight_content::{Character, Silhouette, Viewpoint};
use boresight_shared::animation::Clip;
use boresight_shared::math::Limit;
use plotters::coord::Shift;
use plotters::prelude::*;

use crate::figure::{Drawn, Figure, TITLE_HEIGHT_PX, below_title, text_style};

/// The frames of a strip from each viewpoint.
const FRAMES: u32 = 4;
/// The overlap is measured at more phases than are drawn.
const MEASURED_PHASES: u32 = 16;
const FRAME_PX: u32 = 200;
const CAPTION_PX: u32 = 26;
const VIEWPOINTS: [Viewpoint; 2] = [Viewpoint::Front, Viewpoint::Side];

const BOTH: RGBColor = RGBColor(150, 156, 166);
const MESH_ALONE: RGBColor = RGBColor(214, 39, 40);
const CAPSULES_ALONE: RGBColor = RGBColor(31, 119, 220);

pub struct CharacterPlot {
    pub name: String,
    pub strips: Vec<ClipStrip>,
}

pub struct ClipStrip {
    pub caption: String,
    /// Each of the mesh and of the capsules.
    frames: Vec<[Silhouette; 2]>,
}

impl ClipStrip {
    pub fn new(character: &Character, clip: Clip, is_crouched: bool) -> Self {
        let through = |viewpoint, count: u32| {
            let phases = (0..count).map(move |frame| frame as f32 / count as f32);
            phases.map(move |phase| character.silhouettes(clip, is_crouched, phase, viewpoint, FRAME_PX as usize))
        };
        let mut caption = format!("{}{}", clip.name(), if is_crouched { ", crouched" } else { "" });
        if character.has_mesh() {
            let [front, side] = VIEWPOINTS.map(|viewpoint| {
                let overlaps = through(viewpoint, MEASURED_PHASES).map(|[mesh, capsules]| mesh.overlap(&capsules));
                (100.0 * overlaps.fold(1.0, f32::at_most)).floor()
            });
            caption = format!("{caption}: they overlap by at least {front}% from the front and {side}% from the side");
        }
        Self { caption, frames: VIEWPOINTS.into_iter().flat_map(|viewpoint| through(viewpoint, FRAMES)).collect() }
    }
}

impl Figure for CharacterPlot {
    fn size_px(&self) -> (u32, u32) {
        (2 * FRAMES * FRAME_PX, TITLE_HEIGHT_PX + self.strips.len() as u32 * (CAPTION_PX + FRAME_PX))
    }

    fn draw<B: DrawingBackend>(&self, area: &DrawingArea<B, Shift>) -> Drawn<B> {
        let legend = "grey is where mesh and capsules agree, red is seen and not hit, blue is hit and not seen";
        let area = below_title(area, &format!("{}: {legend}", self.name))?;
        for (strip, area) in self.strips.iter().zip(area.split_evenly((self.strips.len(), 1))) {
            let (caption, frames) = area.split_vertically(CAPTION_PX);
            caption.draw_text(&strip.caption, &text_style(16), (16, 6))?;
            for (frame, area) in strip.frames.iter().zip(frames.split_evenly((1, strip.frames.len()))) {
                draw_frame(frame, &area)?;
            }
        }
        Ok(())
    }
}

/// Draws runs of like pixels, which keeps an SVG small.
fn draw_frame<B: DrawingBackend>([mesh, capsules]: &[Silhouette; 2], area: &DrawingArea<B, Shift>) -> Drawn<B> {
    let side = mesh.side();
    for row in 0..side {
        let covers: Vec<_> = (0..side).map(|column| [mesh, capsules].map(|it| it.covers(column, row))).collect();
        let y = (side - 1 - row) as i32;
        let mut x = 0;
        for run in covers.chunk_by(PartialEq::eq) {
            let corners = [(x, y), (x + run.len() as i32, y + 1)];
            x += run.len() as i32;
            let colour = match run[0] {
                [true, true] => BOTH,
                [true, false] => MESH_ALONE,
                [false, true] => CAPSULES_ALONE,
                [false, false] => continue,
            };
            area.draw(&Rectangle::new(corners, colour.filled()))?;
        }
    }
    Ok(())
}
