//! A client's side of the game mode: its state, its entities, messages to it, and chat.

use boresight_shared::game::{ShownEntity, tidy_text, use_target};
use boresight_shared::ids::PlayerId;
use boresight_shared::level::ShownMover;
use boresight_shared::math::Vec3;
use boresight_shared::protocol::messages::ClientMessage;
use boresight_shared::protocol::stream;

use super::Client;
use crate::game_state::GameState;

/// Messages are dropped while this much waits for the stream.
const MAX_OUTGOING_BYTES: usize = 64 << 10;

impl Client {
    /// The game mode's variables, goals and menu, once a match has been loaded.
    pub fn game_state(&self) -> Option<&GameState> {
        Some(&self.game.as_ref()?.game_state)
    }

    /// The game mode's entities, as they are to be drawn now. Shots and USE are judged against exactly these.
    pub fn entities(&self) -> impl Iterator<Item = ShownEntity<'_>> {
        self.game.iter().flat_map(|game| game.entities())
    }

    /// The entity that [`Buttons::USE`](crate::Buttons::USE) would act on now.
    pub fn use_target(&self) -> Option<ShownEntity<'_>> {
        let game = self.game.as_ref()?;
        use_target(game.level_view(), game.player(), self.use_ray()?, game.entities())
    }

    /// The mover that [`Buttons::USE`](crate::Buttons::USE) would open or close now.
    pub fn use_mover(&self) -> Option<ShownMover<'_>> {
        let [eye, direction] = self.use_ray()?;
        self.level()?.usable_mover(eye, direction)
    }

    /// How far the player's hold of USE has come, from 0 to 1, while the server counts one.
    pub fn use_progress(&self) -> Option<f32> {
        let [start, end] = self.game_state()?.hold?;
        let held = self.view_time()?.moment().since(start.end());
        Some((held as f32 / end.end().since(start.end()).max(1) as f32).clamp(0.0, 1.0))
    }

    /// Sends the game mode a message of up to 200 characters.
    ///
    /// The server takes four messages and chat lines a second from a player, after a burst of 16. It drops the rest.
    pub fn send_message(&mut self, text: &str) {
        if let Some(game) = &self.game {
            self.send(&ClientMessage::ToMode(game.match_id, tidy_text(text)));
        }
    }

    /// Says a line of up to 200 characters to everybody.
    pub fn say(&mut self, text: &str) {
        self.send(&ClientMessage::Chat { is_for_team: false, text: tidy_text(text) });
    }

    /// Says a line of up to 200 characters to the player's team.
    pub fn say_to_team(&mut self, text: &str) {
        self.send(&ClientMessage::Chat { is_for_team: true, text: tidy_text(text) });
    }

    /// Reports a player to the server's operator, with a reason of up to 200 characters. No player is told of it.
    ///
    /// The server takes eight reports from a player in a match. The slot's last holder counts if it is empty.
    pub fn report(&mut self, player: PlayerId, reason: &str) {
        if let Some(game) = &self.game {
            self.send(&ClientMessage::Report(game.match_id, player, tidy_text(reason)));
        }
    }

    /// The eye, and the direction that it faces.
    fn use_ray(&self) -> Option<[Vec3; 2]> {
        let state = self.game.as_ref()?.prediction.state.as_ref()?;
        Some([state.body.eye(), state.facing(self.input().look.into()).angles().direction()])
    }

    fn send(&mut self, message: &ClientMessage) {
        if self.game.is_some() && self.outgoing.len() < MAX_OUTGOING_BYTES {
            self.outgoing.extend(stream::frame(message));
        }
    }
}
