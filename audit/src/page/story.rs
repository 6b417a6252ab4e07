//! The game for the page: score, rounds, kills, announcements and objectives.

use std::collections::BTreeMap;

use boresight_replay::{Effect, Entity, EntityId, Event, Frame, Header, Kill, Placement, PlayerId, Team};
use serde::Serialize;

use super::rows::rounded;
use crate::course::{Contender, Course};
use crate::sampler::Sampler;

/// The most entries of each kind: hours of a busy match.
const MOST_ENTRIES: usize = 20_000;
const MOST_SCORES: usize = 4;
const MOST_ENTITIES: usize = 2000;

#[derive(Default, Serialize)]
pub(super) struct Story {
    /// One for each change.
    standings: Vec<Standing>,
    rounds: Vec<RoundView>,
    kills: Vec<KillView>,
    lines: Vec<Line>,
    /// The changes of each entity.
    entities: BTreeMap<u32, Vec<EntityState>>,
    /// Such as `red wins`, if the match was played to its end.
    result: Option<String>,
    #[serde(skip)]
    entity_states: usize,
}

#[derive(PartialEq, Serialize)]
struct Standing {
    time: f64,
    phase: String,
    /// When the clock runs out.
    clock_s: Option<f64>,
    scores: Vec<(String, Option<Team>, f64)>,
}

#[derive(Serialize)]
struct RoundView {
    number: u32,
    time: f64,
    end_s: f64,
    winner: Option<String>,
    team: Option<Team>,
}

/// Players are named by identity.
#[derive(Serialize)]
struct KillView {
    time: f64,
    killer: Option<String>,
    victim: String,
    how: String,
}

#[derive(Serialize)]
struct Line {
    time: f64,
    text: String,
}

/// An entity without a `label` is gone.
#[derive(Default, Serialize)]
struct EntityState {
    time: f64,
    label: Option<String>,
    team: Option<Team>,
    carrier: Option<String>,
    /// Where it is at each of these times.
    way: Vec<(f64, [f32; 3])>,
}

fn team_of(contender: &Contender) -> Option<Team> {
    if let Contender::Team(team) = *contender { Some(team) } else { None }
}

fn push_bounded<T>(entries: &mut Vec<T>, entry: T) {
    if entries.len() < MOST_ENTRIES {
        entries.push(entry);
    }
}

impl Story {
    /// `course` and `sampler` have had `frame` already.
    pub fn follow(&mut self, header: &Header, frame: &Frame, course: &Course, sampler: &Sampler) {
        let time = header.seconds_at(frame.tick.end());
        let name_of = |player: PlayerId| sampler.entrant(player).map_or("somebody", |entrant| &entrant.name);
        for event in &frame.events {
            match event {
                Event::Kill(kill) => self.add_kill(header, kill, sampler, time),
                Event::Chat(chat) => self.say(time, format!("{}: {}", name_of(chat.speaker), chat.text)),
                Event::Effect(applied) => match &applied.effect {
                    Effect::Announce(_, text) => self.say(time, text.clone()),
                    Effect::SetEntity(id, entity) => self.set_entity(header, *id, entity.as_ref(), sampler, time),
                    _ => {}
                },
                _ => {}
            }
        }
        let is_quiet = |event: &Event| matches!(event, Event::Shot(_) | Event::Hit(_) | Event::Refusal(_));
        if !frame.events.iter().all(is_quiet) {
            self.note_standing(header, course, time);
        }
    }

    pub fn finish(&mut self, course: Course) {
        for round in course.rounds {
            let winner = round.winner.as_ref();
            self.rounds.push(RoundView {
                number: round.number,
                time: round.start_s,
                end_s: round.end_s,
                winner: winner.map(|winner| winner.name().to_owned()),
                team: winner.and_then(team_of),
            });
        }
        let in_words = |winner: Contender| format!("{} wins the match", winner.name());
        self.result = course.result.map(|winner| winner.map_or("the match is drawn".to_owned(), in_words));
    }

    fn say(&mut self, time: f64, text: String) {
        push_bounded(&mut self.lines, Line { time, text });
    }

    fn note_standing(&mut self, header: &Header, course: &Course, time: f64) {
        let best = course.scores().into_iter().take(MOST_SCORES);
        let mut scores: Vec<_> = best.map(|(who, points)| (who.name().to_owned(), team_of(&who), points)).collect();
        // Teams keep their places.
        scores.sort_by_key(|(_, team, _)| *team);
        let clock_s = course.clock.map(|tick| header.seconds_at(tick.end()));
        let last_time = self.standings.last().map_or(time, |last| last.time);
        let standing = Standing { time: last_time, phase: course.phase.replace('_', " "), clock_s, scores };
        if self.standings.last() != Some(&standing) {
            push_bounded(&mut self.standings, Standing { time, ..standing });
        }
    }

    fn add_kill(&mut self, header: &Header, kill: &Kill, sampler: &Sampler, time: f64) {
        let identity = |player: PlayerId| sampler.entrant(player).map(|entrant| entrant.identity.clone());
        let Some(victim) = identity(kill.victim) else { return };
        let weapon = kill.by.map_or("died", |(_, weapon)| header.weapon_name(weapon));
        let how = kill.part.map_or(weapon.to_owned(), |part| format!("{weapon}, {}", part.name()));
        push_bounded(&mut self.kills, KillView { time, killer: kill.by.and_then(|by| identity(by.0)), victim, how });
    }

    fn set_entity(&mut self, header: &Header, id: EntityId, entity: Option<&Entity>, sampler: &Sampler, time: f64) {
        let is_full = self.entities.len() >= MOST_ENTITIES && !self.entities.contains_key(&id.0);
        if is_full || self.entity_states >= MOST_ENTRIES {
            return;
        }
        let mut state = EntityState { time, ..EntityState::default() };
        if let Some(entity) = entity {
            state.label = Some(if entity.label.is_empty() { &entity.kind } else { &entity.label }.clone());
            state.team = entity.team;
            state.carrier = entity.carrier().and_then(|slot| sampler.entrant(slot)).map(|it| it.identity.clone());
            state.way = match entity.placement {
                Placement::At(point) => vec![(time, rounded(point.to_array()))],
                Placement::Moving(ends) => {
                    ends.map(|(point, tick)| (header.seconds_at(tick.end()), rounded(point.to_array()))).into()
                }
                _ => Vec::new(),
            };
        }
        self.entity_states += 1;
        self.entities.entry(id.0).or_default().push(state);
    }
}
