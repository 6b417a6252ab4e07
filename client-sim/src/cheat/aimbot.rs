//! What an aimbot adds to the player's own look.

use boresight_client::{Angles, PlayerId};

/// The time constant with which the look goes over to another enemy, or back to the hand.
const EASE_S: f32 = 0.1;

#[derive(Debug, Default)]
pub struct Aimbot {
    enemy: Option<PlayerId>,
    offset: Angles,
    /// How far the offset has yet to come since the enemy changed.
    behind: Angles,
}

impl Aimbot {
    /// Follows `goal`, an enemy and the turn onto it, or lets go without one. A snap takes an enemy at once.
    pub fn follow(&mut self, goal: Option<(PlayerId, Angles)>, snaps: bool, elapsed_s: f32) -> Angles {
        let enemy = goal.map(|goal| goal.0);
        let turn = goal.map_or(Angles::ZERO, |goal| goal.1);
        if std::mem::replace(&mut self.enemy, enemy) != enemy {
            self.behind = if snaps && enemy.is_some() { Angles::ZERO } else { turn - self.offset };
        }
        self.behind = self.behind * (EASE_S / (EASE_S + elapsed_s));
        self.offset = turn - self.behind;
        self.offset
    }
}
