//! Makes a weapon of a Call of Duty weapon file. Those count in seconds, inches and degrees.

use std::ops::RangeInclusive;

use boresight_shared::ballistics::{Blast, MAX_LIFETIME_S, Projectile};
use boresight_shared::math::Limit;
use boresight_shared::recoil::{GunKick, Kick, ReducedKick, StanceKick, ViewKick};
use boresight_shared::spread::{Bloom, Cone, Spread};
use boresight_shared::sway::Sway;
use boresight_shared::text::TextError;
use boresight_shared::weapon::spec::{Ammo, Damage, Fire, Handling, Shells};
use boresight_shared::weapon::{Cover, FireMode, MAX_PELLETS, Spec, Weapon};

use super::LoadedWeapon;
use super::cod_dialects::Dialect;
use super::cod_fields::CodFields;

type Imported<T> = Result<T, TextError>;

const M_PER_INCH: f64 = 0.0254;
const SECONDS: RangeInclusive<f64> = 0.0..=60.0;
const DEGREES: RangeInclusive<f64> = 0.0..=90.0;
const AMOUNT: RangeInclusive<f64> = 0.0..=1e6;
const KICK_DPS: RangeInclusive<f64> = -1e5..=1e5;

// The games keep these outside their weapon files.
const SERVER_FRAME_S: f64 = 0.05;
const BURST_PAUSE_S: f32 = 0.2;
const RUN_SPEED_MPS: f64 = 190.0 * M_PER_INCH;
const ADS_SPEED_SHARE: f64 = 0.4;
const GRAVITY_MPS2: f64 = 800.0 * M_PER_INCH;

/// Keys that change how the weapon plays there, and have no counterpart here.
const NOTABLE: [&str; 18] = [
    "fireDelay",
    "holdFireTime",
    "dropTime",
    "startAmmo",
    "reloadAddTime",
    "reloadStartAdd",
    "meleeDamage",
    "locNeck",
    "locTorsoLower",
    "hipSpreadDuckedMax",
    "hipSpreadDuckedDecay",
    "hipSpreadProneMin",
    "hipIdleAmount",
    "adsBobFactor",
    "adsViewBobMult",
    "projectileSpeedUp",
    "projectileActivateDist",
    "perpendicularDefaultBounce",
];

/// Why a Call of Duty file is of no use here, if it describes something else than a weapon to carry and fire.
pub(super) fn why_no_hand_weapon(text: &str) -> Option<String> {
    let mut fields = CodFields::parse(text, Dialect::of(text)?).ok()?;
    let class = fields.word("weaponClass");
    let kind = fields.word("weaponType");
    if class == "turret" {
        Some("this is a turret, not a hand weapon".to_owned())
    } else if ["non-player", "item"].contains(&class.as_str()) {
        Some(format!("this is not a hand weapon: its weaponClass is {class:?}"))
    } else if !["", "bullet", "projectile", "grenade"].contains(&kind.as_str()) {
        Some(format!("this is not a hand weapon that fires bullets or projectiles: its weaponType is {kind:?}"))
    } else {
        None
    }
}

pub(super) fn import(text: &str, dialect: Dialect, file_name: String) -> Imported<LoadedWeapon> {
    if let Some(reason) = why_no_hand_weapon(text) {
        return Err(TextError::whole(reason));
    }
    let fields = &mut CodFields::parse(text, dialect)?;
    let name = fields.name.as_deref().filter(|name| !name.is_empty()).map_or(file_name, super::weapon_name);
    if !["fireTime", "damage", "clipSize"].iter().any(|key| fields.has(key)) {
        return Err(TextError::whole("has none of `fireTime`, `damage` and `clipSize`: it may have been cut short"));
    }
    let kick = Kick { hip: stance_kick(fields, "hip")?, ads: stance_kick(fields, "ads")? };
    let spec = Spec {
        handling: handling(fields)?,
        projectile: projectile(fields)?,
        cover: cover(fields),
        spread: spread(fields)?,
        kick: (kick != Kick::default()).then_some(kick),
        sway: sway(fields)?,
        ..Spec::new(name, fire(fields)?, ammo(fields)?, damage(fields)?)
    };
    fields.note_unused(&NOTABLE);
    let weapon = Weapon::new(spec).map_err(|fault| TextError::whole(format!("cannot be converted: {fault}")))?;
    Ok(LoadedWeapon { weapon, notes: std::mem::take(&mut fields.notes) })
}

fn or_zero(fields: &mut CodFields, key: &str, range: RangeInclusive<f64>) -> Imported<f32> {
    Ok(fields.number(key, range)?.unwrap_or(0.0) as f32)
}

fn optional(fields: &mut CodFields, key: &str, range: RangeInclusive<f64>) -> Imported<Option<f32>> {
    Ok(fields.number(key, range)?.map(|number| number as f32))
}

