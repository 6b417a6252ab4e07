// Boresight's client and listen server for C. docs/bindings.md is the guide.
// This file is generated: `cargo run --manifest-path bindings/generate/Cargo.toml` writes it.
//
// What holds for every function:
// - A pointer is null, or valid for the length that goes with it. The library keeps none after the call.
// - A text is UTF-8 with a closing NUL. An optional one is left out by being null or empty.
// - Start each struct at zero and set its `size`, also when the library fills it. That lets later releases add fields.
// - A list fills `items` up to `capacity`, and sets `count` to how many there are. Set the `size` of its first item.
//   With a `capacity` of 0, `items` may be null.
// - One thread at a time uses a handle, and none does after it is destroyed.
// - Units are metres, seconds and degrees.

#ifndef BORESIGHT_H
#define BORESIGHT_H

#include <stdbool.h>
#include <stdint.h>

// Stands for no player, weapon, mover or entity.
#define BORESIGHT_NONE -1

// The version of this header. It rises whenever the library gains something.
#define BORESIGHT_API_VERSION 1

// No datagram is longer.
#define BORESIGHT_MAX_DATAGRAM_BYTES 1100

// How a call went. Below zero is an error, which `boresight_last_error` describes.
enum BoresightResult
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It worked.
    BORESIGHT_RESULT_OK = 0,
    // There is nothing to give, such as no event, or no camera while dead. Nothing was written.
    BORESIGHT_RESULT_EMPTY = 1,
    // A pointer that is needed is null.
    BORESIGHT_RESULT_NULL_POINTER = -1,
    // A number or a text cannot be used.
    BORESIGHT_RESULT_INVALID_ARGUMENT = -2,
    // The buffer is too short. The count says what is needed.
    BORESIGHT_RESULT_BUFFER_TOO_SMALL = -3,
    // The call does not fit the handle as it now is.
    BORESIGHT_RESULT_WRONG_STATE = -4,
    // The header, or the size of a struct, is not one that this library knows.
    BORESIGHT_RESULT_VERSION_MISMATCH = -5,
    // No server answered.
    BORESIGHT_RESULT_NO_SERVER = -6,
    // The other end refused the connection or ended it.
    BORESIGHT_RESULT_CLOSED = -7,
    // The server has stopped answering.
    BORESIGHT_RESULT_LOST = -8,
    // A socket, a certificate or a file failed.
    BORESIGHT_RESULT_FAILED = -9,
    // The rules, the level, a weapon, the character or the mode cannot be used.
    BORESIGHT_RESULT_BAD_CONTENT = -10,
    // A fault in the library. Destroy the handle.
    BORESIGHT_RESULT_INTERNAL = -11,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BoresightResult BoresightResult;
#else
typedef int32_t BoresightResult;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What happened. Each names the fields of the event that it sets.
enum BoresightEventKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // A match has been loaded, with its level.
    BORESIGHT_EVENT_KIND_MATCH_BEGAN = 0,
    // The match is over, and the scores are final.
    BORESIGHT_EVENT_KIND_MATCH_ENDED = 1,
    // Warm-up ended, or a round began or ended. The status tells which.
    BORESIGHT_EVENT_KIND_PHASE = 2,
    // The player came to life, and should face along `look`.
    BORESIGHT_EVENT_KIND_SPAWNED = 3,
    // The player's weapon fired, as predicted: `number`, `weapon`, `position` and `direction`.
    BORESIGHT_EVENT_KIND_FIRED = 4,
    // The server's verdict on that shot: the same, `agreement`, the `pellets`, and the `player` and `part` that it hit.
    BORESIGHT_EVENT_KIND_JUDGED = 5,
    // The player hurt somebody: `player`, `part` and `damage`.
    BORESIGHT_EVENT_KIND_DEALT = 6,
    // The player was hurt: `from_yaw_deg` and `damage`.
    BORESIGHT_EVENT_KIND_HURT = 7,
    // `player` died, by the hand of `killer` and its `weapon`, with a shot to `part`.
    BORESIGHT_EVENT_KIND_KILLED = 8,
    // Another `player` fired a `weapon` from `position` along `direction`.
    BORESIGHT_EVENT_KIND_SHOT_SEEN = 9,
    // Somebody out of sight fired: `from_yaw_deg` and `is_near`.
    BORESIGHT_EVENT_KIND_SHOT_HEARD = 10,
    // A running foot came down: `from_yaw_deg`, `is_near`, and `player` if it is shown.
    BORESIGHT_EVENT_KIND_FOOTSTEP = 11,
    // A flash blinds the player for `duration_s`.
    BORESIGHT_EVENT_KIND_FLASHED = 12,
    // A rocket or a grenade is in sight: `number`, `weapon`, `position` and `velocity`.
    BORESIGHT_EVENT_KIND_MISSILE = 13,
    // Something exploded at `position`.
    BORESIGHT_EVENT_KIND_BLAST = 14,
    // `weapon` has new values.
    BORESIGHT_EVENT_KIND_WEAPON_CHANGED = 15,
    // The game mode has a `text` to show.
    BORESIGHT_EVENT_KIND_ANNOUNCEMENT = 16,
    // `player` said a `text`: also `is_for_team`.
    BORESIGHT_EVENT_KIND_CHAT = 17,
    // The variable of `owner` whose name is `text` was set or taken away.
    BORESIGHT_EVENT_KIND_VARIABLE_CHANGED = 18,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BoresightEventKind BoresightEventKind;
#else
typedef uint32_t BoresightEventKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A part of the body.
enum BoresightBodyPart
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // None.
    BORESIGHT_BODY_PART_NONE = 0,
    // The head.
    BORESIGHT_BODY_PART_HEAD = 1,
    // The torso.
    BORESIGHT_BODY_PART_TORSO = 2,
    // An arm.
    BORESIGHT_BODY_PART_ARM = 3,
    // A leg.
    BORESIGHT_BODY_PART_LEG = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BoresightBodyPart BoresightBodyPart;
#else
typedef uint32_t BoresightBodyPart;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How the client's own ray compares with the server's verdict.
enum BoresightAgreement
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Both name the same player and body part, or both miss.
    BORESIGHT_AGREEMENT_AGREED = 0,
    // They differ, or the server never fired the shot.
    BORESIGHT_AGREEMENT_DISAGREED = 1,
    // The shooter or a target died or respawned in between.
    BORESIGHT_AGREEMENT_DIED = 2,
    // The shot hit, through cover or smoke, a player whom the client was not shown.
    BORESIGHT_AGREEMENT_WITHHELD = 3,
    // The weapon fires no ray.
    BORESIGHT_AGREEMENT_PROJECTILE = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BoresightAgreement BoresightAgreement;
