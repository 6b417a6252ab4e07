//! The window's handler: events go to the client at once, and each frame draws what the client then shows.

use std::sync::Arc;
use std::time::{Duration, Instant};

use boresight_client::{Angles, Event, Level};
use miniquad::{EventHandler, KeyCode, KeyMods, MouseButton, window};

use crate::arguments::Arguments;
use crate::controls::{Control, Controls};
use crate::frame::Frame;
use crate::gfx::{Canvas, Renderer, View};
use crate::hud::{Draft, Hud, MENU_PAGE};
use crate::interrupt;
use crate::scene::{self, Scene};
use crate::session::Session;
use crate::trace::Trace;
use crate::viewpoint::Viewpoint;
use crate::window::REPORTS_PER_MOVE;

/// Where nothing waits for the display's refresh, this keeps the window from taking a whole core.
const SHORTEST_FRAME: Duration = Duration::from_millis(2);

const NUMBER_KEYS: [KeyCode; MENU_PAGE] = [
    KeyCode::Key1,
    KeyCode::Key2,
    KeyCode::Key3,
    KeyCode::Key4,
    KeyCode::Key5,
    KeyCode::Key6,
    KeyCode::Key7,
    KeyCode::Key8,
    KeyCode::Key9,
];

pub struct App {
    session: Arc<Session>,
    renderer: Renderer,
    canvas: Canvas,
    controls: Controls,
    viewpoint: Viewpoint,
    scene: Scene,
    hud: Hud,
    trace: Trace,
    /// The level that the renderer holds.
    level: Option<Arc<Level>>,
    /// The mode's phase in the last frame.
    phase: String,
    is_range: bool,
    has_mouse: bool,
    opened: Instant,
    last_frame: Duration,
}

impl App {
    pub fn new(session: Arc<Session>, arguments: &Arguments) -> anyhow::Result<Self> {
        let view = &arguments.view;
        let is_range = arguments.local.range;
        let trace = Trace { is_on: arguments.trace };
        Ok(Self {
            session,
            renderer: Renderer::new()?,
            canvas: Canvas::new(),
            controls: Controls::new(view.sensitivity, view.invert_mouse),
            viewpoint: Viewpoint::new(view.fov, arguments.join.spectate),
            scene: Scene::new(is_range, trace),
            hud: Hud::new(arguments, trace),
            trace,
            level: None,
            phase: String::new(),
            is_range,
            has_mouse: false,
            opened: Instant::now(),
            last_frame: Duration::ZERO,
        })
    }

    fn take_mouse(&mut self, has_mouse: bool) {
        window::set_cursor_grab(has_mouse);
        window::show_mouse(!has_mouse);
        self.has_mouse = has_mouse;
        self.hud.panels.is_idle = !has_mouse;
        self.hud.panels.help &= !has_mouse;
        self.trace.say(if has_mouse { "mouse taken" } else { "mouse freed" });
        self.release_keys();
    }

    fn release_keys(&mut self) {
        self.controls.release_all();
        self.session.edit_input(|input| self.controls.apply(input));
    }

    /// A number key chooses from the menu while that is open, and else a weapon.
    fn press_number(&mut self, index: usize) {
        let Some(page) = self.hud.panels.menu else {
            return self.switch(|slot, slots| u8::try_from(index).ok().filter(|&it| it < slots).unwrap_or(slot));
        };
        self.session.with(|link| {
            let client = link.client();
            let item = client.game_state().and_then(|state| state.menu().get(page * MENU_PAGE + index).cloned());
            if let Some(item) = item.filter(|item| item.is_enabled) {
                client.send_message(&item.message);
            }
        });
    }

    fn edit_draft(&mut self, key: KeyCode) {
        let draft = &mut self.hud.chat.draft;
        match key {
            KeyCode::Enter | KeyCode::KpEnter => {
                if let Some(draft) = draft.take() {
                    self.session.with(|link| draft.send(link.client()));
                }
            }
            KeyCode::Backspace => _ = draft.as_mut().map(|draft| draft.text.pop()),
            KeyCode::Escape => *draft = None,
            _ => {}
        }
    }

    fn set(&mut self, control: Control, is_down: bool) {
        self.controls.set(control, is_down);
        self.session.edit_input(|input| self.controls.apply(input));
    }

    fn turn(&self, turn: Angles) {
        self.session.edit_input(|input| input.look += turn * self.viewpoint.zoom().recip());
    }

    /// `choose` gets the wanted slot and the number of slots.
    fn switch(&self, choose: impl FnOnce(u8, u8) -> u8) {
        let slots = self.session.with(|link| link.client().weapons().len().max(1) as u8);
        self.session.edit_input(|input| input.slot = choose(input.slot, slots).min(slots - 1));
    }

    fn change_sensitivity(&mut self, steps: i32) {
        self.controls.change_sensitivity(steps);
        self.hud.announce(format!("--sensitivity {:.2}", self.controls.sensitivity), self.last_frame);
    }

