//! A listen server: the host, the player's client and the bots' clients, in this program and on one clock.
//!
//! The clock catches up with the wall in small steps, so a busy machine makes no command late.

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use boresight_client::{Client, Conditions, Device, LevelCache, PUMP_PERIOD, Profile, Weapon};
use boresight_client_sim::bot::{Bot, Pilot, Spec};
use boresight_client_sim::human::Skill;
use boresight_server::host::{Host, Setup, Venue};
use boresight_shared::rng::Seed;
use boresight_shared::time::micros;

use super::local_client::{LocalClient, Messages};
use super::local_content::LocalContent;
use super::recording::Recording;
use super::script_watch::ScriptWatcher;
use super::watch::WeaponWatcher;
use super::{Link, random_key, range};
use crate::arguments::Arguments;

/// After a longer stall, such as a suspend, the match goes on from where it was.
const MOST_CATCHING_UP: Duration = Duration::from_millis(250);

/// What stays the same from one match to the next.
struct MatchTemplate {
    venue: Venue,
    profile: Profile,
    link: Conditions,
    /// How many bots and their skill, or else the range's targets.
    bots: Option<(u32, Skill)>,
    replays: Option<PathBuf>,
}

/// One match.
struct LocalMatch {
    host: Host,
    player: LocalClient,
    others: Vec<(LocalClient, Box<dyn Pilot + Send>)>,
    outbox: Messages,
    recording: Option<Recording>,
    now: Duration,
    ended_at: Option<Duration>,
}

pub struct Local {
    template: MatchTemplate,
    current: LocalMatch,
    watch: WeaponWatcher,
    script_watch: ScriptWatcher,
    last_pump: Instant,
}

impl Local {
    pub fn start(arguments: &Arguments) -> anyhow::Result<Self> {
        let LocalContent { content, loadout, sources } = LocalContent::load(arguments)?;
        let local = &arguments.local;
        let mut profile = Profile::new(&arguments.name, random_key()?);
        // The bots aim with mice, so a grant to controllers is the player's alone.
        profile.loadout = loadout;
        profile.device = if local.assist { Device::Controller } else { Device::Mouse };
        profile.levels.add(content.level().clone());
        let template = MatchTemplate {
            venue: Venue::new(content),
            profile,
            link: arguments.link.conditions(),
            bots: (!local.range).then(|| (local.bots, Skill::new(local.skill))),
            replays: local.replays.clone(),
        };
        template.venue.check_mode()?;
        boresight_server::bake::start(vec![template.venue.clone()], std::time::Duration::ZERO);
        Ok(Self {
            current: LocalMatch::begin(&template)?,
            script_watch: ScriptWatcher::new(&template.venue),
            template,
            watch: WeaponWatcher::start(sources)?,
            last_pump: Instant::now(),
        })
    }

    fn apply_saved_weapons(&mut self) -> anyhow::Result<()> {
        let Some(saved) = self.watch.take_weapons() else { return Ok(()) };
        for weapon in saved {
            self.current.change_weapon(weapon)?;
        }
        Ok(())
    }

    /// A new match begins after the intermission, or at once when the mode's script has been saved.
    fn next_match_if_due(&mut self) -> anyhow::Result<()> {
        let host = &self.current.host;
        if let Some(saved) = self.script_watch.poll(host.venue()) {
            return self.begin_match(saved);
        }
        if let Some(error) = host.mode_error() {
            self.script_watch.error.get_or_insert_with(|| format!("{error}\nSave the script to play again."));
            return Ok(());
        }
        let intermission = Duration::from_secs_f32(host.venue().content().rules().phases.intermission_s);
        if self.current.ended_at.is_some_and(|ended_at| self.current.now >= ended_at + intermission) {
            self.begin_match(host.venue().clone())?;
        }
        Ok(())
    }

    fn begin_match(&mut self, venue: Venue) -> anyhow::Result<()> {
        self.finish()?;
        let input = *self.client().input();
        self.template.venue = venue;
        self.current = LocalMatch::begin(&self.template)?;
        self.client().edit_input(Duration::ZERO, |fresh| *fresh = input);
        Ok(())
    }
}

impl Link for Local {
    fn pump(&mut self) -> anyhow::Result<Duration> {
        self.apply_saved_weapons()?;
        self.next_match_if_due()?;
        let last_pump = std::mem::replace(&mut self.last_pump, Instant::now());
        let until = self.current.now + (self.last_pump - last_pump).min(MOST_CATCHING_UP);
        while self.current.now < until {
            self.current.advance(until.min(self.current.now + PUMP_PERIOD))?;
        }
        Ok(until)
    }

    fn client(&mut self) -> &mut Client {
        &mut self.current.player.client
    }

    fn problem(&self) -> Option<String> {
        let weapon_error = self.watch.error().map(|error| format!("{error}\nThe weapon stays as it was."));
        weapon_error.or_else(|| self.script_watch.error.clone())
    }

    fn finish(&mut self) -> anyhow::Result<()> {
        self.current.recording.take().map_or(Ok(()), Recording::finish)
    }
}

