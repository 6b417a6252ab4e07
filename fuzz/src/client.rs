//! What a client reads from a server: snapshots and stream messages that are well formed, and say anything at all.

use std::time::Duration;

use boresight_client::{BodyPart, Client, Entity, EntityId, Owner, Placement, PlayerId, Value, Vec3, WeaponId};
use boresight_shared::adjustment::Adjustment;
use boresight_shared::animation::{Clip, Playback};
use boresight_shared::content::KitIds;
use boresight_shared::level::{Cloud, LevelChange, MoverCue, MoverId};
use boresight_shared::level::{LevelHash, wire};
use boresight_shared::player::PlayerState;
use boresight_shared::pose::Pose;
use boresight_shared::pose_detail::PoseDetail;
use boresight_shared::protocol::commands::ClockEpoch;
use boresight_shared::protocol::events::{ReliableEvent, UnreliableEvent, Verdict};
use boresight_shared::protocol::messages::{Score, ServerMessage, Welcome};
use boresight_shared::protocol::pose_code::{BaselineAge, PoseCode};
use boresight_shared::protocol::snapshot::{Head, Margin, Own, SnapshotWriter, Timing};
use boresight_shared::protocol::stream;
use boresight_shared::protocol::updates::Update;
use boresight_shared::spread::ShotSeed;
use boresight_shared::time::Tick;

use super::duel::{Duel, play};
use super::tape::Tape;

/// Enough for the client to fetch the level, set its clocks and spawn.
const JOINING_TICKS: usize = 14;
const MAX_MOVES: usize = 48;
/// Places beside the duel's crate and on its edge, where movement has the most to work out.
const TIGHT_SPOTS: [Vec3; 3] = [Vec3::new(0.68, 0.0, 0.0), Vec3::new(2.0, 0.0, 1.3), Vec3::new(1.0, 2.5, 1.0)];
const ODD_FLOATS: [f32; 8] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, -1.0, 5.0, 1e-40, 7e5];

/// A server that has played a client in honestly, and from then on says what the input has it say.
struct Impostor {
    duel: Duel,
    welcome: Box<Welcome>,
    now: Duration,
    tick: Tick,
    next_event_number: u16,
}

/// Panics on a finding. It returns how many of the forged snapshots the client took in.
pub fn run(input: &[u8]) -> u64 {
    let mut tape = Tape(input);
    let mut impostor = Impostor::new();
    let snapshots_before = impostor.client().stats().snapshots;
    for _ in 0..MAX_MOVES {
        if tape.is_empty() {
            break;
        }
        match tape.byte() % 8 {
            0..=4 => impostor.send_snapshot(&mut tape),
            5 | 6 if impostor.send_message(&mut tape).is_err() => break,
            5 | 6 => {}
            _ => impostor.now += Duration::from_millis(1 << (tape.byte() % 24)),
        }
        let keys = tape.byte();
        for _ in 0..3 {
            impostor.now += Duration::from_millis(20);
            let now = impostor.now;
            play(impostor.client(), now, keys);
            impostor.client().take_datagram();
        }
    }
    impostor.client().stats().snapshots - snapshots_before
}

impl Impostor {
    fn new() -> Self {
        let mut duel = Duel::new();
        let boresight_server::host::Message::Stream(bytes) = &duel.sent[0].1 else { panic!("no welcome") };
        let Ok(ServerMessage::Welcome(welcome)) = stream::decode(&bytes[4..]) else { panic!("no welcome") };
        for _ in 0..JOINING_TICKS {
            duel.step(1, |_, _| ());
        }
        Self { welcome, now: duel.now(0), tick: duel.host.tick(), next_event_number: 0, duel }
    }

    fn client(&mut self) -> &mut Client {
        &mut self.duel.players[0].client
    }

