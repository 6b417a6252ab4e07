//! How each assisted player's selector scores each enemy at one moment.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;

use boresight_client::assist::{Criterion, Selector};
use boresight_server::host::Venue;
use boresight_server::world::{self, World};
use boresight_shared::assist::select::{Candidate, Weights, Zone};
use serde::Serialize;

use super::trial::Lineup;

/// If nobody has an enemy in its field at the chosen moment, the match plays on for up to this long until one has.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Serialize)]
pub struct SelectorScores {
    at_s: f64,
    selector: Selector,
    weights: Weights,
    players: Vec<Player>,
}

#[derive(Serialize)]
struct Player {
    name: String,
    targets: Vec<Target>,
}

#[derive(Serialize)]
struct Target {
    name: String,
    off_deg: f32,
    distance_m: f32,
    zone: Zone,
    scores: BTreeMap<&'static str, f32>,
    stickiness: f32,
    utility: f32,
    picked: bool,
}

impl SelectorScores {
    pub fn of(venue: &Venue, lineup: &Lineup, at: Duration) -> Self {
        let mut simulation = lineup.start_match(venue, 0);
        simulation.run(at, |_| ());
        let players_of =
            |world: &World| world.players().filter_map(|entered| Player::of(world, entered)).collect::<Vec<_>>();
        for _ in 0..simulation.ticks_in(PATIENCE) {
            if !players_of(simulation.host.world()).is_empty() {
                break;
            }
            simulation.step();
        }
        let assist = &venue.content().rules().assist;
        let players = players_of(simulation.host.world());
        Self { at_s: simulation.now_us() as f64 / 1e6, selector: assist.selector, weights: assist.weights, players }
    }

    pub fn print(&self) -> io::Result<()> {
        let mut out = io::stdout().lock();
        if self.players.is_empty() {
            return writeln!(out, "No assisted bot had an enemy in its field from then up to {:.2} s.", self.at_s);
        }
        let columns = |cells: [String; 5]| cells.map(|cell| format!("{cell:>11}")).concat();
        let names = columns(Criterion::ALL.map(|criterion| criterion.name().to_owned()));
        writeln!(out, "At {:.2} s; * marks the pick.\n", self.at_s)?;
        writeln!(
            out,
            "{:<9}{:<10}{:>6}{:>7}{:>8}{names}{:>8}{:>9}",
            "player", "target", "off", "metres", "zone", "sticky", "utility"
        )?;
        writeln!(out, "{:<40}{}", "weights", columns(self.weights.exponents().map(|weight| format!("{weight:.2}"))))?;
        for Player { name, targets } in &self.players {
            for target @ Target { off_deg, distance_m, stickiness, utility, .. } in targets {
                let scores = columns(Criterion::ALL.map(|criterion| format!("{:.2}", target.scores[criterion.name()])));
                let enemy = format!("{}{}", target.name, if target.picked { "*" } else { "" });
                let zone = format!("{:?}", target.zone).to_lowercase();
                writeln!(
                    out,
                    "{name:<9}{enemy:<10}{off_deg:>5.1}°{distance_m:>7.1}{zone:>8}{scores}{stickiness:>8.1}{utility:>9.3}"
                )?;
            }
        }
        Ok(())
    }
}

impl Player {
    fn of(world: &World, entered: &world::Player) -> Option<Self> {
        let (choice, candidates) = world.assist_choice(entered.entrant.player)?;
        let picked = choice.pick(&candidates);
        let target = |candidate: &Candidate| Target {
            name: world.player(candidate.id).map(|entered| entered.entrant.name.clone()).unwrap_or_default(),
            off_deg: candidate.off.size(),
            distance_m: candidate.distance_m,
            zone: choice.zone(candidate),
            scores: Criterion::ALL.map(Criterion::name).into_iter().zip(choice.scores(candidate)).collect(),
            stickiness: choice.stickiness(candidate),
            utility: choice.utility(candidate),
            picked: picked == Some(candidate.id),
        };
        (!candidates.is_empty())
            .then(|| Self { name: entered.entrant.name.clone(), targets: candidates.iter().map(target).collect() })
    }
}
