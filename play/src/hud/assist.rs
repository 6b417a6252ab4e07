//! Aim assist: which techniques are on, and the aids that they give to draw.

use boresight_client::assist::Technique;
use boresight_client::{PlayerId, Vec3};

use super::{BAD, DIM, GOOD, PANEL, WARN};
use crate::frame::Frame;
use crate::gfx::{Align, Area, Canvas, Colour, Lens};

pub fn draw(frame: &Frame, lens: &Lens, canvas: &mut Canvas) {
    draw_switches(frame, canvas);
    let aids = frame.aids;
    let em = canvas.em;
    for (target, colour) in [(aids.highlighted, Colour::WHITE), (aids.locked, BAD)] {
        if let Some(target) = target {
            draw_brackets(target, colour, frame, lens, canvas);
        }
    }
    if let Some([x, y]) = aids.lead_point.and_then(|point| lens.project(point)) {
        let corners = [[x - em / 3.0, y], [x, y - em / 3.0], [x + em / 3.0, y], [x, y + em / 3.0]];
        for side in 0..4 {
            canvas.line(corners[side], corners[(side + 1) % 4], 2.0, WARN);
        }
    }
    let is_on_screen = |direction: Vec3| lens.project(lens.eye + direction).is_some_and(|at| lens.area.holds(at));
    if let Some((_, direction)) = aids.nearest_enemy.filter(|&(_, direction)| !is_on_screen(direction)) {
        let bearing_deg = (-direction.dot(lens.right)).atan2(direction.dot(lens.ahead)).to_degrees();
        canvas.spoke(canvas.area.centre(), bearing_deg, [8.0 * em, 9.5 * em], 0.3 * em, WARN);
    }
}

fn draw_switches(frame: &Frame, canvas: &mut Canvas) {
    let em = canvas.em;
    let keyed = (2..).zip(Technique::ALL);
    for (row, (key, &technique)) in (0u8..).zip(keyed.filter(|(_, technique)| frame.grant.has(**technique))) {
        let area = Area::new(canvas.area.width - 13.0 * em, (10.5 + f32::from(row) * 1.3) * em, 12.0 * em, 1.3 * em);
        let (state, colour) = if frame.tuning.uses(technique) { ("on", GOOD) } else { ("off", DIM) };
        let name = format!("F{key}  {}", technique.name().replace('_', " "));
        let y = area.top + 0.95 * em;
        canvas.fill(area, PANEL);
        canvas.text(&name, [area.left + 0.5 * em, y], 0.85, Align::Left, colour);
        canvas.text(state, [area.left + area.width - 0.5 * em, y], 0.85, Align::Right, colour);
    }
}

fn draw_brackets(target: PlayerId, colour: Colour, frame: &Frame, lens: &Lens, canvas: &mut Canvas) {
    let Some((_, pose)) = frame.others.iter().find(|(player, _)| *player == target) else { return };
    let middle = pose.feet + Vec3::UP * (pose.height() / 2.0);
    let Some([x, y]) = lens.project(middle) else { return };
    let pixel_m = lens.pixel_m(middle);
    let half_width = 0.5 / pixel_m;
    let half_height = (pose.height() / 2.0 + 0.1) / pixel_m;
    for [side, end] in [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]] {
        let corner = [x + side * half_width, y + end * half_height];
        let arm = half_width / 2.0;
        canvas.line(corner, [corner[0] - side * arm, corner[1]], 2.0, colour);
        canvas.line(corner, [corner[0], corner[1] - end * arm], 2.0, colour);
    }
}
