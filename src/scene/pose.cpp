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
    rig_plan_everything(pose);
    rig_update(pose, 0, pool, Priority::Normal);
    for (u32 round = 0; round < ROUNDS; round++) {
        const DVec3 shift = round_center(pose->bounds);
        if (shift == DVec3{}) break;
        pose->origin += shift;
        rig_update(pose, 0, pool, Priority::Normal);
    }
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
    pose->rig->moment = {ANIMATION_NONE, 0};
    pose->geometry_version = pose->material_version = pose->light_version = 1;
    return pose;
}

void pose_animate(Pose* pose, u32 animation, f32 time, Pool* pool) {
    const Model& model = *pose->model;
    if (animation != ANIMATION_ALL && animation >= model.animations.count) animation = ANIMATION_NONE;
    const TimeRange range = animation_range(model, animation);
    time = clamp(time, range.start, range.end);

    const PoseMoment previous = std::exchange(pose->rig->moment, {animation, time});
    if (animation == previous.animation && time == previous.time) return;
    if (animation != previous.animation || !pose->rig->plan.lasting) rig_plan(pose, animation, previous.animation);
    rig_update(pose, time, pool, Priority::High);
}

PoseMoment pose_moment(const Pose& pose) { return pose.rig->moment; }

TimeRange animation_range(const Model& model, u32 animation) {
    if (animation < model.animations.count) return {model.animations[animation].start, model.animations[animation].end};
    if (animation != ANIMATION_ALL || model.animations.count == 0) return {};
    TimeRange range = {FLT_MAX, -FLT_MAX};
    for (const Animation& one : model.animations) range = {min(range.start, one.start), max(range.end, one.end)};
    return range;
}

} // namespace vt
