//! One player's aim, stepped once a drawn frame.

use boresight_shared::ids::PlayerId;
use boresight_shared::math::{Angles, Limit, wrap_deg};
use boresight_shared::rng::{Draws, Seed};

use super::device::{Device, Input, PITCH_LIMIT_DEG};
use super::eye::Eye;
use super::stroke::Stroke;
use super::traits::{Skill, Traits};

/// A longer frame is a stall, through which the hand does not go on moving.
const LONGEST_FRAME_S: f32 = 0.1;
/// How long the hand takes to change its speed of pursuit, and to pull against recoil.
const PURSUIT_SMOOTHING_S: f32 = 0.06;
const PULL_SMOOTHING_S: f32 = 0.05;
/// Slower movement is not pursued: the hand rests, then catches up with a stroke.
const SLOWEST_PURSUIT_DPS: f32 = 3.0;
/// An enemy's speed adds this many seconds of its movement to the misjudgement.
const MISJUDGEMENT_S: f32 = 0.03;
/// People judge height better than side, as enemies seldom move up and down.
const PITCH_MISJUDGEMENT: f32 = 0.3;
/// How far off a place, and a heading, may be before the hand bothers.
const PLACE_SLACK_DEG: f32 = 1.5;
const HEADING_SLACK_DEG: f32 = 2.5;

/// What the bot wants to look at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Focus {
    /// An enemy to track and shoot. Another `id` than in the last frame costs a reaction time.
    Enemy {
        /// Who it is.
        id: PlayerId,
        /// The point to hit, with any lead and allowance for drop.
        angles: Angles,
        /// Half of its width, as an angle.
        radius_deg: f32,
    },
    /// A direction to watch, such as a corner or a sound.
    Place(Angles),
    /// A direction of travel. The player glances to the sides of it, so steer by the look that comes back.
    Heading(Angles),
}

/// What one drawn frame holds for the player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// The time since the last frame.
    pub elapsed_s: f32,
    /// What to look at.
    pub focus: Focus,
    /// How far the recoil's fixed pattern has the aim off the look now. The player pulls against it from memory.
    pub pattern_offset: Angles,
    /// All else that has the aim off the look now: random recoil, sway, flinch and assist. The player sees it late.
    pub random_offset: Angles,
}

/// What the player did in a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aim {
    /// The raw look.
    pub look: Angles,
    /// Whether the player believes that the sights are on the enemy. The belief is often wrong.
    pub on_target: bool,
    /// Whether the player would hold the trigger. It outlasts `on_target`, as people fire on while they correct.
    pub wants_fire: bool,
}

/// The eye and hand of one player.
#[derive(Clone, Debug)]
pub struct Aimer {
    traits: Traits,
    draws: Draws,
    input: Input,
    eye: Eye,
    now_s: f64,
    /// Where the hand points, before the pull against recoil and the device's steps.
    hand: Angles,
    /// Degrees a second.
    pursuit: Angles,
    /// The stroke under way, and the one before it, whose tail may overlap it.
    strokes: [Stroke; 2],
    next_stroke_s: f64,
    pull: Angles,
    pull_share: f32,
    /// All that the hand has turned to make up for the player's own steps. The eye need not report it.
    carried: Angles,
    enemy: Option<PlayerId>,
    reacts_s: f64,
    /// In standard deviations.
    misjudgement: Angles,
    /// When the finger goes down, once the player has decided to fire.
    fires_s: Option<f64>,
    glance: Angles,
    next_glance_s: f64,
}

impl Aimer {
    /// A player of the given skill, whose own traits, settings and slips all follow from `seed`.
    pub fn new(seed: &Seed, skill: Skill, device: Device) -> Self {
        let mut draws = seed.stream();
        let traits = Traits::draw(skill, &mut draws);
        Self {
            traits,
            input: Input::draw(device, &mut draws),
            draws,
            eye: Eye::default(),
            now_s: 0.0,
            hand: Angles::ZERO,
            pursuit: Angles::ZERO,
            strokes: Default::default(),
            next_stroke_s: 0.0,
            pull: Angles::ZERO,
            pull_share: traits.recoil_pull,
            carried: Angles::ZERO,
            enemy: None,
            reacts_s: 0.0,
            misjudgement: Angles::ZERO,
            fires_s: None,
            glance: Angles::ZERO,
            next_glance_s: 0.0,
        }
    }

