@tool
class_name BoresightMover
extends Node3D
## A door, a lift or a turning platform in a [BoresightLevel], made of the bodies under it as they stand when closed.
##
## In a match, the [BoresightClient] moves this node, and afterwards puts it back.
## It finds it by its name, so give each mover its own.

## The group in which the client looks.
const GROUP := &"boresight_movers"

## How far it slides, along the global axes.
@export_custom(PROPERTY_HINT_NONE, "suffix:m") var slide := Vector3.ZERO
## Or how far it turns about this node's origin, anticlockwise from above. A loop of 360 goes round and round.
@export_range(-360, 360, 1, "degrees") var turn := 0.0
## The global axis that it turns about.
@export_enum("x", "y", "z") var axis := "y"
## What opens it: nothing but time, a player who comes near, the use action, or the game mode.
@export_enum("loop", "near", "use", "mode") var start := "near"
## How long its way takes.
@export_range(0.1, 60, 0.1, "suffix:s") var travel_time := 1.0
## How long it stays open. With 0, one that opens by use stays open until the next use.
@export_range(0, 60, 0.1, "suffix:s") var wait_time := 2.0
## How near a player has to come.
@export_range(0.5, 20, 0.1, "suffix:m") var near_distance := 3.5
## What it deals to a player who cannot give way. With 0 it turns back in time.
@export_range(0, 1000) var crush_damage := 0


func _ready() -> void:
	add_to_group(GROUP)
