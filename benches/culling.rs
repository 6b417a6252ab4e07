//! How well levels are culled. docs/culling.md has the results.
//!
//! ```text
//! cargo bench --bench culling -- arena docks.glb --seed 7
//! ```

#[path = "../tests/it/culling/judge.rs"]
mod judge;

use std::path::PathBuf;
use std::time::Duration;

use boresight_server::content::Sources;
use boresight_server::host::Venue;
use clap::Parser;

use self::judge::Tally;

const MATCH: Duration = Duration::from_secs(90);

#[derive(Parser)]
struct Arguments {
    /// Level files or meshes, or `arena`
    levels: Vec<PathBuf>,
    /// A rules file
    #[arg(long)]
    rules: Option<PathBuf>,
    /// A character file, or `human`
    #[arg(long)]
    character: Option<PathBuf>,
    /// The seed of the first match
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Matches on each level
    #[arg(long, default_value_t = 3)]
    matches: usize,
    /// Bots in each match
    #[arg(long, default_value_t = 16)]
    bots: u32,
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    for level in &arguments.levels {
        let mut sources = Sources::default();
        sources.map = Some(level.clone());
        sources.rules = arguments.rules.clone();
        sources.character = arguments.character.clone();
        let venue = Venue::new(sources.load(|_| ())?);
        for seed in (arguments.seed..).take(arguments.matches) {
            println!("{}, seed {seed}: {}", level.display(), Tally::of(&venue, seed, arguments.bots, MATCH));
        }
    }
    Ok(())
}
