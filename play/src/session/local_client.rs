//! A client of the local match, joined to the host in memory.

use std::time::Duration;

use anyhow::{Context, bail};
use boresight_client::{Client, Conditions, PlayerId, Profile};
use boresight_server::host::{Host, Message};
use boresight_shared::rng::Seed;
use boresight_shared::time::micros;
use boresight_transport::link::Conditioner;

pub type Messages = Vec<(PlayerId, Message)>;

/// What QUIC would add to a datagram, which counts against a limit on bandwidth.
const QUIC_BYTES: usize = 35;

pub struct LocalClient {
    pub client: Client,
    pub player: PlayerId,
    up: Conditioner,
    down: Conditioner,
}

impl LocalClient {
    /// Its datagrams suffer `link`. Its streams do not.
    pub fn connect(host: &mut Host, profile: Profile, link: Conditions, outbox: &mut Messages) -> anyhow::Result<Self> {
        let mut client = Client::new(profile);
        let seed = Seed(super::random_key()?);
        let player = host.connect(&client.take_stream(), outbox)?.context("the hello was cut short")?;
        let up = Conditioner::new(link, &seed.derive(0));
        let down = Conditioner::new(link, &seed.derive(1));
        Ok(Self { client, player, up, down })
    }

    pub fn deliver(&mut self, message: &Message, now: Duration) -> anyhow::Result<()> {
        match message {
            Message::Datagram(bytes) => self.down.send(micros(now), bytes, bytes.len() + QUIC_BYTES),
            Message::Stream(bytes) => self.client.receive_stream(bytes)?,
            Message::Close(reason) => bail!("the match dropped a player: {reason}"),
        }
        Ok(())
    }

    /// Receives, lets `act` advance the client, and sends.
    pub fn exchange(&mut self, host: &mut Host, now: Duration, outbox: &mut Messages, act: impl FnOnce(&mut Client)) {
        while let Some((arrival_us, bytes)) = self.down.receive(micros(now)) {
            self.client.receive_datagram(Duration::from_micros(arrival_us as u64), &bytes);
        }
        act(&mut self.client);
        host.receive_stream(self.player, &self.client.take_stream(), outbox);
        if let Some(bytes) = self.client.take_datagram() {
            self.up.send(micros(now), bytes, bytes.len() + QUIC_BYTES);
        }
        while let Some((arrival_us, bytes)) = self.up.receive(micros(now)) {
            host.receive_datagram(self.player, &bytes, arrival_us);
        }
    }
}
