extends Control
## The crosshair, health and ammunition, the score, waypoints, the kill feed and the scoreboard.

const HELP := "Click to play. WASD move, Shift sprint, Q E lean, 1-4 weapons, Tab scores, H hitboxes, Esc mouse"
const FEED_SECONDS := 5.0
const MARGIN := 24.0
const COLOURS := {"red": Color(1.0, 0.5, 0.45), "blue": Color(0.55, 0.75, 1.0)}

@export var client: BoresightClient
@export var camera: Camera3D

var _feed: Array[String] = []
var _notice := "Loading"
var _hit_marker := 0.0
var _pain := 0.0


func _ready() -> void:
	client.match_began.connect(func() -> void: _notice = "")
	client.match_ended.connect(func() -> void: _notice = "The match is over")
	client.rejoining.connect(func() -> void: _notice = "Joining again")
	client.disconnected.connect(func(reason: String, _code: int) -> void: _notice = reason)
	client.dealt.connect(func(_hit: Dictionary) -> void: _hit_marker = 1.0)
	client.hurt.connect(func(_hit: Dictionary) -> void: _pain = 1.0)
	client.announced.connect(func(line: Dictionary) -> void: _add_to_feed(line.text))
	client.killed.connect(_on_killed)


func _process(delta: float) -> void:
	_hit_marker = move_toward(_hit_marker, 0.0, 4.0 * delta)
	_pain = move_toward(_pain, 0.0, 3.0 * delta)
	queue_redraw()


func _draw() -> void:
	var middle := size / 2.0
	draw_rect(get_rect(), Color(0.8, 0.0, 0.0, 0.2 * _pain))
	if client.view:
		_draw_view(client.view)
		_draw_goals()
	if client.get_status():
		_draw_score()
		if Input.is_key_pressed(KEY_TAB) or not client.view:
			_draw_scoreboard()
	for index in _feed.size():
		_text(_feed[index], Vector2(size.x - MARGIN, 40 + 24 * index), 17, 1.0)
	_text(_notice, Vector2(middle.x, size.y * 0.2), 26, 0.5)
	if Input.mouse_mode == Input.MOUSE_MODE_VISIBLE:
		_text(HELP, Vector2(middle.x, size.y - 80), 17, 0.5)


func _draw_view(view: BoresightView) -> void:
	var middle := size / 2.0
	var gap := 3.0 + tan(deg_to_rad(view.cone_degrees)) / tan(deg_to_rad(camera.fov / 2.0)) * middle.y
	for way: Vector2 in [Vector2.UP, Vector2.DOWN, Vector2.LEFT, Vector2.RIGHT]:
		draw_line(middle + way * gap, middle + way * (gap + 8.0), Color.WHITE, 2.0)
		var slant := way.rotated(PI / 4.0)
		draw_line(middle + slant * 10.0, middle + slant * 20.0, Color(1.0, 0.3, 0.2, _hit_marker), 2.0)
	_text("%d health" % view.health, Vector2(MARGIN, size.y - MARGIN), 30, 0.0)
	var rounds := "reloading" if view.reload_progress >= 0.0 else str(view.rounds)
	_text("%s  %s" % [view.weapon, rounds], size - Vector2(MARGIN, MARGIN), 30, 1.0)


func _draw_goals() -> void:
	for goal in client.get_goals():
		var point: Vector3 = goal.position + Vector3.UP * 2.8
		if goal.label and not camera.is_position_behind(point):
			var label := "%s, %d m" % [goal.label, client.view.feet.distance_to(goal.position)]
			_text(label, camera.unproject_position(point), 15, 0.5, Color.GOLD)


func _draw_score() -> void:
	var flags := client.get_variables()
	for team: String in COLOURS:
		var x := size.x / 2.0 + (-70.0 if team == "red" else 70.0)
		_text("%d" % client.get_variables({team = team}).get("score", 0), Vector2(x, 46), 36, 0.5, COLOURS[team])
		_text("flag %s" % flags.get(team + " flag", ""), Vector2(x, 68), 15, 0.5, COLOURS[team])


func _draw_scoreboard() -> void:
	var scores := client.get_scores()
	scores.sort_custom(func(one: Dictionary, other: Dictionary) -> bool: return one.kills > other.kills)
	var corner := Vector2(size.x / 2.0 - 220.0, size.y * 0.27)
	draw_rect(Rect2(corner, Vector2(440, 44 + 26 * scores.size())), Color(0, 0, 0, 0.65))
	_draw_row(corner, ["", "Flags", "Kills", "Deaths"], Color.LIGHT_GRAY)
	for score in scores:
		corner.y += 26.0
		var captures := int(client.get_variables({player = score.player}).get("score", 0))
		_draw_row(corner, [score.name, captures, score.kills, score.deaths], COLOURS.get(score.team, Color.WHITE))


func _draw_row(corner: Vector2, cells: Array, colour: Color) -> void:
	_text(cells[0], corner + Vector2(16, 28), 17, 0.0, colour)
	for column in range(1, cells.size()):
		_text(str(cells[column]), corner + Vector2(200 + 74 * column, 28), 17, 1.0, colour)


# `anchor` is the share of the text's width that lies to the left of `at`.
func _text(text: String, at: Vector2, font_size: int, anchor: float, colour := Color.WHITE) -> void:
	var font := get_theme_default_font()
	at.x -= anchor * font.get_string_size(text, HORIZONTAL_ALIGNMENT_LEFT, -1, font_size).x
	draw_string_outline(font, at, text, HORIZONTAL_ALIGNMENT_LEFT, -1, font_size, 5, Color(0, 0, 0, 0.8))
	draw_string(font, at, text, HORIZONTAL_ALIGNMENT_LEFT, -1, font_size, colour)


func _on_killed(kill: Dictionary) -> void:
	var names := {}
	for score in client.get_scores():
		names[score.player] = score.name
	_add_to_feed("%s  [%s]  %s" % [names.get(kill.killer, ""), kill.weapon, names.get(kill.victim, "")])


func _add_to_feed(line: String) -> void:
	_feed.append(line)
	get_tree().create_timer(FEED_SECONDS).timeout.connect(func() -> void: _feed.pop_front())
