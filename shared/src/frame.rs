//! What happened in one tick: the world puts a [`Frame`] out, and snapshots and replays are made from it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::command::{Command, Press};
use crate::content::WeaponId;
use crate::game::{AppliedEffect, EntityId};
use crate::ids::{BodyPart, Device, PlayerId, PlayerSet, Team};
use crate::level::{LevelChange, MoverId};
use crate::math::{Angles, Vec3};
use crate::phase::Phase;
use crate::pose::Poses;
use crate::time::{Moment, Tick, ViewTime};
use crate::weapon_state::Hindrance;

/// One tick of a match.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// The tick.
    pub tick: Tick,
    /// The command that was applied for each player in the match, in slot order.
    pub commands: Vec<Applied>,
    /// What happened, in order.
    pub events: Vec<Event>,
    /// The living players at the end of the tick.
    pub poses: Poses,
    /// Each client's link, in slot order.
    pub links: Vec<Link>,
    /// The low bits of the hash of all state up to here.
    pub state_hash: u32,
}

/// The command that was applied for a player, after the server's checks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Applied {
    /// The player.
    pub player: PlayerId,
    /// The command.
    pub command: Command,
    /// Whether none came in time, so that this one is the server's guess.
    pub guessed: bool,
}

impl Applied {
    #[doc(hidden)]
    pub fn new(player: PlayerId, command: Command, guessed: bool) -> Self {
        Self { player, command, guessed }
    }
}

/// The state of one client's link. Its figures are renewed a few times a second.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// The player.
    pub player: PlayerId,
    /// The players in the latest snapshot that was sent to it.
    pub sent: PlayerSet,
    /// The smoothed time from a snapshot to its acknowledgement.
    pub rtt_ms: u16,
    /// The mean deviation of that time.
    pub jitter_ms: u16,
    /// The share of its packets that was lost of late.
    pub loss_percent: u8,
    /// How many ticks ahead of the match its newest command is.
    pub lead_ticks: i16,
}

/// Something that happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Event {
    /// A player entered the match.
    Joined(Entrant),
    /// A player left.
    Left(PlayerId),
    /// A player came to life.
    Spawned(PlayerId),
    /// A weapon fired.
    Shot(Shot),
    /// A shot hurt a player.
    Hit(Hit),
    /// A player died.
    Kill(Kill),
    /// Something exploded here.
    Blast(Vec3),
    /// The server refused or changed what a client sent.
    Refusal(Refusal),
    /// A weapon has these values, as TOML, from this tick on. It keeps its name.
    WeaponChanged(WeaponId, String),
    /// Warm-up ended, or a round began or ended.
    Phase(Phase),
    /// A living player pressed the trigger, and its gun did not fire in this tick. It may still, if it is ready soon.
    Hindered(PlayerId, Hindrance),
    /// The server stood still for this long before this tick. The match's clock leaves that time out.
    Stalled(Duration),
    /// The slot of a player who has just left is held, since it may reconnect. Its [`Event::Joined`] ends that.
    SlotHeld(PlayerId),
    /// The player for whom a slot was held has not come back.
    SlotReleased(PlayerId),
    /// The game mode did something. Deathmatch records no effects, since its rules say all that it does.
    Effect(Box<AppliedEffect>),
    /// A shot hit an entity.
    EntityHit(EntityHit),
    /// A player sent the game mode a message.
    Message(PlayerId, String),
    /// The operator sent the game mode a message.
    AdminMessage(String),
    /// A player said something.
    Chat(Chat),
    /// A mover was cued, or smoke began or was cleared. A [`LevelHistory`](crate::level::LevelHistory) takes these.
    LevelChanged(LevelChange),
    /// A flash blinded a player for this long.
    Flashed(PlayerId, Duration),
    /// A mover left a player no room, and took this much health.
    Crushed(PlayerId, MoverId, u16),
    /// Somebody reported a player to the operator.
    Reported(Report),
}

/// A report of a player. No client and no game mode is told of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The player who made it, unless it came through the admin API.
    pub reporter: Option<PlayerId>,
    /// The identity of the player whom it is about.
    pub accused: String,
    /// Up to 200 printable characters.
    pub reason: String,
}

