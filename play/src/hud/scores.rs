//! Who killed whom, and who leads.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::time::Duration;

use boresight_client::{Event, Phase, Score, Side, Team};

use super::{DIM, PANEL, WARN, dialogue};
use crate::frame::Frame;
use crate::gfx::{Align, Area, Canvas, Colour};
use crate::scene::players;

const FEED_S: f32 = 6.0;
const FEED_LINES: usize = 5;
const BOARD_LINES: usize = 20;

#[derive(Debug, Default)]
pub struct KillFeed(VecDeque<(String, Colour, Duration)>);

impl KillFeed {
    pub fn note(&mut self, event: &Event, frame: &Frame) {
        let Event::Killed { victim, by, .. } = *event else { return };
        let text = match by {
            Some((killer, weapon)) => {
                format!("{}  [{}]  {}", frame.name_of(killer), frame.weapon_name(weapon), frame.name_of(victim))
            }
            None => format!("{} fell", frame.name_of(victim)),
        };
        let is_own = victim == frame.player || by.is_some_and(|(killer, _)| killer == frame.player);
        self.0.push_front((text, if is_own { WARN } else { Colour::WHITE }, frame.now));
        self.0.truncate(FEED_LINES);
    }

    pub fn draw(&mut self, frame: &Frame, canvas: &mut Canvas) {
        self.0.retain(|(_, _, since)| frame.left_of(*since, FEED_S) > 0.0);
        for (row, (text, colour, _)) in self.0.iter().enumerate() {
            let em = canvas.em;
            let width = canvas.width_of(text, 1.0) + canvas.em;
            let area = Area::new(canvas.area.width - em - width, (1.0 + row as f32 * 1.7) * em, width, 1.5 * em);
            canvas.fill(area, PANEL);
            canvas.text(text, [area.centre()[0], area.top + 1.05 * em], 1.0, Align::Centre, *colour);
        }
    }
}

pub fn describe(phase: Phase, frame: &Frame) -> String {
    match phase {
        Phase::Warmup => "Warm-up".into(),
        Phase::Round(number) => format!("Round {number}"),
        Phase::RoundOver(_, Some(Side::Player(player))) => format!("{} wins the round", frame.name_of(player)),
        Phase::RoundOver(_, Some(Side::Team(team))) => format!("{team:?} wins the round"),
        Phase::RoundOver(_, None) => "The round is drawn".into(),
        _ => "The match is on".into(),
    }
}

/// One line at the top of the window.
pub fn draw_summary(frame: &Frame, canvas: &mut Canvas) {
    let mut parts = Vec::new();
    if frame.standing.phase != Phase::Play {
        parts.push(describe(frame.standing.phase, frame));
    }
    parts.extend(frame.time_left.map(|left| format!("{}:{:02}", left.as_secs() / 60, left.as_secs() % 60)));
    if frame.scores.iter().any(|score| score.team.is_some()) {
        let [red, blue] = match frame.standing.phase {
            Phase::Round(_) | Phase::RoundOver(..) => frame.standing.team_rounds.map(u64::from),
            _ => [Team::Red, Team::Blue].map(|team| {
                frame.scores.iter().filter(|score| score.team == Some(team)).map(|score| u64::from(score.kills)).sum()
            }),
        };
        parts.push(format!("Red {red} : {blue} Blue"));
    }
    if let Some((place, own)) = ranking(frame).find(|(_, score)| score.player == frame.player) {
        parts.push(format!("kills {}   deaths {}   place {place} of {}", own.kills, own.deaths, frame.scores.len()));
    }
    let text = parts.join("   |   ");
    let em = canvas.em;
    let middle = canvas.area.centre()[0];
    if !text.is_empty() {
        let width = canvas.width_of(&text, 1.0) + 2.0 * em;
        canvas.fill(Area::new(middle - width / 2.0, 0.0, width, 1.8 * em), PANEL);
        canvas.text(&text, [middle, 1.2 * em], 1.0, Align::Centre, Colour::WHITE);
    }
}

/// The best players, and the player itself.
pub fn draw_board(frame: &Frame, title: &str, canvas: &mut Canvas) {
    let shown = ranking(frame).filter(|(place, score)| *place <= BOARD_LINES || score.player == frame.player);
    let has_rounds = frame.scores.iter().any(|score| score.rounds > 0);
    let mut rows = vec![(["", "", if has_rounds { "rounds" } else { "" }, "kills", "deaths"].map(String::from), DIM)];
    rows.extend(shown.map(|(place, score)| {
        let team = score.team.map_or(Colour::WHITE, |team| players::colour(Some(team)).mixed(Colour::WHITE, 0.3));
        let rounds = if has_rounds { score.rounds.to_string() } else { String::new() };
        let cells = [place.to_string(), score.name.clone(), rounds, score.kills.to_string(), score.deaths.to_string()];
        (cells, if score.player == frame.player { WARN } else { team })
    }));
    let area = dialogue(canvas, title, [36.0, rows.len() as f32 * 1.4]);
    let columns =
        [(2.0, Align::Right), (3.0, Align::Left), (26.0, Align::Right), (30.5, Align::Right), (35.5, Align::Right)];
    for (row, (cells, colour)) in (1u8..).zip(rows) {
        for (cell, (at, align)) in cells.iter().zip(columns) {
            let place = [area.left + at * canvas.em, area.top + f32::from(row) * 1.4 * canvas.em];
            canvas.text(cell, place, 1.0, align, colour);
        }
    }
}

/// The scores from the best down, each with its place.
fn ranking(frame: &Frame) -> impl Iterator<Item = (usize, &Score)> {
    let mut scores: Vec<_> = frame.scores.iter().collect();
    scores.sort_by_key(|score| (Reverse(score.rounds), Reverse(score.kills), score.deaths));
    (1..).zip(scores)
}
