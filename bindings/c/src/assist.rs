//! Aim assist: what the server grants, what there is to draw, and the player's own settings.

use boresight_client::Client;
use boresight_client::assist::{Criterion, Selector, SwitchOrder, Technique, Tuning};

use crate::client::{BoresightClient, on_client};
use crate::convert::{choice, player_number};
use crate::enums::BoresightResult;
use crate::math::{BoresightVec3, finite};
use crate::memory::{self, Growable};
use crate::result::Failure;

/// What aim assist grants, and gives to draw.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightAssist {
    /// The `sizeof` this struct.
    pub size: u32,
    /// The `BoresightTechniques` that the rules grant to the player's device.
    pub granted: u32,
    /// The enemy to highlight, or `BORESIGHT_NONE`.
    pub highlighted: i32,
    /// The enemy that is locked on to, or `BORESIGHT_NONE`.
    pub locked: i32,
    /// The nearest enemy in sight, or `BORESIGHT_NONE`.
    pub nearest_enemy: i32,
    /// Where that one is.
    pub nearest_enemy_position: BoresightVec3,
    /// Where to aim to lead a moving target.
    pub lead_point: BoresightVec3,
    /// Whether there is such a point.
    pub has_lead_point: bool,
}

/// The player's own settings. With all zeros, it takes all that is granted.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightAssistTuning {
    /// The `sizeof` this struct.
    pub size: u32,
    /// The `BoresightTechniques` that the player does not want.
    pub declined: u32,
    /// A `BoresightSelector`.
    pub selector: u32,
    /// A `BoresightSwitchOrder`.
    pub switch_order: u32,
    /// From 0 to 3.5 for crosshair, distance, health, exposure and recent hit. A negative one takes the designer's.
    pub weights: [f32; 5],
    /// Whether `weights` are set at all.
    pub has_weights: bool,
}

unsafe impl Growable for BoresightAssist {}
unsafe impl Growable for BoresightAssistTuning {}

/// Each technique with its bit.
fn techniques() -> impl Iterator<Item = (Technique, u32)> {
    Technique::ALL.iter().enumerate().map(|(index, &technique)| (technique, 1 << index))
}

impl BoresightAssistTuning {
    fn checked(self) -> Result<Tuning, Failure> {
        let selectors = [None, Some(Selector::Zones), Some(Selector::Utility)];
        let orders = [SwitchOrder::LeftToRight, SwitchOrder::Nearest, SwitchOrder::Weakest];
        let mut tuning = Tuning::default()
            .with_selector(choice("selector", self.selector, 0, &selectors)?)
            .with_switch_order(choice("switch_order", self.switch_order, 0, &orders)?);
        for (technique, bit) in techniques() {
            tuning = tuning.with_technique(technique, self.declined & bit == 0);
        }
        for (criterion, weight) in Criterion::ALL.into_iter().zip(self.weights) {
            let weight = finite("weights", weight)?;
            tuning = tuning.with_weight(criterion, (self.has_weights && weight >= 0.0).then_some(weight));
        }
        Ok(tuning)
    }
}

/// What aim assist grants, and gives to draw in the last update.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_assist(
    client: *mut BoresightClient,
    assist: *mut BoresightAssist,
) -> BoresightResult {
    let read = |client: &mut BoresightClient| {
        let grant = client.with(|client| Client::assist_grant(client));
        let aids = &client.frame.aids;
        Ok(BoresightAssist {
            size: 0,
            granted: techniques().filter(|&(technique, _)| grant.has(technique)).map(|(_, bit)| bit).sum(),
            highlighted: player_number(aids.highlighted),
            locked: player_number(aids.locked),
            nearest_enemy: player_number(aids.nearest_enemy.map(|(player, _)| player)),
            nearest_enemy_position: aids.nearest_enemy.map(|(_, position)| position).unwrap_or_default().into(),
            lead_point: aids.lead_point.unwrap_or_default().into(),
            has_lead_point: aids.lead_point.is_some(),
        })
    };
    unsafe { on_client(client, |client| memory::write("assist", assist, || read(client))) }
}

/// Sets the player's own settings, from the next tick on. They last from match to match.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_tune_assist(
    client: *mut BoresightClient,
    tuning: *const BoresightAssistTuning,
) -> BoresightResult {
    unsafe {
        on_client(client, |client| {
            let tuning = memory::read("tuning", tuning)?.checked()?;
            client.with(|client| client.tune_assist(tuning));
            Ok(())
        })
    }
}
