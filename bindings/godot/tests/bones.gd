extends "test.gd"
## Holds the bones of res://model.glb, as Godot has imported and posed them, against the hitboxes.
## Its argument is the model's character file.

const TOLERANCE := 0.02
## A blend of two clips shears a limb, which a bone cannot follow beside its own axis.
const BLEND_TOLERANCE := 0.1
const WANTED_POSES := 1000

# For each hitbox: its bone, and both of its ends in that bone's space.
var _bindings: Array[Dictionary] = []
# By what the player does: how many poses were measured, and the widest gap.
var _counts: Dictionary[String, int] = {}
var _gaps: Dictionary[String, float] = {}


func run() -> void:
	var character := BoresightCharacter.new()
	character.character_file = arguments[0]
	var model: Node3D = load("res://model.glb").instantiate()
	character.add_child(model)
	model.owner = character
	var scene := PackedScene.new()
	scene.pack(character)
	root.add_child(character)
	_bind(model, FileAccess.get_file_as_string(arguments[0]))
	character.free()

	var hosted := match_of({character = arguments[0], level = "depot", rules = arguments[1], fill = 12})
	var client := add_client({hosted_match = hosted, player_scene = scene})
	client.host()
	check(await until(_measure.bind(client), 90.0), "enough players run and aim")
	for doing in _counts:
		print(
			"Bones, %s: at most %.1f mm from the hitboxes in %d poses" % [doing, 1000.0 * _gaps[doing], _counts[doing]]
		)
		var tolerance := BLEND_TOLERANCE if doing == "blending" else TOLERANCE
		check(_gaps[doing] <= tolerance, "the bones lie on the hitboxes while " + doing)
	client.leave()


# The character file gives each capsule's ends on the model at rest, after its scale and its turn.
func _bind(model: Node3D, text: String) -> void:
	var skeleton := _skeleton_of(model)
	model.scale = Vector3.ONE * _value(text, "scale")
	model.rotation_degrees.y = _value(text, "turn_deg")
	for table in text.split("[[capsule]]").slice(1):
		var bone := skeleton.find_bone(_value(table, "joint"))
		var to_bone := (skeleton.global_transform * skeleton.get_bone_global_rest(bone)).affine_inverse()
		var ends := ["from", "to"].map(func(key: String) -> Vector3: return to_bone * _point(_value(table, key)))
		_bindings.append({bone = bone, start = ends[0], end = ends[1]})


func _measure(client: BoresightClient) -> bool:
	for pose in client.players:
		var skeleton := _skeleton_of(client.get_player_node(pose.player))
		var hitboxes := pose.get_hitboxes()
		var gap := 0.0
		for index in hitboxes.size():
			var binding := _bindings[index]
			var bone := skeleton.global_transform * skeleton.get_bone_global_pose(binding.bone)
			for end: String in ["start", "end"]:
				gap = maxf(gap, (bone * binding[end]).distance_to(hitboxes[index][end]))
		var doing := _doing(pose)
		_counts[doing] = _counts.get(doing, 0) + 1
		_gaps[doing] = maxf(_gaps.get(doing, 0.0), gap)
	return ["running", "aiming"].all(func(doing: String) -> bool: return _counts.get(doing, 0) >= WANTED_POSES)


func _doing(pose: BoresightPose) -> String:
	if pose.blend < 1.0 or (pose.crouch > 0.0 and pose.crouch < 1.0):
		return "blending"
	if pose.crouch == 1.0:
		return "crouched"
	if pose.is_aiming:
		return "aiming"
	return "running" if pose.clip in ["run", "sprint"] else "doing other things"


func _skeleton_of(node: Node) -> Skeleton3D:
	return node.find_children("*", "Skeleton3D", true, false)[0]


func _value(text: String, key: String) -> Variant:
	return JSON.parse_string(RegEx.create_from_string("(?m)^%s = ([^#\\n]*)" % key).search(text).get_string(1))


func _point(numbers: Array) -> Vector3:
	return Vector3(numbers[0], numbers[1], numbers[2])
