//! All that is drawn over the world.

mod assist;
mod chat;
mod crosshair;
mod last_shot;
mod mode;
mod net_graph;
mod scores;
mod status;

use std::time::Duration;

use boresight_client::{Conditions, Event, JudgedShot, Owner, Vec3};

use self::chat::ChatBox;
pub use self::chat::Draft;
use self::crosshair::Crosshair;
pub use self::mode::MENU_PAGE;
use self::net_graph::NetGraph;
use self::scores::KillFeed;
use crate::arguments::Arguments;
use crate::controls::HELP;
use crate::frame::Frame;
use crate::gfx::{Align, Area, Canvas, Colour, Lens, View};
use crate::session::range::MARKS;
use crate::trace::Trace;

const PANEL: Colour = Colour::hex(0x0d1117).faded(0.72);
const DIM: Colour = Colour::hex(0xb7c0ca);
const GOOD: Colour = Colour::hex(0x63d98a);
const WARN: Colour = Colour::hex(0xffcf4a);
const BAD: Colour = Colour::hex(0xff5d52);
const ANNOUNCEMENT_S: f32 = 2.5;
const LABEL_HEIGHT_M: f32 = 2.0;
const MAX_PROBLEM_LINES: usize = 10;

/// What the player has asked to see.
#[derive(Debug, Default)]
pub struct Panels {
    /// The window does not have the mouse.
    pub is_idle: bool,
    pub help: bool,
    pub scores: bool,
    pub net_graph: bool,
    pub last_shot: bool,
    /// The page of the mode's menu, while that is open.
    pub menu: Option<usize>,
}

pub struct Hud {
    pub panels: Panels,
    pub chat: ChatBox,
    crosshair: Crosshair,
    feed: KillFeed,
    net_graph: NetGraph,
    last_shot: Option<Box<JudgedShot>>,
    announcement: (String, Duration),
    problem: Option<String>,
    has_ended: bool,
    is_range: bool,
    is_spectator: bool,
    trace: Trace,
}

impl Hud {
    pub fn new(arguments: &Arguments, trace: Trace) -> Self {
        let net_graph = arguments.link.conditions() != Conditions::default();
        Self {
            panels: Panels { is_idle: true, help: true, net_graph, ..Panels::default() },
            chat: ChatBox::default(),
            crosshair: Crosshair::default(),
            feed: KillFeed::default(),
            net_graph: NetGraph::default(),
            last_shot: None,
            announcement: Default::default(),
            problem: None,
            has_ended: false,
            is_range: arguments.local.range,
            is_spectator: arguments.join.spectate,
            trace,
        }
    }

    /// Shows a line for a moment.
    pub fn announce(&mut self, text: String, now: Duration) {
        self.announcement = (text, now);
    }

    /// Draws on `canvas`, and adds the pictures of the last shot to `views`.
    pub fn draw(&mut self, frame: &Frame, lens: &Lens, canvas: &mut Canvas, views: &mut Vec<View>) {
        for event in &frame.events {
            self.note(event, frame);
        }
        self.net_graph.sample(frame);
        self.draw_labels(frame, lens, canvas);
        if let Some(camera) = frame.camera.filter(|camera| camera.blindness > 0.0) {
            canvas.fill(canvas.area, Colour::WHITE.faded(camera.blindness));
        }
        mode::draw_goals(frame, lens, canvas);
        assist::draw(frame, lens, canvas);
        self.crosshair.draw(frame, lens, canvas);
        self.feed.draw(frame, canvas);
        if !self.is_spectator && !self.has_ended {
            status::draw(frame, canvas);
        }
        mode::draw_variables(frame, canvas);
        mode::draw_use(frame, canvas);
        self.chat.draw(frame, canvas);
        self.panels.menu.take_if(|page| frame.game.menu().len() <= *page * MENU_PAGE);
        if !self.is_range {
            scores::draw_summary(frame, canvas);
        }
        if self.panels.net_graph {
            self.net_graph.draw(canvas);
        }
        if self.panels.last_shot {
            views.extend(last_shot::draw(self.last_shot.as_deref(), frame, canvas));
        }
        let colour = WARN.faded(frame.left_of(self.announcement.1, ANNOUNCEMENT_S) * 4.0);
        canvas.text(
            &self.announcement.0,
            [canvas.area.centre()[0], canvas.area.height * 0.78],
            1.4,
            Align::Centre,
            colour,
        );
        if self.panels.scores || self.has_ended {
            scores::draw_board(frame, if self.has_ended { "The match is over" } else { "Scores" }, canvas);
        } else if let Some(page) = self.panels.menu {
            mode::draw_menu(frame, page, canvas);
        } else if self.panels.help && self.problem.is_none() {
            draw_help(if self.panels.is_idle { "Click to play" } else { "Keys" }, canvas);
        } else if self.panels.is_idle {
            // A designer who has gone to the editor still wants to see the wall.
            let place = [canvas.area.centre()[0], canvas.area.height - 2.0 * canvas.em];
            canvas.text("Click to play, or Q to quit", place, 1.2, Align::Centre, WARN);
        }
    }

