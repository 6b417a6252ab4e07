//! A game mode's effects: a code, and then its fields. Codes are only ever added.

use boresight_shared::game::{MAX_COLUMNS, MAX_MENU_ITEMS};
use boresight_shared::protocol::Malformed;

use super::fields::{Field, RecordReader, RecordWriter};
use crate::Effect;
use crate::limits::MAX_KIT_WEAPONS;

/// Lists each effect once, for both directions. A list's field names its limit.
macro_rules! effect_codes {
    ($($code:literal => $variant:ident $(($($field:ident $([$most:expr])?),+))?,)+) => {
        pub fn write(record: &mut RecordWriter, effect: &Effect) {
            match effect {
                $(Effect::$variant $(($($field),+))? => {
                    u8::write(&$code, record);
                    $($(effect_codes!(@write record, $field $(, $most)?);)+)?
                })+
                _ => debug_assert!(false, "{effect:?} has no code"),
            }
        }

        /// The effect, or `None` if its code is of a later release.
        pub fn read(record: &mut RecordReader) -> Result<Option<Effect>, Malformed> {
            let effect = match record.take::<u8>()? {
                $($code => Effect::$variant $(($(effect_codes!(@read record, $field $(, $most)?)),+))?,)+
                _ => return Ok(None),
            };
            effect.check().map_err(|_| Malformed)?;
            Ok(Some(effect))
        }
    };
    (@write $record:ident, $field:ident) => { $field.write($record) };
    (@write $record:ident, $field:ident, $most:expr) => { $record.put_list($field) };
    (@read $record:ident, $field:ident) => { $record.take()? };
    (@read $record:ident, $field:ident, $most:expr) => { $record.take_list($most)? };
}

effect_codes! {
    0 => Spawn(player, place),
    1 => Respawn(player, tick),
    2 => CancelRespawn(player),
    3 => Despawn(player),
    4 => ClearLevel,
    5 => Teleport(player, feet),
    6 => Push(player, velocity),
    7 => Hurt(victim, damage, attacker),
    8 => SetHealth(player, health),
    9 => SetTeam(player, team),
    10 => Equip(player, weapons[MAX_KIT_WEAPONS]),
    11 => SetAmmo(player, weapon, rounds, reserve),
    12 => Restrain(player, restraints),
    13 => CancelUse(player),
    14 => AddKill(player),
    15 => AddDeath(player),
    16 => AddRound(side),
    17 => ResetScores,
    18 => SetPhase(phase),
    19 => NamePhase(name),
    20 => SetClock(tick),
    21 => Finish(winner),
    22 => SetVariable(owner, name, value),
    23 => SetEntity(id, entity),
    24 => SetGoal(id, goal),
    25 => SetMenu(player, items[MAX_MENU_ITEMS]),
    26 => SetColumns(names[MAX_COLUMNS]),
    27 => Announce(audience, text),
    28 => Record(name, data),
    29 => SetDamage(damage),
    30 => OpenMover(mover, is_open),
}
