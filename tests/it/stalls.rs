//! The server stands still while its clients go on.

use std::time::Duration;

use boresight::simulation::Simulation;
use boresight_audit::{Audit, Check, examine};
use boresight_client_sim::bot::{Bot, Spec};
use boresight_client_sim::cheat::{Cheat, Kind};
use boresight_replay::{Event, Frame, PlayerId, Reader, Recorder};
use boresight_server::content::Sources;
use boresight_server::host::Venue;
use boresight_shared::rng::Seed;

use crate::stage::bad_link;

const HONEST_RTTS_MS: [u64; 4] = [0, 40, 120, 250];
const HALF_A_SECOND: Duration = Duration::from_millis(500);

/// Honest bots on various links, and last a bot whose clock runs fast.
struct Stalling {
    simulation: Simulation<Bot>,
    frames: Vec<Frame>,
}

impl Stalling {
    fn new(hz: u32) -> Self {
        let content = Sources::default().load(|rules| {
            rules.tick_rate = hz.try_into().unwrap();
            rules.netcode.culling = false;
        });
        let mut simulation = Simulation::new(&Venue::new(content.unwrap()), 1);
        let spec = |number| Spec::numbered(number, &Seed::from_number(1));
        for (number, rtt_ms) in (1..).zip(HONEST_RTTS_MS) {
            simulation.add_bot(spec(number), bad_link(rtt_ms, 0, 0.0));
        }
        simulation.add_bot(Spec { cheat: Some(Cheat::new(Kind::Speed)), ..spec(5) }, bad_link(40, 0, 0.0));
        let mut stalling = Self { simulation, frames: Vec::new() };
        stalling.play(Duration::from_secs(5));
        stalling
    }

    fn play(&mut self, duration: Duration) {
        self.simulation.run(duration, |frame| self.frames.push(frame.clone()));
    }

    fn honest_slots(&self) -> Vec<PlayerId> {
        self.simulation.participants[..HONEST_RTTS_MS.len()].iter().filter_map(|bot| bot.slot).collect()
    }

    /// How many of the honest bots' commands the server has to guess in the next stretch.
    fn guesses_in(&mut self, duration: Duration) -> usize {
        let first = self.frames.len();
        self.play(duration);
        let honest = self.honest_slots();
        let commands = self.frames[first..].iter().flat_map(|frame| &frame.commands);
        commands.filter(|applied| applied.guessed && honest.contains(&applied.player)).count()
    }

    fn replay(&self) -> Vec<u8> {
        let mut recorder = Recorder::new(Vec::new(), self.simulation.host.header()).unwrap();
        for frame in &self.frames {
            recorder.record(frame).unwrap();
        }
        recorder.finish().unwrap()
    }

    /// Each flagged player, with the checks that flag it.
    fn flagged(&self) -> Vec<(String, Vec<Check>)> {
        let mut audit = Audit::default();
        audit.add("stalls", examine(&self.replay()[..]));
        let flagged = audit.report().players.into_iter().filter(|player| player.verdict.is_flagged());
        flagged.map(|player| (player.name, player.findings.iter().map(|finding| finding.check).collect())).collect()
    }
}

#[test]
fn control_is_back_within_half_a_second_and_only_the_real_cheat_is_flagged() {
    for hz in [20, 128] {
        let mut stalling = Stalling::new(hz);
        let stalls_s = [2, 2, 2, 2, 2, 2, 8, 2, 2, 2, 2, 2, 2, 2];
        for stall_s in stalls_s {
            stalling.simulation.stall(Duration::from_secs(stall_s));
            stalling.play(HALF_A_SECOND);
            assert_eq!(stalling.guesses_in(Duration::from_millis(2500)), 0, "after {stall_s} s at {hz} Hz");
        }

        let flagged = stalling.flagged();
        assert!(
            matches!(&flagged[..], [(name, checks)] if name == "bot-5" && checks.contains(&Check::FastClock)),
            "{flagged:?}"
        );

        let replay = stalling.replay();
        let events = Reader::new(&replay[..]).unwrap().flat_map(|frame| frame.events);
        let recorded = events.filter_map(|event| if let Event::Stalled(lost) = event { Some(lost) } else { None });
        assert_eq!(recorded.map(|lost| lost.as_secs_f32().round() as u64).collect::<Vec<_>>(), stalls_s);
        assert_eq!(boresight_server::verify(&mut Reader::new(&replay[..]).unwrap()).unwrap().mismatch, None);
    }
}

#[test]
fn a_short_stall_is_caught_up_without_losing_a_command() {
    let mut stalling = Stalling::new(64);
    stalling.simulation.stall(Duration::from_millis(300));
    assert_eq!(stalling.guesses_in(Duration::from_secs(3)), 0);
}

#[test]
fn clients_follow_a_clock_that_stood_still_unnoticed() {
    let mut stalling = Stalling::new(64);
    for _ in 0..10 {
        stalling.simulation.suspend(Duration::from_secs(3));
        stalling.play(Duration::from_secs(1));
        assert_eq!(stalling.guesses_in(Duration::from_secs(3)), 0);
    }
    assert!(stalling.flagged().iter().all(|(name, _)| name == "bot-5"), "{:?}", stalling.flagged());
}

