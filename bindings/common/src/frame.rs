//! One frame of a game: its input goes in, and all that it draws is copied out.
//!
//! A session's thread moves the client on at any time. The copy keeps a frame's many reads at one moment.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use boresight_client::assist::Aids;
use boresight_client::{
    Angles, BodyPart, Buttons, Camera, Client, Content, Entity, EntityId, Error, Event, Hitbox, KeptLevel, LevelView,
    MoverId, PlayerId, Session, ShownPose, Surface, Vec3,
};

/// A game that takes no events loses the oldest.
const MAX_WAITING_EVENTS: usize = 1024;

/// What the player does in a frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Controls {
    /// How far the look has turned since the last frame.
    pub turn: Angles,
    /// Movement ahead, from −1 to 1.
    pub forward: f32,
    /// Movement to the right, from −1 to 1.
    pub right: f32,
    /// The buttons that are down.
    pub buttons: Buttons,
    /// The weapon slot that is wanted.
    pub slot: u8,
}

/// An entity as it is drawn.
#[derive(Clone, Debug)]
pub struct KeptEntity {
    /// It lasts as long as the entity.
    pub id: EntityId,
    /// What it is.
    pub entity: Entity,
    /// Where it is.
    pub position: Vec3,
}

/// What a ray meets first.
#[derive(Clone, Copy, Debug)]
pub struct TraceHit {
    /// Where.
    pub position: Vec3,
    /// Of the surface, or back along the ray from a player.
    pub normal: Vec3,
    /// From the ray's origin.
    pub distance_m: f32,
    /// The player, if it is one.
    pub victim: Option<(PlayerId, BodyPart)>,
    /// The mover, if it is one.
    pub mover: Option<MoverId>,
}

/// All that is drawn in a frame. A shot fired in that frame is judged against exactly this.
#[derive(Debug, Default)]
pub struct Frame {
    /// The rules, weapons and level, once a match has been loaded.
    pub content: Option<Arc<Content>>,
    /// The player, while it lives.
    pub camera: Option<Camera>,
    /// The look without recoil.
    pub look: Angles,
    /// The other players.
    pub players: Vec<(PlayerId, ShownPose)>,
    /// The game mode's entities.
    pub entities: Vec<KeptEntity>,
    /// The entity that USE would act on.
    pub use_entity: Option<EntityId>,
    /// The mover that USE would act on.
    pub use_mover: Option<MoverId>,
    /// How far a hold of USE has come.
    pub use_progress: Option<f32>,
    /// What aim assist gives to draw.
    pub aids: Aids,
    level: Option<KeptLevel>,
    next_look: Option<Angles>,
    events: VecDeque<Event>,
}

impl Frame {
    /// Gives the client its input at `now`, and copies what it shows then.
    pub fn play(&mut self, client: &mut Client, now: Duration, controls: Controls) {
        client.edit_input(now, |input| {
            input.look = self.next_look.take().unwrap_or(input.look) + controls.turn;
            input.forward = controls.forward;
            input.right = controls.right;
            input.buttons = controls.buttons;
            input.slot = controls.slot;
        });
        self.content = client.content().cloned();
        self.camera = client.camera();
        self.look = client.input().look;
        self.players.clear();
        self.players.extend(client.players());
        self.entities.clear();
        let entities = client.entities();
        self.entities.extend(entities.map(|it| KeptEntity {
            id: it.id,
            entity: it.entity.clone(),
            position: it.position,
        }));
        self.use_entity = client.use_target().map(|entity| entity.id);
        self.use_mover = client.use_mover().map(|mover| mover.id);
        self.use_progress = client.use_progress();
        self.aids = client.assist_aids();
        self.level = client.level().and_then(LevelView::keep);
        self.take_events(client);
    }

    /// Sets the look that the next frame turns from.
    pub fn set_look(&mut self, look: Angles) {
        self.next_look = Some(look);
    }

    /// The level with its movers and smoke.
    pub fn level(&self) -> Option<LevelView<'_>> {
        self.level.as_ref().map(KeptLevel::view).or_else(|| Some(self.content.as_ref()?.level().as_ref().into()))
    }

    /// The hitboxes of a player. One who is not shown has none.
    pub fn hitboxes(&self, player: PlayerId) -> impl Iterator<Item = Hitbox> + '_ {
        let pose = self.players.iter().find(|(id, _)| *id == player);
        let posed = self.content.as_ref().zip(pose);
        posed.into_iter().flat_map(|(content, (_, pose))| content.skeleton().hitboxes(pose))
    }

    /// The first wall, mover or player along `direction` that a bullet would meet.
    pub fn trace(&self, origin: Vec3, direction: Vec3, range_m: f32) -> Option<TraceHit> {
        let skeleton = self.content.as_ref()?.skeleton();
        let direction = Some(direction.normalized()).filter(|unit| unit.length() > 0.5 && origin.is_finite())?;
        let hit_at = |distance_m: f32| TraceHit {
            position: origin + direction * distance_m,
            normal: -direction,
            distance_m,
            victim: None,
            mover: None,
        };
        let wall = self.level()?.ray(origin, direction, range_m, Surface::meets_bullets);
        let wall = wall.map(|wall| TraceHit { normal: wall.normal, mover: wall.mover, ..hit_at(wall.distance_m) });
        let players = self.players.iter().filter_map(|(player, pose)| {
            let (distance_m, part) = skeleton.ray(pose, origin, direction, range_m)?;
            Some(TraceHit { victim: Some((*player, part)), ..hit_at(distance_m) })
        });
        players.chain(wall).min_by(|one, other| one.distance_m.total_cmp(&other.distance_m))
    }

    /// The way that a player who has just spawned should face.
    pub fn spawn_look(&self) -> Angles {
        let spawned = self.content.as_ref().zip(self.camera.as_ref());
        spawned.map_or(self.look, |(content, camera)| content.level().spawn_look(camera.body.feet))
    }

    /// The next thing that happened up to this frame.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    fn take_events(&mut self, client: &mut Client) {
        while let Some(event) = client.poll_event() {
            if self.events.len() == MAX_WAITING_EVENTS {
                self.events.pop_front();
            }
            self.events.push_back(event);
        }
    }

    /// Plays a frame of a session.
    ///
    /// # Errors
    /// Once the connection has ended, with the cause.
    pub fn play_session(&mut self, session: &Session, controls: Controls) -> Result<(), Error> {
        let played = session.frame(|client, now| self.play(client, now, controls));
        // The match's end and the last announcement come just before a server closes.
        played.inspect_err(|_| session.with(|connection| self.take_events(connection.client_mut())))
    }
}
