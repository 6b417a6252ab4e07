//! The rules file: all that shapes a match except its level and its weapons.

use serde::{Deserialize, Serialize};

use crate::assist::AssistRules;
use crate::phase::PhaseRules;
use crate::stature::{CROUCHED_HEIGHT_M, STANDING_HEIGHT_M, Stature};
use crate::text::TextError;
use crate::time::{MOMENTS_PER_TICK, TickRate};
use crate::toml_file;
use crate::weapon::MAX_SLOTS;

const FORMAT_VERSION: u32 = 1;
const MAX_LOADOUTS: usize = 256;

/// The rules of a match. Every key of the file has a default. Its tables are set through [`Rules::from_toml`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Rules {
    version: u32,
    /// Who fights whom in deathmatch.
    pub mode: Mode,
    /// Steps a second.
    pub tick_rate: TickRate,
    /// The most players on a team.
    pub team_size: u8,
    /// Whether shots hurt team-mates. If not, they pass through them.
    pub friendly_fire: bool,
    /// The kills, of a player or a team, that end the match. Zero means no limit.
    pub score_limit: u32,
    /// The seconds after which the match ends. Zero means no limit.
    pub time_limit_s: f32,
    /// The seconds from a death to the next spawn.
    pub respawn_s: f32,
    /// Whether each slot has a spawn point of its own, in the level's order, instead of one away from enemies.
    pub fixed_spawns: bool,
    /// Health at a spawn.
    pub health: u16,
    /// The wind that projectiles drift in, as `[x, y, z]`.
    pub wind_mps: [f32; 3],
    /// Whether a player may ask for any one weapon in place of a loadout. Unset, that is so if none is listed.
    pub any_weapon: Option<bool>,
    /// Whether clients are shown every enemy at full health.
    #[serde(skip_serializing_if = "crate::toml_file::is_default")]
    pub hide_enemy_health: bool,
    /// The game mode, if it is not deathmatch.
    #[serde(skip_serializing_if = "crate::toml_file::is_default")]
    #[doc(hidden)]
    pub game: GameRules,
    /// Warm-up and rounds.
    #[doc(hidden)]
    pub phases: PhaseRules,
    /// How players move.
    #[doc(hidden)]
    pub movement: MovementRules,
    /// How large players are to shots.
    #[doc(hidden)]
    pub hitboxes: HitboxRules,
    /// What the server compensates for and what it keeps from clients.
    #[doc(hidden)]
    pub netcode: NetcodeRules,
    /// Who gets which help with aiming.
    #[serde(skip_serializing_if = "crate::toml_file::is_default")]
    #[doc(hidden)]
    pub assist: AssistRules,
    /// The loadouts on offer. Players who ask for none are dealt them in turn.
    #[serde(rename = "loadout", skip_serializing_if = "Vec::is_empty")]
    pub loadouts: Vec<Loadout>,
}

/// Who fights whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Mode {
    /// Everybody against everybody.
    FreeForAll,
    /// Red against blue.
    TeamDeathmatch,
}

/// The `[game]` table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct GameRules {
    /// The mode's name. In a rules file, it can be a script's path.
    pub mode: Option<String>,
    /// The mode's own keys.
    pub settings: toml::Table,
}

impl GameRules {
    /// The settings as a `T`.
    ///
    /// # Errors
    /// If they do not fit it.
    pub fn settings_as<T: serde::de::DeserializeOwned>(&self) -> Result<T, TextError> {
        self.settings.clone().try_into().map_err(|error: toml::de::Error| TextError::whole(error.message()))
    }
}

/// A named set of weapons.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Loadout {
    /// What a client asks for.
    pub name: String,
    /// One to four weapons, by name. The first is in hand at a spawn.
    pub weapons: Vec<String>,
}

impl Loadout {
    /// A loadout of the named weapons.
    pub fn new(name: &str, weapons: &[&str]) -> Self {
        Self { name: name.to_owned(), weapons: weapons.iter().map(|&weapon| weapon.to_owned()).collect() }
    }
}

