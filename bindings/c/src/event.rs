//! What a client has to tell its game.

use boresight_bindings::Frame;
use boresight_client::{Event, FiredShot, JudgedShot, Vec3};

use crate::client::{BoresightClient, on_client};
use crate::convert::{BORESIGHT_NONE, player_number, weapon_number};
use crate::enums::{BoresightAgreement, BoresightBodyPart, BoresightEventKind, BoresightResult};
use crate::math::{BoresightAngles, BoresightVec3};
use crate::memory::{self, Growable};
use crate::mode::BoresightOwner;
use crate::result::Failure;
use crate::text::{BoresightText, c_text};

/// Something to draw, play or show. Its `kind` says which fields are set. The others are 0, or `BORESIGHT_NONE`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightEvent {
    /// The `sizeof` this struct.
    pub size: u32,
    /// What happened. Skip a kind that you do not know.
    pub kind: BoresightEventKind,
    /// The victim, the shooter or the speaker.
    pub player: i32,
    /// Who killed.
    pub killer: i32,
    /// The weapon.
    pub weapon: i32,
    /// The part that was hit.
    pub part: BoresightBodyPart,
    /// The damage.
    pub damage: u32,
    /// Counts the player's shots, or tells one missile from another.
    pub number: u32,
    /// Where it is, or where it came from.
    pub position: BoresightVec3,
    /// A shot's unit direction.
    pub direction: BoresightVec3,
    /// A missile's velocity.
    pub velocity: BoresightVec3,
    /// The way to face, for `boresight_client_set_look`.
    pub look: BoresightAngles,
    /// Roughly the yaw that it came from.
    pub from_yaw_deg: f32,
    /// How long it lasts.
    pub duration_s: f32,
    /// How the client's own ray compares with the server's.
    pub agreement: BoresightAgreement,
    /// Whose variable it is.
    pub owner: BoresightOwner,
    /// How many pellets the server fired.
    pub pellet_count: u32,
    /// The X, Y and Z of each one's unit direction, with the server's spread.
    pub pellets: [f32; 96],
    /// Whether it sounds near.
    pub is_near: bool,
    /// Whether only the speaker's team was told.
    pub is_for_team: bool,
    /// A line, or a variable's name.
    pub text: BoresightText,
}

unsafe impl Growable for BoresightEvent {}

fn plain(kind: BoresightEventKind) -> BoresightEvent {
    BoresightEvent {
        kind,
        player: BORESIGHT_NONE,
        killer: BORESIGHT_NONE,
        weapon: BORESIGHT_NONE,
        ..Growable::zeroed()
    }
}

fn fired(shot: FiredShot) -> BoresightEvent {
    BoresightEvent {
        number: shot.number,
        weapon: weapon_number(Some(shot.weapon)),
        position: shot.origin.into(),
        direction: shot.direction.unwrap_or_else(|| shot.aim.direction()).into(),
        ..plain(BoresightEventKind::Fired)
    }
}

fn judged(verdict: &JudgedShot) -> BoresightEvent {
    let mut event = BoresightEvent {
        kind: BoresightEventKind::Judged,
        agreement: verdict.agreement.into(),
        player: player_number(verdict.victim.map(|(player, _)| player)),
        part: verdict.victim.map(|(_, part)| part).into(),
        ..fired(verdict.shot)
    };
    for (pellet, &direction) in event.pellets.chunks_exact_mut(3).zip(&verdict.directions) {
        pellet.copy_from_slice(&Vec3::to_array(direction));
        event.pellet_count += 1;
    }
    event
}

/// An event that the header has no kind for gives `None`.
fn event_of(event: Event, frame: &Frame) -> Option<BoresightEvent> {
    use BoresightEventKind as Kind;
    Some(match event {
        Event::MatchBegan => plain(Kind::MatchBegan),
        Event::MatchEnded => plain(Kind::MatchEnded),
        Event::Phase(_) => plain(Kind::Phase),
        Event::Spawned => BoresightEvent { look: frame.spawn_look().into(), ..plain(Kind::Spawned) },
        Event::Fired(shot) => fired(shot),
        Event::Judged(verdict) => judged(&verdict),
        Event::Dealt { victim, part, damage, .. } => BoresightEvent {
            player: player_number(Some(victim)),
            part: Some(part).into(),
            damage: damage.into(),
            ..plain(Kind::Dealt)
        },
        Event::Hurt { from_yaw_deg, damage, .. } => {
            BoresightEvent { from_yaw_deg, damage: damage.into(), ..plain(Kind::Hurt) }
        }
        Event::Killed { victim, by, part, .. } => BoresightEvent {
            player: player_number(Some(victim)),
            killer: player_number(by.map(|(killer, _)| killer)),
            weapon: weapon_number(by.map(|(_, weapon)| weapon)),
            part: part.into(),
            ..plain(Kind::Killed)
        },
        Event::ShotSeen { shooter, weapon, origin, direction, .. } => BoresightEvent {
            player: player_number(Some(shooter)),
            weapon: weapon_number(Some(weapon)),
            position: origin.into(),
            direction: direction.into(),
            ..plain(Kind::ShotSeen)
        },
        Event::ShotHeard { from_yaw_deg, near, .. } => {
            BoresightEvent { from_yaw_deg, is_near: near, ..plain(Kind::ShotHeard) }
        }
        Event::Footstep { player, from_yaw_deg, near, .. } => {
            BoresightEvent { player: player_number(player), from_yaw_deg, is_near: near, ..plain(Kind::Footstep) }
        }
        Event::Flashed(duration) => BoresightEvent { duration_s: duration.as_secs_f32(), ..plain(Kind::Flashed) },
        Event::Missile { id, weapon, position, velocity, .. } => BoresightEvent {
            number: id.into(),
            weapon: weapon_number(Some(weapon)),
            position: position.into(),
            velocity: velocity.into(),
            ..plain(Kind::Missile)
        },
        Event::Blast(position) => BoresightEvent { position: position.into(), ..plain(Kind::Blast) },
        Event::WeaponChanged(weapon) => {
            BoresightEvent { weapon: weapon_number(Some(weapon)), ..plain(Kind::WeaponChanged) }
        }
        Event::Announcement(text) => BoresightEvent { text: c_text(&text), ..plain(Kind::Announcement) },
        Event::Chat(chat) => BoresightEvent {
            player: player_number(Some(chat.speaker)),
            is_for_team: chat.is_for_team,
            text: c_text(&chat.text),
            ..plain(Kind::Chat)
        },
        Event::VariableChanged { owner, name, .. } => {
            BoresightEvent { owner: owner.into(), text: c_text(&name), ..plain(Kind::VariableChanged) }
        }
        _ => return None,
    })
}

/// Takes the next event up to the last update. Call it until it is empty. Beyond 1,024 that wait, the oldest are lost.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_poll_event(
    client: *mut BoresightClient,
    event: *mut BoresightEvent,
) -> BoresightResult {
    let next = |client: &mut BoresightClient| loop {
        let event = client.frame.poll_event().ok_or(Failure::EMPTY)?;
        if let Some(event) = event_of(event, &client.frame) {
            return Ok(event);
        }
    };
    unsafe { on_client(client, |client| memory::write("event", event, || next(client))) }
}
