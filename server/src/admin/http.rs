//! As much of HTTP/1.1 as the API needs: one small request a connection, within a deadline.

use std::io;
use std::time::Duration;

use tokio::net::TcpStream;
use tokio::time::timeout;

const MAX_REQUEST_BYTES: usize = 16 << 10;
const MAX_HEADERS: usize = 64;
/// For a whole request to come, and for each answer or batch of events to be taken.
const DEADLINE: Duration = Duration::from_secs(5);

pub struct Request {
    pub method: String,
    pub path: String,
    pub query: String,
    pub bearer: Option<String>,
    pub body: Vec<u8>,
}

pub struct Response {
    pub status: u16,
    pub content_type: &'static str,
    pub body: String,
}

impl Response {
    pub fn json(value: &serde_json::Value) -> Self {
        Self { status: 200, content_type: "application/json", body: format!("{value}\n") }
    }

    pub fn error(status: u16, cause: impl std::fmt::Display) -> Self {
        Self { status, ..Self::json(&serde_json::json!({ "error": cause.to_string() })) }
    }

    pub async fn send(&self, stream: &TcpStream) -> io::Result<()> {
        let head = head(self.status, self.content_type);
        write(stream, format!("{head}Content-Length: {}\r\n\r\n{}", self.body.len(), self.body).as_bytes()).await
    }
}

/// The status line and the headers that every answer has.
pub fn head(status: u16, content_type: &str) -> String {
    let words = match status {
        200 => "OK",
        401 => "Unauthorized\r\nWWW-Authenticate: Bearer",
        404 => "Not Found",
        503 => "Service Unavailable",
        _ => "Error",
    };
    format!(
        "HTTP/1.1 {status} {words}\r\nContent-Type: {content_type}\r\nX-Content-Type-Options: nosniff\r\n\
         Cache-Control: no-store\r\nConnection: close\r\n"
    )
}

pub async fn read(stream: &TcpStream) -> Result<Request, Response> {
    let whole = async {
        let mut bytes = vec![0; MAX_REQUEST_BYTES];
        let mut length = 0;
        loop {
            _ = stream.readable().await;
            match stream.try_read(&mut bytes[length..]) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => continue,
                Ok(0) | Err(_) => return Err(Response::error(400, "the request broke off")),
                Ok(more) => length += more,
            }
            match parse(&bytes[..length])? {
                Some(request) => return Ok(request),
                None if length == MAX_REQUEST_BYTES => return Err(too_large()),
                None => {}
            }
        }
    };
    timeout(DEADLINE, whole).await.unwrap_or_else(|_| Err(Response::error(408, "the request took too long to come")))
}

pub async fn write(stream: &TcpStream, mut bytes: &[u8]) -> io::Result<()> {
    let whole = async {
        while !bytes.is_empty() {
            stream.writable().await?;
            match stream.try_write(bytes) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                written => bytes = &bytes[written?..],
            }
        }
        Ok(())
    };
    timeout(DEADLINE, whole).await?
}

/// Whether the peer has hung up. What it has sent is thrown away.
pub fn has_hung_up(stream: &TcpStream) -> bool {
    stream.try_read(&mut [0; 4096]).map_or_else(|error| error.kind() != io::ErrorKind::WouldBlock, |read| read == 0)
}

fn parse(bytes: &[u8]) -> Result<Option<Request>, Response> {
    let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut head = httparse::Request::new(&mut headers);
    let parsed = head.parse(bytes).map_err(|error| Response::error(400, format_args!("this is not HTTP: {error}")))?;
    let httparse::Status::Complete(head_bytes) = parsed else { return Ok(None) };
    let header = |name: &str| {
        let found = head.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
        found.map(|header| String::from_utf8_lossy(header.value).trim().to_owned())
    };
    if header("transfer-encoding").is_some() {
        return Err(Response::error(411, "send the body with a Content-Length"));
    }
    let length = header("content-length").map_or(Ok(0), |length| length.parse::<usize>());
    let length = length.ok().filter(|&length| length <= MAX_REQUEST_BYTES - head_bytes).ok_or_else(too_large)?;
    let Some(body) = bytes[head_bytes..].get(..length) else { return Ok(None) };
    let target = head.path.unwrap_or_default();
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let bearer = header("authorization").and_then(|value| {
        let (scheme, token) = value.split_once(' ')?;
        scheme.eq_ignore_ascii_case("bearer").then(|| token.trim().to_owned())
    });
    let method = head.method.unwrap_or_default().to_owned();
    Ok(Some(Request { method, path: path.to_owned(), query: query.to_owned(), bearer, body: body.to_vec() }))
}

fn too_large() -> Response {
    Response::error(413, format_args!("a request has at most {MAX_REQUEST_BYTES} bytes"))
}
