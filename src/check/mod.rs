//! `boresight check`: cheat checks on replays and aim traces.

mod files;
mod print;

use std::fs::{self, File};
use std::io::{BufReader, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use boresight_audit::{Audit, PlayerReport, Report, SourceError};
use boresight_replay::Reader;

use self::files::{examine_in_order, gather};
use self::print::{MOST_LISTED, print, printable};
use crate::when::When;
use crate::{output, terminal};

#[derive(Debug, Default, clap::Args)]
pub struct Arguments {
    /// Replays, aim traces (CSV or gzipped CSV), or folders of them
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Write the evidence as one self-contained page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Report on this player alone, by name or identity, with its record, every check and every encounter
    #[arg(long, value_name = "NAME")]
    pub player: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// Files to check at once [default: one a core]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

/// The report on some files, and where its sources are.
struct Checked {
    report: Report,
    paths: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let report = print_and_write(arguments)?;
    let is_flagged = report.players.iter().any(|player| player.verdict.is_flagged());
    Ok(ExitCode::from(if report.problems.iter().any(|problem| problem.unreadable) { 2 } else { u8::from(is_flagged) }))
}

/// Checks the files, and gives the report in each form that is wanted.
pub fn print_and_write(arguments: &Arguments) -> Result<Report> {
    arguments.html.as_deref().map(output::ensure_fit_for_page).transpose()?;
    let checked = Checked::of(arguments)?;
    let report = &checked.report;
    let mut out = terminal::stdout();
    if arguments.json {
        writeln!(out, "{}", serde_json::to_string(report)?)?;
    } else if !report.players.is_empty() {
        print(&mut out, report, arguments.player.is_some())?;
    }
    let has_read_a_file = report.problems.iter().filter(|problem| problem.unreadable).count() < report.sources.len();
    if let Some(page) = arguments.html.as_ref().filter(|_| has_read_a_file) {
        checked.write_page(page, 0.0)?;
    }
    Ok(checked.report)
}

/// `replay view`: the page for one file, whatever its verdicts.
pub fn view(file: PathBuf, page: &Path, from: When) -> Result<ExitCode> {
    output::ensure_fit_for_page(page)?;
    let checked = Checked::of(&Arguments { files: vec![file.clone()], ..Arguments::default() })?;
    if checked.report.problems.iter().any(|problem| problem.unreadable) {
        return Ok(ExitCode::from(2));
    }
    let replay = File::open(&file).ok().and_then(|file| Reader::new(BufReader::new(file)).ok());
    let from_s = replay.map(|replay| from.seconds_into(replay.header())).or(from.seconds_without_clock());
    let from_s =
        from_s.with_context(|| format!("{}: a trace has no time of day; write 90s or 1:30.0", file.display()))?;
    let end_s = checked.report.end_s;
    ensure!(from_s <= end_s, "{}: --from is {from_s:.1} s in, and it ends after {end_s:.1} s", file.display());
    checked.write_page(page, from_s).map(|()| ExitCode::SUCCESS)
}

impl Checked {
    fn of(arguments: &Arguments) -> Result<Self> {
        let mut inputs = Vec::new();
        for path in &arguments.files {
            gather(path, 0, &mut inputs);
        }
        let mut audit = Audit::default();
        let mut paths = Vec::new();
        examine_in_order(&inputs, arguments.jobs, |input, examined| {
            if !(input.may_be_other && examined.as_ref().is_err_and(SourceError::is_other_kind)) {
                audit.add(&input.path.to_string_lossy(), examined);
                paths.push(input.path.clone());
            }
        });
        ensure!(!paths.is_empty(), "{}: no replay or aim trace is there", arguments.files[0].display());
        if paths.len() < inputs.len() {
            writeln!(terminal::stderr(), "files of other kinds skipped: {}", inputs.len() - paths.len())?;
        }

        let mut report = audit.report();
        for problem in &report.problems {
            let level = if problem.unreadable { "error" } else { "warning" };
            writeln!(terminal::stderr(), "{level}: {}: {}", printable(&problem.source), printable(&problem.message))?;
        }
        match &arguments.player {
            Some(wanted) if !report.players.is_empty() => {
                let is_wanted = |player: &PlayerReport| {
                    let mut names = player.matches.iter().map(|record| record.name.to_lowercase());
                    player.id == *wanted || names.any(|name| name == wanted.to_lowercase())
                };
                if !report.players.iter().any(is_wanted) {
                    let names: Vec<_> =
                        report.players.iter().take(MOST_LISTED).map(|one| printable(&one.name)).collect();
                    bail!("no player has the name or identity {wanted:?}; among the names are {}", names.join(", "));
                }
                report.players.retain(is_wanted);
            }
            _ => {
                for player in &mut report.players {
                    player.encounters.clear();
                    player.matches.clear();
                }
            }
        }
        Ok(Self { report, paths })
    }

    /// Where a file is too long for the page, its play is kept from `from_s` on.
    fn write_page(&self, page: &Path, from_s: f64) -> Result<()> {
        let existing = fs::canonicalize(page).ok();
        let is_input = existing.is_some() && self.paths.iter().any(|path| fs::canonicalize(path).ok() == existing);
        ensure!(!is_input, "{}: is one of the files to read; give the page another name", page.display());
        let open = |source: usize| File::open(&self.paths[source]);
        File::create(page)
            .and_then(|file| boresight_audit::page::write(&self.report, from_s, open, BufWriter::new(file)))
            .with_context(|| format!("{}: cannot write the page", page.display()))?;
        Ok(writeln!(terminal::stderr(), "wrote {}", page.display())?)
    }
}
