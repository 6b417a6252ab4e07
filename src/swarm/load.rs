//! The flags that shape the load over time.

use std::time::Duration;

use anyhow::ensure;
use boresight_client_sim::swarm::{Burst, Churn, Load, MAX_BOTS, Stage};

use crate::flags::{self, BotFlags};

const FASTEST_CHURN: Duration = Duration::from_millis(1);

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Load")]
pub struct LoadFlags {
    /// Let the bots join one by one over this time, before --duration begins
    #[arg(long, value_name = "D", value_parser = flags::duration)]
    ramp_up: Option<Duration>,
    /// Let them leave one by one over this time, after --duration
    #[arg(long, value_name = "D", value_parser = flags::duration)]
    ramp_down: Option<Duration>,
    /// Replace bots with new ones at this rate, such as 2/s or 5/10s
    #[arg(long, value_name = "N/D", value_parser = churn)]
    churn: Option<Churn>,
    /// Let N more bots join at once, such as 50@30s, or 50@30s+10s if they stay for only 10s; repeatable
    #[arg(long, value_name = "N@AT[+STAY]", value_parser = burst)]
    burst: Vec<Burst>,
}

impl LoadFlags {
    pub fn load(&self, flags: &BotFlags) -> anyhow::Result<Load> {
        let bots = flags.bots as usize;
        let up = Stage { bots, duration: self.ramp_up.unwrap_or_default() };
        let down = self.ramp_down.map(|duration| Stage { bots: 0, duration });
        let stages = [up, Stage { bots, duration: flags.duration }].into_iter().chain(down).collect();
        let load = Load { stages, bursts: self.burst.clone(), churn: self.churn };
        ensure!(load.seats() <= MAX_BOTS, "--bots and --burst ask for {} bots; the most is {MAX_BOTS}", load.seats());
        for burst in &load.bursts {
            comes_in_time(burst, &load)?;
        }
        Ok(load)
    }
}

pub fn comes_in_time(burst: &Burst, load: &Load) -> anyhow::Result<()> {
    let at = humantime::format_duration(burst.at);
    let end = humantime::format_duration(load.duration());
    ensure!(burst.at < load.duration(), "a burst at {at} never comes: the run lasts {end}");
    Ok(())
}

pub fn bot_count(text: &str) -> Result<usize, String> {
    let count = text.trim().parse().ok().filter(|&count| count <= MAX_BOTS);
    count.ok_or_else(|| format!("write a whole number of bots, up to {MAX_BOTS}"))
}

pub fn churn(text: &str) -> Result<Churn, String> {
    let (count, span) = text.split_once('/').ok_or("write it like 2/s or 5/10s")?;
    let count = count.trim().parse::<u32>().ok().filter(|&count| count > 0).ok_or("write it like 2/s or 5/10s")?;
    let one = if span.trim().starts_with(char::is_alphabetic) { "1" } else { "" };
    let every = flags::duration(&format!("{one}{}", span.trim()))? / count;
    if every >= FASTEST_CHURN { Ok(Churn { every }) } else { Err("the most is 1000/s".into()) }
}

pub fn timeout(text: &str) -> Result<Duration, String> {
    let timeout = flags::duration(text)?;
    // Between matches, a keep-alive each second is all that is heard.
    if (2.0..=20.0).contains(&timeout.as_secs_f32()) { Ok(timeout) } else { Err("write a time from 2s to 20s".into()) }
}

fn burst(text: &str) -> Result<Burst, String> {
    let (bots, times) = text.split_once('@').ok_or("write it like 50@30s or 50@30s+10s")?;
    let (at, stay) = times.split_once('+').map_or((times, None), |(at, stay)| (at, Some(stay)));
    Ok(Burst { bots: bot_count(bots)?, at: flags::duration(at)?, stay: stay.map(flags::duration).transpose()? })
}
