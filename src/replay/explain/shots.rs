//! What became of one shot, and why.

use boresight_replay::{Angles, Event, Moment, Pellet, PlayerId, Press, Reason, Shot, Tick, ViewTime};
use boresight_shared::text::printable;
use serde::Serialize;

use super::excerpt::{Beat, Excerpt};
use super::pass::{Course, Pass};
use super::presses::refusals;
use super::{Time, rounded};

/// A shot that the server fired.
#[derive(Debug, Serialize)]
pub struct Fired {
    #[serde(flatten)]
    pub time: Time,
    pub number: u32,
    pub weapon: String,
    pub outcome: Outcome,
    pub hits: Vec<Wound>,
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
    /// Its pass by the victim, or else by the likeliest target.
    pub nearest: Option<Near>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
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
pub struct Wound {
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
pub struct Near {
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

impl Near {
    pub fn of(pass: &Pass, beat: &Beat) -> Self {
        Self {
            player: beat.roster.name(pass.player),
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
pub fn explain(excerpt: &Excerpt, tick: Tick, shot: &Shot, pressed: Option<(Moment, Press)>) -> Option<Fired> {
    let beat = excerpt.beats.get(&tick)?;
    let course = Course {
        excerpt,
        shooter: shot.shooter,
        team: excerpt.beats.get(&(tick - 1)).and_then(|before| before.poses.get(shot.shooter)?.team),
        origin: shot.origin,
        view: shot.view,
        ray_range_m: shot.ray_range_m.unwrap_or(0.0),
        projectile: excerpt.weapon(shot.weapon, tick).and_then(|weapon| weapon.projectile().copied()),
    };
    let wounds = wounds(excerpt, tick, shot);
    let victim = wounds.iter().map(|wound| wound.0).find(|&victim| victim != shot.shooter);
    let pass_of = |pellet: &Pellet| match victim {
        Some(victim) => course.past(victim, pellet.direction),
        None => course.nearest(pellet.direction),
    };
    let passes = shot.pellets.iter().filter_map(|pellet| Some((pellet, pass_of(pellet)?)));
    let rank = |(pellet, pass): &(&Pellet, Pass)| (pellet.victim.is_none(), pass.clearance_m / pass.distance_m);
    let nearest = passes.min_by(|one, other| rank(one).partial_cmp(&rank(other)).unwrap_or(std::cmp::Ordering::Equal));
    let pellet = nearest.map(|nearest| nearest.0).or(shot.pellets.first())?;
    let pass = nearest.map(|nearest| nearest.1);

    let shown = shown_instead(excerpt, beat, shot, pressed);
    let variants = pass.map_or_else(Variants::default, |pass| {
        let clearance_m = |course: Course, direction| course.past(pass.player, direction).map(|pass| pass.clearance_m);
        Variants {
            as_shown_m: shown.and_then(|(view, _)| clearance_m(Course { view, ..course }, pellet.direction)),
            without_spread_m: clearance_m(course, shot.aim().direction()),
            look_alone_m: clearance_m(course, (shot.look + shot.assist).direction()),
            as_ray_m: clearance_m(Course { projectile: None, ..course }, shot.aim().direction()),
        }
    });
    let is_ray_stopped = pellet.victim.is_none() && pellet.distance_m < course.ray_range_m;
    let wall_m = is_ray_stopped.then_some(pellet.distance_m).or(pass.and_then(|pass| pass.wall_m));
    let outcome = match pass {
        _ if victim.is_some() => Outcome::Hit,
        Some(pass) => why_missed(&course, &pass, wall_m, &variants, tick),
        None => Outcome::NoTarget,
    };
    let pair = |angles: Angles| [angles.yaw, angles.pitch].map(rounded);
    let rewind_ms = |view: ViewTime| rounded(excerpt.ms_between(view.moment(), shot.moment));
    Some(Fired {
        time: Time::at(&excerpt.header, shot.moment),
        number: shot.number,
        weapon: printable(excerpt.header.weapon_name(shot.weapon)),
        outcome,
        hits: wounds.into_iter().map(|wound| wound.1).collect(),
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
        nearest: pass.map(|pass| Near {
            without_spread_m: variants.without_spread_m.map(rounded),
            look_alone_m: variants.look_alone_m.map(rounded),
            as_shown_m: variants.as_shown_m.map(rounded),
            ..Near::of(&pass, beat)
        }),
    })
}

fn why_missed(course: &Course, pass: &Pass, wall_m: Option<f32>, variants: &Variants, tick: Tick) -> Outcome {
    let is_on = |clearance_m: Option<f32>| clearance_m.is_some_and(|clearance_m| clearance_m < 0.0);
    let is_blocked = wall_m.is_some_and(|wall_m| wall_m < pass.distance_m);
    if pass.clearance_m < 0.0 {
        let mut since = course.excerpt.beats.range(course.view.from.min(tick)..=pass.tick.max(tick));
        let is_gone = since.any(|(_, beat)| beat.poses.get(pass.player).is_none_or(|pose| pose.life != pass.pose.life));
        return match course.projectile {
            _ if is_blocked => Outcome::Blocked,
            None if pass.distance_m > course.ray_range_m => Outcome::OutOfRange,
            _ if !pass.pose.is_enemy_of(course.team) && !course.excerpt.header.friendly_fire => Outcome::TeamMate,
            _ if is_gone => Outcome::TargetGone,
            // A grenade bounces off nobody, and a bullet can stop in thin cover.
            _ => Outcome::Flight,
        };
    }
    let causes = [
        (variants.as_shown_m, Outcome::ViewMoved),
        (variants.without_spread_m, Outcome::Spread),
        (variants.as_ray_m, Outcome::Flight),
        (variants.look_alone_m, Outcome::Recoil),
    ];
    causes.into_iter().find(|&(clearance_m, _)| is_on(clearance_m)).map_or(Outcome::Aim, |(_, outcome)| outcome)
}

/// The view that the client showed for a shot, and why the server used another, if it did.
fn shown_instead(
    excerpt: &Excerpt,
    beat: &Beat,
    shot: &Shot,
    pressed: Option<(Moment, Press)>,
) -> Option<(ViewTime, &'static str)> {
    let at_press = pressed.filter(|(moment, _)| *moment == shot.moment).map(|(_, press)| press.view);
    if excerpt.rules.as_ref().is_some_and(|rules| !rules.netcode.lag_compensation) {
        return Some((at_press.or(beat.command.map(|applied| applied.command.view))?, "no_lag_compensation"));
    }
    let refusal = refusals(beat).find(|refusal| refusal.reason.moves_view())?;
    // For the later shots of a burst, the replay has only how far the view was moved.
    let moved = excerpt.header.tick_rate.moments_in_us(refusal.off_by_us.into());
    let moved_back =
        ViewTime::showing(shot.view.moment() + if refusal.reason == Reason::ViewUnseen { moved } else { -moved });
    Some((at_press.unwrap_or(moved_back), refusal.reason.name())).filter(|(view, _)| *view != shot.view)
}

/// Whom a shot hurt, at once or when its projectile landed.
fn wounds(excerpt: &Excerpt, tick: Tick, shot: &Shot) -> Vec<(PlayerId, Wound)> {
    let mut wounds = Vec::new();
    for (_, beat) in excerpt.beats.range(tick..).take_while(|(_, beat)| beat.slot == Some(shot.shooter)) {
        for (place, event) in beat.events.iter().enumerate() {
            if let Event::Hit(hit) = event
                && (hit.shooter, hit.shot) == (shot.shooter, shot.number)
            {
                let killed = matches!(beat.events.get(place + 1), Some(Event::Kill(kill)) if kill.victim == hit.victim);
                let victim = beat.roster.name(hit.victim);
                let part = hit.part.name();
                wounds.push((hit.victim, Wound { victim, part, damage: hit.damage, killed }));
            }
        }
    }
    wounds
}
