//! Notices when players enter zones, touch entities and press buttons, so that a mode need not look in every tick.

use boresight_shared::command::Buttons;
use boresight_shared::game::{ShownEntity, use_target};
use boresight_shared::ids::{PlayerId, PlayerSet};
use boresight_shared::level::Zone;
use boresight_shared::math::Vec3;
use boresight_shared::movement::Body;

use super::player::Hold;
use super::{GameEvent, World};

/// A zone holds a player if it holds the point this far above the feet. So it may begin exactly at the floor.
const ANKLE_M: f32 = 0.1;

impl World {
    /// The living players in a zone.
    pub fn players_in(&self, zone: &Zone) -> PlayerSet {
        self.living_where(|body| {
            let ankle = body.feet + Vec3::UP * ANKLE_M;
            ankle.max(zone.min).min(zone.max) == ankle
        })
    }

    /// The living players who touch an entity.
    pub fn players_touching(&self, shown: &ShownEntity) -> PlayerSet {
        let centre = shown.centre();
        self.living_where(|body| {
            let on_axis = Vec3 { y: centre.y.clamp(body.feet.y, body.feet.y + body.height()), ..body.feet };
            on_axis.distance(centre) <= shown.entity.radius_m + self.content.rules().movement.radius_m
        })
    }

    /// Ends a player's hold of USE, without telling the mode.
    pub fn cancel_use(&mut self, id: PlayerId) {
        if let Some(player) = self.player_mut(id) {
            player.hold = None;
        }
    }

    pub(super) fn check_triggers(&mut self) {
        for zone in 0..self.zone_members.len() {
            self.set_zone_members(zone, self.players_in(&self.content.level().zones()[zone]));
        }
        self.check_touches();
        for id in self.players().map(|player| player.entrant.player).collect::<PlayerSet>().iter() {
            self.follow_hold(id);
            self.check_buttons(id);
        }
    }

    /// Ends all that a player's body takes part in.
    pub(super) fn release_body(&mut self, id: PlayerId) {
        self.stop_hold(id);
        self.drop_carried(id);
        for zone in 0..self.zone_members.len() {
            let mut members = self.zone_members[zone];
            members.remove(id);
            self.set_zone_members(zone, members);
        }
        for touching in self.touching.values_mut() {
            touching.remove(id);
        }
    }

    fn living_where(&self, is_meant: impl Fn(&Body) -> bool) -> PlayerSet {
        let meant = self.players().filter(|player| player.life.as_ref().is_some_and(|life| is_meant(&life.state.body)));
        meant.map(|player| player.entrant.player).collect()
    }

    fn set_zone_members(&mut self, zone: usize, members: PlayerSet) {
        let before = std::mem::replace(&mut self.zone_members[zone], members);
        for player in PlayerSet(before.0 & !members.0).iter() {
            self.tell(GameEvent::ExitedZone(player, zone));
        }
        for player in PlayerSet(members.0 & !before.0).iter() {
            self.tell(GameEvent::EnteredZone(player, zone));
        }
    }

    fn check_touches(&mut self) {
        let lying = self.entities.shown(self.tick().end(), |_| None);
        let touches: Vec<_> = lying.map(|shown| (shown.id, self.players_touching(&shown))).collect();
        for (entity, touching) in touches {
            let before = self.touching.insert(entity, touching).unwrap_or_default();
            for player in PlayerSet(touching.0 & !before.0).iter() {
                self.tell(GameEvent::Touched(player, entity));
            }
        }
    }

    fn check_buttons(&mut self, id: PlayerId) {
        let Some(player) = self.player_mut(id) else { return };
        let now = player.command.buttons;
        let before = std::mem::replace(&mut player.last_buttons, now);
        for (index, button) in Buttons::SPARE.into_iter().enumerate() {
            match (before.has(button), now.has(button)) {
                (false, true) => self.tell(GameEvent::Pressed(id, index)),
                (true, false) => self.tell(GameEvent::Released(id, index)),
                _ => {}
            }
        }
        if now.has(Buttons::USE) && !before.has(Buttons::USE) {
            self.begin_hold(id);
        }
    }

    /// Judges a press of USE against the entities that the player was shown.
    fn begin_hold(&mut self, id: PlayerId) {
        let tick = self.tick();
        let Some(player) = self.player(id) else { return };
        let Some(state) = player.life.as_ref().map(|life| &life.state) else { return };
        let view = self.rewind_time(tick.end(), player.command.view);
        let shown = self.entities.shown(view.moment(), |carrier| self.feet_of(carrier));
        let ray = [state.body.eye(), state.facing(state.look).angles().direction()];
        let target = use_target(self.level.at(view.moment()), id, ray, shown).map(|shown| shown.id);
        // Somebody else may have taken it since.
        let hold = target.and_then(|entity| {
            let current = self.entities.get(entity).filter(|it| it.carrier().is_none_or(|carrier| carrier == id))?;
            Some(Hold { entity, since: tick, until: tick + self.content.rules().tick_rate.ticks_in(current.use_s?) })
        });
        if let Some(player) = self.player_mut(id) {
            player.hold = hold;
        }
        self.tell(GameEvent::UseBegan(id, hold.map(|hold| hold.entity)));
    }

    /// A hold ends a tick after its press at the soonest, so the mode always gets to refuse it.
    fn follow_hold(&mut self, id: PlayerId) {
        let Some(player) = self.player(id) else { return };
        let Some((hold, life)) = player.hold.zip(player.life.as_ref()) else { return };
        let usable = self.entity(hold.entity).filter(|shown| shown.entity.use_s.is_some());
        let is_kept = usable.is_some_and(|shown| match shown.entity.carrier() {
            Some(carrier) => carrier == id,
            None => hold.since == hold.until || self.was_within_reach(id, &shown, life.state.body.eye()),
        });
        if is_kept && self.tick() >= hold.until {
            self.cancel_use(id);
            self.tell(GameEvent::Used(id, hold.entity));
        } else if !is_kept || !player.command.buttons.has(Buttons::USE) {
            self.stop_hold(id);
        }
    }

    /// Whether an entity is within reach where the player is shown it.
    fn was_within_reach(&self, id: PlayerId, current: &ShownEntity, eye: Vec3) -> bool {
        let view = self.player(id).map(|player| self.rewind_time(self.tick().end(), player.command.view));
        let shown = view.and_then(|view| self.entities.shown(view.moment(), |_| None).find(|it| it.id == current.id));
        shown.unwrap_or(*current).is_within_reach(eye)
    }

    fn stop_hold(&mut self, id: PlayerId) {
        if let Some(hold) = self.player_mut(id).and_then(|player| player.hold.take()) {
            self.tell(GameEvent::UseStopped(id, hold.entity));
        }
    }
}
