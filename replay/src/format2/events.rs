//! Events as records. Each begins with the index of its frame in the batch.

use std::time::Duration;

use boresight_shared::protocol::Malformed;

use super::effects;
use super::fields::{Field, RecordReader, RecordWriter, write_record};
use crate::limits::{MAX_KIT_WEAPONS, MAX_PELLETS};
use crate::{
    AppliedEffect, Chat, Cloud, EntityHit, Entrant, Event, Hit, Kill, LevelChange, Look, MoverCue, Pellet, Phase,
    Press, Refusal, Report, Shot, Side,
};

const JOINED: u8 = 1;
const LEFT: u8 = 2;
const SPAWNED: u8 = 3;
const SHOT: u8 = 4;
const HIT: u8 = 5;
const KILL: u8 = 6;
const BLAST: u8 = 7;
const REFUSAL: u8 = 8;
const WEAPON_CHANGED: u8 = 9;
const PHASE: u8 = 10;
const HINDERED: u8 = 11;
const STALLED: u8 = 12;
const SLOT_HELD: u8 = 13;
const SLOT_RELEASED: u8 = 14;
// 15 is the record of serials.
const EFFECT: u8 = 16;
const ENTITY_HIT: u8 = 17;
const MESSAGE: u8 = 18;
const ADMIN_MESSAGE: u8 = 19;
const CHAT: u8 = 20;
// 21 is the record of pose details.
const MOVER_CUE: u8 = 22;
const SMOKE: u8 = 23;
const FLASHED: u8 = 24;
const CRUSHED: u8 = 25;
const REPORTED: u8 = 26;

pub fn write(out: &mut Vec<u8>, frame_index: u8, event: &Event) {
    let mut record = |tag: u8, fields: &dyn Fn(&mut RecordWriter)| {
        write_record(out, tag, |record| {
            record.put(frame_index);
            fields(record);
        });
    };
    match *event {
        Event::Joined(ref entrant) => record(JOINED, &|fields| entrant.write(fields)),
        Event::Left(player) => record(LEFT, &|fields| fields.put(player)),
        Event::Spawned(player) => record(SPAWNED, &|fields| fields.put(player)),
        Event::Shot(ref shot) => record(SHOT, &|fields| shot.write(fields)),
        Event::Hit(hit) => record(HIT, &|fields| fields.put(hit)),
        Event::Kill(kill) => record(KILL, &|fields| fields.put(((kill.victim, kill.by), kill.part))),
        Event::Blast(centre) => record(BLAST, &|fields| fields.put(centre)),
        Event::Refusal(refusal) => record(REFUSAL, &|fields| fields.put(refusal)),
        Event::WeaponChanged(weapon, ref text) => record(WEAPON_CHANGED, &|fields| {
            fields.put(weapon);
            fields.put_text(text);
        }),
        Event::Phase(phase) => record(PHASE, &|fields| fields.put(phase)),
        Event::Hindered(player, hindrance) => record(HINDERED, &|fields| fields.put((player, hindrance))),
        Event::Stalled(duration) => record(STALLED, &|fields| fields.put(duration.as_micros() as u64)),
        Event::SlotHeld(player) => record(SLOT_HELD, &|fields| fields.put(player)),
        Event::SlotReleased(player) => record(SLOT_RELEASED, &|fields| fields.put(player)),
        Event::Effect(ref applied) => record(EFFECT, &|fields| {
            fields.put(applied.call);
            effects::write(fields, &applied.effect);
        }),
        Event::EntityHit(hit) => record(ENTITY_HIT, &|fields| {
            fields.put((hit.shooter, hit.shot));
            fields.put(hit.weapon);
            fields.put((hit.entity, hit.damage));
        }),
        Event::Message(player, ref text) => record(MESSAGE, &|fields| {
            fields.put(player);
            fields.put_text(text);
        }),
        Event::AdminMessage(ref text) => record(ADMIN_MESSAGE, &|fields| fields.put_text(text)),
        Event::Chat(ref chat) => record(CHAT, &|fields| {
            fields.put((chat.speaker, chat.is_for_team));
            fields.put_text(&chat.text);
        }),
        Event::LevelChanged(LevelChange::Mover(cue)) => {
            record(MOVER_CUE, &|fields| fields.put(((cue.mover, cue.at), (cue.is_opening, cue.progress))));
        }
        Event::LevelChanged(LevelChange::Smoke(cloud)) => {
            record(SMOKE, &|fields| fields.put(((cloud.centre, cloud.radius_m), (cloud.start, cloud.end))));
        }
        Event::Flashed(player, duration) => {
            record(FLASHED, &|fields| fields.put((player, duration.as_micros() as u64)))
        }
        Event::Crushed(player, mover, damage) => record(CRUSHED, &|fields| fields.put(((player, mover), damage))),
        Event::Reported(ref report) => record(REPORTED, &|fields| {
            fields.put(report.reporter);
            fields.put_text(&report.accused);
            fields.put_text(&report.reason);
        }),
        _ => debug_assert!(false, "{event:?} has no tag"),
    }
}

