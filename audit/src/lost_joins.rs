//! Keeps every player of a damaged replay in the checks, and never charges one with another's play.

use std::io::Read;

use boresight_replay::{Entrant, Event, Frame, MatchId, PlayerId, Reader, Tick};

use crate::sampler::SLOTS;

/// The frames, with the joins and leaves that were lost made up. A made-up identity holds for this match alone.
pub(crate) fn frames<R: Read>(reader: &mut Reader<R>) -> impl Iterator<Item = Frame> {
    let mut roster = Roster { match_id: reader.header().match_id, serials: [None; SLOTS], made_up: 0 };
    let mut last_tick: Option<Tick> = None;
    std::iter::from_fn(move || {
        let mut frame = reader.next()?;
        if last_tick.replace(frame.tick).is_some_and(|last| frame.tick != last + 1) {
            // A slot may have changed hands within the gap.
            let gone = roster.players().filter(|&(player, serial)| !reader.has_stayed_through_gap(player, serial));
            frame.events.splice(..0, gone.map(|(player, _)| Event::Left(player)));
        }
        roster.follow(&frame.events);
        let joins = roster.make_up_joins(&frame);
        roster.follow(&joins);
        // They go before the frame's shots, and after the leaves that free their slots.
        let after_leaves =
            frame.events.iter().rposition(|event| matches!(event, Event::Left(_))).map_or(0, |last| last + 1);
        frame.events.splice(after_leaves..after_leaves, joins);
        Some(frame)
    })
}

struct Roster {
    match_id: MatchId,
    /// By slot, the serial of the player who is known to be in it.
    serials: [Option<u32>; SLOTS],
    made_up: u32,
}

impl Roster {
    fn players(&self) -> impl Iterator<Item = (PlayerId, u32)> {
        (0..=u8::MAX).zip(&self.serials).filter_map(|(slot, serial)| Some((PlayerId(slot), (*serial)?)))
    }

    fn follow(&mut self, events: &[Event]) {
        for event in events {
            match event {
                Event::Joined(entrant) => self.serials[entrant.player.index()] = Some(entrant.serial),
                Event::Left(player) => self.serials[player.index()] = None,
                _ => {}
            }
        }
    }

    /// A join for each living player who is not known.
    fn make_up_joins(&mut self, frame: &Frame) -> Vec<Event> {
        let mut joins = Vec::new();
        for player in frame.commands.iter().map(|applied| applied.player) {
            let Some(pose) = frame.poses.get(player).filter(|_| self.serials[player.index()].is_none()) else {
                continue;
            };
            self.made_up = self.made_up.wrapping_add(1);
            let mut entrant = Entrant::default();
            entrant.player = player;
            entrant.team = pose.team;
            entrant.serial = !self.made_up;
            entrant.name = format!("unknown in slot {}", player.0);
            entrant.identity = format!("unknown:{}:{}", self.match_id, self.made_up);
            joins.push(Event::Joined(entrant));
        }
        joins
    }
}
