//! One simulated client, with its own clock and its link.

use std::collections::VecDeque;
use std::time::Duration;

use boresight_client::{Client, Conditions, Error, Profile};
use boresight_client_sim::bot::Pilot;
use boresight_replay::PlayerId;
use boresight_shared::protocol::messages::{Hello, HelloError, JoinGrant};
use boresight_shared::rng::Seed;
use boresight_shared::time::micros;
use boresight_transport::link::Conditioner;

/// What QUIC adds to a datagram, with the acknowledgement that it carries along.
const QUIC_BYTES: usize = 35;
/// How often a client looks at its link while no tick sets the pace.
const IDLE_US: i64 = 4_000;

/// One simulated client.
#[derive(Debug)]
pub struct Participant<P> {
    /// The client.
    pub client: Client,
    /// What plays through it.
    pub pilot: P,
    /// Its slot, while it holds one.
    pub slot: Option<PlayerId>,
    /// What the game's backend grants it. Set it before the first step.
    pub grant: Option<JoinGrant>,
    /// Why the server or the client gave up, if one did.
    pub error: Option<String>,
    /// The link towards the server.
    pub up: Conditioner,
    /// The link from the server.
    pub down: Conditioner,
    /// How fast its clock runs; 1 is true. Set it before the first step.
    pub clock_speed: f64,
    /// The client does nothing before this time in the simulation's time.
    pub frozen_until_us: i64,
    /// Whether it also wakes when a tick ends, to send at once. A simple game wakes only to draw.
    pub wakes_between_frames: bool,
    /// The UDP payload that it would have received.
    pub bytes_received: u64,
    pub(super) is_gone: bool,
    /// Streams are delayed, and lose nothing.
    streams: [VecDeque<(i64, Vec<u8>)>; 2],
    joined_us: i64,
    wake_us: i64,
}

impl<P: Pilot> Participant<P> {
    pub(super) fn new(pilot: P, profile: Profile, link: Conditions, seed: &Seed, now_us: i64) -> Self {
        Self {
            client: Client::new(profile),
            pilot,
            slot: None,
            grant: None,
            error: None,
            up: Conditioner::new(link, &seed.derive(0)),
            down: Conditioner::new(link, &seed.derive(1)),
            clock_speed: 1.0,
            frozen_until_us: now_us,
            wakes_between_frames: true,
            bytes_received: 0,
            is_gone: false,
            streams: Default::default(),
            joined_us: now_us,
            wake_us: now_us,
        }
    }

    /// Changes both directions of its link.
    pub fn set_link(&mut self, link: Conditions) {
        self.up.conditions = link;
        self.down.conditions = link;
    }

    /// What its own clock reads at a time in the simulation's time.
    pub fn local(&self, time_us: i64) -> Duration {
        Duration::from_micros(((time_us - self.joined_us) as f64 * self.clock_speed) as u64)
    }

    pub(super) fn play_until(&mut self, end_us: i64) {
        while !self.is_gone && self.wake_us.max(self.frozen_until_us) <= end_us {
            let now_us = self.wake_us.max(self.frozen_until_us);
            if let Err(error) = self.wake(now_us) {
                self.error = Some(error.to_string());
                self.is_gone = true;
            }
            let in_simulation_time =
                |local: Duration| self.joined_us + (micros(local) as f64 / self.clock_speed).ceil() as i64;
            let tick_us = self.client.next_tick().map_or(now_us + IDLE_US, in_simulation_time);
            let wake_us = match self.pilot.next_frame().map(in_simulation_time) {
                Some(frame_us) if frame_us < tick_us || !self.wakes_between_frames => frame_us,
                _ => tick_us,
            };
            self.wake_us = wake_us.max(now_us + 1);
        }
    }

    /// The snapshots on their way. The stream stays unread, since a client takes none after it has told of the end.
    pub(super) fn receive_last_snapshots(&mut self) {
        if !self.is_gone {
            self.receive_datagrams(i64::MAX);
        }
    }

    fn receive_datagrams(&mut self, now_us: i64) {
        while let Some((arrival_us, datagram)) = self.down.receive(now_us) {
            self.bytes_received += (datagram.len() + QUIC_BYTES) as u64;
            self.client.receive_datagram(self.local(arrival_us), &datagram);
        }
    }

    fn wake(&mut self, now_us: i64) -> Result<(), Error> {
        while let Some((_, bytes)) = self.streams[1].pop_front_if(|(at_us, _)| *at_us <= now_us) {
            self.bytes_received += bytes.len() as u64;
            self.client.receive_stream(&bytes)?;
        }
        self.receive_datagrams(now_us);
        let now = self.local(now_us);
        self.pilot.act(&mut self.client, now);
        let stream = self.client.take_stream();
        if !stream.is_empty() {
            self.streams[0].push_back((now_us + micros(self.up.conditions.rtt) / 2, stream));
        }
        if let Some(datagram) = self.client.take_datagram() {
            self.up.send(now_us, datagram, datagram.len() + QUIC_BYTES);
        }
        Ok(())
    }

    /// Its hello, once that has reached the server. It is all that a client says before it is welcomed.
    pub(super) fn hello(&mut self, now_us: i64) -> Option<Result<Hello, HelloError>> {
        let bytes = (self.slot.is_none() && !self.is_gone).then(|| self.stream_up(now_us))?;
        Some(Hello::read(bytes.get(4..)?).map(|hello| Hello { grant: self.grant.clone(), ..hello }))
    }

    pub(super) fn stream_up(&mut self, now_us: i64) -> Vec<u8> {
        std::iter::from_fn(|| self.streams[0].pop_front_if(|(at_us, _)| *at_us <= now_us))
            .flat_map(|(_, bytes)| bytes)
            .collect()
    }

    pub(super) fn send_datagram_down(&mut self, now_us: i64, bytes: &[u8]) {
        self.down.send(now_us, bytes, bytes.len() + QUIC_BYTES);
    }

    pub(super) fn send_stream_down(&mut self, now_us: i64, bytes: &[u8]) {
        self.streams[1].push_back((now_us + micros(self.down.conditions.rtt) / 2, bytes.to_vec()));
    }

    pub(super) fn close(&mut self, reason: &str) {
        self.slot = None;
        self.is_gone = true;
        self.error = Some(Error::Closed(reason.to_owned()).to_string());
    }
}
