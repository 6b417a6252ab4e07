//! How the connection and the match stand, the statistics, and the match's weapons.

use std::time::Duration;

use boresight_client::{Client, Connection, Phase, Side, WeaponId};

use crate::client::{BoresightClient, Link, on_client};
use crate::convert::{player_number, weapon_number};
use crate::enums::{BoresightPhase, BoresightResult, BoresightState, BoresightTeam};
use crate::memory::{self, Growable};
use crate::result::Failure;
use crate::text::{BoresightName, BoresightText, c_text};

/// How the connection and the match stand.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightStatus {
    /// The `sizeof` this struct.
    pub size: u32,
    /// Where the client stands with its server.
    pub state: BoresightState,
    /// The `BoresightCloseCode`, once the server has closed the connection.
    pub close_code: u32,
    /// The player's slot, or `BORESIGHT_NONE`.
    pub player: i32,
    /// The player's team.
    pub team: BoresightTeam,
    /// The weapon in each of the player's slots, or `BORESIGHT_NONE`.
    pub weapons: [i32; 4],
    /// Ticks a second.
    pub tick_rate: u32,
    /// The health that a player spawns with.
    pub full_health: u32,
    /// The phase.
    pub phase: BoresightPhase,
    /// The number of the round, from 1.
    pub round: u32,
    /// The team that has won this round.
    pub round_winner_team: BoresightTeam,
    /// Or the player who has, or `BORESIGHT_NONE`.
    pub round_winner_player: i32,
    /// The rounds that red has won.
    pub red_rounds: u32,
    /// The rounds that blue has won.
    pub blue_rounds: u32,
    /// The time left in the phase, or -1 if it has no set end.
    pub time_left_s: f32,
    /// The level's name.
    pub level: BoresightName,
    /// The game mode's name for the phase.
    pub mode_phase: BoresightText,
}

/// Totals since the client was made, and its delays as they stand.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightStats {
    /// The `sizeof` this struct.
    pub size: u32,
    /// The round trip of prompt packets.
    pub round_trip_ms: f32,
    /// How far the server has to rewind for a shot.
    pub rewind_ms: f32,
    /// How long a prompt command waits at the server.
    pub command_buffer_ms: f32,
    /// How long a prompt snapshot waits before it is shown in full.
    pub interpolation_ms: f32,
    /// The time since the newest snapshot came.
    pub since_snapshot_ms: f32,
    /// Ticks for which the server needed a command.
    pub commands_sent: u64,
    /// Those for which one came in time.
    pub commands_on_time: u64,
    /// Snapshots that were read.
    pub snapshots: u64,
    /// Ticks from the first snapshot to the newest.
    pub snapshot_ticks: u64,
    /// How often the server's state differed from the predicted one.
    pub corrections: u64,
    /// Shots that the server fired.
    pub shots_fired: u64,
    /// Those that hurt somebody else.
    pub shots_hit: u64,
    /// Those whose view the server moved.
    pub shots_clamped: u64,
    /// Shots whose verdicts were compared with the client's own rays.
    pub shots_compared: u64,
    /// Those on which both ends agreed.
    pub shots_agreed: u64,
    /// Enemies killed.
    pub kills: u64,
    /// Deaths.
    pub deaths: u64,
    /// UDP payload that has come over QUIC.
    pub bytes_received: u64,
    /// UDP payload that has gone over QUIC.
    pub bytes_sent: u64,
}

/// One of the match's weapons.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightWeapon {
    /// The `sizeof` this struct.
    pub size: u32,
    /// The number by which poses and events name it.
    pub id: i32,
    /// The rounds in a full magazine.
    pub magazine: u32,
    /// The pellets in a shot.
    pub pellets: u32,
    /// The time between shots.
    pub shot_interval_s: f32,
    /// How far its ray reaches, or 0 if it has none.
    pub ray_range_m: f32,
    /// How far its blast reaches, or 0 if it has none.
    pub blast_radius_m: f32,
    /// Whether it fires for as long as the trigger is held.
    pub is_automatic: bool,
    /// Whether it is swung.
    pub is_melee: bool,
    /// Its name.
    pub name: BoresightName,
}

unsafe impl Growable for BoresightStatus {}
unsafe impl Growable for BoresightStats {}
unsafe impl Growable for BoresightWeapon {}

