//! Writes rows as CSV or as JSON lines, with the same names and values in both.

use std::io::{self, Write};

use boresight_content::text::inert_cell;
use boresight_shared::text::printable;
use serde::{Serialize, Serializer};

/// One value of a row.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Cell {
    Empty,
    Text(String),
    Count(u64),
    Number(f64),
    Json(serde_json::Value),
}

impl Cell {
    /// A number, rounded to six decimals at most. One that is not finite, as from a damaged file, is empty.
    pub fn number(value: impl Into<f64>, decimals: usize) -> Self {
        let value = value.into();
        let scale = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6][decimals];
        if value.is_finite() { Self::Number((value * scale).round() / scale + 0.0) } else { Self::Empty }
    }

    pub fn count(value: impl Into<u64>) -> Self {
        Self::Count(value.into())
    }

    pub fn text(value: impl AsRef<str>) -> Self {
        Self::Text(printable(value.as_ref()))
    }

    /// The word by which a plain enum is serialised.
    pub fn word(value: impl Serialize) -> Self {
        Self::maybe(serde_json::to_value(value).unwrap_or_default().as_str())
    }

    /// The text, if there is one.
    pub fn maybe(value: Option<impl AsRef<str>>) -> Self {
        value.map_or(Self::Empty, Self::text)
    }

    fn into_csv(self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Text(text) => inert_cell(&text),
            Self::Count(count) => count.to_string(),
            Self::Number(number) => number.to_string(),
            Self::Json(json) => inert_cell(&printable(&json.to_string())),
        }
    }
}

pub struct Table<W: Write> {
    columns: Vec<&'static str>,
    out: Format<W>,
}

enum Format<W: Write> {
    Csv(Box<csv::Writer<W>>),
    JsonLines(W),
}

impl<W: Write> Table<W> {
    pub fn new(columns: Vec<&'static str>, json: bool, out: W) -> io::Result<Self> {
        if json {
            return Ok(Self { columns, out: Format::JsonLines(out) });
        }
        let mut rows = csv::Writer::from_writer(out);
        rows.write_record(&columns).map_err(io_error)?;
        Ok(Self { columns, out: Format::Csv(Box::new(rows)) })
    }

    pub fn write(&mut self, row: Vec<Cell>) -> io::Result<()> {
        match &mut self.out {
            Format::Csv(rows) => rows.write_record(row.into_iter().map(Cell::into_csv)).map_err(io_error),
            Format::JsonLines(out) => {
                serde_json::Serializer::new(&mut *out).collect_map(self.columns.iter().zip(row))?;
                out.write_all(b"\n")
            }
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match self.out {
            Format::Csv(mut rows) => rows.flush(),
            Format::JsonLines(mut out) => out.flush(),
        }
    }
}

/// Keeps the kind of an error of the output, so that a closed pipe is still known for one.
pub fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error.to_string()),
        _ => error.into(),
    }
}
