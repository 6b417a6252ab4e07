//! Reads the CSV file that a weapon's `[curves]` table names.

use boresight_shared::recoil::{Curve, Curves, Entry, MAX_CURVE_SHOTS};
use boresight_shared::text::TextError;

use super::angle_table::{AngleColumn, AngleTable, row_error};

/// Sets the curves that the table has columns for. Each filled cell is a keyframe, so empty cells are bridged.
pub(super) fn fill(curves: &mut Curves, bytes: &[u8], notes: &mut Vec<String>) -> Result<(), TextError> {
    let table = AngleTable::parse(bytes, notes)?;
    if ![AngleColumn::Yaw, AngleColumn::Pitch, AngleColumn::Spread].iter().any(|column| table.columns.contains(column))
    {
        return Err(TextError::whole("needs a header that names one or more of yaw, pitch and spread"));
    }
    table.check_columns()?;
    let shots = shot_numbers(&table)?;
    for (column, curve) in [
        (AngleColumn::Yaw, &mut curves.yaw_deg),
        (AngleColumn::Pitch, &mut curves.pitch_deg),
        (AngleColumn::Spread, &mut curves.spread_deg),
    ] {
        if !table.columns.contains(&column) {
            continue;
        }
        if !curve.0.is_empty() {
            return Err(TextError::whole(format!("has a curve for {}, and so has the weapon file", column.name())));
        }
        let mut keyframes = Vec::new();
        for (row, &shot) in table.rows.iter().zip(&shots) {
            keyframes.extend(table.value(row, column)?.map(|value| (shot, value as f32)));
        }
        keyframes.sort_by_key(|&(shot, _)| shot);
        *curve = if keyframes.iter().zip(1..).all(|(&(shot, _), place)| shot == place) {
            keyframes.into_iter().map(|(_, value)| value).collect()
        } else {
            Curve(keyframes.into_iter().map(|(shot, value)| Entry::Keyframe(shot, value)).collect())
        };
    }
    Ok(())
}

/// Each row's shot: as its cell says, or else its place in the table.
fn shot_numbers(table: &AngleTable) -> Result<Vec<u16>, TextError> {
    let mut shots = Vec::new();
    for (row, place) in table.rows.iter().zip(1..) {
        let shot = match table.value(row, AngleColumn::Shot)? {
            Some(shot) if (1.0..=MAX_CURVE_SHOTS as f64).contains(&shot) => shot as u16,
            None if !table.columns.contains(&AngleColumn::Shot) => place,
            _ => return Err(row_error(row, format!("the shot must be a number from 1 to {MAX_CURVE_SHOTS}"))),
        };
        if shots.contains(&shot) {
            return Err(row_error(row, format!("shot {shot} comes twice")));
        }
        shots.push(shot);
    }
    Ok(shots)
}
