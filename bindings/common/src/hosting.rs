//! From a game's settings to a match in its own process.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::time::SystemTime;

use boresight_server::bake;
use boresight_server::content::Sources;
use boresight_server::host::{Fill, Host, Setup, Venue};
use boresight_server::net::{Config, Gate, Secret, Server};
use boresight_shared::ids::MAX_PLAYERS;

use crate::error::{SetupError, check_range};
use crate::joining::resolve;
use crate::random_key;

/// What is played, and by how many.
#[derive(Clone, Debug, Default)]
pub struct MatchSettings {
    /// Its files.
    pub sources: Sources,
    /// The most players; 0 stands for 64.
    pub max_players: u32,
    /// Bots fill the match up to this many players.
    pub fill: u32,
    /// From 0 to 1. Without it, each bot draws its own.
    pub bot_skill: Option<f32>,
    /// The folder for replays.
    pub replays: Option<PathBuf>,
}

/// Who can reach a listen server.
#[derive(Clone, Debug, Default)]
pub struct ListenSettings {
    /// The UDP address. Without one, it is a free port on loopback.
    pub address: Option<String>,
    /// What a player has to know.
    pub password: Option<String>,
}

impl MatchSettings {
    /// Starts a server on threads of its own. It blocks while the files are read and visibility is baked.
    ///
    /// # Errors
    /// If a setting or a file is wrong, or the address cannot be bound.
    pub fn listen(&self, listen: &ListenSettings) -> Result<Server, SetupError> {
        let address = resolve(listen.address.as_deref().unwrap_or("127.0.0.1:0"))?.first;
        let max_players = self.max_players()?;
        let fill = self.fill()?;
        let mut config = Config::new(self.venue()?);
        config.listen = address;
        config.max_players = max_players;
        config.fill = fill;
        config.replays = self.replays.clone();
        config.gate = listen.password.as_deref().map_or(Gate::Open, |password| Gate::Password(Secret::new(password)));
        Ok(Server::start(config)?)
    }

    /// A match for the game's own transport. It blocks as [`MatchSettings::listen`] does.
    ///
    /// # Errors
    /// If a setting or a file is wrong.
    pub fn host(&self) -> Result<Host, SetupError> {
        let mut setup = Setup::new(random_key()?, random_key()?);
        setup.max_players = self.max_players()?;
        setup.started_unix_ms = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        let fill = self.fill()?;
        let mut host = Host::new(&self.venue()?, &setup);
        host.set_fill(fill);
        Ok(host)
    }

    fn max_players(&self) -> Result<usize, SetupError> {
        check_range("max_players", self.max_players as f32, MAX_PLAYERS as f32)?;
        Ok(if self.max_players == 0 { 64 } else { self.max_players as usize })
    }

    fn fill(&self) -> Result<Option<Fill>, SetupError> {
        check_range("fill", self.fill as f32, self.max_players()? as f32)?;
        let skill = self.bot_skill.map(|skill| check_range("bot_skill", skill, 1.0)).transpose()?;
        let bots = boresight_client_sim::bots(skill, random_key()?);
        Ok((self.fill > 0).then(|| Fill::new(self.fill as usize, bots)))
    }

    fn venue(&self) -> Result<Venue, SetupError> {
        let venue = Venue::new(self.sources.load(|_| ())?);
        venue.check_mode()?;
        // A bake in the background could outlive the library, which an engine unloads when it pleases.
        bake::prepare(&venue);
        Ok(venue)
    }
}

/// Where the game's own player joins its listen server.
pub fn local_address(server: &Server) -> SocketAddr {
    let mut address = server.address();
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    address
}
