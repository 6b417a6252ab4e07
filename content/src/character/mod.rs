//! Characters: a rigged model and a file that says how it is played, baked to tracks of capsules.
//!
//! `load` reads a `Model`. `guess` and `fit` write its character file. A `Puppet` joins the two, and bakes the rig.

mod crouch;
mod fit;
mod guess;
mod human;
mod load;
mod model;
mod puppet;
mod settings;
mod silhouette;

use std::path::Path;
use std::sync::Arc;

use boresight_shared::animation::{Animation, Clip};
use boresight_shared::hitbox::Skeleton;
use boresight_shared::pose::ShownPose;
use boresight_shared::rig::{ClipSource, Rig};
use boresight_shared::stature::Stature;
use boresight_shared::text::{TextError, printable};
use boresight_shared::toml_file;
use glam::{Affine3A, Quat, Vec3};

use self::model::{Model, blend};
use self::puppet::{KeyFault, Puppet};
use self::settings::CharacterSettings;
pub use self::silhouette::Silhouette;
use self::silhouette::{Capsule, Projection};
use crate::file::{ContentError, has_extension, read_limited};
use crate::text;

const MAX_MODEL_BYTES: u64 = 256 << 20;
const MAX_CHARACTER_FILE_BYTES: u64 = 1 << 20;
/// A character whose height differs from the body's by more than this share gets a warning.
const HEIGHT_TOLERANCE: f32 = 0.12;
/// A picture's side is this many times the character's height.
const PICTURE_SHARE: f32 = 1.3;

/// A character, ready to be played or drawn.
#[derive(Debug)]
pub struct Character {
    puppet: Puppet,
    rig: Arc<Rig>,
    skeleton: Skeleton,
    stature: Stature,
}

/// From where a character is looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewpoint {
    /// From ahead.
    Front,
    /// From its right.
    Side,
}

/// What `character import` makes of a model.
#[derive(Debug)]
pub struct ImportedCharacter {
    /// The character file.
    pub text: String,
    /// What was guessed, in words.
    pub guesses: Vec<String>,
    /// The character that the file gives.
    pub character: Character,
}

/// Guesses a character file for a rigged humanoid in glTF or GLB.
///
/// # Errors
/// If the model is broken, has no skin, is past a limit, or has no head or legs by name.
pub fn import_character(path: &Path) -> Result<ImportedCharacter, ContentError> {
    let model = read_model(path)?;
    // Nobody knows where the printed file will be saved, so it names its model by the whole path.
    let whole_path = std::path::absolute(path).map_err(|error| ContentError::new(path, error))?;
    let (settings, guesses) =
        guess::settings(&model, whole_path.display().to_string()).map_err(|error| ContentError::new(path, error))?;
    let text = settings.to_string();
    let character = CharacterSettings::parse(&text)
        .and_then(|settings| Character::new(name_of(path), model, &settings, &text, Stature::default()))
        .map_err(|error| ContentError::new(path, error.cause))?;
    Ok(ImportedCharacter { text, guesses, character })
}

/// Reads a character file, or `human` for the built-in one, for a body of these heights.
///
/// # Errors
/// If a file is missing, broken or past a limit, or the two do not fit together.
pub fn read_character(path: &Path, stature: Stature) -> Result<Character, ContentError> {
    let located = |error| ContentError::new(path, error);
    if is_builtin_character(path) {
        let (model, settings) = human::human(stature);
        return Character::new(human::NAME.to_owned(), model, &settings, "", stature).map_err(located);
    }
    if has_extension(path, "glb") || has_extension(path, "gltf") {
        return Err(ContentError::new(path, "is a model: `boresight character import` makes its character file"));
    }
    let bytes = read_limited(path, MAX_CHARACTER_FILE_BYTES)?;
    let text = text::decode(&bytes);
    let settings = CharacterSettings::parse(&text).map_err(located)?;
    // The model may lie anywhere. Only a skinned glTF is taken, and only its capsules ever reach a client.
    let model_path = path.parent().unwrap_or(Path::new("")).join(settings.model.replace('\\', "/"));
    let model = read_model(&model_path).map_err(|error| {
        located(toml_file::error_at_key(&text, &["model"], format!("`model` cannot be used: {error}")))
    })?;
    Character::new(name_of(path), model, &settings, &text, stature).map_err(located)
}

/// Whether a path is the name of the built-in character.
pub fn is_builtin_character(path: &Path) -> bool {
    path.as_os_str().eq_ignore_ascii_case(human::NAME)
}

fn read_model(path: &Path) -> Result<Model, ContentError> {
    // Opening a pipe would wait for good.
    if !path.is_file() {
        return Err(ContentError::new(path, "is not there, or is not a plain file"));
    }
    if !has_extension(path, "glb") && !has_extension(path, "gltf") {
        return Err(ContentError::new(path, "is not a model that can be read: the formats are .gltf and .glb"));
    }
    load::read(&read_limited(path, MAX_MODEL_BYTES)?, path).map_err(|error| ContentError::new(path, error))
}

fn name_of(path: &Path) -> String {
    printable(&path.file_stem().unwrap_or_default().to_string_lossy())
}