fn guess(fields: &mut CodFields, key: &str, value: f64) -> f64 {
    fields.note(format!("guessed {value} for {key}, which is missing or zero"));
    value
}

/// A value that has to be above zero.
fn or_guess(fields: &mut CodFields, key: &str, most: f64, usual: f64) -> Imported<f64> {
    Ok(fields.quantity(key, 0.0..=most)?.filter(|&value| value > 0.0).unwrap_or_else(|| guess(fields, key, usual)))
}

/// A quotient, without the digits that would only clutter the written file.
fn rounded(value: f64) -> f32 {
    ((value * 1e4).round() / 1e4) as f32
}

fn fire(fields: &mut CodFields) -> Imported<Fire> {
    let mut time_s = or_guess(fields, "fireTime", 60.0, SERVER_FRAME_S)? as f32;
    if time_s < Fire::LEAST_TIME_S {
        fields.note(format!("changed fireTime from {time_s} to {}, the least there can be", Fire::LEAST_TIME_S));
        time_s = Fire::LEAST_TIME_S;
    }
    let pellets = fields.number("shotCount", 0.0..=MAX_PELLETS.into())?.map_or(1, |count| (count as u8).max(1));
    let fire = Fire { pellets, ..Fire::automatic(time_s) };
    let fire_type = fields.word("fireType");
    let semi = fields.flag("semiAuto")? == Some(true) || fields.word("weaponType") == "grenade";
    if fields.flag("boltAction")? == Some(true) {
        return Ok(Fire { mode: FireMode::Bolt, rechamber_s: or_zero(fields, "rechamberTime", SECONDS)?, ..fire });
    }
    let burst = fire_type.strip_suffix("-round burst").and_then(|shots| shots.parse().ok());
    if let Some(shots) = burst.filter(|shots| (2..=100).contains(shots)) {
        fields.note(format!("guessed a pause of {BURST_PAUSE_S} s between bursts"));
        return Ok(Fire { mode: FireMode::Burst, burst_shots: Some(shots), burst_pause_s: BURST_PAUSE_S, ..fire });
    }
    let mode = match fire_type.as_str() {
        "" if semi => FireMode::Semi,
        "" | "full auto" | "minigun" => FireMode::Automatic,
        "single shot" => FireMode::Semi,
        unknown => {
            fields.note(format!("guessed semi-automatic fire for fireType {unknown:?}"));
            FireMode::Semi
        }
    };
    Ok(Fire { mode, ..fire })
}

fn ammo(fields: &mut CodFields) -> Imported<Ammo> {
    let usual_rounds = if ["projectile", "grenade"].contains(&fields.word("weaponType").as_str()) { 1.0 } else { 30.0 };
    let magazine = (or_guess(fields, "clipSize", u16::MAX.into(), usual_rounds)? as u16).max(1);
    let counts_magazines = fields.flag("ammoCountClipRelative")? == Some(true);
    let rounds_each = if counts_magazines { f64::from(magazine) } else { 1.0 };
    let reserve = fields.number("maxAmmo", 0.0..=1e9)?.map(|most| (most * rounds_each) as u32);
    let reload_s = fields.quantity("reloadTime", SECONDS)?.unwrap_or_else(|| guess(fields, "reloadTime", 2.0)) as f32;
    if fields.flag("segmentedReload")? != Some(true) {
        let reload_empty_s = optional(fields, "reloadEmptyTime", SECONDS)?.filter(|&empty_s| empty_s > 0.0);
        return Ok(Ammo { magazine, reserve, reload_s, reload_empty_s, shells: None });
    }
    let at_once = or_zero(fields, "reloadAmmoAdd", AMOUNT)?.at_least(1.0);
    let shell_s = (reload_s / at_once).at_least(Shells::LEAST_SHELL_S);
    if shell_s != reload_s {
        fields.note(format!("loads one round in {shell_s} s, in place of {at_once} in {reload_s} s"));
    }
    let shells = Shells {
        start_s: or_zero(fields, "reloadStartTime", SECONDS)?,
        end_s: or_zero(fields, "reloadEndTime", SECONDS)?,
    };
    Ok(Ammo { magazine, reserve, reload_s: shell_s, reload_empty_s: None, shells: Some(shells) })
}

