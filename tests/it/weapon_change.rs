//! Changing a weapon in a running match.

use std::time::Duration;

use boresight::simulation::Simulation;
use boresight_client::{Buttons, Client, Conditions, Profile, Weapon};
use boresight_client_sim::bot::Pilot;
use boresight_replay::{Event, Frame, Reader, Recorder};
use boresight_server::content::Sources;
use boresight_server::host::{Message, Venue};
use boresight_server::verify;

const SECOND: Duration = Duration::from_secs(1);

/// Holds the trigger down.
struct Sprayer;

impl Pilot for Sprayer {
    fn next_frame(&self) -> Option<Duration> {
        None
    }

    fn act(&mut self, client: &mut Client, now: Duration) {
        client.edit_input(now, |input| {
            input.buttons = Buttons::FIRE;
            input.look.pitch = 60.0;
        });
    }
}

fn join(simulation: &mut Simulation<Sprayer>) -> usize {
    let mut profile = Profile::new("sprayer", [simulation.participants.len() as u8; 32]);
    profile.loadout = Some("rifle".into());
    simulation.add(Sprayer, profile, Conditions::default())
}

fn rifle_of(client: &Client) -> &Weapon {
    client.content().unwrap().weapon(client.weapons()[0]).unwrap()
}

fn change(simulation: &mut Simulation<Sprayer>, weapon: &Weapon) {
    let mut sent = Vec::new();
    simulation.host.change_weapon(weapon.clone(), &mut sent).unwrap();
    for (player, message) in sent {
        let Message::Stream(bytes) = message else { panic!("{message:?}") };
        let to = simulation.participants.iter_mut().find(|participant| participant.slot == Some(player)).unwrap();
        to.client.receive_stream(&bytes).unwrap();
    }
}

#[test]
fn a_changed_weapon_is_fired_predicted_given_to_latecomers_and_verified() {
    let mut simulation = Simulation::new(&Venue::new(Sources::default().load(|_| ()).unwrap()), 1);
    let mut frames = Vec::new();
    join(&mut simulation);
    simulation.run(SECOND, |frame| frames.push(frame.clone()));

    let mut spec = rifle_of(&simulation.participants[0].client).spec().clone();
    spec.fire.time_s = 0.05;
    spec.ammo.magazine = 200;
    let faster = Weapon::new(spec.clone()).unwrap();
    change(&mut simulation, &faster);
    let latecomer = join(&mut simulation);
    simulation.run(SECOND, |frame| frames.push(frame.clone()));
    assert_eq!(rifle_of(&simulation.participants[latecomer].client), &faster);

    let before = *simulation.participants[0].client.stats();
    simulation.run(SECOND, |frame| frames.push(frame.clone()));
    let after = simulation.participants[0].client.stats();
    assert_eq!(after.shots_fired - before.shots_fired, 20);
    assert_eq!(after.corrections, before.corrections);

    let mismatch = |frames: &[Frame]| {
        let mut recorder = Recorder::new(Vec::new(), simulation.host.header()).unwrap();
        for frame in frames {
            recorder.record(frame).unwrap();
        }
        verify(&mut Reader::new(&recorder.finish().unwrap()[..]).unwrap()).unwrap().mismatch
    };
    assert_eq!(mismatch(&frames), None);
    for frame in &mut frames {
        frame.events.retain(|event| !matches!(event, Event::WeaponChanged(..)));
    }
    assert!(mismatch(&frames).is_some());

    spec.name = "stranger".into();
    let refused = simulation.host.change_weapon(Weapon::new(spec).unwrap(), &mut Vec::new());
    assert!(refused.unwrap_err().to_string().contains("no weapon \"stranger\""));
}

#[test]
fn shots_that_wait_while_their_weapon_gains_or_loses_its_ray_are_counted_once() {
    use boresight_client::Buttons;

    use crate::stage::{LASER, Script, Set, gun, link};

    let ray = gun(LASER);
    let projectile = gun(&format!("{LASER}projectile = {{ speed_mps = 300 }}"));
    assert!(ray.ray_range_m().is_some() && projectile.ray_range_m().is_none());
    for (before, after) in [(&projectile, &ray), (&ray, &projectile)] {
        let holding_fire =
            Script::new(|now, input| input.buttons = input.buttons.with(Buttons::FIRE, (0.0..2.0).contains(&now.at_s)));
        let mut stage = Set::new(10.0, before.clone(), "").cast((holding_fire, link(200)), (Script::still(), link(0)));
        stage.play(1.0).simulation.change_weapon(after.clone()).unwrap();
        stage.play(2.0);
        let stats = *stage.red().client.stats();
        assert!(stats.shots_compared > 50 && stats.left_out_unanswered == 0, "{stats:?}");
    }
}
