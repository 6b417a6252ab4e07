#!/usr/bin/env python3
"""Writes zdm2.glb with eight movers, and a level file on which `bomb` can be played. See docs/performance.md."""

import argparse
import itertools
import json
import struct
from pathlib import Path

Point = tuple[float, float, float]

LEVEL_FILE = Path(__file__).resolve().parent.parent / "tests/fixtures/levels/zdm2.toml"
# Places on the floor, along the ways between the teams and the sites.
GATES: list[Point] = [(-9.75, -0.82, 0.25), (4.75, -3.62, -0.25), (-8.25, -3.64, 15.25), (4.75, -6.02, -12.25)]
LIFTS: list[Point] = [(-14.25, -4.02, 7.75), (0.75, -3.62, 2.75), (7.75, -3.52, -9.25), (-1.75, -6.02, -12.25)]
GATE_SIZE: Point = (2.0, 2.2, 0.2)
LIFT_SIZE: Point = (1.5, 0.2, 1.5)
MOVERS = """
[[mover]]
node = "gate_{number}"
move = [0, 2.2, 0]

[[mover]]
node = "lift_{number}"
move = [0, 1, 0]
"""

CUBE_CORNERS = list(itertools.product((-0.5, 0.5), (0.0, 1.0), (-0.5, 0.5)))
CUBE_SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
GL_FLOAT = 5126


def chunk(kind: bytes, content: bytes, padding: bytes) -> bytes:
    content += padding * (-len(content) % 4)
    return struct.pack("<I", len(content)) + kind + content


def with_movers(glb: bytes) -> bytes:
    json_end = 20 + int.from_bytes(glb[12:16], "little")
    scene = json.loads(glb[20:json_end])
    binary = glb[json_end + 8 :]

    corners = [CUBE_CORNERS[index] for a, b, c, d in CUBE_SIDES for index in (a, b, c, a, c, d)]
    cube = b"".join(struct.pack("<3f", *corner) for corner in corners)
    scene["bufferViews"].append({"buffer": 0, "byteOffset": len(binary), "byteLength": len(cube)})
    scene["buffers"][0]["byteLength"] = len(binary) + len(cube)
    accessor = {"bufferView": len(scene["bufferViews"]) - 1, "componentType": GL_FLOAT, "type": "VEC3"}
    scene["accessors"].append(accessor | {"count": len(corners), "min": min(corners), "max": max(corners)})
    scene["meshes"].append({"primitives": [{"attributes": {"POSITION": len(scene["accessors"]) - 1}}]})

    for kind, places, size in (("gate", GATES, GATE_SIZE), ("lift", LIFTS, LIFT_SIZE)):
        for number, place in enumerate(places):
            scene["scenes"][0]["nodes"].append(len(scene["nodes"]))
            node = {"name": f"{kind}_{number}", "mesh": len(scene["meshes"]) - 1, "translation": place, "scale": size}
            scene["nodes"].append(node)

    chunks = chunk(b"JSON", json.dumps(scene).encode(), b" ") + chunk(b"BIN\0", binary + cube, b"\0")
    return b"glTF" + struct.pack("<II", 2, 12 + len(chunks)) + chunks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mesh", type=Path, help="zdm2.glb")
    parser.add_argument("folder", type=Path, help="a new folder, for zdm2.glb and zdm2.toml")
    arguments = parser.parse_args()
    folder: Path = arguments.folder
    mesh = with_movers(arguments.mesh.read_bytes())
    folder.mkdir(parents=True)
    (folder / "zdm2.glb").write_bytes(mesh)
    movers = "".join(MOVERS.format(number=number) for number in range(len(GATES)))
    (folder / "zdm2.toml").write_text(LEVEL_FILE.read_text(encoding="utf-8") + movers, encoding="utf-8")


if __name__ == "__main__":
    main()
