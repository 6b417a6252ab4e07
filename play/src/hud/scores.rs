//! Who killed whom, and who leads.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::time::Duration;

use boresight_client::{BodyPart, Event, Owner, Phase, Score, Side, Team, Value};

use super::{DIM, PANEL, WARN, dialogue};
use crate::frame::Frame;
use crate::gfx::{Align, Area, Canvas, Colour};
use crate::scene::players;

const FEED_S: f32 = 6.0;
const FEED_LINES: usize = 5;
const BOARD_LINES: usize = 20;
const NAME_END_EM: f32 = 22.0;
/// The variable in which a mode keeps the score of a player or a team.
const SCORE: &str = "score";

#[derive(Debug, Default)]
pub struct KillFeed(VecDeque<(String, Colour, Duration)>);

impl KillFeed {
    pub fn note(&mut self, event: &Event, frame: &Frame) {
        let Event::Killed { victim, by, part, .. } = *event else { return };
        let text = match by {
            Some((killer, weapon)) => {
                let head = if part == Some(BodyPart::Head) { ", head" } else { "" };
                format!("{}  [{}{head}]  {}", frame.name_of(killer), frame.weapon_name(weapon), frame.name_of(victim))
            }
            None => format!("{} died", frame.name_of(victim)),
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
    if !frame.game.phase().is_empty() {
        parts.push(frame.game.phase().to_owned());
    } else if frame.standing.phase != Phase::Play {
        parts.push(describe(frame.standing.phase, frame));
    }
    parts.extend(frame.time_left.map(|left| format!("{}:{:02}", left.as_secs() / 60, left.as_secs() % 60)));
    if frame.content.rules().mode_name().is_some() {
        let score_of = |team: &Team| {
            let variable = |name| frame.game.variable(Owner::Team(*team), name);
            let name = variable("name").map_or_else(|| format!("{team:?}"), ToString::to_string);
            Some(format!("{name} {}", variable(SCORE)?))
        };
        let team_scores: Vec<_> = Team::ALL.iter().filter_map(score_of).collect();
        parts.extend((!team_scores.is_empty()).then(|| team_scores.join("  :  ")));
    } else if frame.scores.iter().any(|score| score.team.is_some()) {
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
    let mode_columns = frame.game.columns();
    let mut heads = vec!["", ""];
    heads.extend(
        mode_columns.iter().map(String::as_str).chain(has_rounds.then_some("rounds")).chain(["kills", "deaths"]),
    );
    let mut rows = vec![(heads.iter().map(|&head| head.to_owned()).collect::<Vec<_>>(), DIM)];
    rows.extend(shown.map(|(place, score)| {
        let team = score.team.map_or(Colour::WHITE, |team| players::colour(Some(team)).mixed(Colour::WHITE, 0.3));
        let variable = |name: &String| frame.game.variable(Owner::Player(score.player), name).map(ToString::to_string);
        let mut cells = vec![place.to_string(), score.name.clone()];
        cells.extend(mode_columns.iter().map(|name| variable(name).unwrap_or_default()));
        cells.extend(has_rounds.then(|| score.rounds.to_string()));
        cells.extend([score.kills.to_string(), score.deaths.to_string()]);
        (cells, if score.player == frame.player { WARN } else { team })
    }));

    // The place and the name come first. Each further column is as wide as its widest cell.
    let mut columns = vec![(2.0, Align::Right), (3.0, Align::Left)];
    let mut right_em = NAME_END_EM;
    for column in columns.len()..heads.len() {
        let widest = rows.iter().map(|(cells, _)| canvas.width_of(&cells[column], 1.0)).fold(0.0, f32::max);
        right_em += widest / canvas.em + 1.5;
        columns.push((right_em, Align::Right));
    }
    let area = dialogue(canvas, title, [right_em + 0.5, rows.len() as f32 * 1.4]);
    for (row, (cells, colour)) in (1u8..).zip(rows) {
        for (cell, &(at, align)) in cells.iter().zip(&columns) {
            let place = [area.left + at * canvas.em, area.top + f32::from(row) * 1.4 * canvas.em];
            canvas.text(cell, place, 1.0, align, colour);
        }
    }
}

/// The scores from the best down, each with its place.
fn ranking(frame: &Frame) -> impl Iterator<Item = (usize, &Score)> {
    let mut scores: Vec<_> = frame.scores.iter().collect();
    let points = |score: &Score| frame.game.variable(Owner::Player(score.player), SCORE).and_then(Value::as_number);
    scores.sort_by_key(|score| (Reverse(score.rounds), Reverse(score.kills), score.deaths));
    scores.sort_by(|one, other| points(other).unwrap_or(0.0).total_cmp(&points(one).unwrap_or(0.0)));
    (1..).zip(scores)
}
