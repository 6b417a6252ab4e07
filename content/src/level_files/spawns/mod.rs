//! Sets declared spawn points on the floor, or finds some where none is declared.

mod found;
mod sealed;

use boresight_shared::level::{Level, MAX_SPAWNS, Mover, Spawn, boxes_meet};
use boresight_shared::math::{Vec3, wrap_deg};
use boresight_shared::movement::{MoveContext, Nearby};
use boresight_shared::rules::MovementRules;

pub use self::found::find;
use super::error::{Declaration, LevelError, PlaceFault};
use super::places::{DeclaredSpawn, is_in_reach};
use super::warning::LevelWarning;

/// How far above the floor a spawn point may be declared.
const MAX_DROP_M: f32 = 3.0;

/// A sealed spawn is an error in a level file, where it was typed. In a mesh, which may be a stranger's, it is dropped.
pub fn settle(
    declared: &[DeclaredSpawn],
    level: &Level,
    rules: &MovementRules,
    warnings: &mut Vec<LevelWarning>,
) -> Result<Vec<Spawn>, LevelError> {
    if declared.len() > MAX_SPAWNS {
        warnings.push(LevelWarning::TooManySpawns(declared.len()));
    }
    let mut mover = MoveContext { level, rules, nearby: &mut Nearby::default() };
    let mut feet = Vec::new();
    for spawn in declared.iter().take(MAX_SPAWNS) {
        feet.push(floor_under(spawn.at, &mut mover).map_err(|fault| fault.at(&spawn.declaration))?);
    }
    let sealed = sealed::which_are_sealed(level, &feet);
    let mut spawns = Vec::new();
    for (index, spawn) in declared.iter().take(MAX_SPAWNS).enumerate() {
        match &spawn.declaration {
            _ if !sealed[index] => {
                let mut settled = Spawn::new(feet[index], spawn.team);
                settled.yaw_deg = spawn.yaw_deg.map(|yaw_deg| wrap_deg(yaw_deg % 360.0));
                spawns.push(settled);
            }
            Declaration::Mesh(name) => {
                warnings.push(LevelWarning::SealedSpawn { name: name.to_string(), at: spawn.at })
            }
            Declaration::Line(_) => return Err(PlaceFault::SpawnSealed(spawn.at).at(&spawn.declaration)),
        }
    }
    Ok(spawns)
}

/// Those of the `found` spawn points that no mover passes and no pad throws from, unless that leaves none.
pub fn clear_of_fixtures(found: Vec<Spawn>, level: &Level, rules: &MovementRules) -> Vec<Spawn> {
    let is_clear = |spawn: &Spawn| {
        let girth = Vec3::new(rules.radius_m, 0.0, rules.radius_m);
        let body = (spawn.feet - girth, spawn.feet + girth + Vec3::UP * rules.height_m);
        let mut taken =
            level.movers().iter().map(Mover::swept_bounds).chain(level.pads().iter().map(|pad| (pad.min, pad.max)));
        !taken.any(|taken| boxes_meet(taken, body))
    };
    if found.iter().any(is_clear) { found.into_iter().filter(is_clear).collect() } else { found }
}

fn floor_under(at: Vec3, mover: &mut MoveContext) -> Result<Vec3, PlaceFault> {
    if !is_in_reach(at) {
        return Err(PlaceFault::OutOfReach(at));
    }
    mover.settle(at, MAX_DROP_M).ok_or_else(|| {
        let step_m = mover.rules.step_m;
        match mover.level.ray(at + Vec3::UP * step_m, -Vec3::UP, step_m + MAX_DROP_M, |_| true) {
            Some(_) => PlaceFault::SpawnInWall(at),
            None => PlaceFault::SpawnWithoutFloor(at),
        }
    })
}
