//! A listen server: the dedicated server on threads of its own, in the game's process.

use std::ffi::c_char;

use boresight_bindings::ListenSettings;
use boresight_server::net::Server;

use crate::enums::BoresightResult;
use crate::match_settings::{BoresightMatchSettings, read_match_settings};
use crate::memory::{self, Growable, optional_text};
use crate::result::guard;
use crate::text::{BoresightName, c_text};

/// A server in this process, which players join over QUIC.
pub struct BoresightServer(Server);

/// Who can reach a listen server.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightListenOptions {
    /// The `sizeof` this struct.
    pub size: u32,
    /// The UDP address, such as `0.0.0.0:27500`. Without one, it is a free port on loopback.
    pub address: *const c_char,
    /// What a player has to know.
    pub password: *const c_char,
}

/// How to join a listen server.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightServerInfo {
    /// The `sizeof` this struct.
    pub size: u32,
    /// Its UDP port.
    pub port: u32,
    /// The address at which this machine's own player joins.
    pub local_address: BoresightName,
    /// What players on other machines know it by.
    pub fingerprint: BoresightName,
}

unsafe impl Growable for BoresightListenOptions {}
unsafe impl Growable for BoresightServerInfo {}

/// Starts a server that plays one match after another. `settings` and `options` may be null.
///
/// It blocks while the files are read, and for some seconds more the first time that a compact level is baked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_server_start(
    settings: *const BoresightMatchSettings,
    options: *const BoresightListenOptions,
    server: *mut *mut BoresightServer,
) -> BoresightResult {
    unsafe {
        memory::create("server", server, || {
            let options = memory::read_optional("options", options)?;
            let listen = ListenSettings {
                address: optional_text("address", options.address)?,
                password: optional_text("password", options.password)?,
            };
            Ok(BoresightServer(read_match_settings(settings)?.listen(&listen)?))
        })
    }
}

/// How to join it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_server_info(
    server: *mut BoresightServer,
    info: *mut BoresightServerInfo,
) -> BoresightResult {
    let info_of = |BoresightServer(server): &BoresightServer| BoresightServerInfo {
        size: 0,
        port: server.address().port().into(),
        local_address: c_text(&boresight_bindings::local_address(server).to_string()),
        fingerprint: c_text(server.fingerprint()),
    };
    guard(|| unsafe { memory::write("info", info, || Ok(info_of(memory::required("server", server)?))) })
}

/// Tells the clients, completes the replay, and frees the server. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_server_destroy(server: *mut BoresightServer) {
    unsafe { memory::destroy(server) }
}
