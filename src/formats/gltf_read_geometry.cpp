// Reads buffers, views, accessors and meshes.
#include "formats/gltf_read.h"

namespace vt {

static bool is_meshopt(Str extension) {
    return extension == "EXT_meshopt_compression" || extension == "KHR_meshopt_compression";
}

void gltf_read_buffer(GltfReader* reader, GltfBuffer* buffer) {
    JsonReader* json = &reader->json;
    const char* object = json->at;
    bool has_length = false;
    for (Str key : json_object(json)) {
        if (key == "uri")
            json_read(json, &buffer->uri);
        else if (key == "byteLength")
            has_length = json_read(json, &buffer->length);
        else if (key == "extensions") {
            for (Str name : json_object(json)) {
                if (is_meshopt(name))
                    read_member_value(reader, "fallback", &buffer->fallback);
                else
                    json_skip(json);
            }
        } else
            json_skip(json);
    }
    require(reader, object, has_length, "byteLength");
}

static void read_meshopt(GltfReader* reader, GltfMeshopt* meshopt) {
    static constexpr Str MODES[] = {"ATTRIBUTES", "TRIANGLES", "INDICES"};
    static constexpr Str FILTERS[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"};
    JsonReader* json = &reader->json;
    const char* object = json->at;
    bool has_mode = false, has_length = false;
    for (Str key : json_object(json)) {
        if (key == "buffer")
            json_read(json, &meshopt->buffer);
        else if (key == "byteOffset")
            json_read(json, &meshopt->offset);
        else if (key == "byteLength")
            has_length = json_read(json, &meshopt->length);
        else if (key == "byteStride")
            json_read(json, &meshopt->stride);
        else if (key == "count")
            json_read(json, &meshopt->count);
        else if (key == "mode")
            has_mode = read_name(reader, MODES, &meshopt->mode);
        else if (key == "filter")
            read_name(reader, FILTERS, &meshopt->filter);
        else
            json_skip(json);
    }
    require(reader, object, has_length, "byteLength");
    require(reader, object, has_mode, "mode");
}

void gltf_read_view(GltfReader* reader, GltfView* view) {
    JsonReader* json = &reader->json;
    const char* object = json->at;
    bool has_length = false;
    for (Str key : json_object(json)) {
        if (key == "buffer")
            json_read(json, &view->buffer);
        else if (key == "byteOffset")
            json_read(json, &view->offset);
        else if (key == "byteLength")
            has_length = json_read(json, &view->length);
        else if (key == "byteStride")
            json_read(json, &view->stride);
        else if (key == "extensions") {
            for (Str name : json_object(json)) {
                if (is_meshopt(name))
                    read_optional<read_meshopt>(reader, &view->meshopt);
                else
                    json_skip(json);
            }
        } else
            json_skip(json);
    }
    require(reader, object, has_length, "byteLength");
}

static bool read_component(GltfReader* reader, GltfComponent* component) {
    static constexpr u32 CODES[] = {5120, 5121, 5122, 5123, 5125, 5126};
    const u32 position = read_code(reader, CODES);
    if (position != NONE) *component = GltfComponent(position);
    return position != NONE;
}

static void read_sparse_indices(GltfReader* reader, GltfSparse* sparse) {
    JsonReader* json = &reader->json;
    const char* object = json->at;
    bool has_component = false;
    for (Str key : json_object(json)) {
        if (key == "bufferView")
            json_read(json, &sparse->index_view);
        else if (key == "byteOffset")
            json_read(json, &sparse->index_offset);
        else if (key == "componentType")
            has_component = read_component(reader, &sparse->index_component);
        else
            json_skip(json);
    }
    require(reader, object, has_component, "componentType");
}

static void read_sparse(GltfReader* reader, GltfSparse* sparse) {
    JsonReader* json = &reader->json;
    const char* object = json->at;
    bool has_count = false;
    for (Str key : json_object(json)) {
        if (key == "count")
            has_count = json_read(json, &sparse->count);
        else if (key == "indices")
            read_sparse_indices(reader, sparse);
        else if (key == "values") {
            for (Str member : json_object(json)) {
                if (member == "bufferView")
                    json_read(json, &sparse->value_view);
                else if (member == "byteOffset")
                    json_read(json, &sparse->value_offset);
                else
                    json_skip(json);
            }
        } else
            json_skip(json);
    }
    require(reader, object, has_count, "count");
}

// Returns whether the bound is there, and finite.
static bool read_bound(GltfReader* reader, f32 (&bound)[3]) {
    u32 count = 0;
    bool whole = true;
    read_elements(reader, [&] {
        if (count < count_of(bound))
            whole &= json_read(&reader->json, &bound[count++]);
        else
            json_skip(&reader->json);
    });
    return whole && count > 0;
}

void gltf_read_accessor(GltfReader* reader, GltfAccessor* accessor) {
    JsonReader* json = &reader->json;
    const char* object = json->at;
    bool has_component = false, has_count = false, has_type = false, has_min = false, has_max = false;
    for (Str key : json_object(json)) {
        if (key == "bufferView")
            json_read(json, &accessor->view);
        else if (key == "byteOffset")
            json_read(json, &accessor->offset);
        else if (key == "componentType")
            has_component = read_component(reader, &accessor->component);
        else if (key == "count")
            has_count = json_read(json, &accessor->count);
        else if (key == "type")
            has_type = read_name(reader, GLTF_TYPE_NAMES, &accessor->type);
        else if (key == "min")
            has_min = read_bound(reader, accessor->min);
        else if (key == "max")
            has_max = read_bound(reader, accessor->max);
        else if (key == "normalized")
            json_read(json, &accessor->normalized);
        else if (key == "sparse")
            read_optional<read_sparse>(reader, &accessor->sparse);
        else
            json_skip(json);
    }
    accessor->has_bounds = has_min && has_max;
    require(reader, object, has_component, "componentType");
    require(reader, object, has_count, "count");
    require(reader, object, has_type, "type");
}

// False for an attribute that the specification does not define.
static bool name_attribute(Str name, GltfAttribute* attribute) {
    for (usize i = 0; i < count_of(GLTF_SEMANTIC_NAMES); i++) {
        if (!str_starts_with(name, GLTF_SEMANTIC_NAMES[i])) continue;
        attribute->semantic = GltfSemantic(i);
        const Str suffix = str_sub(name, GLTF_SEMANTIC_NAMES[i].count);
        if (attribute->semantic < GltfSemantic::Texcoord) return suffix.count == 0;
        if (suffix.count < 2 || suffix[0] != '_') return false;
        u32 set = 0;
        for (char digit : str_sub(suffix, 1)) {
            set = set * 10 + u32(digit - '0');
            if (!json_is_digit(digit) || set > UINT16_MAX) return false;
        }
        attribute->set = u16(set);
        return true;
    }
    return false;
}

static void read_attributes(GltfReader* reader, Slice<GltfAttribute>* attributes) {
    JsonReader* json = &reader->json;
    const char* object = json->at;
    const usize mark = reader->pending.count;
    for (Str key : json_object(json)) {
        GltfAttribute attribute = {};
        if (!name_attribute(key, &attribute))
            json_skip(json);
        else if (json_read(json, &attribute.accessor))
            push_pending(reader, attribute);
    }
    const Slice<GltfAttribute> list = *attributes = take_pending<GltfAttribute>(reader, mark);
    const auto order = [](const GltfAttribute& a) { return gltf_attribute_order(a.semantic, a.set); };
    sort(list.data, list.count, [&](const GltfAttribute& a, const GltfAttribute& b) { return order(a) < order(b); });
    for (usize i = 1; i < list.count; i++)
        if (order(list[i - 1]) == order(list[i])) json_fail(json, object, "names an attribute twice");
}

static void read_draco(GltfReader* reader, GltfDraco* draco) {
    JsonReader* json = &reader->json;
    for (Str key : json_object(json)) {
        if (key == "bufferView")
            json_read(json, &draco->view);
        else if (key == "attributes")
            read_attributes(reader, &draco->attributes);
        else
            json_skip(json);
    }
}

static void read_mapping(GltfReader* reader, GltfVariantMapping* mapping) {
    JsonReader* json = &reader->json;
    for (Str key : json_object(json)) {
        if (key == "material")
            json_read(json, &mapping->material);
        else if (key == "variants")
            read_list<read_index>(reader, &mapping->variants);
        else
            json_skip(json);
    }
}

static void read_primitive(GltfReader* reader, GltfPrimitive* primitive) {
    static constexpr u32 MODES[] = {0, 1, 2, 3, 4, 5, 6};
    JsonReader* json = &reader->json;
    const char* object = json->at;
    bool has_attributes = false;
    for (Str key : json_object(json)) {
        if (key == "attributes") {
            read_attributes(reader, &primitive->attributes);
            has_attributes = true;
        } else if (key == "indices")
            json_read(json, &primitive->indices);
        else if (key == "material")
            json_read(json, &primitive->material);
        else if (key == "targets")
            read_list<read_attributes>(reader, &primitive->targets);
        else if (key == "mode") {
            if (const u32 mode = read_code(reader, MODES); mode != NONE) primitive->mode = GltfMode(mode);
        } else if (key == "extensions") {
            for (Str name : json_object(json)) {
                if (name == "KHR_draco_mesh_compression")
                    read_optional<read_draco>(reader, &primitive->draco);
                else if (name == "KHR_materials_variants")
                    read_member(reader, "mappings", [&] { read_list<read_mapping>(reader, &primitive->mappings); });
                else
                    json_skip(json);
            }
        } else
            json_skip(json);
    }
    require(reader, object, has_attributes, "attributes");
}

static void read_target_name(GltfReader* reader, Str* name) {
    if (json_kind(&reader->json) == JsonKind::String)
        json_read(&reader->json, name);
    else
        json_skip(&reader->json);
}

// Extras may hold anything, so nothing in them is a fault.
static void read_mesh_extras(GltfReader* reader, GltfMesh* mesh) {
    JsonReader* json = &reader->json;
    if (json_kind(json) != JsonKind::Object) return json_skip(json);
    read_member(reader, "targetNames", [&] {
        if (json_kind(json) != JsonKind::Array) return json_skip(json);
        const JsonLapse before = reader->empty_arrays;
        read_list<read_target_name>(reader, &mesh->target_names);
        reader->empty_arrays = before;
    });
}

void gltf_read_mesh(GltfReader* reader, GltfMesh* mesh) {
    JsonReader* json = &reader->json;
    for (Str key : json_object(json)) {
        if (key == "name")
            json_read(json, &mesh->name);
        else if (key == "primitives")
            read_list<read_primitive>(reader, &mesh->primitives);
        else if (key == "weights")
            read_list<read_plain<f32>>(reader, &mesh->weights);
        else if (key == "extras")
            read_mesh_extras(reader, mesh);
        else
            json_skip(json);
    }
}

} // namespace vt
