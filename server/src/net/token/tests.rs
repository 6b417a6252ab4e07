use boresight_shared::ids::Team;
use proptest::prelude::*;
use ring::hmac;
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
    let algorithms: Vec<_> = cases.iter().map(|(key, _)| key.key.algorithm).collect();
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
        assert_eq!(key.verify(&parts.join("."), NOW).unwrap_err(), "the token's signature is wrong");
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
        let refusal = key().verify(&token(&head, &claims, SECRET), NOW).unwrap_err();
        assert!(refusal.contains(reason), "{claims}: {refusal}");
    }
    let addressed = |aud| token(&hs256, &json!({ "sub": "a", "exp": 1000.5, "nbf": 1029, "aud": aud }), SECRET);
    let takes = |aud| key().for_audience("eu").verify(&addressed(aud), NOW).is_ok();
    assert_eq!([json!("eu"), json!(["us", "eu"]), json!("us"), json!(null)].map(takes), [true, true, false, false]);
    assert!(TokenKey::from_secret(&SECRET[1..]).unwrap_err().contains("32 bytes"));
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
