#include "render/trace_scene.h"

#include "render/scene.h"
#include "scene/bvh.h"

namespace vt {
namespace {

constexpr u32 PROXY_SIDE = 256;

bool send_table(Renderer* renderer, TraceScene* traced, Bytes table, GpuSpan* span, Error* error) {
    return gpu_allocate(&renderer->device, &traced->table_memory, table.count, span, error) &&
           upload_buffer(&renderer->uploader, *span, table, error);
}

// A hit names a placement and a primitive; these two tables lead from there to the draw that has its vertices.
bool send_draw_tables(Renderer* renderer, Scene* scene, Error* error) {
    Scratch scratch;
    const Slice<u32> bases = arena_push_slice<u32>(scratch, scene->world.placement_count);
    if (!bases.data) return fail_memory(error);
    u64 count = 0;
    for (const Actor* actor : scene->world.actors) {
        const Pose& pose = *actor->pose;
        for (usize i = 0; i < pose.placements.count; i++) {
            const Range primitives = pose.model->meshes[pose.placements[i].mesh].primitives;
            bases[actor->first_placement + i] = u32(count) - primitives.first; // may wrap, and wraps back in the shader
            count += primitives.count;
        }
    }
    const Slice<u32> draws = count < NONE ? arena_push_slice<u32>(scratch, count) : Slice<u32>{};
    if (!draws.data) return fail_memory(error);
    for (u32 i = 0; i < scene->list.draws.count; i++) {
        const DrawPlan& plan = scene->list.draws[i];
        const u32 first = scene->world.actors[plan.source]->first_placement + plan.placements.first;
        for (const u32 base : bases.sub(first, plan.placements.count)) draws[base + plan.primitive] = i;
    }
    TraceScene* traced = &scene->traced;
    return send_table(renderer, traced, slice_bytes(bases), &traced->draws_of_placements, error) &&
           send_table(renderer, traced, slice_bytes(draws), &traced->draws_of_primitives, error);
}

struct Proxies {
    Array<u8> texels;
    Map<uintptr_t, u32> offsets; // by the address of the texture
};

bool add_proxy(Proxies* proxies, const Model& model, const MaterialBindings& bindings, u32 slot, ProxyTexture* proxy) {
    const u32 texture = bindings.textures[slot];
    const TextureLevels levels = texture_levels_within(model, model.textures[texture], PROXY_SIDE);
    bool is_new;
    u32* offset = map_find_or_insert(&proxies->offsets, reinterpret_cast<uintptr_t>(&model.textures[texture]), &is_new);
    if (!offset) return false;
    if (is_new) *offset = u32(proxies->texels.count / sizeof(u32));
    const Sampler sampler = bindings.samplers[slot];
    *proxy = {*offset, levels.width, levels.height, u32(sampler.wrap_u) | u32(sampler.wrap_v) << 8};
    for (usize y = 0; is_new && y < levels.height; y++) {
        if (!array_append(&proxies->texels, levels.texels + y * mip_pitch(levels.width), levels.width * sizeof(u32)))
            return false;
    }
    return true;
}

// The proxies of a program's own material lie one after the other. Returns the texels that they take.
u32 place_own_proxies(const SceneOwnMaterial& own, ProxyMaterial* proxies) {
    u32 count = 0;
    for (u32 k = 0; k < PROXY_COUNT; k++) {
        const TextureUse& use = own.material->maps[PROXY_SLOTS[k]];
        if (!use.texture) continue;
        proxies->textures[k] = {own.first_proxy_texel + count, OWN_PROXY_SIDE, OWN_PROXY_SIDE,
                                u32(use.sampler.wrap_u) | u32(use.sampler.wrap_v) << 8};
        count += OWN_PROXY_SIDE * OWN_PROXY_SIDE;
    }
    return count;
}

bool send_materials(Renderer* renderer, Scene* scene, Error* error) {
    TraceScene* traced = &scene->traced;
    Scratch scratch;
    Proxies proxies = {};
    defer {
        array_free(&proxies.texels);
        map_free(&proxies.offsets);
    };
    const Slice<ProxyMaterial> materials = arena_push_slice<ProxyMaterial>(scratch, scene->list.batches.count);
    if (!materials.data) return fail_memory(error);
    for (SceneOwnMaterial& own : scene->own_materials) {
        ProxyMaterial unused;
        own.first_proxy_texel = u32(proxies.texels.count / sizeof(u32));
        if (!array_resize(&proxies.texels, proxies.texels.count + place_own_proxies(own, &unused) * sizeof(u32)))
            return fail_memory(error);
    }
    for (usize i = 0; i < materials.count; i++) {
        const u32 index = scene->list.batches[i].material;
        const SceneMaterial& source = scene->materials[index];
        const Material& material = *source.values;
        const Model& model = *source.gpu_model->model;
        traced->has_clearcoat |= (material.features & FEATURE_CLEARCOAT) != 0;
        materials[i].source = scene->buffers.materials.address + u64(index) * MATERIAL_STRIDE;
        if (source.own) place_own_proxies(*source.own, &materials[i]);
        for (u32 k = 0; !source.own && k < PROXY_COUNT; k++) {
            if ((material.slots >> PROXY_SLOTS[k] & 1) &&
                !add_proxy(&proxies, model, model.bindings[source.index], PROXY_SLOTS[k], &materials[i].textures[k]))
                return fail_memory(error);
        }
    }
    return send_table(renderer, traced, slice_bytes(materials), &traced->proxy_materials, error) &&
           (proxies.texels.count <= MAX_SHADER_ARRAY ||
            fail(error, ErrorCode::Unsupported, "the scene has too many textures for high quality")) &&
           send_table(renderer, traced, proxies.texels, &traced->proxy_texels, error);
}

bool send_tree(Renderer* renderer, Scene* scene, Error* error) {
    TraceScene* traced = &scene->traced;
    Arena arena = {};
    defer { arena_release(&arena); };
    Bvh bvh;
    if (!bvh_build(&bvh, &arena, scene->world, {}, renderer->pool, error)) return false;
    // Frames that are still running may read the old tree, so the new one gets memory of its own.
    gpu_buffer_release(&renderer->device, &traced->cells);
    const Bytes cells = slice_bytes(bvh.cells);
    traced->is_instanced = bvh.instanced;
    return gpu_buffer_reserve(&renderer->device, &traced->cells, cells.count, error) &&
           upload_buffer(&renderer->uploader, traced->cells.span, cells, error);
}

} // namespace

bool trace_scene_update(Renderer* renderer, Scene* scene, Error* error) {
    TraceScene* traced = &scene->traced;
    if (traced->geometry_version == scene->world.geometry_version) return true;
    traced->has_tables =
        traced->has_tables || (send_draw_tables(renderer, scene, error) && send_materials(renderer, scene, error));
    const bool is_sent = traced->has_tables && send_tree(renderer, scene, error);
    if (!upload_flush(&renderer->uploader, is_sent ? error : nullptr) || !is_sent) return false;
    traced->geometry_version = scene->world.geometry_version;
    return true;
}

void trace_scene_release(Device* device, TraceScene* traced) {
    gpu_buffer_release(device, &traced->cells);
    gpu_arena_release(device, &traced->table_memory, device->last_ticket);
    traced->geometry_version = 0;
    traced->has_tables = traced->has_clearcoat = false;
}

} // namespace vt
