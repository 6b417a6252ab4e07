//! Decides whether a client is among an audience. Every secret of a mode passes through here.

use boresight_shared::game::{Audience, Owner};
use boresight_shared::ids::{PlayerId, Team};

use super::visibility::Visibility;
use crate::world::World;

/// A client that may be told things.
pub struct Recipient<'a> {
    pub player: PlayerId,
    team: Option<Team>,
    is_spectator: bool,
    world: &'a World,
    visibility: &'a Visibility,
}

impl<'a> Recipient<'a> {
    pub fn new(player: PlayerId, is_spectator: bool, world: &'a World, visibility: &'a Visibility) -> Self {
        // Until it has joined, the mode has not had its say on the client's team.
        let team = world.player(player).and_then(|player| player.entrant.team);
        Self { player, team, is_spectator, world, visibility }
    }

    /// Whether it is sent something of `owner`'s that is for `audience`.
    pub fn is_among(&self, audience: Audience, owner: Owner) -> bool {
        match audience {
            Audience::All => true,
            Audience::Team(team) => self.team == Some(team),
            Audience::Player(player) => self.player == player,
            Audience::Owner => self.is_owner(owner),
            Audience::OwnersTeam => self.is_owner(owner) || self.is_in_team_of(owner),
            Audience::InSight => self.is_spectator || self.is_in_team_of(owner) || self.could_see(owner),
            _ => false,
        }
    }

    fn is_owner(&self, owner: Owner) -> bool {
        match owner {
            Owner::Player(player) => self.player == player,
            Owner::Team(team) => self.team == Some(team),
            Owner::Entity(id) => self.world.entities().get(id).is_some_and(|it| it.carrier() == Some(self.player)),
            _ => false,
        }
    }

    fn is_in_team_of(&self, owner: Owner) -> bool {
        let owners_team = match owner {
            Owner::Player(player) => self.world.player(player).and_then(|player| player.entrant.team),
            Owner::Team(team) => Some(team),
            Owner::Entity(id) => self.world.entities().get(id).and_then(|entity| entity.team),
            _ => None,
        };
        self.team.is_some() && self.team == owners_team
    }

    fn could_see(&self, owner: Owner) -> bool {
        let sees_player = |player: PlayerId| {
            let is_alive = self.world.feet_of(player).is_some();
            player == self.player || (is_alive && self.visibility.of(self.player).0.contains(player))
        };
        match owner {
            Owner::Player(player) => sees_player(player),
            Owner::Entity(id) => match self.world.entities().get(id).and_then(|entity| entity.carrier()) {
                Some(carrier) => sees_player(carrier),
                None => self.visibility.sends_entity(self.player, id),
            },
            _ => false,
        }
    }
}
