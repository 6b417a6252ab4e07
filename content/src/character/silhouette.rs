//! Outlines of meshes and capsules as seen from one side, and how well two of them match.

use glam::{Vec2, Vec3};

/// All points within a radius of a line segment.
#[derive(Clone, Copy, Debug)]
pub struct Capsule {
    pub ends: [Vec3; 2],
    pub radius_m: f32,
}

/// A square picture without perspective.
#[derive(Clone, Copy, Debug)]
pub struct Projection {
    pub centre: Vec3,
    /// The unit directions that point right and up in the picture.
    pub axes: [Vec3; 2],
    pub side_m: f32,
    pub pixels: usize,
}

/// Which pixels of a square picture are covered.
#[derive(Clone, Debug)]
pub struct Silhouette {
    /// Row by row, from the bottom.
    covered: Vec<bool>,
    side: usize,
}

impl Projection {
    pub fn of_triangles(&self, triangles: impl Iterator<Item = [Vec3; 3]>) -> Silhouette {
        let mut silhouette = Silhouette::blank(self.pixels);
        for [a, b, c] in triangles.map(|corners| corners.map(|corner| self.place(corner))) {
            let area = (b - a).perp_dot(c - a);
            let is_inside = |at: Vec2| {
                [(a, b), (b, c), (c, a)].iter().all(|&(from, to)| (to - from).perp_dot(at - from) * area >= 0.0)
            };
            if area != 0.0 {
                silhouette.fill(a.min(b).min(c), a.max(b).max(c), is_inside);
            }
        }
        silhouette
    }

    pub fn of_capsules(&self, capsules: impl Iterator<Item = Capsule>) -> Silhouette {
        let mut silhouette = Silhouette::blank(self.pixels);
        for capsule in capsules {
            let [from, to] = capsule.ends.map(|end| self.place(end));
            let radius = capsule.radius_m * self.pixels as f32 / self.side_m;
            let edge = to - from;
            let nearest =
                |at: Vec2| from + edge * ((at - from).dot(edge) / (edge.length_squared() + 1e-9)).clamp(0.0, 1.0);
            silhouette.fill(from.min(to) - radius, from.max(to) + radius, |at| at.distance(nearest(at)) <= radius);
        }
        silhouette
    }

    fn place(&self, point: Vec3) -> Vec2 {
        let offset = Vec2::from(self.axes.map(|axis| (point - self.centre).dot(axis)));
        (offset / self.side_m + 0.5) * self.pixels as f32
    }
}

impl Silhouette {
    /// The pixels along each side.
    pub fn side(&self) -> usize {
        self.side
    }

    /// Whether a pixel is covered. Rows count from the bottom.
    pub fn covers(&self, column: usize, row: usize) -> bool {
        self.covered[row * self.side + column]
    }

    /// The share of their union that both cover.
    pub fn overlap(&self, other: &Self) -> f32 {
        let count = |both: fn(bool, bool) -> bool| {
            self.covered.iter().zip(&other.covered).filter(|&(&a, &b)| both(a, b)).count()
        };
        count(|a, b| a && b) as f32 / count(|a, b| a || b).max(1) as f32
    }

    fn blank(side: usize) -> Self {
        Self { covered: vec![false; side * side], side }
    }

    /// Covers the pixels within a box whose centres are inside a shape.
    fn fill(&mut self, least: Vec2, most: Vec2, is_inside: impl Fn(Vec2) -> bool) {
        let side = self.side;
        let span = |low: f32, high: f32| (low + 0.5) as usize..((high + 0.5) as usize).min(side);
        for row in span(least.y, most.y) {
            for column in span(least.x, most.x) {
                let pixel = &mut self.covered[row * side + column];
                *pixel = *pixel || is_inside(Vec2::new(column as f32, row as f32) + 0.5);
            }
        }
    }
}
