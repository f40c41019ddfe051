// Structures, an array of them, out parameters and a switch.
struct Ray { vec3 from, toward; };
struct Ball { vec3 centre; float radius; int kind; };
const Ball balls[4] = Ball[](Ball(vec3(0, -100.5, -2), 100.0, 0), Ball(vec3(0, 0, -2), 0.5, 1), Ball(vec3(1.1, 0, -2), 0.5, 2), Ball(vec3(-1.1, 0, -2), 0.5, 1));
bool trace(Ray ray, out float nearest, out Ball found) {
    nearest = 1e9;
    found = balls[0];
    for (int i = 0; i < 4; i++) {
        vec3 o = ray.from - balls[i].centre;
        float b = dot(o, ray.toward), d = b * b - dot(o, o) + balls[i].radius * balls[i].radius;
        if (d < 0.0) continue;
        float t = -b - sqrt(d);
        if (t > 0.01 && t < nearest) nearest = t, found = balls[i];
    }
    return nearest < 1e9;
}
vec4 shade(sampler2D image, vec2 uv) {
    Ray ray = Ray(vec3(0.0), normalize(vec3((uv - 0.5) * vec2(1.78, -1.0), -0.9)));
    vec3 kept = vec3(1.0);
    for (int bounce = 0; bounce < 4; bounce++) {
        float t;
        Ball ball;
        if (!trace(ray, t, ball)) break;
        vec3 p = ray.from + ray.toward * t;
        switch (ball.kind) {
            case 0: kept *= textureLod(image, fract(p.xz * 0.1), 0.0).rgb; break;
            case 1: kept *= vec3(0.9, 0.6, 0.3); break;
            default: kept *= 0.9;
        }
        ray = Ray(p, reflect(ray.toward, (p - ball.centre) / ball.radius));
    }
    return vec4(kept * mix(vec3(1.0), vec3(0.5, 0.7, 1.0), ray.toward.y * 0.5 + 0.5), 1.0);
}
