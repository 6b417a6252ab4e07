//! How a client proves that it holds its key, without giving the key away.

use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::rng::Seed;

/// The channel binding of a transport that has none.
pub const UNBOUND: &[u8] = &[];
/// Keeps a signature from meaning anything in another protocol.
const CONTEXT: &[u8] = b"boresight identity proof\0";
const IDENTITY_BYTES: usize = 12;

/// An Ed25519 signature of a channel binding: a value that both ends of one connection know, and no other has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct IdentityProof {
    public_key: [u8; 32],
    /// In halves, since serde takes no array of 64.
    signature: [[u8; 32]; 2],
    /// The hash by which protocol version 1 knew the key. Only the key itself could prove it.
    legacy_hash: [u8; IDENTITY_BYTES],
}

impl IdentityProof {
    /// The proof that the holder of `key` is at one end of the connection with this binding.
    pub fn new(key: &Seed, binding: &[u8]) -> Self {
        let signing_key = SigningKey::from_bytes(&key.0);
        let signature = signing_key.sign(&[CONTEXT, binding].concat());
        Self {
            public_key: signing_key.verifying_key().to_bytes(),
            signature: [*signature.r_bytes(), *signature.s_bytes()],
            legacy_hash: short_hash(&key.0),
        }
    }

    /// Whether the key's holder made it for the connection with this binding.
    pub fn holds_for(&self, binding: &[u8]) -> bool {
        let [r, s] = self.signature;
        let signature = Signature::from_components(r, s);
        let message = [CONTEXT, binding].concat();
        VerifyingKey::from_bytes(&self.public_key).is_ok_and(|key| key.verify_strict(&message, &signature).is_ok())
    }

    /// The identity that it proves.
    pub fn identity(&self) -> String {
        in_hex("pub:", short_hash(&self.public_key))
    }

    /// The identity that the client says its key had in protocol version 1. It must never gain the client anything.
    pub fn claimed_legacy_identity(&self) -> String {
        in_hex("key:", self.legacy_hash)
    }
}

fn short_hash(bytes: &[u8]) -> [u8; IDENTITY_BYTES] {
    let hash = Sha256::digest(bytes);
    std::array::from_fn(|index| hash[index])
}

fn in_hex(prefix: &str, hash: [u8; IDENTITY_BYTES]) -> String {
    hash.iter().fold(prefix.to_owned(), |text, byte| format!("{text}{byte:02x}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_identities_of_a_key_never_change() {
        let proof = IdentityProof::new(&Seed([7; 32]), b"any");
        assert_eq!(proof.identity(), "pub:fe812c12f3ab4ce6ac5db69a");
        assert_eq!(proof.claimed_legacy_identity(), "key:4bb06f8e4e3a7715d201d573");
    }

    #[test]
    fn a_proof_holds_only_for_its_binding_and_its_key() {
        let proof = IdentityProof::new(&Seed([1; 32]), b"here");
        assert!(proof.holds_for(b"here"));
        assert!(!proof.holds_for(b"there"));
        assert!(!proof.holds_for(UNBOUND));
        let victim = IdentityProof::new(&Seed([2; 32]), b"there");
        assert!(!IdentityProof { public_key: victim.public_key, ..proof }.holds_for(b"here"));
    }

    #[test]
    fn a_false_legacy_claim_leaves_the_identity_alone() {
        let own = IdentityProof::new(&Seed([1; 32]), UNBOUND);
        let victim = IdentityProof::new(&Seed([2; 32]), UNBOUND);
        let posing = IdentityProof { legacy_hash: victim.legacy_hash, ..own.clone() };
        assert_eq!(posing.identity(), own.identity());
    }
}
