//! Prints what the window shows, so that a test can wait for it.

use std::fmt::Display;
use std::io::{self, Write};

use boresight_client::{Event, Owner};

use crate::frame::Frame;

#[derive(Clone, Copy, Debug)]
pub struct Trace {
    pub is_on: bool,
}

impl Trace {
    pub fn say(self, line: impl Display) {
        if self.is_on {
            _ = writeln!(io::stdout(), "{line}");
        }
    }

    pub fn events(self, frame: &Frame) {
        for event in &frame.events {
            match event {
                Event::Spawned => self.say("spawned"),
                Event::Judged(shot) => self.say(format_args!("judged {:?}", shot.agreement)),
                Event::Dealt { victim, .. } => self.say(format_args!("hit {}", frame.name_of(*victim))),
                Event::WeaponChanged(weapon) => self.say(format_args!("changed {}", frame.weapon_name(*weapon))),
                Event::Announcement(text) => self.say(format_args!("announced {text}")),
                Event::Chat(chat) => self.say(format_args!("chat {}", chat.text)),
                Event::VariableChanged { owner, name, .. } => {
                    let is_own = [Owner::Match, Owner::Player(frame.player)].contains(owner);
                    if let Some(value) = frame.game.variable(*owner, name).filter(|_| is_own) {
                        self.say(format_args!("variable {name} {value}"));
                    }
                }
                _ => {}
            }
        }
    }
}
