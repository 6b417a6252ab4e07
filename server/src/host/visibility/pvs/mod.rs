//! The potentially visible set (PVS): the level is cut into cells, and each has a row of those that can be seen from it.

mod bake;
mod cells;
mod lookup;
mod ray_bundle;
mod reach_volume;
mod row;
mod voxel_grid;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use boresight_shared::content::Content;
use boresight_shared::protocol::stream;
use xxhash_rust::xxh3::xxh3_128;

use self::bake::bake_row;
use self::cells::Cells;
pub use self::lookup::{Lookup, Scratch};
use self::row::Row;
use self::voxel_grid::VoxelGrid;

/// Raise this with any change to what a bake computes or to how it is saved, so that saved ones are not used.
const BAKE_VERSION: u32 = 1;
/// This many rows tell whether the rest are worth baking.
const SAMPLED_ROWS: usize = 32;
/// Where a cell sees more of the level than this, rows rule out too few enemies, and take the longest to bake.
const MAX_VISIBLE_SHARE: f32 = 0.6;

/// A level's table, as far as it is baked.
pub struct Pvs {
    grid: VoxelGrid,
    cells: Cells,
    /// For each cell, those that can be seen from it. Without a bake, a row is made when it is first needed.
    rows: Vec<OnceLock<Row>>,
    key: u128,
    /// Whether other threads see to the rows, so that no tick makes one.
    is_bake_begun: AtomicBool,
    /// How many rows the baking threads have claimed.
    claimed_rows: AtomicUsize,
}

impl std::fmt::Debug for Pvs {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Pvs({} cells in {:?})", self.rows.len(), self.grid)
    }
}

impl Pvs {
    /// `None` if the level is too large for a table, or too open or too tall to gain from one.
    pub fn new(content: &Content) -> Option<Self> {
        let level = content.level();
        let movement = &content.rules().movement;
        let grid = VoxelGrid::new(level)?;
        let spawns: Vec<_> = level.spawns().iter().map(|spawn| spawn.feet).collect();
        let cells = Cells::new(&grid, movement, &spawns)?;
        let pvs = Self {
            grid,
            rows: vec![OnceLock::new(); cells.count()],
            cells,
            key: xxh3_128(&stream::encode(&(
                BAKE_VERSION,
                level.hash(),
                movement.jump_m,
                movement.step_m,
                movement.stature(),
            ))),
            is_bake_begun: AtomicBool::new(false),
            claimed_rows: AtomicUsize::new(0),
        };
        (pvs.sampled_visible_share() <= MAX_VISIBLE_SHARE).then_some(pvs)
    }

    /// Tells this table from that of any other level, rules or version.
    pub fn key(&self) -> u128 {
        self.key
    }

    /// From now on, a row that is not made yet rules nobody out.
    pub fn begin_bake(&self) {
        self.is_bake_begun.store(true, Ordering::Relaxed);
    }

    /// Makes every row. Threads that call this share the work.
    pub fn bake(&self) {
        self.begin_bake();
        let next_cell =
            || Some(self.claimed_rows.fetch_add(1, Ordering::Relaxed)).filter(|&cell| cell < self.rows.len());
        while let Some(cell) = next_cell() {
            self.made_row(cell as u16);
        }
    }

    /// The share of the rows that are made.
    pub fn progress(&self) -> f32 {
        self.rows.iter().filter_map(OnceLock::get).count() as f32 / self.rows.len() as f32
    }

    /// All rows, after making any that are missing.
    pub fn save(&self) -> Vec<u8> {
        let words = (0..self.rows.len()).flat_map(|cell| self.made_row(cell as u16).words());
        words.flat_map(u64::to_le_bytes).collect()
    }

    /// Takes the rows that a table with the same key saved. It returns false, and takes none, if they do not fit.
    pub fn load(&self, bytes: &[u8]) -> bool {
        let mut words = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes);
        let rows: Option<Vec<_>> = self.rows.iter().map(|_| Row::from_words(&mut words, self.cells.count())).collect();
        let Some(rows) = rows.filter(|_| words.next().is_none()) else { return false };
        for (slot, row) in self.rows.iter().zip(rows) {
            slot.get_or_init(|| row);
        }
        true
    }

    /// The cells that can be seen from `cell`. `None` if a bake is under way and has not reached it.
    fn row(&self, cell: u16) -> Option<&Row> {
        let made = self.rows[usize::from(cell)].get();
        made.or_else(|| (!self.is_bake_begun.load(Ordering::Relaxed)).then(|| self.made_row(cell)))
    }

    fn made_row(&self, cell: u16) -> &Row {
        self.rows[usize::from(cell)].get_or_init(|| bake_row(&self.grid, &self.cells, cell))
    }

    fn sampled_visible_share(&self) -> f32 {
        let count = self.rows.len();
        let sampled = (0..SAMPLED_ROWS).map(|sample| self.made_row((sample * count / SAMPLED_ROWS) as u16));
        sampled.map(Row::count).sum::<u32>() as f32 / (SAMPLED_ROWS * count) as f32
    }
}
