//! A game's connection, and its listen server if it has one.

use boresight_bindings::{Controls, Frame, SetupError, local_address};
use boresight_client::{Buttons, Client, CloseCode, Connection, Event, Session};
use boresight_server::net::Server;
use godot::prelude::*;

use crate::convert::{angles, dictionary, point, slot, vector};
use crate::pose::BoresightPose;
use crate::settings::{Settings, tuning_without};
use crate::view::BoresightView;
use crate::{events, level, match_state};

/// The connection of a `BoresightClient`, which documents all of this. A game uses that node, and not this class.
#[derive(GodotClass)]
#[class(init)]
pub struct BoresightSession {
    /// It is dropped before the server, so that it can still say goodbye.
    session: Option<Session>,
    server: Option<Server>,
    frame: Frame,
}

fn error_text(result: Result<(), SetupError>) -> GString {
    result.err().map(|error| GString::from(&error.to_string())).unwrap_or_default()
}

impl BoresightSession {
    /// Works on the client, or gives an empty value without one.
    fn with<T: Default>(&self, work: impl FnOnce(&mut Client) -> T) -> T {
        self.session.as_ref().map(|session| session.with(|it| work(it.client_mut()))).unwrap_or_default()
    }

    fn try_join(&mut self, settings: &Settings) -> Result<(), SetupError> {
        let mut connect = settings.connect();
        if let Some(server) = &self.server {
            connect.address = local_address(server).to_string();
            connect.fingerprint = Some(server.fingerprint().to_owned());
        }
        self.session = Some(connect.connect(settings.profile()?)?);
        Ok(())
    }
}

#[godot_api]
impl BoresightSession {
    #[func]
    fn listen(&mut self, settings: VarDictionary) -> GString {
        let settings = Settings(settings);
        error_text(settings.played().listen(&settings.listen()).map(|server| self.server = Some(server)))
    }

    #[func]
    fn join(&mut self, settings: VarDictionary) -> GString {
        error_text(self.try_join(&Settings(settings)))
    }

    #[func]
    fn close(&mut self) {
        self.session = None;
        self.server = None;
        self.frame = Frame::default();
    }

    /// Plays a frame. Returns `reason` and `code` once the connection has ended, and else nothing.
    #[func]
    fn update(&mut self, turn: Vector2, movement: Vector2, buttons: i64, weapon_slot: i64) -> VarDictionary {
        let Some(session) = &self.session else { return VarDictionary::new() };
        let controls = Controls {
            turn: angles(turn),
            forward: -movement.y,
            right: movement.x,
            buttons: Buttons(buttons as u16 & Buttons::ALL.0),
            slot: weapon_slot.clamp(0, 3) as u8,
        };
        let Err(error) = self.frame.play_session(session, controls) else { return VarDictionary::new() };
        let code = session.with(|connection| connection.close_code()).unwrap_or(CloseCode::Unspecified);
        dictionary! { "reason" => error.to_string(), "code" => code.number() }
    }

    /// The arguments of the next signal to emit, or nothing.
    #[func]
    fn poll_signal(&mut self) -> VarArray {
        while let Some(event) = self.frame.poll_event() {
            if event == Event::Spawned {
                self.frame.set_look(self.frame.spawn_look());
            }
            if let Some(signal) = events::signal_of(event, &self.frame) {
                return signal;
            }
        }
        VarArray::new()
    }

    #[func]
    fn set_look(&mut self, look: Vector2) {
        self.frame.set_look(angles(look));
    }

    #[func]
    fn is_rejoining(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.with(|it| Connection::is_rejoining(it)))
    }

    #[func]
    fn get_server(&self) -> VarDictionary {
        let describe = |server: &Server| {
            dictionary! { "port" => server.address().port(), "fingerprint" => GString::from(server.fingerprint()) }
        };
        self.server.as_ref().map(describe).unwrap_or_default()
    }

    #[func]
    fn get_view(&self) -> Option<Gd<BoresightView>> {
        BoresightView::of(&self.frame)
    }

    #[func]
    fn get_players(&self) -> Array<Gd<BoresightPose>> {
        let Some(content) = &self.frame.content else { return Array::new() };
        self.frame.players.iter().map(|&(player, pose)| BoresightPose::new(player, pose, content)).collect()
    }

    #[func]
    fn get_entities(&self) -> Array<VarDictionary> {
        self.frame.entities.iter().map(level::entity).collect()
    }

    #[func]
    fn get_movers(&self) -> Array<VarDictionary> {
        level::movers(&self.frame)
    }

    #[func]
    fn get_smoke(&self) -> Array<VarDictionary> {
        level::smoke(&self.frame)
    }

    /// Those of a mover's closed shape, or for -1 those of the still level.
    #[func]
    fn get_faces(&self, mover: i64) -> PackedVector3Array {
        let Some(content) = &self.frame.content else { return PackedVector3Array::new() };
        match usize::try_from(mover) {
            Ok(index) => level::faces(content.level().movers().get(index).into_iter().flat_map(|it| it.triangles())),
            Err(_) => level::faces(content.level().triangles()),
        }
    }

    #[func]
    fn trace(&self, origin: Vector3, direction: Vector3, range_m: f32) -> VarDictionary {
        self.frame.trace(point(origin), point(direction), range_m).map(level::hit).unwrap_or_default()
    }

    #[func]
    fn get_aim_aids(&self) -> VarDictionary {
        let aids = &self.frame.aids;
        let or_null = |point: Option<_>| point.map_or(Variant::nil(), |point| vector(point).to_variant());
        dictionary! {
            "highlighted" => slot(aids.highlighted),
            "locked" => slot(aids.locked),
            "nearest_enemy" => or_null(aids.nearest_enemy.map(|(_, position)| position)),
            "lead_point" => or_null(aids.lead_point),
        }
    }

    #[func]
    fn decline_aim_assist(&self, techniques: i64) {
        self.with(|client| client.tune_assist(tuning_without(techniques as u32)));
    }

    #[func]
    fn get_status(&self) -> VarDictionary {
        self.with(match_state::status)
    }

    #[func]
    fn get_scores(&self) -> Array<VarDictionary> {
        self.with(match_state::scores)
    }

    #[func]
    fn get_variables(&self, owner: VarDictionary) -> VarDictionary {
        let owner = match_state::owner(&owner);
        owner.map(|owner| self.with(|client| match_state::variables(client, owner))).unwrap_or_default()
    }

    #[func]
    fn get_goals(&self) -> Array<VarDictionary> {
        self.with(match_state::goals)
    }

    #[func]
    fn get_menu(&self) -> Array<VarDictionary> {
        self.with(match_state::menu)
    }

    #[func]
    fn get_statistics(&self) -> VarDictionary {
        self.with(match_state::statistics)
    }

    #[func]
    fn send_message(&self, text: String) {
        self.with(|client| client.send_message(&text));
    }

    #[func]
    fn say(&self, text: String, is_for_team: bool) {
        self.with(|client| if is_for_team { client.say_to_team(&text) } else { client.say(&text) });
    }

    #[func]
    fn report(&self, player: i64, reason: String) {
        if let Ok(player) = u8::try_from(player) {
            self.with(|client| client.report(boresight_client::PlayerId(player), &reason));
        }
    }
}
