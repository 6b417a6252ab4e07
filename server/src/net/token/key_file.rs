//! Reads the backend's public keys from a file: PEM blocks, a JWKS, or one JWK.
//!
//! A key that cannot verify fails the whole file. Left out, it would lock players out once the backend signs with it.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use boresight_content::text;
use jsonwebtoken::Algorithm;
use jsonwebtoken::jwk::{AlgorithmParameters, CommonParameters, EllipticCurve, Jwk, KeyOperations, PublicKeyUse};
use rustls::pki_types::SubjectPublicKeyInfoDer;
use rustls::pki_types::pem::PemObject;
use serde::Deserialize;
use serde_json::Value;

use super::key::{Key, KeyError};

/// A token without a `kid` is tried against every key, so their number bounds what a stranger's token costs.
const MAX_KEYS: usize = 32;
/// The tag of an uncompressed point (SEC 1).
const UNCOMPRESSED: u8 = 4;
const OID_ED25519: &[u64] = &[1, 3, 101, 112];
const OID_ELLIPTIC_CURVE: &[u64] = &[1, 2, 840, 10_045, 2, 1];
const OID_RSA: &[u64] = &[1, 2, 840, 113_549, 1, 1, 1];

/// Why a file of keys cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum KeyFileError {
    #[error("there is no `BEGIN PUBLIC KEY` block in it, and it is not plain JSON with a JWK for signatures")]
    NoKeys,
    #[error("holds {0} keys, and the most is {MAX_KEYS}")]
    TooMany(usize),
    #[error("holds a `{label}` block; `{command}` turns it into a `PUBLIC KEY` block")]
    OtherBlock { label: &'static str, command: &'static str },
    #[error("is not valid JSON: {0}")]
    Json(#[from] serde_json::Error),
    #[error("key {number}: {cause}")]
    Key { number: usize, cause: KeyError },
}

pub fn read(bytes: &[u8]) -> Result<Vec<Key>, KeyFileError> {
    let text = text::decode(bytes);
    let is_json = text.trim_start().starts_with('{');
    let keys = if is_json { read_jwks(&text) } else { read_pem(&text) }?;
    match keys.len() {
        0 => Err(KeyFileError::NoKeys),
        1..=MAX_KEYS => Ok(keys),
        count => Err(KeyFileError::TooMany(count)),
    }
}

fn read_pem(text: &str) -> Result<Vec<Key>, KeyFileError> {
    let other_forms =
        [("RSA PUBLIC KEY", "openssl rsa -RSAPublicKey_in -pubout"), ("CERTIFICATE", "openssl x509 -pubkey -noout")];
    for (label, command) in other_forms {
        if text.contains(&format!("-----BEGIN {label}-----")) {
            return Err(KeyFileError::OtherBlock { label, command });
        }
    }
    // The parser passes over a block that is indented, or that begins on the last line of the one before.
    let text = text.replace("-----BEGIN", "\n-----BEGIN");
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    let mut keys = Vec::new();
    for (number, block) in (1..).zip(SubjectPublicKeyInfoDer::pem_slice_iter(lines.join("\n").as_bytes())) {
        let key = block.map_err(|_| KeyError::Damaged).and_then(|der| key_of_der(&der));
        keys.push(key.map_err(|cause| KeyFileError::Key { number, cause })?);
    }
    Ok(keys)
}

fn read_jwks(text: &str) -> Result<Vec<Key>, KeyFileError> {
    let document: Value = serde_json::from_str(text)?;
    let listed = document["keys"].as_array().map_or(std::slice::from_ref(&document), Vec::as_slice);
    let mut keys = Vec::new();
    for (number, json) in (1..).zip(listed) {
        keys.extend(key_of_json(json).map_err(|cause| KeyFileError::Key { number, cause })?);
    }
    Ok(keys)
}

/// `None` for a key that says it is for encryption. Identity providers publish those in the same set.
fn key_of_json(json: &Value) -> Result<Option<Key>, KeyError> {
    if json.get("d").is_some() || json.get("k").is_some() {
        return Err(KeyError::NotPublic);
    }
    let Jwk { common, algorithm: parameters } = Jwk::deserialize(json).map_err(|_| KeyError::Damaged)?;
    if is_for_encryption(&common) {
        return Ok(None);
    }
    let is_for_signatures = common.public_key_use.is_none_or(|usage| usage == PublicKeyUse::Signature);
    let may_verify = common.key_operations.is_none_or(|operations| operations.contains(&KeyOperations::Verify));
    if !is_for_signatures || !may_verify {
        return Err(KeyError::OtherUse);
    }
    let mut key = match parameters {
        AlgorithmParameters::OctetKeyPair(key) if key.curve == EllipticCurve::Ed25519 => {
            Key::ed25519(&base64url(&key.x)?)
        }
        AlgorithmParameters::EllipticCurve(key) if key.curve == EllipticCurve::P256 => {
            Key::p256(&[vec![UNCOMPRESSED], base64url(&key.x)?, base64url(&key.y)?].concat())
        }
        AlgorithmParameters::RSA(key) => Key::rsa(&base64url(&key.n)?, &base64url(&key.e)?),
        _ => Err(KeyError::UnsupportedKind),
    }?;
    if common.key_algorithm.is_some_and(|named| Algorithm::try_from(named) != Ok(key.algorithm)) {
        return Err(KeyError::OtherAlgorithm(key.algorithm));
    }
    key.id = common.key_id;
    Ok(Some(key))
}

fn is_for_encryption(key: &CommonParameters) -> bool {
    let operations = key.key_operations.as_deref().unwrap_or_default();
    let only_encrypts = operations.contains(&KeyOperations::Encrypt) && !operations.contains(&KeyOperations::Verify);
    key.public_key_use == Some(PublicKeyUse::Encryption) || only_encrypts
}

fn base64url(text: &str) -> Result<Vec<u8>, KeyError> {
    URL_SAFE_NO_PAD.decode(text.trim_end_matches('=')).map_err(|_| KeyError::Damaged)
}

/// Reads a `SubjectPublicKeyInfo` (RFC 5280).
fn key_of_der(der: &[u8]) -> Result<Key, KeyError> {
    let parsed = yasna::parse_der(der, |info| {
        info.read_sequence(|info| {
            let kind = info.next().read_sequence(|algorithm| {
                let kind = algorithm.next().read_oid()?;
                algorithm.read_optional(|parameters| parameters.read_der())?;
                Ok(kind)
            })?;
            let (bytes, _bit_count) = info.next().read_bitvec_bytes()?;
            Ok((kind, bytes))
        })
    });
    let (kind, bytes) = parsed.map_err(|_| KeyError::Damaged)?;
    match kind.components().as_slice() {
        OID_ED25519 => Key::ed25519(&bytes),
        OID_ELLIPTIC_CURVE => Key::p256(&bytes),
        OID_RSA => rsa_key_of_der(&bytes),
        _ => Err(KeyError::UnsupportedKind),
    }
}

/// Reads an `RSAPublicKey` (RFC 8017).
fn rsa_key_of_der(der: &[u8]) -> Result<Key, KeyError> {
    let parsed = yasna::parse_der(der, |key| {
        key.read_sequence(|key| {
            let (modulus, _sign) = key.next().read_bigint_bytes()?;
            let (exponent, _sign) = key.next().read_bigint_bytes()?;
            Ok((modulus, exponent))
        })
    });
    let (modulus, exponent) = parsed.map_err(|_| KeyError::Damaged)?;
    Key::rsa(&modulus, &exponent)
}
