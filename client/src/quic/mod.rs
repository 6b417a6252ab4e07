//! Carries a client's bytes over QUIC. It never blocks and needs no runtime, so it fits into any game loop.

mod addresses;
mod channel;
mod key_file;
mod options;
mod pump_thread;
mod race;
pub(crate) mod session;
mod socket;
mod trust;

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use boresight_transport::quic::Closed;

pub use self::addresses::Addresses;
use self::channel::Channel;
pub use self::options::Options;
pub use self::pump_thread::{PUMP_PERIOD, PumpThread};
use self::race::Race;
pub use self::trust::{Authority, Trust};
use crate::{Client, CloseCode, Credential, Error, Profile};

/// How often to look at the socket while no tick sets the pace.
const IDLE_PERIOD: Duration = Duration::from_millis(4);

/// A [`Client`] and its connection to a server. Dropping it says goodbye.
///
/// When the machine's address changes, the connection moves to the new one by itself.
pub struct Connection {
    client: Client,
    profile: Profile,
    options: Options,
    channel: Channel,
    /// The attempts at the server's other addresses, until one handshake is done.
    race: Option<Race>,
    opened: Instant,
    is_rejoining: bool,
    /// What came and went before the last reconnection.
    earlier_bytes_received: u64,
    earlier_bytes_sent: u64,
}

impl Connection {
    /// Begins to connect. Whether that works shows in [`Connection::receive`].
    ///
    /// # Errors
    /// If there is no socket to be had, or the server cannot be trusted as `options` say.
    pub fn open(server: SocketAddr, profile: Profile, options: &Options) -> Result<Self, Error> {
        let opened = Instant::now();
        let (race, channel) = Race::begin(server, options, opened)?;
        let mut options = options.clone();
        // If a fallback wins, a reconnection still has this address to try.
        options.fallbacks.insert(0, server);
        let mut client = Client::new(profile.clone());
        discard_unbound_hello(&mut client);
        Ok(Self {
            client,
            profile,
            options,
            channel,
            race: Some(race),
            opened,
            is_rejoining: false,
            earlier_bytes_received: 0,
            earlier_bytes_sent: 0,
        })
    }

    /// Connects again, from a new socket. The server gives the player its slot and its score back, if it is in time.
    ///
    /// The client's clock starts again from zero. A token must still be valid: pass a fresh one if it is not.
    ///
    /// # Errors
    /// If there is no socket to be had.
    pub fn reconnect(&mut self, credential: Option<Credential>) -> Result<(), Error> {
        if let Some(credential) = credential {
            self.profile.credential = credential;
        }
        let opened = Instant::now();
        let (race, channel) = Race::begin(self.server(), &self.options, opened)?;
        self.channel.say_goodbye(CloseCode::Reconnecting, "the player is reconnecting");
        self.earlier_bytes_received = self.bytes_received();
        self.earlier_bytes_sent = self.bytes_sent();
        self.channel = channel;
        self.race = Some(race);
        self.opened = opened;
        self.client.restart(self.profile.clone());
        discard_unbound_hello(&mut self.client);
        Ok(())
    }

    /// Hands all that has come to the client, and returns the time to give to its methods.
    ///
    /// # Errors
    /// Once the connection has ended, with the cause.
    pub fn receive(&mut self) -> Result<Duration, Error> {
        let instant = Instant::now();
        let now = instant - self.opened;
        self.channel.receive(instant, |arrived, bytes| self.client.receive_datagram(arrived - self.opened, bytes));
        if let Some(race) = &mut self.race {
            race.advance(&mut self.channel, &self.options, instant)?;
            if let Some(binding) = self.channel.quic.channel_binding() {
                self.channel.quic.write(instant, &self.profile.hello(&binding).frame());
                self.race = None;
            }
            return Ok(now);
        }
        let mut read = Ok(());
        self.channel.quic.read(|bytes| {
            if read.is_ok() {
                read = self.client.receive_stream(bytes);
            }
        });
        read?;
        self.channel.error(instant).map_or(Ok(now), Err)
    }

    /// Receives, advances the client and sends. If the server is lost, it tries once to reconnect.
    ///
    /// A server keeps the slot and the score for a while, and one that has restarted has a new match to join.
    ///
    /// # Errors
    /// Once the connection has ended for good, with the cause.
    pub fn exchange(&mut self) -> Result<Duration, Error> {
        let now = match self.receive() {
            Err(Error::Lost) if !self.is_rejoining => {
                self.is_rejoining = true;
                self.reconnect(None)?;
                self.receive()?
            }
            received => received?,
        };
        self.client.advance(now);
        self.send();
        self.is_rejoining &= self.client.content().is_none();
        Ok(now)
    }

    /// Whether [`Connection::exchange`] has lost the server, and is not back in a match yet.
    pub fn is_rejoining(&self) -> bool {
        self.is_rejoining
    }

    /// Why the server closed the connection, once [`Connection::receive`] has returned [`Error::Closed`].
    pub fn close_code(&self) -> Option<CloseCode> {
        if let Closed::ByPeer(code, _) = self.channel.quic.closed()? { Some(*code) } else { None }
    }

    /// Says goodbye now, as dropping it would. The server frees the player's slot.
    pub fn close(&mut self) {
        self.race = None;
        self.channel.leave();
    }

    /// Sends what the client has to say.
    pub fn send(&mut self) {
        let instant = Instant::now();
        let stream = self.client.take_stream();
        if !stream.is_empty() {
            self.channel.quic.write(instant, &stream);
        }
        let datagram = self.client.take_datagram().map(|datagram| self.channel.quic.send_datagram(datagram));
        // In play, acknowledgements wait for the next tick's packet instead of taking one of their own.
        let now = instant - self.opened;
        let is_playing = self.client.next_tick().is_some_and(|due| due < now + Duration::from_millis(60));
        if datagram.is_some() || !stream.is_empty() || !is_playing {
            self.channel.transmit(instant);
        }
        self.channel.release_delayed(instant);
    }

    /// When to receive, advance the client and send again, at the latest.
    pub fn next_wake(&self) -> Instant {
        let tick = self.client.next_tick().map_or_else(|| Instant::now() + IDLE_PERIOD, |due| self.instant_of(due));
        self.channel.next_release().map_or(tick, |release| tick.min(release))
    }

    /// The server's address. With [`Options::fallbacks`], it is settled once the handshake is done.
    pub fn server(&self) -> SocketAddr {
        self.channel.server
    }

    /// The instant at which the client's clock reads `time`.
    pub fn instant_of(&self, time: Duration) -> Instant {
        self.opened + time
    }

    /// The client.
    pub fn client(&self) -> &Client {
        &self.client
    }

    /// The client, to give it input.
    pub fn client_mut(&mut self) -> &mut Client {
        &mut self.client
    }

    /// The smoothed round trip.
    pub fn round_trip(&self) -> Duration {
        self.channel.quic.rtt()
    }

    /// The UDP payload that has come, in bytes.
    pub fn bytes_received(&self) -> u64 {
        self.earlier_bytes_received + self.channel.bytes_received
    }

    /// The UDP payload that has been sent, in bytes.
    pub fn bytes_sent(&self) -> u64 {
        self.earlier_bytes_sent + self.channel.bytes_sent
    }
}

impl std::fmt::Debug for Connection {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Connection({})", self.server())
    }
}

/// The hello that goes out is bound to the TLS session, so it is made after the handshake.
fn discard_unbound_hello(client: &mut Client) {
    client.take_stream();
}
