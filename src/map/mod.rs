//! `boresight map`: what a level file holds, and rays against it.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use boresight_content::{LevelFile, RayQuery, read_level, read_rays};
use boresight_server::content::{Rules, Surface};
use boresight_shared::math::Vec3;

use crate::terminal;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a level's size and spawn points
    Info {
        #[command(flatten)]
        level: LevelFlags,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print the distance that a bullet flies along each of some rays
    Ray {
        #[command(flatten)]
        level: LevelFlags,
        /// A table with the columns ox,oy,oz,dx,dy,dz
        #[arg(long, value_name = "CSV")]
        rays: PathBuf,
    },
}

#[derive(clap::Args)]
pub struct LevelFlags {
    /// A level in glTF, GLB or OBJ
    file: PathBuf,
    /// Metres in one unit of the level
    #[arg(long, value_name = "X", default_value_t = 1.0)]
    map_scale: f32,
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    let read = |flags: &LevelFlags| read_level(&flags.file, flags.map_scale, &Rules::default());
    match command {
        Command::Info { level, json } => info(&read(&level)?, json)?,
        Command::Ray { level, rays } => {
            let level = read(&level)?.level;
            let mut out = BufWriter::new(io::stdout());
            let rays = read_rays(&rays)?;
            writeln!(out, "distance")?;
            for RayQuery { origin, direction } in rays {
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
