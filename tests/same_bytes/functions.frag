#version 450
// The functions that C libraries disagree on, and the values that processors do.
in vec2 uv;
in vec4 color;
out vec4 result;

uniform sampler2D picture;

void main() {
    vec2 p = (uv - 0.5) * 9.0;
    vec4 smoothOnes = vec4(sin(p.x * 3.0) * cos(p.y), exp(p.x) + log(abs(p.y) + 0.1), atan(p.y, p.x),
                           pow(abs(p.x), color.r * 3.0) * inversesqrt(dot(p, p) + 0.5));
    float notANumber = sqrt(p.x), huge = exp(p.y * 30.0);
    vec4 oddOnes = vec4(min(notANumber, 0.25), max(0.5, notANumber), int(huge) & 255, uint(p.x * huge) % 7u);
    // The scale brings the last bits into view.
    result = fract(smoothOnes * 4099.0 + oddOnes * 0.37 + texture(picture, p * p) + dFdx(p.x * p.y));
    if (p.y > 4.0) result.g = notANumber;
}
