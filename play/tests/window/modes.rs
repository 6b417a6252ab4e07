//! A game mode, played with real keys.

use crate::screen::Screen;

/// A floor on which red starts inside the bomb site, behind a wall that keeps blue's bot away.
const MESH: &str =
    "v -20 0 -9\nv -20 0 9\nv 20 0 9\nv 20 0 -9\nf 1 2 3 4\nv 0 0 -9\nv 0 0 9\nv 0 9 9\nv 0 9 -9\nf 5 6 7 8\n";
const LEVEL: &str = "mesh = 'pen.obj'
[[spawn]]\nat = [-10, 0, 0]\nteam = 'red'
[[spawn]]\nat = [10, 0, 0]\nteam = 'blue'
[[zone]]\nname = 'site_a'\nmin = [-13, 0, -3]\nmax = [-7, 3, 3]";

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn bomb_is_played_from_chatting_and_buying_to_planting() {
    let folder = tempfile::tempdir().unwrap();
    let level = folder.path().join("pen.toml");
    std::fs::write(folder.path().join("pen.obj"), MESH).unwrap();
    std::fs::write(&level, LEVEL).unwrap();
    let replays = folder.path().join("replays");
    let [level, replays_text] = [&level, &replays].map(|path| path.to_str().unwrap());
    let screen = Screen::play(&["--mode", "bomb", "--bots", "1", "--map", level, "--replays", replays_text]);

    screen.act("key Return g g Return");
    assert_eq!(screen.wait_for("chat"), "gg");
    screen.act("key b 1");
    screen.wait_for("phase freeze");
    screen.act("key 2");
    screen.wait_for("variable armour 100");
    screen.wait_for("phase round");
    screen.act("keydown f");
    assert_eq!(screen.wait_for("announced"), "The bomb has been planted");
    screen.act("keyup f");
    screen.quit();
    crate::verified_replay(&replays);
}
