//! The scores, the phase and the result. Only a mode's effects change them.

use boresight_shared::ids::{MAX_PLAYERS, MAX_TEAMS, PlayerId};
use boresight_shared::phase::{Side, Standing};

use crate::world::StateHash;

/// One player's score.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PlayerScore {
    /// Enemies that it killed.
    pub kills: u32,
    /// Its deaths.
    pub deaths: u32,
    /// The rounds that its side has won with it.
    pub rounds: u16,
}

/// Where a match stands.
#[derive(Clone, Debug)]
pub struct Scoreboard {
    /// The phase, its clock, and the rounds that each team has won.
    pub standing: Standing,
    /// The kills of each team.
    pub team_kills: [u32; MAX_TEAMS],
    /// Whether the mode has ended the match.
    pub is_over: bool,
    /// Who has won, unless the match goes on or was drawn.
    pub winner: Option<Side>,
    by_slot: [PlayerScore; MAX_PLAYERS],
}

impl Scoreboard {
    /// No scores yet.
    pub fn new(standing: Standing) -> Self {
        let by_slot = [PlayerScore::default(); MAX_PLAYERS];
        Self { standing, team_kills: [0; MAX_TEAMS], is_over: false, winner: None, by_slot }
    }

    /// The score of the player in a slot.
    pub fn of(&self, player: PlayerId) -> PlayerScore {
        self.by_slot[player.index()]
    }

    /// Mixes all of it into `hash`, for the slots that are in use.
    pub(crate) fn hash_state(&self, players: impl Iterator<Item = PlayerId>, hash: &mut StateHash) {
        let Self { standing, team_kills, is_over, winner, by_slot } = self;
        hash.mix_value(&(standing, team_kills, is_over, winner));
        for PlayerScore { kills, deaths, rounds } in players.map(|player| by_slot[player.index()]) {
            hash.mix([u64::from(kills) << 32 | u64::from(deaths), rounds.into()]);
        }
    }

    pub(crate) fn of_mut(&mut self, player: PlayerId) -> &mut PlayerScore {
        &mut self.by_slot[player.index()]
    }

    pub(crate) fn finish(&mut self, winner: Option<Side>) {
        self.is_over = true;
        self.winner = winner;
    }

    pub(crate) fn reset_scores(&mut self) {
        self.by_slot.fill(PlayerScore::default());
        self.team_kills = [0; MAX_TEAMS];
        self.standing.team_rounds = [0; 2];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_team_s_kills_are_hashed_although_their_players_have_left() {
        let hash_with = |team_kills| {
            let mut hash = StateHash::default();
            Scoreboard { team_kills, ..Scoreboard::new(Standing::default()) }.hash_state(std::iter::empty(), &mut hash);
            hash.0
        };
        assert_ne!(hash_with([1, 0, 0, 0]), hash_with([0, 1, 0, 0]));
    }
}
