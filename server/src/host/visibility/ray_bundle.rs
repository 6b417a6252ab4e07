//! The light of one sheet, in the column that it has come to: a bit for each height.
//!
//! It is kept in bands of slopes. Within its band it may bend up and down as it likes, so a few words cover every
//! straight line in the sheet, and yet it cannot follow a staircase round a floor.

use std::hint::select_unpredictable;

const GENTLE_SLOPE: f32 = 0.15;
const STEEP_SLOPE: f32 = 0.5;
/// How many more points the steepest light climbs in a step.
const STEEPEST_POINTS: u32 = 3;

pub struct RayBundle {
    rising: Bands,
    falling: Bands,
    /// The gentle slope, the difference of the two, and the steep one, in 2^32nds of a point a step.
    slopes: [u32; 3],
    /// How far each has come towards its next point.
    climbed: [u32; 3],
}

impl RayBundle {
    /// `stride` is how far one step goes, in points.
    pub fn new(lit: u64, stride: f32) -> Self {
        let bands = Bands { gentle: lit, middling: lit, steep: lit };
        let slopes = [GENTLE_SLOPE, STEEP_SLOPE - GENTLE_SLOPE, STEEP_SLOPE]
            .map(|slope| (slope * stride * u32::MAX as f32) as u32);
        Self { rising: bands, falling: bands, slopes, climbed: [u32::MAX / 2; 3] }
    }

    #[inline]
    pub fn lit(&self) -> u64 {
        self.rising.lit() | self.falling.lit()
    }

    /// Passes the `crossed` links into the next column, and moves along its open `upright` ones.
    #[inline]
    pub fn step(&mut self, crossed: u64, upright: u64) {
        let mut is_due = [false; 3];
        for (index, is_due) in is_due.iter_mut().enumerate() {
            (self.climbed[index], *is_due) = self.climbed[index].overflowing_add(self.slopes[index]);
        }
        self.rising.step(crossed, is_due, |lit| (lit & upright) << 1);
        self.falling.step(crossed, is_due, |lit| lit >> 1 & upright);
    }
}

#[derive(Clone, Copy)]
struct Bands {
    gentle: u64,
    middling: u64,
    steep: u64,
}

impl Bands {
    #[inline]
    fn lit(&self) -> u64 {
        self.gentle | self.middling | self.steep
    }

    /// A band has to move at its least slope, and may move by as much again as takes it to its greatest.
    #[inline]
    fn step(&mut self, crossed: u64, is_due: [bool; 3], moved: impl Fn(u64) -> u64) {
        let moved_if = |is_due: bool, lit: u64| select_unpredictable(is_due, moved(lit), lit);
        self.gentle = self.gentle & crossed | moved_if(is_due[0], self.gentle & crossed);
        let middling = moved_if(is_due[0], self.middling & crossed);
        self.middling = middling | moved_if(is_due[1], middling);
        self.steep = (0..STEEPEST_POINTS).fold(moved_if(is_due[2], self.steep & crossed), |lit, _| lit | moved(lit));
    }
}
