// Primitives compressed with KHR_draco_mesh_compression. Separate meshes may be used on separate threads.
#pragma once

#include "base/error.h"

namespace vt {

struct DracoGeometry;

// The counts are the stream's own. Some exporters write others in the accessors.
struct DracoMesh {
    u32 vertex_count;
    u32 index_count; // of a triangle list; 0 for a point cloud
    DracoGeometry* geometry;
};

// An attribute, and the form in which its accessor wants it.
struct DracoAttribute {
    u32 id;             // the number in the extension's `attributes`
    u32 component_type; // glTF's: 5120 to 5123, 5125 or 5126
    u32 components;     // 1 to 4; those that the stream lacks are zero
    bool normalized;    // matters only where floats become integers, or integers floats
};

// Without the library, draco_decode fails with ErrorCode::Unsupported.
bool draco_supported();

// What a stream says it holds. Seams may add vertices, up to three for each triangle.
struct DracoClaim {
    u32 vertices;
    u32 triangles;
};

// Reads only the start of the stream.
[[nodiscard]] bool draco_probe(Bytes source, DracoClaim* claim, Error* error);
// A stream that would take the library more than about `max_bytes` is refused before they are allocated.
[[nodiscard]] bool draco_decode(Bytes source, DracoMesh* mesh, Error* error, u64 max_bytes = UINT64_MAX);
// Writes index_count indices, each below vertex_count.
void draco_read_indices(const DracoMesh& mesh, u32* indices);
// Writes vertex_count tightly packed elements at the start of `destination`, and fails if they do not fit.
[[nodiscard]] bool draco_read_attribute(const DracoMesh& mesh, const DracoAttribute& attribute, Slice<u8> destination,
                                        Error* error);
// Also accepts a zeroed mesh, which is what a failed draco_decode leaves.
void draco_free(DracoMesh* mesh);

} // namespace vt