/// How players move.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MovementRules {
    /// The top speed.
    pub run_mps: f32,
    /// The speed with the walk key down.
    pub walk_mps: f32,
    /// The speed when crouched.
    pub crouch_mps: f32,
    /// How fast the keys change the velocity on the ground.
    pub acceleration_mps2: f32,
    /// How fast the keys change the velocity in the air.
    pub air_acceleration_mps2: f32,
    /// The share of its speed that the ground takes from a body each second.
    pub friction_per_s: f32,
    /// How high a jump lifts the feet.
    pub jump_m: f32,
    /// The pull on players.
    pub gravity_mps2: f32,
    /// The highest step that is walked up.
    pub step_m: f32,
    /// The speed with the sprint key down. With zero, nobody sprints.
    pub sprint_mps: f32,
    /// The speed on a ladder.
    pub climb_mps: f32,
    /// How far the eye leans to a side. With zero, nobody leans.
    pub lean_m: f32,
    /// The radius of a body, against the level and against others.
    pub radius_m: f32,
    /// The height of a standing body.
    pub height_m: f32,
    /// The height of a crouched body.
    pub crouched_height_m: f32,
    /// Whether players are in each other's way.
    pub collision: bool,
    /// How far running feet are heard. With zero, they are silent.
    pub footsteps_m: f32,
}

impl MovementRules {
    /// A body's heights.
    pub fn stature(&self) -> Stature {
        Stature::new(self.height_m, self.crouched_height_m)
    }
}

/// How large players are to shots.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct HitboxRules {
    /// The radius of the head.
    pub head_radius_m: f32,
    /// The radius of the torso.
    pub torso_radius_m: f32,
    /// The radius of an arm.
    pub arm_radius_m: f32,
    /// The radius of a leg.
    pub leg_radius_m: f32,
}

/// What the server compensates for and what it keeps from clients.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct NetcodeRules {
    /// Whether shots are judged against what the shooter was shown.
    pub lag_compensation: bool,
    /// The longest rewind. Unset, it is 220 ms plus four ticks.
    pub rewind_cap_ms: Option<f32>,
    /// Whether enemies who cannot come into sight are kept from a client.
    pub culling: bool,
    /// Whether each player gets its spread seed. Tracers are then exact, and a cheat can cancel spread.
    pub share_spread_seed: bool,
    /// The most packets a second that each end sends, from 32 to 128. Unset, there is one for each tick.
    pub packet_rate: Option<u32>,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            version: FORMAT_VERSION,
            mode: Mode::FreeForAll,
            tick_rate: TickRate::default(),
            team_size: 64,
            friendly_fire: false,
            score_limit: 0,
            time_limit_s: 0.0,
            respawn_s: 1.5,
            fixed_spawns: false,
            health: 100,
            wind_mps: [0.0; 3],
            any_weapon: None,
            hide_enemy_health: false,
            game: GameRules::default(),
            phases: PhaseRules::default(),
            movement: MovementRules::default(),
            hitboxes: HitboxRules::default(),
            netcode: NetcodeRules::default(),
            assist: AssistRules::default(),
            loadouts: Vec::new(),
        }
    }
}

impl Default for MovementRules {
    fn default() -> Self {
        Self {
            run_mps: 5.5,
            walk_mps: 2.8,
            crouch_mps: 1.9,
            acceleration_mps2: 50.0,
            air_acceleration_mps2: 8.0,
            friction_per_s: 6.0,
            jump_m: 0.9,
            gravity_mps2: 18.0,
            step_m: 0.55,
            sprint_mps: 0.0,
            climb_mps: 2.8,
            lean_m: 0.0,
            radius_m: 0.35,
            height_m: STANDING_HEIGHT_M,
            crouched_height_m: CROUCHED_HEIGHT_M,
            collision: false,
            footsteps_m: 0.0,
        }
    }
}

impl Default for HitboxRules {
    fn default() -> Self {
        Self { head_radius_m: 0.13, torso_radius_m: 0.21, arm_radius_m: 0.065, leg_radius_m: 0.1 }
    }
}

