#include "render/compute_raster.h"

#include "shared/channels.h"

namespace vt {
namespace {

// Below this, finding what is hidden takes longer than drawing it.
constexpr u64 MIN_CLUSTERS_TO_OCCLUDE = 1024;

Workload workload_of(const Recording& frame) {
    const DrawList& list = frame.scene->list;
    if (!has_option(frame, OPTION_CHANNEL)) return list.opaque;
    return {list.opaque.triangles + list.transparent.triangles, list.opaque.pieces + list.transparent.pieces};
}

// NVIDIA's Hopper chips keep only a token rasteriser.
bool has_slow_rasteriser(const Adapter& adapter) {
    return adapter.properties.vendorID == 0x10de && adapter.properties.deviceID >> 8 == 0x23;
}

// Elsewhere compute wins once triangles are small: see docs/frames.md.
bool computes_view(const Recording& frame, u64 samples) {
    constexpr u64 SAMPLES_FOR_A_TRIANGLE = 4;
    if (frame.settings->raster != Raster::Auto) return frame.settings->raster == Raster::Compute;
    return has_slow_rasteriser(*frame.device->adapter) ||
           workload_of(frame).triangles * SAMPLES_FOR_A_TRIANGLE >= samples;
}

u64 piece_count(const DrawList& list) { return list.opaque.pieces + list.transparent.pieces; }

} // namespace

void compute_raster_plan(Recording* frame) {
    const FrameSettings& settings = *frame->settings;
    const Scene& scene = *frame->scene;
    if (!frame->device->adapter->can_raster_in_compute || scene.list.cluster_count >= MAX_SCENE_CLUSTERS ||
        workload_of(*frame).pieces == 0)
        return;
    const Target& target = *frame->target;
    const u64 map_size = target_shadow_map_size(target);
    if (has_option(*frame, OPTION_SHADOWS) && computes_view(*frame, map_size * map_size))
        frame->options |= OPTION_COMPUTED_SHADOWS;
    // These two draw the opaque surfaces a second time, over the hardware's own depth.
    if (settings.is_forward || settings.channel == CHANNEL_OVERDRAW) return;
    if (!computes_view(*frame, target_pixels(target) * target.samples)) return;
    frame->options |= OPTION_COMPUTED_SAMPLES;
    if (is_enabled(settings, Optimization::OcclusionCulling) && scene.list.cluster_count >= MIN_CLUSTERS_TO_OCCLUDE &&
        target.history.scene == scene.serial)
        frame->options |= OPTION_PYRAMID;
}

bool compute_raster_prepare(Recording* frame, Error* error) {
    Scene* scene = frame->scene;
    const u64 words = 4 * scene->list.cluster_count + 2 * piece_count(scene->list);
    return !computes_any_view(*frame) ||
           gpu_buffer_reserve(&frame->renderer->device, &scene->raster_lists, words * sizeof(u32), error);
}

RasterTables compute_raster_tables(const Recording& frame) {
    const DrawList& list = frame.scene->list;
    const Target& target = *frame.target;
    Address next = frame.scene->raster_lists.span.address;
    auto take = [&](u64 words) { return (next += words * sizeof(u32)) - words * sizeof(u32); };
    RasterTables tables = {.last_view_projection = target.history.view_projection,
                           .draw_of_piece = take(piece_count(list)),
                           .draw_of_cluster = take(list.cluster_count),
                           .later_pieces = take(piece_count(list)),
                           .candidates = take(list.cluster_count),
                           .later_candidates = take(list.cluster_count),
                           .drawn = take(list.cluster_count),
                           .slices = target.buffers.slices.address,
                           .rounds = target.buffers.rounds.address,
                           .samples = target.buffers.samples.address,
                           .pyramid = target.buffers.pyramid.address,
                           .slice_capacity = u32(target.buffers.slices.size / (2 * sizeof(u32)))};
    for (u32 level = 0; level < PYRAMID_LEVELS; level++)
        tables.level_starts[level] = pyramid_level_start(target, level);
    return tables;
}

void compute_raster_begin(Recording* frame) {
    const Scene& scene = *frame->scene;
    if (!computes_any_view(*frame) || scene.is_numbered) return;
    record_push(frame, {.index = u32(piece_count(scene.list)), .count = u32(scene.list.cluster_count)});
    dispatch_list(frame, Program::Number, div_ceil(u32(scene.list.cluster_count), GROUP));
}

void compute_raster_round(Recording* frame, Push view, u32 round) {
    const bool is_shadow = round >= ROUND_SHADOWS;
    auto work_through = [&](Program program, usize list) {
        dispatch_indirect(frame, program, frame->target->buffers.rounds, round * sizeof(RasterRound) + list);
    };
    view.index = round;
    view.count = u32(workload_of(*frame).pieces);
    record_push(frame, view);
    if (round == ROUND_SECOND)
        work_through(Program::CullPieces, offsetof(RasterRound, pieces));
    else
        dispatch_list(frame, Program::CullPieces, div_ceil(view.count, GROUP));
    work_through(Program::CullClusters, offsetof(RasterRound, candidates));
    end_pass(frame, "cull");
    work_through(is_shadow ? Program::ShadowSmall : Program::RasterSmall, offsetof(RasterRound, drawn));
    work_through(is_shadow ? Program::ShadowLarge : Program::RasterLarge, offsetof(RasterRound, slices));
    end_pass(frame, is_shadow ? "shadows" : "visibility");
}

} // namespace vt
