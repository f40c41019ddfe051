// Linear blend skinning. Needs `bones`, the first three rows of each matrix, and `lastBone`: no later one is set.
mat3x4 WeightedBone(float index, float weight) { return bones[int(min(max(index, 0.0), lastBone))] * weight; }

mat3x4 BlendBones(vec4 indices, vec4 weights, bool second, bool thirdAndFourth) {
    mat3x4 sum = WeightedBone(indices.x, weights.x);
    if (second) sum += WeightedBone(indices.y, weights.y);
    if (thirdAndFourth) sum += WeightedBone(indices.z, weights.z) + WeightedBone(indices.w, weights.w);
    return sum;
}
