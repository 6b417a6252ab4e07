//! Calls to a server's admin API.

use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::time::Duration;

use anyhow::{Context, bail};
use boresight_server::net::Secret;
use boresight_server::settings::Settings;
use boresight_shared::text;
use serde_json::Value;

use crate::flags::Addresses;
use ureq::http::Response;
use ureq::{Agent, Body};

/// A reload reads every level, which can take a while.
const DEADLINE: Duration = Duration::from_secs(120);
/// Enough for the longest list of bans.
const MAX_ANSWER_BYTES: u64 = 128 << 20;

pub struct Api {
    address: SocketAddr,
    token: Secret,
}

impl Api {
    pub fn new(settings: &Settings, addresses: Option<&Addresses>) -> anyhow::Result<Self> {
        let mut address = addresses.map_or_else(|| settings.admin_address(), first_that_listens);
        if address.ip().is_unspecified() {
            address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
        }
        let hint =
            "there is no admin token: run this where the server runs, give --config, or set BORESIGHT_ADMIN_TOKEN";
        Ok(Self { address, token: settings.admin_token(false).context(hint)? })
    }

    /// Posts `body`, or gets the route if there is none.
    pub fn call(&self, route: &str, body: Option<Value>) -> anyhow::Result<Value> {
        let agent = agent(Some(DEADLINE));
        let url = self.url(route);
        let answer = match body {
            Some(body) => agent.post(url).header("Authorization", self.authorization()).send(body.to_string()),
            None => agent.get(url).header("Authorization", self.authorization()).call(),
        };
        self.read(answer.with_context(|| self.unreachable())?)
    }

    /// Copies events to `out` until the server stops. Heartbeats are left out.
    pub fn follow(&self, since: Option<u64>, mut out: impl Write) -> anyhow::Result<()> {
        let route = since.map_or("events".to_owned(), |since| format!("events?since={since}"));
        let request = agent(None).get(self.url(&route)).header("Authorization", self.authorization());
        let answer = request.call().with_context(|| self.unreachable())?;
        if !answer.status().is_success() {
            return self.read(answer).map(drop);
        }
        for line in BufReader::new(answer.into_body().into_reader()).lines() {
            let line = line.context("the stream broke off")?;
            let event: Value = serde_json::from_str(&line).context("the stream broke off")?;
            if event["event"] != "heartbeat" {
                writeln!(out, "{line}")?;
            }
        }
        Ok(())
    }

    pub fn wait_until_gone(&self) {
        while TcpStream::connect_timeout(&self.address, Duration::from_secs(5)).is_ok() {
            std::thread::sleep(Duration::from_millis(250));
        }
    }

    fn url(&self, route: &str) -> String {
        format!("http://{}/v1/{route}", self.address)
    }

    fn authorization(&self) -> String {
        format!("Bearer {}", self.token.expose())
    }

    fn read(&self, mut answer: Response<Body>) -> anyhow::Result<Value> {
        let body = answer.body_mut().with_config().limit(MAX_ANSWER_BYTES).reader();
        let json: Value = serde_json::from_reader(BufReader::new(body)).with_context(|| self.unreachable())?;
        if !answer.status().is_success() {
            bail!("{}", text::printable(json["error"].as_str().unwrap_or("the server refused")));
        }
        Ok(json)
    }

    fn unreachable(&self) -> String {
        format!("no admin API answers at {}", self.address)
    }
}

/// If none does, the request to the first says why.
fn first_that_listens(addresses: &Addresses) -> SocketAddr {
    if addresses.others.is_empty() {
        return addresses.first;
    }
    let listens = |address: &SocketAddr| TcpStream::connect_timeout(address, Duration::from_secs(2)).is_ok();
    addresses.iter().find(listens).unwrap_or(addresses.first)
}

/// The token goes to the given address alone: through no proxy, and after no redirect.
fn agent(deadline: Option<Duration>) -> Agent {
    let config = Agent::config_builder().proxy(None).max_redirects(0);
    config.timeout_global(deadline).http_status_as_error(false).build().into()
}
