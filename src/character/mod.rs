//! `boresight character`: a rigged model as the server's hitboxes.

mod plot;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use boresight_content::{Character, import_character, read_character};
use boresight_server::content::Sources;
use boresight_shared::animation::Clip;

use self::plot::{CharacterPlot, ClipStrip};
use crate::figure;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Fit capsules to a rigged humanoid, pick its clips by name, and print a character file to edit
    Import {
        /// A skinned model in glTF or GLB
        model: PathBuf,
    },
    /// Draw the capsules over the mesh through the clips, from the front and the side
    Plot {
        /// A character file, or the built-in human
        character: PathBuf,
        /// Only this clip, such as idle or run [default: all that differ]
        #[arg(long, value_parser = clip)]
        clip: Option<Clip>,
        /// The rules that it will be played with, if they change the body's size
        #[arg(long, value_name = "FILE")]
        rules: Option<PathBuf>,
        /// The picture to write, as .png or .svg
        #[arg(long, short, value_name = "FILE", value_parser = figure::path)]
        out: PathBuf,
    },
}

pub fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Import { model } => import(&model)?,
        Command::Plot { character, clip, rules, out } => plot(&character, clip, rules, &out)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn clip(name: &str) -> Result<Clip> {
    let found = Clip::ALL.iter().find(|clip| clip.name().eq_ignore_ascii_case(name));
    let names: Vec<_> = Clip::ALL.iter().map(|clip| clip.name()).collect();
    found.copied().ok_or_else(|| anyhow!("the clips are {}", names.join(", ")))
}

fn import(model: &Path) -> Result<()> {
    let imported = import_character(model)?;
    for guess in &imported.guesses {
        writeln!(io::stderr(), "{}: {guess}", model.display())?;
    }
    warn(model, &imported.character)?;
    Ok(io::stdout().write_all(imported.text.as_bytes())?)
}

fn plot(path: &Path, only: Option<Clip>, rules: Option<PathBuf>, out: &Path) -> Result<()> {
    let mut sources = Sources::default();
    sources.rules = rules;
    let character = read_character(path, sources.load(|_| {})?.rules().movement.stature())?;
    warn(path, &character)?;
    let clips = only.map_or_else(|| character.distinct_clips(), |clip| vec![(clip, false), (clip, true)]);
    let strips: Vec<_> =
        clips.into_iter().map(|(clip, is_crouched)| ClipStrip::new(&character, clip, is_crouched)).collect();
    for strip in &strips {
        writeln!(io::stdout(), "{}", strip.caption)?;
    }
    figure::save(out, &CharacterPlot { name: character.rig().name.clone(), strips })
}

fn warn(path: &Path, character: &Character) -> io::Result<()> {
    character.warnings().iter().try_for_each(|warning| writeln!(io::stderr(), "{}: warning: {warning}", path.display()))
}
