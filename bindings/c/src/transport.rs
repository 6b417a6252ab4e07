//! The bytes of a client that has the game's own transport.

use std::ffi::c_char;

use boresight_client::Error;

use crate::client::{BoresightClient, checked_time, on_client};
use crate::enums::BoresightResult;
use crate::memory::{self, Buffer};
use crate::result::Failure;

/// No datagram is longer.
pub const BORESIGHT_MAX_DATAGRAM_BYTES: u32 = 1100;

const _: () = assert!(BORESIGHT_MAX_DATAGRAM_BYTES as usize == boresight_shared::protocol::MAX_DATAGRAM_BYTES);

/// Takes in bytes of the host's stream, which is reliable and ordered. Any chunking will do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_receive_stream(
    client: *mut BoresightClient,
    bytes: *const u8,
    length: u32,
) -> BoresightResult {
    unsafe {
        on_client(client, |client| {
            let link = client.link.own()?;
            let received = link.client.receive_stream(memory::bytes("bytes", bytes, length)?);
            link.end = received.clone().err();
            Ok(received?)
        })
    }
}

/// Takes in a datagram that came at `time_us`. Datagrams may be lost, repeated or overtaken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_receive_datagram(
    client: *mut BoresightClient,
    time_us: u64,
    bytes: *const u8,
    length: u32,
) -> BoresightResult {
    unsafe {
        on_client(client, |client| {
            let bytes = memory::bytes("bytes", bytes, length)?;
            client.link.own()?.client.receive_datagram(checked_time(time_us)?, bytes);
            Ok(())
        })
    }
}

/// Gives the next bytes for the stream to the host, as many as fit. Call it until it is empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_take_stream(
    client: *mut BoresightClient,
    buffer: *mut u8,
    capacity: u32,
    length: *mut u32,
) -> BoresightResult {
    unsafe {
        on_client(client, |client| {
            let length = memory::required("length", length)?;
            let buffer = Buffer::new(buffer, capacity, 1)?;
            let link = client.link.own()?;
            if link.unsent.is_empty() {
                link.unsent = link.client.take_stream();
            }
            let taken = buffer.fill(&link.unsent);
            link.unsent.drain(..taken);
            *length = taken as u32;
            if taken == 0 { Err(Failure::EMPTY) } else { Ok(()) }
        })
    }
}

/// Gives the datagram for the host, if a tick has ended. The buffer holds `BORESIGHT_MAX_DATAGRAM_BYTES` or more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_take_datagram(
    client: *mut BoresightClient,
    buffer: *mut u8,
    capacity: u32,
    length: *mut u32,
) -> BoresightResult {
    unsafe {
        on_client(client, |client| {
            let length = memory::required("length", length)?;
            let buffer = Buffer::new(buffer, capacity, BORESIGHT_MAX_DATAGRAM_BYTES as usize)?;
            let datagram = client.link.own()?.client.take_datagram().ok_or(Failure::EMPTY)?;
            *length = buffer.fill(datagram) as u32;
            Ok(())
        })
    }
}

/// Ends the client, since its transport was lost or the host has closed it, with a `BoresightCloseCode` and a reason.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_close(
    client: *mut BoresightClient,
    close_code: u32,
    reason: *const c_char,
) -> BoresightResult {
    unsafe {
        on_client(client, |client| {
            let reason = memory::text("reason", reason)?.to_owned();
            let link = client.link.own()?;
            link.end = Some(Error::Closed(reason));
            link.close_code = close_code;
            Ok(())
        })
    }
}
