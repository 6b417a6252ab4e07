//! Tests of the `boresight` command and of whole matches, as one binary.

mod weapon_change;
mod weapon_import;
mod weapon_workbench;