#else
typedef uint32_t BoresightAgreement;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a host has to send.
enum BoresightPacketKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // A datagram, which may be lost or overtaken.
    BORESIGHT_PACKET_KIND_DATAGRAM = 0,
    // Bytes for the client's reliable, ordered stream.
    BORESIGHT_PACKET_KIND_STREAM = 1,
    // The host has dropped the client. The bytes are its reason, in UTF-8.
    BORESIGHT_PACKET_KIND_CLOSE = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BoresightPacketKind BoresightPacketKind;
#else
typedef uint32_t BoresightPacketKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a triangle stops. Each stops players.
enum BoresightSurface
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Sight and bullets.
    BORESIGHT_SURFACE_SOLID = 0,
    // Neither.
    BORESIGHT_SURFACE_CLIP = 1,
    // Bullets.
    BORESIGHT_SURFACE_GLASS = 2,
    // Sight, and the bullets that pass no cover.
    BORESIGHT_SURFACE_THIN = 3,
    // The bullets that pass no cover.
    BORESIGHT_SURFACE_THIN_GLASS = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BoresightSurface BoresightSurface;
#else
typedef uint32_t BoresightSurface;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a level has besides its triangles and movers.
enum BoresightPlaceKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // A spawn point.
    BORESIGHT_PLACE_KIND_SPAWN = 0,
    // A named box.
    BORESIGHT_PLACE_KIND_ZONE = 1,
    // A named point.
    BORESIGHT_PLACE_KIND_MARKER = 2,
    // A ladder.
    BORESIGHT_PLACE_KIND_LADDER = 3,
    // A jump pad.
    BORESIGHT_PLACE_KIND_PAD = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BoresightPlaceKind BoresightPlaceKind;
#else
typedef uint32_t BoresightPlaceKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A team.
enum BoresightTeam
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // None, as in a free-for-all.
    BORESIGHT_TEAM_NONE = 0,
    // Red.
    BORESIGHT_TEAM_RED = 1,
    // Blue.
    BORESIGHT_TEAM_BLUE = 2,
    // Green.
    BORESIGHT_TEAM_GREEN = 3,
    // Yellow.
    BORESIGHT_TEAM_YELLOW = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BoresightTeam BoresightTeam;
#else
typedef uint32_t BoresightTeam;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a variable holds.
enum BoresightValueKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // True or false, as the number 1 or 0.
    BORESIGHT_VALUE_KIND_BOOL = 0,
    // A number.
    BORESIGHT_VALUE_KIND_NUMBER = 1,
    // A text.
    BORESIGHT_VALUE_KIND_TEXT = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BoresightValueKind BoresightValueKind;
#else
typedef uint32_t BoresightValueKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What there is to do at a goal.
enum BoresightGoalAction
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Go there.
    BORESIGHT_GOAL_ACTION_TOUCH = 0,
    // Stay there.
    BORESIGHT_GOAL_ACTION_HOLD = 1,
    // Use it.
    BORESIGHT_GOAL_ACTION_USE = 2,
    // Shoot it.
    BORESIGHT_GOAL_ACTION_SHOOT = 3,
    // Go there when hurt.
    BORESIGHT_GOAL_ACTION_HEAL = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BoresightGoalAction BoresightGoalAction;
#else
typedef uint32_t BoresightGoalAction;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a character is doing.
enum BoresightClip
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // The match has no character.
    BORESIGHT_CLIP_NONE = 0,
    // Standing still.
    BORESIGHT_CLIP_IDLE = 1,
    // Walking.
    BORESIGHT_CLIP_WALK = 2,
    // Running.
    BORESIGHT_CLIP_RUN = 3,
    // Sprinting.
    BORESIGHT_CLIP_SPRINT = 4,
    // Rising through the air.
    BORESIGHT_CLIP_JUMP = 5,
    // Falling.
    BORESIGHT_CLIP_FALL = 6,
    // On a ladder.
    BORESIGHT_CLIP_CLIMB = 7,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BoresightClip BoresightClip;
#else
typedef uint32_t BoresightClip;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Where a client stands with its server.
enum BoresightState
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It connects, or fetches the level.
    BORESIGHT_STATE_CONNECTING = 0,
    // It is in a match.
    BORESIGHT_STATE_PLAYING = 1,
    // It has lost the server, and tries once to join again.
    BORESIGHT_STATE_REJOINING = 2,
    // The connection has ended.
    BORESIGHT_STATE_ENDED = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BoresightState BoresightState;
#else
typedef uint32_t BoresightState;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The phase of a match.
enum BoresightPhase
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Before the match counts.
    BORESIGHT_PHASE_WARMUP = 0,
    // A match without rounds.
    BORESIGHT_PHASE_PLAY = 1,
    // A round.
    BORESIGHT_PHASE_ROUND = 2,
    // The pause after a round.
    BORESIGHT_PHASE_ROUND_OVER = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BoresightPhase BoresightPhase;
#else
typedef uint32_t BoresightPhase;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The buttons, as bits.
enum BoresightButtons
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // None of them.
    BORESIGHT_BUTTONS_NONE = 0,
    // The trigger.
    BORESIGHT_BUTTONS_FIRE = 1,
    // Aim down the sights.
    BORESIGHT_BUTTONS_AIM = 2,
    // Reload.
    BORESIGHT_BUTTONS_RELOAD = 4,
    // Jump.
    BORESIGHT_BUTTONS_JUMP = 8,
    // Crouch.
    BORESIGHT_BUTTONS_CROUCH = 16,
    // Walk, which is silent.
    BORESIGHT_BUTTONS_WALK = 32,
    // Lock on to a target, where aim assist grants that.
    BORESIGHT_BUTTONS_LOCK = 64,
    // Use an entity or a door.
    BORESIGHT_BUTTONS_USE = 128,
    // The first of four that are the game mode's own.
    BORESIGHT_BUTTONS_SPARE1 = 256,
    // The second.
    BORESIGHT_BUTTONS_SPARE2 = 512,
    // The third.
    BORESIGHT_BUTTONS_SPARE3 = 1024,
    // The fourth.
    BORESIGHT_BUTTONS_SPARE4 = 2048,
    // Sprint.
    BORESIGHT_BUTTONS_SPRINT = 4096,
    // Lean to the left.
    BORESIGHT_BUTTONS_LEAN_LEFT = 8192,
    // Lean to the right.
    BORESIGHT_BUTTONS_LEAN_RIGHT = 16384,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BoresightButtons BoresightButtons;
