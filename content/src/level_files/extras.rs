//! The glTF `extras` that say what a level file can say. Blender writes an object's custom properties there.

use boresight_shared::ids::Team;
use serde_json::Value;

use super::settings::{SCALES, UpAxis};
use super::warning::LevelWarning;

/// What the `extras` of a node, a material or a scene say.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    pub ignore: bool,
    pub spawn: bool,
    pub team: Option<Team>,
    pub yaw_deg: Option<f32>,
    pub zone: Option<String>,
    pub marker: Option<String>,
    pub scale: Option<f32>,
    pub up: Option<UpAxis>,
}

impl Extras {
    /// Other tools write `extras` too, so unknown keys are passed over, and a value that does not fit is no error.
    pub fn read(extras: &Value, owner: &str, warnings: &mut Vec<LevelWarning>) -> Self {
        let mut read = Self::default();
        for (key, value) in extras.as_object().into_iter().flatten() {
            if let Err(expected) = read.set(&key.to_ascii_lowercase(), value) {
                warnings.push(LevelWarning::UnfitExtra { owner: owner.to_owned(), key: key.clone(), expected });
            }
        }
        read
    }

    /// Fails with what the key takes.
    fn set(&mut self, key: &str, value: &Value) -> Result<(), &'static str> {
        let number = value.as_f64().map(|number| number as f32).filter(|number| number.is_finite());
        // Older versions of Blender have only numbers for yes and no.
        let flag = value.as_bool().or(number.map(|number| number != 0.0));
        let text = value.as_str().map(str::trim).filter(|text| !text.is_empty());
        let team = text.and_then(Team::named);
        match key {
            "ignore" => self.ignore = flag.ok_or("true or false")?,
            "spawn" if team.is_some() => {
                self.spawn = true;
                self.team = team;
            }
            "spawn" => self.spawn = flag.ok_or("true, \"red\", \"blue\", \"green\" or \"yellow\"")?,
            "team" => self.team = Some(team.ok_or("\"red\", \"blue\", \"green\" or \"yellow\"")?),
            "yaw_deg" => self.yaw_deg = Some(number.ok_or("a number")?),
            "zone" => self.zone = Some(text.ok_or("a name")?.to_owned()),
            "marker" => self.marker = Some(text.ok_or("a name")?.to_owned()),
            "scale" => self.scale = Some(number.filter(|scale| SCALES.contains(scale)).ok_or("a number above zero")?),
            "up" => self.up = Some(text.and_then(UpAxis::named).ok_or("\"y\" or \"z\"")?),
            _ => {}
        }
        Ok(())
    }
}
