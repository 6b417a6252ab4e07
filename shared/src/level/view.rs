//! A level at one moment, with its movers where they are and its smoke.

use parry3d::query::{Ray, RayCast};

use super::history::LevelHistory;
use super::mover::{Mover, MoverId, MoverStart, MoverTransform};
use super::{Level, RayHit, Surface, aabb, vector};
use crate::math::{Limit, Vec3};
use crate::time::Moment;

/// Nothing is seen through more than this much smoke.
pub const SMOKE_DEPTH_M: f32 = 1.5;
/// How far from the eye a mover can be used.
const USE_REACH_M: f32 = 2.0;

/// A level at one moment.
#[derive(Clone, Copy, Debug)]
pub struct LevelView<'a> {
    level: &'a Level,
    /// Without this, it has no movers and no smoke.
    time: Option<(&'a LevelHistory, Moment)>,
}

/// A [`LevelView`] that borrows nothing, for another thread to draw.
#[derive(Clone, Debug)]
pub struct KeptLevel(LevelHistory, Moment);

impl KeptLevel {
    /// The level as it was kept.
    pub fn view(&self) -> LevelView<'_> {
        self.0.at(self.1)
    }
}

/// A mover as it is drawn, and as shots meet it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ShownMover<'a> {
    /// Its place in the level's list.
    pub id: MoverId,
    /// What it is.
    pub mover: &'a Mover,
    /// From 0, closed, to 1, open.
    pub open_share: f32,
    /// Whether it opens, or has opened.
    pub is_opening: bool,
    /// Where it is.
    pub transform: MoverTransform,
}

/// A ball of smoke as it is drawn. Nothing is seen through more than 1.5 m of it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShownSmoke {
    /// Its centre.
    pub centre: Vec3,
    /// Its radius now.
    pub radius_m: f32,
}

impl ShownSmoke {
    #[doc(hidden)]
    pub fn new(centre: Vec3, radius_m: f32) -> Self {
        Self { centre, radius_m }
    }

    /// How much of the line between two points lies in it.
    #[doc(hidden)]
    pub fn depth_m(&self, from: Vec3, to: Vec3) -> f32 {
        let direction = (to - from).normalized();
        let along_m = (self.centre - from).dot(direction);
        let aside_m = self.centre.distance(from + direction * along_m);
        let half_chord_m = (self.radius_m * self.radius_m - aside_m * aside_m).at_least(0.0).sqrt();
        ((along_m + half_chord_m).at_most(from.distance(to)) - (along_m - half_chord_m).at_least(0.0)).at_least(0.0)
    }
}

impl LevelHistory {
    /// The level at `moment`.
    pub fn at(&self, moment: Moment) -> LevelView<'_> {
        LevelView { level: self.level(), time: Some((self, moment)) }
    }
}

/// The still part of a level alone.
impl<'a> From<&'a Level> for LevelView<'a> {
    fn from(level: &'a Level) -> Self {
        Self { level, time: None }
    }
}

impl<'a> LevelView<'a> {
    /// The still part.
    pub fn level(self) -> &'a Level {
        self.level
    }

    /// A cheap copy, unless this is a still level alone.
    pub fn keep(self) -> Option<KeptLevel> {
        self.time.map(|(history, moment)| KeptLevel(history.clone(), moment))
    }

    /// Every mover.
    pub fn movers(self) -> impl Iterator<Item = ShownMover<'a>> {
        self.movers_where(|_| true)
    }

    /// One mover.
    pub fn mover(self, id: MoverId) -> Option<ShownMover<'a>> {
        let (history, moment) = self.time?;
        let mover = self.level.movers().get(usize::from(id.0))?;
        let progress = history.progress(id, moment);
        let open_share = progress.open_share();
        Some(ShownMover {
            id,
            mover,
            open_share,
            is_opening: progress.is_opening,
            transform: mover.transform(open_share),
        })
    }

    /// The clouds of smoke.
    pub fn smoke(self) -> impl Iterator<Item = ShownSmoke> + 'a {
        let shown = self.time.into_iter().flat_map(|(history, moment)| {
            history.clouds().iter().map(move |it| ShownSmoke::new(it.centre, it.radius_at(moment, history.rate())))
        });
        shown.filter(|smoke| smoke.radius_m > 0.0)
    }

    /// As [`Level::ray`], with the movers.
    pub fn ray(self, origin: Vec3, direction: Vec3, range_m: f32, counts: impl Fn(Surface) -> bool) -> Option<RayHit> {
        let still = self.level.ray(origin, direction, range_m, &counts);
        self.mover_ray(origin, direction, still.map_or(range_m, |hit| hit.distance_m), counts).or(still)
    }

    /// Whether no wall, mover or smoke hides one point from another.
    pub fn in_sight(self, from: Vec3, to: Vec3) -> bool {
        self.level.in_sight(from, to)
            && self.mover_ray(from, (to - from).normalized(), from.distance(to), Surface::stops_sight).is_none()
            && !self.is_smoke_between(from, to)
    }

    /// Whether smoke hides one point from another.
    pub fn is_smoke_between(self, from: Vec3, to: Vec3) -> bool {
        self.smoke().map(|smoke| smoke.depth_m(from, to)).sum::<f32>() > SMOKE_DEPTH_M
    }

    /// The mover that USE acts on: the one in the crosshair, or else the nearest within reach. It starts by USE.
    #[doc(hidden)]
    pub fn usable_mover(self, eye: Vec3, direction: Vec3) -> Option<ShownMover<'a>> {
        let usable = self.movers_where(|mover| mover.start() == MoverStart::Use).filter_map(|shown| {
            if self.ray(eye, direction, USE_REACH_M, |_| true).is_some_and(|hit| hit.mover == Some(shown.id)) {
                return Some((0.0, shown));
            }
            // A lift is called from either end of its way.
            let (least, most) =
                if shown.mover.is_platform() { shown.mover.swept_bounds() } else { shown.mover.shape().bounds() };
            let nearest = eye.max(least).min(most);
            (eye.distance(nearest) <= USE_REACH_M).then_some((eye.distance(nearest), shown))
        });
        usable.min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, shown)| shown)
    }

    /// As [`Level::ray`], against the movers alone.
    #[doc(hidden)]
    pub fn mover_ray(
        self,
        origin: Vec3,
        direction: Vec3,
        range_m: f32,
        counts: impl Fn(Surface) -> bool,
    ) -> Option<RayHit> {
        let ray = Ray::new(vector(origin), vector(direction));
        let margin = Vec3::splat(0.01);
        let is_near = |(least, most)| aabb(least - margin, most + margin).intersects_local_ray(&ray, range_m);
        let hits = self.movers_where(|mover| is_near(mover.swept_bounds())).filter_map(|shown| {
            let transform = shown.transform;
            let closed_direction = transform.closed_direction(direction);
            let hit = shown.mover.shape().ray(transform.closed_point(origin), closed_direction, range_m, &counts)?;
            Some(RayHit { normal: transform.direction(hit.normal), mover: Some(shown.id), ..hit })
        });
        hits.min_by(|one, other| one.distance_m.total_cmp(&other.distance_m))
    }

    /// The movers that are `wanted`. The others' places are not worked out.
    #[doc(hidden)]
    pub fn movers_where(self, wanted: impl Fn(&Mover) -> bool) -> impl Iterator<Item = ShownMover<'a>> {
        let ids = (0..).map(MoverId).zip(self.level.movers()).filter(move |(_, mover)| wanted(mover));
        ids.filter_map(move |(id, _)| self.mover(id))
    }
}
