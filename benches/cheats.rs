//! What the cheat checks make of bots, in five-minute matches of ten. docs/cheat-checks.md has the results.
//!
//! ```text
//! cargo bench --bench cheats -- honest
//! cargo bench --bench cheats -- snap snap@0.3 --matches 8 --weapon rifle
//! ```

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use boresight::simulation::Simulation;
use boresight_audit::{Audit, Check, PlayerReport, Verdict};
use boresight_client::{Conditions, Device, Outage};
use boresight_client_sim::bot::Spec;
use boresight_client_sim::cheat::{Cheat, Kind};
use boresight_client_sim::human::Skill;
use boresight_replay::{Batcher, Event, Reader, Writer};
use boresight_server::content::{Content, Sources};
use boresight_server::host::Venue;
use boresight_shared::rng::{Draws, Seed};
use clap::Parser;

const PLAYERS: u32 = 10;
const MATCH: Duration = Duration::from_secs(300);
/// In two honest matches of five, the server stalls after each of this many stretches.
const STRETCHES: u32 = 15;
/// A figure from fewer encounters is mostly chance, and is left out of the ranges.
const FEWEST_FOR_RANGE: u64 = 30;
/// Honest matches go through these. An empty name is deathmatch.
const MODES: [&str; 7] = ["", "team-deathmatch", "bomb", "capture-the-flag", "domination", "gun-game", ""];
/// Gives the same bots on the same links, for comparing kills.
const SWITCHED_OFF: Cheat = Cheat { kind: Kind::NoSpread, strength: 0.0 };

#[derive(Parser)]
struct Arguments {
    /// `honest`, or a cheat such as `snap` or `snap@0.3`
    runs: Vec<String>,
    /// Matches in each run [default: 100 honest ones, or 8]
    #[arg(long)]
    matches: Option<u64>,
    /// The seed of the first match
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Cheating bots in each match
    #[arg(long, default_value_t = 3)]
    cheaters: u32,
    /// Mix frame rates, devices and bad links for cheats too, as honest runs always do
    #[arg(long)]
    rough: bool,
    /// Only count flags, and spare the matches that kills are compared with
    #[arg(long)]
    no_kills: bool,
    /// Give all bots this weapon
    #[arg(long)]
    weapon: Option<String>,
    /// Keep replays here, and use those that are there. Empty it when the bots change
    #[arg(long, default_value = "target/cheat-replays")]
    replays: PathBuf,
    /// Print every player's figures
    #[arg(long)]
    each: bool,
    #[arg(long, hide = true)]
    bench: bool,
}

struct Played {
    report: PlayerReport,
    kills: u32,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let folder = &arguments.replays;
    fs::create_dir_all(folder)?;
    for run in &arguments.runs {
        let cheat = (run != "honest").then(|| run.parse::<Cheat>()).transpose().map_err(anyhow::Error::msg)?;
        let mut cheaters = Vec::new();
        let mut honest = Vec::new();
        let mut kills_without = 0;
        for seed in (arguments.seed..).take(arguments.matches.unwrap_or(cheat.map_or(100, |_| 8)) as usize) {
            let bots = bots(&arguments, seed, cheat);
            let path = replay(&arguments, folder, seed, cheat)?;
            let mut reports = check(&path)?;
            let (kills, kills_before) = match cheat {
                Some(_) if !arguments.no_kills => {
                    (count_kills(&path)?, count_kills(&replay(&arguments, folder, seed, Some(SWITCHED_OFF))?)?)
                }
                _ => Default::default(),
            };
            ensure!(reports.len() == bots.len(), "{}: not every bot played", path.display());
            for (spec, link) in bots {
                let report = reports.remove(&spec.name).expect("bots keep their names");
                if arguments.each {
                    print_player(run, seed, &spec, link, &report);
                }
                let played = Played { report, kills: kills.get(&spec.name).copied().unwrap_or(0) };
                kills_without += spec.cheat.and(kills_before.get(&spec.name)).unwrap_or(&0);
                if spec.cheat.is_some() { &mut cheaters } else { &mut honest }.push(played);
            }
        }
        if let Some(Cheat { kind, strength }) = cheat {
            let kills = cheaters.iter().map(|one| one.kills).sum::<u32>();
            let lift = if kills_without > 0 {
                format!(" kills {:.2}x;", kills as f32 / kills_without as f32)
            } else {
                String::new()
            };
            let beside = honest.iter().filter(|one| one.report.verdict.is_flagged()).count();
            println!("{}@{strength}:{lift} {}; honest flagged {beside}", kind.name(), verdicts(&cheaters));
        } else {
            println!("honest: {}", verdicts(&honest));
            print_ranges(&honest);
        }
    }
    Ok(())
}

