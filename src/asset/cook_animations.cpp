// Fills Model::floats: the nodes' default morph weights, then the keys of the animations.
#include "asset/cook.h"
#include "formats/gltf_accessor.h"

namespace vt {
namespace {

enum class KeyRole : u32 { Times, Values, Rotations };
constexpr usize KEY_ROLES = 3;

// One accessor in one role, which any number of channels may share.
struct KeyRun {
    KeyRole role;
    u32 accessor;
    u32 offset;
    u32 animation; // of the first sampler to use it
    u32 sampler;
    bool mended;
};

struct KeyPlan {
    Array<KeyRun> runs;
    u32* run_numbers; // for each accessor and role; 0 when there is no run yet, and otherwise one more than its index
    u64 float_count;
};

u64 accessor_floats(const Gltf& gltf, u32 accessor) {
    return u64(gltf.accessors[accessor].count) * gltf_component_count(gltf.accessors[accessor].type);
}

bool run_place(const Gltf& gltf, KeyPlan* keys, const ChannelPlan& plan, KeyRole role, u32* offset) {
    const GltfAnimationSampler& sampler = gltf.animations[plan.animation].samplers[plan.sampler];
    const u32 accessor = role == KeyRole::Times ? sampler.input : sampler.output;
    u32& number = keys->run_numbers[accessor * KEY_ROLES + u32(role)];
    if (number == 0) {
        if (!array_push(&keys->runs, {role, accessor, u32(keys->float_count), plan.animation, plan.sampler}))
            return false;
        number = u32(keys->runs.count);
        keys->float_count += accessor_floats(gltf, accessor);
    }
    *offset = keys->runs[number - 1].offset;
    return true;
}

bool times_mend(Slice<f32> times) {
    bool mended = false;
    for (usize i = 1; i < times.count; i++) {
        mended |= times[i] < times[i - 1];
        times[i] = max(times[i], times[i - 1]);
    }
    return mended;
}

bool run_read(const Gltf& gltf, KeyRun* run, Slice<f32> floats, Error* error) {
    const Slice<f32> values = floats.sub(run->offset, accessor_floats(gltf, run->accessor));
    if (!gltf_read_f32(gltf, run->accessor, values.data, error)) return false;
    run->mended = floats_mend(values) > 0;
    if (run->role == KeyRole::Times) run->mended |= times_mend(values);
    if (run->role == KeyRole::Rotations)
        for (usize i = 0; i < values.count; i += 4)
            store_unaligned(&values[i], rotation_mend(load_unaligned<Quat>(&values[i])));
    return true;
}

void default_weights_copy(const Cook* cook, Slice<f32> floats) {
    const Gltf& gltf = *cook->gltf;
    for (usize i = 0; i < cook->nodes.count; i++) {
        const Range range = cook->nodes[i].weights;
        if (range.count == 0) continue;
        const GltfNode& node = gltf.nodes[i];
        const Slice<f32> weights = node.weights.count ? node.weights : gltf.meshes[node.mesh].weights;
        for (usize w = 0; w < weights.count; w++) floats[range.first + w] = weights[w];
    }
}

bool tables_write(Cook* cook) {
    const Slice<Channel> channels = cook_table(cook, &cook->model.channels, cook->channels.count);
    const Slice<Animation> animations = cook_table(cook, &cook->model.animations, cook->gltf->animations.count);
    if (!channels.data || !animations.data) return false;
    for (usize i = 0; i < animations.count; i++) animations[i].name = cook_text(cook, cook->gltf->animations[i].name);
    for (u32 i = 0; i < channels.count; i++) {
        const Channel& channel = channels[i] = cook->channels[i].channel;
        const f32 start = cook->model.floats[channel.times],
                  end = cook->model.floats[channel.times + channel.key_count - 1];
        Animation& animation = animations[cook->channels[i].animation];
        if (animation.channels.count == 0) animation = {animation.name, {i, 0}, start, end};
        animation.channels.count++;
        animation.start = min(animation.start, start);
        animation.end = max(animation.end, end);
    }
    return true;
}

} // namespace

bool cook_animations(Cook* cook) {
    const Gltf& gltf = *cook->gltf;
    KeyPlan keys = {.run_numbers = arena_push<u32>(&cook->arena, gltf.accessors.count * KEY_ROLES)};
    defer { array_free(&keys.runs); };
    if (!keys.run_numbers) return fail_memory(cook->error);
    for (Node& node : cook->nodes) {
        if (node.weights.count) node.weights.first = u32(keys.float_count);
        keys.float_count += node.weights.count;
    }
    for (ChannelPlan& plan : cook->channels) {
        const bool unit =
            plan.channel.property == Property::Rotation && plan.channel.interpolation != Interpolation::Cubic;
        if (!run_place(gltf, &keys, plan, KeyRole::Times, &plan.channel.times) ||
            !run_place(gltf, &keys, plan, unit ? KeyRole::Rotations : KeyRole::Values, &plan.channel.values))
            return fail_memory(cook->error);
    }
    if (!cook_count_fits(cook, keys.float_count, "animation keys and morph weights")) return false;
    const Slice<f32> floats = cook_table(cook, &cook->model.floats, keys.float_count);
    if (!floats.data || !cook_each(cook, keys.runs.count, 64,
                                   [&](usize i, Error* error) { return run_read(gltf, &keys.runs[i], floats, error); }))
        return false;
    default_weights_copy(cook, floats);
    for (const KeyRun& run : keys.runs)
        if (run.mended)
            cook_warn(cook, "/animations/%u/samplers/%u/%s", run.animation, run.sampler,
                      run.role == KeyRole::Times ? "input: times that go back or are not finite were moved"
                                                 : "output: numbers that are not finite were set to zero");
    return tables_write(cook);
}

} // namespace vt