#[test]
fn a_suspension_little_longer_than_the_round_trip_sets_a_clock_back_only_once() {
    let mut stalling = Stalling::new(20);
    stalling.simulation.participants[3].set_link(bad_link(290, 0, 0.0));
    stalling.play(Duration::from_secs(10));
    for suspension_ms in (450..800).step_by(25) {
        stalling.simulation.suspend(Duration::from_millis(suspension_ms));
        stalling.play(Duration::from_millis(700));
        assert_eq!(stalling.guesses_in(Duration::from_secs(10)), 0, "after {suspension_ms} ms");
    }
}

#[test]
fn a_second_stall_within_a_round_trip_of_the_first_is_followed_as_quickly() {
    let mut stalling = Stalling::new(20);
    stalling.simulation.participants[3].set_link(bad_link(290, 0, 0.0));
    stalling.play(Duration::from_secs(10));
    for gap_ms in (50..500).step_by(50) {
        stalling.simulation.stall(Duration::from_secs(2));
        stalling.play(Duration::from_millis(gap_ms));
        stalling.simulation.stall(Duration::from_secs(2));
        stalling.play(HALF_A_SECOND);
        assert_eq!(stalling.guesses_in(Duration::from_secs(5)), 0, "with {gap_ms} ms between the stalls");
    }
}

#[test]
fn a_stall_just_too_long_to_catch_up_is_followed_soon_after_a_short_suspension() {
    let mut stalling = Stalling::new(20);
    for (suspension_ms, stall_ms) in [150, 250, 350].into_iter().flat_map(|ms| [(ms, 560), (ms, 600), (ms, 650)]) {
        stalling.simulation.suspend(Duration::from_millis(suspension_ms));
        stalling.play(Duration::from_millis(100));
        stalling.simulation.stall(Duration::from_millis(stall_ms));
        // The suspension has left the slowest bot's command buffer 100 ms long, which must not add to the wait.
        stalling.play(HALF_A_SECOND);
        assert_eq!(stalling.guesses_in(Duration::from_secs(9)), 0, "after {suspension_ms} and {stall_ms} ms");
    }
}

#[test]
fn a_client_whose_snapshots_are_held_back_hears_of_a_stall_at_once() {
    for phase_ms in [0, 50, 100, 150] {
        let mut stalling = Stalling::new(20);
        // The server takes the longer route for a queue, and sends fewer snapshots for a while.
        stalling.simulation.participants[0].set_link(bad_link(290, 0, 0.0));
        stalling.play(Duration::from_millis(1000 + phase_ms));
        stalling.simulation.stall(Duration::from_secs(2));
        stalling.play(Duration::from_millis(50));
        let received = stalling.simulation.participants[0].client.stats().snapshots;
        stalling.play(Duration::from_millis(400));
        let more = stalling.simulation.participants[0].client.stats().snapshots - received;
        assert!(more >= 4, "{more} snapshots after {phase_ms} ms");
    }
}

#[test]
fn a_client_counts_the_same_commands_on_time_as_the_server_even_before_it_recovers() {
    let mut stalling = Stalling::new(64);
    // Nothing of this client's reaches the server after the stall.
    stalling.simulation.stall(Duration::from_secs(2));
    stalling.simulation.participants[0].up.conditions.loss = 1.0;
    stalling.play(Duration::from_secs(3));
    stalling.simulation.deliver_last_news();

    let client = &stalling.simulation.participants[0];
    let commands = stalling.frames.iter().flat_map(|frame| &frame.commands);
    let guessed: Vec<_> = commands.filter(|it| Some(it.player) == client.slot).map(|it| it.guessed).collect();
    let stats = client.client.stats();
    assert_eq!(stats.commands_on_time as usize, guessed.iter().filter(|&&guessed| !guessed).count());
    // A silent client gets 8 snapshots a second, so its last report is up to 8 ticks old.
    assert!(guessed.len() - stats.commands_sent as usize <= 8, "{stats:?} of {}", guessed.len());
    assert!(stats.commands_on_time * 100 < stats.commands_sent * 70, "{stats:?}");
}

#[test]
fn a_client_stays_awake_when_the_report_of_a_stall_is_overtaken() {
    let mut stalling = Stalling::new(20);
    stalling.simulation.stall(Duration::from_secs(4));
    // Snapshots pile up on the way: first those that report the stall, then some that report nothing.
    stalling.simulation.participants[0].down.conditions.rtt = Duration::from_secs(10);
    stalling.play(Duration::from_millis(200));
    stalling.simulation.participants[0].up.conditions.loss = 1.0;
    stalling.play(Duration::from_millis(400));

    let now_us = stalling.simulation.now_us();
    let participant = &mut stalling.simulation.participants[0];
    let now = participant.local(now_us);
    let piled_up: Vec<_> = std::iter::from_fn(|| participant.down.receive(i64::MAX)).collect();
    for (_, snapshot) in piled_up.iter().rev() {
        participant.client.receive_datagram(now, snapshot);
    }
    let sleep = participant.client.next_tick().unwrap().saturating_sub(now);
    assert!(sleep <= Duration::from_millis(50), "it would sleep for {sleep:?}");
}
