extends RefCounted
# Reads the mouse and the input map.

const PREFIX := "boresight_"
const STICK_DEGREES_PER_SECOND := 150.0
const SLOTS := 4
const KEYS: Dictionary[String, Key] = {
	"forward": KEY_W,
	"back": KEY_S,
	"left": KEY_A,
	"right": KEY_D,
	"turn_left": KEY_LEFT,
	"turn_right": KEY_RIGHT,
	"turn_up": KEY_UP,
	"turn_down": KEY_DOWN,
	"reload": KEY_R,
	"jump": KEY_SPACE,
	"crouch": KEY_CTRL,
	"walk": KEY_ALT,
	"use": KEY_F,
	"sprint": KEY_SHIFT,
	"lean_left": KEY_Q,
	"lean_right": KEY_E,
	"slot_1": KEY_1,
	"slot_2": KEY_2,
	"slot_3": KEY_3,
	"slot_4": KEY_4,
}
const MOUSE_BUTTONS: Dictionary[String, MouseButton] = {"fire": MOUSE_BUTTON_LEFT, "aim": MOUSE_BUTTON_RIGHT}

var movement := Vector2.ZERO
var stick_turn := Vector2.ZERO
var buttons := 0
var weapon_slot := 0


func _init() -> void:
	for action in KEYS:
		var key := InputEventKey.new()
		key.physical_keycode = KEYS[action]
		_add_if_missing(action, key)
	for action in MOUSE_BUTTONS:
		var button := InputEventMouseButton.new()
		button.button_index = MOUSE_BUTTONS[action]
		_add_if_missing(action, button)


# Returns how many pixels the event turns the look by. A click takes the mouse, and Escape gives it back.
func take(event: InputEvent) -> Vector2:
	if event.is_action_pressed("ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	elif event is InputEventMouseButton and event.is_pressed():
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event is InputEventMouseMotion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		return -(event as InputEventMouseMotion).screen_relative
	return Vector2.ZERO


# While the game shows the pointer, as for a menu or a chat line, the keys and clicks are not the player's.
func read(bits: Dictionary) -> void:
	movement = Vector2.ZERO
	stick_turn = Vector2.ZERO
	buttons = 0
	if Input.mouse_mode == Input.MOUSE_MODE_VISIBLE:
		return
	movement = _vector("left", "right", "forward", "back")
	stick_turn = _vector("turn_right", "turn_left", "turn_down", "turn_up") * STICK_DEGREES_PER_SECOND
	for action: String in bits:
		if _is_down(action.to_lower()):
			buttons |= bits[action]
	for slot in SLOTS:
		if _is_down("slot_%d" % (slot + 1)):
			weapon_slot = slot


func _vector(less_x: String, more_x: String, less_y: String, more_y: String) -> Vector2:
	return Input.get_vector(PREFIX + less_x, PREFIX + more_x, PREFIX + less_y, PREFIX + more_y)


# A tap that began and ended since the last frame counts too.
func _is_down(action: String) -> bool:
	var name := PREFIX + action
	return InputMap.has_action(name) and (Input.is_action_pressed(name) or Input.is_action_just_pressed(name))


func _add_if_missing(action: String, event: InputEvent) -> void:
	if not InputMap.has_action(PREFIX + action):
		InputMap.add_action(PREFIX + action)
		InputMap.action_add_event(PREFIX + action, event)
