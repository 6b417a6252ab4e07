//! Aim assist: choosing a target, and helping the aim towards it.

pub mod body;
pub mod lead;
pub mod select;
