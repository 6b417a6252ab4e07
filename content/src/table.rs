//! The one reader of CSV, as people and spreadsheets save it: in any usual encoding, with any line ends, and with
//! commas, semicolons, tabs or bars between the cells.

use std::borrow::Cow;
use std::io::{self, BufReader, Cursor, Read};
use std::str::FromStr;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// In the order of preference. A comma comes late, since it may be a decimal mark, and a space may be padding.
const SEPARATORS: [u8; 5] = *b";\t|, ";
/// The separator is chosen by this much of the table.
const SAMPLE_BYTES: u64 = 64 << 10;
const SAMPLE_ROWS: usize = 200;
/// The most text that one row, with the empty lines before it, may take.
const MAX_ROW_BYTES: usize = 1 << 20;
/// Over a day of an aim trace at 200 rows a second.
const MAX_ROWS: usize = 20_000_000;

/// Why the rows of a table end early.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CsvError {
    /// The input failed.
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    /// A row has no end in sight.
    #[error("line {0}: a row is longer than {MAX_ROW_BYTES} bytes; is a quote left open?")]
    LongRow(usize),
    /// The table has no end in sight.
    #[error("line {0}: the table has more than {MAX_ROWS} rows; split it")]
    TooManyRows(usize),
}

/// A row that holds something. Its cells are free of padding and quotes.
#[derive(Clone, Debug, Default)]
pub struct CsvRow {
    /// The line on which it starts, counted from 1.
    pub line: usize,
    cells: csv::StringRecord,
}

impl CsvRow {
    /// The cell in a column. It is empty if the row is shorter.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }

    /// Every cell, empty ones too.
    pub fn cells(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        self.cells.iter()
    }

    /// The number of cells up to the last that is filled.
    pub fn width(&self) -> usize {
        self.cells.len() - self.cells().rev().take_while(|cell| cell.is_empty()).count()
    }

    /// How many of its cells are numbers.
    pub fn count_numbers(&self) -> usize {
        self.cells().filter(|cell| is_number(cell)).count()
    }
}

/// The rows of a table that hold something, read in constant space.
pub struct CsvReader<'a> {
    records: csv::Reader<LineFeeder<'a>>,
    record: csv::ByteRecord,
    rows_read: usize,
}

impl<'a> CsvReader<'a> {
    /// Reads a table that is known by the names in it, such as those of its header.
    ///
    /// # Errors
    /// If the input fails.
    pub fn with_names(input: impl Read + 'a, is_name: impl Fn(&str) -> bool) -> io::Result<Self> {
        // Names and notes may hold spaces.
        Self::open(input, &SEPARATORS[..SEPARATORS.len() - 1], is_name)
    }

    /// Reads a table of numbers, which spaces may separate too.
    ///
    /// # Errors
    /// If the input fails.
    pub fn of_numbers(input: impl Read + 'a) -> io::Result<Self> {
        Self::open(input, &SEPARATORS, |_| false)
    }

    /// From here on a quoted cell may hold line breaks. Until then, a stray quote spoils only its own line.
    pub fn allow_line_breaks(&mut self) {
        self.records.get_mut().quotes_span_lines = true;
    }

    /// What separates the cells.
    pub fn separator(&self) -> u8 {
        self.records.get_ref().separator
    }

    fn open(input: impl Read + 'a, separators: &[u8], is_name: impl Fn(&str) -> bool) -> io::Result<Self> {
        let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        let mut sample = Vec::new();
        text.by_ref().take(SAMPLE_BYTES).read_to_end(&mut sample)?;
        let mut best = (Fit::default(), b',');
        for &separator in separators {
            let rows: Vec<_> = CsvReader::split(&sample[..], separator).flatten().take(SAMPLE_ROWS).collect();
            let fit = Fit::of(&rows, &is_name);
            if fit > best.0 {
                best = (fit, separator);
            }
        }
        Ok(Self::split(Cursor::new(sample).chain(text), best.1))
    }

    fn split(text: impl Read + 'a, separator: u8) -> Self {
        let lines = LineFeeder::new(text, separator);
        let records =
            csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(lines);
        Self { records, record: csv::ByteRecord::new(), rows_read: 0 }
    }

