//! Reads an aim trace row by row, in constant space.

use std::borrow::Cow;
use std::io::{self, Read};

use boresight_shared::math::{Angles, wrap_deg};

use super::columns::{self, Column, Header, NAMES};
use super::text;
use crate::sample::{Flight, Sample, Shot, Target};

/// The header is sought within this much of the text.
const HEADER_BYTES: u64 = 64 << 10;
/// The most text that one row, with the empty lines before it, may take.
const ROW_BYTES: u64 = 1 << 20;
/// Over a day at 200 rows a second.
const MOST_ROWS: u64 = 20_000_000;
/// Allows for Unix time, at which seconds still resolve microseconds.
const LATEST_S: f64 = 1e10;
/// Yaw may be left unwrapped.
const WIDEST_YAW_DEG: f64 = 1e9;
/// An enemy who moves further between rows than this, plus `FASTEST_MPS`, is another enemy.
const JUMP_M: f32 = 0.5;
const FASTEST_MPS: f32 = 40.0;
/// Stands in for a distance that the trace leaves out.
const USUAL_DISTANCE_M: f32 = 15.0;

/// Why an aim trace could not be read. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
#[error("{}{cause}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct TraceError {
    line: Option<u64>,
    cause: String,
}

impl TraceError {
    pub(crate) fn is_other_kind(&self) -> bool {
        self.cause.starts_with(columns::NO_HEADER)
    }
}

impl From<io::Error> for TraceError {
    fn from(error: io::Error) -> Self {
        Self { line: None, cause: error.to_string() }
    }
}

/// The samples of an aim trace in CSV, plain or gzipped. It ends after its first error.
pub struct TraceReader<'a> {
    rows: csv::Reader<io::Take<Box<dyn Read + 'a>>>,
    header: Header,
    row: csv::ByteRecord,
    rows_read: u64,
    last: Option<Sample>,
    segment_label: String,
    targets_seen: u32,
    failed: bool,
}

impl<'a> TraceReader<'a> {
    /// Reads as far as the header.
    ///
    /// # Errors
    /// If the input cannot be read, or no header names the required columns.
    pub fn new(input: impl Read + 'a) -> Result<Self, TraceError> {
        let (start, mut input) = text::peek(text::open(input)?, HEADER_BYTES)?;
        let header = Header::find(&start).map_err(|(line, cause)| TraceError { line, cause })?;
        io::copy(&mut input.by_ref().take(header.bytes as u64), &mut io::sink())?;
        let mut format = csv::ReaderBuilder::new();
        format.delimiter(header.delimiter).has_headers(false).flexible(true);
        Ok(Self {
            rows: format.from_reader(input.take(ROW_BYTES)),
            header,
            row: csv::ByteRecord::new(),
            rows_read: 0,
            last: None,
            segment_label: String::new(),
            targets_seen: 0,
            failed: false,
        })
    }

