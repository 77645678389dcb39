// Vertices that are equal in position, normal and UV are welded. Round each welded vertex, triangles that share an edge
// and have the same handedness form a fan, and a fan's tangent is the mean of theirs, projected on the normal's plane
// and weighted by their angles at the vertex. Fans depend on nothing beyond their vertex, so they are found in
// parallel.
#include "asset/tangents.h"

#include "asset/packing.h"
#include "base/arena.h"
#include "base/map.h"

#include <atomic>

namespace vt {
namespace {

constexpr usize GRAIN = 4096;

enum class FaceKind : u8 {
    RightHanded,
    LeftHanded,
    Unmapped,   // its UVs have no area, so it joins any fan and adds nothing
    Degenerate, // two corners coincide, so it joins none and borrows a tangent
};

struct Face {
    Vec3 tangent;
    FaceKind kind;
};

struct Work {
    const TangentMesh& mesh;
    u32* welded; // for each vertex, the first that equals it
    Face* faces;
    u32* first_corner; // for each welded vertex and one more, where its corners start in `corners`
    u32* corners;
    u32* tangents;
};

// One triangle's part of the ring round a vertex.
struct Wedge {
    u32 corner;
    u32 next_vertex; // welded
    u32 previous_vertex;
    u32 neighbours[2]; // the wedges across the two edges, or NONE
    FaceKind kind;
    bool done;
};

// Half of an edge that leaves the vertex: the far end in the high bits, then the direction, then the wedge.
constexpr u64 EDGE_ARRIVES = u64(1) << 31;

struct Ring {
    Array<Wedge> wedges;
    Array<u64> edges;
    Array<u32> fan;
};

struct VertexKey {
    Vec3 position;
    Vec3 normal;
    Vec2 uv;
};

// Adding zero turns -0 into +0, so that equal vertices have equal bytes.
VertexKey vertex_key(const TangentMesh& mesh, usize vertex) {
    return {mesh.positions[vertex] + Vec3{}, mesh.normals[vertex] + Vec3{}, mesh.uvs[vertex] + Vec2{}};
}

// A slot holds the complement of the least equal vertex seen so far, or zero. Which slot a vertex gets depends on the
// threads; the vertex that ends up in it does not.
usize weld_insert(const TangentMesh& mesh, Slice<u32> table, u32 vertex) {
    const VertexKey key = vertex_key(mesh, vertex);
    for (usize at = hash_untrusted(bytes_of(key));; at++) {
        at &= table.count - 1;
        const std::atomic_ref<u32> slot(table[at]);
        u32 held = slot.load(std::memory_order_relaxed);
        if (held == 0 && slot.compare_exchange_strong(held, ~vertex, std::memory_order_relaxed)) return at;
        const VertexKey other = vertex_key(mesh, ~held);
        if (!(key.position == other.position && key.normal == other.normal && key.uv == other.uv)) continue;
        while (held < ~vertex && !slot.compare_exchange_weak(held, ~vertex, std::memory_order_relaxed)) {
        }
        return at;
    }
}

bool weld(const Work& work, Arena* arena, Pool* pool) {
    const u32 count = work.mesh.vertex_count;
    const Slice<u32> table = arena_push_slice<u32>(arena, min(next_power_of_two(2 * u64(count)), u64(1) << 32));
    if (!table.data) return false;
    parallel_for(pool, Priority::Normal, count, GRAIN, [&](usize begin, usize end) {
        for (usize v = begin; v < end; v++) work.welded[v] = u32(weld_insert(work.mesh, table, u32(v)));
    });
    parallel_for(pool, Priority::Normal, count, 8 * GRAIN, [&](usize begin, usize end) {
        for (usize v = begin; v < end; v++) work.welded[v] = ~table[work.welded[v]];
    });
    return true;
}

Face face_make(const TangentMesh& mesh, const u32* index) {
    const Vec3 p0 = mesh.positions[index[0]], p1 = mesh.positions[index[1]], p2 = mesh.positions[index[2]];
    if (p0 == p1 || p1 == p2 || p2 == p0) return {{}, FaceKind::Degenerate};
    const Vec4 tangent = triangle_tangent(p0, p1, p2, mesh.uvs[index[0]], mesh.uvs[index[1]], mesh.uvs[index[2]]);
    const Vec3 unit = normalize(to_vec3(tangent));
    if (unit == Vec3{}) return {{}, FaceKind::Unmapped};
    return {unit, tangent.w > 0 ? FaceKind::RightHanded : FaceKind::LeftHanded};
}

// A counting sort of the corners by welded vertex, which keeps their order.
void sort_corners(const Work& work) {
    const Slice<const u32> indices = work.mesh.indices;
    for (const u32 index : indices) work.first_corner[work.welded[index]]++;
    for (usize v = 0; v < work.mesh.vertex_count; v++) work.first_corner[v + 1] += work.first_corner[v];
    for (usize corner = indices.count; corner-- > 0;)
        work.corners[--work.first_corner[work.welded[indices[corner]]]] = u32(corner);
}

// Pairs each edge that leaves the vertex with one that arrives from the same place, first with first.
void ring_link(Ring* ring) {
    const Slice<u64> edges = ring->edges;
    sort(edges.data, edges.count);
    for (usize first = 0, end = 0; first < edges.count; first = end) {
        usize arriving = first;
        for (; end < edges.count && edges[end] >> 32 == edges[first] >> 32; end++)
            arriving += !(edges[end] & EDGE_ARRIVES);
        for (usize out = first, in = arriving; out < arriving && in < end; out++, in++) {
            const u32 a = u32(edges[out]), b = u32(edges[in] - EDGE_ARRIVES);
            ring->wedges[a].neighbours[0] = b;
            ring->wedges[b].neighbours[1] = a;
        }
    }
}

bool ring_gather(const Work& work, usize vertex, Ring* ring) {
    const u32 first = work.first_corner[vertex], count = work.first_corner[vertex + 1] - first;
    if (!array_reserve(&ring->wedges, count) || !array_reserve(&ring->edges, 2 * usize(count)) ||
        !array_reserve(&ring->fan, count))
        return false;
    ring->wedges.count = count;
    ring->edges.count = 0;
    for (u32 i = 0; i < count; i++) {
        const u32 corner = work.corners[first + i], face = corner / 3, place = corner % 3;
        const u32 next = work.welded[work.mesh.indices[place == 2 ? corner - 2 : corner + 1]];
        const u32 previous = work.welded[work.mesh.indices[place == 0 ? corner + 2 : corner - 1]];
        ring->wedges[i] = {corner, next, previous, {NONE, NONE}, work.faces[face].kind, false};
        if (work.faces[face].kind == FaceKind::Degenerate) continue;
        ring->edges.data[ring->edges.count++] = u64(next) << 32 | i;
        ring->edges.data[ring->edges.count++] = u64(previous) << 32 | EDGE_ARRIVES | i;
    }
    ring_link(ring);
    return true;
}

// Walks both ways from the seed, for as long as the handedness holds.
void fan_gather(Ring* ring, u32 seed) {
    const FaceKind kind = ring->wedges[seed].kind;
    ring->wedges[seed].done = true;
    ring->fan.count = 1;
    ring->fan[0] = seed;
    for (u32 side = 0; side < 2; side++) {
        for (u32 at = ring->wedges[seed].neighbours[side]; at != NONE; at = ring->wedges[at].neighbours[side]) {
            Wedge& wedge = ring->wedges[at];
            if (wedge.done || (wedge.kind != kind && wedge.kind != FaceKind::Unmapped)) break;
            wedge.done = true;
            ring->fan.data[ring->fan.count++] = at;
        }
    }
}

Vec3 flatten(Vec3 direction, Vec3 normal) { return normalize(direction - normal * dot(normal, direction)); }

Vec3 fan_tangent(const Work& work, usize vertex, const Ring& ring) {
    const Vec3* positions = work.mesh.positions;
    const Vec3 normal = work.mesh.normals[vertex];
    if (ring.fan.count == 1) // no weight is needed, and a sliver's would be zero
        return normalize(flatten(work.faces[ring.wedges[ring.fan[0]].corner / 3].tangent, normal),
                         perpendicular(normal));
    Vec3 sum = {};
    for (const u32 member : ring.fan) {
        const Wedge& wedge = ring.wedges[member];
        const Vec3 to_next = flatten(positions[wedge.next_vertex] - positions[vertex], normal);
        const Vec3 to_previous = flatten(positions[wedge.previous_vertex] - positions[vertex], normal);
        sum += flatten(work.faces[wedge.corner / 3].tangent, normal) * acosf(clamp(dot(to_next, to_previous), -1, 1));
    }
    return normalize(sum, perpendicular(normal));
}

void ring_solve(const Work& work, usize vertex, Ring* ring) {
    u32 first_tangent = pack_tangent(perpendicular(work.mesh.normals[vertex]), 1);
    bool any = false;
    for (u32 seed = 0; seed < ring->wedges.count; seed++) {
        const Wedge& wedge = ring->wedges[seed];
        if (wedge.done || wedge.kind == FaceKind::Unmapped || wedge.kind == FaceKind::Degenerate) continue;
        fan_gather(ring, seed);
        const u32 tangent =
            pack_tangent(fan_tangent(work, vertex, *ring), wedge.kind == FaceKind::RightHanded ? 1 : -1);
        for (const u32 member : ring->fan) work.tangents[ring->wedges[member].corner] = tangent;
        if (!any) first_tangent = tangent;
        any = true;
    }
    for (const Wedge& wedge : ring->wedges)
        if (!wedge.done) work.tangents[wedge.corner] = first_tangent;
}

bool solve_vertices(const Work& work, usize begin, usize end) {
    Ring ring = {};
    defer {
        array_free(&ring.wedges);
        array_free(&ring.edges);
        array_free(&ring.fan);
    };
    for (usize vertex = begin; vertex < end; vertex++) {
        if (work.welded[vertex] != vertex) continue;
        if (!ring_gather(work, vertex, &ring)) return false;
        ring_solve(work, vertex, &ring);
    }
    return true;
}

} // namespace

Vec4 triangle_tangent(Vec3 p0, Vec3 p1, Vec3 p2, Vec2 uv0, Vec2 uv1, Vec2 uv2) {
    const Vec2 a = uv1 - uv0, b = uv2 - uv0;
    const f32 area = a.x * b.y - a.y * b.x;
    if (!(fabsf(area) > FLT_MIN)) return {};
    const Vec3 along_u = (p1 - p0) * b.y - (p2 - p0) * a.y;
    // A normal map's +Y points up the image while v runs down it, so a clockwise mapping is the right-handed one.
    return area < 0 ? to_vec4(-along_u, 1) : to_vec4(along_u, -1);
}

bool tangents_generate(const TangentMesh& mesh, u32* corner_tangents, Pool* pool) {
    if (mesh.indices.count >= EDGE_ARRIVES) return false;
    Arena arena = {};
    defer { arena_release(&arena); };
    const usize face_count = mesh.indices.count / 3;
    const Work work = {mesh,
                       arena_push_uninit<u32>(&arena, mesh.vertex_count),
                       arena_push_uninit<Face>(&arena, face_count),
                       arena_push<u32>(&arena, usize(mesh.vertex_count) + 1),
                       arena_push_uninit<u32>(&arena, mesh.indices.count),
                       corner_tangents};
    if (!work.welded || !work.faces || !work.first_corner || !work.corners || !weld(work, &arena, pool)) return false;
    parallel_for(pool, Priority::Normal, face_count, GRAIN, [&](usize begin, usize end) {
        for (usize face = begin; face < end; face++) work.faces[face] = face_make(mesh, &mesh.indices[3 * face]);
    });
    sort_corners(work);
    std::atomic<bool> enough_memory = true;
    parallel_for(pool, Priority::Normal, mesh.vertex_count, GRAIN, [&](usize begin, usize end) {
        if (!solve_vertices(work, begin, end)) enough_memory = false;
    });
    return enough_memory;
}

bool vertices_split(Slice<u32> indices, const u32* corner_values, Array<u32>* values, Array<u32>* originals) {
    Scratch scratch;
    bool* taken = arena_push<bool>(scratch, values->count);
    if (!taken) return false;
    Map<u64, u32> copies = {}; // by vertex and value
    defer { map_free(&copies); };
    for (usize corner = 0; corner < indices.count; corner++) {
        const u32 vertex = indices[corner], value = corner_values[corner];
        if (!taken[vertex]) (*values)[vertex] = value;
        taken[vertex] = true;
        if ((*values)[vertex] == value) continue;
        bool inserted = false;
        u32* copy = map_find_or_insert(&copies, u64(vertex) << 32 | value, &inserted);
        if (!copy) return false;
        if (inserted) {
            *copy = u32(values->count);
            if (values->count == NONE || !array_push(values, value) || !array_push(originals, vertex)) return false;
        }
        indices[corner] = *copy;
    }
    return true;
}

} // namespace vt
