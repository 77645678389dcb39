// The readers of single formats.
#include "app/camera_file.h"
#include "formats/image.h"
#include "formats/json.h"
#include "formats/meshopt_attributes.h"
#include "formats/spirv_link.h"
#include "os/memory_file.h"
#include "targets.h"

#include <stdlib.h>

namespace vt {
namespace {

constexpr u32 MAX_READ_DEPTH = 64;
constexpr u64 MAX_PIXELS = 256 * 256;
constexpr usize MAX_DECODED_BYTES = 256 * KIB;

constexpr u32 MATERIAL_HOST[] = {
#include "spirv/custom_caster.frag.inc"
};
constexpr u32 EFFECT_HOST[] = {
#include "spirv/effect.frag.inc"
};

Slice<u8> filled(Arena* arena, usize size, u8 value) {
    const Slice<u8> bytes = arena_push_slice<u8>(arena, size);
    VT_ASSERT(bytes.data);
    memset(bytes.data, value, size);
    return bytes;
}

void read_number(JsonReader* json) {
    JsonReader as_integer = *json;
    as_integer.error = nullptr;
    const char* first = json->at;
    f64 number = 0;
    u64 integer = 0;
    if (!json_read(json, &number)) return;
    const Str text = str_copy(json->arena, {first, usize(json->at - first)});
    VT_ASSERT(bit_cast<u64>(number) == bit_cast<u64>(strtod(text.data, nullptr)));
    VT_ASSERT(!json_read(&as_integer, &integer) || f64(integer) == number);
}

void read_value(JsonReader* json, u32 depth) {
    bool flag = false;
    Str text = {};
    switch (depth < MAX_READ_DEPTH ? json_kind(json) : JsonKind::Invalid) {
    case JsonKind::Bool: json_read(json, &flag); break;
    case JsonKind::Number: read_number(json); break;
    case JsonKind::String: VT_ASSERT(!json_read(json, &text) || utf8_is_valid(text)); break;
    case JsonKind::Array:
        for ([[maybe_unused]] const u32 index : json_array(json)) read_value(json, depth + 1);
        break;
    case JsonKind::Object:
        for (const Str key : json_object(json)) {
            VT_ASSERT(utf8_is_valid(key));
            read_value(json, depth + 1);
        }
        break;
    default: json_skip(json);
    }
}

template <typename Walk>
bool json_accepts(Arena* arena, Str text, bool lenient, Walk walk) {
    Error error = {};
    JsonReader json = json_begin(text, arena, &error);
    json.lenient = lenient;
    walk(&json);
    return explained(json_end(&json), error);
}

// Twice, over different bytes and with different room to spare: no pixel may depend on either.
bool decode_image(Bytes input) {
    Error error = {};
    ImageInfo info;
    if (!explained(image_probe(input, &info, &error), error) || u64(info.width) * info.height > MAX_PIXELS)
        return false;
    Scratch scratch;
    const usize size = usize(info.width) * info.height * 4;
    const Slice<u8> tight = filled(scratch, size, 0);
    if (!explained(image_decode(input, tight, nullptr, &error), error)) return false;
    const Slice<u8> roomy = filled(scratch, 2 * size + 64, 0xff);
    VT_ASSERT(image_decode(input, roomy, nullptr, nullptr) && memcmp(tight.data, roomy.data, size) == 0);
    return true;
}

bool decode_hdr(Bytes input) {
    Arena arena = {.limit = MAX_DECODED_BYTES};
    defer { arena_release(&arena); };
    Error error = {};
    HdrImage image;
    if (!explained(hdr_decode(input, &arena, &image, &error), error)) return false;
    for (const f32 value : Slice<f32>{image.rgb, usize(3) * image.width * image.height})
        VT_ASSERT(isfinite(value) && value >= 0);
    return true;
}

bool link_into(Slice<const u32> host, const SpirvModule& guest, ShaderKind kind, Arena* arena) {
    Error error = {};
    ShaderInterface interface;
    Slice<const u32> linked;
    if (!explained(spirv_interface(arena, guest, kind, &interface, &error) &&
                       spirv_link(arena, host, guest, interface, &linked, &error),
                   error))
        return false;
    VT_ASSERT(spirv_each(linked, [](SpirvInstruction) { return true; }));
    return true;
}

} // namespace

bool fuzz_json(Bytes input) {
    Scratch scratch;
    const Str text = str_from_bytes(input);
    const Slice<u8> padded = filled(scratch, input.count + JSON_ROOM + 1, ' '); // which takes the short paths
    memcpy(padded.data, input.data, input.count);
    const auto read = [](JsonReader* json) { read_value(json, 0); };
    const bool is_read = json_accepts(scratch, text, false, read);
    VT_ASSERT(json_accepts(scratch, str_from_bytes(padded), false, read) == is_read);
    VT_ASSERT(json_accepts(scratch, text, true, read) || !is_read);

    Str compact = {};
    const bool is_forgiven =
        json_accepts(scratch, text, true, [&](JsonReader* json) { compact = json_read_compact(json); });
    const bool is_skipped = json_accepts(scratch, text, false, json_skip);
    VT_ASSERT(is_forgiven || !is_skipped);
    VT_ASSERT(!is_forgiven || json_accepts(scratch, compact, false, json_skip));
    // A read also refuses a number that is too large, and counts no depth.
    VT_ASSERT(is_skipped || !is_read || text.count > 2 * JSON_MAX_DEPTH);
    return is_read;
}

bool fuzz_cameras(Bytes input) {
    MemoryFile memory;
    VT_ASSERT(memory_file_create(&memory, input, nullptr));
    defer { memory_file_close(&memory); };
    bool accepted = false;
    for (const bool has_size : {false, true}) {
        Scratch scratch;
        Error error = {};
        CameraFile file;
        if (!explained(camera_file_read(scratch, memory.path, {has_size, {64, 48}}, {32, 32}, &file, &error), error))
            continue;
        accepted = true;
        VT_ASSERT(min(file.size.width, file.size.height) > 0 && max(file.size.width, file.size.height) <= MAX_SIDE);
        VT_ASSERT(file.views > 0 && file.cameras.count > 0 && file.cameras.count % file.views == 0);
        for (const ShotCamera& camera : file.cameras) {
            VT_ASSERT(isfinite(camera.focal) && camera.focal > 0);
            for (const DVec3 axis : {camera.right, camera.up, camera.back}) VT_ASSERT(fabs(length(axis) - 1) < 0.01);
        }
    }
    return accepted;
}

bool fuzz_ktx2(Bytes input) { return image_kind_of(input) == ImageKind::Ktx2 && decode_image(input); }

bool fuzz_image(Bytes input) {
    return image_kind_of(input) == ImageKind::Unknown ? decode_hdr(input) : decode_image(input);
}

bool fuzz_meshopt(Bytes input) {
    if (input.count < sizeof(MeshoptInput)) return false;
    const MeshoptInput header = load_unaligned<MeshoptInput>(input.data);
    const MeshoptView view = {MeshoptMode(header.mode % (u8(MeshoptMode::Indices) + 1)),
                              MeshoptFilter(header.filter % (u8(MeshoptFilter::Color) + 1)), header.count,
                              header.stride, input.from(sizeof header)};
    const usize size = view.count * view.stride;
    Error error = {};
    if (!explained(meshopt_check(view, &error), error) || size > MAX_DECODED_BYTES) return false;
    Scratch scratch;
    const Slice<u8> decoded = filled(scratch, size, 0), twin = filled(scratch, size, 0xff);
    const bool accepted = explained(meshopt_decode(view, decoded, &error), error);
    const bool twin_accepted = view.mode == MeshoptMode::Attributes
                                   ? meshopt_decode_attributes_scalar(view, twin.data, nullptr)
                                   : meshopt_decode(view, twin, nullptr);
    VT_ASSERT(accepted == twin_accepted && (!accepted || memcmp(decoded.data, twin.data, size) == 0));
    return accepted;
}

bool fuzz_spirv(Bytes input) {
    Arena arena = {.limit = 4 * MIB};
    defer { arena_release(&arena); };
    Error error = {};
    SpirvModule guest;
    if (!explained(spirv_read(&arena, input, &guest, &error), error)) return false;
    const bool is_material = link_into(slice_of(MATERIAL_HOST), guest, ShaderKind::Material, &arena);
    return link_into(slice_of(EFFECT_HOST), guest, ShaderKind::Effect, &arena) || is_material;
}

} // namespace vt
