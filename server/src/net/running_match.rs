//! One match on a server: its host, its replay, and what it tells the journal.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use boresight_replay::{Event, Frame};
use boresight_shared::game::{Effect, Owner};
use boresight_shared::ids::{PlayerId, Team};
use boresight_shared::phase::Phase;
use boresight_shared::protocol::messages::Hello;
use boresight_shared::time::Tick;

use super::Shared;
use super::join_error::JoinError;
use super::journal::{Ending, JournalEvent, MatchLabel, MatchResult};
use super::recorder::{self, Recording};
use super::report::{PlayerLine, RecordLine, Winner, round_of, variables};
use super::token::unix_now;
use crate::host::{Entrant, Host, Outbox, Refused, Setup, Venue};
use crate::world::Player;

/// With this many legacy identities, those that no result will name are forgotten. A result names fewer than half.
const MAX_LEGACY_IDENTITIES: usize = 1024;

pub struct RunningMatch {
    pub host: Host,
    pub label: MatchLabel,
    /// When the last scores have been up long enough. It is set once the match is over.
    pub intermission_end: Option<Tick>,
    recording: Option<Recording>,
    /// What each identity claims to have been, for the journal.
    legacy_identities: BTreeMap<String, String>,
    _running: Arc<()>,
}

impl RunningMatch {
    pub fn begin(shared: &Shared, venue: &Venue, room: &str, start_tick: Tick) -> Result<Self, JoinError> {
        let mut keys = [[0; 32]; 2];
        getrandom::fill(keys.as_flattened_mut()).map_err(JoinError::NoRandomness)?;
        let mut setup = Setup::new(keys[0], keys[1]);
        setup.max_players = shared.config.max_players;
        setup.max_spectators = shared.config.max_spectators;
        setup.start_tick = start_tick;
        setup.started_unix_ms = unix_now().as_millis() as u64;
        let mut host = Host::new(venue, &setup);
        host.set_fill(shared.config.fill.clone());
        let label = MatchLabel { room: room.into(), match_id: host.header().match_id.to_string().into() };
        let recording = shared.recorder.as_ref().map(|recorder| recorder.begin(host.header()));
        let running = Self {
            host,
            label,
            intermission_end: None,
            legacy_identities: BTreeMap::new(),
            _running: shared.control.count_running(),
            recording,
        };
        tracing::info!("match" = room, id = &*running.label.match_id, map = running.map(), "match started");
        running.write_journal(
            shared,
            JournalEvent::MatchStarted { map: running.map().to_owned(), replay: running.replay() },
        );
        Ok(running)
    }

    pub fn admit(&mut self, hello: Hello) -> Result<PlayerId, Refused> {
        if self.legacy_identities.len() >= MAX_LEGACY_IDENTITIES {
            let present = self.host.roster().map(|(entrant, _)| &entrant.identity);
            let departed = self.host.game().departed().map(|departed| &departed.player.entrant.identity);
            let named: BTreeSet<_> = present.chain(departed).collect();
            self.legacy_identities.retain(|identity, _| named.contains(identity));
        }
        if let Some(legacy_identity) = hello.claimed_legacy_identity() {
            self.legacy_identities.insert(hello.identity(), legacy_identity);
        }
        self.host.admit(hello)
    }

    pub fn map(&self) -> &str {
        self.host.header().level.name()
    }

    pub fn seconds(&self) -> f64 {
        self.host.header().seconds_at(self.host.tick().end())
    }

    /// Plays a tick, unless the match is over.
    pub fn step(&mut self, shared: &Shared, out: &mut impl Outbox) {
        if self.intermission_end.is_some() {
            return;
        }
        let rate = self.host.header().tick_rate;
        self.host.step(out);
        let frame = self.host.world().frame();
        shared.stats.count_frame(frame, rate, self.host.bots());
        if let Some(recording) = &mut self.recording {
            recording.push(frame);
        }
        self.journal_events(shared, frame);
        if self.host.is_over() {
            let error = self.host.mode_error();
            if let Some(error) = error {
                tracing::error!("match" = &*self.label.room, id = &*self.label.match_id, %error, "the mode failed");
            }
            self.end(shared, if error.is_some() { Ending::ModeError } else { Ending::Limit });
            shared.control.count_ended();
        }
    }

