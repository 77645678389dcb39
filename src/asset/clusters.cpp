// Orders the triangles of each primitive into clusters, and gives it a table of their bounds: one for all that share
// positions and indices.
#include "asset/cluster_bounds.h"
#include "asset/streams.h"
#include "asset/triangle_order.h"
#include "base/map.h"

namespace vt {
namespace {

// A small file can pair each of many index lists with each of many sets of positions. Triangles are measured only up to
// a number that follows the size of the streams, and the remaining primitives share one table that holds them all.
constexpr u64 MEASURED_PER_WORD = 2;
constexpr u64 MEASURED_ANYWAY = 4 * MIB;

void loose_table_fill(const Geometry& geometry, Slice<const Primitive> primitives) {
    Aabb box = AABB_EMPTY;
    for (const Primitive& primitive : primitives)
        if (primitive.clusters == geometry.loose_table.first) box = aabb_union(box, primitive.bounds);
    for (u32 at = 0; at < geometry.loose_table.count; at += CLUSTER_BOUNDS_WORDS)
        store_unaligned(&geometry.words[geometry.loose_table.first + at], cluster_bounds_of_box(box));
}

void part_fill(const Geometry& geometry, const Surface& surface, usize part) {
    constexpr usize STEP = 3 * usize(PART_TRIANGLES);
    const Slice<const u32> indices = stream_elements<u32>(geometry, surface.indices);
    ClusterBounds* table = reinterpret_cast<ClusterBounds*>(&geometry.words[surface.clusters]);
    table[cluster_count(u32(indices.count)) + part] =
        part_bounds(stream_elements<Vec3>(geometry, surface.positions).data,
                    indices.sub(part * STEP, min(STEP, indices.count - part * STEP)), table + part * PART_SIZE);
}

// What shows through a surface depends on the order in which its triangles are drawn.
bool order_shows(const Model& model, const Primitive& primitive) {
    u32 features = model.materials[primitive.material].features;
    for (const VariantMaterial& variant : model_range(model.variant_materials, primitive.variants))
        features |= model.materials[variant.material].features;
    return features & (FEATURE_BLEND | FEATURE_TRANSMISSION);
}

} // namespace

bool clusters_place(Cook* cook, Geometry* geometry, Slice<Primitive> primitives) {
    Map<u64, u32> tables = {};
    defer { map_free(&tables); };
    u64 allowance = MEASURED_ANYWAY + MEASURED_PER_WORD * geometry->word_count;
    // A word is left after the streams, which a load of the last position takes in.
    u64 end = align_up(geometry->word_count + 1, 4);
    auto each_triangle_list = [&](auto visit) {
        for (usize i = 0; i < primitives.count; i++) {
            const u32 count = geometry->streams[geometry->primitives[i].indices].count;
            if (primitives[i].topology == Topology::Triangles && count > 0 &&
                !visit(primitives[i], geometry->primitives[i], count))
                return false;
        }
        return true;
    };
    u32 loose_words = 0;
    for (Primitive& primitive : primitives) primitive.clusters = NONE;
    if (!each_triangle_list([&](Primitive& primitive, const PrimitiveStreams& streams, u32 index_count) {
            bool inserted = false;
            u32* table = map_find_or_insert(&tables, u64(streams.positions) << 32 | streams.indices, &inserted);
            if (!table) return false;
            if (inserted && index_count / 3 > allowance) {
                *table = NONE;
                loose_words = max(loose_words, cluster_table_words(index_count));
            } else if (inserted) {
                *table = u32(end);
                end += cluster_table_words(index_count);
                allowance -= index_count / 3;
                if (!array_push(&geometry->surfaces, {streams.positions, streams.indices, *table})) return false;
            }
            primitive.clusters = *table;
            return true;
        }))
        return fail_memory(cook->error);
    geometry->loose_table = {u32(end), loose_words};
    each_triangle_list([&](Primitive& primitive, const PrimitiveStreams&, u32) {
        if (primitive.clusters == NONE) primitive.clusters = geometry->loose_table.first;
        return true;
    });
    if (tables.count) geometry->word_count = end + loose_words;
    return cook_count_fits(cook, geometry->word_count, "words of geometry");
}

bool clusters_order(Cook* cook, const Geometry& geometry) {
    if (cook->options.keep_triangle_order) return true;
    const TraceSpan span(pool_trace(cook->options.pool), "order triangles");
    bool* settled = arena_push<bool>(&cook->arena, geometry.streams.count);
    Slice<Surface> chosen = {arena_push<Surface>(&cook->arena, geometry.surfaces.count), 0};
    if (!settled || !chosen.data) return fail_memory(cook->error);
    for (usize i = 0; i < geometry.primitives.count; i++)
        settled[geometry.primitives[i].indices] |= order_shows(cook->model, cook->model.primitives[i]);
    // A list that serves several sets of positions is ordered for the first.
    for (const Surface& surface : geometry.surfaces)
        if (!std::exchange(settled[surface.indices], true)) chosen.data[chosen.count++] = surface;
    return cook_each(cook, chosen.count, 1, [&](usize i, Error* error) {
        return triangles_order(stream_elements<Vec3>(geometry, chosen[i].positions).data,
                               stream_elements<u32>(geometry, chosen[i].indices), cook->options.pool,
                               cook->options.cancel) ||
               fail_memory(error);
    });
}

bool clusters_fill(Cook* cook, const Geometry& geometry) {
    const TraceSpan span(pool_trace(cook->options.pool), "bound clusters");
    struct Part {
        u32 surface;
        u32 number;
    };
    Array<Part> parts = {};
    defer { array_free(&parts); };
    for (u32 surface = 0; surface < geometry.surfaces.count; surface++)
        for (u32 i = 0; i < part_count(geometry.streams[geometry.surfaces[surface].indices].count); i++)
            if (!array_push(&parts, {surface, i})) return fail_memory(cook->error);
    loose_table_fill(geometry, cook->model.primitives);
    return cook_each(cook, parts.count, 4, [&](usize i, Error*) {
        part_fill(geometry, geometry.surfaces[parts[i].surface], parts[i].number);
        return true;
    });
}

} // namespace vt
