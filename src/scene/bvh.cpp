// Gathers a world's triangles and instances, has bvh_split shape them into trees, and writes those as cells. The top
// tree holds both kinds of item, so a scene with nothing worth sharing simply has no instances.
#include "scene/bvh.h"

#include "base/array.h"
#include "base/map.h"
#include "scene/bounds.h"
#include "scene/bvh_split.h"
#include "scene/poser.h"

namespace vt {
namespace {

constexpr u64 MAX_ITEMS = 1u << 30; // keeps every cell's index in 32 bits

struct MeshFacts {
    const Actor* user; // any that has the mesh's model
    u32 index;
    u64 triangles;
    u32 uses;
    u32 tree; // into Builder::trees; 0 for a mesh that has none of its own
};

// Where a run of items comes from: one primitive, or one instance.
struct Source {
    const Actor* actor;
    const MeshFacts* mesh;
    u32 placement; // of the actor; NONE in a mesh's own tree
    u32 primitive; // NONE for an instance
    usize first_item;
    Vec3* posed; // in render space; null when the positions are the model's own
};

struct Tree {
    usize first_item;
    BvhShape shape;
    u32 root_cell;
    const MeshFacts* mesh;
};

struct Builder {
    const World& world;
    const BvhOptions& options;
    Pool* pool;

