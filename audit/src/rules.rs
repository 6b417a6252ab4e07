//! Checks on what the server refused or clamped. The server has already blocked these; the checks name who tried.
//!
//! A bad link causes refusals too, but it does not know when the player fires, and it cannot make commands early or
//! fields impossible. Each check rests on one of those differences.

use boresight_replay::{Applied, Link, Reason, Refusal, TickRate};

use crate::check::Check;
use crate::evidence::Evidence;

/// Clocks and fields are scored over spans this long, so that one upset of the link counts once.
const SPAN_S: f64 = 3.0;
/// No honest client sends this far ahead, beyond what its jitter calls for.
const MOST_LEAD_MS: f32 = 200.0;
const LEAD_PER_JITTER: f32 = 4.0;
/// A press's view must be moved by this much more than the views around it.
const VIEW_EXCESS_US: u32 = 15_000;
/// How long what the link did between presses is remembered.
const BACKGROUND_S: f64 = 0.5;
/// Late commands that span this long were held up together.
const STALL_US: u32 = 30_000;
/// A stall belongs to a press that comes this close to its end.
const STALL_AT_PRESS_S: f64 = 0.06;
/// Only a press after this long a pause is scored for hoarding, so that the time before it shows the link alone.
const PRESS_PAUSE_S: f64 = 0.6;
/// On a link that stalls by itself for more than this share of the time, a stall at a shot says nothing.
const MOST_CHANCE: f64 = 0.1;
const CHANCE_MEMORY_S: f64 = 20.0;
/// After a stall of the server, a client on the slowest link has this long to hear of it and set its clock back.
const SERVER_STALL_GRACE_S: f64 = 1.5;

/// What was refused in one tick.
#[derive(Debug, Default)]
struct Refused {
    view_moved_us: u32,
    late_us: u32,
    has_late_press: bool,
}

#[derive(Debug, Default)]
struct Span {
    start_s: f64,
    ticks: u32,
    early_ticks: u32,
    lead_ms_sum: f32,
    impossible: u32,
}

/// How much of the recent time, away from first shots, a press would have met a stall in.
#[derive(Debug, Default)]
struct StallChance {
    watched_s: f64,
    stalled_s: f64,
}

impl StallChance {
    fn watch(&mut self, elapsed_s: f64, stalled_s: f64) {
        let kept = 1.0 - elapsed_s / CHANCE_MEMORY_S;
        self.watched_s = self.watched_s * kept + elapsed_s;
        self.stalled_s = self.stalled_s * kept + stalled_s;
    }

    fn is_small(&self) -> bool {
        self.stalled_s <= MOST_CHANCE * self.watched_s
    }
}

/// One player's record with the server.
#[derive(Debug)]
pub(crate) struct Violations {
    refused: Refused,
    is_early: bool,
    span: Span,
    /// The most that a view without a press was lately moved, and when.
    background: (u32, f64),
    /// How far the view of the last command without a press was moved, and when.
    last_moved: (u32, f64),
    /// When the last two stalls ended, latest first.
    stalls_s: [f64; 2],
    /// How late the commands of the last stall were.
    stall_us: u32,
    chance: StallChance,
    /// For how long commands have come without a press. A link that is down makes no pause of the player's.
    paused_s: f64,
    first_press_s: f64,
    /// A press that waits to be scored for hoarding.
    open_press_s: Option<f64>,
    /// Until then, what is early or late is the server's fault.
    excused_until_s: f64,
}

impl Violations {
    pub fn new(now_s: f64) -> Self {
        Self {
            refused: Refused::default(),
            is_early: false,
            span: Span { start_s: now_s, ..Span::default() },
            background: (0, f64::MIN),
            last_moved: (0, f64::MIN),
            stalls_s: [f64::MIN; 2],
            stall_us: 0,
            chance: StallChance::default(),
            paused_s: PRESS_PAUSE_S,
            first_press_s: f64::MIN,
            open_press_s: None,
            excused_until_s: f64::MIN,
        }
    }

    /// Notes that the server has stalled just now.
    pub fn excuse_stall(&mut self, now_s: f64) {
        self.excused_until_s = now_s + SERVER_STALL_GRACE_S;
        self.open_press_s = None;
    }

    /// Takes one of this tick's refusals.
    pub fn note(&mut self, refusal: &Refusal) {
        let refused = &mut self.refused;
        match refusal.reason {
            Reason::Malformed | Reason::BadField | Reason::UnsentAck => self.span.impossible += 1,
            Reason::Early => self.is_early = true,
            Reason::Late => {
                refused.late_us = refused.late_us.max(refusal.off_by_us);
                refused.has_late_press |= refusal.press.is_some();
            }
            reason if reason.moves_view() => refused.view_moved_us = refused.view_moved_us.max(refusal.off_by_us),
            _ => {}
        }
    }

