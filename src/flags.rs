//! The groups of flags that several commands share: the match, the bots and the link.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;
pub use boresight_client::Addresses;
use boresight_client::{Conditions, Device, Outage};
use boresight_client_sim::bot::Spec;
use boresight_client_sim::cheat::Cheat;
use boresight_client_sim::human::Skill;
use boresight_content::Cache;
use boresight_server::content::{Rules, Sources};
use boresight_server::host::Venue;
use boresight_server::net::DEFAULT_PORT;
use boresight_shared::rng::Seed;
use boresight_shared::time::TickRate;
use clap::Args;

const LONGEST_DURATION: Duration = Duration::from_secs(10 * 365 * 86_400);

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Match")]
pub struct MatchFlags {
    /// A rules file, in TOML
    #[arg(long, value_name = "FILE")]
    pub rules: Option<PathBuf>,
    /// The game mode: a name from `boresight mode list`, or a .luau file [default: that of the rules]
    #[arg(long, value_name = "MODE")]
    pub mode: Option<PathBuf>,
    /// A level file in TOML, a mesh in glTF, GLB or OBJ, or a built-in level: arena or depot [default: arena]
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Metres in one unit of the level
    #[arg(long, value_name = "X", requires = "map")]
    map_scale: Option<f32>,
    /// A folder of weapon files
    #[arg(long, value_name = "DIR")]
    weapons: Option<PathBuf>,
    /// A character file, or the built-in human [default: six stiff capsules]
    #[arg(long, value_name = "FILE")]
    character: Option<PathBuf>,
    /// Steps a second, from 20 to 128 [default: 128]
    #[arg(long, value_name = "HZ", value_parser = tick_rate)]
    tick_rate: Option<TickRate>,
    /// The most packets a second that each end sends, from 32 to 128 [default: one a tick]
    #[arg(long, value_name = "HZ", value_parser = clap::value_parser!(u32).range(32..=128))]
    packet_rate: Option<u32>,
    /// Judge shots against the newest poses, not those that were shown
    #[arg(long)]
    no_lag_compensation: bool,
    /// Send every client all players, also those that it cannot see
    #[arg(long)]
    no_culling: bool,
}

impl MatchFlags {
    /// Reads the files. `adjust` changes the rules before the flags do.
    pub fn venue(&self, adjust: impl FnOnce(&mut Rules)) -> anyhow::Result<Venue> {
        let venue = Venue::new(self.sources().load(|rules| {
            adjust(rules);
            self.adjust(rules);
        })?);
        venue.check_mode()?;
        Ok(venue)
    }

    /// The files that the flags name.
    pub fn sources(&self) -> Sources {
        let mut sources = Sources::default();
        sources.rules = self.rules.clone();
        sources.mode = self.mode.clone();
        sources.weapons = self.weapons.clone();
        sources.character = self.character.clone();
        sources.map = self.map.clone();
        sources.map_scale = self.map_scale;
        sources.cache = Some(Cache::usual());
        sources
    }

    /// Changes the rules as the flags say.
    pub fn adjust(&self, rules: &mut Rules) {
        rules.tick_rate = self.tick_rate.unwrap_or(rules.tick_rate);
        rules.netcode.packet_rate = self.packet_rate.or(rules.netcode.packet_rate);
        rules.netcode.lag_compensation &= !self.no_lag_compensation;
        rules.netcode.culling &= !self.no_culling;
    }
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Bots")]
pub struct BotFlags {
    /// How many bots
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=20_000))]
    pub bots: u32,
    /// How long they play, such as 20s or 5m
    #[arg(long, value_name = "D", default_value = "20s", value_parser = duration)]
    pub duration: Duration,
    /// The weapon or loadout that they ask for [default: the server deals]
    #[arg(long, value_name = "NAME")]
    weapon: Option<String>,
    /// Make this many of the bots cheat, such as snap=2, or snap@0.3=2 for another strength; repeatable
    #[arg(long, value_name = "KIND=COUNT", value_parser = cheat)]
    cheat: Vec<(Cheat, u32)>,
    /// Use bots that cost as little as possible
    #[arg(long)]
    pub light: bool,
    /// How well they aim: novice, average, professional, or 0 to 1 [default: a mix]
    #[arg(long, value_name = "SKILL", conflicts_with = "light")]
    skill: Option<Skill>,
    /// Give this many of the bots a controller, and with it the aim assist that the rules grant
    #[arg(long, value_name = "N", default_value_t = 0)]
    controllers: u32,
}

impl BotFlags {
    /// The bots. The first of them have the controllers, and the last cheat.
    pub fn specs(&self, seed: &Seed) -> anyhow::Result<Vec<Spec>> {
        let cheating: u64 = self.cheat.iter().map(|(_, count)| u64::from(*count)).sum();
        ensure!(cheating <= self.bots.into(), "--cheat asks for {cheating} bots, and --bots gives only {}", self.bots);
        ensure!(
            self.controllers <= self.bots,
            "--controllers asks for {} bots, and --bots gives only {}",
            self.controllers,
            self.bots
        );
        let cheats = self.cheat.iter().flat_map(|&(cheat, count)| std::iter::repeat_n(Some(cheat), count as usize));
        let cheats = std::iter::repeat_n(None, self.bots as usize - cheating as usize).chain(cheats);
        let spec = |(number, cheat)| {
            let spec = Spec::numbered(number, seed);
            let device = if number <= self.controllers { Device::Controller } else { Device::Mouse };
            Spec {
                weapon: self.weapon.clone(),
                light: self.light,
                skill: self.skill.unwrap_or(spec.skill),
                device,
                cheat,
                ..spec
            }
        };
        Ok((1..).zip(cheats).map(spec).collect())
    }