impl Character {
    /// `text` is the file of `settings`, by which an error finds its line.
    fn new(
        name: String,
        model: Model,
        settings: &CharacterSettings,
        text: &str,
        stature: Stature,
    ) -> Result<Self, TextError> {
        let puppet = Puppet::new(model, settings, stature).map_err(|KeyFault(path, cause)| {
            toml_file::error_at_key(text, &path.iter().map(String::as_str).collect::<Vec<_>>(), cause)
        })?;
        let rig = Arc::new(puppet.bake(name));
        Ok(Self { skeleton: Skeleton::of_character(rig.clone())?, puppet, rig, stature })
    }

    /// Its baked clips.
    pub fn rig(&self) -> &Arc<Rig> {
        &self.rig
    }

    /// What is odd about it, in words.
    pub fn warnings(&self) -> Vec<String> {
        let stances = [(false, "stands", "height_m"), (true, "crouches", "crouched_height_m")];
        let warnings = stances.into_iter().filter_map(|(is_crouched, verb, key)| {
            let own_m = self.height_m(is_crouched);
            let body_m = self.stature.height_m(u8::from(is_crouched).into());
            ((own_m / body_m - 1.0).abs() > HEIGHT_TOLERANCE).then(|| {
                format!("it {verb} {own_m:.2} m high and the body {body_m} m, so the eye is not in its head: set `movement.{key}` in the rules")
            })
        });
        warnings.collect()
    }

    /// Each different form of its clips, with whether it is crouched.
    pub fn distinct_clips(&self) -> Vec<(Clip, bool)> {
        let mut seen = Vec::<&ClipSource>::new();
        let mut clips: Vec<_> =
            [false, true].into_iter().flat_map(|it| Clip::ALL.iter().map(move |&clip| (clip, it))).collect();
        clips.retain(|&(clip, is_crouched)| {
            let source = &self.rig.track(clip, is_crouched).source;
            let is_new = !seen.contains(&source);
            seen.push(source);
            is_new
        });
        clips
    }

    /// The names of the model's joints. Each comes after its parent.
    pub fn joint_names(&self) -> impl Iterator<Item = &str> {
        self.puppet.model.joints.iter().map(|joint| joint.name.as_str())
    }

    /// Where those joints are in `pose`, for a player who stands at the origin and faces −Z.
    ///
    /// They are blended from the baked frames just as the hitboxes are, so a limb can be shortened and sheared.
    pub fn joints(&self, pose: &ShownPose) -> Vec<Affine3A> {
        let animation = pose.animation.unwrap_or(Animation::at(Clip::Idle, 0.0));
        let mut weighted = Vec::new();
        for layer in animation.layers(pose.crouch).filter(|layer| layer.weight > 0.0) {
            let track = self.rig.track(layer.clip, layer.is_crouched);
            let (first, share) = track.frame_at(layer.phase);
            let frame = |index: usize| self.puppet.pose(&track.source, index as f32 / (track.frames.len() - 1) as f32);
            weighted.extend([(frame(first), layer.weight * (1.0 - share)), (frame(first + 1), layer.weight * share)]);
        }
        let mut joints = blend(&weighted);
        let pitch = Quat::from_rotation_x(self.skeleton.spine_pitch_deg(pose).to_radians());
        let lean = Quat::from_rotation_z(-pose.lean_deg().to_radians());
        self.puppet.bend_spine(&mut joints, lean * pitch);
        joints
    }

    /// Whether it has a mesh to compare its capsules with.
    pub fn has_mesh(&self) -> bool {
        !self.puppet.model.mesh.triangles.is_empty()
    }

    /// Its skinned mesh, and the hitboxes that a match would use, at one phase of a clip.
    pub fn silhouettes(
        &self,
        clip: Clip,
        is_crouched: bool,
        phase: f32,
        viewpoint: Viewpoint,
        pixels: usize,
    ) -> [Silhouette; 2] {
        let side_m = PICTURE_SHARE * self.height_m(false);
        let right = if viewpoint == Viewpoint::Front { Vec3::NEG_X } else { Vec3::NEG_Z };
        let projection = Projection { centre: Vec3::Y * (0.45 * side_m), axes: [right, Vec3::Y], side_m, pixels };

        let mesh = &self.puppet.model.mesh;
        let vertices = mesh.skin(&self.puppet.pose(&self.rig.track(clip, is_crouched).source, phase));
        let triangles = mesh.triangles.iter().map(|triangle| triangle.map(|vertex| vertices[vertex]));
        let mut pose = ShownPose::default();
        pose.crouch = u8::from(is_crouched).into();
        pose.animation = Some(Animation::at(clip, phase));
        let hitboxes = self.skeleton.hitboxes(&pose);
        let capsules =
            hitboxes.map(|it| Capsule { ends: it.ends.map(|end| end.to_array().into()), radius_m: it.radius_m });
        [projection.of_triangles(triangles), projection.of_capsules(capsules)]
    }

    fn height_m(&self, is_crouched: bool) -> f32 {
        self.puppet.top_m(&self.puppet.pose(&self.rig.track(Clip::Idle, is_crouched).source, 0.0))
    }
}
