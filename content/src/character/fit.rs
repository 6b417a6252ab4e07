//! Fits capsules to a skinned mesh: one or two for each joint that moves a large enough part of it.

use boresight_shared::math::Limit;
use boresight_shared::rig::MAX_CAPSULES;
use glam::{Affine3A, Mat3, Vec3};

use super::model::Model;
use super::silhouette::{Capsule, Projection, Silhouette};

/// A limb's end that is shorter than this share of the height, such as a finger, counts as part of its parent.
const LEAST_LIMB_SHARE: f32 = 0.085;
/// So does a joint that moves less than this share of the surface.
const LEAST_AREA_SHARE: f32 = 0.003;
/// A part gets a second capsule if that adds this much to its overlap.
const SECOND_CAPSULE_GAIN: f32 = 0.05;
const PIXELS: usize = 40;
/// The search's first step is this share of a part's size, and is halved this often.
const FIRST_STEP_SHARE: f32 = 0.08;
const HALVINGS: usize = 4;
const MAX_ROUNDS: usize = 12;

type Triangles = Vec<[Vec3; 3]>;

/// The capsules for a model at rest, each with its joint.
pub fn capsules(model: &Model, rest: &[Affine3A], height_m: f32) -> Vec<(usize, Capsule)> {
    let parts = parts(model, rest, height_m);
    let mut spare = MAX_CAPSULES - parts.len();
    let mut fitted = Vec::new();
    // The largest parts come first, and so get the spare capsules.
    for (joint, triangles) in parts {
        let part = Part::new(&triangles, rest[joint]);
        let (one, one_overlap) = part.refine(part.first_guess(1));
        let (two, two_overlap) = part.refine(part.first_guess(2));
        let takes_two = spare > 0 && two_overlap > one_overlap + SECOND_CAPSULE_GAIN;
        spare -= usize::from(takes_two);
        fitted.extend(if takes_two { two } else { one }.into_iter().map(|capsule| (joint, capsule)));
    }
    fitted.sort_by_key(|&(joint, _)| joint);
    fitted
}

/// The triangles that each joint moves, largest part first.
fn parts(model: &Model, rest: &[Affine3A], height_m: f32) -> Vec<(usize, Triangles)> {
    let vertices = model.mesh.skin(rest);
    let mut own = vec![Triangles::new(); model.joints.len()];
    for &triangle in &model.mesh.triangles {
        if let Some(joint) = model.mesh.main_joint(triangle) {
            own[joint].push(triangle.map(|vertex| vertices[vertex]));
        }
    }
    let least_m2 = LEAST_AREA_SHARE * own.iter().map(|triangles| area_m2(triangles)).sum::<f32>();
    let mut has_part_below = vec![false; own.len()];
    for joint in (0..own.len()).rev() {
        let Some(parent) = model.joints[joint].parent else { continue };
        let is_stub =
            !has_part_below[joint] && box_of(&own[joint], Mat3::IDENTITY).1.length() < LEAST_LIMB_SHARE * height_m;
        if is_stub || area_m2(&own[joint]) < least_m2 {
            let triangles = std::mem::take(&mut own[joint]);
            own[parent].extend(triangles);
        }
        has_part_below[parent] |= has_part_below[joint] || !own[joint].is_empty();
    }
    let mut parts: Vec<_> =
        own.into_iter().enumerate().filter(|(_, triangles)| area_m2(triangles) >= least_m2).collect();
    parts.sort_by(|one, other| area_m2(&other.1).total_cmp(&area_m2(&one.1)));
    parts.truncate(MAX_CAPSULES);
    parts
}

