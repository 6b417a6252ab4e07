//! A match on a server.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use boresight_client::{Client, Connection, Credential, Error, Options, Profile, Trust};

use super::{Link, PUMP_PERIOD};
use crate::arguments::{Arguments, JoinFlags};
use crate::interrupt;

const MAX_CA_BYTES: u64 = 4 << 20;

pub struct Remote {
    connection: Connection,
    is_rejoining: bool,
}

impl Remote {
    /// Returns once the match is loaded, so that no window opens only to close again.
    pub fn join(address: &str, arguments: &Arguments) -> anyhow::Result<Self> {
        let server =
            boresight::flags::address(address).map_err(|cause| anyhow!("no server at {address:?}: {cause}"))?;
        let mut options = Options::default();
        options.trust = trust(&arguments.join, address, server)?;
        options.link = arguments.link.conditions();
        let connection = Connection::open(server, profile(arguments)?, &options)?;
        let mut remote = Self { connection, is_rejoining: false };
        while remote.client().content().is_none() {
            ensure!(!interrupt::has_come(), "interrupted while joining {server}");
            remote.exchange()?;
            std::thread::sleep(PUMP_PERIOD);
        }
        Ok(remote)
    }

    fn exchange(&mut self) -> Result<Duration, Error> {
        let now = self.connection.receive()?;
        self.client().advance(now);
        self.connection.send();
        self.is_rejoining &= self.client().content().is_none();
        Ok(now)
    }
}

impl Link for Remote {
    fn pump(&mut self) -> anyhow::Result<Duration> {
        match self.exchange() {
            // The server keeps the slot and the score for a while.
            Err(Error::Lost) if !self.is_rejoining => {
                self.is_rejoining = true;
                Ok(self.connection.reconnect(None).and_then(|()| self.exchange())?)
            }
            result => Ok(result?),
        }
    }

    fn client(&mut self) -> &mut Client {
        self.connection.client_mut()
    }

    fn problem(&self) -> Option<String> {
        self.is_rejoining.then(|| "The server has stopped answering. Joining again".into())
    }

    fn finish(&mut self) -> anyhow::Result<()> {
        self.connection.close();
        Ok(())
    }
}

fn profile(Arguments { name, weapon, join, .. }: &Arguments) -> anyhow::Result<Profile> {
    ensure!(weapon.len() <= 1, "a server takes one --weapon: the name of a weapon or a loadout that it offers");
    let usual = || Some(dirs::data_local_dir()?.join("boresight").join("player.key"));
    let key = join.key.clone().or_else(usual).context("there is no home folder for the player's key; give --key")?;
    let mut profile = Profile::with_key_file(name, &key)?;
    let token = join.token.as_ref().map(|token| Credential::Token(token.trim().to_owned()));
    profile.credential = token.or(join.password.clone().map(Credential::Password)).unwrap_or_default();
    profile.loadout = weapon.first().cloned();
    profile.room = join.room.clone();
    profile.is_spectator = join.spectate;
    Ok(profile)
}

fn trust(join: &JoinFlags, address: &str, server: SocketAddr) -> anyhow::Result<Trust> {
    let name = join.server_name.as_deref().unwrap_or(host_of(address));
    Ok(match (&join.fingerprint, &join.ca) {
        (Some(fingerprint), _) => Trust::fingerprint(fingerprint)?,
        (None, Some(path)) => Trust::authority(&boresight_content::read_limited(path, MAX_CA_BYTES)?, name)
            .with_context(|| path.display().to_string())?,
        (None, None) if server.ip().is_loopback() && join.server_name.is_none() => Trust::Loopback,
        (None, None) => Trust::system(name)?,
    })
}

fn host_of(address: &str) -> &str {
    let is_port = |(host, _): &(&str, &str)| !host.contains(':') || host.ends_with(']');
    address.rsplit_once(':').filter(is_port).map_or(address, |(host, _)| host).trim_matches(['[', ']'])
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_host_is_the_address_without_its_port() {
        let addresses = ["localhost", "localhost:1", "127.0.0.1:1", "::1", "[::1]", "[::1]:1"];
        assert_eq!(addresses.map(super::host_of), ["localhost", "localhost", "127.0.0.1", "::1", "::1", "::1"]);
    }
}
