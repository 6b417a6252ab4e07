//! Token keys and certificates, as an operator sets and rotates them.

use std::fs;
use std::time::{Duration, SystemTime};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use boresight_client::{Options, Trust};
use boresight_server::net::{Claims, Gate, Secret};
use rcgen::{KeyPair, SigningKey};
use serde_json::{Value, json};

use super::guests::{Guest, TOKEN_SECRET, bearing, profile, serve};
use super::process::Process;
use crate::command::{assert_refused_in, json_in, printed_in};

/// A backend's Ed25519 key.
struct Signer {
    kid: &'static str,
    pair: KeyPair,
}

impl Signer {
    fn new(kid: &'static str) -> Self {
        Self { kid, pair: KeyPair::generate_for(&rcgen::PKCS_ED25519).unwrap() }
    }

    fn jwk(&self) -> Value {
        let x = URL_SAFE_NO_PAD.encode(self.pair.public_key_raw());
        json!({ "kty": "OKP", "crv": "Ed25519", "kid": self.kid, "x": x })
    }

    fn sign(&self, subject: &str, exp: u64) -> String {
        let parts = [json!({ "alg": "EdDSA", "kid": self.kid }), json!({ "sub": subject, "exp": exp })];
        let message = parts.map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        format!("{message}.{}", URL_SAFE_NO_PAD.encode(self.pair.sign(message.as_bytes()).unwrap()))
    }

    fn knock(&self, server: &Process, subject: &str) -> Guest {
        Guest::knock(server.address, bearing(subject, &self.sign(subject, in_ten_minutes())))
    }
}

fn in_ten_minutes() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() + 600
}

const PUBLIC_KEYS: &str = "[join]\ntoken_public_key = 'keys'";

#[test]
fn a_token_that_expires_in_milliseconds_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let signer = Signer::new("a");
    fs::write(folder.path().join("keys"), signer.pair.public_key_pem()).unwrap();
    let server = Process::start(folder.path(), PUBLIC_KEYS, &[]);
    let token = signer.sign("a", 1000 * in_ten_minutes());
    Guest::knock(server.address, bearing("a", &token)).is_told("must be in seconds");
}

#[test]
fn the_operator_sets_the_longest_lifetime() {
    let folder = tempfile::tempdir().unwrap();
    let config = format!("[join]\ntoken_secret = '{TOKEN_SECRET}'\ntoken_max_lifetime = '15m'");
    let server = Process::start(folder.path(), &config, &[]);
    let lasting = |seconds| Claims::new("a", Duration::from_secs(seconds)).sign(TOKEN_SECRET.as_bytes());
    Guest::knock(server.address, bearing("a", &lasting(3600))).is_told("more than 900 s");
    Guest::join(server.address, bearing("a", &lasting(900)));
    assert_refused_in(folder.path(), &server.admin_arguments("token a --duration 1h"), &["token_max_lifetime"]);
}

#[test]
fn both_keys_of_a_pem_file_count() {
    let folder = tempfile::tempdir().unwrap();
    let signers = ["a", "b"].map(Signer::new);
    fs::write(folder.path().join("keys"), signers.each_ref().map(|it| it.pair.public_key_pem()).concat()).unwrap();
    let server = Process::start(folder.path(), PUBLIC_KEYS, &[]);
    for signer in &signers {
        signer.knock(&server, signer.kid).spawn();
    }
}

#[test]
fn a_key_that_can_never_verify_fails_the_config_check() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("server.toml"), PUBLIC_KEYS).unwrap();
    let p384 = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P384_SHA384).unwrap();
    fs::write(folder.path().join("keys"), Signer::new("a").pair.public_key_pem() + &p384.public_key_pem()).unwrap();
    assert_refused_in(folder.path(), "config check server.toml", &["keys: key 2", "P-256"]);
}

#[test]
fn keys_rotate_by_kid_without_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let [old, new] = ["old", "new"].map(Signer::new);
    let publish = |keys: &[Value]| fs::write(folder.join("keys"), json!({ "keys": keys }).to_string()).unwrap();
    publish(&[old.jwk()]);
    let server = Process::start(folder, PUBLIC_KEYS, &[]);
    let early = old.knock(&server, "early");
    early.spawn();
    new.knock(&server, "a").is_told("`kid`");

    publish(&[old.jwk(), new.jwk()]);
    assert!(printed_in(folder, "config check server.toml").contains(r#"EdDSA "old", EdDSA "new""#));
    server.admin("reload");
    new.knock(&server, "a").spawn();
    old.knock(&server, "b").spawn();

    publish(&[new.jwk()]);
    server.admin("reload");
    old.knock(&server, "c").is_told("`kid`");
    early.plays_on();

    publish(&[]);
    assert_refused_in(folder, &server.admin_arguments("reload"), &["keys", "nothing has changed"]);
    fs::write(folder.join("server.toml"), "").unwrap();
    assert_refused_in(folder, &server.admin_arguments("reload"), &["only a restart opens"]);
    new.knock(&server, "d").spawn();
    Guest::knock(server.address, profile("e")).is_told("needs a token");
}

/// Writes `chain.pem` and `key.pem`, and returns the fingerprint.
fn write_certificate(folder: &std::path::Path) -> String {
    let made = rcgen::generate_simple_self_signed(["game.example".to_owned()]).unwrap();
    fs::write(folder.join("chain.pem"), made.cert.pem()).unwrap();
    fs::write(folder.join("key.pem"), made.signing_key.serialize_pem()).unwrap();
    hex::encode(boresight_transport::quic::fingerprint(made.cert.der()))
}

fn trusting(fingerprint: &str) -> Options {
    let mut options = Options::default();
    options.trust = Trust::fingerprint(fingerprint).unwrap();
    options
}

#[test]
fn a_renewed_certificate_is_served_after_a_reload() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let first = write_certificate(folder);
    let server = Process::start(folder, "[tls]\ncertificate = 'chain.pem'\nkey = 'key.pem'", &[]);
    let early = Guest::knock_with(server.address, profile("early"), &trusting(&first));
    early.spawn();

    let renewed = write_certificate(folder);
    server.admin("reload");
    Guest::knock_with(server.address, profile("a"), &trusting(&renewed)).spawn();
    assert_eq!(json_in(folder, &server.admin_arguments("status --json"))["fingerprint"], renewed);
    early.plays_on();

    fs::write(folder.join("key.pem"), KeyPair::generate().unwrap().serialize_pem()).unwrap();
    assert_refused_in(folder, &server.admin_arguments("reload"), &["KeyMismatch", "nothing has changed"]);
    Guest::knock_with(server.address, profile("b"), &trusting(&renewed)).spawn();
}

#[test]
fn an_embedder_replaces_the_gate_and_the_certificate() {
    let folder = tempfile::tempdir().unwrap();
    let server = serve("", |_| ());
    let written = write_certificate(folder.path());
    let served = server.set_certificate(&folder.path().join("chain.pem"), &folder.path().join("key.pem")).unwrap();
    assert_eq!(served, written);
    server.set_gate(Gate::Password(Secret::new("swordfish")));
    Guest::knock_with(server.address(), profile("a"), &trusting(&served)).is_told("needs a password");
}