#else
typedef uint32_t BoresightButtons;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Why the other end closed a connection.
enum BoresightCloseCode
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It gave no code.
    BORESIGHT_CLOSE_CODE_UNSPECIFIED = 0,
    // The player left.
    BORESIGHT_CLOSE_CODE_LEFT = 1,
    // The player is reconnecting.
    BORESIGHT_CLOSE_CODE_RECONNECTING = 2,
    // The two ends are of different releases.
    BORESIGHT_CLOSE_CODE_VERSION_MISMATCH = 3,
    // A message made no sense.
    BORESIGHT_CLOSE_CODE_PROTOCOL_ERROR = 4,
    // The client kept the server waiting for too long.
    BORESIGHT_CLOSE_CODE_TIMED_OUT = 5,
    // No slot is free.
    BORESIGHT_CLOSE_CODE_FULL = 6,
    // No slot in the team is free.
    BORESIGHT_CLOSE_CODE_TEAM_FULL = 7,
    // The match offers no such loadout or weapon.
    BORESIGHT_CLOSE_CODE_NO_SUCH_LOADOUT = 8,
    // The match is private, or does not exist.
    BORESIGHT_CLOSE_CODE_NO_SUCH_MATCH = 9,
    // Watching is not allowed.
    BORESIGHT_CLOSE_CODE_NO_SPECTATORS = 10,
    // The server needs a password.
    BORESIGHT_CLOSE_CODE_PASSWORD_REQUIRED = 11,
    // The password is wrong.
    BORESIGHT_CLOSE_CODE_WRONG_PASSWORD = 12,
    // The server needs a token.
    BORESIGHT_CLOSE_CODE_TOKEN_REQUIRED = 13,
    // The token is expired, forged or incomplete.
    BORESIGHT_CLOSE_CODE_INVALID_TOKEN = 14,
    // The player or its address is banned.
    BORESIGHT_CLOSE_CODE_BANNED = 15,
    // An admin kicked the player.
    BORESIGHT_CLOSE_CODE_KICKED = 16,
    // This player or token is connected already.
    BORESIGHT_CLOSE_CODE_ALREADY_CONNECTED = 17,
    // The same player has joined from elsewhere.
    BORESIGHT_CLOSE_CODE_REPLACED = 18,
    // Too many connections come from this address.
    BORESIGHT_CLOSE_CODE_RATE_LIMITED = 19,
    // The server takes no new players.
    BORESIGHT_CLOSE_CODE_DRAINING = 20,
    // The server is shutting down.
    BORESIGHT_CLOSE_CODE_SHUTDOWN = 21,
    // Something on the server failed.
    BORESIGHT_CLOSE_CODE_SERVER_ERROR = 22,
    // The private match has been played to its end.
    BORESIGHT_CLOSE_CODE_MATCH_OVER = 23,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BoresightCloseCode BoresightCloseCode;
#else
typedef uint32_t BoresightCloseCode;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a player aims with.
enum BoresightDevice
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // A mouse.
    BORESIGHT_DEVICE_MOUSE = 0,
    // A controller.
    BORESIGHT_DEVICE_CONTROLLER = 1,
    // A touch screen.
    BORESIGHT_DEVICE_TOUCH = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BoresightDevice BoresightDevice;
#else
typedef uint32_t BoresightDevice;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Whose a variable is.
enum BoresightOwnerKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // The match's.
    BORESIGHT_OWNER_KIND_MATCH = 0,
    // A team's.
    BORESIGHT_OWNER_KIND_TEAM = 1,
    // A player's.
    BORESIGHT_OWNER_KIND_PLAYER = 2,
    // An entity's.
    BORESIGHT_OWNER_KIND_ENTITY = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BoresightOwnerKind BoresightOwnerKind;
#else
typedef uint32_t BoresightOwnerKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How aim assist picks a target.
enum BoresightSelector
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // As the rules say.
    BORESIGHT_SELECTOR_RULES = 0,
    // By zones around the crosshair.
    BORESIGHT_SELECTOR_ZONES = 1,
    // By weighted criteria.
    BORESIGHT_SELECTOR_UTILITY = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BoresightSelector BoresightSelector;
#else
typedef uint32_t BoresightSelector;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The order in which a player switches targets by hand.
enum BoresightSwitchOrder
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // From left to right.
    BORESIGHT_SWITCH_ORDER_LEFT_TO_RIGHT = 0,
    // The nearest first.
    BORESIGHT_SWITCH_ORDER_NEAREST = 1,
    // The weakest first.
    BORESIGHT_SWITCH_ORDER_WEAKEST = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BoresightSwitchOrder BoresightSwitchOrder;
#else
typedef uint32_t BoresightSwitchOrder;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The techniques of aim assist, as bits.
enum BoresightTechniques
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // None of them.
    BORESIGHT_TECHNIQUES_NONE = 0,
    // Shots bend towards a target.
    BORESIGHT_TECHNIQUES_MAGNETISM = 1,
    // A point to lead a moving target by.
    BORESIGHT_TECHNIQUES_PREDICTION = 2,
    // Near misses count.
    BORESIGHT_TECHNIQUES_AREA_CURSOR = 4,
    // The look slows over a target.
    BORESIGHT_TECHNIQUES_STICKY_AIM = 8,
    // A highlight, and a pointer to the nearest enemy.
    BORESIGHT_TECHNIQUES_VISUAL_AIDS = 16,
    // The view follows a locked target.
    BORESIGHT_TECHNIQUES_TARGET_LOCK = 32,
    // The gun follows a target.
    BORESIGHT_TECHNIQUES_WEAPON_TRACKING = 64,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BoresightTechniques BoresightTechniques;
#else
typedef uint32_t BoresightTechniques;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// One player's end of a match.
typedef struct BoresightClient BoresightClient;

// One match in this process, whose bytes the game carries. It has no socket, clock or thread.
typedef struct BoresightHost BoresightHost;

// A server in this process, which players join over QUIC.
typedef struct BoresightServer BoresightServer;

// A point or a direction, in metres. Y is up, and the axes are right-handed, as in glTF.
typedef struct BoresightVec3 {
    // To the right of yaw 0.
    float x;
    // Up.
    float y;
    // Behind yaw 0.
    float z;
} BoresightVec3;