fn damage(fields: &mut CodFields) -> Imported<Damage> {
    let mut damage =
        Damage::flat(fields.quantity("damage", AMOUNT)?.unwrap_or_else(|| guess(fields, "damage", 0.0)) as f32);
    let far = optional(fields, "minDamage", AMOUNT)?;
    let near_inches = fields.number("maxDamageRange", 0.0..=1e7)?;
    let far_inches = fields.number("minDamageRange", 0.0..=1e7)?;
    match (far, near_inches.unwrap_or(0.0), far_inches.unwrap_or(0.0)) {
        (Some(far), near_inches, far_inches) if near_inches.at_least(far_inches) > 0.0 => {
            if far_inches < near_inches {
                fields.note("minDamageRange is less than maxDamageRange, so the damage drops at once at the latter");
            }
            damage.far = Some(far);
            damage.near_m = rounded(near_inches * M_PER_INCH);
            damage.far_m = Some(rounded(far_inches.at_least(near_inches) * M_PER_INCH));
        }
        (Some(_), ..) => fields.note("ignored minDamage, which has no range"),
        (None, ..) => {}
    }
    let mut missing = Vec::new();
    for (key, factor) in [
        ("locHead", &mut damage.head),
        ("locTorsoUpper", &mut damage.torso),
        ("locRightArmUpper", &mut damage.arm),
        ("locRightLegUpper", &mut damage.leg),
    ] {
        match optional(fields, key, 0.0..=1000.0)? {
            Some(given) => *factor = given,
            None => missing.push(key),
        }
    }
    if !missing.is_empty() {
        fields.note(format!("guessed 1 for the missing {}", missing.join(", ")));
    }
    Ok(damage)
}

fn handling(fields: &mut CodFields) -> Imported<Handling> {
    let usual = Handling::default();
    let ads_scale = fields.number("adsMoveSpeedScale", AMOUNT)?.filter(|&scale| scale > 0.0).unwrap_or(1.0);
    let ads_move_scale = rounded((ads_scale * ADS_SPEED_SHARE).at_most(1.0));
    fields.note(format!("guessed that its carrier keeps {ads_move_scale} of the speed in ADS"));
    Ok(Handling {
        ads: fields.flag("aimDownSight")? != Some(false),
        raise_s: optional(fields, "raiseTime", SECONDS)?.unwrap_or(usual.raise_s),
        ads_in_s: optional(fields, "adsTransInTime", SECONDS)?.unwrap_or(usual.ads_in_s),
        ads_out_s: optional(fields, "adsTransOutTime", SECONDS)?.unwrap_or(usual.ads_out_s),
        move_scale: optional(fields, "moveSpeedScale", 0.0..=1.0)?.filter(|&scale| scale > 0.0).unwrap_or(1.0),
        ads_move_scale,
        ..usual
    })
}

fn projectile(fields: &mut CodFields) -> Imported<Option<Projectile>> {
    let kind = fields.word("weaponType");
    let class = fields.word("weaponClass");
    let thrown = kind == "grenade";
    if !thrown && kind != "projectile" {
        return Ok(None);
    }
    let bounces = thrown && fields.flag("projImpactExplode")? != Some(true);
    let lifetime_key = if bounces { "fuseTime" } else { "projectileLifetime" };
    let lifetime_s = or_guess(fields, lifetime_key, MAX_LIFETIME_S.into(), if bounces { 3.5 } else { 10.0 })?;
    let falls = thrown || class == "grenade";
    if falls {
        fields.note(format!("guessed the games' usual gravity of {} m/s²", rounded(GRAVITY_MPS2)));
    }
    let radius_m = rounded(fields.number("explosionRadius", 0.0..=7800.0)?.unwrap_or(0.0) * M_PER_INCH);
    let inner_damage = or_zero(fields, "explosionInnerDamage", AMOUNT)?;
    let outer_damage = or_zero(fields, "explosionOuterDamage", AMOUNT)?;
    let kept = if bounces { Some(optional(fields, "parallelDefaultBounce", 0.0..=1.0)?.unwrap_or(0.5)) } else { None };
    let speed_inches = fields.number("projectileSpeed", 4.0..=196_000.0)?;
    let speed_mps = rounded(speed_inches.unwrap_or_else(|| guess(fields, "projectileSpeed", 1000.0)) * M_PER_INCH);
    let blast = (radius_m >= 0.01).then_some(Blast { radius_m, inner_damage, outer_damage, push_mps: 0.0 });
    let arming_inches = if blast.is_some() { fields.number("projectileActivateDist", 0.0..=39_000.0)? } else { None };
    Ok(Some(Projectile {
        lifetime_s: lifetime_s.at_least(SERVER_FRAME_S) as f32,
        gravity_mps2: if falls { rounded(GRAVITY_MPS2) } else { 0.0 },
        bounce: kept,
        arming_m: rounded(arming_inches.unwrap_or(0.0) * M_PER_INCH),
        blast,
        ..Projectile::bullet(speed_mps, None)
    }))
}

fn cover(fields: &mut CodFields) -> Cover {
    let depth = fields.word("penetrateType");
    let (surfaces, damage_kept) = match depth.as_str() {
        "" | "none" => return Cover::default(),
        "small" => (2, 0.6),
        "large" => (4, 0.85),
        _ => (2, 0.8),
    };
    fields.note(format!("guessed {surfaces} surfaces, keeping {damage_kept} at each, for penetrateType {depth:?}"));
    Cover { surfaces, damage_kept }
}

