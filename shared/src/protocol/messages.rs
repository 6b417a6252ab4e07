//! The messages on the stream: joining, content, scores and the game mode.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::identity::{IdentityProof, UNBOUND};
use super::updates::Update;
use super::{PROTOCOL_VERSION, SIMULATION_REVISION, stream};
use crate::content::WeaponId;
use crate::ids::{Device, PlayerId, Team};
use crate::level::LevelHash;
use crate::phase::Standing;
use crate::rig::Rig;
use crate::rng::Seed;
use crate::time::Tick;

const MAGIC: [u8; 4] = *b"BSGT";
/// The most characters in a player's name.
pub const MAX_NAME_CHARS: usize = 32;

/// The first message of a client. It follows a magic word and the two versions, whose layout never changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    /// The name that is shown.
    pub name: String,
    /// Who the client is. [`Hello::take_from`] checks it.
    pub proof: IdentityProof,
    /// What it aims with.
    pub device: Device,
    /// The loadout or weapon that it asks for.
    pub loadout: Option<String>,
    /// What lets it in.
    pub credential: Credential,
    /// The match that it asks for.
    pub room: Option<String>,
    /// Whether it only watches.
    pub is_spectator: bool,
    /// What its token, or the program that embeds the host, grants it. No client can send this.
    #[serde(skip)]
    pub grant: Option<JoinGrant>,
}

/// What lets a client into a server that is not open to all.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Credential {
    /// Nothing.
    #[default]
    None,
    /// The server's password.
    Password(String),
    /// A signed token (JWT) from the game's backend.
    Token(String),
}

impl std::fmt::Debug for Credential {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::None => "None",
            Self::Password(_) => "Password(..)",
            Self::Token(_) => "Token(..)",
        })
    }
}

/// What the game's backend vouches for about a player. It overrides what the client says of itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct JoinGrant {
    /// Who the player is, such as an account ID. Unset, the identity comes from the client's key.
    pub identity: Option<String>,
    /// Its team, in a match with teams. Unset, the game mode picks.
    pub team: Option<Team>,
}

/// Why a client's first message is not a hello that this release can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum HelloError {
    /// It is some other protocol, or damaged.
    #[error("the first message is not a Boresight hello")]
    Malformed,
    /// It is longer than any hello.
    #[error("the hello, with its token, is larger than {} bytes", stream::MAX_CLIENT_FRAME_BYTES)]
    TooLong,
    /// Its signature is forged, or was made for another connection.
    #[error("the hello does not prove its identity on this connection")]
    Unproven,
    /// The client is of another release.
    #[error(
        "the server has protocol version {PROTOCOL_VERSION} and simulation revision {SIMULATION_REVISION}, \
         and the client has {protocol} and {simulation}: run the same release on both"
    )]
    VersionMismatch {
        /// The client's protocol version.
        protocol: u32,
        /// The client's simulation revision.
        simulation: u32,
    },
}

impl Hello {
    /// A player who asks for nothing in particular, on a transport without a channel binding.
    pub fn new(name: String, key: Seed) -> Self {
        Self::bound(name, key, UNBOUND)
    }

    /// The same player, on the connection with this channel binding.
    pub fn bound(name: String, key: Seed, binding: &[u8]) -> Self {
        Self {
            name,
            proof: IdentityProof::new(&key, binding),
            device: Device::default(),
            loadout: None,
            credential: Credential::None,
            room: None,
            is_spectator: false,
            grant: None,
        }
    }

    /// The message, ready for the stream.
    pub fn frame(&self) -> Vec<u8> {
        stream::frame(&(MAGIC, PROTOCOL_VERSION.to_le_bytes(), SIMULATION_REVISION.to_le_bytes(), self))
    }

    /// Reads a first message, without checking its proof.
    ///
    /// # Errors
    /// If the client is of another release, or no Boresight client at all.
    pub fn read(bytes: &[u8]) -> Result<Self, HelloError> {
        let rest = bytes.strip_prefix(&MAGIC).ok_or(HelloError::Malformed)?;
        let (protocol, rest) = rest.split_first_chunk().ok_or(HelloError::Malformed)?;
        let (simulation, rest) = rest.split_first_chunk().ok_or(HelloError::Malformed)?;
        let protocol = u32::from_le_bytes(*protocol);
        let simulation = u32::from_le_bytes(*simulation);
        if protocol != PROTOCOL_VERSION || simulation != SIMULATION_REVISION {
            return Err(HelloError::VersionMismatch { protocol, simulation });
        }
        stream::decode(rest).map_err(|_| HelloError::Malformed)
    }

