//! What a snapshot tells beside poses: reliable events, which repeat until acknowledged, and unreliable events, which are sent once.

use super::bits::{BitReader, BitWriter};
use super::stream;
use crate::adjustment::Adjustment;
use crate::command::Look;
use crate::content::WeaponId;
use crate::ids::{BodyPart, PlayerId};
use crate::level::LevelChange;
use crate::math::Vec3;
use crate::pose::{dequantise, quantise};
use crate::spread::ShotSeed;

/// The longest that a reliable event or an unreliable event gets, in bits.
pub const MAX_BITS: usize = 416;
/// Of an adjustment or a change to the level.
const MAX_VALUE_BYTES: u32 = 36;

/// Something that a client must learn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReliableEvent {
    /// The server fired one of the client's shots.
    Fired(Verdict),
    /// One of the client's shots hurt somebody.
    Dealt {
        /// The low bits of the shot's number.
        shot: u8,
        /// Who was hurt.
        victim: PlayerId,
        /// Where.
        part: BodyPart,
        /// How much.
        damage: u16,
    },
    /// The client was hurt.
    Hurt {
        /// The direction that it came from, as a [`bearing`].
        bearing: u8,
        /// How much.
        damage: u16,
        /// The push on the view, in 16ths of a degree.
        push: [i8; 2],
    },
    /// Somebody died.
    Killed {
        /// Who.
        victim: PlayerId,
        /// By whose hand and weapon. Nobody's, if the victim left the level.
        by: Option<(PlayerId, WeaponId)>,
        /// Where the killing shot hit.
        part: Option<BodyPart>,
    },
    /// Somebody's life ended without a death: it left the match, or everybody starts afresh.
    LifeEnded(PlayerId),
    /// The server has changed the client's predicted state.
    Adjusted(Adjustment),
    /// A mover was cued, or smoke began or was cleared.
    LevelChanged(LevelChange),
}

/// The server's word on one shot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// The spread that it drew.
    pub spread: ShotSeed,
    /// The first pellet's victim, among the pellets whose rays hit.
    pub victim: Option<(PlayerId, BodyPart)>,
    /// Whether that pellet passed thin cover or smoke first.
    pub through_cover: bool,
    /// Whether the server moved the view time.
    pub clamped: bool,
    /// How far it rewound, in 256ths of a tick.
    pub rewind: u16,
}

/// Something to see or hear, which may be lost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UnreliableEvent {
    /// A player in the snapshot fired.
    Shot {
        /// Who.
        shooter: PlayerId,
        /// With what.
        weapon: WeaponId,
        /// Where to.
        aim: Look,
    },
    /// A player who is not in the snapshot fired within earshot.
    Gunfire {
        /// The direction, as a [`bearing`].
        bearing: u8,
        /// Whether it sounds near.
        near: bool,
    },
    /// A rocket or grenade is in sight.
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
    /// Another player's running foot came down within earshot.
    Footstep {
        /// Whose, if that player is in the snapshot.
        player: Option<PlayerId>,
        /// The direction, as a [`bearing`].
        bearing: u8,
        /// Whether it sounds near.
        near: bool,
    },
}

/// The direction of `offset` in 16ths of a turn to the left of −Z: about as well as a player can hear it.
pub fn bearing(offset: Vec3) -> u8 {
    (libm::roundf(crate::math::Angles::towards(offset).yaw / 22.5) as i32 & 15) as u8
}

/// The yaw of a [`bearing`].
pub fn bearing_deg(bearing: u8) -> f32 {
    crate::math::wrap_deg(f32::from(bearing) * 22.5)
}

impl ReliableEvent {
    pub(super) fn write(&self, bits: &mut BitWriter) {
        match *self {
            Self::Fired(Verdict { spread, victim, through_cover, clamped, rewind }) => {
                bits.put(0, 3);
                bits.put(spread.0, 32);
                bits.flag(victim.is_some());
                if let Some(victim) = victim {
                    write_victim(bits, victim);
                }
                bits.flag(through_cover);
                bits.flag(clamped);
                bits.put(rewind.into(), 16);
            }
            Self::Dealt { shot, victim, part, damage } => {
                bits.put(1, 3);
                bits.put(shot.into(), 8);
                write_victim(bits, (victim, part));
                bits.count(damage.into());
            }
            Self::Hurt { bearing, damage, push } => {
                bits.put(2, 3);
                bits.put(bearing.into(), 4);
                bits.count(damage.into());
                for part in push {
                    bits.signed(part.into(), 3);
                }
            }
            Self::Killed { victim, by, part } => {
                bits.put(3, 3);
                bits.put(victim.0.into(), 7);
                bits.flag(by.is_some());
                if let Some((killer, weapon)) = by {
                    bits.put(killer.0.into(), 7);
                    bits.count(weapon.0.into());
                }
                if bits.flag(part.is_some()) {
                    bits.put(part.map_or(0, |part| part as u32), 2);
                }
            }
            Self::LifeEnded(player) => {
                bits.put(4, 3);
                bits.put(player.0.into(), 7);
            }
            Self::Adjusted(adjustment) => {
                bits.put(5, 3);
                write_value(bits, &adjustment);
            }
            Self::LevelChanged(change) => {
                bits.put(6, 3);
                write_value(bits, &change);
            }
        }
    }

