// Gathers a pose's triangles and instances, has bvh_split shape them into trees, and writes those as cells. The top
// tree holds both kinds of item, so a scene with nothing worth sharing simply has no instances.
#include "scene/bvh.h"

#include "base/array.h"
#include "scene/bounds.h"
#include "scene/bvh_split.h"

namespace vt {
namespace {

constexpr u64 MAX_ITEMS = 1u << 30; // keeps every cell's index in 32 bits

// Where a run of items comes from: one primitive, or one instance.
struct Source {
    u32 placement; // NONE in a mesh's own tree
    u32 primitive; // NONE for an instance
    usize first_item;
    Vec3* posed; // in render space; null when the positions are the model's own
};

struct Tree {
    usize first_item;
    BvhShape shape;
    u32 root_cell;
};

struct Builder {
    const Pose& pose;
    const Model& model;
    const BvhOptions& options;
    Pool* pool;

    Arena work;
    u64* mesh_triangles;
    u32* mesh_trees; // into `trees`; 0 for a mesh that has none of its own
    Array<Source> sources;
    Array<Tree> trees; // the top one first
    usize item_count;
    BvhItem* items;
    BvhCell* cells;
};

u32 traced_triangles(const Builder& builder, u32 primitive) {
    const Primitive& source = builder.model.primitives[primitive];
    const bool included = builder.options.included.count == 0 || builder.options.included[primitive];
    return included && source.topology == Topology::Triangles ? source.index_count / 3 : 0;
}

bool is_traced(const Builder& builder, usize placement) {
    return builder.mesh_triangles[builder.pose.placements[placement].mesh] > 0 &&
           !transform_is_hidden(builder.pose.transforms[placement]);
}

// Rigid, and not so squashed that rays would lose their precision on the way into the mesh's space.
bool can_share(const Pose& pose, usize index) {
    const Placement& placement = pose.placements[index];
    if (placement.first_joint != NONE) return false;
    for (u32 i = 0; placement.first_weight != NONE && i < pose.model->meshes[placement.mesh].target_count; i++)
        if (pose.weights[placement.first_weight + i] != 0) return false;
    const DAffine matrix = transform_to_daffine(pose.transforms[index]);
    const f64 volume = length(matrix.columns[0]) * length(matrix.columns[1]) * length(matrix.columns[2]);
    return fabs(daffine_determinant(matrix)) > 1e-3 * volume &&
           transform_is_finite(transform_from_daffine(daffine_inverse(matrix)));
}

bool choose_shared_meshes(Builder* builder) {
    const Model& model = builder->model;
    const Slice<const Placement> placements = builder->pose.placements;
    builder->mesh_triangles = arena_push<u64>(&builder->work, model.meshes.count);
    builder->mesh_trees = arena_push<u32>(&builder->work, model.meshes.count);
    u32* uses = arena_push<u32>(&builder->work, model.meshes.count);
    if (!builder->mesh_triangles || !builder->mesh_trees || !uses || !array_push(&builder->trees, {})) return false;

    for (usize mesh = 0; mesh < model.meshes.count; mesh++) {
        const Range range = model.meshes[mesh].primitives;
        for (u32 i = 0; i < range.count; i++)
            builder->mesh_triangles[mesh] += traced_triangles(*builder, range.first + i);
    }
    u64 drawn = 0;
    for (usize i = 0; i < placements.count; i++)
        if (is_traced(*builder, i)) drawn += builder->mesh_triangles[placements[i].mesh];
    for (usize i = 0; drawn > builder->options.flatten_limit && i < placements.count; i++) {
        const u32 mesh = placements[i].mesh;
        if (!is_traced(*builder, i) || !can_share(builder->pose, i) || ++uses[mesh] != 2) continue;
        builder->mesh_trees[mesh] = u32(builder->trees.count);
        if (!array_push(&builder->trees, {})) return false;
    }
    return true;
}

bool add_mesh_sources(Builder* builder, u32 mesh, u32 placement) {
    const Range range = builder->model.meshes[mesh].primitives;
    for (u32 primitive = range.first; primitive < range.first + range.count; primitive++) {
        const u32 triangles = traced_triangles(*builder, primitive);
        if (triangles == 0) continue;
        Source source = {placement, primitive, std::exchange(builder->item_count, builder->item_count + triangles)};
        if (placement != NONE) {
            source.posed = arena_push_uninit<Vec3>(&builder->work, builder->model.primitives[primitive].vertex_count);
            if (!source.posed) return false;
        }
        if (!array_push(&builder->sources, source)) return false;
    }
    return true;
}

// Stops early once there are too many items.
bool list_sources(Builder* builder) {
    const Slice<const Placement> placements = builder->pose.placements;
    for (u32 i = 0; i < placements.count && builder->item_count <= MAX_ITEMS; i++) {
        if (!is_traced(*builder, i)) continue;
        const bool shared = builder->mesh_trees[placements[i].mesh] != 0 && can_share(builder->pose, i);
        if (shared ? !array_push(&builder->sources, {i, NONE, builder->item_count++})
                   : !add_mesh_sources(builder, placements[i].mesh, i))
            return false;
    }
    builder->trees[0].shape.items.count = builder->item_count;
    for (u32 mesh = 0; mesh < builder->model.meshes.count; mesh++) {
        if (builder->mesh_trees[mesh] == 0) continue;
        builder->trees[builder->mesh_trees[mesh]] = {builder->item_count, {{nullptr, builder->mesh_triangles[mesh]}}};
        if (!add_mesh_sources(builder, mesh, NONE)) return false;
    }
    return true;
}

void read_corners(const Builder& builder, const Source& source, usize triangle, Vec3 (&corners)[3]) {
    const Primitive& primitive = builder.model.primitives[source.primitive];
    const u32* geometry = builder.model.geometry.data;
    for (usize i = 0; i < 3; i++) {
        const usize vertex = geometry[primitive.indices + 3 * triangle + i];
        corners[i] =
            source.posed ? source.posed[vertex] : load_unaligned<Vec3>(geometry + primitive.positions + 3 * vertex);
    }
}

void make_items(const Builder& builder, u32 index) {
    const Source& source = builder.sources[index];
    BvhItem* items = builder.items + source.first_item;
    if (source.primitive == NONE) {
        const Aabb& box = builder.pose.boxes[source.placement];
        *items = {box.min, index, box.max, NONE};
        return;
    }
    if (source.posed) pose_positions(builder.pose, source.placement, source.primitive, source.posed);
    parallel_for(builder.pool, Priority::Normal, traced_triangles(builder, source.primitive), 16384,
                 [&](usize begin, usize end) {
                     for (usize triangle = begin; triangle < end; triangle++) {
                         Vec3 c[3];
                         read_corners(builder, source, triangle, c);
                         // Clamping also removes NaN, from a skin whose joints overflow.
                         const Vec3 limit = vec3_splat(1e37f);
                         items[triangle] = {min(max(min(min(c[0], c[1]), c[2]), -limit), limit), index,
                                            max(min(max(max(c[0], c[1]), c[2]), limit), -limit), u32(triangle)};
                     }
                 });
}

bool shape_trees(Builder* builder) {
    builder->items = arena_push_uninit<BvhItem>(&builder->work, builder->item_count);
    BvhBranch* branches = arena_push_uninit<BvhBranch>(&builder->work, builder->item_count + builder->trees.count);
    if (!builder->items || !branches) return false;
    parallel_for(builder->pool, Priority::Normal, builder->sources.count, 1 + builder->sources.count / 1024,
                 [&](usize begin, usize end) {
                     for (usize source = begin; source < end; source++) make_items(*builder, u32(source));
                 });
    const u32 max_depth = builder->trees.count > 1 ? BVH_MAX_DEPTH / 2 : BVH_MAX_DEPTH;
    parallel_for(builder->pool, Priority::Normal, builder->trees.count, 1, [&](usize index, usize) {
        Tree& tree = builder->trees[index];
        tree.shape.items.data = builder->items + tree.first_item;
        tree.shape.branches = branches + tree.first_item + index;
        bvh_split(&tree.shape, max_depth, builder->pool);
    });
    return true;
}

// Each box is rounded outwards onto a grid of 255 steps over them all.
BvhNode node_make(const Aabb& bounds, Slice<const Aabb> children, u32 first_child, u32 names) {
    BvhNode node = {children.count > 0 ? bounds.min : Vec3{}, first_child};
    u32 scales[3] = {};
    for (usize axis = 0; axis < 3 && children.count > 0; axis++) {
        const f32 step = max(f32((f64(bounds.max[axis]) - bounds.min[axis]) / 255), FLT_MIN);
        scales[axis] = (bit_cast<u32>(step) >> 16) + 1;
        const f64 per_step = 1 / f64(bit_cast<f32>(scales[axis] << 16));
        for (usize i = 0; i < children.count; i++) {
            node.low[axis] |= u32((f64(children[i].min[axis]) - bounds.min[axis]) * per_step) << 8 * i;
            node.high[axis] |= min(u32((f64(children[i].max[axis]) - bounds.min[axis]) * per_step) + 1, 255u) << 8 * i;
        }
    }
    node.scale_xy = scales[0] | scales[1] << 16;
    node.scale_z_kinds = scales[2] << 16 | names;
    return node;
}

void write_leaf(const Builder& builder, const BvhItem& item, u32 first_child, u32 place) {
    const Source& source = builder.sources[item.source];
    BvhCell* cell = &builder.cells[first_child + place];
    if (item.triangle == NONE) {
        const Tree& tree = builder.trees[builder.mesh_trees[builder.pose.placements[source.placement].mesh]];
        builder.cells[first_child - 1].links[place] = {tree.root_cell, source.placement};
        cell->instance =
            transform_from_daffine(daffine_inverse(transform_to_daffine(builder.pose.transforms[source.placement])));
        return;
    }
    Vec3 c[3];
    read_corners(builder, source, item.triangle, c);
    cell->triangle = {{c[0].x, c[1].x, c[2].x}, {c[0].y, c[1].y, c[2].y}, {c[0].z, c[1].z, c[2].z},
                      source.placement,         source.primitive,         item.triangle};
}

struct Subtree {
    u32 branch;
    u32 begin, end;
    u32 cell;      // for its node
    u32 free_cell; // the first of those for all that is below
};

Aabb write_subtree(const Builder& builder, const BvhShape& shape, const Subtree& subtree) {
    const BvhBranch& branch = shape.branches[subtree.branch];
    const BvhRuns runs = bvh_runs(shape, subtree.branch, subtree.begin, subtree.end);
    const u32 item_count = subtree.end - subtree.begin, child_count = min(item_count, 4u);
    const u32 first_child = subtree.free_cell + (runs.any_instance ? 1 : 0);

    Subtree below[4];
    Aabb boxes[4];
    u32 names = 0, below_count = 0;
    for (u32 i = 0, free_cell = first_child + child_count; i < child_count; i++) {
        u32 kind = BVH_NODE;
        if (runs.starts[i + 1] - runs.starts[i] > 1) {
            below[below_count++] = {branch.branches[i], runs.starts[i], runs.starts[i + 1], first_child + i, free_cell};
            free_cell += shape.branches[branch.branches[i]].cell_count;
        } else {
            const BvhItem& item = shape.items[runs.starts[i]];
            kind = item.triangle == NONE ? BVH_INSTANCE : BVH_TRIANGLE;
            boxes[i] = {item.min, item.max};
            write_leaf(builder, item, first_child, i);
        }
        names |= (kind * 4 + i) << 4 * i;
    }
    parallel_for(item_count > BVH_PARALLEL_ITEMS ? builder.pool : nullptr, Priority::Normal, below_count, 1,
                 [&](usize i, usize) { boxes[below[i].cell - first_child] = write_subtree(builder, shape, below[i]); });

    Aabb bounds = AABB_EMPTY;
    for (u32 i = 0; i < child_count; i++) bounds = aabb_union(bounds, boxes[i]);
    builder.cells[subtree.cell].node = node_make(bounds, {boxes, child_count}, first_child, names);
    return bounds;
}

bool write_trees(Builder* builder, Bvh* bvh, Arena* arena) {
    u32 cell_count = 0;
    for (Tree& tree : builder->trees) {
        tree.root_cell = cell_count;
        cell_count += 1 + tree.shape.branches[tree.shape.root].cell_count;
    }
    builder->cells = arena_push<BvhCell>(arena, cell_count);
    if (!builder->cells) return false;
    parallel_for(builder->pool, Priority::Normal, builder->trees.count, 1, [&](usize index, usize) {
        const Tree& tree = builder->trees[index];
        write_subtree(*builder, tree.shape,
                      {tree.shape.root, 0, u32(tree.shape.items.count), tree.root_cell, tree.root_cell + 1});
    });
    *bvh = {{builder->cells, cell_count}, builder->trees.count > 1};
    return true;
}

} // namespace

bool bvh_build(Bvh* bvh, Arena* arena, const Pose& pose, const BvhOptions& options, Pool* pool, Error* error) {
    VT_ASSERT(options.included.count == 0 || options.included.count == pose.model->primitives.count);
    Builder builder = {pose, *pose.model, options, pool};
    defer {
        arena_release(&builder.work);
        array_free(&builder.sources);
        array_free(&builder.trees);
    };
    if (!choose_shared_meshes(&builder) || !list_sources(&builder)) return fail_memory(error);
    if (builder.item_count > MAX_ITEMS)
        return fail(error, ErrorCode::Unsupported, "the scene has more than 2^30 distinct triangles to trace");
    return (shape_trees(&builder) && write_trees(&builder, bvh, arena)) || fail_memory(error);
}

} // namespace vt
