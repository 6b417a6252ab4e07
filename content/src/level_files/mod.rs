//! Reads a level from a mesh in glTF, GLB or OBJ, with or without a level file.
//!
//! A format's reader gives a `Model`. `places` and `fixtures` take from it what the level file and `extras` declare,
//! `roles` sorts the rest by name, and `spawns` sets the spawn points on the floor.

mod cached;
mod error;
mod extras;
mod fixtures;
mod gltf;
mod hints;
mod model;
mod names;
mod obj;
mod places;
mod roles;
mod settings;
mod spawns;
#[cfg(test)]
mod tests;
mod warning;

use std::fmt::Display;
use std::path::{Path, PathBuf};

use boresight_shared::level::Level;
use boresight_shared::math::Vec3;
use boresight_shared::rules::Rules;
use boresight_shared::text::printable;

pub(crate) use self::cached::read_playable;
use self::error::LevelError;
use self::fixtures::DeclaredFixtures;
use self::model::Model;
use self::places::Places;
pub(crate) use self::settings::Coordinates;
use self::settings::{LevelSettings, SCALES, UpAxis};
use self::warning::NoRoom;
pub use self::warning::{LevelWarning, NameList};
use crate::arena::arena;
use crate::depot::depot;
use crate::file::{ContentError, has_extension, read_limited, resolve_reference};
use crate::gltf_file::GLB_MAGIC;
use crate::text;

const MAX_MESH_BYTES: u64 = 512 << 20;
const MAX_LEVEL_FILE_BYTES: u64 = 1 << 20;
/// Of those about single objects, such as their `extras`.
const MAX_MESH_WARNINGS: usize = 20;

/// A level, and what its files hold.
#[derive(Debug)]
#[non_exhaustive]
pub struct LoadedLevel {
    /// The level. It has no spawn points if there is no room to play.
    pub level: Level,
    /// The triangles in the mesh, ignored ones and those that mark places too.
    pub triangles: usize,
    /// The least and the greatest corner of a box around them.
    pub bounds: (Vec3, Vec3),
    /// Whether the files declare the spawn points.
    pub has_named_spawns: bool,
    /// What may not have been read as it was meant.
    pub warnings: Vec<LevelWarning>,
    /// Whether the mesh keeps some of its data in other files.
    has_buffer_files: bool,
}

impl LoadedLevel {
    /// Logs each warning, with the file's name.
    pub fn log_warnings(&self, path: &Path) {
        for warning in &self.warnings {
            log_warning(path, warning);
        }
    }

    /// The level, if a match can be played on it.
    pub(crate) fn playable(mut self, path: &Path) -> Result<Level, ContentError> {
        self.warnings.retain(|warning| !matches!(warning, LevelWarning::NoRoomToPlay(_)));
        self.log_warnings(path);
        if self.level.spawns().is_empty() {
            return Err(ContentError::new(path, NoRoom(self.bounds.1 - self.bounds.0)));
        }
        Ok(self.level)
    }

    fn built_in(level: Level) -> Self {
        let triangles = level.triangles().len();
        let bounds = level.bounds();
        Self { level, triangles, bounds, has_named_spawns: true, warnings: Vec::new(), has_buffer_files: false }
    }
}

/// Reads a mesh or a level file. `scale` is the metres in one unit of the mesh, if the user gave it.
///
/// # Errors
/// If a file is missing, broken, of another format or past a limit, or if a declared place cannot be used.
pub fn read_level(path: &Path, scale: Option<f32>, rules: &Rules) -> Result<LoadedLevel, ContentError> {
    if let Some(scale) = scale.filter(|scale| !SCALES.contains(scale)) {
        return Err(ContentError::new(path, format_args!("the scale has to be above zero, not {scale}")));
    }
    if let Some(build) = builtin_level(path) {
        return Ok(LoadedLevel::built_in(build()));
    }
    let (mut settings, mesh) = match has_extension(path, "toml") {
        true => read_settings(path)?,
        false => (LevelSettings::default(), path.to_owned()),
    };
    let model = read_mesh(&mesh)?;
    if let Some((own, given)) = settings.scale.zip(scale).filter(|(own, given)| own != given) {
        let cause = format!("`scale` is {own} here and {given} by --map-scale or `map_scale`: give only one");
        return Err(ContentError::new(path, settings.error_at_key("scale", cause)));
    }
    settings.scale = settings.scale.or(scale).or(model.extras.scale);
    settings.up = settings.up.or(model.extras.up);
    let name = printable(&path.file_stem().unwrap_or_default().to_string_lossy());
    assemble(&name, model, &settings, rules).map_err(|error| ContentError::new(path, error))
}

