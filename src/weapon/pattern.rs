//! `weapon pattern`: where groups of shots land, as a summary, as CSV or as a plot.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use boresight_shared::math::Angles;
use boresight_shared::weapon::Weapon;
use clap::ValueEnum;

use super::groups::{Bench, Layer, ShotSummary, Stance, with_only};
use super::plot::{PatternPanel, PatternPlot};
use super::{TickRate, fixed, remark, within};
use crate::figure;

const MAX_PANELS: usize = 24;
/// More dots than this only hide one another, and swell an SVG file.
const MAX_DOTS_PER_PANEL: usize = 12_000;
const MAX_DEFAULT_SHOTS: u16 = 50;

#[derive(Debug, clap::Args)]
pub struct Options {
    /// A built-in weapon's name, or a weapon file. Several are shown side by side
    #[arg(value_name = "WEAPON", required = true, num_args = 1..=MAX_PANELS)]
    weapons: Vec<PathBuf>,
    /// The shots in a group. Past the magazine, the weapon reloads [default: a magazine, up to 50]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=10_000))]
    shots: Option<u16>,
    /// The groups, each fired from rest as fast as the weapon can
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    groups: u32,
    /// The same seed gives the same groups
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Aimed down the sights, or from the hip
    #[arg(long, default_value = "ads", ignore_case = true)]
    aim: Aim,
    /// Fire while moving at this speed
    #[arg(long, value_name = "MPS", default_value_t = 0.0, value_parser = within(0.0, 100.0))]
    moving: f32,
    /// Fire while crouched
    #[arg(long)]
    crouched: bool,
    /// Fire while in the air
    #[arg(long)]
    airborne: bool,
    /// Keep only these layers
    #[arg(long, value_name = "LAYERS", value_delimiter = ',', ignore_case = true)]
    only: Vec<Layer>,
    /// Show each layer by itself, and then all together
    #[arg(long, conflicts_with = "csv")]
    layers: bool,
    #[command(flatten)]
    tick_rate: TickRate,
    /// Print every hit as group,shot,yaw_deg,pitch_deg, with a row for each pellet
    #[arg(long)]
    csv: bool,
    /// Draw the groups in an .svg or a .png file
    #[arg(long, value_name = "FILE", value_parser = figure::path)]
    plot: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Aim {
    Ads,
    Hip,
}

/// A weapon, or some of its layers, to be fired and shown.
struct PatternSubject {
    title: String,
    bench: Bench,
    shots: usize,
}

pub fn run(options: &Options, out: &mut impl Write) -> Result<()> {
    ensure!(!options.csv || options.weapons.len() == 1, "--csv takes one weapon; --plot shows several side by side");
    let mut subjects = Vec::new();
    for path in &options.weapons {
        subjects.extend(options.subjects(&super::find(path)?));
    }
    ensure!(subjects.len() <= MAX_PANELS, "that makes {} panels, and the most is {MAX_PANELS}", subjects.len());
    if options.csv {
        write_csv(&subjects[0], options.groups, out)?;
    }
    let panels = subjects.iter().map(|subject| subject.fire(options.groups));
    if let Some(path) = &options.plot {
        figure::save(path, &PatternPlot { title: options.conditions(), panels: panels.collect() })?;
    } else if !options.csv {
        for (index, panel) in panels.enumerate() {
            let gap = if index == 0 { "" } else { "\n" };
            writeln!(out, "{gap}{}: {}", panel.title, options.conditions())?;
            write_summary(&panel.shots, out)?;
        }
    }
    Ok(())
}

impl Options {
    fn subjects(&self, weapon: &Weapon) -> Vec<PatternSubject> {
        let stance = Stance {
            aimed: self.aim == Aim::Ads,
            speed_mps: self.moving,
            crouched: self.crouched,
            airborne: self.airborne,
        };
        let rounds =
            weapon.spec().ammo.reserve.map_or(u64::MAX, |spare| u64::from(spare) + u64::from(weapon.magazine()));
        let wanted = self.shots.unwrap_or(weapon.magazine().min(MAX_DEFAULT_SHOTS));
        if rounds < wanted.into() {
            remark(format_args!("{} runs out of ammunition after {rounds} shots", weapon.name()));
        }
        let subject = |layers: &[Layer], label: String| PatternSubject {
            title: format!("{}{label}", weapon.name()),
            bench: Bench::new(with_only(weapon, layers), stance, self.tick_rate, self.seed),
            shots: rounds.min(wanted.into()) as usize,
        };
        let label =
            |layers: &[Layer]| format!(": {}", layers.iter().map(|it| it.name()).collect::<Vec<_>>().join(" + "));

        let kept = if self.only.is_empty() { Layer::value_variants() } else { &self.only };
        let mut subjects = Vec::new();
        if self.layers {
            subjects.extend(
                kept.iter().map(|&layer| subject(&[layer], label(&[layer]))).filter(PatternSubject::moves_a_shot),
            );
        }
        subjects.push(match (self.only.is_empty(), self.layers) {
            (true, false) => subject(kept, String::new()),
            (true, true) => subject(kept, ": all together".to_owned()),
            (false, _) => subject(kept, label(kept)),
        });
        subjects
    }

