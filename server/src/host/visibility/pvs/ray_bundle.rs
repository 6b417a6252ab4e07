//! All the rays of one vertical plane, traced at once: a bit for each height that they reach in the current column.
//!
//! Rays are grouped in bands by slope. Within its band a ray may bend up and down freely, so six words cover every
//! straight line in the plane. It cannot leave its band, so it cannot follow a staircase to another floor.

use std::hint::select_unpredictable;

const GENTLE_SLOPE: f32 = 0.15;
const STEEP_SLOPE: f32 = 0.5;
/// How many more voxels the steepest rays climb in a step.
const STEEPEST_VOXELS: u32 = 3;

pub struct RayBundle {
    rising: Bands,
    falling: Bands,
    /// The gentle slope, the difference of the two, and the steep one, in 2^32nds of a voxel a step.
    slopes: [u32; 3],
    /// How far each has come towards its next voxel.
    climbed: [u32; 3],
}

impl RayBundle {
    /// `stride` is how far one step goes, in voxels.
    pub fn new(reached: u64, stride: f32) -> Self {
        let bands = Bands { gentle: reached, medium: reached, steep: reached };
        let slopes = [GENTLE_SLOPE, STEEP_SLOPE - GENTLE_SLOPE, STEEP_SLOPE]
            .map(|slope| (slope * stride * u32::MAX as f32) as u32);
        Self { rising: bands, falling: bands, slopes, climbed: [u32::MAX / 2; 3] }
    }

    #[inline]
    pub fn reached(&self) -> u64 {
        self.rising.reached() | self.falling.reached()
    }

    /// Passes the `crossed` links into the next column, and moves along its open `upright` ones.
    #[inline]
    pub fn step(&mut self, crossed: u64, upright: u64) {
        let mut is_due = [false; 3];
        for (index, is_due) in is_due.iter_mut().enumerate() {
            (self.climbed[index], *is_due) = self.climbed[index].overflowing_add(self.slopes[index]);
        }
        self.rising.step(crossed, is_due, |reached| (reached & upright) << 1);
        self.falling.step(crossed, is_due, |reached| reached >> 1 & upright);
    }
}

#[derive(Clone, Copy)]
struct Bands {
    gentle: u64,
    medium: u64,
    steep: u64,
}

impl Bands {
    #[inline]
    fn reached(&self) -> u64 {
        self.gentle | self.medium | self.steep
    }

    /// A band has to move at its least slope, and may move by as much again as takes it to its greatest.
    #[inline]
    fn step(&mut self, crossed: u64, is_due: [bool; 3], moved: impl Fn(u64) -> u64) {
        let moved_if = |is_due: bool, reached: u64| select_unpredictable(is_due, moved(reached), reached);
        self.gentle = self.gentle & crossed | moved_if(is_due[0], self.gentle & crossed);
        let medium = moved_if(is_due[0], self.medium & crossed);
        self.medium = medium | moved_if(is_due[1], medium);
        self.steep =
            (0..STEEPEST_VOXELS).fold(moved_if(is_due[2], self.steep & crossed), |reached, _| reached | moved(reached));
    }
}
