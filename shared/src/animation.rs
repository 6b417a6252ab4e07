//! Which clip a character plays, and how far it has come. The server decides that, and poses carry it.

use serde::{Deserialize, Serialize};

use crate::math::lerp;

/// The steps of a clip's phase.
pub const PHASE_STEPS: u8 = 128;
/// The blend at which only the new clip counts.
pub const FULL_BLEND: u8 = 7;

/// What a character is doing. Each has an upright and a crouched form, which a pose's `crouch` blends.
// Replays store a clip as its place in this list, so new ones go at the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Clip {
    /// Standing still.
    #[default]
    Idle,
    /// Walking.
    Walk,
    /// Running.
    Run,
    /// Sprinting.
    Sprint,
    /// Rising through the air. It plays once.
    Jump,
    /// Falling.
    Fall,
    /// On a ladder.
    Climb,
}

impl Clip {
    /// Every clip.
    pub const ALL: &[Self] = &[Self::Idle, Self::Walk, Self::Run, Self::Sprint, Self::Jump, Self::Fall, Self::Climb];

    /// The name in character files and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Walk => "walk",
            Self::Run => "run",
            Self::Sprint => "sprint",
            Self::Jump => "jump",
            Self::Fall => "fall",
            Self::Climb => "climb",
        }
    }
}

/// A character's animation at the end of a tick, quantised.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Playback {
    /// The clip.
    pub clip: Clip,
    /// How far it has come, below [`PHASE_STEPS`].
    pub phase: u8,
    /// The clip that it takes over from.
    pub previous: Clip,
    /// Where that one stopped.
    pub previous_phase: u8,
    /// How far it has taken over, up to [`FULL_BLEND`].
    pub blend: u8,
}

/// A character's animation as it is drawn, and as shots meet it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Animation {
    /// The clip.
    pub clip: Clip,
    /// How far it has come, from 0 to 1.
    pub phase: f32,
    /// The clip that it takes over from, which stands still meanwhile.
    pub previous: Clip,
    /// Where that one stands, from 0 to 1.
    pub previous_phase: f32,
    /// The weight of `clip`, from 0 to 1. The rest is that of `previous`.
    pub blend: f32,
}

/// One form of one clip, with its part in an [`Animation`].
#[derive(Clone, Copy, Debug)]
pub struct Layer {
    /// The clip.
    pub clip: Clip,
    /// Whether this is its crouched form.
    pub is_crouched: bool,
    /// How far it has come.
    pub phase: f32,
    /// Its share of the whole.
    pub weight: f32,
}

impl Playback {
    /// The animation in shares.
    pub fn shown(self) -> Animation {
        Animation {
            clip: self.clip,
            phase: f32::from(self.phase) / f32::from(PHASE_STEPS),
            previous: self.previous,
            previous_phase: f32::from(self.previous_phase) / f32::from(PHASE_STEPS),
            blend: f32::from(self.blend) / f32::from(FULL_BLEND),
        }
    }
}

impl Animation {
    /// One clip alone, at a phase.
    #[doc(hidden)]
    pub fn at(clip: Clip, phase: f32) -> Self {
        Self { clip, phase, previous: clip, previous_phase: 0.0, blend: 1.0 }
    }

    /// The four forms that are blended, for a body that crouches so far.
    #[doc(hidden)]
    pub fn layers(&self, crouch: f32) -> impl Iterator<Item = Layer> {
        let clips = [(self.clip, self.phase, self.blend), (self.previous, self.previous_phase, 1.0 - self.blend)];
        clips.into_iter().flat_map(move |(clip, phase, clip_weight)| {
            let layer = |is_crouched, weight: f32| Layer { clip, is_crouched, phase, weight: clip_weight * weight };
            [layer(false, 1.0 - crouch), layer(true, crouch)]
        })
    }

    /// The animation `share` of the way to `later`.
    pub(crate) fn towards(self, later: Self, share: f32) -> Self {
        if (self.clip, self.previous, self.previous_phase) != (later.clip, later.previous, later.previous_phase) {
            return if share > 0.0 { Self { blend: later.blend * share, ..later } } else { self };
        }
        let step = later.phase - self.phase;
        // A cycle goes the short way round.
        let step = if self.clip == Clip::Jump { step } else { step - libm::roundf(step) };
        let phase = self.phase + step * share;
        Self { phase: phase - libm::floorf(phase), blend: lerp(self.blend, later.blend, share), ..self }
    }
}
