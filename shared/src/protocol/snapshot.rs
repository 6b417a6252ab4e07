//! The datagram that a server sends each tick: the client's own state, news, and the other players.
//!
//! A snapshot never outgrows a datagram: reliable events that do not fit wait, and unreliable events and players are left out.

use super::bits::{BitReader, BitWriter};
use super::commands::ClockEpoch;
use super::events::{self, ReliableEvent, UnreliableEvent};
use super::pose_code::{BaselineAge, PoseCode};
use super::{MAX_DATAGRAM_BYTES, Malformed, stream};
use crate::ids::{MAX_PLAYERS, PlayerId, PlayerSet};
use crate::player::PlayerState;
use crate::pose::Poses;
use crate::time::{Tick, TickRate};

/// The oldest baseline, in ticks. A client keeps its snapshots longer than this.
pub const MAX_BASELINE_AGE: u64 = 100;
const MAX_STATE_BYTES: u32 = 560;
/// Reliable events stop here, to leave room for the players.
const RELIABLE_EVENTS_END_BITS: usize = 700 * 8;
const MAX_BITS: usize = MAX_DATAGRAM_BYTES * 8;

/// The first part of a snapshot.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Head {
    /// The tick whose end it shows.
    pub tick: Tick,
    /// The snapshot that its poses are coded against.
    pub baseline: Option<Tick>,
    /// The client's own player, while it lives.
    pub own: Option<Own>,
    /// How the client's commands are arriving.
    pub timing: Option<Timing>,
}

/// The client's own player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Own {
    /// Its health.
    pub health: u16,
    /// The low bits of its state's digest, by which the client checks its prediction.
    pub check: u16,
    /// Its whole state, when the client cannot have predicted it or asks for it.
    pub state: Option<PlayerState>,
}

/// How a client's commands are arriving. The client steers its clock by this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    /// Of the commands that came since the last report, the one with the least time to spare.
    pub tightest: Option<Margin>,
    /// How many of its commands have been applied, modulo 65,536.
    pub applied: u16,
    /// For how many ticks since the first of those none came in time, modulo 65,536.
    pub missed: u16,
    /// Whether any of its packets were lost of late.
    pub lossy: bool,
}

/// How early one command came.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Margin {
    /// The command's tick.
    pub command: Tick,
    /// The epoch of the packet that brought it.
    pub epoch: ClockEpoch,
    /// The time that it had to spare, in 32nds of a tick. It is negative if the command was late.
    pub spare: i32,
}

/// Writes a snapshot, part by part in the order of the methods.
#[derive(Debug, Default)]
pub struct SnapshotWriter {
    bits: BitWriter,
    tick: Tick,
}

impl SnapshotWriter {
    /// Begins a snapshot.
    pub fn head(&mut self, head: &Head) {
        let bits = &mut self.bits;
        bits.clear();
        self.tick = head.tick;
        bits.put(head.tick.0 as u32, 16);
        bits.count(head.baseline.map_or(0, |baseline| head.tick.since(baseline) as u32));
        bits.flag(head.own.is_some());
        if let Some(own) = &head.own {
            bits.count(own.health.into());
            bits.put(own.check.into(), 16);
            let state = own.state.as_ref().map(stream::encode).unwrap_or_default();
            bits.count(state.len() as u32);
            for byte in state {
                bits.put(byte.into(), 8);
            }
        }
        bits.flag(head.timing.is_some());
        if let Some(timing) = head.timing {
            bits.flag(timing.tightest.is_some());
            if let Some(margin) = timing.tightest {
                bits.signed(margin.command.since(head.tick) as i32, 2);
                margin.epoch.write(bits);
                bits.signed(margin.spare, 6);
            }
            bits.put(timing.applied.into(), 16);
            bits.count(timing.missed.into());
            bits.flag(timing.lossy);
        }
    }

