//! A game learns by a code why its connection ended.

use boresight_client::{CloseCode, Credential};

use super::guests::{Guest, with};
use super::process::Process;

#[test]
fn a_wrong_password_a_full_server_a_kick_a_ban_and_a_shutdown_each_have_their_code() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("password"), "swordfish").unwrap();
    let config = "[server]\nmatches = 1\nmax_players = 3\n[join]\npassword_file = 'password'";
    let server = Process::start(folder.path(), config, &[]);
    let saying = |name, word: &str| with(name, |profile| profile.credential = Credential::Password(word.to_owned()));
    Guest::knock(server.address, saying("guessing", "trout")).is_closed_with(CloseCode::WrongPassword);
    let [rude, cheat, fair] =
        ["rude", "cheat", "fair"].map(|name| Guest::join(server.address, saying(name, "swordfish")));
    Guest::knock(server.address, saying("late", "swordfish")).is_closed_with(CloseCode::Full);
    assert_eq!(rude.seen().connection.close_code(), None);

    server.admin("kick rude");
    rude.is_closed_with(CloseCode::Kicked);
    server.admin("ban cheat");
    cheat.is_closed_with(CloseCode::Banned);
    Guest::knock(server.address, saying("cheat", "swordfish")).is_closed_with(CloseCode::Banned);
    server.terminate();
    fair.is_closed_with(CloseCode::Shutdown);
}