    pub fn end_tick(
        &mut self,
        now_s: f64,
        rate: TickRate,
        applied: &Applied,
        link: Option<&Link>,
        evidence: &mut Evidence,
    ) {
        let refused = std::mem::take(&mut self.refused);
        if now_s < self.excused_until_s {
            self.is_early = false;
            return;
        }
        let is_press = applied.command.press.is_some();
        if !applied.guessed {
            self.paused_s += f64::from(rate.tick_s());
            self.check_view(now_s, is_press, refused.view_moved_us, evidence);
        }
        let is_stall = refused.late_us >= STALL_US;
        if is_stall {
            self.stall_us = refused.late_us;
        }
        self.check_hoarding(now_s, is_press || refused.has_late_press, is_stall, evidence);
        if now_s - self.first_press_s > BACKGROUND_S {
            let tick_s = f64::from(rate.tick_s());
            let near_stall_s = if now_s - self.stalls_s[0] <= 2.0 * STALL_AT_PRESS_S { tick_s } else { 0.0 };
            // A press in any of the late commands comes with the stall too.
            let late_s = if is_stall { f64::from(refused.late_us) / 1e6 } else { 0.0 };
            self.chance.watch(tick_s, near_stall_s + late_s);
        }

        let lead_ms = link.map_or(0.0, |link| f32::from(link.lead_ticks) * rate.tick_s() * 1000.0);
        let leads_too_far =
            link.is_some_and(|link| lead_ms > MOST_LEAD_MS + LEAD_PER_JITTER * f32::from(link.jitter_ms));
        let span = &mut self.span;
        span.ticks += 1;
        span.lead_ms_sum += lead_ms;
        span.early_ticks += u32::from(std::mem::take(&mut self.is_early) || leads_too_far);
        if now_s - span.start_s >= SPAN_S {
            // After a link speeds up, an honest client is early too, until it has heard so.
            evidence.mark(Check::FastClock, 2 * span.early_ticks > span.ticks, span.start_s, now_s);
            evidence.mark(Check::ImpossibleFields, span.impossible > 0, span.start_s, now_s);
            evidence.pictures.dot(Check::FastClock, now_s, [now_s as f32, span.lead_ms_sum / span.ticks as f32]);
            evidence.pictures.dot(Check::ImpossibleFields, now_s, [now_s as f32, span.impossible as f32]);
            *span = Span { start_s: now_s, ..Span::default() };
        }
    }

    fn check_view(&mut self, now_s: f64, is_press: bool, moved_us: u32, evidence: &mut Evidence) {
        let (background_us, since_s) = self.background;
        let background_us = if now_s - since_s <= BACKGROUND_S { background_us } else { 0 };
        if is_press {
            // A client whose snapshots have stopped holds its view, which then grows older with every tick.
            let (last_us, last_s) = self.last_moved;
            let starved_us = if last_us > 0 { last_us.saturating_add(((now_s - last_s) * 1e6) as u32) } else { 0 };
            let excess_us = moved_us.saturating_sub(background_us.max(starved_us));
            evidence.mark(Check::ViewTime, excess_us >= VIEW_EXCESS_US, now_s, now_s);
            evidence.pictures.dot(Check::ViewTime, now_s, [now_s as f32, excess_us as f32 / 1000.0]);
            return;
        }
        self.last_moved = (moved_us, now_s);
        if moved_us >= background_us {
            self.background = (moved_us, now_s);
        }
    }

    fn check_hoarding(&mut self, now_s: f64, is_press: bool, is_stall: bool, evidence: &mut Evidence) {
        if is_stall {
            let is_new = now_s - self.stalls_s[0] > STALL_AT_PRESS_S;
            self.stalls_s = [now_s, self.stalls_s[usize::from(!is_new)]];
        }
        if let Some(press_s) = self.open_press_s.take_if(|press_s| now_s - *press_s >= STALL_AT_PRESS_S) {
            let [last_s, earlier_s] = self.stalls_s;
            let is_hoarded = last_s >= press_s - STALL_AT_PRESS_S && earlier_s < press_s - BACKGROUND_S;
            if self.chance.is_small() {
                evidence.mark(Check::Hoarding, is_hoarded, press_s, press_s);
                let held_ms = if is_hoarded { self.stall_us as f32 / 1000.0 } else { 0.0 };
                evidence.pictures.dot(Check::Hoarding, press_s, [press_s as f32, held_ms]);
            }
        }
        if is_press && std::mem::take(&mut self.paused_s) >= PRESS_PAUSE_S {
            self.open_press_s = Some(now_s);
            self.first_press_s = now_s;
        }
    }
}
