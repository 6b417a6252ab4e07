//! `weapon list`: one line a weapon.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use boresight_content::weapon_files::load_folder;
use boresight_shared::weapon::builtin;

use super::show::{bullet_kind, mode_name, recoil_kind, shots_per_minute};

#[derive(Debug, clap::Args)]
pub struct Options {
    /// List the weapons in this folder, as a server would load them
    #[arg(long, value_name = "DIR")]
    weapons: Option<PathBuf>,
}

pub fn run(options: &Options, out: &mut impl Write) -> Result<()> {
    let weapons = match &options.weapons {
        Some(dir) => load_folder(dir)?.into_iter().map(|loaded| loaded.weapon).collect(),
        None => builtin(),
    };
    let width = weapons.iter().map(|weapon| weapon.name().chars().count()).fold("name".len(), usize::max);
    writeln!(out, "{:width$}  fire            shots/min  magazine  damage  bullet     recoil", "name")?;
    for weapon in &weapons {
        let near = weapon.spec().damage.near;
        let damage = match (weapon.pellets(), weapon.projectile().and_then(|projectile| projectile.blast)) {
            (_, Some(blast)) => blast.inner_damage.to_string(),
            (1, None) => near.to_string(),
            (pellets, None) => format!("{pellets}x{near}"),
        };
        writeln!(
            out,
            "{:width$}  {:14}  {:9.0}  {:8}  {damage:>6}  {:9}  {}",
            weapon.name(),
            mode_name(weapon),
            shots_per_minute(weapon),
            weapon.magazine(),
            bullet_kind(weapon),
            recoil_kind(weapon)
        )?;
    }
    Ok(())
}
