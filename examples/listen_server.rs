//! Steps a match inside this program, as a listen server would, and records it. There is no socket and no thread.
//!
//! `cargo run --example listen_server -- duel.replay`, and then `boresight replay verify duel.replay`

use std::collections::BTreeMap;
use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use boresight_client::{Angles, Buttons, Client, Profile, Vec3};
use boresight_replay::{Event, Recorder};
use boresight_server::content::{Content, LevelBuilder, Rules, Surface};
use boresight_server::host::{Host, Message, Setup, Venue};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A game hands over its own collision mesh, with `triangle`. `Sources` reads all of this from files instead.
    let mut level = LevelBuilder::new("yard");
    level.block(Vec3::new(-20.0, -1.0, -20.0), Vec3::new(20.0, 0.0, 20.0), Surface::Solid);
    level.spawn(Vec3::new(-6.0, 0.0, 0.0), None).spawn(Vec3::new(6.0, 0.0, 0.0), None);
    let rules = Rules::from_toml("score_limit = 3\ntime_limit_s = 60")?;
    let venue = Venue::new(Content::with_builtin_weapons(rules, Arc::new(level.build()?))?);

    // Fixed keys play the same match every time. In real play, both are random.
    let mut host = Host::new(&venue, &Setup::new([1; 32], [2; 32]));
    let path = std::env::args().nth(1).unwrap_or("duel.replay".into());
    let mut recorder = Recorder::new(File::create(&path)?, host.header())?;

    let mut clients = BTreeMap::new();
    let mut outbox = Vec::new();
    for (name, key) in [("host", [3; 32]), ("guest", [4; 32])] {
        let mut profile = Profile::new(name, key);
        profile.loadout = Some("rifle".into());
        let mut client = Client::new(profile);
        let player = host.connect(&client.take_stream(), &mut outbox)?.ok_or("the hello is not whole")?;
        clients.insert(player, client);
    }

    // The time is the program's to give. This one does not wait for it, so the match is over at once.
    while !host.is_over() {
        let now_us = host.next_step_us();
        let now = Duration::from_micros(now_us as u64);

        // A remote player's bytes would go through the game's own transport here, and below.
        for (&player, client) in &mut clients {
            play(client, now);
            host.receive_stream(player, &client.take_stream(), &mut outbox);
            if let Some(bytes) = client.take_datagram() {
                host.receive_datagram(player, bytes, now_us);
            }
        }

        let frame = host.step(&mut outbox);
        recorder.record(frame)?;
        for event in &frame.events {
            if let Event::Kill(kill) = event {
                println!("{:5.2} s: {:?} dies", now.as_secs_f32(), kill.victim);
            }
        }

        for (player, message) in outbox.drain(..) {
            let Some(client) = clients.get_mut(&player) else { continue };
            match message {
                Message::Datagram(bytes) => client.receive_datagram(now, &bytes),
                Message::Stream(bytes) => client.receive_stream(&bytes)?,
                Message::Close(reason) => return Err(reason.into()),
            }
        }
    }

    recorder.finish()?;
    for score in &host.scores() {
        println!("{}: {} kills", score.name, score.kills);
    }
    println!("the replay is {path}");
    Ok(())
}

/// Shoots at whoever is shown.
fn play(client: &mut Client, now: Duration) {
    client.advance(now);
    let aim = client.camera().zip(client.players().next()).map(|(camera, (_, pose))| pose.chest() - camera.eye);
    client.edit_input(now, |input| {
        input.look = aim.map_or(input.look, Angles::towards);
        input.buttons = Buttons::AIM.with(Buttons::FIRE, aim.is_some());
    });
}
