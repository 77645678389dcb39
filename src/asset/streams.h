// The work of cooking geometry. cook_meshes.cpp plans streams, once each however many primitives share them;
// tangent_sets.cpp generates what is missing; streams.cpp fills Model::geometry; streams_mend.cpp and pivots.cpp go
// over it again where they must; clusters.cpp orders the triangles and adds their bounds.
#pragma once

#include "asset/cook.h"

namespace vt {

// Stands for a direction of no length until it is mended. pack_normal never gives it.
constexpr u32 NO_DIRECTION = 0x80008000;

enum class StreamKind : u32 {
    Indices,
    Positions, // or their displacements
    Normals,
    Tangents,
    Colors,
    Floats, // UVs and other displacements
    Influences,
    FlatNormalChanges, // what a morph target does to generated flat normals
};

// A part of the document, for messages. A stream has that of the first primitive to use it.
struct Place {
    u32 mesh;
    u32 primitive;
    u32 target; // NONE outside morph targets
    GltfSemantic semantic;
    u32 set;
};

// What filling a stream, or a piece of one, has found.
struct Findings {
    Aabb bounds; // of positions
    u32 highest; // index or joint
    u64 mended;
};

struct Stream {
    StreamKind kind;
    u32 accessor;     // NONE gives zeros, or for indices the numbers from 0 up
    u32 width;        // words for each element
    u32 count;        // elements before any vertex is split; for indices, those of the list that they become
    u32 tangent_set;  // NONE unless the primitive's tangents are generated
    GltfMode mode;    // of indices
    u32 source_count; // of indices, before they become a list
    Slice<const GltfAttribute> attributes; // of influences: the sets of joints, then as many of weights
    u32 base;                              // of FlatNormalChanges: the streams of the positions and their displacements
    u32 displacements;
    Place place;

    const u32* generated; // when set, the finished elements
    u32 offset;
    Findings findings;
};

// Vertices that need tangents, with all the triangles that use them.
struct TangentSet {
    u32 positions; // accessors; without normals the triangles are flat
    u32 normals;
    u32 uvs;
    u32 vertex_count;
    Array<u32> index_streams;

    Array<u32> indices;   // of those streams, one after another
    Array<u32> originals; // for each added vertex, the one that it copies
    Array<u32> packed_normals;
    Array<u32> packed_tangents;
    u64 mended_normals;
};

struct PrimitiveStreams {
    u32 indices, positions, normals, tangents, colors, uvs, influences; // stream numbers, or NONE
    Place place;
};

// Positions and a list of triangles that some primitive puts together.
struct Surface {
    u32 positions; // stream numbers
    u32 indices;
    u32 clusters; // the offset of its bounds
};

struct Geometry {
    Array<Stream> streams;
    Array<TangentSet> tangent_sets;
    Slice<PrimitiveStreams> primitives; // one for each of the model's
    Array<Surface> surfaces;
    Range loose_table; // words of cluster bounds for the primitives that are too many to measure
    u64 word_count;    // of all that has a place so far
    Slice<u32> words;
};

// With the vertices that its tangent set adds.
inline u64 stream_length(const Geometry& geometry, const Stream& stream) {
    const bool grows = stream.tangent_set != NONE && stream.kind != StreamKind::Indices;
    return stream.count + (grows ? geometry.tangent_sets[stream.tangent_set].originals.count : 0);
}

template <typename T>
Slice<T> stream_elements(const Geometry& geometry, u32 number) {
    const Stream& stream = geometry.streams[number];
    return {reinterpret_cast<T*>(geometry.words.data + stream.offset), stream_length(geometry, stream)};
}

struct PathText {
    char text[96];
};
// Of an attribute, as in "/meshes/3/primitives/0/attributes/NORMAL".
PathText stream_path(const Stream& stream);

// How many indices a list needs for what `count` vertices draw in that mode.
u64 list_length(GltfMode mode, u32 count);
// A whole stream of indices, as a list.
[[nodiscard]] bool indices_read(const Gltf& gltf, const Stream& stream, u32* out, Error* error);
[[nodiscard]] bool indices_check(const Stream& stream, const Place& user, u32 highest, u32 vertex_count, Error* error);

// Adds each triangle's normal, weighted by its area, to the sums of its three vertices.
void normal_sums_add(const Vec3* positions, Slice<const u32> triangles, Vec3* sums);
Vec3 flat_normal(Vec3 a, Vec3 b, Vec3 c);

[[nodiscard]] bool tangent_sets_generate(Cook* cook, Geometry* geometry);
void tangent_set_free(TangentSet* set);
[[nodiscard]] bool streams_place(Cook* cook, Geometry* geometry);
// After the streams. Sets Primitive::clusters.
[[nodiscard]] bool clusters_place(Cook* cook, Geometry* geometry, Slice<Primitive> primitives);
// Makes Model::geometry and fills the streams.
[[nodiscard]] bool streams_fill(Cook* cook, Geometry* geometry);
// Once the indices have been checked and Model::primitives is whole: gives directions to normals and tangents that have
// none, and warns of all that was mended.
[[nodiscard]] bool streams_mend(Cook* cook, const Geometry& geometry);
[[nodiscard]] bool pivots_choose(Cook* cook, const Geometry& geometry, Slice<Mesh> meshes, Slice<Primitive> primitives);
// Once positions are final and indices have been checked.
[[nodiscard]] bool clusters_order(Cook* cook, const Geometry& geometry);
// Once positions and indices are final.
[[nodiscard]] bool clusters_fill(Cook* cook, const Geometry& geometry);

} // namespace vt
