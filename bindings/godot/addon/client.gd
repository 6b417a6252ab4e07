class_name BoresightClient
extends Node
## Joins a Boresight server, or hosts one with bots, and shows the match in the scene.
##
## In each frame it sends the player's input, moves the [member camera], and places a node for each player, entity and
## mover. A shot is judged against exactly what that frame shows, so do not smooth those nodes.
## [br][br]A player is known by its slot, and -1 is nobody. Teams, weapons and body parts are known by their names.
## Angles are in degrees. Dictionaries can gain keys in later releases.

## A match has been loaded, with its level. Its scores and its clock follow a moment later.
signal match_began
## The match is over, and the scores are final. The next one begins by itself.
signal match_ended
## Joining failed, the server refused or dropped the player, or it is lost.
## [param reason] is in English, and [param code] is for a message of the game's own.
signal disconnected(reason: String, code: CloseCode)
## The server has been silent for 20 s, or has restarted. [signal match_began] or [signal disconnected] follows.
signal rejoining
## Warm-up ended, or a round began or ended.
signal phase_changed
## The player came to life.
signal spawned
## The player's weapon fired, as predicted: [code]number, weapon, origin, direction[/code].
signal fired(shot: Dictionary)
## The server's verdict on that shot: also [code]pellets, victim, part, has_disagreed[/code].
signal judged(shot: Dictionary)
## The player hurt somebody: [code]victim, part, damage[/code].
signal dealt(hit: Dictionary)
## The player was hurt: [code]from_yaw, damage[/code].
signal hurt(hit: Dictionary)
## Somebody died: [code]victim, killer, weapon, part[/code].
signal killed(kill: Dictionary)
## Another player fired: [code]shooter, weapon, origin, direction[/code].
signal shot_seen(shot: Dictionary)
## Somebody out of sight fired: [code]from_yaw, is_near[/code].
signal shot_heard(sound: Dictionary)
## A running foot came down: [code]player, from_yaw, is_near[/code].
signal footstep_heard(sound: Dictionary)
## A flash blinds the player: [code]seconds[/code].
signal flashed(flash: Dictionary)
## A rocket or a grenade is in sight, 16 times a second: [code]id, weapon, position, velocity[/code].
signal missile_seen(missile: Dictionary)
## Something exploded: [code]position[/code].
signal exploded(blast: Dictionary)
## The game mode has a line to show: [code]text[/code].
signal announced(line: Dictionary)
## A player said something: [code]speaker, is_for_team, text[/code].
signal chat_received(line: Dictionary)
## A variable changed: [code]name[/code], and [code]team, player[/code] or [code]entity[/code] if it is theirs.
signal variable_changed(variable: Dictionary)

## What the node does once it is ready.
enum Start { NOTHING, JOIN, HOST }

## The bits of [member buttons].
enum Action {
	FIRE = 1,
	AIM = 2,
	RELOAD = 4,
	JUMP = 8,
	CROUCH = 16,
	WALK = 32,
	LOCK = 64,
	USE = 128,
	SPARE_1 = 256,
	SPARE_2 = 512,
	SPARE_3 = 1024,
	SPARE_4 = 2048,
	SPRINT = 4096,
	LEAN_LEFT = 8192,
	LEAN_RIGHT = 16384,
}

## Why a server closed the connection. It is [constant UNSPECIFIED] if the server did not close it.
enum CloseCode {
	UNSPECIFIED,
	LEFT,
	RECONNECTING,
	VERSION_MISMATCH,
	PROTOCOL_ERROR,
	TIMED_OUT,
	FULL,
	TEAM_FULL,
	NO_SUCH_LOADOUT,
	NO_SUCH_MATCH,
	NO_SPECTATORS,
	PASSWORD_REQUIRED,
	WRONG_PASSWORD,
	TOKEN_REQUIRED,
	INVALID_TOKEN,
	BANNED,
	KICKED,
	ALREADY_CONNECTED,
	REPLACED,
	RATE_LIMITED,
	DRAINING,
	SHUTDOWN,
	SERVER_ERROR,
	MATCH_OVER,
}

const Controls := preload("internal/controls.gd")
const Files := preload("internal/files.gd")
const Stage := preload("internal/stage.gd")

## Whether it calls [method join] or [method host] once it is ready.
@export var start := Start.NOTHING
## What [method host] plays. Without one, it is deathmatch on the built-in arena.
@export var hosted_match: BoresightMatch

@export_group("Scene")
## The camera that shows the player's view. Without one, the viewport's current camera does.
@export var camera: Camera3D
## Made for each other player. If its root has [code]show_pose(pose)[/code], as a [BoresightCharacter] does, that is
## called in each frame. Without a scene, players are drawn as their hitboxes.
@export var player_scene: PackedScene
## Made for each entity, by its kind, such as [code]flag[/code]. If its root has [code]show_entity(entity)[/code], that
## is called in each frame. Other kinds are drawn as balls.
@export var entity_scenes: Dictionary[String, PackedScene] = {}
## Made for each mover, by its name, unless a [BoresightMover] of that name is in the tree.
## Model it closed, in the level's space.
@export var mover_scenes: Dictionary[String, PackedScene] = {}
## Made for each cloud of smoke, and scaled by its radius.
@export var smoke_scene: PackedScene
## Draws the level that the server sends. Turn it off once the scene has its own.
@export var draws_level := true

