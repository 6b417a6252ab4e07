//! One living player's assist from tick to tick: its target, and the offsets that the techniques have built up.

use serde::{Deserialize, Serialize};

use super::body::HALF_WIDTH_M;
use super::context::{Aids, AssistContext};
use super::grant::Grant;
use super::lead::{Mark, lead_point};
use super::select::Candidate;
use crate::command::{Buttons, Command};
use crate::ids::PlayerId;
use crate::math::{Angles, Limit, Vec3, wrap_deg};
use crate::pose::ShownPose;
use crate::time::{Moment, Tick};
use crate::weapon::Weapon;

/// The selector runs about this often. The target that it picked is checked for cover in every tick.
const CHOICES_PER_S: u32 = 32;
/// How fast the crosshair and the gun go back once nothing holds them.
const RETURN_DPS: f32 = 25.0;
/// How fast the look takes over the turn that a lock has made, once that has ended. The view does not move.
const HAND_OVER_DPS: f32 = 180.0;
/// Poses are rounded, so a target's velocity is averaged over about this long.
const VELOCITY_SMOOTHING_S: f32 = 0.08;
/// Sticky aim holds the crosshair within this share of the body's half width.
const STICKY_SHARE: f32 = 0.6;

/// One living player's assist.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Assist {
    target: Option<TrackedTarget>,
    /// What magnetism and sticky aim add to the view.
    pull: Angles,
    /// What target lock adds to the view.
    follow: Angles,
    /// What weapon tracking adds to the gun.
    gun: Angles,
    handed_over: Angles,
    button_held: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct TrackedTarget {
    id: PlayerId,
    life: u8,
    /// Where it was last shown, and when.
    feet: Vec3,
    seen: Moment,
    velocity: Vec3,
    /// From its body to the lead point, if prediction is on and the weapon reaches it.
    lead: Option<Vec3>,
    /// Whether the player picked it with the button.
    is_chosen: bool,
    is_stuck: bool,
    /// The raw look when the lock began.
    locked_from: Option<Angles>,
}

/// Where the target is, seen from the aim.
#[derive(Clone, Copy)]
struct Goal {
    /// The turn onto its body.
    turn: Angles,
    half_width_deg: f32,
}

impl Assist {
    /// The offset of the view from the look.
    pub fn view(&self) -> Angles {
        self.pull + self.follow
    }

    /// The offset of the gun from the view.
    pub fn gun(&self) -> Angles {
        self.gun
    }

    /// How far a lock has the body turned from the look.
    pub fn follow(&self) -> Angles {
        self.follow
    }

    /// All that has left [`Self::follow`] since the spawn. The client adds each change in it to the look.
    pub fn handed_over(&self) -> Angles {
        self.handed_over
    }

    /// The target.
    pub fn target(&self) -> Option<PlayerId> {
        self.target.map(|target| target.id)
    }

    /// Ends a tick. `recoil` is how far all else has the shots off the look.
    pub fn step(
        &mut self,
        context: &AssistContext,
        (tick, command): (Tick, &Command),
        weapon: &Weapon,
        recoil: Angles,
    ) {
        let grant = context.grant();
        let rate = context.content.rules().tick_rate;
        let look = command.look.angles();
        let is_held = command.buttons.has(Buttons::LOCK);
        let is_pressed = is_held && !self.button_held;
        self.button_held = is_held;
        let is_choosing = is_pressed || tick.0.is_multiple_of((rate.hz() / CHOICES_PER_S).max(1).into());
        if is_choosing {
            self.choose(context, &grant, command, look + recoil + self.follow, is_pressed);
        }
        let visible = self.update_target(context);
        if let Some((target, (_, point))) = self.target.as_mut().zip(visible).filter(|_| is_choosing) {
            let wind_mps = context.content.rules().wind_mps.into();
            let mark = Mark { position: point, velocity: target.velocity };
            target.lead =
                grant.prediction.then(|| Some(lead_point(weapon, wind_mps, context.eye, mark)? - point)).flatten();
        }
        let lead = self.target.and_then(|target| target.lead).unwrap_or_default();
        let centre = visible.map(|(_, point)| (look + recoil).turn_to(Angles::towards(point + lead - context.eye)));
        self.lock(&grant, look, centre, rate.tick_s());
        let goal = visible.map(|(pose, point)| goal(context.eye - lead, look + recoil + self.follow, pose, point));
        self.attract(&grant, goal, rate.tick_s());
        self.track(&grant, goal, rate.tick_s());
    }

