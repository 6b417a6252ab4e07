//! `boresight mode`: the tools of a game mode's author.

mod check;
mod doubts;

use std::io::Write;
use std::process::ExitCode;

use boresight_server::mode::shipped;

use crate::terminal;

const DEATHMATCHES: [(&str, &str); 2] = [
    ("free-for-all", "Deathmatch: everybody against everybody. The rules file sets its limits and rounds."),
    ("team-deathmatch", "Deathmatch: red against blue."),
];

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the built-in modes
    List,
    /// Print a built-in mode's script, to copy and change it
    Show {
        /// Its name, as `mode list` gives it
        name: String,
    },
    /// Have bots play a mode, and show what happened. An error names its file and line
    Check(Box<check::Arguments>),
    /// Print the API's type definitions, for an editor
    Types,
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    let mut out = terminal::stdout();
    match command {
        Command::List => {
            let summary_of = |source: &'static str| source.lines().next().unwrap_or_default().trim_start_matches("-- ");
            let scripts = shipped::MODES.map(|(name, source)| (name, summary_of(source)));
            for (name, summary) in DEATHMATCHES.into_iter().chain(scripts) {
                writeln!(out, "{name:<18}{summary}")?;
            }
        }
        Command::Show { name } => {
            let is_deathmatch = DEATHMATCHES.iter().any(|(known, _)| known.eq_ignore_ascii_case(&name));
            anyhow::ensure!(
                !is_deathmatch,
                "{name} is set by a rules file, and has no script; gun-game is the nearest"
            );
            write!(out, "{}", shipped::script(&name)?.source)?;
        }
        Command::Types => write!(out, "{}", shipped::DEFINITIONS)?,
        Command::Check(arguments) => check::run(&arguments, &mut out)?,
    }
    Ok(ExitCode::SUCCESS)
}
