#include "render/frame.h"

#include "os/clock.h"
#include "render/compute_raster.h"
#include "render/passes.h"
#include "shared/channels.h"

namespace vt {
namespace {

void record_visibility(Recording* frame) {
    pass_visibility(frame);
    if (frame->needs.ids) pass_classify(frame);
}

bool starts_tracing(const FrameStep& step) {
    return step.kind == StepKind::Trace && step.rays == 0 && step.rows.first == 0;
}

void record_rays(Recording* frame) {
    if (starts_tracing(frame->step)) {
        record_visibility(frame);
        pass_guides(frame);
    }
    pass_trace(frame);
}

void record_picture(Recording* frame) {
    pass_shadows(frame);
    record_visibility(frame);
    if (has_option(*frame, OPTION_OCCLUSION)) pass_occlusion(frame);
    pass_shade(frame);
    if (has_option(*frame, OPTION_LAYERS)) pass_layers(frame);
    if (frame->settings->channel == CHANNEL_OVERDRAW) pass_overdraw(frame);
    pass_resolve(frame);
}

void record_passes(Recording* frame) {
    pass_pose(frame);
    compute_raster_begin(frame);
    if (frame->step.kind == StepKind::Trace) record_rays(frame);
    if (frame->step.kind == StepKind::Filter) pass_filter_traced(frame);
    if (step_makes_picture(frame->step)) record_picture(frame);
    if (frame->step.kind == StepKind::Survey) {
        record_visibility(frame);
        pass_survey(frame);
    }
    if (step_marks(frame->step)) {
        pass_visibility(frame);
        pass_marks(frame);
    }
}

void record_frame(Recording* frame) {
    Device* device = &frame->renderer->device;
    FrameSlot* slot = frame->slot;
    frame->has_failed = !commands_begin(device, &slot->commands, frame->error);
    if (frame->has_failed) return;
    gpu_arena_rewind(device, &slot->uploads);
    gpu_arena_rewind(device, &slot->readbacks);
    gpu_arena_rewind(device, &slot->constants);
    frame->commands = slot->commands.buffer;
    frame->bound_pipeline = VK_NULL_HANDLE;
    frame->bound_model = nullptr;
    array_clear(&frame->missing);

    record_barrier(frame);
    slot->pass_count = 0;
    slot->counters = nullptr;
    if (slot->timestamps) {
        device->vk.CmdResetQueryPool(frame->commands, slot->timestamps, 0, MAX_TIMED_PASSES + 1);
        device->vk.CmdWriteTimestamp2(frame->commands, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, slot->timestamps, 0);
    }
    frame_bind(frame);
    if (frame->has_failed) return;
    const TargetBuffers& buffers = frame->target->buffers;
    record_clear(frame, buffers.counters);
    record_clear(frame, frame->scene->buffers.bins);
    if (computes_any_view(*frame)) record_clear(frame, buffers.rounds);
    const bool makes_picture = step_makes_picture(frame->step);
    if (makes_picture && frame->needs.layer_heads) record_clear(frame, buffers.layer_heads);
    if (makes_picture && frame->needs.backdrop) record_clear(frame, buffers.hidden_glass);

    record_passes(frame);
    const GpuSpan counters = frame_allocate(frame, &slot->readbacks, sizeof(Counters));
    record_copy(frame, buffers.counters, counters);
    record_barrier(frame);
    slot->counters = reinterpret_cast<const Counters*>(counters.mapped);
}

// Notes what the GPU now has.
void keep_results(const Recording& frame) {
    for (SceneInstance* instance : frame.scene->instances) {
        const Actor& actor = instance->actor;
        instance->held = {actor.pose->geometry_version, actor.pose->material_version, actor.place_version};
    }
    frame.scene->is_numbered |= computes_any_view(frame);
    Target* target = frame.target;
    const bool makes_picture = step_makes_picture(frame.step);
    for (u32 i = 0; makes_picture && i < frame.needs.shadow_maps; i++) {
        target->shadows.contents[i] = frame.shadow_contents[i];
        target->shadows.is_drawn = true;
    }
    if (frame.needs.computed_samples &&
        (makes_picture || starts_tracing(frame.step) || frame.step.kind == StepKind::Survey || step_marks(frame.step)))
        target->history = {frame.scene->serial, frame.constants.view_projection, frame.needs.pyramid};
    if (makes_picture) {
        target->has_picture = true;
        target->is_opaque = frame.constants.background.w > 0 || has_option(frame, OPTION_SKY);
        target->is_painted_over = false;
        target->picture_version++;
    }
    frame.slot->options = frame.options;
    frame.renderer->frame_count++;
}

// Sets *is_whole to false when the picture lost layers and the target has been told to make more room.
bool draw_once(Recording* frame, bool* is_whole, Error* error) {
    Renderer* renderer = frame->renderer;
    Device* device = &renderer->device;
    if (!device_wait(device, frame->slot->commands.ticket, error)) return false;
    gpu_trace_collect(renderer, FRAMES_IN_FLIGHT - 1);
    const u64 start = clock_now_ns();
    Scratch scratch;
    if (!frame_plan(frame, scratch, error) || !target_prepare(renderer, frame->target, frame->needs, error) ||
        !compute_raster_prepare(frame, error))
        return false;

    record_frame(frame);
    if (!frame->has_failed && frame->missing.count) {
        if (!renderer_compile(renderer, frame->missing, error)) return false;
        record_frame(frame);
    }
    if (frame->has_failed || !commands_submit(device, &frame->slot->commands, error)) return false;
    keep_results(*frame);
    frame->slot->cpu_ms = clock_ms_since(start);

    const Counters* counters = frame->needs.layers && step_makes_picture(frame->step) ? frame->slot->counters : nullptr;
    if (counters && !device_wait(device, frame->slot->commands.ticket, error)) return false;
    *is_whole = !counters || counters->layers < frame->constants.layer_capacity;
    if (*is_whole) return true;
    frame->target->has_picture = false;
    frame->target->layers_wanted = min(u64(counters->layers) + counters->layers / 4 + 1, MAX_LAYERS);
    return counters->layers < MAX_LAYERS ||
           fail(error, ErrorCode::OutOfMemory,
                "there are more than %u transparent fragments; a smaller picture has fewer", u32(MAX_LAYERS));
}

} // namespace

bool frame_submit(Renderer* renderer, Scene* scene, Target* target, const FrameSettings& settings, FrameStep step,
                  Error* error) {
    for (bool is_whole = false; !is_whole;) {
        FrameSlot* slot = &renderer->slots[renderer->frame_count % FRAMES_IN_FLIGHT];
        Recording frame = {renderer, scene, target, &settings, step, slot, &renderer->device};
        frame.error = error;
        defer { array_free(&frame.missing); };
        if (draw_once(&frame, &is_whole, error)) continue;
        target_drop_layers(renderer, target);
        return false;
    }
    return true;
}

bool frame_rehearse(Renderer* renderer, Scene* scene, Target* target, const FrameSettings& settings, FrameStep step,
                    Array<PipelineKey>* missing, Error* error) {
    FrameSlot slot = {};
    Recording frame = {renderer, scene, target, &settings, step, &slot, &renderer->mute_device};
    frame.error = error;
    Scratch scratch;
    if (!frame_plan(&frame, scratch, error)) return false;
    frame.missing = *missing;
    record_passes(&frame);
    *missing = frame.missing;
    return !frame.has_failed;
}

bool frame_times(Renderer* renderer, FrameTimes* times, Error* error) {
    if (renderer->frame_count == 0) return fail(error, ErrorCode::InvalidArgument, "no frame has been drawn");
    Device* device = &renderer->device;
    const FrameSlot& slot = renderer->slots[(renderer->frame_count - 1) % FRAMES_IN_FLIGHT];
    *times = {slot.options, slot.cpu_ms};
    if (!device_wait(device, slot.commands.ticket, error)) return false;
    if (slot.counters) {
        times->triangles = load_unaligned<u64>(&slot.counters->triangles[0]);
        times->shadow_triangles = load_unaligned<u64>(&slot.counters->triangles[2]);
    }
    if (!slot.timestamps) return true;

    u64 ticks[MAX_TIMED_PASSES + 1];
    const VkResult result =
        device->vk.GetQueryPoolResults(device->handle, slot.timestamps, 0, slot.pass_count + 1, sizeof ticks, ticks,
                                       sizeof(u64), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    if (!vulkan_check(result, "read the GPU's timers", error)) return false;
    for (u32 i = 0; i < slot.pass_count; i++) {
        const f64 ms =
            f64(max(ticks[i + 1], ticks[i]) - ticks[i]) * device->adapter->properties.limits.timestampPeriod * 1e-6;
        u32 index = 0;
        while (index < times->pass_count && !str_equal(times->passes[index].name, slot.pass_names[i])) index++;
        times->pass_count = max(times->pass_count, index + 1);
        times->passes[index] = {slot.pass_names[i], times->passes[index].milliseconds + ms};
        times->gpu_ms += ms;
    }
    return true;
}

} // namespace vt
