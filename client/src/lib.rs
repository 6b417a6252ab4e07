//! The Boresight client: clock, prediction and interpolation.
