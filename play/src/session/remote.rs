//! A match on a server.

use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use boresight::flags::{self, Addresses};
use boresight_client::{Client, Connection, Credential, Options, PUMP_PERIOD, Profile, Trust};

use super::Link;
use crate::arguments::{Arguments, JoinFlags};
use crate::interrupt;

const MAX_CA_BYTES: u64 = 4 << 20;

pub struct Remote {
    connection: Connection,
}

impl Remote {
    /// Returns once the match is loaded, so that no window opens only to close again.
    pub fn join(address: &str, arguments: &Arguments) -> anyhow::Result<Self> {
        let addresses = flags::addresses(address).map_err(|cause| anyhow!("no server at {address:?}: {cause}"))?;
        let server = addresses.first;
        let mut options = Options::default();
        options.trust = trust(&arguments.join, &addresses)?;
        options.link = arguments.link.conditions();
        options.fallbacks = addresses.others;
        let connection = Connection::open(server, profile(arguments)?, &options)?;
        let mut remote = Self { connection };
        while remote.client().content().is_none() {
            ensure!(!interrupt::has_come(), "interrupted while joining {server}");
            remote.connection.exchange()?;
            std::thread::sleep(PUMP_PERIOD);
        }
        Ok(remote)
    }
}

impl Link for Remote {
    fn pump(&mut self) -> anyhow::Result<Duration> {
        Ok(self.connection.exchange()?)
    }

    fn client(&mut self) -> &mut Client {
        self.connection.client_mut()
    }

    fn problem(&self) -> Option<String> {
        self.connection.is_rejoining().then(|| "The server has stopped answering. Joining again".into())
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

fn trust(join: &JoinFlags, addresses: &Addresses) -> anyhow::Result<Trust> {
    let ca = join.ca.as_ref().filter(|_| join.fingerprint.is_none());
    let ca_pem = ca.map(|path| boresight_content::read_limited(path, MAX_CA_BYTES)).transpose()?;
    let trust = addresses.trust(join.fingerprint.as_deref(), ca_pem.as_deref(), join.server_name.as_deref());
    match ca {
        Some(path) => trust.with_context(|| path.display().to_string()),
        None => Ok(trust?),
    }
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
        let mut remote = Remote { connection: connection.unwrap() };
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
}
