@tool
class_name BoresightMarker
extends Marker3D
## A point in a [BoresightLevel] that a game mode finds by this node's name, such as [code]flag_red[/code].
