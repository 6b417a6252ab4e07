//! How a client knows that it talks to the right server.

use std::net::SocketAddr;
use std::sync::Arc;

use boresight_shared::quic;
use quinn_proto::crypto::rustls::QuicClientConfig;
use quinn_proto::{ClientConfig, Side};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{DigitallySignedStruct, SignatureScheme};

use crate::Error;

/// How a client knows its server.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trust {
    /// Any certificate will do, but only on a loopback address.
    #[default]
    Loopback,
    /// The certificate has this SHA-256, which the server prints when it starts.
    Fingerprint([u8; 32]),
}

impl Trust {
    /// A fingerprint in hex, in any letter case, with or without colons.
    ///
    /// # Errors
    /// If it is not 64 hex digits.
    pub fn fingerprint(text: &str) -> Result<Self, Error> {
        let (digits, mut bytes) = (text.trim().replace(':', ""), [0; 32]);
        hex::decode_to_slice(digits, &mut bytes).map_err(|_| Error::Failed("a fingerprint is 64 hex digits".into()))?;
        Ok(Self::Fingerprint(bytes))
    }

    #[doc(hidden)]
    pub fn quic_config(&self, server: SocketAddr) -> Result<ClientConfig, Error> {
        let expected = match self {
            Self::Fingerprint(expected) => Some(*expected),
            Self::Loopback if server.ip().is_loopback() => None,
            Self::Loopback => {
                return Err(Error::Failed(format!("{server} is not on loopback, so its fingerprint is needed")));
            }
        };
        let failed = |error: &dyn std::fmt::Display| Error::Failed(error.to_string());
        let crypto = quic::crypto();
        let verifier = Arc::new(ByFingerprint { expected, algorithms: crypto.signature_verification_algorithms });
        let builder =
            rustls::ClientConfig::builder_with_provider(crypto).with_protocol_versions(&[&rustls::version::TLS13]);
        let mut tls = builder
            .map_err(|error| failed(&error))?
            .dangerous()
            .with_custom_certificate_verifier(verifier)
            .with_no_client_auth();
        tls.alpn_protocols = vec![quic::ALPN.to_vec()];
        tls.resumption = rustls::client::Resumption::disabled();
        let mut config = ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls).map_err(|error| failed(&error))?));
        config.transport_config(quic::transport(Side::Client));
        Ok(config)
    }
}

#[derive(Debug)]
struct ByFingerprint {
    expected: Option<[u8; 32]>,
    algorithms: WebPkiSupportedAlgorithms,
}

type Verified<T> = Result<T, rustls::Error>;

impl ServerCertVerifier for ByFingerprint {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Verified<ServerCertVerified> {
        let found = quic::fingerprint(certificate);
        if self.expected.is_some_and(|expected| expected != found) {
            return Err(rustls::Error::General(format!(
                "the server's fingerprint is {}, not the one given",
                hex::encode(found)
            )));
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Verified<HandshakeSignatureValid> {
        verify_tls12_signature(message, certificate, signed, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Verified<HandshakeSignatureValid> {
        verify_tls13_signature(message, certificate, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
