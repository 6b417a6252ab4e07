//! The last shot through a telescope: the hitboxes as the player saw them, beside those that the server rewound.

use boresight_client::{Agreement, Angles, BodyPart, JudgedShot, PlayerId, ShownPose};

use super::{BAD, DIM, GOOD, PANEL};
use crate::frame::Frame;
use crate::gfx::{Align, Area, Canvas, Colour, Lens, Mesh, View};
use crate::scene::players;

const PICTURE_EM: f32 = 9.5;
/// The height that a picture covers at the target.
const FIELD_M: f32 = 2.6;
/// A player further than this from the shot was not its target.
const NEAR_MISS_DEG: f32 = 15.0;

/// Draws the captions, and returns the two pictures.
pub fn draw(shot: Option<&JudgedShot>, frame: &Frame, canvas: &mut Canvas) -> Vec<View> {
    let em = canvas.em;
    let Some((shot, &direction)) = shot.and_then(|shot| Some((shot, shot.directions.first()?))) else {
        let text = if shot.is_some() { "The server never fired the last shot" } else { "No shot has been fired yet" };
        canvas.fill(Area::new(em, em, 2.0 * PICTURE_EM * em, 1.8 * em), PANEL);
        canvas.text(text, [(1.0 + PICTURE_EM) * em, 2.2 * em], 0.9, Align::Centre, DIM);
        return Vec::new();
    };
    let origin = shot.shot.origin;
    let off_deg = |pose: &ShownPose| Angles::towards(direction).turn_to(Angles::towards(pose.chest() - origin)).size();
    let named = shot.expected.or(shot.victim).map(|(player, _)| player);
    let near =
        shot.shown.iter().filter(|(player, pose)| named.map_or(off_deg(pose) < NEAR_MISS_DEG, |it| it == *player));
    let target = near.min_by(|one, other| off_deg(&one.1).total_cmp(&off_deg(&other.1)));
    let middle = target.map_or(origin + direction * 15.0, |(_, pose)| pose.feet.lerp(pose.eye(), 0.55));
    let fov_deg = 2.0 * (FIELD_M / 2.0).atan2(middle.distance(origin).max(1.0)).to_degrees();
    // A wide miss widens the picture, so that it shows where the shot went.
    let fov_deg =
        fov_deg.max(2.3 * Angles::towards(direction).turn_to(Angles::towards(middle - origin)).size()).min(120.0);

    let sides = [("You saw", &shot.shown, shot.expected), ("The server rewound", &shot.rewound, shot.victim)];
    let views = (0u8..).zip(sides).map(|(side, (title, poses, hit))| {
        let area = Area::new((1.0 + f32::from(side) * PICTURE_EM) * em, 2.6 * em, PICTURE_EM * em, PICTURE_EM * em);
        let lens = Lens::new(origin, Angles::towards(middle - origin), 0.0, fov_deg, area);
        draw_pellets(shot, &lens, canvas);
        caption(title, area.left, em, canvas);
        let outcome = if shot.agreement == Agreement::Projectile { "at the launch".into() } else { outcome(hit) };
        caption(&outcome, area.left, area.top + area.height, canvas);
        let mut mesh = Mesh::default();
        for (_, pose) in poses {
            players::draw(&mut mesh, &frame.content, pose, players::colour(pose.team));
        }
        View { lens, has_level: true, mesh }
    });
    let views = views.collect();
    let seam = (1.0 + PICTURE_EM) * em;
    let foot = (4.2 + PICTURE_EM) * em;
    canvas.line([seam, 2.6 * em], [seam, foot - 1.6 * em], 2.0, PANEL);
    canvas.fill(Area::new(em, foot, 2.0 * PICTURE_EM * em, 1.5 * em), PANEL);
    let (verdict, colour) = verdict(shot, target);
    canvas.text(&verdict, [seam, foot + 0.9 * em], 0.9, Align::Centre, colour);
    views
}

fn draw_pellets(shot: &JudgedShot, lens: &Lens, canvas: &mut Canvas) {
    let em = canvas.em;
    let pellets = shot.directions.iter().filter_map(|&direction| lens.project(lens.eye + direction * 100.0));
    for pellet in pellets.filter(|&pellet| lens.area.holds(pellet)) {
        for bearing_deg in [45.0, 135.0] {
            canvas.spoke(pellet, bearing_deg, [-0.3 * em, 0.3 * em], 2.0, Colour::BLACK);
        }
    }
}

fn caption(text: &str, left: f32, top: f32, canvas: &mut Canvas) {
    let area = Area::new(left, top, PICTURE_EM * canvas.em, 1.6 * canvas.em);
    canvas.fill(area, PANEL);
    canvas.text(text, [area.centre()[0], top + 1.1 * canvas.em], 0.9, Align::Centre, Colour::WHITE);
}

fn outcome(hit: Option<(PlayerId, BodyPart)>) -> String {
    hit.map_or("miss".into(), |(_, part)| format!("hit: {}", part.name()))
}

fn verdict(shot: &JudgedShot, target: Option<&(PlayerId, ShownPose)>) -> (String, Colour) {
    let apart_m = target.and_then(|(target, shown)| {
        Some(shot.rewound.iter().find(|(player, _)| player == target)?.1.feet.distance(shown.feet))
    });
    match (shot.agreement, apart_m) {
        (Agreement::Died, _) => ("somebody died in between".into(), DIM),
        (Agreement::Withheld, _) => ("it hit a player behind cover".into(), DIM),
        (agreement, Some(apart_m)) => {
            let colour = if agreement == Agreement::Disagreed || apart_m > 0.0 { BAD } else { GOOD };
            (format!("the poses are {:.0} mm apart", apart_m * 1000.0), colour)
        }
        (Agreement::Disagreed, None) => ("the verdicts differ".into(), BAD),
        (_, None) => ("nobody was near the shot".into(), DIM),
    }
}
