//! `boresight map`: what a level file holds, and rays against it.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use boresight_content::{ContentError, LevelFile, read_level, read_limited, text};
use boresight_server::content::{Rules, Surface};
use boresight_shared::math::Vec3;

use crate::terminal;

const MAX_RAYS_BYTES: u64 = 256 << 20;
const COLUMNS: [&str; 6] = ["ox", "oy", "oz", "dx", "dy", "dz"];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a level's size and spawn points
    Info {
        #[command(flatten)]
        level: Source,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print the distance that a bullet flies along each of some rays
    Ray {
        #[command(flatten)]
        level: Source,
        /// A table with the columns ox,oy,oz,dx,dy,dz
        #[arg(long, value_name = "CSV")]
        rays: PathBuf,
    },
}

#[derive(clap::Args)]
pub struct Source {
    /// A level in glTF, GLB or OBJ
    file: PathBuf,
    /// Metres in one unit of the level
    #[arg(long, value_name = "X", default_value_t = 1.0)]
    map_scale: f32,
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    let read = |source: &Source| read_level(&source.file, source.map_scale, &Rules::default());
    match command {
        Command::Info { level, json } => info(&read(&level)?, json)?,
        Command::Ray { level, rays } => {
            let level = read(&level)?.level;
            let mut out = BufWriter::new(io::stdout());
            let rays = read_rays(&rays)?;
            writeln!(out, "distance")?;
            for (origin, direction) in rays {
                let hit = level.ray(origin, direction, f32::MAX, Surface::meets_bullets);
                writeln!(out, "{}", hit.map_or(f32::INFINITY, |hit| hit.distance_m))?;
            }
            out.flush()?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn info(file: &LevelFile, json: bool) -> anyhow::Result<()> {
    let triangles = file.triangles;
    let spawns = file.level.spawns().len();
    let (least, most) = file.bounds;
    if json {
        #[derive(serde::Serialize)]
        struct Info {
            triangles: usize,
            min: [f32; 3],
            max: [f32; 3],
            spawns: usize,
        }
        return terminal::print_json(&Info { triangles, min: least.to_array(), max: most.to_array(), spawns });
    }
    let size = most - least;
    let point = |Vec3 { x, y, z }| format!("({x:.2}, {y:.2}, {z:.2})");
    let origin = match (spawns, file.has_named_spawns) {
        (0, _) => "there is no floor with room to play; try --map-scale",
        (_, true) => "named in the file",
        (_, false) => "found in one region that connects on foot",
    };
    let mut out = io::stdout();
    writeln!(out, "triangles  {triangles}")?;
    writeln!(
        out,
        "size       {:.1} by {:.1} m, {:.1} m high, from {} to {}",
        size.x,
        size.z,
        size.y,
        point(least),
        point(most)
    )?;
    Ok(writeln!(out, "spawns     {spawns}: {origin}")?)
}

/// Origins and unit directions. With a header the columns may come in any order, among others.
fn read_rays(path: &Path) -> Result<Vec<(Vec3, Vec3)>, ContentError> {
    let text = text::decode(&read_limited(path, MAX_RAYS_BYTES)?);
    let head = text.lines().take(20).flat_map(str::bytes);
    let delimiter =
        [b'\t', b';'].into_iter().find(|&delimiter| head.clone().any(|byte| byte == delimiter)).unwrap_or(b',');
    let mut table = csv::ReaderBuilder::new();
    table.delimiter(delimiter).has_headers(false).flexible(true).comment(Some(b'#')).trim(csv::Trim::All);
    let mut columns = [0, 1, 2, 3, 4, 5];
    let mut rays = Vec::new();
    for row in table.from_reader(text.as_bytes()).into_records() {
        let row = row.map_err(|error| ContentError::new(path, error))?;
        let fault = |cause: String| {
            ContentError::new(path, format_args!("line {}: {cause}", row.position().map_or(0, csv::Position::line)))
        };
        let named = COLUMNS.map(|name| row.iter().position(|cell| cell.eq_ignore_ascii_case(name)));
        if named.iter().any(Option::is_some) {
            for (index, name) in COLUMNS.into_iter().enumerate() {
                columns[index] = named[index].ok_or_else(|| fault(format!("the header has no column {name}")))?;
            }
        } else if row.iter().any(|cell| !cell.is_empty()) {
            let [ox, oy, oz, dx, dy, dz] = [0, 1, 2, 3, 4, 5].map(|index| {
                let cell = row.get(columns[index]).unwrap_or_default();
                let number = if delimiter == b',' { cell.parse::<f32>() } else { cell.replace(',', ".").parse() };
                number
                    .ok()
                    .filter(|number| number.abs() < 1e15)
                    .ok_or_else(|| fault(format!("{} is {cell:?}, not a number", COLUMNS[index])))
            });
            let origin = Vec3::new(ox?, oy?, oz?);
            let direction = Vec3::new(dx?, dy?, dz?).normalized();
            rays.push(
                (direction != Vec3::ZERO)
                    .then_some((origin, direction))
                    .ok_or_else(|| fault("the direction is zero".into()))?,
            );
        }
    }
    Ok(rays)
}