/// The event and the index of its frame, or `None` if the tag is of a later release.
pub fn read(tag: u8, mut record: RecordReader) -> Result<Option<(u8, Event)>, Malformed> {
    let frame_index = record.take();
    let event = match tag {
        JOINED => Event::Joined(record.take()?),
        LEFT => Event::Left(record.take()?),
        SPAWNED => Event::Spawned(record.take()?),
        SHOT => Event::Shot(record.take()?),
        HIT => Event::Hit(record.take()?),
        KILL => Event::Kill(Kill::new(record.take()?, record.take()?, record.take_appended()?)),
        BLAST => Event::Blast(record.take()?),
        REFUSAL => Event::Refusal(record.take()?),
        WEAPON_CHANGED => Event::WeaponChanged(record.take()?, record.take_text()?),
        PHASE => Event::Phase(record.take()?),
        HINDERED => Event::Hindered(record.take()?, record.take()?),
        STALLED => Event::Stalled(Duration::from_micros(record.take()?)),
        SLOT_HELD => Event::SlotHeld(record.take()?),
        SLOT_RELEASED => Event::SlotReleased(record.take()?),
        EFFECT => {
            let call = record.take()?;
            let Some(effect) = effects::read(&mut record)? else { return Ok(None) };
            Event::Effect(Box::new(AppliedEffect::new(effect, call)))
        }
        ENTITY_HIT => Event::EntityHit(EntityHit::new(
            record.take()?,
            record.take()?,
            record.take()?,
            record.take()?,
            record.take()?,
        )),
        MESSAGE => Event::Message(record.take()?, record.take()?),
        ADMIN_MESSAGE => Event::AdminMessage(record.take()?),
        CHAT => Event::Chat(Chat::new(record.take()?, record.take()?, record.take()?)),
        REPORTED => Event::Reported(Report::new(record.take()?, record.take()?, record.take()?)),
        MOVER_CUE => {
            let cue = MoverCue::new(record.take()?, record.take()?, record.take()?, record.take()?);
            Event::LevelChanged(LevelChange::Mover(cue))
        }
        SMOKE => {
            let cloud = Cloud::new(record.take()?, record.take()?, record.take()?, record.take()?);
            Event::LevelChanged(LevelChange::Smoke(cloud))
        }
        FLASHED => Event::Flashed(record.take()?, Duration::from_micros(record.take()?)),
        CRUSHED => Event::Crushed(record.take()?, record.take()?, record.take()?),
        _ => return Ok(None),
    };
    Ok(Some((frame_index?, event)))
}

impl Field for Entrant {
    fn write(&self, record: &mut RecordWriter) {
        record.put(self.player);
        record.put(self.serial);
        record.put_text(&self.identity);
        record.put_text(&self.name);
        record.put(self.team);
        record.put(self.device);
        record.put_list(&self.kit);
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        let mut entrant = Self::default();
        entrant.player = record.take()?;
        entrant.serial = record.take()?;
        entrant.identity = record.take_text()?;
        entrant.name = record.take_text()?;
        entrant.team = record.take()?;
        entrant.device = record.take()?;
        entrant.kit = record.take_list(MAX_KIT_WEAPONS)?;
        Ok(entrant)
    }
}

