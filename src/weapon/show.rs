//! `weapon show`: the figures that follow from a weapon's values.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use boresight_client_sim::report::counted;
use boresight_shared::ballistics::{Blast, Burst, Projectile};
use boresight_shared::ids::BodyPart;
use boresight_shared::math::Limit;
use boresight_shared::spread::Cone;
use boresight_shared::weapon::spec::Melee;
use boresight_shared::weapon::{FireMode, Spec, Weapon};
use serde::Serialize;

use super::flight_path::FlightPath;
use super::groups::{Bench, Stance};
use super::{TickRate, trajectory, within};

const USUAL_RANGES_M: [f32; 5] = [5.0, 10.0, 25.0, 50.0, 100.0];
/// A weapon that needs more shots than this is shown as unable to kill.
const MAX_SHOTS_TO_KILL: f32 = 1000.0;

#[derive(Debug, clap::Args)]
pub struct Options {
    /// A built-in weapon's name, or a weapon file
    weapon: PathBuf,
    /// The victim's health
    #[arg(long, default_value_t = 100.0, value_parser = within(1.0, 1e6))]
    health: f32,
    /// The ranges to work out kills at [default: 5 to 100 within its reach, and where the damage changes]
    #[arg(long, value_name = "M,M,..", value_delimiter = ',', value_parser = within(0.0, 10_000.0))]
    ranges: Vec<f32>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    name: &'a str,
    fire_time_s: f32,
    magazine: u16,
    pellets: u8,
    damage: f32,
    shot_interval_s: f32,
    shots_per_minute: f32,
    view_kick: Vec<Recentring>,
    health: f32,
    kills: Vec<Kill>,
    /// Every value, as a weapon file has it.
    weapon: &'a Spec,
}

/// How a first shot's view kick fares before the second shot.
#[derive(Serialize)]
struct Recentring {
    aim: &'static str,
    critical_velocity_dps: f32,
    recentre_chance: f32,
    yaw_recentre_chance: f32,
    pitch_recentre_chance: f32,
}

/// What a kill takes when every pellet hits one part.
#[derive(Serialize)]
struct Kill {
    range_m: f32,
    part: BodyPart,
    damage_per_shot: f32,
    shots: Option<usize>,
    /// From the first shot to the last one's arrival.
    time_s: Option<f32>,
}

pub fn run(options: &Options, out: &mut impl Write) -> Result<()> {
    let weapon = super::find(&options.weapon)?;
    let spec = weapon.spec();
    let report = Report {
        name: weapon.name(),
        fire_time_s: spec.fire.time_s,
        magazine: weapon.magazine(),
        pellets: weapon.pellets(),
        damage: spec.damage.near,
        shot_interval_s: weapon.shot_interval_s(),
        shots_per_minute: shots_per_minute(&weapon),
        view_kick: recentring(&weapon),
        health: options.health,
        kills: kills(&weapon, options),
        weapon: spec,
    };
    if options.json {
        return Ok(writeln!(out, "{}", serde_json::to_string(&report)?)?);
    }
    write_values(&weapon, &report, out)?;
    if weapon.is_utility() { Ok(()) } else { write_kills(&weapon, &report, out) }
}

/// The rate of fire, with the pauses between bursts and without reloads, unless every shot needs one.
pub fn shots_per_minute(weapon: &Weapon) -> f32 {
    let ammo = &weapon.spec().ammo;
    if ammo.magazine == 1 {
        let around_shell_s = ammo.shells.map_or(0.0, |shells| shells.start_s + shells.end_s);
        return 60.0 / weapon.shot_interval_s().at_least(ammo.reload_empty_s.unwrap_or(ammo.reload_s) + around_shell_s);
    }
    let shots = f32::from(weapon.spec().fire.burst_shots.unwrap_or(1));
    60e6 * shots / ((shots - 1.0) * weapon.wait_after_shot_us(false) as f32 + weapon.wait_after_shot_us(true) as f32)
}

pub fn mode_name(weapon: &Weapon) -> String {
    let fire = &weapon.spec().fire;
    match fire.mode {
        FireMode::Automatic => "automatic".to_owned(),
        FireMode::Semi => "semi-automatic".to_owned(),
        FireMode::Burst => format!("burst of {}", fire.burst_shots.unwrap_or(1)),
        FireMode::Bolt => "manual action".to_owned(),
    }
}

pub fn bullet_kind(weapon: &Weapon) -> &'static str {
    match weapon.projectile() {
        None if weapon.is_melee() => "melee",
        None => "hitscan",
        Some(_) if weapon.ray_range_m().is_some() => "hybrid",
        Some(projectile) if projectile.bounce.is_some() => "bouncing",
        Some(projectile) if projectile.blast.is_some() => "rocket",
        Some(_) => "ballistic",
    }
}

