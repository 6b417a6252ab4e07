//! Backtracking: a shot claims an older view, in which an enemy was nearer to the crosshair.

use std::collections::VecDeque;

use boresight_client::{Angles, Camera, Client};
use boresight_shared::math::Limit;
use boresight_shared::time::{Tick, ViewTime};

#[derive(Debug, Default)]
pub struct Backtrack {
    recent_views: VecDeque<ViewTime>,
    claimed: Option<ViewTime>,
    altered_through: Tick,
}

impl Backtrack {
    /// Chooses the view to claim, for a player who fires along `aim`.
    pub fn choose(&mut self, client: &Client, camera: &Camera, aim: Option<Angles>, reach_s: f32) {
        self.claimed = None;
        let Some((present, content)) = client.view_time().zip(client.content()) else { return };
        let oldest = present.moment() - content.rules().tick_rate.moments_in_us((reach_s * 1e6) as i64);
        self.recent_views.retain(|view| (oldest..present.moment()).contains(&view.moment()));
        self.recent_views.push_back(present);
        let Some(direction) = aim.map(Angles::direction) else { return };
        let miss = |time: &ViewTime| {
            let players = client.view_at(*time).into_iter().flat_map(|view| view.iter());
            let enemies = players.filter(|(_, pose)| pose.is_enemy_of(client.team()));
            let misses = enemies.map(|(_, pose)| (pose.chest() - camera.eye).normalized().distance(direction));
            misses.fold(f32::MAX, f32::at_most).to_bits()
        };
        self.claimed = self.recent_views.iter().rev().copied().min_by_key(miss).filter(|&best| best != present);
    }

    pub fn alter(&mut self, client: &mut Client) {
        let Some(packet) = client.outgoing_packet() else { return };
        let fresh = packet.newest.since(std::mem::replace(&mut self.altered_through, packet.newest)).max(0) as usize;
        let Some(view) = self.claimed else { return };
        for command in packet.commands.iter_mut().rev().take(fresh) {
            command.view = view;
            if let Some(press) = &mut command.press {
                press.view = view;
            }
        }
    }
}