    fn send_snapshot(&mut self, tape: &mut Tape) {
        let parts = tape.byte();
        let has = |part: u8| parts >> part & 1 == 1;
        self.tick = if has(0) { tick_near(self.tick, tape) } else { self.tick + 2 };
        let tick = self.tick;
        let state = has(1).then(|| self.forged_state(tape)).flatten();
        let own = (!has(2)).then(|| Own { health: tape.word(), check: 0, state });
        let epoch = (0..tape.byte() / 64).fold(ClockEpoch::default(), |epoch, _| epoch.next());
        let timing = has(3).then(|| Timing {
            tightest: Some(Margin {
                command: tick_near(tick, tape),
                epoch,
                spare: tape.long() as i32 >> (tape.byte() % 32),
            }),
            applied: tape.word(),
            missed: tape.word(),
            lossy: has(7),
        });

        let mut writer = SnapshotWriter::default();
        writer.head(&Head { tick, baseline: None, own, timing });
        let event = has(4).then(|| (tick - tape.byte().into(), reliable_event(tape)));
        let written = writer.reliable_events(self.next_event_number, event.iter());
        self.next_event_number = self.next_event_number.wrapping_add(written as u16);
        let other = if has(5) { slot(tape) } else { PlayerId(1) };
        let pose = if has(5) { forged_pose(tape) } else { Pose { feet: [0, 0, 384], health: 15, ..Pose::default() } };
        let detail = if has(5) { forged_detail(tape) } else { PoseDetail::default() };
        let code =
            PoseCode::new(&Default::default(), &(pose, detail), BaselineAge { ticks: 0, rate: Default::default() });
        writer.poses([other].into_iter().collect(), Default::default(), |_, _| code);
        let bytes = writer.finish(has(6).then(|| unreliable_event(tape)).into_iter()).to_vec();
        let now = self.now;
        self.client().receive_datagram(now, &bytes);
    }

    /// The player's true state, in a tight spot and with some of its numbers changed.
    fn forged_state(&self, tape: &mut Tape) -> Option<PlayerState> {
        let mut state = self.duel.host.world().player(self.welcome.player)?.life?.state;
        state.body.feet = TIGHT_SPOTS[usize::from(tape.byte()) % TIGHT_SPOTS.len()];
        let mut bytes = stream::encode(&state);
        for _ in 0..tape.byte() % 3 {
            let at = usize::from(tape.byte()) % (bytes.len() - 4);
            bytes[at..at + 4].copy_from_slice(&odd_float(tape).to_le_bytes());
        }
        if tape.byte() % 2 == 1 {
            tape.mangle(&mut bytes);
        }
        stream::decode(&bytes).ok()
    }

    fn send_message(&mut self, tape: &mut Tape) -> Result<(), boresight_client::Error> {
        let messages = match tape.byte() % 10 {
            8 | 9 => vec![ServerMessage::Updates(tick_near(self.tick, tape), forged_updates(self.tick, tape))],
            0 => vec![ServerMessage::Start(tick_near(self.tick, tape))],
            1 => vec![ServerMessage::Scores(vec![Score::new(PlayerId(tape.byte()), text("name", tape), None)])],
            2 => {
                let mut standing = self.client().standing();
                standing.ends_at = Some(tick_near(self.tick, tape));
                vec![ServerMessage::Standing(standing), ServerMessage::Gone(PlayerId(tape.byte()))]
            }
            3 => {
                let weapon = &self.welcome.weapons[usize::from(tape.byte()) % self.welcome.weapons.len()];
                vec![ServerMessage::WeaponChanged(WeaponId(tape.byte()), text(weapon, tape))]
            }
            4 => vec![ServerMessage::Ended],
            _ => self.forged_match(tape),
        };
        messages.iter().try_for_each(|message| self.client().receive_stream(&stream::frame(message)))
    }

    /// A new match, with one part of its content changed. The level's hash is right whatever its bytes are.
    fn forged_match(&self, tape: &mut Tape) -> Vec<ServerMessage> {
        let mut welcome = self.welcome.clone();
        let mut level = wire::pack(self.duel.host.venue().content().level());
        match tape.byte() % 6 {
            0 => welcome.rules = text(&welcome.rules, tape),
            1 => welcome.weapons[0] = text(&welcome.weapons[0], tape),
            2 => welcome.kit = tape.bytes(6).iter().map(|&weapon| WeaponId(weapon % 5)).collect(),
            3 => welcome.player = PlayerId(tape.byte()),
            _ => tape.mangle(&mut level),
        }
        welcome.level_hash = LevelHash::of(&level);
        let level = wire::compress(&level);
        welcome.level_bytes = level.len() as u32;
        vec![ServerMessage::Welcome(welcome), ServerMessage::LevelPiece(level), ServerMessage::Start(self.tick)]
    }
}

fn tick_near(tick: Tick, tape: &mut Tape) -> Tick {
    let offset = i64::from(tape.byte() as i8) << (tape.byte() % 57);
    Tick(tick.0.saturating_add_signed(offset).min(u64::MAX - 1024))
}

fn slot(tape: &mut Tape) -> PlayerId {
    PlayerId(tape.byte() % 128)
}

