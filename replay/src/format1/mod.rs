//! Format 1, which is read and never written. Its layouts are frozen here, apart from the types that they decode to.
//!
//! The header and the events are bincode. Commands, poses and links are bit-packed.

mod events;
mod header;
mod tracks;
mod values;

use boresight_shared::protocol::bits::BitReader;
use boresight_shared::protocol::stream;

use self::events::StoredEvent;
pub use self::header::decode_header;
use self::tracks::Tracks;
use self::values::List;
use crate::limits::{MAX_EVENTS_PER_BATCH, MAX_FRAMES_PER_BATCH, MAX_TICK};
use crate::{Event, Frame, Tick};

/// The frames of a batch, unless it is damaged.
pub fn decode_batch(batch: &[u8]) -> Option<Vec<Frame>> {
    let (first_tick, rest) = batch.split_first_chunk()?;
    let (count, rest) = rest.split_first_chunk()?;
    let (track_length, rest) = rest.split_first_chunk()?;
    let (track_bytes, event_bytes) = rest.split_at_checked(u32::from_le_bytes(*track_length) as usize)?;
    let first_tick = u64::from_le_bytes(*first_tick);
    let count = u64::from(u32::from_le_bytes(*count));
    if first_tick > MAX_TICK || count > MAX_FRAMES_PER_BATCH as u64 {
        return None;
    }

    let mut bits = BitReader::new(track_bytes);
    let mut tracks = Tracks::default();
    let mut frames: Vec<_> = (0..count).map(|index| tracks.read(&mut bits, Tick(first_tick + index))).collect();
    bits.finish().ok()?;

    let List::<(u8, StoredEvent), MAX_EVENTS_PER_BATCH>(events) = stream::decode(event_bytes).ok()?;
    for (index, event) in events {
        let events = &mut frames.get_mut(usize::from(index))?.events;
        let mut event = event.into();
        // A kill was stored without its body part, straight after the hit that has it.
        if let (Event::Kill(kill), Some(Event::Hit(hit))) = (&mut event, events.last()) {
            kill.part = (kill.by.is_some() && hit.victim == kill.victim).then_some(hit.part);
        }
        events.push(event);
    }
    Some(frames)
}
