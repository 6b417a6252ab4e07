//! `boresight-play`: a small first-person client, with a local match and a practice range.
//!
//! Only `session` knows where the match runs. The rest plays and draws through the public API of `boresight-client`.

mod app;
mod arguments;
mod controls;
mod frame;
mod gfx;
mod hud;
mod interrupt;
mod scene;
mod session;
mod trace;
mod viewpoint;
mod window;

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;

use self::app::App;
use self::arguments::Arguments;
use self::session::Session;

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            _ = writeln!(io::stderr(), "error: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn run(arguments: Arguments) -> anyhow::Result<()> {
    window::check_display()?;
    interrupt::listen();
    let session = Arc::new(Session::start(&arguments)?);
    let shared = session.clone();
    let shown = window::run(arguments.view, move || App::new(shared, &arguments));
    // The replay is finished even if the window failed.
    shown.and(session.finish())
}
