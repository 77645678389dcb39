// Decodes meshopt views and Draco primitives, and points the document at the results, so that later steps read plain
// accessors.
#include "asset/cook.h"
#include "base/map.h"
#include "formats/draco.h"
#include "formats/gltf_accessor.h"
#include "formats/meshopt.h"

namespace vt {
namespace {

// One compressed mesh. Primitives that name the same data in the same way share it.
struct DracoTask {
    GltfPrimitive* primitive; // the first of them
    u32 mesh;
    u32 primitive_index;
    // Accessors are shared freely and their counts may be wrong, so the results get new ones: one for each compressed
    // attribute, then one for the indices.
    u32 first_accessor;
    u32 vertex_count;
    bool indexed;
};

struct DracoUse {
    GltfPrimitive* primitive;
    u32 task;
};

MeshoptView meshopt_view(const GltfMeshopt& source) {
    static_assert(u8(GltfMeshoptMode::Indices) == u8(MeshoptMode::Indices) &&
                  u8(GltfMeshoptFilter::Color) == u8(MeshoptFilter::Color));
    return {MeshoptMode(source.mode), MeshoptFilter(source.filter), source.count, source.stride, source.bytes};
}

bool meshopt_views_decode(Cook* cook) {
    const Slice<GltfView> views = cook->gltf->views;
    Array<Slice<u8>> outputs = {};
    defer { array_free(&outputs); };
    for (usize i = 0; i < views.count; i++) {
        if (!views[i].meshopt) continue;
        if (!meshopt_check(meshopt_view(*views[i].meshopt), cook->error))
            return error_prefix(cook->error, "/bufferViews/%zu: ", i);
        u8* output = arena_push_bytes_uninit(&cook->arena, views[i].length, 16);
        if (!output || !array_resize(&outputs, views.count)) return fail_memory(cook->error);
        views[i].bytes = outputs[i] = {output, views[i].length};
    }
    return cook_each(cook, outputs.count, 1, [&](usize i, Error* error) {
        if (!views[i].meshopt) return true;
        Scratch scratch;
        MeshoptView view = meshopt_view(*views[i].meshopt);
        return (bytes_steady(scratch, &view.source, error) && meshopt_decode(view, outputs[i], error)) ||
               error_prefix(error, "/bufferViews/%zu: ", i);
    });
}

bool draco_accessors_add(Gltf* gltf, const GltfPrimitive& primitive) {
    for (const GltfAttribute& attribute : primitive.draco->attributes) {
        const GltfAccessor form =
            gltf->accessors[gltf_attribute(primitive.attributes, attribute.semantic, attribute.set)];
        if (!array_push(&gltf->accessors,
                        {.component = form.component, .type = form.type, .normalized = form.normalized}))
            return false;
    }
    return array_push(&gltf->accessors, {.component = GltfComponent::U32});
}

bool draco_tasks_find(Cook* cook, Array<DracoTask>* tasks, Array<DracoUse>* uses) {
    Gltf* gltf = cook->gltf;
    Map<Str, u32> known = {};
    defer { map_free(&known); };
    for (u32 mesh = 0; mesh < gltf->meshes.count; mesh++) {
        for (u32 index = 0; index < gltf->meshes[mesh].primitives.count; index++) {
            GltfPrimitive* primitive = &gltf->meshes[mesh].primitives[index];
            if (!primitive->draco) continue;
            const Str key = draco_key(&cook->arena, *primitive);
            bool inserted = false;
            u32* task = key.data ? map_find_or_insert(&known, key, &inserted) : nullptr;
            if (!task) return false;
            if (inserted) {
                *task = u32(tasks->count);
                if (!array_push(tasks, {primitive, mesh, index, u32(gltf->accessors.count)}) ||
                    !draco_accessors_add(gltf, *primitive))
                    return false;
            }
            if (!array_push(uses, {primitive, *task})) return false;
        }
    }
    return true;
}

bool draco_task_run(const Cook* cook, DracoTask* task, Arena* arena, Error* error) {
    constexpr u32 COMPONENT_TYPES[] = {5120, 5121, 5122, 5123, 5125, 5126};
    const GltfDraco& source = *task->primitive->draco;
    DracoMesh mesh = {};
    defer { draco_free(&mesh); };
    const Gltf& gltf = *cook->gltf;
    Scratch scratch;
    Bytes stream = gltf.views[source.view].bytes;
    if (!bytes_steady(scratch, &stream, error) ||
        !draco_decode(stream, &mesh, error, cook->options.limits.decoded_bytes))
        return false;
    task->vertex_count = mesh.vertex_count;
    task->indexed = mesh.index_count > 0;
    GltfAccessor* accessor = &gltf.accessors[task->first_accessor];
    for (const GltfAttribute& attribute : source.attributes) {
        const usize size = usize(mesh.vertex_count) * gltf_element_size(accessor->type, accessor->component);
        u8* elements = arena_push_bytes_uninit(arena, size, 16);
        if (!elements) return fail_memory(error);
        const DracoAttribute form = {attribute.accessor, COMPONENT_TYPES[u32(accessor->component)],
                                     gltf_component_count(accessor->type), accessor->normalized};
        if (!draco_read_attribute(mesh, form, {elements, size}, error)) return false;
        accessor->decoded = elements;
        accessor->count = mesh.vertex_count;
        accessor++;
    }
    u32* indices = arena_push_uninit<u32>(arena, mesh.index_count);
    if (!indices) return fail_memory(error);
    draco_read_indices(mesh, indices);
    accessor->decoded = reinterpret_cast<const u8*>(indices);
    accessor->count = mesh.index_count;
    return true;
}

void draco_result_use(GltfPrimitive* primitive, const DracoTask& task) {
    u32 accessor = task.first_accessor;
    GltfAttribute* attribute = primitive->attributes.data; // both lists are sorted
    for (const GltfAttribute& compressed : primitive->draco->attributes) {
        while (attribute->semantic != compressed.semantic || attribute->set != compressed.set) attribute++;
        attribute->accessor = accessor++;
    }
    primitive->vertex_count = task.vertex_count;
    primitive->indices = task.indexed ? accessor : NONE;
    if (task.indexed && primitive->mode >= GltfMode::Triangles) primitive->mode = GltfMode::Triangles;
}

bool draco_primitives_decode(Cook* cook) {
    Array<DracoTask> tasks = {};
    Array<DracoUse> uses = {};
    defer {
        array_free(&tasks);
        array_free(&uses);
    };
    if (!draco_tasks_find(cook, &tasks, &uses)) return fail_memory(cook->error);
    cook->decoded = arena_push_slice<Arena>(&cook->arena, tasks.count);
    if (!cook->decoded.data) return fail_memory(cook->error);
    const bool decoded = cook_each(cook, tasks.count, 1, [&](usize i, Error* error) {
        return draco_task_run(cook, &tasks[i], &cook->decoded[i], error) ||
               error_prefix(error, "/meshes/%u/primitives/%u/extensions/KHR_draco_mesh_compression: ", tasks[i].mesh,
                            tasks[i].primitive_index);
    });
    if (!decoded) return false;
    for (const DracoUse& use : uses) draco_result_use(use.primitive, tasks[use.task]);
    return true;
}

} // namespace

// The view, and each attribute's id with the accessor that gives its form.
Str draco_key(Arena* arena, const GltfPrimitive& primitive) {
    const Slice<u32> key = arena_push_slice<u32>(arena, 1 + 2 * primitive.draco->attributes.count);
    if (!key.data) return {nullptr, 0};
    usize at = 0;
    key[at++] = primitive.draco->view;
    for (const GltfAttribute& attribute : primitive.draco->attributes) {
        key[at++] = attribute.accessor;
        key[at++] = gltf_attribute(primitive.attributes, attribute.semantic, attribute.set);
    }
    return str_from_bytes(slice_bytes(key));
}

// Without the library, a file that does not require Draco has plain data as well.
bool cook_decompress(Cook* cook) {
    return meshopt_views_decode(cook) && (!draco_supported() || draco_primitives_decode(cook));
}

} // namespace vt
