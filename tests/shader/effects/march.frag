#version 450
// Loops around samples, tables, a large array, derivatives, discard and depth: all that the generator must write.
in vec2 uv;
in vec4 color;
out vec4 result;

uniform sampler2D heights;
uniform vec4 steps[5];
uniform float limit;

const float weights[5] = float[](0.5, 0.25, 0.125, 0.0625, 0.03125);

void main() {
    float visited[80];
    vec2 at = uv;
    int turn = 0;
    while (turn < TURNS && length(at) < abs(limit) + 1.0) {
        vec4 height = textureLod(heights, at, 0.0);
        visited[turn] = height.x;
        at += steps[turn % 5].xy * weights[int(abs(height.y) * 3.0) % 5];
        ++turn;
    }
    if (color.r > 1.5) discard;
    result = texture(heights, uv * limit + 0.25) * pow(abs(color), vec4(2.2)) + fwidth(uv.x * uv.y);
    if (turn > 0) result += sin(visited[turn / 2]) * texture(heights, fract(uv));
    if (gl_FrontFacing) gl_FragDepth = result.a;
}
