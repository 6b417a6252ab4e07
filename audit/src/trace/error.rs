//! Why an aim trace could not be read.

use boresight_content::table::CsvError;

/// Why an aim trace could not be read. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct TraceError(TraceFault);

#[derive(Debug, thiserror::Error)]
enum TraceFault {
    #[error(transparent)]
    Csv(CsvError),
    #[error("not a replay, and no header names an aim trace's time_s, yaw_deg, pitch_deg, fire")]
    NoHeader,
    #[error("line {line}: {fault}")]
    Row { line: usize, fault: RowFault },
}

/// What is wrong with the header, or with a row below it.
#[derive(Debug, thiserror::Error)]
pub(super) enum RowFault {
    #[error("the header lacks {}", .0.join(", "))]
    MissingColumns(Vec<&'static str>),
    #[error("two columns are named {0}")]
    RepeatedColumn(&'static str),
    #[error("target_yaw_deg and target_pitch_deg must come together")]
    HalfATarget,
    #[error("the row has {cells} cells, but the header has {columns}")]
    TooWide { cells: usize, columns: usize },
    #[error("the players take turns row by row; sort the rows by player, and then by time")]
    PlayersTakeTurns,
    #[error("a trace has at most {0} players; split it into several files")]
    TooManyPlayers(usize),
    #[error("{column} is {cell:?}, but must be {expected}")]
    Cell { column: &'static str, cell: String, expected: Expected },
}

/// What a cell should have held.
#[derive(Debug, thiserror::Error)]
pub(super) enum Expected {
    #[error("a number")]
    Number,
    #[error("within ±{0}")]
    Within(f64),
    #[error("0 or more")]
    NotNegative,
    #[error("0 or 1")]
    Flag,
    #[error("direct, led or lobbed")]
    Flight,
    #[error("{0} or later within one segment")]
    NotBefore(f64),
}

impl TraceError {
    pub(super) const NO_HEADER: Self = Self(TraceFault::NoHeader);

    pub(super) fn at(line: usize, fault: RowFault) -> Self {
        Self(TraceFault::Row { line, fault })
    }

    pub(super) fn csv(error: CsvError) -> Self {
        Self(TraceFault::Csv(error))
    }

    /// Whether the file is no trace at all, as opposed to a broken one.
    pub(crate) fn is_other_kind(&self) -> bool {
        matches!(self.0, TraceFault::NoHeader)
    }
}

impl From<std::io::Error> for TraceError {
    fn from(error: std::io::Error) -> Self {
        Self::csv(error.into())
    }
}
