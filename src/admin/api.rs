//! Calls to a server's admin API.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::time::Duration;

use anyhow::{Context, bail};
use boresight_server::net::Secret;
use boresight_server::settings::Settings;
use boresight_shared::text;
use minreq::{Method, Request};
use serde_json::Value;

/// A reload reads every level, which can take a while.
const DEADLINE_S: u64 = 120;

pub struct Api {
    address: SocketAddr,
    token: Secret,
}

impl Api {
    pub fn new(settings: &Settings, address: Option<SocketAddr>) -> anyhow::Result<Self> {
        let mut address = address.unwrap_or_else(|| settings.admin_address());
        if address.ip().is_unspecified() {
            address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
        }
        let hint =
            "there is no admin token: run this where the server runs, give --config, or set BORESIGHT_ADMIN_TOKEN";
        Ok(Self { address, token: settings.admin_token(false).context(hint)? })
    }

    /// Posts `body`, or gets the route if there is none.
    pub fn call(&self, route: &str, body: Option<Value>) -> anyhow::Result<Value> {
        let request = match body {
            Some(body) => self.request(Method::Post, route).with_body(body.to_string()),
            None => self.request(Method::Get, route),
        };
        let answer = request.with_timeout(DEADLINE_S).send().with_context(|| self.unreachable())?;
        self.read(answer.status_code, answer.as_bytes())
    }

    /// Copies events to `out` until the server stops.
    pub fn follow(&self, since: Option<u64>, mut out: impl Write) -> anyhow::Result<()> {
        let route = since.map_or("events".to_owned(), |since| format!("events?since={since}"));
        let mut answer = self.request(Method::Get, &route).send_lazy().with_context(|| self.unreachable())?;
        let mut line = Vec::new();
        if answer.status_code != 200 {
            answer.read_to_end(&mut line)?;
            return self.read(answer.status_code, &line).map(drop);
        }
        for byte in answer {
            line.push(byte.context("the stream broke off")?.0);
            if line.ends_with(b"\n") {
                out.write_all(&std::mem::take(&mut line))?;
            }
        }
        Ok(())
    }

    pub fn wait_until_gone(&self) {
        while TcpStream::connect_timeout(&self.address, Duration::from_secs(5)).is_ok() {
            std::thread::sleep(Duration::from_millis(250));
        }
    }

    fn request(&self, method: Method, route: &str) -> Request {
        Request::new(method, format!("http://{}/v1/{route}", self.address))
            .with_header("Authorization", format!("Bearer {}", self.token.expose()))
            .with_max_redirects(0)
    }

    fn read(&self, status: i32, body: &[u8]) -> anyhow::Result<Value> {
        let answer: Value = serde_json::from_slice(body).with_context(|| self.unreachable())?;
        if status != 200 {
            bail!("{}", text::printable(answer["error"].as_str().unwrap_or("the server refused")));
        }
        Ok(answer)
    }

    fn unreachable(&self) -> String {
        format!("no admin API answers at {}", self.address)
    }
}
