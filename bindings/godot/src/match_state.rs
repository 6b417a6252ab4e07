//! How the match stands, as dictionaries: its status, scores, variables, goals, menu and statistics.

use std::time::Duration;

use boresight_client::{Client, EntityId, Owner, Phase, PlayerId, Side, Team, Value};
use godot::prelude::*;

use crate::convert::{dictionary, slot, team_name, vector};
use crate::pose::weapon_name;

pub fn status(client: &mut Client) -> VarDictionary {
    let Some(content) = client.content() else { return VarDictionary::new() };
    let standing = client.standing();
    let round = if let Phase::Round(round) | Phase::RoundOver(round, _) = standing.phase { round } else { 0 };
    let round_winner = match standing.phase {
        Phase::RoundOver(_, Some(Side::Team(team))) => team_name(Some(team)).to_variant(),
        Phase::RoundOver(_, Some(Side::Player(player))) => slot(Some(player)).to_variant(),
        _ => Variant::nil(),
    };
    let weapons: PackedStringArray = client.weapons().iter().map(|&id| weapon_name(content, id)).collect();
    let state = client.game_state();
    let columns: PackedStringArray = state.iter().flat_map(|state| state.columns()).map(GString::from).collect();
    dictionary! {
        "player" => slot(client.player()),
        "team" => team_name(client.team()),
        "weapons" => weapons,
        "full_health" => content.rules().health,
        "level" => GString::from(content.level().name()),
        "phase" => GString::from(standing.phase.name()),
        "mode_phase" => GString::from(state.map_or("", |state| state.phase())),
        "round" => round,
        "round_winner" => round_winner,
        "red_rounds" => standing.team_rounds[0],
        "blue_rounds" => standing.team_rounds[1],
        "time_left" => client.time_left().map_or(-1.0, |left| left.as_secs_f32()),
        "columns" => columns,
    }
}

pub fn scores(client: &mut Client) -> Array<VarDictionary> {
    let scores = client.scores().iter().map(|score| {
        dictionary! {
            "player" => slot(Some(score.player)),
            "name" => score.name,
            "team" => team_name(score.team),
            "kills" => score.kills,
            "deaths" => score.deaths,
            "rounds" => score.rounds,
        }
    });
    scores.collect()
}

/// The owner that a dictionary names by `team`, `player` or `entity`. One that names none stands for the match.
pub fn owner(named: &VarDictionary) -> Option<Owner> {
    if let Some(team) = named.get("team") {
        Team::named(&team.try_to::<String>().ok()?).map(Owner::Team)
    } else if let Some(player) = named.get("player") {
        Some(Owner::Player(PlayerId(player.try_to().ok()?)))
    } else if let Some(entity) = named.get("entity") {
        Some(Owner::Entity(EntityId(entity.try_to().ok()?)))
    } else {
        Some(Owner::Match)
    }
}

pub fn variables(client: &Client, owner: Owner) -> VarDictionary {
    let mut variables = VarDictionary::new();
    for (name, value) in client.game_state().into_iter().flat_map(|state| state.variables(owner)) {
        let value = match value {
            Value::Bool(is_true) => is_true.to_variant(),
            Value::Number(number) => number.to_variant(),
            text => text.to_string().to_variant(),
        };
        variables.set(name, &value);
    }
    variables
}

pub fn goals(client: &mut Client) -> Array<VarDictionary> {
    let goals = client.game_state().into_iter().flat_map(|state| state.goals()).map(|(id, goal)| {
        dictionary! {
            "id" => id.0,
            "position" => vector(goal.at),
            "label" => goal.label,
            "radius" => goal.radius_m,
            "priority" => goal.priority,
        }
    });
    goals.collect()
}

pub fn menu(client: &mut Client) -> Array<VarDictionary> {
    let items = client.game_state().into_iter().flat_map(|state| state.menu());
    items
        .map(|item| dictionary! { "label" => item.label, "message" => item.message, "is_enabled" => item.is_enabled })
        .collect()
}

pub fn statistics(client: &mut Client) -> VarDictionary {
    let stats = client.stats();
    let delays = client.delays().unwrap_or_default();
    let ms = |delay: Duration| delay.as_secs_f64() * 1000.0;
    dictionary! {
        "round_trip_ms" => ms(delays.round_trip()),
        "rewind_ms" => ms(delays.rewind),
        "since_snapshot_ms" => ms(delays.since_snapshot),
        "commands_sent" => stats.commands_sent as i64,
        "commands_on_time" => stats.commands_on_time as i64,
        "snapshots" => stats.snapshots as i64,
        "snapshot_ticks" => stats.snapshot_ticks as i64,
        "corrections" => stats.corrections as i64,
        "shots_fired" => stats.shots_fired as i64,
        "shots_hit" => stats.shots_hit as i64,
        "shots_compared" => stats.shots_compared as i64,
        "shots_agreed" => stats.shots_agreed as i64,
        "kills" => stats.kills as i64,
        "deaths" => stats.deaths as i64,
    }
}
