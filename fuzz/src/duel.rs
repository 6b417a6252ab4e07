//! A live host with two clients who fight, over a link without delay.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use boresight_client::{Angles, Bullet, Buttons, Client, Device, Event, PlayerId, Profile, Vec3};
use boresight_replay::Frame;
use boresight_server::content::{Content, LevelBuilder, Rules, Surface};
use boresight_server::host::{Host, Message, Setup, Venue};
use boresight_shared::time::Tick;
use boresight_shared::weapon::{Weapon, builtin_text};

use super::sparring::Sparring;

/// Just before the 16 bits of a tick on the wire wrap.
const START: Tick = Tick(65_500);
const WEAPONS: [&str; 4] = ["rifle", "marksman", "shotgun", "grenade"];

static VENUE: LazyLock<Venue> = LazyLock::new(|| {
    let mut level = LevelBuilder::new("yard");
    level.block(Vec3::new(-6.0, -1.0, -6.0), Vec3::new(6.0, 0.0, 6.0), Surface::Solid);
    level.block(Vec3::new(1.0, 0.0, -1.0), Vec3::new(3.0, 2.5, 1.0), Surface::Solid);
    level.spawn(Vec3::new(0.0, 0.0, -3.0), None).spawn(Vec3::new(0.0, 0.0, 3.0), None);
    let rules = format!(
        "tick_rate = 32\nhealth = 40\nassist.controller = {{ magnetism = true, target_lock = true, prediction = true, visual_aids = true }}\n[[loadout]]\nname = 'all'\nweapons = {WEAPONS:?}"
    );
    let weapons = WEAPONS.map(|name| Weapon::from_toml(builtin_text(name).unwrap()).unwrap()).into();
    let content = Content::new(Rules::from_toml(&rules).unwrap(), weapons, Arc::new(level.build().unwrap())).unwrap();
    Venue::with_mode(content, "sparring", || Box::new(Sparring))
});

/// The traffic of the first client.
#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    DatagramUp,
    DatagramDown,
    StreamUp,
    StreamDown,
}

pub struct Player {
    pub client: Client,
    pub slot: PlayerId,
    /// Whether either end has given up.
    pub is_gone: bool,
}

pub struct Duel {
    pub host: Host,
    /// The one whose traffic is meddled with, and an honest bystander.
    pub players: [Player; 2],
    pub sent: Vec<(PlayerId, Message)>,
    pub frames: Vec<Frame>,
    /// How far the first client's clock has jumped ahead.
    pub skew: Duration,
}

impl Duel {
    /// Both have been welcomed, and have yet to read that.
    pub fn new() -> Self {
        let mut setup = Setup::new([1; 32], [2; 32]);
        setup.start_tick = START;
        setup.max_players = 4;
        let mut host = Host::new(&VENUE, &setup);
        let mut sent = Vec::new();
        let players =
            [("meddler", 1, Device::Controller), ("bystander", 2, Device::Mouse)].map(|(name, key, device)| {
                let mut profile = Profile::new(name, [key; 32]);
                profile.device = device;
                let mut client = Client::new(profile);
                let slot = host.connect(&client.take_stream(), &mut sent).unwrap().unwrap();
                Player { client, slot, is_gone: false }
            });
        Self { host, players, sent, frames: Vec::new(), skew: Duration::ZERO }
    }

    /// The time on a client's clock.
    pub fn now(&self, player: usize) -> Duration {
        Duration::from_micros(self.host.next_step_us() as u64) + if player == 0 { self.skew } else { Duration::ZERO }
    }

    /// Plays one tick, in which `keys` say what both do, and `meddle` has each packet of the first client.
    pub fn step(&mut self, keys: u8, mut meddle: impl FnMut(Channel, &mut Vec<u8>)) {
        let sent = std::mem::take(&mut self.sent);
        for index in 0..2 {
            let now = self.now(index);
            let arrival_us = self.host.next_step_us() - 1000;
            let Player { client, slot, is_gone: is_gone @ false } = &mut self.players[index] else { continue };
            let mut carry = |channel, bytes: &[u8]| {
                let mut bytes = bytes.to_vec();
                if index == 0 {
                    meddle(channel, &mut bytes);
                }
                bytes
            };
            for (_, message) in sent.iter().filter(|(to, _)| to == slot) {
                match message {
                    Message::Datagram(bytes) => client.receive_datagram(now, &carry(Channel::DatagramDown, bytes)),
                    Message::Stream(bytes) => {
                        *is_gone = *is_gone || client.receive_stream(&carry(Channel::StreamDown, bytes)).is_err()
                    }
                    _ => *is_gone = true,
                }
            }
            play(client, now, keys);
            let stream = client.take_stream();
            if !stream.is_empty() {
                self.host.receive_stream(*slot, &carry(Channel::StreamUp, &stream), &mut self.sent);
            }
            if let Some(datagram) = client.take_datagram() {
                self.host.receive_datagram(*slot, &carry(Channel::DatagramUp, datagram), arrival_us);
            }
        }
        self.frames.push(self.host.step(&mut self.sent).clone());
    }
}

/// Does with a client all that a game would in one frame.
pub fn play(client: &mut Client, now: Duration, keys: u8) {
    client.advance(now);
    let target = client.players().next().map(|(_, pose)| pose.chest());
    let look = client.camera().zip(target).map(|(camera, target)| Angles::towards(target - camera.eye));
    client.edit_input(now, |input| {
        input.look = look.unwrap_or(input.look);
        input.buttons = Buttons::NONE
            .with(Buttons::FIRE, keys & 1 == 0)
            .with(Buttons::AIM, keys & 2 != 0)
            .with(Buttons::JUMP, keys & 4 != 0)
            .with(Buttons::CROUCH | Buttons::RELOAD | Buttons::USE, keys & 8 != 0);
        input.right = [0.0, 1.0, -1.0, 0.3][usize::from(keys >> 4 & 3)];
        input.slot = keys >> 6;
    });
    if keys % 16 == 6 {
        client.send_message("swap");
        client.say("gg");
    }
    while let Some(event) = client.poll_event() {
        if let (Event::Missile { weapon, position, velocity, .. }, Some(content)) = (event, client.content())
            && let Some(mut bullet) = Bullet::under_way(content, weapon, position, velocity)
        {
            bullet.advance(Duration::from_millis(100), &client.players().collect::<Vec<_>>());
        }
    }
    _ = (client.delays(), client.next_tick(), client.time_left(), client.assist_aids());
    _ = (client.entities().count(), client.use_target(), client.use_progress());
}
