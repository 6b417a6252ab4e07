//! The world as it is drawn: the level, the players, what flies, and the gun in hand.

mod effects;
mod entities;
mod fixtures;
mod gun;
pub mod players;
mod range_marks;

use std::time::Duration;

use boresight_client::{Level, Surface, Triangle};

use self::effects::Effects;
use crate::frame::Frame;
use crate::gfx::{Colour, Lens, Mesh, View};
use crate::trace::Trace;

const FLOOR: Colour = Colour::hex(0x8f959b);
const WALL: Colour = Colour::hex(0xf0e4cc);
const THIN: Colour = Colour::hex(0xc48f52);
const GLASS: Colour = Colour::hex(0x8fd0f0).faded(0.2);

pub struct Scene {
    effects: Effects,
    is_range: bool,
}

impl Scene {
    pub fn new(is_range: bool, trace: Trace) -> Self {
        Self { effects: Effects::new(trace), is_range }
    }

    pub fn clear_holes(&mut self) {
        self.effects.clear_holes();
    }

    /// Moves the effects on by `elapsed`, and returns the world and, over it, the gun.
    pub fn views(&mut self, frame: &Frame, lens: &Lens, elapsed: Duration) -> Vec<View> {
        self.effects.advance(frame, gun::muzzle(frame, lens), elapsed);
        let mut mesh = Mesh::default();
        for (_, pose) in frame.others.iter().filter(|&other| Some(other) != frame.followed_mate()) {
            players::draw(&mut mesh, &frame.content, pose, players::colour(pose.team));
        }
        entities::draw(&mut mesh, frame);
        fixtures::draw_movers(&mut mesh, frame.level.view());
        fixtures::draw_smoke(&mut mesh, frame.level.view(), lens);
        if self.is_range {
            range_marks::draw(&mut mesh, lens);
        }
        for (_, pose) in &frame.others {
            players::draw_shadow(&mut mesh, frame.level.view(), pose);
        }
        self.effects.draw(&mut mesh, frame, lens);
        let gun = gun::mesh(frame, lens, self.effects.last_own_shot());
        vec![View { lens: *lens, has_level: true, mesh }, View { lens: *lens, has_level: false, mesh: gun }]
    }
}

/// What stops sight, and the glass.
pub fn level_meshes(level: &Level) -> [Mesh; 2] {
    let mut walls = Mesh::default();
    let mut glass = Mesh::default();
    for triangle @ Triangle { corners, surface, .. } in level.triangles() {
        match surface {
            Surface::Thin => walls.triangle(corners, THIN),
            _ if surface.stops_sight() => walls.triangle(corners, WALL.mixed(FLOOR, triangle.normal().y.abs())),
            _ if surface.meets_bullets() => glass.triangle(corners, GLASS),
            _ => {}
        }
    }
    for ladder in level.ladders() {
        fixtures::draw_ladder(&mut walls, ladder);
    }
    for pad in level.pads() {
        fixtures::draw_pad(&mut walls, pad);
    }
    [walls, glass]
}
