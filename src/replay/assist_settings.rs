//! The rows of `replay export assist`: what each player was granted, and how it tuned that.

use std::collections::BTreeMap;

use boresight_replay::{Event, Frame, Header, PlayerId};
use boresight_shared::assist::select::Criterion;
use boresight_shared::assist::{Technique, Tuning};
use boresight_shared::ids::Device;
use boresight_shared::rules::Rules;

use super::table::Cell;

pub const COLUMNS: &str = "device granted in_use selector switch_order \
     weight_crosshair weight_distance weight_health weight_exposure weight_recent_hit";

pub struct AssistSettings {
    rules: Rules,
    /// Each player's device, and its settings once it has sent any.
    players: BTreeMap<PlayerId, (Device, Option<Tuning>)>,
}

impl AssistSettings {
    pub fn new(header: &Header) -> Self {
        Self { rules: Rules::from_toml(&header.rules).unwrap_or_default(), players: BTreeMap::new() }
    }

    /// A row for each player whose settings are new in this frame.
    pub fn changes(&mut self, frame: &Frame) -> Vec<(PlayerId, Vec<Cell>)> {
        for event in &frame.events {
            if let Event::Joined(entrant) = event {
                self.players.insert(entrant.player, (entrant.device, None));
            }
        }
        let mut rows = Vec::new();
        for applied in frame.commands.iter().filter(|applied| !applied.guessed) {
            let tuning = applied.command.assist;
            if let Some((device, known)) = self.players.get_mut(&applied.player)
                && known.replace(tuning) != Some(tuning)
            {
                rows.push((applied.player, cells(&self.rules, *device, tuning)));
            }
        }
        rows
    }
}

fn cells(rules: &Rules, device: Device, tuning: Tuning) -> Vec<Cell> {
    let grant = rules.assist.grant(device);
    let granted = || Technique::ALL.iter().copied().filter(|&technique| grant.has(technique));
    let mut cells = vec![
        Cell::text(device.name()),
        names(granted()),
        names(granted().filter(|&technique| tuning.uses(technique))),
        Cell::word(tuning.selector().unwrap_or(rules.assist.selector)),
        Cell::word(tuning.switch_order()),
    ];
    cells
        .extend(Criterion::ALL.map(|criterion| tuning.weight(criterion).map_or(Cell::Empty, |it| Cell::number(it, 2))));
    cells
}

fn names(techniques: impl Iterator<Item = Technique>) -> Cell {
    Cell::text(techniques.map(Technique::name).collect::<Vec<_>>().join(" "))
}