fn area_m2(triangles: &[[Vec3; 3]]) -> f32 {
    triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

/// The centre of the box along some axes around the triangles, and its size along each.
fn box_of(triangles: &[[Vec3; 3]], axes: Mat3) -> (Vec3, Vec3) {
    let corners = || triangles.as_flattened().iter().map(|&corner| axes.transpose() * corner);
    let least = corners().reduce(Vec3::min).unwrap_or_default();
    let most = corners().reduce(Vec3::max).unwrap_or_default();
    (axes * least.midpoint(most), most - least)
}

/// One joint's piece of the mesh.
struct Part {
    centre: Vec3,
    /// The axes of its box and its size along each, longest first.
    sides: [(Vec3, f32); 3],
    /// How it looks along each of those.
    views: [(Projection, Silhouette); 3],
}

impl Part {
    fn new(triangles: &[[Vec3; 3]], joint: Affine3A) -> Self {
        let along_joint = Mat3::from_quat(joint.to_scale_rotation_translation().1.normalize());
        let volume = |axes: Mat3| box_of(triangles, axes).1.element_product();
        let axes = if volume(along_joint) < volume(Mat3::IDENTITY) { along_joint } else { Mat3::IDENTITY };
        let (centre, size) = box_of(triangles, axes);
        let mut sides = [0, 1, 2].map(|axis| (axes.col(axis), size[axis]));
        sides.sort_by(|one, other| other.1.total_cmp(&one.1));
        let views = [[0, 1], [0, 2], [1, 2]].map(|pair: [usize; 2]| {
            let side_m = 1.5 * sides[pair[0]].1;
            let projection = Projection { centre, axes: pair.map(|side| sides[side].0), side_m, pixels: PIXELS };
            (projection, projection.of_triangles(triangles.iter().copied()))
        });
        Self { centre, sides, views }
    }

    /// One capsule along its length, or two side by side.
    fn first_guess(&self, count: u8) -> Vec<Capsule> {
        let [(along, length_m), (across, width_m), (_, depth_m)] = self.sides;
        let radius_m = if count == 1 { (width_m + depth_m) / 4.0 } else { depth_m / 2.0 };
        let half = along * (length_m / 2.0 - radius_m).at_least(0.0);
        let aside_m = if count == 1 { 0.0 } else { (width_m / 2.0 - radius_m).at_least(0.1 * radius_m) };
        let middles = [1.0, -1.0].map(|side| self.centre + across * (side * aside_m));
        middles
            .into_iter()
            .take(count.into())
            .map(|middle| Capsule { ends: [middle - half, middle + half], radius_m })
            .collect()
    }

    fn overlap(&self, capsules: &[Capsule]) -> f32 {
        let overlaps = self.views.iter().map(|(view, mesh)| view.of_capsules(capsules.iter().copied()).overlap(mesh));
        overlaps.sum::<f32>() / self.views.len() as f32
    }

    /// Nudges ends and radii for as long as that raises the overlap, which is returned too.
    fn refine(&self, mut capsules: Vec<Capsule>) -> (Vec<Capsule>, f32) {
        let mut best = self.overlap(&capsules);
        let mut step_m = FIRST_STEP_SHARE * self.sides[0].1;
        for _ in 0..=HALVINGS {
            for _ in 0..MAX_ROUNDS {
                let before = best;
                for index in 0..capsules.len() {
                    for nudge in self.nudges(step_m) {
                        let mut tried = capsules.clone();
                        tried[index].ends = [0, 1].map(|end| capsules[index].ends[end] + nudge.ends[end]);
                        tried[index].radius_m += nudge.radius_m;
                        let overlap = self.overlap(&tried);
                        if overlap > best && tried[index].radius_m > step_m {
                            best = overlap;
                            capsules = tried;
                        }
                    }
                }
                if best == before {
                    break;
                }
            }
            step_m /= 2.0;
        }
        (capsules, best)
    }

    /// Each small change to a capsule, as offsets to its ends and its radius.
    fn nudges(&self, step_m: f32) -> impl Iterator<Item = Capsule> {
        [step_m, -step_m].into_iter().flat_map(|step_m| {
            let shifts = self
                .sides
                .into_iter()
                .flat_map(move |(axis, _)| [[axis * step_m, Vec3::ZERO], [Vec3::ZERO, axis * step_m]]);
            let swell = Capsule { ends: [Vec3::ZERO; 2], radius_m: step_m / 2.0 };
            shifts.map(|ends| Capsule { ends, radius_m: 0.0 }).chain([swell])
        })
    }
}
