#version 150
in vec3 position;
in vec3 normal;
in vec4 colour;
uniform vec3 eye;
uniform vec3 right;
uniform vec3 up;
uniform vec3 ahead;
out vec3 place;
out vec3 facing;
out vec4 paint;

const float NEAR_M = 0.08;

void main() {
    vec3 offset = position - eye;
    float depth = dot(offset, ahead);
    // The far plane is at infinity.
    gl_Position = vec4(dot(offset, right), dot(offset, up), depth - 2.0 * NEAR_M, depth);
    place = position;
    facing = normal;
    paint = colour / 255.0;
}
