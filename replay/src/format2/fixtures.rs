//! A level's movers, ladders and pads.

use boresight_shared::level::{FixtureData, MAX_LADDERS, MAX_MOVER_TRIANGLES, MAX_MOVERS, MAX_PADS, MoverData, Travel};
use boresight_shared::protocol::Malformed;

use super::fields::{Field, RecordReader, RecordWriter};
use crate::{Ladder, Pad, Vec3};

impl Field for FixtureData {
    fn write(&self, record: &mut RecordWriter) {
        record.put_list(&self.movers);
        record.put_list(&self.ladders);
        record.put_list(&self.pads);
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        Ok(Self {
            movers: record.take_list(MAX_MOVERS)?,
            ladders: record.take_list(MAX_LADDERS)?,
            pads: record.take_list(MAX_PADS)?,
        })
    }
}

impl Field for MoverData {
    fn write(&self, record: &mut RecordWriter) {
        record.put_text(&self.name);
        record.put_list(&self.triangles);
        record.put(self.travel);
        record.put((self.time_s, self.wait_s));
        record.put((self.start, self.near_m));
        record.put(self.crush_damage);
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        Ok(Self {
            name: record.take_text()?,
            triangles: record.take_list(MAX_MOVER_TRIANGLES)?,
            travel: record.take()?,
            time_s: record.take()?,
            wait_s: record.take()?,
            start: record.take()?,
            near_m: record.take()?,
            crush_damage: record.take()?,
        })
    }
}

/// A triangle's corners.
impl Field for [Vec3; 3] {
    fn write(&self, record: &mut RecordWriter) {
        record.put((self[0], (self[1], self[2])));
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        Ok([record.take()?, record.take()?, record.take()?])
    }
}

impl Field for Travel {
    fn write(&self, record: &mut RecordWriter) {
        match *self {
            Self::Slide(offset) => record.put((0u8, offset)),
            Self::Turn { hinge, axis, angle_deg } => record.put(((1u8, hinge), (axis, angle_deg))),
        }
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        match record.take()? {
            0u8 => Ok(Self::Slide(record.take()?)),
            1 => Ok(Self::Turn { hinge: record.take()?, axis: record.take()?, angle_deg: record.take()? }),
            _ => Err(Malformed),
        }
    }
}

impl Field for Ladder {
    fn write(&self, record: &mut RecordWriter) {
        record.put([self.min, self.max, self.facing]);
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        Ok(Self::new(record.take()?, record.take()?, record.take()?))
    }
}

impl Field for Pad {
    fn write(&self, record: &mut RecordWriter) {
        record.put(([self.min, self.max, self.to], self.apex_m));
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        Ok(Self::new(record.take()?, record.take()?, record.take()?, record.take()?))
    }
}
