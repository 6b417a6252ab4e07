//! A server's address as a player writes it.

use std::io;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};

use super::trust::Trust;
use crate::Error;

/// The addresses that a name has, in the order in which to try them.
#[derive(Clone, Debug)]
pub struct Addresses {
    /// The one to try first.
    pub first: SocketAddr,
    /// The fallbacks.
    pub others: Vec<SocketAddr>,
    host: String,
}

impl Addresses {
    /// From an address or a host name, with or without its port. Looking a name up blocks.
    ///
    /// # Errors
    /// If the name has no address.
    pub fn resolve(text: &str, usual_port: u16) -> io::Result<Self> {
        let host = host_of(text).to_owned();
        if let Ok(ip) = text.trim_matches(['[', ']']).parse::<IpAddr>() {
            return Ok(Self { first: (ip, usual_port).into(), others: Vec::new(), host });
        }
        let found = if text.contains(':') { text.to_socket_addrs() } else { (text, usual_port).to_socket_addrs() };
        let mut found: Vec<_> = found?.collect();
        // Servers listen on IPv4 unless told otherwise, and `localhost` often lists IPv6 first.
        found.sort_by_key(SocketAddr::is_ipv6);
        found.dedup();
        let (&first, others) = found.split_first().ok_or_else(|| io::Error::other("that name has no address"))?;
        Ok(Self { first, others: others.to_vec(), host })
    }

    /// All of them.
    pub fn iter(&self) -> impl Iterator<Item = SocketAddr> + '_ {
        std::iter::once(self.first).chain(self.others.iter().copied())
    }

    /// How to know this server: by its fingerprint, or else by the authorities in `ca_pem`, or else by the system's.
    ///
    /// A server on loopback needs none of them, unless it is expected to have a `server_name`.
    ///
    /// # Errors
    /// As for the constructors of [`Trust`].
    pub fn trust(
        &self,
        fingerprint: Option<&str>,
        ca_pem: Option<&[u8]>,
        server_name: Option<&str>,
    ) -> Result<Trust, Error> {
        let name = server_name.unwrap_or(&self.host);
        let is_on_loopback = self.iter().all(|address| address.ip().is_loopback());
        match (fingerprint, ca_pem) {
            (Some(fingerprint), _) => Trust::fingerprint(fingerprint),
            (None, Some(pem)) => Trust::authority(pem, name),
            (None, None) if is_on_loopback && server_name.is_none() => Ok(Trust::Loopback),
            (None, None) => Trust::system(name),
        }
    }
}

fn host_of(address: &str) -> &str {
    let is_port = |(host, _): &(&str, &str)| !host.contains(':') || host.ends_with(']');
    address.rsplit_once(':').filter(is_port).map_or(address, |(host, _)| host).trim_matches(['[', ']'])
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_host_is_the_address_without_its_port() {
        let addresses = ["localhost", "localhost:1", "127.0.0.1:1", "::1", "[::1]", "[::1]:1"];
        assert_eq!(addresses.map(super::host_of), ["localhost", "localhost", "127.0.0.1", "::1", "::1", "::1"]);
    }
}
