//! Reads the utility selector's weights from CSV, as a spreadsheet saves it.
//!
//! Names may run down a column with the weights to their right, or along a row with the weights below. Titles, notes
//! and blank rows around them are skipped. A name that is not known is an error where a weight stands by it, since a
//! misspelt criterion would otherwise keep its default unnoticed.

use std::path::Path;

use boresight_shared::assist::select::Weights;

use crate::file::{ContentError, read_limited};
use crate::table::{self, CsvError, CsvReader, CsvRow, excerpt};

const MAX_BYTES: u64 = 1 << 20;

/// The names of each weight, in the order of [`Weights::ranges`], without spaces and marks.
const NAMES: [&[&str]; 7] = [
    &["crosshair", "closenesstothecrosshair", "closenesstocrosshair", "angle"],
    &["distance"],
    &["health", "lowhealth"],
    &["exposure", "cover", "freedomfromcover"],
    &["recenthit", "recentlyhit", "latelyhit"],
    &["stickiness"],
    &["stickinessfiring", "stickinesswhilefiring", "firingstickiness"],
];

/// A name, and the cell that should hold its weight.
struct NamedCell<'a> {
    name: &'a str,
    cell: &'a str,
    line: usize,
}

#[derive(Debug, thiserror::Error)]
enum WeightsError {
    #[error(transparent)]
    Csv(#[from] CsvError),
    #[error("line {line}: there is no criterion {name:?}; the names are {}", known_names())]
    UnknownName { line: usize, name: String },
    #[error("line {line}: `{key}` needs a number, not {cell:?}")]
    NoNumber { line: usize, key: &'static str, cell: String },
    #[error("line {line}: `{key}` is {least} to {most}, not {value}")]
    OutOfRange { line: usize, key: &'static str, least: f32, most: f32, value: f32 },
    #[error("line {line}: `{key}` is given twice")]
    Repeated { line: usize, key: &'static str },
    #[error(
        "no row gives a weight; write a name and a number, such as `distance,1.5`. The names are {}",
        known_names()
    )]
    NoWeight,
}

/// `base`, with each weight that the file gives in place of its own.
///
/// # Errors
/// If the file cannot be read, gives no weight, or gives one that is unknown, repeated or out of range.
pub fn read_weights(path: &Path, base: Weights) -> Result<Weights, ContentError> {
    parse(&read_limited(path, MAX_BYTES)?, base).map_err(|error| ContentError::new(path, error))
}

fn parse(bytes: &[u8], mut weights: Weights) -> Result<Weights, WeightsError> {
    let rows = read_rows(bytes)?;
    let ranges = weights.ranges();
    let mut given = [false; NAMES.len()];
    for NamedCell { name, cell, line } in named_cells(&rows) {
        let Some(place) = place_of(name) else {
            if !name.is_empty() && number(cell).is_some() {
                return Err(WeightsError::UnknownName { line, name: excerpt(name) });
            }
            continue;
        };
        let (key, _, least, most) = ranges[place];
        let value = number(cell).ok_or_else(|| WeightsError::NoNumber { line, key, cell: excerpt(cell) })?;
        if !(least..=most).contains(&value) {
            return Err(WeightsError::OutOfRange { line, key, least, most, value });
        }
        if given[place] {
            return Err(WeightsError::Repeated { line, key });
        }
        given[place] = true;
        *weights.values_mut()[place] = value;
    }
    if given.contains(&true) { Ok(weights) } else { Err(WeightsError::NoWeight) }
}

/// The rows that are no comments.
fn read_rows(bytes: &[u8]) -> Result<Vec<CsvRow>, CsvError> {
    let mut reader = CsvReader::with_names(bytes, is_name)?;
    reader.allow_line_breaks();
    let mut rows = reader.collect::<Result<Vec<_>, _>>()?;
    rows.retain(|row| row.cells().find(|cell| !cell.is_empty()).is_some_and(|first| !first.starts_with('#')));
    Ok(rows)
}

fn named_cells(rows: &[CsvRow]) -> Vec<NamedCell<'_>> {
    let Some(first) = rows.iter().position(|row| row.cells().any(is_name)) else { return Vec::new() };
    let names = rows[first].cells().filter(|cell| is_name(cell)).count();
    if names > 1 && !has_number(&rows[first]) {
        cells_below_names(&rows[first], &rows[first + 1..])
    } else {
        cells_beside_names(rows, first)
    }
}

/// Every row of numbers counts, so a second one is refused as a repeat instead of being passed over.
fn cells_below_names<'a>(names: &'a CsvRow, below: &'a [CsvRow]) -> Vec<NamedCell<'a>> {
    let mut cells = Vec::new();
    // One row more than there may be is enough to refuse the file.
    for row in below.iter().filter(|row| has_number(row)).take(2) {
        for (column, name) in names.cells().enumerate() {
            cells.push(NamedCell { name, cell: row.cell(column), line: row.line });
        }
    }
    cells
}

/// The weights are in the column that a header names, or else in the first with a number.
fn cells_beside_names(rows: &[CsvRow], first_named: usize) -> Vec<NamedCell<'_>> {
    let top = &rows[first_named];
    let name_column = top.cells().position(is_name).unwrap_or(0);
    let first_number = top.cells().skip(name_column + 1).position(|cell| number(cell).is_some());
    let mut weight_column = name_column + 1 + first_number.unwrap_or(0);
    let mut body = rows;
    for (index, row) in rows[..first_named].iter().enumerate() {
        let heading = row.cells().enumerate().position(|(column, cell)| column != name_column && heads_weights(cell));
        if let Some(column) = heading.filter(|_| !row.cell(name_column).is_empty()) {
            weight_column = column;
            body = &rows[index + 1..];
        }
    }
    let is_sum = |row: &CsvRow| ["total", "sum"].contains(&letters(row.cell(name_column)).as_str());
    body.iter()
        .filter(|row| !is_sum(row))
        .map(|row| NamedCell { name: row.cell(name_column), cell: row.cell(weight_column), line: row.line })
        .collect()
}

