//! What one player is shown at one moment, as assist needs it.

use super::body;
use super::grant::Grant;
use super::hits::Hits;
use super::select::{Candidate, Choice};
use super::tuning::Tuning;
use crate::content::Content;
use crate::ids::{Device, PlayerId, Team};
use crate::level::LevelView;
use crate::math::{Angles, Limit, Vec3, sin_cos_deg};
use crate::pose::{ShownPose, View};
use crate::time::ViewTime;

/// What assist works from: one player, its settings, and the poses that it is shown.
#[derive(Clone, Copy, Debug)]
pub struct AssistContext<'a> {
    /// The match's content.
    pub content: &'a Content,
    /// The player.
    pub player: PlayerId,
    /// Its team.
    pub team: Option<Team>,
    /// What it aims with.
    pub device: Device,
    /// Whom it has lately hit.
    pub hits: &'a Hits,
    /// Its own settings.
    pub tuning: Tuning,
    /// Its eye.
    pub eye: Vec3,
    /// The time that it is shown.
    pub time: ViewTime,
    /// The level at that time.
    pub level: LevelView<'a>,
    /// The poses of that time, if the history still has them and the player is not blinded.
    pub view: Option<View<'a>>,
}

/// What assist gives a game to draw. Each part is there only if its technique is granted and the player takes it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Aids {
    /// Visual aids: the target to highlight.
    pub highlighted: Option<PlayerId>,
    /// Visual aids: the nearest enemy in the open, on the screen or not, and its unit direction from the eye.
    pub nearest_enemy: Option<(PlayerId, Vec3)>,
    /// Prediction: the point to aim at so that the shot meets the target.
    pub lead_point: Option<Vec3>,
    /// Target lock: whom the view follows.
    pub locked: Option<PlayerId>,
}

impl AssistContext<'_> {
    /// The techniques in force.
    pub fn grant(&self) -> Grant {
        self.content.rules().assist.grant(self.device).tuned(self.tuning)
    }

    /// The selector as the rules and the player have set it.
    pub fn choice(&self, current: Option<PlayerId>, is_firing: bool) -> Choice {
        let rules = &self.content.rules().assist;
        let selector = self.tuning.selector().unwrap_or(rules.selector);
        let weights = self.tuning.reweigh(rules.weights);
        Choice { selector, weights, field_deg: rules.field_deg, current, is_firing }
    }

    /// The enemies in the open within the field about `crosshair`, in slot order.
    pub fn candidates(&self, crosshair: Angles) -> Vec<Candidate> {
        let rules = self.content.rules();
        // The field's corners lie within this cone, which spares most enemies the trigonometry.
        let ahead = crosshair.direction();
        let least_cos = sin_cos_deg(1.5 * rules.assist.field_deg).1;
        let candidate = |(id, pose): (PlayerId, ShownPose)| {
            let offset =
                Some(pose.chest() - self.eye).filter(|offset| offset.dot(ahead) >= least_cos * offset.length())?;
            let off = crosshair.turn_to(Angles::towards(offset));
            let is_in_field = off.yaw.abs().at_least(off.pitch.abs()) <= rules.assist.field_deg;
            let exposure = is_in_field.then(|| body::exposure(self.level, self.eye, &pose))?;
            let since_hit_s =
                self.hits.ticks_since(id, self.time.from).map(|ticks| ticks as f32 * rules.tick_rate.tick_s());
            (exposure > 0.0).then(|| Candidate {
                id,
                off,
                distance_m: offset.length(),
                // The server knows what its rules hide from the client, and both must choose alike.
                health: if self.content.rules().hide_enemy_health { 1.0 } else { pose.health },
                exposure,
                since_hit_s,
            })
        };
        self.enemies().filter_map(candidate).collect()
    }

    /// One player's pose, and the point of it to aim at. `None` if no part of it is visible.
    pub(super) fn visible_point(&self, player: PlayerId) -> Option<(ShownPose, Vec3)> {
        let pose = self.view?.get(player)?;
        Some((pose, body::open_point(self.level, self.eye, &pose)?))
    }

    pub(super) fn nearest_enemy(&self) -> Option<(PlayerId, Vec3)> {
        let mut enemies: Vec<_> =
            self.enemies().map(|(id, pose)| (pose.chest().distance(self.eye).to_bits(), id)).collect();
        enemies.sort_unstable();
        enemies.into_iter().find_map(|(_, id)| Some((id, (self.visible_point(id)?.1 - self.eye).normalized())))
    }

    fn enemies(&self) -> impl Iterator<Item = (PlayerId, ShownPose)> {
        let range_m = self.content.rules().assist.range_m;
        self.view.into_iter().flat_map(View::iter).filter(move |(id, pose)| {
            *id != self.player && pose.is_enemy_of(self.team) && pose.chest().distance(self.eye) <= range_m
        })
    }
}
