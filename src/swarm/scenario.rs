//! A swarm's scenario file. Values are written as in the flags, and read by the same code.

use std::path::Path;
use std::time::Duration;

use boresight_client::{Conditions, Device, Outage, Trust};
use boresight_client_sim::bot::Spec;
use boresight_client_sim::cheat::Cheat;
use boresight_client_sim::human::Skill;
use boresight_client_sim::report::threshold::{Threshold, ThresholdError};
use boresight_client_sim::swarm::{self, Burst, Churn, Group, Load, MAX_BOTS, Plan, Role, Server, Stage};
use boresight_content::{ContentError, read_limited, text};
use boresight_shared::rng::Seed;
use boresight_shared::text::TextError;
use boresight_shared::toml_file;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use toml::{Spanned, Value};

use super::join::{Address, JoinFlags};
use super::{DEFAULT_TIMEOUT, load};
use crate::flags;

const FORMAT_VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 1 << 20;
/// The most servers, stages and groups, each.
const MAX_TABLES: usize = 256;
/// Shares such as three times 33.3% still make a whole.
const SHARE_SLACK: f64 = 0.0101;

/// A scenario that has been checked.
pub struct Scenario {
    file: File,
    load: Load,
    /// By group.
    shares: Vec<f64>,
    thresholds: Vec<Threshold>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: Option<u32>,
    timeout: Option<Timeout>,
    churn: Option<ChurnRate>,
    #[serde(default)]
    thresholds: Vec<Spanned<String>>,
    #[serde(default)]
    server: Vec<ServerTable>,
    #[serde(default)]
    stage: Vec<StageTable>,
    #[serde(default)]
    burst: Vec<Spanned<BurstTable>>,
    #[serde(default)]
    group: Vec<Spanned<GroupTable>>,
}

