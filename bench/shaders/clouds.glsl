// Octaves of value noise that warp one another.
float hash(vec2 p) {
    vec3 q = fract(p.xyx * 0.1031);
    q += dot(q, q.yzx + 33.33);
    return fract((q.x + q.y) * q.z);
}
float noise(vec2 p) {
    vec2 i = floor(p), f = smoothstep(0.0, 1.0, fract(p));
    return mix(mix(hash(i), hash(i + vec2(1, 0)), f.x), mix(hash(i + vec2(0, 1)), hash(i + 1.0), f.x), f.y);
}
float fbm(vec2 p) {
    float sum = 0.0, size = 0.5;
    for (int i = 0; i < 5; i++, size *= 0.5, p *= mat2(1.6, 1.2, -1.2, 1.6)) sum += size * noise(p);
    return sum;
}
vec4 shade(sampler2D image, vec2 uv) { return vec4(mix(vec3(0.2, 0.4, 0.8), vec3(1.0), fbm(uv * 4.0 + fbm(uv * 3.0))), 1.0); }
