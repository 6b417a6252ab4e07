//! A match on a server.

use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use boresight::flags::{self, Addresses};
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
        let addresses = flags::addresses(address).map_err(|cause| anyhow!("no server at {address:?}: {cause}"))?;
        let server = addresses.first;
        let mut options = Options::default();
        options.trust = trust(&arguments.join, address, &addresses)?;
        options.link = arguments.link.conditions();
        options.fallbacks = addresses.others;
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
            // A server keeps the slot and the score for a while. One that has restarted has a new match to join.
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

fn trust(join: &JoinFlags, address: &str, addresses: &Addresses) -> anyhow::Result<Trust> {
    let name = join.server_name.as_deref().unwrap_or(host_of(address));
    let is_on_loopback = addresses.iter().all(|address| address.ip().is_loopback());
    Ok(match (&join.fingerprint, &join.ca) {
        (Some(fingerprint), _) => Trust::fingerprint(fingerprint)?,
        (None, Some(path)) => Trust::authority(&boresight_content::read_limited(path, MAX_CA_BYTES)?, name)
            .with_context(|| path.display().to_string())?,
        (None, None) if is_on_loopback && join.server_name.is_none() => Trust::Loopback,
        (None, None) => Trust::system(name)?,
    })
}

fn host_of(address: &str) -> &str {
    let is_port = |(host, _): &(&str, &str)| !host.contains(':') || host.ends_with(']');
    address.rsplit_once(':').filter(is_port).map_or(address, |(host, _)| host).trim_matches(['[', ']'])
}

#[cfg(test)]
mod tests {
    use std::net::UdpSocket;
    use std::time::Instant;

    use boresight_server::content::Sources;
    use boresight_server::host::Venue;
    use boresight_server::net::{Config, Server};

    use super::*;

    #[test]
    fn the_player_rejoins_a_server_that_has_restarted() {
        let state = tempfile::tempdir().unwrap();
        let start = |port| {
            let mut config =
                Config::new(Venue::new(Sources::default().load(|rules| rules.netcode.culling = false).unwrap()));
            config.listen.set_port(port);
            config.state = Some(state.path().to_owned());
            Server::start(config).unwrap()
        };
        let mut server = start(0);
        // The relay loses the goodbye, which a killed server would not have said.
        let relay = UdpSocket::bind("127.0.0.1:0").unwrap();
        relay.set_nonblocking(true).unwrap();
        let connection = Connection::open(relay.local_addr().unwrap(), Profile::new("a", [1; 32]), &Options::default());
        let mut remote = Remote { connection: connection.unwrap(), is_rejoining: false };
        let mut client_address = None;
        let mut play_until_in = |server: &Server| {
            let began = Instant::now();
            while server.stats().player_ticks.get() < 10 {
                assert!(began.elapsed() < Duration::from_secs(18), "it waited for the idle timeout");
                remote.pump().unwrap();
                let mut bytes = [0; 2048];
                while let Ok((length, from)) = relay.recv_from(&mut bytes) {
                    let to = if from == server.address() { client_address } else { Some(server.address()) };
                    client_address = Some(from).filter(|&from| from != server.address()).or(client_address);
                    relay.send_to(&bytes[..length], to.unwrap()).unwrap();
                }
                std::thread::sleep(PUMP_PERIOD);
            }
        };
        play_until_in(&server);
        server.stop();
        while relay.recv(&mut [0; 2048]).is_ok() {}
        play_until_in(&start(server.address().port()));
    }

    #[test]
    fn the_host_is_the_address_without_its_port() {
        let addresses = ["localhost", "localhost:1", "127.0.0.1:1", "::1", "[::1]", "[::1]:1"];
        assert_eq!(addresses.map(super::host_of), ["localhost", "localhost", "127.0.0.1", "::1", "::1", "::1"]);
    }
}
