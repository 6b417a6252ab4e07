extends Node3D
# Draws capsules in global space, each as two balls and a tube.

const StandIns := preload("stand_ins.gd")

var _balls := MultiMeshInstance3D.new()
var _tubes := MultiMeshInstance3D.new()
var _team: Variant


func _init() -> void:
	var tube := CylinderMesh.new()
	tube.top_radius = 1.0
	tube.bottom_radius = 1.0
	tube.height = 1.0
	tube.radial_segments = 16
	tube.rings = 0
	tube.cap_top = false
	tube.cap_bottom = false
	_add_instances(_balls, StandIns.sphere(1.0))
	_add_instances(_tubes, tube)


func set_material(material: Material) -> void:
	_balls.material_override = material
	_tubes.material_override = material


# As a stand-in for a player.
func show_pose(pose: BoresightPose) -> void:
	if pose.team != _team:
		_team = pose.team
		set_material(StandIns.material(StandIns.team_colour(pose.team), false))
	show_hitboxes(pose.get_hitboxes())


func show_hitboxes(hitboxes: Array[Dictionary]) -> void:
	if _tubes.multimesh.instance_count != hitboxes.size():
		_tubes.multimesh.instance_count = hitboxes.size()
		_balls.multimesh.instance_count = 2 * hitboxes.size()
	for index in hitboxes.size():
		var start: Vector3 = hitboxes[index].start
		var end: Vector3 = hitboxes[index].end
		var radius: float = hitboxes[index].radius
		var ball := Basis.from_scale(Vector3.ONE * radius)
		_balls.multimesh.set_instance_transform(2 * index, Transform3D(ball, start))
		_balls.multimesh.set_instance_transform(2 * index + 1, Transform3D(ball, end))
		var along := Vector3.UP if start.is_equal_approx(end) else start.direction_to(end)
		var stretch := Basis.from_scale(Vector3(radius, start.distance_to(end), radius))
		var tube := Basis(Quaternion(Vector3.UP, along)) * stretch
		_tubes.multimesh.set_instance_transform(index, Transform3D(tube, start.lerp(end, 0.5)))


func _add_instances(node: MultiMeshInstance3D, mesh: Mesh) -> void:
	node.multimesh = MultiMesh.new()
	node.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	node.multimesh.mesh = mesh
	node.top_level = true
	add_child(node)