    /// The whole offset of a shot that would otherwise leave along `aim`.
    pub fn shot_offset(&self, context: &AssistContext, aim: Angles) -> Angles {
        let offset = self.view() + self.gun;
        offset + self.bend(context, aim + offset).unwrap_or_default()
    }

    /// What a game may draw.
    pub fn aids(&self, context: &AssistContext) -> Aids {
        let grant = context.grant();
        let seen = self.target.and_then(|target| Some((target, context.visible_point(target.id)?.1)));
        Aids {
            highlighted: seen.filter(|_| grant.visual_aids).map(|(target, _)| target.id),
            nearest_enemy: grant.visual_aids.then(|| context.nearest_enemy()).flatten(),
            lead_point: seen.and_then(|(target, point)| Some(point + target.lead?)),
            locked: seen.and_then(|(target, _)| target.locked_from.map(|_| target.id)),
        }
    }

    fn choose(
        &mut self,
        context: &AssistContext,
        grant: &Grant,
        command: &Command,
        crosshair: Angles,
        is_pressed: bool,
    ) {
        let choice = context.choice(self.target(), command.buttons.has(Buttons::FIRE));
        let mut locked_from = self.target.and_then(|target| target.locked_from);
        if locked_from.is_some() && !is_pressed {
            return;
        }
        let candidates = if grant.is_empty() { Vec::new() } else { context.candidates(crosshair) };
        let is_kept = |candidate: &Candidate| Some(candidate.id) == choice.current && choice.can_hold(candidate);
        let mut is_chosen = self.target.is_some_and(|target| target.is_chosen) && candidates.iter().any(is_kept);
        let mut picked = if is_chosen { choice.current } else { choice.pick(&candidates) };
        if is_pressed {
            let next = choice.next(&candidates, context.tuning.switch_order());
            if grant.target_lock.is_some() && locked_from.is_none() {
                picked = picked.or(next);
                locked_from = Some(command.look.angles());
            } else {
                // With nobody to switch to, the button lets go.
                locked_from.take_if(|_| next == choice.current);
                picked = next;
                is_chosen = true;
            }
        }
        let fresh = |id| {
            let pose = context.view?.get(id)?;
            Some(TrackedTarget {
                id,
                life: pose.life,
                feet: pose.feet,
                seen: context.time.moment(),
                ..TrackedTarget::default()
            })
        };
        let target = if picked == choice.current { self.target } else { picked.and_then(fresh) };
        self.target = target.map(|target| TrackedTarget { is_chosen, locked_from, ..target });
    }

    /// Follows the target's movement, and drops it once it is dead, out of range or behind anything.
    fn update_target(&mut self, context: &AssistContext) -> Option<(ShownPose, Vec3)> {
        let mut target = self.target.take()?;
        let rules = context.content.rules();
        let (pose, point) = context.visible_point(target.id)?;
        if pose.life != target.life || pose.chest().distance(context.eye) > rules.assist.range_m {
            return None;
        }
        let elapsed_s = rules.tick_rate.us_in_moments(context.time.moment().since(target.seen)) as f32 / 1e6;
        if elapsed_s > 0.0 {
            let velocity = (pose.feet - target.feet) * (1.0 / elapsed_s);
            target.velocity = target.velocity.lerp(velocity, elapsed_s / (VELOCITY_SMOOTHING_S + elapsed_s));
            target.feet = pose.feet;
            target.seen = context.time.moment();
        }
        self.target = Some(target);
        Some((pose, point))
    }

