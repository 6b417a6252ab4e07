//! Records, and the fields in them.
//!
//! A record is a tag byte, a 32-bit length and its fields. Integers are LEB128 varints, and floats are their 4 bytes.

use boresight_shared::ids::MAX_PLAYERS;
use boresight_shared::protocol::Malformed;

use crate::codes::Coded;
use crate::{Angles, EntityId, GoalId, Moment, MoverId, PlayerId, Tick, Vec3, ViewTime, WeaponId};

/// A value that can be a field of a record.
pub trait Field: Sized {
    fn write(&self, record: &mut RecordWriter);

    fn read(record: &mut RecordReader) -> Result<Self, Malformed>;
}

/// Appends a record to `out`, with the fields that `fill` puts into it.
pub fn write_record(out: &mut Vec<u8>, tag: u8, fill: impl FnOnce(&mut RecordWriter)) {
    out.push(tag);
    out.extend([0; 4]);
    let start = out.len();
    fill(&mut RecordWriter(out));
    let length = (out.len() - start) as u32;
    out[start - 4..start].copy_from_slice(&length.to_le_bytes());
}

/// The records in some bytes, each with its tag.
pub struct Records<'a>(pub &'a [u8]);

impl<'a> Iterator for Records<'a> {
    type Item = Result<(u8, RecordReader<'a>), Malformed>;

    fn next(&mut self) -> Option<Self::Item> {
        let (&tag, rest) = std::mem::take(&mut self.0).split_first()?;
        let split = rest
            .split_first_chunk()
            .and_then(|(length, rest)| rest.split_at_checked(u32::from_le_bytes(*length) as usize));
        let Some((fields, rest)) = split else { return Some(Err(Malformed)) };
        self.0 = rest;
        Some(Ok((tag, RecordReader(fields))))
    }
}

pub struct RecordWriter<'a>(&'a mut Vec<u8>);

impl RecordWriter<'_> {
    pub fn put(&mut self, field: impl Field) {
        field.write(self);
    }

    pub fn put_text(&mut self, text: &str) {
        self.put(text.len() as u64);
        self.put_rest(text.as_bytes());
    }

    pub fn put_list(&mut self, items: &[impl Field]) {
        self.put(items.len() as u64);
        for item in items {
            item.write(self);
        }
    }

    /// Bytes without a length, which therefore have to end the record.
    pub fn put_rest(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }
}

pub struct RecordReader<'a>(&'a [u8]);

impl<'a> RecordReader<'a> {
    pub fn take<T: Field>(&mut self) -> Result<T, Malformed> {
        T::read(self)
    }

    pub fn take_text(&mut self) -> Result<String, Malformed> {
        let length: u32 = self.take()?;
        let bytes = self.0.split_off(..length as usize).ok_or(Malformed)?;
        String::from_utf8(bytes.to_vec()).map_err(|_| Malformed)
    }

    /// A list of at most `max` items. A longer one is refused before any of it is read.
    pub fn take_list<T: Field>(&mut self, max: usize) -> Result<Vec<T>, Malformed> {
        let count: u32 = self.take()?;
        if count as usize > max {
            return Err(Malformed);
        }
        (0..count).map(|_| self.take()).collect()
    }

    /// A field that was appended to the record later, and so may be missing.
    pub fn take_appended<T: Field + Default>(&mut self) -> Result<T, Malformed> {
        if self.0.is_empty() { Ok(T::default()) } else { self.take() }
    }

    pub fn rest(self) -> &'a [u8] {
        self.0
    }

    fn take_bytes<const N: usize>(&mut self) -> Result<[u8; N], Malformed> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or(Malformed)?;
        self.0 = rest;
        Ok(*bytes)
    }
}

impl Field for u64 {
    fn write(&self, record: &mut RecordWriter) {
        let mut rest = *self;
        while rest >= 0x80 {
            record.0.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        record.0.push(rest as u8);
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        let mut value = 0;
        for shift in (0..Self::BITS).step_by(7) {
            let [byte] = record.take_bytes()?;
            value |= Self::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(Malformed)
    }
}

impl<const N: usize> Field for [u8; N] {
    fn write(&self, record: &mut RecordWriter) {
        record.put_rest(self);
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        record.take_bytes()
    }
}

impl Field for String {
    fn write(&self, record: &mut RecordWriter) {
        record.put_text(self);
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        record.take_text()
    }
}

impl<T: Field> Field for Option<T> {
    fn write(&self, record: &mut RecordWriter) {
        record.put(self.is_some());
        if let Some(value) = self {
            value.write(record);
        }
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        record.take::<bool>()?.then(|| record.take()).transpose()
    }
}

impl<A: Field, B: Field> Field for (A, B) {
    fn write(&self, record: &mut RecordWriter) {
        self.0.write(record);
        self.1.write(record);
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        Ok((record.take()?, record.take()?))
    }
}

/// Makes a type a field by way of one that is. The way back gives `None` for a value that is not valid.
macro_rules! stored_as {
    ($type:ty as $stored:ty, $to:expr, $from:expr) => {
        impl Field for $type {
            fn write(&self, record: &mut RecordWriter) {
                let to: fn($type) -> $stored = $to;
                record.put(to(*self));
            }

            fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
                let from: fn($stored) -> Option<$type> = $from;
                from(record.take()?).ok_or(Malformed)
            }
        }
    };
}

stored_as!(u32 as u64, u64::from, |value| value.try_into().ok());
stored_as!(u16 as u64, u64::from, |value| value.try_into().ok());
stored_as!(u8 as u64, u64::from, |value| value.try_into().ok());
stored_as!(bool as u64, u64::from, |value| Some(value != 0));
stored_as!(i16 as [u8; 2], i16::to_le_bytes, |bytes| Some(i16::from_le_bytes(bytes)));
stored_as!(f32 as [u8; 4], f32::to_le_bytes, |bytes| Some(f32::from_le_bytes(bytes)));
stored_as!(f64 as [u8; 8], f64::to_le_bytes, |bytes| Some(f64::from_le_bytes(bytes)));
stored_as!(EntityId as u32, |entity| entity.0, |value| Some(EntityId(value)));
stored_as!(GoalId as u32, |goal| goal.0, |value| Some(GoalId(value)));
stored_as!(Tick as u64, |tick| tick.0, |value| Some(Tick(value)));
stored_as!(Moment as u64, |moment| moment.0 as u64, |value| Some(Moment(value as i64)));
stored_as!(MoverId as u8, |mover| mover.0, |value| Some(MoverId(value)));
stored_as!(WeaponId as u8, |weapon| weapon.0, |value| Some(WeaponId(value)));
// Readers index tables by slot, so none may lie past the last.
stored_as!(PlayerId as u8, |player| player.0, |slot| (usize::from(slot) < MAX_PLAYERS).then_some(PlayerId(slot)));
stored_as!(Angles as (f32, f32), |angles| (angles.yaw, angles.pitch), |(yaw, pitch)| Some(Angles::new(yaw, pitch)));
stored_as!(Vec3 as (f32, (f32, f32)), |Vec3 { x, y, z }| (x, (y, z)), |(x, (y, z))| Some(Vec3::new(x, y, z)));
stored_as!(ViewTime as ((Tick, Tick), u8), |view| ((view.from, view.to), view.fraction), |((from, to), fraction)| {
    Some(ViewTime { from, to, fraction })
});

impl<T: Coded> Field for T {
    fn write(&self, record: &mut RecordWriter) {
        record.put(self.code());
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        T::from_code(record.take()?).ok_or(Malformed)
    }
}
