use boresight_shared::ids::Team;
use proptest::prelude::*;
use ring::hmac;
use ring::signature::{Ed25519KeyPair, KeyPair};
use serde_json::json;

use super::*;

const SECRET: &[u8] = b"0123456789abcdef0123456789abcdef";
const NOW: Duration = Duration::from_secs(1000);

fn key() -> TokenKey {
    TokenKey::from_secret(SECRET).unwrap()
}

fn token(head: &serde_json::Value, claims: &serde_json::Value, secret: &[u8]) -> String {
    let signed = [head, claims].map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret), signed.as_bytes());
    format!("{signed}.{}", URL_SAFE_NO_PAD.encode(tag))
}

#[test]
fn another_librarys_tokens_verify_with_their_own_key_and_no_other() {
    let cases = include_str!("foreign.txt").split("===").map(|case| {
        let key = TokenKey::from_public_pem(case.as_bytes()).unwrap_or_else(|_| key());
        (key, case.trim().lines().last().unwrap())
    });
    let cases: Vec<_> = cases.collect();
    let algorithms: Vec<_> = cases.iter().map(|(key, _)| key.keys[0].algorithm).collect();
    assert_eq!(algorithms, [Algorithm::EdDSA, Algorithm::ES256, Algorithm::RS256, Algorithm::HS256]);
    for (key, own) in &cases {
        let claims = key.verify(own, NOW).unwrap();
        assert_eq!(
            (&*claims.subject, claims.room.as_deref(), claims.team),
            ("player-7", Some("final"), Some(Team::Blue))
        );
        assert_eq!(cases.iter().filter(|(_, token)| key.verify(token, NOW).is_ok()).count(), 1);
        let mut parts: Vec<_> = own.split('.').collect();
        let forged = URL_SAFE_NO_PAD.encode(r#"{"sub":"admin","exp":2000}"#);
        parts[1] = &forged;
        assert!(matches!(key.verify(&parts.join("."), NOW), Err(TokenError::Signature)));
    }
}

#[test]
fn each_flaw_has_its_reason() {
    let hs256 = json!({ "alg": "HS256" });
    for (head, claims, reason) in [
        (json!({ "alg": "none" }), json!({ "sub": "a", "exp": 2000 }), "HS256"),
        (json!({ "alg": "HS256", "crit": ["x"] }), json!({ "sub": "a", "exp": 2000 }), "plain"),
        (hs256.clone(), json!({ "sub": "a" }), "`exp`"),
        (hs256.clone(), json!({ "sub": "a", "exp": 1000 }), "expired"),
        (hs256.clone(), json!({ "sub": "a", "exp": 2000, "nbf": 1031 }), "not valid yet"),
        (hs256.clone(), json!({ "sub": "a", "exp": 2000, "nbf": "1500" }), "cannot be used"),
        (hs256.clone(), json!({ "sub": "a", "exp": 2000, "aud": "shop" }), "audience"),
        (hs256.clone(), json!({ "sub": "a\n", "exp": 2000 }), "printable"),
        (hs256.clone(), json!({ "sub": "a".repeat(129), "exp": 2000 }), "128"),
    ] {
        let refusal = key().verify(&token(&head, &claims, SECRET), NOW).unwrap_err().to_string();
        assert!(refusal.contains(reason), "{claims}: {refusal}");
    }
    let addressed = |aud| token(&hs256, &json!({ "sub": "a", "exp": 1000.5, "nbf": 1029, "aud": aud }), SECRET);
    let takes = |aud| key().for_audience("eu").verify(&addressed(aud), NOW).is_ok();
    assert_eq!([json!("eu"), json!(["us", "eu"]), json!("us"), json!(null)].map(takes), [true, true, false, false]);
    assert!(TokenKey::from_secret(&SECRET[1..]).unwrap_err().contains("32 bytes"));
}

#[test]
fn a_token_that_would_outlive_the_longest_lifetime_is_refused() {
    let now = Duration::from_secs(1_800_000_000);
    let expiring = |exp: u64| token(&json!({ "alg": "HS256" }), &json!({ "sub": "a", "exp": exp }), SECRET);
    let in_milliseconds = expiring(1_800_000_600_000);
    assert!(matches!(key().verify(&in_milliseconds, now), Err(TokenError::LivesTooLong(_))));
    assert!(key().verify(&expiring(1_800_000_000 + 90 * 86_400), now).is_ok());
    let strict = key().with_max_lifetime(Duration::from_secs(600));
    assert!(strict.verify(&expiring(1_800_000_630), now).is_ok(), "the backend's clock may run ahead");
    assert!(matches!(strict.verify(&expiring(1_800_000_631), now), Err(TokenError::LivesTooLong(_))));
}

/// The PEM blocks of `foreign.txt`, each with its token.
fn foreign_keys() -> Vec<(&'static str, &'static str)> {
    include_str!("foreign.txt").split("===").take(3).map(|case| case.trim().rsplit_once('\n').unwrap()).collect()
}

#[test]
fn every_key_of_a_pem_file_and_of_another_librarys_jwks_verifies() {
    let (blocks, tokens): (Vec<_>, Vec<_>) = foreign_keys().into_iter().unzip();
    let indented = blocks.join("\n").replace('\n', "\r\n  ");
    // `cat` joins files that lack a last newline without one.
    for file in [&blocks.join("\n"), &blocks.concat(), &indented, include_str!("foreign.json")] {
        let keys = TokenKey::from_public_pem(file.as_bytes()).unwrap();
        assert_eq!(keys.keys.len(), 3);
        for token in &tokens {
            keys.verify(token, NOW).unwrap();
        }
    }
}

#[test]
fn a_kid_picks_its_key_and_no_other() {
    let [old, new] = [1, 2].map(|seed| Ed25519KeyPair::from_seed_unchecked(&[seed; 32]).unwrap());
    let jwk = |kid, pair: &Ed25519KeyPair| json!({ "kty": "OKP", "crv": "Ed25519", "kid": kid, "x": URL_SAFE_NO_PAD.encode(pair.public_key()) });
    let set = json!({ "keys": [jwk("old", &old), jwk("new", &new)] });
    let keys = TokenKey::from_public_pem(set.to_string().as_bytes()).unwrap();
    let verify = |kid: Option<&str>, pair: &Ed25519KeyPair| {
        let parts = [json!({ "alg": "EdDSA", "kid": kid }), json!({ "sub": "a", "exp": 2000 })];
        let message = parts.map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        keys.verify(&format!("{message}.{}", URL_SAFE_NO_PAD.encode(pair.sign(message.as_bytes()))), NOW)
    };
    assert!(verify(Some("old"), &old).is_ok() && verify(Some("new"), &new).is_ok() && verify(None, &new).is_ok());
    assert!(matches!(verify(Some("old"), &new), Err(TokenError::Signature)));
    assert!(matches!(verify(Some("retired"), &old), Err(TokenError::UnknownKey)));

    let with_odd_kid = token(&json!({ "alg": "HS256", "kid": 7 }), &json!({ "sub": "a", "exp": 2000 }), SECRET);
    assert!(key().verify(&with_odd_kid, NOW).is_ok(), "a key without an id takes any `kid`");
}

#[test]
fn a_key_that_can_never_verify_is_refused() {
    let set: Value = serde_json::from_str(include_str!("foreign.json")).unwrap();
    let changed = |index: usize, field: &str, value: &str| {
        let mut set = set.clone();
        set["keys"][index][field] = value.into();
        set.to_string()
    };
    let (good_pem, _) = foreign_keys()[0];
    let (p256_pem, _) = foreign_keys()[1];
    for (file, cause) in [
        (changed(0, "x", "AAAA"), "key 1: the public key is damaged"),
        (changed(0, "crv", "X25519"), "key 1: the public key is none of"),
        (changed(0, "use", "SIG"), "key 1: its `use` must be"),
        (changed(0, "d", "AAAA"), "key 1: it is a private"),
        (changed(1, "y", &URL_SAFE_NO_PAD.encode([7; 32])), "key 2: the public key is no point on P-256"),
        (changed(1, "crv", "secp256k1"), "key 2: the public key is none of"),
        (changed(2, "n", &URL_SAFE_NO_PAD.encode([255; 128])), "key 3: an RSA key has 2048 to 8192 bits, not 1024"),
        (changed(2, "e", "AQ"), "key 3: the public key is damaged"),
        (changed(2, "alg", "PS256"), "key 3: it is for another algorithm than RS256"),
        (json!({ "keys": [set["keys"][3]] }).to_string(), "a JWK for signatures"),
        (json!({ "keys": vec![&set["keys"][0]; 33] }).to_string(), "the most is 32"),
        ("{\n\"keys\": [".to_owned(), "line 2"),
        (format!("{good_pem}\n{}", p256_pem.replace("Y3tn", "Y3tm")), "key 2: the public key is no point"),
        (format!("{good_pem}\n{}", &p256_pem[..60]), "key 2: the public key is damaged"),
        (format!("{good_pem}\n{}", p256_pem.replace("PUBLIC", "RSA PUBLIC")), "openssl rsa"),
    ] {
        let refusal = TokenKey::from_public_pem(file.as_bytes()).unwrap_err();
        assert!(refusal.contains(cause), "{cause}: {refusal}");
    }
}

proptest! {
    #[test]
    fn no_changed_token_verifies(at: prop::sample::Index, with in "[!-~]") {
        let mut token = Claims::new("a", Duration::from_secs(60)).sign(SECRET);
        let original = token.clone();
        let at = at.index(token.len());
        token.replace_range(at..=at, &with);
        prop_assert_eq!(key().verify(&token, unix_now()).is_ok(), token == original);
    }
}
