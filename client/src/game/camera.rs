//! The player's own view at the time of a frame, which falls within a tick.

use boresight_shared::adjustment::Restraints;
use boresight_shared::assist::Tuning;
use boresight_shared::assist::context::Aids;
use boresight_shared::content::WeaponId;
use boresight_shared::math::{Angles, Vec3};
use boresight_shared::movement::Body;
use boresight_shared::time::{MOMENTS_PER_TICK, ViewTime};
use boresight_shared::weapon_state::Sights;

use super::{ClientMatch, Input};

/// The living player, at the time of the frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Camera {
    /// Where to draw from. A shot fired in this frame leaves from here.
    pub eye: Vec3,
    /// Where the camera points: the look with the view's recoil and aim assist.
    pub angles: Angles,
    /// The recoil in its parts, and the spread.
    pub sights: Sights,
    /// The body at the end of the last tick.
    pub body: Body,
    /// The health, as the server last told it.
    pub health: u16,
    /// The weapon in hand.
    pub weapon: WeaponId,
    /// The rounds in its magazine.
    pub rounds: u16,
    /// Its rounds in reserve, if they are limited.
    pub reserve: Option<u32>,
    /// Whether it is being reloaded.
    pub is_reloading: bool,
    /// How far that reload has come, from 0 to 1.
    pub reload_progress: Option<f32>,
    /// How much of the fuse of a grenade in hand has burnt, from 0 to 1, while it is cooked.
    pub fuse_progress: Option<f32>,
    /// How much of the picture a flash has taken, from 0 to 1.
    pub blindness: f32,
    /// From 0, at the hip, to 1, down the sights.
    pub ads_share: f32,
    /// The number that the next shot will have.
    pub next_shot: u32,
    /// What the game mode keeps the player from doing.
    pub restraints: Restraints,
}

impl ClientMatch {
    pub fn camera(&mut self, input: &Input) -> Option<Camera> {
        let state = self.prediction.state?;
        let timeline = self.timeline.as_ref()?;
        let share = f32::from(self.fraction()) / MOMENTS_PER_TICK as f32;
        // The tick is not over, so its end is foreseen from the input as it stands.
        let command = self.command(input, ViewTime { from: state.view.from + 1, to: state.view.to + 1, ..state.view });
        let span = [timeline.next_tick - 1, timeline.next_tick];
        let actor = &mut self.prediction.actor;
        let (foreseen, _) = actor.moved(timeline.scenery(&self.content, &self.level), &state, span, &command);
        let eye = state.body.eye().lerp(foreseen.eye(), share);
        let weapon_state = state.weapon_state;
        let mut sights = state.weapon_state.sights(&actor.weapon_context());
        if let Some(assist) = &state.assist {
            sights.view += assist.view();
            sights.gun += assist.gun();
            sights.assist = assist.view() + assist.gun();
        }
        let (weapon_id, weapon) = actor.kit.in_slot(weapon_state.slot());
        Some(Camera {
            eye,
            angles: input.look + sights.view,
            sights,
            body: state.body,
            health: self.health,
            weapon: weapon_id,
            rounds: weapon_state.rounds(),
            reserve: weapon_state.reserve(),
            is_reloading: weapon_state.is_reloading(),
            reload_progress: weapon_state.reload_share(weapon),
            fuse_progress: weapon_state.fuse_share(weapon),
            blindness: state.blindness(self.rate),
            ads_share: weapon_state.ads_share(),
            next_shot: weapon_state.shots_fired(),
            restraints: state.restraints,
        })
    }

    pub fn aids(&self, tuning: Tuning) -> Option<Aids> {
        let state = self.prediction.state.as_ref()?;
        let timeline = self.timeline.as_ref()?;
        Some(state.assist?.aids(&self.prediction.actor.assist_context(
            timeline.scenery(&self.content, &self.level),
            tuning,
            state.body.eye(),
            timeline.snapshots.view_time(),
            state.is_blinded(self.rate),
        )))
    }
}
