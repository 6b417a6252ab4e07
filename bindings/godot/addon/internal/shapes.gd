extends RefCounted
# Turns collision shapes into triangles in global space, anticlockwise from outside.

# A round shape's faces lie at most about this far inside it.
const ROUND_TOLERANCE := 0.005
const MOST_SEGMENTS := 128

var errors := PackedStringArray()


func complain(node: Node, cause: String) -> void:
	var scene := node.owner if node.owner else node
	errors.append("%s: %s" % [node.name if scene == node else scene.get_path_to(node), cause])


# The triangles of a node itself that stop players, if it is on one of these layers.
func solid_faces(node: Node, mask: int) -> PackedVector3Array:
	var is_csg: bool = node is CSGShape3D and node.is_root_shape() and node.use_collision
	if not (is_csg or node is StaticBody3D or node is GridMap) or node.collision_layer & mask == 0:
		return []
	if node is GridMap:
		return _grid_faces(node)
	if not is_csg:
		return owned_faces(node)
	var baked: Shape3D = node.bake_collision_shape()
	if not baked or not baked.get_faces():
		complain(node, "this CSG shape is empty, or not ready yet")
		return []
	return _placed(node, baked, node.global_transform)


func owned_faces(body: CollisionObject3D) -> PackedVector3Array:
	var faces := PackedVector3Array()
	for id in body.get_shape_owners():
		if not body.is_shape_owner_disabled(id):
			for index in body.shape_owner_get_shape_count(id):
				var transform := body.global_transform * body.shape_owner_get_transform(id)
				faces.append_array(_placed(body, body.shape_owner_get_shape(id, index), transform))
	return faces


func _grid_faces(grid: GridMap) -> PackedVector3Array:
	var faces := PackedVector3Array()
	if not grid.mesh_library:
		return faces
	for cell in grid.get_used_cells():
		var basis := grid.get_cell_item_basis(cell).scaled(Vector3.ONE * grid.cell_scale)
		var transform := grid.global_transform * Transform3D(basis, grid.map_to_local(cell))
		# Each shape is followed by its transform.
		var shapes := grid.mesh_library.get_item_shapes(grid.get_cell_item(cell))
		for index in range(0, shapes.size(), 2):
			faces.append_array(_placed(grid, shapes[index], transform * shapes[index + 1]))
	return faces


func _placed(node: Node, shape: Shape3D, transform: Transform3D) -> PackedVector3Array:
	var faces := transform * _faces_of(shape)
	if faces.is_empty():
		complain(node, "its %s is empty, or has no bounds; use a box instead" % shape.get_class())
	if transform.basis.determinant() < 0.0:
		faces.reverse()
	return faces


func _faces_of(shape: Shape3D) -> PackedVector3Array:
	if shape is ConcavePolygonShape3D:
		# Godot's faces run clockwise.
		var faces: PackedVector3Array = shape.get_faces()
		faces.reverse()
		return faces
	if shape is HeightMapShape3D:
		return _terrain_faces(shape)
	return BoresightGeometry.convex_hull(_points_of(shape))


func _points_of(shape: Shape3D) -> PackedVector3Array:
	if shape is BoxShape3D:
		return range(8).map(AABB(-shape.size / 2.0, shape.size).get_endpoint)
	if shape is CylinderShape3D:
		return (
			_ring(shape.radius, shape.height / 2.0, shape.radius)
			+ _ring(shape.radius, -shape.height / 2.0, shape.radius)
		)
	if shape is CapsuleShape3D:
		return _rounded(shape.radius, shape.height / 2.0 - shape.radius)
	if shape is SphereShape3D:
		return _rounded(shape.radius, 0.0)
	return shape.points if shape is ConvexPolygonShape3D else PackedVector3Array()


# Two half balls, each this far from the middle.
func _rounded(radius: float, offset: float) -> PackedVector3Array:
	var points := PackedVector3Array([Vector3.UP * (offset + radius), Vector3.DOWN * (offset + radius)])
	var steps := ceili(_segments(radius) / 4.0)
	for step in steps:
		var latitude := PI / 2.0 * step / steps
		for side: float in [1.0, -1.0]:
			points.append_array(_ring(radius * cos(latitude), side * (offset + radius * sin(latitude)), radius))
	return points


func _ring(radius: float, height: float, shape_radius: float) -> PackedVector3Array:
	var points := PackedVector3Array()
	var segments := _segments(shape_radius)
	for segment in segments:
		points.append(Vector3(radius, height, 0.0).rotated(Vector3.UP, TAU * segment / segments))
	return points


func _segments(radius: float) -> int:
	return clampi(ceili(PI / acos(maxf(0.0, 1.0 - ROUND_TOLERANCE / radius))), 8, MOST_SEGMENTS)


func _terrain_faces(shape: HeightMapShape3D) -> PackedVector3Array:
	var heights := shape.map_data
	var middle := Vector3(shape.map_width - 1, 0.0, shape.map_depth - 1) / 2.0
	var faces := PackedVector3Array()
	for z in shape.map_depth - 1:
		for x in shape.map_width - 1:
			# Each cell is cut along the same diagonal as in Godot's physics.
			for corner: Vector2i in [
				Vector2i(0, 0), Vector2i(0, 1), Vector2i(1, 0), Vector2i(1, 0), Vector2i(0, 1), Vector2i(1, 1)
			]:
				var height := heights[(z + corner.y) * shape.map_width + x + corner.x]
				faces.append(Vector3(x + corner.x, height, z + corner.y) - middle)
			# A height that is not a number makes a hole.
			for first: int in [faces.size() - 3, faces.size() - 6]:
				if not (faces[first] + faces[first + 1] + faces[first + 2]).is_finite():
					for _corner in 3:
						faces.remove_at(first)
	return faces
