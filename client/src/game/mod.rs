//! One match as a client plays it: input becomes commands, and snapshots become a view.

mod camera;
mod receive;

use std::sync::Arc;
use std::time::Duration;

use boresight_shared::assist::Tuning;
use boresight_shared::command::{Buttons, Command, Press};
use boresight_shared::content::Content;
use boresight_shared::game::ShownEntity;
use boresight_shared::ids::{PlayerId, Team};
use boresight_shared::level::{LevelHistory, LevelView};
use boresight_shared::math::{Angles, wrap_deg};
use boresight_shared::player::{Actor, Scenery};
use boresight_shared::pose::View;
use boresight_shared::protocol::commands::{CommandPacket, MAX_COMMANDS};
use boresight_shared::protocol::messages::{MatchId, Welcome};
use boresight_shared::protocol::schedule::PacketSchedule;
use boresight_shared::protocol::snapshot::Snapshot;
use boresight_shared::rng::Seed;
use boresight_shared::spread::ShotSeed;
use boresight_shared::time::{Moment, Tick, TickRate, ViewTime};

pub use self::camera::Camera;
use crate::clock::{CommandClock, ViewClock};
use crate::event::{Event, Events, FiredShot};
use crate::game_state::GameState;
use crate::pending_shots::{PendingShots, Shown};
use crate::prediction::Prediction;
use crate::snapshots::SnapshotBuffer;
use crate::stats::{Delays, Stats};

/// After a longer stall the missed ticks are skipped, since their commands would all be late.
const MOST_CATCHING_UP_US: i64 = 120_000;
/// Repeats of a command beyond the ticks that its buffer spans. They cover rounding, and show the server a late one.
const SPARE_REPEATS: usize = 3;

/// What the player is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Input {
    /// The raw look. Add the mouse's movement to it: static recoil moves it too.
    pub look: Angles,
    /// Movement ahead, from −1 to 1.
    pub forward: f32,
    /// Movement to the right, from −1 to 1.
    pub right: f32,
    /// The buttons that are down.
    pub buttons: Buttons,
    /// The weapon slot that is wanted.
    pub slot: u8,
}

/// State that lasts from match to match.
#[derive(Debug, Default)]
pub(crate) struct SessionState {
    pub input: Input,
    pub tuning: Tuning,
    pub stats: Stats,
    pub events: Events,
}

/// What exists from the first snapshot on.
#[derive(Debug)]
pub(crate) struct Timeline {
    pub snapshots: SnapshotBuffer,
    command_clock: CommandClock,
    view_clock: ViewClock,
    next_tick: Tick,
    /// After the clock has been set back, commands for this much of the past can still come in time.
    make_up_us: i64,
    newest_came_us: i64,
    /// Set from the report of a stall until the newest snapshot is taken in, which may be a later one.
    must_step_back: bool,
}

impl Timeline {
    fn scenery<'a>(&'a self, content: &'a Content, level: &'a LevelHistory) -> Scenery<'a> {
        Scenery { content, poses: self.snapshots.history(), level }
    }
}

#[derive(Debug)]
pub(crate) struct ClientMatch {
    pub content: Arc<Content>,
    level: LevelHistory,
    pub match_id: MatchId,
    pub game_state: GameState,
    pub spread_seed: Option<Seed>,
    pub prediction: Prediction,
    pub timeline: Option<Timeline>,
    /// The latest commands, and whether they are yet to be sent.
    pub packet: CommandPacket,
    pub is_packet_due: bool,
    /// About the tick of the first snapshot, once the server has said.
    pub start: Option<Tick>,
    pub clock_speed: Option<f64>,
    rate: TickRate,
    schedule: PacketSchedule,
    pending_shots: PendingShots,
    scratch: Snapshot,
    counters: receive::Counters,
    health: u16,
    now_us: i64,
    /// What has happened within the tick that is under way.
    press: Option<Press>,
    tapped: Buttons,
}

impl ClientMatch {
    pub fn new(content: Arc<Content>, actor: Actor, welcome: &Welcome) -> Self {
        Self {
            rate: content.rules().tick_rate,
            schedule: PacketSchedule::new(content.rules(), welcome.match_id),
            level: LevelHistory::new(content.level().clone(), content.rules().tick_rate),
            content,
            match_id: welcome.match_id,
            game_state: GameState::default(),
            spread_seed: welcome.spread_seed,
            pending_shots: PendingShots::new(actor.player),
            prediction: Prediction::new(actor),
            timeline: None,
            packet: CommandPacket::default(),
            is_packet_due: false,
            start: None,
            clock_speed: None,
            scratch: Snapshot::default(),
            counters: receive::Counters::default(),
            health: 0,
            now_us: i64::MIN,
            press: None,
            tapped: Buttons::NONE,
        }
    }

