//! The `boresight` command. Each subcommand has a module that parses, calls and prints.

mod admin;
mod assist;
mod character;
mod check;
mod config;
mod demo;
mod figure;
mod map;
#[cfg(target_os = "linux")]
mod measure;
mod memory;
mod mode;
mod output;
mod replay;
mod serve;
mod simulate;
mod swarm;
mod terminal;
mod weapon;
mod when;

use std::io::{self, Write};
use std::process::ExitCode;

use boresight::flags;
use clap::Parser;

const TO_PLAY: &str = "To play in first person, run boresight-play: cargo run --release -p boresight-play";

/// An authoritative server for multiplayer shooters, with bots, replays and cheat checks.
///
/// The exit status is 0 if all is well, 1 if a check did not hold, and 2 if the command could not run.
#[derive(Parser)]
#[command(version, after_help = TO_PLAY)]
enum Command {
    /// Play a match of bots on a local server, then verify its replay and check it for cheats
    Demo(demo::Arguments),
    /// Run a dedicated server
    Serve(serve::Arguments),
    /// Print the default server config, or check one
    #[command(subcommand)]
    Config(config::Command),
    /// Watch and steer a running server
    Admin(admin::Arguments),
    /// Load a server with bots
    Swarm(Box<swarm::Arguments>),
    /// Play a match of bots in virtual time, from one seed
    Simulate(simulate::Arguments),
    /// Inspect, verify and export replays
    #[command(subcommand)]
    Replay(replay::Command),
    /// Check replays, or aim traces from other games, for cheats. It advises, and never bans
    Check(check::Arguments),
    /// Measure what an aim assist setting is worth, and see how it picks targets
    Assist(assist::Arguments),
    /// Measure what a server costs, with a swarm on another core
    #[cfg(target_os = "linux")]
    Measure(measure::Arguments),
    /// Write game modes: list, copy and check them
    #[command(subcommand)]
    Mode(mode::Command),
    /// Inspect a level
    #[command(subcommand)]
    Map(map::Command),
    /// Fit hitboxes to a rigged model, and look at them
    #[command(subcommand)]
    Character(character::Command),
    /// Design weapons: patterns, trajectories and imports
    #[command(subcommand)]
    Weapon(weapon::Command),
    /// Only says where the client is, since that needs graphics and is a program of its own
    #[command(hide = true)]
    Play {
        #[arg(allow_hyphen_values = true)]
        _ignored: Vec<String>,
    },
}

fn main() -> ExitCode {
    let command = Command::parse();
    // A server logs as its config says.
    if !matches!(command, Command::Serve(_)) {
        terminal::start_logging();
    }
    let result = match command {
        Command::Demo(arguments) => demo::run(&arguments),
        Command::Serve(arguments) => serve::run(arguments),
        Command::Config(command) => config::run(command),
        Command::Admin(arguments) => admin::run(arguments),
        Command::Swarm(arguments) => swarm::run(&arguments),
        Command::Simulate(arguments) => simulate::run(&arguments),
        Command::Replay(command) => replay::run(command),
        Command::Check(arguments) => check::run(&arguments),
        Command::Assist(arguments) => assist::run(&arguments),
        #[cfg(target_os = "linux")]
        Command::Measure(arguments) => measure::run(&arguments),
        Command::Mode(command) => mode::run(command),
        Command::Map(command) => map::run(command),
        Command::Character(command) => character::run(command),
        Command::Weapon(command) => weapon::run(command),
        Command::Play { .. } => Err(anyhow::anyhow!("this program has no window. {TO_PLAY}")),
    };
    result.unwrap_or_else(|error| {
        // A reader such as `head` that has had enough of a table is no failure.
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        _ = writeln!(io::stderr(), "error: {error:#}");
        ExitCode::from(2)
    })
}