    fn next_row(&mut self) -> Result<Option<CsvRow>, CsvError> {
        loop {
            self.records.get_mut().bytes_left = MAX_ROW_BYTES;
            if !self.records.read_byte_record(&mut self.record).map_err(io::Error::from)? {
                let lines = self.records.get_ref();
                return if lines.bytes_left == 0 { Err(CsvError::LongRow(lines.count)) } else { Ok(None) };
            }
            let bytes = self.record.as_slice();
            let line_breaks = bytes.iter().filter(|&&byte| byte == b'\n').count();
            let line = self.records.get_ref().count.saturating_sub(line_breaks).max(1);
            self.rows_read += 1;
            if self.records.get_ref().bytes_left == 0 {
                return Err(CsvError::LongRow(line));
            }
            // A header does not count.
            if self.rows_read - 1 > MAX_ROWS {
                return Err(CsvError::TooManyRows(line));
            }
            if bytes.iter().all(|byte| SEPARATORS.contains(byte)) {
                continue;
            }
            let mut cells = csv::StringRecord::with_capacity(bytes.len(), self.record.len());
            for cell in self.record.iter().map(cell_text) {
                let cell = cell.trim_start_matches(is_padding).trim_end_matches(is_padding_or_unit);
                if !cell.is_empty() || self.separator() != b' ' {
                    cells.push_field(cell);
                }
            }
            if !cells.as_slice().is_empty() {
                return Ok(Some(CsvRow { line, cells }));
            }
        }
    }
}

impl Iterator for CsvReader<'_> {
    type Item = Result<CsvRow, CsvError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_row().transpose()
    }
}

/// How well a separator suits a table. A title can hold any mark, so what counts is what the separator sets apart.
#[derive(Default, PartialEq, PartialOrd)]
struct Fit {
    names: usize,
    digits_in_numbers: usize,
}

impl Fit {
    fn of(rows: &[CsvRow], is_name: impl Fn(&str) -> bool) -> Self {
        let count_digits = |cell: &str| cell.bytes().filter(u8::is_ascii_digit).count();
        let split = rows.iter().filter(|row| row.cells.len() > 1);
        let cells = split.clone().flat_map(CsvRow::cells);
        let split_with_numbers = split.filter(|row| row.width() > 1 && row.count_numbers() > 0).count();
        let with_digits = rows.iter().filter(|row| count_digits(row.cells.as_slice()) > 0).count();
        let splits_most = 2 * split_with_numbers >= with_digits;
        Self {
            names: cells.clone().filter(|cell| is_name(cell)).count(),
            digits_in_numbers: cells.filter(|cell| splits_most && is_number(cell)).map(count_digits).sum(),
        }
    }
}

/// Hands the CSV parser one tidied line at a time, and so knows the line that the parser is on.
struct LineFeeder<'a> {
    input: io::Bytes<BufReader<Box<dyn Read + 'a>>>,
    separator: u8,
    quotes_span_lines: bool,
    line: Cursor<Vec<u8>>,
    count: usize,
    after_return: bool,
    /// At zero the input seems to end.
    bytes_left: usize,
}

impl<'a> LineFeeder<'a> {
    fn new(input: impl Read + 'a, separator: u8) -> Self {
        Self {
            input: BufReader::new(Box::new(input) as Box<dyn Read>).bytes(),
            separator,
            quotes_span_lines: false,
            line: Cursor::default(),
            count: 0,
            after_return: false,
            bytes_left: MAX_ROW_BYTES,
        }
    }

    fn read_line(&mut self) -> io::Result<()> {
        self.line.set_position(0);
        let line = self.line.get_mut();
        line.clear();
        let mut open_quote = None;
        while self.bytes_left > 0 && line.last() != Some(&b'\n') {
            let Some(byte) = self.input.next().transpose()? else { break };
            self.bytes_left -= 1;
            let after_return = std::mem::replace(&mut self.after_return, byte == b'\r');
            match byte {
                b'\n' if after_return => {}
                b'\r' => line.push(b'\n'),
                b'"' => {
                    // CSV takes a quote after a space for text, which would split a typed `, "1,5"` into 1 and 5.
                    let unpadded = line.iter().rposition(|&byte| byte != b' ').map_or(0, |last| last + 1);
                    if unpadded == 0 || line[unpadded - 1] == self.separator {
                        line.truncate(unpadded);
                    }
                    open_quote = open_quote.xor(Some(line.len()));
                    line.push(byte);
                }
                _ => line.push(byte),
            }
        }
        if let Some(stray) = open_quote.filter(|_| !self.quotes_span_lines) {
            line.remove(stray);
        }
        self.count += usize::from(!line.is_empty());
        Ok(())
    }
}