    pub fn player(&self) -> PlayerId {
        self.prediction.actor.player
    }

    pub fn team(&self) -> Option<Team> {
        self.prediction.actor.team
    }

    /// Stops the clocks, since no more snapshots will come.
    pub fn end(&mut self) {
        self.start = None;
        self.timeline = None;
        self.prediction.state = None;
    }

    /// Makes the commands of the ticks that have ended, and moves the view on.
    pub fn advance(&mut self, now_us: i64, session: &mut SessionState) {
        if now_us <= self.now_us {
            return;
        }
        self.now_us = now_us;
        let Some(timeline) = &mut self.timeline else { return };
        let command_us = timeline.command_clock.read(now_us);
        let view_us = timeline.view_clock.read(now_us);
        let last_ended = Moment(self.rate.moments_in_us(command_us)).last_tick();
        let is_settled = timeline.command_clock.is_settled();
        let is_far_behind = command_us - self.rate.end_us(timeline.next_tick) > MOST_CATCHING_UP_US;
        let make_up_us = std::mem::take(&mut timeline.make_up_us).min(MOST_CATCHING_UP_US);
        if timeline.next_tick < last_ended && (is_far_behind || self.packet.commands.is_empty()) {
            if !self.packet.commands.is_empty() {
                session.stats.ticks_skipped += last_ended.since(timeline.next_tick) as u64;
            }
            let first_in_time = Moment(self.rate.moments_in_us(command_us - make_up_us)).last_tick();
            timeline.next_tick = timeline.next_tick.max(first_in_time);
            self.press = None;
            self.packet.commands.clear();
        }
        for tick in (timeline.next_tick.0..=last_ended.0).map(Tick) {
            let Some(timeline) = &mut self.timeline else { return };
            let view =
                timeline.snapshots.show(Moment(self.rate.moments_in_us(view_us - command_us + self.rate.end_us(tick))));
            timeline.command_clock.made(tick, now_us);
            timeline.next_tick = tick + 1;
            self.packet.newest = tick;
            self.is_packet_due |= self.schedule.next_to_send(tick) == tick;
            if is_settled {
                self.make_command(tick, view, session);
            }
        }
        if let Some(timeline) = &mut self.timeline {
            timeline.snapshots.show(Moment(self.rate.moments_in_us(view_us)));
        }
    }

    /// Notes what changed in the input just now.
    pub fn note_input(&mut self, before: Buttons, input: &Input) {
        self.tapped = self.tapped | Buttons(input.buttons.0 & !before.0).with(Buttons::FIRE, false);
        let is_pressed = input.buttons.has(Buttons::FIRE) && !before.has(Buttons::FIRE);
        if let Some(timeline) =
            self.timeline.as_ref().filter(|timeline| is_pressed && timeline.command_clock.is_settled())
        {
            self.press.get_or_insert(Press {
                fraction: self.fraction(),
                look: input.look.into(),
                view: timeline.snapshots.view_time(),
            });
        }
    }

    pub fn next_tick_us(&self) -> Option<i64> {
        let timeline = self.timeline.as_ref()?;
        let now_us = self.now_us.max(timeline.newest_came_us);
        if timeline.must_step_back {
            // The clock is set back already, and `next_tick` only follows it with the next snapshot.
            return Some(now_us + i64::from(self.rate.length_us(timeline.next_tick)));
        }
        Some(timeline.command_clock.due_us(self.schedule.next_to_send(timeline.next_tick), now_us))
    }

