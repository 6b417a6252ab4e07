//! Tracers, bullet holes, rockets and blasts.
//!
//! The server keeps spread secret until it has judged a shot. So the player's tracer leaves at once along the aim,
//! and the hole comes a round trip later, exactly where the server's bullet went.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use boresight_client::{Bullet, Event, Impact, PlayerId, ShownPose, Vec3, WeaponId};

use crate::frame::Frame;
use crate::gfx::{Colour, Lens, Mesh};
use crate::trace::Trace;

const MAX_HOLES: usize = 1024;
const MAX_OF_A_KIND: usize = 512;
const HOLE_RADIUS_M: f32 = 0.02;
const STREAK_S: f32 = 0.09;
const SPARK_S: f32 = 0.2;
const BLAST_S: f32 = 0.4;
/// News of a rocket comes 16 times a second while it is in sight.
const MISSILE_UNHEARD_S: f32 = 0.25;

const TRACER: Colour = Colour::hex(0xffd964);
const FIRE: Colour = Colour::hex(0xff8a1e);
const HOLE: Colour = Colour::hex(0x16130f);

/// A bullet on its way.
struct Flyer {
    bullet: Bullet,
    /// The players that it can meet.
    among: Vec<(PlayerId, ShownPose)>,
    /// Where its tracer has come to, if it has one.
    tracer: Option<Vec3>,
    leaves_mark: bool,
}

/// A ball of light that grows and fades.
struct Puff {
    centre: Vec3,
    radius_m: f32,
    colour: Colour,
    since: Duration,
    lasts_s: f32,
}

pub struct Effects {
    flyers: VecDeque<Flyer>,
    missiles: BTreeMap<u8, (Bullet, Duration)>,
    streaks: VecDeque<([Vec3; 2], Duration)>,
    puffs: VecDeque<Puff>,
    holes: VecDeque<Impact>,
    last_own_shot: Option<Duration>,
    trace: Trace,
}

impl Effects {
    pub fn new(trace: Trace) -> Self {
        let (flyers, missiles, streaks, puffs, holes) = Default::default();
        Self { flyers, missiles, streaks, puffs, holes, last_own_shot: None, trace }
    }

    pub fn clear_holes(&mut self) {
        self.trace.say("cleared");
        self.holes.clear();
    }

    pub fn last_own_shot(&self) -> Option<Duration> {
        self.last_own_shot
    }

    pub fn advance(&mut self, frame: &Frame, muzzle: Vec3, elapsed: Duration) {
        self.missiles.retain(|_, (bullet, heard)| {
            bullet.advance_in(frame.level.view(), elapsed, &[]);
            bullet.is_flying() && frame.left_of(*heard, MISSILE_UNHEARD_S) > 0.0
        });
        for event in &frame.events {
            self.note(event, frame, muzzle);
        }
        let mut flyers = std::mem::take(&mut self.flyers);
        flyers.retain_mut(|flyer| self.fly(flyer, frame, elapsed));
        self.flyers = flyers;
        self.streaks.retain(|&(_, since)| frame.left_of(since, STREAK_S) > 0.0);
        self.puffs.retain(|puff| frame.left_of(puff.since, puff.lasts_s) > 0.0);
    }

    pub fn draw(&self, mesh: &mut Mesh, frame: &Frame, lens: &Lens) {
        for Impact { position, normal, .. } in &self.holes {
            // A far hole stays large enough to see, and far enough off its wall for the depth buffer.
            let pixel_m = lens.pixel_m(*position);
            let centre = *position + *normal * 0.012 + (lens.eye - *position).normalized() * pixel_m;
            mesh.disc(centre, *normal, HOLE_RADIUS_M.max(1.2 * pixel_m), [HOLE; 2]);
        }
        for (missile, _) in self.missiles.values().filter(|(it, _)| it.position().distance(lens.eye) > 1.0) {
            mesh.capsule([missile.position(); 2], 0.08, HOLE);
            mesh.disc(missile.position(), lens.ahead, 0.3, [FIRE, FIRE.faded(0.0)]);
        }
        for &([from, to], since) in &self.streaks {
            let left = frame.left_of(since, STREAK_S);
            mesh.line(
                lens,
                [(from.lerp(to, (1.0 - left) * 0.2), TRACER.faded(left * 0.5)), (to, TRACER.faded(left))],
                0.006,
            );
        }
        for puff in &self.puffs {
            let left = frame.left_of(puff.since, puff.lasts_s);
            let radius_m = puff.radius_m * (1.0 - left * 0.6);
            let towards = (lens.eye - puff.centre).normalized();
            let centre = puff.centre + towards * radius_m.min(puff.centre.distance(lens.eye) / 2.0);
            mesh.disc(centre, towards, radius_m, [puff.colour.faded(left), puff.colour.faded(0.0)]);
        }
    }

