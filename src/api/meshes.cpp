// Models made in code.
#include "api/context.h"
#include "formats/glb_write.h"

#include <vitrine/mesh.h>

namespace vt {
namespace {

constexpr ErrorCode WRONG = ErrorCode::InvalidArgument;

bool check_values(const GlbMesh& mesh, Error* error) {
    for (const GlbAttribute& attribute : mesh.attributes) {
        for (usize i = 0; attribute.values && i < usize(mesh.vertex_count) * attribute.width; i++) {
            if (!isfinite(attribute.values[i]))
                return fail(error, WRONG, "the %s of vertex %zu is not finite", attribute.name, i / attribute.width);
        }
    }
    for (usize i = 0; i < mesh.indices.count; i++) {
        if (mesh.indices[i] >= mesh.vertex_count)
            return fail(error, WRONG, "index %zu is %u, and there are %u vertices", i, mesh.indices[i],
                        mesh.vertex_count);
    }
    return true;
}

bool read_mesh(const vt_mesh_desc& desc, GlbMesh* mesh, Error* error) {
    constexpr struct { u32 mode, corners; } TOPOLOGIES[] = {{4, 3}, {1, 2}, {0, 1}};
    const u32 topology = load_unaligned<u32>(&desc.topology); // C may put any value in an enum
    if (!require(topology < count_of(TOPOLOGIES), "the topology is unknown", error) ||
        !require(desc.positions && desc.vertex_count, "there are no positions", error) ||
        !require(!desc.indices == !desc.index_count, "indices need both their array and their number", error) ||
        !require(desc.normals || !desc.tangents, "tangents need normals", error))
        return false;
    const u32 count = desc.indices ? desc.index_count : desc.vertex_count;
    if (count % TOPOLOGIES[topology].corners != 0)
        return fail(error, WRONG, "%u corners are not a multiple of %u", count, TOPOLOGIES[topology].corners);
    *mesh = {desc.name,
             TOPOLOGIES[topology].mode,
             desc.vertex_count,
             {{"POSITION", 3, desc.positions},
              {"NORMAL", 3, desc.normals},
              {"TEXCOORD_0", 2, desc.uvs},
              {"COLOR_0", 4, desc.colors},
              {"TANGENT", 4, desc.tangents}},
             {desc.indices, desc.index_count}};
    return check_values(*mesh, error);
}

bool write_meshes(const vt_mesh_desc* given, u32 count, Array<u8>* file, Error* error) {
    if (!require(given && count && given->struct_size >= sizeof(u32),
                 "there are no meshes, or the first has no struct_size", error))
        return false;
    Scratch scratch;
    const Slice<GlbMesh> meshes = arena_push_slice<GlbMesh>(scratch, count);
    if (!meshes.data) return fail_memory(error);
    for (usize i = 0; i < count; i++) {
        vt_mesh_desc desc = {};
        memcpy(&desc, reinterpret_cast<const u8*>(given) + i * given->struct_size,
               min<usize>(given->struct_size, sizeof desc));
        if (!read_mesh(desc, &meshes[i], error)) return error_prefix(error, "mesh %zu: ", i);
    }
    return glb_write(meshes, file, error);
}

} // namespace
} // namespace vt

using namespace vt;

vt_result vt_model_create(vt_context* context, const vt_mesh_desc* meshes, uint32_t count, vt_model* model,
                          vt_error* out) {
    Array<u8> file = {};
    defer { array_free(&file); };
    const vt_result written =
        guarded(context, out, [&](Error* error) { return write_meshes(meshes, count, &file, error); });
    const vt_model_desc desc = {.struct_size = sizeof desc, .data = file.data, .size = file.count};
    return written == VT_OK ? vt_model_load(context, &desc, model, out) : written;
}
