//! The page that Prometheus scrapes. No label holds anything that a client chose.

use std::fmt;
use std::sync::Arc;

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use boresight_replay::Reason;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric, NoLabelSet, prometheus_text};
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;

use super::api::Api;
use super::response::ApiError;
use crate::net::control::Control;
use crate::net::stats::{BUCKETS_US, Stats};

pub async fn page(State(api): State<Arc<Api>>) -> Result<impl IntoResponse, ApiError> {
    let mut registry = Registry::default();
    registry.register_collector(Box::new(ProcessMetrics));
    registry.sub_registry_with_prefix("boresight").register_collector(Box::new(ServerMetrics(api.control.clone())));
    let mut text = String::new();
    prometheus_text::encode(&mut text, &registry).map_err(|_| ApiError::Internal)?;
    Ok(([(CONTENT_TYPE, prometheus_text::CONTENT_TYPE)], text))
}

/// Reads the server's own counters at each scrape, so that a tick does nothing for Prometheus' sake.
#[derive(Debug)]
struct ServerMetrics(Arc<Control>);

impl Collector for ServerMetrics {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let control = &self.0;
        encode_counters(&mut encoder, &control.stats)?;
        encode_refusals(&mut encoder, &control.stats)?;
        encode_gauges(&mut encoder, control)?;
        encode_histograms(&mut encoder, &control.stats)
    }
}

#[derive(Debug)]
struct ProcessMetrics;

impl Collector for ProcessMetrics {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        if let Some(bytes) = resident_bytes() {
            encode(&mut encoder, "process_resident_memory_bytes", "Resident memory.", ConstGauge::new(bytes))?;
        }
        if let Some(seconds) = cpu_seconds() {
            encode(&mut encoder, "process_cpu_seconds", "User and system CPU time.", ConstCounter::new(seconds))?;
        }
        Ok(())
    }
}

/// A counter's name gets `_total` added.
fn encode(encoder: &mut DescriptorEncoder, name: &str, help: &str, metric: impl EncodeMetric) -> fmt::Result {
    metric.encode(encoder.encode_descriptor(name, help, None, metric.metric_type())?)
}

fn encode_counters(encoder: &mut DescriptorEncoder, stats: &Stats) -> fmt::Result {
    let counters = [
        ("ticks", "Steps of matches.", &stats.ticks),
        ("ticks_late", "Steps whose snapshots left after the next tick was due.", &stats.ticks_late),
        ("player_ticks", "Players in each step, added up.", &stats.player_ticks),
        ("commands_on_time", "Player ticks for which a command had come.", &stats.commands_on_time),
        ("shots", "Shots fired.", &stats.shots),
        ("kills", "Players killed.", &stats.kills),
        ("matches_ended", "Matches that reached their limit.", &stats.matches_ended),
        ("matches_failed", "Matches that a failure ended.", &stats.matches_failed),
        ("joins", "Clients that were let in.", &stats.joins),
        ("joins_refused", "Clients that were refused.", &stats.joins_refused),
        ("handshakes_limited", "Handshakes over their address's limit.", &stats.handshakes_limited),
        ("packets_limited", "Packets over their address's limit.", &stats.packets_limited),
        ("packets_dropped", "Packets of no connection, or that found an inbox full.", &stats.packets_dropped),
        ("sent_bytes", "UDP payload sent.", &stats.bytes_sent),
        ("received_bytes", "UDP payload received.", &stats.bytes_received),
        ("replays_failed", "Replays that could not be written whole.", &stats.replays_failed),
        ("replays_deleted", "Replays that retention deleted.", &stats.replays_deleted),
        ("results_posted", "Results that the backend took.", &stats.results_posted),
        ("results_retried", "Posts of a result that failed.", &stats.results_retried),
        ("results_lost", "Results that were given up.", &stats.results_lost),
    ];
    for (name, help, counter) in counters {
        encode(encoder, name, help, ConstCounter::new(counter.get()))?;
    }
    Ok(())
}

fn encode_refusals(encoder: &mut DescriptorEncoder, stats: &Stats) -> fmt::Result {
    let help = "What clients sent that was refused or clamped.";
    let mut family = encoder.encode_descriptor("refusals", help, None, MetricType::Counter)?;
    for &reason in Reason::ALL {
        let labels = [("reason", reason.name())];
        ConstCounter::new(stats.refusals(reason)).encode(family.encode_family(&labels)?)?;
    }
    Ok(())
}

fn encode_gauges(encoder: &mut DescriptorEncoder, control: &Control) -> fmt::Result {
    let stats = &control.stats;
    let reports = control.reports();
    let gauges = [
        ("matches", "Running matches.", reports.len()),
        ("players", "Connected players.", reports.iter().map(|report| report.players).sum()),
        ("bots", "Bots that fill empty slots.", reports.iter().map(|report| report.bots).sum()),
        ("spectators", "Connected spectators.", reports.iter().map(|report| report.spectators).sum()),
        ("slots_held", "Slots kept for players who may reconnect.", reports.iter().map(|report| report.held).sum()),
        ("slots", "The most players.", control.runners() * control.player_capacity()),
        ("handshakes_pending", "Handshakes under way.", stats.handshakes_pending() as usize),
        ("draining", "1 while the server drains.", control.is_draining().into()),
        ("healthy", "1 while every worker ticks and no thread has failed.", control.is_healthy().into()),
    ];
    for (name, help, value) in gauges {
        encode(encoder, name, help, ConstGauge::new(value as u64))?;
    }
    Ok(())
}

fn encode_histograms(encoder: &mut DescriptorEncoder, stats: &Stats) -> fmt::Result {
    let histograms = [
        ("tick_seconds", "From when a tick was due to when its snapshots had left.", &stats.ticks_took),
        ("round_trip_seconds", "Each connection's round trip, once a second.", &stats.round_trips),
        ("rewind_seconds", "How far each shot was rewound.", &stats.rewinds),
    ];
    for (name, help, durations) in histograms {
        let bounds_s = BUCKETS_US.iter().map(|&bound_us| bound_us as f64 / 1e6).chain([f64::INFINITY]);
        let counts = durations.counts.iter().map(|count| count.get());
        let buckets: Vec<_> = bounds_s.zip(counts).collect();
        let count = buckets.iter().map(|&(_, count)| count).sum();
        let sum_s = durations.sum_us.get() as f64 / 1e6;
        let mut histogram = encoder.encode_descriptor(name, help, None, MetricType::Histogram)?;
        histogram.encode_histogram::<NoLabelSet>(sum_s, count, &buckets, None)?;
    }
    Ok(())
}

/// Only Linux tells.
fn resident_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"))?;
    Some(kib.trim().parse::<u64>().ok()? << 10)
}

#[cfg(unix)]
fn cpu_seconds() -> Option<f64> {
    use nix::sys::resource::{UsageWho, getrusage};

    let usage = getrusage(UsageWho::RUSAGE_SELF).ok()?;
    let time = usage.user_time() + usage.system_time();
    Some(time.tv_sec() as f64 + time.tv_usec() as f64 / 1e6)
}

#[cfg(not(unix))]
fn cpu_seconds() -> Option<f64> {
    None
}
