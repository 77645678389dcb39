#version 460
// Morphs and skins every moving vertex, once for all the passes of a frame. push.count is the number of workgroups.
#include "lists.glsl"
#include "packing.glsl"

DECLARE_BUFFER(Deformations, Deformation, 8);
DECLARE_BUFFER(Targets, MorphStreams, 8);

Transform blend_joints(Deformation job, uint vertex) {
    Transform sum = Transform(vec4(0), vec4(0), vec4(0));
    for (uint i = 0; i < job.influence_count; i++) {
        uint influence = Words(job.influences).at[vertex * job.influence_count + i];
        float weight = float(influence >> 16) / 65535.0;
        if (weight == 0.0) break;
        Transform joint = Transforms(job.joints).at[influence & 0xffffu];
        sum = Transform(sum.x + weight * joint.x, sum.y + weight * joint.y, sum.z + weight * joint.z);
    }
    return sum;
}

void morph_uvs(Deformation job, uint vertex) {
    for (uint set = 0; set < job.uv_sets; set++) {
        uint index = set * job.vertex_count + vertex;
        vec2 uv = Vec2s(job.uvs).at[index];
        for (uint t = 0; t < job.target_count; t++) {
            Address moves = Targets(job.targets).at[t].uvs;
            if (moves != 0) uv += Floats(job.weights).at[t] * Vec2s(moves).at[index];
        }
        Vec2s(job.out_uvs).at[index] = uv;
    }
}

void main() {
    if (list_group() >= push.count) return;
    Deformation job = Deformations(frame.deformations).at[Words(frame.deformation_of_group).at[list_group()]];
    uint vertex = list_index() - job.first_group * GROUP;
    if (vertex >= job.vertex_count) return;

    vec3 position = Vec3s(job.positions).at[vertex];
    vec3 normal = vec3(0, 0, 1);
    vec4 tangent = vec4(1, 0, 0, 1);
    vec4 color = vec4(1);
    if (job.out_normals != 0) normal = unpack_normal(Words(job.normals).at[vertex]);
    if (job.out_tangents != 0) tangent = unpack_tangent(Words(job.tangents).at[vertex]);
    if (job.out_colors != 0) color = unpack_color(WordPairs(job.colors).at[vertex]);

    for (uint t = 0; t < job.target_count; t++) {
        float weight = Floats(job.weights).at[t];
        if (weight == 0.0) continue;
        MorphStreams target = Targets(job.targets).at[t];
        if (target.positions != 0) position += weight * Vec3s(target.positions).at[vertex];
        if (target.normals != 0) normal += weight * Vec3s(target.normals).at[vertex];
        if (target.tangents != 0) tangent.xyz += weight * Vec3s(target.tangents).at[vertex];
        if (target.colors != 0) color += weight * Vec4s(target.colors).at[vertex];
    }
    if (job.out_uvs != 0) morph_uvs(job, vertex);

    if (job.influence_count != 0) {
        Transform skin = blend_joints(job, vertex);
        Orientation turn = orientation_of(skin);
        position = transform_point(skin, position);
        normal = normal * turn.normal_rows;
        tangent.xyz = tangent.xyz * turn.rows;
    }

    Vec3s(job.out_positions).at[vertex] = position;
    if (job.out_normals != 0) Words(job.out_normals).at[vertex] = pack_normal(normalize_or(normal, vec3(0, 0, 1)));
    if (job.out_tangents != 0)
        Words(job.out_tangents).at[vertex] = pack_tangent(vec4(normalize_or(tangent.xyz, vec3(1, 0, 0)), tangent.w));
    if (job.out_colors != 0) WordPairs(job.out_colors).at[vertex] = pack_color(color);
}