    fn cell(&self, column: Column) -> Cow<'_, str> {
        let bytes = self.header.places[column as usize].and_then(|place| self.row.get(place)).unwrap_or_default();
        match String::from_utf8_lossy(bytes) {
            Cow::Borrowed(text) => text.trim().trim_matches('"').into(),
            Cow::Owned(text) => text.trim_matches([' ', char::REPLACEMENT_CHARACTER]).to_owned().into(),
        }
    }

    fn refuse(&self, column: Column, wanted: &str) -> String {
        let cell: String = self.cell(column).chars().take(40).collect();
        format!("{} is {cell:?}, but must be {wanted}", NAMES[column as usize])
    }

    fn number(&self, column: Column, limit: f64) -> Result<f64, String> {
        let number = columns::number(&self.cell(column)).ok_or_else(|| self.refuse(column, "a number"))?;
        if number.abs() <= limit { Ok(number) } else { Err(self.refuse(column, &format!("within ±{limit}"))) }
    }

    fn flag(&self, column: Column) -> Result<bool, String> {
        columns::flag(&self.cell(column)).ok_or_else(|| self.refuse(column, "0 or 1"))
    }

    fn offset_deg(&self, column: Column) -> Result<f32, String> {
        if columns::is_blank(&self.cell(column)) { Ok(0.0) } else { Ok(self.number(column, 360.0)? as f32) }
    }

    fn flight(&self) -> Result<Flight, String> {
        match self.cell(Column::Flight).to_ascii_lowercase().as_str() {
            "direct" => Ok(Flight::Direct),
            "led" => Ok(Flight::Led),
            "lobbed" => Ok(Flight::Lobbed),
            cell if columns::is_blank(cell) => Ok(Flight::of(&self.cell(Column::Weapon))),
            _ => Err(self.refuse(Column::Flight, "direct, led or lobbed")),
        }
    }

    /// Games that count pitch from 0 to 360 are read too.
    fn angles(&self, yaw: Column, pitch: Column) -> Result<Angles, String> {
        let yaw_deg = self.number(yaw, WIDEST_YAW_DEG)? % 360.0;
        Ok(Angles::new(wrap_deg(yaw_deg as f32), wrap_deg(self.number(pitch, 360.0)? as f32)))
    }

    fn target(&mut self, time_s: f64) -> Result<Option<Target>, String> {
        if columns::is_blank(&self.cell(Column::TargetYaw)) && columns::is_blank(&self.cell(Column::TargetPitch)) {
            return Ok(None);
        }
        let angles = self.angles(Column::TargetYaw, Column::TargetPitch)?;
        let distance_m = match columns::is_blank(&self.cell(Column::TargetDistance)) {
            true => USUAL_DISTANCE_M,
            false => self.number(Column::TargetDistance, 1e6)? as f32,
        };
        if distance_m < 0.0 {
            return Err(self.refuse(Column::TargetDistance, "0 or more"));
        }
        let is_same = self.last.and_then(|last| Some((last.time_s, last.target?))).is_some_and(|(then_s, then)| {
            let moved_m = (angles.direction() * distance_m).distance(then.angles.direction() * then.distance_m);
            moved_m < JUMP_M + FASTEST_MPS * (time_s - then_s) as f32
        });
        self.targets_seen += u32::from(!is_same);
        Ok(Some(Target { id: self.targets_seen, angles, distance_m, ..Target::default() }))
    }

    fn sample(&mut self) -> Result<Sample, String> {
        if self.row.iter().skip(self.header.width).any(|cell| !cell.trim_ascii().is_empty()) {
            return Err(format!("the row has {} cells, but the header has {}", self.row.len(), self.header.width));
        }
        let time_s = self.number(Column::Time, LATEST_S)?;
        let label = self.cell(Column::Segment);
        let is_new_segment = !label.is_empty() && label != self.segment_label;
        if is_new_segment {
            self.segment_label = label.into_owned();
        } else if let Some(last) = self.last.filter(|last| time_s < last.time_s) {
            return Err(self.refuse(Column::Time, &format!("{} or later within one segment", last.time_s)));
        }
        let offset = Angles::new(self.offset_deg(Column::OffsetYaw)?, self.offset_deg(Column::OffsetPitch)?);
        let shot = Shot { flight: self.flight()?, offset, random_kick: None };
        Ok(Sample {
            time_s,
            segment: self.last.map_or(0, |last| last.segment + u32::from(is_new_segment)),
            look: self.angles(Column::Yaw, Column::Pitch)?,
            target: self.target(time_s)?,
            unseen: None,
            hit: self.flag(Column::Hit)?,
            shot: self.flag(Column::Fire)?.then_some(shot),
        })
    }

    fn next_sample(&mut self) -> Result<Option<Sample>, String> {
        loop {
            self.rows.get_mut().set_limit(ROW_BYTES);
            let has_row = self.rows.read_byte_record(&mut self.row).map_err(|error| error.to_string())?;
            self.rows_read += 1;
            if self.rows.get_ref().limit() == 0 {
                return Err(format!("a row is longer than {ROW_BYTES} bytes; is a quote left open?"));
            } else if !has_row {
                return Ok(None);
            } else if self.rows_read > MOST_ROWS {
                return Err(format!("the trace has more than {MOST_ROWS} rows; split it"));
            }
            let is_empty = self.row.iter().all(|cell| matches!(cell.trim_ascii(), [] | [0x1A]));
            let is_note = self.row.get(0).is_some_and(|cell| cell.starts_with(b"#") && !cell.starts_with(b"#N"));
            if !is_empty && !is_note && !self.header.is_repeated_by(&self.cell(Column::Time)) {
                self.last = Some(self.sample()?);
                return Ok(self.last);
            }
        }
    }
}

impl Iterator for TraceReader<'_> {
    type Item = Result<Sample, TraceError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        let next = self.next_sample().map_err(|cause| {
            self.failed = true;
            // The reader stands just after the row's line end, if the row has one.
            let row_start = self.row.position().map_or(1, csv::Position::line);
            TraceError { line: Some(self.header.lines + row_start.max(self.rows.position().line() - 1)), cause }
        });
        next.transpose()
    }
}