    /// Gives out the result and finishes the replay, unless that has been done.
    pub fn end(&mut self, shared: &Shared, cause: Ending) {
        if self.intermission_end.is_some() {
            return;
        }
        let game = self.host.game();
        let rules = self.host.venue().content().rules();
        self.intermission_end = Some(self.host.tick() + rules.tick_rate.ticks_in(rules.phases.intermission_s));
        let board = game.board();
        let stayed = game.world().players().map(|Player { entrant, .. }| {
            let variables = variables(board.variables_of(Owner::Player(entrant.player)));
            PlayerLine::new(
                entrant,
                self.legacy_identity_of(entrant),
                board.scoreboard.of(entrant.player),
                variables,
                false,
            )
        });
        let left = game.departed().map(|departed| {
            let entrant = &departed.player.entrant;
            let variables = variables(departed.variables.iter().map(|(name, variable)| (name.as_str(), variable)));
            PlayerLine::new(entrant, self.legacy_identity_of(entrant), departed.score, variables, true)
        });
        let teams = Team::ALL.iter().map(|&team| (team, variables(board.variables_of(Owner::Team(team)))));
        let records = board.records.iter().map(|record| {
            RecordLine::new(&record.name, self.host.header().seconds_at(record.tick.end()), &record.data)
        });
        let result = MatchResult {
            cause,
            map: self.map().to_owned(),
            seconds: self.seconds(),
            winner: game.scoreboard().winner.and_then(|side| Winner::of(side, game)),
            players: stayed.chain(left).collect(),
            replay: self.replay(),
            mode: rules.mode_name().map(str::to_owned),
            error: game.mode_error().map(ToString::to_string),
            variables: variables(board.variables_of(Owner::Match)),
            teams: teams.filter(|(_, variables)| !variables.is_empty()).collect(),
            records: records.collect(),
        };
        tracing::info!("match" = &*self.label.room, id = &*self.label.match_id, ?cause, "match ended");
        self.write_journal(shared, JournalEvent::MatchEnded(Box::new(result)));
        if let Some(recording) = self.recording.take()
            && cause == Ending::Failure
        {
            recording.break_off();
        }
    }

    fn legacy_identity_of(&self, entrant: &Entrant) -> Option<String> {
        self.legacy_identities.get(&entrant.identity).cloned()
    }

    pub fn replay(&self) -> Option<String> {
        self.recording.as_ref().map(|_| recorder::file_name(self.host.header()))
    }

    fn write_journal(&self, shared: &Shared, entry: JournalEvent) {
        shared.control.journal.write(Some(&self.label), entry);
    }

    fn journal_events(&self, shared: &Shared, frame: &Frame) {
        let game = self.host.game();
        // A player who dies as it leaves is gone by now, and another may have its slot.
        let identity = |player: PlayerId| {
            let has_left = frame.events.contains(&Event::Left(player));
            let present = game.world().player(player).filter(|_| !has_left).map(|player| &player.entrant);
            Some(present.or_else(|| game.last_to_leave(player))?.identity.clone())
        };
        for event in &frame.events {
            let entry = match *event {
                Event::Joined(ref who) => JournalEvent::PlayerJoined {
                    identity: who.identity.clone(),
                    claimed_legacy_identity: self.legacy_identity_of(who),
                    name: who.name.clone(),
                    team: who.team,
                },
                Event::Left(player) => match game.last_to_leave(player) {
                    Some(entrant) => JournalEvent::PlayerLeft { identity: entrant.identity.clone() },
                    None => continue,
                },
                Event::Kill(kill) => JournalEvent::Kill {
                    victim: identity(kill.victim).unwrap_or_default(),
                    killer: kill.by.and_then(|(killer, _)| identity(killer)),
                    weapon: kill.by.map(|(_, weapon)| self.host.header().weapon_name(weapon).to_owned()),
                    part: kill.part.map(|part| part.name()),
                },
                Event::Phase(phase) => {
                    let winner =
                        if let Phase::RoundOver(_, Some(side)) = phase { Winner::of(side, game) } else { None };
                    JournalEvent::Phase { phase: phase.name(), round: round_of(phase), winner }
                }
                Event::Effect(ref applied) => match &applied.effect {
                    Effect::Record(name, data) => JournalEvent::Record(RecordLine::new(name, self.seconds(), data)),
                    Effect::NamePhase(name) => JournalEvent::ModePhase { phase: name.clone() },
                    _ => continue,
                },
                Event::Chat(ref chat) => JournalEvent::Chat {
                    identity: identity(chat.speaker).unwrap_or_default(),
                    team_only: chat.is_for_team,
                    text: chat.text.clone(),
                },
                // The admin API writes the events of its own reports.
                Event::Reported(ref report) if report.reporter.is_some() => JournalEvent::PlayerReported {
                    identity: report.accused.clone(),
                    reporter: report.reporter.and_then(identity),
                    by_player: true,
                    reason: report.reason.clone(),
                    replay: self.replay(),
                },
                _ => continue,
            };
            self.write_journal(shared, entry);
        }
    }
}