// What aim assist grants, and gives to draw.
typedef struct BoresightAssist {
    // The `sizeof` this struct.
    uint32_t size;
    // The `BoresightTechniques` that the rules grant to the player's device.
    uint32_t granted;
    // The enemy to highlight, or `BORESIGHT_NONE`.
    int32_t highlighted;
    // The enemy that is locked on to, or `BORESIGHT_NONE`.
    int32_t locked;
    // The nearest enemy in sight, or `BORESIGHT_NONE`.
    int32_t nearest_enemy;
    // Where that one is.
    struct BoresightVec3 nearest_enemy_position;
    // Where to aim to lead a moving target.
    struct BoresightVec3 lead_point;
    // Whether there is such a point.
    bool has_lead_point;
} BoresightAssist;

// The player's own settings. With all zeros, it takes all that is granted.
typedef struct BoresightAssistTuning {
    // The `sizeof` this struct.
    uint32_t size;
    // The `BoresightTechniques` that the player does not want.
    uint32_t declined;
    // A `BoresightSelector`.
    uint32_t selector;
    // A `BoresightSwitchOrder`.
    uint32_t switch_order;
    // From 0 to 3.5 for crosshair, distance, health, exposure and recent hit. A negative one takes the designer's.
    float weights[5];
    // Whether `weights` are set at all.
    bool has_weights;
} BoresightAssistTuning;

// A look, in degrees.
typedef struct BoresightAngles {
    // 0 is along -Z, and positive is to the left.
    float yaw;
    // Positive is up.
    float pitch;
} BoresightAngles;

// What the player does in a frame.
typedef struct BoresightInput {
    // The `sizeof` this struct.
    uint32_t size;
    // How far the look has turned since the last update.
    struct BoresightAngles turn;
    // Movement ahead, from -1 to 1.
    float forward;
    // Movement to the right, from -1 to 1.
    float right;
    // The `BoresightButtons` that are down.
    uint32_t buttons;
    // The weapon slot that is wanted, from 0 to 3.
    uint32_t slot;
} BoresightInput;

// Whose a variable is. It never grows, so it has no `size`.
typedef struct BoresightOwner {
    // A `BoresightOwnerKind`.
    uint32_t kind;
    // The `BoresightTeam`, the player's slot or the entity's ID.
    uint32_t id;
} BoresightOwner;

// A text of up to 200 characters, in UTF-8 with a closing NUL.
typedef char BoresightText[804];

// Something to draw, play or show. Its `kind` says which fields are set. The others are 0, or `BORESIGHT_NONE`.
typedef struct BoresightEvent {
    // The `sizeof` this struct.
    uint32_t size;
    // What happened. Skip a kind that you do not know.
    BoresightEventKind kind;
    // The victim, the shooter or the speaker.
    int32_t player;
    // Who killed.
    int32_t killer;
    // The weapon.
    int32_t weapon;
    // The part that was hit.
    BoresightBodyPart part;
    // The damage.
    uint32_t damage;
    // Counts the player's shots, or tells one missile from another.
    uint32_t number;
    // Where it is, or where it came from.
    struct BoresightVec3 position;
    // A shot's unit direction.
    struct BoresightVec3 direction;
    // A missile's velocity.
    struct BoresightVec3 velocity;
    // The way to face, for `boresight_client_set_look`.
    struct BoresightAngles look;
    // Roughly the yaw that it came from.
    float from_yaw_deg;
    // How long it lasts.
    float duration_s;
    // How the client's own ray compares with the server's.
    BoresightAgreement agreement;
    // Whose variable it is.
    struct BoresightOwner owner;
    // How many pellets the server fired.
    uint32_t pellet_count;
    // The X, Y and Z of each one's unit direction, with the server's spread.
    float pellets[96];
    // Whether it sounds near.
    bool is_near;
    // Whether only the speaker's team was told.
    bool is_for_team;
    // A line, or a variable's name.
    BoresightText text;
} BoresightEvent;

// What is played, and by how many. What is left at 0 or null is built in.
typedef struct BoresightMatchSettings {
    // The `sizeof` this struct.
    uint32_t size;
    // The most players, up to 128. 0 stands for 64.
    uint32_t max_players;
    // A rules file.
    const char *rules;
    // A level file or a mesh, or `arena` or `depot`.
    const char *map;
    // A folder of weapon files.
    const char *weapons;
    // A built-in game mode's name, or a `.luau` file.
    const char *mode;
    // A character file, or `human`.
    const char *character;
    // A folder for replays. Without one, none is recorded.
    const char *replays;
    // Bots fill the match up to this many players, and give way to people.
    uint32_t fill;
    // From 0, a novice, to 1, a professional.
    float bot_skill;
    // Whether `bot_skill` is set. If not, each bot draws its own.
    bool has_bot_skill;
} BoresightMatchSettings;

// What the game has decided about a client who connects.
typedef struct BoresightJoinGrant {
    // The `sizeof` this struct.
    uint32_t size;
    // Its `BoresightTeam`. With none, the game mode picks.
    uint32_t team;
    // Who it is, such as an account ID. Without one, its identity comes from its key.
    const char *identity;
    // The binding that it gave to `boresight_client_create`.
    const uint8_t *binding;
    // The length of that.
    uint32_t binding_length;
} BoresightJoinGrant;

// Something that a host has to send to a client.
typedef struct BoresightPacket {
    // The `sizeof` this struct.
    uint32_t size;
    // To whom.
    int32_t player;
    // What it is.
    BoresightPacketKind kind;
    // The `BoresightCloseCode`, if the client is dropped.
    uint32_t close_code;
    // How many of `bytes` count.
    uint32_t length;
    // The bytes.
    uint8_t bytes[1100];
} BoresightPacket;

// Who joins. Only `name` is needed.
typedef struct BoresightProfile {
    // The `sizeof` this struct.
    uint32_t size;
    // The `BoresightDevice` that the player aims with.
    uint32_t device;
    // The name that others see; up to 32 characters.
    const char *name;
    // 32 secret random bytes, which the player's identity comes from.
    const uint8_t *key;
    // Or a file that keeps them, which is made if it is not there. With neither, the identity is new each time.
    const char *key_file;
    // The server's password.
    const char *password;
    // Or a token from the game's backend.
    const char *token;
    // The loadout, or the weapon, to ask for.
    const char *loadout;
    // The match to ask for, by its number on the server.
    const char *room;
    // Whether to watch instead of playing.
    bool is_spectator;
} BoresightProfile;

// Which server to join, and how to know it. Only `address` is needed.
//
// A server is known by `fingerprint`, or else by `ca_pem`, or else by the system's authorities. One on loopback needs none.
typedef struct BoresightConnectOptions {
    // The `sizeof` this struct.
    uint32_t size;
    // An address or a host name, with or without a port.
    const char *address;
    // The SHA-256 of the server's certificate in hex, which it prints as it starts.
    const char *fingerprint;
    // The authorities that may vouch for the server, as PEM text.
    const char *ca_pem;
    // The name in its certificate, if that is not the one in `address`.
    const char *server_name;
    // A round trip to add, for tests.
    float test_rtt_ms;
    // Jitter to add, for tests.
    float test_jitter_ms;
    // The share of packets to lose, for tests.
    float test_loss;
} BoresightConnectOptions;

