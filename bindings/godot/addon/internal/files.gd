extends Object


# The extension reads plain files. An exported game's `res://` is a pack, so there they lie beside the program.
static func on_disk(path: String) -> String:
	if path.begins_with("res://") and OS.has_feature("template"):
		return OS.get_executable_path().get_base_dir().path_join(path.trim_prefix("res://"))
	# A path that leads nowhere stays as it is, so that the error names it.
	var whole := ProjectSettings.globalize_path(path)
	return whole if whole else path
