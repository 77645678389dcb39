// A model, from the cooker or from the cache, and then what the CPU does with one.
#include "asset/blob.h"
#include "asset/model_check.h"
#include "scene/bounds.h"
#include "scene/bvh.h"
#include "scene/camera.h"
#include "scene/raycast.h"
#include "targets.h"

namespace vt {
namespace {

constexpr Limits LIMITS = {.image_side = 64, .decoded_bytes = 256 * KIB};
constexpr u64 MAX_VISITS = 20000;

// AddressSanitizer cannot see where one table of a blob ends and the next begins.
void separate_tables(Arena* arena, Model* m) {
    const auto separate = [&]<typename... T>(Slice<const T>&... tables) {
        ((tables.data = arena_copy(arena, tables.data, tables.count)), ...);
    };
    separate(m->nodes, m->node_matrices, m->copies, m->scenes, m->meshes, m->primitives, m->morph_targets, m->materials,
             m->bindings, m->textures, m->variant_materials, m->skins, m->joints, m->animations, m->channels,
             m->uv_transforms, m->cameras, m->lights, m->numbers, m->floats, m->text, m->geometry);
}

// What model.h promises beyond what model_check holds.
void check_values(const Model& model) {
    for (const Primitive& primitive : model.primitives) {
        for (const u32 word : model.geometry.sub(primitive.positions, usize(3) * primitive.vertex_count))
            VT_ASSERT(isfinite(bit_cast<f32>(word)));
        for (usize vertex = 0; primitive.influence_count && vertex < primitive.vertex_count; vertex++) {
            u64 sum = 0;
            for (const u32 word : model.geometry.sub(primitive.influences + vertex * primitive.influence_count,
                                                     primitive.influence_count))
                sum += word >> 16;
            VT_ASSERT(sum == 65535);
        }
    }
    for (const Channel& channel : model.channels) {
        f32 last = -FLT_MAX;
        for (const f32 time : model.floats.sub(channel.times, channel.key_count))
            VT_ASSERT(isfinite(time) && time >= std::exchange(last, time));
    }
}

bool is_quick_to_visit(const Pose& pose) {
    const Model& model = *pose.model;
    u64 visits = 0;
    for (const Placement& placement : pose.placements)
        for (const Primitive& primitive : model_range(model.primitives, model.meshes[placement.mesh].primitives))
            if ((visits += 1 + u64(primitive.vertex_count) + primitive.index_count) > MAX_VISITS) return false;
    return true;
}

void look_at(Pose* pose, Arena* arena) {
    World world = {};
    defer { world_free(&world); };
    Actor actor = {};
    VT_ASSERT(world_add(&world, &actor, pose, DAFFINE_IDENTITY, 0) && world_update(&world));
    const View view = view_frame(world, {.azimuth = 0.3f, .elevation = 0.2f, .yfov = 0.7f, .aspect = 1}, nullptr);
    view_matrices(view, 1, world.origin, world.bounds);
    for (const PosedCamera& camera : pose->cameras) view_matrices(view_from_camera(camera), 1, {}, world.bounds);
    RayHit hit;
    VT_ASSERT(world_raycast(world, {view.eye, -view.back, 0, DBL_MAX, 0.1, 0, true}, &hit));
    Bvh bvh;
    Error error = {};
    explained(bvh_build(&bvh, arena, world, {.flatten_limit = 16}, nullptr, &error), error);
}

void pose_scene(const Model& model) {
    Arena arena = {.limit = 4 * MIB};
    defer { arena_release(&arena); };
    Error error = {};
    Pose* pose = pose_create(&arena, model, model.facts.default_scene, nullptr, &error);
    if (!explained(pose != nullptr, error) || !is_quick_to_visit(*pose)) return;
    pose_exact_bounds(*pose, nullptr);
    if (model.animations.count > 1) {
        const f32 first = model.animations[0].start, second = model.animations[1].end;
        pose_set_mix(pose, {2, {{0, first, 0.5f}, {1, second, 0.25f}}});
        pose_update(pose, nullptr);
    }
    const TimeRange range = animation_range(model, ANIMATION_ALL);
    for (const f32 share : {1.0f, 0.4f})
        pose_animate(pose, ANIMATION_ALL, lerp(range.start, range.end, share), nullptr);
    look_at(pose, &arena);
}

} // namespace

bool fuzz_cook(Bytes input, Asset* asset, Error* error) {
    return asset_load({.limits = LIMITS, .contents = input}, asset, error);
}

bool fuzz_gltf(Bytes input) {
    Asset asset;
    Error error = {};
    if (!explained(fuzz_cook(input, &asset, &error), error)) return false;
    defer { asset_free(&asset); };
    Scratch scratch;
    Model model = asset.model;
    separate_tables(scratch, &model);
    VT_ASSERT(model_check(model, nullptr));
    check_values(model);
    pose_scene(model);
    return true;
}

bool fuzz_cache(Bytes input) {
    Scratch scratch;
    u8* aligned = arena_push_bytes_uninit(scratch, input.count, 16);
    memcpy(aligned, input.data, input.count);
    Model model = {};
    if (!blob_view({aligned, input.count}, &model)) return false;
    separate_tables(scratch, &model);
    if (!model_check(model, nullptr)) return false;
    pose_scene(model);
    return true;
}

} // namespace vt
