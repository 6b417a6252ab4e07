//! The enums. Each can gain values, and no value ever changes.
//!
//! C can put any number into an enum, so one that comes from the caller is declared as `u32` and checked.

// Some are only named by the header.
#![allow(dead_code)]

/// How a call went. Below zero is an error, which `boresight_last_error` describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum BoresightResult {
    /// It worked.
    Ok = 0,
    /// There is nothing to give, such as no event, or no camera while dead. Nothing was written.
    Empty = 1,
    /// A pointer that is needed is null.
    NullPointer = -1,
    /// A number or a text cannot be used.
    InvalidArgument = -2,
    /// The buffer is too short. The count says what is needed.
    BufferTooSmall = -3,
    /// The call does not fit the handle as it now is.
    WrongState = -4,
    /// The header, or the size of a struct, is not one that this library knows.
    VersionMismatch = -5,
    /// No server answered.
    NoServer = -6,
    /// The other end refused the connection or ended it.
    Closed = -7,
    /// The server has stopped answering.
    Lost = -8,
    /// A socket, a certificate or a file failed.
    Failed = -9,
    /// The rules, the level, a weapon, the character or the mode cannot be used.
    BadContent = -10,
    /// A fault in the library. Destroy the handle.
    Internal = -11,
}

/// Why the other end closed a connection.
#[repr(u32)]
pub enum BoresightCloseCode {
    /// It gave no code.
    Unspecified = 0,
    /// The player left.
    Left = 1,
    /// The player is reconnecting.
    Reconnecting = 2,
    /// The two ends are of different releases.
    VersionMismatch = 3,
    /// A message made no sense.
    ProtocolError = 4,
    /// The client kept the server waiting for too long.
    TimedOut = 5,
    /// No slot is free.
    Full = 6,
    /// No slot in the team is free.
    TeamFull = 7,
    /// The match offers no such loadout or weapon.
    NoSuchLoadout = 8,
    /// The match is private, or does not exist.
    NoSuchMatch = 9,
    /// Watching is not allowed.
    NoSpectators = 10,
    /// The server needs a password.
    PasswordRequired = 11,
    /// The password is wrong.
    WrongPassword = 12,
    /// The server needs a token.
    TokenRequired = 13,
    /// The token is expired, forged or incomplete.
    InvalidToken = 14,
    /// The player or its address is banned.
    Banned = 15,
    /// An admin kicked the player.
    Kicked = 16,
    /// This player or token is connected already.
    AlreadyConnected = 17,
    /// The same player has joined from elsewhere.
    Replaced = 18,
    /// Too many connections come from this address.
    RateLimited = 19,
    /// The server takes no new players.
    Draining = 20,
    /// The server is shutting down.
    Shutdown = 21,
    /// Something on the server failed.
    ServerError = 22,
    /// The private match has been played to its end.
    MatchOver = 23,
}

/// Where a client stands with its server.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum BoresightState {
    /// It connects, or fetches the level.
    Connecting = 0,
    /// It is in a match.
    Playing = 1,
    /// It has lost the server, and tries once to join again.
    Rejoining = 2,
    /// The connection has ended.
    Ended = 3,
}

/// The buttons, as bits.
#[repr(u32)]
pub enum BoresightButtons {
    /// None of them.
    None = 0,
    /// The trigger.
    Fire = 1,
    /// Aim down the sights.
    Aim = 2,
    /// Reload.
    Reload = 4,
    /// Jump.
    Jump = 8,
    /// Crouch.
    Crouch = 16,
    /// Walk, which is silent.
    Walk = 32,
    /// Lock on to a target, where aim assist grants that.
    Lock = 64,
    /// Use an entity or a door.
    Use = 128,
    /// The first of four that are the game mode's own.
    Spare1 = 256,
    /// The second.
    Spare2 = 512,
    /// The third.
    Spare3 = 1024,
    /// The fourth.
    Spare4 = 2048,
    /// Sprint.
    Sprint = 4096,
    /// Lean to the left.
    LeanLeft = 8192,
    /// Lean to the right.
    LeanRight = 16384,
}

/// What a player aims with.
#[repr(u32)]
pub enum BoresightDevice {
    /// A mouse.
    Mouse = 0,
    /// A controller.
    Controller = 1,
    /// A touch screen.
    Touch = 2,
}

/// A team.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum BoresightTeam {
    /// None, as in a free-for-all.
    None = 0,
    /// Red.
    Red = 1,
    /// Blue.
    Blue = 2,
    /// Green.
    Green = 3,
    /// Yellow.
    Yellow = 4,
}

/// A part of the body.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum BoresightBodyPart {
    /// None.
    None = 0,
    /// The head.
    Head = 1,
    /// The torso.
    Torso = 2,
    /// An arm.
    Arm = 3,
    /// A leg.
    Leg = 4,
}

/// What a character is doing.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum BoresightClip {
    /// The match has no character.
    None = 0,
    /// Standing still.
    Idle = 1,
    /// Walking.
    Walk = 2,
    /// Running.
    Run = 3,
    /// Sprinting.
    Sprint = 4,
    /// Rising through the air.
    Jump = 5,
    /// Falling.
    Fall = 6,
    /// On a ladder.
    Climb = 7,
}

/// The phase of a match.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum BoresightPhase {
    /// Before the match counts.
    Warmup = 0,
    /// A match without rounds.
    Play = 1,
    /// A round.
    Round = 2,
    /// The pause after a round.
    RoundOver = 3,
}

