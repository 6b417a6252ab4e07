//! Which enemies one player could see, and which could be neither seen nor heard.

use boresight_replay::{Angles, Header, History, PlayerId, PlayerSet, ShownPose, Team, Tick, Vec3, ViewTime};
use boresight_shared::level::{LevelHistory, LevelView, Surface};
use boresight_shared::math::Limit;

use crate::sample::Target;

/// The cosine of half the widest usual field of view.
const IN_VIEW_COS: f32 = 0.5;
/// Only a hidden enemy this near the crosshair can be being followed: about 25°.
const FOLLOWED_COS: f32 = 0.9;
/// Rays are the main cost of a check, so each enemy's visibility is kept this long.
const RECHECK_S: f64 = 0.06;
/// How long a person can follow someone from memory, or from the sound of a shot.
const REMEMBERED_S: f64 = 1.0;
/// As many as the history of poses holds.
const SENT_TICKS: usize = 256;

/// The match as it stands.
pub(crate) struct SampleContext<'a> {
    pub header: &'a Header,
    pub history: &'a History,
    /// When each slot last fired.
    pub fired_s: &'a [f64],
    pub level: &'a LevelHistory,
    /// How far footsteps carry.
    pub earshot_m: f32,
}

/// Where a player looks from and at.
#[derive(Clone, Copy)]
pub(crate) struct Viewpoint {
    pub time_s: f64,
    pub eye: Vec3,
    pub look: Angles,
    pub view: ViewTime,
    /// Whom its shot's ray has hit.
    pub victim: Option<PlayerId>,
}

#[derive(Clone, Copy, Debug)]
struct EnemyVisibility {
    checked_s: f64,
    is_visible: bool,
    /// Whether a wall hides it. Smoke is thin at its edge and a door has gaps, so neither counts.
    is_walled_off: bool,
    seen_s: f64,
}

#[derive(Debug)]
pub(crate) struct LineOfSight {
    player: PlayerId,
    team: Option<Team>,
    /// The players that the server sent to this one, in each of the last ticks.
    sent: Vec<(Tick, PlayerSet)>,
    by_slot: Vec<EnemyVisibility>,
}

impl LineOfSight {
    pub fn new(player: PlayerId, team: Option<Team>) -> Self {
        Self { player, team, sent: vec![Default::default(); SENT_TICKS], by_slot: Vec::new() }
    }

    pub fn note_sent(&mut self, tick: Tick, sent: PlayerSet) {
        self.sent[tick.0 as usize % SENT_TICKS] = (tick, sent);
    }

    /// Those of `living` that its view held. That is an earlier tick's, in which the victim of this one still lived.
    fn sent_at(&self, view: ViewTime, living: PlayerSet) -> PlayerSet {
        let (tick, sent) = self.sent[view.from.0 as usize % SENT_TICKS];
        if tick == view.from { PlayerSet(sent.0 & living.0) } else { living }
    }

    /// The visible enemy nearest the crosshair or, with none in view, the nearest of those who gave no sign.
    pub fn targets(&mut self, context: &SampleContext, viewpoint: Viewpoint) -> (Option<Target>, Option<Target>) {
        let Some(view) = context.history.view(viewpoint.view) else { return (None, None) };
        // A mode can move a player to another team.
        self.team = view.to.get(self.player).map_or(self.team, |own| own.team);
        let ahead = viewpoint.look.direction();
        let target = |(enemy, pose)| target(context, viewpoint, ahead, enemy, &pose);
        let victim = viewpoint.victim.and_then(|victim| Some((victim, view.get(victim)?)));
        if let Some(victim) = victim.filter(|(_, pose)| pose.is_enemy_of(self.team)) {
            return (Some(target(victim)), None);
        }
        let mut visible = (IN_VIEW_COS, None);
        let mut unseen = (FOLLOWED_COS, None);
        for enemy in self.sent_at(viewpoint.view, view.from.players()).iter() {
            let Some(pose) = view.get(enemy).filter(|pose| enemy != self.player && pose.is_enemy_of(self.team)) else {
                continue;
            };
            let towards = pose.chest() - viewpoint.eye;
            let distance_m = towards.length();
            let closeness = towards.dot(ahead) / distance_m;
            if closeness.is_nan() || closeness < IN_VIEW_COS {
                continue;
            }
            let EnemyVisibility { is_visible, seen_s, .. } = self.visibility(context, viewpoint, enemy, &pose);
            let known_s = seen_s.at_least(context.fired_s[enemy.index()]);
            if is_visible && closeness > visible.0 {
                visible = (closeness, Some((enemy, pose)));
            } else if viewpoint.time_s - known_s > REMEMBERED_S
                && distance_m > context.earshot_m
                && closeness > unseen.0
            {
                unseen = (closeness, Some((enemy, pose)));
            }
        }
        (visible.1.map(target), unseen.1.filter(|_| visible.1.is_none()).map(target))
    }

