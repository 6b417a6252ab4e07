//! Reads the settings of joining and hosting from the properties of the addon's objects.

use std::path::PathBuf;

use boresight_bindings::{ConnectSettings, Identity, ListenSettings, MatchSettings, SetupError};
use boresight_client::assist::{Technique, Tuning};
use boresight_client::{Credential, Device, Profile};
use godot::prelude::*;

/// Settings by name. One that is missing, or of another type, is taken as not set.
pub struct Settings(pub VarDictionary);

impl Settings {
    fn get<T: FromGodot>(&self, key: &str) -> Option<T> {
        self.0.get(key)?.try_to().ok()
    }

    fn text(&self, key: &str) -> Option<String> {
        self.get::<String>(key).filter(|text| !text.is_empty())
    }

    fn path(&self, key: &str) -> Option<PathBuf> {
        self.text(key).map(PathBuf::from)
    }

    pub fn profile(&self) -> Result<Profile, SetupError> {
        let identity = self.path("key_file").map_or(Identity::Random, Identity::File);
        let mut profile = identity.profile(&self.text("name").unwrap_or_default())?;
        let token = self.text("token").map(Credential::Token);
        profile.credential = token.or(self.text("password").map(Credential::Password)).unwrap_or_default();
        let devices = [Device::Mouse, Device::Controller, Device::Touch];
        profile.device = self.get::<u32>("device").and_then(|at| devices.get(at as usize).copied()).unwrap_or_default();
        profile.loadout = self.text("loadout");
        profile.room = self.text("room");
        profile.is_spectator = self.get("is_spectator").unwrap_or_default();
        Ok(profile)
    }

    pub fn connect(&self) -> ConnectSettings {
        ConnectSettings {
            address: self.text("address").unwrap_or_default(),
            fingerprint: self.text("fingerprint"),
            ca_pem: self.text("ca_pem"),
            server_name: self.text("server_name"),
            test_rtt_ms: self.get("test_rtt_ms").unwrap_or_default(),
            test_jitter_ms: self.get("test_jitter_ms").unwrap_or_default(),
            test_loss: self.get("test_loss").unwrap_or_default(),
        }
    }

    pub fn listen(&self) -> ListenSettings {
        ListenSettings { address: self.text("listen"), password: self.text("password") }
    }

    pub fn played(&self) -> MatchSettings {
        let mut settings = MatchSettings {
            max_players: self.get("max_players").unwrap_or_default(),
            fill: self.get("fill").unwrap_or_default(),
            bot_skill: self.get("bot_skill"),
            replays: self.path("replays"),
            ..MatchSettings::default()
        };
        settings.sources.rules = self.path("rules");
        settings.sources.map = self.path("map");
        settings.sources.weapons = self.path("weapons");
        settings.sources.mode = self.path("mode");
        settings.sources.character = self.path("character");
        settings
    }
}

/// The tuning that declines the techniques whose bits are set, in the order of [`Technique::ALL`].
pub fn tuning_without(declined: u32) -> Tuning {
    let techniques = Technique::ALL.iter().enumerate();
    techniques
        .fold(Tuning::default(), |tuning, (bit, &technique)| tuning.with_technique(technique, declined >> bit & 1 == 0))
}
