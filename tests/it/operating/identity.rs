//! A client proves its key, and no server can pose as it.

use std::net::UdpSocket;
use std::sync::Arc;
use std::time::{Duration, Instant};

use boresight_client::{Client, CloseCode, Profile};
use boresight_server::host::{Host, JoinGrant, Setup};
use boresight_transport::quic::{self, QuicConnection};
use quinn_proto::crypto::rustls::QuicServerConfig;
use quinn_proto::{DatagramEvent, Endpoint, EndpointConfig, ServerConfig};
use rustls::pki_types::PrivatePkcs8KeyDer;

use super::guests::{Guest, serve, venue, wait_until};
use super::process::Process;
use super::raw::Raw;

const KEY: [u8; 32] = [7; 32];
/// What protocol version 1 called the holder of `KEY`.
const LEGACY_IDENTITY: &str = "key:4bb06f8e4e3a7715d201d573";

fn bare_endpoint() -> Endpoint {
    let made = rcgen::generate_simple_self_signed(["boresight".to_owned()]).unwrap();
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    let builder = rustls::ServerConfig::builder_with_provider(quic::crypto());
    let builder = builder.with_protocol_versions(&[&rustls::version::TLS13]).unwrap();
    let mut tls = builder.with_no_client_auth().with_single_cert(vec![made.cert.der().clone()], key.into()).unwrap();
    tls.alpn_protocols = vec![quic::ALPN.to_vec()];
    let config = ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(tls).unwrap()));
    Endpoint::new(Arc::new(EndpointConfig::default()), Some(Arc::new(config)), false, None)
}

/// The hello that a real client with `KEY` tells a server.
fn overhear_hello() -> Vec<u8> {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let _guest = Guest::knock(socket.local_addr().unwrap(), Profile::new("ada", KEY));
    let mut bytes = [0; 2048];
    let (length, from) = socket.recv_from(&mut bytes).unwrap();
    let mut endpoint = bare_endpoint();
    let event = endpoint.handle(Instant::now(), from, None, None, bytes[..length].into(), &mut Vec::new());
    let Some(DatagramEvent::NewConnection(incoming)) = event else { panic!("no handshake began") };
    let accepted = endpoint.accept(incoming, Instant::now(), &mut Vec::new(), None).unwrap();
    let mut connection = QuicConnection::new(endpoint, accepted);

    socket.set_nonblocking(true).unwrap();
    let mut hello = Vec::new();
    wait_until("the hello comes", || {
        let now = Instant::now();
        while let Ok(length) = socket.recv(&mut bytes) {
            connection.receive(now, from, bytes[..length].into());
        }
        connection.advance(now);
        connection.read(|bytes| hello.extend_from_slice(bytes));
        connection.transmit(now, &mut Vec::new(), |to, packet| _ = socket.send_to(packet, to));
        !hello.is_empty()
    });
    hello
}

#[test]
fn no_hello_holds_the_key() {
    let without_quic = Client::new(Profile::new("ada", KEY)).take_stream();
    for hello in [overhear_hello(), without_quic] {
        assert!(!hello.windows(8).any(|window| window == &KEY[..8]));
    }
}

#[test]
fn a_hello_that_one_server_heard_opens_no_other() {
    let hello = overhear_hello();
    let mut host = Host::new(&venue(""), &Setup::new([1; 32], [2; 32]));
    assert!(host.connect(&hello, &mut Vec::new()).unwrap_err().to_string().contains("prove"));

    let server = serve("", |_| ());
    let owner = Guest::join(server.address(), Profile::new("ada", KEY));
    let unbound = Client::new(Profile::new("ada", KEY)).take_stream();
    for hello in [hello, unbound] {
        assert!(Raw::saying(server.address(), &hello).last_words().contains("prove"));
    }
    owner.plays_on();
}

#[test]
fn an_embedded_host_takes_a_bound_hello_only_with_its_binding() {
    let hello = Client::with_channel_binding(Profile::new("ada", KEY), b"this connection").take_stream();
    let mut host = Host::new(&venue(""), &Setup::new([1; 32], [2; 32]));
    let mut connect = |binding: &[u8]| host.connect_bound(&hello, binding, &JoinGrant::default(), &mut Vec::new());
    assert_eq!(connect(b"another connection").unwrap_err().code(), CloseCode::ProtocolError);
    assert!(connect(b"this connection").unwrap().is_some());
}

#[test]
fn a_stored_key_is_still_banned_and_still_traced_by_its_legacy_identity() {
    let folder = tempfile::tempdir().unwrap();
    let key_file = folder.path().join("player.key");
    std::fs::write(&key_file, format!("{}\n", "07".repeat(32))).unwrap();
    let ada = || Profile::with_key_file("ada", &key_file).unwrap();
    std::fs::create_dir(folder.path().join("boresight-state")).unwrap();
    let bans = format!("version = 1\n\n[[ban]]\nidentity = \"{LEGACY_IDENTITY}\"\nreason = \"aimbot\"\n");
    std::fs::write(folder.path().join("boresight-state/bans.toml"), bans).unwrap();
    let server = Process::start(folder.path(), "", &[]);
    Guest::knock(server.address, ada()).is_closed_with(CloseCode::Banned);

    server.admin(&format!("unban {LEGACY_IDENTITY}"));
    let forgiven = Guest::join(server.address, ada());
    let listed: serde_json::Value = serde_json::from_str(&server.admin("players --json")).unwrap();
    assert_eq!(listed["players"][0]["claimed_legacy_identity"], LEGACY_IDENTITY, "{listed}");
    server.admin(&format!("ban --identity {LEGACY_IDENTITY}"));
    forgiven.is_closed_with(CloseCode::Banned);

    let agent: ureq::Agent =
        ureq::Agent::config_builder().proxy(None).timeout_global(Some(Duration::from_secs(60))).build().into();
    let request = agent.get(format!("http://{}/v1/events?since=0", server.admin));
    let token = std::fs::read_to_string(folder.path().join("boresight-state/admin-token")).unwrap();
    let answer = request.header("Authorization", format!("Bearer {}", token.trim())).call().unwrap();
    let lines = std::io::BufRead::lines(std::io::BufReader::new(answer.into_body().into_reader()));
    let mut events = lines.filter_map(|line| serde_json::from_str::<serde_json::Value>(&line.unwrap()).ok());
    let joined = events.find(|event| event["event"] == "player_joined").unwrap();
    let ended = events.find(|event| event["event"] == "match_ended").unwrap();
    for line in [&joined, &ended["players"][0]] {
        assert_eq!(line["claimed_legacy_identity"], LEGACY_IDENTITY, "{line}");
        assert_eq!(line["identity"], listed["players"][0]["identity"]);
    }
}