    /// Checks that the bots fit into one match, and that it has their weapon.
    pub fn fit_one_match(&self, venue: &Venue) -> anyhow::Result<()> {
        let most = boresight_shared::ids::MAX_PLAYERS;
        ensure!(self.bots as usize <= most, "one match holds up to {most} players, not {}", self.bots);
        boresight_server::mode::deal_loadout(venue.content(), self.weapon.as_deref(), 0)?;
        Ok(())
    }
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Link")]
pub struct LinkFlags {
    /// The whole round trip, such as 100ms
    #[arg(long, value_name = "D", value_parser = delay)]
    rtt: Option<Duration>,
    /// Add a uniform 0 to D to each packet, in each direction
    #[arg(long, value_name = "D", value_parser = delay)]
    jitter: Option<Duration>,
    /// Drop this share of packets in each direction, such as 5%
    #[arg(long, value_name = "P", value_parser = share)]
    loss: Option<f32>,
    /// Lose packets in runs of this mean length
    #[arg(long, value_name = "N", requires = "loss", value_parser = clap::value_parser!(u16).range(1..))]
    loss_burst: Option<u16>,
    /// Hold this share of packets back by 20 ms
    #[arg(long, value_name = "P", value_parser = share)]
    reorder: Option<f32>,
    /// Deliver this share of packets twice
    #[arg(long, value_name = "P", value_parser = share)]
    duplicate: Option<f32>,
    /// Limit each direction of each link, such as 256kbit or 2mbit
    #[arg(long, value_name = "RATE", value_parser = bandwidth)]
    bandwidth: Option<u64>,
    /// Cut the link for D after every stretch of UP, such as 2s/30s
    #[arg(long, value_name = "D/UP", value_parser = outage)]
    outage: Option<Outage>,
}

impl LinkFlags {
    pub fn conditions(&self) -> Conditions {
        let mut link = Conditions::default();
        link.rtt = self.rtt.unwrap_or_default();
        link.jitter = self.jitter.unwrap_or_default();
        link.loss = self.loss.unwrap_or(0.0);
        link.loss_burst = self.loss_burst.unwrap_or(0).into();
        link.reorder = self.reorder.unwrap_or(0.0);
        link.duplicate = self.duplicate.unwrap_or(0.0);
        link.bandwidth_bps = self.bandwidth;
        link.outage = self.outage;
        link
    }
}

pub fn duration(text: &str) -> Result<Duration, String> {
    let duration =
        humantime::parse_duration(text).map_err(|error| format!("{error}; write it like 20s, 150ms or 5m"))?;
    if duration <= LONGEST_DURATION { Ok(duration) } else { Err("that is longer than ten years".into()) }
}

/// The addresses of a game server.
pub fn addresses(text: &str) -> Result<Addresses, String> {
    Addresses::resolve(text, DEFAULT_PORT).map_err(|error| error.to_string())
}

/// The one address to listen on.
pub fn address(text: &str) -> Result<SocketAddr, String> {
    Ok(addresses(text)?.first)
}

pub fn delay(text: &str) -> Result<Duration, String> {
    duration(text).and_then(|delay| if delay.as_secs_f32() <= 2.0 { Ok(delay) } else { Err("the most is 2s".into()) })
}

/// `5%` or `0.05`. A bare `5` could mean either, so it is refused.
pub fn share(text: &str) -> Result<f32, String> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let share = number.trim().parse::<f32>().ok().map(|number| number / whole);
    share.filter(|share| (0.0..=1.0).contains(share)).ok_or_else(|| "write a share from 0% to 100%, such as 5%".into())
}

pub fn bandwidth(text: &str) -> Result<u64, String> {
    let text = text.to_ascii_lowercase();
    let units = [("kbit", 1e3), ("kbps", 1e3), ("mbit", 1e6), ("mbps", 1e6)];
    let bps = units
        .into_iter()
        .find_map(|(unit, factor)| Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * factor));
    bps.filter(|bps| (1e3..=1e12).contains(bps))
        .map(|bps| bps as u64)
        .ok_or_else(|| "write it like 256kbit or 2mbit".into())
}

pub fn outage(text: &str) -> Result<Outage, String> {
    let (lasts, after) = text.split_once('/').ok_or("write it like 2s/30s")?;
    Ok(Outage { lasts: duration(lasts)?, after: duration(after)? })
}

fn tick_rate(text: &str) -> Result<TickRate, String> {
    TickRate::try_from(text.parse::<u32>().map_err(|_| "write a whole number from 20 to 128")?)
        .map_err(|error| error.to_string())
}

fn cheat(text: &str) -> Result<(Cheat, u32), String> {
    let (kind, count) = text.split_once('=').unwrap_or((text, "1"));
    let cheat = kind.parse::<Cheat>().map_err(|error| error.to_string())?;
    Ok((cheat, count.parse().map_err(|_| "write it like speed=2")?))
}
