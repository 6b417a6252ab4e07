//! The evidence page: one HTML file that holds the report, the play behind it, and a viewer.

mod budget;
mod gallery;
mod looks;
mod playback;
mod rows;
mod scenery;
mod shot_view;
mod story;

use std::io::{self, Read, Write};

use serde::Serialize;

use self::budget::PageBudget;
use self::gallery::Gallery;
use self::playback::Playback;
use crate::examine::InputFile;
use crate::{Clip, PlayerReport, Problem, Report};

/// The most files whose play is on one page, and about how many bytes they share. Findings are kept beyond that.
const MOST_SCENES: usize = 16;
const PLAY_BYTES: usize = 24 << 20;
const PICTURE_BYTES: usize = 8 << 20;
/// They share one scope. `viewer/types.d.ts` describes the data.
const SCRIPTS: [&str; 11] = [
    include_str!("viewer/common.js"),
    include_str!("viewer/scene.js"),
    include_str!("viewer/raster.js"),
    include_str!("viewer/world.js"),
    include_str!("viewer/map.js"),
    include_str!("viewer/sight.js"),
    include_str!("viewer/pictures.js"),
    include_str!("viewer/hud.js"),
    include_str!("viewer/camera.js"),
    include_str!("viewer/viewer.js"),
    include_str!("viewer/app.js"),
];
/// The pictures of `clear` bots, copied from a page. They stand in where a file has no honest player.
const HONEST_BOT: &str = include_str!("viewer/honest-bot.json");

#[derive(Serialize)]
struct Data<'a> {
    players: &'a [PlayerReport],
    sources: &'a [String],
    problems: &'a [Problem],
    scenes: Vec<Scene>,
    from_s: f64,
    honest_bot: serde_json::Value,
}

#[derive(Serialize)]
struct Scene {
    source: usize,
    #[serde(flatten)]
    playback: Playback,
    #[serde(flatten)]
    gallery: Gallery,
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
        let name = &report.sources[source];
        let playback = Playback::record(name, InputFile::open(open(source).ok()?).ok()?, report, budget);
        let examined = crate::examine(open(source).ok()?).ok()?;
        Some(Scene { source, playback, gallery: Gallery::of(name, &examined, report, PICTURE_BYTES / sources.len()) })
    };
    let scenes = sources.iter().filter_map(record).collect();
    let honest_bot = serde_json::from_str(HONEST_BOT)?;
    let data = Data {
        players: &report.players,
        sources: &report.sources,
        problems: &report.problems,
        scenes,
        from_s,
        honest_bot,
    };
    // Without a literal `<`, no name can end the script element that holds the data.
    let json = serde_json::to_string(&data)?.replace('<', "\\u003c");
    let page = include_str!("viewer/page.html")
        .replace("@STYLE@", include_str!("viewer/page.css"))
        .replace("@SCRIPT@", &SCRIPTS.join("\n"));
    out.write_all(page.replacen("@DATA@", &json, 1).as_bytes())?;
    out.flush()
}

/// Each flagged player's gravest moment comes first, then their other moments, then everyone's first file, then the rest.
fn sources_to_show(report: &Report) -> Vec<usize> {
    let moments = |player: &PlayerReport| -> Vec<usize> {
        player.findings.iter().flat_map(|finding| &finding.moments).map(|moment| moment.source).collect()
    };
    let gravest = report.players.iter().filter_map(|player| moments(player).first().copied());
    let firsts = report.players.iter().filter_map(|player| player.sources.first().copied());
    let others = report.players.iter().flat_map(|player| player.sources.iter().copied());
    let mut sources = Vec::new();
    for source in gravest.chain(report.players.iter().flat_map(moments)).chain(firsts).chain(others) {
        if sources.len() == MOST_SCENES {
            break;
        } else if !sources.contains(&source) {
            sources.push(source);
        }
    }
    sources
}
