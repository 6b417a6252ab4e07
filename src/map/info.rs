//! `map info`: what a level holds, and what is doubtful about it.

use std::io::{self, Write};

use boresight_content::LoadedLevel;
use boresight_shared::ids::Team;
use boresight_shared::level::{Mover, Travel};
use boresight_shared::math::Vec3;
use serde::Serialize;

use crate::terminal;

#[derive(Serialize)]
struct LevelInfo<'a> {
    triangles: usize,
    min: [f32; 3],
    max: [f32; 3],
    spawns: usize,
    spawn_points: Vec<SpawnInfo>,
    zones: Vec<ZoneInfo<'a>>,
    markers: Vec<MarkerInfo<'a>>,
    movers: Vec<MoverInfo<'a>>,
    ladders: Vec<LadderInfo>,
    pads: Vec<PadInfo>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct SpawnInfo {
    at: [f32; 3],
    team: Option<&'static str>,
    yaw_deg: Option<f32>,
}

#[derive(Serialize)]
struct ZoneInfo<'a> {
    name: &'a str,
    min: [f32; 3],
    max: [f32; 3],
}

#[derive(Serialize)]
struct MarkerInfo<'a> {
    name: &'a str,
    at: [f32; 3],
}

#[derive(Serialize)]
struct MoverInfo<'a> {
    name: &'a str,
    start: &'static str,
    triangles: usize,
    time_s: f32,
}

#[derive(Serialize)]
struct LadderInfo {
    min: [f32; 3],
    max: [f32; 3],
}

#[derive(Serialize)]
struct PadInfo {
    min: [f32; 3],
    max: [f32; 3],
    to: [f32; 3],
}

impl<'a> MoverInfo<'a> {
    fn of(mover: &'a Mover) -> Self {
        Self {
            name: mover.name(),
            start: mover.start().name(),
            triangles: mover.triangles().len(),
            time_s: mover.data().time_s,
        }
    }
}

pub fn print_json(loaded: &LoadedLevel) -> anyhow::Result<()> {
    let spawn_points = loaded.level.spawns().iter().map(|spawn| SpawnInfo {
        at: spawn.feet.to_array(),
        team: spawn.team.map(Team::name),
        yaw_deg: spawn.yaw_deg,
    });
    let zones = loaded.level.zones().iter();
    let markers = loaded.level.markers().iter();
    let ladders = loaded.level.ladders().iter();
    let pads = loaded.level.pads().iter();
    terminal::print_json(&LevelInfo {
        triangles: loaded.triangles,
        min: loaded.bounds.0.to_array(),
        max: loaded.bounds.1.to_array(),
        spawns: loaded.level.spawns().len(),
        spawn_points: spawn_points.collect(),
        zones: zones.map(|it| ZoneInfo { name: &it.name, min: it.min.to_array(), max: it.max.to_array() }).collect(),
        markers: markers.map(|marker| MarkerInfo { name: &marker.name, at: marker.at.to_array() }).collect(),
        movers: loaded.level.movers().iter().map(MoverInfo::of).collect(),
        ladders: ladders.map(|ladder| LadderInfo { min: ladder.min.to_array(), max: ladder.max.to_array() }).collect(),
        pads: pads.map(|it| PadInfo { min: it.min.to_array(), max: it.max.to_array(), to: it.to.to_array() }).collect(),
        warnings: loaded.warnings.iter().map(ToString::to_string).collect(),
    })
}

pub fn print(loaded: &LoadedLevel) -> io::Result<()> {
    let mut out = io::stdout();
    let (min, max) = loaded.bounds;
    let Vec3 { x: width_m, y: height_m, z: depth_m } = max - min;
    writeln!(out, "triangles  {}", loaded.triangles)?;
    writeln!(
        out,
        "size       {width_m:.1} by {depth_m:.1} m, {height_m:.1} m high, from {} to {}",
        point(min),
        point(max)
    )?;
    let origin = match (loaded.level.spawns().len(), loaded.has_named_spawns) {
        (0, _) => "there is no floor with room to play; try --map-scale",
        (_, true) => "named in the file",
        (_, false) => "found in one region that connects on foot",
    };
    writeln!(out, "spawns     {}: {origin}", loaded.level.spawns().len())?;
    for spawn in loaded.level.spawns() {
        let team = spawn.team.map_or("any", Team::name);
        let yaw = spawn.yaw_deg.map(|yaw_deg| format!(", yaw {yaw_deg}°")).unwrap_or_default();
        writeln!(out, "           {team:6} {}{yaw}", point(spawn.feet))?;
    }
    for zone in loaded.level.zones() {
        writeln!(out, "zone       {}: from {} to {}", zone.name, point(zone.min), point(zone.max))?;
    }
    for marker in loaded.level.markers() {
        writeln!(out, "marker     {}: {}", marker.name, point(marker.at))?;
    }
    for mover in loaded.level.movers() {
        let MoverInfo { name, start, triangles, time_s } = MoverInfo::of(mover);
        let travel = match mover.data().travel {
            Travel::Slide(offset) => format!("moves by {}", point(offset)),
            Travel::Turn { hinge, angle_deg, .. } => format!("turns {angle_deg}° about {}", point(hinge)),
        };
        writeln!(out, "mover      {name}: {triangles} triangles, {travel} in {time_s} s, start = {start:?}")?;
    }
    for ladder in loaded.level.ladders() {
        writeln!(out, "ladder     from {} to {}", point(ladder.min), point(ladder.max))?;
    }
    for pad in loaded.level.pads() {
        writeln!(out, "pad        at {}, throws to {}", point((pad.min + pad.max) * 0.5), point(pad.to))?;
    }
    for warning in &loaded.warnings {
        writeln!(out, "warning    {warning}")?;
    }
    Ok(())
}

fn point(Vec3 { x, y, z }: Vec3) -> String {
    format!("({x:.2}, {y:.2}, {z:.2})")
}
