//! How near a ray or a projectile came to the players.

use boresight_replay::{Angles, BodyPart, Hitbox, PlayerId, ShownPose, Team, Tick, Vec3, ViewTime};
use boresight_shared::ballistics::{Flight, Projectile};
use boresight_shared::level::{MoverId, Surface};
use boresight_shared::math::Limit;
use boresight_shared::time::MOMENTS_PER_TICK;

use super::excerpt::Excerpt;

/// A player further than this off the line was not being shot at.
const WIDEST_MISS_DEG: f32 = 30.0;
/// A player in sight was more likely the target than a hidden one or a team-mate a little nearer to the line.
const UNLIKELY_TARGET_DEG: f32 = 3.0;
/// Every hitbox lies within this of a player's chest.
const BODY_REACH_M: f32 = 1.5;

/// The way of a shot, apart from its direction.
#[derive(Clone, Copy)]
pub struct ShotPath<'a> {
    pub excerpt: &'a Excerpt,
    pub shooter: PlayerId,
    pub team: Option<Team>,
    pub origin: Vec3,
    /// The poses at its start.
    pub view: ViewTime,
    /// How far it goes as a ray.
    pub ray_range_m: f32,
    /// How it flies beyond that.
    pub projectile: Option<Projectile>,
}

/// Where a shot came nearest to one player, walls aside.
#[derive(Clone, Copy, Debug)]
pub struct ClosestApproach {
    pub player: PlayerId,
    pub pose: ShownPose,
    /// The tick of that pose.
    pub tick: Tick,
    pub part: BodyPart,
    /// How far outside the hitbox; negative within it.
    pub clearance_m: f32,
    /// From the hitbox's axis to the shot: to the shooter's right, and up.
    pub offset_m: [f32; 2],
    pub distance_m: f32,
    /// Where a projectile first met a face that stopped it, if that was on the way.
    pub wall_m: Option<f32>,
    /// The mover that had that face.
    pub mover: Option<MoverId>,
}

impl ShotPath<'_> {
    /// The pass by the player whom the shot was most likely meant for.
    pub fn nearest(&self, direction: Vec3) -> Option<ClosestApproach> {
        let level = self.excerpt.level(self.view.moment());
        let off_deg = |pass: &ClosestApproach| (pass.clearance_m / pass.distance_m.at_least(0.1)).to_degrees();
        let rank = |pass: &ClosestApproach| {
            let in_sight =
                [pass.pose.eye(), pass.pose.chest()].into_iter().any(|point| level.in_sight(self.origin, point));
            off_deg(pass) + if in_sight && pass.pose.is_enemy_of(self.team) { 0.0 } else { UNLIKELY_TARGET_DEG }
        };
        let others = self.excerpt.view(self.view)?.iter().filter(|&(player, _)| player != self.shooter);
        let passes = others.filter_map(|(player, _)| self.past(player, direction));
        passes.filter(|pass| off_deg(pass) < WIDEST_MISS_DEG).min_by(|one, other| rank(one).total_cmp(&rank(other)))
    }

    /// The pass by one player, if the shot goes that way at all.
    pub fn past(&self, player: PlayerId, direction: Vec3) -> Option<ClosestApproach> {
        let pose = self.excerpt.view(self.view)?.get(player)?;
        let straight = self.beside(player, pose, self.view.from, self.origin, direction)?;
        match self.projectile {
            Some(kind) if straight.distance_m > self.ray_range_m => self.flown_past(player, direction, &kind),
            _ => Some(straight),
        }
    }

    /// Flies as the server does: from the view time on, each step swept relative to the moving player.
    fn flown_past(&self, player: PlayerId, direction: Vec3, kind: &Projectile) -> Option<ClosestApproach> {
        let Excerpt { header, rules, .. } = self.excerpt;
        let wind_mps = rules.as_ref().map_or(Vec3::ZERO, |rules| rules.wind_mps.into());
        let mut flight = Flight::from_sights(kind, kind.zero_slope()?, self.origin, direction);
        let mut time = self.view;
        let mut flown_m = 0.0;
        let mut stop = None;
        for _ in 0..header.tick_rate.ticks_in(kind.lifetime_s) {
            let tick = time.moment().last_tick() + 1;
            let start = flight.position;
            let share = tick.end().since(time.moment()) as f32 / MOMENTS_PER_TICK as f32;
            flight.step(kind, wind_mps, header.tick_rate.tick_s() * share);
            let way = flight.position - start;
            let pose = self.excerpt.view(time)?.get(player)?;
            let later = self.excerpt.view(ViewTime::at(tick))?.get(player).filter(|later| later.life == pose.life)?;
            let relative = way - (later.feet - pose.feet);
            let is_solid = |surface: Surface| surface.meets_bullets() && !surface.is_thin();
            let wall = self.excerpt.level(time.moment()).ray(start, way.normalized(), way.length(), is_solid);
            stop = stop.or(wall.map(|wall| (flown_m + wall.distance_m, wall.mover)));
            if (pose.chest() - start).dot(relative.normalized()) <= relative.length() {
                let before = start - relative.normalized() * BODY_REACH_M;
                let pass = self.beside(player, pose, tick, before, relative.normalized())?;
                let distance_m = flown_m + pass.distance_m - BODY_REACH_M;
                let (wall_m, mover) = stop.filter(|&(wall_m, _)| wall_m < distance_m).unzip();
                return Some(ClosestApproach { distance_m, wall_m, mover: mover.flatten(), ..pass });
            }
            flown_m += way.length();
            time = ViewTime::at(tick);
        }
        None
    }

    /// A straight line past a pose that lies ahead. Of hitboxes that it goes through, it names the first.
    fn beside(
        &self,
        player: PlayerId,
        pose: ShownPose,
        tick: Tick,
        origin: Vec3,
        direction: Vec3,
    ) -> Option<ClosestApproach> {
        let skeleton = &self.excerpt.header.skeleton;
        let distance_m = Some((pose.chest() - origin).dot(direction)).filter(|&ahead_m| ahead_m > 0.0)?;
        let first = skeleton.ray(&pose, origin, direction, distance_m + BODY_REACH_M);
        let clearance_m = |hitbox: &Hitbox| hitbox.clearance_m(origin, direction);
        let hitbox = skeleton
            .hitboxes(&pose)
            .filter(|hitbox| first.is_none_or(|(_, part)| part == hitbox.part))
            .min_by(|one, other| clearance_m(one).total_cmp(&clearance_m(other)))?;
        let right = Angles::new(Angles::towards(direction).yaw - 90.0, 0.0).direction();
        let offset = hitbox.offset_to_ray(origin, direction);
        Some(ClosestApproach {
            player,
            pose,
            tick,
            part: hitbox.part,
            clearance_m: clearance_m(&hitbox),
            offset_m: [offset.dot(right), offset.dot(right.cross(direction))],
            distance_m: first.map_or(distance_m, |(at_m, _)| at_m),
            wall_m: None,
            mover: None,
        })
    }
}
