//! The level: its triangles and places, its movers and smoke, and rays through it.

use boresight_client::{Angles, Level, LevelView, ShownMover, ShownSmoke, Triangle, Vec3};

use crate::client::{BoresightClient, on_client};
use crate::convert::{BORESIGHT_NONE, mover_number, player_number};
use crate::enums::{BoresightBodyPart, BoresightPlaceKind, BoresightResult, BoresightSurface, BoresightTeam};
use crate::math::{BoresightVec3, finite};
use crate::memory::{self, Growable};
use crate::result::Failure;
use crate::text::{BoresightName, c_text};

/// A triangle of the level or of a mover. Both of its faces count.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightTriangle {
    /// The `sizeof` this struct.
    pub size: u32,
    /// What it stops.
    pub surface: BoresightSurface,
    /// The first corner. They run anticlockwise, seen from outside.
    pub a: BoresightVec3,
    /// The second.
    pub b: BoresightVec3,
    /// The third.
    pub c: BoresightVec3,
}

/// A spawn point, a zone, a marker, a ladder or a jump pad.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightPlace {
    /// The `sizeof` this struct.
    pub size: u32,
    /// Which of those it is.
    pub kind: BoresightPlaceKind,
    /// The least corner of its box, or its point.
    pub min: BoresightVec3,
    /// The greatest corner, or its point again.
    pub max: BoresightVec3,
    /// The way that a player faces on a spawn point or a ladder.
    pub facing: BoresightVec3,
    /// Where a pad throws to.
    pub target: BoresightVec3,
    /// The team of a spawn point.
    pub team: BoresightTeam,
    /// The name of a zone or a marker.
    pub name: BoresightName,
}

/// A door, a lift or a platform, as it is to be drawn and as shots meet it.
///
/// A point `p` of its closed shape is now at `origin + x_axis * p.x + y_axis * p.y + z_axis * p.z`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightMover {
    /// The `sizeof` this struct.
    pub size: u32,
    /// Its place in the level's list.
    pub id: i32,
    /// Where it takes the level's origin.
    pub origin: BoresightVec3,
    /// Where it turns X to.
    pub x_axis: BoresightVec3,
    /// Where it turns Y to.
    pub y_axis: BoresightVec3,
    /// Where it turns Z to.
    pub z_axis: BoresightVec3,
    /// From 0, closed, to 1, open.
    pub open_share: f32,
    /// Whether it opens, or has opened.
    pub is_opening: bool,
    /// Its name.
    pub name: BoresightName,
}

/// A ball of smoke. Nothing is seen through more than 1.5 m of it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightSmoke {
    /// The `sizeof` this struct.
    pub size: u32,
    /// Its centre.
    pub centre: BoresightVec3,
    /// Its radius now.
    pub radius_m: f32,
}

/// What a ray meets first.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightHit {
    /// The `sizeof` this struct.
    pub size: u32,
    /// Where.
    pub position: BoresightVec3,
    /// Of the surface, or back along the ray from a player.
    pub normal: BoresightVec3,
    /// From the ray's origin.
    pub distance_m: f32,
    /// The player, or `BORESIGHT_NONE`.
    pub player: i32,
    /// The part of that player.
    pub part: BoresightBodyPart,
    /// The mover, or `BORESIGHT_NONE`.
    pub mover: i32,
}

unsafe impl Growable for BoresightTriangle {}
unsafe impl Growable for BoresightPlace {}
unsafe impl Growable for BoresightMover {}
unsafe impl Growable for BoresightSmoke {}
unsafe impl Growable for BoresightHit {}

fn triangle_of(triangle: Triangle) -> BoresightTriangle {
    let [a, b, c] = triangle.corners.map(BoresightVec3::from);
    BoresightTriangle { size: 0, surface: triangle.surface.into(), a, b, c }
}

