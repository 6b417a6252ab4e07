class_name BoresightCharacter
extends Node3D
## The root of a [member BoresightClient.player_scene] that poses its model exactly on its hitboxes.
##
## Put the imported model under it, and give it the character file that the server plays.
## It sets each bone itself, so no [AnimationPlayer] should play.

## The bones have been posed for this frame.
signal posed(pose: BoresightPose)

const Files := preload("internal/files.gd")

# Reading a model takes a while, and all players have the same.
static var _rigs: Dictionary[String, BoresightRig] = {}

## The file that [code]boresight character import[/code] has made for the model.
@export_file_path("*.toml") var character_file := ""

var _rig: BoresightRig
var _skeletons: Array[Node] = []


func _exit_tree() -> void:
	# The next match may have other rules or another character.
	_rigs.erase(character_file)


## Poses the model. The client calls this in each frame.
func show_pose(pose: BoresightPose) -> void:
	if not _rig:
		_bind(pose)
	for skeleton: Skeleton3D in _skeletons:
		_rig.pose_skeleton(skeleton, global_transform, pose)
	posed.emit(pose)


func _bind(pose: BoresightPose) -> void:
	if not _rigs.has(character_file):
		_rigs[character_file] = BoresightRig.new()
		var error: String = _rigs[character_file].open(Files.on_disk(character_file), pose)
		if error:
			push_error("Boresight: " + (error if character_file else "%s needs a Character File" % name))
	_rig = _rigs[character_file]
	_skeletons = find_children("*", "Skeleton3D", true, false)
	if _skeletons.is_empty():
		push_error("Boresight: %s has no Skeleton3D under it" % name)
	for skeleton: Skeleton3D in _skeletons:
		var bones := range(skeleton.get_bone_count()).map(skeleton.get_bone_name)
		var unknown := bones.filter(func(bone: String) -> bool: return not _rig.has_bone(bone))
		if unknown and _rig.is_open():
			push_error("Boresight: the model of %s has no joints for the bones %s" % [character_file, unknown])
