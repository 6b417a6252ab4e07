//! Writes one player of a replay as an aim trace.

use std::io::{Read, Write};

use boresight_replay::Reader;

use super::columns::{EXPORTED, NAMES};
use crate::sample::Sample;
use crate::sampler::Sampler;

/// Why an aim trace could not be written.
pub type ExportError = csv::Error;

/// Writes the play of the player with this identity, and gives the number of rows.
///
/// # Errors
/// If writing fails.
pub fn export(reader: &mut Reader<impl Read>, identity: &str, out: impl Write) -> Result<u64, ExportError> {
    let header = reader.header().clone();
    let mut sampler = Sampler::new(&header);
    let mut rows = csv::Writer::from_writer(out);
    rows.write_record(&NAMES[..EXPORTED])?;
    let mut written = 0;
    let mut segment = 0u32;
    let mut last = None;
    let mut pending = Vec::new();
    for frame in crate::lost_joins::frames(reader) {
        sampler.push(&frame, |entrant, sample, shot| {
            if entrant.identity == identity {
                // A player who comes back counts its segments afresh.
                let now = (entrant.serial, sample.segment);
                segment += u32::from(last.replace(now).is_some_and(|before| before != now));
                let weapon = shot.map_or("", |shot| header.weapon_name(shot.weapon));
                pending.push(row(&Sample { segment, ..*sample }, weapon));
            }
        });
        written += pending.len() as u64;
        for row in pending.drain(..) {
            rows.write_record(row)?;
        }
    }
    rows.flush()?;
    Ok(written)
}

fn row(sample: &Sample, weapon: &str) -> [String; EXPORTED] {
    let number = |value: Option<f32>| value.map(|value| format!("{value:.3}")).unwrap_or_default();
    let target = sample.target;
    let offset = sample.shot.map(|shot| shot.offset);
    // A spreadsheet would run a name that begins like a formula.
    let guard = if weapon.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    [
        format!("{:.6}", sample.time_s),
        number(Some(sample.look.yaw)),
        number(Some(sample.look.pitch)),
        u8::from(sample.shot.is_some()).to_string(),
        sample.segment.to_string(),
        number(target.map(|target| target.angles.yaw)),
        number(target.map(|target| target.angles.pitch)),
        number(target.map(|target| target.distance_m)),
        u8::from(sample.hit).to_string(),
        format!("{guard}{weapon}"),
        number(offset.map(|offset| offset.yaw)),
        number(offset.map(|offset| offset.pitch)),
        if sample.shot.is_some() { "direct" } else { "" }.to_owned(),
    ]
}
