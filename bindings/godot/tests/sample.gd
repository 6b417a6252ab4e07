extends "test.gd"
## Plays the sample game, into whose project it is copied, until its bots have used the level.


func run() -> void:
	change_scene_to_file("res://main.tscn")
	await scene_changed
	var client: BoresightClient = current_scene.client
	check(await until(func() -> bool: return client.view != null, 60.0), "the player spawns")
	check(client.get_status().level == "yard" and client.get_variables().has("red flag"), "it is a match for flags")
	# Both gates stand at the level's origin when they are closed.
	var gates := get_nodes_in_group(BoresightMover.GROUP)
	var is_open := func(gate: BoresightMover) -> bool: return gate.global_position.length() > 2.8
	check(await until(func() -> bool: return gates.any(is_open)), "a gate of the scene slides open")
	client.leave()
	check(not gates.any(is_open), "the gates are closed again for the next export")
