//! What a client has to tell its game.

use std::collections::VecDeque;
use std::time::Duration;

use boresight_shared::content::WeaponId;
use boresight_shared::frame::Chat;
use boresight_shared::game::Owner;
use boresight_shared::ids::{BodyPart, PlayerId};
use boresight_shared::math::{Angles, Vec3};
use boresight_shared::pose::ShownPose;

/// The most events that wait. A game that takes none loses the oldest.
const MAX_WAITING: usize = 1024;

/// Something to draw, play or show.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A match has been loaded.
    MatchBegan,
    /// The match is over, and the scores are final.
    MatchEnded,
    /// Warm-up ended, or a round began or ended.
    Phase(crate::Phase),
    /// The player came to life. [`Level::spawn_look`](crate::Level::spawn_look) says which way it should face.
    Spawned,
    /// The player's weapon fired, as predicted.
    Fired(FiredShot),
    /// The server's verdict on one of those shots.
    Judged(Box<JudgedShot>),
    /// The player hurt somebody.
    #[non_exhaustive]
    Dealt {
        /// Whom.
        victim: PlayerId,
        /// Where.
        part: BodyPart,
        /// How much.
        damage: u16,
    },
    /// The player was hurt.
    #[non_exhaustive]
    Hurt {
        /// Roughly the yaw that it came from.
        from_yaw_deg: f32,
        /// How much.
        damage: u16,
    },
    /// Somebody died.
    #[non_exhaustive]
    Killed {
        /// Who.
        victim: PlayerId,
        /// By whose hand and weapon. Nobody's, if the victim left the level or was crushed.
        by: Option<(PlayerId, WeaponId)>,
        /// Where the killing shot hit, if a shot killed.
        part: Option<BodyPart>,
    },
    /// Another player, whom the client knows of, fired.
    #[non_exhaustive]
    ShotSeen {
        /// Who.
        shooter: PlayerId,
        /// With what.
        weapon: WeaponId,
        /// From where.
        origin: Vec3,
        /// The unit direction, to a tenth of a degree.
        direction: Vec3,
    },
    /// Somebody out of sight fired.
    #[non_exhaustive]
    ShotHeard {
        /// Roughly the yaw that it came from.
        from_yaw_deg: f32,
        /// Whether it sounds near.
        near: bool,
    },
    /// Another player's running foot came down within the rules' earshot.
    #[non_exhaustive]
    Footstep {
        /// Whose, if the client knows of that player.
        player: Option<PlayerId>,
        /// Roughly the yaw that it came from.
        from_yaw_deg: f32,
        /// Whether it sounds near.
        near: bool,
    },
    /// A flash blinds the player for this long. [`Camera::blindness`](crate::Camera::blindness) follows it.
    Flashed(Duration),
    /// A rocket or a grenade is in sight. This comes 16 times a second while it is.
    #[non_exhaustive]
    Missile {
        /// Tells it from others.
        id: u8,
        /// What fired it.
        weapon: WeaponId,
        /// Where it is.
        position: Vec3,
        /// In metres a second.
        velocity: Vec3,
    },
    /// Something exploded here.
    Blast(Vec3),
    /// This weapon has new values, which [`Client::content`](crate::Client::content) now holds.
    WeaponChanged(WeaponId),
    /// The game mode has a line to show.
    Announcement(String),
    /// A player said something.
    Chat(Chat),
    /// A variable of the [`GameState`](crate::GameState) was set or taken away.
    #[non_exhaustive]
    VariableChanged {
        /// Whose.
        owner: Owner,
        /// Its name.
        name: String,
    },
}

/// A shot of the player's own, as the client predicts it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FiredShot {
    /// Counts the player's shots in the match.
    pub number: u32,
    /// The weapon.
    pub weapon: WeaponId,
    /// The eye.
    pub origin: Vec3,
    /// Where the gun pointed: the look with its recoil, before spread.
    pub aim: Angles,
    /// The first pellet's unit direction with its spread, if the rules share the spread seed.
    pub direction: Option<Vec3>,
}

/// A predicted shot, with the server's verdict.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct JudgedShot {
    /// The shot as it was predicted.
    pub shot: FiredShot,
    /// Each pellet's unit direction, with the spread that the server drew. Empty if the server never fired it.
    pub directions: Vec<Vec3>,
    /// The players as they were shown.
    pub shown: Vec<(PlayerId, ShownPose)>,
    /// The same players at the time that the server rewound to. They differ only if it clamped the view.
    pub rewound: Vec<(PlayerId, ShownPose)>,
    /// Whom the client's own ray hits.
    pub expected: Option<(PlayerId, BodyPart)>,
    /// Whom the server's ray hit.
    pub victim: Option<(PlayerId, BodyPart)>,
    /// How the two compare.
    pub agreement: Agreement,
}

/// How the client's own ray compares with the server's verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Agreement {
    /// Both name the same player and body part, or both miss.
    Agreed,
    /// They differ, or the server never fired the shot.
    Disagreed,
    /// The shooter or a named target died or respawned between the view and the shot.
    Died,
    /// The shot hit, through cover or smoke, a player whom culling had withheld.
    Withheld,
    /// The weapon fires no ray.
    Projectile,
}

#[derive(Debug, Default)]
pub(crate) struct Events(VecDeque<Event>);

impl Events {
    pub fn push(&mut self, event: Event) {
        if self.0.len() >= MAX_WAITING {
            self.0.pop_front();
        }
        self.0.push_back(event);
    }

    pub fn pop(&mut self) -> Option<Event> {
        self.0.pop_front()
    }
}
