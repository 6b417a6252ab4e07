//! The server's certificate, and the QUIC settings made from it.

use std::sync::Arc;

use boresight_shared::quic;
use quinn_proto::crypto::rustls::QuicServerConfig;
use quinn_proto::{ServerConfig, Side};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::StartError;

/// A certificate chain and its key.
pub struct Certificate {
    chain: Vec<CertificateDer<'static>>,
    key: PrivateKeyDer<'static>,
}

impl Certificate {
    pub fn self_signed() -> Result<Self, StartError> {
        let made = rcgen::generate_simple_self_signed(["boresight".to_owned()]).map_err(tls_error)?;
        Ok(Self {
            chain: vec![made.cert.der().clone()],
            key: PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into()),
        })
    }

    /// The SHA-256 of the server's own certificate, in hex.
    pub fn fingerprint(&self) -> String {
        hex::encode(quic::fingerprint(&self.chain[0]))
    }

    pub fn quic_config(self) -> Result<Arc<ServerConfig>, StartError> {
        let builder = rustls::ServerConfig::builder_with_provider(quic::crypto());
        let builder = builder.with_protocol_versions(&[&rustls::version::TLS13]).map_err(tls_error)?;
        let mut tls = builder.with_no_client_auth().with_single_cert(self.chain, self.key).map_err(tls_error)?;
        tls.alpn_protocols = vec![quic::ALPN.to_vec()];
        tls.send_tls13_tickets = 0;
        let mut config = ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(tls).map_err(tls_error)?));
        config.transport_config(quic::transport(Side::Server));
        Ok(Arc::new(config))
    }
}

fn tls_error(error: impl std::fmt::Display) -> StartError {
    StartError::Tls(error.to_string())
}
