//! `boresight replay export`: one kind of record as a table. It streams, so memory does not grow with the replay.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use boresight_audit::course::{Contender, Course};
use boresight_replay::{
    Angles, BodyPart, Effect, Event, Frame, Header, Moment, PlayerId, Reader, Shot, Team, Vec3, View,
};

use boresight_shared::text::printable;

use super::assist_settings::{self, AssistSettings};
use super::roster::{self, Roster};
use super::summary::time_of_day;
use super::table::{self, Cell, Table};
use crate::when::When;

#[derive(clap::Args)]
pub struct Arguments {
    /// A replay
    file: PathBuf,
    /// What to export
    #[arg(value_enum, ignore_case = true, default_value = "shots")]
    what: What,
    /// Write CSV, which is the default
    #[arg(long)]
    csv: bool,
    /// Write one JSON object a line
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Only rows about this player, by name or id
    #[arg(long, value_name = "PLAYER")]
    player: Option<String>,
    /// Only rows from this time on: into the match, such as 90s, or of the day, such as 21:04:13
    #[arg(long, value_name = "TIME", value_parser = When::of_flag)]
    from: Option<When>,
    /// Only rows before this time
    #[arg(long, value_name = "TIME", value_parser = When::of_flag)]
    to: Option<When>,
    /// Only the poses, links or sent players of every Nth tick
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    every: u64,
    /// Write to this file instead of stdout
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum What {
    /// Each pellet of each shot
    Shots,
    /// Each wound, also from projectiles and blasts
    Hits,
    /// Each death
    Kills,
    /// Each living player in each tick
    Poses,
    /// Each client's link in each tick
    Links,
    /// Each other player in each client's snapshot of each tick
    Sent,
    /// What the server refused or clamped
    Refusals,
    /// Each event that the game mode recorded
    Game,
    /// Each round with its winner, and last the match with its own
    Rounds,
    /// Each report of a player
    Reports,
    /// Each line of chat, and each message to the game mode
    Messages,
    /// Each player's aim assist settings, at its first command and whenever they change
    Assist,
    /// One player's aim trace, as `check` reads it
    Aim,
}

impl What {
    fn columns(self) -> Vec<&'static str> {
        let own = match self {
            Self::Shots => {
                "shot pellet weapon x y z yaw_deg pitch_deg look_yaw_deg look_pitch_deg pattern_yaw_deg \
                 pattern_pitch_deg random_yaw_deg random_pitch_deg flinch_yaw_deg flinch_pitch_deg assist_yaw_deg \
                 assist_pitch_deg spread_yaw_deg spread_pitch_deg cone_deg rewind_ms distance_m victim victim_id part"
            }
            Self::Hits => "shot weapon victim victim_id part damage",
            Self::Kills => "weapon victim victim_id part",
            Self::Poses => "team x y z yaw_deg pitch_deg crouch health lean_m weapon clip phase",
            Self::Links => "rtt_ms jitter_ms loss_percent lead_ticks players_sent",
            Self::Sent => "other other_id",
            Self::Refusals => "reason count off_by_ms press_tick",
            Self::Game => "event data",
            Self::Rounds => "round start_s winner winner_id",
            Self::Reports => "reporter reporter_id reason",
            Self::Messages => "to text",
            Self::Assist => assist_settings::COLUMNS,
            Self::Aim => "",
        };
        ["tick", "time_s", "utc", "player", "player_id"].into_iter().chain(own.split(' ')).collect()
    }
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { file, what, json, from, to, every, out, .. } = arguments;
    let mut reader = super::open(file)?;
    let player = arguments.player.as_deref().map(|player| roster::find_player(file, player)).transpose()?;
    ensure!(
        *every == 1 || matches!(what, What::Poses | What::Links | What::Sent),
        "--every is for poses, links and sent"
    );
    if *what == What::Aim {
        ensure!(player.is_some(), "an aim trace is of one player, so give --player");
        ensure!(!json && from.is_none() && to.is_none(), "an aim trace is CSV, and of the whole match");
    }
    let [from_s, to_s] = [from, to].map(|when| when.map(|when| when.seconds_into(reader.header())));
    let span_s = from_s.unwrap_or(f64::MIN)..to_s.unwrap_or(f64::MAX);
    ensure!(!span_s.is_empty(), "--to must be later than --from");

    let unwritable =
        || format!("{}: cannot be written", out.as_ref().map_or("stdout".as_ref(), PathBuf::as_path).display());
    let sink: Box<dyn Write> = match out {
        Some(path) => {
            // Creating the file would empty it.
            let is_replay = path.is_file() && super::open(path).is_ok();
            ensure!(!is_replay, "{}: is a replay, which an export must not overwrite", path.display());
            Box::new(File::create(path).with_context(unwritable)?)
        }
        None => Box::new(io::stdout().lock()),
    };
    let written = match player {
        Some(player) if *what == What::Aim => {
            boresight_audit::trace::export(&mut reader, &player, sink).map(drop).map_err(table::io_error)
        }
        player => Table::new(what.columns(), *json, BufWriter::new(sink)).and_then(|table| {
            let header = reader.header().clone();
            let roster = Roster::default();
            Export { header, roster, player, span_s, table }.write_all(&mut reader, *what, *every)
        }),
    };
    written.with_context(unwritable)?;
    super::warn_of_damage(file, &reader)?;
    Ok(ExitCode::SUCCESS)
}

