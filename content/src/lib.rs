//! Reads the files that Boresight's users write: rules, levels, characters, weapons and tables.
//!
//! This crate is plumbing between Boresight's own crates. `boresight_server::content` re-exports what games need.

mod arena;
mod assist_weights;
mod cache;
mod character;
mod depot;
mod file;
mod geometry;
mod gltf_file;
mod level_files;
mod rays;
mod sources;
#[doc(hidden)]
pub mod table;
#[doc(hidden)]
pub mod text;
#[doc(hidden)]
pub mod weapon_files;

pub use self::arena::arena;
#[doc(hidden)]
pub use self::assist_weights::read_weights;
#[doc(hidden)]
pub use self::cache::Cache;
#[doc(hidden)]
pub use self::character::{
    Character, ImportedCharacter, Silhouette, Viewpoint, import_character, is_builtin_character, read_character,
};
pub use self::depot::depot;
pub use self::file::{ContentError, read_limited};
#[doc(hidden)]
pub use self::level_files::{LevelWarning, LoadedLevel, NameList, is_builtin_level, read_level};
#[doc(hidden)]
pub use self::rays::{RayQuery, read_rays};
pub use self::sources::{Sources, is_script_path, read_script, read_weapon};