// A triangle of the level or of a mover. Both of its faces count.
typedef struct BoresightTriangle {
    // The `sizeof` this struct.
    uint32_t size;
    // What it stops.
    BoresightSurface surface;
    // The first corner. They run anticlockwise, seen from outside.
    struct BoresightVec3 a;
    // The second.
    struct BoresightVec3 b;
    // The third.
    struct BoresightVec3 c;
} BoresightTriangle;

// A name of up to 64 characters, in UTF-8 with a closing NUL.
typedef char BoresightName[260];

// A spawn point, a zone, a marker, a ladder or a jump pad.
typedef struct BoresightPlace {
    // The `sizeof` this struct.
    uint32_t size;
    // Which of those it is.
    BoresightPlaceKind kind;
    // The least corner of its box, or its point.
    struct BoresightVec3 min;
    // The greatest corner, or its point again.
    struct BoresightVec3 max;
    // The way that a player faces on a spawn point or a ladder.
    struct BoresightVec3 facing;
    // Where a pad throws to.
    struct BoresightVec3 target;
    // The team of a spawn point.
    BoresightTeam team;
    // The name of a zone or a marker.
    BoresightName name;
} BoresightPlace;

// A door, a lift or a platform, as it is to be drawn and as shots meet it.
//
// A point `p` of its closed shape is now at `origin + x_axis * p.x + y_axis * p.y + z_axis * p.z`.
typedef struct BoresightMover {
    // The `sizeof` this struct.
    uint32_t size;
    // Its place in the level's list.
    int32_t id;
    // Where it takes the level's origin.
    struct BoresightVec3 origin;
    // Where it turns X to.
    struct BoresightVec3 x_axis;
    // Where it turns Y to.
    struct BoresightVec3 y_axis;
    // Where it turns Z to.
    struct BoresightVec3 z_axis;
    // From 0, closed, to 1, open.
    float open_share;
    // Whether it opens, or has opened.
    bool is_opening;
    // Its name.
    BoresightName name;
} BoresightMover;

// A ball of smoke. Nothing is seen through more than 1.5 m of it.
typedef struct BoresightSmoke {
    // The `sizeof` this struct.
    uint32_t size;
    // Its centre.
    struct BoresightVec3 centre;
    // Its radius now.
    float radius_m;
} BoresightSmoke;

// What a ray meets first.
typedef struct BoresightHit {
    // The `sizeof` this struct.
    uint32_t size;
    // Where.
    struct BoresightVec3 position;
    // Of the surface, or back along the ray from a player.
    struct BoresightVec3 normal;
    // From the ray's origin.
    float distance_m;
    // The player, or `BORESIGHT_NONE`.
    int32_t player;
    // The part of that player.
    BoresightBodyPart part;
    // The mover, or `BORESIGHT_NONE`.
    int32_t mover;
} BoresightHit;

// A pick-up, a carried object or a target, as it is to be drawn and as shots meet it.
typedef struct BoresightEntity {
    // The `sizeof` this struct.
    uint32_t size;
    // It lasts as long as the entity.
    uint32_t id;
    // Where it stands.
    struct BoresightVec3 position;
    // Its radius.
    float radius_m;
    // Its team.
    BoresightTeam team;
    // The player who carries it, or `BORESIGHT_NONE`.
    int32_t carrier;
    // How long USE has to be held on it, or -1 if it cannot be used.
    float use_s;
    // Whether shots hit it.
    bool is_shootable;
    // What it is, to pick a model by.
    BoresightText kind;
    // A text to show at it.
    BoresightText label;
} BoresightEntity;

// A variable of the game mode.
typedef struct BoresightVariable {
    // The `sizeof` this struct.
    uint32_t size;
    // What it holds.
    BoresightValueKind kind;
    // Its value, unless it is a text.
    double number;
    // Its name.
    BoresightText name;
    // Its value as it would be shown.
    BoresightText text;
} BoresightVariable;

// A waypoint for the player.
typedef struct BoresightGoal {
    // The `sizeof` this struct.
    uint32_t size;
    // It lasts as long as the goal.
    uint32_t id;
    // Where it is.
    struct BoresightVec3 position;
    // How near is near enough.
    float radius_m;
    // What there is to do.
    BoresightGoalAction action;
    // A higher one matters more.
    uint32_t priority;
    // A text to show at it.
    BoresightText label;
} BoresightGoal;

// An item of the player's menu.
typedef struct BoresightMenuItem {
    // The `sizeof` this struct.
    uint32_t size;
    // Whether it can be chosen now.
    bool is_enabled;
    // What to show.
    BoresightText label;
    // What to pass to `boresight_client_send_message` to choose it.
    BoresightText message;
} BoresightMenuItem;

// A column that the game mode adds to the scoreboard.
typedef struct BoresightColumn {
    // The `sizeof` this struct.
    uint32_t size;
    // The name of each player's variable to show in it.
    BoresightText name;
} BoresightColumn;

// A line of the scoreboard.
typedef struct BoresightScore {
    // The `sizeof` this struct.
    uint32_t size;
    // The player's slot.
    int32_t player;
    // Its team.
    BoresightTeam team;
    // Its kills.
    uint32_t kills;
    // Its deaths.
    uint32_t deaths;
    // The rounds that it has won.
    uint32_t rounds;
    // Its name.
    BoresightName name;
} BoresightScore;

