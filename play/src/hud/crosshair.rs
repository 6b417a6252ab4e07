//! The crosshair, whose gap is the spread, and the marks around it for hits dealt, hits taken, gunfire and footsteps.

use std::time::Duration;

use boresight_client::{Angles, BodyPart, Event};

use super::{BAD, GOOD, WARN};
use crate::frame::Frame;
use crate::gfx::{Align, Canvas, Colour, Lens};

const HIT_S: f32 = 0.3;
/// Hits that follow each other within this time are added up.
const TALLY_S: f32 = 1.2;
const BEARING_S: f32 = 1.0;
const MAX_BEARINGS: usize = 32;

#[derive(Clone, Copy, Debug)]
struct Hit {
    at: Duration,
    colour: Colour,
    tally: u32,
}

#[derive(Debug, Default)]
pub struct Crosshair {
    hit: Option<Hit>,
    /// The yaw that something came from, when, and its colour.
    bearings: Vec<(f32, Duration, Colour)>,
}

impl Crosshair {
    pub fn note(&mut self, event: &Event, frame: &Frame) {
        match *event {
            Event::Dealt { victim, part, damage, .. } if victim != frame.player => {
                let earlier = self.hit.filter(|hit| frame.left_of(hit.at, TALLY_S) > 0.0 && hit.colour != BAD);
                let colour = if part == BodyPart::Head { WARN } else { Colour::WHITE };
                let tally = earlier.map_or(0, |hit| hit.tally).saturating_add(damage.into());
                self.hit = Some(Hit { at: frame.now, colour, tally });
            }
            Event::Killed { by: Some((killer, _)), .. } if killer == frame.player => {
                if let Some(hit) = &mut self.hit {
                    hit.colour = BAD;
                }
            }
            Event::Hurt { from_yaw_deg, .. } => self.bearings.push((from_yaw_deg, frame.now, BAD)),
            Event::ShotHeard { from_yaw_deg, near: true, .. } => {
                self.bearings.push((from_yaw_deg, frame.now, Colour::WHITE.faded(0.15)));
            }
            Event::Footstep { player: None, from_yaw_deg, near, .. } => {
                self.bearings.push((from_yaw_deg, frame.now, WARN.faded(if near { 0.5 } else { 0.2 })));
            }
            _ => {}
        }
        self.bearings.drain(..self.bearings.len().saturating_sub(MAX_BEARINGS));
    }

    pub fn draw(&mut self, frame: &Frame, lens: &Lens, canvas: &mut Canvas) {
        let centre = canvas.area.centre();
        let em = canvas.em;
        self.bearings.retain(|&(_, since, _)| frame.left_of(since, BEARING_S) > 0.0);
        for &(yaw_deg, since, colour) in &self.bearings {
            let bearing_deg = yaw_deg - Angles::towards(lens.ahead).yaw;
            canvas.spoke(
                centre,
                bearing_deg,
                [7.0 * em, 7.3 * em],
                2.5 * em,
                colour.faded(frame.left_of(since, BEARING_S)),
            );
        }
        let Some(camera) = &frame.camera else { return };
        let gap = lens.pixels_in(camera.sights.cone_deg).max(1.0);
        let width = (em / 9.0).round().max(1.0);
        for (margin, colour) in [(1.0, Colour::BLACK.faded(0.5)), (0.0, GOOD)] {
            for bearing_deg in [0.0, 90.0, 180.0, 270.0] {
                canvas.spoke(
                    centre,
                    bearing_deg,
                    [gap - margin, gap + 0.5 * em + margin],
                    width + 2.0 * margin,
                    colour,
                );
            }
        }
        if let Some(Hit { at, colour, tally }) = self.hit {
            for bearing_deg in [45.0, 135.0, 225.0, 315.0] {
                canvas.spoke(
                    centre,
                    bearing_deg,
                    [0.6 * em, 1.2 * em],
                    width,
                    colour.faded(frame.left_of(at, HIT_S) * 2.0),
                );
            }
            let place = [centre[0] + 2.2 * em, centre[1] - 1.4 * em];
            canvas.text(&tally.to_string(), place, 1.2, Align::Left, colour.faded(frame.left_of(at, TALLY_S) * 3.0));
        }
    }
}
