//! What must hold in every tick of every match, whatever the clients do.

use std::collections::BTreeMap;
use std::sync::Arc;

use boresight_replay::{Event, Frame, Moment, PlayerSet, Poses, Reason, Shot, Vec3};
use boresight_server::content::Content;
use boresight_shared::ids::MAX_PLAYERS;
use boresight_shared::level::Mover;
use boresight_shared::math::Limit;
use boresight_shared::movement;

use super::violation::Violation;

/// Rounding of two poses, and the gap that a wall keeps.
const STRIDE_ALLOWANCE_M: f32 = 0.03;
/// No network, however bad, causes these.
const ONLY_DISHONEST: [Reason; 4] = [Reason::Malformed, Reason::BadField, Reason::UnsentAck, Reason::Flood];

#[derive(Debug)]
pub struct TickInvariants {
    content: Arc<Content>,
    top_mps: f32,
    last_poses: Poses,
    /// Whether the next tick brings all the packets that piled up during a suspension.
    expects_backlog: bool,
    /// By slot and by weapon id, the last shot of this life.
    last_shots: [BTreeMap<u8, Moment>; MAX_PLAYERS],
}

impl TickInvariants {
    pub fn new(content: Arc<Content>) -> Self {
        Self {
            top_mps: top_mps(&content),
            content,
            last_poses: Poses::default(),
            expects_backlog: false,
            last_shots: [const { BTreeMap::new() }; MAX_PLAYERS],
        }
    }

    /// Notes that the server is suspended. It cannot tell the backlog of its next tick from a flood.
    pub fn note_suspension(&mut self) {
        self.expects_backlog = true;
    }

    /// Takes in the next frame, and says what is wrong with it.
    pub fn check(&mut self, frame: &Frame, honest: PlayerSet) -> Result<(), Violation> {
        if !frame.commands.is_sorted_by(|one, next| one.player < next.player) {
            return Err(Violation::TwoCommands);
        }
        let is_backlog = std::mem::take(&mut self.expects_backlog);
        for event in &frame.events {
            match event {
                Event::Spawned(player) => self.last_shots[player.index()].clear(),
                Event::Shot(shot) => self.check_shot(shot, frame)?,
                Event::Refusal(refusal) if is_backlog && refusal.reason == Reason::Flood => {}
                Event::Refusal(refusal)
                    if honest.contains(refusal.player) && ONLY_DISHONEST.contains(&refusal.reason) =>
                {
                    return Err(Violation::HonestClientRefused(*refusal));
                }
                _ => {}
            }
        }
        self.check_strides(&frame.poses)
    }

    fn check_shot(&mut self, shot: &Shot, frame: &Frame) -> Result<(), Violation> {
        let rules = self.content.rules();
        let slot = shot.shooter.0;
        if shot.moment.since(shot.view.moment()) > rules.rewind_cap() || shot.view.to >= frame.tick {
            return Err(Violation::ViewOutOfReach { slot });
        }
        let weapon = self.content.weapon(shot.weapon).ok_or(Violation::UnknownWeapon { slot })?;
        let last_shots = &mut self.last_shots[shot.shooter.index()];
        for (&earlier, &moment) in last_shots.iter() {
            let least_us = if earlier == shot.weapon.0 {
                weapon.wait_after_shot_us(false).into()
            } else {
                (weapon.spec().handling.raise_s * 1e6) as i64
            };
            // Each moment is rounded down to a 256th of a tick.
            let waited_us = rules.tick_rate.us_in_moments(shot.moment.since(moment) + 2);
            if waited_us < least_us {
                return Err(Violation::FiredTooSoon { slot, weapon: weapon.name().to_owned(), waited_us });
            }
        }
        last_shots.insert(shot.weapon.0, shot.moment);
        Ok(())
    }

    fn check_strides(&mut self, poses: &Poses) -> Result<(), Violation> {
        let rules = self.content.rules();
        let hips = Vec3::UP * rules.movement.step_m.midpoint(rules.movement.crouched_height_m);
        for (player, pose) in poses.iter() {
            let Some(last) = self.last_poses.get(player).filter(|last| last.life == pose.life) else { continue };
            let from = last.shown().feet;
            let stride = pose.shown().feet - from;
            let stride_m = stride.flat().length();
            if stride_m > 1.5 * self.top_mps * rules.tick_rate.tick_s() + STRIDE_ALLOWANCE_M {
                return Err(Violation::MovedTooFar { slot: player.0, stride_m });
            }
            if stride_m > 0.0
                && self.content.level().ray(from + hips, stride.normalized(), stride.length(), |_| true).is_some()
            {
                return Err(Violation::PassedWall { slot: player.0 });
            }
        }
        self.last_poses.copy_from(poses);
        Ok(())
    }
}

