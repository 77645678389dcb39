// Reads images, samplers, textures and materials.
#include "formats/gltf_read.h"

namespace vt {

void gltf_read_image(GltfReader* reader, GltfImage* image) {
    JsonReader* json = &reader->json;
    for (Str key : json_object(json)) {
        if (key == "name")
            json_read(json, &image->name);
        else if (key == "uri")
            json_read(json, &image->uri);
        else if (key == "mimeType")
            json_read(json, &image->mime_type);
        else if (key == "bufferView")
            json_read(json, &image->view);
        else
            json_skip(json);
    }
}

static void read_filter(GltfReader* reader, bool magnifies, GltfFilter* filter) {
    static constexpr u32 CODES[] = {9728, 9729, 9984, 9985, 9986, 9987}; // nearest and linear by turns
    const char* where = reader->json.at;
    const u32 position = read_code(reader, CODES);
    if (position == NONE) return;
    if (magnifies && position >= 2) json_count_lapse(&reader->wrong_filters, where);
    *filter = GltfFilter(CODES[magnifies ? position % 2 : position]);
}

static void read_wrap(GltfReader* reader, GltfWrap* wrap) {
    static constexpr u32 CODES[] = {u32(GltfWrap::Repeat), u32(GltfWrap::ClampToEdge), u32(GltfWrap::MirroredRepeat)};
    if (const u32 position = read_code(reader, CODES); position != NONE) *wrap = GltfWrap(CODES[position]);
}

void gltf_read_sampler(GltfReader* reader, GltfSampler* sampler) {
    for (Str key : json_object(&reader->json)) {
        if (key == "magFilter")
            read_filter(reader, true, &sampler->mag_filter);
        else if (key == "minFilter")
            read_filter(reader, false, &sampler->min_filter);
        else if (key == "wrapS")
            read_wrap(reader, &sampler->wrap_s);
        else if (key == "wrapT")
            read_wrap(reader, &sampler->wrap_t);
        else
            json_skip(&reader->json);
    }
}

void gltf_read_texture(GltfReader* reader, GltfTexture* texture) {
    JsonReader* json = &reader->json;
    for (Str key : json_object(json)) {
        if (key == "sampler")
            json_read(json, &texture->sampler);
        else if (key == "source")
            json_read(json, &texture->image);
        else if (key == "extensions") {
            for (Str name : json_object(json)) {
                if (name == "EXT_texture_webp")
                    read_member_value(reader, "source", &texture->webp_image);
                else if (name == "KHR_texture_basisu")
                    read_member_value(reader, "source", &texture->basisu_image);
                else
                    json_skip(json);
            }
        } else
            json_skip(json);
    }
}

// Materials are many small objects of factors and textures, so tables describe them.

namespace {

struct Property {
    Str key;
    usize offset; // of a factor's floats in GltfMaterial
    u32 count;    // of those floats; 0 for a texture
    GltfSlot slot;
};

struct Extension {
    Str name;
    Property properties[6];   // to the first without a key
    bool GltfMaterial::*flag; // set when the extension is there
};

#define FACTOR(key, member)                                                                                            \
    { key, offsetof(GltfMaterial, member), sizeof(GltfMaterial::member) / (sizeof(f32)) }
#define TEXTURE(key, slot)                                                                                             \
    { key, 0, 0, GltfSlot::slot }

constexpr Property CORE[] = {
    TEXTURE("normalTexture", Normal),   TEXTURE("occlusionTexture", Occlusion), TEXTURE("emissiveTexture", Emissive),
    FACTOR("emissiveFactor", emissive), FACTOR("alphaCutoff", alpha_cutoff),
};

constexpr Property METALLIC_ROUGHNESS[] = {
    FACTOR("baseColorFactor", base_color),
    FACTOR("metallicFactor", metallic),
    FACTOR("roughnessFactor", roughness),
    TEXTURE("baseColorTexture", BaseColor),
    TEXTURE("metallicRoughnessTexture", MetallicRoughness),
};

constexpr Extension EXTENSIONS[] = {
    {"KHR_materials_anisotropy",
     {FACTOR("anisotropyStrength", anisotropy), FACTOR("anisotropyRotation", anisotropy_rotation),
      TEXTURE("anisotropyTexture", Anisotropy)}},
    {"KHR_materials_clearcoat",
     {FACTOR("clearcoatFactor", clearcoat), FACTOR("clearcoatRoughnessFactor", clearcoat_roughness),
      TEXTURE("clearcoatTexture", Clearcoat), TEXTURE("clearcoatRoughnessTexture", ClearcoatRoughness),
      TEXTURE("clearcoatNormalTexture", ClearcoatNormal)}},
    {"KHR_materials_diffuse_transmission",
     {FACTOR("diffuseTransmissionFactor", diffuse_transmission),
      FACTOR("diffuseTransmissionColorFactor", diffuse_transmission_color),
      TEXTURE("diffuseTransmissionTexture", DiffuseTransmission),
      TEXTURE("diffuseTransmissionColorTexture", DiffuseTransmissionColor)}},
    {"KHR_materials_dispersion", {FACTOR("dispersion", dispersion)}},
    {"KHR_materials_emissive_strength", {FACTOR("emissiveStrength", emissive_strength)}},
    {"KHR_materials_ior", {FACTOR("ior", ior)}},
    {"KHR_materials_iridescence",
     {FACTOR("iridescenceFactor", iridescence), FACTOR("iridescenceIor", iridescence_ior),
      FACTOR("iridescenceThicknessMinimum", iridescence_thickness_min),
      FACTOR("iridescenceThicknessMaximum", iridescence_thickness_max), TEXTURE("iridescenceTexture", Iridescence),
      TEXTURE("iridescenceThicknessTexture", IridescenceThickness)}},
    {"KHR_materials_pbrSpecularGlossiness",
     {FACTOR("diffuseFactor", diffuse), FACTOR("specularFactor", glossy_specular),
      FACTOR("glossinessFactor", glossiness), TEXTURE("diffuseTexture", Diffuse),
      TEXTURE("specularGlossinessTexture", SpecularGlossiness)},
     &GltfMaterial::specular_glossiness},
    {"KHR_materials_sheen",
     {FACTOR("sheenColorFactor", sheen_color), FACTOR("sheenRoughnessFactor", sheen_roughness),
      TEXTURE("sheenColorTexture", SheenColor), TEXTURE("sheenRoughnessTexture", SheenRoughness)}},
    {"KHR_materials_specular",
     {FACTOR("specularFactor", specular), FACTOR("specularColorFactor", specular_color),
      TEXTURE("specularTexture", Specular), TEXTURE("specularColorTexture", SpecularColor)}},
    {"KHR_materials_transmission",
     {FACTOR("transmissionFactor", transmission), TEXTURE("transmissionTexture", Transmission)}},
    {"KHR_materials_unlit", {}, &GltfMaterial::unlit},
    {"KHR_materials_volume",
     {FACTOR("thicknessFactor", thickness), FACTOR("attenuationDistance", attenuation_distance),
      FACTOR("attenuationColor", attenuation_color), TEXTURE("thicknessTexture", Thickness)}},
};

#undef FACTOR
#undef TEXTURE

struct SlotPaths {
    char text[GLTF_SLOT_COUNT][96];
};

constexpr SlotPaths make_slot_paths() {
    SlotPaths paths = {};
    const auto add = [&](Str outer, Str group, Slice<const Property> properties) {
        for (const Property& property : properties) {
            if (property.key.count == 0 || property.count > 0) continue;
            char* out = paths.text[u32(property.slot)];
            for (Str part : {outer, group, Str(group.count ? "/" : ""), property.key})
                for (char c : part) *out++ = c;
        }
    };
    add("", "", slice_of(CORE));
    add("", "pbrMetallicRoughness", slice_of(METALLIC_ROUGHNESS));
    for (const Extension& extension : EXTENSIONS) add("extensions/", extension.name, slice_of(extension.properties));
    return paths;
}

constexpr SlotPaths SLOT_PATHS = make_slot_paths();

struct MaterialDraft {
    GltfMaterial* material;
    GltfTextureInfo textures[GLTF_SLOT_COUNT];
    u32 texture_count;
};

} // namespace

const char* gltf_slot_path(GltfSlot slot) { return SLOT_PATHS.text[u32(slot)]; }

static const Extension* find_extension(Str name) {
    for (const Extension& extension : EXTENSIONS)
        if (extension.name == name) return &extension;
    return nullptr;
}

bool gltf_is_material_extension(Str name) { return find_extension(name) != nullptr; }

static void read_texture_transform(JsonReader* json, GltfTextureInfo* info, u32* texcoord) {
    for (Str key : json_object(json)) {
        if (key == "offset")
            json_read(json, &info->offset);
        else if (key == "rotation")
            json_read(json, &info->rotation);
        else if (key == "scale")
            json_read(json, &info->scale);
        else if (key == "texCoord")
            json_read(json, texcoord);
        else
            json_skip(json);
    }
}

static void read_texture_info(GltfReader* reader, GltfSlot slot, MaterialDraft* draft) {
    JsonReader* json = &reader->json;
    const char* object = json->at;
    const bool is_normal = slot == GltfSlot::Normal || slot == GltfSlot::ClearcoatNormal;
    GltfTextureInfo info = {.slot = slot};
    u32 transform_texcoord = NONE;
    for (Str key : json_object(json)) {
        if (key == "index")
            json_read(json, &info.texture);
        else if (key == "texCoord")
            json_read(json, &info.texcoord);
        else if (key == "scale" && is_normal)
            json_read(json, &info.strength);
        else if (key == "strength" && slot == GltfSlot::Occlusion)
            json_read(json, &info.strength);
        else if (key == "extensions")
            read_member(reader, "KHR_texture_transform",
                        [&] { read_texture_transform(json, &info, &transform_texcoord); });
        else
            json_skip(json);
    }
    if (json_char_at(json, object) != '{') return; // a null
    require(reader, object, info.texture != NONE, "index");
    if (transform_texcoord != NONE) info.texcoord = transform_texcoord;
    u32 place = 0;
    while (place < draft->texture_count && draft->textures[place].slot != slot) place++;
    draft->textures[place] = info;
    draft->texture_count = max(draft->texture_count, place + 1);
}

static void read_property(GltfReader* reader, Slice<const Property> properties, Str key, MaterialDraft* draft) {
    for (const Property& property : properties) {
        if (property.key != key || !property.key.data) continue;
        f32* factor = reinterpret_cast<f32*>(reinterpret_cast<u8*>(draft->material) + property.offset);
        if (property.count == 0)
            read_texture_info(reader, property.slot, draft);
        else if (property.count == 1)
            json_read(&reader->json, factor);
        else
            json_read(&reader->json, factor, property.count);
        return;
    }
    json_skip(&reader->json);
}

static void read_properties(GltfReader* reader, Slice<const Property> properties, MaterialDraft* draft) {
    for (Str key : json_object(&reader->json)) read_property(reader, properties, key, draft);
}

static void read_material_extensions(GltfReader* reader, MaterialDraft* draft) {
    for (Str name : json_object(&reader->json)) {
        const Extension* extension = find_extension(name);
        if (extension && extension->flag)
            draft->material->*extension->flag = json_kind(&reader->json) == JsonKind::Object;
        if (extension)
            read_properties(reader, slice_of(extension->properties), draft);
        else
            json_skip(&reader->json);
    }
}

void gltf_read_material(GltfReader* reader, GltfMaterial* material) {
    static constexpr Str ALPHA_MODES[] = {"OPAQUE", "MASK", "BLEND"};
    JsonReader* json = &reader->json;
    MaterialDraft draft = {material};
    for (Str key : json_object(json)) {
        if (key == "name")
            json_read(json, &material->name);
        else if (key == "pbrMetallicRoughness")
            read_properties(reader, slice_of(METALLIC_ROUGHNESS), &draft);
        else if (key == "alphaMode")
            read_name(reader, ALPHA_MODES, &material->alpha_mode);
        else if (key == "doubleSided")
            json_read(json, &material->double_sided);
        else if (key == "extensions")
            read_material_extensions(reader, &draft);
        else
            read_property(reader, slice_of(CORE), key, &draft);
    }
    GltfTextureInfo* textures = arena_copy(&reader->gltf->arena, draft.textures, draft.texture_count);
    if (textures)
        material->textures = {textures, draft.texture_count};
    else
        json_fail_memory(json);
}

} // namespace vt