@export_group("Player")
## The name that others see.
@export var player_name := "Player"
## The file that keeps the player's identity. It is made if it is not there. Without one, the identity is new each time.
@export var key_file := ""
## The loadout, or the weapon, to ask for.
@export var loadout := ""
## What the player aims with, which decides the aim assist that is granted.
@export_enum("Mouse", "Controller", "Touch") var device := 0
## The techniques of aim assist that the player does not want.
@export_flags("Magnetism", "Prediction", "Area cursor", "Sticky aim", "Visual aids", "Target lock", "Weapon tracking")
var declined_aim_assist := 0
## Whether to watch instead of playing. A spectator is shown everybody, and the game moves the camera.
## It has a slot, but no line on the scoreboard.
@export var is_spectator := false

@export_group("Server")
## An address or a host name, with or without a port.
@export var address := "127.0.0.1"
## What the server prints as it starts. Without it or [member ca_pem], the system's authorities have to vouch for a
## server on another machine.
@export var fingerprint := ""
## The authorities that may vouch for the server, as PEM text.
@export_multiline var ca_pem := ""
## The name in its certificate, if that is not the one in [member address].
@export var server_name := ""
## The password to join with, or that [method host] asks for.
@export var password := ""
## The match to ask for, by its number on the server.
@export var room := ""

@export_group("Input")
## Reads the mouse and the [code]boresight_[/code] actions of the input map, which it adds if they are missing.
## Without this, set [member movement], [member buttons] and [member weapon_slot], and call [method turn].
@export var reads_input := true
## Degrees for each pixel that the mouse moves.
@export_range(0.005, 1.0, 0.005) var sensitivity := 0.08

@export_group("Test network", "test_")
## A round trip to add.
@export_range(0, 2000, 1, "suffix:ms") var test_round_trip := 0.0
## Jitter to add.
@export_range(0, 2000, 1, "suffix:ms") var test_jitter := 0.0
## The share of packets to lose.
@export_range(0, 1, 0.01) var test_loss := 0.0

## A token from the game's backend, in place of the [member password].
var token := ""
## Where the player wants to go, as [method Input.get_vector] gives it: X is right, and -Y is ahead.
var movement := Vector2.ZERO
## The [enum Action] bits that are down.
var buttons := 0
## The weapon slot that is wanted, from 0 to 3.
var weapon_slot := 0
## The player in this frame, or [code]null[/code] while it is dead or watches.
var view: BoresightView
## The other players in this frame. Enemies out of sight are not there.
var players: Array[BoresightPose] = []
## The game mode's entities in this frame: [code]id, kind, label, team, position, radius, carrier[/code].
var entities: Array[Dictionary] = []

var _session := BoresightSession.new()
var _controls := Controls.new()
var _stage := Stage.new()
var _turn := Vector2.ZERO
var _was_rejoining := false
# Why it could not start. That is told in the next frame, since the handler may try again.
var _failure := ""


func _init() -> void:
	# Other nodes then read this frame's view, and not the last one's.
	process_priority = -100
	# The match goes on while the game shows a pause menu.
	process_mode = Node.PROCESS_MODE_ALWAYS
	add_child(_stage, false, Node.INTERNAL_MODE_BACK)


func _ready() -> void:
	# Deferred, so that a parent can connect to the signals first.
	if start == Start.JOIN:
		join.call_deferred()
	elif start == Start.HOST:
		host.call_deferred()


func _exit_tree() -> void:
	leave()


func _unhandled_input(event: InputEvent) -> void:
	if reads_input and not get_tree().paused:
		_turn += _controls.take(event) * sensitivity


func _process(delta: float) -> void:
	if _failure:
		_end(_failure, CloseCode.UNSPECIFIED)
		return
	if reads_input:
		_controls.read(Action)
		_turn += _controls.stick_turn * delta
		movement = _controls.movement
		buttons = _controls.buttons
		weapon_slot = _controls.weapon_slot
	_session.decline_aim_assist(declined_aim_assist)
	var ending: Dictionary = _session.update(_turn, movement, buttons, weapon_slot)
	_turn = Vector2.ZERO
	view = _session.get_view()
	players = _session.get_players()
	entities = _session.get_entities()
	var shown_by := camera if camera else get_viewport().get_camera_3d()
	if view and shown_by:
		shown_by.global_transform = view.transform

	var session := _session
	_emit_signals()
	_stage.show_frame(self, _session)
	# A signal's handler may have left, and joined anew.
	if ending and session == _session:
		_end(ending.reason, ending.code)


