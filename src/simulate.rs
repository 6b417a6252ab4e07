//! `boresight simulate`: a match of bots in virtual time.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use boresight::simulation::{self, Simulation};
use boresight_replay::{Batcher, Writer};
use boresight_server::host::Venue;
use boresight_shared::rng::Seed;

use crate::flags::{BotFlags, LinkFlags, MatchFlags};
use crate::terminal;

#[derive(clap::Args)]
pub struct Arguments {
    /// The same seed gives the same match, bit for bit
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Write the match's replay here; with --soak, that of the last match that fails
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Play N matches with random networks, misbehaving clients and faults of the host, and check each; the seeds count up
    #[arg(long, value_name = "N", conflicts_with = "json")]
    soak: Option<u32>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    content: MatchFlags,
    #[command(flatten)]
    bots: BotFlags,
    #[command(flatten)]
    link: LinkFlags,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let venue = arguments.content.venue(|_| ())?;
    arguments.bots.fit_one_match(&venue)?;
    if let Some(matches) = arguments.soak {
        return soak(&venue, matches, arguments);
    }
    let mut simulation = Simulation::new(&venue, arguments.seed);
    for spec in arguments.bots.specs(&Seed::from_number(arguments.seed))? {
        simulation.add_bot(spec, arguments.link.conditions());
    }
    let unwritable =
        || format!("{}: the replay cannot be written", arguments.replay.clone().unwrap_or_default().display());
    let header = simulation.host.header().clone();
    let writer = arguments.replay.as_ref().map(|path| Writer::new(File::create(path)?, &header));
    let mut writer = writer.transpose().with_context(unwritable)?;
    let mut batcher = Batcher::new(header.tick_rate);

    let progress = terminal::play_progress(arguments.bots.duration);
    for _ in 0..simulation.ticks_in(arguments.bots.duration) {
        let frame = simulation.step();
        if let Some(writer) = &mut writer
            && let Some(batch) = batcher.push(frame)
        {
            writer.write(&batch).with_context(unwritable)?;
        }
        progress.set_position(simulation.now_us() as u64 / 1000);
        if simulation.host.is_over() {
            break;
        }
    }
    progress.finish_and_clear();
    if let Some(mut writer) = writer {
        batcher
            .flush()
            .map_or(Ok(()), |batch| writer.write(&batch))
            .and_then(|()| writer.finish())
            .with_context(unwritable)?;
    }
    if let Some(error) = simulation.host.mode_error() {
        return Err(error.clone().into());
    }
    simulation.deliver_last_news();
    let report = simulation.report();
    let status = crate::swarm::print(&report, arguments.json)?;
    let is_unexplained =
        report.connected == 0 && report.attempted > 0 && report.errors.is_empty() && !simulation.host.is_over();
    ensure!(!is_unexplained, "no bot got into the match: give it more time, or a better link");
    Ok(status)
}

fn soak(venue: &Venue, matches: u32, arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let mut failed = 0;
    for seed in (0..matches).map(|count| arguments.seed.wrapping_add(count.into())) {
        let play = || simulation::soak::play(venue, seed, arguments.bots.duration);
        let fault = match std::panic::catch_unwind(std::panic::AssertUnwindSafe(play)) {
            Ok(Ok(())) => continue,
            Ok(Err(failure)) => {
                if let Some(path) = &arguments.replay {
                    std::fs::write(path, &failure.replay)
                        .with_context(|| format!("{}: the replay cannot be written", path.display()))?;
                }
                failure.to_string()
            }
            // The panic's own message has gone to stderr, and lacks only the seed.
            Err(_) => "a panic".to_owned(),
        };
        failed += 1;
        writeln!(
            terminal::stdout(),
            "seed {seed}: {fault}\n  to play it again: --soak 1 --seed {seed}, with the same other flags"
        )?;
    }
    writeln!(terminal::stdout(), "{} of {matches} matches kept every invariant", matches - failed)?;
    Ok(ExitCode::from(u8::from(failed > 0)))
}
