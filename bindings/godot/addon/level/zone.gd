@tool
class_name BoresightZone
extends Area3D
## A place in a [BoresightLevel] that a game mode finds by this node's name. It is the upright box around its shapes.