## Begins to join the server at [member address]. [signal match_began] or [signal disconnected] follows.
func join() -> void:
	leave()
	_connect()


## Starts a server for [member hosted_match] in this process, and joins it. That blocks while the level is read.
func host() -> void:
	leave()
	var settings := (hosted_match if hosted_match else BoresightMatch.new()).to_settings()
	settings.password = password
	var error: String = _session.listen(settings)
	if error:
		_failure = error
	else:
		_connect()


## Says goodbye to the server, and stops the one that it hosts. Leaving the tree does that too.
func leave() -> void:
	_session.close()
	_session = BoresightSession.new()
	_stage.clear()
	_was_rejoining = false
	_failure = ""
	view = null
	players = []
	entities = []


## Turns the look to the left by X, and up by Y, in the next frame.
func turn(by: Vector2) -> void:
	_turn += by


## Sets the yaw and pitch in the next frame. Prefer [method turn], since recoil moves the look too.
func set_look(look: Vector2) -> void:
	_session.set_look(look)


## Sends the game mode a message of up to 200 characters, such as that of a menu's item.
func send_message(text: String) -> void:
	_session.send_message(text)


## Says a line of up to 200 characters.
func say(text: String, is_for_team := false) -> void:
	_session.say(text, is_for_team)


## Reports a player to the server's operator, with a reason of up to 200 characters.
func report(player: int, reason: String) -> void:
	_session.report(player, reason)


## The first thing that a bullet would meet: [code]position, normal, player, part, mover[/code]. Empty for nothing.
func trace(origin: Vector3, direction: Vector3, distance := 1000.0) -> Dictionary:
	return _session.trace(origin, direction, distance)


## [code]player, team, weapons, full_health, level, phase, mode_phase, round, red_rounds, blue_rounds, time_left[/code]
## and the scoreboard's [code]columns[/code]. After a round, [code]round_winner[/code] is a team or a slot.
## Empty until a match has begun.
func get_status() -> Dictionary:
	return _session.get_status()


## The scoreboard: [code]player, name, team, kills, deaths, rounds[/code].
func get_scores() -> Array[Dictionary]:
	return _session.get_scores()


## The game mode's variables by name: the match's, or those of [code]{team = "red"}[/code],
## [code]{player = 3}[/code] or [code]{entity = 7}[/code]. A score is the one named [code]score[/code].
func get_variables(whose := {}) -> Dictionary:
	return _session.get_variables(whose)


## The player's waypoints: [code]id, position, label, radius, priority[/code].
func get_goals() -> Array[Dictionary]:
	return _session.get_goals()


## The player's menu: [code]label, message, is_enabled[/code].
func get_menu() -> Array[Dictionary]:
	return _session.get_menu()


## The movers in this frame: [code]id, name, transform, open_share, is_opening[/code].
func get_movers() -> Array[Dictionary]:
	return _session.get_movers()


## What aim assist gives to draw: the players [code]highlighted[/code] and [code]locked[/code], and the points
## [code]nearest_enemy[/code] and [code]lead_point[/code], which may be [code]null[/code].
func get_aim_aids() -> Dictionary:
	return _session.get_aim_aids()


## [code]round_trip_ms, rewind_ms, since_snapshot_ms, commands_sent, commands_on_time, snapshots, snapshot_ticks,
## corrections, shots_fired, shots_hit, shots_compared, shots_agreed, kills, deaths[/code].
func get_statistics() -> Dictionary:
	return _session.get_statistics()


## The [code]port[/code] and the [code]fingerprint[/code] of the server that it hosts, for others to join by.
func get_hosted_server() -> Dictionary:
	return _session.get_server()


## The node that shows a player, or [code]null[/code] if it has not been seen.
func get_player_node(player: int) -> Node3D:
	return _stage.players.get(player)


func _connect() -> void:
	var settings := {
		name = player_name,
		key_file = Files.on_disk(key_file),
		loadout = loadout,
		device = device,
		is_spectator = is_spectator,
		address = address,
		fingerprint = fingerprint,
		ca_pem = ca_pem,
		server_name = server_name,
		password = password,
		token = token,
		room = room,
		test_rtt_ms = test_round_trip,
		test_jitter_ms = test_jitter,
		test_loss = test_loss,
	}
	var error: String = _session.join(settings)
	if error:
		_failure = error


func _emit_signals() -> void:
	var arguments: Array = _session.poll_signal()
	while arguments:
		if arguments[0] == "match_began":
			_stage.begin_match(self, _session)
		callv("emit_signal", arguments)
		arguments = _session.poll_signal()
	var is_rejoining: bool = _session.is_rejoining()
	if is_rejoining and not _was_rejoining:
		rejoining.emit()
	_was_rejoining = is_rejoining


func _end(reason: String, code: CloseCode) -> void:
	leave()
	if not disconnected.has_connections():
		push_error("Boresight: " + reason)
	disconnected.emit(reason, code)
