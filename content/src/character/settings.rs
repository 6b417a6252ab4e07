//! A character file: the TOML that says which joints, clips and capsules of a model make a character.

use std::collections::BTreeMap;
use std::fmt;

use boresight_shared::ids::BodyPart;
use boresight_shared::text::TextError;
use boresight_shared::toml_file;
use serde::{Deserialize, Deserializer, de};

use crate::level_files::Coordinates;

const VERSION: u32 = 1;
/// The keys of `[clips]`: the upright clips, and then the two crouched ones.
pub const CLIP_KEYS: [&str; 9] = ["idle", "walk", "run", "sprint", "jump", "fall", "climb", "crouch", "crouch_walk"];
pub const USUAL_PITCH_SHARE: f32 = 0.4;

/// What a character file says.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CharacterSettings {
    #[serde(default, rename = "version")]
    pub _version: de::IgnoredAny,
    pub model: String,
    #[serde(default = "one")]
    pub scale: f32,
    /// How far the model is turned to the left, so that it faces −Z. glTF's models face +Z.
    #[serde(default = "half_turn")]
    pub turn_deg: f32,
    pub hips: String,
    pub spine: String,
    /// Each leg's thigh, calf and foot.
    #[serde(default)]
    pub legs: Vec<Vec<String>>,
    #[serde(default = "usual_pitch_share")]
    pub pitch_share: f32,
    #[serde(default)]
    pub clips: BTreeMap<String, String>,
    #[serde(default, rename = "capsule")]
    pub capsules: Vec<CapsuleSetting>,
}

/// A capsule on the model at rest, after its scale and its turn.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CapsuleSetting {
    #[serde(deserialize_with = "body_part")]
    pub part: BodyPart,
    pub joint: String,
    pub from: Coordinates,
    pub to: Coordinates,
    pub radius_m: f32,
}

fn one() -> f32 {
    1.0
}

fn half_turn() -> f32 {
    180.0
}

fn usual_pitch_share() -> f32 {
    USUAL_PITCH_SHARE
}

fn body_part<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BodyPart, D::Error> {
    let name = String::deserialize(deserializer)?;
    let part = BodyPart::ALL.into_iter().find(|part| part.name().eq_ignore_ascii_case(name.trim()));
    part.ok_or_else(|| de::Error::unknown_variant(&name, &["head", "torso", "arm", "leg"]))
}

impl CharacterSettings {
    pub fn parse(text: &str) -> Result<Self, TextError> {
        toml_file::check_version(text, "character file", VERSION)?;
        toml_file::parse(text)
    }
}

/// The file, with a comment on each key.
impl fmt::Display for CharacterSettings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |text: &str| toml::Value::from(text);
        writeln!(out, "version = {VERSION}")?;
        writeln!(out, "model = {} # or a path from this file's folder", quoted(&self.model))?;
        writeln!(out, "scale = {:?} # metres in one unit of the model", self.scale)?;
        writeln!(out, "turn_deg = {:?} # turns the model to the left, so that it faces -Z", self.turn_deg)?;
        writeln!(out, "hips = {}", quoted(&self.hips))?;
        writeln!(out, "spine = {} # aim pitch and lean turn this joint", quoted(&self.spine))?;
        writeln!(
            out,
            "legs = {} # thigh, calf and foot; a derived crouch bends them",
            toml::Value::from(self.legs.clone())
        )?;
        writeln!(out, "pitch_share = {:?} # how much of the aim's pitch the spine follows", self.pitch_share)?;
        writeln!(
            out,
            "\n# The model's animation for each clip. A clip that is left out is borrowed or derived.\n[clips]"
        )?;
        for key in CLIP_KEYS {
            match self.clips.get(key) {
                Some(animation) => writeln!(out, "{key} = {}", quoted(animation))?,
                None => writeln!(out, "# {key} = \"\"")?,
            }
        }
        writeln!(out, "\n# Each capsule follows its joint. Its ends are in metres, on the model at rest, with Y up.")?;
        for (index, capsule) in self.capsules.iter().enumerate() {
            let [from, to] = [capsule.from, capsule.to].map(|end| format!("{:.3?}", end.0.to_array()));
            writeln!(out, "{}[[capsule]]", if index == 0 { "" } else { "\n" })?;
            writeln!(out, "part = \"{}\"\njoint = {}", capsule.part.name(), quoted(&capsule.joint))?;
            writeln!(out, "from = {from}\nto = {to}\nradius_m = {:.3}", capsule.radius_m)?;
        }
        Ok(())
    }
}
