//! The game mode's side of a client: entities, variables, goals, the menu, scores, messages and chat.

use std::ffi::c_char;

use boresight_bindings::KeptEntity;
use boresight_client::{Client, EntityId, GameState, Owner, Score, Team, Value};

use crate::client::{BoresightClient, on_client};
use crate::convert::{choice, player_id, player_number};
use crate::enums::{BoresightGoalAction, BoresightOwnerKind, BoresightResult, BoresightTeam, BoresightValueKind};
use crate::math::BoresightVec3;
use crate::memory::{self, Growable};
use crate::result::Failure;
use crate::text::{BoresightName, BoresightText, c_text};

/// Whose a variable is. It never grows, so it has no `size`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightOwner {
    /// A `BoresightOwnerKind`.
    pub kind: u32,
    /// The `BoresightTeam`, the player's slot or the entity's ID.
    pub id: u32,
}

/// A pick-up, a carried object or a target, as it is to be drawn and as shots meet it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightEntity {
    /// The `sizeof` this struct.
    pub size: u32,
    /// It lasts as long as the entity.
    pub id: u32,
    /// Where it stands.
    pub position: BoresightVec3,
    /// Its radius.
    pub radius_m: f32,
    /// Its team.
    pub team: BoresightTeam,
    /// The player who carries it, or `BORESIGHT_NONE`.
    pub carrier: i32,
    /// How long USE has to be held on it, or -1 if it cannot be used.
    pub use_s: f32,
    /// Whether shots hit it.
    pub is_shootable: bool,
    /// What it is, to pick a model by.
    pub kind: BoresightText,
    /// A text to show at it.
    pub label: BoresightText,
}

/// A variable of the game mode.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightVariable {
    /// The `sizeof` this struct.
    pub size: u32,
    /// What it holds.
    pub kind: BoresightValueKind,
    /// Its value, unless it is a text.
    pub number: f64,
    /// Its name.
    pub name: BoresightText,
    /// Its value as it would be shown.
    pub text: BoresightText,
}

/// A waypoint for the player.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightGoal {
    /// The `sizeof` this struct.
    pub size: u32,
    /// It lasts as long as the goal.
    pub id: u32,
    /// Where it is.
    pub position: BoresightVec3,
    /// How near is near enough.
    pub radius_m: f32,
    /// What there is to do.
    pub action: BoresightGoalAction,
    /// A higher one matters more.
    pub priority: u32,
    /// A text to show at it.
    pub label: BoresightText,
}

/// An item of the player's menu.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightMenuItem {
    /// The `sizeof` this struct.
    pub size: u32,
    /// Whether it can be chosen now.
    pub is_enabled: bool,
    /// What to show.
    pub label: BoresightText,
    /// What to pass to `boresight_client_send_message` to choose it.
    pub message: BoresightText,
}

/// A column that the game mode adds to the scoreboard.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightColumn {
    /// The `sizeof` this struct.
    pub size: u32,
    /// The name of each player's variable to show in it.
    pub name: BoresightText,
}

/// A line of the scoreboard.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightScore {
    /// The `sizeof` this struct.
    pub size: u32,
    /// The player's slot.
    pub player: i32,
    /// Its team.
    pub team: BoresightTeam,
    /// Its kills.
    pub kills: u32,
    /// Its deaths.
    pub deaths: u32,
    /// The rounds that it has won.
    pub rounds: u32,
    /// Its name.
    pub name: BoresightName,
}

unsafe impl Growable for BoresightEntity {}
unsafe impl Growable for BoresightVariable {}
unsafe impl Growable for BoresightGoal {}
unsafe impl Growable for BoresightMenuItem {}
unsafe impl Growable for BoresightColumn {}
unsafe impl Growable for BoresightScore {}

impl BoresightOwner {
    fn checked(self) -> Result<Owner, Failure> {
        use BoresightOwnerKind as Kind;
        Ok(match choice("owner.kind", self.kind, 0, &[Kind::Match, Kind::Team, Kind::Player, Kind::Entity])? {
            Kind::Match => Owner::Match,
            Kind::Team => Owner::Team(choice("owner.id", self.id, BoresightTeam::Red as u32, Team::ALL)?),
            Kind::Player => Owner::Player(player_id(self.id.into())?),
            Kind::Entity => Owner::Entity(EntityId(self.id)),
        })
    }
}

impl From<Owner> for BoresightOwner {
    fn from(owner: Owner) -> Self {
        let (kind, id) = match owner {
            Owner::Team(team) => (BoresightOwnerKind::Team, BoresightTeam::from(Some(team)) as u32),
            Owner::Player(player) => (BoresightOwnerKind::Player, player.0.into()),
            Owner::Entity(entity) => (BoresightOwnerKind::Entity, entity.0),
            _ => (BoresightOwnerKind::Match, 0),
        };
        Self { kind: kind as u32, id }
    }
}

fn entity_of(KeptEntity { id, entity, position }: &KeptEntity) -> BoresightEntity {
    BoresightEntity {
        size: 0,
        id: id.0,
        position: (*position).into(),
        radius_m: entity.radius_m,
        team: entity.team.into(),
        carrier: player_number(entity.carrier()),
        use_s: entity.use_s.unwrap_or(-1.0),
        is_shootable: entity.is_shootable,
        kind: c_text(&entity.kind),
        label: c_text(&entity.label),
    }
}

