//! The window's handler: events go to the client at once, and each frame draws what the client then shows.

use std::sync::Arc;
use std::time::{Duration, Instant};

use boresight_client::{Angles, Event, Level};
use miniquad::{EventHandler, KeyCode, KeyMods, MouseButton, window};

use crate::arguments::Arguments;
use crate::controls::{Control, Controls};
use crate::frame::Frame;
use crate::gfx::{Canvas, Renderer, View};
use crate::hud::Hud;
use crate::interrupt;
use crate::scene::{self, Scene};
use crate::session::Session;
use crate::trace::Trace;
use crate::viewpoint::Viewpoint;
use crate::window::REPORTS_PER_MOVE;

/// Where nothing waits for the display's refresh, this keeps the window from taking a whole core.
const SHORTEST_FRAME: Duration = Duration::from_millis(2);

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
        self.controls.release_all();
        self.session.edit_input(|input| self.controls.apply(input));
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

    fn key_down_event(&mut self, key: KeyCode, _: KeyMods, is_repeat: bool) {
        let panels = &mut self.hud.panels;
        match key {
            KeyCode::Minus => self.change_sensitivity(-1),
            KeyCode::Equal => self.change_sensitivity(1),
            KeyCode::F1 | KeyCode::N | KeyCode::L if is_repeat => {}
            KeyCode::F1 => panels.help ^= true,
            KeyCode::N => panels.net_graph ^= true,
            KeyCode::L => panels.last_shot ^= true,
            KeyCode::X => self.scene.clear_holes(),
            KeyCode::Escape => self.take_mouse(false),
            KeyCode::Q if !self.has_mouse => window::order_quit(),
            KeyCode::Key1 => self.switch(|_, _| 0),
            KeyCode::Key2 => self.switch(|_, _| 1),
            KeyCode::Key3 => self.switch(|_, _| 2),
            KeyCode::Key4 => self.switch(|_, _| 3),
            _ => self.set(Control::Key(key), true),
        }
    }

    fn key_up_event(&mut self, key: KeyCode, _: KeyMods) {
        self.set(Control::Key(key), false);
    }

    /// This also comes when another window takes the focus.
    fn window_minimized_event(&mut self) {
        self.take_mouse(false);
    }
}
