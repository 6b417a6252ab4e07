//! From the client's events to the signals of `BoresightClient`.

use boresight_bindings::Frame;
use boresight_client::{Agreement, Event, FiredShot, Owner, WeaponId};
use godot::prelude::*;

use crate::convert::{dictionary, part_name, slot, team_name, vector};
use crate::pose::weapon_name;

/// The arguments for `emit_signal`. An event that has no signal gives `None`.
pub fn signal_of(event: Event, frame: &Frame) -> Option<VarArray> {
    let weapon = |id: Option<WeaponId>| {
        frame.content.as_ref().zip(id).map(|(content, id)| weapon_name(content, id)).unwrap_or_default()
    };
    let shot = |shot: FiredShot| {
        dictionary! {
            "number" => shot.number,
            "weapon" => weapon(Some(shot.weapon)),
            "origin" => vector(shot.origin),
            "direction" => vector(shot.direction.unwrap_or_else(|| shot.aim.direction())),
        }
    };
    let plain = |name: &str| Some([name.to_variant()].into_iter().collect());
    let (name, details) = match event {
        Event::MatchBegan => return plain("match_began"),
        Event::MatchEnded => return plain("match_ended"),
        Event::Phase(_) => return plain("phase_changed"),
        Event::Spawned => return plain("spawned"),
        Event::Fired(fired) => ("fired", shot(fired)),
        Event::Judged(verdict) => {
            let mut details = shot(verdict.shot);
            let pellets: PackedVector3Array = verdict.directions.iter().copied().map(vector).collect();
            let more = dictionary! {
                "pellets" => pellets,
                "victim" => slot(verdict.victim.map(|(player, _)| player)),
                "part" => part_name(verdict.victim.map(|(_, part)| part)),
                "has_disagreed" => verdict.agreement == Agreement::Disagreed,
            };
            details.extend_dictionary(&more, true);
            ("judged", details)
        }
        Event::Dealt { victim, part, damage, .. } => (
            "dealt",
            dictionary! { "victim" => slot(Some(victim)), "part" => part_name(Some(part)), "damage" => damage },
        ),
        Event::Hurt { from_yaw_deg, damage, .. } => {
            ("hurt", dictionary! { "from_yaw" => from_yaw_deg, "damage" => damage })
        }
        Event::Killed { victim, by, part, .. } => {
            let details = dictionary! {
                "victim" => slot(Some(victim)),
                "killer" => slot(by.map(|(killer, _)| killer)),
                "weapon" => weapon(by.map(|(_, weapon)| weapon)),
                "part" => part_name(part),
            };
            ("killed", details)
        }
        Event::ShotSeen { shooter, weapon: id, origin, direction, .. } => {
            let details = dictionary! {
                "shooter" => slot(Some(shooter)),
                "weapon" => weapon(Some(id)),
                "origin" => vector(origin),
                "direction" => vector(direction),
            };
            ("shot_seen", details)
        }
        Event::ShotHeard { from_yaw_deg, near, .. } => {
            ("shot_heard", dictionary! { "from_yaw" => from_yaw_deg, "is_near" => near })
        }
        Event::Footstep { player, from_yaw_deg, near, .. } => {
            ("footstep_heard", dictionary! { "player" => slot(player), "from_yaw" => from_yaw_deg, "is_near" => near })
        }
        Event::Flashed(duration) => ("flashed", dictionary! { "seconds" => duration.as_secs_f32() }),
        Event::Missile { id, weapon: fired_by, position, velocity, .. } => {
            let details = dictionary! {
                "id" => id,
                "weapon" => weapon(Some(fired_by)),
                "position" => vector(position),
                "velocity" => vector(velocity),
            };
            ("missile_seen", details)
        }
        Event::Blast(position) => ("exploded", dictionary! { "position" => vector(position) }),
        Event::Announcement(text) => ("announced", dictionary! { "text" => text }),
        Event::Chat(chat) => {
            let speaker = slot(Some(chat.speaker));
            (
                "chat_received",
                dictionary! { "speaker" => speaker, "is_for_team" => chat.is_for_team, "text" => chat.text },
            )
        }
        Event::VariableChanged { owner, name, .. } => {
            let mut details = match owner {
                Owner::Team(team) => dictionary! { "team" => team_name(Some(team)) },
                Owner::Player(player) => dictionary! { "player" => slot(Some(player)) },
                Owner::Entity(entity) => dictionary! { "entity" => entity.0 },
                _ => VarDictionary::new(),
            };
            details.set("name", &name.to_variant());
            ("variable_changed", details)
        }
        _ => return None,
    };
    Some([name.to_variant(), details.to_variant()].into_iter().collect())
}
