//! Bakes are logged, made once, and kept on disk, and so are large levels.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use boresight_server::content::Level;

use crate::large_levels::{terrain, tower};

fn write_obj(path: &Path, level: &Level) {
    let mut text = String::new();
    for triangle in level.triangles() {
        for corner in triangle.corners {
            writeln!(text, "v {} {} {}", corner.x, corner.y, corner.z).unwrap();
        }
        text += "f -3 -2 -1\n";
    }
    fs::write(path, text).unwrap();
}

fn command(dir: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_boresight"));
    command
        .current_dir(dir)
        .args(arguments.split(' '))
        .env("BORESIGHT_CACHE_DIR", "cache")
        .env("BORESIGHT_LOG", "info");
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn said(output: Output) -> String {
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn run(dir: &Path, arguments: &str) -> String {
    said(command(dir, arguments).output().unwrap())
}

#[test]
fn a_level_is_baked_once_however_many_ask_and_again_when_its_bake_is_damaged() {
    let dir = tempfile::tempdir().unwrap();
    let dir = dir.path();
    write_obj(&dir.join("hall.obj"), &tower(3));
    let at_once = [(); 3].map(|()| command(dir, "map bake hall.obj").spawn().unwrap());
    let logs = at_once.map(|child| said(child.wait_with_output().unwrap()));
    assert_eq!(logs.iter().filter(|log| log.contains("baking visibility")).count(), 1, "{logs:?}");
    assert_eq!(logs.iter().filter(|log| log.contains("already baked")).count(), 2, "{logs:?}");
    let served = run(dir, "serve --map hall.obj --listen 127.0.0.1:0 --duration 10ms");
    assert!(served.contains("visibility read from the cache") && !served.contains("baking"), "{served}");

    let file = logs[0].lines().next().unwrap().split_once(": ").unwrap().1;
    fs::write(dir.join(file), "half a bake").unwrap();
    assert!(run(dir, "map bake hall.obj").contains("visibility baked"));

    fs::remove_dir_all(dir.join("cache")).unwrap();
    fs::write(dir.join("cache"), "no folder").unwrap();
    assert!(run(dir, "map bake hall.obj").contains("set BORESIGHT_CACHE_DIR"));
}

#[test]
fn a_large_level_plays_the_same_from_the_cache_until_its_files_change() {
    let dir = tempfile::tempdir().unwrap();
    let dir = dir.path();
    write_obj(&dir.join("hills.obj"), &terrain(300.0, 230, 4));
    let level_file = |x: u8| format!("mesh = 'hills.obj'\nignore = ['nothing']\n[[spawn]]\nat = [{x}, 2, 0]");
    let play = || {
        let output = command(dir, "simulate --map hills.toml --bots 2 --light --duration 2s --json").output().unwrap();
        let log = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success() && log.contains("\"nothing\""), "{log}");
        (output.stdout, log.contains("level read from the cache"))
    };
    fs::write(dir.join("hills.toml"), level_file(0)).unwrap();
    let (first, was_cached) = play();
    assert!(!was_cached);
    assert_eq!(play(), (first.clone(), true));

    fs::write(dir.join("hills.toml"), level_file(1)).unwrap();
    let (moved, was_cached) = play();
    assert!(moved != first && !was_cached);
    write_obj(&dir.join("hills.obj"), &terrain(300.0, 231, 4));
    assert!(!play().1);
}
