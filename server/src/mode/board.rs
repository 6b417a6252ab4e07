//! All of a match's state that is not the world's. Only effects, joins and leaves change it.

use std::collections::{BTreeMap, VecDeque};

use boresight_shared::frame::Entrant;
use boresight_shared::game::{Anchor, Audience, Goal, GoalId, MAX_VARIABLES, MenuItem, Owner, Value};
use boresight_shared::ids::PlayerId;
use boresight_shared::rng::{Draws, Purpose};
use boresight_shared::time::Tick;

use super::scoreboard::{PlayerScore, Scoreboard};
use crate::world::{Player, World};

/// The most players who have left and whose scores are kept.
const MAX_DEPARTED: usize = 256;

/// A variable's value, and who is sent it.
pub type Variable = (Value, Audience);

/// A player who has left. If it comes back, it gets its score and its variables again.
#[derive(Debug)]
pub struct DepartedPlayer {
    /// What it was when it left.
    pub player: Player,
    /// Its score then.
    pub score: PlayerScore,
    /// Its variables then, by name.
    pub variables: Vec<(String, Variable)>,
}

/// What a mode has recorded.
#[derive(Clone, Debug)]
pub struct Record {
    /// When.
    pub tick: Tick,
    /// The event's name.
    pub name: String,
    /// Its data, as JSON.
    pub data: String,
}

/// The scores, and what the mode has put up for clients.
#[derive(Debug)]
pub struct Board {
    /// The scores, the phase and the result.
    pub scoreboard: Scoreboard,
    /// By owner and name.
    pub variables: BTreeMap<(Owner, String), Variable>,
    /// The goals.
    pub goals: BTreeMap<GoalId, Goal>,
    /// Each player's menu.
    pub menus: BTreeMap<PlayerId, Vec<MenuItem>>,
    /// The players' variables that the scoreboard shows.
    pub columns: Vec<String>,
    /// The name that the mode has given to the phase.
    pub phase_name: String,
    /// The latest records.
    pub records: VecDeque<Record>,
    /// The latest of those who have left.
    pub departed: VecDeque<DepartedPlayer>,
    /// Counts the changes to all of the above, so that the host need not look for any in most ticks.
    pub revision: u64,
    /// How often the mode has been called in this tick, and how many effects it has had.
    pub(crate) calls: u32,
    pub(crate) effect_count: usize,
    /// No entity or goal has had this number, or a higher one.
    pub(super) next_id: u32,
    pub(super) draws: Draws,
    /// The tick before the match's first.
    pub start_tick: Tick,
}

impl Board {
    pub(crate) fn new(world: &World, scoreboard: Scoreboard) -> Self {
        Self {
            scoreboard,
            variables: BTreeMap::new(),
            goals: BTreeMap::new(),
            menus: BTreeMap::new(),
            columns: Vec::new(),
            phase_name: String::new(),
            records: VecDeque::new(),
            departed: VecDeque::new(),
            revision: 0,
            calls: 0,
            effect_count: 0,
            next_id: 0,
            start_tick: world.tick(),
            draws: world.seeds().seed.draws(PlayerId(0), 0, Purpose::Mode),
        }
    }

    /// One owner's variables, in the order of their names.
    pub fn variables_of(&self, owner: Owner) -> impl Iterator<Item = (&str, &Variable)> {
        let from_first = self.variables.range((owner, String::new())..);
        from_first.take_while(move |(key, _)| key.0 == owner).map(|((_, name), variable)| (name.as_str(), variable))
    }

    /// Gives a newcomer what it had when it last left, and returns what it was then.
    pub(crate) fn admit(&mut self, entrant: &Entrant) -> Option<Player> {
        let is_same = |departed: &DepartedPlayer| departed.player.entrant.identity == entrant.identity;
        let index = self.departed.iter().position(is_same).filter(|_| !entrant.identity.is_empty());
        *self.scoreboard.of_mut(entrant.player) = PlayerScore::default();
        self.revision += 1;

        let DepartedPlayer { player, mut score, variables } = self.departed.remove(index?)?;
        if player.entrant.team != entrant.team {
            // Those rounds were the other team's.
            score.rounds = 0;
        }
        *self.scoreboard.of_mut(entrant.player) = score;
        for (name, variable) in variables.into_iter().take(MAX_VARIABLES - self.variables.len()) {
            self.variables.insert((Owner::Player(entrant.player), name), variable);
        }
        Some(player)
    }

    /// Keeps what a player who has left had, and leaves nothing for the next holder of its slot.
    pub(crate) fn dismiss(&mut self, player: Player) {
        let id = player.entrant.player;
        self.menus.remove(&id);
        self.goals.retain(|_, goal| goal.anchor != Anchor::Player(id) && goal.audience != Audience::Player(id));
        let all_variables = self.variables.iter_mut().map(|((owner, _), variable)| (Some(*owner), variable));
        let kept_variables = self.departed.iter_mut().flat_map(|it| &mut it.variables).map(|(_, kept)| (None, kept));
        for (owner, (_, audience)) in all_variables.chain(kept_variables) {
            if *audience == Audience::Player(id) {
                *audience = if owner == Some(Owner::Player(id)) { Audience::Owner } else { Audience::Nobody };
            }
        }

        let own = self.variables.extract_if(.., |(owner, _), _| *owner == Owner::Player(id));
        let variables = own.map(|((_, name), variable)| (name, variable)).collect();
        if self.departed.len() >= MAX_DEPARTED {
            self.departed.pop_front();
        }
        self.departed.push_back(DepartedPlayer { player, score: self.scoreboard.of(id), variables });
        self.revision += 1;
    }

    /// Those who have left come back with full weapons, as everybody else has now.
    pub(crate) fn forget_kept_weapons(&mut self) {
        for departed in &mut self.departed {
            departed.player.forget_kept_weapons();
        }
    }
}
