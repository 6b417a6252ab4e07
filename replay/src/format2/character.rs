//! A character's capsules and baked clips.

use boresight_shared::protocol::Malformed;
use boresight_shared::rig::{MAX_CAPSULES, MAX_FRAMES, MAX_TRACKS, Rig, RigCapsule, Track};

use super::fields::{Field, RecordReader, RecordWriter};
use crate::ClipSource;

impl Field for Rig {
    fn write(&self, record: &mut RecordWriter) {
        record.put_text(&self.name);
        record.put(self.pitch_share);
        record.put_list(&self.capsules);
        record.put_list(&self.tracks);
        record.put_list(&self.clips);
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        Ok(Self {
            name: record.take_text()?,
            pitch_share: record.take()?,
            capsules: record.take_list(MAX_CAPSULES)?,
            tracks: record.take_list(MAX_TRACKS)?,
            clips: record.take_list(MAX_TRACKS)?,
        })
    }
}

impl Field for RigCapsule {
    fn write(&self, record: &mut RecordWriter) {
        record.put((self.part, (self.radius_m, self.bends)));
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        Ok(Self { part: record.take()?, radius_m: record.take()?, bends: record.take()? })
    }
}

impl Field for Track {
    fn write(&self, record: &mut RecordWriter) {
        record.put_text(&self.source.animation);
        record.put((self.source.from_s, self.source.to_s));
        record.put(self.source.is_derived_crouch);
        record.put_list(&self.frames);
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        let source = ClipSource::new(record.take()?, record.take()?, record.take()?, record.take()?);
        Ok(Self { source, frames: record.take_list(MAX_FRAMES)? })
    }
}

/// A frame's points.
impl Field for Vec<[i16; 3]> {
    fn write(&self, record: &mut RecordWriter) {
        record.put_list(self.as_flattened());
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        Ok(record.take_list(3 * (1 + 2 * MAX_CAPSULES))?.as_chunks().0.to_vec())
    }
}
