extends Node3D

const TURNS_PER_SECOND := 0.2

@onready var _dye: StandardMaterial3D = $Cloth.material_override
@onready var _client: BoresightClient = get_tree().current_scene.client


func _process(delta: float) -> void:
	rotate_y(TAU * TURNS_PER_SECOND * delta)


func show_entity(entity: Dictionary) -> void:
	_dye.albedo_color = Color.from_string(entity.team, Color.WHITE).lightened(0.15)
	# The pole would stand in its carrier's eye.
	visible = entity.carrier != _client.get_status().player
