extends Node
# Makes and places the nodes that show a match.

const Capsules := preload("capsules.gd")
const StandIns := preload("stand_ins.gd")

# A player's node is only hidden while culling withholds it, since that changes all the time.
var players: Dictionary[int, Node3D] = {}

var _entities: Dictionary[int, Node3D] = {}
var _movers: Dictionary[int, Node3D] = {}
# The movers that are the scene's own, each with the local transform that it has when closed.
var _closed: Dictionary[int, Transform3D] = {}
var _smoke: Array[Node3D] = []


func clear() -> void:
	for child in get_children():
		child.queue_free()
	for id in _closed:
		if is_instance_valid(_movers[id]):
			_movers[id].transform = _closed[id]
	_closed.clear()
	players.clear()
	_entities.clear()
	_movers.clear()
	_smoke.clear()


func begin_match(client: BoresightClient, session: BoresightSession) -> void:
	clear()
	if client.draws_level:
		add_child(StandIns.faces(session.get_faces(-1), StandIns.LEVEL_COLOUR))


func show_frame(client: BoresightClient, session: BoresightSession) -> void:
	_show_players(client)
	_show_entities(client)
	for mover: Dictionary in session.get_movers():
		if not is_instance_valid(_movers.get(mover.id)):
			_movers[mover.id] = _find_or_make_mover(client, session, mover)
		var node := _movers[mover.id]
		node.transform = _closed.get(mover.id, Transform3D.IDENTITY)
		node.global_transform = mover.transform * node.global_transform
		_tell(node, "show_mover", mover)
	_show_smoke(client, session.get_smoke())


func _show_players(client: BoresightClient) -> void:
	var shown: Array[Node3D] = []
	for pose in client.players:
		if not is_instance_valid(players.get(pose.player)):
			players[pose.player] = _add(client.player_scene, Capsules.new)
		var node := players[pose.player]
		node.global_transform = pose.transform
		_tell(node, "show_pose", pose)
		shown.append(node)
	for node: Variant in players.values():
		if is_instance_valid(node):
			node.visible = node in shown


func _show_entities(client: BoresightClient) -> void:
	var gone := _entities.duplicate()
	for entity in client.entities:
		gone.erase(entity.id)
		if not is_instance_valid(_entities.get(entity.id)):
			var ball := StandIns.ball.bind(entity.radius, StandIns.team_colour(entity.team))
			_entities[entity.id] = _add(client.entity_scenes.get(entity.kind), ball)
		_entities[entity.id].global_position = entity.position
		_tell(_entities[entity.id], "show_entity", entity)
	for id: int in gone:
		_entities.erase(id)
		if is_instance_valid(gone[id]):
			gone[id].queue_free()


func _show_smoke(client: BoresightClient, clouds: Array[Dictionary]) -> void:
	while _smoke.size() < clouds.size():
		_smoke.append(_add(client.smoke_scene, StandIns.ball.bind(1.0, Color.GRAY)))
	while _smoke.size() > clouds.size():
		_smoke.pop_back().queue_free()
	for index in clouds.size():
		var cloud := clouds[index]
		_smoke[index].global_transform = Transform3D(Basis.from_scale(Vector3.ONE * cloud.radius), cloud.position)


func _find_or_make_mover(client: BoresightClient, session: BoresightSession, mover: Dictionary) -> Node3D:
	for node in get_tree().get_nodes_in_group(BoresightMover.GROUP):
		if node.name == mover.name:
			_closed[mover.id] = node.transform
			return node
	_closed.erase(mover.id)
	var faces := StandIns.faces.bind(session.get_faces(mover.id), StandIns.MOVER_COLOUR)
	return _add(client.mover_scenes.get(mover.name), faces)


func _add(scene: PackedScene, make_stand_in: Callable) -> Node3D:
	var node: Node = scene.instantiate() if scene else make_stand_in.call()
	if node is not Node3D:
		push_error("Boresight: the root of %s has to be a Node3D" % scene.resource_path)
		node.free()
		node = make_stand_in.call()
	add_child(node)
	return node


func _tell(node: Node, method: StringName, argument: Variant) -> void:
	if node.has_method(method):
		node.call(method, argument)
