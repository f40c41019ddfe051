#version 450
// Reverses each group's values `rounds` times, adding one each time.
layout(local_size_x = 300) in;
layout(std430, binding = 0) buffer Data { uint total, values[]; };
uniform int rounds;
shared uint kept[300];

void main() {
    uint me = gl_LocalInvocationIndex, value = values[gl_GlobalInvocationID.x];
    for (int round = 0; round < rounds; ++round) {
        kept[me] = value + 1u;
        barrier();
        value = kept[299u - me];
        barrier();
    }
    if (gl_GlobalInvocationID.x < values.length()) atomicAdd(total, 1u);
    values[gl_GlobalInvocationID.x] = value;
}
