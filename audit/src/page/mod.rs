//! The evidence page: one HTML file that holds the report, the play behind it, and a viewer.

mod looks;
mod playback;

use std::io::{self, Read, Write};

use serde::Serialize;

use self::playback::{PageBudget, Playback};
use crate::examine::InputFile;
use crate::{Clip, PlayerReport, Problem, Report};

/// The most files whose play is on one page, and about how many bytes they share. Findings are kept beyond that.
const MOST_SCENES: usize = 16;
const PLAY_BYTES: usize = 24 << 20;
const SCRIPTS: [&str; 4] =
    [include_str!("scene.js"), include_str!("map.js"), include_str!("sight.js"), include_str!("app.js")];

#[derive(Serialize)]
struct Data<'a> {
    players: &'a [PlayerReport],
    sources: &'a [String],
    problems: &'a [Problem],
    scenes: Vec<Playback>,
}

/// Writes the page for `report`, reading files again through `open`, which takes an index into its sources.
///
/// In a file too long for the page, the play from `from_s` on is kept as far as it fits.
///
/// # Errors
/// If writing fails. An unreadable replay is no error: the page leaves out its playback.
pub fn write<R: Read>(
    report: &Report,
    from_s: f64,
    open: impl Fn(usize) -> io::Result<R>,
    mut out: impl Write,
) -> io::Result<()> {
    let findings = report.players.iter().flat_map(|player| &player.findings);
    let moments: Vec<Clip> = findings.flat_map(|finding| finding.moments.clone()).collect();
    let sources = sources_to_show(report);
    let record = |&source: &usize| {
        let clips = moments.iter().filter(|moment| moment.source == source);
        let budget = PageBudget::new(PLAY_BYTES / sources.len(), from_s, clips);
        Some(Playback::record(source, InputFile::open(open(source).ok()?).ok()?, report, budget))
    };
    let scenes = sources.iter().filter_map(record).collect();
    let data = Data { players: &report.players, sources: &report.sources, problems: &report.problems, scenes };
    // Without a literal `<`, no name can end the script element that holds the data.
    let json = serde_json::to_string(&data)?.replace('<', "\\u003c");
    let page =
        include_str!("page.html").replace("@STYLE@", include_str!("page.css")).replace("@SCRIPT@", &SCRIPTS.join("\n"));
    out.write_all(page.replacen("@DATA@", &json, 1).as_bytes())?;
    out.flush()
}

/// Each flagged player's gravest moment comes first, then their other moments, then everyone's first file.
fn sources_to_show(report: &Report) -> Vec<usize> {
    let moments = |player: &PlayerReport| -> Vec<usize> {
        player.findings.iter().flat_map(|finding| &finding.moments).map(|moment| moment.source).collect()
    };
    let gravest = report.players.iter().filter_map(|player| moments(player).first().copied());
    let firsts =
        report.players.iter().filter_map(|player| report.sources.iter().position(|name| *name == player.source));
    let mut sources = Vec::new();
    for source in gravest.chain(report.players.iter().flat_map(moments)).chain(firsts) {
        if sources.len() == MOST_SCENES {
            break;
        } else if !sources.contains(&source) {
            sources.push(source);
        }
    }
    sources
}
