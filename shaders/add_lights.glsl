// Sums the lights. Needs `lighting`.
void AddLight(Light light, vec3 normal, vec3 toEye, inout vec3 diffuse, inout vec3 specular) {
    float facing = dot(normal, light.toLight);
    diffuse += max(facing, 0.0) * light.diffuse;
    if (SPECULAR) {
        float highlight = Power(dot(normal, normalize(toEye + light.toLight)), lighting.specularPower);
        specular += step(0.0, facing) * highlight * light.specular;
    }
}

// Both directions are unit vectors in world space.
void AddLights(vec3 normal, vec3 toEye, inout vec3 diffuse, inout vec3 specular) {
    if (LIGHT_COUNT > 0u) AddLight(lighting.lights[0], normal, toEye, diffuse, specular);
    if (LIGHT_COUNT > 1u) AddLight(lighting.lights[1], normal, toEye, diffuse, specular);
    if (LIGHT_COUNT > 2u) AddLight(lighting.lights[2], normal, toEye, diffuse, specular);
}