// The living player.
typedef struct BoresightCamera {
    // The `sizeof` this struct.
    uint32_t size;
    // Where to draw from. A shot leaves from here.
    struct BoresightVec3 eye;
    // Where the camera points: the look with recoil and aim assist.
    struct BoresightAngles angles;
    // The camera's roll. Positive is anticlockwise.
    float roll_deg;
    // The look without them.
    struct BoresightAngles look;
    // The gun's offset from the camera.
    struct BoresightAngles gun;
    // A signal to animate the gun with: it jumps at each shot, and falls to 0.
    float visual_recoil;
    // The angle from the middle of the spread to its edge.
    float cone_deg;
    // From 0, at the hip, to 1, down the sights.
    float ads_share;
    // The point between the feet.
    struct BoresightVec3 feet;
    // In metres a second.
    struct BoresightVec3 velocity;
    // From 0, standing, to 1, crouched.
    float crouch;
    // The health.
    uint32_t health;
    // The weapon in hand.
    int32_t weapon;
    // The rounds in its magazine.
    uint32_t rounds;
    // Its rounds in reserve, or -1 if they are not limited.
    int32_t reserve;
    // How far a reload has come, from 0 to 1, or -1 without one.
    float reload_progress;
    // How much of the fuse of a cooked grenade has burnt, or -1.
    float fuse_progress;
    // How much of the picture a flash has taken, from 0 to 1.
    float blindness;
    // How far a hold of USE has come, or -1.
    float use_progress;
    // The mover that USE would act on, or `BORESIGHT_NONE`.
    int32_t use_mover;
    // The entity that USE would act on, or `BORESIGHT_NONE`.
    int64_t use_entity;
    // The share of the usual speed that the game mode allows.
    uint32_t speed_percent;
    // Whether the game mode keeps the player from moving.
    bool is_frozen;
    // Whether it keeps the player from firing.
    bool is_disarmed;
    // Whether the player stands on something.
    bool is_grounded;
    // Whether it sprints.
    bool is_sprinting;
} BoresightCamera;

// Another player, as it is to be drawn and as shots meet it.
typedef struct BoresightPose {
    // The `sizeof` this struct.
    uint32_t size;
    // Its slot.
    int32_t player;
    // Its team.
    BoresightTeam team;
    // Changes at each spawn.
    uint32_t life;
    // The point between its feet.
    struct BoresightVec3 feet;
    // Where it looks and shoots from.
    struct BoresightVec3 eye;
    // The middle of its chest.
    struct BoresightVec3 chest;
    // In metres a second. On a mover, it is relative to that.
    struct BoresightVec3 velocity;
    // Where it faces.
    struct BoresightAngles look;
    // From 0, standing, to 1, crouched.
    float crouch;
    // Roughly the share of its health that is left.
    float health;
    // The weapon in hand.
    int32_t weapon;
    // The clip that it plays.
    BoresightClip clip;
    // How far that has come, from 0 to 1.
    float phase;
    // The clip that it takes over from.
    BoresightClip previous_clip;
    // Where that one stands.
    float previous_phase;
    // The weight of `clip`. The rest is that of `previous_clip`.
    float blend;
    // How far its aim tilts its spine back.
    float spine_pitch_deg;
    // How far its lean then tilts its spine to the right.
    float lean_deg;
    // Whether its sights are at least half way up.
    bool is_aiming;
    // Whether it reloads.
    bool is_reloading;
    // Whether it neither stands on something nor climbs.
    bool is_airborne;
    // Whether it sprints.
    bool is_sprinting;
    // Whether it is on a ladder.
    bool is_climbing;
} BoresightPose;

// A capsule that shots meet: all points within a radius of a line segment.
typedef struct BoresightHitbox {
    // The `sizeof` this struct.
    uint32_t size;
    // The part of the body.
    BoresightBodyPart part;
    // One end of the segment.
    struct BoresightVec3 start;
    // The other.
    struct BoresightVec3 end;
    // The radius.
    float radius_m;
} BoresightHitbox;

// The stretch of a model's animation that a clip plays.
typedef struct BoresightClipSource {
    // The `sizeof` this struct.
    uint32_t size;
    // Its time at phase 0.
    float from_s;
    // Its time at phase 1.
    float to_s;
    // Whether the animation is an upright one, from which a crouch was derived.
    bool is_derived_crouch;
    // The animation's name in the model.
    BoresightText animation;
} BoresightClipSource;

// Who can reach a listen server.
typedef struct BoresightListenOptions {
    // The `sizeof` this struct.
    uint32_t size;
    // The UDP address, such as `0.0.0.0:27500`. Without one, it is a free port on loopback.
    const char *address;
    // What a player has to know.
    const char *password;
} BoresightListenOptions;

// How to join a listen server.
typedef struct BoresightServerInfo {
    // The `sizeof` this struct.
    uint32_t size;
    // Its UDP port.
    uint32_t port;
    // The address at which this machine's own player joins.
    BoresightName local_address;
    // What players on other machines know it by.
    BoresightName fingerprint;
} BoresightServerInfo;

// How the connection and the match stand.
typedef struct BoresightStatus {
    // The `sizeof` this struct.
    uint32_t size;
    // Where the client stands with its server.
    BoresightState state;
    // The `BoresightCloseCode`, once the server has closed the connection.
    uint32_t close_code;
    // The player's slot, or `BORESIGHT_NONE`.
    int32_t player;
    // The player's team.
    BoresightTeam team;
    // The weapon in each of the player's slots, or `BORESIGHT_NONE`.
    int32_t weapons[4];
    // Ticks a second.
    uint32_t tick_rate;
    // The health that a player spawns with.
    uint32_t full_health;
    // The phase.
    BoresightPhase phase;
    // The number of the round, from 1.
    uint32_t round;
    // The team that has won this round.
    BoresightTeam round_winner_team;
    // Or the player who has, or `BORESIGHT_NONE`.
    int32_t round_winner_player;
    // The rounds that red has won.
    uint32_t red_rounds;
    // The rounds that blue has won.
    uint32_t blue_rounds;
    // The time left in the phase, or -1 if it has no set end.
    float time_left_s;
    // The level's name.
    BoresightName level;
    // The game mode's name for the phase.
    BoresightText mode_phase;
} BoresightStatus;

// Totals since the client was made, and its delays as they stand.
typedef struct BoresightStats {
    // The `sizeof` this struct.
    uint32_t size;
    // The round trip of prompt packets.
    float round_trip_ms;
    // How far the server has to rewind for a shot.
    float rewind_ms;
    // How long a prompt command waits at the server.
    float command_buffer_ms;
    // How long a prompt snapshot waits before it is shown in full.
    float interpolation_ms;
    // The time since the newest snapshot came.
    float since_snapshot_ms;
    // Ticks for which the server needed a command.
    uint64_t commands_sent;
    // Those for which one came in time.
    uint64_t commands_on_time;
    // Snapshots that were read.
    uint64_t snapshots;
    // Ticks from the first snapshot to the newest.
    uint64_t snapshot_ticks;
    // How often the server's state differed from the predicted one.
    uint64_t corrections;
    // Shots that the server fired.
    uint64_t shots_fired;
    // Those that hurt somebody else.
    uint64_t shots_hit;
    // Those whose view the server moved.
    uint64_t shots_clamped;
    // Shots whose verdicts were compared with the client's own rays.
    uint64_t shots_compared;
    // Those on which both ends agreed.
    uint64_t shots_agreed;
    // Enemies killed.
    uint64_t kills;
    // Deaths.
    uint64_t deaths;
    // UDP payload that has come over QUIC.
    uint64_t bytes_received;
    // UDP payload that has gone over QUIC.
    uint64_t bytes_sent;
} BoresightStats;

