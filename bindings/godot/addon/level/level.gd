@tool
class_name BoresightLevel
extends Node3D
## Exports the collision shapes under it to the level file that a server loads.
##
## It takes each [StaticBody3D], each CSG shape that uses collision, and each [GridMap], in global space.
## A [BoresightSpawn], [BoresightMarker], [BoresightZone], [BoresightMover], [BoresightLadder] or [BoresightPad]
## adds what its name says.
## [br][br]A node's group changes what it and its children stop: [code]boresight_glass[/code] lets sight through,
## [code]boresight_thin[/code] some bullets, [code]boresight_clip[/code] both, and [code]boresight_ignore[/code] all.

const Exporter := preload("../internal/exporter.gd")

## The level file to write. Its mesh goes beside it, as an OBJ file of the same name.
@export_custom(PROPERTY_HINT_SAVE_FILE, "*.toml") var level_file := "res://server/level.toml"
## Only bodies on these layers are exported.
@export_flags_3d_physics var collision_mask := 0xFFFFFFFF
## Writes the [member level_file], and reports in the output panel.
@export_tool_button("Export level", "Save") var export_button := _export_and_report


## Writes the [member level_file], and reads it back as a server would. Returns what is wrong, or nothing.
## CSG shapes are only ready a frame after they have entered the tree.
func export_level() -> String:
	return Exporter.new().write(self, ProjectSettings.globalize_path(level_file))


func _export_and_report() -> void:
	var error := export_level()
	if error:
		push_error("Boresight: " + error)
	else:
		print("Boresight: exported ", level_file)
