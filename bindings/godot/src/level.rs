//! The level of a frame as Godot draws it: its faces, movers, smoke and entities, and rays through it.

use boresight_bindings::{Frame, KeptEntity, TraceHit};
use boresight_client::{LevelView, Surface, Triangle, Vec3};
use godot::prelude::*;

use crate::convert::{dictionary, part_name, slot, team_name, vector};

/// The triangles that can be seen, in Godot's clockwise order.
pub fn faces(triangles: impl Iterator<Item = Triangle>) -> PackedVector3Array {
    let seen = triangles.filter(|triangle| Surface::stops_sight(triangle.surface));
    seen.flat_map(|triangle| triangle.corners.into_iter().rev().map(vector)).collect()
}

pub fn movers(frame: &Frame) -> Array<VarDictionary> {
    let movers = frame.level().into_iter().flat_map(LevelView::movers).map(|shown| {
        let axis = |x, y, z| vector(shown.transform.direction(Vec3::new(x, y, z)));
        let basis = Basis::from_cols(axis(1.0, 0.0, 0.0), axis(0.0, 1.0, 0.0), axis(0.0, 0.0, 1.0));
        dictionary! {
            "id" => shown.id.0,
            "name" => GString::from(shown.mover.name()),
            "transform" => Transform3D::new(basis, vector(shown.transform.point(Vec3::ZERO))),
            "open_share" => shown.open_share,
            "is_opening" => shown.is_opening,
        }
    });
    movers.collect()
}

pub fn smoke(frame: &Frame) -> Array<VarDictionary> {
    let smoke = frame.level().into_iter().flat_map(LevelView::smoke);
    smoke.map(|smoke| dictionary! { "position" => vector(smoke.centre), "radius" => smoke.radius_m }).collect()
}

pub fn entity(KeptEntity { id, entity, position }: &KeptEntity) -> VarDictionary {
    dictionary! {
        "id" => id.0,
        "kind" => entity.kind,
        "label" => entity.label,
        "team" => team_name(entity.team),
        "position" => vector(*position),
        "radius" => entity.radius_m,
        "carrier" => slot(entity.carrier()),
    }
}

pub fn hit(hit: TraceHit) -> VarDictionary {
    dictionary! {
        "position" => vector(hit.position),
        "normal" => vector(hit.normal),
        "player" => slot(hit.victim.map(|(player, _)| player)),
        "part" => part_name(hit.victim.map(|(_, part)| part)),
        "mover" => hit.mover.map_or(-1, |mover| i32::from(mover.0)),
    }
}