    /// The raw look.
    pub fn look(&self) -> Angles {
        self.input.look
    }

    /// Starts afresh from `look`, as after a respawn.
    pub fn reset(&mut self, look: Angles) {
        self.hand = look;
        self.input.look = look;
        (self.pursuit, self.pull, self.strokes) = Default::default();
        self.enemy = None;
        self.fires_s = None;
        self.next_stroke_s = self.now_s + f64::from(self.traits.reaction_s);
    }

    /// Takes in recoil that the game has moved out of the pattern offset and into the look. The hand does not move.
    pub fn hand_over(&mut self, turn: Angles) {
        self.input.look += turn;
        self.pull += turn * self.pull_share;
        self.hand += turn * (1.0 - self.pull_share);
    }

    /// Takes in a turn of the look that left the picture as it was, as when a target lock ends.
    pub fn shift(&mut self, turn: Angles) {
        self.input.look += turn;
        self.hand += turn;
        self.carried += turn;
    }

    /// Takes in how far the player's own step has just turned the enemy's direction. People foresee most of that.
    pub fn allow_for_step(&mut self, turn: Angles) {
        if self.enemy.is_some() && self.now_s >= self.reacts_s {
            let allowance = turn * self.traits.step_allowance;
            self.hand += allowance;
            self.carried += allowance;
        }
    }

    /// Plays one frame.
    pub fn step(&mut self, frame: &Frame) -> Aim {
        let elapsed_s = frame.elapsed_s.clamp(0.0, LONGEST_FRAME_S);
        self.now_s += f64::from(elapsed_s);
        self.move_hand(frame.pattern_offset, elapsed_s);
        let (velocity, on_target) = match frame.focus {
            Focus::Enemy { id, angles, radius_deg } => {
                self.notice(id);
                self.engage(angles, radius_deg, frame.pattern_offset + frame.random_offset + self.pull)
            }
            Focus::Place(angles) => self.watch(angles, PLACE_SLACK_DEG),
            Focus::Heading(angles) => {
                self.glance_about();
                self.watch(angles + self.glance, HEADING_SLACK_DEG)
            }
        };
        self.pursuit += (velocity - self.pursuit) * (elapsed_s / (PURSUIT_SMOOTHING_S + elapsed_s));
        Aim {
            look: self.input.follow(self.hand + self.pull, elapsed_s),
            on_target,
            wants_fire: self.fires_s.is_some_and(|fires_s| self.now_s >= fires_s),
        }
    }

    fn move_hand(&mut self, pattern_offset: Angles, elapsed_s: f32) {
        let [stroke, earlier] = &mut self.strokes;
        let moved = self.hand + self.pursuit * elapsed_s + stroke.advance(elapsed_s) + earlier.advance(elapsed_s);
        self.hand = Angles::new(wrap_deg(moved.yaw), moved.pitch.clamp(-PITCH_LIMIT_DEG, PITCH_LIMIT_DEG));
        self.pull += (-pattern_offset * self.pull_share - self.pull) * (elapsed_s / (PULL_SMOOTHING_S + elapsed_s));
    }

    fn notice(&mut self, enemy: PlayerId) {
        if self.enemy.replace(enemy) != Some(enemy) {
            self.eye.forget();
            self.fires_s = None;
            self.carried = Angles::ZERO;
            // Reaction times have a floor and a long tail.
            let reaction_s = self.traits.reaction_s * (0.6 + 0.4 * libm::expf(0.45 * self.draws.normal()));
            self.reacts_s = self.now_s + f64::from(reaction_s);
            self.next_stroke_s = self.reacts_s;
            self.pull_share = self.traits.recoil_pull * self.draws.between(0.8, 1.15);
        }
    }

