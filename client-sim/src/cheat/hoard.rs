//! Rapid fire: commands are saved up and sent at once, in the hope that the server plays them all in one tick.

use boresight_client::{Buttons, Client};
use boresight_shared::command::Press;
use boresight_shared::time::Tick;

/// The trigger must have rested this long for a pull to be hoarded.
const REST_S: f32 = 0.6;

#[derive(Debug, Default)]
pub struct Hoard {
    altered_through: Tick,
    last_fire: Tick,
    release_at: Tick,
}

impl Hoard {
    pub fn alter(&mut self, client: &mut Client, hoard_s: f32) {
        // A clock that obeyed the server would send early enough to undo the hoarding.
        client.run_clock_at(1.0);
        let Some(rate) = client.content().map(|content| content.rules().tick_rate) else { return };
        let Some(packet) = client.outgoing_packet() else { return };
        let newest = packet.newest;
        let fresh = newest.since(std::mem::replace(&mut self.altered_through, newest)).max(0) as usize;
        for command in packet.commands.iter_mut().rev().take(fresh).filter(|one| one.buttons.has(Buttons::FIRE)) {
            command.press.get_or_insert(Press { fraction: u8::MAX, look: command.look, view: command.view });
            if newest >= std::mem::replace(&mut self.last_fire, newest) + rate.ticks_in(REST_S) {
                self.release_at = newest + rate.ticks_in(hoard_s);
            }
        }
        // A later match counts its ticks afresh.
        self.last_fire = self.last_fire.min(newest);
        if (1..=rate.ticks_in(hoard_s) as i64).contains(&self.release_at.since(newest)) {
            client.withhold_packet();
        }
    }
}