    pub(super) fn read(bits: &mut BitReader) -> Option<Self> {
        Some(match bits.take(3) {
            0 => Self::Fired(Verdict {
                spread: ShotSeed(bits.take(32)),
                victim: bits.flag().then(|| read_victim(bits)),
                through_cover: bits.flag(),
                clamped: bits.flag(),
                rewind: bits.take(16) as u16,
            }),
            1 => {
                let shot = bits.take(8) as u8;
                let (victim, part) = read_victim(bits);
                Self::Dealt { shot, victim, part, damage: read_damage(bits) }
            }
            2 => Self::Hurt {
                bearing: bits.take(4) as u8,
                damage: read_damage(bits),
                push: [(); 2].map(|()| bits.signed(3) as i8),
            },
            3 => Self::Killed {
                victim: read_player(bits),
                by: bits.flag().then(|| (read_player(bits), read_weapon(bits))),
                part: bits.flag().then(|| BodyPart::ALL[bits.take(2) as usize]),
            },
            4 => Self::LifeEnded(read_player(bits)),
            5 => Self::Adjusted(read_value(bits)?),
            6 => Self::LevelChanged(read_value(bits)?),
            _ => return None,
        })
    }
}

impl UnreliableEvent {
    pub(super) fn write(&self, bits: &mut BitWriter) {
        match *self {
            Self::Shot { shooter, weapon, aim } => {
                bits.put(0, 3);
                bits.put(shooter.0.into(), 7);
                bits.count(weapon.0.into());
                // A tracer needs no more than a tenth of a degree.
                for part in [aim.yaw, aim.pitch] {
                    bits.put((part >> 4) as u32, 12);
                }
            }
            Self::Gunfire { bearing, near } => {
                bits.put(1, 3);
                bits.put(bearing.into(), 4);
                bits.flag(near);
            }
            Self::Missile { id, weapon, position, velocity } => {
                bits.put(2, 3);
                bits.put(id.into(), 8);
                bits.count(weapon.0.into());
                write_point(bits, position);
                write_point(bits, velocity);
            }
            Self::Blast(position) => {
                bits.put(3, 3);
                write_point(bits, position);
            }
            Self::Footstep { player, bearing, near } => {
                bits.put(4, 3);
                if bits.flag(player.is_some()) {
                    bits.put(player.unwrap_or_default().0.into(), 7);
                }
                bits.put(bearing.into(), 4);
                bits.flag(near);
            }
        }
    }

    pub(super) fn read(bits: &mut BitReader) -> Self {
        let angle = |bits: &mut BitReader| (bits.take(12) << 4) as i16;
        match bits.take(3) {
            0 => Self::Shot {
                shooter: read_player(bits),
                weapon: read_weapon(bits),
                aim: Look { yaw: angle(bits), pitch: angle(bits) },
            },
            1 => Self::Gunfire { bearing: bits.take(4) as u8, near: bits.flag() },
            2 => Self::Missile {
                id: bits.take(8) as u8,
                weapon: read_weapon(bits),
                position: read_point(bits),
                velocity: read_point(bits),
            },
            3 => Self::Blast(read_point(bits)),
            _ => Self::Footstep {
                player: bits.flag().then(|| read_player(bits)),
                bearing: bits.take(4) as u8,
                near: bits.flag(),
            },
        }
    }
}

fn write_value(bits: &mut BitWriter, value: &impl serde::Serialize) {
    let bytes = stream::encode(value);
    bits.count(bytes.len() as u32);
    for byte in bytes {
        bits.put(byte.into(), 8);
    }
}

fn read_value<T: serde::de::DeserializeOwned>(bits: &mut BitReader) -> Option<T> {
    let bytes: Vec<u8> = (0..bits.count(MAX_VALUE_BYTES)).map(|_| bits.take(8) as u8).collect();
    stream::decode(&bytes).ok()
}

fn write_victim(bits: &mut BitWriter, (player, part): (PlayerId, BodyPart)) {
    bits.put(player.0.into(), 7);
    bits.put(part as u32, 2);
}

fn read_victim(bits: &mut BitReader) -> (PlayerId, BodyPart) {
    (read_player(bits), BodyPart::ALL[bits.take(2) as usize])
}

fn read_player(bits: &mut BitReader) -> PlayerId {
    PlayerId(bits.take(7) as u8)
}

fn read_weapon(bits: &mut BitReader) -> WeaponId {
    WeaponId(bits.count(u8::MAX.into()) as u8)
}

fn read_damage(bits: &mut BitReader) -> u16 {
    bits.count(u16::MAX.into()) as u16
}

fn write_point(bits: &mut BitWriter, point: Vec3) {
    for part in quantise(point) {
        bits.signed(part.clamp(-(1 << 22), 1 << 22), 12);
    }
}

fn read_point(bits: &mut BitReader) -> Vec3 {
    dequantise([(); 3].map(|()| bits.signed(12)))
}
