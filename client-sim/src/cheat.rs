//! Test bots that cheat, to prove that the server blocks what it can and that the checks find the rest.

use std::collections::VecDeque;
use std::str::FromStr;

use boresight_client::{Angles, Buttons, Camera, Client, Input};
use boresight_shared::command::Press;
use boresight_shared::spread::ShotSeed;
use boresight_shared::time::{Tick, ViewTime};

/// A way to cheat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Aims against the spread that it expects.
    NoSpread,
    /// Claims whichever recent view has an enemy nearest to the crosshair.
    Backtrack,
    /// Makes commands faster than ticks pass.
    Speed,
    /// Presses the trigger anew in every tick in which it is held.
    RapidFire,
}

impl Kind {
    /// Every kind.
    pub const ALL: &[Self] = &[Self::NoSpread, Self::Backtrack, Self::Speed, Self::RapidFire];

    /// The name in flags and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoSpread => "no-spread",
            Self::Backtrack => "backtrack",
            Self::Speed => "speed",
            Self::RapidFire => "rapid-fire",
        }
    }
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|kind| kind.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|kind| kind.name()).collect();
            format!("there is no cheat {name:?}; the kinds are {}", names.join(", "))
        })
    }
}

/// A cheat and how hard it is used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cheat {
    /// Which.
    pub kind: Kind,
    /// At 1, `speed` runs at 1.1 times the rate and `backtrack` reaches back 100 ms.
    pub strength: f32,
}

impl Cheat {
    /// A cheat at its default strength.
    pub fn new(kind: Kind) -> Self {
        Self { kind, strength: 1.0 }
    }
}

/// A cheat at work in one bot.
#[derive(Debug)]
pub struct Cheater {
    cheat: Cheat,
    recent_views: VecDeque<ViewTime>,
    claimed_view: Option<ViewTime>,
    altered_through: Tick,
}

impl Cheater {
    /// A cheat that has seen nothing yet.
    pub fn new(cheat: Cheat) -> Self {
        Self { cheat, recent_views: VecDeque::new(), claimed_view: None, altered_through: Tick(0) }
    }

    /// Changes what the player did in a frame, before the client gets it.
    pub fn alter_input(&mut self, client: &Client, camera: &Camera, input: &mut Input) {
        match self.cheat.kind {
            Kind::NoSpread => input.look -= expected_spread(client, camera).unwrap_or_default() * self.cheat.strength,
            Kind::Backtrack => self.claimed_view = self.best_view(client, camera, input),
            Kind::Speed | Kind::RapidFire => {}
        }
    }

    /// Changes the client, or the commands that it is about to send.
    pub fn alter_client(&mut self, client: &mut Client) {
        if self.cheat.kind == Kind::Speed {
            client.run_clock_at(1.0 + 0.1 * f64::from(self.cheat.strength));
        }
        let Some(packet) = client.outgoing_packet() else { return };
        let fresh = packet.newest.since(std::mem::replace(&mut self.altered_through, packet.newest)).max(0) as usize;
        for command in packet.commands.iter_mut().rev().take(fresh) {
            match (self.cheat.kind, self.claimed_view) {
                (Kind::RapidFire, _) if command.buttons.has(Buttons::FIRE) => {
                    command.press.get_or_insert(Press { fraction: u8::MAX, look: command.look, view: command.view });
                }
                (Kind::Backtrack, Some(view)) => {
                    command.view = view;
                    command.press.iter_mut().for_each(|press| press.view = view);
                }
                _ => {}
            }
        }
    }

    /// While firing, the recent view in which an enemy's chest is nearest to the shot, unless that is the present one.
    fn best_view(&mut self, client: &Client, camera: &Camera, input: &Input) -> Option<ViewTime> {
        let (present, rate) = (client.view_time()?, client.content()?.rules().tick_rate);
        let oldest = present.moment() - rate.moments_in_us((100_000.0 * self.cheat.strength) as i64);
        self.recent_views.retain(|view| (oldest..present.moment()).contains(&view.moment()));
        self.recent_views.push_back(present);
        let direction = (input.look + camera.sights.pattern + camera.sights.random).direction();
        let miss = |time: &ViewTime| {
            let enemies = client
                .view_at(*time)
                .into_iter()
                .flat_map(|view| view.iter())
                .filter(|(_, pose)| pose.is_enemy_of(client.team()));
            enemies
                .map(|(_, pose)| (pose.chest() - camera.eye).normalized().distance(direction).to_bits())
                .min()
                .unwrap_or(u32::MAX)
        };
        let best =
            input.buttons.has(Buttons::FIRE).then(|| self.recent_views.iter().rev().copied().min_by_key(miss))?;
        best.filter(|&best| best != present)
    }
}

/// The next shot's spread by the best seed that the client has. Without the shared one, that is only a guess.
fn expected_spread(client: &Client, camera: &Camera) -> Option<Angles> {
    let (recoil_seed, spread_seed) = client.seeds()?;
    Some(
        ShotSeed::draw(&spread_seed.unwrap_or(recoil_seed), client.player()?, camera.next_shot)
            .offset(0, camera.sights.cone_deg),
    )
}
