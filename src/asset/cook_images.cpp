// Images are decoded straight into the blob, each by one job, and get their mips there.
#include "asset/cook.h"
#include "asset/material_factors.h"
#include "asset/mips.h"
#include "formats/gltf_accessor.h"
#include "formats/image.h"
#include "formats/uri.h"

namespace vt {

struct ImageTask {
    const Cook* cook;
    u32 index;       // in the document
    bool wanted[2];  // as data, and as colour
    u32 textures[2]; // likewise
    Bytes file;
    ImageInfo info;
    u64 progress; // its part of the load
    bool failed;
    Error error;
};

struct ImageWork {
    ImageTask** by_image;      // null for an image that no material uses
    Slice<ImageTask*> tasks;   // in the document's order
    Slice<ImageTask*> waiting; // to be started, the longest first
    Slice<Texture> textures;
    Slice<u8> pixels;
    JobCounter pending;
};

namespace {

// Calls visit(material, slot, the binding's texture) for each slot in use.
template <typename Visit>
void each_binding(Cook* cook, Visit visit) {
    for (usize i = 0; i < cook->materials.count; i++)
        for (u32 slots = cook->materials[i].slots; slots; slots &= slots - 1)
            visit(cook->materials[i], lowest_bit(slots), cook->bindings[i].textures[lowest_bit(slots)]);
}

// Whether a KTX2 file is of a kind that this build cannot decode, which only its header tells.
bool is_foreign_ktx2(Bytes file) {
    ImageInfo info;
    Error error;
    return image_kind_of(file) == ImageKind::Ktx2 && !image_probe(file, &info, &error) &&
           error.code == ErrorCode::Unsupported;
}

enum class Verdict : u8 { Unknown, Usable, Foreign };

// `verdicts` has one for each image, so that none is read twice however many materials use it.
u32 image_choose(Gltf* gltf, const GltfTexture& texture, Verdict* verdicts) {
    if (texture.webp_image != NONE && image_kind_supported(ImageKind::Webp)) return texture.webp_image;
    if (texture.basisu_image == NONE) return texture.image != NONE ? texture.image : texture.webp_image;
    if (texture.image == NONE) return texture.basisu_image;
    Verdict& verdict = verdicts[texture.basisu_image];
    if (Bytes file; verdict == Verdict::Unknown)
        verdict = gltf_image_bytes(gltf, texture.basisu_image, &file, nullptr) && is_foreign_ktx2(file)
                      ? Verdict::Foreign
                      : Verdict::Usable;
    return verdict == Verdict::Foreign ? texture.image : texture.basisu_image;
}

// No texture at all is exactly neutral: white for a multiplier, a flat normal, anisotropy along the tangent.
void slot_clear(Material* material, u32 slot, u32* texture) {
    material->slots &= ~(1u << slot);
    material_update_uv_features(material);
    *texture = NONE;
}

// Leaves image numbers in the bindings.
bool tasks_create(Cook* cook, ImageWork* work) {
    Verdict* verdicts = arena_push<Verdict>(&cook->arena, cook->gltf->images.count);
    if (!verdicts) return false;
    bool enough_memory = true;
    each_binding(cook, [&](Material& material, u32 slot, u32& bound) {
        const u32 image = image_choose(cook->gltf, cook->gltf->textures[bound], verdicts);
        if (image == NONE) {
            cook_note(cook, "/textures/%u: the texture has no image, and is left out", bound);
            return slot_clear(&material, slot, &bound);
        }
        bound = image;
        ImageTask*& task = work->by_image[image];
        if (!task) task = arena_push<ImageTask>(&cook->arena);
        enough_memory &= task != nullptr;
        if (!task) return;
        task->cook = cook;
        task->index = image;
        task->wanted[slot_holds_color(material, slot)] = true;
    });
    work->tasks.count = 0;
    for (usize image = 0; image < cook->gltf->images.count; image++)
        if (work->by_image[image]) work->tasks.data[work->tasks.count++] = work->by_image[image];
    return enough_memory;
}

bool task_probe(ImageTask* task) {
    const u32 limit = u32(task->cook->options.limits.image_side);
    const ImageInfo& info = task->info;
    if (image_probe(task->file, &task->info, &task->error)) {
        if (max(info.width, info.height) <= limit) return true;
        fail(&task->error, ErrorCode::Unsupported, "the image is %ux%u, and %u is the limit on an image's side",
             info.width, info.height, limit);
    }
    return error_prefix(&task->error, "/images/%u: ", task->index);
}

bool requires_basisu(const Gltf& gltf) {
    for (const Str name : gltf.extensions_required)
        if (name == "KHR_texture_basisu") return true;
    return false;
}

// The bytes decide what an image is, whatever the file calls it.
void mime_type_check(Cook* cook, const ImageTask& task) {
    const Str given = cook->gltf->images[task.index].mime_type;
    const char* kind = image_kind_name(task.info.kind);
    if (given.count && !(str_starts_with(given, "image/") && str_equal_ignore_case(str_sub(given, 6), kind)))
        cook_warn(cook, "/images/%u/mimeType: does not match the image, which is a %s", task.index, kind);
}

// Numbers the textures and finds their places. One that has failed already gets a single texel.
bool textures_place(Cook* cook, ImageWork* work) {
    u32 count = 0;
    for (ImageTask* task : work->tasks)
        for (u32 srgb = 0; srgb < 2; srgb++) task->textures[srgb] = task->wanted[srgb] ? count++ : NONE;
    work->textures = cook_table(cook, &cook->model.textures, count);
    const Slice<u32> images = cook_table(cook, &cook->model.texture_images, count);
    if (!work->textures.data || !images.data) return false;
    u64 size = 0;
    const bool needs_basisu = requires_basisu(*cook->gltf);
    // Any number of images may name the same bytes, and each reads them.
    for (const ImageTask* task : work->tasks)
        if (!cook_charge(cook, f64(task->file.count))) return error_prefix(cook->error, "/images/%u: ", task->index);
    for (ImageTask* task : work->tasks) {
        task->failed = task->failed || !task_probe(task);
        if (!task->failed) mime_type_check(cook, *task);
        if (task->failed && needs_basisu && is_foreign_ktx2(task->file))
            return fail(cook->error, ErrorCode::Unsupported, "%s; the file requires KHR_texture_basisu",
                        task->error.message);
        const u32 width = task->failed ? 1 : task->info.width, height = task->failed ? 1 : task->info.height;
        for (u32 srgb = 0; srgb < 2; srgb++) {
            if (!task->wanted[srgb]) continue;
            work->textures[task->textures[srgb]] = {width, height, mip_level_count(width, height), srgb, size};
            images[task->textures[srgb]] = task->index;
            size += mip_chain_size(width, height);
            if (!cook_charge(cook, f64(mip_chain_size(width, height))))
                return error_prefix(cook->error, "/images/%u: ", task->index);
        }
    }
    work->pixels = cook_table(cook, &cook->model.pixels, size);
    return work->pixels.data != nullptr;
}

void task_run(ImageTask* task) {
    const Cook* cook = task->cook;
    const LoadOptions& options = cook->options;
    const ImageInfo& info = task->info;
    if (cook_interrupted(cook)) return;
    defer { progress_add(options.progress, task->progress); };
    const TraceSpan span(pool_trace(options.pool), "cook an image", image_kind_name(info.kind));
    auto chain = [&](bool srgb) {
        return cook->images->pixels.data + cook->images->textures[task->textures[srgb]].offset;
    };
    u8* decoded = chain(!task->wanted[0]);
    Scratch scratch;
    Bytes file = task->file;
    if (!bytes_steady(scratch, &file, &task->error) ||
        !image_decode(file, {decoded, mip_chain_size(info.width, info.height)}, options.pool, &task->error)) {
        error_prefix(&task->error, "/images/%u: ", task->index);
        task->failed = true;
        return;
    }
    if (task->wanted[0] && task->wanted[1]) memcpy(chain(true), decoded, usize(info.width) * info.height * 4);
    for (u32 srgb = 0; srgb < 2; srgb++) {
        if (!task->wanted[srgb] || cook_interrupted(cook)) continue;
        mips_generate(chain(srgb), info.width, info.height, srgb, options.pool);
        if (options.listener) options.listener->texture_cooked(options.listener, cook->model, task->textures[srgb]);
    }
}

// Decoders spend their time on both the pixels that come out and the bytes that go in.
u64 task_cost(const ImageTask* task) { return u64(task->info.width) * task->info.height + 4 * task->file.count; }

// Shares the cook's part of the load among the images and the rest. A number of an accessor costs about what a texel
// does.
void progress_share(Cook* cook, Slice<ImageTask*> tasks) {
    f64 total = 1;
    for (const GltfAccessor& accessor : cook->gltf->accessors)
        total += f64(accessor.count) * gltf_component_count(accessor.type);
    for (const ImageTask* task : tasks) total += task->failed ? 0 : f64(task_cost(task));
    cook->progress_left = PROGRESS_COOKED - PROGRESS_PARSED;
    for (ImageTask* task : tasks) {
        if (task->failed) continue;
        task->progress =
            min(u64(f64(task_cost(task)) / total * (PROGRESS_COOKED - PROGRESS_PARSED)), cook->progress_left);
        cook->progress_left -= task->progress;
    }
}

Text image_name(Cook* cook, const GltfImage& image) {
    if (image.name.count || uri_is_data(image.uri)) return cook_text(cook, image.name);
    const Str encoded = str_sub(image.uri, str_find_last(image.uri, '/') + 1);
    Scratch scratch;
    char* text = arena_push_uninit<char>(scratch, encoded.count);
    const Str decoded = text ? Str(text, uri_percent_decode(encoded, text)) : encoded;
    return cook_text(cook, utf8_is_valid(decoded) ? decoded : encoded);
}

// Shrinks the texture to one black texel, which is the stand-in for an emissive map.
void texture_blank(const ImageWork& work, Texture* texture) {
    blob_erase(work.pixels.sub(texture->offset, mip_chain_size(texture->width, texture->height)));
    work.pixels[texture->offset + 3] = 255;
    texture->width = texture->height = texture->levels = 1;
}

} // namespace

bool cook_images_open(Cook* cook) {
    Gltf* gltf = cook->gltf;
    const usize known_warnings = gltf->warnings.count;
    ImageWork* work = cook->images = arena_push<ImageWork>(&cook->arena);
    if (!work) return fail_memory(cook->error);
    work->by_image = arena_push<ImageTask*>(&cook->arena, gltf->images.count);
    work->tasks = arena_push_slice<ImageTask*>(&cook->arena, gltf->images.count);
    if (!work->by_image || !work->tasks.data || !tasks_create(cook, work)) return fail_memory(cook->error);

    const bool opened = cook_each(cook, work->tasks.count, 1, [&](usize i, Error*) {
        ImageTask* task = work->tasks[i];
        task->failed = !gltf_image_bytes(gltf, task->index, &task->file, &task->error);
        return true;
    });
    for (const Str warning : array_slice(&gltf->warnings).from(known_warnings)) cook_warn(cook, "%s", warning.data);
    return opened;
}

bool cook_images_place(Cook* cook) {
    ImageWork* work = cook->images;
    if (!textures_place(cook, work)) return false;
    each_binding(cook, [&](Material& material, u32 slot, u32& bound) {
        bound = work->by_image[bound]->textures[slot_holds_color(material, slot)];
    });
    const Slice<ImageTask*> order = {arena_copy(&cook->arena, work->tasks.data, work->tasks.count), work->tasks.count};
    if (!order.data) return fail_memory(cook->error);
    sort(order.data, order.count, [](const ImageTask* a, const ImageTask* b) { return task_cost(a) > task_cost(b); });
    progress_share(cook, order);
    work->waiting = order;
    return true;
}

void cook_images_start(Cook* cook) {
    ImageWork* work = cook->images;
    for (ImageTask* task : std::exchange(work->waiting, {}))
        if (!task->failed) pool_submit(cook->options.pool, Priority::Normal, task_run, task, &work->pending);
}

void cook_images_wait(Cook* cook) { pool_wait(cook->options.pool, &cook->images->pending, Priority::Normal); }

bool cook_images_finish(Cook* cook) {
    const ImageWork& work = *cook->images;
    bool* lost = arena_push<bool>(&cook->arena, work.textures.count);
    if (!lost) return fail_memory(cook->error);
    for (const ImageTask* task : work.tasks) {
        if (!task->failed) continue;
        // That is no fault of the file's, and must not find its way into the cache.
        if (task->error.code == ErrorCode::OutOfMemory)
            return fail(cook->error, task->error.code, "%s", task->error.message);
        cook_warn(cook, "%s", task->error.message);
        for (const u32 texture : task->textures) {
            if (texture == NONE) continue;
            lost[texture] = true;
            texture_blank(work, &work.textures[texture]);
        }
    }
    each_binding(cook, [&](Material& material, u32 slot, u32& bound) {
        if (lost[bound] && slot != SLOT_EMISSIVE) slot_clear(&material, slot, &bound);
    });
    const Slice<Text> names = cook_table(cook, &cook->model.image_names, cook->gltf->images.count);
    for (usize i = 0; i < names.count; i++) names[i] = image_name(cook, cook->gltf->images[i]);
    return names.data != nullptr;
}

} // namespace vt