    /// Gives the speed to pursue at, and whether the player believes the sights to be on the enemy.
    fn engage(&mut self, angles: Angles, radius_deg: f32, drift: Angles) -> (Angles, bool) {
        let traits = self.traits;
        let seen = self.eye.see(self.now_s, angles - self.carried, drift, traits.sight_delay_s);
        let Some(observation) = seen.filter(|_| self.now_s >= self.reacts_s) else { return (Angles::ZERO, false) };

        let is_stroke_due = self.now_s >= self.next_stroke_s;
        if is_stroke_due {
            self.misjudgement = Angles::new(self.draws.normal(), PITCH_MISJUDGEMENT * self.draws.normal());
        }
        let speed_dps = observation.velocity.size();
        let lead = observation.velocity * (traits.sight_delay_s * traits.anticipation);
        let misjudged = self.misjudgement * (traits.misjudgement_deg + MISJUDGEMENT_S * speed_dps);
        let goal = observation.angles + self.carried + lead - observation.drift + misjudged;
        if is_stroke_due {
            self.stroke_towards(goal, 0.5 * radius_deg.at_most(2.0), [-0.03, 0.09]);
        }

        // A stick that is still on its way round leaves the look behind the hand, which the player can see.
        let off_deg = (self.input.look - self.pull).turn_to(goal).size();
        let near_deg = radius_deg + traits.misjudgement_deg;
        if off_deg > 3.0 * near_deg + 5.0 {
            self.fires_s = None;
        } else if off_deg < 2.0 * near_deg && self.fires_s.is_none() {
            self.fires_s = Some(self.now_s + f64::from(self.draws.between(0.0, 0.13)));
        }
        let gain = if speed_dps < SLOWEST_PURSUIT_DPS { 0.0 } else { traits.pursuit_gain };
        (observation.velocity * gain, off_deg < near_deg)
    }

    fn watch(&mut self, angles: Angles, slack_deg: f32) -> (Angles, bool) {
        if self.enemy.take().is_some() {
            // That the enemy is gone takes as long to see as anything else.
            self.next_stroke_s = self.now_s + f64::from(self.traits.sight_delay_s);
            self.fires_s = None;
        }
        if self.now_s >= self.next_stroke_s {
            self.stroke_towards(angles, slack_deg, [0.0, 0.19]);
        }
        (Angles::ZERO, false)
    }

    /// Moves the point of interest about the heading: mostly by a little, now and then to check a flank.
    fn glance_about(&mut self) {
        if self.now_s < self.next_glance_s {
            return;
        }
        let held_s = self.draws.between(0.12, 0.45);
        let width_deg = if self.draws.chance(held_s / self.traits.glance_interval_s) { 55.0 } else { 9.0 };
        self.glance = Angles::new((width_deg * self.draws.normal()).clamp(-120.0, 120.0), 2.5 * self.draws.normal());
        self.next_glance_s = self.now_s + f64::from(held_s);
    }

    /// Starts a stroke unless the hand will end within `slack_deg` anyway. The next follows it by one of `pauses_s`.
    fn stroke_towards(&mut self, goal: Angles, slack_deg: f32, pauses_s: [f32; 2]) {
        let needed = (self.hand + self.strokes[0].remaining()).turn_to(goal);
        let mut wait_s = self.draws.between(pauses_s[0], pauses_s[1]);
        if needed.size() > slack_deg {
            let scatter = self.traits.stroke_scatter;
            let along = self.traits.stroke_gain + scatter * self.draws.normal();
            let across = 0.25 * scatter * self.draws.normal();
            let turn = needed * along + Angles::new(-needed.pitch, needed.yaw) * across;
            self.strokes = [Stroke::new(turn, self.traits.slowness * self.draws.between(0.85, 1.2)), self.strokes[0]];
            wait_s += self.strokes[0].duration_s();
        } else {
            wait_s += 0.1;
        }
        self.next_stroke_s = self.now_s + f64::from(wait_s);
    }
}