#[derive(Deserialize)]
struct Version {
    version: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ServerTable {
    address: ServerAddress,
    fingerprint: Option<Fingerprint>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StageTable {
    bots: Option<BotCount>,
    duration: Time,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BurstTable {
    bots: BotCount,
    at: Time,
    stay: Option<Time>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct GroupTable {
    name: Option<String>,
    share: Option<Share>,
    skill: Option<Skills>,
    weapons: Vec<String>,
    device: Option<DeviceName>,
    light: bool,
    cheat: Option<CheatName>,
    rtt: Option<Delay>,
    jitter: Option<Delay>,
    loss: Option<Share>,
    loss_burst: u16,
    reorder: Option<Share>,
    duplicate: Option<Share>,
    bandwidth: Option<Bandwidth>,
    outage: Option<Outages>,
}

/// Declares values that are read from their text, so that a mistake is reported on its line.
macro_rules! parsed {
    ($($name:ident($type:ty) = $parse:expr;)+) => {$(
        struct $name($type);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let text = match Value::deserialize(from)? {
                    Value::String(text) => text,
                    Value::Float(number) => number.to_string(),
                    other => other.to_string(),
                };
                $parse(text.trim().to_lowercase().as_str()).map(Self).map_err(D::Error::custom)
            }
        }
    )+};
}

parsed! {
    Timeout(Duration) = load::timeout;
    ChurnRate(Churn) = load::churn;
    ServerAddress(Address) = Address::parse;
    Fingerprint(Trust) = Trust::fingerprint;
    BotCount(usize) = load::bot_count;
    Time(Duration) = flags::duration;
    Share(f32) = flags::share;
    Skills([Skill; 2]) = skills;
    DeviceName(Device) = device;
    CheatName(Cheat) = str::parse::<Cheat>;
    Delay(Duration) = flags::delay;
    Bandwidth(u64) = flags::bandwidth;
    Outages(Outage) = flags::outage;
}

impl Scenario {
    pub fn read(path: &Path) -> Result<Self, ContentError> {
        Self::parse(&text::decode(&read_limited(path, MAX_FILE_BYTES)?)).map_err(|error| ContentError::new(path, error))
    }

    fn parse(text: &str) -> Result<Self, TextError> {
        if let Some(version) = toml_file::parse::<Version>(text)?.version.filter(|&version| version != FORMAT_VERSION) {
            let cause = format!("this release reads scenarios of version {FORMAT_VERSION}, not {version}");
            return Err(toml_file::error_at_key(text, &["version"], cause));
        }
        let mut file: File = toml_file::parse(text)?;
        if file.group.is_empty() {
            file.group.push(Spanned::new(0..0, GroupTable { name: Some("all".into()), ..GroupTable::default() }));
        }
        if [file.server.len(), file.stage.len(), file.group.len()].into_iter().any(|count| count > MAX_TABLES) {
            return Err(TextError::whole(format!("the most servers, stages and groups is {MAX_TABLES} of each")));
        }
        let threshold = |bound: &Spanned<String>| {
            bound
                .get_ref()
                .parse()
                .map_err(|cause: ThresholdError| TextError::at(text, bound.span().start, cause.to_string()))
        };
        let thresholds = file.thresholds.iter().map(threshold).collect::<Result<_, _>>()?;
        Ok(Self { load: file.load(text)?, shares: file.shares(text)?, thresholds, file })
    }

    /// Its servers. Those without a fingerprint of their own are known as the flags say.
    pub fn servers(&self, join: &JoinFlags) -> anyhow::Result<Vec<Server>> {
        let mut servers =
            join.servers(&self.file.server.iter().map(|table| table.address.0.clone()).collect::<Vec<_>>())?;
        for (server, table) in servers.iter_mut().zip(&self.file.server) {
            if let Some(fingerprint) = &table.fingerprint {
                server.trust = fingerprint.0.clone();
            }
        }
        Ok(servers)
    }

    pub fn plan(&self, servers: Vec<Server>, seed: Seed) -> Plan {
        let tables: Vec<_> = self.file.group.iter().map(Spanned::get_ref).collect();
        let mut seated = vec![0; tables.len()];
        let specs = swarm::mix(&self.shares).zip(1..=self.load.seats() as u32).map(|(group, number)| {
            seated[group] += 1;
            (tables[group].spec(Spec::numbered(number, &seed), seated[group] - 1), group)
        });
        Plan {
            bots: Role::spread(specs, tables.len(), servers.len()),
            groups: tables.iter().enumerate().map(|(place, table)| table.group(place)).collect(),
            servers,
            load: self.load.clone(),
            join: Default::default(),
            timeout: self.file.timeout.as_ref().map_or(DEFAULT_TIMEOUT, |timeout| timeout.0),
            seed,
        }
    }

    pub fn into_thresholds(self) -> Vec<Threshold> {
        self.thresholds
    }
}

impl File {
    fn load(&self, text: &str) -> Result<Load, TextError> {
        let mut load = Load { churn: self.churn.as_ref().map(|churn| churn.0), ..Load::default() };
        for table in &self.stage {
            let before = load.stages.last().map_or(0, |stage| stage.bots);
            load.stages
                .push(Stage { bots: table.bots.as_ref().map_or(before, |bots| bots.0), duration: table.duration.0 });
        }
        if load.steady_seats() == 0 || load.duration().is_zero() {
            return Err(toml_file::error_at_key(text, &["stage"], "it takes a [[stage]] with bots, and some duration"));
        }
        let mut seats = load.steady_seats();
        for table in &self.burst {
            let here = |cause| TextError::at(text, table.span().start, cause);
            let BurstTable { bots, at, stay } = table.get_ref();
            let burst = Burst { bots: bots.0, at: at.0, stay: stay.as_ref().map(|stay| stay.0) };
            load::comes_in_time(&burst, &load).map_err(|error| here(error.to_string()))?;
            seats += burst.bots;
            if seats > MAX_BOTS {
                return Err(here(format!("with this burst there are {seats} bots; the most is {MAX_BOTS}")));
            }
            load.bursts.push(burst);
        }
        Ok(load)
    }

    /// Groups without a share split what the others leave.
    fn shares(&self, text: &str) -> Result<Vec<f64>, TextError> {
        let names: Vec<_> =
            self.group.iter().enumerate().map(|(place, table)| table.get_ref().group(place).name).collect();
        if let Some(place) = (0..names.len()).find(|&place| names[..place].contains(&names[place])) {
            let cause = format!("there are two groups named {:?}", names[place]);
            return Err(TextError::at(text, self.group[place].span().start, cause));
        }
        let given: Vec<_> =
            self.group.iter().map(|table| table.get_ref().share.as_ref().map(|share| f64::from(share.0))).collect();
        let sum: f64 = given.iter().flatten().sum();
        let open = given.iter().filter(|share| share.is_none()).count();
        let cause = match open {
            0 if (sum - 1.0).abs() > SHARE_SLACK => "and must make 100%",
            1.. if sum > 1.0 - 1e-6 => "which leaves nothing for the groups without one",
            _ => return Ok(given.into_iter().map(|share| share.unwrap_or((1.0 - sum) / open as f64)).collect()),
        };
        Err(toml_file::error_at_key(text, &["group"], format!("the shares add up to {:.0}%, {cause}", sum * 100.0)))
    }
}

impl GroupTable {
    fn group(&self, place: usize) -> Group {
        let share = |share: &Option<Share>| share.as_ref().map_or(0.0, |share| share.0);
        let delay = |delay: &Option<Delay>| delay.as_ref().map_or(Duration::ZERO, |delay| delay.0);
        let mut link = Conditions::default();
        link.rtt = delay(&self.rtt);
        link.jitter = delay(&self.jitter);
        link.loss = share(&self.loss);
        link.loss_burst = self.loss_burst.into();
        link.reorder = share(&self.reorder);
        link.duplicate = share(&self.duplicate);
        link.bandwidth_bps = self.bandwidth.as_ref().map(|bandwidth| bandwidth.0);
        link.outage = self.outage.as_ref().map(|outage| outage.0);
        let name = self.name.as_deref().map(str::trim).filter(|name| !name.is_empty());
        let name = name.map_or_else(|| format!("group {}", place + 1), boresight_shared::text::printable);
        Group { name, link }
    }

    /// Makes `spec` the group's bot after `earlier` others.
    fn spec(&self, mut spec: Spec, earlier: usize) -> Spec {
        if let Some(Skills([least, most])) = self.skill {
            spec.skill = Skill::new(least.level() + (most.level() - least.level()) * spec.skill.level());
        }
        spec.weapon = earlier.checked_rem(self.weapons.len()).map(|turn| self.weapons[turn].trim().to_owned());
        spec.device = self.device.as_ref().map_or(spec.device, |device| device.0);
        spec.light = self.light;
        spec.cheat = self.cheat.as_ref().map(|cheat| cheat.0);
        spec
    }
}

/// One skill, or the least and the most with `..` between them.
fn skills(text: &str) -> Result<[Skill; 2], &'static str> {
    let one = |text: &str| text.parse::<Skill>().ok();
    let (least, most) = text.split_once("..").unwrap_or((text, text));
    let range = one(least).zip(one(most)).filter(|(least, most)| least <= most).map(Into::into);
    range.ok_or("write a skill from 0 to 1, or novice, average or professional, or a range such as \"0.2..0.8\"")
}

fn device(text: &str) -> Result<Device, &'static str> {
    match text {
        "mouse" => Ok(Device::Mouse),
        "controller" => Ok(Device::Controller),
        "touch" => Ok(Device::Touch),
        _ => Err("the device is mouse, controller or touch"),
    }
}
