@tool
class_name BoresightPad
extends Area3D
## A jump pad in a [BoresightLevel]. It is the upright box around its shapes.

## Where a player lands who does not steer.
@export var target: Node3D
## How far the flight rises above its higher end.
@export_range(0.1, 20, 0.1, "suffix:m") var apex := 1.5
