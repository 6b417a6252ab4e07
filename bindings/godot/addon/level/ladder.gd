@tool
class_name BoresightLadder
extends Area3D
## A ladder in a [BoresightLevel]. It is the upright box around its shapes, and a climber faces along its -Z.
