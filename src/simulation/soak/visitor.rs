//! A client of the soak.

use std::time::Duration;

use boresight_client::{Buttons, Client};
use boresight_client_sim::bot::{Bot, Pilot};
use boresight_replay::ViewTime;
use boresight_shared::rng::Draws;

/// A bot, whose packets may be spoilt on their way out.
#[derive(Debug)]
pub struct Visitor {
    pub bot: Bot,
    /// Set if it spoils them.
    pub vandal: Option<Draws>,
}

impl Visitor {
    pub fn is_honest(&self) -> bool {
        self.vandal.is_none() && self.bot.spec().cheat.is_none()
    }
}

impl Pilot for Visitor {
    fn next_frame(&self) -> Option<Duration> {
        self.bot.next_frame()
    }

    fn act(&mut self, client: &mut Client, now: Duration) {
        self.bot.act(client, now);
        let Some(draws) = &mut self.vandal else { return };
        if draws.chance(0.01) {
            // What the mode offers, also when it is not on offer now, or else nonsense.
            let menu = client.game_state().map(|state| state.menu()).unwrap_or_default();
            let item = menu.get(draws.below(menu.len() + 1));
            let message = item.map_or_else(|| format!("\u{1b}%{}", draws.bits()), |item| item.message.clone());
            client.send_message(&message);
            client.say(&message);
        }
        let Some(packet) = client.outgoing_packet() else { return };
        let newest = packet.newest;
        let Some(command) = packet.commands.last_mut() else { return };
        let mut near = || newest + 100 - draws.below(300) as u64;
        let one = near();
        let other = near();
        let bits = draws.bits();
        match draws.below(20) {
            0 => packet.newest = one,
            1 => {
                packet.ack.newest = one;
                packet.ack.earlier = bits;
            }
            2 => command.view = ViewTime { from: one, to: other, fraction: bits as u8 },
            3 => {
                command.buttons = Buttons(bits as u16);
                command.slot = (bits >> 16) as u8;
            }
            4 => {
                command.look.pitch = bits as i16;
                command.forward = (bits >> 16) as i8;
            }
            5 => command.press.get_or_insert_default().fraction = bits as u8,
            _ => {}
        }
    }
}