    /// Writes as many reliable events as fit, and returns how many. `first` is the number of the first.
    pub fn reliable_events<'a>(
        &mut self,
        first: u16,
        reliable_events: impl ExactSizeIterator<Item = &'a (Tick, ReliableEvent)>,
    ) -> usize {
        let waiting = reliable_events.len();
        let mut written = 0;
        for (tick, event) in reliable_events {
            if self.bits.bit_count() + events::MAX_BITS > RELIABLE_EVENTS_END_BITS {
                break;
            }
            self.bits.flag(true);
            if written == 0 {
                self.bits.put(first.into(), 16);
            }
            self.bits.count(self.tick.since(*tick) as u32);
            event.write(&mut self.bits);
            written += 1;
        }
        self.bits.flag(false);
        self.bits.flag(written < waiting);
        written
    }

    /// Writes as many of `wanted` as fit, those in the baseline first, and returns them. `code` codes a player
    /// against the baseline if it is `known` there.
    pub fn poses(
        &mut self,
        wanted: PlayerSet,
        known: PlayerSet,
        mut code: impl FnMut(PlayerId, bool) -> PoseCode,
    ) -> PlayerSet {
        let start = self.bits.mark();
        let mut room = MAX_BITS - self.bits.bit_count() - 2 * MAX_PLAYERS;
        if self.write_poses(wanted, known, &mut code) <= room {
            return wanted;
        }
        self.bits.rewind(start);
        let mut sent = PlayerSet::EMPTY;
        for player in PlayerSet(wanted.0 & known.0).iter().chain(PlayerSet(wanted.0 & !known.0).iter()) {
            if let Some(room_left) = room.checked_sub(code(player, known.contains(player)).width() as usize) {
                room = room_left;
                sent.insert(player);
            }
        }
        self.write_poses(sent, known, &mut code);
        sent
    }

    /// Returns how many bits the poses took, without the list of players.
    fn write_poses(
        &mut self,
        players: PlayerSet,
        known: PlayerSet,
        code: &mut impl FnMut(PlayerId, bool) -> PoseCode,
    ) -> usize {
        write_changes(&mut self.bits, PlayerSet(players.0 ^ known.0));
        let bits_before = self.bits.bit_count();
        for player in players.iter() {
            code(player, known.contains(player)).write(&mut self.bits);
        }
        self.bits.bit_count() - bits_before
    }

    /// Writes as many unreliable events as fit, and returns the datagram.
    pub fn finish(&mut self, unreliable_events: impl Iterator<Item = UnreliableEvent>) -> &[u8] {
        for event in unreliable_events {
            if self.bits.bit_count() + events::MAX_BITS >= MAX_BITS {
                break;
            }
            self.bits.flag(true);
            event.write(&mut self.bits);
        }
        self.bits.flag(false);
        self.bits.finish()
    }
}

/// Who came or went since the baseline: a list if they are few, or else a bit for each slot.
fn write_changes(bits: &mut BitWriter, changed: PlayerSet) {
    let slots = u128::BITS - changed.0.leading_zeros();
    if bits.flag(changed.count() * 7 > slots + 7) {
        bits.put(slots - 1, 7);
        bits.put_wide(changed.0, slots);
    } else {
        bits.count(changed.count());
        for player in changed.iter() {
            bits.put(player.0.into(), 7);
        }
    }
}

fn read_changes(bits: &mut BitReader) -> PlayerSet {
    if bits.flag() {
        let slots = bits.take(7) + 1;
        return PlayerSet(bits.take_wide(slots));
    }
    (0..bits.count(MAX_PLAYERS as u32)).map(|_| PlayerId(bits.take(7) as u8)).collect()
}

/// A snapshot that has been read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    /// Its first part.
    pub head: Head,
    /// The number of the first reliable event.
    pub first_event_number: u16,
    /// Reliable events, with the ticks that they are about.
    pub reliable_events: Vec<(Tick, ReliableEvent)>,
    /// Whether more reliable events wait than did fit.
    pub more_events_wait: bool,
    /// The other players.
    pub poses: Poses,
    /// Unreliable events.
    pub unreliable_events: Vec<UnreliableEvent>,
}

