//! Rows of whole numbers, each written as its change from the row before, which keeps the text short.

use boresight_replay::Vec3;
use serde::Serialize;

#[derive(Debug, Serialize)]
#[serde(transparent)]
pub(super) struct Rows<const WIDTH: usize> {
    changes: Vec<i64>,
    #[serde(skip)]
    last: [i64; WIDTH],
}

impl<const WIDTH: usize> Default for Rows<WIDTH> {
    fn default() -> Self {
        Self { changes: Vec::new(), last: [0; WIDTH] }
    }
}

impl<const WIDTH: usize> Rows<WIDTH> {
    /// About what a row takes as text.
    pub const ROW_BYTES: usize = 3 * WIDTH;

    pub fn push(&mut self, row: [f64; WIDTH]) {
        let row = row.map(|value| value.round() as i64);
        self.changes.extend(row.iter().zip(self.last).map(|(now, last)| now.wrapping_sub(last)));
        self.last = row;
    }
}

impl Rows<3> {
    /// The corners of triangles, in centimetres.
    pub fn of_corners(triangles: impl IntoIterator<Item = [Vec3; 3]>) -> Self {
        let mut rows = Self::default();
        for corner in triangles.into_iter().flatten() {
            rows.push((corner * 100.0).to_array().map(f64::from));
        }
        rows
    }
}

/// To hundredths.
pub(super) fn rounded<const N: usize>(values: [f32; N]) -> [f32; N] {
    values.map(|value| (value * 100.0).round() / 100.0)
}
