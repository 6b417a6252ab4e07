//! The `boresight` command.

mod weapon;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(version, about)]
enum Command {
    #[command(subcommand)]
    Weapon(weapon::Command),
}

fn main() -> ExitCode {
    let Command::Weapon(command) = Command::parse();
    weapon::run(command).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}
