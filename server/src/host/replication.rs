//! Tells each client what it may know of the game mode, as changes to what it was told before.

use std::collections::BTreeMap;

use boresight_shared::frame::Event;
use boresight_shared::game::{Anchor, Audience, Effect, Entity, EntityId, GoalId, MenuItem, Owner, ShownGoal, Value};
use boresight_shared::protocol::updates::Update;
use boresight_shared::time::Tick;

use super::audience::Recipient;
use crate::game::Match;

/// A client's variables and menu are compared this often at most, so a mode that sets one in every tick is cheap.
const BOARD_UPDATES_PER_S: u64 = 16;
/// They are compared this often at least, since goals move and players come into sight without an effect.
const IDLE_UPDATES_PER_S: u64 = 4;

/// What one client has been told.
#[derive(Debug, Default)]
pub struct Replica {
    variables: BTreeMap<(Owner, String), Value>,
    entities: BTreeMap<EntityId, Entity>,
    goals: BTreeMap<GoalId, ShownGoal>,
    menu: Vec<MenuItem>,
    columns: Vec<String>,
    phase: String,
    hold: Option<[Tick; 2]>,
    /// When the board was last compared, and its revision then.
    board_seen: Option<(Tick, u64)>,
}

impl Replica {
    /// What the client has to be told after the last tick; mostly nothing.
    pub fn updates(&mut self, game: &Match, recipient: &Recipient) -> Vec<Update> {
        let mut updates = Vec::new();
        if game.world().content().rules().mode_name().is_some() {
            // Shots are judged against entities, so their changes never wait.
            self.compare_entities(game, recipient, &mut updates);
            if self.is_board_due(game) {
                self.compare_board(game, recipient, &mut updates);
            }
            let hold = game.world().player(recipient.player).and_then(|player| player.hold);
            let hold = hold.map(|hold| [hold.since, hold.until]).filter(|[since, until]| since < until);
            compare_one(&mut self.hold, &hold, &mut updates, Update::Hold);
        }
        updates.extend(game.world().frame().events.iter().filter_map(|event| spoken_line(event, recipient)));
        updates
    }

    fn is_board_due(&self, game: &Match) -> bool {
        let Some((seen_at, revision)) = self.board_seen else { return true };
        let has_changed = revision != game.board().revision;
        let updates_per_s = if has_changed { BOARD_UPDATES_PER_S } else { IDLE_UPDATES_PER_S };
        let period = u64::from(game.world().content().rules().tick_rate.hz()) / updates_per_s;
        game.world().tick() >= seen_at + period || (has_changed && game.scoreboard().is_over)
    }

    fn compare_entities(&mut self, game: &Match, recipient: &Recipient, updates: &mut Vec<Update>) {
        let entities = game.world().entities().iter();
        let wanted = entities.filter(|&(id, entity)| recipient.is_among(entity.audience, Owner::Entity(id)));
        let is_up_to_date = wanted.clone().eq(self.entities.iter().map(|(&id, entity)| (id, entity)));
        if !is_up_to_date {
            let wanted = wanted.map(|(id, entity)| (id, entity.clone())).collect();
            compare_maps(&mut self.entities, wanted, updates, Update::Entity);
        }
    }

    fn compare_board(&mut self, game: &Match, recipient: &Recipient, updates: &mut Vec<Update>) {
        let world = game.world();
        let board = game.board();
        self.board_seen = Some((world.tick(), board.revision));

        let variables = board.variables.iter().filter(|&(&(owner, _), &(_, audience))| {
            let knows_owner = !matches!(owner, Owner::Entity(entity) if !self.entities.contains_key(&entity));
            knows_owner && recipient.is_among(audience, owner)
        });
        let variables = variables.map(|(key, (value, _))| (key, value));
        if !variables.clone().eq(&self.variables) {
            let wanted = variables.map(|(key, value)| (key.clone(), value.clone())).collect();
            compare_maps(&mut self.variables, wanted, updates, Update::Variable);
        }

        let goals = board.goals.iter().filter_map(|(&id, goal)| {
            let (owner, at) = match goal.anchor {
                Anchor::Entity(entity) => (Owner::Entity(entity), world.entity(entity)?.position),
                Anchor::Player(player) => (Owner::Player(player), world.feet_of(player)?),
                Anchor::Point(point) => (Owner::Match, point),
                _ => return None,
            };
            let shown = recipient.is_among(goal.audience, owner).then(|| goal.shown_at(at))?;
            // A player can fall, or be pushed, further than any client would believe.
            shown.check().is_ok().then_some((id, shown))
        });
        compare_maps(&mut self.goals, goals.collect(), updates, Update::Goal);

        let no_menu = Vec::new();
        compare_one(&mut self.menu, board.menus.get(&recipient.player).unwrap_or(&no_menu), updates, Update::Menu);
        compare_one(&mut self.columns, &board.columns, updates, Update::Columns);
        compare_one(&mut self.phase, &board.phase_name, updates, Update::Phase);
    }
}

/// The announcement or the line of chat in an event, if it is for this client.
fn spoken_line(event: &Event, recipient: &Recipient) -> Option<Update> {
    match event {
        Event::Effect(applied) => {
            let Effect::Announce(audience, text) = &applied.effect else { return None };
            recipient.is_among(*audience, Owner::Match).then(|| Update::Announcement(text.clone()))
        }
        Event::Chat(chat) => {
            let audience = if chat.is_for_team { Audience::OwnersTeam } else { Audience::All };
            recipient.is_among(audience, Owner::Player(chat.speaker)).then(|| Update::Chat(chat.clone()))
        }
        _ => None,
    }
}

fn compare_one<T: Clone + PartialEq>(told: &mut T, wanted: &T, updates: &mut Vec<Update>, update: fn(T) -> Update) {
    if told != wanted {
        told.clone_from(wanted);
        updates.push(update(wanted.clone()));
    }
}

/// Removals come first, so that a client never holds more than the limit.
fn compare_maps<K: Clone + Ord, V: Clone + PartialEq>(
    told: &mut BTreeMap<K, V>,
    wanted: BTreeMap<K, V>,
    updates: &mut Vec<Update>,
    update: fn(K, Option<V>) -> Update,
) {
    let removed = told.keys().filter(|key| !wanted.contains_key(key));
    updates.extend(removed.map(|key| update(key.clone(), None)));
    let changed = wanted.iter().filter(|(key, value)| told.get(key) != Some(value));
    updates.extend(changed.map(|(key, value)| update(key.clone(), Some(value.clone()))));
    *told = wanted;
}
