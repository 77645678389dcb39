// Finds the JSON and the binary chunk of a file, or says what the file is instead.
#include "formats/gltf_internal.h"

namespace vt {

constexpr usize GLB_HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8;
constexpr Str JSON_CHUNK = "JSON", BINARY_CHUNK = {"BIN\0", 4};
constexpr Str BYTE_ORDER_MARK = "\xef\xbb\xbf";

bool gltf_is_lfs_pointer(Bytes file) { return str_starts_with(str_from_bytes(file), "version https://git-lfs"); }

static bool has_line_starting(Str text, Str start) {
    while (text.count)
        if (str_starts_with(str_split(&text, '\n'), start)) return true;
    return false;
}

// Null when it is none of the usual mistakes.
static const char* foreign_format(Str file) {
    constexpr struct {
        Str magic;
        const char* name;
    } SIGNATURES[] = {
        {"PK\x03\x04", "a zip archive; unpack it first"},
        {"\x1f\x8b", "compressed with gzip; unpack it first"},
        {"Kaydara FBX", "an FBX model"},
        {"; FBX", "an FBX model"},
        {"ply", "a PLY model"},
        {"solid ", "an STL model"},
        {"BLENDER", "a Blender scene"},
        {"PXR-USDC", "a USD scene"},
        {"#usda", "a USD scene"},
        {"b3dm", "a 3D Tiles tile"},
        {"\x89PNG", "a PNG image"},
        {"\xff\xd8\xff", "a JPEG image"},
        {"\xff\xfe", "UTF-16 text; save it as UTF-8"},
        {"\xfe\xff", "UTF-16 text; save it as UTF-8"},
        {{"{\0", 2}, "UTF-16 text; save it as UTF-8"},
        {{"\0{", 2}, "UTF-16 text; save it as UTF-8"},
        {"<?xml", "an XML document"},
        {"<", "an HTML page; the download may have failed"},
    };
    for (const auto& signature : SIGNATURES)
        if (str_starts_with(file, signature.magic)) return signature.name;
    if (gltf_is_lfs_pointer(str_bytes(file))) return "a Git LFS pointer; run `git lfs pull` to fetch the model";
    const Str head = str_sub(file, 0, 4 * KIB);
    if (has_line_starting(head, "v ") || has_line_starting(head, "mtllib ")) return "a Wavefront OBJ model";
    return nullptr;
}

static Str chunk_type(Bytes file, usize at) { return str_sub(str_from_bytes(file), at + 4, 4); }

static bool chunk_data(Bytes file, usize at, const char* name, Bytes* data, Error* error) {
    const usize length = load_unaligned<u32>(file.data + at), room = file.count - at - CHUNK_HEADER_SIZE;
    if (length > room)
        return fail(error, ErrorCode::Format, "the GLB is truncated: its %s chunk has %zu of %zu bytes", name, room,
                    length);
    *data = file.sub(at + CHUNK_HEADER_SIZE, length);
    return true;
}

static bool find_glb_chunks(Bytes file, Gltf* gltf, GltfChunks* chunks, Error* error) {
    if (file.count < GLB_HEADER_SIZE + CHUNK_HEADER_SIZE)
        return fail(error, ErrorCode::Format, "the GLB is truncated inside its header");
    const u32 version = load_unaligned<u32>(file.data + 4);
    const usize declared = load_unaligned<u32>(file.data + 8);
    if (version == 1) return fail(error, ErrorCode::Unsupported, "this is glTF 1.0, and only glTF 2.0 is supported");
    if (version != 2) return fail(error, ErrorCode::Unsupported, "GLB version %u is not supported", version);
    if (chunk_type(file, GLB_HEADER_SIZE) != JSON_CHUNK)
        return fail(error, ErrorCode::Format, "the GLB's first chunk is not JSON");
    Bytes json = {};
    if (!chunk_data(file, GLB_HEADER_SIZE, "JSON", &json, error)) return false;

    // The next chunk should follow at once, but the padding may have been written and not counted.
    const usize json_end = usize(json.end() - file.data);
    const usize next = chunk_type(file, json_end) == BINARY_CHUNK ? json_end : align_up(json_end, 4);
    if (chunk_type(file, next) == BINARY_CHUNK && !chunk_data(file, next, "binary", &chunks->binary, error))
        return false;
    // A whole binary chunk at the very end shows that it is the header that is wrong.
    if (declared > file.count && chunks->binary.end() != file.end())
        return fail(error, ErrorCode::Format, "the GLB is truncated: it has %zu of %zu bytes", file.count, declared);

    chunks->json = str_from_bytes(json);
    while (str_ends_with(chunks->json, {"\0", 1})) chunks->json.count--;
    const char* slip = declared != file.count                    ? "the length in the GLB's header is not the file's"
                       : (json.count | chunks->binary.count) % 4 ? "a GLB chunk is not padded to a multiple of 4 bytes"
                       : chunks->json.count != json.count        ? "the GLB's JSON is padded with zeros, not spaces"
                                                                 : nullptr;
    return !slip || gltf_warn(gltf, error, "%s", slip);
}

bool gltf_find_chunks(Bytes file, Gltf* gltf, GltfChunks* chunks, Error* error) {
    const bool is_glb = str_starts_with(str_from_bytes(file), "glTF");
    if (!is_glb)
        chunks->json = str_from_bytes(file);
    else if (!find_glb_chunks(file, gltf, chunks, error))
        return false;

    if (str_starts_with(chunks->json, BYTE_ORDER_MARK)) {
        chunks->json = str_sub(chunks->json, BYTE_ORDER_MARK.count);
        if (!gltf_warn(gltf, error, "the JSON starts with a byte-order mark")) return false;
    }
    const Str text = str_trim(chunks->json);
    if (is_glb || (str_starts_with(text, "{") && !str_starts_with(text, {"{\0", 2}))) return true;
    if (text.count == 0) return fail(error, ErrorCode::Format, "the file is empty");
    if (str_starts_with("glTF", text)) return fail(error, ErrorCode::Format, "the GLB is truncated inside its header");
    if (const char* format = foreign_format(text))
        return fail(error, ErrorCode::Format, "not glTF: this is %s", format);
    return fail(error, ErrorCode::Format, "not glTF: the file is neither a JSON object nor a GLB");
}

} // namespace vt
