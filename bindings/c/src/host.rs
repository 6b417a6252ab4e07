//! One match for the game's own transport: bytes and time go in, and packets come out.

use std::collections::VecDeque;
use std::ffi::c_char;
use std::fs::File;
use std::io;
use std::path::Path;
use std::time::Duration;

use boresight_client::Team;
use boresight_replay::Recorder;
use boresight_server::host::{CloseCode, Host, JoinGrant, MAX_CATCH_UP, Outbox, PlayerId};
use boresight_server::net::replay_file_name;
use boresight_shared::time::micros;

use crate::client::{CallersClock, checked_time};
use crate::convert::{choice, player_id, player_number};
use crate::enums::{BoresightPacketKind, BoresightResult, BoresightTeam};
use crate::joining::channel_binding;
use crate::match_settings::{BoresightMatchSettings, read_match_settings};
use crate::memory::{self, Growable};
use crate::result::{Failure, guard};

/// No tick is played while more packets wait.
const MAX_WAITING_PACKETS: usize = 1 << 16;
const PACKET_BYTES: usize = boresight_shared::protocol::MAX_DATAGRAM_BYTES;

/// One match in this process, whose bytes the game carries. It has no socket, clock or thread.
pub struct BoresightHost {
    host: Host,
    outbox: Packets,
    recorder: Option<Recorder<File>>,
    /// The caller's time at which the match's clock read zero. A stall moves it on.
    epoch_us: Option<i64>,
    clock: CallersClock,
}

/// What the game has decided about a client who connects.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightJoinGrant {
    /// The `sizeof` this struct.
    pub size: u32,
    /// Its `BoresightTeam`. With none, the game mode picks.
    pub team: u32,
    /// Who it is, such as an account ID. Without one, its identity comes from its key.
    pub identity: *const c_char,
    /// The binding that it gave to `boresight_client_create`.
    pub binding: *const u8,
    /// The length of that.
    pub binding_length: u32,
}

/// Something that a host has to send to a client.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightPacket {
    /// The `sizeof` this struct.
    pub size: u32,
    /// To whom.
    pub player: i32,
    /// What it is.
    pub kind: BoresightPacketKind,
    /// The `BoresightCloseCode`, if the client is dropped.
    pub close_code: u32,
    /// How many of `bytes` count.
    pub length: u32,
    /// The bytes.
    pub bytes: [u8; 1100],
}

unsafe impl Growable for BoresightJoinGrant {}
unsafe impl Growable for BoresightPacket {}

#[derive(Default)]
struct Packets(VecDeque<BoresightPacket>);

impl Packets {
    fn push(&mut self, to: PlayerId, kind: BoresightPacketKind, close_code: u32, bytes: &[u8]) {
        let length = bytes.len().min(PACKET_BYTES);
        let player = player_number(Some(to));
        let mut packet = BoresightPacket { player, kind, close_code, length: length as u32, ..Growable::zeroed() };
        packet.bytes[..length].copy_from_slice(&bytes[..length]);
        self.0.push_back(packet);
    }
}

impl Outbox for Packets {
    fn datagram(&mut self, to: PlayerId, bytes: &[u8]) {
        self.push(to, BoresightPacketKind::Datagram, 0, bytes);
    }

    fn stream(&mut self, to: PlayerId, bytes: &[u8]) {
        for piece in bytes.chunks(PACKET_BYTES) {
            self.push(to, BoresightPacketKind::Stream, 0, piece);
        }
    }

    fn close(&mut self, to: PlayerId, reason: &str) {
        self.close_with_code(to, CloseCode::Unspecified, reason);
    }

    fn close_with_code(&mut self, to: PlayerId, code: CloseCode, reason: &str) {
        self.push(to, BoresightPacketKind::Close, code.number(), reason.as_bytes());
    }

    fn has_room(&self, _: PlayerId) -> bool {
        self.0.len() < MAX_WAITING_PACKETS / 2
    }
}

impl BoresightHost {
    /// The match's time for one of the caller's. The first that it is given begins the match.
    fn match_time_us(&mut self, time_us: u64) -> Result<i64, Failure> {
        let time_us = micros(checked_time(time_us)?);
        Ok(time_us - *self.epoch_us.get_or_insert(time_us))
    }

    fn check_room(&self) -> Result<(), Failure> {
        if self.outbox.0.len() > MAX_WAITING_PACKETS {
            return Err(Failure::wrong_state("too many packets wait for `boresight_host_poll_packet`"));
        }
        Ok(())
    }

    fn advance(&mut self, time_us: u64) -> Result<(), Failure> {
        self.clock.advance(time_us)?;
        let late_us = self.match_time_us(time_us)? - self.host.next_step_us();
        if late_us > micros(MAX_CATCH_UP) {
            self.epoch_us = self.epoch_us.map(|epoch_us| epoch_us + late_us);
            self.host.note_stall(Duration::from_micros(late_us as u64));
        }
        let now_us = self.match_time_us(time_us)?;
        while !self.host.is_over() && self.host.next_step_us() <= now_us {
            self.check_room()?;
            let frame = self.host.step(&mut self.outbox);
            if let Some(Err(error)) = self.recorder.as_mut().map(|recorder| recorder.record(frame)) {
                self.recorder = None;
                return Err(unrecorded(error));
            }
        }
        match self.host.mode_error() {
            Some(error) => Err(Failure::new(BoresightResult::BadContent, error)),
            None if self.host.is_over() => Err(Failure::EMPTY),
            None => Ok(()),
        }
    }
}

