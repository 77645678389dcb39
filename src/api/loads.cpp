// Models and environments.
#include "api/context.h"

#include "formats/gltf.h"
#include "formats/gltf_accessor.h"
#include "formats/image.h"

#include <vitrine/inspect.h>

namespace vt {
namespace {

bool start_load(vt_context* context, Handles<Load*>* handles, const LoadRequest& request, u64* id, Error* error) {
    Load* load = load_start(&context->worker, request, error);
    if (!load) return false;
    *id = handle_add(handles, load);
    if (*id == 0) load_release(load);
    return *id != 0 || fail_memory(error);
}

void release_load(Handles<Load*>* handles, u64 id) {
    Load** load = handle_find(*handles, id);
    if (!load) return;
    load_release(*load);
    handle_remove(handles, id);
}

Load* ready_load(const Handles<Load*>& handles, u64 id, const char* kind, Error* error) {
    Load** load = find(handles, id, kind, error);
    return load && load_wait(*load, error) ? *load : nullptr;
}

vt_state load_state(const vt_context* context, Load* const* load) {
    if (load && !context->is_in_lockstep && !event_is_set(&(*load)->finished)) return VT_STATE_LOADING;
    return load && load_wait(*load, nullptr) ? VT_STATE_READY : VT_STATE_FAILED;
}

Load* start_studio(vt_context* context, Error* error) {
    if (!context->studio) context->studio = load_start(&context->worker, {LoadKind::Environment, "studio"}, error);
    return context->studio;
}

bool read_model_desc(const vt_model_desc* given, vt_model_desc* desc, GltfOpenOptions* open, Error* error) {
    vt_limits limits;
    if (!read_struct(given, desc, error) || !read_struct(desc->limits, &limits, error)) return false;
    *open = {
        desc->root,
        {static_cast<const u8*>(desc->data), desc->size},
        desc->copy_files ? Mapping::Copy : Mapping::InPlace,
        {limits.nesting, limits.items, limits.primitives, limits.triangles, limits.image_side, limits.decoded_bytes}};
    return require(desc->path || desc->data, "a model needs a path or its bytes", error) &&
           require(!desc->data == !desc->size, "a model in memory needs both its bytes and their number", error);
}

struct ListEntry {
    usize count;
    const char* name; // null past the end
};

ListEntry list_entry(const Model& model, vt_list list, u32 index) {
    auto named = [&](auto table, usize count) -> ListEntry {
        return {count, index < count ? model_text(model, table[index].name) : nullptr};
    };
    auto texts = [&](Slice<const Text> table) -> ListEntry {
        return {table.count, index < table.count ? model_text(model, table[index]) : nullptr};
    };
    switch (list) {
    case VT_LIST_NODES: return named(model.nodes, model.nodes.count);
    case VT_LIST_MESHES: return named(model.meshes, model.meshes.count);
    case VT_LIST_MATERIALS: return named(model.bindings, model.bindings.count - 1); // the default one is ours
    case VT_LIST_IMAGES: return texts(model.image_names);
    case VT_LIST_ANIMATIONS: return named(model.animations, model.animations.count);
    case VT_LIST_SKINS: return named(model.skins, model.skins.count);
    case VT_LIST_SCENES: return named(model.scenes, model.facts.file_scene_count);
    case VT_LIST_CAMERAS: return named(model.cameras, model.cameras.count);
    case VT_LIST_LIGHTS: return named(model.lights, model.lights.count);
    case VT_LIST_VARIANTS: return texts(model.variants);
    case VT_LIST_EXTENSIONS: return texts(model.extensions);
    case VT_LIST_WARNINGS: return texts(model.warnings);
    case VT_LIST_NOTES: return texts(model.notes);
    }
    return {};
}

bool has_oversized_texture(const Model& model, const Renderer& renderer) {
    const u32 limit = renderer.device.adapter->properties.limits.maxImageDimension2D;
    for (const Texture& texture : model.textures)
        if (max(texture.width, texture.height) > limit) return true;
    return false;
}

ListEntry list_entry(vt_context* context, vt_model model, vt_list list, u32 index) {
    const Load* load = context ? ready_model(context, model, nullptr) : nullptr;
    if (!load) return {};
    const ListEntry entry = list_entry(load->asset.model, list, index);
    // The cooked model is the same for every device, so it cannot hold this note.
    const Renderer* renderer = context->worker.renderer;
    if (list != VT_LIST_NOTES || !renderer || !has_oversized_texture(load->asset.model, *renderer)) return entry;
    constexpr const char* NOTE = "/images: those larger than this device allows are halved until they fit";
    return {entry.count + 1, index == entry.count ? NOTE : entry.name};
}

// In floating point, since a file may claim any count.
f64 estimate_memory(Gltf* gltf, const Limits& limits) {
    constexpr f64 FIXED = 4 * MIB, PER_NODE = 2 * KIB;
    constexpr f64 PER_COMPONENT = 3 * sizeof(f32); // decoded, cooked and on the GPU
    constexpr f64 PER_TEXEL = 2 * 4 * 4 / 3.0;     // cooked and on the GPU, with mips
    f64 bytes = FIXED + PER_NODE * f64(gltf->nodes.count);
    for (const GltfBuffer& buffer : gltf->buffers) bytes += f64(buffer.length);
    for (const GltfAccessor& accessor : gltf->accessors)
        bytes += PER_COMPONENT * accessor.count * gltf_component_count(accessor.type);
    // Any number of images may name the same bytes. So many that their load would be refused are not looked into.
    f64 viewed = 0;
    for (const GltfImage& image : gltf->images) viewed += image.view == NONE ? 0 : f64(gltf->views[image.view].length);
    for (u32 i = 0; i < gltf->images.count && viewed <= f64(limits.decoded_bytes); i++) {
        Bytes file;
        ImageInfo info;
        if (!gltf_image_bytes(gltf, i, &file, nullptr)) continue;
        const f64 own = gltf->images[i].view == NONE ? f64(file.count) : 0;
        viewed += own;
        if (image_probe(file, &info, nullptr)) bytes += PER_TEXEL * info.width * info.height + own;
    }
    return bytes;
}

} // namespace

Load* ready_model(vt_context* context, vt_model model, Error* error) {
    return ready_load(context->models, model.id, "model", error);
}

Load* ready_environment(vt_context* context, vt_environment environment, Error* error) {
    if (environment.id) return ready_load(context->environments, environment.id, "environment", error);
    return start_studio(context, error) && load_wait(context->studio, error) ? context->studio : nullptr;
}

bool animation_index(const Model& model, i32 animation, u32* index, Error* error) {
    static_assert(u32(VT_ANIMATION_NONE) == ANIMATION_NONE && u32(VT_ANIMATION_ALL) == ANIMATION_ALL);
    *index = u32(animation);
    return *index >= ANIMATION_ALL || *index < model.animations.count ||
           fail(error, ErrorCode::InvalidArgument, "there is no animation %d: the model has %zu", animation,
                model.animations.count);
}

} // namespace vt

