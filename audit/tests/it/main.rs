//! The checks on aim traces, from the outside.

mod reading;
mod real_traces;
