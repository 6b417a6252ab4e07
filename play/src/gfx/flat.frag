#version 150
in vec2 at;
in vec4 paint;
uniform sampler2D atlas;
out vec4 pixel;

void main() {
    pixel = paint * texelFetch(atlas, ivec2(at), 0);
}
