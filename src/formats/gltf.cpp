// A document's life, from parsing to closing, and the small questions asked of it.
#include "formats/gltf_internal.h"
#include "formats/uri.h"
#include "os/lost_pages.h"

namespace vt {

VT_PRINTF(3, 0) static bool add_message(Gltf* gltf, Array<Str>* list, const char* format, va_list arguments) {
    if (list->count > GLTF_MAX_MESSAGES) return true;
    const Str message = list->count == GLTF_MAX_MESSAGES ? Str("there are more, which are not shown")
                                                         : str_format_list(&gltf->arena, format, arguments);
    return message.data && array_push(list, message);
}

bool gltf_warn(Gltf* gltf, Error* error, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const bool added = add_message(gltf, &gltf->warnings, format, arguments);
    va_end(arguments);
    return added || fail_memory(error);
}

bool gltf_note(Gltf* gltf, Error* error, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const bool added = add_message(gltf, &gltf->notes, format, arguments);
    va_end(arguments);
    return added || fail_memory(error);
}

GltfQuote gltf_quote(Str text) {
    GltfQuote quote = {"\""};
    const Str shown = str_sub(text, 0, utf8_valid_prefix(str_sub(text, 0, sizeof(quote.text) - sizeof("\"...\""))));
    char* out = quote.text + 1;
    for (usize i = 0; i < shown.count; i++) {
        const u8 byte = u8(shown[i]);
        const bool wide_control = byte == 0xc2 && u8(shown[i + 1]) < 0xa0;
        *out++ = byte < ' ' || byte == 0x7f || wide_control ? '?' : char(byte);
        i += wide_control;
    }
    const Str ending = shown.count < text.count ? "...\"" : "\"";
    memcpy(out, ending.data, ending.count);
    return quote;
}

bool gltf_bind_buffer(Gltf* gltf, u32 index, Bytes bytes, Error* error) {
    GltfBuffer& buffer = gltf->buffers[index];
    if (bytes.count < buffer.length)
        return fail(error, ErrorCode::Format, "/buffers/%u: %s is truncated: it has %zu bytes, and byteLength is %zu",
                    index, buffer.uri.count ? gltf_quote(buffer.uri).text : "the data", bytes.count,
                    usize(buffer.length));
    buffer.bytes = {bytes.data ? bytes.data : str_bytes("").data, buffer.length};
    return true;
}

void gltf_bind_views(Gltf* gltf) {
    const auto part = [&](u32 buffer, u64 offset, u64 length) {
        const Bytes whole = gltf->buffers[buffer].bytes;
        return whole.data ? whole.sub(offset, length) : Bytes{};
    };
    for (GltfView& view : gltf->views) {
        if (GltfMeshopt* meshopt = view.meshopt)
            meshopt->bytes = part(meshopt->buffer, meshopt->offset, meshopt->length);
        else
            view.bytes = part(view.buffer, view.offset, view.length);
    }
}

// Some exporters count padding in byteLength that they do not write.
static bool fit_glb_buffer(Gltf* gltf, Bytes binary, Error* error) {
    if (!binary.data || gltf->buffers.count == 0) return true;
    GltfBuffer& buffer = gltf->buffers[0];
    if (buffer.uri.count || buffer.length <= binary.count || buffer.length > align_up(binary.count, 4)) return true;
    buffer.length = binary.count;
    return gltf_warn(gltf, error, "/buffers/0/byteLength: counts padding that the GLB's binary chunk lacks");
}

static bool load_embedded_buffer(Gltf* gltf, u32 index, Bytes binary, Error* error) {
    GltfBuffer& buffer = gltf->buffers[index];
    if (uri_is_data(buffer.uri)) {
        const Str uri = std::exchange(buffer.uri, {});
        if (buffer.fallback) return true;
        u8* room = arena_push_bytes_uninit(&gltf->arena, uri_data_capacity(uri), 16);
        if (!room) return fail_memory(error);
        Bytes payload;
        if (!uri_data_decode(uri, room, &payload, error)) return error_prefix(error, "/buffers/%u/uri: ", index);
        return gltf_bind_buffer(gltf, index, payload, error);
    }
    if (buffer.fallback || buffer.uri.count) return true;
    if (index == 0 && binary.data) return gltf_bind_buffer(gltf, index, binary, error);
    return fail(error, ErrorCode::Format, "/buffers/%u: has no uri, and no GLB chunk holds its data", index);
}

GltfFiles* gltf_files(Gltf* gltf, Error* error) {
    if (!gltf->files) gltf->files = arena_push<GltfFiles>(&gltf->arena);
    if (!gltf->files) fail_memory(error);
    return gltf->files;
}

bool gltf_parse(Bytes bytes, Gltf* gltf, Error* error, const Limits& limits) {
    GltfFiles* files = gltf_files(gltf, error);
    if (!files) return false;
    GltfChunks chunks = {};
    if (!gltf_find_chunks(bytes, gltf, &chunks, error) ||
        !gltf_read_json(chunks.json, limits_filled(limits), gltf, error) ||
        !fit_glb_buffer(gltf, chunks.binary, error) || !gltf_validate(gltf, error))
        return false;
    for (u32 i = 0; i < gltf->buffers.count; i++)
        if (!load_embedded_buffer(gltf, i, chunks.binary, error)) return false;
    gltf_bind_views(gltf);
    files->images = arena_push_slice<Bytes>(&gltf->arena, gltf->images.count);
    return files->images.data || fail_memory(error);
}

void gltf_close(Gltf* gltf) {
    const auto free_all = [](auto*... arrays) { (array_free(arrays), ...); };
    if (GltfFiles* files = gltf->files) {
        for (MappedFile& file : files->mapped) {
            lost_pages_unwatch(file.bytes);
            file_unmap(&file);
        }
        free_all(&files->mapped, &files->consulted);
        map_free(&files->by_stamp);
        map_free(&files->spellings);
    }
    free_all(&gltf->buffers, &gltf->views, &gltf->accessors, &gltf->meshes, &gltf->nodes, &gltf->scenes, &gltf->skins,
             &gltf->cameras, &gltf->lights, &gltf->animations, &gltf->images, &gltf->samplers, &gltf->textures,
             &gltf->materials, &gltf->variants, &gltf->xmp_packets, &gltf->extensions_used, &gltf->extensions_required,
             &gltf->warnings, &gltf->notes);
    arena_release(&gltf->arena);
    *gltf = {};
}

u32 gltf_attribute(Slice<const GltfAttribute> attributes, GltfSemantic semantic, u32 set) {
    if (set > UINT16_MAX) return NONE;
    const u32 wanted = gltf_attribute_order(semantic, set);
    for (usize low = 0, high = attributes.count; low < high;) {
        const usize middle = (low + high) / 2;
        const u32 order = gltf_attribute_order(attributes[middle].semantic, attributes[middle].set);
        if (order == wanted) return attributes[middle].accessor;
        if (order < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return NONE;
}

const GltfTextureInfo* gltf_material_texture(const GltfMaterial& material, GltfSlot slot) {
    for (const GltfTextureInfo& info : material.textures)
        if (info.slot == slot) return &info;
    return nullptr;
}

} // namespace vt
