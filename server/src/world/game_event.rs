//! What the world tells the game mode.

use boresight_shared::content::WeaponId;
use boresight_shared::frame::{Chat, EntityHit, Event, Hit, Kill};
use boresight_shared::game::EntityId;
use boresight_shared::ids::PlayerId;
use boresight_shared::math::Vec3;
use boresight_shared::phase::Phase;

/// Something that a game mode may want to answer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum GameEvent {
    /// A player has entered the match. It has no body until the mode spawns it.
    Joined(PlayerId),
    /// A player is about to leave. It can still be read.
    Leaving(PlayerId),
    /// A player came to life.
    Spawned(PlayerId),
    /// A shot hurt a player.
    Hit(Hit),
    /// A player died.
    Killed(Kill),
    /// A living player came into the zone with this place in the level's list.
    EnteredZone(PlayerId, usize),
    /// A player walked out of that zone, or its life ended there.
    ExitedZone(PlayerId, usize),
    /// A player began to touch an entity.
    Touched(PlayerId, EntityId),
    /// A player's life ended, and the entity that it carried fell to the floor.
    Dropped(PlayerId, EntityId),
    /// A player pressed USE, on an entity if it was shown one within reach. `Effect::CancelUse` refuses.
    UseBegan(PlayerId, Option<EntityId>),
    /// A player has held USE on an entity for as long as that takes.
    Used(PlayerId, EntityId),
    /// A player let go of USE too soon, went out of reach, or died.
    UseStopped(PlayerId, EntityId),
    /// A player pressed the spare button with this place in `Buttons::SPARE`. The dead can too.
    Pressed(PlayerId, usize),
    /// A player let go of that button.
    Released(PlayerId, usize),
    /// A shot hit an entity.
    EntityHit(EntityHit),
    /// A projectile hit something, exploded or expired.
    #[non_exhaustive]
    ProjectileEnded {
        /// Who fired it.
        shooter: PlayerId,
        /// With what.
        weapon: WeaponId,
        /// Where it ended.
        position: Vec3,
    },
    /// A player sent a message: up to 200 printable characters.
    Message(PlayerId, String),
    /// The operator sent a message.
    AdminMessage(String),
    /// A player said something.
    Chat(Chat),
    /// A phase of deathmatch began.
    #[doc(hidden)]
    Phase(Phase),
}

impl GameEvent {
    /// What a mode is told of an event of the frame, if anything.
    pub(super) fn of(event: &Event) -> Option<Self> {
        Some(match *event {
            Event::Joined(ref entrant) => Self::Joined(entrant.player),
            Event::Spawned(player) => Self::Spawned(player),
            Event::Hit(hit) => Self::Hit(hit),
            Event::Kill(kill) => Self::Killed(kill),
            Event::EntityHit(hit) => Self::EntityHit(hit),
            Event::Message(player, ref text) => Self::Message(player, text.clone()),
            Event::AdminMessage(ref text) => Self::AdminMessage(text.clone()),
            Event::Chat(ref chat) => Self::Chat(chat.clone()),
            Event::Phase(phase) => Self::Phase(phase),
            _ => return None,
        })
    }
}
