#!/usr/bin/env python3
"""Prints a large or a tall level as OBJ, to measure with. docs/culling.md names the sizes that are used."""

import argparse
import math
import random
from collections.abc import Iterator

Point = tuple[float, float, float]

BOX_FACES = "f -8 -7 -5 -6\nf -4 -2 -1 -3\nf -8 -4 -3 -7\nf -6 -5 -1 -2\nf -8 -6 -2 -4\nf -7 -3 -1 -5"
# Three walls, a fourth with a door, and a roof.
HUT: list[tuple[Point, Point]] = [
    ((-6, -4, -6), (6, 5, -5.7)),
    ((-6, -4, 5.7), (6, 5, 6)),
    ((-6, -4, -6), (-5.7, 5, 6)),
    ((5.7, -4, -6), (6, 5, -0.6)),
    ((5.7, -4, 0.6), (6, 5, 6)),
    ((-6, 5, -6), (6, 5.3, 6)),
]
STOREY_M = 3.5


def vertex(x: float, y: float, z: float) -> str:
    return f"v {x:.3f} {y:.3f} {z:.3f}"


def box(one: Point, other: Point, at: Point = (0, 0, 0)) -> Iterator[str]:
    xs, ys, zs = (sorted((a + offset, b + offset)) for a, b, offset in zip(one, other, at, strict=True))
    yield from (vertex(x, y, z) for x in xs for y in ys for z in zs)
    yield BOX_FACES


def ground(x: float, z: float) -> Point:
    return x, 6 * math.sin(x / 53) * math.cos(z / 67) + 3 * math.sin(x / 23 + z / 31), z


def terrain(side_m: float, squares: int, huts: int) -> Iterator[str]:
    lines = [(index / squares - 0.5) * side_m for index in range(squares + 1)]
    yield from (vertex(*ground(x, z)) for x in lines for z in lines)
    row = squares + 1
    for first in (x * row + z + 1 for x in range(squares) for z in range(squares)):
        yield f"f {first} {first + 1} {first + row + 1} {first + row}"
    draws = random.Random(1)
    for _ in range(huts):
        middle = ground(draws.uniform(-0.47, 0.47) * side_m, draws.uniform(-0.47, 0.47) * side_m)
        for one, other in HUT:
            yield from box(one, other, middle)


def tower(storeys: int) -> Iterator[str]:
    top = storeys * STOREY_M
    for side in (-1, 1):
        yield from box((-15.3, 0, 15 * side), (15.3, top, 15.3 * side))
        yield from box((15 * side, 0, -15), (15.3 * side, top, 15))
    for y in (0, top):
        yield from box((-15, y - 0.3, -15), (15, y, 15))
    for storey in range(storeys):
        yield from box((-0.2, 0, -8), (0.2, STOREY_M, 8), (0, storey * STOREY_M, 0))
    for storey in range(1, storeys):
        floor = (0, storey * STOREY_M, 0)
        side = 1 if storey % 2 else -1
        yield from box((-15, -0.3, -15 * side), (15, 0, 11 * side), floor)
        yield from box((-15, -0.3, 11 * side), (-7, 0, 15 * side), floor)
        yield from box((7, -0.3, 11 * side), (15, 0, 15 * side), floor)
        for step in range(14):
            tread = 0.25 * step - STOREY_M
            yield from box((step - 7, tread, 11 * side), (step - 6, tread + 0.25, 15 * side), floor)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    shape = parser.add_mutually_exclusive_group(required=True)
    shape.add_argument("--terrain", nargs=3, type=int, metavar=("METRES", "SQUARES", "HUTS"))
    shape.add_argument("--tower", type=int, metavar="STOREYS")
    arguments = parser.parse_args()
    for line in terrain(*arguments.terrain) if arguments.terrain else tower(arguments.tower):
        print(line)


if __name__ == "__main__":
    main()
