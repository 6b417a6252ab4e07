//! Weapons, recoil, spread and ballistics, through the interface that the server and the client use.

mod ballistics;
mod curves;
mod files;
mod firing;
mod kick;
mod properties;
mod shooter;
mod spread;
