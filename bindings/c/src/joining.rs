//! Makes a client: over QUIC, or for the game's own transport.

use std::ffi::c_char;

use boresight_bindings::{ConnectSettings, Identity};
use boresight_client::{Client, Credential, Device, Profile};

use crate::client::{BoresightClient, CallersClock, Link, OwnLink, on_client};
use crate::convert::choice;
use crate::enums::BoresightResult;
use crate::memory::{self, Growable, optional_path, optional_text};
use crate::result::Failure;

/// Who joins. Only `name` is needed.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightProfile {
    /// The `sizeof` this struct.
    pub size: u32,
    /// The `BoresightDevice` that the player aims with.
    pub device: u32,
    /// The name that others see; up to 32 characters.
    pub name: *const c_char,
    /// 32 secret random bytes, which the player's identity comes from.
    pub key: *const u8,
    /// Or a file that keeps them, which is made if it is not there. With neither, the identity is new each time.
    pub key_file: *const c_char,
    /// The server's password.
    pub password: *const c_char,
    /// Or a token from the game's backend.
    pub token: *const c_char,
    /// The loadout, or the weapon, to ask for.
    pub loadout: *const c_char,
    /// The match to ask for, by its number on the server.
    pub room: *const c_char,
    /// Whether to watch instead of playing.
    pub is_spectator: bool,
}

/// Which server to join, and how to know it. Only `address` is needed.
///
/// A server is known by `fingerprint`, or else by `ca_pem`, or else by the system's authorities. One on loopback needs none.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightConnectOptions {
    /// The `sizeof` this struct.
    pub size: u32,
    /// An address or a host name, with or without a port.
    pub address: *const c_char,
    /// The SHA-256 of the server's certificate in hex, which it prints as it starts.
    pub fingerprint: *const c_char,
    /// The authorities that may vouch for the server, as PEM text.
    pub ca_pem: *const c_char,
    /// The name in its certificate, if that is not the one in `address`.
    pub server_name: *const c_char,
    /// A round trip to add, for tests.
    pub test_rtt_ms: f32,
    /// Jitter to add, for tests.
    pub test_jitter_ms: f32,
    /// The share of packets to lose, for tests.
    pub test_loss: f32,
}

unsafe impl Growable for BoresightProfile {}
unsafe impl Growable for BoresightConnectOptions {}

unsafe fn read_profile(pointer: *const BoresightProfile) -> Result<Profile, Failure> {
    unsafe {
        let given = memory::read("profile", pointer)?;
        let identity = match (given.key.cast::<[u8; 32]>().as_ref(), optional_path("key_file", given.key_file)?) {
            (None, None) => Identity::Random,
            (Some(key), None) => Identity::Key(*key),
            (None, Some(path)) => Identity::File(path),
            (Some(_), Some(_)) => return Err(Failure::invalid("give `key` or `key_file`, not both")),
        };
        let mut profile = identity.profile(memory::text("name", given.name)?)?;
        let token = optional_text("token", given.token)?.map(Credential::Token);
        let password = optional_text("password", given.password)?.map(Credential::Password);
        profile.credential = token.or(password).unwrap_or_default();
        profile.device = choice("device", given.device, 0, &[Device::Mouse, Device::Controller, Device::Touch])?;
        profile.loadout = optional_text("loadout", given.loadout)?;
        profile.room = optional_text("room", given.room)?;
        profile.is_spectator = given.is_spectator;
        Ok(profile)
    }
}

/// Begins to join a server over QUIC. It blocks only while a host name is looked up.
///
/// A thread of the client's own receives and sends between updates. A refusal shows in `boresight_client_update`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_connect(
    profile: *const BoresightProfile,
    options: *const BoresightConnectOptions,
    client: *mut *mut BoresightClient,
) -> BoresightResult {
    unsafe {
        memory::create("client", client, || {
            let options = memory::read("options", options)?;
            let settings = ConnectSettings {
                address: memory::text("address", options.address)?.to_owned(),
                fingerprint: optional_text("fingerprint", options.fingerprint)?,
                ca_pem: optional_text("ca_pem", options.ca_pem)?,
                server_name: optional_text("server_name", options.server_name)?,
                test_rtt_ms: options.test_rtt_ms,
                test_jitter_ms: options.test_jitter_ms,
                test_loss: options.test_loss,
            };
            Ok(BoresightClient::new(Link::Quic(settings.connect(read_profile(profile)?)?)))
        })
    }
}

/// Connects again. The server gives the slot and the score back, if it is in time. `token` is a fresh one, or null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_reconnect(
    client: *mut BoresightClient,
    token: *const c_char,
) -> BoresightResult {
    unsafe {
        on_client(client, |client| {
            Ok(client.session()?.reconnect(optional_text("token", token)?.map(Credential::Token))?)
        })
    }
}

/// Makes a client for the game's own transport. Its hello waits in `boresight_client_take_stream`.
///
/// `binding` is a secret of this connection that both ends know, such as a TLS exporter's. Without one, a host that has
/// seen the hello could repeat it to another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_create(
    profile: *const BoresightProfile,
    binding: *const u8,
    binding_length: u32,
    client: *mut *mut BoresightClient,
) -> BoresightResult {
    unsafe {
        memory::create("client", client, || {
            let binding = channel_binding(binding, binding_length)?;
            let client = Client::with_channel_binding(read_profile(profile)?, binding);
            Ok(BoresightClient::new(Link::Own(Box::new(OwnLink {
                client,
                unsent: Vec::new(),
                end: None,
                close_code: 0,
                clock: CallersClock::default(),
            }))))
        })
    }
}

/// The caller's binding, or else the one that the Rust API uses for none.
pub unsafe fn channel_binding<'a>(binding: *const u8, length: u32) -> Result<&'a [u8], Failure> {
    let binding = unsafe { memory::bytes("binding", binding, length) }?;
    Ok(if binding.is_empty() { boresight_shared::protocol::identity::UNBOUND } else { binding })
}
