extends Node3D
## Draws a tracer for each shot, to where the client's own ray ends.

const TRACER_SECONDS := 0.06
const RANGE := 100.0

@export var client: BoresightClient
@export var gun: Node3D

var _beam := BoxMesh.new()


func _ready() -> void:
	var glow := StandardMaterial3D.new()
	glow.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	glow.albedo_color = Color(1.0, 0.9, 0.5)
	_beam.material = glow
	_beam.size = Vector3(0.008, 0.008, 1.0)
	client.fired.connect(func(shot: Dictionary) -> void: _add_tracer(gun.to_global(Vector3.FORWARD * 0.3), shot))
	client.shot_seen.connect(func(shot: Dictionary) -> void: _add_tracer(shot.origin + Vector3.DOWN * 0.2, shot))


func _add_tracer(muzzle: Vector3, shot: Dictionary) -> void:
	if shot.weapon in ["smoke", "knife"]:
		return
	# It starts outside the shooter's own head.
	var hit := client.trace(shot.origin + shot.direction * 0.5, shot.direction, RANGE)
	var end: Vector3 = hit.get("position", shot.origin + shot.direction * RANGE)
	var tracer := MeshInstance3D.new()
	tracer.mesh = _beam
	tracer.basis = Basis(Quaternion(Vector3.BACK, muzzle.direction_to(end)))
	tracer.scale.z = muzzle.distance_to(end)
	tracer.position = muzzle.lerp(end, 0.5)
	add_child(tracer)
	get_tree().create_timer(TRACER_SECONDS).timeout.connect(tracer.queue_free)
