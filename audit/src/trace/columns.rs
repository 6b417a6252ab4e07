//! Finds a trace's header, and reads its cells as people and spreadsheets write them.

/// The columns that are read. Any other is ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Column {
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
}

/// The columns' names, in the order of [`Column`].
pub(super) const NAMES: [&str; 13] = [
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
];
/// How many of the first `NAMES` every trace has.
const REQUIRED: usize = 4;

/// How the tables of `replay export` begin. They share some columns with a trace, and are not a broken one.
const EXPORT_START: &[u8] = b"tick,time_s,utc,player,";

pub(super) const NO_HEADER: &str = "not a replay, and no header names an aim trace's";

/// Where the header is, and what it says.
#[derive(Debug)]
pub(super) struct Header {
    /// The bytes and the lines up to the header's end.
    pub bytes: usize,
    pub lines: u64,
    pub delimiter: u8,
    pub width: usize,
    pub places: [Option<usize>; NAMES.len()],
}

/// Compares names by their letters alone, so `Time (s)` is `time_s`.
fn is_named(cell: &[u8], name: &str) -> bool {
    let letters = cell.iter().filter(|byte| byte.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase);
    letters.eq(name.bytes().filter(u8::is_ascii_alphanumeric))
}

impl Header {
    /// The first line of `start` that names the required columns. Titles and notes may come before it.
    /// A line with two of them or more is taken for a faulty header.
    pub fn find(start: &[u8]) -> Result<Self, (Option<u64>, String)> {
        let mut fewest_missing = (None, NAMES[..REQUIRED].to_vec());
        let mut bytes = 0;
        for (line, lines) in start.split_inclusive(|&byte| byte == b'\n').zip(1..) {
            bytes += line.len();
            for delimiter in *b",;\t|" {
                let mut reader = csv::ReaderBuilder::new()
                    .delimiter(delimiter)
                    .has_headers(false)
                    .buffer_capacity(256)
                    .from_reader(line);
                let cells = reader.byte_records().flatten().next().unwrap_or_default();
                let places = NAMES.map(|name| cells.iter().position(|cell| is_named(cell, name)));
                let missing: Vec<_> = (0..REQUIRED).filter(|&at| places[at].is_none()).map(|at| NAMES[at]).collect();
                if missing.is_empty() {
                    let is_doubled = |name: &&&str| cells.iter().filter(|cell| is_named(cell, name)).count() > 1;
                    if let Some(name) = NAMES.iter().find(is_doubled) {
                        return Err((Some(lines), format!("two columns are named {name}")));
                    }
                    if places[Column::TargetYaw as usize].is_some() != places[Column::TargetPitch as usize].is_some() {
                        return Err((Some(lines), "target_yaw_deg and target_pitch_deg must come together".into()));
                    }
                    return Ok(Self { bytes, lines, delimiter, width: cells.len(), places });
                } else if missing.len() < fewest_missing.1.len().min(REQUIRED - 1) && !line.starts_with(EXPORT_START) {
                    fewest_missing = (Some(lines), missing);
                }
            }
            if lines == Self::MOST_TITLE_LINES {
                break;
            }
        }
        Err(match fewest_missing {
            (None, missing) => (None, format!("{NO_HEADER} {}", missing.join(", "))),
            (line, missing) => (line, format!("the header lacks {}", missing.join(", "))),
        })
    }

    const MOST_TITLE_LINES: u64 = 100;

    /// Whether a row is the header again, as where two files were joined.
    pub fn is_repeated_by(&self, time_cell: &str) -> bool {
        is_named(time_cell.as_bytes(), NAMES[Column::Time as usize])
    }
}

/// Whether a cell holds no value.
pub(super) fn is_blank(cell: &str) -> bool {
    ["", "-", "na", "n/a", "#n/a", "nan", "null", "none"].iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// A finite number, with a decimal point or a decimal comma.
pub(super) fn number(cell: &str) -> Option<f64> {
    let respelled = || cell.trim_start_matches('\'').trim_end_matches('°').replace(',', ".").replace('−', "-").parse();
    cell.parse().or_else(|_| respelled()).ok().filter(|value: &f64| value.is_finite())
}

/// A yes or no. A count of shots or hits is a yes.
pub(super) fn flag(cell: &str) -> Option<bool> {
    let is_among = |words: &[&str]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    match number(cell) {
        Some(count) => (count >= 0.0 && count.fract() == 0.0).then_some(count > 0.0),
        None if is_among(&["true", "yes", "y"]) => Some(true),
        None => (is_blank(cell) || is_among(&["false", "no", "n"])).then_some(false),
    }
}