fn spread(fields: &mut CodFields) -> Imported<Spread> {
    let least_deg = or_zero(fields, "hipSpreadStandMin", DEGREES)?;
    let crouched_deg = fields.number("hipSpreadDuckedMin", DEGREES)?.filter(|_| least_deg > 0.0);
    let hip = Cone {
        first_shot_deg: None,
        least_deg,
        greatest_deg: optional(fields, "hipSpreadMax", least_deg.into()..=90.0)?,
        crouched_scale: crouched_deg.map_or(1.0, |crouched| rounded((crouched / f64::from(least_deg)).at_most(10.0))),
    };
    let bloom = Bloom {
        per_shot: or_zero(fields, "hipSpreadFireAdd", AMOUNT)?,
        // The games add this much a second at a run, and a hundredth of the next for each degree.
        per_m: rounded(fields.number("hipSpreadMoveAdd", AMOUNT)?.unwrap_or(0.0) / RUN_SPEED_MPS),
        per_deg: rounded(fields.number("hipSpreadTurnAdd", AMOUNT)?.unwrap_or(0.0) / 100.0),
        decay_per_s: or_zero(fields, "hipSpreadDecayRate", AMOUNT)?,
    };
    if bloom.per_m > 0.0 || bloom.per_deg > 0.0 {
        fields.note("guessed the units of hipSpreadMoveAdd (a second, at 190 in/s) and hipSpreadTurnAdd (100 degrees)");
    }
    let ads = Cone { least_deg: or_zero(fields, "adsSpread", DEGREES)?, ..Cone::default() };
    Ok(Spread { hip, ads, bloom, ..Spread::default() })
}

fn kick_range(fields: &mut CodFields, stem: &str) -> Imported<[f32; 2]> {
    Ok([or_zero(fields, &format!("{stem}Min"), KICK_DPS)?, or_zero(fields, &format!("{stem}Max"), KICK_DPS)?])
}

fn stance_kick(fields: &mut CodFields, stance: &str) -> Imported<StanceKick> {
    let key = |rest: &str| format!("{stance}{rest}");
    let kicks = |yaw: [f32; 2], pitch: [f32; 2]| yaw != [0.0; 2] || pitch != [0.0; 2];
    let view = ViewKick {
        yaw_dps: kick_range(fields, &key("ViewKickYaw"))?,
        pitch_dps: kick_range(fields, &key("ViewKickPitch"))?,
        centre_dps2: or_zero(fields, &key("ViewKickCenterSpeed"), AMOUNT)?,
    };
    let gun = GunKick {
        yaw_dps: kick_range(fields, &key("GunKickYaw"))?,
        // For the gun alone, the games count pitch downwards.
        pitch_dps: kick_range(fields, &key("GunKickPitch"))?.map(|down_dps| 0.0 - down_dps),
        accel_dps2: or_zero(fields, &key("GunKickAccel"), AMOUNT)?,
        speed_max_dps: optional(fields, &key("GunKickSpeedMax"), AMOUNT)?,
        speed_decay_per_s: or_zero(fields, &key("GunKickSpeedDecay"), AMOUNT)?,
        static_decay_dps2: or_zero(fields, &key("GunKickStaticDecay"), AMOUNT)?,
        yaw_max_deg: optional(fields, "gunMaxYaw", 0.0..=360.0)?,
        pitch_max_deg: optional(fields, "gunMaxPitch", 0.0..=360.0)?,
    };
    let shots = or_zero(fields, &key("GunKickReducedKickBullets"), 0.0..=u16::MAX.into())? as u16;
    let percent_kept = fields.number(&key("GunKickReducedKickPercent"), 0.0..=1000.0)?;
    Ok(StanceKick {
        view: kicks(view.yaw_dps, view.pitch_dps).then_some(view),
        gun: kicks(gun.yaw_dps, gun.pitch_dps).then_some(gun),
        reduced: percent_kept.filter(|_| shots > 0).map(|kept| ReducedKick { shots, scale: (kept / 100.0) as f32 }),
    })
}

fn sway(fields: &mut CodFields) -> Imported<Option<Sway>> {
    let amount_deg = rounded(fields.number("adsIdleAmount", 0.0..=9000.0)?.unwrap_or(0.0) / 100.0);
    if amount_deg == 0.0 {
        return Ok(None);
    }
    let radians_per_s =
        fields.number("adsIdleSpeed", 0.0..=600.0)?.unwrap_or_else(|| guess(fields, "adsIdleSpeed", 1.0));
    Ok(Some(Sway { amount_deg, frequency_hz: rounded(radians_per_s / std::f64::consts::TAU) }))
}
