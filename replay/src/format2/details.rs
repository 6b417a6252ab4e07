//! The detail of each living player's pose in each tick, coded against its last.

use boresight_shared::ids::MAX_PLAYERS;
use boresight_shared::pose_detail::PoseDetail;
use boresight_shared::protocol::bits::{BitReader, BitWriter};
use boresight_shared::protocol::detail_code::code_detail;

use crate::Poses;

/// By slot, the last detail that was coded in a batch.
#[derive(Debug)]
pub struct Details(Vec<PoseDetail>);

impl Default for Details {
    fn default() -> Self {
        Self(vec![PoseDetail::default(); MAX_PLAYERS])
    }
}

impl Details {
    pub fn write(&mut self, bits: &mut BitWriter, poses: &Poses) {
        for player in poses.players().iter() {
            let last = &mut self.0[player.index()];
            *last = code_detail(bits, poses.whole(player).map_or(last, |(_, detail)| detail), last);
        }
    }

    /// Adds the detail to each of the next frame's poses.
    pub fn read(&mut self, bits: &mut BitReader, poses: &mut Poses) {
        for player in poses.players().iter() {
            let last = &mut self.0[player.index()];
            *last = code_detail(bits, last, last);
            poses.set_whole(player, (poses.get(player).copied().unwrap_or_default(), *last));
        }
    }
}
