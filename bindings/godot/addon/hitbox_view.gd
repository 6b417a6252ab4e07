class_name BoresightHitboxView
extends Node3D
## Draws the hitboxes of the players that a [BoresightClient] shows, over their models. Hide the node to turn it off.

const Capsules := preload("internal/capsules.gd")

## Whose players.
@export var client: BoresightClient
## The colour of the capsules.
@export var colour := Color(0.2, 1.0, 0.3, 0.25)

var _capsules := Capsules.new()
var _material := StandardMaterial3D.new()


func _init() -> void:
	_material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	_material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	_material.no_depth_test = true
	_capsules.set_material(_material)
	add_child(_capsules, false, Node.INTERNAL_MODE_BACK)


func _process(_delta: float) -> void:
	if not client or not is_visible_in_tree():
		return
	var hitboxes: Array[Dictionary] = []
	for pose in client.players:
		hitboxes.append_array(pose.get_hitboxes())
	_material.albedo_color = colour
	_capsules.show_hitboxes(hitboxes)
