#!/usr/bin/env python3
"""Fails if the documented Rust API has lost or changed anything that a release had.

The API is read from rustdoc's JSON as a set of facts, such as "boresight_client::Vec3.x: f32". Every fact of a
release must still hold. Parameter names do not count, nor does the internal crate that defines a type.
cargo-semver-checks cannot do this job: it does not follow a re-export into another crate.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

RELEASES = ["91f2b22"]
PUBLIC_CRATES = ["boresight-client", "boresight-server", "boresight-replay"]
# rustdoc lists these, but stable Rust cannot name them.
UNSTABLE_TRAITS = {"Freeze", "UnsafeUnpin", "StructuralPartialEq", "TrivialClone"}

ROOT = Path(__file__).resolve().parent.parent
TARGET = ROOT / "target" / "api"

Json = Any


def document(checkout: Path) -> dict[str, Json]:
    """Returns rustdoc's JSON, by crate, for the public crates and the workspace crates under them."""
    environment = os.environ | {
        "CARGO_TARGET_DIR": str(TARGET),
        "RUSTC_BOOTSTRAP": "1",
        # Most public types are defined in hidden modules.
        "RUSTDOCFLAGS": "-Z unstable-options --output-format json --document-hidden-items --cap-lints allow",
    }

    def cargo(*arguments: str) -> str:
        # Only build scripts and macros are compiled, and optimising those would take most of the time.
        command = ["cargo", *arguments, "--locked", "--quiet", '--config=profile.dev.package."*".opt-level=0']
        return subprocess.check_output(command, cwd=checkout, env=environment, text=True)

    tree = cargo("tree", "--edges=normal", "--prefix=none", *(f"--package={name}" for name in PUBLIC_CRATES))
    packages = {f"--package={line.split()[0]}" for line in tree.splitlines() if line.startswith("boresight")}
    # The checkouts share their built dependencies. Cargo would take one's own crates for the other's, too.
    cargo("clean", *packages)
    shutil.rmtree(TARGET / "doc", ignore_errors=True)
    cargo("doc", "--no-deps", "--lib", *packages)
    return {file.stem: json.loads(file.read_text()) for file in (TARGET / "doc").glob("*.json")}


@dataclass
class Item:
    """One item of rustdoc's JSON, with the crate in which its ids are valid."""

    crate: Json
    json: Json

    def __post_init__(self) -> None:
        self.name: str = self.json["name"]
        [(self.kind, self.inner)] = self.json["inner"].items()
        attributes = str(self.json["attrs"])
        self.is_hidden = "doc(hidden)" in attributes
        self.is_exhaustive = "non_exhaustive" not in attributes

    def documented(self, ids: list[int | None]) -> list["Item"]:
        """Returns those of `ids` that are neither private nor hidden."""
        index = self.crate["index"]
        items = (Item(self.crate, index[str(key)]) for key in ids if str(key) in index)
        return [item for item in items if not item.is_hidden]


