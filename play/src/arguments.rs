//! The command line.

use std::path::PathBuf;

use boresight::flags::{LinkFlags, MatchFlags};
use clap::{Args, Parser};

/// Plays Boresight in first person: against bots, on a practice range, or on a server.
///
/// In the window, F1 lists the keys.
#[derive(Debug, Parser)]
#[command(version)]
pub struct Arguments {
    /// The server to join, as a host name or an address, with or without a port [default: a local match]
    #[arg(value_name = "ADDR", conflicts_with_all = ["MatchFlags", "LocalFlags"])]
    pub address: Option<String>,
    /// The name that others see
    #[arg(long, default_value = "player")]
    pub name: String,
    /// A weapon or a loadout, by name. A local match takes up to four, and files too, which apply when saved
    #[arg(long, value_name = "WEAPON")]
    pub weapon: Vec<String>,
    /// Print what happens, a line each, for tests
    #[arg(long, hide = true)]
    pub trace: bool,
    #[command(flatten)]
    pub view: ViewFlags,
    #[command(flatten)]
    pub local: LocalFlags,
    #[command(flatten)]
    pub content: MatchFlags,
    #[command(flatten)]
    pub join: JoinFlags,
    #[command(flatten)]
    pub link: LinkFlags,
}

#[derive(Args, Clone, Copy, Debug)]
#[command(next_help_heading = "Mouse and window")]
pub struct ViewFlags {
    /// One count of the mouse turns the view by 0.022 degrees times this
    #[arg(long, value_name = "X", default_value_t = 2.0, value_parser = within(0.01, 100.0))]
    pub sensitivity: f32,
    /// Look down when the mouse moves forward
    #[arg(long)]
    pub invert_mouse: bool,
    /// The vertical field of view
    #[arg(long, value_name = "DEG", default_value_t = 70.0, value_parser = within(10.0, 120.0))]
    pub fov: f32,
    /// The size of the window
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub window: [u16; 2],
    /// Fill the screen
    #[arg(long)]
    pub fullscreen: bool,
    /// Leave edges jagged, which is faster without a graphics card
    #[arg(long)]
    pub no_antialiasing: bool,
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Local match")]
pub struct LocalFlags {
    /// The practice range: a wall for sprays, and targets at marked distances
    #[arg(long, conflicts_with_all = ["map", "mode", "bots", "skill"])]
    pub range: bool,
    /// How many bots
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(0..=127))]
    pub bots: u32,
    /// How well they aim, from 0 to 1
    #[arg(long, value_name = "X", default_value_t = 0.1, value_parser = within(0.0, 1.0))]
    pub skill: f32,
    /// Grant the player every kind of aim assist; F2 to F8 switch each off and on
    #[arg(long)]
    pub assist: bool,
    /// Record each match in this folder
    #[arg(long, value_name = "DIR")]
    pub replays: Option<PathBuf>,
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Joining")]
pub struct JoinFlags {
    /// The SHA-256 of the server's certificate, which it prints when it starts
    #[arg(long, value_name = "HEX", requires = "address", conflicts_with_all = ["ca", "server_name"])]
    pub fingerprint: Option<String>,
    /// Trust the authorities in this PEM file [default: the system's, unless the server is on loopback]
    #[arg(long, value_name = "FILE", requires = "address")]
    pub ca: Option<PathBuf>,
    /// The name on the server's certificate [default: the host in ADDR]
    #[arg(long, value_name = "NAME", requires = "address")]
    pub server_name: Option<String>,
    /// The server's password
    #[arg(long, env = "BORESIGHT_PASSWORD", hide_env_values = true)]
    pub password: Option<String>,
    /// A token from the game's backend. It takes the place of a password
    #[arg(long, value_name = "JWT", env = "BORESIGHT_TOKEN", hide_env_values = true)]
    pub token: Option<String>,
    /// The match to join, counted from 1 [default: the server chooses]
    #[arg(long = "match", value_name = "N", requires = "address")]
    pub room: Option<String>,
    /// Watch, from a camera that flies
    #[arg(long, requires = "address")]
    pub spectate: bool,
    /// The file that keeps the player's identity; it is made if missing [default: in the user's data folder]
    #[arg(long, value_name = "FILE", requires = "address")]
    pub key: Option<PathBuf>,
}

fn within(least: f32, most: f32) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| (least..=most).contains(number));
        number.ok_or_else(|| format!("write a number from {least} to {most}"))
    }
}

fn size(text: &str) -> Result<[u16; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|px| (160..=16_384).contains(px));
    let size = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or_else(|| "write it like 1280x720, with 160 to 16384 pixels each way".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Arguments, clap::Error> {
        Arguments::try_parse_from(["boresight-play"].into_iter().chain(line.split_whitespace()))
    }

    #[test]
    fn flags_that_would_have_no_effect_are_refused() {
        for line in ["", "--range --rtt 150ms --loss 5%", "localhost --weapon rifle --rtt 150ms --spectate"] {
            assert!(parse(line).is_ok(), "{line}");
        }
        for line in ["localhost --range", "localhost --map a.glb", "--range --bots 3", "--spectate", "--fov nan"] {
            assert!(parse(line).is_err(), "{line}");
        }
    }
}
