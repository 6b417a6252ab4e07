//! Keys and the mouse become a client's input.

use boresight_client::assist::{Technique, Tuning};
use boresight_client::{Angles, Buttons, Input};
use miniquad::{KeyCode, MouseButton};

/// The turn for one count of the mouse at a sensitivity of 1, as in Quake and the games that followed it.
const DEG_PER_COUNT: f32 = 0.022;
const SENSITIVITY_STEP: f32 = 1.1;
const ARROW_TURN_DPS: f32 = 90.0;

pub const HELP: &[(&str, &str)] = &[
    ("W A S D", "move"),
    ("Mouse, arrows", "look"),
    ("Left, right button", "fire, aim"),
    ("Space, Ctrl or C, Shift", "jump, crouch, walk"),
    ("Alt, Q, E", "sprint and lean, if allowed"),
    ("R", "reload"),
    ("1 to 4, wheel", "switch weapons"),
    ("E, middle button", "lock on, with aim assist"),
    ("F", "use"),
    ("B, then 1 to 9", "the mode's menu"),
    ("G, V, Z, H", "the mode's buttons 1 to 4"),
    ("Enter, Shift and Enter", "chat with all, with the team"),
    ("Tab", "scores"),
    ("N", "net graph"),
    ("L", "last shot: seen and rewound"),
    ("X", "clear bullet holes"),
    ("Minus, equals", "sensitivity"),
    ("F1", "these keys"),
    ("Esc, then Q", "free the mouse, then quit"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Control {
    Key(KeyCode),
    Mouse(MouseButton),
}

const BUTTONS: &[(Control, Buttons)] = &[
    (Control::Mouse(MouseButton::Left), Buttons::FIRE),
    (Control::Mouse(MouseButton::Right), Buttons::AIM),
    (Control::Key(KeyCode::R), Buttons::RELOAD),
    (Control::Key(KeyCode::Space), Buttons::JUMP),
    (Control::Key(KeyCode::LeftControl), Buttons::CROUCH),
    (Control::Key(KeyCode::C), Buttons::CROUCH),
    (Control::Key(KeyCode::LeftShift), Buttons::WALK),
    (Control::Key(KeyCode::LeftAlt), Buttons::SPRINT),
    (Control::Key(KeyCode::Q), Buttons::LEAN_LEFT),
    (Control::Key(KeyCode::E), Buttons::LEAN_RIGHT),
    (Control::Key(KeyCode::E), Buttons::LOCK),
    (Control::Mouse(MouseButton::Middle), Buttons::LOCK),
    (Control::Key(KeyCode::F), Buttons::USE),
    (Control::Key(KeyCode::G), Buttons::SPARE[0]),
    (Control::Key(KeyCode::V), Buttons::SPARE[1]),
    (Control::Key(KeyCode::Z), Buttons::SPARE[2]),
    (Control::Key(KeyCode::H), Buttons::SPARE[3]),
];

/// In the order of [`Technique::ALL`].
const ASSIST_KEYS: [KeyCode; 7] =
    [KeyCode::F2, KeyCode::F3, KeyCode::F4, KeyCode::F5, KeyCode::F6, KeyCode::F7, KeyCode::F8];

#[derive(Debug)]
pub struct Controls {
    pub sensitivity: f32,
    pub tuning: Tuning,
    is_inverted: bool,
    held: Vec<Control>,
}

impl Controls {
    pub fn new(sensitivity: f32, is_inverted: bool) -> Self {
        Self { sensitivity, tuning: Tuning::default(), is_inverted, held: Vec::new() }
    }

    pub fn set(&mut self, control: Control, is_down: bool) {
        let switched = ASSIST_KEYS.into_iter().zip(Technique::ALL).find(|(key, _)| control == Control::Key(*key));
        if let Some((_, &technique)) = switched.filter(|_| is_down && !self.held.contains(&control)) {
            self.tuning = self.tuning.with_technique(technique, !self.tuning.uses(technique));
        }
        self.held.retain(|&held| held != control);
        self.held.extend(is_down.then_some(control));
    }

    /// For when the window stops hearing of releases.
    pub fn release_all(&mut self) {
        self.held.clear();
    }

    pub fn is_down(&self, key: KeyCode) -> bool {
        self.held.contains(&Control::Key(key))
    }

    pub fn change_sensitivity(&mut self, steps: i32) {
        self.sensitivity = (self.sensitivity * SENSITIVITY_STEP.powi(steps)).clamp(0.01, 100.0);
    }

    /// Sets the movement and the buttons from what is held.
    pub fn apply(&self, input: &mut Input) {
        input.forward = self.axis(KeyCode::W, KeyCode::S);
        input.right = self.axis(KeyCode::D, KeyCode::A);
        let held = BUTTONS.iter().filter(|(control, _)| self.held.contains(control));
        input.buttons = held.fold(Buttons::NONE, |all, &(_, button)| all | button);
    }

    /// The turn for a move of the mouse, in counts to the right and down.
    pub fn mouse_turn(&self, right: f32, down: f32) -> Angles {
        Angles::new(-right, if self.is_inverted { down } else { -down }) * (DEG_PER_COUNT * self.sensitivity)
    }

    /// The turn that the arrow keys give in `elapsed_s`.
    pub fn arrow_turn(&self, elapsed_s: f32) -> Angles {
        let yaw = self.axis(KeyCode::Left, KeyCode::Right);
        let pitch = self.axis(KeyCode::Up, KeyCode::Down);
        Angles::new(yaw, pitch) * (ARROW_TURN_DPS * elapsed_s)
    }

    fn axis(&self, more: KeyCode, less: KeyCode) -> f32 {
        f32::from(i8::from(self.is_down(more)) - i8::from(self.is_down(less)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_button_with_two_keys_is_down_until_both_are_up() {
        let mut controls = Controls::new(1.0, false);
        let mut input = Input::default();
        let mut is_crouched_after = |key, is_down| {
            controls.set(Control::Key(key), is_down);
            controls.apply(&mut input);
            input.buttons.has(Buttons::CROUCH)
        };
        assert!(is_crouched_after(KeyCode::C, true) && is_crouched_after(KeyCode::LeftControl, true));
        assert!(is_crouched_after(KeyCode::C, false) && !is_crouched_after(KeyCode::LeftControl, false));
    }
}
