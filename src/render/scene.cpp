#include "render/scene.h"

#include "scene/bounds.h"

namespace vt {
namespace {

constexpr u32 GROUND_POSES = 24;

// The words that each moving stream of a draw takes, or 0.
struct MovingStreams {
    u64 positions;
    u64 normals;
    u64 tangents;
    u64 colors;
    u64 uvs;
};

MovingStreams moving_streams(const Model& model, const Primitive& primitive) {
    const u64 count = primitive.vertex_count;
    MovingStreams streams = {3 * count, primitive.normals != NONE ? count : 0, primitive.tangents != NONE ? count : 0};
    for (const MorphTarget& target : model_range(model.morph_targets, primitive.targets)) {
        if (target.colors != NONE && primitive.colors != NONE) streams.colors = 2 * count;
        if (target.uvs != NONE) streams.uvs = 2 * count * primitive.uv_sets;
    }
    return streams;
}

struct DeformationNeeds {
    u64 count;
    u64 groups;
    u64 words;
};

DeformationNeeds deformation_needs(const Scene& scene) {
    DeformationNeeds needs = {};
    for (const DrawPlan& plan : scene.list.draws) {
        if (!plan.is_deformed) continue;
        const Primitive& primitive = scene.pose->model->primitives[plan.primitive];
        const MovingStreams streams = moving_streams(*scene.pose->model, primitive);
        needs.count++;
        needs.groups += div_ceil(primitive.vertex_count, GROUP);
        needs.words += streams.positions + streams.normals + streams.tangents + streams.colors + streams.uvs;
    }
    return needs;
}

bool allocate_buffers(Device* device, Scene* scene, const DeformationNeeds& needs, Error* error) {
    const Pose& pose = *scene->pose;
    const DrawList& list = scene->list;
    SceneBuffers& buffers = scene->buffers;
    const struct {
        GpuSpan* span;
        u64 size;
    } parts[] = {
        {&buffers.transforms, slice_bytes(pose.transforms).count},
        {&buffers.nodes, pose.placements.count * sizeof(u32)},
        {&buffers.boxes, needs.count ? slice_bytes(pose.boxes).count : 0},
        {&buffers.joints, slice_bytes(pose.joints).count},
        {&buffers.weights, slice_bytes(pose.weights).count},
        {&buffers.materials, pose.materials.count * MATERIAL_STRIDE},
        {&buffers.draws, list.draws.count * sizeof(Draw)},
        {&buffers.visible, list.instance_count * sizeof(Visible)},
        {&buffers.commands, 2 * list.draws.count * sizeof(DrawCommand)},
        {&buffers.bins, list.batches.count * sizeof(Bin)},
        {&buffers.deformations, needs.count * sizeof(Deformation)},
        {&buffers.deformation_of_group, needs.groups * sizeof(u32)},
        {&buffers.morph_targets, pose.model->morph_targets.count * sizeof(MorphStreams)},
        {&buffers.deformed_vertices, needs.words * sizeof(u32)},
    };
    u64 total = 0;
    for (const auto& part : parts) total += align_up(part.size, GPU_ALIGNMENT);
    if (!gpu_buffer_reserve(device, &scene->memory, total, error)) return false;
    GpuSpan rest = scene->memory.span;
    for (const auto& part : parts) {
        *part.span = {rest.buffer, rest.offset, part.size, rest.address};
        rest.offset += align_up(part.size, GPU_ALIGNMENT);
        rest.address += align_up(part.size, GPU_ALIGNMENT);
    }
    return true;
}

Draw rigid_draw(const GpuModel& gpu, const DrawPlan& plan, const Batch& batch, u32 first_visible) {
    const Primitive& primitive = gpu.model->primitives[plan.primitive];
    return {.indices = geometry_address(gpu, primitive.indices),
            .positions = geometry_address(gpu, primitive.positions),
            .normals = geometry_address(gpu, primitive.normals),
            .tangents = geometry_address(gpu, primitive.tangents),
            .colors = geometry_address(gpu, primitive.colors),
            .uvs = geometry_address(gpu, primitive.uvs),
            .clusters = geometry_address(gpu, primitive.clusters),
            .center = aabb_center(primitive.bounds),
            .vertex_count = primitive.vertex_count,
            .half_size = aabb_half_size(primitive.bounds),
            .uv_sets = primitive.uv_sets,
            .first_index = primitive.indices,
            .index_count = primitive.index_count,
            .first_transform = plan.placements.first,
            .instance_count = plan.placements.count,
            .first_visible = first_visible,
            .batch = plan.batch,
            .flags = batch.flags,
            .primitive_count = primitive_count(primitive),
            .first_cluster = plan.first_cluster,
            .first_piece = plan.first_piece};
}

// Points the draw at vertices of its own, taken from *next_vertices, and returns the job that fills them.
Deformation deform_draw(const Scene& scene, const DrawPlan& plan, Draw* draw, Address* next_vertices) {
    const Model& model = *scene.pose->model;
    const Primitive& primitive = model.primitives[plan.primitive];
    const Placement& placement = scene.pose->placements[plan.placements.first];
    Deformation job = {draw->positions, draw->normals, draw->tangents, draw->colors, draw->uvs};
    job.vertex_count = primitive.vertex_count;
    job.uv_sets = primitive.uv_sets;
    // Mesa's llvmpipe runs a loop's body once even for a count of zero, so these must be readable.
    job.influences = job.joints = job.targets = job.weights = scene.buffers.draws.address;
    if (placement.first_joint != NONE) {
        job.influences = geometry_address(*scene.gpu_model, primitive.influences);
        job.influence_count = primitive.influence_count;
        job.joints = scene.buffers.joints.address + placement.first_joint * sizeof(Transform);
    }
    if (placement.first_weight != NONE) {
        job.targets = scene.buffers.morph_targets.address + primitive.targets.first * sizeof(MorphStreams);
        job.target_count = primitive.targets.count;
        job.weights = scene.buffers.weights.address + placement.first_weight * sizeof(f32);
    }
    auto redirect = [&](Address* stream, u64 words) -> Address {
        if (words == 0) return 0;
        *stream = *next_vertices;
        *next_vertices += words * sizeof(u32);
        return *stream;
    };
    const MovingStreams streams = moving_streams(model, primitive);
    job.out_positions = redirect(&draw->positions, streams.positions);
    job.out_normals = redirect(&draw->normals, streams.normals);
    job.out_tangents = redirect(&draw->tangents, streams.tangents);
    job.out_colors = redirect(&draw->colors, streams.colors);
    job.out_uvs = redirect(&draw->uvs, streams.uvs);
    draw->flags |= DRAW_DEFORMED;
    return job;
}

// The tables that never change. The pose itself goes with the first frame.
bool send_tables(Uploader* uploader, Scene* scene, const DeformationNeeds& needs, Error* error) {
    const GpuModel& gpu = *scene->gpu_model;
    Scratch scratch;
    const Slice<Draw> draws = arena_push_slice<Draw>(scratch, scene->list.draws.count);
    const Slice<Deformation> jobs = arena_push_slice<Deformation>(scratch, needs.count);
    const Slice<u32> job_of_group = arena_push_slice<u32>(scratch, needs.groups);
    const Slice<MorphStreams> targets = arena_push_slice<MorphStreams>(scratch, gpu.model->morph_targets.count);
    const Slice<u32> nodes = arena_push_slice<u32>(scratch, scene->pose->placements.count);
    if (!draws.data || !jobs.data || !job_of_group.data || !targets.data || !nodes.data) return fail_memory(error);
    for (usize i = 0; i < nodes.count; i++) nodes[i] = scene->pose->placements[i].node;

    u32 first_visible = 0;
    u32 job_count = 0;
    Address next_vertices = scene->buffers.deformed_vertices.address;
    for (usize i = 0; i < draws.count; i++) {
        const DrawPlan& plan = scene->list.draws[i];
        draws[i] = rigid_draw(gpu, plan, scene->list.batches[plan.batch], first_visible);
        first_visible += plan.placements.count;
        if (!plan.is_deformed) continue;
        jobs[job_count] = deform_draw(*scene, plan, &draws[i], &next_vertices);
        jobs[job_count].first_group = scene->deformation_groups;
        for (u32 left = div_ceil(draws[i].vertex_count, GROUP); left > 0; left--)
            job_of_group[scene->deformation_groups++] = job_count;
        job_count++;
    }
    for (usize i = 0; i < targets.count; i++) {
        const MorphTarget& target = gpu.model->morph_targets[i];
        targets[i] = {geometry_address(gpu, target.positions), geometry_address(gpu, target.normals),
                      geometry_address(gpu, target.tangents), geometry_address(gpu, target.colors),
                      geometry_address(gpu, target.uvs)};
    }
    const SceneBuffers& buffers = scene->buffers;
    return upload_buffer(uploader, buffers.draws, slice_bytes(draws), error) &&
           upload_buffer(uploader, buffers.nodes, slice_bytes(nodes), error) &&
           upload_buffer(uploader, buffers.deformations, slice_bytes(jobs), error) &&
           upload_buffer(uploader, buffers.deformation_of_group, slice_bytes(job_of_group), error) &&
           upload_buffer(uploader, buffers.morph_targets, slice_bytes(targets), error) && upload_flush(uploader, error);
}

bool prepare_to_draw(Renderer* renderer, Scene* scene, u32 variant, Error* error) {
    scene->serial = ++renderer->serials;
    if (!draws_build(&scene->arena, *scene->pose, variant, &scene->list, error)) return false;
    const DeformationNeeds needs = deformation_needs(*scene);
    return allocate_buffers(&renderer->device, scene, needs, error) &&
           send_tables(&renderer->uploader, scene, needs, error);
}

} // namespace

Scene* scene_create(Renderer* renderer, const Model& model, const GpuModel* gpu_model, SceneChoice choice, Pool* pool,
                    Error* error) {
    auto* scene = static_cast<Scene*>(calloc(1, sizeof(Scene)));
    if (!scene) {
        fail_memory(error);
        return nullptr;
    }
    scene->gpu_model = renderer ? gpu_model : nullptr;
    scene->pose = pose_create(&scene->arena, model, choice.scene, pool, error);
    if (scene->pose && (!renderer || prepare_to_draw(renderer, scene, choice.variant, error))) return scene;
    scene_destroy(renderer, scene);
    return nullptr;
}

void scene_destroy(Renderer* renderer, Scene* scene) {
    if (!scene) return;
    if (scene->gpu_model) {
        gpu_buffer_release(&renderer->device, &scene->memory);
        gpu_buffer_release(&renderer->device, &scene->raster_lists);
        trace_scene_release(&renderer->device, &scene->traced);
    }
    arena_release(&scene->arena);
    free(scene);
}

Aabb scene_ground_bounds(Scene* scene, Pool* pool) {
    const PoseMoment now = pose_moment(*scene->pose);
    if (scene->ground.is_known && scene->ground.animation == now.animation) return scene->ground.bounds;
    const TimeRange range = animation_range(*scene->pose->model, now.animation);
    const u32 poses = range.end > range.start ? GROUND_POSES : 1;
    Aabb bounds = AABB_EMPTY;
    for (u32 i = 0; i < poses; i++) {
        pose_animate(scene->pose, now.animation, lerp(range.start, range.end, f32(i) / (GROUND_POSES - 1)), pool);
        bounds = aabb_union(bounds, pose_exact_bounds(*scene->pose, pool));
    }
    pose_animate(scene->pose, now.animation, now.time, pool);
    scene->ground = {true, now.animation, bounds};
    return bounds;
}

} // namespace vt
