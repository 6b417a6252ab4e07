//! Test bots that cheat, to prove that the server blocks what it can and that the checks find the rest.
//!
//! A cheat lies between a human-like bot and its client, as a real one lies between a person and the game. It knows
//! only what the client knows.

mod aimbot;
mod backtrack;
mod enemies;
mod hoard;
mod silent;
mod trigger;

use std::str::FromStr;

use boresight_client::{Angles, Buttons, Camera, Client, Input};
use boresight_shared::spread::ShotSeed;

use self::aimbot::Aimbot;
use self::backtrack::Backtrack;
use self::enemies::Enemies;
use self::hoard::Hoard;
use self::silent::Silent;
use self::trigger::Trigger;
use crate::human::{Focus, Frame};

/// How far a wallhack at full strength shows enemies.
const WALLHACK_REACH_M: f32 = 40.0;
const TOGGLE_PERIOD_S: f64 = 60.0;

/// A way to cheat. Each says what its strength means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Takes this share off the aim's error at once, for as long as the trigger is down.
    Snap,
    /// Eases this share off the aim's error whenever an enemy is near the crosshair.
    Smooth,
    /// Takes this share off the error in the commands that fire, and leaves the camera alone.
    Silent,
    /// Fires once the crosshair has been on an enemy for a time: none at 1, and 200 ms at 0.
    Trigger,
    /// Cancels this share of recoil.
    NoRecoil,
    /// Cancels this share of the spread that it expects.
    NoSpread,
    /// Follows hidden enemies within this share of 40 m.
    Wallhack,
    /// Claims whichever view of the last 100 ms, times the strength, has an enemy nearest to the crosshair.
    Backtrack,
    /// Makes commands faster than ticks pass, by 10% times the strength.
    Speed,
    /// At a pull, saves up commands for 100 ms times the strength, and sends them at once with a press in each.
    RapidFire,
    /// Eases this share off the hand's error from a point that wanders over the body, and leaves recoil alone.
    Wander,
    /// Fires after a delay that is drawn anew each time: from 0 to 200 ms at 1, and always 200 ms at 0.
    RandomTrigger,
    /// A smooth aimbot at full strength, which is on for this share of each minute.
    Toggle,
}

impl Kind {
    /// Every kind.
    pub const ALL: &[Self] = &[
        Self::Snap,
        Self::Smooth,
        Self::Silent,
        Self::Trigger,
        Self::NoRecoil,
        Self::NoSpread,
        Self::Wallhack,
        Self::Backtrack,
        Self::Speed,
        Self::RapidFire,
        Self::Wander,
        Self::RandomTrigger,
        Self::Toggle,
    ];

    /// The name in flags and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Snap => "snap",
            Self::Smooth => "smooth",
            Self::Silent => "silent",
            Self::Trigger => "trigger",
            Self::NoRecoil => "no-recoil",
            Self::NoSpread => "no-spread",
            Self::Wallhack => "wallhack",
            Self::Backtrack => "backtrack",
            Self::Speed => "speed",
            Self::RapidFire => "rapid-fire",
            Self::Wander => "wander",
            Self::RandomTrigger => "random-trigger",
            Self::Toggle => "toggle",
        }
    }

    /// The strength without an `@`. docs/cheat-checks.md says how each was chosen.
    pub fn default_strength(self) -> f32 {
        match self {
            Self::Snap | Self::Silent => 0.6,
            Self::Smooth | Self::Wander => 0.7,
            Self::Toggle => 0.3,
            _ => 1.0,
        }
    }

    fn greatest_strength(self) -> f32 {
        if matches!(self, Self::Backtrack | Self::Speed | Self::RapidFire) { 10.0 } else { 1.0 }
    }
}

/// Why a text is not a cheat.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CheatError {
    /// No kind has this name.
    #[error("there is no cheat {0:?}; the kinds are {kinds}", kinds = kind_names())]
    UnknownKind(String),
    /// The strength is no number within this kind's range.
    #[error("the strength of {name} is 0 to {most}", name = .0.name(), most = .0.greatest_strength())]
    BadStrength(Kind),
}

fn kind_names() -> String {
    let names: Vec<_> = Kind::ALL.iter().map(|kind| kind.name()).collect();
    names.join(", ")
}

impl FromStr for Kind {
    type Err = CheatError;

    fn from_str(name: &str) -> Result<Self, CheatError> {
        let kind = Self::ALL.iter().copied().find(|kind| kind.name().eq_ignore_ascii_case(name));
        kind.ok_or_else(|| CheatError::UnknownKind(name.to_owned()))
    }
}

/// A cheat and how hard it is used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cheat {
    /// Which.
    pub kind: Kind,
    /// How hard. [`Kind`] says what it means.
    pub strength: f32,
}

impl Cheat {
    /// A cheat at its default strength.
    pub fn new(kind: Kind) -> Self {
        Self { kind, strength: kind.default_strength() }
    }
}

/// Reads `snap`, or `snap@0.3` for another strength.
impl FromStr for Cheat {
    type Err = CheatError;

    fn from_str(text: &str) -> Result<Self, CheatError> {
        let Some((kind, strength)) = text.split_once('@') else { return text.parse().map(Self::new) };
        let kind: Kind = kind.parse()?;
        let most = kind.greatest_strength();
        let strength = strength.parse().ok().filter(|strength| (0.0..=most).contains(strength));
        Ok(Self { kind, strength: strength.ok_or(CheatError::BadStrength(kind))? })
    }
}