    fn conditions(&self) -> String {
        let mut parts = vec![
            format!("{} group{}", self.groups, if self.groups == 1 { "" } else { "s" }),
            (if self.aim == Aim::Ads { "aimed down the sights" } else { "from the hip" }).to_owned(),
        ];
        parts.extend((self.moving > 0.0).then(|| format!("moving at {} m/s", self.moving)));
        parts.extend(self.crouched.then(|| "crouched".to_owned()));
        parts.extend(self.airborne.then(|| "in the air".to_owned()));
        parts.join(", ")
    }
}

impl PatternSubject {
    fn moves_a_shot(&self) -> bool {
        // A single group's kicks may all happen to re-centre.
        let mut shots = (0..20).flat_map(|group| self.bench.fire_group(group, self.shots));
        shots.any(|shot| shot.aim != Angles::ZERO || shot.cone_deg > 0.0)
    }

    fn fire(&self, groups: u32) -> PatternPanel {
        let mut shots = vec![ShotSummary::default(); self.shots];
        let mut dots = Vec::new();
        for group in 0..groups {
            let has_room = dots.len() < MAX_DOTS_PER_PANEL;
            for (index, shot) in self.bench.fire_group(group, self.shots).into_iter().enumerate() {
                shots[index].add(shot);
                if has_room {
                    dots.extend(shot.hits().map(|hit| (index, hit)));
                }
            }
        }
        PatternPanel { title: self.title.clone(), dots, shots }
    }
}

fn write_csv(subject: &PatternSubject, groups: u32, out: &mut impl Write) -> Result<()> {
    writeln!(out, "group,shot,yaw_deg,pitch_deg")?;
    for group in 0..groups {
        for (shot, number) in subject.bench.fire_group(group, subject.shots).into_iter().zip(1..) {
            for hit in shot.hits() {
                writeln!(out, "{},{number},{},{}", group + 1, fixed(hit.yaw, 5), fixed(hit.pitch, 5))?;
            }
        }
    }
    Ok(())
}

fn write_summary(shots: &[ShotSummary], out: &mut impl Write) -> Result<()> {
    writeln!(out, "shot  time s   yaw° (left +)   pitch° (up +)   cone°")?;
    for (shot, number) in shots.iter().zip(1..) {
        let [yaw, pitch] = shot.hits.map(|axis| format!("{} ± {}", fixed(axis.mean, 2), fixed(axis.deviation(), 2)));
        writeln!(out, "{number:4}  {:6.3}  {yaw:>14}  {pitch:>14}  {:6.2}", shot.time_s, shot.cone_deg)?;
    }
    Ok(())
}