impl Field for Shot {
    fn write(&self, record: &mut RecordWriter) {
        record.put(self.shooter);
        record.put(self.number);
        record.put(self.weapon);
        record.put(self.moment);
        record.put(self.view);
        record.put(self.origin);
        record.put(self.look);
        record.put(self.pattern);
        record.put(self.random);
        record.put(self.flinch);
        record.put(self.assist);
        record.put(self.random_kick);
        record.put(self.cone_deg);
        record.put(self.spread_seed);
        record.put(self.ray_range_m);
        record.put(self.thin_faces);
        record.put_list(&self.pellets);
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        let mut shot = Self::default();
        shot.shooter = record.take()?;
        shot.number = record.take()?;
        shot.weapon = record.take()?;
        shot.moment = record.take()?;
        shot.view = record.take()?;
        shot.origin = record.take()?;
        shot.look = record.take()?;
        shot.pattern = record.take()?;
        shot.random = record.take()?;
        shot.flinch = record.take()?;
        shot.assist = record.take()?;
        shot.random_kick = record.take()?;
        shot.cone_deg = record.take()?;
        shot.spread_seed = record.take()?;
        shot.ray_range_m = record.take()?;
        shot.thin_faces = record.take()?;
        shot.pellets = record.take_list(MAX_PELLETS)?;
        Ok(shot)
    }
}

impl Field for Pellet {
    fn write(&self, record: &mut RecordWriter) {
        record.put(self.direction);
        record.put(self.distance_m);
        record.put(self.faces_passed);
        record.put(self.victim);
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        let mut pellet = Self::default();
        pellet.direction = record.take()?;
        pellet.distance_m = record.take()?;
        pellet.faces_passed = record.take()?;
        pellet.victim = record.take()?;
        Ok(pellet)
    }
}

impl Field for Hit {
    fn write(&self, record: &mut RecordWriter) {
        record.put(self.shooter);
        record.put(self.shot);
        record.put(self.weapon);
        record.put(self.victim);
        record.put(self.part);
        record.put(self.damage);
        record.put(self.push.map(i8::cast_unsigned));
        record.put(self.source);
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        let mut hit = Self::new(record.take()?, record.take()?, record.take()?, record.take()?, record.take()?);
        hit.damage = record.take()?;
        hit.push = record.take::<[u8; 2]>()?.map(u8::cast_signed);
        hit.source = record.take()?;
        Ok(hit)
    }
}

impl Field for Refusal {
    fn write(&self, record: &mut RecordWriter) {
        record.put(self.player);
        record.put(self.reason);
        record.put(self.off_by_us);
        record.put(self.press);
        record.put(self.count);
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        let mut refusal = Self::once(record.take()?, record.take()?, record.take()?, record.take()?);
        refusal.count = record.take()?;
        Ok(refusal)
    }
}

impl Field for Press {
    fn write(&self, record: &mut RecordWriter) {
        record.put(self.fraction);
        record.put(self.look.yaw);
        record.put(self.look.pitch);
        record.put(self.view);
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        Ok(Self {
            fraction: record.take()?,
            look: Look { yaw: record.take()?, pitch: record.take()? },
            view: record.take()?,
        })
    }
}

impl Field for Phase {
    fn write(&self, record: &mut RecordWriter) {
        match *self {
            Self::Warmup => record.put(0u8),
            Self::Play => record.put(1u8),
            Self::Round(number) => record.put((2u8, number)),
            Self::RoundOver(number, winner) => record.put((3u8, (number, winner))),
            _ => debug_assert!(false, "{self:?} has no code"),
        }
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        match record.take()? {
            0u8 => Ok(Self::Warmup),
            1 => Ok(Self::Play),
            2 => Ok(Self::Round(record.take()?)),
            3 => Ok(Self::RoundOver(record.take()?, record.take()?)),
            _ => Err(Malformed),
        }
    }
}

impl Field for Side {
    fn write(&self, record: &mut RecordWriter) {
        match *self {
            Self::Player(player) => record.put((0u8, player)),
            Self::Team(team) => record.put((1u8, team)),
        }
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        match record.take()? {
            0u8 => Ok(Self::Player(record.take()?)),
            1 => Ok(Self::Team(record.take()?)),
            _ => Err(Malformed),
        }
    }
}
