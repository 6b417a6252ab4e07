//! Cheat checks on Boresight replays and aim traces.
