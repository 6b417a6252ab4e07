//! The stretch of a replay around the time in question, as it concerns one player.

use std::collections::BTreeMap;
use std::io::Read;
use std::ops::RangeInclusive;
use std::rc::Rc;

use boresight_replay::{
    Applied, Event, Header, Link, Moment, PlayerId, Poses, Reader, Refusal, Tick, View, ViewTime, WeaponId,
};
use boresight_shared::level::{LevelHistory, LevelView};
use boresight_shared::rules::Rules;
use boresight_shared::weapon::Weapon;

use crate::replay::roster::Roster;

/// Read before the stretch, for the press that began a long burst and for the poses that were shown.
const LEAD_S: f64 = 10.0;
/// Read after it, for projectiles to land and for late commands to come in.
const TAIL_S: f64 = 10.0;

/// One tick, with the player's own slot, command and link picked out.
pub struct ExcerptTick {
    /// The player's slot, while it is in the match.
    pub slot: Option<PlayerId>,
    pub command: Option<Applied>,
    pub link: Option<Link>,
    pub poses: Poses,
    pub events: Vec<Event>,
    pub roster: Rc<Roster>,
    /// The movers and the smoke, as far back as a shot of this tick can be rewound.
    pub level: Rc<LevelHistory>,
}

impl ExcerptTick {
    /// The refusals that concern the player.
    pub fn refusals(&self) -> impl Iterator<Item = &Refusal> {
        self.events.iter().filter_map(|event| match event {
            Event::Refusal(refusal) if Some(refusal.player) == self.slot => Some(refusal),
            _ => None,
        })
    }
}

pub struct Excerpt {
    pub header: Header,
    /// The rules, unless this release cannot read them.
    pub rules: Option<Rules>,
    /// The stretch, in seconds into the match.
    pub span_s: RangeInclusive<f64>,
    pub match_end_s: f64,
    /// The player's latest name.
    pub name: String,
    /// The last press before the stretch, and the first after it.
    pub neighbours: [Option<Moment>; 2],
    pub ticks: BTreeMap<Tick, ExcerptTick>,
    /// Each weapon's TOML, from each tick in which it changed.
    weapons: BTreeMap<(u8, Tick), String>,
}

impl Excerpt {
    /// Reads the whole replay, and keeps what lies near `span_s`.
    pub fn read(reader: &mut Reader<impl Read>, identity: &str, span_s: RangeInclusive<f64>) -> Self {
        let header = reader.header().clone();
        let mut excerpt = Self {
            rules: Rules::from_toml(&header.rules).ok(),
            weapons: (0..=u8::MAX).map(|id| (id, Tick(0))).zip(header.weapons.iter().cloned()).collect(),
            header,
            span_s,
            match_end_s: 0.0,
            name: String::new(),
            neighbours: [None; 2],
            ticks: BTreeMap::new(),
        };
        let kept_s = excerpt.span_s.start() - LEAD_S..=excerpt.span_s.end() + TAIL_S;
        let mut roster = Rc::new(Roster::default());
        let mut level = Rc::new(LevelHistory::new(excerpt.header.level.clone(), excerpt.header.tick_rate));
        let mut slot = None;
        for frame in reader {
            for event in &frame.events {
                match event {
                    Event::Joined(entrant) => {
                        Rc::make_mut(&mut roster).seat(entrant);
                        if entrant.identity == identity {
                            slot = Some(entrant.player);
                            excerpt.name = roster.name(entrant.player);
                        }
                    }
                    Event::Left(player) => _ = slot.take_if(|slot| slot == player),
                    Event::WeaponChanged(id, text) => _ = excerpt.weapons.insert((id.0, frame.tick), text.clone()),
                    Event::LevelChanged(change) => Rc::make_mut(&mut level).apply(frame.tick, *change),
                    _ => {}
                }
            }
            let command = frame.commands.iter().find(|applied| Some(applied.player) == slot).copied();
            if let Some(press) = command.and_then(|applied| applied.command.press) {
                excerpt.note_press(frame.tick.moment(press.fraction));
            }
            excerpt.match_end_s = excerpt.header.seconds_at(frame.tick.end());
            if kept_s.contains(&excerpt.match_end_s) {
                let link = frame.links.iter().find(|link| Some(link.player) == slot).copied();
                let record = ExcerptTick {
                    slot,
                    command,
                    link,
                    poses: frame.poses,
                    events: frame.events,
                    roster: roster.clone(),
                    level: level.clone(),
                };
                excerpt.ticks.insert(frame.tick, record);
            }
        }
        excerpt
    }

    pub fn covers(&self, moment: Moment) -> bool {
        self.span_s.contains(&self.header.seconds_at(moment))
    }

    /// The players at a view time, if both of its ticks were kept.
    pub fn view(&self, time: ViewTime) -> Option<View<'_>> {
        let poses = |tick| self.ticks.get(&tick).map(|record| &record.poses);
        Some(View { from: poses(time.from)?, to: poses(time.to)?, share: time.share() })
    }

    /// The level at a moment, with its movers and its smoke if that tick was kept.
    pub fn level(&self, moment: Moment) -> LevelView<'_> {
        let next = self.ticks.range(moment.last_tick() + 1..).next().map(|(_, record)| record);
        next.or(self.ticks.values().next_back()).map_or((&*self.header.level).into(), |record| record.level.at(moment))
    }

    /// A weapon as it was in `tick`, unless this release cannot read it.
    pub fn weapon(&self, id: WeaponId, tick: Tick) -> Option<Weapon> {
        Weapon::from_toml(self.weapons.range((id.0, Tick(0))..=(id.0, tick)).next_back()?.1).ok()
    }

    /// The time from one moment to a later one.
    pub fn ms_between(&self, earlier: Moment, later: Moment) -> f64 {
        self.header.tick_rate.us_in_moments(later.since(earlier)) as f64 / 1000.0
    }

    fn note_press(&mut self, moment: Moment) {
        let time_s = self.header.seconds_at(moment);
        if time_s < *self.span_s.start() {
            self.neighbours[0] = Some(moment);
        } else if time_s > *self.span_s.end() {
            self.neighbours[1].get_or_insert(moment);
        }
    }
}
