//! Letting clients into a match that another program steps.

use boresight_client::{Client, Event, Profile};
use boresight_server::content::Sources;
use boresight_server::host::{Host, Message, Setup, Venue};
use proptest::prelude::*;

fn host_for_one() -> Host {
    let mut setup = Setup::new([1; 32], [2; 32]);
    setup.max_players = 1;
    Host::new(&Venue::new(Sources::default().load(|rules| rules.netcode.culling = false).unwrap()), &setup)
}

#[test]
fn a_hello_may_come_in_pieces_and_a_full_match_says_so() {
    let mut host = host_for_one();
    let mut sent = Vec::new();
    let profile = Profile::new("first", [3; 32]);
    profile.levels.add(host.venue().content().level().clone());
    let mut client = Client::new(profile);
    let hello = client.take_stream();
    for length in 0..hello.len() {
        assert_eq!(host.connect(&hello[..length], &mut sent), Ok(None));
    }
    let player = host.connect(&hello, &mut sent).unwrap().unwrap();
    let [(to, Message::Stream(welcome))] = &sent[..] else { panic!("{sent:?}") };
    client.receive_stream(welcome).unwrap();
    assert_eq!((*to, client.player(), client.poll_event()), (player, Some(player), Some(Event::MatchBegan)));

    let second = Client::new(Profile::new("second", [4; 32])).take_stream();
    assert!(host.connect(&second, &mut sent).unwrap_err().to_string().contains("full"));
    host.disconnect(player);
    assert_eq!(host.connect(&second, &mut sent), Ok(Some(player)));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(32))]

    #[test]
    fn what_is_no_hello_is_refused_and_takes_no_slot(body in prop::collection::vec(any::<u8>(), 0..200)) {
        let mut host = host_for_one();
        let mut sent = Vec::new();
        prop_assert!(host.connect(&[&(body.len() as u32).to_le_bytes()[..], &body].concat(), &mut sent).is_err());
        prop_assert!(host.connect(&[&[0xff; 4][..], &body].concat(), &mut sent).is_err());
        prop_assert_eq!((host.client_count(), sent.len()), (0, 0));
    }
}
