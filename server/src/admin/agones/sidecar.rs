//! The calls of the Agones sidecar's HTTP API.
//!
//! The sidecar only queues a change. That a call succeeded does not mean that Kubernetes has the change yet.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::{Value, json};
use ureq::Agent;

const CALL_DEADLINE: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
#[error("{path}: {cause}")]
pub struct CallError {
    path: &'static str,
    cause: ureq::Error,
}

impl CallError {
    /// The status of the sidecar's answer, if it gave one.
    pub fn status(&self) -> Option<u16> {
        match self.cause {
            ureq::Error::StatusCode(status) => Some(status),
            _ => None,
        }
    }
}

/// What Kubernetes knows of this server.
pub struct GameServer(Value);

impl GameServer {
    pub fn state(&self) -> State {
        match self.0["status"]["state"].as_str() {
            Some("Ready") => State::Ready,
            Some("Allocated") => State::Allocated,
            Some("Shutdown") => State::Shutdown,
            _ => State::Other,
        }
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.0["object_meta"]["annotations"][key].as_str()
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.0["object_meta"]["labels"][key].as_str()
    }

    /// The list `players`, if the Fleet has one.
    pub fn players(&self) -> Option<BTreeSet<&str>> {
        let list = self.0["status"]["lists"].get("players")?;
        let values = list["values"].as_array().into_iter().flatten();
        Some(values.filter_map(Value::as_str).collect())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Ready,
    Allocated,
    Shutdown,
    Other,
}

pub struct Sidecar {
    agent: Agent,
    port: u16,
}

impl Sidecar {
    pub fn new(port: u16) -> Self {
        let config = Agent::config_builder().timeout_global(Some(CALL_DEADLINE)).max_redirects(0).proxy(None);
        Self { agent: config.build().into(), port }
    }

    pub fn health(&self) -> Result<(), CallError> {
        self.post("/health", &json!({}))
    }

    pub fn ready(&self) -> Result<(), CallError> {
        self.post("/ready", &json!({}))
    }

    pub fn allocate(&self) -> Result<(), CallError> {
        self.post("/allocate", &json!({}))
    }

    pub fn shutdown(&self) -> Result<(), CallError> {
        self.post("/shutdown", &json!({}))
    }

    pub fn add_player(&self, identity: &str) -> Result<(), CallError> {
        self.post("/v1beta1/lists/players:addValue", &json!({ "value": identity }))
    }

    pub fn remove_player(&self, identity: &str) -> Result<(), CallError> {
        self.post("/v1beta1/lists/players:removeValue", &json!({ "value": identity }))
    }

    /// Agones puts `agones.dev/sdk-` before the key.
    pub fn set_annotation(&self, key: &str, value: &str) -> Result<(), CallError> {
        self.put("/metadata/annotation", &json!({ "key": key, "value": value }))
    }

    /// Agones puts `agones.dev/sdk-` before the key.
    pub fn set_label(&self, key: &str, value: &str) -> Result<(), CallError> {
        self.put("/metadata/label", &json!({ "key": key, "value": value }))
    }

    pub fn game_server(&self) -> Result<GameServer, CallError> {
        let path = "/gameserver";
        let body = read(path, self.agent.get(self.url(path)).call())?;
        Ok(GameServer(serde_json::from_slice(&body).unwrap_or_default()))
    }

    fn post(&self, path: &'static str, body: &Value) -> Result<(), CallError> {
        let request = self.agent.post(self.url(path)).content_type("application/json");
        read(path, request.send(body.to_string())).map(drop)
    }

    fn put(&self, path: &'static str, body: &Value) -> Result<(), CallError> {
        let request = self.agent.put(self.url(path)).content_type("application/json");
        read(path, request.send(body.to_string())).map(drop)
    }

    fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }
}

fn read(
    path: &'static str,
    answer: Result<ureq::http::Response<ureq::Body>, ureq::Error>,
) -> Result<Vec<u8>, CallError> {
    answer.and_then(|answer| answer.into_body().read_to_vec()).map_err(|cause| CallError { path, cause })
}
