//! `swarm --dry-run`: a plan in words.

use std::collections::BTreeSet;
use std::io::{self, Write};

use boresight_client::{Conditions, Device};
use boresight_client_sim::bot::Spec;
use boresight_client_sim::report::threshold::Threshold;
use boresight_client_sim::swarm::{Plan, Stage};
use boresight_shared::math::Limit;
use boresight_shared::text::printable;
use humantime::format_duration as time;

pub fn print(plan: &Plan, thresholds: &[Threshold]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    for (place, server) in plan.servers.iter().enumerate() {
        let bots = plan.bots.iter().filter(|role| role.server == place).count();
        writeln!(out, "server     {}: {bots} bots, lost after {} of silence", server.address, time(plan.timeout))?;
    }
    let mut before = 0;
    for &Stage { bots, duration } in &plan.load.stages {
        match std::mem::replace(&mut before, bots) {
            _ if duration.is_zero() => writeln!(out, "stage      {bots} bots at once")?,
            before if before == bots => writeln!(out, "stage      {bots} bots for {}", time(duration))?,
            before => writeln!(out, "stage      {before} to {bots} bots over {}", time(duration))?,
        }
    }
    for burst in &plan.load.bursts {
        let stay = burst.stay.map(|stay| format!(", for {}", time(stay))).unwrap_or_default();
        writeln!(out, "burst      {} more at {}{stay}", burst.bots, time(burst.at))?;
    }
    if let Some(churn) = plan.load.churn {
        writeln!(out, "churn      one bot every {}", time(churn.every))?;
    }
    for (place, group) in plan.groups.iter().enumerate() {
        let specs: Vec<_> = plan.bots.iter().filter(|role| role.group == place).map(|role| &role.spec).collect();
        let traits: Vec<_> = players(&specs).into_iter().chain(link(&group.link)).collect();
        writeln!(out, "group      {}: {}", group.name, printable(&traits.join(", ")))?;
    }
    for threshold in thresholds {
        writeln!(out, "threshold  {threshold}")?;
    }
    Ok(())
}

fn players(specs: &[&Spec]) -> Vec<String> {
    let mut words = vec![format!("{} bots", specs.len())];
    let skills = || specs.iter().map(|spec| spec.skill.level());
    words.extend(skills().reduce(f32::at_most).zip(skills().reduce(f32::at_least)).map(|(least, most)| {
        if least == most { format!("skill {least:.2}") } else { format!("skill {least:.2} to {most:.2}") }
    }));
    let devices = specs.iter().map(|spec| spec.device).filter(|&device| device != Device::Mouse);
    words.extend(devices.map(|device| device.name().to_owned()).collect::<BTreeSet<_>>());
    words.extend(specs.iter().any(|spec| spec.light).then(|| "light".to_owned()));
    words.extend(specs.iter().filter_map(|spec| spec.weapon.clone()).collect::<BTreeSet<_>>());
    words.extend(specs.iter().filter_map(|spec| Some(spec.cheat?.kind.name().to_owned())).collect::<BTreeSet<_>>());
    words
}

pub fn link(link: &Conditions) -> Vec<String> {
    let percent = |name, share: f32| (share > 0.0).then(|| format!("{name} {}%", (share * 1e6).round() / 1e4));
    let parts = [
        (!link.rtt.is_zero()).then(|| format!("rtt {}", time(link.rtt))),
        (!link.jitter.is_zero()).then(|| format!("jitter {}", time(link.jitter))),
        percent("loss", link.loss),
        (link.loss_burst > 1.0).then(|| format!("in runs of {}", link.loss_burst)),
        percent("reorder", link.reorder),
        percent("duplicate", link.duplicate),
        link.bandwidth_bps.map(|bps| format!("{} kbit/s", bps / 1000)),
        link.outage.map(|outage| format!("out for {} after each {}", time(outage.lasts), time(outage.after))),
    ];
    parts.into_iter().flatten().collect()
}
