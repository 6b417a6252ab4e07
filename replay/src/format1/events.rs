//! The events as format 1 stores them: in the order of the variants and fields here.

use serde::Deserialize;

use super::values::{Code, List, Slot, StoredAngles, StoredView};
use crate::limits::{MAX_KIT_WEAPONS, MAX_PELLETS};
use crate::{
    BodyPart, Device, Entrant, Event, Hindrance, Hit, Kill, Look, Moment, Pellet, Phase, Press, Reason, Refusal, Shot,
    Side, Team, Tick, WeaponId,
};

#[derive(Deserialize)]
pub enum StoredEvent {
    Joined(Box<StoredEntrant>),
    Left(Slot),
    Spawned(Slot),
    Shot(Box<StoredShot>),
    Hit(StoredHit),
    Kill { victim: Slot, by: Option<(Slot, u8)> },
    Blast([f32; 3]),
    Refusal(Box<StoredRefusal>),
    WeaponChanged(u8, String),
    Phase(StoredPhase),
    Hindered(Slot, Code<Hindrance>),
}

#[derive(Deserialize)]
pub struct StoredEntrant {
    player: Slot,
    serial: u32,
    identity: String,
    name: String,
    team: Option<Code<Team>>,
    device: Code<Device>,
    kit: List<u8, MAX_KIT_WEAPONS>,
}

#[derive(Deserialize)]
pub struct StoredShot {
    shooter: Slot,
    number: u32,
    weapon: u8,
    moment: i64,
    view: StoredView,
    origin: [f32; 3],
    look: StoredAngles,
    pattern: StoredAngles,
    random: StoredAngles,
    flinch: StoredAngles,
    assist: StoredAngles,
    random_kick: StoredAngles,
    cone_deg: f32,
    spread_seed: u32,
    ray_range_m: Option<f32>,
    thin_faces: u8,
    pellets: List<StoredPellet, MAX_PELLETS>,
}

#[derive(Deserialize)]
struct StoredPellet {
    direction: [f32; 3],
    distance_m: f32,
    faces_passed: u8,
    victim: Option<(Slot, Code<BodyPart>)>,
}

#[derive(Deserialize)]
pub struct StoredHit {
    shooter: Slot,
    shot: u32,
    weapon: u8,
    victim: Slot,
    part: Code<BodyPart>,
    damage: u16,
    push: [i8; 2],
    source: [f32; 3],
}

#[derive(Deserialize)]
pub struct StoredRefusal {
    player: Slot,
    reason: Code<Reason>,
    count: u16,
    off_by_us: u32,
    press: Option<StoredPress>,
}

#[derive(Deserialize)]
struct StoredPress {
    tick: u64,
    fraction: u8,
    yaw: i16,
    pitch: i16,
    view: StoredView,
}

#[derive(Deserialize)]
pub enum StoredPhase {
    Warmup,
    Play,
    Round(u16),
    RoundOver(u16, Option<StoredSide>),
}

#[derive(Deserialize)]
pub enum StoredSide {
    Player(Slot),
    Team(Code<Team>),
}

impl From<StoredEvent> for Event {
    fn from(stored: StoredEvent) -> Self {
        match stored {
            StoredEvent::Joined(entrant) => Self::Joined((*entrant).into()),
            StoredEvent::Left(player) => Self::Left(player.0),
            StoredEvent::Spawned(player) => Self::Spawned(player.0),
            StoredEvent::Shot(shot) => Self::Shot((*shot).into()),
            StoredEvent::Hit(hit) => Self::Hit(hit.into()),
            StoredEvent::Kill { victim, by } => {
                Self::Kill(Kill::new(victim.0, by.map(|(killer, weapon)| (killer.0, WeaponId(weapon))), None))
            }
            StoredEvent::Blast(centre) => Self::Blast(centre.into()),
            StoredEvent::Refusal(refusal) => Self::Refusal((*refusal).into()),
            StoredEvent::WeaponChanged(weapon, text) => Self::WeaponChanged(WeaponId(weapon), text),
            StoredEvent::Phase(phase) => Self::Phase(phase.into()),
            StoredEvent::Hindered(player, hindrance) => Self::Hindered(player.0, hindrance.0),
        }
    }
}

impl From<StoredEntrant> for Entrant {
    fn from(stored: StoredEntrant) -> Self {
        let mut entrant = Self::default();
        entrant.player = stored.player.0;
        entrant.serial = stored.serial;
        entrant.identity = stored.identity;
        entrant.name = stored.name;
        entrant.team = stored.team.map(|team| team.0);
        entrant.device = stored.device.0;
        entrant.kit = stored.kit.0.into_iter().map(WeaponId).collect();
        entrant
    }
}

impl From<StoredShot> for Shot {
    fn from(stored: StoredShot) -> Self {
        let mut shot = Self::default();
        shot.shooter = stored.shooter.0;
        shot.number = stored.number;
        shot.weapon = WeaponId(stored.weapon);
        shot.moment = Moment(stored.moment);
        shot.view = stored.view.into();
        shot.origin = stored.origin.into();
        shot.look = stored.look.into();
        shot.pattern = stored.pattern.into();
        shot.random = stored.random.into();
        shot.flinch = stored.flinch.into();
        shot.assist = stored.assist.into();
        shot.random_kick = stored.random_kick.into();
        shot.cone_deg = stored.cone_deg;
        shot.spread_seed = stored.spread_seed;
        shot.ray_range_m = stored.ray_range_m;
        shot.thin_faces = stored.thin_faces;
        shot.pellets = stored.pellets.0.into_iter().map(Pellet::from).collect();
        shot
    }
}

impl From<StoredPellet> for Pellet {
    fn from(stored: StoredPellet) -> Self {
        let mut pellet = Self::default();
        pellet.direction = stored.direction.into();
        pellet.distance_m = stored.distance_m;
        pellet.faces_passed = stored.faces_passed;
        pellet.victim = stored.victim.map(|(victim, part)| (victim.0, part.0));
        pellet
    }
}

impl From<StoredHit> for Hit {
    fn from(stored: StoredHit) -> Self {
        let mut hit = Self::new(stored.shooter.0, stored.shot, WeaponId(stored.weapon), stored.victim.0, stored.part.0);
        hit.damage = stored.damage;
        hit.push = stored.push;
        hit.source = stored.source.into();
        hit
    }
}

impl From<StoredRefusal> for Refusal {
    fn from(stored: StoredRefusal) -> Self {
        let press = stored.press.map(|StoredPress { tick, fraction, yaw, pitch, view }| {
            (Tick(tick), Press { fraction, look: Look { yaw, pitch }, view: view.into() })
        });
        let mut refusal = Self::once(stored.player.0, stored.reason.0, stored.off_by_us, press);
        refusal.count = stored.count;
        refusal
    }
}

impl From<StoredPhase> for Phase {
    fn from(stored: StoredPhase) -> Self {
        let side = |stored| match stored {
            StoredSide::Player(player) => Side::Player(player.0),
            StoredSide::Team(team) => Side::Team(team.0),
        };
        match stored {
            StoredPhase::Warmup => Self::Warmup,
            StoredPhase::Play => Self::Play,
            StoredPhase::Round(number) => Self::Round(number),
            StoredPhase::RoundOver(number, winner) => Self::RoundOver(number, winner.map(side)),
        }
    }
}
