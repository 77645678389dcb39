#include "formats/glb_write.h"

#include "base/geometry.h"

namespace vt {
namespace {

// The members of one of the document's arrays.
struct List {
    Array<char> text;
    bool has_failed;
};

void put(List* list, const char* format, ...) VT_PRINTF(2, 3);
void put(List* list, const char* format, ...) {
    Scratch scratch;
    va_list arguments;
    va_start(arguments, format);
    const Str text = str_format_list(scratch, format, arguments);
    va_end(arguments);
    list->has_failed |= !text.data || !array_append(&list->text, text.data, text.count);
}

void put_name(List* list, Str name) {
    put(list, R"("name":")");
    for (const char c : name) u8(c) < ' ' || c == '"' || c == '\\' ? put(list, "\\u%04x", c) : put(list, "%c", c);
    put(list, "\"");
}

// Without a decimal point, which printf would spell by the program's locale.
void put_number(List* list, f32 value) {
    const i32 exponent = value == 0 ? 0 : i32(floor(log10(fabs(f64(value))))) - 11;
    put(list, "%llde%d", llround(f64(value) / pow(10, exponent)), exponent);
}

const char* comma(const List& list) { return list.text.count ? "," : ""; }

struct Document {
    List roots, nodes, meshes, materials, accessors, views;
    Array<Bytes> streams;
    u64 binary_size;
    bool has_failed;
};

// Leaves the accessor open for further members, and gives its index.
usize begin_accessor(Document* document, Bytes bytes, u32 component, usize count, const char* type) {
    const usize index = document->streams.count;
    document->has_failed |= !array_push(&document->streams, bytes);
    put(&document->views, R"(%s{"buffer":0,"byteOffset":%zu,"byteLength":%zu})", comma(document->views),
        usize(document->binary_size), bytes.count);
    put(&document->accessors, R"(%s{"bufferView":%zu,"componentType":%u,"count":%zu,"type":"%s")",
        comma(document->accessors), index, component, count, type);
    document->binary_size += bytes.count;
    return index;
}

void put_bounds(List* list, const f32* positions, usize count) {
    Aabb box = AABB_EMPTY;
    for (usize i = 0; i < count; i++) box = aabb_grow(box, load_unaligned<Vec3>(positions + 3 * i));
    for (u32 i = 0; i < 6; i++) {
        put(list, "%s", i == 0 ? R"(,"min":[)" : i == 3 ? R"(],"max":[)" : ",");
        put_number(list, (i < 3 ? box.min : box.max)[i % 3]);
    }
    put(list, "]");
}

void add_mesh(Document* document, const GlbMesh& mesh, usize index) {
    constexpr u32 UNSIGNED_INT = 5125, FLOAT = 5126;
    constexpr const char* TYPES[] = {"VEC2", "VEC3", "VEC4"};
    put(&document->roots, "%s%zu", comma(document->roots), index);
    put(&document->materials, R"(%s{"pbrMetallicRoughness":{"metallicFactor":0}})", comma(document->materials));
    put(&document->nodes, R"(%s{"mesh":%zu,)", comma(document->nodes), index);
    put_name(&document->nodes, mesh.name);
    put(&document->nodes, "}");

    List* meshes = &document->meshes;
    put(meshes, "%s{", comma(*meshes));
    put_name(meshes, mesh.name);
    put(meshes, R"(,"primitives":[{"mode":%u,"material":%zu,"attributes":{)", mesh.mode, index);
    for (const GlbAttribute& attribute : mesh.attributes) {
        if (!attribute.values) continue;
        const bool is_position = &attribute == mesh.attributes;
        const Bytes bytes = slice_bytes(Slice<const f32>{attribute.values, usize(mesh.vertex_count) * attribute.width});
        put(meshes, R"(%s"%s":%zu)", is_position ? "" : ",", attribute.name,
            begin_accessor(document, bytes, FLOAT, mesh.vertex_count, TYPES[attribute.width - 2]));
        if (is_position) put_bounds(&document->accessors, attribute.values, mesh.vertex_count);
        put(&document->accessors, "}");
    }
    put(meshes, "}");
    if (mesh.indices.count) {
        put(meshes, R"(,"indices":%zu)",
            begin_accessor(document, slice_bytes(mesh.indices), UNSIGNED_INT, mesh.indices.count, "SCALAR"));
        put(&document->accessors, "}");
    }
    put(meshes, "}]}");
}

// Frees the document's lists.
void join_lists(Document* document, List* json) {
    const struct {
        const char* opening;
        List* list;
    } parts[] = {{R"({"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[)", &document->roots},
                 {R"(]}],"nodes":[)", &document->nodes},
                 {R"(],"meshes":[)", &document->meshes},
                 {R"(],"materials":[)", &document->materials},
                 {R"(],"accessors":[)", &document->accessors},
                 {R"(],"bufferViews":[)", &document->views}};
    for (const auto& [opening, list] : parts) {
        put(json, "%s", opening);
        json->has_failed |= list->has_failed || !array_append(&json->text, list->text.data, list->text.count);
        array_free(&list->text);
    }
    put(json, R"(],"buffers":[{"byteLength":%zu}]})", usize(document->binary_size));
    put(json, "%*s", int(-json->text.count % 4), "");
}

} // namespace

bool glb_write(Slice<const GlbMesh> meshes, Array<u8>* out, Error* error) {
    Document document = {};
    List json = {};
    defer {
        array_free(&document.streams);
        array_free(&json.text);
    };
    for (usize i = 0; i < meshes.count; i++) add_mesh(&document, meshes[i], i);
    join_lists(&document, &json);
    if (document.has_failed || json.has_failed) return fail_memory(error);
    const u64 size = 28 + json.text.count + document.binary_size;
    if (size > UINT32_MAX) return fail(error, ErrorCode::Unsupported, "the meshes take more than 4 GiB");

    const u32 head[] = {0x46546c67, 2, u32(size), u32(json.text.count), 0x4e4f534a}; // "glTF", "JSON"
    const u32 binary_head[] = {u32(document.binary_size), 0x004e4942};               // "BIN"
    auto append = [&](Bytes bytes) { return array_append(out, bytes.data, bytes.count); };
    bool is_written =
        append(bytes_of(head)) && append(str_bytes({json.text.data, json.text.count})) && append(bytes_of(binary_head));
    for (const Bytes stream : document.streams) is_written = is_written && append(stream);
    return is_written || fail_memory(error);
}

} // namespace vt
