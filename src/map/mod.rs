//! `boresight map`: a level as the server sees it.

mod info;
mod init;
mod plot;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::bail;
use boresight_content::{Cache, ContentError, LoadedLevel, RayQuery, read_level, read_rays};
use boresight_server::bake::{self, Outcome};
use boresight_server::content::{Level, Rules, Sources, Surface};
use boresight_server::host::Venue;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a level's size, spawn points, places, movers and warnings
    Info {
        #[command(flatten)]
        level: LevelFlags,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Write a level file to start from, beside a mesh
    Init {
        #[command(flatten)]
        level: LevelFlags,
        /// Print it instead
        #[arg(long)]
        print: bool,
    },
    /// Draw each floor with its spawn points, places and movers, and where bots can walk
    Plot {
        #[command(flatten)]
        level: LevelFlags,
        /// The picture to write
        #[arg(long, short, value_name = "FILE.png", value_parser = plot::png_path)]
        out: PathBuf,
    },
    /// Bake a level into the cache, so that a server on it starts at once
    Bake {
        #[command(flatten)]
        level: LevelFlags,
        /// The rules that it will be played with, if they change `[movement]`
        #[arg(long, value_name = "FILE")]
        rules: Option<PathBuf>,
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
    /// A level file in TOML, a mesh in glTF, GLB or OBJ, or a built-in level: arena or depot
    file: PathBuf,
    /// Metres in one unit of the mesh [default: as the level says, or else 1]
    #[arg(long, value_name = "X")]
    map_scale: Option<f32>,
}

impl LevelFlags {
    fn read(&self) -> Result<LoadedLevel, ContentError> {
        read_level(&self.file, self.map_scale, &Rules::default())
    }

    fn read_and_warn(&self) -> Result<LoadedLevel, ContentError> {
        self.read().inspect(|loaded| loaded.log_warnings(&self.file))
    }
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Info { level, json: true } => info::print_json(&level.read()?)?,
        Command::Info { level, json: false } => info::print(&level.read()?)?,
        Command::Init { level, print } => init::run(&level.file, level.map_scale, &level.read()?, print)?,
        Command::Plot { level, out } => plot::save(&level.read_and_warn()?, &out)?,
        Command::Bake { level, rules } => bake_ahead(level, rules)?,
        Command::Ray { level, rays } => print_distances(&level.read_and_warn()?.level, &rays)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn bake_ahead(level: LevelFlags, rules: Option<PathBuf>) -> anyhow::Result<()> {
    let mut sources = Sources::default();
    sources.map = Some(level.file);
    sources.map_scale = level.map_scale;
    sources.rules = rules;
    sources.cache = Some(Cache::usual());
    let venue = Venue::new(sources.load(|rules| rules.netcode.culling = true)?);
    let said = match bake::prepare(&venue) {
        Outcome::NotNeeded => "ready: this level is large, tall or open, so it is culled without a PVS".into(),
        Outcome::Cached(file) => format!("already baked: {}", file.display()),
        Outcome::Baked(file) => format!("baked: {}", file.display()),
        Outcome::Unsaved(file, error) => {
            bail!("{}: cannot be written: {error}; set BORESIGHT_CACHE_DIR to another folder", file.display())
        }
    };
    Ok(writeln!(io::stdout(), "{said}")?)
}

fn print_distances(level: &Level, rays: &Path) -> anyhow::Result<()> {
    let rays = read_rays(rays)?;
    let mut out = BufWriter::new(io::stdout());
    writeln!(out, "distance")?;
    for RayQuery { origin, direction } in rays {
        let hit = level.ray(origin, direction, f32::MAX, Surface::meets_bullets);
        writeln!(out, "{}", hit.map_or(f32::INFINITY, |hit| hit.distance_m))?;
    }
    Ok(out.flush()?)
}