// One of the match's weapons.
typedef struct BoresightWeapon {
    // The `sizeof` this struct.
    uint32_t size;
    // The number by which poses and events name it.
    int32_t id;
    // The rounds in a full magazine.
    uint32_t magazine;
    // The pellets in a shot.
    uint32_t pellets;
    // The time between shots.
    float shot_interval_s;
    // How far its ray reaches, or 0 if it has none.
    float ray_range_m;
    // How far its blast reaches, or 0 if it has none.
    float blast_radius_m;
    // Whether it fires for as long as the trigger is held.
    bool is_automatic;
    // Whether it is swung.
    bool is_melee;
    // Its name.
    BoresightName name;
} BoresightWeapon;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// What aim assist grants, and gives to draw in the last update.
BoresightResult boresight_client_assist(struct BoresightClient *client, struct BoresightAssist *assist);

// Sets the player's own settings, from the next tick on. They last from match to match.
BoresightResult boresight_client_tune_assist(struct BoresightClient *client,
                                             const struct BoresightAssistTuning *tuning);

// Gives the player's input at this moment, and fixes what the frame shows: camera, players, entities and movers.
//
// A shot fired in this update is judged against exactly that. Once the connection has ended, it gives the cause.
BoresightResult boresight_client_update(struct BoresightClient *client, const struct BoresightInput *input);

// The same for a client with the game's own transport, at a time on a clock that never runs back.
//
// Only the transport knows when its connection has ended. Pass that on with `boresight_client_close`.
BoresightResult boresight_client_update_at(struct BoresightClient *client,
                                           uint64_t time_us,
                                           const struct BoresightInput *input);

// Sets the look, as after a spawn. Otherwise use the input's `turn`, since recoil moves the look too.
BoresightResult boresight_client_set_look(struct BoresightClient *client, struct BoresightAngles look);

// Says goodbye to the server, and frees the client. Null is ignored.
void boresight_client_destroy(struct BoresightClient *client);

// Takes the next event up to the last update. Call it until it is empty. Beyond 1,024 that wait, the oldest are lost.
BoresightResult boresight_client_poll_event(struct BoresightClient *client, struct BoresightEvent *event);

// Makes a match. `settings` may be null. It blocks as `boresight_server_start` does.
BoresightResult boresight_host_create(const struct BoresightMatchSettings *settings, struct BoresightHost **host);

// Gives a slot to the client whose stream begins with `bytes`. `grant` may be null. No password or token is checked.
//
// It is empty if the hello is not whole yet: call again with all that has come. A refusal gives
// `BORESIGHT_RESULT_CLOSED`, with the reason to pass on, and sets `close_code` unless that is null.
BoresightResult boresight_host_connect(struct BoresightHost *host,
                                       const uint8_t *bytes,
                                       uint32_t length,
                                       const struct BoresightJoinGrant *grant,
                                       int32_t *player,
                                       uint32_t *close_code);

// Takes in further bytes of a client's stream. Here and below, a slot that has no client is ignored.
BoresightResult boresight_host_receive_stream(struct BoresightHost *host,
                                              int32_t player,
                                              const uint8_t *bytes,
                                              uint32_t length);

// Takes in a client's datagram that came at `time_us`.
BoresightResult boresight_host_receive_datagram(struct BoresightHost *host,
                                                int32_t player,
                                                uint64_t time_us,
                                                const uint8_t *bytes,
                                                uint32_t length);

// Plays the ticks that are due at `time_us`, on a clock that never runs back.
//
// It is empty once the match is over: begin the next with a new host and new clients.
BoresightResult boresight_host_advance(struct BoresightHost *host, uint64_t time_us);

// Takes the next packet to send. Call it until it is empty.
BoresightResult boresight_host_poll_packet(struct BoresightHost *host, struct BoresightPacket *packet);

// Disconnects a client, and sends it nothing.
//
// For `hold_ms`, its slot, team and weapons are kept for a client of the same identity.
BoresightResult boresight_host_disconnect(struct BoresightHost *host, int32_t player, uint32_t hold_ms);

// Completes the replay, and frees the match. Null is ignored.
void boresight_host_destroy(struct BoresightHost *host);

// Begins to join a server over QUIC. It blocks only while a host name is looked up.
//
// A thread of the client's own receives and sends between updates. A refusal shows in `boresight_client_update`.
BoresightResult boresight_client_connect(const struct BoresightProfile *profile,
                                         const struct BoresightConnectOptions *options,
                                         struct BoresightClient **client);

// Connects again. The server gives the slot and the score back, if it is in time. `token` is a fresh one, or null.
BoresightResult boresight_client_reconnect(struct BoresightClient *client, const char *token);

// Makes a client for the game's own transport. Its hello waits in `boresight_client_take_stream`.
//
// `binding` is a secret of this connection that both ends know, such as a TLS exporter's. Without one, a host that has
// seen the hello could repeat it to another.
BoresightResult boresight_client_create(const struct BoresightProfile *profile,
                                        const uint8_t *binding,
                                        uint32_t binding_length,
                                        struct BoresightClient **client);

// Lists the triangles of a mover's closed shape, or with `BORESIGHT_NONE` those of the still level.
BoresightResult boresight_client_triangles(struct BoresightClient *client,
                                           int32_t mover,
                                           struct BoresightTriangle *items,
                                           uint32_t capacity,
                                           uint32_t *count);

// Lists the level's spawn points, zones, markers, ladders and jump pads.
BoresightResult boresight_client_places(struct BoresightClient *client,
                                        struct BoresightPlace *items,
                                        uint32_t capacity,
                                        uint32_t *count);

// Lists the movers of the last update, up to 64.
BoresightResult boresight_client_movers(struct BoresightClient *client,
                                        struct BoresightMover *items,
                                        uint32_t capacity,
                                        uint32_t *count);

// Lists the smoke of the last update.
BoresightResult boresight_client_smoke(struct BoresightClient *client,
                                       struct BoresightSmoke *items,
                                       uint32_t capacity,
                                       uint32_t *count);

// The first wall, mover or player of the last update that a bullet would meet, for a tracer or a bullet hole.
//
// It is empty if there is none within the range.
BoresightResult boresight_client_trace(struct BoresightClient *client,
                                       struct BoresightVec3 origin,
                                       struct BoresightVec3 direction,
                                       float range_m,
                                       struct BoresightHit *hit);

