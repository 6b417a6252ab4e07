class_name BoresightMatch
extends Resource
## What a [BoresightClient] hosts. A dedicated server takes the same files. What is left empty is built in.

const Files := preload("internal/files.gd")

## A level file, as [BoresightLevel] exports it, or [code]arena[/code] or [code]depot[/code].
@export_file_path("*.toml", "*.glb", "*.gltf", "*.obj") var level := ""
## A [code].luau[/code] script, or [code]team-deathmatch, capture-the-flag, domination, gun-game[/code] or
## [code]bomb[/code].
@export_file_path("*.luau") var mode := ""
## A rules file.
@export_file_path("*.toml") var rules := ""
## A character file, or [code]human[/code].
@export_file_path("*.toml") var character := ""
## A folder of weapon files.
@export_dir var weapons := ""
## A folder for replays, such as [code]user://replays[/code].
@export var replays := ""
## Bots fill the match up to this many players, and give way to people.
@export_range(0, 128) var fill := 6
## From 0, a novice, to 1, a professional.
@export_range(0, 1, 0.05) var bot_skill := 0.2
## The most players.
@export_range(1, 128) var max_players := 64
## The UDP address, such as [code]0.0.0.0:27500[/code]. Without one, only this machine can join.
@export var listen := ""


## The settings as the extension takes them.
func to_settings() -> Dictionary:
	return {
		map = Files.on_disk(level),
		mode = Files.on_disk(mode),
		rules = Files.on_disk(rules),
		character = Files.on_disk(character),
		weapons = Files.on_disk(weapons),
		replays = Files.on_disk(replays),
		fill = fill,
		bot_skill = bot_skill,
		max_players = max_players,
		listen = listen,
	}
