//! Silent aim: only the commands that fire are turned towards the enemy.

use boresight_client::{Angles, Buttons, Client};
use boresight_shared::time::Tick;

#[derive(Debug, Default)]
pub struct Silent {
    /// What to add to the look of a shot.
    pub correction: Option<Angles>,
    altered_through: Tick,
    next_shot: u32,
    fired_in: Tick,
}

impl Silent {
    pub fn alter(&mut self, client: &mut Client) -> Option<()> {
        let newest = client.outgoing_packet()?.newest;
        let fresh = newest.since(std::mem::replace(&mut self.altered_through, newest)).max(0) as usize;
        let camera = client.camera()?;
        let content = client.content()?;
        let has_fired = std::mem::replace(&mut self.next_shot, camera.next_shot) != camera.next_shot;
        if has_fired {
            self.fired_in = newest;
        }
        // A shot without a press blends two commands, so the one before it is turned too.
        let interval = (content.weapon(camera.weapon)?.shot_interval_s() / content.rules().tick_rate.tick_s()) as i64;
        let is_due = (interval - 1..=interval).contains(&newest.since(self.fired_in));
        let correction = self.correction?;
        for command in client.outgoing_packet()?.commands.iter_mut().rev().take(fresh) {
            if has_fired || (is_due && command.buttons.has(Buttons::FIRE)) {
                command.look = (command.look.angles() + correction).into();
                if let Some(press) = &mut command.press {
                    press.look = (press.look.angles() + correction).into();
                }
            }
        }
        Some(())
    }
}
