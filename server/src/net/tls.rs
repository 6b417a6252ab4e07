//! The server's certificate, which can be replaced while it runs, and the QUIC settings.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use boresight_content::{ContentError, read_limited, text};
use boresight_transport::quic;
use quinn_proto::crypto::rustls::QuicServerConfig;
use quinn_proto::{ServerConfig, Side};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;

use super::locked;
use super::reset::ResetSecret;
use super::start_error::StartError;
use super::state::{SELF_SIGNED_FILE, StateFolder};

const MAX_PEM_BYTES: u64 = 1 << 20;
/// Clients send a keep-alive every second.
const LEAST_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
enum PemError {
    #[error("holds no whole certificate in PEM")]
    NoCertificate,
    #[error("holds no whole, unencrypted private key in PEM")]
    NoKey,
}

/// A certificate chain and its key.
#[derive(Debug)]
pub struct Certificate {
    certified: Arc<CertifiedKey>,
    reset_secret: ResetSecret,
}

impl Certificate {
    /// The user's certificate, or else a self-signed one, which is kept if there is a state folder.
    pub fn open(files: Option<&(PathBuf, PathBuf)>, state: Option<&Path>) -> Result<Self, StartError> {
        match (files, state) {
            (Some((chain, key)), _) => Self::read(chain, key),
            (None, Some(folder)) => {
                let path = StateFolder::new(folder).ensure(SELF_SIGNED_FILE, self_signed_pem);
                let path = path.map_err(|error| StartError::State(folder.to_owned(), error))?;
                Self::read(&path, &path)
            }
            (None, None) => {
                let pem = self_signed_pem().map_err(tls_error)?;
                Self::new(chain_in(&pem).map_err(tls_error)?, key_in(&pem).map_err(tls_error)?)
            }
        }
    }

    pub fn read(chain: &Path, key: &Path) -> Result<Self, StartError> {
        let pem = |path| read_limited(path, MAX_PEM_BYTES).map(|bytes| text::decode(&bytes));
        let chain = chain_in(&pem(chain)?).map_err(|cause| ContentError::new(chain, cause))?;
        let key = key_in(&pem(key)?).map_err(|cause| ContentError::new(key, cause))?;
        Self::new(chain, key)
    }

    /// This fails if the key is not the certificate's.
    fn new(chain: Vec<CertificateDer<'static>>, key: PrivateKeyDer<'static>) -> Result<Self, StartError> {
        let reset_secret = ResetSecret::derive(key.secret_der());
        let certified = CertifiedKey::from_der(chain, key, &quic::crypto()).map_err(tls_error)?;
        Ok(Self { certified: Arc::new(certified), reset_secret })
    }
}

/// The certificate that the next handshake gets.
#[derive(Debug)]
pub struct CurrentCertificate(Mutex<Certificate>);

impl CurrentCertificate {
    pub fn new(certificate: Certificate) -> Arc<Self> {
        Arc::new(Self(Mutex::new(certificate)))
    }

    pub fn replace(&self, certificate: Certificate) {
        *locked(&self.0) = certificate;
    }

    /// The SHA-256 of the server's own certificate, in hex.
    pub fn fingerprint(&self) -> String {
        hex::encode(quic::fingerprint(&self.get().cert[0]))
    }

    pub(super) fn reset_secret(&self) -> ResetSecret {
        locked(&self.0).reset_secret.clone()
    }

    pub fn quic_config(self: Arc<Self>, timeout: Duration) -> Result<Arc<ServerConfig>, StartError> {
        let builder = rustls::ServerConfig::builder_with_provider(quic::crypto());
        let builder = builder.with_protocol_versions(&[&rustls::version::TLS13]).map_err(tls_error)?;
        let mut tls = builder.with_no_client_auth().with_cert_resolver(self);
        tls.alpn_protocols = vec![quic::ALPN.to_vec()];
        tls.send_tls13_tickets = 0;
        let mut config = ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(tls).map_err(tls_error)?));
        let mut transport = quic::transport(Side::Server);
        if let Some(transport) = Arc::get_mut(&mut transport) {
            transport.max_idle_timeout(timeout.clamp(LEAST_TIMEOUT, quic::IDLE_TIMEOUT).try_into().ok());
        }
        config.transport_config(transport);
        Ok(Arc::new(config))
    }

    fn get(&self) -> Arc<CertifiedKey> {
        locked(&self.0).certified.clone()
    }
}

impl ResolvesServerCert for CurrentCertificate {
    fn resolve(&self, _hello: ClientHello) -> Option<Arc<CertifiedKey>> {
        Some(self.get())
    }
}

fn self_signed_pem() -> io::Result<String> {
    let made = rcgen::generate_simple_self_signed(["boresight".to_owned()]).map_err(io::Error::other)?;
    Ok(made.cert.pem() + &made.signing_key.serialize_pem())
}

fn chain_in(pem: &str) -> Result<Vec<CertificateDer<'static>>, PemError> {
    let chain = CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<Vec<_>, _>>();
    chain.ok().filter(|chain| !chain.is_empty()).ok_or(PemError::NoCertificate)
}

/// The parser's own message is dropped, since it can quote the key.
fn key_in(pem: &str) -> Result<PrivateKeyDer<'static>, PemError> {
    PrivateKeyDer::from_pem_slice(pem.as_bytes()).map_err(|_| PemError::NoKey)
}

fn tls_error(error: impl std::fmt::Display) -> StartError {
    StartError::Tls(error.to_string())
}
