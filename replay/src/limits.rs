//! The most of each thing that a replay can hold. A reader checks each count against these before it allocates.

pub use boresight_shared::content::MAX_WEAPONS;
pub use boresight_shared::level::{MAX_SPAWNS, MAX_TRIANGLES};

/// Far beyond any match, and far enough from overflow for all arithmetic on ticks.
pub const MAX_TICK: u64 = 1 << 48;
/// One second at the highest tick rate.
pub const MAX_FRAMES_PER_BATCH: usize = 128;
pub const MAX_BONES: usize = 64;
pub const MAX_VERTICES: usize = 3 * MAX_TRIANGLES;
pub const MAX_PELLETS: usize = boresight_shared::weapon::MAX_PELLETS as usize;
pub const MAX_KIT_WEAPONS: usize = boresight_shared::weapon::MAX_SLOTS;
/// As many as 128 clients cause in a second if each is refused in every way in every tick.
pub const MAX_EVENTS_PER_BATCH: usize = 1 << 19;
