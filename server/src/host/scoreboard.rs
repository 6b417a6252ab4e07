//! Keeps clients' scoreboards up to date with few bytes.

use boresight_replay::Event;
use boresight_shared::ids::PlayerSet;
use boresight_shared::phase::Standing;
use boresight_shared::protocol::messages::{Score, ServerMessage};
use boresight_shared::protocol::stream;

use crate::game::{Match, Seat};

const UPDATES_PER_S: u64 = 2;

#[derive(Debug, Default)]
pub struct Scoreboard {
    changed: PlayerSet,
    standing: Standing,
}

impl Scoreboard {
    /// The bytes that every client's stream gets for the last tick; mostly none.
    pub fn update(&mut self, game: &Match) -> Vec<u8> {
        let period = u64::from(game.content().rules().tick_rate.hz()) / UPDATES_PER_S;
        let mut bytes = Vec::new();
        let mut is_due = game.is_over() || game.tick().0.is_multiple_of(period);
        for event in &game.frame().events {
            match event {
                Event::Joined(entrant) => {
                    self.changed.insert(entrant.player);
                    is_due = true;
                }
                Event::Phase(_) => {
                    self.changed = PlayerSet(u128::MAX);
                    is_due = true;
                }
                Event::Left(player) => bytes.extend(stream::frame(&ServerMessage::Gone(*player))),
                Event::Kill(kill) => {
                    for player in kill.by.iter().map(|by| by.0).chain([kill.victim]) {
                        self.changed.insert(player);
                    }
                }
                _ => {}
            }
        }
        if is_due && self.changed != PlayerSet::EMPTY {
            let lines = std::mem::take(&mut self.changed).iter().filter_map(|player| game.seat(player)).map(line);
            bytes.extend(stream::frame(&ServerMessage::Scores(lines.collect())));
        }
        if std::mem::replace(&mut self.standing, game.standing()) != game.standing() {
            bytes.extend(stream::frame(&ServerMessage::Standing(game.standing())));
        }
        bytes
    }
}

pub fn line(seat: &Seat) -> Score {
    let mut score = Score::new(seat.entrant.player, seat.entrant.name.clone(), seat.entrant.team);
    score.kills = seat.kills;
    score.deaths = seat.deaths;
    score.rounds = seat.rounds;
    score
}
