extends SceneTree
## The base of each test. Godot can exit with 0 after an error in a script, so a test that passes also says so.

const PASSED := "The test has passed"

var arguments := OS.get_cmdline_user_args()
var failure_code := 1

var _failures := 0


func _initialize() -> void:
	await process_frame
	await run()
	if _failures == 0:
		print(PASSED)
	quit(failure_code if _failures else 0)


func run() -> void:
	await process_frame


func check(holds: bool, what: String) -> void:
	if not holds:
		_failures += 1
		printerr("This does not hold: ", what)


func add_client(properties: Dictionary) -> BoresightClient:
	var client := BoresightClient.new()
	client.reads_input = false
	for key: String in properties:
		client.set(key, properties[key])
	root.add_child(client)
	return client


func match_of(properties: Dictionary) -> BoresightMatch:
	var hosted := BoresightMatch.new()
	for key: String in properties:
		hosted.set(key, properties[key])
	return hosted


## Waits for at most this long, and returns whether the condition came to hold.
func until(condition: Callable, seconds := 30.0) -> bool:
	var end := Time.get_ticks_msec() + 1000.0 * seconds
	while not condition.call():
		if Time.get_ticks_msec() > end:
			return false
		await process_frame
	return true
