#!/usr/bin/env python3
"""Builds the Boresight addon and installs it in a Godot project. Without a project, it opens the sample game."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
EXTENSION = "res://addons/boresight/boresight.gdextension"


def build() -> Path:
    """Returns the extension's library for this machine."""
    command = ["cargo", "build", "--release", "--package=boresight-godot", "--message-format=json-render-diagnostics"]
    messages = map(json.loads, subprocess.check_output(command, cwd=HERE, text=True).splitlines())
    built = [message for message in messages if message.get("target", {}).get("name") == "boresight_godot"]
    return next(Path(file) for file in built[-1]["filenames"] if file.endswith((".so", ".dylib", ".dll")))


def install(project: Path, library: Path) -> None:
    addon = project / "addons" / "boresight"
    shutil.copytree(HERE / "addon", addon, dirs_exist_ok=True)
    (addon / "bin").mkdir(exist_ok=True)
    # Writing into the library of a running editor would crash it.
    (addon / "bin" / library.name).unlink(missing_ok=True)
    shutil.copy(library, addon / "bin")

    # Without this entry, Godot reads the scripts before the extension on its first run, and fails on them.
    extension_list = project / ".godot" / "extension_list.cfg"
    extension_list.parent.mkdir(exist_ok=True)
    listed = extension_list.read_text(encoding="utf-8").splitlines() if extension_list.exists() else []
    if EXTENSION not in listed:
        extension_list.write_text("\n".join([*listed, EXTENSION, ""]), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", nargs="?", type=Path, help="the folder that holds project.godot")
    parser.add_argument("--library", type=Path, help="a library that is built already")
    parser.add_argument("--godot", default=os.environ.get("GODOT", "godot"), help="Godot 4.6, to open the sample with")
    arguments = parser.parse_args()

    project: Path = arguments.project or HERE / "sample"
    if not (project / "project.godot").is_file():
        sys.exit(f"{project} is no Godot project: it has no project.godot")
    if not arguments.project and not shutil.which(arguments.godot):
        sys.exit(f"there is no program {arguments.godot!r}: install Godot 4.6, or name it with --godot")
    try:
        install(project, arguments.library or build())
        print(f"The addon is in {project / 'addons' / 'boresight'}")
        if not arguments.project:
            subprocess.run([arguments.godot, "--path", project, "--headless", "--import", "--quiet"], check=True)
            subprocess.run([arguments.godot, "--path", project], check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
