//! Reads a level from glTF, GLB or OBJ, and finds its spawn points.

mod gltf_buffers;
mod gltf_file;
mod names;
mod obj_file;
#[cfg(test)]
mod tests;

use std::path::Path;

use boresight_shared::ids::Team;
use boresight_shared::level::walk::Region;
use boresight_shared::level::{Level, LevelBuilder, MAX_TRIANGLES, Spawn};
use boresight_shared::math::Vec3;
use boresight_shared::movement::{MoveContext, Nearby};
use boresight_shared::rules::Rules;

use self::names::Role;
use super::{ContentError, read_limited};
use crate::text;

const MAX_FILE_BYTES: u64 = 512 << 20;
/// How far above the floor a spawn marker may float.
const MARKER_DROP_M: f32 = 3.0;

/// A level, and what its file holds.
#[derive(Debug)]
pub struct LevelFile {
    /// The level. It has no spawn points if there is no room to play.
    pub level: Level,
    /// The triangles in the file, ignored ones and markers too.
    pub triangles: usize,
    /// The least and the greatest corner of a box around them.
    pub bounds: (Vec3, Vec3),
    /// Whether the file names its spawn points.
    pub has_named_spawns: bool,
}

impl LevelFile {
    pub(super) fn playable(self, path: &Path) -> Result<Level, ContentError> {
        let Vec3 { x, y, z } = self.bounds.1 - self.bounds.0;
        if self.level.spawns().is_empty() {
            let cause = format!(
                "has no floor with room to play. It measures {x:.1} by {y:.1} by {z:.1} m: \
                 if it is not in metres, give --map-scale, and see that Y is up"
            );
            return Err(ContentError::new(path, cause));
        }
        Ok(self.level)
    }
}

/// Reads a level, at `scale` metres to its unit.
///
/// # Errors
/// If the file is missing, broken, of another format or past a limit, or if a named spawn has no floor.
pub fn read_level(path: &Path, scale: f32, rules: &Rules) -> Result<LevelFile, ContentError> {
    if !(1e-6..=1e6).contains(&scale) {
        return Err(ContentError::new(path, format_args!("the scale has to be above zero, not {scale}")));
    }
    if path.as_os_str().eq_ignore_ascii_case("arena") {
        let level = super::arena();
        let triangles = level.triangles().len();
        let bounds = level.bounds();
        return Ok(LevelFile { level, triangles, bounds, has_named_spawns: true });
    }
    let bytes = read_limited(path, MAX_FILE_BYTES)?;
    let name = boresight_shared::text::printable(&path.file_stem().unwrap_or_default().to_string_lossy());
    let mut draft =
        LevelDraft { builder: LevelBuilder::new(&name), scale, triangles: 0, bounds: None, markers: Vec::new() };
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let read = match extension.as_str() {
        _ if bytes.starts_with(b"glTF") => gltf_file::read(&bytes, path, &mut draft),
        "gltf" | "glb" => gltf_file::read(&bytes, path, &mut draft),
        "obj" => obj_file::read(&text::decode(&bytes), &mut draft),
        _ => Err("is not a level that can be read: the formats are .gltf, .glb and .obj".into()),
    };
    drop(bytes);
    read.and_then(|()| draft.finish(rules)).map_err(|cause| ContentError::new(path, cause))
}

/// What a file's reader has found so far.
struct LevelDraft {
    builder: LevelBuilder,
    scale: f32,
    triangles: usize,
    bounds: Option<(Vec3, Vec3)>,
    markers: Vec<Marker>,
}

/// A spawn point as a file marks it: a named point, or the box around a named shape.
struct Marker {
    name: String,
    team: Option<Team>,
    bounds: Option<(Vec3, Vec3)>,
}

impl LevelDraft {
    /// Begins a marker. The triangles and points with a spawn's role that follow belong to it.
    fn begin_marker(&mut self, name: &str, team: Option<Team>) {
        self.markers.push(Marker { name: name.to_owned(), team, bounds: None });
    }

    fn mark(&mut self, point: Vec3) {
        if let Some(marker) = self.markers.last_mut() {
            grow(&mut marker.bounds, point * self.scale);
        }
    }

    fn triangle(&mut self, corners: [Vec3; 3], role: Role) -> Result<(), String> {
        self.triangles += 1;
        if self.triangles > MAX_TRIANGLES {
            return Err(format!("has more than the limit of {MAX_TRIANGLES} triangles"));
        }
        let scaled = corners.map(|corner| corner * self.scale);
        for corner in scaled {
            grow(&mut self.bounds, corner);
        }
        match role {
            Role::Surface(surface) => _ = self.builder.triangle(scaled, surface),
            Role::Spawn(_) => {
                for corner in corners {
                    self.mark(corner);
                }
            }
            Role::Ignored => {}
        }
        Ok(())
    }

    fn finish(self, rules: &Rules) -> Result<LevelFile, String> {
        let level = self.builder.build().map_err(|error| error.cause)?;
        let mut mover = MoveContext { level: &level, rules: &rules.movement, nearby: &mut Nearby::default() };
        let named = self.markers.iter().filter_map(|Marker { name, team, bounds }| {
            let (least, most) = (*bounds)?;
            let at @ Vec3 { x, y, z } = Vec3 { y: least.y, ..least.lerp(most, 0.5) };
            let fault = || format!("the spawn {name:?} at ({x}, {y}, {z}) has no floor with room to stand under it");
            Some(mover.settle(at, MARKER_DROP_M).map(|feet| Spawn::new(feet, *team)).ok_or_else(fault))
        });
        let mut spawns = named.collect::<Result<Vec<_>, _>>()?;
        let has_named_spawns = !spawns.is_empty();
        if !has_named_spawns {
            let regions = Region::survey(&level, &rules.movement);
            spawns =
                regions.first().filter(|region| region.is_playable()).map(Region::spread_spawns).unwrap_or_default();
        }
        let bounds = self.bounds.unwrap_or_default();
        Ok(LevelFile { level: level.with_spawns(spawns), triangles: self.triangles, bounds, has_named_spawns })
    }
}

fn grow(bounds: &mut Option<(Vec3, Vec3)>, point: Vec3) {
    *bounds = Some(bounds.map_or((point, point), |(least, most)| (least.min(point), most.max(point))));
}