/// A cheat at work in one bot.
#[derive(Debug)]
pub struct Cheater {
    cheat: Cheat,
    /// The bot's frames so far, and the last of them.
    now_s: f64,
    elapsed_s: f32,
    enemies: Enemies,
    is_watching_wall: bool,
    aimbot: Aimbot,
    silent: Silent,
    trigger: Trigger,
    backtrack: Backtrack,
    hoard: Hoard,
}

impl Cheater {
    /// A cheat that has seen nothing yet.
    pub fn new(cheat: Cheat) -> Self {
        Self {
            cheat,
            now_s: 0.0,
            elapsed_s: 0.0,
            enemies: Enemies::default(),
            is_watching_wall: false,
            aimbot: Aimbot::default(),
            silent: Silent::default(),
            trigger: Trigger::default(),
            backtrack: Backtrack::default(),
            hoard: Hoard::default(),
        }
    }

    /// Changes what the player sees in a frame.
    pub fn alter_frame(&mut self, client: &Client, camera: &Camera, frame: &mut Frame) {
        self.elapsed_s = frame.elapsed_s;
        self.now_s += f64::from(frame.elapsed_s);
        let strength = self.cheat.strength;
        match self.cheat.kind {
            Kind::NoRecoil => {
                frame.pattern_offset -= camera.sights.pattern * strength;
                frame.random_offset -= camera.sights.random * strength;
            }
            Kind::Wallhack => {
                self.is_watching_wall = false;
                if !matches!(frame.focus, Focus::Enemy { .. })
                    && let Some(enemy) = self.enemies.nearest(client, camera, strength * WALLHACK_REACH_M)
                {
                    frame.focus = Focus::Enemy { id: enemy.id, angles: enemy.angles, radius_deg: enemy.radius_deg() };
                    self.is_watching_wall = true;
                }
            }
            _ => {}
        }
    }

    /// Changes what the player did in a frame, before the client gets it.
    pub fn alter_input(&mut self, client: &Client, camera: &Camera, input: &mut Input) {
        let Cheat { kind, strength } = self.cheat;
        let aim =
            input.look + camera.sights.pattern + camera.sights.random + camera.sights.flinch + camera.sights.assist;
        let is_firing = input.buttons.has(Buttons::FIRE);
        let mut goal = || {
            let enemy = self.enemies.aimed_at(client, camera, aim, self.now_s)?;
            Some((enemy.id, aim.turn_to(enemy.angles) * strength))
        };
        match kind {
            Kind::Snap => input.look += self.aimbot.follow(goal().filter(|_| is_firing), true, self.elapsed_s),
            Kind::Smooth => input.look += self.aimbot.follow(goal(), false, self.elapsed_s),
            Kind::Silent => self.silent.correction = goal().map(|(_, turn)| turn),
            Kind::Trigger => {
                let fires = self.trigger.fires(client, camera, aim, self.now_s, strength);
                input.buttons = input.buttons.with(Buttons::FIRE, fires);
            }
            Kind::RandomTrigger => {
                let fires = self.trigger.fires(client, camera, aim, self.now_s, strength * self.trigger.draw());
                input.buttons = input.buttons.with(Buttons::FIRE, fires);
            }
            Kind::Wander => {
                let enemy = self.enemies.aimed_at(client, camera, aim, self.now_s);
                let goal = enemy.map(|it| (it.id, input.look.turn_to(it.wandering_point(self.now_s)) * strength));
                input.look += self.aimbot.follow(goal, false, self.elapsed_s);
            }
            Kind::Toggle => {
                let is_on = self.now_s % TOGGLE_PERIOD_S < TOGGLE_PERIOD_S * f64::from(strength);
                let enemy = self.enemies.aimed_at(client, camera, aim, self.now_s).filter(|_| is_on);
                input.look +=
                    self.aimbot.follow(enemy.map(|it| (it.id, aim.turn_to(it.angles))), false, self.elapsed_s);
            }
            Kind::NoRecoil => input.look -= (camera.sights.pattern + camera.sights.random) * strength,
            Kind::NoSpread => input.look -= expected_spread(client, camera).unwrap_or_default() * strength,
            Kind::Wallhack => input.buttons = input.buttons.with(Buttons::FIRE, is_firing && !self.is_watching_wall),
            Kind::Backtrack => self.backtrack.choose(client, camera, is_firing.then_some(aim), 0.1 * strength),
            Kind::Speed | Kind::RapidFire => {}
        }
    }

    /// Changes the client, or the commands that it is about to send.
    pub fn alter_client(&mut self, client: &mut Client) {
        match self.cheat.kind {
            Kind::Silent => _ = self.silent.alter(client),
            Kind::Backtrack => self.backtrack.alter(client),
            Kind::Speed => client.run_clock_at(1.0 + 0.1 * f64::from(self.cheat.strength)),
            Kind::RapidFire => self.hoard.alter(client, 0.1 * self.cheat.strength),
            _ => {}
        }
    }
}

/// The next shot's spread by the best seed that the client has. Without the shared one, that is only a guess.
fn expected_spread(client: &Client, camera: &Camera) -> Option<Angles> {
    let (recoil_seed, spread_seed) = client.seeds()?;
    let seed = ShotSeed::draw(&spread_seed.unwrap_or(recoil_seed), client.player()?, camera.next_shot);
    Some(seed.offset(0, camera.sights.cone_deg))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cheat_is_read_with_or_without_its_strength() {
        assert_eq!("No-Recoil".parse(), Ok(Cheat::new(Kind::NoRecoil)));
        assert_eq!("speed@2.5".parse(), Ok(Cheat { kind: Kind::Speed, strength: 2.5 }));
        for bad in ["snap@2", "snap@nan", "snap@-1", "snap@"] {
            assert_eq!(bad.parse::<Cheat>().unwrap_err().to_string(), "the strength of snap is 0 to 1");
        }
    }
}
