//! The workbench's plots.

mod pattern;
mod trajectory;

pub use self::pattern::{PatternPanel, PatternPlot};
pub use self::trajectory::TrajectoryPlot;
