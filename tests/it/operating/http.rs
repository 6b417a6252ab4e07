//! The admin API as HTTP: what clients, probes and load balancers send.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::Duration;

use boresight_server::admin::Admin;
use boresight_server::net::{Fault, Secret, Server};
use serde_json::Value;

use super::guests::{serve, wait_until};
use super::process::{Process, get};

pub const ADMIN_TOKEN: &str = "the-admin-token-of-the-test";
pub const WITH_TOKEN: &[(&str, &str)] = &[("BORESIGHT_ADMIN_TOKEN", ADMIN_TOKEN)];

pub fn send(server: &Process, request: &str) -> BufReader<TcpStream> {
    let mut stream = TcpStream::connect(server.admin).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    BufReader::new(stream)
}

pub fn authorised(route: &str, body: &str) -> String {
    format!("{route} HTTP/1.1\r\nauthorization: bearer {ADMIN_TOKEN}\r\nContent-Length: {}\r\n\r\n{body}", body.len())
}

pub fn answer(server: &Process, request: &str) -> String {
    let mut text = String::new();
    _ = send(server, request).read_to_string(&mut text);
    text
}

/// The event stream, as a real HTTP client reads it.
pub fn follow(server: &Process, query: &str) -> impl Iterator<Item = Value> + use<> {
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let request = agent.get(format!("http://{}/v1/events{query}", server.admin));
    let answer = request.header("Authorization", format!("Bearer {ADMIN_TOKEN}")).call().unwrap();
    let lines = BufReader::new(answer.into_body().into_reader()).lines();
    lines.map(|line| serde_json::from_str(&line.unwrap()).unwrap())
}

/// The API of a server in this process.
pub fn admin_of(server: &Server) -> Admin {
    let reload = Box::new(|| unreachable!("the test does not reload"));
    Admin::start(server, "127.0.0.1:0".parse().unwrap(), Secret::new(ADMIN_TOKEN), reload).unwrap()
}

/// The value of the sample of this name, after `boresight_`.
pub fn metric(page: &str, name: &str) -> f64 {
    let prefix = format!("boresight_{name} ");
    page.lines().find_map(|line| line.strip_prefix(&prefix)).unwrap().parse().unwrap()
}

#[test]
fn the_event_stream_is_chunked_and_has_a_heartbeat() {
    let folder = tempfile::tempdir().unwrap();
    let server = Process::start(folder.path(), "", WITH_TOKEN);
    let lines = send(&server, &authorised("GET /v1/events", "")).lines().map(Result::unwrap);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    assert!(head.contains(&"Transfer-Encoding: chunked".to_owned()), "{head:?}");
    for heartbeat in follow(&server, "").take(2) {
        assert!(heartbeat["event"] == "heartbeat" && heartbeat["seq"] == 0, "{heartbeat}");
    }
}

#[test]
fn a_chunked_body_is_read_up_to_the_limit() {
    let folder = tempfile::tempdir().unwrap();
    let server = Process::start(folder.path(), "", WITH_TOKEN);
    let post = |chunks: &[&str]| {
        let head =
            format!("POST /v1/ban HTTP/1.1\r\nAuthorization: Bearer {ADMIN_TOKEN}\r\nTransfer-Encoding: chunked");
        let body: String = chunks.iter().map(|chunk| format!("{:x}\r\n{chunk}\r\n", chunk.len())).collect();
        answer(&server, &format!("{head}\r\n\r\n{body}0\r\n\r\n"))
    };
    let banned = post(&[r#"{"ident"#, r#"ity":"mallory"}"#]);
    assert!(banned.starts_with("HTTP/1.1 200") && banned.contains("mallory"), "{banned}");
    assert!(post(&[&" ".repeat(16_384), "{}"]).starts_with("HTTP/1.1 413"));
}

#[test]
fn head_and_wrong_methods_are_answered_as_http_says() {
    let folder = tempfile::tempdir().unwrap();
    let server = Process::start(folder.path(), "", WITH_TOKEN);
    let anonymous = |route: &str| format!("{route} HTTP/1.1\r\n\r\n");
    let heads = [anonymous("HEAD /healthz"), anonymous("HEAD /metrics"), authorised("HEAD /v1/events", "")];
    for request in heads {
        let answer = answer(&server, &request);
        assert!(answer.starts_with("HTTP/1.1 200") && answer.ends_with("\r\n\r\n"), "{request}{answer}");
    }
    for (request, status, header) in [
        (authorised("GET /v1/drain", ""), "405", "Allow: POST"),
        (authorised("DELETE /v1/bans", ""), "405", "Allow: GET,HEAD"),
        (anonymous("POST /healthz"), "405", "Allow: GET,HEAD"),
        (authorised("GET /v1/nothing", ""), "404", "Content-Type: application/json"),
        (anonymous("GET /v1/nothing"), "401", "Www-Authenticate: Bearer"),
    ] {
        let answer = answer(&server, &request);
        assert!(answer.starts_with(&format!("HTTP/1.1 {status}")), "{request}{answer}");
        assert!(answer.contains(header) && answer.contains(r#"{"error":"#), "{request}{answer}");
    }
    let mut probe = send(&server, "GET /healthz HTTP/1.0\r\n\r\n");
    probe.get_ref().shutdown(Shutdown::Write).unwrap();
    assert!((&mut probe).lines().next().unwrap().unwrap().ends_with("200 OK"));
}

#[test]
fn stalled_connections_keep_no_health_check_waiting_and_break_no_stream() {
    let folder = tempfile::tempdir().unwrap();
    let server = Process::start(folder.path(), "", WITH_TOKEN);
    let mut events = follow(&server, "");
    let mut stalled: Vec<_> = (0..300).map(|_| send(&server, "GET /hea")).collect();
    assert_eq!(server.get("/healthz").status, 200);
    // The oldest was closed to make room. Had the check waited for its deadline, it would have been told 408.
    let mut told = String::new();
    _ = stalled[0].read_to_string(&mut told);
    assert_eq!(told, "");
    answer(&server, &authorised("POST /v1/drain", ""));
    assert!(events.any(|event| event["event"] == "draining"));
}

#[test]
fn a_server_whose_lobby_has_died_is_unhealthy() {
    let server = serve("", |_| ());
    let admin = admin_of(&server);
    wait_until("it is healthy", || get(admin.address(), "/healthz").status == 200);
    server.inject(Fault::LobbyPanic);
    wait_until("the lobby is named", || get(admin.address(), "/healthz").body.contains("the lobby thread has failed"));
    assert_eq!(get(admin.address(), "/healthz").status, 503);
    assert_eq!(metric(&get(admin.address(), "/metrics").body, "healthy"), 0.0);
}