struct Export<W: Write> {
    header: Header,
    roster: Roster,
    player: Option<String>,
    span_s: std::ops::Range<f64>,
    table: Table<W>,
}

impl<W: Write> Export<W> {
    fn write_all(mut self, reader: &mut Reader<impl Read>, what: What, every: u64) -> io::Result<()> {
        let mut last_s = 0.0;
        let mut last_frame = None;
        let mut assist = AssistSettings::new(&self.header);
        let mut course = Course::new(&self.header);
        for frame in reader {
            last_s = self.header.seconds_at(frame.tick.end());
            if self.header.seconds_at(frame.tick.moment(0)) >= self.span_s.end {
                break;
            }
            self.roster.follow(&frame);
            match what {
                _ if !frame.tick.0.is_multiple_of(every) => {}
                What::Poses => self.poses(&frame)?,
                What::Links => self.links(&frame)?,
                What::Sent => self.sent(&frame)?,
                What::Rounds => {
                    let known = course.rounds.len();
                    course.follow(&self.header, &frame);
                    for round in &course.rounds[known..] {
                        self.result(&frame, Cell::count(round.number), round.start_s, round.winner.as_ref())?;
                    }
                    last_frame = Some(frame);
                }
                What::Assist => {
                    for (player, cells) in assist.changes(&frame) {
                        self.row(&frame, frame.tick.end(), [Some(player), None], cells)?;
                    }
                }
                _ => {
                    for event in &frame.events {
                        self.event(&frame, event, what)?;
                    }
                }
            }
        }
        if let Some((frame, winner)) = last_frame.zip(course.result) {
            self.result(&frame, Cell::text("match"), 0.0, winner.as_ref())?;
        }
        if last_s < self.span_s.start {
            writeln!(io::stderr(), "warning: --from is after the end of the match, at {last_s:.1} s")?;
        }
        self.table.finish()
    }

    fn event(&mut self, frame: &Frame, event: &Event, what: What) -> io::Result<()> {
        let end = frame.tick.end();
        match (event, what) {
            (Event::Shot(shot), What::Shots) => self.shot(frame, shot),
            (Event::Hit(hit), What::Hits) => {
                let mut cells = vec![Cell::count(hit.shot), Cell::text(self.header.weapon_name(hit.weapon))];
                cells.extend(self.who(Some(hit.victim)));
                cells.extend([Cell::text(hit.part.name()), Cell::count(hit.damage)]);
                self.row(frame, end, [Some(hit.shooter), Some(hit.victim)], cells)
            }
            (Event::Kill(kill), What::Kills) => {
                let mut cells = vec![Cell::maybe(kill.by.map(|by| self.header.weapon_name(by.1)))];
                cells.extend(self.who(Some(kill.victim)));
                cells.push(Cell::maybe(kill.part.map(BodyPart::name)));
                self.row(frame, end, [kill.by.map(|by| by.0), Some(kill.victim)], cells)
            }
            (Event::Refusal(refusal), What::Refusals) => {
                let cells = vec![
                    Cell::text(refusal.reason.name()),
                    Cell::count(refusal.count),
                    Cell::number(f64::from(refusal.off_by_us) / 1000.0, 3),
                    refusal.press.map_or(Cell::Empty, |(tick, _)| Cell::count(tick.0)),
                ];
                self.row(frame, end, [Some(refusal.player), None], cells)
            }
            (Event::Effect(applied), What::Game) => {
                let Effect::Record(name, data) = &applied.effect else { return Ok(()) };
                let data = serde_json::from_str(data).unwrap_or_else(|_| serde_json::Value::from(data.as_str()));
                let player = data["player"]["identity"].as_str().and_then(|identity| self.roster.slot_of(identity));
                self.row(frame, end, [player, None], vec![Cell::text(name), Cell::Json(data)])
            }
            (Event::Reported(report), What::Reports) => {
                let mut cells = Vec::from(self.who(report.reporter));
                cells.push(Cell::text(&report.reason));
                self.row(frame, end, [self.roster.slot_of(&report.accused), None], cells)
            }
            (Event::Chat(chat), What::Messages) => {
                let to = if chat.is_for_team { "team" } else { "all" };
                self.row(frame, end, [Some(chat.speaker), None], vec![Cell::text(to), Cell::text(&chat.text)])
            }
            (Event::Message(player, text), What::Messages) => {
                self.row(frame, end, [Some(*player), None], vec![Cell::text("mode"), Cell::text(text)])
            }
            (Event::AdminMessage(text), What::Messages) => {
                self.row(frame, end, [None, None], vec![Cell::text("mode"), Cell::text(text)])
            }
            _ => Ok(()),
        }
    }

