#include "render/gpu_trace.h"

#include "render/renderer.h"

namespace vt {
namespace {

constexpr u32 CLOCK_READINGS = 3;

bool read_ticks(const Device& device, VkQueryPool queries, Slice<u64> ticks) {
    return device.vk.GetQueryPoolResults(device.handle, queries, 0, u32(ticks.count), ticks.count * sizeof(u64),
                                         ticks.data, sizeof(u64),
                                         VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT) == VK_SUCCESS;
}

} // namespace

// The GPU reads its clock at some moment of a round trip, so the middle of the shortest one is the best guess.
void gpu_trace_start(Renderer* renderer) {
    Device* device = &renderer->device;
    FrameSlot& slot = renderer->slots[0];
    if (!renderer->trace || !slot.timestamps) return;
    u64 shortest = UINT64_MAX;
    for (u32 i = 0; i < CLOCK_READINGS && commands_begin(device, &slot.commands, nullptr); i++) {
        device->vk.CmdResetQueryPool(slot.commands.buffer, slot.timestamps, 0, 1);
        device->vk.CmdWriteTimestamp2(slot.commands.buffer, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, slot.timestamps, 0);
        const u64 start = clock_now_ns();
        if (!commands_submit(device, &slot.commands, nullptr) || !device_wait(device, slot.commands.ticket, nullptr))
            return;
        const u64 trip = clock_now_ns() - start;
        u64 tick;
        if (trip >= shortest || !read_ticks(*device, slot.timestamps, {&tick, 1})) continue;
        shortest = trip;
        renderer->gpu_trace = {true, tick, start + trip / 2};
    }
}

void gpu_trace_collect(Renderer* renderer, u32 left) {
    GpuTrace* state = &renderer->gpu_trace;
    if (!state->is_on) return;
    Device* device = &renderer->device;
    const f64 period = device->adapter->properties.limits.timestampPeriod;
    auto add = [&](const char* name, u64 from, u64 to) {
        auto time_of = [&](u64 tick) { return state->ns + u64(f64(max(tick, state->tick) - state->tick) * period); };
        trace_add_on(renderer->trace, state->ns, "GPU", name, time_of(from), time_of(to));
    };
    const u64 count = renderer->frame_count;
    state->frames_seen = max(state->frames_seen, count - min<u64>(count, FRAMES_IN_FLIGHT));
    for (; state->frames_seen + left < count; state->frames_seen++) {
        const FrameSlot& slot = renderer->slots[state->frames_seen % FRAMES_IN_FLIGHT];
        u64 ticks[MAX_TIMED_PASSES + 1];
        if (!device_wait(device, slot.commands.ticket, nullptr) ||
            !read_ticks(*device, slot.timestamps, {ticks, slot.pass_count + 1}))
            continue;
        for (u32 i = 0; i < slot.pass_count; i++) {
            ticks[i + 1] = max(ticks[i + 1], ticks[i]);
            add(slot.pass_names[i], ticks[i], ticks[i + 1]);
        }
        add("frame", ticks[0], ticks[slot.pass_count]);
    }
}

} // namespace vt
