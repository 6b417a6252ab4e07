//! Joins a server, walks, shoots at whoever it sees, and prints what a game would draw.
//!
//! Start `boresight serve --fill 8`, and then: `cargo run --example client -- 127.0.0.1:27500`

use std::time::Duration;

use boresight_client::{Angles, Buttons, Connection, Event, Options, Profile};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let address = std::env::args().nth(1).unwrap_or("127.0.0.1:27500".into()).parse()?;
    // The key is the player's identity. A game keeps a secret one: see `Profile::with_key_file`.
    let mut connection = Connection::open(address, Profile::new("example", [7; 32]), &Options::default())?;

    for frame in 0..600 {
        let now = connection.receive()?;
        let client = connection.client_mut();
        client.advance(now);

        // A game reads its mouse and keys here. A shot is judged against the poses that are shown now.
        if let Some(camera) = client.camera() {
            let enemy = client.players().find(|(_, pose)| pose.is_enemy_of(client.team()));
            client.edit_input(now, |input| {
                input.look = match enemy {
                    Some((_, pose)) => Angles::towards(pose.chest() - camera.eye),
                    None => Angles::new(input.look.yaw + 0.5, 0.0),
                };
                input.forward = 1.0;
                input.buttons = Buttons::NONE.with(Buttons::FIRE, frame % 60 < 20);
            });
        }
        connection.send();

        let client = connection.client_mut();
        while let Some(event) = client.poll_event() {
            match event {
                Event::Fired(shot) => println!("tracer from {:.1?} along {:.1?}", shot.origin, shot.aim),
                Event::Dealt { victim, part, damage, .. } => println!("hit marker: {victim:?}, {part:?}, {damage}"),
                Event::Killed { victim, .. } => println!("kill feed: {victim:?}"),
                _ => {}
            }
        }
        if let Some(camera) = client.camera().filter(|_| frame % 60 == 0) {
            println!("camera at {:.1?}: health {}, rounds {}", camera.eye, camera.health, camera.rounds);
            for (player, pose) in client.players() {
                println!("  {player:?} at {:.1?}", pose.feet);
            }
        }
        std::thread::sleep(Duration::from_millis(8));
    }
    println!("the server fired {} shots", connection.client().stats().shots_fired);
    Ok(())
}
