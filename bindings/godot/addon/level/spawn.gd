@tool
class_name BoresightSpawn
extends Marker3D
## A spawn point in a [BoresightLevel], on a floor. A player faces along its -Z.

## Whose it is.
@export_enum("any", "red", "blue", "green", "yellow") var team := "any"
