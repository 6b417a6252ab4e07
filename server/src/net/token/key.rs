//! One key that verifies tokens.

use std::ops::RangeInclusive;

use jsonwebtoken::{Algorithm, DecodingKey};
use ring::agreement::{ECDH_P256, EphemeralPrivateKey, UnparsedPublicKey, agree_ephemeral};
use ring::rand::SystemRandom;

use super::provider;

/// Anyone with one token can guess at a shared secret offline, so it must be long.
const MIN_SECRET_BYTES: usize = 32;
const ED25519_BYTES: usize = 32;
/// A tag and two coordinates.
const P256_BYTES: usize = 65;
/// The moduli and exponents that ring verifies with.
const RSA_BYTES: RangeInclusive<usize> = 256..=1024;
const RSA_EXPONENTS: RangeInclusive<u64> = 3..=(1 << 33) - 1;

/// Why a key cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum KeyError {
    #[error("a token secret has at least {MIN_SECRET_BYTES} bytes, not {0}")]
    ShortSecret(usize),
    #[error("the public key is damaged")]
    Damaged,
    #[error("the public key is none of Ed25519, P-256 (uncompressed) and RSA")]
    UnsupportedKind,
    #[error("the public key is no point on P-256: it is of another curve, or damaged")]
    NotOnCurve,
    #[error("an RSA key has 2048 to 8192 bits, not {0}")]
    RsaSize(usize),
    #[error("it is for another algorithm than {0:?}, which is the only one taken with such a key")]
    OtherAlgorithm(Algorithm),
    #[error("its `use` must be \"sig\", and its `key_ops` must hold \"verify\"")]
    OtherUse,
    #[error("it is a private or shared key; give the server only public ones")]
    NotPublic,
}

#[derive(Clone, Debug)]
pub struct Key {
    /// Its `kid`. Only keys from a JWKS have one.
    pub id: Option<String>,
    pub algorithm: Algorithm,
    key: DecodingKey,
}

impl Key {
    pub fn secret(secret: &[u8]) -> Result<Self, KeyError> {
        match DecodingKey::from_secret(secret) {
            Ok(key) if secret.len() >= MIN_SECRET_BYTES => Ok(Self::new(Algorithm::HS256, key)),
            _ => Err(KeyError::ShortSecret(secret.len())),
        }
    }

    pub fn ed25519(point: &[u8]) -> Result<Self, KeyError> {
        if point.len() != ED25519_BYTES {
            return Err(KeyError::Damaged);
        }
        Ok(Self::new(Algorithm::EdDSA, DecodingKey::from_ed_der(point)))
    }

    pub fn p256(point: &[u8]) -> Result<Self, KeyError> {
        if point.len() != P256_BYTES {
            return Err(KeyError::UnsupportedKind);
        }
        if !is_on_p256(point) {
            return Err(KeyError::NotOnCurve);
        }
        Ok(Self::new(Algorithm::ES256, DecodingKey::from_ec_der(point)))
    }

    /// Both numbers are big-endian.
    pub fn rsa(modulus: &[u8], exponent: &[u8]) -> Result<Self, KeyError> {
        let modulus = without_leading_zeros(modulus);
        let exponent = without_leading_zeros(exponent);
        if !RSA_BYTES.contains(&modulus.len()) {
            return Err(KeyError::RsaSize(8 * modulus.len()));
        }
        let is_odd = |number: &[u8]| number.last().is_some_and(|byte| byte % 2 == 1);
        let exponent_value = exponent.iter().fold(0u64, |value, &byte| value.saturating_mul(256) | u64::from(byte));
        if !is_odd(modulus) || !is_odd(exponent) || !RSA_EXPONENTS.contains(&exponent_value) {
            return Err(KeyError::Damaged);
        }
        Ok(Self::new(Algorithm::RS256, DecodingKey::from_rsa_raw_components(modulus, exponent)))
    }

    /// `signature` is in base64url.
    pub fn has_signed(&self, message: &str, signature: &str) -> bool {
        provider::install();
        jsonwebtoken::crypto::verify(signature, message.as_bytes(), &self.key, self.algorithm).unwrap_or(false)
    }

    fn new(algorithm: Algorithm, key: DecodingKey) -> Self {
        Self { id: None, algorithm, key }
    }
}

/// ring has no call that only validates a point, but its key agreement does so first.
fn is_on_p256(point: &[u8]) -> bool {
    let own = EphemeralPrivateKey::generate(&ECDH_P256, &SystemRandom::new());
    own.and_then(|own| agree_ephemeral(own, &UnparsedPublicKey::new(&ECDH_P256, point), |_| ())).is_ok()
}

fn without_leading_zeros(number: &[u8]) -> &[u8] {
    let zeros = number.iter().take_while(|&&byte| byte == 0).count();
    &number[zeros..]
}
