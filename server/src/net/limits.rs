//! What one address may take of a server.
//!
//! An IPv6 address counts by its /64, since that is what one subscriber gets.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use ipnet::IpNet;

use super::join_error::JoinError;

const METER_BITS: u32 = 16;
/// The most packets a second that are decrypted in vain for one address's connections.
///
/// Only who knows a connection's ID can send these. Without a bound, a client could keep a worker busy with its own.
const MAX_FORGED_PER_S: u32 = 250_000;

/// Limits for each address. The defaults let a LAN party of 256 behind one router in at once.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// The most connections.
    pub connections: u32,
    /// The most handshakes a second, on average.
    pub handshakes_per_s: u32,
    /// The most handshakes at once.
    pub handshake_burst: u32,
    /// The most packets a second.
    pub packets_per_s: u32,
    /// The networks to which none of this applies.
    pub exempt: Vec<Network>,
}

impl Default for Limits {
    fn default() -> Self {
        let exempt = ["127.0.0.0/8", "::1"].iter().filter_map(|text| text.parse().ok()).collect();
        Self { connections: 256, handshakes_per_s: 16, handshake_burst: 512, packets_per_s: 64_000, exempt }
    }
}

impl Limits {
    pub(super) fn exempts(&self, address: IpAddr) -> bool {
        self.exempt.iter().any(|network| network.holds(address))
    }
}

/// An address such as `192.0.2.7`, or a range such as `192.0.2.0/24`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Network(IpNet);

impl Network {
    /// Whether the address is in it.
    #[doc(hidden)]
    pub fn holds(&self, address: IpAddr) -> bool {
        self.0.contains(&address.to_canonical())
    }
}

impl std::str::FromStr for Network {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let network = text.parse::<IpNet>().or_else(|_| text.parse::<IpAddr>().map(|ip| ip.to_canonical().into()));
        network
            .map(|network| Self(network.trunc()))
            .map_err(|_| format!("{text:?} is neither an address nor a range such as 192.0.2.0/24"))
    }
}

impl TryFrom<String> for Network {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Network> for String {
    fn from(network: Network) -> Self {
        network.0.to_string()
    }
}

fn subscriber(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(v6) => Ipv6Addr::from_bits(v6.to_bits() >> 64 << 64).into(),
        v4 => v4,
    }
}

/// Counts events in the current second, for several threads. A race at the turn of a second loses a few.
#[derive(Debug, Default)]
struct SecondCounter {
    second: AtomicU32,
    count: AtomicU32,
}

impl SecondCounter {
    fn get(&self, second: u32) -> u32 {
        if self.second.load(Ordering::Relaxed) >= second { self.count.load(Ordering::Relaxed) } else { 0 }
    }

    fn increment(&self, second: u32) {
        if self.second.load(Ordering::Relaxed) < second {
            self.second.store(second, Ordering::Relaxed);
            self.count.store(0, Ordering::Relaxed);
        }
        self.count.fetch_add(1, Ordering::Relaxed);
    }
}

/// The packets of all of an address's connections. Each permit shares it, so its owners count the connections.
#[derive(Debug)]
struct Traffic {
    began: Instant,
    authentic: SecondCounter,
    forged: SecondCounter,
}

impl Traffic {
    fn second(&self, now: Instant) -> u32 {
        (now - self.began).as_secs() as u32
    }
}

/// One of an address's connections. Dropping it frees the place.
#[derive(Debug)]
pub struct Permit {
    address: IpAddr,
    /// `None` if the address is exempt.
    packets_per_s: Option<u32>,
    traffic: Arc<Traffic>,
}

impl Permit {
    pub fn address(&self) -> IpAddr {
        self.address
    }

    /// Whether `address` counts as the same as its own.
    pub fn covers(&self, address: IpAddr) -> bool {
        subscriber(address) == subscriber(self.address)
    }

    pub fn allows_packet(&self, now: Instant) -> bool {
        self.packets_per_s.is_none_or(|limit| {
            let second = self.traffic.second(now);
            self.traffic.authentic.get(second) < limit && self.traffic.forged.get(second) < MAX_FORGED_PER_S.max(limit)
        })
    }

    pub fn count_packet(&self, is_authentic: bool, now: Instant) {
        if self.packets_per_s.is_some() {
            let counter = if is_authentic { &self.traffic.authentic } else { &self.traffic.forged };
            counter.increment(self.traffic.second(now));
        }
    }
}

#[derive(Debug)]
struct Account {
    /// When the allowance of handshakes will be whole again.
    whole_at: Instant,
    traffic: Arc<Traffic>,
}

impl Account {
    fn new(now: Instant) -> Self {
        let traffic = Traffic { began: now, authentic: SecondCounter::default(), forged: SecondCounter::default() };
        Self { whole_at: now, traffic: Arc::new(traffic) }
    }

    fn connections(&self) -> usize {
        Arc::strong_count(&self.traffic) - 1
    }
}

/// The handshakes and connections of each address. Only proven addresses get here, so none can be framed.
#[derive(Debug)]
pub struct Accounts {
    limits: Limits,
    accounts: BTreeMap<IpAddr, Account>,
    sweep_at: usize,
}

impl Accounts {
    pub fn new(limits: Limits) -> Self {
        Self { limits, accounts: BTreeMap::new(), sweep_at: 0 }
    }

    pub fn allows_handshake(&mut self, address: IpAddr, now: Instant) -> bool {
        if self.limits.exempts(address) {
            return true;
        }
        let cost = Duration::from_secs(1) / self.limits.handshakes_per_s.max(1);
        let allowance = cost * self.limits.handshake_burst;
        let account = self.account(address, now);
        let whole_at = account.whole_at.max(now) + cost;
        let is_allowed = whole_at <= now + allowance;
        if is_allowed {
            account.whole_at = whole_at;
        }
        is_allowed
    }

