//! `boresight serve` as a process, in a folder of its own.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use super::guests::wait_until;
use crate::command::printed_in;

pub const FLOOR_OBJ: &str = "v -20 0 -20\nv -20 0 20\nv 20 0 20\nv 20 0 -20\nf 1 2 3 4\n";

pub struct Answer {
    pub status: u16,
    pub body: String,
}

pub fn get(admin: SocketAddr, path: &str) -> Answer {
    let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
    let agent: ureq::Agent = config.timeout_global(Some(Duration::from_secs(30))).build().into();
    let answer = agent.get(format!("http://{admin}{path}")).call().unwrap();
    Answer { status: answer.status().as_u16(), body: answer.into_body().read_to_string().unwrap() }
}

pub struct Process<'a> {
    pub address: SocketAddr,
    pub admin: SocketAddr,
    pub fingerprint: String,
    folder: &'a Path,
    child: Child,
    lines: std::io::Lines<BufReader<ChildStdout>>,
}

impl<'a> Process<'a> {
    /// Writes `config` to `server.toml` and serves it at 20 Hz, logging all there is to `log`.
    pub fn start(folder: &'a Path, config: &str, environment: &[(&str, &str)]) -> Self {
        std::fs::write(folder.join("server.toml"), config).unwrap();
        let mut child = Command::new(env!("CARGO_BIN_EXE_boresight"))
            .current_dir(folder)
            .args("serve --config server.toml --listen 127.0.0.1:0 --tick-rate 20 --duration 5m --json".split(' '))
            .env("BORESIGHT_LOG_LEVEL", "trace")
            .envs(environment.iter().copied())
            .stdout(Stdio::piped())
            .stderr(std::fs::File::create(folder.join("log")).unwrap())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let first = lines.next().unwrap_or_else(|| panic!("{:?}", std::fs::read_to_string(folder.join("log"))));
        let listening: Value = serde_json::from_str(&first.unwrap()).unwrap();
        let text = |key: &str| listening[key].as_str().unwrap().to_owned();
        let address = text("address").parse().unwrap();
        let admin = text("admin").parse().unwrap();
        Self { address, admin, fingerprint: text("fingerprint"), folder, child, lines }
    }

    pub fn admin_arguments(&self, command: &str) -> String {
        format!("admin {command} --config server.toml --admin {}", self.admin)
    }

    #[track_caller]
    pub fn admin(&self, command: &str) -> String {
        printed_in(self.folder, &self.admin_arguments(command))
    }

    pub fn get(&self, path: &str) -> Answer {
        get(self.admin, path)
    }

    /// Waits for a clean exit, and returns the log.
    pub fn exits(mut self) -> String {
        wait_until("the server exits", || self.child.try_wait().unwrap().is_some());
        assert!(self.child.wait().unwrap().success());
        assert!(self.lines.next().unwrap().unwrap().contains(r#""event":"stopped""#));
        std::fs::read_to_string(self.folder.join("log")).unwrap()
    }

    pub fn terminate(self) -> String {
        let told = Command::new("sh").args(["-c", &format!("kill -TERM {}", self.child.id())]).status();
        assert!(told.unwrap().success());
        self.exits()
    }
}

impl Drop for Process<'_> {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
