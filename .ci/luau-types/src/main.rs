//! `luau-types DEFINITIONS SCRIPT...` checks each script in strict mode, and exits with 1 if any has an error.

use std::fs::read_to_string;
use std::process::ExitCode;

fn main() -> std::io::Result<ExitCode> {
    let mut paths = std::env::args().skip(1);
    let definitions = read_to_string(paths.next().unwrap_or_default())?;
    let mut status = ExitCode::SUCCESS;
    for path in paths {
        // The first line is a comment, so replacing it keeps the numbers of the others.
        let source = read_to_string(&path)?;
        let strict = format!("--!strict\n{}", source.split_once('\n').unwrap_or_default().1);
        for error in luaur::check_with_definitions(&strict, &definitions).err().unwrap_or_default() {
            println!("{path}: {error}");
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}
