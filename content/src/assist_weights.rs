//! Reads the utility selector's weights from CSV, as a spreadsheet saves it.
//!
//! Names may run down a column with the weights to their right, or along a row with the weights below. Titles, notes
//! and blank rows around them are skipped. A name that is not known is an error where a weight stands by it, since a
//! misspelt criterion would otherwise keep its default unnoticed.

use std::path::Path;

use boresight_shared::assist::select::Weights;
use boresight_shared::text::TextError;

use super::{ContentError, read_limited};
use crate::text;

const MAX_BYTES: u64 = 1 << 20;
/// A comma comes last, since it may be a decimal mark.
const SEPARATORS: [u8; 4] = *b";\t|,";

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

struct Row {
    line: usize,
    cells: Vec<String>,
}

/// A name, the cell that should hold its weight, and that cell's line.
type Entry<'a> = (&'a str, &'a str, usize);

/// `base`, with each weight that the file gives in place of its own.
///
/// # Errors
/// If the file cannot be read, gives no weight, or gives one that is unknown, repeated or out of range.
pub fn read_weights(path: &Path, base: Weights) -> Result<Weights, ContentError> {
    parse(&text::decode(&read_limited(path, MAX_BYTES)?), base).map_err(|error| ContentError::new(path, error))
}

fn parse(text: &str, mut weights: Weights) -> Result<Weights, TextError> {
    let tables = SEPARATORS.map(|separator| rows(text, separator));
    // A title can hold any mark, so the separator is the one that sets the most names apart from what is beside them.
    let names_in = |rows: &&Vec<Row>| {
        let wide = rows.iter().filter(|row| row.cells.len() > 1);
        wide.flat_map(|row| &row.cells).filter(|cell| place_of(cell).is_some()).count()
    };
    let rows = tables.iter().rev().max_by_key(names_in).map_or(&[][..], Vec::as_slice);
    let ranges = weights.ranges();
    let mut given = [false; NAMES.len()];
    let known = || ranges.map(|range| range.0).join(", ");
    for (name, cell, line) in entries(rows) {
        let error = |cause: String| TextError { line: Some(line), cause };
        let Some(place) = place_of(name) else {
            if number(cell).is_some() {
                return Err(error(format!("there is no criterion {:?}; the names are {}", clipped(name), known())));
            }
            continue;
        };
        let (key, _, least, most) = ranges[place];
        let value = number(cell).ok_or_else(|| error(format!("`{key}` needs a number, not {:?}", clipped(cell))))?;
        if !(least..=most).contains(&value) {
            return Err(error(format!("`{key}` is {least} to {most}, not {value}")));
        }
        if std::mem::replace(&mut given[place], true) {
            return Err(error(format!("`{key}` is given twice")));
        }
        *weights.values_mut()[place] = value;
    }
    if !given.contains(&true) {
        return Err(TextError::whole(format!(
            "no row gives a weight; write a name and a number, such as `distance,1.5`. The names are {}",
            known()
        )));
    }
    Ok(weights)
}

fn rows(text: &str, separator: u8) -> Vec<Row> {
    let text = without_space_before_quotes(text, separator.into());
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let mut counted = 0;
    let mut line = 1;
    let rows = reader.records().flatten().map(|record| {
        // The reader puts a record's start before the blank lines above it.
        let start = record.position().map_or(counted, |position| position.byte() as usize);
        let start = start + text.as_bytes()[start..].iter().take_while(|&&byte| byte == b'\n').count();
        line += text.as_bytes()[std::mem::replace(&mut counted, start)..start]
            .iter()
            .filter(|&&byte| byte == b'\n')
            .count();
        Row { line, cells: record.iter().map(|cell| cell.trim().trim_matches('"').to_owned()).collect() }
    });
    rows.filter(|row| row.cells.iter().find(|cell| !cell.is_empty()).is_some_and(|first| !first.starts_with('#')))
        .collect()
}

/// CSV takes a quote after a space for text, which would split a typed `, "1,5"` into 1 and 5.
fn without_space_before_quotes(text: &str, separator: char) -> String {
    let pieces = text.split_inclusive(separator).map(|piece| match piece.trim_start_matches(' ') {
        quoted if quoted.starts_with('"') => quoted,
        _ => piece,
    });
    pieces.collect()
}

fn entries(rows: &[Row]) -> Vec<Entry<'_>> {
    let is_name = |cell: &&String| place_of(cell).is_some();
    let Some(first) = rows.iter().position(|row| row.cells.iter().any(|cell| is_name(&cell))) else {
        return Vec::new();
    };
    let top = &rows[first];
    if top.cells.iter().filter(is_name).count() > 1 && top.cells.iter().all(|cell| number(cell).is_none()) {
        // Each further row of numbers counts too, and so is refused as a repeat instead of being passed over.
        let below = rows[first + 1..].iter().filter(|row| row.cells.iter().any(|cell| number(cell).is_some()));
        let entries = below.flat_map(|row| {
            top.cells.iter().enumerate().map(move |(at, name)| (name.as_str(), cell_at(row, at), row.line))
        });
        return entries.filter(|entry| !entry.0.is_empty()).collect();
    }
    let names_at = top.cells.iter().position(|cell| is_name(&cell)).unwrap_or(0);
    let is_heading = |cell: &String| ["weight", "exponent", "value"].iter().any(|word| letters(cell).starts_with(word));
    let headed = rows[..first].iter().enumerate().rev().find_map(|(above, row)| {
        Some((
            above + 1,
            row.cells
                .iter()
                .enumerate()
                .position(|(at, cell)| at != names_at && is_heading(cell))
                .filter(|_| !cell_at(row, names_at).is_empty())?,
        ))
    });
    let first_number = || top.cells.iter().enumerate().position(|(at, cell)| at > names_at && number(cell).is_some());
    let (start, weights_at) = headed.unwrap_or_else(|| (0, first_number().unwrap_or(names_at + 1)));
    let entries = rows[start..].iter().map(|row| (cell_at(row, names_at), cell_at(row, weights_at), row.line));
    entries.filter(|entry| !entry.0.is_empty() && !["total", "sum"].contains(&letters(entry.0).as_str())).collect()
}

fn cell_at(row: &Row, column: usize) -> &str {
    row.cells.get(column).map_or("", String::as_str)
}

fn letters(cell: &str) -> String {
    cell.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn place_of(cell: &str) -> Option<usize> {
    let letters = letters(cell);
    NAMES.iter().position(|names| names.contains(&letters.as_str()))
}

/// A number with a decimal point or comma, or a percentage.
fn number(cell: &str) -> Option<f32> {
    let (digits, whole) = cell.strip_suffix('%').map_or((cell, 1.0), |digits| (digits.trim_end(), 100.0));
    digits.replace(',', ".").parse::<f32>().ok().filter(|value| value.is_finite()).map(|value| value / whole)
}

fn clipped(cell: &str) -> String {
    cell.chars().take(40).collect()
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
            let weights = parse(&text::decode(text.as_bytes()), Weights::default()).unwrap();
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
            let error = parse(text, Weights::default()).unwrap_err();
            assert!(error.line == line && error.cause.contains(cause), "{text:?} gave {error}");
        }
    }

    proptest! {
        #[test]
        fn any_text_gives_an_error_or_weights_in_range(text in "(distance|health|weight|[,;\"\n#é%-]|[0-9]|1e40){0,30}") {
            if let Ok(weights) = parse(&text, Weights::default()) {
                prop_assert!(weights.ranges().iter().all(|&(_, value, least, most)| (least..=most).contains(&value)));
            }
        }
    }
}
