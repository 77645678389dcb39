#include "render/draws.h"

#include "base/array.h"
#include "base/map.h"

namespace vt {
namespace {

constexpr u32 MAX_INSTANCES = 1u << 28;
constexpr u32 MAX_SHADINGS = 2048; // each is compiled on its own

struct Entry {
    u64 key; // of its batch
    DrawPlan plan;
    Batch batch;
    u64 shading; // all that specialises its shaders
};

u32 vertex_bits(const Primitive& primitive) {
    return (primitive.normals != NONE ? VERTEX_NORMALS : 0) | (primitive.tangents != NONE ? VERTEX_TANGENTS : 0) |
           (primitive.colors != NONE ? VERTEX_COLORS : 0) | (primitive.uv_sets > 0 ? VERTEX_UV0 : 0) |
           (primitive.uv_sets > 1 ? VERTEX_UV1 : 0) | (primitive.topology == Topology::Lines ? VERTEX_LINES : 0) |
           (primitive.topology == Topology::Points ? VERTEX_POINTS : 0);
}

Coverage coverage_of(u32 features) {
    if ((features & FEATURE_TRANSMISSION) && !(features & FEATURE_UNLIT)) return Coverage::Glass;
    if (features & FEATURE_BLEND) return Coverage::Blended;
    return features & FEATURE_MASK ? Coverage::Masked : Coverage::Opaque;
}

u32 draw_flags(const Primitive& primitive, u32 features) {
    const Coverage coverage = coverage_of(features);
    const u32 flags =
        (features & FEATURE_DOUBLE_SIDED ? DRAW_DOUBLE_SIDED : 0) | (coverage == Coverage::Glass ? DRAW_GLASS : 0);
    if (primitive.topology != Topology::Triangles || (features & FEATURE_MASK)) return flags;
    return flags | (coverage == Coverage::Opaque ? DRAW_OPAQUE : DRAW_TRANSPARENT);
}

// What the passes without materials care about comes first, so that they can draw many batches with one command.
u64 batch_key(const Batch& batch, const Primitive& primitive, u32 features) {
    const u64 sides = (features & FEATURE_DOUBLE_SIDED) != 0;
    return u64(batch.coverage) << 48 | u64(primitive.topology) << 44 | sides << 40 | u64(batch.material) << 8 |
           batch.vertex;
}

bool is_deformed(const Primitive& primitive, const Placement& placement) {
    return (placement.first_joint != NONE && primitive.influence_count > 0) ||
           (placement.first_weight != NONE && primitive.targets.count > 0);
}

bool add_entries(Array<Entry>* entries, const DrawSource& source, u32 number, u32 index, Range placements) {
    const Pose& pose = *source.pose;
    const Model& model = *pose.model;
    const Primitive& primitive = model.primitives[index];
    const u32 material = primitive_material(model, primitive, source.variant);
    const Replacement drawn = source.replacements.count && source.replacements[material].values
                                  ? source.replacements[material]
                                  : Replacement{&source.materials[material], source.first_material + material};
    const u32 features = drawn.values->features;
    const Batch batch = {coverage_of(features), drawn.material, vertex_bits(primitive),
                         draw_flags(primitive, features)};
    const u32 end = placements.first + placements.count;
    for (u32 first = placements.first; first < end;) {
        const Placement& placement = pose.placements[first];
        const bool moves = is_deformed(primitive, placement);
        // Copies of one node move as one, so they can still share their vertices.
        auto shares_vertices = [&](const Placement& other) {
            return moves ? other.first_joint == placement.first_joint && other.first_weight == placement.first_weight
                         : !is_deformed(primitive, other);
        };
        u32 count = 1;
        while (first + count < end && count < MAX_DRAW_INSTANCES && shares_vertices(pose.placements[first + count]))
            count++;
        if (!array_push(entries,
                        {batch_key(batch, primitive, features),
                         {.primitive = index, .placements = {first, count}, .is_deformed = moves, .source = number},
                         batch,
                         u64(drawn.values->slots) << 32 | features << 8 | batch.vertex}))
            return false;
        first += count;
    }
    return true;
}

u64 largest_stream(const Primitive& primitive) {
    const u64 morphed = primitive.targets.count && primitive.colors != NONE ? 4 : 3;
    const u64 width = max<u64>(max<u64>(morphed, primitive.influence_count), 2 * u64(primitive.uv_sets));
    return sizeof(u32) * max<u64>(width * primitive.vertex_count, primitive.index_count);
}

bool shadings_are_few(Slice<const Entry> sorted, Error* error) {
    if (sorted.count <= MAX_SHADINGS) return true;
    Map<u64, bool> seen = {};
    defer { map_free(&seen); };
    for (usize i = 0; i < sorted.count; i++) {
        if (i > 0 && sorted[i].shading == sorted[i - 1].shading) continue;
        if (!map_insert(&seen, sorted[i].shading, true)) return fail_memory(error);
        if (seen.count > MAX_SHADINGS)
            return fail(error, ErrorCode::Unsupported,
                        "the scene has more than %u combinations of material features, textures and attributes",
                        MAX_SHADINGS);
    }
    return true;
}

bool collect_entries(Array<Entry>* entries, const DrawSource& source, u32 number, u32* instance_count, Error* error) {
    const Pose& pose = *source.pose;
    const Model& model = *pose.model;
    for (u32 first = 0, count = 0; first < pose.placements.count; first += count) {
        const u32 mesh = pose.placements[first].mesh;
        for (count = 1; first + count < pose.placements.count && pose.placements[first + count].mesh == mesh;) count++;
        const Range primitives = model.meshes[mesh].primitives;
        for (u32 i = primitives.first; i < primitives.first + primitives.count; i++) {
            if (model.primitives[i].index_count == 0) continue;
            if (count > MAX_INSTANCES - *instance_count)
                return fail(error, ErrorCode::Unsupported, "the scene draws more than %u primitives", MAX_INSTANCES);
            if (largest_stream(model.primitives[i]) > MAX_SHADER_ARRAY)
                return fail(error, ErrorCode::Unsupported,
                            "/meshes/%u/primitives/%u: its indices or one of its attributes take 2 GiB or more", mesh,
                            i - primitives.first);
            *instance_count += count;
            if (!add_entries(entries, source, number, i, {first, count})) return fail_memory(error);
        }
    }
    return true;
}

// The numbers are used only where they fit: see MAX_SCENE_CLUSTERS.
void number_clusters(Slice<const DrawSource> sources, DrawList* list) {
    for (DrawPlan& plan : list->draws) {
        plan.first_cluster = u32(list->cluster_count);
        plan.first_piece = u32(list->opaque.pieces + list->transparent.pieces);
        const u64 count = primitive_count(sources[plan.source].pose->model->primitives[plan.primitive]);
        const u64 clusters = div_ceil<u64>(count, CLUSTER_SIZE);
        list->cluster_count += clusters * plan.placements.count;
        const u32 flags = list->batches[plan.batch].flags;
        if (!(flags & (DRAW_OPAQUE | DRAW_TRANSPARENT))) continue;
        Workload& workload = flags & DRAW_OPAQUE ? list->opaque : list->transparent;
        workload.triangles += count * plan.placements.count;
        workload.pieces += div_ceil<u64>(clusters, PART_SIZE) * plan.placements.count;
    }
}

} // namespace

u32 primitive_count(const Primitive& primitive) { return primitive.index_count / corner_count(primitive.topology); }

bool draws_build(Arena* arena, Slice<const DrawSource> sources, DrawList* list, Error* error) {
    *list = {};
    Array<Entry> entries = {};
    defer { array_free(&entries); };
    for (u32 i = 0; i < sources.count; i++)
        if (!collect_entries(&entries, sources[i], i, &list->instance_count, error)) return false;
    sort(entries.data, entries.count, [](const Entry& a, const Entry& b) {
        if (a.key != b.key) return a.key < b.key;
        if (a.plan.source != b.plan.source) return a.plan.source < b.plan.source;
        if (a.plan.primitive != b.plan.primitive) return a.plan.primitive < b.plan.primitive;
        return a.plan.placements.first < b.plan.placements.first;
    });
    if (!shadings_are_few(entries, error)) return false;

    auto starts_batch = [&](usize i) { return i == 0 || entries[i].key != entries[i - 1].key; };
    usize batch_count = 0;
    for (usize i = 0; i < entries.count; i++) batch_count += starts_batch(i);
    list->batches = arena_push_slice<Batch>(arena, batch_count);
    list->draws = arena_push_slice<DrawPlan>(arena, entries.count);
    if (!list->batches.data || !list->draws.data) return fail_memory(error);

    u32 batch = NONE;
    for (u32 i = 0; i < entries.count; i++) {
        if (starts_batch(i)) {
            list->batches[++batch] = entries[i].batch;
            list->batches[batch].draws.first = i;
        }
        list->batches[batch].draws.count++;
        list->draws[i] = entries[i].plan;
        list->draws[i].batch = batch;
        list->has_blended |= entries[i].batch.coverage == Coverage::Blended;
        list->has_glass |= entries[i].batch.coverage == Coverage::Glass;
    }
    number_clusters(sources, list);
    return true;
}

} // namespace vt
