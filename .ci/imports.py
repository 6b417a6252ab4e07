#!/usr/bin/env python3
"""Fails if source files of a crate import each other in a circle.

A file imports another if it names it by a path, in a `use` or elsewhere. Tests do not count, nor does a module's use
of what its own parent defines, since Rust splits a large `impl` over files in that way.
"""

import graphlib
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# The folder of a crate's sources, then the module's path within the crate.
Module = tuple[str, ...]


def find_modules() -> dict[Module, Path]:
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "*.rs"]
    modules = {}
    for name in subprocess.check_output(command, cwd=ROOT, text=True).splitlines():
        file = Path(name)
        if "src" not in file.parts or file.stem == "tests" or not (ROOT / file).exists():
            continue
        parts = file.with_suffix("").parts
        start = parts.index("src") + 1
        end = -1 if file.stem in ("mod", "lib", "main") else None
        modules[("/".join(parts[:start]), *parts[start:end])] = file
    return modules


def named_paths(source: str) -> list[str]:
    """Returns the paths in a file's code, with `a::{b, c}` written out as `a::b` and `a::c`."""
    code = re.sub(r"//.*", "", source)
    code = re.sub(r"^#\[cfg\(test\)\]\nmod \w+ \{$.*?^\}$", "", code, flags=re.MULTILINE | re.DOTALL)
    innermost_group = re.compile(r"((?:\w+::)+)\{([^{}]*)\}")
    while group := innermost_group.search(code):
        written_out = ", ".join(group[1] + name.strip() for name in group[2].split(",") if name.strip())
        code = code[: group.start()] + written_out + code[group.end() :]
    return re.findall(r"\w+(?:::\w+)+", code)


def resolve(path: str, user: Module, modules: dict[Module, Path]) -> Module:
    """Returns the deepest module with a file of its own that `path` leads through, or else `user`."""
    module = user
    for segment in path.split("::"):
        if segment == "crate":
            module = module[:1]
        elif segment == "super":
            module = module[:-1]
        elif (*module, segment) in modules:
            module = (*module, segment)
        elif segment != "self":
            break
    return module


def imports(user: Module, modules: dict[Module, Path]) -> Iterator[Path]:
    for path in named_paths((ROOT / modules[user]).read_text()):
        module = resolve(path, user, modules)
        is_self_or_ancestor = user[: len(module)] == module
        if not is_self_or_ancestor:
            yield modules[module]


def main() -> int:
    modules = find_modules()
    graph = {file: set(imports(module, modules)) for module, file in modules.items()}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        circle = reversed(error.args[1])
        print("These files import each other in a circle:", " -> ".join(map(str, circle)))
        return 1
    print(f"No import circle among {len(graph)} files")
    return 0


if __name__ == "__main__":
    sys.exit(main())
