//! The page that Prometheus scrapes. No label holds anything that a client chose.

use std::fmt::Display;

use boresight_replay::Reason;

use super::http::Response;
use crate::net::control::Control;
use crate::net::stats::{BUCKETS_US, Durations};

#[derive(Default)]
struct Page(String);

impl Page {
    fn family(&mut self, name: &str, kind: &str, help: &str) {
        self.0 += &format!("# HELP {name} {help}\n# TYPE {name} {kind}\n");
    }

    fn single(&mut self, name: &str, kind: &str, help: &str, value: impl Display) {
        self.family(name, kind, help);
        self.0 += &format!("{name} {value}\n");
    }

    fn histogram(&mut self, name: &str, help: &str, durations: &Durations) {
        self.family(name, "histogram", help);
        let ends = BUCKETS_US.iter().map(|&end_us| (end_us as f64 / 1e6).to_string()).chain(["+Inf".to_owned()]);
        let mut count = 0;
        for (end, bucket) in ends.zip(&durations.counts) {
            count += bucket.get();
            self.0 += &format!("{name}_bucket{{le=\"{end}\"}} {count}\n");
        }
        self.0 += &format!("{name}_sum {}\n{name}_count {count}\n", durations.sum_us.get() as f64 / 1e6);
    }
}

pub fn page(control: &Control) -> Response {
    let mut page = Page::default();
    let stats = &control.stats;
    let reports = control.reports();
    let counters = [
        ("ticks", "Steps of matches.", &stats.ticks),
        ("ticks_late", "Steps whose snapshots left after the next tick was due.", &stats.ticks_late),
        ("player_ticks", "Players in each step, added up.", &stats.player_ticks),
        ("commands_on_time", "Player ticks for which a command had come.", &stats.commands_on_time),
        ("shots", "Shots fired.", &stats.shots),
        ("kills", "Players killed.", &stats.kills),
        ("matches_ended", "Matches that reached their limit.", &stats.matches_ended),
        ("matches_failed", "Matches that a failure ended.", &stats.matches_failed),
        ("joins", "Clients that were given a seat.", &stats.joins),
        ("joins_refused", "Clients that were refused.", &stats.joins_refused),
        ("handshakes_limited", "Handshakes over their address's limit.", &stats.handshakes_limited),
        ("packets_limited", "Packets over their address's limit.", &stats.packets_limited),
        ("packets_dropped", "Packets of no connection, or that found an inbox full.", &stats.packets_dropped),
        ("sent_bytes", "UDP payload sent.", &stats.bytes_sent),
        ("received_bytes", "UDP payload received.", &stats.bytes_received),
        ("replays_failed", "Replays that could not be written whole.", &stats.replays_failed),
        ("replays_deleted", "Replays that retention deleted.", &stats.replays_deleted),
    ];
    for (name, help, counter) in counters {
        page.single(&format!("boresight_{name}_total"), "counter", help, counter.get());
    }
    page.family("boresight_refusals_total", "counter", "What clients sent that was refused or clamped.");
    for &reason in Reason::ALL {
        page.0 += &format!("boresight_refusals_total{{reason=\"{}\"}} {}\n", reason.name(), stats.refusals(reason));
    }
    let gauges = [
        ("matches", "Running matches.", reports.len()),
        ("players", "Connected players.", reports.iter().map(|report| report.players).sum()),
        ("bots", "Bots that fill empty slots.", reports.iter().map(|report| report.bots).sum()),
        ("spectators", "Connected spectators.", reports.iter().map(|report| report.spectators).sum()),
        ("slots_held", "Slots kept for players who may reconnect.", reports.iter().map(|report| report.held).sum()),
        ("slots", "The most players.", control.runners() * control.player_capacity()),
        ("handshakes_pending", "Handshakes under way.", stats.handshakes_pending() as usize),
        ("draining", "1 while the server drains.", control.is_draining().into()),
        ("healthy", "1 while every worker ticks.", control.is_healthy().into()),
    ];
    for (name, help, value) in gauges {
        page.single(&format!("boresight_{name}"), "gauge", help, value);
    }
    page.histogram(
        "boresight_tick_seconds",
        "From when a tick was due to when its snapshots had left.",
        &stats.ticks_took,
    );
    page.histogram("boresight_round_trip_seconds", "Each connection's round trip, once a second.", &stats.round_trips);
    page.histogram("boresight_rewind_seconds", "How far each shot was rewound.", &stats.rewinds);
    describe_process(&mut page);
    Response { status: 200, content_type: "text/plain; version=0.0.4; charset=utf-8", body: page.0 }
}

fn describe_process(page: &mut Page) {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"));
    if let Some(kib) = resident.and_then(|kib| kib.trim().parse::<u64>().ok()) {
        page.single("process_resident_memory_bytes", "gauge", "Resident memory.", kib << 10);
    }
    #[cfg(unix)]
    if let Ok(usage) = nix::sys::resource::getrusage(nix::sys::resource::UsageWho::RUSAGE_SELF) {
        let time = usage.user_time() + usage.system_time();
        let seconds = time.tv_sec() as f64 + time.tv_usec() as f64 / 1e6;
        page.single("process_cpu_seconds_total", "counter", "User and system CPU time.", seconds);
    }
}
