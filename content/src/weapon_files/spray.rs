//! Makes a weapon of a spray table: where each shot of a held trigger lands, in degrees.
//!
//! Games disagree on signs and on the order of columns, and a mirrored spray looks as plausible as the true one.
//! So a direction is never guessed.

use boresight_shared::math::Limit;
use boresight_shared::recoil::{Curve, Curves};
use boresight_shared::text::TextError;
use boresight_shared::weapon::spec::{Ammo, Damage, Fire};
use boresight_shared::weapon::{Spec, Weapon};

use super::LoadedWeapon;
pub use super::angle_table::AngleColumn;
use super::angle_table::{AngleTable, row_error};

const USUAL_FIRE_TIME_S: f32 = 0.1;
const USUAL_DAMAGE: f32 = 30.0;
const USUAL_RELOAD_S: f32 = 2.5;

/// The sign that a direction has in a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// Above zero.
    Positive,
    /// Below zero.
    Negative,
}

/// What a row's angles are measured from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AngleOrigin {
    /// Where the shot lands, from the first aim.
    Cumulative,
    /// Where the shot lands, from the shot before.
    PerShot,
    /// How far the shot moves the next one.
    Kicks,
}

/// What the user has said about a table.
#[derive(Clone, Debug, Default)]
pub struct SprayOptions {
    /// What the columns hold, in place of a header. Empty if not said.
    pub columns: Vec<AngleColumn>,
    /// The sign of up.
    pub up: Option<Sign>,
    /// The sign of left.
    pub left: Option<Sign>,
    /// What the rows are measured from.
    pub values: Option<AngleOrigin>,
    /// The time between shots.
    pub fire_time_s: Option<f32>,
}

pub(super) fn import(bytes: &[u8], name: String, options: &SprayOptions) -> Result<LoadedWeapon, TextError> {
    let mut notes = Vec::new();
    let mut table = AngleTable::parse(bytes, &mut notes)?;
    if !options.columns.is_empty() {
        let mut both = table.columns.iter().zip(&options.columns);
        if both.any(|(header, flag)| header != flag && ![*header, *flag].contains(&AngleColumn::Other)) {
            let names = |columns: &[AngleColumn]| columns.iter().map(|it| it.name()).collect::<Vec<_>>().join(",");
            notes.push(format!(
                "followed --columns {}, though the header says {}",
                names(&options.columns),
                names(&table.columns)
            ));
        }
        table.columns.clone_from(&options.columns);
    }
    if !table.columns.contains(&AngleColumn::Yaw) && !table.columns.contains(&AngleColumn::Pitch) {
        let examples = if table.width() > 2 { "shot,pitch,yaw, with _ to skip one" } else { "pitch,yaw or yaw,pitch" };
        let columns = format!("--columns, for what its {} columns hold: {examples}", table.width());
        return Err(ask([columns].into_iter().chain(missing_signs(options, [true; 2])).collect()));
    }
    table.check_columns()?;
    let rows = angles(&table, &mut notes)?;
    let varies = [0, 1].map(|axis| rows.iter().any(|row| row[axis] != 0.0));
    let values = options.values.or_else(|| guess_values(&rows, &mut notes));
    let mut missing = missing_signs(options, varies);
    if values.is_none() {
        missing.push("--values cumulative|per-shot|kicks, for what each row is measured from".to_owned());
    }
    let Some(values) = values.filter(|_| missing.is_empty()) else { return Err(ask(missing)) };

    let factors = [options.left, options.up].map(|sign| if sign == Some(Sign::Negative) { -1.0 } else { 1.0 });
    let [(yaw_origin, yaw_deg), (pitch_origin, pitch_deg)] =
        [0, 1].map(|axis| origin_and_kicks(rows.iter().map(|row| row[axis] * factors[axis]).collect(), values));
    let time_s = options.fire_time_s.unwrap_or_else(|| {
        notes.push(format!("guessed {USUAL_FIRE_TIME_S} s between shots; --fire-time sets it"));
        USUAL_FIRE_TIME_S
    });
    notes.push(format!(
        "guessed the rest: a magazine of {} rounds, {USUAL_DAMAGE} damage, static recoil and no spread",
        rows.len()
    ));
    let ammo = Ammo {
        magazine: rows.len() as u16,
        reserve: None,
        reload_s: USUAL_RELOAD_S,
        reload_empty_s: None,
        shells: None,
    };
    let spec = Spec {
        curves: Some(Curves { yaw_deg, pitch_deg, origin_deg: [yaw_origin, pitch_origin], ..Curves::default() }),
        ..Spec::new(name, Fire::automatic(time_s), ammo, Damage::flat(USUAL_DAMAGE))
    };
    let weapon = Weapon::new(spec).map_err(|fault| TextError::whole(format!("cannot be converted: {fault}")))?;
    Ok(LoadedWeapon { weapon, notes })
}

