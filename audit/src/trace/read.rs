//! Reads an aim trace row by row, in constant space.

use std::io::Read;

use boresight_content::table::{self, CsvReader, CsvRow};
use boresight_shared::math::{Angles, wrap_deg};

use super::columns::{NAMES, TraceColumn, TraceHeader, is_column_name};
use super::error::{Expected, RowFault, TraceError};
use super::players::{Players, TracePlayer};
use super::unzip::unzipped;
use crate::sample::{Flight, Sample, Shot, Target};

/// Allows for Unix time, at which seconds still resolve microseconds.
const LATEST_S: f64 = 1e10;
/// Yaw may be left unwrapped.
const WIDEST_YAW_DEG: f64 = 1e9;
/// An enemy who moves further between rows than this, plus `FASTEST_MPS`, is another enemy.
const JUMP_M: f32 = 0.5;
const FASTEST_MPS: f32 = 40.0;
/// Stands in for a distance that the trace leaves out.
const USUAL_DISTANCE_M: f32 = 15.0;
const FARTHEST_M: f64 = 1e6;
/// What people and programs write in a cell that holds no value.
const BLANKS: [&str; 8] = ["", "-", "na", "n/a", "#n/a", "nan", "null", "none"];

/// The samples of an aim trace in CSV, plain or gzipped. It ends after its first error.
pub struct TraceReader<'a> {
    rows: CsvReader<'a>,
    header: TraceHeader,
    row: CsvRow,
    last: Option<Sample>,
    segment_label: String,
    players: Players,
    targets_seen: u32,
    failed: bool,
}

impl<'a> TraceReader<'a> {
    /// Reads as far as the header.
    ///
    /// # Errors
    /// If the input cannot be read, or no header names the required columns.
    pub fn new(input: impl Read + 'a) -> Result<Self, TraceError> {
        let mut rows = CsvReader::with_names(unzipped(input)?, is_column_name)?;
        let header = TraceHeader::find(&mut rows)?;
        rows.allow_line_breaks();
        Ok(Self {
            rows,
            header,
            row: CsvRow::default(),
            last: None,
            segment_label: String::new(),
            players: Players::default(),
            targets_seen: 0,
            failed: false,
        })
    }

    /// Whose the last sample is, if the trace says.
    pub fn player(&self) -> Option<&TracePlayer> {
        self.players.current.as_ref()
    }

    fn cell(&self, column: TraceColumn) -> &str {
        self.header.cell(&self.row, column)
    }

    fn is_among(&self, column: TraceColumn, words: &[&str]) -> bool {
        words.iter().any(|word| self.cell(column).eq_ignore_ascii_case(word))
    }

    fn is_blank(&self, column: TraceColumn) -> bool {
        self.is_among(column, &BLANKS)
    }

    fn refuse(&self, column: TraceColumn, expected: Expected) -> RowFault {
        RowFault::Cell { column: NAMES[column as usize], cell: table::excerpt(self.cell(column)), expected }
    }

    fn number(&self, column: TraceColumn, limit: f64) -> Result<f64, RowFault> {
        match table::number::<f64>(self.cell(column)) {
            Some(number) if number.abs() <= limit => Ok(number),
            Some(number) if number.is_finite() => Err(self.refuse(column, Expected::Within(limit))),
            _ => Err(self.refuse(column, Expected::Number)),
        }
    }

    /// A yes or no. A count of shots or hits is a yes.
    fn flag(&self, column: TraceColumn) -> Result<bool, RowFault> {
        match table::number::<f64>(self.cell(column)) {
            Some(count) if count >= 0.0 && count.fract() == 0.0 => Ok(count > 0.0),
            _ if self.is_among(column, &["true", "yes", "y"]) => Ok(true),
            _ if self.is_among(column, &["false", "no", "n"]) || self.is_blank(column) => Ok(false),
            _ => Err(self.refuse(column, Expected::Flag)),
        }
    }

    fn offset_deg(&self, column: TraceColumn) -> Result<f32, RowFault> {
        if self.is_blank(column) { Ok(0.0) } else { Ok(self.number(column, 360.0)? as f32) }
    }

