// Reads the root of the document, and decides whether its version and extensions are ones that we can load.
#include "formats/gltf_read.h"

namespace vt {

static bool is_known_extension(Str name) {
    constexpr Str NAMES[] = {
        "EXT_mesh_gpu_instancing",
        "EXT_meshopt_compression",
        "EXT_texture_webp",
        "KHR_animation_pointer",
        "KHR_draco_mesh_compression",
        "KHR_lights_punctual",
        "KHR_materials_variants",
        "KHR_mesh_quantization",
        "KHR_meshopt_compression",
        "KHR_node_visibility",
        "KHR_texture_basisu",
        "KHR_texture_transform",
        "KHR_xmp",
        "KHR_xmp_json_ld",
    };
    for (Str known : NAMES)
        if (name == known) return true;
    return gltf_is_material_extension(name);
}

// Some exporters write a version as a number.
static void read_version(GltfReader* reader, Str* version) {
    JsonReader* json = &reader->json;
    if (json_kind(json) != JsonKind::Number) {
        json_read(json, version);
        return;
    }
    *version = json_read_compact(json);
    if (!gltf_warn(reader->gltf, nullptr, "/asset: a version is a number, not a string")) json_fail_memory(json);
}

static void read_asset(GltfReader* reader) {
    JsonReader* json = &reader->json;
    Gltf* gltf = reader->gltf;
    for (Str key : json_object(json)) {
        if (key == "version")
            read_version(reader, &gltf->version);
        else if (key == "minVersion")
            read_version(reader, &reader->min_version);
        else if (key == "generator")
            json_read(json, &gltf->generator);
        else if (key == "copyright")
            json_read(json, &gltf->copyright);
        else if (key == "extensions") {
            for (Str name : json_object(json)) {
                if (name == "KHR_xmp_json_ld")
                    read_member_value(reader, "packet", &gltf->xmp_packet);
                else if (name == "KHR_xmp")
                    read_member_value(reader, "packet", &reader->old_xmp_packet);
                else
                    json_skip(json);
            }
        } else
            json_skip(json);
    }
}

static void read_packet(GltfReader* reader, Str* packet) { *packet = json_read_compact(&reader->json); }
static void read_variant(GltfReader* reader, Str* name) { read_member_value(reader, "name", name); }

static void read_root_extensions(GltfReader* reader) {
    Gltf* gltf = reader->gltf;
    for (Str name : json_object(&reader->json)) {
        if (name == "KHR_lights_punctual")
            read_member(reader, "lights", [&] { read_table<gltf_read_light>(reader, &gltf->lights); });
        else if (name == "KHR_materials_variants")
            read_member(reader, "variants", [&] { read_table<read_variant>(reader, &gltf->variants); });
        else if (name == "KHR_xmp_json_ld")
            read_member(reader, "packets", [&] { read_table<read_packet>(reader, &gltf->xmp_packets); });
        else if (name == "KHR_xmp")
            read_member(reader, "packets", [&] { read_table<read_packet>(reader, &reader->old_xmp_packets); });
        else
            json_skip(&reader->json);
    }
}

static void read_root(GltfReader* reader) {
    JsonReader* json = &reader->json;
    Gltf* gltf = reader->gltf;
    for (Str key : json_object(json)) {
        if (key == "asset")
            read_asset(reader);
        else if (key == "scene")
            json_read(json, &gltf->scene);
        else if (key == "buffers")
            read_table<gltf_read_buffer>(reader, &gltf->buffers);
        else if (key == "bufferViews")
            read_table<gltf_read_view>(reader, &gltf->views);
        else if (key == "accessors")
            read_table<gltf_read_accessor>(reader, &gltf->accessors);
        else if (key == "meshes")
            read_table<gltf_read_mesh>(reader, &gltf->meshes);
        else if (key == "nodes")
            read_table<gltf_read_node>(reader, &gltf->nodes);
        else if (key == "scenes")
            read_table<gltf_read_scene>(reader, &gltf->scenes);
        else if (key == "skins")
            read_table<gltf_read_skin>(reader, &gltf->skins);
        else if (key == "cameras")
            read_table<gltf_read_camera>(reader, &gltf->cameras);
        else if (key == "animations")
            read_table<gltf_read_animation>(reader, &gltf->animations);
        else if (key == "images")
            read_table<gltf_read_image>(reader, &gltf->images);
        else if (key == "samplers")
            read_table<gltf_read_sampler>(reader, &gltf->samplers);
        else if (key == "textures")
            read_table<gltf_read_texture>(reader, &gltf->textures);
        else if (key == "materials")
            read_table<gltf_read_material>(reader, &gltf->materials);
        else if (key == "extensionsUsed")
            read_table<read_plain<Str>>(reader, &gltf->extensions_used);
        else if (key == "extensionsRequired")
            read_table<read_plain<Str>>(reader, &gltf->extensions_required);
        else if (key == "extensions")
            read_root_extensions(reader);
        else
            json_skip(json);
    }
}

static JsonReader lenient_json(Str text, const Limits& limits, Gltf* gltf, Error* error) {
    JsonReader json = json_begin(text, &gltf->arena, error);
    json.lenient = true;
    json.max_depth = u32(limits.nesting);
    return json;
}

static void reader_free(GltfReader* reader) {
    array_free(&reader->pending);
    array_free(&reader->old_xmp_packets);
}

// Every item follows a bracket or a comma.
static u64 items_at_most(Str text) {
    u64 count = text.count % 16;
    for (usize at = 0; text.count - at >= 16; at += 16) {
        const u8x16 bytes = u8x16_load(text.data + at);
        count += count_bits(u8x16_mask(u8x16_equal(bytes, u8x16_splat(',')) | u8x16_equal(bytes, u8x16_splat('['))));
    }
    return count;
}

// Stops just past the limit. Other faults are left for the real reading to find.
static u64 items_count(Str text, const Limits& limits) {
    Gltf gltf = {};
    GltfReader counter = {
        .json = lenient_json(text, limits, &gltf, nullptr), .gltf = &gltf, .limits = limits, .only_counts = true};
    read_root(&counter);
    reader_free(&counter);
    gltf_close(&gltf);
    return counter.items;
}

// Three bytes of text can make hundreds of a struct, so a document is counted to its end before much of it is kept.
bool gltf_check_items(GltfReader* reader) {
    JsonReader* json = &reader->json;
    const u64 limit = reader->limits.items;
    bool fits = reader->items <= limit;
    if (fits && !reader->only_counts) {
        const Str text = {json->start, usize(json->end - json->start)};
        fits = items_at_most(text) <= limit || items_count(text, reader->limits) <= limit;
        reader->unchecked_room = INT64_MAX;
    }
    if (fits) return !reader->only_counts;
    fail(json->error, ErrorCode::Unsupported, "the JSON's lists have more than %zu items, the limit on items",
         usize(limit));
    return json_stop(json);
}

// Reads only what says which glTF this is. When the full reading fails, another version or an unknown extension is the
// likely cause, wherever in the text it is declared.
static void read_identity(GltfReader* reader) {
    JsonReader* json = &reader->json;
    Gltf* gltf = reader->gltf;
    for (Str key : json_object(json)) {
        // glTF 1.0 need not give its version, but its tables are objects.
        if (key == "meshes" && json_kind(json) == JsonKind::Object && !gltf->version.data) gltf->version = "1.0";
        if (key == "asset")
            read_asset(reader);
        else if (key == "extensionsRequired")
            read_table<read_plain<Str>>(reader, &gltf->extensions_required);
        else
            json_skip(json);
    }
}

// False for text that is not "major.minor", or just "major".
static bool split_version(Str text, u32* major, u32* minor) {
    *minor = 0;
    return str_parse_u32(str_split(&text, '.'), major) &&
           (text.count == 0 || str_parse_u32(str_split(&text, '.'), minor));
}

static bool check_identity(const GltfReader& reader, Error* error) {
    const Gltf& gltf = *reader.gltf;
    u32 major = 0, minor = 0;
    if (gltf.version.data && !split_version(gltf.version, &major, &minor))
        return fail(error, ErrorCode::Format, "/asset/version: %s is not a version", gltf_quote(gltf.version).text);
    if (gltf.version.data && major != 2)
        return fail(error, ErrorCode::Unsupported, "/asset/version: this is glTF %u.%u, and only glTF 2.0 is supported",
                    major, minor);
    if (reader.min_version.data &&
        (!split_version(reader.min_version, &major, &minor) || major > 2 || (major == 2 && minor > 0)))
        return fail(error, ErrorCode::Unsupported,
                    "/asset/minVersion: the file needs glTF %s, and only 2.0 is supported",
                    gltf_quote(reader.min_version).text);
    for (usize i = 0; i < gltf.extensions_required.count; i++)
        if (!is_known_extension(gltf.extensions_required[i]))
            return fail(error, ErrorCode::Unsupported, "/extensionsRequired/%zu: the extension %s is not supported", i,
                        gltf_quote(gltf.extensions_required[i]).text);
    return true;
}

// Replaces or adds to the error, if there is a deeper cause. Returns false.
static bool explain_failure(GltfReader* reader, Str text, Error* error) {
    if (!error || error->code != ErrorCode::Format) return false;
    reader->json = lenient_json(text, reader->limits, reader->gltf, nullptr);
    read_identity(reader);
    if (!reader->json.failed)
        check_identity(*reader, error);
    else if (!str_ends_with(str_trim(text), "}") && str_find(error->message, "truncated") == NOT_FOUND)
        fail(error, error->code, "%s; the file seems to be truncated", error->message);
    return false;
}

static bool warn_of_lapse(const GltfReader& reader, JsonLapse lapse, const char* what, Error* error) {
    if (lapse.count == 0) return true;
    const JsonPath path = json_path(&reader.json, lapse.first);
    if (lapse.count == 1) return gltf_warn(reader.gltf, error, "%s: %s", path.text, what);
    return gltf_warn(reader.gltf, error, "%s: %s (and %zu more like it)", path.text, what, lapse.count - 1);
}

static bool report_findings(const GltfReader& reader, Error* error) {
    Gltf* gltf = reader.gltf;
    for (usize i = 0; i < gltf->extensions_used.count; i++) {
        const Str name = gltf->extensions_used[i];
        if (!is_known_extension(name) &&
            !gltf_note(gltf, error, "/extensionsUsed/%zu: the extension %s is not supported, and is ignored", i,
                       gltf_quote(name).text))
            return false;
    }
    const JsonReader& json = reader.json;
    return warn_of_lapse(reader, json.nulls, "is null or empty, and is taken as absent", error) &&
           warn_of_lapse(reader, json.non_finite, "is not a finite number, and is taken as absent", error) &&
           warn_of_lapse(reader, json.bad_unicode, "is not valid UTF-8 or Unicode", error) &&
           warn_of_lapse(reader, reader.empty_arrays, "is an empty array, which should be left out", error) &&
           warn_of_lapse(reader, reader.wrong_filters, "names mipmaps, which magnification does not use", error);
}

bool gltf_read_json(Str text, const Limits& limits, Gltf* gltf, Error* error) {
    GltfReader reader = {.json = lenient_json(text, limits, gltf, error),
                         .gltf = gltf,
                         .limits = limits,
                         .unchecked_room = 32 * MIB,
                         .old_xmp_packet = NONE};
    defer { reader_free(&reader); };
    read_root(&reader);
    if (!json_end(&reader.json)) return explain_failure(&reader, text, error);
    if (!gltf->version.data) return fail(error, ErrorCode::Format, "not glTF: the JSON has no /asset/version");
    if (gltf->xmp_packets.count == 0 && gltf->xmp_packet == NONE) {
        swap(gltf->xmp_packets, reader.old_xmp_packets);
        gltf->xmp_packet = reader.old_xmp_packet;
    }
    return check_identity(reader, error) && report_findings(reader, error);
}

} // namespace vt