    pub fn draw_problem(&mut self, problem: Option<String>, canvas: &mut Canvas) {
        if problem != self.problem {
            self.trace.say(format_args!("problem {}", problem.as_deref().unwrap_or("over")));
            self.problem = problem;
        }
        let Some(problem) = &self.problem else { return };
        let em = canvas.em;
        let width = canvas.area.width - 4.0 * canvas.em;
        let lines = problem.lines().flat_map(|line| canvas.wrap(line, 1.1, width - 2.0 * em));
        let lines: Vec<_> = lines.take(MAX_PROBLEM_LINES).collect();
        let area = Area::new(2.0 * em, 4.0 * em, width, (lines.len() as f32 * 1.4 + 1.0) * em);
        canvas.fill(area, Colour::hex(0x6e1712).faded(0.92));
        for (row, line) in (1u8..).zip(lines) {
            canvas.text(
                line,
                [3.0 * em, area.top + (f32::from(row) * 1.4 + 0.1) * em],
                1.1,
                Align::Left,
                Colour::WHITE,
            );
        }
    }

    fn note(&mut self, event: &Event, frame: &Frame) {
        self.crosshair.note(event, frame);
        self.feed.note(event, frame);
        self.chat.note(event, frame);
        match event {
            Event::MatchBegan => {
                self.has_ended = false;
                self.last_shot = None;
            }
            Event::MatchEnded => self.has_ended = true,
            Event::Phase(phase) => self.announce(scores::describe(*phase, frame), frame.now),
            Event::Announcement(text) => self.announce(text.clone(), frame.now),
            Event::Judged(shot) => self.last_shot = Some(shot.clone()),
            Event::WeaponChanged(weapon) => {
                self.announce(format!("{} has changed", frame.weapon_name(*weapon)), frame.now)
            }
            _ => {}
        }
    }

    /// Distances on the range. Elsewhere, entities' labels, and the names of team-mates, or for a spectator of all.
    fn draw_labels(&self, frame: &Frame, lens: &Lens, canvas: &mut Canvas) {
        let mut taken: Vec<Area> = Vec::new();
        let mut label = |text: &str, feet: Vec3| {
            let place = feet + Vec3::UP * LABEL_HEIGHT_M;
            let em = canvas.em;
            let is_seen = |at: &[f32; 2]| canvas.area.holds(*at) && frame.level.view().in_sight(lens.eye, place);
            let Some([x, y]) = lens.project(place).filter(is_seen) else {
                return;
            };
            let width = canvas.width_of(text, 0.8) + 0.6 * em;
            let mut area = Area::new(x - width / 2.0, y - 1.5 * em, width, 1.2 * em);
            while taken.iter().any(|other| other.overlaps(&area)) && area.top > 0.0 {
                area.top -= 1.4 * em;
            }
            taken.push(area);
            canvas.fill(area, PANEL.faded(0.7));
            canvas.text(text, [x, area.top + 0.87 * em], 0.8, Align::Centre, Colour::WHITE);
        };
        if self.is_range {
            for mark in &MARKS {
                label(&mark.label(), mark.feet());
            }
        }
        let named = frame.others.iter().filter(|(_, pose)| self.is_spectator || !pose.is_enemy_of(frame.team));
        for (player, pose) in named {
            label(frame.name_of(*player), pose.feet);
        }
        for (id, entity, position) in frame.entities.iter().filter(|(_, entity, _)| entity.carrier().is_none()) {
            let variables = frame.game.variables(Owner::Entity(*id)).map(|(name, value)| format!("  {name} {value}"));
            let text = entity.label.clone() + &variables.collect::<String>();
            if !text.is_empty() {
                label(text.trim(), *position + Vec3::UP * (2.0 * entity.radius_m - LABEL_HEIGHT_M));
            }
        }
    }
}

/// Draws a panel of this size in ems in the middle of the window, and returns the area under its title.
fn dialogue(canvas: &mut Canvas, title: &str, [width, height]: [f32; 2]) -> Area {
    let em = canvas.em;
    let [x, y] = canvas.area.centre();
    let left = x - width * em / 2.0;
    let top = y - (height + 4.0) * em / 2.0;
    canvas.fill(Area::new(left - em, top, (width + 2.0) * em, (height + 4.0) * em), PANEL);
    canvas.text(title, [x, top + 2.2 * em], 1.6, Align::Centre, WARN);
    Area::new(left, top + 3.0 * em, width * em, height * em)
}

fn draw_help(title: &str, canvas: &mut Canvas) {
    let area = dialogue(canvas, title, [29.0, HELP.len() as f32 * 1.4]);
    for (row, (keys, deed)) in (1u8..).zip(HELP) {
        let x = area.left + 12.5 * canvas.em;
        let y = area.top + f32::from(row) * 1.4 * canvas.em;
        canvas.text(keys, [x, y], 1.0, Align::Right, Colour::WHITE);
        canvas.text(deed, [x + canvas.em, y], 1.0, Align::Left, DIM);
    }
}
