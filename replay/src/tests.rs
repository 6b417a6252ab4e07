use std::sync::Arc;

use boresight_shared::content::Content;
use boresight_shared::level::{LevelBuilder, Surface};
use boresight_shared::rng::{Draws, Seed};
use boresight_shared::rules::Rules;
use proptest::prelude::*;

use super::*;

const START: Tick = Tick(70_000);

fn header() -> Header {
    let mut level = LevelBuilder::new("floor");
    level.block(Vec3::splat(-5.0), Vec3::new(5.0, 0.0, 5.0), Surface::Solid).spawn(Vec3::ZERO, None);
    let content = Content::with_builtin_weapons(Rules::default(), Arc::new(level.build().unwrap())).unwrap();
    Header::new(&content, content.weapon_texts(), MatchId(7), START, 1, [Seed::from_number(1); 2])
}

fn random_frame(tick: Tick, draws: &mut Draws) -> Frame {
    let mut frame = Frame::default();
    frame.tick = tick;
    frame.state_hash = draws.bits();
    for player in [0, 5, 127].map(PlayerId) {
        let [a, b, c, d] = [(); 4].map(|()| draws.bits());
        let view = ViewTime { from: tick - u64::from(a % 90), to: tick - u64::from(b % 9), fraction: c as u8 };
        let look = Look { yaw: a as i16, pitch: b as i16 };
        let press =
            draws.chance(0.3).then_some(Press { fraction: d as u8, look: Look::default(), view: ViewTime::at(tick) });
        let command = Command {
            buttons: Buttons(d as u16),
            forward: a as i8,
            right: b as i8,
            slot: c as u8,
            look,
            view,
            press,
            assist: crate::AssistTuning(a),
        };
        if draws.chance(0.9) {
            frame.commands.push(Applied::new(player, command, a % 2 == 0));
            let sent = PlayerSet(u128::from(d) << (c % 97));
            let mut link = Link::default();
            link.player = player;
            link.sent = sent;
            link.rtt_ms = a as u16;
            link.jitter_ms = 3;
            link.loss_percent = b as u8;
            link.lead_ticks = c as i16;
            frame.links.push(link);
        }
        if draws.chance(0.8) {
            let feet = [a, b, c].map(|part| part as i32 >> 11);
            frame.poses.set(
                player,
                Pose {
                    feet,
                    yaw: d as i16 >> 6,
                    pitch: d as i8,
                    crouch: 15,
                    health: 9,
                    life: 7,
                    team: Some(Team::Blue),
                },
            );
        }
        frame.events.extend(draws.chance(0.1).then_some(Event::Kill(Kill::new(player, None, None))));
    }
    frame
}

fn recorded(seed: u64, ticks: u64) -> (Vec<Frame>, Vec<u8>) {
    let mut draws = Seed::from_number(seed).stream();
    let frames: Vec<_> = (1..=ticks).map(|step| random_frame(START + step, &mut draws)).collect();
    let mut writer = Writer::new(Vec::new(), &header()).unwrap();
    let mut batcher = Batcher::new(TickRate::default());
    let mut batches: Vec<_> = frames.iter().filter_map(|frame| batcher.push(frame)).collect();
    batches.extend(batcher.flush());
    for batch in &batches {
        writer.write(batch).unwrap();
    }
    (frames, writer.finish().unwrap())
}

fn read(bytes: &[u8]) -> (Vec<Frame>, Reader<&[u8]>) {
    let mut reader = Reader::new(bytes).unwrap();
    (reader.by_ref().collect(), reader)
}

#[test]
fn other_files_and_later_versions_are_named_as_such() {
    assert!(matches!(Reader::new(&b"name,score\n1,2\n"[..]), Err(OpenError::NotAReplay)));
    assert!(matches!(Reader::new(&b""[..]), Err(OpenError::NotAReplay)));
    assert!(matches!(Reader::new(&b"BSREPLAY\x63\0\0\0"[..]), Err(OpenError::TooNew(99))));
    assert!(matches!(Reader::new(&recorded(1, 1).1[..100]), Err(OpenError::BadHeader(_))));
}

#[test]
fn records_and_fields_of_a_later_release_are_skipped() {
    let mut frame = random_frame(START, &mut Seed::from_number(5).stream());
    frame.events.clear();
    let mut batcher = Batcher::new(TickRate::default());
    batcher.push(&frame);
    let mut batch = batcher.flush().unwrap().0;
    let unknown_record = [200, 3, 0, 0, 0, 9, 9, 9];
    let left_with_one_more_field = [2, 3, 0, 0, 0, 0, 5, 77];
    batch.extend(unknown_record.into_iter().chain(left_with_one_more_field));

    frame.events.push(Event::Left(PlayerId(5)));
    assert_eq!(format2::decode_batch(&batch).unwrap().frames, [frame]);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(32))]

    #[test]
    fn frames_come_back_whole(seed: u64, ticks in 0u64..300) {
        let (frames, bytes) = recorded(seed, ticks);
        let (found, reader) = read(&bytes);
        prop_assert!(found == frames && reader.is_complete());
    }

    #[test]
    fn a_file_cut_short_gives_its_whole_seconds(cut in 1usize..9000) {
        let (frames, bytes) = recorded(2, 640);
        let (found, reader) = read(&bytes[..bytes.len() - cut]);
        prop_assert!(found.len() >= 512 && found == frames[..found.len()]);
        prop_assert!(!reader.is_complete() && reader.damage().is_empty());
    }

    #[test]
    fn damage_costs_only_the_second_that_it_lies_in(from_end in 20_000usize..50_000, removed: bool) {
        let (frames, mut bytes) = recorded(3, 640);
        let at = bytes.len() - from_end;
        if removed { bytes.remove(at); } else { bytes[at] ^= 0x40; }
        let (found, reader) = read(&bytes);
        prop_assert_eq!((found.len(), reader.damage().len(), reader.is_complete()), (512, 1, false));
        prop_assert!(found.iter().all(|frame| *frame == frames[frame.tick.since(START) as usize - 1]));
        // The file holds five seconds, so a quarter of it is more than any one of them.
        prop_assert!(at as u64 - reader.damage()[0].at_byte < bytes.len() as u64 / 4);
    }

    #[test]
    fn a_mangled_batch_is_decoded_or_refused(changes in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..9)) {
        let mut batcher = Batcher::new(TickRate::default());
        batcher.push(&random_frame(START, &mut Seed::from_number(4).stream()));
        let mut batch = batcher.flush().unwrap().0;
        for (at, byte) in changes {
            *at.get_mut(&mut batch) = byte;
        }
        prop_assert!(format2::decode_batch(&batch).ok().is_none_or(|batch| batch.frames.len() <= 128));
    }
}
