//! What became of one shot, and why.

use boresight_replay::{Angles, Event, Moment, Pellet, PlayerId, Press, Reason, Shot, Tick, ViewTime};
use boresight_shared::text::printable;
use serde::Serialize;

use super::excerpt::{Excerpt, ExcerptTick};
use super::pass::{ClosestApproach, ShotPath};
use super::{Time, rounded};

/// A mover's face this near to where a ray ended is what stopped it.
const SAME_FACE_M: f32 = 0.005;

/// A shot that the server fired.
#[derive(Debug, Serialize)]
pub struct ExplainedShot {
    #[serde(flatten)]
    pub time: Time,
    pub number: u32,
    pub weapon: String,
    pub outcome: ShotResult,
    pub hits: Vec<ExplainedHit>,
    /// From the poses that it was judged against to the shot.
    pub rewind_ms: f64,
    /// The rewind that the client asked for, where the server gave another.
    pub view_moved: Option<ViewMoved>,
    /// The parts of its direction, each as yaw and pitch.
    pub look_deg: [f64; 2],
    pub pattern_deg: [f64; 2],
    pub random_deg: [f64; 2],
    pub flinch_deg: [f64; 2],
    pub assist_deg: [f64; 2],
    /// The spread of the pellet that came nearest.
    pub spread_deg: [f64; 2],
    pub cone_deg: f64,
    /// Where the level stopped that pellet.
    pub wall_m: Option<f64>,
    /// The mover that stopped it there.
    pub mover: Option<String>,
    /// Whether smoke hid the target from the shooter.
    pub through_smoke: bool,
    /// Its pass by the victim, or else by the likeliest target.
    pub nearest: Option<NearestHitbox>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ShotResult {
    Hit,
    /// It was on target among the poses that the client showed, and the server judged it against others.
    ViewMoved,
    /// The gun was on target, and spread took the shot off.
    Spread,
    /// The look was on target, and recoil or flinch took the gun off.
    Recoil,
    /// The gun pointed at the target, and the projectile dropped or the target moved on.
    Flight,
    /// It pointed beside the target.
    Aim,
    /// It was on target, and the level stopped it.
    Blocked,
    OutOfRange,
    /// It went through a team-mate, who cannot be hurt.
    TeamMate,
    /// It was on target, but the target had died or left since the client saw it.
    TargetGone,
    /// Nobody was near its way.
    NoTarget,
}

#[derive(Debug, Serialize)]
pub struct ExplainedHit {
    pub victim: String,
    pub part: &'static str,
    pub damage: u16,
    pub killed: bool,
}

#[derive(Debug, Serialize)]
pub struct ViewMoved {
    pub asked_rewind_ms: f64,
    pub reason: &'static str,
}

/// A pass by a hitbox.
#[derive(Debug, Serialize)]
pub struct NearestHitbox {
    pub player: String,
    pub hitbox: &'static str,
    pub distance_m: f64,
    /// How far outside the hitbox; negative within it.
    pub clearance_m: f64,
    /// From the hitbox's axis to the shot, as the shooter sees it.
    pub right_m: f64,
    pub up_m: f64,
    /// The clearance from the same player if the shot had no spread, no recoil either, or the client's own view.
    pub without_spread_m: Option<f64>,
    pub look_alone_m: Option<f64>,
    pub as_shown_m: Option<f64>,
}

impl NearestHitbox {
    pub fn of(pass: &ClosestApproach, record: &ExcerptTick) -> Self {
        Self {
            player: record.roster.name(pass.player),
            hitbox: pass.part.name(),
            distance_m: rounded(pass.distance_m),
            clearance_m: rounded(pass.clearance_m),
            right_m: rounded(pass.offset_m[0]),
            up_m: rounded(pass.offset_m[1]),
            without_spread_m: None,
            look_alone_m: None,
            as_shown_m: None,
        }
    }
}

/// The same shot with one thing changed, each as its clearance from the same player.
#[derive(Default)]
struct Variants {
    as_shown_m: Option<f32>,
    without_spread_m: Option<f32>,
    look_alone_m: Option<f32>,
    /// Without spread, and straight into the poses of its start.
    as_ray_m: Option<f32>,
}

/// Explains a shot of `tick`. `pressed` is the press that began its burst, as the client sent it.
pub fn explain(excerpt: &Excerpt, tick: Tick, shot: &Shot, pressed: Option<(Moment, Press)>) -> Option<ExplainedShot> {
    let record = excerpt.ticks.get(&tick)?;
    let path = ShotPath {
        excerpt,
        shooter: shot.shooter,
        team: excerpt.ticks.get(&(tick - 1)).and_then(|before| before.poses.get(shot.shooter)?.team),
        origin: shot.origin,
        view: shot.view,
        ray_range_m: shot.ray_range_m.unwrap_or(0.0),
        projectile: excerpt.weapon(shot.weapon, tick).and_then(|weapon| weapon.projectile().copied()),
    };
    let hits = hits(excerpt, tick, shot);
    let victim = hits.iter().map(|hit| hit.0).find(|&victim| victim != shot.shooter);
    let pass_of = |pellet: &Pellet| match victim {
        Some(victim) => path.past(victim, pellet.direction),
        None => path.nearest(pellet.direction),
    };
    let passes = shot.pellets.iter().filter_map(|pellet| Some((pellet, pass_of(pellet)?)));
    let rank =
        |(pellet, pass): &(&Pellet, ClosestApproach)| (pellet.victim.is_none(), pass.clearance_m / pass.distance_m);
    let nearest = passes.min_by(|one, other| rank(one).partial_cmp(&rank(other)).unwrap_or(std::cmp::Ordering::Equal));
    let pellet = nearest.map(|nearest| nearest.0).or(shot.pellets.first())?;
    let pass = nearest.map(|nearest| nearest.1);

    let shown = shown_instead(excerpt, record, shot, pressed);
    let variants = pass.map_or_else(Variants::default, |pass| {
        let clearance_m = |path: ShotPath, direction| path.past(pass.player, direction).map(|pass| pass.clearance_m);
        Variants {
            as_shown_m: shown.and_then(|(view, _)| clearance_m(ShotPath { view, ..path }, pellet.direction)),
            without_spread_m: clearance_m(path, shot.aim().direction()),
            look_alone_m: clearance_m(path, (shot.look + shot.assist).direction()),
            as_ray_m: clearance_m(ShotPath { projectile: None, ..path }, shot.aim().direction()),
        }
    });
    let is_ray_stopped = pellet.victim.is_none() && pellet.distance_m < path.ray_range_m;
    let wall_m = is_ray_stopped.then_some(pellet.distance_m).or(pass.and_then(|pass| pass.wall_m));
    let level = excerpt.level(shot.view.moment());
    let mover = match wall_m {
        Some(wall_m) if is_ray_stopped => {
            let before = shot.origin + pellet.direction * (wall_m - SAME_FACE_M);
            level.mover_ray(before, pellet.direction, 2.0 * SAME_FACE_M, |_| true).and_then(|hit| hit.mover)
        }
        _ => pass.and_then(|pass| pass.mover),
    };
    let outcome = match pass {
        _ if victim.is_some() => ShotResult::Hit,
        Some(pass) => why_missed(&path, &pass, wall_m, &variants, tick),
        None => ShotResult::NoTarget,
    };
    let pair = |angles: Angles| [angles.yaw, angles.pitch].map(rounded);
    let rewind_ms = |view: ViewTime| rounded(excerpt.ms_between(view.moment(), shot.moment));
    Some(ExplainedShot {
        time: Time::at(&excerpt.header, shot.moment),
        number: shot.number,
        weapon: printable(excerpt.header.weapon_name(shot.weapon)),
        outcome,
        hits: hits.into_iter().map(|hit| hit.1).collect(),
        rewind_ms: rewind_ms(shot.view),
        view_moved: shown.map(|(view, reason)| ViewMoved { asked_rewind_ms: rewind_ms(view), reason }),
        look_deg: pair(shot.look),
        pattern_deg: pair(shot.pattern),
        random_deg: pair(shot.random),
        flinch_deg: pair(shot.flinch),
        assist_deg: pair(shot.assist),
        spread_deg: pair(shot.aim().turn_to(Angles::towards(pellet.direction))),
        cone_deg: rounded(shot.cone_deg),
        wall_m: wall_m.map(rounded),
        mover: mover.and_then(|id| level.mover(id)).map(|shown| shown.mover.name().to_owned()),
        through_smoke: pass.is_some_and(|pass| level.is_smoke_between(shot.origin, pass.pose.chest())),
        nearest: pass.map(|pass| NearestHitbox {
            without_spread_m: variants.without_spread_m.map(rounded),
            look_alone_m: variants.look_alone_m.map(rounded),
            as_shown_m: variants.as_shown_m.map(rounded),
            ..NearestHitbox::of(&pass, record)
        }),
    })
}

fn why_missed(
    path: &ShotPath,
    pass: &ClosestApproach,
    wall_m: Option<f32>,
    variants: &Variants,
    tick: Tick,
) -> ShotResult {
    let is_on = |clearance_m: Option<f32>| clearance_m.is_some_and(|clearance_m| clearance_m < 0.0);
    let is_blocked = wall_m.is_some_and(|wall_m| wall_m < pass.distance_m);
    if pass.clearance_m < 0.0 {
        let mut since = path.excerpt.ticks.range(path.view.from.min(tick)..=pass.tick.max(tick));
        let is_gone =
            since.any(|(_, record)| record.poses.get(pass.player).is_none_or(|pose| pose.life != pass.pose.life));
        return match path.projectile {
            _ if is_blocked => ShotResult::Blocked,
            None if pass.distance_m > path.ray_range_m => ShotResult::OutOfRange,
            _ if !pass.pose.is_enemy_of(path.team) && !path.excerpt.header.friendly_fire => ShotResult::TeamMate,
            _ if is_gone => ShotResult::TargetGone,
            // A grenade bounces off nobody, and a bullet can stop in thin cover.
            _ => ShotResult::Flight,
        };
    }
    let causes = [
        (variants.as_shown_m, ShotResult::ViewMoved),
        (variants.without_spread_m, ShotResult::Spread),
        (variants.as_ray_m, ShotResult::Flight),
        (variants.look_alone_m, ShotResult::Recoil),
    ];
    causes.into_iter().find(|&(clearance_m, _)| is_on(clearance_m)).map_or(ShotResult::Aim, |(_, outcome)| outcome)
}

/// The view that the client showed for a shot, and why the server used another, if it did.
fn shown_instead(
    excerpt: &Excerpt,
    record: &ExcerptTick,
    shot: &Shot,
    pressed: Option<(Moment, Press)>,
) -> Option<(ViewTime, &'static str)> {
    let at_press = pressed.filter(|(moment, _)| *moment == shot.moment).map(|(_, press)| press.view);
    if excerpt.rules.as_ref().is_some_and(|rules| !rules.netcode.lag_compensation) {
        return Some((at_press.or(record.command.map(|applied| applied.command.view))?, "no_lag_compensation"));
    }
    let refusal = record.refusals().find(|refusal| refusal.reason.moves_view())?;
    // For the later shots of a burst, the replay has only how far the view was moved.
    let moved = excerpt.header.tick_rate.moments_in_us(refusal.off_by_us.into());
    let moved_back =
        ViewTime::showing(shot.view.moment() + if refusal.reason == Reason::ViewUnseen { moved } else { -moved });
    Some((at_press.unwrap_or(moved_back), refusal.reason.name())).filter(|(view, _)| *view != shot.view)
}

/// Whom a shot hurt, at once or when its projectile landed.
fn hits(excerpt: &Excerpt, tick: Tick, shot: &Shot) -> Vec<(PlayerId, ExplainedHit)> {
    let mut hits = Vec::new();
    for (_, record) in excerpt.ticks.range(tick..).take_while(|(_, record)| record.slot == Some(shot.shooter)) {
        for (place, event) in record.events.iter().enumerate() {
            if let Event::Hit(hit) = event
                && (hit.shooter, hit.shot) == (shot.shooter, shot.number)
            {
                let killed =
                    matches!(record.events.get(place + 1), Some(Event::Kill(kill)) if kill.victim == hit.victim);
                let victim = record.roster.name(hit.victim);
                let part = hit.part.name();
                hits.push((hit.victim, ExplainedHit { victim, part, damage: hit.damage, killed }));
            }
        }
    }
    hits
}
