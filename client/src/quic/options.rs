//! How to connect.

use std::net::SocketAddr;

use boresight_transport::link::Conditions;

use super::trust::Trust;

/// How to connect.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// How the server is known.
    pub trust: Trust,
    /// A bad network to put between the client and its socket, for tests.
    pub link: Conditions,
    /// More addresses of the same server, such as the others that its name has. Up to 15 are tried.
    ///
    /// Each is tried 250 ms after the one before, or as soon as that fails. The first to finish a handshake is used.
    pub fallbacks: Vec<SocketAddr>,
}
