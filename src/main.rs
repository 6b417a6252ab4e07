//! The `boresight` command.

fn main() {}
