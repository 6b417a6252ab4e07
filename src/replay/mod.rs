//! `boresight replay`: what a replay holds, and whether it holds up.

mod assist_settings;
mod explain;
mod export;
mod roster;
mod summary;
mod table;

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use boresight_replay::Reader;
use boresight_server::{Verification, VerifyMethod};
use serde_json::json;

pub use self::summary::Summary;
use crate::terminal;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the match's length, players and score
    Info {
        /// A replay
        file: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Write shots, kills, poses and more as CSV or JSON lines
    Export(export::Arguments),
    /// Say what became of a player's trigger presses near a time, and why
    Explain(explain::Arguments),
    /// Write a page on which to watch the match
    View {
        /// A replay
        file: PathBuf,
        /// The page to write
        #[arg(long, value_name = "FILE")]
        html: PathBuf,
        /// Where to start, in a match too long for one page
        #[arg(long, value_name = "TIME", default_value = "0s", value_parser = crate::when::When::of_flag)]
        from: crate::when::When,
    },
    /// Play the match again from its commands, and compare every tick
    Verify {
        /// A replay
        file: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Info { file, json: true } => terminal::print_json(&Summary::read(&file)?)?,
        Command::Info { file, json: false } => write!(terminal::stdout(), "{}", Summary::read(&file)?)?,
        Command::Export(arguments) => return export::run(&arguments),
        Command::Explain(arguments) => return explain::run(&arguments),
        Command::View { file, html, from } => return crate::check::view(file, &html, from),
        Command::Verify { file, json } => return verify(&file, json),
    }
    Ok(ExitCode::SUCCESS)
}

pub fn open(path: &Path) -> anyhow::Result<Reader<BufReader<File>>> {
    anyhow::ensure!(!path.is_dir(), "{}: this is a folder; name one of the replays in it", path.display());
    let file = File::open(path).with_context(|| format!("{}: cannot be read", path.display()))?;
    Reader::new(BufReader::new(file)).with_context(|| path.display().to_string())
}

/// Says on stderr where a replay that has been read through is damaged.
pub fn warn_of_damage(path: &Path, reader: &Reader<impl Read>) -> io::Result<()> {
    for damage in reader.damage() {
        writeln!(terminal::stderr(), "warning: {}: {damage}", path.display())?;
    }
    Ok(())
}

pub fn verify(path: &Path, json: bool) -> anyhow::Result<ExitCode> {
    let mut reader = open(path)?;
    let Verification { method, ticks, mismatch, state_hash, .. } = boresight_server::verify(&mut reader)
        .with_context(|| format!("{}: its rules or weapons cannot be read", path.display()))?;
    warn_of_damage(path, &reader)?;
    let ok = mismatch.is_none();
    let state_hash = format!("{state_hash:016x}");
    let how = match method {
        VerifyMethod::Resimulated => "played again",
        _ => "of another simulation revision, so only their shots were cast again",
    };
    match mismatch {
        _ if json => {
            let first = mismatch.map(|(tick, _)| tick.0);
            terminal::print_json(
                &json!({ "ok": ok, "mode": method, "ticks": ticks, "first_mismatch_tick": first, "state_hash": state_hash }),
            )?;
        }
        Some((tick, what)) => {
            let seconds = reader.header().seconds_at(tick.end());
            writeln!(terminal::stdout(), "does not verify: at tick {}, {seconds:.3} s into the match, {what}", tick.0)?;
        }
        None => {
            let ending = if reader.is_complete() { "" } else { "; the recording breaks off there" };
            writeln!(terminal::stdout(), "verified: {ticks} ticks {how}, state {state_hash}{ending}")?;
        }
    }
    Ok(if ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