class Api:
    """What one checkout promises."""

    def __init__(self, checkout: Path) -> None:
        crates = document(checkout)
        self.definitions = {
            str([summary["kind"], summary["path"]]): Item(crate, crate["index"][key])
            for crate in crates.values()
            for key, summary in crate["paths"].items()
            if summary["crate_id"] == 0 and key in crate["index"]
        }
        # For each trait, the items that an implementation has to give.
        self.required: dict[str, set[str]] = {}
        # The workspace's types that signatures and fields name. A game can use those without a path to them.
        self.exposed: list[Item] = []
        self.exported: list[Item] = []
        self.facts: set[str] = set()
        for name in PUBLIC_CRATES:
            crate = crates[name.replace("-", "_")]
            root = Item(crate, crate["index"][str(crate["root"])])
            self.facts.update(self.describe(root, root.name))
        # Facts that only repeat, under a type's bare name, what is known under its public path.
        self.repeated: set[str] = set()
        for item in self.exposed:  # The list grows meanwhile.
            is_exported = any(item.json is other.json for other in self.exported)
            (self.repeated if is_exported else self.facts).update(self.describe(item, item.name))

    def broken_by(self, later: "Api") -> Iterator[str]:
        for fact in sorted(self.facts - later.facts - later.repeated):
            yield f"no longer true: {fact}"
        for trait, required in self.required.items():
            for name in sorted(later.required.get(trait, set()) - required):
                yield f"newly required: {trait}::{name}"

    def resolve(self, user: Item, key: int | None) -> Item | None:
        """Finds the definition of what `user` names, in whichever crate of the workspace it is."""
        summary = user.crate["paths"].get(str(key))
        return self.definitions.get(str([summary["kind"], summary["path"]])) if summary else None

    def members(self, module: Item) -> Iterator[tuple[str, Item | None]]:
        """Yields a module's names, each with its definition unless that is outside the workspace."""
        for item in module.documented(module.inner["items"]):
            if item.kind != "use":
                yield item.name, item
                continue
            definition = self.resolve(item, item.inner["id"])
            if definition and item.inner["is_glob"]:
                yield from self.members(definition)
            elif not (definition and definition.is_hidden):
                yield item.inner["name"], definition

    def describe(self, item: Item, path: str, owner: str = "Self") -> Iterator[str]:
        """Yields the facts about an item and all within it. `owner` is the type that `Self` stands for."""
        inner = item.inner
        generics = self.spell(item, inner.get("generics") if isinstance(inner, dict) else None, owner)
        match item.kind:
            case "module":
                for name, member in self.members(item):
                    if member:
                        self.exported.append(member)
                        yield from self.describe(member, f"{path}::{name}")
                    else:
                        yield f"{path}::{name} is exported"
            case "function":
                inputs = self.spell(item, [type_ for _name, type_ in inner["sig"]["inputs"]], owner)
                output = self.spell(item, inner["sig"]["output"], owner) or "()"
                flags = "".join(f"{flag} " for flag in ["async", "unsafe"] if inner["header"][f"is_{flag}"])
                yield f"{flags}fn {path}({inputs}) -> {output} {generics}".strip()
                if inner["header"]["is_const"]:
                    yield f"fn {path} is const"
            case "struct" | "variant":
                yield f"{item.kind} {path} {generics}".strip()
                yield from self.describe_fields(item, path)
            case "enum":
                yield f"enum {path} {generics}".strip()
                variants = item.documented(inner["variants"])
                for variant in variants:
                    yield from self.describe(variant, f"{path}::{variant.name}")
                if item.is_exhaustive:
                    names = [item.crate["index"][str(key)]["name"] for key in inner["variants"]]
                    yield f"{path} has exactly the variants {', '.join(names)}"
            case "trait":
                yield f"trait {path}: {self.spell(item, inner['bounds'], owner)} {generics}".strip()
                if inner["is_dyn_compatible"]:
                    yield f"trait {path} is dyn compatible"
                for member in item.documented(inner["items"]):
                    yield from self.describe(member, f"{path}::{member.name}")
                all_members = (Item(item.crate, item.crate["index"][str(key)]) for key in inner["items"])
                self.required[path] = {member.name for member in all_members if is_required(member)}
            case _:
                yield f"{item.kind} {path}: {self.spell(item, inner.get('type'), owner)}"
        if item.kind in ("struct", "enum"):
            yield from self.describe_impls(item, path)

    def describe_fields(self, item: Item, path: str) -> Iterator[str]:
        shape = item.inner["kind"]
        content: Json
        [(form, content)] = shape.items() if isinstance(shape, dict) else [("unit", [])]
        ids = content if isinstance(content, list) else content["fields"]
        fields = item.documented(ids)
        for field in fields:
            yield f"{path}.{field.name}: {self.spell(field, field.inner, item.name)}"
        has_private_fields = len(fields) < len(ids) or (isinstance(content, dict) and content["has_stripped_fields"])
        if item.is_exhaustive and not has_private_fields:
            yield f"{path} ({form}) has exactly the fields {', '.join(sorted(field.name for field in fields))}"

    def describe_impls(self, item: Item, path: str) -> Iterator[str]:
        for impl in item.documented(item.inner["impls"]):
            trait = impl.inner["trait"]
            members = impl.documented(impl.inner["items"])
            if impl.inner["blanket_impl"] or impl.inner["is_negative"]:
                continue
            # No program can call `drop`, so it makes no difference whether a type or one of its fields has it.
            if trait and trait["path"].endswith("Drop"):
                continue
            # rustdoc lists `impl From<A> for B` under A too, but only while one crate has both.
            for_type = self.resolve(impl, impl.inner["for"].get("resolved_path", {}).get("id"))
            if for_type and for_type.json is not item.json:
                continue
            if not trait:
                for member in members:
                    yield from self.describe(member, f"{path}::{member.name}", item.name)
            elif (name := self.spell(impl, trait, item.name, expose=False)) not in UNSTABLE_TRAITS:
                implementor = self.spell(impl, impl.inner["for"], item.name, expose=False)
                yield f"{path}: impl {name} for {implementor}"
                for member in members:
                    if member.kind == "assoc_type":
                        yield from self.describe(member, f"<{path} as {name}>::{member.name}", item.name)

    def spell(self, user: Item, node: Json, owner: str, *, expose: bool = True) -> str:
        """Writes a type or a bound without module paths, and notes the workspace's types in it as exposed."""

        def spell(node: Json) -> str:
            match node:
                case {"path": str(written), "id": key, "args": arguments}:
                    definition = self.resolve(user, key)
                    if expose and definition and not any(definition is known for known in self.exposed):
                        self.exposed.append(definition)
                    name = definition.name if definition else written.split("::")[-1]
                    return f"{name}<{spelt}>" if (spelt := spell(arguments)) else name
                case {"generic": "Self"}:
                    return owner
                case {"lifetime": "'_"}:
                    return ""
                case {"borrowed_ref": {"lifetime": lifetime, "is_mutable": is_mutable, "type": target}}:
                    return f"&{lifetime + ' ' if lifetime else ''}{'mut ' if is_mutable else ''}{spell(target)}"
                case {"tuple": parts}:
                    return f"({spell(parts)})"
                case {"slice": content} | {"array": content}:
                    return f"[{spell(content)}]"
                case {"impl_trait": bounds}:
                    return f"impl {spell(bounds)}"
                case {"dyn_trait": bounds}:
                    return f"dyn {spell(bounds)}"
                case {"kind": {"type": {"is_synthetic": True}}}:
                    return ""  # The parameter behind an `impl Trait` argument, which is spelt there.
                case dict():
                    return spell(list(node.values()))
                case list():
                    return ", ".join(filter(None, map(spell, node)))
                case str() if node != "none":
                    return node
            return ""

        return spell(node)


def is_required(member: Item) -> bool:
    default = {"function": "has_body", "assoc_const": "value", "assoc_type": "type"}[member.kind]
    return not member.inner[default]


def released_api(commit: str) -> Api:
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        return Api(Path(folder))


def main() -> int:
    current = Api(ROOT)
    status = 0
    for commit in RELEASES:
        released = released_api(commit)
        breaks = list(released.broken_by(current))
        for line in breaks:
            print(line)
        print(f"{commit}: {len(released.facts)} facts checked, {len(breaks)} broken")
        if breaks:
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
