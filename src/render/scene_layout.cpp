#include "render/scene_layout.h"

#include "render/scene_materials.h"

namespace vt {
namespace {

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

// The lengths of the scene's tables.
struct Totals {
    u64 joints;
    u64 weights;
    u64 morph_targets;
    u64 deformations;
    u64 deformation_groups;
    u64 deformed_words;
};

const Pose& pose_of(const Scene& scene, const DrawPlan& plan) { return *scene.instances[plan.source]->actor.pose; }

// Gives each instance its part of the tables, and lists what it draws with.
bool share_out(Scene* scene, Slice<DrawSource> sources, Totals* totals, Error* error) {
    struct Shared {
        u32 first_material; // or NONE
        u32 first_morph_target;
    };
    Map<uintptr_t, Shared> models = {};
    defer { map_free(&models); };
    u64 material_count = 0;
    for (usize i = 0; i < sources.count; i++) {
        SceneInstance* instance = scene->instances[i];
        const Pose& pose = *instance->actor.pose;
        bool is_new;
        Shared* shared = map_find_or_insert(&models, reinterpret_cast<uintptr_t>(pose.model), &is_new);
        if (!shared) return fail_memory(error);
        if (is_new)
            *shared = {NONE, u32(std::exchange(totals->morph_targets,
                                               totals->morph_targets + pose.model->morph_targets.count))};
        const bool has_own = pose.materials.data != pose.model->materials.data;
        instance->sends_materials = has_own || shared->first_material == NONE;
        instance->first_material = instance->sends_materials ? u32(material_count) : shared->first_material;
        if (instance->sends_materials) material_count += pose.materials.count;
        if (!has_own) shared->first_material = instance->first_material;
        instance->first_morph_target = shared->first_morph_target;
        instance->first_joint = u32(std::exchange(totals->joints, totals->joints + pose.joints.count));
        instance->first_weight = u32(std::exchange(totals->weights, totals->weights + pose.weights.count));
        instance->held = {};
        sources[i] = {&pose, instance->actor.variant, pose.materials, instance->first_material};
    }
    if (!scene_list_own_materials(scene, sources, &material_count, error)) return false;
    if (max(max(totals->joints, totals->weights), max(totals->morph_targets, material_count * MATERIAL_STRIDE)) >= NONE)
        return fail(error, ErrorCode::Unsupported, "the scene has too many joints, morph targets or materials");

    scene->materials = arena_push_slice<SceneMaterial>(&scene->arena, material_count);
    if (!scene->materials.data) return fail_memory(error);
    for (usize i = 0; i < sources.count; i++) {
        const SceneInstance& instance = *scene->instances[i];
        for (u32 k = 0; instance.sends_materials && k < sources[i].materials.count; k++)
            scene->materials[instance.first_material + k] = {&sources[i].materials[k], instance.gpu_model, k};
    }
    for (SceneOwnMaterial& own : scene->own_materials)
        scene->materials[own.index] = {&own.material->values, own.sender->gpu_model, NONE, &own};
    return true;
}

void count_deformations(const Scene& scene, Totals* totals) {
    for (const DrawPlan& plan : scene.list.draws) {
        if (!plan.is_deformed) continue;
        const Model& model = *pose_of(scene, plan).model;
        const Primitive& primitive = model.primitives[plan.primitive];
        const MovingStreams streams = moving_streams(model, primitive);
        totals->deformations++;
        totals->deformation_groups += div_ceil(primitive.vertex_count, GROUP);
        totals->deformed_words += streams.positions + streams.normals + streams.tangents + streams.colors + streams.uvs;
    }
}

bool allocate_buffers(Device* device, Scene* scene, const Totals& totals, Error* error) {
    const u64 placements = scene->world.placement_count;
    const DrawList& list = scene->list;
    SceneBuffers& buffers = scene->buffers;
    const struct {
        GpuSpan* span;
        u64 size;
    } parts[] = {
        {&buffers.transforms, placements * sizeof(Transform)},
        {&buffers.nodes, placements * sizeof(u32)},
        {&buffers.boxes, totals.deformations ? placements * sizeof(Aabb) : 0},
        {&buffers.joints, totals.joints * sizeof(Transform)},
        {&buffers.weights, totals.weights * sizeof(f32)},
        {&buffers.materials, max<u64>(scene->materials.count, 1) * MATERIAL_STRIDE},
        {&buffers.draws, list.draws.count * sizeof(Draw)},
        {&buffers.visible, list.instance_count * sizeof(Visible)},
        {&buffers.commands, 2 * list.draws.count * sizeof(DrawCommand)},
        {&buffers.bins, list.batches.count * sizeof(Bin)},
        {&buffers.deformations, totals.deformations * sizeof(Deformation)},
        {&buffers.deformation_of_group, totals.deformation_groups * sizeof(u32)},
        {&buffers.morph_targets, totals.morph_targets * sizeof(MorphStreams)},
        {&buffers.deformed_vertices, totals.deformed_words * sizeof(u32)},
    };
    u64 total = 0;
    for (const auto& part : parts) {
        // Deformed vertices are reached through an address for each stream.
        if (part.size > MAX_SHADER_ARRAY && part.span != &buffers.deformed_vertices)
            return fail(error, ErrorCode::Unsupported, "one of the scene's tables would take 2 GiB or more");
        total += align_up(part.size, GPU_ALIGNMENT);
    }
    if (!gpu_buffer_reserve(device, &scene->memory, total, error)) return false;
    GpuSpan rest = scene->memory.span;
    for (const auto& part : parts) {
        *part.span = {rest.buffer, rest.offset, part.size, rest.address};
        rest.offset += align_up(part.size, GPU_ALIGNMENT);
        rest.address += align_up(part.size, GPU_ALIGNMENT);
    }
    return true;
}

Draw rigid_draw(const SceneInstance& instance, const DrawPlan& plan, const Batch& batch, u32 first_visible) {
    const GpuModel& gpu = *instance.gpu_model;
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
            .first_transform = instance.actor.first_placement + plan.placements.first,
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
    const SceneInstance& instance = *scene.instances[plan.source];
    const Model& model = *instance.gpu_model->model;
    const Primitive& primitive = model.primitives[plan.primitive];
    const Placement& placement = instance.actor.pose->placements[plan.placements.first];
    Deformation job = {draw->positions, draw->normals, draw->tangents, draw->colors, draw->uvs};
    job.vertex_count = primitive.vertex_count;
    job.uv_sets = primitive.uv_sets;
    // Mesa's llvmpipe runs a loop's body once even for a count of zero, so these must be readable.
    job.influences = job.joints = job.targets = job.weights = scene.buffers.draws.address;
    if (placement.first_joint != NONE) {
        job.influences = geometry_address(*instance.gpu_model, primitive.influences);
        job.influence_count = primitive.influence_count;
        job.joints = scene.buffers.joints.address + (instance.first_joint + placement.first_joint) * sizeof(Transform);
    }
    if (placement.first_weight != NONE) {
        job.targets = scene.buffers.morph_targets.address +
                      (instance.first_morph_target + primitive.targets.first) * sizeof(MorphStreams);
        job.target_count = primitive.targets.count;
        job.weights = scene.buffers.weights.address + (instance.first_weight + placement.first_weight) * sizeof(f32);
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

void fill_model_tables(const Scene& scene, Slice<u32> nodes, Slice<MorphStreams> targets) {
    u32 filled = 0;
    for (const SceneInstance* instance : scene.instances) {
        const Slice<const Placement> placements = instance->actor.pose->placements;
        for (usize i = 0; i < placements.count; i++) nodes[instance->actor.first_placement + i] = placements[i].node;
        if (instance->first_morph_target < filled) continue;
        const GpuModel& gpu = *instance->gpu_model;
        for (const MorphTarget& target : gpu.model->morph_targets)
            targets[filled++] = {geometry_address(gpu, target.positions), geometry_address(gpu, target.normals),
                                 geometry_address(gpu, target.tangents), geometry_address(gpu, target.colors),
                                 geometry_address(gpu, target.uvs)};
    }
}

// The tables that never change. The poses themselves go with the first frame.
bool send_tables(Uploader* uploader, Scene* scene, const Totals& totals, Error* error) {
    Scratch scratch;
    const Slice<Draw> draws = arena_push_slice<Draw>(scratch, scene->list.draws.count);
    const Slice<Deformation> jobs = arena_push_slice<Deformation>(scratch, totals.deformations);
    const Slice<u32> job_of_group = arena_push_slice<u32>(scratch, totals.deformation_groups);
    const Slice<MorphStreams> targets = arena_push_slice<MorphStreams>(scratch, totals.morph_targets);
    const Slice<u32> nodes = arena_push_slice<u32>(scratch, scene->world.placement_count);
    if (!draws.data || !jobs.data || !job_of_group.data || !targets.data || !nodes.data) return fail_memory(error);
    fill_model_tables(*scene, nodes, targets);

    u32 first_visible = 0;
    u32 job_count = 0;
    Address next_vertices = scene->buffers.deformed_vertices.address;
    for (usize i = 0; i < draws.count; i++) {
        const DrawPlan& plan = scene->list.draws[i];
        draws[i] = rigid_draw(*scene->instances[plan.source], plan, scene->list.batches[plan.batch], first_visible);
        first_visible += plan.placements.count;
        if (!plan.is_deformed) continue;
        jobs[job_count] = deform_draw(*scene, plan, &draws[i], &next_vertices);
        jobs[job_count].first_group = scene->deformation_groups;
        for (u32 left = div_ceil(draws[i].vertex_count, GROUP); left > 0; left--)
            job_of_group[scene->deformation_groups++] = job_count;
        job_count++;
    }
    const SceneBuffers& buffers = scene->buffers;
    return upload_buffer(uploader, buffers.draws, slice_bytes(draws), error) &&
           upload_buffer(uploader, buffers.nodes, slice_bytes(nodes), error) &&
           upload_buffer(uploader, buffers.deformations, slice_bytes(jobs), error) &&
           upload_buffer(uploader, buffers.deformation_of_group, slice_bytes(job_of_group), error) &&
           upload_buffer(uploader, buffers.morph_targets, slice_bytes(targets), error) && upload_flush(uploader, error);
}

} // namespace

bool scene_lay_out(Renderer* renderer, Scene* scene, Error* error) {
    scene_drop_layout(&renderer->device, scene);
    scene->serial = ++renderer->serials;
    const Slice<DrawSource> sources = arena_push_slice<DrawSource>(&scene->arena, scene->instances.count);
    if (!sources.data) return fail_memory(error);
    Totals totals = {};
    if (!share_out(scene, sources, &totals, error) || !draws_build(&scene->arena, sources, &scene->list, error))
        return false;
    count_deformations(*scene, &totals);
    return allocate_buffers(&renderer->device, scene, totals, error) &&
           send_tables(&renderer->uploader, scene, totals, error);
}

void scene_drop_layout(Device* device, Scene* scene) {
    gpu_buffer_release(device, &scene->memory);
    gpu_buffer_release(device, &scene->raster_lists);
    trace_scene_release(device, &scene->traced);
    arena_release(&scene->arena);
    scene->deformation_groups = 0;
    scene->is_numbered = false;
}

} // namespace vt