    fn note(&mut self, event: &Event, frame: &Frame, muzzle: Vec3) {
        match *event {
            Event::MatchBegan => *self = Self::new(self.trace),
            Event::WeaponChanged(_) => self.clear_holes(),
            Event::Fired(shot) => {
                self.last_own_shot = Some(frame.now);
                let way = [shot.origin, shot.direction.unwrap_or(shot.aim.direction())];
                self.launch(frame, shot.weapon, way, frame.others.clone(), Some(muzzle), false);
            }
            Event::Judged(ref judged) => {
                let tracer = (judged.directions.len() > 1).then_some(muzzle);
                for &direction in &judged.directions {
                    let way = [judged.shot.origin, direction];
                    self.launch(frame, judged.shot.weapon, way, judged.rewound.clone(), tracer, true);
                }
            }
            Event::ShotSeen { shooter, weapon, origin, direction, .. }
                if fires_bullets(frame, weapon) || is_explosive(frame, weapon) =>
            {
                let among = frame.others.iter().copied().filter(|(player, _)| *player != shooter).collect();
                let muzzle = origin + direction * 0.5 - Vec3::UP * 0.3;
                self.launch(frame, weapon, [origin, direction], among, Some(muzzle), true);
                self.puff(Puff { centre: muzzle, radius_m: 0.25, colour: TRACER, since: frame.now, lasts_s: 0.06 });
            }
            Event::Missile { id, weapon, position, velocity, .. } => {
                let missile = Bullet::under_way(&frame.content, weapon, position, velocity);
                self.missiles.extend(missile.map(|missile| (id, (missile, frame.now))));
            }
            Event::Blast(centre) => {
                self.puff(Puff { centre, radius_m: 2.5, colour: FIRE, since: frame.now, lasts_s: BLAST_S });
            }
            _ => {}
        }
    }

    fn launch(
        &mut self,
        frame: &Frame,
        weapon: WeaponId,
        [origin, direction]: [Vec3; 2],
        among: Vec<(PlayerId, ShownPose)>,
        tracer: Option<Vec3>,
        leaves_mark: bool,
    ) {
        if fires_bullets(frame, weapon)
            && let Some(bullet) = Bullet::fired(&frame.content, weapon, origin, direction)
        {
            keep(&mut self.flyers, MAX_OF_A_KIND, Flyer { bullet, among, tracer, leaves_mark });
        }
    }

    /// Returns whether it flies on.
    fn fly(&mut self, flyer: &mut Flyer, frame: &Frame, elapsed: Duration) -> bool {
        let now = frame.now;
        let impact = flyer.bullet.advance_in(frame.level.view(), elapsed, &flyer.among);
        if let Some(tracer) = &mut flyer.tracer {
            let reached = flyer.bullet.position();
            keep(&mut self.streaks, MAX_OF_A_KIND, ([std::mem::replace(tracer, reached), reached], now));
        }
        if let Some(impact @ Impact { position: centre, victim, .. }) = impact.filter(|_| flyer.leaves_mark) {
            let (radius_m, colour) = if victim.is_some() { (0.2, Colour::WHITE) } else { (0.08, TRACER) };
            self.puff(Puff { centre, radius_m, colour, since: now, lasts_s: SPARK_S });
            // A hole in a mover would hang in the air once that had moved on.
            if victim.is_none() && impact.mover.is_none() {
                self.trace.say(format_args!("hole {} {} {}", centre.x, centre.y, centre.z));
                keep(&mut self.holes, MAX_HOLES, impact);
            }
        }
        flyer.bullet.is_flying()
    }

    fn puff(&mut self, puff: Puff) {
        keep(&mut self.puffs, MAX_OF_A_KIND, puff);
    }
}

/// What bursts is drawn from the server's events about it, and a swing leaves no trace.
fn fires_bullets(frame: &Frame, weapon: WeaponId) -> bool {
    frame.content.weapon(weapon).is_some_and(|weapon| weapon.is_main_weapon()) && !is_explosive(frame, weapon)
}

fn is_explosive(frame: &Frame, weapon: WeaponId) -> bool {
    frame.content.weapon(weapon).is_some_and(|weapon| weapon.blast_radius_m().is_some())
}

/// Adds to a list, and forgets the oldest if there are more than `most`.
fn keep<T>(list: &mut VecDeque<T>, most: usize, item: T) {
    list.drain(..(list.len() + 1).saturating_sub(most));
    list.push_back(item);
}