fn places_of(level: &Level) -> impl Iterator<Item = BoresightPlace> {
    let place =
        |kind, min: Vec3, max: Vec3| BoresightPlace { kind, min: min.into(), max: max.into(), ..Growable::zeroed() };
    let spawns = level.spawns().iter().map(move |spawn| BoresightPlace {
        team: spawn.team.into(),
        facing: Angles::direction(level.spawn_look(spawn.feet)).into(),
        ..place(BoresightPlaceKind::Spawn, spawn.feet, spawn.feet)
    });
    let zones = level.zones().iter().map(move |zone| BoresightPlace {
        name: c_text(&zone.name),
        ..place(BoresightPlaceKind::Zone, zone.min, zone.max)
    });
    let markers = level.markers().iter().map(move |marker| BoresightPlace {
        name: c_text(&marker.name),
        ..place(BoresightPlaceKind::Marker, marker.at, marker.at)
    });
    let ladders = level.ladders().iter().map(move |ladder| BoresightPlace {
        facing: ladder.facing.into(),
        ..place(BoresightPlaceKind::Ladder, ladder.min, ladder.max)
    });
    let pads = level
        .pads()
        .iter()
        .map(move |pad| BoresightPlace { target: pad.to.into(), ..place(BoresightPlaceKind::Pad, pad.min, pad.max) });
    spawns.chain(zones).chain(markers).chain(ladders).chain(pads)
}

fn mover_of(shown: ShownMover) -> BoresightMover {
    let axis = |x, y, z| shown.transform.direction(Vec3::new(x, y, z)).into();
    BoresightMover {
        size: 0,
        id: mover_number(Some(shown.id)),
        origin: shown.transform.point(Vec3::ZERO).into(),
        x_axis: axis(1.0, 0.0, 0.0),
        y_axis: axis(0.0, 1.0, 0.0),
        z_axis: axis(0.0, 0.0, 1.0),
        open_share: shown.open_share,
        is_opening: shown.is_opening,
        name: c_text(shown.mover.name()),
    }
}

/// Lists the triangles of a mover's closed shape, or with `BORESIGHT_NONE` those of the still level.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_triangles(
    client: *mut BoresightClient,
    mover: i32,
    items: *mut BoresightTriangle,
    capacity: u32,
    count: *mut u32,
) -> BoresightResult {
    unsafe {
        on_client(client, |client| {
            let level = client.content()?.level();
            if mover == BORESIGHT_NONE {
                return memory::write_list(items, capacity, count, level.triangles().map(triangle_of));
            }
            let found = usize::try_from(mover).ok().and_then(|index| level.movers().get(index));
            let found = found.ok_or_else(|| Failure::invalid(format!("the level has no mover {mover}")))?;
            memory::write_list(items, capacity, count, found.triangles().map(triangle_of))
        })
    }
}

/// Lists the level's spawn points, zones, markers, ladders and jump pads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_places(
    client: *mut BoresightClient,
    items: *mut BoresightPlace,
    capacity: u32,
    count: *mut u32,
) -> BoresightResult {
    unsafe {
        on_client(client, |client| memory::write_list(items, capacity, count, places_of(client.content()?.level())))
    }
}

/// Lists the movers of the last update, up to 64.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_movers(
    client: *mut BoresightClient,
    items: *mut BoresightMover,
    capacity: u32,
    count: *mut u32,
) -> BoresightResult {
    unsafe {
        on_client(client, |client| {
            let movers = client.frame.level().into_iter().flat_map(LevelView::movers);
            memory::write_list(items, capacity, count, movers.map(mover_of))
        })
    }
}

/// Lists the smoke of the last update.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_smoke(
    client: *mut BoresightClient,
    items: *mut BoresightSmoke,
    capacity: u32,
    count: *mut u32,
) -> BoresightResult {
    let item = |smoke: ShownSmoke| BoresightSmoke { size: 0, centre: smoke.centre.into(), radius_m: smoke.radius_m };
    unsafe {
        on_client(client, |client| {
            let smoke = client.frame.level().into_iter().flat_map(LevelView::smoke);
            memory::write_list(items, capacity, count, smoke.map(item))
        })
    }
}

/// The first wall, mover or player of the last update that a bullet would meet, for a tracer or a bullet hole.
///
/// It is empty if there is none within the range.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_trace(
    client: *mut BoresightClient,
    origin: BoresightVec3,
    direction: BoresightVec3,
    range_m: f32,
    hit: *mut BoresightHit,
) -> BoresightResult {
    let trace = |client: &BoresightClient| {
        let direction = direction.checked("direction")?;
        let hit = client.frame.trace(origin.checked("origin")?, direction, finite("range_m", range_m)?);
        let hit = hit.ok_or(Failure::EMPTY)?;
        Ok(BoresightHit {
            size: 0,
            position: hit.position.into(),
            normal: hit.normal.into(),
            distance_m: hit.distance_m,
            player: player_number(hit.victim.map(|(player, _)| player)),
            part: hit.victim.map(|(_, part)| part).into(),
            mover: mover_number(hit.mover),
        })
    };
    unsafe { on_client(client, |client| memory::write("hit", hit, || trace(client))) }
}
