//! Deals newcomers to the mode's teams.

use boresight_shared::frame::Entrant;
use boresight_shared::ids::{MAX_PLAYERS, Team};

use crate::game::Match;

/// A team has this many players already.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the team is full ({0} players)")]
pub struct TeamFull(u8);

/// The most players that a match's teams can take.
pub fn player_capacity(game: &Match) -> usize {
    match game.teams().len() {
        0 => MAX_PLAYERS,
        count => count * usize::from(game.world().content().rules().team_size),
    }
}

/// The granted team if the mode has it, or else the smallest. `others` are all who have a slot, connected or not.
pub fn choose_team(game: &Match, granted: Option<Team>, others: &[&Entrant]) -> Result<Option<Team>, TeamFull> {
    let size_of = |team: &Team| others.iter().filter(|other| other.team == Some(*team)).count();
    let smallest = game.teams().iter().copied().min_by_key(size_of);
    let team = granted.filter(|team| game.teams().contains(team)).or(smallest);
    let team_size = game.world().content().rules().team_size;
    if team.is_some_and(|team| size_of(&team) >= team_size.into()) { Err(TeamFull(team_size)) } else { Ok(team) }
}
