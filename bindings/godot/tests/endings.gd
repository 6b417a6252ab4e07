extends "test.gd"
## Each way in which a connection ends is a signal with its reason.


func run() -> void:
	await _check_ending(add_client({hosted_match = match_of({level = "res://missing.toml"})}), "host", "missing.toml")
	await _check_ending(add_client({address = "127.0.0.1:port"}), "join", "is no address")

	var stubborn := add_client({fingerprint = "zz"})
	var tries: Array[String] = []
	stubborn.disconnected.connect(func(reason: String, _code: int) -> void: tries.append(reason))
	stubborn.disconnected.connect(stubborn.join.unbind(2))
	stubborn.join()
	await until(func() -> bool: return tries.size() >= 3)
	check(tries.size() < 5 and "64 hex digits" in tries[0], "a game that tries again at once does so once a frame")
	stubborn.free()

	var host := add_client({hosted_match = match_of({level = "depot", fill = 0}), password = "swordfish"})
	host.host()
	check(await until(func() -> bool: return host.view != null), "the host spawns")
	check(host.get_movers().size() > 3, "the depot has movers")
	var server := host.get_hosted_server()
	var guest := add_client({address = "127.0.0.1:%d" % server.port, fingerprint = server.fingerprint})
	guest.password = "herring"
	await _check_ending(guest, "join", "password", BoresightClient.CloseCode.WRONG_PASSWORD)

	guest.password = host.password
	guest.join()
	check(await until(func() -> bool: return guest.view != null), "the guest spawns with the right password")
	var heard: Array[Dictionary] = []
	host.chat_received.connect(heard.append)
	guest.say("[b]héllo[/b]")
	check(await until(func() -> bool: return not heard.is_empty()) and heard[0].text == "[b]héllo[/b]", "chat arrives")
	host.leave.call_deferred()
	await _check_ending(guest, "get_status", "shutting down", BoresightClient.CloseCode.SHUTDOWN)
	check(guest.view == null and guest.players.is_empty(), "nothing is shown after the end")

	# Nobody listens on that port any more.
	await _check_ending(guest, "join", "no server answers")


func _check_ending(client: BoresightClient, method: String, words: String, code := 0) -> void:
	var endings: Array[Array] = []
	client.disconnected.connect(func(...ending: Array) -> void: endings.append(ending), CONNECT_ONE_SHOT)
	client.call(method)
	await until(func() -> bool: return not endings.is_empty())
	check(
		endings and words in endings[0][0] and endings[0][1] == code, "%s ends with '%s': %s" % [method, words, endings]
	)
