//! Finds the few triangles that together stop all of a shaft, and tries the same ones first the next time.
//!
//! They must lie close together, and touch. Two walls at different distances could stop every ray of the packet and still leave
//! a slit that a slanting line of sight passes.

use boresight_shared::level::{Level, Surface, Triangle};
use boresight_shared::math::Vec3;

use super::shaft::{RayPacket, RaySet, Shaft};

const MAX_KEPT: usize = 8;
/// How many of the surfaces along the line of sight are tried.
const MAX_LAYERS: usize = 3;
/// How many triangles are tried at each. Finer geometry hides nobody.
const MAX_TRIED: usize = 48;
/// The search goes on from this far behind a surface, which passes the back of a thin wall.
const LAYER_M: f32 = 0.35;
const TOUCHING_M: f32 = 0.02;

/// The triangles that last stopped one pair's shaft.
#[derive(Clone, Copy, Debug, Default)]
pub struct Blockers {
    triangles: [u32; MAX_KEPT],
    count: u8,
    /// How far along the shaft they were found, as a share of its length.
    share: f32,
}

impl Blockers {
    /// Whether they still stop every ray.
    pub fn stop(&mut self, level: &Level, shaft: &Shaft) -> bool {
        let known = self.triangles.into_iter().take(self.count.into());
        let known = known.map(|index| (index, level.triangle(index)));
        self.count > 0 && self.choose(&RayPacket::new(shaft, self.share), known)
    }

    /// Their places in the level's list.
    pub fn triangles(&self) -> &[u32] {
        &self.triangles[..self.count.into()]
    }

    /// Looks for new ones where the line of sight from `eye` to `head` is stopped. Returns whether there are any.
    pub fn search(&mut self, level: &Level, shaft: &Shaft, eye: Vec3, head: Vec3) -> bool {
        let ahead = (head - eye).normalized();
        let length_m = eye.distance(head);
        let mut gone_m = 0.0;
        for _ in 0..MAX_LAYERS {
            let Some(hit) = level.ray(eye + ahead * gone_m, ahead, length_m - gone_m, Surface::stops_sight) else {
                break;
            };
            gone_m += hit.distance_m;
            let (least, most) = shaft.section(eye + ahead * gone_m, hit.normal);
            self.share = gone_m / length_m;
            let candidates = candidates_within(level, least, most);
            let rays = RayPacket::new(shaft, self.share);
            if rays.are_edges_stopped(candidates.iter().map(|(_, triangle)| triangle))
                && self.choose(&rays, candidates.into_iter())
                && self.touch(level)
            {
                return true;
            }
            self.count = 0;
            gone_m += LAYER_M;
        }
        false
    }

    /// Whether their boxes form one connected group.
    fn touch(&self, level: &Level) -> bool {
        let mut boxes = self.triangles.map(|index| level.triangle(index).bounds());
        let boxes = &mut boxes[..self.count.into()];
        let meet = |(least, most): (Vec3, Vec3), other: (Vec3, Vec3)| {
            (most.min(other.1) - least.max(other.0)).to_array().iter().all(|&overlap_m| overlap_m > -TOUCHING_M)
        };
        (1..boxes.len()).all(|joined| {
            let next = (joined..boxes.len()).find(|&next| boxes[..joined].iter().any(|&one| meet(one, boxes[next])));
            next.inspect(|&next| boxes.swap(joined, next)).is_some()
        })
    }

    /// Keeps those of the `candidates` that it takes to stop every ray, or none if they do not.
    fn choose(&mut self, rays: &RayPacket, candidates: impl Iterator<Item = (u32, Triangle)>) -> bool {
        let mut passing = RaySet::ALL;
        let mut needed = 0;
        for (index, triangle) in candidates {
            if !passing.remove(rays.stopped_by(&triangle)) {
                continue;
            }
            self.triangles[needed % MAX_KEPT] = index;
            needed += 1;
            if passing.is_empty() {
                self.count = if needed <= MAX_KEPT { needed as u8 } else { 0 };
                return true;
            }
        }
        self.count = 0;
        false
    }
}

/// The triangles in a box that stop sight, with their places in the level's list.
fn candidates_within(level: &Level, least: Vec3, most: Vec3) -> Vec<(u32, Triangle)> {
    let mut indices = Vec::with_capacity(MAX_TRIED);
    indices.extend(level.within(least, most).take(MAX_TRIED));
    // In a loop of their own, the triangles' cache misses overlap.
    let mut candidates: Vec<_> = indices.into_iter().map(|index| (index, level.triangle(index))).collect();
    candidates.retain(|(_, triangle)| triangle.surface.stops_sight());
    candidates
}
