//! A world that moves: movers, ladders and pads, bodies that sprint and lean, characters, and the newer weapons.

mod bodies;
mod characters;
mod matches;
mod movers;
mod weapons;

use std::path::Path;

use boresight_client::{Angles, Buttons, Vec3};
use boresight_server::content::{Content, Sources};
use boresight_shared::math::Limit;

use crate::stage::Script;

/// The depot with all that moves switched on.
pub fn depot_with(character: impl AsRef<Path>) -> Content {
    depot_at(character, 128)
}

pub fn depot_at(character: impl AsRef<Path>, hz: u32) -> Content {
    let mut sources = Sources::default();
    sources.rules = Some(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/moving.toml").into());
    sources.map = Some("depot".into());
    sources.character = Some(character.as_ref().to_owned());
    sources.load(|rules| rules.tick_rate = hz.try_into().unwrap()).unwrap()
}

/// From the start of the scene on, runs along a yaw with these buttons down.
fn running(yaw: f32, buttons: Buttons) -> Script {
    Script::new(move |now, input| {
        input.look = Angles::new(yaw, 0.0);
        (input.forward, input.buttons) = if now.at_s >= 0.0 { (1.0, buttons) } else { (0.0, Buttons::NONE) };
    })
}

/// The least and the greatest of something along a path.
fn span(path: &[Vec3], measure: impl Fn(Vec3) -> f32) -> (f32, f32) {
    path.iter()
        .map(|&feet| measure(feet))
        .fold((f32::MAX, f32::MIN), |(least, most), it| (least.at_most(it), most.at_least(it)))
}
