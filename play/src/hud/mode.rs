//! What any game mode shows: its goals, its variables, its menu, and what USE would do.

use boresight_client::{Owner, Vec3};

use super::{DIM, GOOD, PANEL, WARN, dialogue};
use crate::frame::Frame;
use crate::gfx::{Align, Area, Canvas, Colour, Lens};

/// A waypoint floats this far above its goal.
const WAYPOINT_HEIGHT_M: f32 = 1.2;
const MAX_VARIABLE_LINES: usize = 14;
/// The number keys reach this many items, and the menu is turned page by page.
pub const MENU_PAGE: usize = 9;

/// Each goal that has a label, with its distance. One that is off the screen is shown at the edge nearest to it.
pub fn draw_goals(frame: &Frame, lens: &Lens, canvas: &mut Canvas) {
    let em = canvas.em;
    let mut taken: Vec<Area> = Vec::new();
    for (_, goal) in frame.game.goals().filter(|(_, goal)| !goal.label.is_empty()) {
        let place = goal.at + Vec3::UP * WAYPOINT_HEIGHT_M;
        let text = format!("{}  {:.0} m", goal.label, (goal.at - lens.eye).flat().length());
        let width = canvas.width_of(&text, 0.9) + em;
        let behind = [if (place - lens.eye).dot(lens.right) > 0.0 { f32::MAX } else { 0.0 }, canvas.area.centre()[1]];
        let [x, y] = lens.project(place).unwrap_or(behind);
        let left = (x - width / 2.0).min(canvas.area.width - width).max(0.0);
        let top = (y - 2.0 * em).min(canvas.area.height - 8.0 * em).max(3.0 * em);
        let mut area = Area::new(left, top, width, 1.4 * em);
        while taken.iter().any(|other| other.overlaps(&area)) {
            area.top += 1.5 * em;
        }
        taken.push(area);
        canvas.fill(area, PANEL);
        let colour = if goal.priority > 1 { GOOD } else { WARN };
        canvas.text(&text, [area.centre()[0], area.top + em], 0.9, Align::Centre, colour);
    }
}

/// The variables of the match, the player's team and the player, and what the player carries.
pub fn draw_variables(frame: &Frame, canvas: &mut Canvas) {
    let owners = [Some(Owner::Match), frame.team.map(Owner::Team), Some(Owner::Player(frame.player))];
    let variables = owners.into_iter().flatten().flat_map(|owner| {
        // The teams' names and scores are at the top of the window.
        frame
            .game
            .variables(owner)
            .filter(move |(name, _)| !["score", "name"].contains(name) || !matches!(owner, Owner::Team(_)))
    });
    let carried = frame.entities.iter().filter(|(_, entity, _)| entity.carrier() == Some(frame.player));
    let mut lines: Vec<_> = variables.map(|(name, value)| (name, value.to_string(), Colour::WHITE)).collect();
    lines.truncate(MAX_VARIABLE_LINES);
    lines.extend(carried.map(|(_, entity, _)| ("carrying", entity.kind.clone(), WARN)));
    if frame.game.menu().iter().any(|item| item.is_enabled) {
        lines.push(("menu", "press B".into(), GOOD));
    }
    if lines.is_empty() {
        return;
    }

    let em = canvas.em;
    let widths = lines.iter().map(|(name, value, _)| canvas.width_of(name, 1.0) + canvas.width_of(value, 1.0));
    let width = (widths.fold(0.0, f32::max) + 3.0 * em).max(16.0 * em);
    let height = (lines.len() as f32 * 1.3 + 0.6) * em;
    let area = Area::new(em, canvas.area.height - 4.5 * em - height, width, height);
    canvas.fill(area, PANEL);
    for (row, (name, value, colour)) in (1u8..).zip(lines) {
        let y = area.top + f32::from(row) * 1.3 * em;
        canvas.text(name, [area.left + 0.8 * em, y], 1.0, Align::Left, DIM);
        canvas.text(&value, [area.left + width - 0.8 * em, y], 1.0, Align::Right, colour);
    }
}

/// A bar while USE is held, or else what it would act on.
pub fn draw_use(frame: &Frame, canvas: &mut Canvas) {
    let em = canvas.em;
    let [x, y] = canvas.area.centre();
    if let Some(progress) = frame.use_progress {
        canvas.fill(Area::new(x - 8.2 * em, y + 3.8 * em, 16.4 * em, 1.2 * em), PANEL);
        canvas.fill(Area::new(x - 8.0 * em, y + 4.0 * em, 16.0 * em * progress, 0.8 * em), WARN);
    } else if let Some((_, entity, _)) = frame.entities.iter().find(|(id, ..)| Some(*id) == frame.use_target)
        && entity.carrier().is_none()
    {
        let name = if entity.label.is_empty() { &entity.kind } else { &entity.label };
        let key = if entity.use_s > Some(0.0) { "Hold F" } else { "F" };
        canvas.text(&format!("{key}: {name}"), [x, y + 4.6 * em], 1.1, Align::Centre, Colour::WHITE);
    } else if let Some(shown) = frame.use_mover.and_then(|id| frame.level.view().mover(id)) {
        canvas.text(&format!("F: {}", shown.mover.name()), [x, y + 4.6 * em], 1.1, Align::Centre, Colour::WHITE);
    }
}

pub fn draw_menu(frame: &Frame, page: usize, canvas: &mut Canvas) {
    let menu = frame.game.menu();
    let items = menu.chunks(MENU_PAGE).nth(page).unwrap_or_default();
    let mut rows: Vec<_> =
        (1..).zip(items).map(|(key, item)| (format!("{key}"), item.label.as_str(), item.is_enabled)).collect();
    rows.push(("B".into(), if menu.len() > (page + 1) * MENU_PAGE { "more" } else { "close" }, true));
    let area = dialogue(canvas, "Menu", [22.0, rows.len() as f32 * 1.5]);
    for (row, (key, label, is_enabled)) in (1u8..).zip(rows) {
        let y = area.top + f32::from(row) * 1.5 * canvas.em;
        let fade = if is_enabled { 1.0 } else { 0.35 };
        canvas.text(&key, [area.left + 2.0 * canvas.em, y], 1.1, Align::Right, WARN.faded(fade));
        canvas.text(label, [area.left + 3.5 * canvas.em, y], 1.1, Align::Left, Colour::WHITE.faded(fade));
    }
}
