//! Reads the backend's public key from its file.

use boresight_content::text;
use rustls::pki_types::SubjectPublicKeyInfoDer;
use rustls::pki_types::pem::PemObject;

use super::key::{Key, KeyError};

const OID_ED25519: &[u64] = &[1, 3, 101, 112];
const OID_ELLIPTIC_CURVE: &[u64] = &[1, 2, 840, 10_045, 2, 1];
const OID_RSA: &[u64] = &[1, 2, 840, 113_549, 1, 1, 1];

/// Why a file of keys cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum KeyFileError {
    #[error("there is no `BEGIN PUBLIC KEY` block in it")]
    NoKeys,
    #[error(transparent)]
    Key(#[from] KeyError),
}

pub fn read(bytes: &[u8]) -> Result<Key, KeyFileError> {
    let der = SubjectPublicKeyInfoDer::from_pem_slice(text::decode(bytes).as_bytes());
    Ok(key_of_der(&der.map_err(|_| KeyFileError::NoKeys)?)?)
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
