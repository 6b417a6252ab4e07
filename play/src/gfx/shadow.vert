#version 150
in vec3 position;
uniform vec3 sun;
uniform vec3 sun_right;
uniform vec3 sun_up;
uniform vec4 bounds;

void main() {
    vec3 offset = (position - bounds.xyz) / bounds.w;
    gl_Position = vec4(dot(offset, sun_right), dot(offset, sun_up), -dot(offset, sun), 1.0);
}