    Arena work;
    Map<uintptr_t, MeshFacts*> meshes; // by model, then by mesh
    Array<Source> sources;
    Array<Tree> trees; // the top one first
    usize item_count;
    BvhItem* items;
    BvhCell* cells;
};

u32 traced_triangles(const Actor& actor, u32 primitive) {
    const Primitive& source = actor.pose->model->primitives[primitive];
    return source.topology == Topology::Triangles ? source.index_count / 3 : 0;
}

// A primitive that uses few of its vertices, as when thousands share one buffer, is posed corner by corner.
bool is_posed_by_corner(const Primitive& primitive) { return primitive.index_count < primitive.vertex_count; }
u32 posed_count(const Primitive& primitive) { return min(primitive.index_count, primitive.vertex_count); }

u32 world_placement(const Source& source) {
    return source.placement == NONE ? NONE : source.actor->first_placement + source.placement;
}

// Rigid, and not so squashed that rays would lose their precision on the way into the mesh's space.
bool can_share(const Actor& actor, usize index) {
    const Pose& pose = *actor.pose;
    const Placement& placement = pose.placements[index];
    if (placement.first_joint != NONE) return false;
    for (u32 i = 0; placement.first_weight != NONE && i < pose.model->meshes[placement.mesh].target_count; i++)
        if (pose.weights[placement.first_weight + i] != 0) return false;
    const DAffine matrix = transform_to_daffine(actor_transform(actor, index));
    const f64 volume = length(matrix.columns[0]) * length(matrix.columns[1]) * length(matrix.columns[2]);
    return fabs(daffine_determinant(matrix)) > 1e-3 * volume &&
           transform_is_finite(transform_from_daffine(daffine_inverse(matrix)));
}

bool count_meshes(Builder* builder) {
    for (const Actor* actor : builder->world.actors) {
        const Model& model = *actor->pose->model;
        MeshFacts** meshes = map_find_or_insert(&builder->meshes, reinterpret_cast<uintptr_t>(&model));
        if (!meshes) return false;
        if (*meshes) continue;
        *meshes = arena_push<MeshFacts>(&builder->work, model.meshes.count);
        if (!*meshes) return false;
        for (u32 mesh = 0; mesh < model.meshes.count; mesh++) {
            const Range range = model.meshes[mesh].primitives;
            (*meshes)[mesh] = {actor, mesh};
            for (u32 i = 0; i < range.count; i++)
                (*meshes)[mesh].triangles += traced_triangles(*actor, range.first + i);
        }
    }
    return true;
}

// Calls visit(actor, placement, mesh) for those that rays can hit, until it returns false.
template <typename Visit>
bool each_placement(const Builder& builder, Visit visit) {
    for (const Actor* actor : builder.world.actors) {
        const Pose& pose = *actor->pose;
        MeshFacts* meshes = *map_find(&builder.meshes, reinterpret_cast<uintptr_t>(pose.model));
        for (u32 i = 0; i < pose.placements.count; i++) {
            MeshFacts* mesh = &meshes[pose.placements[i].mesh];
            if (mesh->triangles && !transform_is_hidden(actor_transform(*actor, i)) && !visit(*actor, i, mesh))
                return false;
        }
    }
    return true;
}

bool choose_shared_meshes(Builder* builder) {
    if (!count_meshes(builder) || !array_push(&builder->trees, {})) return false;
    u64 drawn = 0;
    const bool can_flatten = each_placement(*builder, [&](const Actor&, u32, const MeshFacts* mesh) {
        return (drawn += mesh->triangles) <= builder->options.flatten_limit;
    });
    return can_flatten || each_placement(*builder, [&](const Actor& actor, u32 placement, MeshFacts* mesh) {
               if (!can_share(actor, placement) || ++mesh->uses != 2) return true;
               mesh->tree = u32(builder->trees.count);
               return array_push(&builder->trees, {.mesh = mesh});
           });
}

bool add_mesh_sources(Builder* builder, const Actor& actor, const MeshFacts* mesh, u32 placement) {
    const Model& model = *actor.pose->model;
    const Range range = model.meshes[mesh->index].primitives;
    for (u32 primitive = range.first; primitive < range.first + range.count; primitive++) {
        const u32 triangles = traced_triangles(actor, primitive);
        if (triangles == 0) continue;
        Source source = {&actor, mesh, placement, primitive,
                         std::exchange(builder->item_count, builder->item_count + triangles)};
        if (placement != NONE) {
            source.posed = arena_push_uninit<Vec3>(&builder->work, posed_count(model.primitives[primitive]));
            if (!source.posed) return false;
        }
        if (!array_push(&builder->sources, source)) return false;
    }
    return true;
}

// Adds no more placements once there are too many items.
bool list_sources(Builder* builder) {
    if (!each_placement(*builder, [&](const Actor& actor, u32 placement, const MeshFacts* mesh) {
            if (builder->item_count > MAX_ITEMS) return true;
            return mesh->tree != 0 && can_share(actor, placement)
                       ? array_push(&builder->sources, {&actor, mesh, placement, NONE, builder->item_count++})
                       : add_mesh_sources(builder, actor, mesh, placement);
        }))
        return false;
    builder->trees[0].shape.items.count = builder->item_count;
    for (usize i = 1; i < builder->trees.count; i++) {
        Tree& tree = builder->trees[i];
        tree.first_item = builder->item_count;
        tree.shape.items.count = tree.mesh->triangles;
        if (!add_mesh_sources(builder, *tree.mesh->user, tree.mesh, NONE)) return false;
    }
    return true;
}

void read_corners(const Source& source, usize triangle, Vec3 (&corners)[3]) {
    const Model& model = *source.actor->pose->model;
    const Primitive& primitive = model.primitives[source.primitive];
    const u32* geometry = model.geometry.data;
    for (usize i = 0; i < 3; i++) {
        const usize corner = 3 * triangle + i, vertex = geometry[primitive.indices + corner];
        corners[i] = source.posed ? source.posed[is_posed_by_corner(primitive) ? corner : vertex]
                                  : load_unaligned<Vec3>(geometry + primitive.positions + 3 * vertex);
    }
}

void pose_source(const Source& source) {
    const Actor& actor = *source.actor;
    const Model& model = *actor.pose->model;
    const Primitive& primitive = model.primitives[source.primitive];
    if (is_posed_by_corner(primitive))
        pose_vertices(poser_make(*actor.pose, source.placement, primitive),
                      model.geometry.sub(primitive.indices, primitive.index_count), source.posed);
    else
        pose_positions(*actor.pose, source.placement, source.primitive, source.posed);
    const Transform move = transform_from_daffine(actor.to_render);
    for (u32 i = 0; actor.is_moved && i < posed_count(primitive); i++)
        source.posed[i] = transform_point(move, source.posed[i]);
}

void make_items(const Builder& builder, u32 index) {
    const Source& source = builder.sources[index];
    BvhItem* items = builder.items + source.first_item;
    if (source.primitive == NONE) {
        const Aabb box = actor_box(*source.actor, source.actor->pose->boxes[source.placement]);
        *items = {box.min, index, box.max, NONE};
        return;
    }
    if (source.posed) pose_source(source);
    parallel_for(builder.pool, Priority::Normal, traced_triangles(*source.actor, source.primitive), 16384,
                 [&](usize begin, usize end) {
                     for (usize triangle = begin; triangle < end; triangle++) {
                         Vec3 c[3];
                         read_corners(source, triangle, c);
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
        const Tree& tree = builder.trees[source.mesh->tree];
        builder.cells[first_child - 1].links[place] = {tree.root_cell, world_placement(source)};
        cell->instance = transform_from_daffine(
            daffine_inverse(transform_to_daffine(actor_transform(*source.actor, source.placement))));
        return;
    }
    Vec3 c[3];
    read_corners(source, item.triangle, c);
    cell->triangle = {{c[0].x, c[1].x, c[2].x}, {c[0].y, c[1].y, c[2].y}, {c[0].z, c[1].z, c[2].z},
                      world_placement(source),  source.primitive,         item.triangle};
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

bool bvh_build(Bvh* bvh, Arena* arena, const World& world, const BvhOptions& options, Pool* pool, Error* error) {
    Builder builder = {world, options, pool};
    defer {
        arena_release(&builder.work);
        map_free(&builder.meshes);
        array_free(&builder.sources);
        array_free(&builder.trees);
    };
    if (!choose_shared_meshes(&builder) || !list_sources(&builder)) return fail_memory(error);
    if (builder.item_count > MAX_ITEMS)
        return fail(error, ErrorCode::Unsupported, "the scene has more than 2^30 distinct triangles to trace");
    return (shape_trees(&builder) && write_trees(&builder, bvh, arena)) || fail_memory(error);
}

} // namespace vt