impl Default for NetcodeRules {
    fn default() -> Self {
        Self { lag_compensation: true, rewind_cap_ms: None, culling: true, share_spread_seed: false, packet_rate: None }
    }
}

/// A key of the file, as its path of tables, and what is wrong with its value.
type Fault = (Vec<&'static str>, String);

impl Rules {
    /// Reads the text of a rules file.
    ///
    /// # Errors
    /// On an unknown key or an impossible value, with its line.
    pub fn from_toml(text: &str) -> Result<Self, TextError> {
        let rules: Self = toml_file::parse(text)?;
        rules.check_values().map_err(|(path, cause)| toml_file::error_at_key(text, &path, cause))?;
        rules.check_loadouts().map_err(|(index, key, cause)| {
            toml_file::error_at_key(text, &["loadout", &index.to_string(), key], cause)
        })?;
        Ok(rules)
    }

    /// The rules as a file, with every key written out.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("rules hold only what TOML can express")
    }

    /// The name of the game mode, unless it is deathmatch.
    pub fn mode_name(&self) -> Option<&str> {
        self.game.mode.as_deref()
    }

    /// The longest rewind, in 256ths of a tick.
    #[doc(hidden)]
    pub fn rewind_cap(&self) -> i64 {
        match self.netcode.rewind_cap_ms {
            Some(cap_ms) => self.tick_rate.moments_in_us((cap_ms * 1000.0) as i64).max(MOMENTS_PER_TICK),
            None => self.tick_rate.moments_in_us(220_000) + 4 * MOMENTS_PER_TICK,
        }
    }

    /// The ticks from one packet to the next.
    #[doc(hidden)]
    pub fn ticks_per_packet(&self) -> u64 {
        self.netcode.packet_rate.map_or(1, |rate| self.tick_rate.hz().div_ceil(rate.max(1)).into())
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        self.check_values().map_err(|(_, cause)| cause)?;
        self.check_loadouts().map_err(|(.., cause)| cause)
    }

    fn check_values(&self) -> Result<(), Fault> {
        if self.version != FORMAT_VERSION {
            let cause = format!("this release reads rules of version {FORMAT_VERSION}, not {}", self.version);
            return Err((vec!["version"], cause));
        }
        let Self { movement, hitboxes, .. } = self;
        let hundredths = |limit: f32| libm::roundf(limit * 100.0) / 100.0;
        let ranges = [
            ("team_size", self.team_size.into(), 1.0, 64.0),
            ("time_limit_s", self.time_limit_s, 0.0, 604_800.0),
            ("respawn_s", self.respawn_s, 0.0, 600.0),
            ("health", self.health.into(), 1.0, 60_000.0),
            ("wind_mps", self.wind_mps[0], -100.0, 100.0),
            ("wind_mps", self.wind_mps[1], -100.0, 100.0),
            ("wind_mps", self.wind_mps[2], -100.0, 100.0),
            ("phases.min_players", self.phases.min_players.into(), 0.0, 128.0),
            ("phases.warmup_s", self.phases.warmup_s, 0.0, 3600.0),
            ("phases.rounds_to_win", self.phases.rounds_to_win.into(), 0.0, 1000.0),
            ("phases.round_s", self.phases.round_s, 1.0, 3600.0),
            ("phases.round_pause_s", self.phases.round_pause_s, 0.0, 600.0),
            ("phases.intermission_s", self.phases.intermission_s, 0.0, 600.0),
            ("movement.run_mps", movement.run_mps, 0.5, 30.0),
            ("movement.walk_mps", movement.walk_mps, 0.0, 30.0),
            ("movement.crouch_mps", movement.crouch_mps, 0.0, 30.0),
            ("movement.acceleration_mps2", movement.acceleration_mps2, 1.0, 1000.0),
            ("movement.air_acceleration_mps2", movement.air_acceleration_mps2, 0.0, 1000.0),
            ("movement.friction_per_s", movement.friction_per_s, 0.0, 20.0),
            ("movement.jump_m", movement.jump_m, 0.0, 10.0),
            ("movement.gravity_mps2", movement.gravity_mps2, 1.0, 100.0),
            ("movement.step_m", movement.step_m, 0.4, 0.8),
            ("movement.sprint_mps", movement.sprint_mps, 0.0, 30.0),
            ("movement.climb_mps", movement.climb_mps, 0.5, 10.0),
            ("movement.height_m", movement.height_m, 1.0, 3.0),
            ("movement.crouched_height_m", movement.crouched_height_m, 0.9, movement.height_m),
            // On the steepest slope, the ground under a body's rim has to be less than a step up.
            ("movement.radius_m", movement.radius_m, 0.25, hundredths(movement.step_m / 1.1)),
            ("movement.lean_m", movement.lean_m, 0.0, hundredths(movement.height_m * 0.3)),
            ("movement.footsteps_m", movement.footsteps_m, 0.0, 100.0),
            ("hitboxes.head_radius_m", hitboxes.head_radius_m, 0.01, 1.0),
            ("hitboxes.torso_radius_m", hitboxes.torso_radius_m, 0.01, 1.0),
            ("hitboxes.arm_radius_m", hitboxes.arm_radius_m, 0.01, 1.0),
            ("hitboxes.leg_radius_m", hitboxes.leg_radius_m, 0.01, 1.0),
            ("netcode.rewind_cap_ms", self.netcode.rewind_cap_ms.unwrap_or(0.0), 0.0, 1000.0),
            ("netcode.packet_rate", self.netcode.packet_rate.unwrap_or(128) as f32, 32.0, 128.0),
        ];
        for (key, value, least, most) in ranges {
            if !(least..=most).contains(&value) {
                return Err((key.split('.').collect(), format!("`{key}` is {least} to {most}, not {value}")));
            }
        }
        self.assist.check()
    }

    /// A fault comes with its loadout's place in the list, and its key.
    fn check_loadouts(&self) -> Result<(), (usize, &'static str, String)> {
        if self.loadouts.len() > MAX_LOADOUTS {
            return Err((MAX_LOADOUTS, "name", format!("there are more than {MAX_LOADOUTS} loadouts")));
        }
        for (index, Loadout { name, weapons }) in self.loadouts.iter().enumerate() {
            if !(1..=MAX_SLOTS).contains(&weapons.len()) {
                let cause = format!("loadout {name:?} has {} weapons, and needs 1 to {MAX_SLOTS}", weapons.len());
                return Err((index, "weapons", cause));
            }
            if self.loadouts[..index].iter().any(|other| other.name.eq_ignore_ascii_case(name)) {
                return Err((index, "name", format!("two loadouts are named {name:?}")));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_come_back_from_their_own_text() {
        let mut rules = Rules::from_toml("Mode = 'team-deathmatch'\n[Movement]\nrun_mps = 7.3\n").unwrap();
        rules.loadouts.push(Loadout::new("scout", &["marksman"]));
        assert_eq!((rules.mode, rules.movement.run_mps), (Mode::TeamDeathmatch, 7.3));
        assert_eq!(Rules::from_toml(&rules.to_toml()).unwrap(), rules);
    }

    #[test]
    fn faults_name_their_line_and_cause() {
        for (text, line, cause) in [
            ("health = 50\nhelth = 3", 2, "helth"),
            ("\n[movement]\n\nrun_mps = nan", 4, "0.5 to 30"),
            ("tick_rate = 500", 1, "20 to 128"),
            ("version = 9", 1, "version 1"),
            ("health = 1\nHEALTH = 2", 1, "twice"),
            ("\n[[loadout]]\nname = 'x'\nweapons = []", 4, "1 to 4"),
            ("[[loadout]]\nname = 'x'\nweapons = ['a']\n[[loadout]]\nname = 'X'\nweapons = ['a']", 5, "two loadouts"),
        ] {
            let error = Rules::from_toml(text).unwrap_err();
            assert!(error.line == Some(line) && error.cause.contains(cause), "{text:?} gave {error}");
        }
    }
}
