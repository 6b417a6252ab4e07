//! Stateless resets (RFC 9000, section 10.3), which tell a client at once that the server has lost its connection.

use std::net::SocketAddr;
use std::sync::Arc;

use ring::{hkdf, hmac};

use super::connection_id::ID_BYTES;

/// The smallest packet of a client: a byte of flags, the connection ID, four bytes of content and the AEAD tag.
///
/// Nothing smaller gets a reset, and every reset is smaller. So a reset amplifies nothing, and never causes another.
pub const MIN_PACKET_BYTES: usize = 1 + ID_BYTES + 4 + 16;

/// What reset tokens are made from. It follows from the TLS key, so a restarted server has it again.
#[derive(Clone, Debug)]
pub struct ResetSecret(hkdf::Prk);

impl ResetSecret {
    pub fn derive(tls_key: &[u8]) -> Self {
        Self(hkdf::Salt::new(hkdf::HKDF_SHA256, b"boresight stateless reset").extract(tls_key))
    }

    /// Each address has its own key. Otherwise a server would give out the tokens of others with its certificate.
    pub fn key_for(&self, local: SocketAddr) -> Arc<hmac::Key> {
        let address = local.to_string();
        let info = [address.as_bytes()];
        Arc::new(self.0.expand(&info, hmac::HMAC_SHA256).expect("one block is within HKDF's limit").into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_depend_on_the_tls_key_and_the_address_alone() {
        let token = |tls_key: &[u8], address: &str| {
            let key = ResetSecret::derive(tls_key).key_for(address.parse().unwrap());
            hmac::sign(&key, b"connection").as_ref().to_vec()
        };
        let first = token(b"one", "127.0.0.1:1");
        assert_eq!(token(b"one", "127.0.0.1:1"), first);
        assert_ne!(token(b"two", "127.0.0.1:1"), first);
        assert_ne!(token(b"one", "127.0.0.1:2"), first);
        assert_ne!(token(b"one", "127.0.0.2:1"), first);
    }
}