/// The bots that `simulate` makes, on a fair link. In rough matches, frame rates, devices and links are drawn.
fn bots(arguments: &Arguments, seed: u64, cheat: Option<Cheat>) -> Vec<(Spec, Conditions)> {
    let run_seed = Seed::from_number(seed);
    let mut draws = run_seed.derive(1000).stream();
    let bot = |number: u32| {
        let mut spec = Spec::numbered(number, &run_seed);
        let place = (u64::from(number) * 3 + seed) % u64::from(PLAYERS);
        spec.skill = Skill::new(place as f32 / (PLAYERS - 1) as f32);
        spec.weapon.clone_from(&arguments.weapon);
        spec.cheat = cheat.filter(|_| (u64::from(number) + seed * 4) % u64::from(PLAYERS) < arguments.cheaters.into());
        if cheat.is_some() && !arguments.rough {
            return (spec, link(1, &mut draws));
        }
        spec.device = if draws.chance(0.3) { Device::Controller } else { Device::Mouse };
        spec.frame_rate = [30.0, 60.0, 60.0, 144.0, 240.0][draws.below(5)];
        (spec, link(draws.below(6), &mut draws))
    };
    (1..=PLAYERS).map(bot).collect()
}

/// From a clean link at grade 0 to a dreadful one.
fn link(grade: usize, draws: &mut Draws) -> Conditions {
    let (rtt_ms, jitter_ms, loss) = [
        (20.0, 0.0, 0.0),
        (60.0, 5.0, 0.005),
        (100.0, 15.0, 0.02),
        (160.0, 30.0, 0.05),
        (300.0, 60.0, 0.1),
        (80.0, 20.0, 0.02),
    ][grade];
    let mut link = Conditions::default();
    link.rtt = Duration::from_secs_f32(rtt_ms * draws.between(0.5, 1.0) / 1000.0);
    link.jitter = Duration::from_secs_f32(jitter_ms / 1000.0);
    link.loss = loss;
    if grade >= 4 {
        link.loss_burst = 4.0;
        link.reorder = 0.02;
        link.duplicate = 0.02;
    }
    if grade == 5 {
        let after_s = draws.between(1.0, 20.0);
        let lasts = Duration::from_secs_f32(after_s * draws.between(0.03, 0.15));
        link.outage = Some(Outage { after: Duration::from_secs_f32(after_s), lasts });
    }
    link
}

/// Plays the match unless its replay is there.
fn replay(arguments: &Arguments, folder: &Path, seed: u64, cheat: Option<Cheat>) -> Result<PathBuf> {
    let run = cheat
        .map_or("honest".into(), |cheat| format!("{}@{}x{}", cheat.kind.name(), cheat.strength, arguments.cheaters));
    let run = if arguments.rough { run + "-rough" } else { run };
    let path = folder.join(format!("{run}-{}-{seed}.replay", arguments.weapon.as_deref().unwrap_or("dealt")));
    if path.exists() {
        return Ok(path);
    }
    let venue = Venue::new(content(seed, cheat.is_none())?);
    let mut simulation = Simulation::new(&venue, seed);
    for (spec, link) in bots(arguments, seed, cheat) {
        simulation.add_bot(spec, link);
    }
    let header = simulation.host.header().clone();
    let mut writer = Writer::new(Vec::new(), &header)?;
    let mut batcher = Batcher::new(header.tick_rate);
    let mut batches = Vec::new();
    let mut draws = Seed::from_number(seed).derive(2000).stream();
    for _ in 0..STRETCHES {
        simulation.run(MATCH / STRETCHES, |frame| batches.extend(batcher.push(frame)));
        if cheat.is_none() && seed % 5 < 2 {
            simulation.stall(Duration::from_secs_f32(draws.between(0.05, 3.0)));
        }
    }
    batches.into_iter().chain(batcher.flush()).try_for_each(|batch| writer.write(&batch))?;
    fs::write(&path, writer.finish()?)?;
    Ok(path)
}

