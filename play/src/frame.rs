//! All that one picture is drawn from, copied out so that drawing does not hold up the network.

use std::sync::Arc;
use std::time::Duration;

use boresight_client::assist::{Aids, Grant, Tuning};
use boresight_client::{
    Camera, Client, Content, Delays, Entity, EntityId, Event, GameState, Input, KeptLevel, MoverId, PlayerId, Score,
    ShownPose, Standing, Stats, Team, Vec3, WeaponId,
};

pub struct Frame {
    /// The time since the window opened.
    pub now: Duration,
    pub content: Arc<Content>,
    pub level: KeptLevel,
    pub player: PlayerId,
    pub team: Option<Team>,
    pub weapons: Vec<WeaponId>,
    pub input: Input,
    pub camera: Option<Camera>,
    pub others: Vec<(PlayerId, ShownPose)>,
    pub scores: Vec<Score>,
    pub standing: Standing,
    pub time_left: Option<Duration>,
    pub grant: Grant,
    pub tuning: Tuning,
    pub aids: Aids,
    pub stats: Stats,
    pub delays: Option<Delays>,
    pub game: GameState,
    /// Each entity with its position, and the one that USE would act on.
    pub entities: Vec<(EntityId, Entity, Vec3)>,
    pub use_target: Option<EntityId>,
    pub use_mover: Option<MoverId>,
    pub use_progress: Option<f32>,
    /// What has happened since the last frame.
    pub events: Vec<Event>,
}

impl Frame {
    /// There is none while a match is being loaded.
    pub fn of(client: &mut Client, tuning: Tuning, now: Duration) -> Option<Self> {
        client.tune_assist(tuning);
        Some(Self {
            now,
            content: client.content()?.clone(),
            level: client.level()?.keep()?,
            player: client.player()?,
            team: client.team(),
            weapons: client.weapons().to_vec(),
            input: *client.input(),
            camera: client.camera(),
            others: client.players().collect(),
            scores: client.scores().to_vec(),
            standing: client.standing(),
            time_left: client.time_left(),
            grant: client.assist_grant(),
            tuning,
            aids: client.assist_aids(),
            stats: *client.stats(),
            delays: client.delays(),
            game: client.game_state()?.clone(),
            entities: client.entities().map(|shown| (shown.id, shown.entity.clone(), shown.position)).collect(),
            use_target: client.use_target().map(|shown| shown.id),
            use_mover: client.use_mover().map(|shown| shown.id),
            use_progress: client.use_progress(),
            events: std::iter::from_fn(|| client.poll_event()).collect(),
        })
    }

    /// The living team-mate whom the player watches while it is dead.
    pub fn followed_mate(&self) -> Option<&(PlayerId, ShownPose)> {
        self.others.iter().find(|(_, pose)| self.camera.is_none() && !pose.is_enemy_of(self.team))
    }

    pub fn name_of(&self, player: PlayerId) -> &str {
        self.scores.iter().find(|score| score.player == player).map_or("somebody", |score| &score.name)
    }

    pub fn weapon_name(&self, weapon: WeaponId) -> &str {
        self.content.weapon(weapon).map_or("", |weapon| weapon.name())
    }

    /// What is left, from 1 down to 0, of something that began at `since` and lasts `lasts_s`.
    pub fn left_of(&self, since: Duration, lasts_s: f32) -> f32 {
        (1.0 - self.now.saturating_sub(since).as_secs_f32() / lasts_s).max(0.0)
    }
}
