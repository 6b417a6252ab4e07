//! `weapon import`: prints a weapon from elsewhere as native TOML.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use boresight_content::weapon_files::spray::{AngleColumn, AngleOrigin, Sign, SprayOptions};
use boresight_content::weapon_files::{FileKind, WeaponFile};
use boresight_shared::weapon::spec::Fire;
use boresight_shared::weapon::{Spec, Weapon, builtin_text};

#[derive(Debug, clap::Args)]
pub struct Options {
    /// A Call of Duty weapon file, a spray table in CSV, a weapon file of ours, or a built-in weapon's name
    file: PathBuf,
    /// The weapon's name [default: the file's]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten, next_help_heading = "Spray tables")]
    table: SprayFlags,
}

#[derive(Debug, Default, PartialEq, clap::Args)]
struct SprayFlags {
    /// What the columns hold, such as pitch,yaw. Also: shot, and _ for one to skip [default: as the header says]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = column)]
    columns: Vec<AngleColumn>,
    /// The sign of an upward pitch in the table
    #[arg(long, value_name = "SIGN", ignore_case = true)]
    up: Option<SignName>,
    /// The sign of a yaw to the left in the table
    #[arg(long, value_name = "SIGN", ignore_case = true)]
    left: Option<SignName>,
    /// What each row is measured from [default: guessed, where only one reading is plausible]
    #[arg(long, ignore_case = true)]
    values: Option<OriginName>,
    /// The time between shots, such as 100ms or 0.1 [default: 100ms]
    #[arg(long, value_name = "D", value_parser = fire_time_s)]
    fire_time: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum SignName {
    Positive,
    Negative,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum OriginName {
    /// Where the shot lands, from the first aim
    Cumulative,
    /// Where the shot lands, from the shot before
    PerShot,
    /// How far the shot moves the next one
    Kicks,
}

fn column(name: &str) -> Result<AngleColumn> {
    match AngleColumn::named(name) {
        AngleColumn::Other if name != "_" => bail!("expected pitch, yaw, shot or _"),
        column => Ok(column),
    }
}

fn fire_time_s(text: &str) -> Result<f32> {
    let seconds = humantime::parse_duration(text).map_or(text.to_owned(), |time| time.as_secs_f32().to_string());
    super::within(Fire::LEAST_TIME_S, 60.0)(&seconds).map_err(|expected| anyhow!("{expected} seconds, such as 100ms"))
}

impl SprayFlags {
    fn options(&self) -> SprayOptions {
        let sign = |name| if name == SignName::Positive { Sign::Positive } else { Sign::Negative };
        SprayOptions {
            columns: self.columns.clone(),
            up: self.up.map(sign),
            left: self.left.map(sign),
            values: self.values.map(|name| match name {
                OriginName::Cumulative => AngleOrigin::Cumulative,
                OriginName::PerShot => AngleOrigin::PerShot,
                OriginName::Kicks => AngleOrigin::Kicks,
            }),
            fire_time_s: self.fire_time,
        }
    }
}

pub fn run(options: &Options, out: &mut impl Write) -> Result<()> {
    let path = &options.file;
    let builtin = path.to_str().and_then(builtin_text);
    let file = if builtin.is_none() && path.exists() { Some(WeaponFile::read(path)?) } else { None };
    let weapon = match file {
        Some(file) if file.kind() == FileKind::SprayTable => {
            super::report_notes(path, file.spray(&options.table.options())?)
        }
        _ => {
            let weapon = match file {
                Some(file) => super::report_notes(path, file.weapon()?),
                None => super::find(path)?,
            };
            let no_table_flags = options.table == SprayFlags::default();
            ensure!(no_table_flags, "{}: is no spray table, so the flags for those do not apply", path.display());
            weapon
        }
    };
    let text = match (&options.name, builtin) {
        (Some(name), _) => {
            Weapon::new(Spec { name: name.clone(), ..weapon.spec().clone() }).context("--name")?.to_toml()
        }
        // Its comments make it a better file to start from.
        (None, Some(text)) => text.to_owned(),
        (None, None) => weapon.to_toml(),
    };
    Ok(out.write_all(text.as_bytes())?)
}
