//! Keeps clients' scoreboards up to date with few bytes.

use boresight_shared::frame::Event;
use boresight_shared::game::Effect;
use boresight_shared::ids::PlayerSet;
use boresight_shared::phase::Standing;
use boresight_shared::protocol::messages::{Score, ServerMessage};
use boresight_shared::protocol::stream;

use crate::game::Match;
use crate::mode::PlayerScore;
use crate::world::Player;

const UPDATES_PER_S: u64 = 2;

/// What clients have been sent of the scoreboard.
#[derive(Debug, Default)]
pub struct ScoreUpdates {
    /// The players whose scores have changed since.
    changed: PlayerSet,
    standing: Standing,
    is_over: bool,
}

impl ScoreUpdates {
    /// The bytes that every client's stream gets for the last tick; mostly none.
    pub fn encode(&mut self, game: &Match) -> Vec<u8> {
        let world = game.world();
        let scoreboard = game.scoreboard();
        let period = u64::from(world.content().rules().tick_rate.hz()) / UPDATES_PER_S;
        let mut is_due = scoreboard.is_over || world.tick().0.is_multiple_of(period);
        let mut messages = Vec::new();
        for event in &world.frame().events {
            match event {
                Event::Joined(entrant) => {
                    self.changed.insert(entrant.player);
                    is_due = true;
                }
                Event::Phase(_) => {
                    self.changed = PlayerSet(u128::MAX);
                    is_due = true;
                }
                Event::Effect(applied) => match applied.effect {
                    Effect::AddKill(player) | Effect::AddDeath(player) => self.changed.insert(player),
                    Effect::AddRound(_) | Effect::ResetScores => self.changed = PlayerSet(u128::MAX),
                    // A client learns its own team from its line.
                    Effect::SetTeam(player, _) => {
                        self.changed.insert(player);
                        is_due = true;
                    }
                    _ => {}
                },
                Event::Left(player) => messages.push(ServerMessage::Gone(*player)),
                Event::Kill(kill) => {
                    self.changed.insert(kill.victim);
                    if let Some((killer, _)) = kill.by {
                        self.changed.insert(killer);
                    }
                }
                _ => {}
            }
        }

        if is_due && self.changed != PlayerSet::EMPTY {
            let changed = std::mem::take(&mut self.changed).iter().filter_map(|id| world.player(id));
            messages.push(ServerMessage::Scores(changed.map(|player| score_of(game, player)).collect()));
        }
        if self.standing != scoreboard.standing {
            self.standing = scoreboard.standing;
            messages.push(ServerMessage::Standing(self.standing));
        }
        if scoreboard.is_over && !self.is_over {
            self.is_over = true;
            messages.push(ServerMessage::Ended);
        }
        messages.iter().flat_map(stream::frame).collect()
    }
}

/// Every player's line of the scoreboard, in slot order.
pub fn all_scores(game: &Match) -> Vec<Score> {
    game.world().players().map(|player| score_of(game, player)).collect()
}

fn score_of(game: &Match, Player { entrant, .. }: &Player) -> Score {
    let PlayerScore { kills, deaths, rounds } = game.scoreboard().of(entrant.player);
    let mut score = Score::new(entrant.player, entrant.name.clone(), entrant.team);
    score.kills = kills;
    score.deaths = deaths;
    score.rounds = rounds;
    score
}