    fn flight(&self) -> Result<Flight, RowFault> {
        match self.cell(TraceColumn::Flight).to_ascii_lowercase().as_str() {
            "direct" => Ok(Flight::Direct),
            "led" => Ok(Flight::Led),
            "lobbed" => Ok(Flight::Lobbed),
            _ if self.is_blank(TraceColumn::Flight) => Ok(Flight::of(self.cell(TraceColumn::Weapon))),
            _ => Err(self.refuse(TraceColumn::Flight, Expected::Flight)),
        }
    }

    /// Games that count pitch from 0 to 360 are read too.
    fn angles(&self, yaw: TraceColumn, pitch: TraceColumn) -> Result<Angles, RowFault> {
        let yaw_deg = self.number(yaw, WIDEST_YAW_DEG)? % 360.0;
        let pitch_deg = self.number(pitch, 360.0)?;
        Ok(Angles::new(wrap_deg(yaw_deg as f32), wrap_deg(pitch_deg as f32)))
    }

    fn target(&mut self, time_s: f64) -> Result<Option<Target>, RowFault> {
        if self.is_blank(TraceColumn::TargetYaw) && self.is_blank(TraceColumn::TargetPitch) {
            return Ok(None);
        }
        let angles = self.angles(TraceColumn::TargetYaw, TraceColumn::TargetPitch)?;
        let distance_m = match self.is_blank(TraceColumn::TargetDistance) {
            true => USUAL_DISTANCE_M,
            false => self.number(TraceColumn::TargetDistance, FARTHEST_M)? as f32,
        };
        if distance_m < 0.0 {
            return Err(self.refuse(TraceColumn::TargetDistance, Expected::NotNegative));
        }
        let position = angles.direction() * distance_m;
        let is_same_enemy = self.last.is_some_and(|last| {
            let reach_m = JUMP_M + FASTEST_MPS * (time_s - last.time_s) as f32;
            last.target.is_some_and(|then| position.distance(then.angles.direction() * then.distance_m) < reach_m)
        });
        self.targets_seen += u32::from(!is_same_enemy);
        Ok(Some(Target { id: self.targets_seen, angles, distance_m, ..Target::default() }))
    }

    fn sample(&mut self) -> Result<Sample, RowFault> {
        if self.row.width() > self.header.width {
            return Err(RowFault::TooWide { cells: self.row.cells().count(), columns: self.header.width });
        }
        let time_s = self.number(TraceColumn::Time, LATEST_S)?;
        let name =
            Some(self.header.cell(&self.row, TraceColumn::Player)).filter(|_| !self.is_blank(TraceColumn::Player));
        let is_new_player = self.players.follow(name)?;
        let label = self.cell(TraceColumn::Segment);
        let is_new_segment = is_new_player || !label.is_empty() && label != self.segment_label;
        if is_new_segment {
            self.segment_label = label.to_owned();
        } else if let Some(last) = self.last.filter(|last| time_s < last.time_s) {
            return Err(self.refuse(TraceColumn::Time, Expected::NotBefore(last.time_s)));
        }
        let offset = Angles::new(self.offset_deg(TraceColumn::OffsetYaw)?, self.offset_deg(TraceColumn::OffsetPitch)?);
        let shot = Shot { flight: self.flight()?, offset, random_kick: None };
        Ok(Sample {
            time_s,
            segment: self.last.map_or(0, |last| last.segment + u32::from(is_new_segment)),
            look: self.angles(TraceColumn::Yaw, TraceColumn::Pitch)?,
            target: self.target(time_s)?,
            unseen: None,
            hit: self.flag(TraceColumn::Hit)?,
            shot: self.flag(TraceColumn::Fire)?.then_some(shot),
        })
    }

    fn next_sample(&mut self) -> Result<Option<Sample>, TraceError> {
        while let Some(row) = self.rows.next() {
            self.row = row.map_err(TraceError::csv)?;
            // A spreadsheet's `#N/A` or `#NUM!` is a broken value, and no comment.
            let is_comment = self.row.cell(0).starts_with('#') && !self.row.cell(0).starts_with("#N");
            if !is_comment && !self.header.is_repeated_by(&self.row) {
                self.last = Some(self.sample().map_err(|fault| TraceError::at(self.row.line, fault))?);
                return Ok(self.last);
            }
        }
        Ok(None)
    }
}

impl Iterator for TraceReader<'_> {
    type Item = Result<Sample, TraceError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        let next = self.next_sample();
        self.failed = next.is_err();
        next.transpose()
    }
}
