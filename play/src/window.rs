//! Opens the window, and turns the ways in which that fails into one line each.

use std::panic::{self, AssertUnwindSafe};

use anyhow::{anyhow, ensure};
use miniquad::EventHandler;
use miniquad::conf::Conf;

use crate::arguments::ViewFlags;

/// How often the library reports each move of a grabbed mouse. X11 sends it for the device, for its master, and for
/// the grab.
pub const REPORTS_PER_MOVE: f32 = if cfg!(target_os = "linux") { 3.0 } else { 1.0 };

/// Fails early where there is plainly no display, before a server is troubled.
pub fn check_display() -> anyhow::Result<()> {
    let has_one = !cfg!(target_os = "linux") || std::env::var_os("DISPLAY").is_some_and(|name| !name.is_empty());
    ensure!(has_one, "there is no display (DISPLAY is not set); `boresight demo` plays a match without one");
    Ok(())
}

/// Runs what `make` gives until the window closes.
pub fn run<Handler: EventHandler + 'static>(
    ViewFlags { window: [width, height], fullscreen, no_antialiasing, .. }: ViewFlags,
    make: impl FnOnce() -> anyhow::Result<Handler> + 'static,
) -> anyhow::Result<()> {
    let mut conf = Conf { window_title: "Boresight".into(), high_dpi: true, fullscreen, icon: None, ..Conf::default() };
    conf.window_width = width.into();
    conf.window_height = height.into();
    conf.sample_count = if no_antialiasing { 1 } else { 4 };
    conf.platform.linux_wm_class = "boresight-play";

    // The library reports a missing display or driver by panicking, so panics are silent until the window is there.
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| ()));
    let (failure, failed) = std::sync::mpsc::channel();
    let ran = panic::catch_unwind(AssertUnwindSafe(|| {
        miniquad::start(conf, move || {
            panic::set_hook(usual_hook);
            make().map(|handler| Box::new(handler) as Box<dyn EventHandler>).unwrap_or_else(|error| {
                _ = failure.send(error);
                Box::new(Quitter)
            })
        });
    }));
    ran.map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        explain(cause.unwrap_or("an unknown cause"))
    })?;
    failed.try_recv().map_or(Ok(()), Err)
}

/// miniquad has no error type: the text of its panic is all that tells a missing display from a missing library.
fn explain(cause: &str) -> anyhow::Error {
    if cause.contains("XOpenDisplay") {
        anyhow!("there is no display at {:?}", std::env::var_os("DISPLAY").unwrap_or_default())
    } else {
        anyhow!("the window failed; it needs OpenGL 3.2 and, on Linux, libX11, libXi and libxkbcommon: {cause:?}")
    }
}

/// Takes the place of a handler that could not be made.
struct Quitter;

impl EventHandler for Quitter {
    fn update(&mut self) {
        miniquad::window::order_quit();
    }

    fn draw(&mut self) {}
}