/// What a triangle stops. Each stops players.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum BoresightSurface {
    /// Sight and bullets.
    Solid = 0,
    /// Neither.
    Clip = 1,
    /// Bullets.
    Glass = 2,
    /// Sight, and the bullets that pass no cover.
    Thin = 3,
    /// The bullets that pass no cover.
    ThinGlass = 4,
}

/// What a level has besides its triangles and movers.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum BoresightPlaceKind {
    /// A spawn point.
    Spawn = 0,
    /// A named box.
    Zone = 1,
    /// A named point.
    Marker = 2,
    /// A ladder.
    Ladder = 3,
    /// A jump pad.
    Pad = 4,
}

/// Whose a variable is.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum BoresightOwnerKind {
    /// The match's.
    Match = 0,
    /// A team's.
    Team = 1,
    /// A player's.
    Player = 2,
    /// An entity's.
    Entity = 3,
}

/// What a variable holds.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum BoresightValueKind {
    /// True or false, as the number 1 or 0.
    Bool = 0,
    /// A number.
    Number = 1,
    /// A text.
    Text = 2,
}

/// What there is to do at a goal.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum BoresightGoalAction {
    /// Go there.
    Touch = 0,
    /// Stay there.
    Hold = 1,
    /// Use it.
    Use = 2,
    /// Shoot it.
    Shoot = 3,
    /// Go there when hurt.
    Heal = 4,
}

/// How the client's own ray compares with the server's verdict.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum BoresightAgreement {
    /// Both name the same player and body part, or both miss.
    Agreed = 0,
    /// They differ, or the server never fired the shot.
    Disagreed = 1,
    /// The shooter or a target died or respawned in between.
    Died = 2,
    /// The shot hit, through cover or smoke, a player whom the client was not shown.
    Withheld = 3,
    /// The weapon fires no ray.
    Projectile = 4,
}

/// What happened. Each names the fields of the event that it sets.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum BoresightEventKind {
    /// A match has been loaded, with its level.
    MatchBegan = 0,
    /// The match is over, and the scores are final.
    MatchEnded = 1,
    /// Warm-up ended, or a round began or ended. The status tells which.
    Phase = 2,
    /// The player came to life, and should face along `look`.
    Spawned = 3,
    /// The player's weapon fired, as predicted: `number`, `weapon`, `position` and `direction`.
    Fired = 4,
    /// The server's verdict on that shot: the same, `agreement`, the `pellets`, and the `player` and `part` that it hit.
    Judged = 5,
    /// The player hurt somebody: `player`, `part` and `damage`.
    Dealt = 6,
    /// The player was hurt: `from_yaw_deg` and `damage`.
    Hurt = 7,
    /// `player` died, by the hand of `killer` and its `weapon`, with a shot to `part`.
    Killed = 8,
    /// Another `player` fired a `weapon` from `position` along `direction`.
    ShotSeen = 9,
    /// Somebody out of sight fired: `from_yaw_deg` and `is_near`.
    ShotHeard = 10,
    /// A running foot came down: `from_yaw_deg`, `is_near`, and `player` if it is shown.
    Footstep = 11,
    /// A flash blinds the player for `duration_s`.
    Flashed = 12,
    /// A rocket or a grenade is in sight: `number`, `weapon`, `position` and `velocity`.
    Missile = 13,
    /// Something exploded at `position`.
    Blast = 14,
    /// `weapon` has new values.
    WeaponChanged = 15,
    /// The game mode has a `text` to show.
    Announcement = 16,
    /// `player` said a `text`: also `is_for_team`.
    Chat = 17,
    /// The variable of `owner` whose name is `text` was set or taken away.
    VariableChanged = 18,
}

/// The techniques of aim assist, as bits.
#[repr(u32)]
pub enum BoresightTechniques {
    /// None of them.
    None = 0,
    /// Shots bend towards a target.
    Magnetism = 1,
    /// A point to lead a moving target by.
    Prediction = 2,
    /// Near misses count.
    AreaCursor = 4,
    /// The look slows over a target.
    StickyAim = 8,
    /// A highlight, and a pointer to the nearest enemy.
    VisualAids = 16,
    /// The view follows a locked target.
    TargetLock = 32,
    /// The gun follows a target.
    WeaponTracking = 64,
}

/// How aim assist picks a target.
#[repr(u32)]
pub enum BoresightSelector {
    /// As the rules say.
    Rules = 0,
    /// By zones around the crosshair.
    Zones = 1,
    /// By weighted criteria.
    Utility = 2,
}

/// The order in which a player switches targets by hand.
#[repr(u32)]
pub enum BoresightSwitchOrder {
    /// From left to right.
    LeftToRight = 0,
    /// The nearest first.
    Nearest = 1,
    /// The weakest first.
    Weakest = 2,
}

/// What a host has to send.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum BoresightPacketKind {
    /// A datagram, which may be lost or overtaken.
    Datagram = 0,
    /// Bytes for the client's reliable, ordered stream.
    Stream = 1,
    /// The host has dropped the client. The bytes are its reason, in UTF-8.
    Close = 2,
}

// The bits and codes that pass between the header and the client as plain numbers have to stay equal.
const _: () = {
    use boresight_client::{Buttons, CloseCode};
    assert!(BoresightButtons::Use as u16 == Buttons::USE.0 && BoresightButtons::Sprint as u16 == Buttons::SPRINT.0);
    assert!(BoresightButtons::LeanRight as u16 * 2 - 1 == Buttons::ALL.0);
    assert!(BoresightCloseCode::MatchOver as u32 == CloseCode::MatchOver as u32);
};
