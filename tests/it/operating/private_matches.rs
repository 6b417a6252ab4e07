//! A private match is played once.

use boresight_client::{CloseCode, Event};
use boresight_server::net::{Gate, TokenKey};

use super::guests::{Guest, TOKEN_SECRET, bearing, serve, token, wait_until};

#[test]
fn a_private_match_that_reaches_its_limit_has_one_result() {
    let server = serve("time_limit_s = 3\nphases.intermission_s = 0.2", |config| {
        config.gate = Gate::Token(TokenKey::from_secret(TOKEN_SECRET.as_bytes()).unwrap());
    });
    let knock = |name: &str, room: &str| {
        Guest::knock(server.address(), bearing(name, &token(name, |claims| claims.room = Some(room.to_owned()))))
    };

    let ada = knock("ada", "final");
    ada.is_told("the match is over");
    assert_eq!(ada.seen().connection.close_code(), Some(CloseCode::MatchOver));
    assert_eq!(ada.seen().events.iter().filter(|event| **event == Event::MatchBegan).count(), 1);
    knock("latecomer", "final").is_told("that match is over");

    // The name stays used up after its runner has gone to another match.
    wait_until("the runner is free", || server.occupancy() == (0, 0));
    let bo = knock("bo", "rematch");
    bo.until("it is welcomed", |client| client.player().is_some());
    knock("ada", "final").is_told("that match is over");
}