/// How fast a body can get over the ground: on foot or off a pad, with a mover's and a blast's speed on top.
fn top_mps(content: &Content) -> f32 {
    let rules = &content.rules().movement;
    let level = content.level();
    let throws = level
        .pads()
        .iter()
        .flat_map(|pad| [pad.min, pad.max].map(|feet| pad.launch_velocity(feet, rules.gravity_mps2)));
    let own_mps = throws.map(|throw| throw.flat().length()).fold(movement::top_mps(rules), f32::at_least);
    let mover_mps = level.movers().iter().map(Mover::top_mps).fold(0.0, f32::at_least);
    let pushes_mps = content.weapons().filter_map(|(_, weapon)| Some(weapon.projectile()?.blast?.push_mps));
    own_mps + mover_mps + pushes_mps.sum::<f32>()
}

#[cfg(test)]
mod tests {
    use boresight_replay::{Applied, PlayerId, Pose, Refusal, Tick, ViewTime, WeaponId};
    use boresight_server::content::Sources;

    use super::*;

    fn shot_at(tick: u64, view: u64) -> Event {
        let mut shot = Shot::default();
        shot.moment = Tick(tick).moment(0);
        shot.view = ViewTime::at(Tick(view));
        Event::Shot(shot)
    }

    #[test]
    fn each_invariant_can_fail() {
        let content = Arc::new(Sources::default().load(|_| ()).unwrap());
        let check = |spoil: &dyn Fn(&mut Frame)| {
            let mut invariants = TickInvariants::new(content.clone());
            let mut frame = Frame::default();
            frame.tick = Tick(100);
            frame.events = vec![shot_at(100, 98)];
            frame.poses.set(PlayerId(0), Pose::default());
            invariants.check(&frame, PlayerSet(1)).unwrap();
            frame.tick = Tick(101);
            frame.events = Vec::new();
            spoil(&mut frame);
            invariants.check(&frame, PlayerSet(1)).err().map(|violation| violation.to_string()).unwrap_or_default()
        };
        let refusal = Refusal::once(PlayerId(0), Reason::BadField, 0, None);
        assert_eq!(check(&|_| ()), "");
        assert!(check(&|frame| frame.commands = vec![Applied::default(); 2]).contains("two commands"));
        assert!(check(&|frame| frame.events.push(shot_at(101, 99))).contains("after another shot"));
        let mut other_gun = Shot::default();
        other_gun.moment = Tick(101).moment(0);
        other_gun.view = ViewTime::at(Tick(99));
        other_gun.weapon = WeaponId(1);
        assert!(check(&|frame| frame.events.push(Event::Shot(other_gun.clone()))).contains("after another shot"));
        assert!(check(&|frame| frame.events.push(shot_at(101, 50))).contains("into a view"));
        assert!(check(&|frame| frame.events.push(Event::Refusal(refusal))).contains("honest"));
        assert!(
            check(&|frame| frame.poses.set(PlayerId(0), Pose { feet: [20, 0, 0], ..Pose::default() }))
                .contains("moved")
        );
    }

    #[test]
    fn a_step_through_a_wall_is_found() {
        let content = Arc::new(Sources::default().load(|_| ()).unwrap());
        let feet = content.level().spawns()[0].feet;
        let east = Vec3::new(1.0, 0.0, 0.0);
        let wall_m = content.level().ray(feet + Vec3::UP * 0.9, east, 200.0, |_| true).unwrap().distance_m;
        let mut invariants = TickInvariants::new(content);
        let found = [-0.02, 0.02].map(|past_m| {
            let mut frame = Frame::default();
            frame
                .poses
                .set(PlayerId(0), Pose::of(feet + east * (wall_m + past_m), 0.0, Default::default(), 1.0, 0, None));
            invariants.check(&frame, PlayerSet(1)).err()
        });
        assert_eq!(found, [None, Some(Violation::PassedWall { slot: 0 })]);
    }
}
