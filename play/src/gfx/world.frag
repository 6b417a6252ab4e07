#version 150
in vec3 place;
in vec3 facing;
in vec4 paint;
uniform vec3 eye;
uniform vec3 haze;
uniform vec3 sun;
uniform vec3 sun_right;
uniform vec3 sun_up;
// The middle and the radius of what the shadow map covers.
uniform vec4 bounds;
uniform float is_level;
uniform sampler2D shadow_map;
out vec4 pixel;

float sunlight(vec3 normal) {
    float texels = float(textureSize(shadow_map, 0).x);
    // Stepping off the surface keeps it from shadowing itself.
    vec3 offset = (place - bounds.xyz) / bounds.w + normal * 4.0 / texels;
    vec2 at = (vec2(dot(offset, sun_right), dot(offset, sun_up)) * 0.5 + 0.5) * texels - 0.5;
    ivec2 corner = ivec2(clamp(at, 0.0, texels - 2.0));
    vec4 nearest = vec4(
        texelFetch(shadow_map, corner, 0).r,
        texelFetch(shadow_map, corner + ivec2(1, 0), 0).r,
        texelFetch(shadow_map, corner + ivec2(0, 1), 0).r,
        texelFetch(shadow_map, corner + ivec2(1, 1), 0).r);
    vec4 lit = step(0.5 - 0.5 * dot(offset, sun), nearest);
    vec2 rows = mix(lit.xz, lit.yw, fract(at.x));
    return mix(rows.x, rows.y, fract(at.y));
}

// A line every metre, which fades before it would shimmer.
float grid(vec3 normal) {
    vec3 size = abs(normal);
    vec2 on_face = size.y >= max(size.x, size.z) ? place.xz : size.x > size.z ? place.yz : place.xy;
    vec2 pixel_m = fwidth(on_face) + 1e-5;
    vec2 cover = clamp((0.012 - abs(fract(on_face + 0.5) - 0.5)) / pixel_m + 0.7, 0.0, 1.0);
    cover *= clamp(0.03 / pixel_m, 0.0, 1.0);
    return max(cover.x, cover.y);
}

void main() {
    pixel = paint;
    if (dot(facing, facing) == 0.0) {
        return;
    }
    vec3 to_eye = eye - place;
    vec3 normal = normalize(dot(facing, to_eye) < 0.0 ? -facing : facing);
    vec3 light = vec3(0.60, 0.64, 0.73) * (0.9 + 0.16 * normal.y + 0.1 * normal.x);
    light += vec3(0.52, 0.44, 0.31) * max(dot(normal, sun), 0.0) * sunlight(normal);
    light *= is_level > 0.5 ? 1.0 - 0.22 * grid(normal) : 0.8 + 0.5 * dot(normal, normalize(to_eye));
    pixel.rgb = mix(haze, paint.rgb * light, exp(-length(to_eye) / 400.0));
}
