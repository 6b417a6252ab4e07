//! The server's connection IDs, by which packets are sorted without any QUIC state.
//!
//! An ID is a route's number, the route's secret, and two random bytes that set it apart from the route's other IDs.

use std::time::Duration;

use quinn_proto::{ConnectionId, ConnectionIdGenerator, RandomConnectionIdGenerator};

pub const ID_BYTES: usize = 8;

/// What all connection IDs of one connection begin with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RouteId {
    pub number: u16,
    /// Numbers are small and get reused. This tells the connection from a guess, and from an earlier one.
    secret: [u8; 4],
}

/// What a packet says it is, by the part of its header that is not encrypted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Header {
    /// The first packets of a handshake, whose connection ID the client may have chosen.
    Initial,
    /// The rest of a handshake.
    Handshake(RouteId),
    /// A packet of an established connection.
    Short(RouteId),
}

impl RouteId {
    pub fn new(number: u16) -> Self {
        Self { number, secret: random() }
    }

    pub fn secret(self) -> u32 {
        u32::from_be_bytes(self.secret)
    }

    fn read(id: &[u8]) -> Option<Self> {
        let (number, rest) = id.split_first_chunk()?;
        Some(Self { number: u16::from_be_bytes(*number), secret: *rest.first_chunk()? })
    }
}

impl ConnectionIdGenerator for RouteId {
    fn generate_cid(&mut self) -> ConnectionId {
        ConnectionId::new(&[&self.number.to_be_bytes()[..], &self.secret, &random::<2>()].concat())
    }

    fn cid_len(&self) -> usize {
        ID_BYTES
    }

    fn cid_lifetime(&self) -> Option<Duration> {
        None
    }
}

impl Header {
    /// `None` if the packet is too short to be what it says.
    pub fn of(packet: &[u8]) -> Option<Self> {
        const LONG_HEADER: u8 = 0x80;
        const LONG_TYPE: u8 = 0x30;
        /// After the flags, the version and the ID's length.
        const LONG_ID_OFFSET: usize = 6;
        const MIN_INITIAL_BYTES: usize = 1200;
        let (flags, rest) = packet.split_first()?;
        if flags & LONG_HEADER == 0 {
            RouteId::read(rest).map(Self::Short)
        } else if flags & LONG_TYPE != 0 {
            RouteId::read(packet.get(LONG_ID_OFFSET..)?).map(Self::Handshake)
        } else {
            (packet.len() >= MIN_INITIAL_BYTES).then_some(Self::Initial)
        }
    }

    pub fn route(self) -> Option<RouteId> {
        match self {
            Self::Initial => None,
            Self::Handshake(route) | Self::Short(route) => Some(route),
        }
    }
}

fn random<const N: usize>() -> [u8; N] {
    let bytes = RandomConnectionIdGenerator::new(N).generate_cid();
    std::array::from_fn(|index| bytes[index])
}