fn heads_weights(cell: &str) -> bool {
    let letters = letters(cell);
    ["weight", "exponent", "value"].iter().any(|word| letters.starts_with(word))
}

fn has_number(row: &CsvRow) -> bool {
    row.cells().any(|cell| number(cell).is_some())
}

fn is_name(cell: &str) -> bool {
    place_of(cell).is_some()
}

fn known_names() -> String {
    Weights::default().ranges().map(|(key, ..)| key).join(", ")
}

fn letters(cell: &str) -> String {
    cell.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn place_of(cell: &str) -> Option<usize> {
    let letters = letters(cell);
    NAMES.iter().position(|names| names.contains(&letters.as_str()))
}

/// A finite number, or a percentage.
fn number(cell: &str) -> Option<f32> {
    let value = match cell.strip_suffix('%') {
        Some(percent) => table::number::<f32>(percent)? / 100.0,
        None => table::number(cell)?,
    };
    value.is_finite().then_some(value)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_weights() {
        for text in [
            "criterion,weight\ndistance,1.5\nrecent_hit,0\n",
            "\u{feff}Criterion;Weight;;\r\n\r\nDistance;1,5;;\r\n;;;\r\nRecent hit;0;;\r\n",
            "sep=,\nAim assist; season 2\n\"Distance\", \"1,5\", far matters less\n# health,3\nRECENTLY HIT,0",
            ",Criterion,Old,Weight\n,distance,2,150%\n,recent-hit,1,0\n,Total,3,1.5\n",
            "Weights\nprofile\tdistance\trecent hit\ndefault\t1.5\t0\n",
        ] {
            let weights = parse(text.as_bytes(), Weights::default()).unwrap();
            assert_eq!(weights.exponents(), [1.0, 1.5, 1.0, 1.0, 0.0], "{text:?}");
        }
    }

    #[test]
    fn faults_name_their_line_and_cause() {
        for (text, line, cause) in [
            ("distance,1\n\n\nhelth,2", Some(4), "helth"),
            ("helth,2\ndistance,1", Some(1), "helth"),
            ("distance,1\nDistance,2", Some(2), "twice"),
            ("health,1\ndistance,#REF!", Some(2), "needs a number"),
            ("distance,-1", Some(1), "0 to 8"),
            ("distance,health\n1,2\n3,4", Some(3), "twice"),
            ("", None, "no row"),
        ] {
            let error = parse(text.as_bytes(), Weights::default()).unwrap_err().to_string();
            let place = line.map_or("no row".to_owned(), |line| format!("line {line}: "));
            assert!(error.starts_with(&place) && error.contains(cause), "{text:?} gave {error}");
        }
    }

    proptest! {
        #[test]
        fn any_text_gives_an_error_or_weights_in_range(text in "(distance|health|weight|[,;\"\n#é%-]|[0-9]|1e40){0,30}") {
            if let Ok(weights) = parse(text.as_bytes(), Weights::default()) {
                prop_assert!(weights.ranges().iter().all(|&(_, value, least, most)| (least..=most).contains(&value)));
            }
        }
    }
}