impl Report {
    #[doc(hidden)]
    pub fn new(reporter: Option<PlayerId>, accused: String, reason: String) -> Self {
        Self { reporter, accused, reason }
    }
}

/// A shot hit an entity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EntityHit {
    /// Who fired.
    pub shooter: PlayerId,
    /// The number of the shot.
    pub shot: u32,
    /// With what.
    pub weapon: WeaponId,
    /// What was hit.
    pub entity: EntityId,
    /// What the weapon would have dealt to a torso there.
    pub damage: f32,
}

impl EntityHit {
    #[doc(hidden)]
    pub fn new(shooter: PlayerId, shot: u32, weapon: WeaponId, entity: EntityId, damage: f32) -> Self {
        Self { shooter, shot, weapon, entity, damage }
    }
}

/// A line of text chat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Chat {
    /// Who said it.
    pub speaker: PlayerId,
    /// Whether only the speaker's team was told.
    pub is_for_team: bool,
    /// Up to 200 printable characters.
    pub text: String,
}

impl Chat {
    #[doc(hidden)]
    pub fn new(speaker: PlayerId, is_for_team: bool, text: String) -> Self {
        Self { speaker, is_for_team, text }
    }
}

/// A player who enters a match.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entrant {
    /// Its slot.
    pub player: PlayerId,
    /// Counts the match's entrants. Its seeds are derived from this.
    pub serial: u32,
    /// Who it is, from match to match. Names are not unique.
    pub identity: String,
    /// The name that is shown.
    pub name: String,
    /// Its team.
    pub team: Option<Team>,
    /// What it says it aims with.
    pub device: Device,
    /// Its weapons.
    pub kit: Vec<WeaponId>,
}

/// A shot. It left along `look + pattern + random + flinch + assist`, and each pellet has its spread on top.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shot {
    /// Who fired.
    pub shooter: PlayerId,
    /// Counts the shooter's shots.
    pub number: u32,
    /// With what.
    pub weapon: WeaponId,
    /// When.
    pub moment: Moment,
    /// The poses that it was judged against.
    pub view: ViewTime,
    /// The eye.
    pub origin: Vec3,
    /// The raw look.
    pub look: Angles,
    /// The recoil that a practised player could know.
    pub pattern: Angles,
    /// The rest of the recoil.
    pub random: Angles,
    /// The push of hits taken.
    pub flinch: Angles,
    /// What granted aim assist added.
    pub assist: Angles,
    /// How far its own kick went, 30 ms later, beyond what other draws would give. It does not move this shot.
    pub random_kick: Angles,
    /// The angle from the middle of the spread cone to its edge.
    pub cone_deg: f32,
    /// The draw that the pellets' spread comes from.
    pub spread_seed: u32,
    /// How far its rays reach, or `None` if it is all projectile.
    pub ray_range_m: Option<f32>,
    /// How many thin faces it can pass.
    pub thin_faces: u8,
    /// One entry, or more for a shotgun.
    pub pellets: Vec<Pellet>,
}

impl Shot {
    /// Where the gun pointed, before spread.
    pub fn aim(&self) -> Angles {
        self.look + self.pattern + self.random + self.flinch + self.assist
    }
}

/// One pellet of a shot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pellet {
    /// Its unit direction.
    pub direction: Vec3,
    /// How far its ray came. Zero if it has none.
    pub distance_m: f32,
    /// How many thin faces its ray passed.
    pub faces_passed: u8,
    /// Whom its ray hit. What a projectile hits comes as a later [`Hit`].
    pub victim: Option<(PlayerId, BodyPart)>,
}

/// A shot hurt a player.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hit {
    /// Who fired.
    pub shooter: PlayerId,
    /// The number of the shot.
    pub shot: u32,
    /// With what.
    pub weapon: WeaponId,
    /// Who was hurt.
    pub victim: PlayerId,
    /// Where. A blast counts as the torso.
    pub part: BodyPart,
    /// The health that the shot takes from someone who has enough.
    pub damage: u16,
    /// The push on the victim's view, in 16ths of a degree of yaw and pitch.
    pub push: [i8; 2],
    /// Where it came from.
    pub source: Vec3,
}