impl MatchTemplate {
    fn others(&self, levels: &LevelCache) -> anyhow::Result<Vec<(Profile, Box<dyn Pilot + Send>)>> {
        let seed = Seed(random_key()?);
        let Some((count, skill)) = self.bots else { return Ok(range::targets(levels).collect()) };
        let specs = (1..=count).map(|number| Spec { skill, ..Spec::numbered(number, &seed) });
        Ok(specs.map(|spec| (spec.profile(levels), Box::new(Bot::new(spec).in_real_time()) as _)).collect())
    }
}

impl LocalMatch {
    fn begin(template: &MatchTemplate) -> anyhow::Result<Self> {
        let others = template.others(&template.profile.levels)?;
        let mut setup = Setup::new(random_key()?, random_key()?);
        setup.max_players = others.len() + 1;
        setup.started_unix_ms = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        let mut host = Host::new(&template.venue, &setup);
        let mut outbox = Messages::new();
        let player = LocalClient::connect(&mut host, template.profile.clone(), template.link, &mut outbox)?;
        let connect = |(profile, pilot)| {
            Ok((LocalClient::connect(&mut host, profile, Conditions::default(), &mut outbox)?, pilot))
        };
        let others = others.into_iter().map(connect).collect::<anyhow::Result<_>>()?;
        let recording = template.replays.as_ref().map(|folder| Recording::begin(folder, host.header())).transpose()?;
        Ok(Self { host, player, others, outbox, recording, now: Duration::ZERO, ended_at: None })
    }

    fn advance(&mut self, now: Duration) -> anyhow::Result<()> {
        let Self { host, player, others, outbox, recording, .. } = self;
        player.exchange(host, now, outbox, |client| client.advance(now));
        for (local_client, pilot) in others.iter_mut() {
            local_client.exchange(host, now, outbox, |client| pilot.act(client, now));
        }
        while !host.is_over() && host.next_step_us() <= micros(now) {
            let frame = host.step(outbox);
            if let Some(recording) = recording {
                recording.record(frame)?;
            }
        }
        for (to, message) in outbox.drain(..) {
            let mut clients = others.iter_mut().map(|(local_client, _)| local_client).chain([&mut *player]);
            if let Some(local_client) = clients.find(|local_client| local_client.player == to) {
                local_client.deliver(&message, now)?;
            }
        }
        self.now = now;
        self.ended_at = self.ended_at.or(self.host.is_over().then_some(now));
        Ok(())
    }

    /// Does nothing if the weapon is as the match has it, or new to the match.
    fn change_weapon(&mut self, weapon: Weapon) -> anyhow::Result<()> {
        let content = self.host.venue().content();
        let known = content.weapon_named(weapon.name()).and_then(|id| content.weapon(id));
        if known.is_some_and(|known| **known != weapon) {
            self.host.change_weapon(weapon, &mut self.outbox)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use boresight_client::Event;
    use clap::Parser;

    use super::*;

    /// Plays for a while in virtual time, and returns what the player was told.
    fn play(local: &mut Local, seconds: u64) -> Vec<Event> {
        for _ in 0..seconds * 1000 {
            local.next_match_if_due().unwrap();
            local.current.advance(local.current.now + Duration::from_millis(1)).unwrap();
        }
        std::iter::from_fn(|| local.client().poll_event()).collect()
    }

    fn start(flags: &[&str]) -> Local {
        Local::start(&Arguments::parse_from(["boresight-play"].iter().chain(flags))).unwrap()
    }

    #[test]
    fn the_link_flags_delay_and_lose_the_players_packets() {
        let mut local = start(&["--range", "--rtt", "150ms", "--loss", "10%"]);
        play(&mut local, 8);
        let stats = *local.client().stats();
        let delays = local.client().delays().unwrap();
        assert!((145..160).contains(&delays.round_trip().as_millis()), "{delays:?}");
        assert!((0.8..0.97).contains(&(stats.snapshots as f64 / stats.snapshot_ticks as f64)), "{stats:?}");
    }

    #[test]
    fn every_target_stands_at_its_distance_in_plain_sight() {
        let mut local = start(&["--range"]);
        play(&mut local, 2);
        let client = local.client();
        let eye = client.camera().unwrap().eye;
        let level = client.content().unwrap().level().clone();
        assert_eq!(client.players().count(), range::MARKS.len());
        for ((_, pose), mark) in client.players().zip(range::MARKS).filter(|(_, mark)| !mark.runs) {
            assert!((pose.eye().distance(eye) - mark.distance_m).abs() < 0.02, "{pose:?}");
            assert!(level.in_sight(eye, pose.chest()), "{mark:?}");
        }
    }

    #[test]
    fn a_match_that_reaches_its_limit_is_followed_by_another_with_its_own_replay() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name).display().to_string();
        let rules = path("rules.toml");
        let replays = path("replays");
        std::fs::write(&rules, "time_limit_s = 2").unwrap();
        let mut local = start(&["--rules", &rules, "--replays", &replays, "--bots", "1"]);
        let events = play(&mut local, 6);
        assert!(events.contains(&Event::Spawned) && !events.contains(&Event::MatchEnded), "{events:?}");
        assert_eq!(std::fs::read_dir(replays).unwrap().count(), 2);
    }
}