pub fn recoil_kind(weapon: &Weapon) -> String {
    let spec = weapon.spec();
    let pattern = match spec {
        Spec { curves: Some(curves), .. } if curves.recovery.is_some() => "dynamic curves",
        Spec { curves: Some(_), .. } => "static curves",
        Spec { spiral: Some(_), .. } => "spiral",
        Spec { kick: Some(_), .. } => return "kick".to_owned(),
        _ => "none",
    };
    if spec.kick.is_some() { format!("{pattern} and gun kick") } else { pattern.to_owned() }
}

fn recentring(weapon: &Weapon) -> Vec<Recentring> {
    let kick = weapon.spec().kick.unwrap_or_default();
    let interval_s = weapon.shot_interval_s();
    let of_stance = |(aim, aimed)| {
        let stance = kick.stance(aimed);
        let view = stance.view?;
        let [yaw, pitch] = view.recentre_chances(interval_s, stance.scale(0));
        Some(Recentring {
            aim,
            critical_velocity_dps: view.critical_velocity_dps(interval_s),
            recentre_chance: yaw * pitch,
            yaw_recentre_chance: yaw,
            pitch_recentre_chance: pitch,
        })
    };
    [("hip", false), ("ads", true)].into_iter().filter_map(of_stance).collect()
}

fn kills(weapon: &Weapon, options: &Options) -> Vec<Kill> {
    let mut ranges_m = options.ranges.clone();
    if ranges_m.is_empty() {
        let damage = &weapon.spec().damage;
        ranges_m.extend(USUAL_RANGES_M);
        ranges_m.extend(
            damage.far_m.iter().flat_map(|&far_m| [damage.near_m, far_m]).filter(|it| (1.0..=2000.0).contains(it)),
        );
        let reach_m = reach_m(weapon);
        if ranges_m.iter().any(|&range_m| range_m > reach_m) {
            ranges_m.retain(|&range_m| range_m < reach_m);
            ranges_m.push(reach_m);
        }
        ranges_m.sort_by(f32::total_cmp);
        ranges_m.dedup();
    }
    let bench = Bench::new(weapon.clone(), Stance::default(), TickRate::HIGHEST, 0);
    let kill = |range_m, part| {
        let arrival_s = arrival_s(weapon, range_m);
        let damage_per_shot = arrival_s.map_or(0.0, |_| shot_damage(weapon, range_m, part));
        let needed = Some((options.health / damage_per_shot).ceil()).filter(|&shots| shots <= MAX_SHOTS_TO_KILL);
        let last = needed.and_then(|shots| bench.fire_group(0, shots as usize).get(shots as usize - 1).copied());
        let time_s = last.zip(arrival_s).map(|(last, arrival_s)| last.time_us as f32 / 1e6 + arrival_s);
        Kill { range_m, part, damage_per_shot, shots: last.and(needed).map(|shots| shots as usize), time_s }
    };
    ranges_m.into_iter().flat_map(|range_m| BodyPart::ALL.map(|part| kill(range_m, part))).collect()
}

/// The damage of a shot whose pellets all hit. Health is whole, so the server rounds each wound: a shot's rays
/// make one, and each projectile and each blast its own.
fn shot_damage(weapon: &Weapon, range_m: f32, part: BodyPart) -> f32 {
    let damage = weapon.damage_at(range_m, part);
    let pellets = f32::from(weapon.pellets());
    match weapon.projectile().filter(|_| !ray_reaches(weapon, range_m)) {
        None => (damage * pellets).round(),
        Some(projectile) if range_m < projectile.arming_m && projectile.bounce.is_none() => damage.round() * pellets,
        Some(projectile) => {
            let impact = if projectile.bounce.is_some() { 0.0 } else { damage };
            (impact.round() + projectile.blast.map_or(0.0, |blast| blast.inner_damage).round()) * pellets
        }
    }
}

/// How far its shots get. A projectile's way is rounded down to a decimetre.
fn reach_m(weapon: &Weapon) -> f32 {
    let flown_m = weapon.projectile().map(|&it| FlightPath::new(it, 0.0, TickRate::HIGHEST).reach_m());
    weapon.ray_range_m().unwrap_or(0.0).at_least(flown_m.map_or(0.0, |flown_m| (flown_m * 10.0).floor() as f32 / 10.0))
}

fn ray_reaches(weapon: &Weapon, range_m: f32) -> bool {
    weapon.ray_range_m().is_some_and(|ray_m| range_m <= ray_m)
}

/// The time from a shot to its damage, if it gets that far.
fn arrival_s(weapon: &Weapon, range_m: f32) -> Option<f32> {
    if ray_reaches(weapon, range_m) {
        return Some(0.0);
    }
    let projectile = *weapon.projectile()?;
    let passing = FlightPath::new(projectile, 0.0, TickRate::HIGHEST).fly_to(range_m.into())?;
    let fused = projectile.bounce.is_some() && projectile.blast.is_some();
    Some(if fused { projectile.lifetime_s } else { passing.time_s as f32 })
}