fn variable_of((name, value): (&str, &Value)) -> BoresightVariable {
    let (kind, number) = match value {
        Value::Bool(is_true) => (BoresightValueKind::Bool, u8::from(*is_true).into()),
        Value::Number(number) => (BoresightValueKind::Number, *number),
        _ => (BoresightValueKind::Text, 0.0),
    };
    BoresightVariable { size: 0, kind, number, name: c_text(name), text: c_text(&value.to_string()) }
}

/// Runs the body of an exported function on the game state, which is empty before a match.
unsafe fn on_game_state(
    client: *mut BoresightClient,
    body: impl FnOnce(&GameState) -> Result<(), Failure>,
) -> BoresightResult {
    let read = |client: &mut Client| body(client.game_state().unwrap_or(&GameState::default()));
    unsafe { on_client(client, |client| client.with(read)) }
}

/// Lists the entities of the last update, up to 256.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_entities(
    client: *mut BoresightClient,
    items: *mut BoresightEntity,
    capacity: u32,
    count: *mut u32,
) -> BoresightResult {
    unsafe {
        on_client(client, |client| {
            memory::write_list(items, capacity, count, client.frame.entities.iter().map(entity_of))
        })
    }
}

/// One variable. It is empty if that is not set. The score of a player or a team is the one named `score`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_variable(
    client: *mut BoresightClient,
    owner: BoresightOwner,
    name: *const c_char,
    variable: *mut BoresightVariable,
) -> BoresightResult {
    unsafe {
        on_game_state(client, |state| {
            memory::write("variable", variable, || {
                let name = memory::text("name", name)?;
                Ok(variable_of((name, state.variable(owner.checked()?, name).ok_or(Failure::EMPTY)?)))
            })
        })
    }
}

/// Lists one owner's variables, in the order of their names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_variables(
    client: *mut BoresightClient,
    owner: BoresightOwner,
    items: *mut BoresightVariable,
    capacity: u32,
    count: *mut u32,
) -> BoresightResult {
    unsafe {
        on_game_state(client, |state| {
            memory::write_list(items, capacity, count, state.variables(owner.checked()?).map(variable_of))
        })
    }
}

/// Lists the player's goals, oldest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_goals(
    client: *mut BoresightClient,
    items: *mut BoresightGoal,
    capacity: u32,
    count: *mut u32,
) -> BoresightResult {
    unsafe {
        on_game_state(client, |state| {
            let goals = state.goals().map(|(id, goal)| BoresightGoal {
                size: 0,
                id: id.0,
                position: goal.at.into(),
                radius_m: goal.radius_m,
                action: goal.action.into(),
                priority: goal.priority.into(),
                label: c_text(&goal.label),
            });
            memory::write_list(items, capacity, count, goals)
        })
    }
}

/// Lists the player's menu, up to 32 items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_menu(
    client: *mut BoresightClient,
    items: *mut BoresightMenuItem,
    capacity: u32,
    count: *mut u32,
) -> BoresightResult {
    unsafe {
        on_game_state(client, |state| {
            let menu = state.menu().iter().map(|item| BoresightMenuItem {
                size: 0,
                is_enabled: item.is_enabled,
                label: c_text(&item.label),
                message: c_text(&item.message),
            });
            memory::write_list(items, capacity, count, menu)
        })
    }
}

/// Lists the columns that the game mode adds to the scoreboard, up to 8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_columns(
    client: *mut BoresightClient,
    items: *mut BoresightColumn,
    capacity: u32,
    count: *mut u32,
) -> BoresightResult {
    let item = |name: &String| BoresightColumn { size: 0, name: c_text(name) };
    unsafe {
        on_game_state(client, |state| memory::write_list(items, capacity, count, state.columns().iter().map(item)))
    }
}

/// Lists the scoreboard in slot order, up to 128 lines.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_scores(
    client: *mut BoresightClient,
    items: *mut BoresightScore,
    capacity: u32,
    count: *mut u32,
) -> BoresightResult {
    let item = |score: &Score| BoresightScore {
        size: 0,
        player: player_number(Some(score.player)),
        team: score.team.into(),
        kills: score.kills,
        deaths: score.deaths,
        rounds: score.rounds.into(),
        name: c_text(&score.name),
    };
    unsafe {
        on_client(client, |client| {
            client.with(|client| memory::write_list(items, capacity, count, client.scores().iter().map(item)))
        })
    }
}

unsafe fn send(
    client: *mut BoresightClient,
    text: *const c_char,
    how: impl FnOnce(&mut Client, &str),
) -> BoresightResult {
    unsafe {
        on_client(client, |client| {
            let text = memory::text("text", text)?;
            if let Some(error) = client.error() {
                return Err(error.into());
            }
            client.content()?;
            client.with(|client| how(client, text));
            Ok(())
        })
    }
}

/// Sends the game mode a message of up to 200 characters.
///
/// The server takes four messages and chat lines a second from a player, after a burst of 16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_send_message(
    client: *mut BoresightClient,
    text: *const c_char,
) -> BoresightResult {
    unsafe { send(client, text, Client::send_message) }
}

/// Says a line of up to 200 characters to everybody, or to the player's team.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_say(
    client: *mut BoresightClient,
    text: *const c_char,
    is_for_team: bool,
) -> BoresightResult {
    unsafe { send(client, text, if is_for_team { Client::say_to_team } else { Client::say }) }
}

/// Reports the player in a slot to the server's operator, with a reason of up to 200 characters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_report(
    client: *mut BoresightClient,
    player: u8,
    reason: *const c_char,
) -> BoresightResult {
    unsafe { send(client, reason, |client, reason| client.report(boresight_client::PlayerId(player), reason)) }
}
