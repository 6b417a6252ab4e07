//! The values in a game mode's effects, as fields.

use boresight_shared::protocol::Malformed;

use super::fields::{Field, RecordReader, RecordWriter};
use crate::{
    Anchor, Audience, Entity, Goal, GoalAction, MenuItem, Owner, Placement, Restraints, SpawnPlace, Tick, Value, Vec3,
};

/// Stores an enum as a code, followed by its variant's field if it has one. Codes are only ever added.
macro_rules! variant_codes {
    ($type:ty { $($code:literal => $variant:ident $(($field:ident))?),+ }) => {
        impl Field for $type {
            fn write(&self, record: &mut RecordWriter) {
                match self {
                    $(Self::$variant $(($field))? => {
                        u8::write(&$code, record);
                        $($field.write(record);)?
                    })+
                    _ => debug_assert!(false, "{self:?} has no code"),
                }
            }

            fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
                match record.take::<u8>()? {
                    $($code => {
                        $(let $field = record.take()?;)?
                        Ok(Self::$variant $(($field))?)
                    })+
                    _ => Err(Malformed),
                }
            }
        }
    };
}

/// Stores a struct as the listed fields, in that order. `$blank` is any value of it.
macro_rules! stored_fields {
    ($type:ty = $blank:expr; $($field:ident),+) => {
        impl Field for $type {
            fn write(&self, record: &mut RecordWriter) {
                $(self.$field.write(record);)+
            }

            fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
                let mut value = $blank;
                $(value.$field = record.take()?;)+
                Ok(value)
            }
        }
    };
}

variant_codes!(Value { 0 => Bool(value), 1 => Number(value), 2 => Text(value) });
variant_codes!(Owner { 0 => Match, 1 => Team(team), 2 => Player(player), 3 => Entity(entity) });
variant_codes!(Audience {
    0 => All, 1 => Nobody, 2 => Team(team), 3 => Player(player), 4 => Owner, 5 => OwnersTeam, 6 => InSight
});
variant_codes!(SpawnPlace { 0 => Own, 1 => OfTeam(team), 2 => At(point) });
variant_codes!(Placement { 0 => At(point), 1 => Moving(ends), 2 => Carried(player) });
variant_codes!(Anchor { 0 => Point(point), 1 => Entity(entity), 2 => Player(player) });

stored_fields!(Restraints = Self::default(); speed_percent, is_frozen, is_disarmed);
stored_fields!(MenuItem = Self::new("", ""); label, message, is_enabled, is_for_bots);
stored_fields!(
    Entity = Self::new("", Placement::At(Vec3::ZERO));
    kind, label, team, placement, radius_m, is_shootable, use_s, audience
);
stored_fields!(
    Goal = Self::new(Anchor::Point(Vec3::ZERO), GoalAction::Touch);
    anchor, label, action, radius_m, priority, weight, audience
);

/// The two ends of an entity's move.
impl Field for [(Vec3, Tick); 2] {
    fn write(&self, record: &mut RecordWriter) {
        record.put((self[0], self[1]));
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        Ok([record.take()?, record.take()?])
    }
}
