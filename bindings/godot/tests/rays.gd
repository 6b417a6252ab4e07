extends "test.gd"
## Holds `boresight map ray` on exported scenes against Godot's own physics. Its argument is the `boresight` command.

const RAYS := 5000
const RANGE := 100.0
## Flat faces are exported as they are.
const FLAT_TOLERANCE := 0.002
## Round shapes are exported as many flat faces, which a grazing ray may pass.
const ROUND_TOLERANCE := 0.012
const GRAZING := 0.3

var _random := RandomNumberGenerator.new()


func run() -> void:
	_random.seed = 1
	await _compare("flat", _add_flat_shapes, FLAT_TOLERANCE, 0.0)
	await _compare("round", _add_round_shapes, ROUND_TOLERANCE, GRAZING)
	await _check_errors()


func _compare(title: String, add_shapes: Callable, tolerance: float, grazing: float) -> void:
	var level := _level()
	add_shapes.call(level)
	await _settle()
	var error := level.export_level()
	check(error == "", error)

	var rays: Array[PhysicsRayQueryParameters3D] = []
	var rows := PackedStringArray(["ox,oy,oz,dx,dy,dz"])
	for _ray in RAYS:
		var from := _anywhere(14.0) + Vector3.UP * 30.0
		var way := from.direction_to(_anywhere(12.0) * Vector3(1.0, 0.3, 1.0))
		rays.append(PhysicsRayQueryParameters3D.create(from, from + way * RANGE, 1))
		rows.append("%.6f,%.6f,%.6f,%.7f,%.7f,%.7f" % [from.x, from.y, from.z, way.x, way.y, way.z])
	var distances := _server_distances(level, rows)

	var on_shapes := 0
	var compared := 0
	var widest := 0.0
	for index in RAYS:
		var hit := level.get_world_3d().direct_space_state.intersect_ray(rays[index])
		var facing: float = absf(hit.normal.dot(rays[index].from.direction_to(hit.position))) if hit else 1.0
		if facing >= grazing:
			var distance: float = rays[index].from.distance_to(hit.position) if hit else INF
			widest = maxf(widest, 0.0 if distance == distances[index] else absf(distance - distances[index]) * facing)
			compared += 1
			on_shapes += int(hit and hit.position.y > 0.01)
	print(
		(
			"Rays, %s: %d compared, %d of them above the floor, at most %.2f mm apart"
			% [title, compared, on_shapes, 1000.0 * widest]
		)
	)
	check(widest <= tolerance and on_shapes > RAYS / 10.0, "the rays on %s shapes match" % title)
	level.free()


func _server_distances(level: BoresightLevel, rows: PackedStringArray) -> PackedFloat64Array:
	FileAccess.open("res://rays.csv", FileAccess.WRITE).store_string("\n".join(rows))
	var output := []
	var paths := [level.level_file, "res://rays.csv"].map(ProjectSettings.globalize_path)
	check(OS.execute(arguments[0], ["map", "ray", paths[0], "--rays", paths[1]], output) == 0, "map ray runs")
	var lines: Array = Array(output[0].strip_edges().split("\n")).slice(-RAYS)
	return lines.map(func(line: String) -> float: return INF if line == "inf" else line.to_float())


