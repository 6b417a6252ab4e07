extends Node3D
## Capture the flag against bots. With `-- ADDRESS [FINGERPRINT]` it joins a server that plays the same level instead.

const HIP_FOV := 75.0
const SIGHTS_FOV := 50.0
const GUN_AT_HIP := Vector3(0.17, -0.15, -0.35)
const GUN_AT_SIGHTS := Vector3(0.0, -0.075, -0.3)

@onready var client: BoresightClient = $Client
@onready var _camera: Camera3D = $Camera
@onready var _gun: Node3D = $Camera/Gun


func _ready() -> void:
	var arguments := OS.get_cmdline_user_args()
	if arguments:
		client.address = arguments[0]
		client.fingerprint = arguments[1] if arguments.size() > 1 else ""
		client.join()
		return
	# Exporting at each start lets an edit of the yard be played at once. Its CSG shapes need a frame.
	await get_tree().process_frame
	var error: String = $Yard.export_level()
	if error:
		push_error(error)
	else:
		client.host()


func _process(_delta: float) -> void:
	var view := client.view
	_gun.visible = view != null
	if view:
		_camera.fov = lerpf(HIP_FOV, SIGHTS_FOV, view.ads_share)
		var kick := Vector3.BACK * 0.04 * view.visual_recoil
		var dip := Vector3.DOWN * 0.15 * sin(PI * maxf(view.reload_progress, 0.0))
		_gun.transform = Transform3D(view.gun_basis, GUN_AT_HIP.lerp(GUN_AT_SIGHTS, view.ads_share) + kick + dip)


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_pressed() and not event.is_echo() and event.keycode == KEY_H:
		$Hitboxes.visible = not $Hitboxes.visible
