//! A trace's columns, and the header that names them.

use boresight_content::table::{CsvError, CsvReader, CsvRow};

use super::error::{RowFault, TraceError};

/// The columns that are read. Any other is ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TraceColumn {
    Time,
    Yaw,
    Pitch,
    Fire,
    Segment,
    TargetYaw,
    TargetPitch,
    TargetDistance,
    Hit,
    Weapon,
    OffsetYaw,
    OffsetPitch,
    Flight,
    Player,
}

/// The columns' names, in the order of [`TraceColumn`].
pub(super) const NAMES: [&str; 14] = [
    "time_s",
    "yaw_deg",
    "pitch_deg",
    "fire",
    "segment",
    "target_yaw_deg",
    "target_pitch_deg",
    "target_dist_m",
    "hit",
    "weapon",
    "offset_yaw_deg",
    "offset_pitch_deg",
    "flight",
    "player",
];
/// How many of the first `NAMES` an export has.
pub(super) const EXPORTED: usize = 13;
/// How many of the first `NAMES` every trace has.
const REQUIRED: usize = 4;

const MAX_TITLE_LINES: usize = 100;
/// How the tables of `replay export` begin. They share some columns with a trace, and are not a broken one.
const EXPORT_START: [&str; 4] = ["tick", "time_s", "utc", "player"];

/// Where a trace has its columns.
#[derive(Debug)]
pub(super) struct TraceHeader {
    pub width: usize,
    places: [Option<usize>; NAMES.len()],
}

impl TraceHeader {
    /// Reads up to the first row that names the required columns. Titles and notes may come before it.
    /// Failing that, a row with two of them or more is taken for a faulty header.
    pub fn find(rows: &mut CsvReader) -> Result<Self, TraceError> {
        let mut refusal = TraceError::NO_HEADER;
        let mut fewest_missing = REQUIRED - 1;
        for row in rows {
            let row = match row {
                Ok(row) if row.line <= MAX_TITLE_LINES => row,
                Err(CsvError::Unreadable(error)) => return Err(error.into()),
                _ => break,
            };
            let is_missing = |name: &&str| !row.cells().any(|cell| is_named(cell, name));
            let missing: Vec<_> = NAMES.into_iter().take(REQUIRED).filter(is_missing).collect();
            if missing.is_empty() {
                return Self::of(&row).map_err(|fault| TraceError::at(row.line, fault));
            }
            let is_export = row.cells().take(EXPORT_START.len()).eq(EXPORT_START);
            if missing.len() < fewest_missing && !is_export {
                fewest_missing = missing.len();
                refusal = TraceError::at(row.line, RowFault::MissingColumns(missing));
            }
        }
        Err(refusal)
    }

    fn of(row: &CsvRow) -> Result<Self, RowFault> {
        let is_repeated = |name: &&str| row.cells().filter(|cell| is_named(cell, name)).count() > 1;
        if let Some(name) = NAMES.into_iter().find(is_repeated) {
            return Err(RowFault::RepeatedColumn(name));
        }
        let places = NAMES.map(|name| row.cells().position(|cell| is_named(cell, name)));
        if places[TraceColumn::TargetYaw as usize].is_some() != places[TraceColumn::TargetPitch as usize].is_some() {
            return Err(RowFault::HalfATarget);
        }
        Ok(Self { width: row.cells().count(), places })
    }

    /// A row's cell in a column. It is empty if the trace lacks the column.
    pub fn cell<'r>(&self, row: &'r CsvRow, column: TraceColumn) -> &'r str {
        self.places[column as usize].map_or("", |place| row.cell(place))
    }

    /// Whether a row is the header again, as where two files were joined.
    pub fn is_repeated_by(&self, row: &CsvRow) -> bool {
        is_named(self.cell(row, TraceColumn::Time), NAMES[TraceColumn::Time as usize])
    }
}

pub(super) fn is_column_name(cell: &str) -> bool {
    NAMES.iter().any(|name| is_named(cell, name))
}

/// Compares names by their letters alone, so `Time (s)` is `time_s`.
fn is_named(cell: &str, name: &str) -> bool {
    let letters = cell.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase());
    letters.eq(name.bytes().filter(u8::is_ascii_alphanumeric))
}
