//! `boresight weapon`: the designer's workbench. It fires and flies with the very code that the server runs.

mod flight_path;
mod groups;
mod import;
mod list;
mod pattern;
mod plot;
mod show;
mod trajectory;

use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use boresight_content::weapon_files::{LoadedWeapon, load_weapon};
use boresight_shared::weapon::{Weapon, builtin};

/// Looks at, plots and imports weapons.
#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// List the built-in weapons, or those in a folder
    List(list::Options),
    /// Show a weapon's rate of fire, recoil figures, and shots and time to kill
    Show(show::Options),
    /// Print a Call of Duty weapon file, a spray table or a built-in weapon as a weapon file of ours
    Import(import::Options),
    /// Fire groups of shots, and print or plot where they land
    Pattern(pattern::Options),
    /// Print or plot a projectile's drop, speed, time and drift
    Trajectory(trajectory::Options),
}

/// Runs one of the workbench's commands.
pub fn run(command: Command) -> Result<ExitCode> {
    let out = &mut BufWriter::new(std::io::stdout().lock());
    match command {
        Command::List(options) => list::run(&options, out),
        Command::Show(options) => show::run(&options, out),
        Command::Import(options) => import::run(&options, out),
        Command::Pattern(options) => pattern::run(&options, out),
        Command::Trajectory(options) => trajectory::run(&options, out),
    }?;
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

/// The built-in weapon of that name, or else the weapon in that file.
fn find(name_or_path: &Path) -> Result<Weapon> {
    let arsenal = builtin();
    if let Some(weapon) = arsenal.iter().find(|weapon| name_or_path.as_os_str().eq_ignore_ascii_case(weapon.name())) {
        return Ok(weapon.clone());
    }
    if let Ok(false) = name_or_path.try_exists() {
        let names: Vec<_> = arsenal.iter().map(Weapon::name).collect();
        bail!("{}: no such file, and no such built-in weapon ({})", name_or_path.display(), names.join(", "));
    }
    Ok(report_notes(name_or_path, load_weapon(name_or_path)?))
}

fn report_notes(path: &Path, loaded: LoadedWeapon) -> Weapon {
    for note in &loaded.notes {
        remark(format_args!("{}: {note}", path.display()));
    }
    loaded.weapon
}

/// Tells the user something that is no part of the result.
fn remark(text: std::fmt::Arguments) {
    // With stderr closed, the result is still worth having.
    writeln!(std::io::stderr(), "{text}").ok();
}

/// A parser for a flag whose value has to lie within a range.
fn within(least: f32, most: f32) -> impl Fn(&str) -> Result<f32, String> + Clone + Send + Sync {
    move |text| {
        let number = text.parse().ok().filter(|number| (least..=most).contains(number));
        number.ok_or_else(|| format!("expected a number from {least} to {most}"))
    }
}

/// The `--tick-rate` flag.
#[derive(Clone, Copy, Debug, clap::Args)]
struct TickRate {
    /// The server's ticks a second. The result does not depend on it
    #[arg(long = "tick-rate", value_name = "HZ", default_value_t = 128)]
    #[arg(value_parser = clap::value_parser!(u32).range(20..=128))]
    hz: u32,
}

impl TickRate {
    const HIGHEST: Self = Self { hz: 128 };

    /// When a tick begins, in whole microseconds.
    fn start_us(self, tick: u64) -> u64 {
        tick * 1_000_000 / u64::from(self.hz)
    }
}

/// A number to so many places, without the sign that a tiny negative one would leave on its zero.
fn fixed(value: impl Into<f64>, places: usize) -> String {
    let text = format!("{:.places$}", value.into());
    match text.strip_prefix('-') {
        Some(size) if size.bytes().all(|digit| matches!(digit, b'0' | b'.')) => size.to_owned(),
        _ => text,
    }
}
