// The animation player of an instance.
#include "api/world.h"

namespace vt {
namespace {

static_assert(VT_MAX_CLIPS == MAX_CLIPS);

bool require_amount(f64 value, const char* what, Error* error) {
    return (value >= 0 && value <= FLT_MAX) ||
           fail(error, ErrorCode::InvalidArgument, "the %s is %g, but must be finite and not negative", what, value);
}

bool require_finite(f64 value, const char* what, Error* error) {
    return fabs(value) <= FLT_MAX || fail(error, ErrorCode::InvalidArgument, "the %s is not finite", what);
}

bool require_animation(const InstanceEntry& entry, u32 animation, Error* error) {
    return require_index(animation, entry.model->asset.model.animations.count, "animation", "model", error);
}

bool find_animation(const Model& model, const char* name, u32* animation, Error* error) {
    for (*animation = 0; *animation < model.animations.count; ++*animation)
        if (strcmp(model_text(model, model.animations[*animation].name), name) == 0) return true;
    return fail(error, ErrorCode::InvalidArgument, "the model has no animation named \"%s\"", name);
}

void follow_player(SceneInstance* instance) { pose_set_mix(instance->actor.pose, player_mix(instance->player)); }

// A pose that vt_scene_animate has set is left alone.
void advance(SceneInstance* instance, f64 seconds) {
    if (instance->player.count == 0) return;
    player_advance(&instance->player, seconds);
    follow_player(instance);
}

// Runs `change(Clip*, Error*)` on a clip that is playing.
template <typename Change>
vt_result change_clip(vt_context* context, vt_instance instance, u32 animation, vt_error* out, Change change) {
    return with_instance(context, instance, out, [&](const InstanceEntry& entry, Error* error) {
        if (!require_animation(entry, animation, error)) return false;
        Clip* clip = player_find(&entry.instance->player, animation);
        if (!clip || clip->is_stopped)
            return fail(error, ErrorCode::InvalidArgument, "animation %u is not playing", animation);
        if (!change(clip, error)) return false;
        follow_player(entry.instance);
        return true;
    });
}

} // namespace
} // namespace vt

using namespace vt;

vt_result vt_instance_play(vt_context* context, vt_instance instance, const vt_play_desc* given, vt_error* out) {
    return with_instance(context, instance, out, [&](const InstanceEntry& entry, Error* error) {
        const Model& model = entry.model->asset.model;
        vt_play_desc desc;
        if (!read_struct(given, &desc, error) ||
            (desc.name && !find_animation(model, desc.name, &desc.animation, error)) ||
            !require_animation(entry, desc.animation, error) || !require_finite(desc.speed, "speed", error) ||
            !require_amount(desc.weight, "weight", error) || !require_amount(desc.fade, "fade", error))
            return false;
        const PlayRequest request = {desc.animation,
                                     desc.loop,
                                     desc.keep_others,
                                     desc.speed == 0 ? 1 : desc.speed,
                                     desc.weight == 0 ? 1 : desc.weight,
                                     desc.fade};
        if (!player_play(&entry.instance->player, model, request))
            return fail(error, ErrorCode::InvalidArgument, "the instance plays %u clips already", MAX_CLIPS);
        follow_player(entry.instance);
        return true;
    });
}

vt_result vt_instance_stop(vt_context* context, vt_instance instance, uint32_t animation, double fade, vt_error* out) {
    return with_instance(context, instance, out, [&](const InstanceEntry& entry, Error* error) {
        if ((animation != VT_NO_INDEX && !require_animation(entry, animation, error)) ||
            !require_amount(fade, "fade", error))
            return false;
        if (entry.instance->player.count == 0) return true;
        player_stop(&entry.instance->player, animation, fade);
        follow_player(entry.instance);
        return true;
    });
}

vt_result vt_clip_describe(vt_context* context, vt_instance instance, uint32_t animation, vt_clip_info* info,
                           vt_error* out) {
    return with_instance(context, instance, out, [&](const InstanceEntry& entry, Error* error) {
        if (!require_animation(entry, animation, error)) return false;
        const Clip* clip = player_find(&entry.instance->player, animation);
        if (!clip) return write_struct({}, info, error);
        return write_struct(
            {0, !clip->is_stopped, clip_has_ended(*clip), clip->loops, clip->time, clip->speed, clip->weight}, info,
            error);
    });
}

vt_result vt_clip_set_time(vt_context* context, vt_instance instance, uint32_t animation, double seconds,
                           vt_error* out) {
    return change_clip(context, instance, animation, out, [&](Clip* clip, Error* error) {
        if (!require_finite(seconds, "time", error)) return false;
        clip_seek(clip, seconds);
        return true;
    });
}

vt_result vt_clip_set_speed(vt_context* context, vt_instance instance, uint32_t animation, double speed,
                            vt_error* out) {
    return change_clip(context, instance, animation, out, [&](Clip* clip, Error* error) {
        if (!require_finite(speed, "speed", error)) return false;
        clip_set_speed(clip, speed);
        return true;
    });
}

vt_result vt_clip_set_weight(vt_context* context, vt_instance instance, uint32_t animation, double weight,
                             vt_error* out) {
    return change_clip(context, instance, animation, out, [&](Clip* clip, Error* error) {
        if (!require_amount(weight, "weight", error)) return false;
        clip_fade(clip, weight, 0);
        return true;
    });
}

vt_result vt_instance_advance(vt_context* context, vt_instance instance, double seconds, vt_error* out) {
    return with_instance(context, instance, out, [&](const InstanceEntry& entry, Error* error) {
        if (!require_amount(seconds, "step of time", error)) return false;
        advance(entry.instance, seconds);
        return true;
    });
}

vt_result vt_scene_advance(vt_context* context, vt_scene handle, double seconds, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        Scene** scene = find(context->scenes, handle.id, "scene", error);
        if (!scene || !require_amount(seconds, "step of time", error)) return false;
        for (SceneInstance* instance : (*scene)->instances) advance(instance, seconds);
        return true;
    });
}