impl Drop for BoresightHost {
    fn drop(&mut self) {
        // If this fails, the replay still opens, up to its last whole chunk.
        _ = self.recorder.take().map(Recorder::finish);
    }
}

fn begin_replay(folder: &Path, host: &Host) -> io::Result<Recorder<File>> {
    std::fs::create_dir_all(folder)?;
    Recorder::new(File::create_new(folder.join(replay_file_name(host.header())))?, host.header())
}

fn unrecorded(error: io::Error) -> Failure {
    Failure::new(BoresightResult::Failed, format!("the replay cannot be written to `replays`: {error}"))
}

unsafe fn on_host(
    host: *mut BoresightHost,
    body: impl FnOnce(&mut BoresightHost) -> Result<(), Failure>,
) -> BoresightResult {
    guard(|| body(unsafe { memory::required("host", host) }?))
}

/// Makes a match. `settings` may be null. It blocks as `boresight_server_start` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_host_create(
    settings: *const BoresightMatchSettings,
    host: *mut *mut BoresightHost,
) -> BoresightResult {
    unsafe {
        memory::create("host", host, || {
            let settings = read_match_settings(settings)?;
            let host = settings.host()?;
            let recorder =
                settings.replays.map(|folder| begin_replay(&folder, &host)).transpose().map_err(unrecorded)?;
            Ok(BoresightHost {
                host,
                outbox: Packets::default(),
                recorder,
                epoch_us: None,
                clock: CallersClock::default(),
            })
        })
    }
}

/// Gives a slot to the client whose stream begins with `bytes`. `grant` may be null. No password or token is checked.
///
/// It is empty if the hello is not whole yet: call again with all that has come. A refusal gives
/// `BORESIGHT_RESULT_CLOSED`, with the reason to pass on, and sets `close_code` unless that is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_host_connect(
    host: *mut BoresightHost,
    bytes: *const u8,
    length: u32,
    grant: *const BoresightJoinGrant,
    player: *mut i32,
    close_code: *mut u32,
) -> BoresightResult {
    unsafe {
        on_host(host, |host| {
            let player = memory::required("player", player)?;
            let given = memory::read_optional("grant", grant)?;
            let mut grant = JoinGrant::default();
            grant.identity = memory::optional_text("identity", given.identity)?;
            if given.team != BoresightTeam::None as u32 {
                grant.team = Some(choice("team", given.team, BoresightTeam::Red as u32, Team::ALL)?);
            }
            let binding = channel_binding(given.binding, given.binding_length)?;
            let hello = memory::bytes("bytes", bytes, length)?;
            host.check_room()?;
            let refuse = |code: CloseCode, reason: String| {
                if let Some(close_code) = close_code.as_mut() {
                    *close_code = code.number();
                }
                Failure::new(BoresightResult::Closed, reason)
            };
            if host.host.is_over() {
                return Err(refuse(CloseCode::MatchOver, "the match is over".to_owned()));
            }
            let connected = host.host.connect_bound(hello, binding, &grant, &mut host.outbox);
            let slot = connected.map_err(|refused| refuse(refused.code(), refused.to_string()))?;
            *player = player_number(Some(slot.ok_or(Failure::EMPTY)?));
            Ok(())
        })
    }
}

/// Takes in further bytes of a client's stream. Here and below, a slot that has no client is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_host_receive_stream(
    host: *mut BoresightHost,
    player: i32,
    bytes: *const u8,
    length: u32,
) -> BoresightResult {
    unsafe {
        on_host(host, |host| {
            host.check_room()?;
            let bytes = memory::bytes("bytes", bytes, length)?;
            host.host.receive_stream(player_id(player.into())?, bytes, &mut host.outbox);
            Ok(())
        })
    }
}

/// Takes in a client's datagram that came at `time_us`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_host_receive_datagram(
    host: *mut BoresightHost,
    player: i32,
    time_us: u64,
    bytes: *const u8,
    length: u32,
) -> BoresightResult {
    unsafe {
        on_host(host, |host| {
            let arrival_us = host.match_time_us(time_us)?;
            host.host.receive_datagram(player_id(player.into())?, memory::bytes("bytes", bytes, length)?, arrival_us);
            Ok(())
        })
    }
}

/// Plays the ticks that are due at `time_us`, on a clock that never runs back.
///
/// It is empty once the match is over: begin the next with a new host and new clients.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_host_advance(host: *mut BoresightHost, time_us: u64) -> BoresightResult {
    unsafe { on_host(host, |host| host.advance(time_us)) }
}

/// Takes the next packet to send. Call it until it is empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_host_poll_packet(
    host: *mut BoresightHost,
    packet: *mut BoresightPacket,
) -> BoresightResult {
    unsafe { on_host(host, |host| memory::write("packet", packet, || host.outbox.0.pop_front().ok_or(Failure::EMPTY))) }
}

/// Disconnects a client, and sends it nothing.
///
/// For `hold_ms`, its slot, team and weapons are kept for a client of the same identity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_host_disconnect(
    host: *mut BoresightHost,
    player: i32,
    hold_ms: u32,
) -> BoresightResult {
    unsafe {
        on_host(host, |host| {
            let player = player_id(player.into())?;
            if hold_ms == 0 || !host.host.hold(player, Duration::from_millis(hold_ms.into())) {
                host.host.disconnect(player);
            }
            Ok(())
        })
    }
}

/// Completes the replay, and frees the match. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_host_destroy(host: *mut BoresightHost) {
    unsafe { memory::destroy(host) }
}