/// Two honest matches in three are on a level with movers, with animated bodies, sprint, lean and smoke.
fn content(seed: u64, is_honest: bool) -> Result<Content> {
    let mut sources = Sources::default();
    if is_honest {
        let mode = MODES[seed as usize % MODES.len()];
        sources.mode = (!mode.is_empty()).then(|| mode.into());
        if !seed.is_multiple_of(3) {
            sources.map = Some("depot".into());
            sources.character = Some("human".into());
            sources.rules = Some(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/moving.toml").into());
        }
    }
    // Half of the honest matches have culling off too, since only there can someone be accused of a wallhack.
    Ok(sources.load(|rules| rules.netcode.culling = is_honest && seed.is_multiple_of(2))?)
}

fn check(path: &Path) -> Result<BTreeMap<String, PlayerReport>> {
    let mut audit = Audit::default();
    audit.add("match", Ok(boresight_audit::examine(File::open(path)?)?));
    Ok(audit.report().players.into_iter().map(|player| (player.name.clone(), player)).collect())
}

fn count_kills(path: &Path) -> Result<BTreeMap<String, u32>> {
    let mut names = BTreeMap::new();
    let mut kills = BTreeMap::new();
    for event in Reader::new(BufReader::new(File::open(path)?))?.flat_map(|frame| frame.events) {
        match event {
            Event::Joined(entrant) => _ = names.insert(entrant.player, entrant.name),
            Event::Kill(kill) => {
                if let Some((killer, _)) = kill.by.filter(|&(killer, _)| killer != kill.victim) {
                    *kills.entry(names[&killer].clone()).or_insert(0) += 1;
                }
            }
            _ => {}
        }
    }
    Ok(kills)
}

fn verdicts(players: &[Played]) -> String {
    let with = |verdict| players.iter().filter(|one| one.report.verdict == verdict).count();
    let counts = [Verdict::Cheating, Verdict::Review, Verdict::Clear, Verdict::TooLittleData];
    let mut by_check = BTreeMap::new();
    for finding in players.iter().flat_map(|one| &one.report.findings) {
        *by_check.entry(finding.check.name()).or_insert(0) += 1;
    }
    let counts = counts.map(|verdict| format!("{} {}", with(verdict), verdict.name())).join(", ");
    let unusual = players.iter().filter(|one| one.report.unusual).count();
    format!("of {}: {counts} ({unusual} unusual) {by_check:?}", players.len())
}

fn print_ranges(players: &[Played]) {
    for &check in Check::ALL {
        let measures = players.iter().flat_map(|one| &one.report.measures);
        let counted = measures.filter(|one| one.check == check && one.encounters >= FEWEST_FOR_RANGE);
        let mut figures: Vec<f64> = counted.map(|one| one.figure).collect();
        figures.sort_by(f64::total_cmp);
        if let [least, .., greatest] = figures[..] {
            let name = check.name();
            let median = figures[figures.len() / 2];
            println!("  {name}, {} bots: {least:.3} to {greatest:.3}, median {median:.3}", figures.len());
        }
    }
}

fn print_player(run: &str, seed: u64, spec: &Spec, link: Conditions, report: &PlayerReport) {
    let figures =
        report.measures.iter().map(|one| format!("{}={:.2}/{}", one.check.name(), one.figure, one.encounters));
    println!(
        "{run} seed {seed} {} {} skill {:.1} {:?} {} fps loss {}{} shots {} {}: {}",
        spec.name,
        if spec.cheat.is_some() { "cheats" } else { "fair" },
        spec.skill.level(),
        spec.device,
        spec.frame_rate,
        link.loss,
        if link.outage.is_some() { "+outages" } else { "" },
        report.shots,
        report.verdict.name(),
        figures.collect::<Vec<_>>().join(" "),
    );
}