// The look along a direction.
struct BoresightAngles boresight_angles_towards(struct BoresightVec3 direction);

// The unit direction of a look.
struct BoresightVec3 boresight_angles_direction(struct BoresightAngles look);

// A point as Unreal has it after importing the level's glTF: in centimetres, with Y and Z swapped.
struct BoresightVec3 boresight_point_to_unreal(struct BoresightVec3 point);

// The reverse of `boresight_point_to_unreal`.
struct BoresightVec3 boresight_point_from_unreal(struct BoresightVec3 point);

// A look as the yaw and pitch of Unreal's `FRotator`. It is its own reverse.
struct BoresightAngles boresight_angles_to_unreal(struct BoresightAngles look);

// Lists the entities of the last update, up to 256.
BoresightResult boresight_client_entities(struct BoresightClient *client,
                                          struct BoresightEntity *items,
                                          uint32_t capacity,
                                          uint32_t *count);

// One variable. It is empty if that is not set. The score of a player or a team is the one named `score`.
BoresightResult boresight_client_variable(struct BoresightClient *client,
                                          struct BoresightOwner owner,
                                          const char *name,
                                          struct BoresightVariable *variable);

// Lists one owner's variables, in the order of their names.
BoresightResult boresight_client_variables(struct BoresightClient *client,
                                           struct BoresightOwner owner,
                                           struct BoresightVariable *items,
                                           uint32_t capacity,
                                           uint32_t *count);

// Lists the player's goals, oldest first.
BoresightResult boresight_client_goals(struct BoresightClient *client,
                                       struct BoresightGoal *items,
                                       uint32_t capacity,
                                       uint32_t *count);

// Lists the player's menu, up to 32 items.
BoresightResult boresight_client_menu(struct BoresightClient *client,
                                      struct BoresightMenuItem *items,
                                      uint32_t capacity,
                                      uint32_t *count);

// Lists the columns that the game mode adds to the scoreboard, up to 8.
BoresightResult boresight_client_columns(struct BoresightClient *client,
                                         struct BoresightColumn *items,
                                         uint32_t capacity,
                                         uint32_t *count);

// Lists the scoreboard in slot order, up to 128 lines.
BoresightResult boresight_client_scores(struct BoresightClient *client,
                                        struct BoresightScore *items,
                                        uint32_t capacity,
                                        uint32_t *count);

// Sends the game mode a message of up to 200 characters.
//
// The server takes four messages and chat lines a second from a player, after a burst of 16.
BoresightResult boresight_client_send_message(struct BoresightClient *client, const char *text);

// Says a line of up to 200 characters to everybody, or to the player's team.
BoresightResult boresight_client_say(struct BoresightClient *client, const char *text, bool is_for_team);

// Reports the player in a slot to the server's operator, with a reason of up to 200 characters.
BoresightResult boresight_client_report(struct BoresightClient *client, uint8_t player, const char *reason);

// The camera of the last update. It is empty while the player is dead, or watches.
BoresightResult boresight_client_camera(struct BoresightClient *client, struct BoresightCamera *camera);

// Lists the other players of the last update, up to 128. Enemies out of sight are not there.
//
// Draw them as they are, without smoothing of your own.
BoresightResult boresight_client_players(struct BoresightClient *client,
                                         struct BoresightPose *items,
                                         uint32_t capacity,
                                         uint32_t *count);

// Lists the hitboxes of a player in the last update, up to 32. One who is not shown has none.
BoresightResult boresight_client_hitboxes(struct BoresightClient *client,
                                          int32_t player,
                                          struct BoresightHitbox *items,
                                          uint32_t capacity,
                                          uint32_t *count);

// Which animation a `BoresightClip` plays, upright or crouched. It is empty if the match has no character.
BoresightResult boresight_client_clip_source(struct BoresightClient *client,
                                             uint32_t clip,
                                             bool is_crouched,
                                             struct BoresightClipSource *source);

// The message of this thread's last error, in English. It is never null, and lasts until the thread's next error.
const char *boresight_last_error(void);

// Checks that the library is no older than the header. Pass `BORESIGHT_API_VERSION`.
BoresightResult boresight_check_version(uint32_t header_version);

// Starts a server that plays one match after another. `settings` and `options` may be null.
//
// It blocks while the files are read, and for some seconds more the first time that a compact level is baked.
BoresightResult boresight_server_start(const struct BoresightMatchSettings *settings,
                                       const struct BoresightListenOptions *options,
                                       struct BoresightServer **server);

// How to join it.
BoresightResult boresight_server_info(struct BoresightServer *server, struct BoresightServerInfo *info);

// Tells the clients, completes the replay, and frees the server. Null is ignored.
void boresight_server_destroy(struct BoresightServer *server);

// How the connection and the match stand. It works in any state.
BoresightResult boresight_client_status(struct BoresightClient *client, struct BoresightStatus *status);

// The statistics. It works in any state.
BoresightResult boresight_client_stats(struct BoresightClient *client, struct BoresightStats *stats);

// Lists the match's weapons. Each one's `id` is its place in the list.
BoresightResult boresight_client_weapons(struct BoresightClient *client,
                                         struct BoresightWeapon *items,
                                         uint32_t capacity,
                                         uint32_t *count);

// Takes in bytes of the host's stream, which is reliable and ordered. Any chunking will do.
BoresightResult boresight_client_receive_stream(struct BoresightClient *client, const uint8_t *bytes, uint32_t length);

// Takes in a datagram that came at `time_us`. Datagrams may be lost, repeated or overtaken.
BoresightResult boresight_client_receive_datagram(struct BoresightClient *client,
                                                  uint64_t time_us,
                                                  const uint8_t *bytes,
                                                  uint32_t length);

// Gives the next bytes for the stream to the host, as many as fit. Call it until it is empty.
BoresightResult boresight_client_take_stream(struct BoresightClient *client,
                                             uint8_t *buffer,
                                             uint32_t capacity,
                                             uint32_t *length);

// Gives the datagram for the host, if a tick has ended. The buffer holds `BORESIGHT_MAX_DATAGRAM_BYTES` or more.
BoresightResult boresight_client_take_datagram(struct BoresightClient *client,
                                               uint8_t *buffer,
                                               uint32_t capacity,
                                               uint32_t *length);

// Ends the client, since its transport was lost or the host has closed it, with a `BoresightCloseCode` and a reason.
BoresightResult boresight_client_close(struct BoresightClient *client, uint32_t close_code, const char *reason);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* BORESIGHT_H */