using namespace vt;

vt_result vt_model_load(vt_context* context, const vt_model_desc* given, vt_model* model, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        vt_model_desc desc;
        GltfOpenOptions open;
        if (!read_model_desc(given, &desc, &open, error) ||
            !require(model, "a model needs a place for its handle", error))
            return false;
        own_materials_collect(&context->renderer); // they may hold the last level's textures
        const LoadRequest request = {LoadKind::Model,
                                     desc.path,
                                     desc.root,
                                     desc.strict,
                                     desc.cache != VT_CACHE_NONE,
                                     desc.cache == VT_CACHE_READ_WRITE,
                                     (desc.disabled & VT_OPTIMIZE_TRIANGLE_ORDER) != 0,
                                     open.contents,
                                     open.mapping,
                                     open.limits};
        if (!start_load(context, &context->models, request, &model->id, error)) return false;
        // A program that has asked for no environment by now will most likely draw with the default one.
        if (context->worker.renderer && context->environments.slots.count == 0) start_studio(context, nullptr);
        return true;
    });
}

vt_state vt_model_state(vt_context* context, vt_model model) {
    return load_state(context, context ? handle_find(context->models, model.id) : nullptr);
}

float vt_model_progress(vt_context* context, vt_model model) {
    Load** load = context ? handle_find(context->models, model.id) : nullptr;
    return load_state(context, load) == VT_STATE_LOADING ? f32((*load)->progress.done.load()) / PROGRESS_WHOLE : 1;
}

