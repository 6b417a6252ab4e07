//! A table of angles in CSV, as people and spreadsheets save it: any usual separator, decimal commas, title rows,
//! comments, blank rows, and a header or none.

use boresight_shared::recoil::MAX_CURVE_SHOTS;
use boresight_shared::text::TextError;

/// A comma comes late, since it may be a decimal mark, and a space last, since it may be padding.
const SEPARATORS: [u8; 5] = [b';', b'\t', b'|', b',', b' '];

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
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

impl Column {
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

pub(super) struct Row {
    line: usize,
    /// Without the empty cells at the end.
    cells: Vec<String>,
}

impl Row {
    pub fn error(&self, cause: String) -> TextError {
        TextError { line: Some(self.line), cause }
    }

    fn numbers(&self) -> usize {
        self.cells.iter().filter(|cell| number(cell).is_some()).count()
    }

    fn headings(&self) -> Vec<Column> {
        self.cells.iter().map(|cell| Column::named(cell)).collect()
    }

    /// How much it looks like a header: the number of columns that it names.
    fn named_columns(&self) -> usize {
        if self.numbers() > 0 { 0 } else { self.headings().iter().filter(|&&it| it != Column::Other).count() }
    }
}

pub(super) struct Table {
    /// What each column holds. It is empty if no header says.
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
}

impl Table {
    pub fn parse(text: &str, notes: &mut Vec<String>) -> Result<Self, TextError> {
        let mostly_split = |rows: &Vec<Row>| {
            let with_numbers = rows.iter().filter(|row| row.numbers() > 0);
            let split = with_numbers.clone().filter(|row| row.cells.len() > 1).count();
            let with_digits = rows.iter().filter(|row| row.cells.concat().contains(|it: char| it.is_ascii_digit()));
            split > 0 && 2 * split >= with_digits.count()
        };
        let mut rows = (SEPARATORS.iter().map(|&separator| split(text, separator)).find(mostly_split))
            .unwrap_or_else(|| split(text, b','));

        let first_numbers = rows.iter().position(|row| row.numbers() > 1).unwrap_or(rows.len());
        let header =
            (0..first_numbers).filter(|&at| rows[at].named_columns() > 0).max_by_key(|&at| rows[at].named_columns());
        let first_data = (header.map_or(0, |at| at + 1)..rows.len()).find(|&at| rows[at].numbers() > 0);
        let first_data = first_data.ok_or_else(|| TextError::whole("has no rows of numbers"))?;
        let columns = header.map_or(Vec::new(), |at| rows[at].headings());
        for (at, row) in rows.drain(..first_data).enumerate().take(10) {
            if Some(at) != header {
                notes.push(format!("ignored line {}, which is above the numbers", row.line));
            }
        }
        if let Some(row) = rows.get(MAX_CURVE_SHOTS) {
            return Err(row.error(format!("the table runs past the limit of {MAX_CURVE_SHOTS} rows")));
        }
        Ok(Self { columns, rows })
    }

    /// The most cells in a row.
    pub fn width(&self) -> usize {
        self.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0)
    }

    /// Checks that each kind of column comes once, and that no row has a number beyond the columns.
    pub fn check_columns(&self) -> Result<(), TextError> {
        for (at, column) in self.columns.iter().enumerate() {
            if *column != Column::Other && self.columns[..at].contains(column) {
                return Err(TextError::whole(format!("has two columns for {}", column.name())));
            }
        }
        let spills = |row: &&Row| row.cells.iter().skip(self.columns.len()).any(|cell| number(cell).is_some());
        match self.rows.iter().find(spills) {
            Some(row) => Err(row.error(format!(
                "the row has {} cells for {} columns; with decimal commas, separate the cells by semicolons",
                row.cells.len(),
                self.columns.len()
            ))),
            None => Ok(()),
        }
    }

    /// A row's number in a column, unless the column is missing or the cell is empty.
    pub fn value(&self, row: &Row, column: Column) -> Result<Option<f64>, TextError> {
        let cell = self.columns.iter().position(|&it| it == column).and_then(|at| row.cells.get(at));
        let Some(cell) = cell.filter(|cell| !cell.is_empty()) else { return Ok(None) };
        let problem = match number(cell) {
            Some(value) if column == Column::Shot && (value.fract() != 0.0 || !(0.0..=1e6).contains(&value)) => {
                "a whole number from 0 up"
            }
            Some(value) if column == Column::Shot || value.abs() <= 90.0 => return Ok(Some(value)),
            Some(value) if value.is_finite() => "an angle of up to 90 degrees",
            _ => "a number",
        };
        let shown: String = cell.chars().take(40).collect();
        Err(row.error(format!("the {} is {shown:?}, which is not {problem}", column.name())))
    }
}

/// The rows that hold anything. Each line is split by itself, so that a stray quote cannot swallow the rest.
fn split(text: &str, separator: u8) -> Vec<Row> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).buffer_capacity(256);
    let row = |(index, line): (usize, &str)| {
        let record = builder.from_reader(line.as_bytes()).into_records().next()?.ok()?;
        let cells = record.iter().map(|cell| cell.trim().trim_matches(['"', '\'']).trim().to_owned());
        let mut cells: Vec<_> = cells.filter(|cell| separator != b' ' || !cell.is_empty()).collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
        let row = Row { line: index + 1, cells };
        (!is_remark(line, &row)).then_some(row)
    };
    let is_filler = |letter: char| letter.is_whitespace() || ";|,\"".contains(letter);
    // Enough rows to find the limit exceeded, whatever stands above them.
    let lines = text.lines().enumerate().filter(|(_, line)| !line.chars().all(is_filler));
    lines.filter_map(row).take(2 * MAX_CURVE_SHOTS).collect()
}

/// Whether a line is a comment, a rule, or Excel's hint at the separator.
fn is_remark(line: &str, row: &Row) -> bool {
    let start = line.trim_start().to_lowercase();
    let is_failed_formula =
        ["#div/", "#n/a", "#name", "#null", "#num", "#ref", "#value"].iter().any(|it| start.starts_with(it));
    // A comment may be the header, as NumPy writes it.
    let is_comment = start.starts_with(['#', '%', '/']) && !is_failed_formula && row.named_columns() < 2;
    let is_rule = start.contains("---") && !start.contains(char::is_alphanumeric);
    is_comment || is_rule || start.starts_with("sep=")
}

/// A cell's number, which may have a typographic minus, a decimal comma or a unit.
fn number(cell: &str) -> Option<f64> {
    let cell = cell.trim_end_matches("deg").trim_end_matches(['°', 'º']).trim();
    let cell = cell.replace(['−', '–'], "-").replace(',', ".");
    match cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        Some(accounted) => accounted.parse::<f64>().ok().map(|size| -size),
        None => cell.parse().ok(),
    }
}