    /// Target lock. `centre` is the turn from the player's own aim to the target.
    fn lock(&mut self, grant: &Grant, look: Angles, centre: Option<Angles>, dt_s: f32) {
        let locked_from = self.target.as_mut().and_then(|target| {
            target
                .locked_from
                .take_if(|from| grant.target_lock.is_none_or(|lock| from.turn_to(look).size() > lock.break_deg));
            target.locked_from
        });
        if let Some((lock, centre)) = grant.target_lock.zip(centre).filter(|_| locked_from.is_some()) {
            let follow = self.follow + limited(self.follow.turn_to(centre), lock.rate_dps * dt_s);
            self.follow = Angles::new(wrap_deg(follow.yaw), follow.pitch);
        } else {
            let handed = limited(self.follow, HAND_OVER_DPS * dt_s);
            self.follow -= handed;
            self.handed_over += handed;
        }
    }

    /// Magnetism and sticky aim.
    fn attract(&mut self, grant: &Grant, goal: Option<Goal>, dt_s: f32) {
        let within = |radius_deg: f32| goal.filter(|goal| goal.turn.size() <= goal.half_width_deg + radius_deg);
        let attracted =
            grant.magnetism.and_then(|magnetism| Some((within(magnetism.radius_deg)?.turn, magnetism.rate_dps)));
        let is_touching = |goal: &Goal| (goal.turn - self.pull).size() <= goal.half_width_deg;
        let was_stuck = self.target.is_some_and(|target| target.is_stuck);
        let stuck =
            grant.sticky_aim.and_then(|sticky| within(sticky.radius_deg)).filter(|goal| was_stuck || is_touching(goal));
        if let Some(target) = &mut self.target {
            target.is_stuck = stuck.is_some();
        }

        let (towards, rate_dps) = attracted.unwrap_or((Angles::ZERO, RETURN_DPS));
        self.pull += limited(towards - self.pull, rate_dps * dt_s);
        if let Some(goal) = stuck {
            self.pull = goal.turn - limited(goal.turn - self.pull, STICKY_SHARE * goal.half_width_deg);
        }
    }

    /// Weapon tracking.
    fn track(&mut self, grant: &Grant, goal: Option<Goal>, dt_s: f32) {
        let tracked = grant.weapon_tracking.zip(goal);
        let (towards, rate_dps) = tracked.map_or((Angles::ZERO, RETURN_DPS), |(tracking, goal)| {
            (limited(goal.turn - self.pull, tracking.most_deg), tracking.rate_dps)
        });
        self.gun += limited(towards - self.gun, rate_dps * dt_s);
    }

    /// The area cursor: the turn onto the body, for a shot that misses it by less than the margin.
    fn bend(&self, context: &AssistContext, aim: Angles) -> Option<Angles> {
        let (cursor, target) = context.grant().area_cursor.zip(self.target)?;
        let (pose, point) = context.visible_point(target.id).filter(|(pose, _)| pose.life == target.life)?;
        let origin = context.eye - target.lead.unwrap_or_default();
        let direction = aim.direction();
        let hitboxes = context.content.skeleton().hitboxes(&pose);
        let miss_m = hitboxes.map(|hitbox| hitbox.clearance_m(origin, direction)).fold(f32::MAX, f32::at_most);
        let margin_m =
            cursor.margin_m + cursor.per_mps * target.velocity.length() + cursor.per_m * point.distance(context.eye);
        (miss_m > 0.0 && miss_m <= margin_m.at_most(cursor.most_m))
            .then(|| aim.turn_to(Angles::towards(point - origin)))
    }
}

/// An aim that is level with any part of the body is only turned sideways, so the player still picks the height.
fn goal(eye: Vec3, aim: Angles, pose: ShownPose, point: Vec3) -> Goal {
    let turn = aim.turn_to(Angles::towards(point - eye));
    let pitch_at = |share: f32| Angles::towards(pose.feet + Vec3::UP * (pose.height() * share) - eye).pitch;
    let is_level = (pitch_at(0.35)..=pitch_at(0.95)).contains(&aim.pitch);
    Goal {
        turn: if is_level { Angles::new(turn.yaw, 0.0) } else { turn },
        half_width_deg: (HALF_WIDTH_M / point.distance(eye).at_least(1.0)).to_degrees(),
    }
}

fn limited(turn: Angles, most_deg: f32) -> Angles {
    if turn.size() > most_deg { turn * (most_deg / turn.size()) } else { turn }
}
