//! Letting clients into a match that another program steps.

use std::time::Duration;

use boresight_client::{Client, Event, Profile, Team};
use boresight_replay::{Reader, Recorder};
use boresight_server::content::{Mode, Sources};
use boresight_server::host::{CloseCode, Host, JoinGrant, Message, Occupant, PlayerId, Setup, Venue};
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

/// A listen server of team deathmatch with one remote client, on a link without delay.
struct ListenServer {
    host: Host,
    recorder: Recorder<Vec<u8>>,
    client: Option<(PlayerId, Client)>,
    sent: Vec<(PlayerId, Message)>,
}

impl ListenServer {
    fn new(max_players: usize) -> Self {
        let content = Sources::default().load(|rules| {
            rules.mode = Mode::TeamDeathmatch;
            rules.tick_rate = 32.try_into().unwrap();
            rules.netcode.culling = false;
        });
        let mut setup = Setup::new([1; 32], [2; 32]);
        setup.max_players = max_players;
        let host = Host::new(&Venue::new(content.unwrap()), &setup);
        Self { recorder: Recorder::new(Vec::new(), host.header()).unwrap(), host, client: None, sent: Vec::new() }
    }

    fn connect(&mut self, identity: &str, team: Team) -> Result<PlayerId, CloseCode> {
        let mut client = Client::new(Profile::new("guest", [3; 32]));
        let mut grant = JoinGrant::default();
        grant.identity = Some(identity.to_owned());
        grant.team = Some(team);
        let connected = self.host.connect_as(&client.take_stream(), &grant, &mut self.sent);
        let player = connected.map_err(|refused| refused.code())?.unwrap();
        self.client = Some((player, client));
        Ok(player)
    }

    fn play(&mut self, seconds: u32) {
        for _ in 0..32 * seconds {
            let now = Duration::from_micros(self.host.next_step_us() as u64);
            let sent = std::mem::take(&mut self.sent);
            if let Some((player, client)) = &mut self.client {
                for (to, message) in sent {
                    assert_eq!(to, *player, "nothing for a bot leaves the host");
                    match message {
                        Message::Datagram(bytes) => client.receive_datagram(now, &bytes),
                        Message::Stream(bytes) => client.receive_stream(&bytes).unwrap(),
                        Message::Close(reason) => panic!("{reason}"),
                    }
                }
                client.advance(now);
                self.host.receive_stream(*player, &client.take_stream(), &mut self.sent);
                if let Some(datagram) = client.take_datagram() {
                    self.host.receive_datagram(*player, datagram, now.as_micros() as i64);
                }
            }
            self.recorder.record(self.host.step(&mut self.sent)).unwrap();
        }
    }

    fn drop_out(&mut self, held_for: Duration) {
        let (player, _) = self.client.take().unwrap();
        assert!(self.host.hold(player, held_for));
        self.sent.clear();
    }

    fn roster(&self) -> Vec<(&str, Option<Team>, Occupant)> {
        self.host.roster().map(|(entrant, occupant)| (&*entrant.identity, entrant.team, occupant)).collect()
    }
}

#[test]
fn an_embedder_grants_teams_adds_bots_holds_slots_and_verifies_the_replay() {
    let mut server = ListenServer::new(2);
    let ada = server.connect("account:7", Team::Blue).unwrap();
    server.host.add_bot(&boresight_client_sim::bots(Some(0.5), [4; 32]), Some(Team::Red)).unwrap();
    server.play(3);
    let bot = ("bot:1", Some(Team::Red), Occupant::Bot);
    assert_eq!(server.roster(), [("account:7", Some(Team::Blue), Occupant::Player), bot]);
    assert_eq!(server.host.scores().len(), 2, "both have begun to play");

    server.drop_out(Duration::from_secs(2));
    server.play(1);
    assert_eq!(server.roster(), [("account:7", Some(Team::Blue), Occupant::Held), bot]);
    assert_eq!(server.connect("account:8", Team::Blue), Err(CloseCode::Full));
    assert_eq!(server.connect("account:7", Team::Red), Ok(ada));
    server.play(3);
    assert_eq!(server.roster()[0], ("account:7", Some(Team::Blue), Occupant::Player));

    server.drop_out(Duration::from_secs(2));
    server.play(3);
    assert_eq!(server.roster(), [bot]);

    let replay = server.recorder.finish().unwrap();
    let verification = boresight_server::verify(&mut Reader::new(&replay[..]).unwrap()).unwrap();
    assert_eq!((verification.ticks, verification.mismatch), (32 * 10, None));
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