impl Hit {
    /// A hit that does nothing yet.
    #[doc(hidden)]
    pub fn new(shooter: PlayerId, shot: u32, weapon: WeaponId, victim: PlayerId, part: BodyPart) -> Self {
        Self { shooter, shot, weapon, victim, part, damage: 0, push: [0; 2], source: Vec3::ZERO }
    }
}

/// A player died.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Kill {
    /// Who.
    pub victim: PlayerId,
    /// By whose hand and weapon. Nobody's, if the victim left the level or was crushed.
    ///
    /// A wounded player who leaves the match dies too, and the last enemy who hit it gets the kill.
    pub by: Option<(PlayerId, WeaponId)>,
    /// Where the killing shot hit, if a shot killed. A blast counts as the torso.
    pub part: Option<BodyPart>,
}

impl Kill {
    #[doc(hidden)]
    pub fn new(victim: PlayerId, by: Option<(PlayerId, WeaponId)>, part: Option<BodyPart>) -> Self {
        Self { victim, by, part }
    }
}

/// The server refused or changed what a client sent, once or more in this tick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Refusal {
    /// The client's slot. It need not have joined yet.
    pub player: PlayerId,
    /// Why.
    pub reason: Reason,
    /// How often.
    pub count: u16,
    /// The most by which a time was off, where the reason is one of time.
    pub off_by_us: u32,
    /// The trigger press that it concerns, as the client sent it, with its tick.
    pub press: Option<(Tick, Press)>,
}

impl Refusal {
    #[doc(hidden)]
    pub fn once(player: PlayerId, reason: Reason, off_by_us: u32, press: Option<(Tick, Press)>) -> Self {
        Self { player, reason, count: 1, off_by_us, press }
    }
}

/// Why the server refused or changed something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Reason {
    /// A datagram could not be read.
    Malformed,
    /// A datagram came before the client had said that it was ready.
    NotReady,
    /// More datagrams came in one tick than any backlog explains.
    Flood,
    /// A command came after its tick.
    Late,
    /// A command was for a tick too far ahead.
    Early,
    /// A field had a value that no client makes. It was clamped.
    BadField,
    /// An acknowledgement named a snapshot that was never sent.
    UnsentAck,
    /// An acknowledgement named a snapshot that the server has forgotten.
    StaleAck,
    /// A view lay before the one that came before it.
    ViewBackwards,
    /// A view did not blend neighbours among the acknowledged snapshots.
    ViewUnseen,
    /// A view was older than the link explains.
    ViewTooOld,
    /// A view was older than the cap on rewinding.
    ViewOverCap,
}

impl Reason {
    /// Every reason.
    pub const ALL: &[Self] = &[
        Self::Malformed,
        Self::NotReady,
        Self::Flood,
        Self::Late,
        Self::Early,
        Self::BadField,
        Self::UnsentAck,
        Self::StaleAck,
        Self::ViewBackwards,
        Self::ViewUnseen,
        Self::ViewTooOld,
        Self::ViewOverCap,
    ];

    /// The name in reports and metrics.
    pub fn name(self) -> &'static str {
        match self {
            Self::Malformed => "malformed",
            Self::NotReady => "not_ready",
            Self::Flood => "flood",
            Self::Late => "late",
            Self::Early => "early",
            Self::BadField => "bad_field",
            Self::UnsentAck => "unsent_ack",
            Self::StaleAck => "stale_ack",
            Self::ViewBackwards => "view_backwards",
            Self::ViewUnseen => "view_unseen",
            Self::ViewTooOld => "view_too_old",
            Self::ViewOverCap => "view_over_cap",
        }
    }

    /// Whether the server moved a view for this reason.
    pub fn moves_view(self) -> bool {
        matches!(self, Self::ViewBackwards | Self::ViewUnseen | Self::ViewTooOld | Self::ViewOverCap)
    }
}
