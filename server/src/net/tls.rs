//! The server's certificate, and the QUIC settings made from it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use boresight_content::{ContentError, read_limited, text};
use boresight_transport::quic;
use quinn_proto::crypto::rustls::QuicServerConfig;
use quinn_proto::{ServerConfig, Side};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::start_error::StartError;
use super::state::StateFolder;

const SELF_SIGNED_FILE: &str = "self-signed.pem";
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
pub struct Certificate {
    chain: Vec<CertificateDer<'static>>,
    key: PrivateKeyDer<'static>,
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
                Ok(Self { chain: chain_in(&pem).map_err(tls_error)?, key: key_in(&pem).map_err(tls_error)? })
            }
        }
    }

    pub fn read(chain: &Path, key: &Path) -> Result<Self, StartError> {
        let pem = |path| read_limited(path, MAX_PEM_BYTES).map(|bytes| text::decode(&bytes));
        Ok(Self {
            chain: chain_in(&pem(chain)?).map_err(|cause| ContentError::new(chain, cause))?,
            key: key_in(&pem(key)?).map_err(|cause| ContentError::new(key, cause))?,
        })
    }

    /// The SHA-256 of the server's own certificate, in hex.
    pub fn fingerprint(&self) -> String {
        hex::encode(quic::fingerprint(&self.chain[0]))
    }

    pub fn quic_config(self, timeout: Duration) -> Result<Arc<ServerConfig>, StartError> {
        let builder = rustls::ServerConfig::builder_with_provider(quic::crypto());
        let builder = builder.with_protocol_versions(&[&rustls::version::TLS13]).map_err(tls_error)?;
        let mut tls = builder.with_no_client_auth().with_single_cert(self.chain, self.key).map_err(tls_error)?;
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
