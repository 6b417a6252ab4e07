//! One convex piece of floor.

use boresight_shared::math::{Limit, Vec3};

/// Of a polygon from Recast. Stitching tiles adds more.
pub(super) const MOST_CORNERS: usize = 6;

/// Each corner, and the polygon beyond the edge that begins at it. They run anticlockwise, seen from above.
pub(super) type Outline = Vec<(Vec3, Option<usize>)>;

#[derive(Clone, Debug)]
pub(super) struct Polygon {
    corners: Outline,
    pub centre: Vec3,
    /// Polygons that connect on foot share this number.
    pub island: usize,
}

/// Positive if `point` lies to the left of the way from `from` to `to`, seen from above. It is twice their area.
pub(super) fn leftness(from: Vec3, to: Vec3, point: Vec3) -> f32 {
    (to - from).cross(point - from).y
}

/// Seen from above, the point of a segment that is nearest to `point`.
pub(super) fn nearest_on(from: Vec3, to: Vec3, point: Vec3) -> Vec3 {
    let edge = (to - from).flat();
    from.lerp(to, ((point - from).dot(edge) / edge.dot(edge).at_least(1e-9)).clamp(0.0, 1.0))
}

impl Polygon {
    pub fn new(corners: Outline) -> Self {
        let sum = corners.iter().fold(Vec3::ZERO, |sum, corner| sum + corner.0);
        Self { centre: sum * (1.0 / corners.len().max(1) as f32), corners, island: 0 }
    }

    /// Each edge's right and left end, as seen from inside, and the polygon beyond it.
    pub fn edges(&self) -> impl Iterator<Item = (Vec3, Vec3, Option<usize>)> + '_ {
        let nexts = self.corners.iter().cycle().skip(1);
        self.corners.iter().zip(nexts).map(|(&(from, beyond), &(to, _))| (from, to, beyond))
    }

    pub fn bounds(&self) -> (Vec3, Vec3) {
        let start = (self.centre, self.centre);
        self.corners.iter().fold(start, |(least, most), corner| (least.min(corner.0), most.max(corner.0)))
    }

    /// Its point straight above or below `point`, if it has one.
    pub fn under(&self, point: Vec3) -> Option<Vec3> {
        let mut weights = 0.0;
        let mut heights = 0.0;
        for (from, to, _) in self.edges() {
            if leftness(from, to, point) < -1e-4 {
                return None;
            }
            // A polygon need not be flat, and only its edges are known to follow the floor.
            let edge_point = nearest_on(from, to, point);
            let gap = (edge_point - point).flat();
            let weight = 1.0 / (gap.dot(gap) + 1e-3);
            weights += weight;
            heights += weight * edge_point.y;
        }
        let (least, most) = self.bounds();
        let slack = 1e-3;
        let is_within = (least.x - slack..=most.x + slack).contains(&point.x)
            && (least.z - slack..=most.z + slack).contains(&point.z);
        (is_within && weights > 0.0).then(|| Vec3 { y: heights / weights, ..point })
    }

    /// Seen from above, its point that is nearest to `point`.
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        self.under(point).unwrap_or_else(|| {
            let gap_m = |other: &Vec3| (*other - point).flat().length();
            let on_edges = self.edges().map(|(from, to, _)| nearest_on(from, to, point));
            on_edges.min_by(|one, other| gap_m(one).total_cmp(&gap_m(other))).unwrap_or(self.centre)
        })
    }
}
