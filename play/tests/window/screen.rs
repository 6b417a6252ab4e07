//! The program on an X server of its own, worked by real key and mouse events.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tempfile::TempDir;

pub const SIZE: [usize; 2] = [640, 360];
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Drawing in software takes a core or more, so tests take turns.
static TURN: Mutex<()> = Mutex::new(());

/// A process that ends with the test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Screen {
    game: Running,
    _server: Running,
    display: String,
    lines: Receiver<String>,
    folder: TempDir,
    _turn: MutexGuard<'static, ()>,
}

impl Screen {
    /// Starts the program, and clicks into its window once the player has spawned.
    pub fn play(flags: &[&str]) -> Self {
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let folder = tempfile::tempdir().unwrap();
        let size = format!("{}x{}", SIZE[0], SIZE[1]);
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", &format!("{size}x24"), "-fbdir"]);
        let (_server, numbers) = spawn(xvfb.arg(folder.path()).stderr(Stdio::null()));
        let display = format!(":{}", numbers.recv_timeout(PATIENCE).expect("Xvfb names its display"));
        let mut game = Command::new(env!("CARGO_BIN_EXE_boresight-play"));
        game.args(["--trace", "--no-antialiasing", "--window", &size]).args(flags);
        let (game, lines) = spawn(game.env("DISPLAY", &display).env("XDG_DATA_HOME", folder.path()));
        let screen = Self { game, _server, display, lines, folder, _turn };
        screen.wait_for("spawned");
        screen.act("mousemove 100 100 click 1");
        screen.wait_for("mouse taken");
        // The grab takes hold between two frames, so it has by the time that a further key is answered.
        screen.act("key x");
        screen.wait_for("cleared");
        screen
    }

    /// Sends events, in xdotool's words.
    pub fn act(&self, script: &str) {
        assert!(
            Command::new("xdotool").args(script.split(' ')).env("DISPLAY", &self.display).status().unwrap().success()
        );
    }

    /// Waits for a line of the program's trace that begins so, and returns the rest of it.
    pub fn wait_for(&self, start: &str) -> String {
        self.next_line(&[start])[start.len()..].trim().to_owned()
    }

    /// Says which of two beginnings comes first.
    pub fn wait_for_either<'a>(&self, one: &'a str, other: &'a str) -> &'a str {
        if self.next_line(&[one, other]).starts_with(one) { one } else { other }
    }

    fn next_line(&self, starts: &[&str]) -> String {
        let deadline = Instant::now() + PATIENCE;
        let next = || self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok();
        let found = std::iter::from_fn(next).find(|line| starts.iter().any(|start| line.starts_with(start)));
        found.unwrap_or_else(|| panic!("the program never said {starts:?}"))
    }

    /// Waits until the picture passes a check. That is given a function from a pixel to its red, green and blue.
    pub fn wait_to_show(&self, what: &str, check: impl Fn(&dyn Fn(usize, usize) -> [u8; 3]) -> bool) {
        let deadline = Instant::now() + PATIENCE;
        loop {
            // The file ends with the rows, at four bytes a pixel.
            let file = std::fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
            let pixels = &file[file.len() - SIZE[0] * SIZE[1] * 4..];
            if check(&|x, y| [2, 1, 0].map(|part| pixels[(y * SIZE[0] + x) * 4 + part])) {
                return;
            }
            assert!(Instant::now() < deadline, "the screen never showed {what}");
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    /// Quits as a player would, and checks that the program ends well.
    pub fn quit(mut self) {
        self.act("key Escape q");
        while self.lines.recv_timeout(PATIENCE).is_ok() {}
        let deadline = Instant::now() + PATIENCE;
        while self.game.0.try_wait().unwrap().is_none() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(20));
        }
        assert!(self.game.0.try_wait().unwrap().is_some_and(|status| status.success()));
    }
}

fn spawn(command: &mut Command) -> (Running, Receiver<String>) {
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let (sender, lines) = channel();
    let out = BufReader::new(child.stdout.take().unwrap());
    std::thread::spawn(move || out.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    (Running(child), lines)
}
