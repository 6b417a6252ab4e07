//! Health, ammunition and the weapons carried.

use super::{BAD, DIM, GOOD, PANEL, WARN};
use crate::frame::Frame;
use crate::gfx::{Align, Area, Canvas, Colour};

pub fn draw(frame: &Frame, canvas: &mut Canvas) {
    let em = canvas.em;
    let Area { width, height, .. } = canvas.area;
    let Some(camera) = &frame.camera else {
        canvas.fill(canvas.area, Colour::BLACK.faded(0.35));
        let watched = frame.followed_mate().map(|(mate, _)| format!(", and watching {}", frame.name_of(*mate)));
        let text = format!("Waiting to spawn{}", watched.unwrap_or_default());
        return canvas.text(&text, [width / 2.0, height * 0.68], 1.4, Align::Centre, Colour::WHITE);
    };
    let top = height - 4.2 * em;
    let share = (f32::from(camera.health) / f32::from(frame.content.rules().health)).min(1.0);
    canvas.fill(Area::new(em, top, 16.0 * em, 3.2 * em), PANEL);
    let size = if camera.health < 1000 { 2.2 } else { 1.4 };
    canvas.text(
        &camera.health.to_string(),
        [5.6 * em, top + (1.6 + size / 3.0) * em],
        size,
        Align::Right,
        Colour::WHITE,
    );
    canvas.fill(Area::new(6.4 * em, top + 1.2 * em, 9.6 * em, 0.8 * em), DIM.faded(0.25));
    canvas.fill(Area::new(6.4 * em, top + 1.2 * em, 9.6 * em * share, 0.8 * em), if share > 0.3 { GOOD } else { BAD });

    let reserve = camera.reserve.map_or("∞".to_owned(), |rounds| rounds.to_string());
    let (rounds, colour) = match camera.is_reloading {
        true => ("reloading".to_owned(), WARN),
        false => (format!("{} / {reserve}", camera.rounds), Colour::WHITE),
    };
    canvas.fill(Area::new(width - 13.0 * em, top, 12.0 * em, 3.2 * em), PANEL);
    canvas.text(&rounds, [width - 1.8 * em, top + 2.3 * em], 2.2, Align::Right, colour);
    if let Some((progress, colour)) =
        camera.fuse_progress.map(|it| (it, BAD)).or(camera.reload_progress.map(|it| (it, WARN)))
    {
        canvas.fill(Area::new(width - 13.0 * em, top + 2.9 * em, 12.0 * em * progress, 0.3 * em), colour);
    }
    let widest =
        frame.weapons.iter().map(|&weapon| canvas.width_of(frame.weapon_name(weapon), 1.0)).fold(0.0, f32::max);
    let list_width = (widest + 3.0 * em).max(12.0 * em);
    let list_height = (frame.weapons.len() as f32 * 1.3 + 0.6) * em;
    canvas.fill(Area::new(width - em - list_width, top - list_height, list_width, list_height), PANEL);
    for (slot, &weapon) in frame.weapons.iter().enumerate() {
        let y = top - ((frame.weapons.len() - slot) as f32 * 1.3 - 0.7) * em;
        let colour = if weapon == camera.weapon { WARN } else { Colour::WHITE.faded(0.8) };
        canvas.text(
            &format!("{}  {}", frame.weapon_name(weapon), slot + 1),
            [width - 1.8 * em, y],
            1.0,
            Align::Right,
            colour,
        );
    }
}
