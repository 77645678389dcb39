// The tools with which gltf_read*.cpp turn JSON into structs, in one pass. Each read_ function consumes one value.
#pragma once

#include "formats/gltf_internal.h"
#include "formats/json.h"

namespace vt {

struct GltfReader {
    JsonReader json;
    Gltf* gltf;
    Limits limits;
    u64 items;          // of tables and lists, so far
    i64 unchecked_room; // bytes of items that may yet be kept before all of the document's are counted
    bool only_counts;   // and keeps none
    Array<u8> pending;  // a stack of the items of those lists that have not ended yet
    JsonLapse empty_arrays;
    JsonLapse wrong_filters;
    Str min_version;
    // The older KHR_xmp counts only where there is no KHR_xmp_json_ld.
    Array<Str> old_xmp_packets;
    u32 old_xmp_packet;
};

void gltf_read_buffer(GltfReader* reader, GltfBuffer* buffer);
void gltf_read_view(GltfReader* reader, GltfView* view);
void gltf_read_accessor(GltfReader* reader, GltfAccessor* accessor);
void gltf_read_mesh(GltfReader* reader, GltfMesh* mesh);
void gltf_read_node(GltfReader* reader, GltfNode* node);
void gltf_read_scene(GltfReader* reader, GltfScene* scene);
void gltf_read_skin(GltfReader* reader, GltfSkin* skin);
void gltf_read_camera(GltfReader* reader, GltfCamera* camera);
void gltf_read_light(GltfReader* reader, GltfLight* light);
void gltf_read_animation(GltfReader* reader, GltfAnimation* animation);
void gltf_read_image(GltfReader* reader, GltfImage* image);
void gltf_read_sampler(GltfReader* reader, GltfSampler* sampler);
void gltf_read_texture(GltfReader* reader, GltfTexture* texture);
void gltf_read_material(GltfReader* reader, GltfMaterial* material);
bool gltf_is_material_extension(Str name);

// Fails at the object, which starts at `object`, unless it had the member.
inline void require(GltfReader* reader, const char* object, bool present, const char* member) {
    if (VT_UNLIKELY(!present)) json_fail(&reader->json, object, "\"%s\" is missing", member);
}

// An object of which one member matters.
template <typename Read>
void read_member(GltfReader* reader, Str wanted, Read read) {
    for (Str key : json_object(&reader->json)) {
        if (key == wanted)
            read();
        else
            json_skip(&reader->json);
    }
}

template <typename T>
void read_member_value(GltfReader* reader, Str wanted, T* value) {
    read_member(reader, wanted, [&] { json_read(&reader->json, value); });
}

// One of the names, which are in the order of the enum. Returns whether it stored one.
template <typename Enum, usize N>
bool read_name(GltfReader* reader, const Str (&names)[N], Enum* value) {
    const char* where = reader->json.at;
    Str name;
    if (!json_read(&reader->json, &name)) return false;
    for (usize i = 0; i < N; i++) {
        if (name != names[i]) continue;
        *value = Enum(i);
        return true;
    }
    return json_fail(&reader->json, where, "%s is not a known value", gltf_quote(name).text);
}

// Likewise one of the codes. Returns its position, or NONE.
template <usize N>
u32 read_code(GltfReader* reader, const u32 (&codes)[N]) {
    const char* where = reader->json.at;
    u32 code;
    if (!json_read(&reader->json, &code)) return NONE;
    for (u32 i = 0; i < N; i++)
        if (code == codes[i]) return i;
    json_fail(&reader->json, where, "%u is not a known value", code);
    return NONE;
}

template <typename T>
void read_plain(GltfReader* reader, T* value) {
    json_read(&reader->json, value);
}

// A null among indices becomes NONE, which validation refuses.
VT_INLINE void read_index(GltfReader* reader, u32* index) {
    *index = NONE;
    json_read(&reader->json, index);
}

// Calls `read` for each element of an array.
template <typename Read>
VT_INLINE void read_elements(GltfReader* reader, Read read) {
    const char* where = reader->json.at;
    bool empty = true;
    for ([[maybe_unused]] u32 index : json_array(&reader->json)) {
        empty = false;
        read();
    }
    if (empty && json_char_at(&reader->json, where) == '[') json_count_lapse(&reader->empty_arrays, where);
}

// Fails the reader if the document is past its limit on items. Returns whether the item at hand is to be kept.
bool gltf_check_items(GltfReader* reader);

template <auto READ, typename T>
VT_NOINLINE void read_and_drop(GltfReader* reader) {
    // A material holds no items, and is slow to read even when it is empty.
    if constexpr (std::is_same_v<T, GltfMaterial>) return json_skip(&reader->json);
    const ArenaMark mark = arena_mark(&reader->gltf->arena);
    T item = {};
    READ(reader, &item);
    arena_rewind(&reader->gltf->arena, mark);
}

// Calls `keep` for each element of an array that counts towards the limit on items.
template <auto READ, typename T, typename Keep>
VT_INLINE void read_items(GltfReader* reader, Keep keep) {
    read_elements(reader, [&] {
        reader->unchecked_room -= i64(sizeof(T));
        if (VT_LIKELY(++reader->items <= reader->limits.items && reader->unchecked_room > 0) ||
            gltf_check_items(reader))
            keep();
        else
            read_and_drop<READ, T>(reader);
    });
}

// One of the document's tables.
template <auto READ, typename T>
void read_table(GltfReader* reader, Array<T>* table) {
    array_clear(table);
    read_items<READ, T>(reader, [&] {
        T* item = array_extend(table, 1);
        if (item)
            READ(reader, &(*item = {}));
        else
            json_fail_memory(&reader->json);
    });
}

template <typename T>
VT_INLINE void push_pending(GltfReader* reader, const T& item) {
    Array<u8>* pending = &reader->pending;
    if (VT_LIKELY(array_reserve(pending, pending->count + sizeof(T)))) {
        store_unaligned(pending->end(), item);
        pending->count += sizeof(T);
    } else {
        json_fail_memory(&reader->json);
    }
}

// Moves the items that were pushed since the stack held `mark` bytes into the arena.
template <typename T>
Slice<T> take_pending(GltfReader* reader, usize mark) {
    const usize count = (reader->pending.count - mark) / sizeof(T);
    if (count == 0) return {};
    reader->pending.count = mark;
    T* items = arena_push_uninit<T>(&reader->gltf->arena, count);
    if (items)
        memcpy(static_cast<void*>(items), reader->pending.data + mark, count * sizeof(T));
    else
        json_fail_memory(&reader->json);
    return {items, items ? count : 0};
}

// An array within an item of a table.
template <auto READ, typename T>
void read_list(GltfReader* reader, Slice<T>* list) {
    const usize mark = reader->pending.count;
    read_items<READ, T>(reader, [&] {
        T item = {};
        READ(reader, &item);
        push_pending(reader, item);
    });
    *list = take_pending<T>(reader, mark);
}

// A part that few items have, and that is therefore kept in the arena.
template <auto READ, typename T>
void read_optional(GltfReader* reader, T** part) {
    if (json_kind(&reader->json) == JsonKind::Null) {
        json_mismatch(&reader->json, "an object");
        return;
    }
    *part = arena_push_uninit<T>(&reader->gltf->arena);
    if (*part)
        READ(reader, &(** part = {}));
    else
        json_fail_memory(&reader->json);
}

} // namespace vt
