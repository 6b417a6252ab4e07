//! Workers share nothing that one could hold while another waits.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use boresight_server::content::Content;
use boresight_server::host::Venue;
use boresight_server::mode::{Game, GameEvent, GameMode, ModeError};

use super::guests::{Guest, serve, venue, wait_until, with};

#[derive(Debug, Default)]
struct Brake {
    is_pulled: AtomicBool,
    is_holding: AtomicBool,
}

/// Stops its worker in the middle of a tick while the brake is pulled, if its match has a single player.
#[derive(Debug)]
struct Braked(Arc<Brake>);

impl GameMode for Braked {
    fn on_event(&mut self, _game: &mut Game, _event: &GameEvent) -> Result<(), ModeError> {
        Ok(())
    }

    fn on_tick(&mut self, game: &mut Game) -> Result<(), ModeError> {
        if game.players().count() == 1 && self.0.is_pulled.load(Ordering::SeqCst) {
            self.0.is_holding.store(true, Ordering::SeqCst);
            wait_until("the brake is let go", || !self.0.is_pulled.load(Ordering::SeqCst));
            self.0.is_holding.store(false, Ordering::SeqCst);
        }
        Ok(())
    }
}

#[test]
fn a_worker_that_stands_still_holds_up_no_match_of_another() {
    let brake = Arc::new(Brake::default());
    let for_modes = brake.clone();
    let content = Content::clone(venue("").content());
    let server = serve("", |config| {
        config.venue = Venue::with_mode(content, "braked", move || Box::new(Braked(for_modes.clone())));
        config.matches = 2;
        config.workers = 2;
    });
    let knock = |name, room: &str| Guest::knock(server.address(), with(name, |it| it.room = Some(room.into())));
    let [stopped, first, second] = [knock("a", "1"), knock("b", "2"), knock("c", "2")];
    first.until("its match has two players", |client| client.scores().len() == 2);
    stopped.until("its match has a player", |client| client.scores().len() == 1);

    brake.is_pulled.store(true, Ordering::SeqCst);
    wait_until("a worker stands still", || brake.is_holding.load(Ordering::SeqCst));
    // Joining takes packets both ways, through the lobby and the other worker.
    let newcomer = knock("d", "2");
    second.until("the newcomer plays", |client| client.scores().len() == 3);
    newcomer.plays_on();
    assert!(brake.is_holding.load(Ordering::SeqCst));
    assert_eq!(server.stats().matches_failed.get(), 0);

    brake.is_pulled.store(false, Ordering::SeqCst);
    stopped.plays_on();
}