    pub fn view(&self) -> Option<View<'_>> {
        let snapshots = &self.timeline.as_ref()?.snapshots;
        snapshots.view(snapshots.view_time())
    }

    pub fn level_view(&self) -> LevelView<'_> {
        self.level.at(self.timeline.as_ref().map_or(Moment(0), |timeline| timeline.snapshots.view_time().moment()))
    }

    pub fn entities(&self) -> impl Iterator<Item = ShownEntity<'_>> {
        let feet_of = move |carrier| match self.prediction.state {
            Some(state) if carrier == self.player() => Some(state.body.feet),
            _ => Some(self.view()?.get(carrier)?.feet),
        };
        let now = self.timeline.iter().map(|timeline| timeline.snapshots.view_time().moment());
        now.flat_map(move |moment| self.game_state.entities.shown(moment, feet_of))
    }

    pub fn delays(&self) -> Option<Delays> {
        let Timeline { command_clock, view_clock, newest_came_us, .. } = self.timeline.as_ref()?;
        let now_us = self.now_us.max(*newest_came_us);
        let span = |micros: i64| Duration::from_micros(micros.max(0) as u64);
        Some(Delays {
            rewind: span(command_clock.read(now_us) - view_clock.read(now_us)),
            command_buffer: span(command_clock.buffer_us(now_us)),
            interpolation: span(view_clock.buffer_us(now_us)),
            since_snapshot: span(now_us - newest_came_us),
        })
    }

    /// How far the tick that is under way has come, in 256ths.
    fn fraction(&self) -> u8 {
        let Some(timeline) = self.timeline.as_ref().filter(|_| self.now_us > i64::MIN) else { return 0 };
        let moment = Moment(self.rate.moments_in_us(timeline.command_clock.read(self.now_us)));
        moment.since(timeline.next_tick.moment(0)).clamp(0, 255) as u8
    }

    fn command(&self, input: &Input, view: ViewTime) -> Command {
        let axis = |share: f32| (share.clamp(-1.0, 1.0) * 127.0) as i8;
        let buttons = input.buttons | self.tapped;
        Command {
            buttons,
            forward: axis(input.forward),
            right: axis(input.right),
            slot: input.slot,
            look: input.look.into(),
            view,
            press: self.press,
            assist: Tuning::default(),
        }
    }

    /// Makes the command of a tick that has ended, and predicts its outcome.
    fn make_command(&mut self, tick: Tick, view: ViewTime, session: &mut SessionState) {
        let command = Command { assist: session.tuning, ..self.command(&session.input, view) };
        self.press = None;
        self.tapped = Buttons::NONE;
        let player = self.player();
        let team = self.team();
        let Some(timeline) = &self.timeline else { return };
        // A command is repeated for as long as it could still come in time.
        let repeats = (timeline.command_clock.buffer_us(self.now_us) / i64::from(self.rate.length_us(tick))) as usize
            + SPARE_REPEATS * self.schedule.period() as usize;
        let kept =
            if self.packet.commands.len() >= MAX_COMMANDS { MAX_COMMANDS - 1 } else { repeats + self.counters.unsent };
        self.packet.commands.drain(..self.packet.commands.len().saturating_sub(kept));
        self.packet.commands.push(command);
        self.counters.unsent += 1;

        let shift_before = self.look_shift();
        self.prediction.step(timeline.scenery(&self.content, &self.level), tick, command, |shot| {
            let number = shot.fired.number;
            let direction = self.spread_seed.map(|seed| shot.direction(ShotSeed::draw(&seed, player, number), 0));
            let fired = FiredShot { number, weapon: shot.weapon, origin: shot.origin, aim: shot.aim(), direction };
            let is_ray = self.content.weapon(shot.weapon).is_some_and(|weapon| weapon.ray_range_m().is_some());
            session.stats.left_out_unanswered += u64::from(is_ray);
            session.events.push(Event::Fired(fired));
            let shown = Shown::at(shot.view, team, &timeline.snapshots, &self.game_state.entities);
            self.pending_shots.add(tick, shot, fired, is_ray, shown);
        });
        session.input.look = within_reach(session.input.look + self.look_shift() - shift_before);
    }

    /// The recoil and the ended target locks that have been moved into the raw look so far.
    fn look_shift(&self) -> Angles {
        self.prediction.state.as_ref().map_or(Angles::ZERO, |state| state.handed_over())
    }

    /// The packet, completed for sending now.
    pub fn take_packet(&mut self) -> Option<&CommandPacket> {
        self.timeline.as_ref().filter(|_| std::mem::take(&mut self.is_packet_due))?;
        self.packet.number = self.packet.number.wrapping_add(1);
        self.packet.wants_state = self.prediction.wants_state;
        self.counters.unsent = 0;
        Some(&self.packet)
    }
}

pub(crate) fn within_reach(look: Angles) -> Angles {
    let finite = |degrees: f32| if degrees.is_finite() { degrees } else { 0.0 };
    Angles::new(wrap_deg(finite(look.yaw)), finite(look.pitch).clamp(-90.0, 90.0))
}
