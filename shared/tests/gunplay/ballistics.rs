//! Flight, bouncing and blasts.

use boresight_shared::ballistics::{Blast, Drag, DragModel, Flight, GRAVITY_MPS2, Projectile};
use boresight_shared::math::Vec3;

fn fly(projectile: &Projectile, wind_mps: Vec3, seconds: u32, hz: u32) -> Flight {
    let mut flight = Flight::launch(projectile, Vec3::ZERO, Vec3::new(2.0, 0.0, 0.0));
    for _ in 0..seconds * hz {
        flight.step(projectile, wind_mps, 1.0 / hz as f32);
    }
    flight
}

#[test]
fn without_drag_the_path_is_a_parabola_whatever_the_wind() {
    let flight = fly(&Projectile::bullet(100.0, None), Vec3::new(0.0, 0.0, 30.0), 2, 20);
    assert!(flight.position.distance(Vec3::new(200.0, -2.0 * GRAVITY_MPS2, 0.0)) < 1e-3);
}

#[test]
fn a_constant_drag_coefficient_gives_the_exact_solution() {
    // G7 stays within 0.1% of 0.11935 from Mach 0.15 to 0.6. There, 1/v grows by `per_m` each second.
    let drag = Drag { model: DragModel::G7, bc: 0.05 };
    let per_m = 1.225 * std::f32::consts::FRAC_PI_8 * 0.11935 / (703.07 * drag.bc);
    let flight = fly(&Projectile { gravity_mps2: 0.0, ..Projectile::bullet(200.0, Some(drag)) }, Vec3::ZERO, 2, 20);
    let slowing = 1.0 + per_m * 200.0 * 2.0;
    assert!((flight.velocity.x - 200.0 / slowing).abs() < 0.05);
    assert!((flight.position.x - libm::logf(slowing) / per_m).abs() < 0.1);
}

#[test]
fn a_flight_through_the_speed_of_sound_is_the_same_at_any_tick_rate() {
    let wind_mps = Vec3::new(0.0, 0.0, 5.0);
    for (model, bc, speed_mps) in [(DragModel::G7, 0.15, 940.0), (DragModel::G1, Drag::LEAST_BC, 5000.0)] {
        let bullet = Projectile::bullet(speed_mps, Some(Drag { model, bc }));
        let coarse = fly(&bullet, wind_mps, 3, 20);
        let fine = fly(&bullet, wind_mps, 3, 1000);
        assert!(fine.velocity.length() < 300.0 && fine.position.z > 1.0);
        assert!(coarse.position.distance(fine.position) < 0.05, "{coarse:?} against {fine:?}");
    }
}

#[test]
fn a_bounce_mirrors_the_velocity_and_keeps_a_share() {
    for normal in [Vec3::UP, -Vec3::UP] {
        let mut flight = Flight { position: Vec3::ZERO, velocity: Vec3::new(4.0, -6.0, 0.0) };
        flight.bounce(normal, 0.5);
        assert_eq!(flight.velocity, Vec3::new(2.0, 3.0, 0.0));
    }
}

#[test]
fn a_blast_falls_off_to_its_edge_and_ends_there() {
    let blast = Blast { radius_m: 4.0, inner_damage: 100.0, outer_damage: 20.0, push_mps: 0.0 };
    assert_eq!([0.0, 2.0, 4.0, 4.01].map(|distance_m| blast.damage_at(distance_m)), [100.0, 60.0, 20.0, 0.0]);
}
