//! The table of rays that `map ray` takes.

use std::path::Path;

use boresight_shared::math::Vec3;

use crate::file::{ContentError, read_limited};
use crate::table::{self, CsvError, CsvReader, CsvRow};

const MAX_BYTES: u64 = 256 << 20;
/// Its square still fits an `f32`.
const LARGEST_NUMBER: f32 = 1e15;
const COLUMNS: [&str; 6] = ["ox", "oy", "oz", "dx", "dy", "dz"];

/// A ray to cast into a level.
#[derive(Clone, Copy, Debug)]
pub struct RayQuery {
    /// Where it starts.
    pub origin: Vec3,
    /// Its direction, of length 1.
    pub direction: Vec3,
}

#[derive(Debug, thiserror::Error)]
enum RaysError {
    #[error(transparent)]
    Csv(#[from] CsvError),
    #[error("line {line}: the header has no column {column}")]
    MissingColumn { line: usize, column: &'static str },
    #[error("line {line}: {column} is {cell:?}, not a number")]
    NoNumber { line: usize, column: &'static str, cell: String },
    #[error("line {line}: the direction is zero")]
    NoDirection { line: usize },
}

/// Reads a table of rays. With a header the columns may come in any order, among others.
///
/// # Errors
/// Names the file, the line and the cause.
pub fn read_rays(path: &Path) -> Result<Vec<RayQuery>, ContentError> {
    parse(&read_limited(path, MAX_BYTES)?).map_err(|error| ContentError::new(path, error))
}

fn parse(bytes: &[u8]) -> Result<Vec<RayQuery>, RaysError> {
    let mut rows = CsvReader::with_names(bytes, is_column_name).map_err(CsvError::from)?;
    rows.allow_line_breaks();
    let has_decimal_commas = rows.separator() != b',';
    let mut places = [0, 1, 2, 3, 4, 5];
    let mut rays = Vec::new();
    for row in rows {
        let row = row?;
        if row.cell(0).starts_with('#') {
            continue;
        }
        if row.cells().any(is_column_name) {
            places = places_in_header(&row)?;
        } else {
            rays.push(ray_in(&row, places, has_decimal_commas)?);
        }
    }
    Ok(rays)
}

fn is_column_name(cell: &str) -> bool {
    COLUMNS.iter().any(|name| cell.eq_ignore_ascii_case(name))
}

fn places_in_header(row: &CsvRow) -> Result<[usize; 6], RaysError> {
    let mut places = [0; 6];
    for (place, column) in places.iter_mut().zip(COLUMNS) {
        let found = row.cells().position(|cell| cell.eq_ignore_ascii_case(column));
        *place = found.ok_or(RaysError::MissingColumn { line: row.line, column })?;
    }
    Ok(places)
}

fn ray_in(row: &CsvRow, places: [usize; 6], has_decimal_commas: bool) -> Result<RayQuery, RaysError> {
    let line = row.line;
    let mut numbers = [0.0; 6];
    for (index, column) in COLUMNS.into_iter().enumerate() {
        let cell = row.cell(places[index]);
        // Where commas separate the cells, one within a cell may mark thousands.
        let is_ambiguous = cell.contains(',') && !has_decimal_commas;
        let number = table::number::<f32>(cell).filter(|number| number.abs() < LARGEST_NUMBER && !is_ambiguous);
        numbers[index] = number.ok_or_else(|| RaysError::NoNumber { line, column, cell: table::excerpt(cell) })?;
    }
    let [ox, oy, oz, dx, dy, dz] = numbers;
    let direction = Vec3::new(dx, dy, dz).normalized();
    if direction == Vec3::ZERO {
        return Err(RaysError::NoDirection { line });
    }
    Ok(RayQuery { origin: Vec3::new(ox, oy, oz), direction })
}
