extends RefCounted
# Writes a scene as a level file and its OBJ mesh.

const Shapes := preload("shapes.gd")
const SURFACES: Array[String] = ["glass", "thin", "clip", "ignore"]

var _shapes := Shapes.new()
var _tables := PackedStringArray()
# Triangles by the name of their object in the mesh. The server reads a surface from the words of that name.
var _objects: Dictionary[String, PackedVector3Array] = {}
var _names: Dictionary[Array, Node] = {}
var _mover_count := 0
var _mask := 0


# Returns what is wrong, or nothing.
func write(level: BoresightLevel, path: String) -> String:
	if path.get_extension() != "toml":
		return "the level file has to end in .toml"
	_mask = level.collision_mask
	_visit(level, "still", "")
	if _shapes.errors:
		return "\n".join(_shapes.errors)
	if _objects.is_empty():
		return "%s has no collision shapes under it" % level.name
	var mesh_path := path.get_basename() + ".obj"
	var head := "# Exported from a Godot scene. The next export replaces it.\nmesh = %s\n" % _toml(mesh_path.get_file())
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	var error := _save(mesh_path, _obj())
	if not error:
		error = _save(path, head + "".join(_tables))
	return error if error else BoresightGeometry.check_level(path)


func _visit(node: Node, owner_name: String, surface: String) -> void:
	for word in SURFACES:
		if node.is_in_group("boresight_" + word):
			surface += "_" + word
	if surface.contains("ignore"):
		return
	if node is BoresightMover:
		owner_name = "mover%d" % _mover_count
		_mover_count += 1
		_add_mover(node, owner_name)
	_check_name(node)
	_add_place(node)
	var faces := _shapes.solid_faces(node, _mask)
	if faces:
		var object: String = owner_name + "_part" + surface
		if not _objects.has(object):
			_objects[object] = PackedVector3Array()
		_objects[object].append_array(faces)
	for child in node.get_children():
		_visit(child, owner_name, surface)
	if (
		node is BoresightMover
		and not _objects.keys().any(func(it: String) -> bool: return it.begins_with(owner_name + "_"))
	):
		_shapes.complain(node, "a mover needs a body with a collision shape under it")


# A mode finds these by their names, wherever they are in the tree.
func _check_name(node: Node) -> void:
	for kind: Script in [BoresightMover, BoresightZone, BoresightMarker]:
		if is_instance_of(node, kind) and _names.get_or_add([kind, String(node.name).to_lower()], node) != node:
			_shapes.complain(node, "another %s has the same name" % kind.get_global_name())


func _add_mover(mover: BoresightMover, object: String) -> void:
	if (mover.slide == Vector3.ZERO) == (mover.turn == 0.0):
		_shapes.complain(mover, "a mover needs either Slide or Turn")
	var keys := {
		name = mover.name,
		node = object + "_*",
		start = mover.start,
		time_s = mover.travel_time,
		wait_s = mover.wait_time,
		near_m = mover.near_distance,
		crush_damage = mover.crush_damage,
	}
	var turning := {turn_deg = mover.turn, hinge = mover.global_position, axis = mover.axis}
	_add_table("mover", keys.merged(turning if mover.turn else {move = mover.slide}))


func _add_place(node: Node) -> void:
	if node is BoresightSpawn:
		var team := {} if node.team == "any" else {team = node.team}
		_add_table("spawn", {at = node.global_position, yaw_deg = _yaw_of(node)}.merged(team))
	elif node is BoresightMarker:
		_add_table("marker", {name = node.name, at = node.global_position})
	elif node is BoresightZone:
		_add_table("zone", _box_of(node).merged({name = node.name}))
	elif node is BoresightLadder:
		_add_table("ladder", _box_of(node).merged({yaw_deg = _yaw_of(node)}))
	elif node is BoresightPad and node.target:
		_add_table("pad", _box_of(node).merged({to = node.target.global_position, apex_m = node.apex}))
	elif node is BoresightPad:
		_shapes.complain(node, "a pad needs a Target")


func _yaw_of(node: Node3D) -> float:
	return rad_to_deg(atan2(node.global_basis.z.x, node.global_basis.z.z))


func _box_of(area: Area3D) -> Dictionary:
	var corners := _shapes.owned_faces(area)
	if corners.is_empty():
		_shapes.complain(area, "it needs a collision shape")
		return {}
	var box := AABB(corners[0], Vector3.ZERO)
	for corner in corners:
		box = box.expand(corner)
	return {min = box.position, max = box.end}


func _add_table(kind: String, keys: Dictionary) -> void:
	_tables.append("\n[[%s]]\n" % kind)
	for key: String in keys:
		_tables.append("%s = %s\n" % [key, _toml(keys[key])])


func _toml(value: Variant) -> String:
	if value is Vector3:
		return "[%s, %s, %s]" % [_toml(value.x), _toml(value.y), _toml(value.z)]
	return String.num(value, 5) if value is float else JSON.stringify(value)


func _obj() -> String:
	var lines := PackedStringArray()
	for object in _objects:
		lines.append("o " + object)
		var corners := _objects[object]
		for index in corners.size():
			lines.append("v %.5f %.5f %.5f" % [corners[index].x, corners[index].y, corners[index].z])
			if index % 3 == 2:
				lines.append("f -3 -2 -1")
	return "\n".join(lines) + "\n"


func _save(path: String, text: String) -> String:
	var file := FileAccess.open(path, FileAccess.WRITE)
	if file and file.store_string(text):
		return ""
	return "%s cannot be written: %s" % [path, error_string(file.get_error() if file else FileAccess.get_open_error())]