    /// Reads the first message of the connection with this channel binding, once all of it has come.
    ///
    /// # Errors
    /// If it is too long or its proof does not hold, and as for [`Hello::read`].
    pub fn take_from(frames: &mut stream::Frames, binding: &[u8]) -> Result<Option<Self>, HelloError> {
        let Some(bytes) = frames.next_bytes().map_err(|_| HelloError::TooLong)? else { return Ok(None) };
        let hello = Self::read(bytes)?;
        if hello.proof.holds_for(binding) { Ok(Some(hello)) } else { Err(HelloError::Unproven) }
    }

    /// The granted identity, or else that of the client's key.
    pub fn identity(&self) -> String {
        self.granted_identity().map_or_else(|| self.proof.identity(), str::to_owned)
    }

    /// What the client says its key was called in protocol version 1. With a granted identity, keys never counted.
    pub fn claimed_legacy_identity(&self) -> Option<String> {
        self.granted_identity().is_none().then(|| self.proof.claimed_legacy_identity())
    }

    fn granted_identity(&self) -> Option<&str> {
        self.grant.as_ref()?.identity.as_deref()
    }

    /// The name without what could disturb a terminal or a log, cut to length.
    pub fn tidy_name(&self) -> String {
        let name: String = crate::text::printable(self.name.trim()).chars().take(MAX_NAME_CHARS).collect();
        if name.is_empty() { "player".to_owned() } else { name }
    }
}

/// What a client sends after its hello.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ClientMessage {
    /// It lacks the level of this match.
    WantLevel(MatchId),
    /// It has the content of this match, and wants snapshots.
    Ready(MatchId),
    /// A message for the game mode of this match.
    ToMode(MatchId, String),
    /// A line of chat.
    Chat {
        /// Whether it is only for the client's team.
        is_for_team: bool,
        /// What it says.
        text: String,
    },
    /// A report of the player in this slot of this match, with its reason.
    Report(MatchId, PlayerId, String),
}

/// What a server sends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ServerMessage {
    /// The client has a slot in a match. It comes again with each new match.
    Welcome(Box<Welcome>),
    /// The next piece of the level.
    LevelPiece(Vec<u8>),
    /// Snapshots begin at about this tick.
    Start(Tick),
    /// The lines of the scoreboard that are new or have changed.
    Scores(Vec<Score>),
    /// A player's line goes.
    Gone(PlayerId),
    /// The match is over. The last scores came just before.
    Ended,
    /// A weapon has new values, as TOML.
    WeaponChanged(WeaponId, String),
    /// The phase, or when it ends, has changed.
    Standing(Standing),
    /// What the game mode has changed, up to the end of this tick.
    Updates(Tick, Vec<Update>),
}

/// A match's random name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchId(pub u64);

impl std::fmt::Display for MatchId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

/// All that a client needs to take part in a match, but for the level itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Welcome {
    /// The match.
    pub match_id: MatchId,
    /// The client's slot.
    pub player: PlayerId,
    /// Its team.
    pub team: Option<Team>,
    /// Its weapons.
    pub kit: Vec<WeaponId>,
    /// The seed of its recoil.
    pub recoil_seed: Seed,
    /// The seed of its spread, if the rules share it.
    pub spread_seed: Option<Seed>,
    /// The rules, as TOML.
    pub rules: String,
    /// The weapons, as TOML.
    pub weapons: Vec<String>,
    /// The character, if there is one.
    pub character: Option<Arc<Rig>>,
    /// The level's hash.
    pub level_hash: LevelHash,
    /// The level's length on the wire.
    pub level_bytes: u32,
}

/// One line of the scoreboard.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Score {
    /// The player's slot.
    pub player: PlayerId,
    /// Its name.
    pub name: String,
    /// Its team.
    pub team: Option<Team>,
    /// Enemies that it killed.
    pub kills: u32,
    /// Its deaths.
    pub deaths: u32,
    /// The rounds that it, or its team with it, has won.
    pub rounds: u16,
}

impl Score {
    /// The line of a player who has just joined.
    #[doc(hidden)]
    pub fn new(player: PlayerId, name: String, team: Option<Team>) -> Self {
        Self { player, name, team, kills: 0, deaths: 0, rounds: 0 }
    }
}
