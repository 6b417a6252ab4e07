//! Keeps every player of a damaged replay in the checks, even one whose join event was lost.

use std::io::Read;

use boresight_replay::{Entrant, Event, Frame, Reader};

use crate::sampler::SLOTS;

/// The frames, with a join event made up for each player who has none. Its identity holds for this match alone.
pub(crate) fn frames<R: Read>(reader: &mut Reader<R>) -> impl Iterator<Item = Frame> {
    let match_id = reader.header().match_id;
    let mut has_joined = [false; SLOTS];
    let mut made_up = 0u32;
    reader.map(move |mut frame| {
        for event in &frame.events {
            if let Event::Joined(entrant) = event {
                has_joined[entrant.player.index()] = true;
            }
        }
        let leaves = |player| frame.events.contains(&Event::Left(player));
        let unknown = frame.commands.iter().map(|applied| applied.player).filter(|player| !has_joined[player.index()]);
        let mut entries = Vec::new();
        for (player, pose) in unknown.filter_map(|player| Some((player, frame.poses.get(player)?))) {
            if !leaves(player) {
                made_up = made_up.wrapping_add(1);
                let mut entrant = Entrant::default();
                entrant.player = player;
                entrant.team = pose.team;
                entrant.serial = !made_up;
                entrant.name = format!("unknown in slot {}", player.0);
                entrant.identity = format!("unknown:{match_id}:{made_up}");
                entries.push(Event::Joined(entrant));
            }
        }
        frame.events.splice(..0, entries);
        for event in &frame.events {
            match event {
                Event::Joined(entrant) => has_joined[entrant.player.index()] = true,
                Event::Left(player) => has_joined[player.index()] = false,
                _ => {}
            }
        }
        frame
    })
}
