#include "scene/rig.h"

namespace vt {
namespace {

// Remembers a failed allocation, so that a group of them is checked once.
struct Allocator {
    Arena* arena;
    bool failed;
};

template <typename T>
void allocate(Allocator* allocator, T** items, usize count) {
    *items = arena_push<T>(allocator->arena, count);
    allocator->failed |= *items == nullptr;
}

struct Totals {
    u64 placements;
    u64 joints;
    u64 weights;
    u32 lights;
    u32 cameras;
};

bool is_plain(const Model& model, const Node& node) {
    return (node.skin & node.light & node.camera) == NONE && node.copies.count == 0 &&
           (node.mesh == NONE || model.meshes[node.mesh].target_count == 0);
}

// Walks the forest by its links, so that depth costs no stack.
bool order_nodes(Rig* rig, const Model& model, Arena* arena) {
    Scratch scratch(arena);
    const u32 count = u32(model.nodes.count);
    u32* first_child = arena_push_uninit<u32>(scratch, count);
    u32* next_sibling = arena_push_uninit<u32>(scratch, count);
    if (!first_child || !next_sibling) return false;

    u32 first_root = NONE;
    for (u32 node = 0; node < count; node++) first_child[node] = NONE;
    for (u32 node = count; node-- > 0;) {
        rig_prefetch_node(model, usize(node) - RIG_LOOKAHEAD);
        const Node& source = model.nodes[node];
        u32* first = source.parent == NONE ? &first_root : &first_child[source.parent];
        next_sibling[node] = *first;
        *first = node;
        rig->nodes[node] = {.mesh = source.mesh,
                            .parent = source.parent,
                            .subtree = 1,
                            .first_weight = NONE,
                            .skin = NONE,
                            .is_plain = is_plain(model, source)};
    }
    for (u32 node = first_root; node != NONE;) {
        rig->order.data[rig->order.count++] = node;
        if (first_child[node] != NONE) {
            node = first_child[node];
            continue;
        }
        while (next_sibling[node] == NONE && rig->nodes[node].parent != NONE) {
            const u32 parent = rig->nodes[node].parent;
            rig->nodes[parent].subtree += rig->nodes[node].subtree;
            node = parent;
        }
        const u32 parent = rig->nodes[node].parent;
        if (parent != NONE) rig->nodes[parent].subtree += rig->nodes[node].subtree;
        node = next_sibling[node];
    }
    return true;
}

void mark_scene(Rig* rig, const Model& model, u32 scene) {
    for (u32 root : model_range(model.numbers, model.scenes[scene].nodes)) rig->nodes[root].in_scene = true;
    for (u32 node : rig->order) {
        const u32 parent = rig->nodes[node].parent;
        if (parent != NONE && rig->nodes[parent].in_scene) rig->nodes[node].in_scene = true;
    }
}

void measure_meshes(Rig* rig, const Model& model) {
    for (usize index = 0; index < model.meshes.count; index++) {
        RigMesh& mesh = rig->meshes[index];
        mesh.bounds = mesh.rigid_bounds = AABB_EMPTY;
        for (const Primitive& primitive : model_range(model.primitives, model.meshes[index].primitives)) {
            if (primitive.index_count == 0) continue;
            mesh.bounds = aabb_union(mesh.bounds, primitive.bounds);
            if (primitive.influences == NONE)
                mesh.rigid_bounds = aabb_union(mesh.rigid_bounds, primitive.bounds);
            else
                mesh.joint_limit = max(mesh.joint_limit, primitive.joint_limit);
        }
    }
}

// A skinned mesh ignores its node's transform, and so its copies would all coincide.
u32 copy_count(const Node& node, const RigNode& state) { return state.skin == NONE ? max(node.copies.count, 1u) : 1; }

// Gives each node of the scene its runs of joints and weights, and counts each mesh's placements.
Totals assign_runs(Rig* rig, const Model& model, u32* skin_runs, u64* mesh_placements) {
    Totals totals = {};
    for (usize skin = 0; skin < model.skins.count; skin++) skin_runs[skin] = NONE;
    for (usize index = 0; index < model.nodes.count; index++) {
        const Node& node = model.nodes[index];
        RigNode& state = rig->nodes[index];
        if (!state.in_scene) continue;
        if (state.is_plain) {
            if (state.mesh == NONE) continue;
            mesh_placements[state.mesh]++;
            totals.placements++;
            continue;
        }
        totals.lights += node.light != NONE;
        totals.cameras += node.camera != NONE;
        if (node.mesh == NONE) continue;

        if (node.skin != NONE && rig->meshes[node.mesh].joint_limit > 0) {
            if (skin_runs[node.skin] == NONE) {
                const Range joints = model.skins[node.skin].joints;
                skin_runs[node.skin] = u32(rig->skins.count);
                rig->skins.data[rig->skins.count++] = {joints, u32(totals.joints), NONE, NONE};
                totals.joints += joints.count;
            }
            state.skin = skin_runs[node.skin];
            RigSkin& skin = rig->skins[state.skin];
            if (skin.mesh == NONE && model.meshes[node.mesh].target_count == 0) skin.mesh = node.mesh;
        }
        if (const u32 target_count = model.meshes[node.mesh].target_count) {
            state.first_weight = u32(totals.weights);
            totals.weights += target_count;
        }
        mesh_placements[node.mesh] += copy_count(node, state);
        totals.placements += copy_count(node, state);
    }
    return totals;
}

bool any_material_moves(const Model& model) {
    for (const Channel& channel : model.channels)
        if (channel.property == Property::MaterialFloats || channel.property == Property::UvTransformFloats)
            return true;
    return false;
}

void allocate_outputs(Pose* pose, const Totals& totals, Allocator* allocator) {
    const Model& model = *pose->model;
    Rig* rig = pose->rig;
    allocate(allocator, &rig->transforms, totals.placements);
    allocate(allocator, &rig->boxes, totals.placements);
    allocate(allocator, &rig->copies, totals.placements);
    allocate(allocator, &rig->summaries, div_ceil(totals.placements, RIG_MIN_PLACEMENT_GRAIN));
    allocate(allocator, &rig->joints, totals.joints);
    allocate(allocator, &rig->weights, totals.weights);
    allocate(allocator, &rig->next_weights, totals.weights);
    allocate(allocator, &rig->clip_weights, totals.weights);
    allocate(allocator, &rig->lights, totals.lights);
    allocate(allocator, &rig->light_nodes.data, totals.lights);
    allocate(allocator, &rig->cameras, totals.cameras);
    allocate(allocator, &pose->moving_placements.runs.data, totals.placements / RIG_RUN_GAP + 1);
    allocate(allocator, &pose->moving_joints.runs.data, totals.joints / RIG_RUN_GAP + 1);
    allocate(allocator, &pose->moving_weights.runs.data, totals.weights / RIG_RUN_GAP + 1);
    allocate(allocator, &pose->moving_materials.runs.data, model.materials.count / RIG_RUN_GAP + 1);
    if (any_material_moves(model)) allocate(allocator, &rig->materials, model.materials.count);

    pose->transforms = {rig->transforms, totals.placements};
    pose->boxes = {rig->boxes, totals.placements};
    pose->joints = {rig->joints, totals.joints};
    pose->weights = {rig->weights, totals.weights};
    pose->materials = {rig->materials ? rig->materials : model.materials.data, model.materials.count};
    pose->lights = {rig->lights, 0};
    pose->cameras = {rig->cameras, 0};
}

void allocate_plan(Plan* plan, const Model& model, const Totals& totals, Allocator* allocator) {
    const usize nodes = model.nodes.count;
    usize links = 0;
    for (const Animation& animation : model.animations) links += animation.channels.count;
    plan->targets.count = 2 * nodes + model.materials.count + model.lights.count + model.cameras.count;
    allocate(allocator, &plan->targets.data, plan->targets.count);
    allocate(allocator, &plan->links, links);
    allocate(allocator, &plan->trunk.data, nodes);
    allocate(allocator, &plan->branches.data, nodes);
    allocate(allocator, &plan->batches.data, nodes / RIG_NODE_GRAIN + 1);
    allocate(allocator, &plan->morphing_nodes.data, nodes);
    allocate(allocator, &plan->loose_skins.data, model.skins.count);
    allocate(allocator, &plan->moving_placements.data, totals.placements);
    allocate(allocator, &plan->moving_materials.data, model.materials.count);
    if (allocator->failed) return;

    plan->transforms = plan->targets.data;
    plan->weights = plan->transforms + nodes;
    plan->materials = plan->weights + nodes;
    plan->lights = plan->materials + model.materials.count;
    plan->cameras = plan->lights + model.lights.count;
}

// A counting sort by mesh; `cursors` comes in as each mesh's count.
void list_contents(Pose* pose, Placement* placements, u64* cursors) {
    const Model& model = *pose->model;
    Rig* rig = pose->rig;
    u64 total = 0;
    for (usize mesh = 0; mesh < model.meshes.count; mesh++) total += std::exchange(cursors[mesh], total);
    pose->placements = {placements, total};
    auto place = [&](const Placement& placement, u32 copy) {
        const u64 at = cursors[placement.mesh]++;
        placements[at] = placement;
        rig->copies[at] = copy;
    };

    for (u32 index = 0; index < model.nodes.count; index++) {
        const Node& node = model.nodes[index];
        const RigNode& state = rig->nodes[index];
        if (!state.in_scene) continue;
        if (state.is_plain) {
            if (state.mesh != NONE) place({index, state.mesh, NONE, NONE}, NONE);
            continue;
        }
        if (node.light != NONE) rig->light_nodes.data[rig->light_nodes.count++] = index;
        if (node.camera != NONE) rig->cameras[pose->cameras.count++] = {.index = node.camera, .node = index};
        if (node.mesh == NONE) continue;

        const u32 first_joint = state.skin == NONE ? NONE : rig->skins[state.skin].first_joint;
        for (u32 copy = 0; copy < copy_count(node, state); copy++)
            place({index, node.mesh, first_joint, state.first_weight},
                  node.copies.count > 0 ? node.copies.first + copy : NONE);
    }
}

void measure_joint_bounds(RigMesh* mesh, const Model& model, Range primitives) {
    for (u32 joint = 0; joint < mesh->joint_limit; joint++) mesh->joint_bounds[joint] = AABB_EMPTY;
    for (const Primitive& primitive : model_range(model.primitives, primitives)) {
        if (primitive.influences == NONE || primitive.index_count == 0) continue;
        const u32* influences = model.geometry.data + primitive.influences;
        for (usize vertex = 0; vertex < primitive.vertex_count; vertex++, influences += primitive.influence_count) {
            const Vec3 position = load_unaligned<Vec3>(model.geometry.data + primitive.positions + 3 * vertex);
            for (u32 i = 0; i < primitive.influence_count && influences[i] >> 16 != 0; i++) {
                Aabb* box = &mesh->joint_bounds[influences[i] & 0xffff];
                *box = aabb_grow(*box, position);
            }
        }
    }
}

bool measure_skinned_meshes(Pose* pose, Allocator* allocator, Pool* pool) {
    const Model& model = *pose->model;
    RigMesh* meshes = pose->rig->meshes;
    if (pose->joints.count == 0) return true;
    for (const Placement& placement : pose->placements) {
        RigMesh& mesh = meshes[placement.mesh];
        if (placement.first_joint != NONE && !mesh.joint_bounds)
            allocate(allocator, &mesh.joint_bounds, mesh.joint_limit);
    }
    if (allocator->failed) return false;
    parallel_for(pool, Priority::Normal, model.meshes.count, 1, [&](usize mesh, usize) {
        if (meshes[mesh].joint_bounds) measure_joint_bounds(&meshes[mesh], model, model.meshes[mesh].primitives);
    });
    return true;
}

} // namespace

bool rig_create(Pose* pose, Arena* arena, u32 scene, Pool* pool, Error* error) {
    const Model& model = *pose->model;
    Allocator allocator = {arena};
    allocate(&allocator, &pose->rig, 1);
    if (allocator.failed) return fail_memory(error);

    Rig* rig = pose->rig;
    rig->arena = arena;
    Scratch scratch(arena);
    u32* skin_runs = arena_push<u32>(scratch, model.skins.count);
    u64* mesh_placements = arena_push<u64>(scratch, model.meshes.count);
    allocate(&allocator, &rig->order.data, model.nodes.count);
    allocate(&allocator, &rig->nodes, model.nodes.count);
    allocate(&allocator, &rig->worlds, model.nodes.count);
    allocate(&allocator, &rig->skins.data, model.skins.count);
    allocate(&allocator, &rig->meshes, model.meshes.count);
    if (allocator.failed || !skin_runs || !mesh_placements || !order_nodes(rig, model, arena))
        return fail_memory(error);

    mark_scene(rig, model, scene);
    measure_meshes(rig, model);
    const Totals totals = assign_runs(rig, model, skin_runs, mesh_placements);
    if (max(totals.placements, max(totals.joints, totals.weights)) >= NONE)
        return fail(error, ErrorCode::Unsupported, "/scenes/%u: has 2^32 or more instances, joints or weights", scene);

    Placement* placements = nullptr;
    allocate(&allocator, &placements, totals.placements);
    allocate_outputs(pose, totals, &allocator);
    allocate_plan(&rig->plan, model, totals, &allocator);
    if (allocator.failed) return fail_memory(error);
    list_contents(pose, placements, mesh_placements);
    return measure_skinned_meshes(pose, &allocator, pool) || fail_memory(error);
}

} // namespace vt
