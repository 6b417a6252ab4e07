//! The URL that results are posted to.

use std::time::Duration;

use boresight_transport::quic;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use ureq::Agent;
use ureq::http::{StatusCode, Uri};
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use crate::net::Secret;

/// Why results cannot be posted to a URL. No message quotes the URL, since its path may be a secret.
#[derive(Debug, thiserror::Error)]
pub enum BackendError {
    #[error("write a URL like \"https://backend.example/results\"")]
    Url,
    #[error("a token is ASCII characters, without spaces")]
    Token,
    #[error("holds no whole certificate in PEM")]
    Authority,
    #[error("this system has no root certificates; install them, or set `ca`")]
    NoSystemRoots,
}

#[derive(Debug, thiserror::Error)]
pub enum PostError {
    #[error(transparent)]
    Unreachable(#[from] ureq::Error),
    #[error("the backend answered {0}")]
    Refused(StatusCode),
}

/// A game's backend.
pub struct Backend {
    agent: Agent,
    url: Uri,
    token: Option<Secret>,
}

impl Backend {
    /// `authority` holds the PEM certificates that are trusted in place of the system's.
    ///
    /// # Errors
    /// If one of the three cannot be used.
    pub fn new(url: &Secret, token: Option<Secret>, authority: Option<&str>) -> Result<Self, BackendError> {
        let url: Uri = url.expose().trim().parse().map_err(|_| BackendError::Url)?;
        if !has_host_and_valid_port(&url) {
            return Err(BackendError::Url);
        }
        let is_fit = |token: &str| !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
        if token.as_ref().is_some_and(|token| !is_fit(token.expose())) {
            return Err(BackendError::Token);
        }
        // A redirect could take the token elsewhere, and would turn the post into a get.
        let config = Agent::config_builder().max_redirects(0).proxy(None).http_status_as_error(false);
        let config = match url.scheme_str() {
            Some("http") => config,
            Some("https") => config.tls_config(tls_config(authority)?),
            _ => return Err(BackendError::Url),
        };
        let agent = config.user_agent(concat!("boresight/", env!("CARGO_PKG_VERSION"))).build().into();
        Ok(Self { agent, url, token })
    }

    /// The scheme and the host, which are safe to show.
    pub fn origin(&self) -> String {
        format!("{}://{}", self.url.scheme_str().unwrap_or_default(), self.url.host().unwrap_or_default())
    }

    pub(super) fn post(&self, match_id: &str, json: &str, deadline: Duration) -> Result<(), PostError> {
        let request = self.agent.post(&self.url).config().timeout_global(Some(deadline)).build();
        let mut request = request.content_type("application/json").header("Idempotency-Key", match_id);
        if let Some(token) = &self.token {
            request = request.header("Authorization", format!("Bearer {}", token.expose()));
        }
        match request.send(json)?.status() {
            status if status.is_success() => Ok(()),
            status => Err(PostError::Refused(status)),
        }
    }
}

/// The parser takes a port that is no number for none, and the post would go to the scheme's usual one.
fn has_host_and_valid_port(url: &Uri) -> bool {
    let Some(authority) = url.authority() else { return false };
    let ends_with_host = authority.as_str().ends_with(authority.host());
    !authority.host().is_empty() && (ends_with_host || authority.port().is_some())
}

fn tls_config(authority: Option<&str>) -> Result<TlsConfig, BackendError> {
    let roots = match authority {
        Some(pem) => {
            let roots: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem.as_bytes()).collect();
            roots.ok().filter(|roots| !roots.is_empty()).ok_or(BackendError::Authority)?
        }
        None => rustls_native_certs::load_native_certs().certs,
    };
    if roots.is_empty() {
        return Err(BackendError::NoSystemRoots);
    }
    let roots: Vec<_> = roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
    let config = TlsConfig::builder().root_certs(RootCerts::new_with_certs(&roots));
    Ok(config.unversioned_rustls_crypto_provider(quic::crypto()).build())
}
