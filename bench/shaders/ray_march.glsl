// Distance fields with a normal, a soft shadow and occlusion.
float box(vec3 p, vec3 size) {
    vec3 q = abs(p) - size;
    return length(max(q, 0.0)) + min(max(q.x, max(q.y, q.z)), 0.0);
}
vec2 nearer(vec2 a, vec2 b) { return a.x < b.x ? a : b; }
vec2 map(vec3 p) {
    vec2 hit = nearer(vec2(p.y, 1.0), vec2(length(p - vec3(-1.0, 0.6, 0.0)) - 0.6, 2.0));
    return nearer(hit, vec2(box(p - vec3(0.8, 0.5, 0.0), vec3(0.4)) - 0.1, 3.0));
}
vec3 normalAt(vec3 p) {
    const vec2 e = vec2(0.001, 0.0);
    return normalize(vec3(map(p + e.xyy).x - map(p - e.xyy).x, map(p + e.yxy).x - map(p - e.yxy).x, map(p + e.yyx).x - map(p - e.yyx).x));
}
float shadow(vec3 from, vec3 toward) {
    float lit = 1.0;
    for (float t = 0.05; t < 4.0;) {
        float h = map(from + toward * t).x;
        if (h < 0.001) return 0.0;
        lit = min(lit, 8.0 * h / t);
        t += max(h, 0.05);
    }
    return lit;
}
vec4 shade(sampler2D image, vec2 uv) {
    vec3 eye = vec3(0.0, 1.2, 4.0), ray = normalize(vec3((uv - 0.5) * vec2(1.78, -1.0) - vec2(0.0, 0.15), -1.2));
    float t = 0.0;
    vec2 hit;
    for (int i = 0; i < 64; i++) {
        hit = map(eye + ray * t);
        if (hit.x < 0.001 * t || t > 20.0) break;
        t += hit.x;
    }
    vec3 c = vec3(0.6, 0.7, 0.9) - ray.y * 0.5;
    if (t < 20.0) {
        vec3 p = eye + ray * t, n = normalAt(p), sun = normalize(vec3(0.6, 0.7, 0.4));
        float open = 1.0;
        for (int i = 1; i <= 4; i++) open -= (0.1 * float(i) - map(p + n * 0.1 * float(i)).x) / float(i);
        vec3 paint = 0.5 + 0.4 * sin(hit.y * vec3(1.0, 2.0, 3.0));
        c = mix(paint * (0.2 * open + max(dot(n, sun), 0.0) * shadow(p, sun)), c, 1.0 - exp(-0.003 * t * t));
    }
    return vec4(sqrt(c), 1.0);
}