/// Whether a path is the name of a built-in level.
pub fn is_builtin_level(path: &Path) -> bool {
    builtin_level(path).is_some()
}

fn builtin_level(path: &Path) -> Option<fn() -> Level> {
    let levels: [(_, fn() -> Level); _] = [("arena", arena), ("depot", depot)];
    levels.into_iter().find_map(|(name, build)| path.as_os_str().eq_ignore_ascii_case(name).then_some(build))
}

fn log_warning(path: &Path, warning: &impl Display) {
    tracing::warn!("{}: {warning}", path.display());
}

/// What a level file says, and the path of its mesh.
fn read_settings(path: &Path) -> Result<(LevelSettings, PathBuf), ContentError> {
    let text = text::decode(&read_limited(path, MAX_LEVEL_FILE_BYTES)?);
    let settings = LevelSettings::parse(text).map_err(|error| ContentError::new(path, error))?;
    let mesh = resolve_reference(path, &settings.mesh).map_err(|error| {
        ContentError::new(path, settings.error_at_key("mesh", format!("`mesh` cannot be used: {error}")))
    })?;
    Ok((settings, mesh.path))
}

fn read_mesh(path: &Path) -> Result<Model, ContentError> {
    let bytes = read_limited(path, MAX_MESH_BYTES)?;
    if bytes.starts_with(GLB_MAGIC) || has_extension(path, "gltf") || has_extension(path, "glb") {
        gltf::read(&bytes, path).map_err(|error| ContentError::new(path, error))
    } else if has_extension(path, "obj") {
        obj::read(&text::decode(&bytes)).map_err(|error| ContentError::new(path, error))
    } else {
        let formats = "the formats are .gltf, .glb and .obj, and .toml for a level file that names one of those";
        Err(ContentError::new(path, format_args!("is not a level that can be read: {formats}")))
    }
}

fn assemble(name: &str, mut model: Model, settings: &LevelSettings, rules: &Rules) -> Result<LoadedLevel, LevelError> {
    let up = settings.up.unwrap_or(UpAxis::Y);
    let scale = settings.scale.unwrap_or(1.0);
    model.map(|point| up.upright(point) * scale);
    let triangles = model.triangles();
    let bounds = model.bounds().unwrap_or_default();
    let mut places = Places::declared(&model, settings)?;
    let fixtures = DeclaredFixtures::read(&model, settings, &mut places.claims)?;
    let mut sorted = roles::sort(&model, settings, &places.claims, name, fixtures.mover_count())?;
    places.spawns.append(&mut sorted.spawns);
    let mut warnings = std::mem::take(&mut model.warnings);
    warnings.truncate(MAX_MESH_WARNINGS);
    warnings.append(&mut sorted.warnings);
    let has_buffer_files = model.has_buffer_files;
    drop(model);

    let level = sorted.builder.build()?;
    let fixtures = fixtures.finish(&level, sorted.movers)?;
    let level = level.with_fixtures(fixtures)?;
    // Whoever states the axis or the scale has thought about it.
    if settings.up.is_none() {
        warnings.extend(hints::axis_hint(&level));
    }
    if settings.scale.is_none() {
        warnings.extend(hints::scale_hint(&level));
    }
    places.check_zone_floors(&level)?;
    let declared = spawns::settle(&places.spawns, &level, &rules.movement, &mut warnings)?;
    let has_named_spawns = !declared.is_empty();
    let spawns = if has_named_spawns {
        declared
    } else {
        spawns::clear_of_fixtures(spawns::find(&level, &rules.movement), &level, &rules.movement)
    };
    if spawns.is_empty() {
        warnings.push(LevelWarning::NoRoomToPlay(bounds.size()));
    }
    let zones = places.zones.into_iter().map(|(zone, _)| zone).collect();
    let level = level.with_spawns(spawns).with_places(zones, places.markers);
    Ok(LoadedLevel { level, triangles, bounds: (bounds.min, bounds.max), has_named_spawns, warnings, has_buffer_files })
}
