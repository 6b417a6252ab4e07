//! `weapon trajectory`: the drop, speed, time and drift of a level shot, as a table, as CSV or as a plot.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use boresight_shared::ballistics::{Drag, DragModel, Projectile};
use boresight_shared::math::Limit;

use super::flight_path::{FlightPath, Passing};
use super::plot::TrajectoryPlot;
use super::{TickRate, fixed, remark, within};
use crate::figure;

const MAX_ROWS: f64 = 100_000.0;
const USUAL_TO_M: f64 = 1000.0;
const PLOT_POINTS: u32 = 40;

#[derive(Debug, clap::Args)]
pub struct Options {
    /// A built-in weapon's name, or a weapon file. The flags below override its values
    weapon: Option<PathBuf>,
    /// The standard projectile whose drag it follows
    #[arg(long, ignore_case = true)]
    drag: Option<DragName>,
    /// The ballistic coefficient, in lb/in²
    #[arg(long, value_name = "X", value_parser = within(Drag::LEAST_BC, Drag::GREATEST_BC))]
    bc: Option<f32>,
    /// The speed at the muzzle
    #[arg(long, value_name = "MPS", required_unless_present = "weapon")]
    #[arg(value_parser = within(Projectile::LEAST_SPEED_MPS, Projectile::GREATEST_SPEED_MPS))]
    speed: Option<f32>,
    /// How far the line of sight is above the bore
    #[arg(long, value_name = "M", value_parser = within(0.0, Projectile::GREATEST_SIGHT_HEIGHT_M))]
    sight_height: Option<f32>,
    /// The range at which the bullet crosses the line of sight
    #[arg(long, value_name = "M", value_parser = within(1.0, 5000.0))]
    zero: Option<f32>,
    /// A crosswind. Positive blows to the right, and so does positive drift
    #[arg(long, value_name = "MPS", default_value_t = 0.0, allow_negative_numbers = true)]
    #[arg(value_parser = within(-200.0, 200.0))]
    wind: f32,
    /// The distance between rows [default: about a twentieth of the whole]
    #[arg(long, value_name = "M", value_parser = within(0.001, 100_000.0))]
    step: Option<f32>,
    /// The last distance [default: as far as it flies, up to 1000]
    #[arg(long, value_name = "M", value_parser = within(0.0, 100_000.0))]
    to: Option<f32>,
    #[command(flatten)]
    tick_rate: TickRate,
    /// Print distance_m,time_s,speed_mps,drop_m,drift_m
    #[arg(long)]
    csv: bool,
    /// Draw the flight in an .svg or a .png file
    #[arg(long, value_name = "FILE", value_parser = figure::path)]
    plot: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum DragName {
    G1,
    G7,
}

pub fn run(options: &Options, out: &mut impl Write) -> Result<()> {
    let (title, projectile) = options.projectile()?;
    let path = || FlightPath::new(projectile, options.wind, options.tick_rate);
    let reach_m = path().reach_m();
    // A flag's decimal value is meant, and not the nearest `f32`.
    let metres = |flag: f32| (f64::from(flag) * 1e3).round() / 1e3;
    let to_m = options.to.map_or(reach_m.at_most(USUAL_TO_M), metres);
    let step_m = options.step.map_or(round_step_m(to_m), metres);
    let steps = (to_m / step_m + 1e-9).floor();
    ensure!(steps < MAX_ROWS, "--to {to_m} in steps of {step_m} makes more than the limit of {MAX_ROWS} rows");

    let follow = |steps: u32, step_m: f64| {
        let mut path = path();
        (0..=steps).map_while(|step| path.fly_to(f64::from(step) * step_m)).collect::<Vec<_>>()
    };
    let rows = follow(steps as u32, step_m);
    if rows.len() <= steps as usize {
        remark(format_args!("the flight ends after {} s, at about {reach_m:.0} m", projectile.lifetime_s));
    }
    if options.csv {
        write_csv(&rows, out)?;
    }
    if let Some(file) = &options.plot {
        let points = follow(PLOT_POINTS, to_m.at_most(reach_m) / f64::from(PLOT_POINTS));
        figure::save(file, &TrajectoryPlot { title, points })?;
    } else if !options.csv {
        writeln!(out, "{title}")?;
        write_table(&rows, out)?;
    }
    Ok(())
}

impl Options {
    /// What is fired, and a line that describes it.
    fn projectile(&self) -> Result<(String, Projectile)> {
        let weapon = self.weapon.as_deref().map(super::find).transpose()?;
        let mut projectile = match (weapon.as_ref().and_then(|weapon| weapon.projectile()), self.speed) {
            (Some(own), speed_mps) => Projectile { speed_mps: speed_mps.unwrap_or(own.speed_mps), ..*own },
            (None, Some(speed_mps)) => Projectile::bullet(speed_mps, None),
            (None, None) => {
                bail!("a hitscan weapon's shots go straight and arrive at once; try --speed, --drag and --bc")
            }
        };
        let model = self.drag.map(|name| if name == DragName::G1 { DragModel::G1 } else { DragModel::G7 });
        if model.is_some() || self.bc.is_some() {
            projectile.drag = Some(Drag {
                model: model.or(projectile.drag.map(|own| own.model)).context("--bc needs --drag g1 or --drag g7")?,
                bc: self.bc.or(projectile.drag.map(|own| own.bc)).context("--drag needs --bc")?,
            });
        }
        projectile.sight_height_m = self.sight_height.unwrap_or(projectile.sight_height_m);
        projectile.zero_m = self.zero.or(projectile.zero_m);
        ensure!(projectile.zero_slope().is_some(), "the zero is further than the projectile carries");
        let name = weapon.map_or(String::new(), |weapon| format!("{}: ", weapon.name()));
        let wind = if self.wind == 0.0 { "no wind".to_owned() } else { format!("crosswind {} m/s", self.wind) };
        Ok((format!("{name}{}, fired level, {wind}", describe(&projectile)), projectile))
    }
}

/// A projectile's speed, drag and zero, in words.
pub fn describe(projectile: &Projectile) -> String {
    let drag = projectile.drag.map_or("no drag".to_owned(), |drag| format!("{:?} drag, BC {}", drag.model, drag.bc));
    let mut words = vec![format!("{} m/s", projectile.speed_mps), drag];
    let sight_height_m = projectile.sight_height_m;
    words.extend((sight_height_m > 0.0).then(|| format!("sights {sight_height_m} m above the bore")));
    words.extend(projectile.zero_m.map(|zero_m| format!("zeroed at {zero_m} m")));
    words.join(", ")
}

/// A round step that divides a distance into at most twenty.
fn round_step_m(to_m: f64) -> f64 {
    let steps_m = [0.1, 0.5, 1.0, 2.0, 5.0, 10.0, 25.0, 50.0, 100.0, 250.0, 500.0, 1000.0];
    steps_m.into_iter().find(|step_m| to_m <= 20.0 * step_m).unwrap_or(5000.0)
}

fn distance(row: &Passing) -> f64 {
    (row.distance_m * 1e3).round() / 1e3
}

fn write_csv(rows: &[Passing], out: &mut impl Write) -> Result<()> {
    writeln!(out, "distance_m,time_s,speed_mps,drop_m,drift_m")?;
    for row in rows {
        let drop = fixed(row.drop_m, 6);
        let drift = fixed(row.drift_m, 6);
        writeln!(out, "{},{:.6},{:.4},{drop},{drift}", distance(row), row.time_s, row.speed_mps)?;
    }
    Ok(())
}

fn write_table(rows: &[Passing], out: &mut impl Write) -> Result<()> {
    writeln!(out, "distance m   time s  speed m/s    drop m   drift m")?;
    for row in rows {
        let drop = fixed(row.drop_m, 3);
        let drift = fixed(row.drift_m, 3);
        writeln!(out, "{:10} {:8.3} {:10.1} {drop:>9} {drift:>9}", distance(row), row.time_s, row.speed_mps)?;
    }
    Ok(())
}
