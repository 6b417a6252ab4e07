//! Certificates.

use boresight_client::{Options, Trust};
use boresight_server::net::{Config, Server};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};

use super::guests::{Guest, profile, serve, venue};

fn knock(server: &Server, trust: Trust) -> Guest {
    let mut options = Options::default();
    options.trust = trust;
    Guest::knock_with(server.address(), profile("a"), &options)
}

fn authority() -> CertifiedIssuer<'static, KeyPair> {
    let mut parameters = CertificateParams::new([]).unwrap();
    parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    CertifiedIssuer::self_signed(parameters, KeyPair::generate().unwrap()).unwrap()
}

#[test]
fn a_self_signed_certificate_survives_a_restart_and_a_wrong_fingerprint_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let start = || serve("", |config| config.state = Some(folder.path().join("state")));
    let fingerprint = start().fingerprint().to_owned();
    let server = start();
    knock(&server, Trust::fingerprint(&fingerprint.to_uppercase()).unwrap()).spawn();
    knock(&server, Trust::Fingerprint([1; 32])).is_told(&format!("fingerprint is {fingerprint}, not the one given"));
    #[cfg(unix)]
    {
        let file = folder.path().join("state/self-signed.pem").metadata().unwrap();
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&file) & 0o777, 0o600);
    }
}

#[test]
fn off_loopback_a_client_wants_to_know_its_server() {
    let refusal = Trust::default().quic_config("192.0.2.1:27500".parse().unwrap()).unwrap_err();
    assert!(refusal.to_string().contains("fingerprint or its CA is needed"));
    assert!(Trust::authority(b"no PEM", "a.example").is_err());
}

#[test]
fn an_authority_vouches_only_for_the_name_that_it_signed() {
    let folder = tempfile::tempdir().unwrap();
    let authority = authority();
    let key = KeyPair::generate().unwrap();
    let certificate = CertificateParams::new(["game.example".to_owned()]).unwrap().signed_by(&key, &authority).unwrap();
    let write = |name: &str, pem: String| {
        std::fs::write(folder.path().join(name), format!("\u{FEFF}{}", pem.replace('\n', "\r\n"))).unwrap();
        folder.path().join(name)
    };
    let chain = write("chain.pem", certificate.pem());
    let key = write("key.pem", key.serialize_pem());
    let server = serve("", |config| config.tls = Some((chain.clone(), key)));
    let by = |pem: String, name| knock(&server, Trust::authority(pem.as_bytes(), name).unwrap());
    by(authority.pem(), "game.example").spawn();
    by(authority.pem(), "other.example").is_told("not valid for name");
    by(self::authority().pem(), "game.example").is_told("invalid peer certificate");

    let with_key = |key| {
        let mut config = Config::new(venue(""));
        config.tls = Some((chain.clone(), key));
        config.check().unwrap_err().to_string()
    };
    assert!(with_key(chain.clone()).contains("chain.pem: holds no whole, unencrypted private key"));
    assert!(with_key(write("other.pem", KeyPair::generate().unwrap().serialize_pem())).contains("KeyMismatch"));
    assert!(with_key(write("vast.pem", "\n".repeat(1 << 20))).contains("larger than the limit"));
}
