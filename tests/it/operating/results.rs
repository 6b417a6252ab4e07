//! Results that are posted to a backend.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::Value;

use super::guests::{Guest, profile, wait_until};
use super::http::metric;
use super::process::Process;
use crate::command::assert_refused_in;

#[derive(Clone)]
struct Post {
    /// The request line and the headers.
    head: Vec<String>,
    body: Value,
}

struct Backend {
    port: u16,
    posts: Arc<Mutex<Vec<Post>>>,
}

impl Backend {
    /// Answers with each of `statuses` in turn, and then with the last for ever.
    fn start(statuses: &'static [u16], tls: Option<Arc<ServerConfig>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let posts = Arc::<Mutex<Vec<Post>>>::default();
        let backend = Self { port: listener.local_addr().unwrap().port(), posts: posts.clone() };
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let status = statuses[posts.lock().unwrap().len().min(statuses.len() - 1)];
                _ = match tls.clone().map(|tls| ServerConnection::new(tls).unwrap()) {
                    Some(connection) => answer(StreamOwned::new(connection, stream), status, &posts),
                    None => answer(stream, status, &posts),
                };
            }
        });
        backend
    }

    fn posts(&self) -> Vec<Post> {
        self.posts.lock().unwrap().clone()
    }
}

fn answer(mut stream: impl Read + Write, status: u16, posts: &Mutex<Vec<Post>>) -> io::Result<()> {
    let mut reader = BufReader::new(&mut stream);
    let head: Vec<_> = (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let body = serde_json::from_reader(reader.take(length.unwrap_or(0)))?;
    posts.lock().unwrap().push(Post { head, body });
    write!(stream, "HTTP/1.1 {status} X\r\nLocation: /elsewhere\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")?;
    stream.flush()
}

/// An authority's PEM, and a TLS 1.2 server whose certificate for 127.0.0.1 it has signed.
fn authority_and_server() -> (String, Arc<ServerConfig>) {
    let mut parameters = CertificateParams::new([]).unwrap();
    parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let authority = CertifiedIssuer::self_signed(parameters, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let certificate = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap().signed_by(&key, &authority).unwrap();
    let config = ServerConfig::builder_with_provider(boresight_transport::quic::crypto())
        .with_protocol_versions(&[&rustls::version::TLS12])
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate.der().clone()], PrivateKeyDer::Pkcs8(key.serialize_der().into()));
    (authority.pem(), Arc::new(config.unwrap()))
}

#[test]
fn a_result_is_posted_again_until_it_is_taken() {
    let folder = tempfile::tempdir().unwrap();
    let backend = Backend::start(&[503, 302, 204], None);
    let config = format!("[results]\nurl = 'http://127.0.0.1:{}/hook/s3cr3t'\ntoken = 'swordfish'", backend.port);
    let server = Process::start(folder.path(), &config, &[]);
    drop(Guest::join(server.address, profile("ada")));
    wait_until("it is taken", || metric(&server.get("/metrics").body, "results_posted_total") == 1.0);
    assert_eq!(metric(&server.get("/metrics").body, "results_retried_total"), 2.0);
    let log = server.terminate();
    assert!(log.contains("503") && !log.contains("s3cr3t") && !log.contains("swordfish"));

    let posts = backend.posts();
    let result = &posts[0].body;
    assert!(result["event"] == "match_ended" && result["players"][0]["name"] == "ada", "{result}");
    assert_eq!(posts.len(), 3);
    for Post { head, body } in &posts {
        assert_eq!(head[0], "POST /hook/s3cr3t HTTP/1.1");
        assert!(head.contains(&"authorization: Bearer swordfish".to_owned()));
        assert!(head.contains(&format!("idempotency-key: {}", result["match_id"].as_str().unwrap())));
        assert_eq!(body, result);
    }
}

#[test]
fn the_last_result_is_posted_over_https_before_the_server_exits() {
    let folder = tempfile::tempdir().unwrap();
    let (authority, tls) = authority_and_server();
    let backend = Backend::start(&[500, 200], Some(tls));
    std::fs::write(folder.path().join("ca.pem"), authority).unwrap();
    let config = format!("[results]\nurl = 'https://127.0.0.1:{}'\nca = 'ca.pem'", backend.port);
    let server = Process::start(folder.path(), &config, &[]);
    let _guest = Guest::join(server.address, profile("ada"));
    server.terminate();
    let causes: Vec<_> = backend.posts().iter().map(|post| post.body["cause"].clone()).collect();
    assert_eq!(causes, ["shutdown", "shutdown"]);
}

#[test]
fn a_backend_that_is_not_trusted_gets_nothing_and_the_result_is_logged() {
    let folder = tempfile::tempdir().unwrap();
    let backend = Backend::start(&[200], Some(authority_and_server().1));
    std::fs::write(folder.path().join("ca.pem"), authority_and_server().0).unwrap();
    let config = format!("[results]\nurl = 'https://127.0.0.1:{}'\nca = 'ca.pem'\nwait_at_exit = '3s'", backend.port);
    let server = Process::start(folder.path(), &config, &[]);
    let _guest = Guest::join(server.address, profile("ada"));
    let log = server.terminate();
    assert!(backend.posts().is_empty() && log.contains("invalid peer certificate"), "{log}");
    assert!(log.lines().any(|line| line.contains("never took a result") && line.contains(r#""name":"ada""#)));
}

#[test]
fn a_backend_that_never_answers_holds_up_neither_the_tick_nor_the_exit() {
    let folder = tempfile::tempdir().unwrap();
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let config = format!("[results]\nurl = 'http://{}'\nwait_at_exit = '1s'", silent.local_addr().unwrap());
    let server = Process::start(folder.path(), &config, &[]);
    let guest = Guest::join(server.address, profile("ada"));
    server.admin("map arena");
    let _unanswered = silent.accept().unwrap();
    guest.plays_on();
    assert!(server.terminate().contains("never took a result"));
}

#[test]
fn a_url_that_cannot_work_fails_the_config_check() {
    let folder = tempfile::tempdir().unwrap();
    for (keys, source) in [
        ("url = '127.0.0.1/results'", "results.url"),
        ("url = 'ftp://127.0.0.1/results'", "results.url"),
        ("url = 'http://127.0.0.1:99999/results'", "results.url"),
        ("url = 'http://127.0.0.1'\ntoken = 'Bearer x'", "results.token"),
        ("url = 'https://127.0.0.1'\nca = 'server.toml'", "server.toml: holds no whole certificate"),
    ] {
        std::fs::write(folder.path().join("server.toml"), format!("[results]\n{keys}")).unwrap();
        assert_refused_in(folder.path(), "config check server.toml", &[source]);
    }
}