func _add_flat_shapes(level: BoresightLevel) -> void:
	for _shape in 4:
		var box := BoxShape3D.new()
		box.size = _anywhere(2.0).abs() + Vector3.ONE
		_scatter(level, box)
		var hull := ConvexPolygonShape3D.new()
		hull.points = range(12).map(func(_point: int) -> Vector3: return _anywhere(2.0))
		_scatter(level, hull)
	_scatter(level, PrismMesh.new().create_trimesh_shape())

	var terrain := HeightMapShape3D.new()
	terrain.map_width = 7
	terrain.map_depth = 5
	terrain.map_data = range(35).map(func(_point: int) -> float: return _random.randf_range(0.2, 1.5))
	_body(level, terrain, Transform3D(Basis.IDENTITY, Vector3(7.0, 0.0, 7.0)))

	var outline := CollisionPolygon3D.new()
	outline.polygon = [Vector2(0, 0), Vector2(4, 0), Vector2(4, 1), Vector2(1, 1), Vector2(1, 3), Vector2(0, 3)]
	_body(level, null, Transform3D(Basis(Vector3.UP, 0.4), Vector3(-9.0, 0.0, 8.0))).add_child(outline)

	var arch := CSGBox3D.new()
	var opening := CSGCylinder3D.new()
	arch.use_collision = true
	arch.size = Vector3(4.0, 1.0, 4.0)
	arch.position = Vector3(-8.0, 7.0, -8.0)
	opening.operation = CSGShape3D.OPERATION_SUBTRACTION
	opening.radius = 1.2
	arch.add_child(opening)
	level.add_child(arch)

	var grid := GridMap.new()
	grid.mesh_library = MeshLibrary.new()
	grid.mesh_library.create_item(0)
	grid.mesh_library.set_item_shapes(
		0, [PrismMesh.new().create_convex_shape(), Transform3D(Basis.IDENTITY, Vector3.RIGHT)]
	)
	for cell in 4:
		grid.set_cell_item(Vector3i(cell + 2, 0, -4), 0, 5 * cell)
	level.add_child(grid)

	# Neither physics nor the export takes these two.
	_scatter(level, BoxShape3D.new()).collision_layer = 2
	_scatter(level, BoxShape3D.new()).get_child(0).disabled = true


# They stand apart, so that a ray that grazes one is known by its normal.
func _add_round_shapes(level: BoresightLevel) -> void:
	for index in 9:
		var shape: Shape3D = [SphereShape3D, CapsuleShape3D, CylinderShape3D][index % 3].new()
		shape.radius = _random.randf_range(0.4, 2.2)
		if shape is not SphereShape3D:
			shape.height = 2.0 * shape.radius + 1.0
		_body(
			level, shape, Transform3D(_any_turn(), Vector3(index % 3 * 8.0 - 8.0, 3.0, floorf(index / 3.0) * 8.0 - 8.0))
		)


func _check_errors() -> void:
	var level := _level()
	var mover := BoresightMover.new()
	mover.name = "Lift"
	level.add_child(mover)
	_body(mover, BoxShape3D.new(), Transform3D.IDENTITY)
	var sky := _body(level, WorldBoundaryShape3D.new(), Transform3D.IDENTITY)
	await _settle()
	var error := level.export_level()
	check("Lift: a mover needs" in error and "WorldBoundaryShape3D" in error, "errors name their nodes: " + error)
	sky.free()
	mover.slide = Vector3.UP * 50.0
	check("Lift" in level.export_level(), "the server's own limits are reported")
	mover.slide = Vector3.UP
	check(level.export_level() == "", "a sound mover is exported")
	var twin := BoresightMover.new()
	twin.name = "lift"
	twin.turn = 90.0
	level.add_child(twin)
	error = level.export_level()
	check("lift: another BoresightMover" in error and "lift: a mover needs a body" in error, error)


func _level() -> BoresightLevel:
	var level := BoresightLevel.new()
	level.level_file = "res://exported/level.toml"
	level.collision_mask = 1
	level.transform = Transform3D(Basis(Vector3.UP, 0.2), Vector3(0.5, 0.0, -0.5))
	root.add_child(level)
	var ground := BoxShape3D.new()
	ground.size = Vector3(44.0, 1.0, 44.0)
	_body(level, ground, Transform3D(Basis.IDENTITY, Vector3.DOWN * 0.5))
	for x: float in [-19.0, 19.0]:
		var spawn := BoresightSpawn.new()
		spawn.position.x = x
		level.add_child(spawn)
	return level


func _body(parent: Node, shape: Shape3D, transform: Transform3D) -> StaticBody3D:
	var body := StaticBody3D.new()
	body.transform = transform
	if shape:
		var collision := CollisionShape3D.new()
		collision.shape = shape
		body.add_child(collision)
	parent.add_child(body)
	return body


func _scatter(level: BoresightLevel, shape: Shape3D) -> StaticBody3D:
	return _body(level, shape, Transform3D(_any_turn(), _anywhere(9.0) * Vector3(1.0, 0.2, 1.0) + Vector3.UP * 3.0))


func _anywhere(reach: float) -> Vector3:
	return Vector3(_random.randf_range(-1, 1), _random.randf_range(-1, 1), _random.randf_range(-1, 1)) * reach


func _any_turn() -> Basis:
	return Basis.from_euler(_anywhere(PI))


func _settle() -> void:
	for _frame in 3:
		await physics_frame
