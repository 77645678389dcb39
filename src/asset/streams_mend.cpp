// A normal or tangent of no length takes the direction that the triangles round its vertex suggest.
#include "asset/packing.h"
#include "asset/streams.h"
#include "asset/tangents.h"

#include <inttypes.h>

namespace vt {
namespace {

Slice<const u32> triangles_of(const Cook* cook, const Primitive& primitive) {
    return cook->model.geometry.sub(primitive.indices,
                                    primitive.topology == Topology::Triangles ? primitive.index_count : 0);
}

// Calls add(primitive's number, sums) for each primitive whose stream `member` needs mending, and then
// pack(primitive's number, vertex, sum) for each of that stream's elements that has no direction.
template <typename Sum, typename Add, typename Pack>
bool directions_mend(Cook* cook, const Geometry& geometry, u32 PrimitiveStreams::*member, Add add, Pack pack) {
    Scratch scratch;
    Sum** sums = arena_push<Sum*>(scratch, geometry.streams.count);
    if (!sums) return fail_memory(cook->error);
    // Any number of primitives may share their streams, and those past this many indices have no say.
    u64 allowance = 4 * MIB + 4 * geometry.word_count;
    for (usize i = 0; i < geometry.primitives.count; i++) {
        const u32 stream = geometry.primitives[i].*member;
        if (stream == NONE || geometry.streams[stream].findings.mended == 0 || geometry.streams[stream].generated)
            continue;
        if (!sums[stream]) sums[stream] = arena_push<Sum>(scratch, geometry.streams[stream].count);
        if (!sums[stream]) return fail_memory(cook->error);
        if (!cook_proceed(cook)) return false;
        if (cook->model.primitives[i].index_count > allowance) continue;
        allowance -= cook->model.primitives[i].index_count;
        add(i, sums[stream]);
    }
    for (usize i = 0; i < geometry.primitives.count; i++) {
        const u32 stream = geometry.primitives[i].*member;
        if (stream == NONE || !sums[stream]) continue;
        const Slice<u32> packed = stream_elements<u32>(geometry, stream);
        for (usize vertex = 0; vertex < packed.count; vertex++)
            if (packed[vertex] == NO_DIRECTION) packed[vertex] = pack(i, vertex, sums[stream][vertex]);
        sums[stream] = nullptr;
    }
    return true;
}

bool normals_mend(Cook* cook, const Geometry& geometry) {
    auto add = [&](usize i, Vec3* sums) {
        normal_sums_add(stream_elements<Vec3>(geometry, geometry.primitives[i].positions).data,
                        triangles_of(cook, cook->model.primitives[i]), sums);
    };
    auto pack = [](usize, usize, Vec3 sum) { return pack_normal(normalize(sum, {0, 0, 1})); };
    return directions_mend<Vec3>(cook, geometry, &PrimitiveStreams::normals, add, pack);
}

bool tangents_mend(Cook* cook, const Geometry& geometry) {
    auto add = [&](usize i, Vec4* sums) {
        const Primitive& primitive = cook->model.primitives[i];
        const u32 set = cook->model.materials[primitive.material].mappings[SLOT_NORMAL].set;
        if (set >= primitive.uv_sets) return;
        const Slice<Vec3> positions = stream_elements<Vec3>(geometry, geometry.primitives[i].positions);
        const Slice<Vec2> uvs = stream_elements<Vec2>(geometry, geometry.primitives[i].uvs + set);
        const Slice<const u32> indices = triangles_of(cook, primitive);
        for (usize at = 0; at < indices.count; at += 3) {
            const u32 a = indices[at], b = indices[at + 1], c = indices[at + 2];
            const Vec4 tangent = triangle_tangent(positions[a], positions[b], positions[c], uvs[a], uvs[b], uvs[c]);
            for (const u32 vertex : indices.sub(at, 3)) sums[vertex] += to_vec4(normalize(to_vec3(tangent)), tangent.w);
        }
    };
    auto pack = [&](usize i, usize vertex, Vec4 sum) {
        const Vec3 normal = unpack_normal(stream_elements<u32>(geometry, geometry.primitives[i].normals)[vertex]);
        return pack_tangent(normalize(to_vec3(sum) - normal * dot(normal, to_vec3(sum)), perpendicular(normal)), sum.w);
    };
    return directions_mend<Vec4>(cook, geometry, &PrimitiveStreams::tangents, add, pack);
}

// Bounds are always measured. Those of the file may have been rounded as text, or taken before lossy compression.
bool bounds_are_wrong(const Gltf& gltf, const Stream& stream) {
    if (stream.kind != StreamKind::Positions || stream.place.target != NONE || stream.findings.mended) return false;
    const GltfAccessor& accessor = gltf.accessors[stream.accessor];
    if (!accessor.has_bounds || accessor.normalized) return false;
    const Aabb found = stream.findings.bounds;
    const auto largest = [](Vec3 a, Vec3 b) { return max(max_component(vec_abs(a)), max_component(vec_abs(b))); };
    const f32 tolerance = 0.01f * max_component(found.max - found.min) + 1e-5f * largest(found.min, found.max) + 1e-6f;
    return largest(found.min - load_unaligned<Vec3>(accessor.min), found.max - load_unaligned<Vec3>(accessor.max)) >
           tolerance;
}

const char* mending_done(StreamKind kind) {
    switch (kind) {
    case StreamKind::Normals:
    case StreamKind::Tangents: return "directions that are zero or not finite were worked out from the triangles";
    case StreamKind::Influences: return "weights that are negative or do not sum to one were renormalised";
    default: return "numbers that are not finite were set to zero";
    }
}

} // namespace

Vec3 flat_normal(Vec3 a, Vec3 b, Vec3 c) {
    return to_vec3(normalize(cross(to_dvec3(b) - to_dvec3(a), to_dvec3(c) - to_dvec3(a)), {0, 0, 1}));
}

void normal_sums_add(const Vec3* positions, Slice<const u32> triangles, Vec3* sums) {
    for (usize at = 0; at < triangles.count; at += 3) {
        const Vec3 first = positions[triangles[at]];
        const Vec3 normal = cross(positions[triangles[at + 1]] - first, positions[triangles[at + 2]] - first);
        for (const u32 vertex : triangles.sub(at, 3)) sums[vertex] += normal;
    }
}

bool streams_mend(Cook* cook, const Geometry& geometry) {
    bool any = false;
    for (const Stream& stream : geometry.streams) {
        if (bounds_are_wrong(*cook->gltf, stream))
            cook_warn(cook, "%s: the min and max of accessor %u are not those of its values", stream_path(stream).text,
                      stream.accessor);
        if (stream.findings.mended == 0) continue;
        cook_warn(cook, "%s: %s (%" PRIu64 " of them)", stream_path(stream).text, mending_done(stream.kind),
                  stream.findings.mended);
        any = true;
    }
    return !any || (normals_mend(cook, geometry) && tangents_mend(cook, geometry));
}

} // namespace vt