impl Snapshot {
    /// Reads a datagram into `self`. Its tick is the one nearest to `near`, and `held` finds earlier snapshots.
    ///
    /// # Errors
    /// If the bytes are no snapshot, or its baseline is not held.
    pub fn read<'a>(
        &mut self,
        bytes: &[u8],
        near: Tick,
        rate: TickRate,
        held: impl FnOnce(Tick) -> Option<&'a Poses>,
    ) -> Result<(), Malformed> {
        let mut reader = BitReader::new(bytes);
        let bits = &mut reader;
        self.head = read_head(bits, near)?;
        // Past the end of the bytes a flag reads as false, which bounds both loops.
        self.reliable_events.clear();
        while bits.flag() {
            if self.reliable_events.is_empty() {
                self.first_event_number = bits.take(16) as u16;
            }
            let tick = self.head.tick - bits.count(u32::MAX).into();
            self.reliable_events.push((tick, ReliableEvent::read(bits).ok_or(Malformed)?));
        }
        self.more_events_wait = bits.flag();
        let nobody = Poses::default();
        let baseline = self.head.baseline.map(|tick| held(tick).ok_or(Malformed)).transpose()?.unwrap_or(&nobody);
        self.poses.clear();
        for player in PlayerSet(baseline.players().0 ^ read_changes(bits).0).iter() {
            let base = baseline.whole(player);
            let ticks = base.and(self.head.baseline).map_or(0, |tick| self.head.tick.since(tick) as u32);
            let pose = PoseCode::read(bits, &base.copied().unwrap_or_default(), BaselineAge { ticks, rate });
            self.poses.set_whole(player, pose);
        }
        self.unreliable_events.clear();
        while bits.flag() {
            self.unreliable_events.push(UnreliableEvent::read(bits));
        }
        reader.finish()
    }
}

