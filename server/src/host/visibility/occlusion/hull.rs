//! The two ends of a shaft: upright shapes around where an eye can get, and where a body can.

use boresight_shared::content::Content;
use boresight_shared::level::{Level, Vicinity};
use boresight_shared::math::{Limit, Vec3};
use boresight_shared::movement::{Body, CROUCH_S, Reach};
use boresight_shared::rules::Rules;

use super::super::subject::body_radius_m;
use super::shaft::{Quad, Shaft};

const SIN_30: f32 = 0.5;
const COS_30: f32 = 0.866_025_4;
/// The x and z of twelve directions round a circle.
const SPOKES: [[f32; 2]; 12] = [
    [1.0, 0.0],
    [COS_30, SIN_30],
    [SIN_30, COS_30],
    [0.0, 1.0],
    [-SIN_30, COS_30],
    [-COS_30, SIN_30],
    [-1.0, 0.0],
    [-COS_30, -SIN_30],
    [-SIN_30, -COS_30],
    [0.0, -1.0],
    [SIN_30, -COS_30],
    [COS_30, -SIN_30],
];
/// An eye stays further than this from a wall or a ceiling.
const STANDOFF_M: f32 = 0.1;
/// Keeps a body's lowest points above the floor that it stands on.
const SOLE_M: f32 = 0.05;

/// Where an eye can get: a ring of points, each pulled in to the wall or the ceiling that is in its way.
#[derive(Clone, Debug, Default)]
pub struct EyeHull {
    pub eye: Vec3,
    /// At the eye's own height.
    ring: [Vec3; SPOKES.len()],
    /// How far the eye can rise from each of those. It is found when it is first needed.
    headroom_m: [Option<f32>; SPOKES.len()],
    rise_m: f32,
    drop_m: f32,
    /// All that the eye could run into.
    vicinity: Vicinity,
}

impl EyeHull {
    /// `reach` is that of the next `seconds`.
    pub fn new(level: &Level, body: &Body, reach: &Reach, seconds: f32) -> Self {
        let oval = Oval::within(reach, 0.0);
        let eye = body.upright_eye();
        let rise_m = reach.most.y + stance_change_m(body, 0.0, seconds);
        let least = eye + reach.least.flat() - Vec3::splat(STANDOFF_M).flat();
        let most = eye + reach.most.flat() + Vec3::UP * rise_m + Vec3::splat(STANDOFF_M);
        let mut hull = Self {
            eye,
            rise_m,
            drop_m: stance_change_m(body, 1.0, seconds) - reach.least.y,
            vicinity: Vicinity::new(level, least, most),
            ..Self::default()
        };
        hull.ring = SPOKES.map(|[x, z]| {
            let offset = oval.rim(x, z);
            // A lift or a pad can take the eye over the walls that stand around it now.
            if !reach.is_on_foot {
                return eye + offset;
            }
            let direction = offset.normalized();
            eye + direction * room_m(level, &hull.vicinity, eye, direction, offset.length())
        });
        hull
    }

    /// A ball that holds it.
    pub fn ball(&self) -> (Vec3, f32) {
        let radius_m = self.ring.iter().map(|point| point.distance(self.eye)).fold(0.0, f32::at_least);
        let half_height_m = self.rise_m.midpoint(self.drop_m);
        (self.eye + Vec3::UP * (self.rise_m - half_height_m), Vec3::new(radius_m, half_height_m, 0.0).length())
    }

    /// The shaft to `target`, whose edges are the lines of sight that pass furthest to each side.
    pub fn shaft_to(&mut self, level: &Level, target: &BodyHull) -> Shaft {
        let ahead = (target.head - self.eye).normalized();
        let level_ahead = Some(ahead.flat().normalized()).filter(|&flat| flat != Vec3::ZERO);
        let level_ahead = level_ahead.unwrap_or(Vec3::new(1.0, 0.0, 0.0));
        let right = level_ahead.cross(Vec3::UP);
        // Looking up or down, what is nearer or further also appears higher or lower.
        let higher = level_ahead * -ahead.y;
        let sides = [-right - higher, right - higher, higher - right, higher + right];
        let spokes = self.spokes_towards(sides);
        let eye = [
            self.lowest(spokes[0]),
            self.lowest(spokes[1]),
            self.highest(level, spokes[2]),
            self.highest(level, spokes[3]),
        ];
        Shaft { eye, body: target.corners(sides).map(|corner| corner - level_ahead * target.overhang_m) }
    }

    /// For each side, the spoke that reaches furthest that way. The compiler works on all four sides at once.
    fn spokes_towards(&self, sides: Quad) -> [usize; 4] {
        let [sides_x, sides_z] = [sides.map(|side| side.x), sides.map(|side| side.z)];
        let mut furthest = [0; 4];
        let mut extents = [f32::MIN; 4];
        for (spoke, point) in (0u32..).zip(&self.ring) {
            let offset = *point - self.eye;
            for side in 0..4 {
                let extent = offset.x * sides_x[side] + offset.z * sides_z[side];
                let is_further = extent > extents[side];
                furthest[side] = if is_further { spoke } else { furthest[side] };
                extents[side] = if is_further { extent } else { extents[side] };
            }
        }
        furthest.map(|spoke| spoke as usize)
    }

