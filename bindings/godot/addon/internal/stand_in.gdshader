shader_type spatial;
render_mode unshaded, cull_disabled;

uniform vec3 colour : source_color;
// A line each metre gives a bare level its depth.
uniform bool has_grid;

varying vec3 point;
varying vec3 global_point;

void vertex() {
	point = VERTEX;
	global_point = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
}

void fragment() {
	vec3 normal = normalize(cross(dFdx(global_point), dFdy(global_point)));
	float light = 0.35 + 0.65 * abs(dot(normal, normalize(vec3(0.5, 1.0, 0.25))));
	vec3 pixels_from_line = abs(fract(point + 0.37) - 0.5) / max(fwidth(point), 1e-5);
	float line = has_grid ? 1.0 - min(min(min(pixels_from_line.x, pixels_from_line.y), pixels_from_line.z), 1.0) : 0.0;
	ALBEDO = colour * light * (1.0 - 0.2 * line);
}
