//! How a client knows that it talks to the right server.

use std::net::SocketAddr;
use std::sync::Arc;

use boresight_transport::quic;
use quinn_proto::crypto::rustls::QuicClientConfig;
use quinn_proto::{ClientConfig, Side};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, TrustAnchor, UnixTime};
use rustls::{DigitallySignedStruct, RootCertStore, SignatureScheme};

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
    /// An authority vouches for the certificate. See [`Trust::authority`] and [`Trust::system`].
    Authority(Authority),
}

/// Certificate authorities, and the name that they must vouch for.
#[derive(Clone, Debug)]
pub struct Authority {
    roots: Roots,
    name: String,
}

#[derive(Clone, Debug)]
enum Roots {
    Listed(Arc<RootCertStore>),
    /// Windows fetches its roots only when a certificate needs them, so they cannot be listed. macOS can distrust one.
    #[cfg(any(windows, target_os = "macos"))]
    Platform,
}

impl Roots {
    fn listed(&self) -> Option<&[TrustAnchor<'static>]> {
        match self {
            Self::Listed(store) => Some(&store.roots),
            #[cfg(any(windows, target_os = "macos"))]
            Self::Platform => None,
        }
    }
}

impl PartialEq for Authority {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.roots.listed() == other.roots.listed()
    }
}

impl Eq for Authority {}

impl Trust {
    /// A fingerprint in hex, in any letter case, with or without colons.
    ///
    /// # Errors
    /// If it is not 64 hex digits.
    pub fn fingerprint(text: &str) -> Result<Self, Error> {
        let digits = text.trim().replace(':', "");
        let mut bytes = [0; 32];
        hex::decode_to_slice(digits, &mut bytes).map_err(|_| Error::Failed("a fingerprint is 64 hex digits".into()))?;
        Ok(Self::Fingerprint(bytes))
    }

    /// A server named `server_name`, whose certificate comes from one of the authorities in `pem`.
    ///
    /// # Errors
    /// If `pem` holds no certificate, or the name is neither a host name nor an address.
    pub fn authority(pem: &[u8], server_name: &str) -> Result<Self, Error> {
        let text = encoding_rs::UTF_8.decode(pem).0;
        Self::by_roots(CertificateDer::pem_slice_iter(text.as_bytes()).flatten(), server_name, "the PEM file")
    }

    /// A server named `server_name`, whose certificate comes from an authority that the operating system trusts.
    ///
    /// # Errors
    /// If the system trusts none, or the name is neither a host name nor an address.
    pub fn system(server_name: &str) -> Result<Self, Error> {
        #[cfg(any(windows, target_os = "macos"))]
        return Self::vouched_for_by(Roots::Platform, server_name);
        #[cfg(not(any(windows, target_os = "macos")))]
        Self::by_roots(rustls_native_certs::load_native_certs().certs, server_name, "the system's store")
    }

    fn by_roots(
        certificates: impl IntoIterator<Item = CertificateDer<'static>>,
        name: &str,
        source: &str,
    ) -> Result<Self, Error> {
        let mut roots = RootCertStore::empty();
        if roots.add_parsable_certificates(certificates).0 == 0 {
            return Err(failed(format!("{source} holds no certificate")));
        }
        Self::vouched_for_by(Roots::Listed(Arc::new(roots)), name)
    }

    fn vouched_for_by(roots: Roots, name: &str) -> Result<Self, Error> {
        ServerName::try_from(name).map_err(|_| failed(format!("{name:?} is no host name")))?;
        Ok(Self::Authority(Authority { roots, name: name.to_owned() }))
    }

    pub(super) fn server_name(&self) -> &str {
        if let Self::Authority(authority) = self { &authority.name } else { "boresight" }
    }

    #[doc(hidden)]
    pub fn quic_config(&self, server: SocketAddr) -> Result<ClientConfig, Error> {
        let crypto = quic::crypto();
        let algorithms = crypto.signature_verification_algorithms;
        let builder = rustls::ClientConfig::builder_with_provider(crypto);
        let builder = builder.with_protocol_versions(&[&rustls::version::TLS13]).map_err(failed)?;
        let by_fingerprint = |expected| Arc::new(ByFingerprint { expected, algorithms });
        let builder = match self {
            Self::Authority(Authority { roots: Roots::Listed(store), .. }) => {
                builder.with_root_certificates(store.clone())
            }
            #[cfg(any(windows, target_os = "macos"))]
            Self::Authority(Authority { roots: Roots::Platform, .. }) => {
                rustls_platform_verifier::BuilderVerifierExt::with_platform_verifier(builder).map_err(failed)?
            }
            Self::Fingerprint(expected) => {
                builder.dangerous().with_custom_certificate_verifier(by_fingerprint(Some(*expected)))
            }
            Self::Loopback if server.ip().to_canonical().is_loopback() => {
                builder.dangerous().with_custom_certificate_verifier(by_fingerprint(None))
            }
            Self::Loopback => {
                return Err(failed(format!("{server} is not on loopback, so its fingerprint or its CA is needed")));
            }
        };
        let mut tls = builder.with_no_client_auth();
        tls.alpn_protocols = vec![quic::ALPN.to_vec()];
        tls.resumption = rustls::client::Resumption::disabled();
        let mut config = ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls).map_err(failed)?));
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

pub(super) fn failed(error: impl std::fmt::Display) -> Error {
    Error::Failed(error.to_string())
}