impl Read for LineFeeder<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.position() == self.line.get_ref().len() as u64 {
            self.read_line()?;
        }
        self.line.read(buffer)
    }
}

/// Of the bytes that are not UTF-8, only Latin-1's no-break space may lead a cell. Another could be a minus sign.
fn cell_text(bytes: &[u8]) -> Cow<'_, str> {
    let padding = bytes.iter().take_while(|byte| matches!(byte, b' ' | 0xA0)).count();
    String::from_utf8_lossy(&bytes[padding..])
}

/// DOS ends a file with 0x1A.
fn is_padding(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '"' | '\'' | '\u{1A}')
}

/// A degree sign or a no-break space that was not saved as UTF-8 comes as the replacement character.
fn is_padding_or_unit(letter: char) -> bool {
    is_padding(letter) || letter == char::REPLACEMENT_CHARACTER
}

/// A cell's number, which need not be finite. It may have a decimal comma, a typographic minus, a sign for degrees,
/// or an accountant's brackets.
pub fn number<T: FromStr>(cell: &str) -> Option<T> {
    if let Ok(plain) = cell.parse() {
        return Some(plain);
    }
    let digits = cell.trim_end_matches("deg").trim_end_matches(['°', 'º']).trim_end_matches(is_padding_or_unit);
    if digits.ends_with(',') {
        return None;
    }
    let digits = digits.replace(['−', '–'], "-").replace(',', ".");
    match digits.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        Some(size) => format!("-{size}").parse().ok(),
        None => digits.parse().ok(),
    }
}

pub(crate) fn is_number(cell: &str) -> bool {
    number::<f64>(cell).is_some()
}

/// As much of a cell as a message should quote.
pub fn excerpt(cell: &str) -> String {
    cell.chars().take(40).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn numbers(table: &[u8]) -> Vec<(usize, Vec<Option<f64>>)> {
        let rows = CsvReader::of_numbers(table).unwrap().map(Result::unwrap);
        rows.filter(|row| row.count_numbers() > 0).map(|row| (row.line, row.cells().map(number).collect())).collect()
    }

    #[test]
    fn latin_1_padding_and_degrees_are_passed_over_but_an_unknown_sign_is_not() {
        assert_eq!(numbers(b"\xA01,5\xA0;2\xB0;\x963"), [(1, vec![Some(1.5), Some(2.0), None])]);
    }

    #[test]
    fn a_stray_quote_spoils_only_its_line() {
        assert_eq!(
            numbers(b"\"Spray\n1,2,\"x\n3,4"),
            [(2, vec![Some(1.0), Some(2.0), None]), (3, vec![Some(3.0), Some(4.0)])]
        );
    }

    proptest! {
        #[test]
        fn numbers_and_their_lines_come_back_from_any_dialect(
            rows in prop::collection::vec(prop::array::uniform3(-9999..9999i32), 2..20),
            (separator, decimal_mark) in prop::sample::select(&[(",", "."), (", ", "."), (";", ","), ("\t", ","), ("|", "."), ("  ", ".")][..]),
            line_end in "\n|\r\n|\r",
            is_utf16: bool,
        ) {
            let mut text = format!("\u{FEFF}Spray; first, or second{line_end}{line_end}");
            let mut expected = Vec::new();
            for (row, line) in rows.iter().zip(3..) {
                let values = row.map(|hundredths| f64::from(hundredths) / 100.0);
                text += &values.map(|value| value.to_string().replace('.', decimal_mark)).join(separator);
                text += &line_end;
                expected.push((line, values.map(Some).to_vec()));
            }
            let bytes = if is_utf16 { text.encode_utf16().flat_map(u16::to_be_bytes).collect() } else { text.into_bytes() };
            prop_assert_eq!(numbers(&bytes), expected);
        }
    }
}
