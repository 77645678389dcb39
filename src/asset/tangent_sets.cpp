// Generates tangents, and the flat normals that they may need. This can add vertices, so it comes before the streams
// are given their places.
#include "asset/model_check.h"
#include "asset/packing.h"
#include "asset/streams.h"
#include "asset/tangents.h"
#include "formats/gltf_accessor.h"

namespace vt {
namespace {

struct Vertices {
    Array<Vec3> positions;
    Array<Vec3> normals;
    Array<Vec2> uvs;
};

template <typename T>
bool attribute_read(const Gltf& gltf, u32 accessor, u32 count, Array<T>* values, Error* error) {
    if (!array_extend(values, count)) return fail_memory(error);
    return gltf_read_f32(gltf, accessor, 0, count, reinterpret_cast<f32*>(values->data), error);
}

template <typename T>
void finite_make(const Array<T>& values) {
    floats_mend({reinterpret_cast<f32*>(values.data), values.count * (sizeof(T) / sizeof(f32))});
}

bool triangles_read(const Gltf& gltf, const Geometry& geometry, TangentSet* set, Error* error) {
    for (const u32 number : set->index_streams) {
        const Stream& stream = geometry.streams[number];
        u32* indices = array_extend(&set->indices, stream.count);
        if (!indices) return fail_memory(error);
        if (!indices_read(gltf, stream, indices, error) ||
            !indices_check(stream, stream.place, words_highest({indices, stream.count}), set->vertex_count, error))
            return false;
    }
    return true;
}

// Gives every corner a vertex of its own, with its triangle's normal.
bool unweld(TangentSet* set, Vertices* v) {
    if (!array_resize(&v->normals, set->vertex_count)) return false;
    for (usize at = 0; at < set->indices.count; at += 3) {
        const Slice<u32> corners = {set->indices.data + at, 3};
        const Vec3 normal = flat_normal(v->positions[corners[0]], v->positions[corners[1]], v->positions[corners[2]]);
        for (u32& vertex : corners) {
            if (v->normals[vertex] == Vec3{}) {
                v->normals[vertex] = normal;
                continue;
            }
            if (!array_push(&v->positions, v->positions[vertex]) || !array_push(&v->uvs, v->uvs[vertex]) ||
                !array_push(&v->normals, normal) || !array_push(&set->originals, vertex))
                return false;
            vertex = u32(v->positions.count - 1);
        }
    }
    for (Vec3& normal : v->normals)
        if (normal == Vec3{}) normal = {0, 0, 1}; // no triangle uses it
    return true;
}

bool normals_make_unit(TangentSet* set, const Vertices& v) {
    for (Vec3& normal : v.normals) {
        normal = normalize(normal);
        set->mended_normals += normal == Vec3{};
    }
    if (set->mended_normals == 0) return true;
    Scratch scratch;
    Vec3* sums = arena_push<Vec3>(scratch, v.normals.count);
    if (!sums) return false;
    normal_sums_add(v.positions.data, set->indices, sums);
    for (usize i = 0; i < v.normals.count; i++)
        if (v.normals[i] == Vec3{}) v.normals[i] = normalize(sums[i], {0, 0, 1});
    return true;
}

bool frames_make(TangentSet* set, Vertices* v, Pool* pool) {
    Array<u32> corner_tangents = {};
    defer { array_free(&corner_tangents); };
    if (!(set->normals == NONE ? unweld(set, v) : normals_make_unit(set, *v))) return false;
    const TangentMesh mesh = {u32(v->positions.count), v->positions.data, v->normals.data, v->uvs.data, set->indices};
    if (!array_extend(&corner_tangents, set->indices.count) || !tangents_generate(mesh, corner_tangents.data, pool) ||
        !array_resize(&set->packed_tangents, mesh.vertex_count) ||
        !vertices_split(set->indices, corner_tangents.data, &set->packed_tangents, &set->originals) ||
        !array_extend(&set->packed_normals, set->packed_tangents.count))
        return false;
    for (usize i = 0; i < set->packed_normals.count; i++)
        set->packed_normals[i] =
            pack_normal(v->normals[i < mesh.vertex_count ? i : set->originals[i - set->vertex_count]]);
    return true;
}

bool set_generate(const Cook* cook, const Geometry& geometry, TangentSet* set, Error* error) {
    const Gltf& gltf = *cook->gltf;
    Vertices v = {};
    defer {
        array_free(&v.positions);
        array_free(&v.normals);
        array_free(&v.uvs);
    };
    if (!triangles_read(gltf, geometry, set, error) ||
        !attribute_read(gltf, set->positions, set->vertex_count, &v.positions, error) ||
        !attribute_read(gltf, set->uvs, set->vertex_count, &v.uvs, error) ||
        (set->normals != NONE && !attribute_read(gltf, set->normals, set->vertex_count, &v.normals, error)))
        return false;
    finite_make(v.positions);
    finite_make(v.uvs);
    return frames_make(set, &v, cook->options.pool) || fail_memory(error);
}

} // namespace

bool tangent_sets_generate(Cook* cook, Geometry* geometry) {
    const Slice<TangentSet> sets = geometry->tangent_sets;
    if (!cook_each(cook, sets.count, 1,
                   [&](usize i, Error* error) { return set_generate(cook, *geometry, &sets[i], error); }))
        return false;
    for (const TangentSet& set : sets) {
        const u32* next = set.indices.data;
        for (const u32 number : set.index_streams) {
            geometry->streams[number].generated = next;
            next += geometry->streams[number].count;
        }
    }
    for (Stream& stream : geometry->streams) {
        if (stream.tangent_set == NONE) continue;
        const TangentSet& set = sets[stream.tangent_set];
        if (stream.kind == StreamKind::Tangents) stream.generated = set.packed_tangents.data;
        if (stream.kind != StreamKind::Normals) continue;
        stream.generated = set.packed_normals.data;
        stream.findings.mended = set.mended_normals;
    }
    return true;
}

void tangent_set_free(TangentSet* set) {
    array_free(&set->index_streams);
    array_free(&set->indices);
    array_free(&set->originals);
    array_free(&set->packed_normals);
    array_free(&set->packed_tangents);
}

} // namespace vt