fn read_head(bits: &mut BitReader, near: Tick) -> Result<Head, Malformed> {
    let tick = near.nearest_with(bits.take(16) as u16);
    let age = bits.count(MAX_BASELINE_AGE as u32);
    let own = bits.flag().then(|| {
        let health = bits.count(u16::MAX.into()) as u16;
        let check = bits.take(16) as u16;
        let state: Vec<u8> = (0..bits.count(MAX_STATE_BYTES)).map(|_| bits.take(8) as u8).collect();
        let state: Option<PlayerState> = (!state.is_empty()).then(|| stream::decode(&state)).transpose()?;
        if state.is_some_and(|state| !state.is_possible()) {
            return Err(Malformed);
        }
        Ok(Own { health, check, state })
    });
    let timing = bits.flag().then(|| Timing {
        tightest: bits.flag().then(|| Margin {
            command: Tick(tick.0.saturating_add_signed(bits.signed(2).into())),
            epoch: ClockEpoch::read(bits),
            spare: bits.signed(6),
        }),
        applied: bits.take(16) as u16,
        missed: bits.count(u16::MAX.into()) as u16,
        lossy: bits.flag(),
    });
    Ok(Head { tick, baseline: (age > 0).then(|| tick - age.into()), own: own.transpose()?, timing })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::adjustment::Adjustment;
    use crate::animation::{Clip, Playback};
    use crate::content::WeaponId;
    use crate::ids::{BodyPart, Team};
    use crate::level::{Cloud, LevelChange};
    use crate::math::Vec3;
    use crate::pose::Pose;
    use crate::pose_detail::{Activity, PoseDetail};
    use crate::protocol::events::Verdict;
    use crate::spread::ShotSeed;
    use crate::stature::Stature;

    const NOW: Tick = Tick(65_540);

    prop_compose! {
        fn pose()(feet in prop::array::uniform3(-1_100_000..1_100_000), yaw in -512i16..512, pitch: i8, status: u8) -> Pose {
            let team = Team::ALL.get(usize::from(status % 5)).copied();
            Pose { feet, yaw, pitch, crouch: status & 15, health: status >> 4, life: status & 7, team }
        }
    }

    prop_compose! {
        fn detail()(velocity in prop::array::uniform3(-500i16..=500), lean_cm: i8, [a, b, c, d]: [u8; 4]) -> PoseDetail {
            let clip = |byte: u8| Clip::ALL[usize::from(byte) % Clip::ALL.len()];
            let playback = Playback { clip: clip(a), phase: b / 2, previous: clip(c), previous_phase: d / 2, blend: a % 8 };
            let stature = Stature { standing_cm: 300 - u16::from(c % 2), crouched_cm: 90 };
            let activity = Activity(b % 32);
            PoseDetail { velocity, weapon: WeaponId(d), activity, lean_cm, stature, playback: (a > 40).then_some(playback) }
        }
    }

    prop_compose! {
        fn poses()(by_slot in prop::collection::btree_map(0u8..128, (pose(), detail()), 0..128)) -> Poses {
            let mut poses = Poses::default();
            for (slot, pose) in by_slot {
                poses.set_whole(PlayerId(slot), pose);
            }
            poses
        }
    }

    fn news() -> Vec<(Tick, ReliableEvent)> {
        let player = PlayerId(127);
        let part = BodyPart::Leg;
        let verdict = Verdict {
            spread: ShotSeed(!7),
            victim: Some((player, part)),
            through_cover: true,
            clamped: false,
            rewind: 9,
        };
        let reliable_events = [
            ReliableEvent::Fired(verdict),
            ReliableEvent::Dealt { shot: 200, victim: player, part, damage: u16::MAX },
            ReliableEvent::Hurt { bearing: 15, damage: 3, push: [-128, 127] },
            ReliableEvent::Killed { victim: player, by: Some((PlayerId(1), WeaponId(255))), part: Some(part) },
            ReliableEvent::LevelChanged(LevelChange::Smoke(Cloud::new(Vec3::UP, 4.5, Tick::MAX, Tick::MAX))),
            ReliableEvent::LifeEnded(player),
            ReliableEvent::Adjusted(Adjustment::Ammo(WeaponId(255), u16::MAX, Some(u32::MAX))),
        ];
        reliable_events.into_iter().cycle().take(500).map(|event| (NOW - 9, event)).collect()
    }

    proptest! {
        #[test]
        fn what_fits_a_datagram_comes_back_whole(base in poses(), now in poses(), reliable_events in 0usize..500) {
            let timing = Some(Timing { tightest: Some(Margin { command: NOW + 3, epoch: ClockEpoch::default().next(), spare: -700 }), applied: 9, missed: 300, lossy: true });
            let head = Head { tick: NOW, baseline: Some(NOW - 9), own: Some(Own { health: 70, check: 5, state: None }), timing };
            let mut writer = SnapshotWriter::default();
            let news = news();
            writer.head(&head);
            let told = writer.reliable_events(65_535, news[..reliable_events].iter());
            let sent = writer.poses(now.players(), base.players(), |player, _| {
                let age = BaselineAge { ticks: if base.get(player).is_some() { 9 } else { 0 }, rate: TickRate::default() };
                PoseCode::new(&base.whole(player).copied().unwrap_or_default(), now.whole(player).unwrap(), age)
            });
            let event = UnreliableEvent::Missile { id: 1, weapon: WeaponId(9), position: Vec3::splat(-7000.5), velocity: Vec3::UP };
            let bytes = writer.finish(std::iter::repeat_n(event, 99));
            prop_assert!(bytes.len() <= MAX_DATAGRAM_BYTES);

            let mut read = Snapshot::default();
            prop_assert_eq!(read.read(bytes, NOW - 10, TickRate::default(), |_| Some(&base)), Ok(()));
            prop_assert_eq!(read.head, head);
            prop_assert!(told >= reliable_events.min(40) && read.reliable_events == news[..told]);
            prop_assert_eq!(read.more_events_wait, told < reliable_events);
            prop_assert!(sent.count() >= now.players().count().min(12));
            prop_assert!(read.poses.players() == sent && sent.iter().all(|it| read.poses.whole(it) == now.whole(it)));
            prop_assert!(read.unreliable_events.iter().all(|read| *read == event));
        }

        #[test]
        fn any_bytes_give_a_bounded_snapshot_or_an_error(bytes: Vec<u8>, base in poses()) {
            let mut read = Snapshot::default();
            _ = read.read(&bytes, NOW, TickRate::default(), |_| Some(&base));
            prop_assert!(read.reliable_events.len() + read.unreliable_events.len() <= bytes.len() * 8);
        }
    }
}
