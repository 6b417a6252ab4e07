//! `map init`: a level file to start from, with what the warnings suggest filled in.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use boresight_content::{LevelWarning, LoadedLevel};
use boresight_shared::math::Vec3;
use toml::Value;

const MAX_NAMES_SUGGESTED: usize = 50;

pub fn run(mesh: &Path, scale: Option<f32>, loaded: &LoadedLevel, print: bool) -> Result<()> {
    let is_level_file = mesh.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    ensure!(mesh.is_file() && !is_level_file, "{}: is not a mesh in glTF, GLB or OBJ", mesh.display());
    let text = starting_file(&mesh.file_name().unwrap_or_default().to_string_lossy(), scale, loaded);
    if print {
        return Ok(io::stdout().write_all(text.as_bytes())?);
    }
    let path = mesh.with_extension("toml");
    let written = File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes()));
    written.with_context(|| format!("{}: cannot be made; --print prints it instead", path.display()))?;
    Ok(writeln!(io::stdout(), "wrote {}", path.display())?)
}

/// Only what is known is set. The rest is commented out, since stating a key ends the warning about it.
fn starting_file(mesh_name: &str, scale: Option<f32>, loaded: &LoadedLevel) -> String {
    let mesh = Value::from(mesh_name);
    let scale = scale.map_or("# scale = 1.0".to_owned(), |scale| format!("scale = {scale:?}"));
    let up = if loaded.warnings.contains(&LevelWarning::LooksZUp) { "up = \"z\"" } else { "# up = \"y\"" };
    let ignore = names_to_ignore(&loaded.warnings);
    let feet = loaded.level.spawns().first().map_or(Vec3::ZERO, |spawn| spawn.feet);
    let at = point(feet);
    let min = point(feet - Vec3::new(2.0, 0.0, 2.0));
    let max = point(feet + Vec3::new(2.0, 3.0, 2.0));
    format!(
        r#"# A Boresight level. Check it with `boresight map info` and `boresight map plot`.
version = 1
mesh = {mesh}

# Metres in one unit of the mesh, and its axis that points up.
{scale}
{up}

# Nodes, meshes or materials to leave out. * stands for any text.
# ignore = {ignore}

# Points are in metres with Y up, as `map info` prints them. `node = "Name"` takes a place from the mesh instead.

# [[spawn]]
# at = {at}
# team = "red"

# [[zone]]
# name = "hill"
# min = {min}
# max = {max}

# [[marker]]
# name = "flag_red"
# at = {at}

# Doors, lifts, ladders and jump pads are [[mover]], [[ladder]] and [[pad]] tables. docs/movers.md has their keys.
"#
    )
}

fn names_to_ignore(warnings: &[LevelWarning]) -> Value {
    let mut names = Vec::new();
    for warning in warnings {
        if let LevelWarning::SolidHelper(list) | LevelWarning::SolidLadder(list) = warning {
            // A line break would end the comment that the list stands in.
            names.extend(list.names().map(|name| name.replace(char::is_control, "?")));
        }
    }
    names.truncate(MAX_NAMES_SUGGESTED);
    if names.is_empty() { vec!["trigger*", "sky*"].into() } else { names.into() }
}

fn point(Vec3 { x, y, z }: Vec3) -> String {
    format!("[{x:.2}, {y:.2}, {z:.2}]")
}