    fn lowest(&self, spoke: usize) -> Vec3 {
        self.ring[spoke] - Vec3::UP * self.drop_m
    }

    fn highest(&mut self, level: &Level, spoke: usize) -> Vec3 {
        let point = self.ring[spoke];
        let find_headroom_m = || room_m(level, &self.vicinity, point, Vec3::UP, self.rise_m);
        point + Vec3::UP * *self.headroom_m[spoke].get_or_insert_with(find_headroom_m)
    }
}

/// Where any hitbox of a body can get. That is so near that walls are left out.
#[derive(Clone, Copy, Debug)]
pub struct BodyHull {
    pub head: Vec3,
    feet: Vec3,
    oval: Oval,
    low_m: f32,
    high_m: f32,
    /// An animated limb reaches this far, also through a thin door. So the shaft ends that much sooner.
    overhang_m: f32,
}

impl BodyHull {
    /// `reach` is that of the next `seconds`, and `descent_m` is what [`descent_m`] gave.
    pub fn new(content: &Content, body: &Body, reach: &Reach, descent_m: f32, seconds: f32) -> Self {
        let above_head_m = (content.skeleton().top_m() - body.stature.height_m(0.0)).at_least(0.0);
        Self {
            head: body.upright_eye(),
            feet: body.feet,
            oval: Oval::within(reach, body_radius_m(content)),
            low_m: if body.grounded && reach.is_on_foot { SOLE_M - descent_m } else { reach.least.y },
            high_m: body.height() + above_head_m + reach.most.y + stance_change_m(body, 0.0, seconds),
            overhang_m: content.skeleton().rig().map_or(0.0, |_| content.skeleton().girth_m()),
        }
    }

    /// A ball that holds it.
    pub fn ball(&self) -> (Vec3, f32) {
        let radius_m = self.oval.radii.x.at_least(self.oval.radii.z);
        let centre = self.feet + self.oval.centre + Vec3::UP * self.low_m.midpoint(self.high_m);
        (centre, Vec3::new(radius_m, (self.high_m - self.low_m) / 2.0, 0.0).length())
    }

    /// Around a sphere that rests on `base`, and can move this far.
    pub fn around_sphere(base: Vec3, radius_m: f32, travel_m: f32) -> Self {
        Self {
            head: base + Vec3::UP * radius_m,
            feet: base,
            oval: Oval { centre: Vec3::ZERO, radii: Vec3::splat(radius_m + travel_m) },
            low_m: SOLE_M - travel_m,
            high_m: 2.0 * radius_m + travel_m,
            overhang_m: 0.0,
        }
    }

    fn corners(&self, sides: Quad) -> Quad {
        let heights_m = [self.low_m, self.low_m, self.high_m, self.high_m];
        std::array::from_fn(|corner| {
            let side = sides[corner].normalized();
            self.feet + self.oval.rim(side.x, side.z) + Vec3::UP * heights_m[corner]
        })
    }
}

/// A level oval of offsets.
#[derive(Clone, Copy, Debug)]
struct Oval {
    centre: Vec3,
    radii: Vec3,
}

impl Oval {
    fn within(reach: &Reach, margin_m: f32) -> Self {
        let centre = reach.least.lerp(reach.most, 0.5).flat();
        Self { centre, radii: reach.most - centre + Vec3::splat(margin_m) }
    }

    /// Its point for a point of the unit circle.
    fn rim(&self, x: f32, z: f32) -> Vec3 {
        self.centre + Vec3::new(x * self.radii.x, 0.0, z * self.radii.z)
    }
}

/// How far stairs or a slope take a body down, if it runs on for `seconds`.
pub fn descent_m(level: &Level, rules: &Rules, body: &Body, seconds: f32) -> f32 {
    let run = body.velocity.flat() * seconds;
    let step_m = rules.movement.step_m;
    let deepest_m = step_m + run.length();
    let floor = level.ray(body.feet + run + Vec3::UP * step_m, -Vec3::UP, step_m + deepest_m, |_| true);
    floor.map_or(deepest_m, |floor| (floor.distance_m - step_m).at_least(0.0))
}

/// How far an eye can go along `direction`, up to `wanted_m`.
fn room_m(level: &Level, vicinity: &Vicinity, from: Vec3, direction: Vec3, wanted_m: f32) -> f32 {
    let distance_m = vicinity.distance_m(level, from, direction, wanted_m + STANDOFF_M);
    distance_m.map_or(wanted_m, |distance_m| (distance_m - STANDOFF_M).at_least(0.0))
}

/// How far the head rises or sinks in the time, on its way to this `crouch`.
fn stance_change_m(body: &Body, crouch: f32, seconds: f32) -> f32 {
    let height_m = |crouch| body.stature.height_m(crouch);
    (height_m(crouch) - body.height()).abs().at_most((height_m(0.0) - height_m(1.0)) * seconds / CROUCH_S)
}
