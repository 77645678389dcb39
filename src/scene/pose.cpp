#include "scene/pose.h"

#include "scene/rig.h"

namespace vt {
namespace {

// The box's centre, rounded to a power of two larger than the box. That is exact to add and subtract, and it is zero
// for the usual model, which stands on or around its origin.
DVec3 round_center(const Aabb& box) {
    const f64 size = max_component(to_dvec3(box.max) - to_dvec3(box.min));
    if (!(size > 0)) return {};
    const f64 step = exp2(ceil(log2(2 * size)));
    const DVec3 steps = to_dvec3(aabb_center(box)) / step;
    return DVec3{nearbyint(steps.x), nearbyint(steps.y), nearbyint(steps.z)} * step;
}

// The bounds are floats, so a small thing far away is at first found only roughly, and more closely with each round.
void settle_at_rest(Pose* pose, Pool* pool) {
    constexpr u32 ROUNDS = 3;
    pose->rig->redoes_all = true;
    rig_plan(pose);
    rig_update(pose, pool, Priority::Normal);
    for (u32 round = 0; round < ROUNDS; round++) {
        const DVec3 shift = round_center(pose->bounds);
        if (shift == DVec3{}) break;
        pose->origin += shift;
        rig_update(pose, pool, Priority::Normal);
    }
}

bool has_same_animations(const Mix& a, const Mix& b) {
    for (u32 i = 0; i < min(a.count, b.count); i++)
        if (a.clips[i].animation != b.clips[i].animation) return false;
    return a.count == b.count;
}

} // namespace

Pose* pose_create(Arena* arena, const Model& model, u32 scene, Pool* pool, Error* error) {
    if (scene >= model.scenes.count) {
        fail(error, ErrorCode::InvalidArgument, "there is no scene %u: the model has %zu", scene, model.scenes.count);
        return nullptr;
    }
    Pose* pose = arena_push<Pose>(arena);
    if (!pose) {
        fail_memory(error);
        return nullptr;
    }
    pose->model = &model;
    if (!rig_create(pose, arena, scene, pool, error)) return nullptr;
    settle_at_rest(pose, pool);
    pose->geometry_version = pose->material_version = pose->light_version = 1;
    return pose;
}

void pose_set_mix(Pose* pose, const Mix& mix) {
    Mix& own = pose->rig->mix;
    pose->is_stale |= mix.count != own.count || memcmp(mix.clips, own.clips, mix.count * sizeof(MixedClip)) != 0;
    own = mix;
}

const Mix& pose_mix(const Pose& pose) { return pose.rig->mix; }

void pose_update(Pose* pose, Pool* pool) {
    if (!std::exchange(pose->is_stale, false)) return;
    Rig* rig = pose->rig;
    rig_forget_idle_edits(rig);
    if (!rig->plan.lasting || rig->redoes_all || !has_same_animations(rig->mix, rig->plan.mix)) rig_plan(pose);
    rig_update(pose, pool, Priority::High);
}

void pose_animate(Pose* pose, u32 animation, f32 time, Pool* pool) {
    const Model& model = *pose->model;
    const bool exists = animation == ANIMATION_ALL || animation < model.animations.count;
    const TimeRange range = animation_range(model, animation);
    pose_set_mix(pose, {exists, {{animation, clamp(time, range.start, range.end), 1}}});
    pose_update(pose, pool);
}

TimeRange animation_range(const Model& model, u32 animation) {
    if (animation < model.animations.count) return {model.animations[animation].start, model.animations[animation].end};
    if (animation != ANIMATION_ALL || model.animations.count == 0) return {};
    TimeRange range = {FLT_MAX, -FLT_MAX};
    for (const Animation& one : model.animations) range = {min(range.start, one.start), max(range.end, one.end)};
    return range;
}

} // namespace vt
