//! A character's clips, baked to tracks of capsules. No joint is ever evaluated in a match.

use serde::{Deserialize, Serialize};

use crate::animation::{Animation, Clip};
use crate::ids::BodyPart;
use crate::math::{Limit, Vec3};
use crate::text::TextError;

/// The most capsules in a character.
pub const MAX_CAPSULES: usize = 32;
/// The most frames in a track.
pub const MAX_FRAMES: usize = 65;
/// An upright and a crouched one for each clip.
pub const MAX_TRACKS: usize = 2 * Clip::ALL.len();
/// No point of a character is further from its feet along any axis, and no capsule is thicker.
pub const MAX_RIG_REACH_M: f32 = 4.0;
const MILLIMETRES: f32 = 1000.0;

/// A character as it is stored. It stands at the origin and faces −Z.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rig {
    /// The name that is shown.
    pub name: String,
    /// The share of the aim's pitch by which the spine bends.
    pub pitch_share: f32,
    /// Its hitboxes.
    pub capsules: Vec<RigCapsule>,
    /// Its baked clips.
    pub tracks: Vec<Track>,
    /// For each of [`Clip::ALL`], the places in `tracks` of its upright and of its crouched form.
    pub clips: Vec<[u8; 2]>,
}

/// What stays the same about one of a character's hitboxes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RigCapsule {
    /// The part of the body.
    pub part: BodyPart,
    /// The radius.
    pub radius_m: f32,
    /// Whether pitch and lean turn it about the spine's base.
    pub bends: bool,
}

/// One baked clip.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Track {
    /// Where it comes from.
    pub source: ClipSource,
    /// Evenly from phase 0 to phase 1, in millimetres: the spine's base, and then both ends of each capsule.
    pub frames: Vec<Vec<[i16; 3]>>,
}

/// The stretch of a model's animation that a clip plays.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClipSource {
    /// The animation's name in the model.
    pub animation: String,
    /// Its time at phase 0.
    pub from_s: f32,
    /// Its time at phase 1.
    pub to_s: f32,
    /// Whether the animation is an upright one, from which a crouch was derived.
    pub is_derived_crouch: bool,
}

impl ClipSource {
    #[doc(hidden)]
    pub fn new(animation: String, from_s: f32, to_s: f32, is_derived_crouch: bool) -> Self {
        Self { animation, from_s, to_s, is_derived_crouch }
    }
}

/// A point as a track holds it.
pub fn to_millimetres(point: Vec3) -> [i16; 3] {
    point.to_array().map(|part| libm::roundf(part * MILLIMETRES) as i16)
}

fn to_metres(point: [i16; 3]) -> Vec3 {
    point.map(|part| f32::from(part) / MILLIMETRES).into()
}

/// The points of one frame: the spine's base, and then both ends of each capsule.
pub(crate) type RigPoints = [Vec3; 1 + 2 * MAX_CAPSULES];

impl Rig {
    /// Checks that it can be played. The other methods rely on that.
    pub(crate) fn check(&self) -> Result<(), TextError> {
        if !(1..=MAX_CAPSULES).contains(&self.capsules.len()) {
            let count = self.capsules.len();
            return Err(TextError::whole(format!("a character has 1 to {MAX_CAPSULES} capsules, not {count}")));
        }
        let is_whole = |track: &Track| {
            (2..=MAX_FRAMES).contains(&track.frames.len())
                && track.frames.iter().all(|frame| frame.len() == 1 + 2 * self.capsules.len())
                && (0.0..=f32::MAX).contains(&(track.source.to_s - track.source.from_s))
        };
        let are_tracks_whole = self.tracks.len() <= MAX_TRACKS
            && self.tracks.iter().all(is_whole)
            && self.clips.len() == Clip::ALL.len()
            && self.clips.as_flattened().iter().all(|&track| usize::from(track) < self.tracks.len());
        if !are_tracks_whole || !(0.0..=1.0).contains(&self.pitch_share) {
            return Err(TextError::whole("the character's clips are damaged"));
        }
        let coordinates = self.frames().flatten().flat_map(Vec3::to_array).map(f32::abs);
        let mut sizes_m = coordinates.chain(self.capsules.iter().map(|capsule| capsule.radius_m));
        if !sizes_m.all(|size_m| (0.0..=MAX_RIG_REACH_M).contains(&size_m)) {
            return Err(TextError::whole(format!("a character has to stay within {MAX_RIG_REACH_M} m of its feet")));
        }
        Ok(())
    }

    /// The track of a clip's upright or crouched form.
    pub fn track(&self, clip: Clip, is_crouched: bool) -> &Track {
        &self.tracks[usize::from(self.clips[clip as usize][usize::from(is_crouched)])]
    }

    /// The points of each frame of each track.
    pub(crate) fn frames(&self) -> impl Iterator<Item = impl Iterator<Item = Vec3>> {
        self.tracks.iter().flat_map(|track| &track.frames).map(|frame| frame.iter().copied().map(to_metres))
    }

    /// The points of a character that neither pitches nor leans.
    pub(crate) fn points(&self, animation: &Animation, crouch: f32) -> RigPoints {
        let mut points = [Vec3::ZERO; _];
        for layer in animation.layers(crouch) {
            self.track(layer.clip, layer.is_crouched).add_to(&mut points, layer.phase, layer.weight);
        }
        points
    }
}

impl Track {
    /// The last frame before a phase, and how far that lies towards the next.
    pub fn frame_at(&self, phase: f32) -> (usize, f32) {
        let place = phase.at_least(0.0).at_most(1.0) * (self.frames.len() - 1) as f32;
        let first = (place as usize).min(self.frames.len() - 2);
        (first, place - first as f32)
    }

    fn add_to(&self, points: &mut RigPoints, phase: f32, weight: f32) {
        if weight <= 0.0 {
            return;
        }
        let (first, share) = self.frame_at(phase);
        for (point, (&from, &to)) in points.iter_mut().zip(self.frames[first].iter().zip(&self.frames[first + 1])) {
            *point += to_metres(from).lerp(to_metres(to), share) * weight;
        }
    }
}
