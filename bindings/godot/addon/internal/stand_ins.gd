extends Object
# What is drawn where a game has no scene of its own yet. It needs no light.

const SHADER := preload("stand_in.gdshader")
const LEVEL_COLOUR := Color(0.62, 0.64, 0.66)
const MOVER_COLOUR := Color(0.85, 0.65, 0.25)
const TEAM_COLOURS: Dictionary[String, Color] = {
	"red": Color(0.9, 0.25, 0.2),
	"blue": Color(0.2, 0.45, 0.95),
	"green": Color(0.25, 0.75, 0.3),
	"yellow": Color(0.95, 0.85, 0.2),
}


static func team_colour(team: String) -> Color:
	return TEAM_COLOURS.get(team, Color(0.95, 0.5, 0.15))


static func material(colour: Color, has_grid: bool) -> ShaderMaterial:
	var made := ShaderMaterial.new()
	made.shader = SHADER
	made.set_shader_parameter("colour", colour)
	made.set_shader_parameter("has_grid", has_grid)
	return made


static func faces(corners: PackedVector3Array, colour: Color) -> MeshInstance3D:
	var node := MeshInstance3D.new()
	if corners:
		var arrays := []
		arrays.resize(Mesh.ARRAY_MAX)
		arrays[Mesh.ARRAY_VERTEX] = corners
		var mesh := ArrayMesh.new()
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
		node.mesh = mesh
		node.material_override = material(colour, true)
	return node


static func ball(radius: float, colour: Color) -> MeshInstance3D:
	var node := MeshInstance3D.new()
	node.mesh = sphere(radius)
	node.material_override = material(colour, false)
	return node


static func sphere(radius: float) -> SphereMesh:
	var mesh := SphereMesh.new()
	mesh.radius = radius
	mesh.height = 2.0 * radius
	mesh.radial_segments = 16
	mesh.rings = 8
	return mesh