vt_result vt_model_wait(vt_context* context, vt_model model, vt_error* out) {
    return guarded(context, out, [&](Error* error) { return ready_model(context, model, error) != nullptr; });
}

void vt_model_release(vt_context* context, vt_model model) {
    if (context) release_load(&context->models, model.id);
}

uint32_t vt_model_count(vt_context* context, vt_model model, vt_list list) {
    return u32(list_entry(context, model, list, NONE).count);
}

const char* vt_model_name(vt_context* context, vt_model model, vt_list list, uint32_t index) {
    return list_entry(context, model, list, index).name;
}

uint32_t vt_model_find(vt_context* context, vt_model model, vt_list list, const char* name) {
    const Load* load = context && name ? ready_model(context, model, nullptr) : nullptr;
    for (u32 index = 0; load; index++) {
        const char* text = list_entry(load->asset.model, list, index).name;
        if (!text) break;
        if (strcmp(text, name) == 0) return index;
    }
    return VT_NO_INDEX;
}

vt_result vt_model_describe(vt_context* context, vt_model model, vt_model_info* info, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        const Load* load = ready_model(context, model, error);
        if (!load) return false;
        const Model& cooked = load->asset.model;
        return write_struct({0, load->asset.from_cache, load->asset.blob.count,
                             model_text(cooked, cooked.facts.generator), model_text(cooked, cooked.facts.copyright),
                             model_text(cooked, cooked.facts.xmp)},
                            info, error);
    });
}

vt_result vt_model_animation_range(vt_context* context, vt_model model, int32_t animation, double* start, double* end,
                                   vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        const Load* load = ready_model(context, model, error);
        u32 index;
        if (!load || !animation_index(load->asset.model, animation, &index, error)) return false;
        const TimeRange range = animation_range(load->asset.model, index);
        if (start) *start = range.start;
        if (end) *end = range.end;
        return true;
    });
}

vt_result vt_list_model_files(const vt_model_desc* given, vt_path_function* visit, void* user, vt_error* out) {
    return guarded(out, [&](Error* error) {
        vt_model_desc desc;
        GltfOpenOptions open;
        if (!read_model_desc(given, &desc, &open, error) ||
            !require(visit, "listing files needs a function to call", error))
            return false;
        Gltf gltf = {};
        Array<Str> paths = {};
        defer {
            array_free(&paths);
            gltf_close(&gltf);
        };
        const bool opened = gltf_open(desc.path, open, &gltf, error);
        const bool listed = gltf_named_files(&gltf, &paths, error);
        for (const Str path : paths) visit(path.data, user);
        return (opened && listed) || error_prefix(error, "%s: ", model_label(desc.path));
    });
}

vt_result vt_estimate_model_memory(const vt_model_desc* given, uint64_t* bytes, vt_error* out) {
    return guarded(out, [&](Error* error) {
        vt_model_desc desc;
        GltfOpenOptions open;
        if (!read_model_desc(given, &desc, &open, error) ||
            !require(bytes, "an estimate needs a place for the result", error))
            return false;
        Gltf gltf = {};
        defer { gltf_close(&gltf); };
        if (!gltf_open(desc.path, open, &gltf, error)) return error_prefix(error, "%s: ", model_label(desc.path));
        *bytes = u64(min(estimate_memory(&gltf, limits_filled(open.limits)), 0x1p60));
        return true;
    });
}

vt_result vt_time_parse(const char* path, double* milliseconds, vt_error* out) {
    return guarded(out, [&](Error* error) {
        return require(path && milliseconds, "timing needs a path and a place for the result", error) &&
               asset_time_parse(path, milliseconds, error);
    });
}

vt_result vt_environment_load(vt_context* context, const char* source, vt_environment* environment, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        return require(source && environment, "an environment needs a source and a place for its handle", error) &&
               start_load(context, &context->environments, {LoadKind::Environment, source}, &environment->id, error);
    });
}

vt_state vt_environment_state(vt_context* context, vt_environment environment) {
    return load_state(context, context ? handle_find(context->environments, environment.id) : nullptr);
}

vt_result vt_environment_wait(vt_context* context, vt_environment environment, vt_error* out) {
    return guarded(context, out,
                   [&](Error* error) { return ready_environment(context, environment, error) != nullptr; });
}

void vt_environment_release(vt_context* context, vt_environment environment) {
    if (context) release_load(&context->environments, environment.id);
}
