// Tangents that agree with MikkTSpace (Mikkelsen, "Simulation of Wrinkled Surfaces Revisited", 2008), which glTF names
// and which normal maps are baked against.
#pragma once

#include "base/array.h"
#include "base/math.h"
#include "jobs/pool.h"

namespace vt {

// A list of triangles. All values are finite, the normals are units, and the indices are below vertex_count.
struct TangentMesh {
    u32 vertex_count;
    const Vec3* positions;
    const Vec3* normals;
    const Vec2* uvs; // glTF's, with v running down
    Slice<const u32> indices;
};

// Gives one pack_tangent for each index. False when memory runs out.
[[nodiscard]] bool tangents_generate(const TangentMesh& mesh, u32* corner_tangents, Pool* pool);

// Turns one value for each corner into one for each vertex. A vertex whose corners differ is split: it keeps the first
// value, and the others go to new vertices at the end. `values` starts with an element for each vertex; `originals`
// gains, for each new vertex, the one that it copies; `indices` is rewritten. False when memory runs out.
[[nodiscard]] bool vertices_split(Slice<u32> indices, const u32* corner_values, Array<u32>* values,
                                  Array<u32>* originals);

// The way that u grows across a triangle, not normalised, and glTF's handedness in w. Zero when the UVs have no area.
Vec4 triangle_tangent(Vec3 p0, Vec3 p1, Vec3 p2, Vec2 uv0, Vec2 uv1, Vec2 uv2);

} // namespace vt
