#version 150
in vec2 position;
in vec2 texel;
in vec4 colour;
uniform vec2 window;
out vec2 at;
out vec4 paint;

void main() {
    gl_Position = vec4((position / window * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
    at = texel;
    paint = colour / 255.0;
}
