//! The glTF `extras` that say what a level file can say. Blender writes an object's custom properties there.

use boresight_shared::ids::Team;
use boresight_shared::math::Vec3;
use serde::Deserialize;
use serde_json::Value;

use super::settings::{Coordinates, MoverSetting, SCALES, UpAxis};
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
    pub mover: Option<MoverSetting>,
    pub ladder: bool,
    /// Where a pad throws to.
    pub pad: Option<Vec3>,
    pub apex_m: Option<f32>,
    pub scale: Option<f32>,
    pub up: Option<UpAxis>,
}

impl Extras {
    /// Other tools write `extras` too, so unknown keys are passed over, and a value that does not fit is no error.
    pub fn read(extras: &Value, owner: &str, warnings: &mut Vec<LevelWarning>) -> Self {
        let mut read = Self::default();
        for (key, value) in extras.as_object().into_iter().flatten() {
            if let Err(expected) = read.set(&key.to_ascii_lowercase(), value, extras) {
                warnings.push(LevelWarning::UnfitExtra { owner: owner.to_owned(), key: key.clone(), expected });
            }
        }
        read
    }

    pub fn declares_fixture(&self) -> bool {
        self.mover.is_some() || self.ladder || self.pad.is_some()
    }

    /// Fails with what the key takes. `all` are the extras that it is one of.
    fn set(&mut self, key: &str, value: &Value, all: &Value) -> Result<(), &'static str> {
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
            "mover" => {
                let mover = mover_in(all).ok_or("a name, beside keys that a level file's `[[mover]]` could have")?;
                self.mover = Some(MoverSetting { name: Some(text.ok_or("a name")?.to_owned()), ..mover });
            }
            "ladder" => self.ladder = flag.ok_or("true or false")?,
            "pad" => self.pad = Some(Coordinates::deserialize(value).map_err(|_| "the three numbers of a point")?.0),
            "apex_m" => self.apex_m = Some(number.ok_or("a number")?),
            "scale" => self.scale = Some(number.filter(|scale| SCALES.contains(scale)).ok_or("a number above zero")?),
            "up" => self.up = Some(text.and_then(UpAxis::named).ok_or("\"y\" or \"z\"")?),
            _ => {}
        }
        Ok(())
    }
}

fn mover_in(extras: &Value) -> Option<MoverSetting> {
    let keys = extras.as_object()?.iter().map(|(key, value)| (key.to_ascii_lowercase(), value.clone()));
    serde_json::from_value(keys.filter(|(key, _)| MoverSetting::EXTRAS.contains(&key.as_str())).collect()).ok()
}
