//! The level for the page: its triangles, zones, movers and smoke.

use boresight_replay::{Event, Frame, Header, Level, LevelChange, LevelHistory, Mover, MoverId, Triangle, Vec3};
use boresight_shared::level::Travel;
use serde::Serialize;

use super::rows::{Rows, rounded};

/// A larger level keeps its largest triangles.
const MOST_TRIANGLES: usize = 60_000;
const MOST_CLOUDS: usize = 10_000;

#[derive(Default, Serialize)]
pub(super) struct Scenery {
    bounds: [[f32; 3]; 2],
    corners_cm: Rows<3>,
    zones: Vec<ZoneView>,
    movers: Vec<MoverTrack>,
    clouds: Vec<CloudView>,
}

#[derive(Serialize)]
struct ZoneView {
    name: String,
    corners: [[f32; 3]; 2],
}

/// It goes by `slide` and turns by `angle_deg`, each times the share that it is open.
#[derive(Serialize)]
struct MoverTrack {
    corners_cm: Rows<3>,
    slide: [f32; 3],
    hinge: [f32; 3],
    axis: [f32; 3],
    angle_deg: f32,
    /// Milliseconds, and thousandths of the way. There is no row while it rests.
    shares: Rows<2>,
    #[serde(skip)]
    last_share: Option<f32>,
}

#[derive(PartialEq, Serialize)]
struct CloudView {
    centre: [f32; 3],
    radius_m: f32,
    start_s: f64,
    end_s: f64,
}

impl Scenery {
    pub fn of(level: &Level) -> Self {
        let (least, greatest) = level.bounds();
        let mut triangles = opaque(level.triangles());
        if triangles.len() > MOST_TRIANGLES {
            let size = |[a, b, c]: &[Vec3; 3]| (*b - *a).cross(*c - *a).length();
            triangles.select_nth_unstable_by(MOST_TRIANGLES, |one, other| size(other).total_cmp(&size(one)));
            triangles.truncate(MOST_TRIANGLES);
        }
        let zones = level.zones().iter();
        let zones =
            zones.map(|zone| ZoneView { name: zone.name.clone(), corners: [zone.min, zone.max].map(Vec3::to_array) });
        Self {
            bounds: [least, greatest].map(Vec3::to_array),
            corners_cm: Rows::of_corners(triangles),
            zones: zones.collect(),
            movers: level.movers().iter().map(MoverTrack::of).collect(),
            clouds: Vec::new(),
        }
    }

    pub fn follow_smoke(&mut self, header: &Header, frame: &Frame) {
        for event in &frame.events {
            let Event::LevelChanged(LevelChange::Smoke(cloud)) = event else { continue };
            let [start_s, end_s] = [cloud.start, cloud.end].map(|tick| header.seconds_at(tick.end()));
            let centre = rounded(cloud.centre.to_array());
            if let Some(known) =
                self.clouds.iter_mut().rfind(|known| known.centre == centre && known.start_s == start_s)
            {
                known.end_s = end_s;
            } else if self.clouds.len() < MOST_CLOUDS {
                self.clouds.push(CloudView { centre, radius_m: cloud.radius_m, start_s, end_s });
            }
        }
    }

    /// Gives the bytes that this added.
    pub fn sample_movers(&mut self, level: &LevelHistory, frame: &Frame, now_s: f64) -> usize {
        let mut bytes = 0;
        for (id, track) in (0..=u8::MAX).zip(&mut self.movers) {
            let share = level.progress(MoverId(id), frame.tick.end()).open_share();
            if track.last_share.replace(share) != Some(share) {
                track.shares.push([now_s * 1000.0, f64::from(share) * 1000.0]);
                bytes += Rows::<2>::ROW_BYTES;
            }
        }
        bytes
    }
}

impl MoverTrack {
    fn of(mover: &Mover) -> Self {
        let (slide, hinge, axis, angle_deg) = match mover.data().travel {
            Travel::Slide(offset) => (offset, Vec3::ZERO, Vec3::UP, 0.0),
            Travel::Turn { hinge, axis, angle_deg } => (Vec3::ZERO, hinge, axis, angle_deg),
        };
        Self {
            corners_cm: Rows::of_corners(opaque(mover.triangles())),
            slide: slide.to_array(),
            hinge: hinge.to_array(),
            axis: axis.to_array(),
            angle_deg,
            shares: Rows::default(),
            last_share: None,
        }
    }
}

fn opaque(triangles: impl Iterator<Item = Triangle>) -> Vec<[Vec3; 3]> {
    triangles.filter(|triangle| triangle.surface.stops_sight()).map(|triangle| triangle.corners).collect()
}
