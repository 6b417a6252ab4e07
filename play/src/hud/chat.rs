//! Text chat: the latest lines, and the one that is being typed.

use std::collections::VecDeque;
use std::time::Duration;

use boresight_client::{Client, Event};
use boresight_shared::game::MAX_TEXT_CHARS;

use super::{GOOD, PANEL, WARN};
use crate::frame::Frame;
use crate::gfx::{Align, Area, Canvas, Colour};

const SHOWN_S: f32 = 10.0;
const MAX_LINES: usize = 6;

/// A line that is being typed.
#[derive(Debug)]
pub struct Draft {
    pub is_for_team: bool,
    pub text: String,
}

impl Draft {
    pub fn add(&mut self, letter: char) {
        if !letter.is_control() && self.text.chars().count() < MAX_TEXT_CHARS {
            self.text.push(letter);
        }
    }

    /// A line that begins with a slash goes to the game mode.
    pub fn send(&self, client: &mut Client) {
        match self.text.strip_prefix('/') {
            Some(message) => client.send_message(message),
            None if self.is_for_team => client.say_to_team(&self.text),
            None => client.say(&self.text),
        }
    }
}

#[derive(Debug, Default)]
pub struct ChatBox {
    pub draft: Option<Draft>,
    lines: VecDeque<(String, Colour, Duration)>,
}

impl ChatBox {
    pub fn note(&mut self, event: &Event, frame: &Frame) {
        let Event::Chat(chat) = event else { return };
        let colour = if chat.is_for_team { GOOD } else { Colour::WHITE };
        self.lines.push_front((format!("{}: {}", frame.name_of(chat.speaker), chat.text), colour, frame.now));
        self.lines.truncate(MAX_LINES);
    }

    pub fn draw(&mut self, frame: &Frame, canvas: &mut Canvas) {
        let em = canvas.em;
        let typed = self
            .draft
            .as_ref()
            .map(|draft| (format!("{}: {}_", if draft.is_for_team { "To team" } else { "To all" }, draft.text), WARN));
        let recent = self.lines.iter().filter(|(.., since)| typed.is_some() || frame.left_of(*since, SHOWN_S) > 0.0);
        let mut top = canvas.area.height - 2.5 * em;
        let left = 18.0 * em;
        for (text, colour) in typed.iter().map(|(text, colour)| (text, colour)).chain(recent.map(|it| (&it.0, &it.1))) {
            for line in canvas.wrap(text, 1.0, (canvas.area.width - left - 15.0 * em).max(10.0 * em)).into_iter().rev()
            {
                let width = canvas.width_of(line, 1.0) + em;
                canvas.fill(Area::new(left, top, width, 1.5 * em), PANEL);
                canvas.text(line, [left + 0.5 * em, top + 1.05 * em], 1.0, Align::Left, *colour);
                top -= 1.5 * em;
            }
        }
    }
}