    fn visibility(
        &mut self,
        context: &SampleContext,
        viewpoint: Viewpoint,
        enemy: PlayerId,
        pose: &ShownPose,
    ) -> EnemyVisibility {
        if self.by_slot.len() <= enemy.index() {
            let unknown =
                EnemyVisibility { checked_s: f64::MIN, is_visible: false, is_walled_off: true, seen_s: f64::MIN };
            self.by_slot.resize(enemy.index() + 1, unknown);
        }
        let known = &mut self.by_slot[enemy.index()];
        if viewpoint.time_s - known.checked_s >= RECHECK_S {
            let points = [pose.eye(), pose.chest(), pose.feet + Vec3::UP * 0.3];
            let level = context.level.at(viewpoint.view.moment());
            let mut open = points.into_iter().filter(|&point| level.level().in_sight(viewpoint.eye, point)).peekable();
            known.is_walled_off = open.peek().is_none();
            known.is_visible = open.any(|point| !is_veiled(level, viewpoint.eye, point));
            known.checked_s = viewpoint.time_s;
        }
        if !known.is_walled_off {
            known.seen_s = viewpoint.time_s;
        }
        *known
    }
}

/// Whether a mover or smoke is between two points.
fn is_veiled(level: LevelView, from: Vec3, to: Vec3) -> bool {
    level.is_smoke_between(from, to)
        || level.mover_ray(from, (to - from).normalized(), from.distance(to), Surface::stops_sight).is_some()
}

fn target(context: &SampleContext, viewpoint: Viewpoint, ahead: Vec3, enemy: PlayerId, pose: &ShownPose) -> Target {
    let header = context.header;
    let towards = pose.eye() - viewpoint.eye;
    let distance_m = towards.length();
    let met = header.skeleton.ray(pose, viewpoint.eye, ahead, distance_m + 2.0);
    let is_open = |(along_m, _)| header.level.ray(viewpoint.eye, ahead, along_m, Surface::stops_sight).is_none();

    // The speed comes from whole ticks, so that a client's uneven frames do not pass for changes of speed.
    let feet_at = |tick| Some(context.history.at(tick)?.get(enemy).filter(|then| then.life == pose.life)?.shown().feet);
    let tick = viewpoint.view.moment().last_tick();
    let stride = feet_at(tick + 1).or(feet_at(tick)).zip(feet_at(tick)).map_or(Vec3::ZERO, |(to, from)| to - from);
    let turn_rad = (towards.z * stride.x - towards.x * stride.z) / towards.flat().dot(towards).at_least(0.01);
    Target {
        id: u32::from(enemy.0) << 8 | u32::from(pose.life),
        angles: Angles::towards(towards),
        distance_m,
        under_crosshair: Some(met.is_some_and(is_open)),
        own_yaw_dps: Some(turn_rad.to_degrees() * header.tick_rate.hz() as f32),
    }
}

/// The slot that [`target`] has put into an id.
pub(crate) fn slot_of(target: &Target) -> PlayerId {
    PlayerId((target.id >> 8) as u8)
}