    fn result(&mut self, frame: &Frame, round: Cell, start_s: f64, winner: Option<&Contender>) -> io::Result<()> {
        let identity = winner.and_then(Contender::identity);
        let name = winner.map(|winner| printable(winner.name()));
        let cells = vec![round, Cell::number(start_s, 6), Cell::maybe(name), Cell::maybe(identity)];
        self.row(frame, frame.tick.end(), [identity.and_then(|identity| self.roster.slot_of(identity)), None], cells)
    }

    fn shot(&mut self, frame: &Frame, shot: &Shot) -> io::Result<()> {
        let rewind_ms = self.header.tick_rate.us_in_moments(shot.moment.since(shot.view.moment())) as f64 / 1000.0;
        for (index, pellet) in (0u64..).zip(&shot.pellets) {
            let way = Angles::towards(pellet.direction);
            let mut cells =
                vec![Cell::count(shot.number), Cell::count(index), Cell::text(self.header.weapon_name(shot.weapon))];
            cells.extend(point(shot.origin));
            let parts = [way, shot.look, shot.pattern, shot.random, shot.flinch, shot.assist, shot.aim().turn_to(way)];
            cells.extend(parts.into_iter().flat_map(angles));
            cells.extend([Cell::number(shot.cone_deg, 4), Cell::number(rewind_ms, 2)]);
            cells.push(shot.ray_range_m.map_or(Cell::Empty, |_| Cell::number(pellet.distance_m, 3)));
            cells.extend(self.who(pellet.victim.map(|victim| victim.0)));
            cells.push(Cell::maybe(pellet.victim.map(|victim| victim.1.name())));
            self.row(frame, shot.moment, [Some(shot.shooter), None], cells)?;
        }
        Ok(())
    }

    fn poses(&mut self, frame: &Frame) -> io::Result<()> {
        for (player, pose) in (View { from: &frame.poses, to: &frame.poses, share: 0.0 }).iter() {
            let mut cells = vec![Cell::maybe(pose.team.map(Team::name))];
            cells.extend(point(pose.feet).into_iter().chain(angles(pose.look)));
            cells.extend([Cell::number(pose.crouch, 2), Cell::number(pose.health, 2), Cell::number(pose.lean_m, 2)]);
            cells.push(if self.header.format_version > 1 {
                Cell::text(self.header.weapon_name(pose.weapon))
            } else {
                Cell::Empty
            });
            cells.push(Cell::maybe(pose.animation.map(|animation| animation.clip.name())));
            cells.push(pose.animation.map_or(Cell::Empty, |animation| Cell::number(animation.phase, 3)));
            self.row(frame, frame.tick.end(), [Some(player), None], cells)?;
        }
        Ok(())
    }

    fn links(&mut self, frame: &Frame) -> io::Result<()> {
        for link in &frame.links {
            let mut cells = Vec::from([link.rtt_ms, link.jitter_ms, link.loss_percent.into()].map(Cell::count));
            cells.extend([Cell::number(link.lead_ticks, 0), Cell::count(link.sent.count())]);
            self.row(frame, frame.tick.end(), [Some(link.player), None], cells)?;
        }
        Ok(())
    }

    fn sent(&mut self, frame: &Frame) -> io::Result<()> {
        for link in &frame.links {
            for other in link.sent.iter() {
                self.row(frame, frame.tick.end(), [Some(link.player), None], self.who(Some(other)).into())?;
            }
        }
        Ok(())
    }

    fn who(&self, slot: Option<PlayerId>) -> [Cell; 2] {
        let identity = slot.map(|slot| self.roster.identity(slot)).filter(|identity| !identity.is_empty());
        [Cell::maybe(slot.map(|slot| self.roster.name(slot))), Cell::maybe(identity)]
    }

    /// Writes a row of the first of `about`, if it is at a wanted time and about a wanted player.
    fn row(&mut self, frame: &Frame, at: Moment, about: [Option<PlayerId>; 2], cells: Vec<Cell>) -> io::Result<()> {
        let time_s = self.header.seconds_at(at);
        let is_about = |wanted: &String| about.iter().flatten().any(|&slot| self.roster.identity(slot) == wanted);
        if !self.span_s.contains(&time_s) || !self.player.as_ref().is_none_or(is_about) {
            return Ok(());
        }
        let when = [Cell::count(frame.tick.0), Cell::number(time_s, 6), Cell::Text(time_of_day(&self.header, time_s))];
        self.table.write(when.into_iter().chain(self.who(about[0])).chain(cells).collect())
    }
}

fn point(point: Vec3) -> [Cell; 3] {
    point.to_array().map(|metres| Cell::number(metres, 3))
}

fn angles(angles: Angles) -> [Cell; 2] {
    [angles.yaw, angles.pitch].map(|degrees| Cell::number(degrees, 4))
}