    fn follow_events(&mut self, frame: &mut Frame) {
        let level = frame.content.level();
        if self.level.replace(level.clone()).is_none_or(|last| !Arc::ptr_eq(&last, level)) {
            let [walls, glass] = scene::level_meshes(level);
            let (least, most) = level.bounds();
            self.renderer.set_level(&walls, &glass, least, most);
            self.viewpoint.enter_level();
        }
        let has_spawned = frame.events.contains(&Event::Spawned) && !self.is_range;
        if let Some(camera) = frame.camera.as_mut().filter(|_| has_spawned) {
            camera.angles = level.spawn_look(camera.body.feet);
            self.session.edit_input(|input| input.look = camera.angles);
        }
        if self.phase != frame.game.phase() {
            frame.game.phase().clone_into(&mut self.phase);
            self.trace.say(format_args!("phase {}", self.phase));
        }
        self.trace.events(frame);
    }

    fn compose(&mut self, mut frame: Frame, elapsed: Duration) -> Vec<View> {
        self.follow_events(&mut frame);
        let lens = self.viewpoint.lens(&frame, elapsed.as_secs_f32(), self.canvas.area);
        let mut views = self.scene.views(&frame, &lens, elapsed);
        self.hud.panels.scores = self.controls.is_down(KeyCode::Tab);
        self.hud.draw(&frame, &lens, &mut self.canvas, &mut views);
        views
    }
}

impl EventHandler for App {
    fn update(&mut self) {
        if self.session.has_ended() || interrupt::has_come() {
            window::order_quit();
        }
    }

    fn draw(&mut self) {
        let now = self.opened.elapsed();
        let elapsed = now - std::mem::replace(&mut self.last_frame, now);
        self.turn(self.controls.arrow_turn(elapsed.as_secs_f32()));
        let (frame, problem) =
            self.session.with(|link| (Frame::of(link.client(), self.controls.tuning, now), link.problem()));
        let (width, height) = window::screen_size();
        self.canvas.begin(width, height);
        let views = frame.map(|frame| self.compose(frame, elapsed)).unwrap_or_default();
        let problem = problem.or(views.is_empty().then(|| "Loading the match".into()));
        self.hud.draw_problem(problem, &mut self.canvas);
        self.renderer.draw(&views, &mut self.canvas);
        std::thread::sleep((now + SHORTEST_FRAME).saturating_sub(self.opened.elapsed()));
    }

    fn raw_mouse_motion(&mut self, right: f32, down: f32) {
        if self.has_mouse {
            self.turn(self.controls.mouse_turn(right / REPORTS_PER_MOVE, down / REPORTS_PER_MOVE));
        }
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, _: f32, _: f32) {
        if self.has_mouse { self.set(Control::Mouse(button), true) } else { self.take_mouse(true) }
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, _: f32, _: f32) {
        self.set(Control::Mouse(button), false);
    }

    fn mouse_wheel_event(&mut self, _: f32, up: f32) {
        if self.has_mouse && up != 0.0 {
            self.switch(|slot, slots| (slot + if up > 0.0 { slots - 1 } else { 1 }) % slots);
        }
    }

    fn char_event(&mut self, letter: char, _: KeyMods, _: bool) {
        if let Some(draft) = &mut self.hud.chat.draft {
            draft.add(letter);
        }
    }

    fn key_down_event(&mut self, key: KeyCode, modifiers: KeyMods, is_repeat: bool) {
        if is_repeat && matches!(key, KeyCode::Enter | KeyCode::KpEnter) {
            return;
        }
        if self.hud.chat.draft.is_some() {
            return self.edit_draft(key);
        }
        if let Some(index) = NUMBER_KEYS.iter().position(|&number| number == key) {
            if !is_repeat {
                self.press_number(index);
            }
            return;
        }
        let panels = &mut self.hud.panels;
        match key {
            KeyCode::Minus => self.change_sensitivity(-1),
            KeyCode::Equal => self.change_sensitivity(1),
            KeyCode::F1 | KeyCode::N | KeyCode::L | KeyCode::B if is_repeat => {}
            KeyCode::F1 => panels.help ^= true,
            KeyCode::N => panels.net_graph ^= true,
            KeyCode::L => panels.last_shot ^= true,
            KeyCode::X => self.scene.clear_holes(),
            KeyCode::B => panels.menu = Some(panels.menu.map_or(0, |page| page + 1)),
            KeyCode::Enter | KeyCode::KpEnter => {
                self.hud.chat.draft = Some(Draft { is_for_team: modifiers.shift, text: String::new() });
                self.release_keys();
            }
            KeyCode::Escape if panels.menu.is_some() => panels.menu = None,
            KeyCode::Escape => self.take_mouse(false),
            KeyCode::Q if !self.has_mouse => window::order_quit(),
            _ => self.set(Control::Key(key), true),
        }
    }

    fn key_up_event(&mut self, key: KeyCode, _: KeyMods) {
        self.set(Control::Key(key), false);
    }

    /// On macOS, Cmd-Q ends the process without a return to `main`.
    fn quit_requested_event(&mut self) {
        self.session.close();
    }

    /// This also comes when another window takes the focus.
    fn window_minimized_event(&mut self) {
        self.take_mouse(false);
    }
}
