//! Format 2: the header and each batch of frames are a list of tagged, length-prefixed records.
//!
//! A reader skips a record whose tag it does not know, and whatever follows the last field that it knows. So a later
//! release can add records, and append fields to one, without a new version.

mod character;
mod details;
mod effects;
mod events;
mod fields;
mod fixtures;
mod header;
mod mode_data;
mod tracks;

use std::collections::BTreeMap;

use boresight_shared::ids::MAX_PLAYERS;
use boresight_shared::protocol::Malformed;
use boresight_shared::protocol::bits::{BitReader, BitWriter};

use self::details::Details;
use self::fields::{Records, write_record};
pub use self::header::{decode_header, encode_header};
use self::tracks::Tracks;
use crate::limits::{MAX_EVENTS_PER_BATCH, MAX_FRAMES_PER_BATCH, MAX_TICK};
use crate::{Event, Frame, PlayerId, Tick, TickRate};

/// The first record of a batch: its first tick, its count of frames, and their bit-packed tracks.
const TRACKS_TAG: u8 = 0;
/// The second: the serial of the player in each slot before its first frame. After a gap, that tells who is still there.
const SERIALS_TAG: u8 = 15;
/// The third: the bit-packed details of the poses in the tracks.
const DETAILS_TAG: u8 = 21;
/// A batch ends early once its events take this much, so that a reader needs little memory for one.
const FULL_EVENT_BYTES: usize = 256 << 10;

/// Up to a second of frames, coded and not yet compressed.
#[derive(Debug)]
pub struct Batch(pub(crate) Vec<u8>);

/// Codes frames as they come. It is cheap enough for the tick; compressing and writing are left to a [`crate::Writer`].
#[derive(Debug)]
pub struct Batcher {
    frames_per_batch: u8,
    first_tick: Tick,
    frame_count: u8,
    tracks: Tracks,
    track_bits: BitWriter,
    details: Details,
    detail_bits: BitWriter,
    event_records: Vec<u8>,
    /// By slot, the serial of each player in the match: now, and before the batch.
    serials: BTreeMap<PlayerId, u32>,
    serials_before: Vec<(PlayerId, u32)>,
}

impl Batcher {
    /// Makes a batch of each second.
    pub fn new(rate: TickRate) -> Self {
        Self {
            frames_per_batch: rate.hz() as u8,
            first_tick: Tick(0),
            frame_count: 0,
            tracks: Tracks::default(),
            track_bits: BitWriter::default(),
            details: Details::default(),
            detail_bits: BitWriter::default(),
            event_records: Vec::new(),
            serials: BTreeMap::new(),
            serials_before: Vec::new(),
        }
    }

    /// Adds the frame of the next tick, and returns a batch if that filled one.
    pub fn push(&mut self, frame: &Frame) -> Option<Batch> {
        if self.frame_count == 0 {
            self.first_tick = frame.tick;
            self.serials_before = self.serials.iter().map(|(&player, &serial)| (player, serial)).collect();
        }
        self.tracks.write(&mut self.track_bits, frame);
        self.details.write(&mut self.detail_bits, &frame.poses);
        for event in &frame.events {
            events::write(&mut self.event_records, self.frame_count, event);
            match event {
                Event::Joined(entrant) => _ = self.serials.insert(entrant.player, entrant.serial),
                Event::Left(player) => _ = self.serials.remove(player),
                _ => {}
            }
        }
        self.frame_count += 1;
        let is_full = self.frame_count >= self.frames_per_batch || self.event_records.len() >= FULL_EVENT_BYTES;
        if is_full { self.flush() } else { None }
    }

    /// The frames since the last batch, if there are any.
    pub fn flush(&mut self) -> Option<Batch> {
        if self.frame_count == 0 {
            return None;
        }
        let mut bytes = Vec::new();
        write_record(&mut bytes, TRACKS_TAG, |record| {
            record.put(self.first_tick);
            record.put(self.frame_count);
            record.put_rest(self.track_bits.finish());
        });
        write_record(&mut bytes, SERIALS_TAG, |record| record.put_list(&self.serials_before));
        write_record(&mut bytes, DETAILS_TAG, |record| record.put_rest(self.detail_bits.finish()));
        bytes.append(&mut self.event_records);
        self.frame_count = 0;
        self.tracks = Tracks::default();
        self.track_bits.clear();
        self.details = Details::default();
        self.detail_bits.clear();
        Some(Batch(bytes))
    }
}

/// What a batch holds.
#[derive(Debug, Default)]
pub struct DecodedBatch {
    pub frames: Vec<Frame>,
    /// The serial of the player in each slot before the first frame.
    pub serials_before: Vec<(PlayerId, u32)>,
}

pub fn decode_batch(batch: &[u8]) -> Result<DecodedBatch, Malformed> {
    if Records(batch).nth(MAX_EVENTS_PER_BATCH).is_some() {
        return Err(Malformed);
    }
    let mut records = Records(batch);
    let (TRACKS_TAG, mut record) = records.next().ok_or(Malformed)?? else { return Err(Malformed) };
    let first_tick: Tick = record.take()?;
    let frame_count: u8 = record.take()?;
    if first_tick.0 > MAX_TICK || usize::from(frame_count) > MAX_FRAMES_PER_BATCH {
        return Err(Malformed);
    }

    let mut bits = BitReader::new(record.rest());
    let mut tracks = Tracks::default();
    let mut frames: Vec<_> = (0..frame_count).map(|index| tracks.read(&mut bits, first_tick + index.into())).collect();
    bits.finish()?;

    let mut serials_before = Vec::new();
    let mut details = Some(Details::default());
    for record in records {
        let (tag, mut record) = record?;
        if tag == SERIALS_TAG {
            serials_before = record.take_list(MAX_PLAYERS)?;
        } else if tag == DETAILS_TAG {
            // A forged batch could repeat it, and have every pose decoded again and again.
            let mut details = details.take().ok_or(Malformed)?;
            let mut bits = BitReader::new(record.rest());
            for frame in &mut frames {
                details.read(&mut bits, &mut frame.poses);
            }
            bits.finish()?;
        } else if let Some((frame_index, event)) = events::read(tag, record)? {
            frames.get_mut(usize::from(frame_index)).ok_or(Malformed)?.events.push(event);
        }
    }
    Ok(DecodedBatch { frames, serials_before })
}