fn ask(flags: Vec<String>) -> TextError {
    TextError::whole(format!("this spray table can be read in more than one way. Add:\n  {}", flags.join("\n  ")))
}

/// The flags that are still needed for the axes, as `[yaw, pitch]`, whose sign matters.
fn missing_signs(options: &SprayOptions, matters: [bool; 2]) -> Vec<String> {
    [(options.up, matters[1], "up", "an upward pitch"), (options.left, matters[0], "left", "a yaw to the left")]
        .into_iter()
        .filter(|&(sign, matters, ..)| sign.is_none() && matters)
        .map(|(_, _, flag, meaning)| format!("--{flag} positive|negative, for the sign of {meaning}"))
        .collect()
}

/// Each shot's `[yaw, pitch]`, in the order of firing.
fn angles(table: &AngleTable, notes: &mut Vec<String>) -> Result<Vec<[f64; 2]>, TextError> {
    let cell = |row, column: AngleColumn| match table.value(row, column)? {
        None if table.columns.contains(&column) => Err(row_error(row, format!("the {} is missing", column.name()))),
        value => Ok(value),
    };
    let mut shots = Vec::new();
    for (place, row) in table.rows.iter().enumerate() {
        let angles = [cell(row, AngleColumn::Yaw)?.unwrap_or(0.0), cell(row, AngleColumn::Pitch)?.unwrap_or(0.0)];
        shots.push((cell(row, AngleColumn::Shot)?.map_or(place, |shot| shot as usize), angles, row));
    }
    shots.sort_by_key(|&(shot, ..)| shot);
    if let Some([(before, ..), (shot, _, row)]) = shots.array_windows().find(|[one, next]| next.0 != one.0 + 1) {
        return Err(row_error(row, format!("shot {shot} follows shot {before}, but a spray has each shot once")));
    }
    for (at, column) in table.columns.iter().enumerate() {
        if matches!(column, AngleColumn::Spread | AngleColumn::Other) {
            notes.push(format!("ignored column {}", at + 1));
        }
    }
    for column in [AngleColumn::Yaw, AngleColumn::Pitch].into_iter().filter(|column| !table.columns.contains(column)) {
        notes.push(format!("guessed that the {} is zero, since no column has it", column.name()));
    }
    Ok(shots.into_iter().map(|(_, angles, _)| angles).collect())
}

/// Tells from the pitch what the rows are measured from, where only one reading makes a plausible spray.
fn guess_values(rows: &[[f64; 2]], notes: &mut Vec<String>) -> Option<AngleOrigin> {
    const IMPLAUSIBLE_KICK_DEG: f64 = 4.0;
    const IMPLAUSIBLE_CLIMB_DEG: f64 = 45.0;
    let climb = |rows: &[[f64; 2]]| rows.iter().map(|row| row[1]).sum::<f64>().abs();
    let peak_deg = rows.iter().map(|row| row[1].abs()).fold(0.0, f64::at_least);
    let last_third = &rows[rows.len() * 2 / 3..];
    let stays_up = climb(last_third) > 0.5 * peak_deg * last_third.len() as f64;
    let (values, reason) = if stays_up && peak_deg > IMPLAUSIBLE_KICK_DEG && climb(rows) > IMPLAUSIBLE_CLIMB_DEG {
        (AngleOrigin::Cumulative, "the first aim (--values cumulative), since the pitch climbs and stays up")
    } else if !stays_up
        && peak_deg < IMPLAUSIBLE_KICK_DEG
        && (3.0 * peak_deg..IMPLAUSIBLE_CLIMB_DEG).contains(&climb(rows))
    {
        (AngleOrigin::PerShot, "the shot before (--values per-shot), since the pitch dies away")
    } else {
        return None;
    };
    notes.push(format!("guessed that each row is measured from {reason}"));
    Some(values)
}

/// Where the first shot lands on one axis, and each shot's kick. A shot leaves before its own kick.
fn origin_and_kicks(column: Vec<f64>, values: AngleOrigin) -> (f32, Curve) {
    // Rounding drops the noise of subtraction, and adding zero drops the sign of a zero.
    let tidy = |degrees: f64| ((degrees * 1e6).round() / 1e6 + 0.0) as f32;
    let (origin, kicks): (f64, Vec<f64>) = match values {
        AngleOrigin::Cumulative => (column[0], column.windows(2).map(|pair| pair[1] - pair[0]).chain([0.0]).collect()),
        AngleOrigin::PerShot => (column[0], column[1..].iter().copied().chain([0.0]).collect()),
        AngleOrigin::Kicks => (0.0, column),
    };
    let still = kicks.iter().all(|&kick| kick == 0.0);
    (tidy(origin), if still { Curve::default() } else { kicks.into_iter().map(tidy).collect() })
}