fn write_values(weapon: &Weapon, report: &Report, out: &mut impl Write) -> Result<()> {
    let Spec { ammo, damage, cover, .. } = weapon.spec();
    writeln!(out, "{}", report.name)?;
    let rate = report.shots_per_minute;
    let interval_s = report.shot_interval_s;
    writeln!(out, "  fire      {}, {rate:.0} shots a minute, at least {interval_s} s apart", mode_name(weapon))?;

    let reserve = ammo.reserve.map_or("unlimited".to_owned(), |rounds| rounds.to_string());
    let reload = match (ammo.shells, ammo.reload_empty_s) {
        (Some(_), _) => " a shell".to_owned(),
        (None, Some(empty_s)) => format!(", or {empty_s} s from empty"),
        (None, None) => String::new(),
    };
    if !weapon.is_melee() {
        writeln!(out, "  ammo      {} loaded, {reserve} spare; reloads in {} s{reload}", ammo.magazine, ammo.reload_s)?;
    }

    let pellets = if report.pellets > 1 { format!("{} pellets of ", report.pellets) } else { String::new() };
    let falloff =
        damage.far.zip(damage.far_m).map(|(far, far_m)| format!(" out to {} m, {far} from {far_m} m", damage.near_m));
    writeln!(out, "  damage    {pellets}{}{}", damage.near, falloff.unwrap_or_default())?;

    let mut bullet = vec![bullet_kind(weapon).to_owned()];
    bullet.extend(weapon.ray_range_m().map(|range_m| format!("a ray of {range_m} m")));
    bullet.extend(weapon.projectile().map(trajectory::describe));
    bullet.extend(
        (cover.surfaces > 0).then(|| format!("passes {} of thin cover", counted(cover.surfaces.into(), "face"))),
    );
    writeln!(out, "  bullet    {}", bullet.join(", "))?;
    if let Some(Melee { arc_deg, backstab, .. }) = weapon.spec().melee {
        writeln!(out, "  swing     an arc of {arc_deg}°, and {backstab} times the damage from behind")?;
    }
    if let Some(projectile) = weapon.projectile() {
        write_bursts(projectile, out)?;
    }

    let Spec { spread, handling, .. } = weapon.spec();
    let aimed = if handling.ads { format!("{} aimed", cone(spread.ads)) } else { "no sights".to_owned() };
    writeln!(out, "  spread    {} from the hip, {aimed}", cone(spread.hip))?;
    writeln!(out, "  recoil    {}", recoil_kind(weapon))?;
    for kick in &report.view_kick {
        let both = kick.recentre_chance * 100.0;
        let yaw = kick.yaw_recentre_chance * 100.0;
        let pitch = kick.pitch_recentre_chance * 100.0;
        writeln!(
            out,
            "    {}     critical velocity {:.2} deg/s; the first shot re-centres {both:.0}% (yaw {yaw:.0}%, pitch {pitch:.0}%)",
            kick.aim, kick.critical_velocity_dps
        )?;
    }
    Ok(())
}

fn cone(Cone { least_deg, greatest_deg, .. }: Cone) -> String {
    greatest_deg.map_or(format!("{least_deg}°"), |greatest_deg| format!("{least_deg}° to {greatest_deg}°"))
}

fn write_bursts(projectile: &Projectile, out: &mut impl Write) -> Result<()> {
    if let Some(Blast { radius_m, inner_damage, outer_damage, push_mps }) = projectile.blast {
        let push = if push_mps > 0.0 { format!("; pushes at up to {push_mps} m/s") } else { String::new() };
        writeln!(out, "  blast     {inner_damage} at its centre, {outer_damage} at {radius_m} m{push}")?;
    }
    if let Some(Burst { radius_m, duration_s }) = projectile.smoke {
        writeln!(out, "  smoke     out to {radius_m} m, for {duration_s} s")?;
    }
    if let Some(Burst { radius_m, duration_s }) = projectile.flash {
        writeln!(out, "  flash     out to {radius_m} m; blinds for up to {duration_s} s")?;
    }
    if projectile.arming_m > 0.0 {
        writeln!(out, "  arming    after {} m of flight", projectile.arming_m)?;
    }
    Ok(())
}

fn write_kills(weapon: &Weapon, report: &Report, out: &mut impl Write) -> Result<()> {
    let explodes = weapon.projectile().is_some_and(|projectile| projectile.blast.is_some());
    let how = if explodes {
        "shot a direct hit"
    } else if report.pellets > 1 {
        "pellet a hit"
    } else {
        "shot a hit"
    };
    writeln!(out, "\nShots and time to kill at {} health, with every {how}", report.health)?;
    writeln!(out, "{:>9}{}", "range", BodyPart::ALL.map(|part| format!("{:>16}", part.name())).concat())?;
    for row in report.kills.chunks(BodyPart::ALL.len()) {
        let cells = row.iter().map(|kill| match kill.shots.zip(kill.time_s) {
            Some((shots, time_s)) => format!("{:>16}", format!("{shots} in {time_s:.2} s")),
            None => format!("{:>16}", "never"),
        });
        writeln!(out, "{:>7} m{}", row[0].range_m, cells.collect::<String>())?;
    }
    Ok(())
}