    pub fn permit(&mut self, address: IpAddr, now: Instant) -> Result<Permit, JoinError> {
        let most = self.limits.connections;
        let is_exempt = self.limits.exempts(address);
        let packets_per_s = (!is_exempt).then_some(self.limits.packets_per_s);
        let account = self.account(address, now);
        if is_exempt || account.connections() < most as usize {
            return Ok(Permit { address, packets_per_s, traffic: account.traffic.clone() });
        }
        Err(JoinError::TooManyConnections(most))
    }

    fn account(&mut self, address: IpAddr, now: Instant) -> &mut Account {
        if self.accounts.len() >= self.sweep_at {
            self.accounts.retain(|_, account| account.whole_at > now || account.connections() > 0);
            self.sweep_at = 2 * self.accounts.len() + 64;
        }
        self.accounts.entry(subscriber(address)).or_insert_with(|| Account::new(now))
    }
}

/// Counts each address's packets that belong to no connection. Senders can be forged, so the table has a fixed size.
#[derive(Debug)]
pub struct PacketMeter {
    limits: Limits,
    /// Random, so that nobody can pick an address that shares a victim's counter.
    multiplier: u64,
    counters: Vec<SecondCounter>,
    began: Instant,
}

impl PacketMeter {
    pub fn new(limits: Limits, now: Instant) -> Self {
        let multiplier = RandomState::new().hash_one(Ipv4Addr::UNSPECIFIED) | 1;
        let counters = std::iter::repeat_with(SecondCounter::default).take(1 << METER_BITS).collect();
        Self { limits, multiplier, counters, began: now }
    }

    pub fn allows(&self, address: IpAddr, now: Instant) -> bool {
        let bits = match subscriber(address) {
            IpAddr::V4(v4) => v4.to_bits().into(),
            IpAddr::V6(v6) => (v6.to_bits() >> 64) as u64,
        };
        let counter = &self.counters[(bits.wrapping_mul(self.multiplier) >> (64 - METER_BITS)) as usize];
        let second = (now - self.began).as_secs() as u32;
        counter.increment(second);
        counter.get(second) <= self.limits.packets_per_s || self.limits.exempts(address)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ip(text: &str) -> IpAddr {
        text.parse().unwrap()
    }

    #[test]
    fn a_lan_party_gets_in_and_plays_within_the_defaults() {
        let now = Instant::now();
        let router = ip("192.0.2.1");
        let mut accounts = Accounts::new(Limits::default());
        let meter = PacketMeter::new(Limits::default(), now);
        assert!((0..256).all(|_| accounts.allows_handshake(router, now)));
        let mut permits: Vec<_> = (0..256).map(|_| accounts.permit(router, now).unwrap()).collect();
        assert!((0..256 * 128).all(|_| meter.allows(router, now)));
        assert!(accounts.permit(ip("::ffff:192.0.2.1"), now).unwrap_err().to_string().contains("256"));
        assert!(accounts.permit(ip("192.0.2.2"), now).is_ok());
        permits.pop();
        assert!(accounts.permit(router, now).is_ok());
    }

    #[test]
    fn handshakes_are_limited_for_a_whole_ipv6_subscriber_and_come_back_with_time() {
        let now = Instant::now();
        let mut accounts = Accounts::new(Limits::default());
        let mut allowed =
            |at| (0..1000).filter(|host| accounts.allows_handshake(ip(&format!("2001:db8::{host:x}")), at)).count();
        assert_eq!([allowed(now), allowed(now + Duration::from_secs(1))], [512, 16]);
        assert!((0..1000).all(|_| accounts.allows_handshake(ip("127.0.0.1"), now)));
    }

    #[test]
    fn packets_are_limited_each_second_unless_the_sender_is_exempt() {
        let now = Instant::now();
        let meter = PacketMeter::new(Limits::default(), now);
        let allowed = |address| (0..70_000).filter(|_| meter.allows(address, now)).count();
        assert_eq!([allowed(ip("192.0.2.1")), allowed(ip("::1"))], [64_000, 70_000]);
        assert!(meter.allows(ip("192.0.2.1"), now + Duration::from_secs(1)));
    }

    #[test]
    fn an_address_s_connections_share_a_limit_that_forged_packets_do_not_count_against() {
        let now = Instant::now();
        let mut accounts = Accounts::new(Limits::default());
        let permits = [(); 2].map(|()| accounts.permit(ip("192.0.2.1"), now).unwrap());
        let allowed = |is_authentic, tries, at| {
            let turns = permits.iter().cycle().take(tries).take_while(|permit| permit.allows_packet(at));
            turns.map(|permit| permit.count_packet(is_authentic, at)).fold(0, |count, ()| count + 1)
        };
        assert_eq!(allowed(false, 100_000, now), 100_000);
        assert_eq!(allowed(true, 100_000, now), 64_000);
        assert_eq!(allowed(false, 300_000, now + Duration::from_secs(1)), 250_000);
    }

    #[test]
    fn idle_addresses_are_forgotten() {
        let now = Instant::now();
        let mut accounts = Accounts::new(Limits::default());
        for host in 0..10_000 {
            accounts.allows_handshake(Ipv4Addr::from_bits(host).into(), now + Duration::from_millis(host.into()));
        }
        assert!(accounts.accounts.len() < 300, "{}", accounts.accounts.len());
    }
}