fn match_status(client: &mut Client) -> BoresightStatus {
    let standing = client.standing();
    let (round, winner) = match standing.phase {
        Phase::Round(round) => (round, None),
        Phase::RoundOver(round, winner) => (round, winner),
        _ => (0, None),
    };
    let content = client.content();
    BoresightStatus {
        state: if content.is_some() { BoresightState::Playing } else { BoresightState::Connecting },
        player: player_number(client.player()),
        team: client.team().into(),
        weapons: std::array::from_fn(|slot| weapon_number(client.weapons().get(slot).copied())),
        tick_rate: content.map_or(0, |content| content.rules().tick_rate.hz()),
        full_health: content.map_or(0, |content| content.rules().health.into()),
        phase: standing.phase.into(),
        round: round.into(),
        round_winner_team: if let Some(Side::Team(team)) = winner { Some(team) } else { None }.into(),
        round_winner_player: player_number(if let Some(Side::Player(player)) = winner { Some(player) } else { None }),
        red_rounds: standing.team_rounds[0].into(),
        blue_rounds: standing.team_rounds[1].into(),
        time_left_s: client.time_left().map_or(-1.0, |left| left.as_secs_f32()),
        level: c_text(content.map_or("", |content| content.level().name())),
        mode_phase: c_text(client.game_state().map_or("", |state| state.phase())),
        ..Growable::zeroed()
    }
}

/// How the connection and the match stand. It works in any state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_status(
    client: *mut BoresightClient,
    status: *mut BoresightStatus,
) -> BoresightResult {
    let read = |client: &mut BoresightClient| {
        let mut status = client.with(match_status);
        // A match that the last update did not show yet cannot be read.
        if client.frame.content.is_none() {
            status.state = BoresightState::Connecting;
        }
        if let Link::Own(link) = &client.link {
            status.close_code = link.close_code;
        }
        if let Ok(session) = client.session() {
            status.close_code = session.with(|connection| connection.close_code()).map_or(0, |code| code.number());
            if session.with(|connection| connection.is_rejoining()) {
                status.state = BoresightState::Rejoining;
            }
        }
        if client.error().is_some() {
            status.state = BoresightState::Ended;
        }
        Ok(status)
    };
    unsafe { on_client(client, |client| memory::write("status", status, || read(client))) }
}

/// The statistics. It works in any state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_stats(
    client: *mut BoresightClient,
    stats: *mut BoresightStats,
) -> BoresightResult {
    let read = |client: &mut BoresightClient| -> Result<_, Failure> {
        let totals = client.with(|client| *client.stats());
        let delays = client.with(|client| client.delays()).unwrap_or_default();
        let bytes = |count: fn(&Connection) -> u64| client.session().map_or(0, |session| session.with(|it| count(it)));
        let ms = |delay: Duration| delay.as_secs_f32() * 1000.0;
        Ok(BoresightStats {
            size: 0,
            round_trip_ms: ms(delays.round_trip()),
            rewind_ms: ms(delays.rewind),
            command_buffer_ms: ms(delays.command_buffer),
            interpolation_ms: ms(delays.interpolation),
            since_snapshot_ms: ms(delays.since_snapshot),
            commands_sent: totals.commands_sent,
            commands_on_time: totals.commands_on_time,
            snapshots: totals.snapshots,
            snapshot_ticks: totals.snapshot_ticks,
            corrections: totals.corrections,
            shots_fired: totals.shots_fired,
            shots_hit: totals.shots_hit,
            shots_clamped: totals.shots_clamped,
            shots_compared: totals.shots_compared,
            shots_agreed: totals.shots_agreed,
            kills: totals.kills,
            deaths: totals.deaths,
            bytes_received: bytes(Connection::bytes_received),
            bytes_sent: bytes(Connection::bytes_sent),
        })
    };
    unsafe { on_client(client, |client| memory::write("stats", stats, || read(client))) }
}

/// Lists the match's weapons. Each one's `id` is its place in the list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_weapons(
    client: *mut BoresightClient,
    items: *mut BoresightWeapon,
    capacity: u32,
    count: *mut u32,
) -> BoresightResult {
    let item = |(id, weapon): (WeaponId, &boresight_client::Weapon)| BoresightWeapon {
        size: 0,
        id: weapon_number(Some(id)),
        magazine: weapon.magazine().into(),
        pellets: weapon.pellets().into(),
        shot_interval_s: weapon.shot_interval_s(),
        ray_range_m: weapon.ray_range_m().unwrap_or(0.0),
        blast_radius_m: weapon.blast_radius_m().unwrap_or(0.0),
        is_automatic: weapon.is_automatic(),
        is_melee: weapon.is_melee(),
        name: c_text(weapon.name()),
    };
    unsafe {
        on_client(client, |client| memory::write_list(items, capacity, count, client.content()?.weapons().map(item)))
    }
}