fn odd_float(tape: &mut Tape) -> f32 {
    ODD_FLOATS[usize::from(tape.byte()) % ODD_FLOATS.len()]
}

fn text(original: &str, tape: &mut Tape) -> String {
    let mut bytes = original.as_bytes().to_vec();
    tape.mangle(&mut bytes);
    String::from_utf8_lossy(&bytes).into_owned()
}

fn forged_pose(tape: &mut Tape) -> Pose {
    let feet = [(); 3].map(|()| tape.long() as i32 >> (11 + tape.byte() % 21));
    Pose { feet, yaw: tape.word() as i16 >> 6, pitch: tape.byte() as i8, crouch: tape.byte() % 16, ..Pose::default() }
}

/// An entity, a hold of USE and a variable, in which any byte may have been changed.
fn forged_updates(now: Tick, tape: &mut Tape) -> Vec<Update> {
    let span = [tick_near(now, tape), tick_near(now, tape)];
    let placement = match tape.byte() % 3 {
        0 => Placement::At(Vec3::splat(odd_float(tape))),
        1 => Placement::Carried(PlayerId(tape.byte())),
        _ => Placement::Moving(span.map(|tick| (Vec3::UP, tick))),
    };
    let mut entity = Entity::new("thing", placement);
    entity.is_shootable = true;
    entity.use_s = Some(1.0);
    let variable = Update::Variable((Owner::Match, "name".into()), Some(Value::Number(1.0)));
    let updates = vec![Update::Entity(EntityId(tape.byte().into()), Some(entity)), Update::Hold(Some(span)), variable];
    let mut bytes = stream::encode(&updates);
    tape.mangle(&mut bytes);
    stream::decode(&bytes).unwrap_or(updates)
}

fn reliable_event(tape: &mut Tape) -> ReliableEvent {
    let victim = slot(tape);
    let part = BodyPart::ALL[usize::from(tape.byte()) % BodyPart::ALL.len()];
    match tape.byte() % 9 {
        5 => ReliableEvent::Adjusted(Adjustment::Kit(KitIds(
            [(); 4].map(|()| tape.byte().checked_sub(251).map(WeaponId)),
        ))),
        6 => ReliableEvent::Adjusted(Adjustment::Ammo(WeaponId(tape.byte() % 5), tape.word(), Some(tape.long()))),
        0 => ReliableEvent::Fired(Verdict {
            spread: ShotSeed(tape.long()),
            victim: Some((victim, part)),
            through_cover: true,
            clamped: true,
            rewind: tape.word(),
        }),
        1 => ReliableEvent::Dealt { shot: tape.byte(), victim, part, damage: tape.word() },
        2 => ReliableEvent::Hurt { bearing: tape.byte() % 16, damage: tape.word(), push: [tape.byte() as i8; 2] },
        3 => ReliableEvent::Killed { victim, by: Some((slot(tape), WeaponId(tape.byte()))), part: Some(part) },
        7 => {
            let cue = MoverCue::new(MoverId(tape.byte()), Tick(tape.word().into()), true, u32::from(tape.word()) << 16);
            ReliableEvent::LevelChanged(LevelChange::Mover(cue))
        }
        8 => {
            let cloud = Cloud::new(
                Vec3::splat(odd_float(tape)),
                odd_float(tape),
                Tick(tape.word().into()),
                Tick(tape.word().into()),
            );
            ReliableEvent::LevelChanged(LevelChange::Smoke(cloud))
        }
        _ => ReliableEvent::LifeEnded(victim),
    }
}

fn forged_detail(tape: &mut Tape) -> PoseDetail {
    let clip = Clip::ALL[usize::from(tape.byte()) % Clip::ALL.len()];
    PoseDetail {
        velocity: [tape.byte() as i8 as i16; 3],
        weapon: WeaponId(tape.byte()),
        lean_cm: tape.byte() as i8,
        playback: Some(Playback {
            clip,
            phase: tape.byte() / 2,
            previous: clip,
            previous_phase: 0,
            blend: tape.byte() % 8,
        }),
        ..PoseDetail::default()
    }
}

fn unreliable_event(tape: &mut Tape) -> UnreliableEvent {
    let weapon = WeaponId(tape.byte());
    let point = Vec3::splat(odd_float(tape));
    match tape.byte() % 3 {
        0 => UnreliableEvent::Shot { shooter: slot(tape), weapon, aim: Default::default() },
        1 => UnreliableEvent::Missile { id: tape.byte(), weapon, position: point, velocity: point },
        _ => UnreliableEvent::Blast(point),
    }
}
