extends "test.gd"
## Joins the server at the given address with 100 ms added, shoots at the enemy, and walks to its flag.

const WANTED_SHOTS := 200
## For a disagreement that came with late commands, as when the machine stalls.
const EXIT_DISTURBED := 3

var _client: BoresightClient
var _has_taken_flag := false
var _late_before_first_shot := 0


func run() -> void:
	var camera := Camera3D.new()
	root.add_child(camera)
	_client = add_client({address = arguments[0], player_name = "Godot", test_round_trip = 100.0, camera = camera})
	_client.join()
	var kills: Array[Dictionary] = []
	_client.killed.connect(kills.append)
	check(await until(_play_frame.bind(camera), 120.0), "it gets a kill, a flag and its verdicts")

	var stats := _client.get_statistics()
	var late: int = stats.commands_sent - stats.commands_on_time - _late_before_first_shot
	var flag := "taken" if _has_taken_flag else "not taken"
	print(
		(
			"Godot: {kills} kills, flag %s, {shots_agreed} of {shots_compared} shots agreed, {shots_hit} hit, ".format(
				stats
			)
			% flag
		),
		"%d late commands, round trip %.0f ms" % [late, stats.round_trip_ms]
	)
	var player: int = _client.get_status().player
	check(kills.any(func(kill: Dictionary) -> bool: return kill.killer == player), "its kill is a signal")
	check(stats.shots_agreed == stats.shots_compared, "all shots agree")
	_client.leave()
	if stats.shots_agreed != stats.shots_compared and late > 0:
		failure_code = EXIT_DISTURBED


# It aims and walks by the nodes that the client has placed. Returns whether it is done.
func _play_frame(camera: Camera3D) -> bool:
	_client.buttons = 0
	_client.movement = Vector2.ZERO
	var stats := _client.get_statistics()
	if stats.shots_fired == 0:
		_late_before_first_shot = stats.commands_sent - stats.commands_on_time
	if _client.view:
		var status := _client.get_status()
		for pose in _client.players:
			if pose.team != status.team:
				var way := _client.get_player_node(pose.player).global_position + Vector3.UP - camera.global_position
				var turn := Basis.looking_at(way).get_euler() - camera.global_rotation
				_client.turn(Vector2(rad_to_deg(turn.y), rad_to_deg(turn.x)))
				_client.buttons = BoresightClient.Action.FIRE
		for flag in _client.entities:
			if flag.kind == "flag" and flag.team != status.team:
				_has_taken_flag = _has_taken_flag or flag.carrier == status.player
				var way := camera.to_local(flag.position + Vector3.UP * 1.6)
				_client.movement = Vector2.ZERO if flag.carrier == status.player else Vector2(way.x, way.z).normalized()
	return stats.kills > 0 and _has_taken_flag and stats.shots_compared > WANTED_SHOTS
