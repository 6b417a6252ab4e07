//! A table of angles for each shot, with title rows, comments, and a header or none.

use boresight_shared::recoil::MAX_CURVE_SHOTS;
use boresight_shared::text::TextError;

use crate::table::{self, CsvError, CsvReader, CsvRow};

/// Enough rows to find the limit exceeded, whatever stands above them.
const MAX_ROWS_READ: usize = 2 * MAX_CURVE_SHOTS;
const MAX_TITLES_NOTED: usize = 10;

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AngleColumn {
    /// The shot's number.
    Shot,
    /// Left and right.
    Yaw,
    /// Up and down.
    Pitch,
    /// The cone.
    Spread,
    /// Something else.
    Other,
}

impl AngleColumn {
    /// The column that a heading such as `Pitch (deg)`, `yawDeg` or `X` names.
    pub fn named(heading: &str) -> Self {
        let heading = heading.trim().to_lowercase();
        let words: Vec<_> = heading.split(|letter: char| !letter.is_alphabetic()).collect();
        let has = |stems: &[&str], whole_words: &[&str]| {
            stems.iter().any(|stem| heading.contains(stem)) || whole_words.iter().any(|word| words.contains(word))
        };
        match (has(&["yaw", "horiz"], &["x", "dx"]), has(&["pitch", "vert"], &["y", "dy"])) {
            (true, false) => Self::Yaw,
            (false, true) => Self::Pitch,
            (false, false) if has(&["spread", "cone"], &[]) => Self::Spread,
            (false, false) if heading == "#" || has(&[], &["shot", "bullet", "round", "index", "n"]) => Self::Shot,
            _ => Self::Other,
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Shot => "shot",
            Self::Yaw => "yaw",
            Self::Pitch => "pitch",
            Self::Spread => "spread",
            Self::Other => "other",
        }
    }
}

pub(super) struct AngleTable {
    /// What each column holds. It is empty if no header says.
    pub columns: Vec<AngleColumn>,
    pub rows: Vec<CsvRow>,
}

impl AngleTable {
    pub fn parse(bytes: &[u8], notes: &mut Vec<String>) -> Result<Self, TextError> {
        let mut rows = read_rows(bytes).map_err(|error| TextError::whole(error.to_string()))?;
        let above_numbers = rows.iter().take_while(|row| row.count_numbers() < 2).count();
        let header =
            (0..above_numbers).filter(|&at| count_headings(&rows[at]) > 0).max_by_key(|&at| count_headings(&rows[at]));
        let below_header = header.map_or(0, |at| at + 1);
        let first_data = (below_header..rows.len()).find(|&at| rows[at].count_numbers() > 0);
        let first_data = first_data.ok_or_else(|| TextError::whole("has no rows of numbers"))?;
        let columns = header.map_or(Vec::new(), |at| headings(&rows[at]).collect());
        for (at, row) in rows.drain(..first_data).enumerate().take(MAX_TITLES_NOTED) {
            if Some(at) != header {
                notes.push(format!("ignored line {}, which is above the numbers", row.line));
            }
        }
        if let Some(row) = rows.get(MAX_CURVE_SHOTS) {
            return Err(row_error(row, format!("the table runs past the limit of {MAX_CURVE_SHOTS} rows")));
        }
        Ok(Self { columns, rows })
    }

    /// The most cells in a row.
    pub fn width(&self) -> usize {
        self.rows.iter().map(CsvRow::width).max().unwrap_or(0)
    }

    /// Checks that each kind of column comes once, and that no row has a number beyond the columns.
    pub fn check_columns(&self) -> Result<(), TextError> {
        for (at, column) in self.columns.iter().enumerate() {
            if *column != AngleColumn::Other && self.columns[..at].contains(column) {
                return Err(TextError::whole(format!("has two columns for {}", column.name())));
            }
        }
        let columns = self.columns.len();
        let Some(row) = self.rows.iter().find(|row| row.cells().skip(columns).any(table::is_number)) else {
            return Ok(());
        };
        let cells = row.width();
        let advice = "with decimal commas, separate the cells by semicolons";
        Err(row_error(row, format!("the row has {cells} cells for {columns} columns; {advice}")))
    }

    /// A row's number in a column, unless the column is missing or the cell is empty.
    pub fn value(&self, row: &CsvRow, column: AngleColumn) -> Result<Option<f64>, TextError> {
        let cell = self.columns.iter().position(|&it| it == column).map_or("", |at| row.cell(at));
        if cell.is_empty() {
            return Ok(None);
        }
        let expected = match table::number::<f64>(cell) {
            Some(value) if column == AngleColumn::Shot && (value.fract() != 0.0 || !(0.0..=1e6).contains(&value)) => {
                "a whole number from 0 up"
            }
            Some(value) if column == AngleColumn::Shot || value.abs() <= 90.0 => return Ok(Some(value)),
            Some(value) if value.is_finite() => "an angle of up to 90 degrees",
            _ => "a number",
        };
        Err(row_error(row, format!("the {} is {:?}, which is not {expected}", column.name(), table::excerpt(cell))))
    }
}

pub(super) fn row_error(row: &CsvRow, cause: String) -> TextError {
    TextError { line: Some(row.line), cause }
}

fn read_rows(bytes: &[u8]) -> Result<Vec<CsvRow>, CsvError> {
    CsvReader::of_numbers(bytes)?.filter(|row| !row.as_ref().is_ok_and(is_remark)).take(MAX_ROWS_READ).collect()
}

fn headings(row: &CsvRow) -> impl Iterator<Item = AngleColumn> {
    row.cells().take(row.width()).map(AngleColumn::named)
}

/// How much a row looks like a header: the number of columns that it names.
fn count_headings(row: &CsvRow) -> usize {
    if row.count_numbers() > 0 { 0 } else { headings(row).filter(|&column| column != AngleColumn::Other).count() }
}

/// Whether a row is a comment, a ruled line, or Excel's hint at the separator.
fn is_remark(row: &CsvRow) -> bool {
    let start = row.cell(0).to_lowercase();
    let is_failed_formula =
        ["#div/", "#n/a", "#name", "#null", "#num", "#ref", "#value"].iter().any(|it| start.starts_with(it));
    // A comment may be the header, as NumPy writes it.
    let is_comment = start.starts_with(['#', '%', '/']) && !is_failed_formula && count_headings(row) < 2;
    let has_words = row.cells().any(|cell| cell.contains(char::is_alphanumeric));
    let is_ruled = !has_words && row.cells().any(|cell| cell.contains("---"));
    is_comment || is_ruled || start.starts_with("sep=")
}
