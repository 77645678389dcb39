// The facts of a model.
#include "api/world.h"

#include "asset/material_factors.h"

namespace vt {
namespace {

// Runs `body(Load*, const Model&, Error*)` once the model is ready.
template <typename Body>
vt_result with_model(vt_context* context, vt_model model, vt_error* out, Body body) {
    return guarded(context, out, [&](Error* error) {
        Load* load = ready_model(context, model, error);
        return load && body(load, load->asset.model, error);
    });
}

bool build_lists(Load* load, Error* error) {
    return node_lists_build(&load->node_lists, load->asset.model, &load->arena) || fail_memory(error);
}

u32 attribute_bits(const Primitive& primitive) {
    auto bit = [](u32 stream, u32 attribute) { return stream == NONE ? 0 : attribute; };
    return bit(primitive.normals, VT_ATTRIBUTE_NORMAL) | bit(primitive.tangents, VT_ATTRIBUTE_TANGENT) |
           bit(primitive.colors, VT_ATTRIBUTE_COLOR) | bit(primitive.uvs, VT_ATTRIBUTE_UV) |
           bit(primitive.influences, VT_ATTRIBUTE_JOINTS);
}

bool read_material(const Model& model, u32* material, Error* error) {
    const u32 own = u32(model.materials.count - 1);
    if (*material != VT_NO_INDEX) return require_index(*material, own, "material", "model", error);
    *material = own;
    return true;
}

const char* last_name(const char* path) { return path + (str_find_last(path, '/') + 1); }

struct Factors {
    vt_factor_info items[count_of(MATERIAL_FACTORS) + count_of(TEXTURE_FACTORS)];
    u32 count;
};

void add_factor(Factors* factors, const char* name, const Material& material, u32 offset, u32 width) {
    vt_factor_info& item = factors->items[factors->count++];
    item = {.count = width, .name = name};
    memcpy(item.values, bytes_of(material).data + offset * sizeof(f32), width * sizeof(f32));
}

Factors list_factors(const Material& material) {
    constexpr const char* TEXTURE_FACTOR_NAMES[] = {"normalTexture.scale", "occlusionTexture.strength",
                                                    "clearcoatNormalTexture.scale"};
    static_assert(count_of(TEXTURE_FACTOR_NAMES) == count_of(TEXTURE_FACTORS));
    const GltfMaterial defaults = {.specular_glossiness = (material.features & FEATURE_SPECULAR_GLOSSINESS) != 0};
    Factors factors = {};
    auto differs = [&](u32 offset, const void* usual, u32 width) {
        return memcmp(bytes_of(material).data + offset * sizeof(f32), usual, width * sizeof(f32)) != 0;
    };
    for (const MaterialFactor& factor : MATERIAL_FACTORS) {
        const bool is_color = factor.offset == VT_FLOAT_OFFSET(Material, base_color);
        const bool is_basic = is_color || factor.offset == VT_FLOAT_OFFSET(Material, metallic) ||
                              factor.offset == VT_FLOAT_OFFSET(Material, roughness);
        const bool shows = is_color || factor.offset == VT_FLOAT_OFFSET(Material, alpha_cutoff) ||
                           !(material.features & FEATURE_UNLIT);
        if (shows && factor_applies(factor, defaults) &&
            (is_basic || differs(factor.offset, bytes_of(defaults).data + factor.source, factor.width)))
            add_factor(&factors, last_name(factor.path), material, factor.offset, factor.width);
    }
    const f32 one = 1;
    for (usize i = 0; i < count_of(TEXTURE_FACTORS) && !(material.features & FEATURE_UNLIT); i++)
        if (differs(TEXTURE_FACTORS[i].offset, &one, 1))
            add_factor(&factors, TEXTURE_FACTOR_NAMES[i], material, TEXTURE_FACTORS[i].offset, 1);
    return factors;
}

const char* slot_name(const Material& material, u32 slot) {
    GltfSlot source = GltfSlot(slot);
    if (material.features & FEATURE_SPECULAR_GLOSSINESS) {
        if (slot == SLOT_BASE_COLOR) source = GltfSlot::Diffuse;
        if (slot == SLOT_METAL_ROUGHNESS) source = GltfSlot::SpecularGlossiness;
    }
    return last_name(gltf_slot_path(source));
}

} // namespace
} // namespace vt

using namespace vt;

vt_result vt_model_roots(vt_context* context, vt_model handle, uint32_t scene, const uint32_t** nodes, uint32_t* count,
                         vt_error* out) {
    return with_model(context, handle, out, [&](Load*, const Model& model, Error* error) {
        SceneChoice choice;
        if (!require(nodes && count, "there is nowhere to put the roots", error) ||
            !read_choice(model, scene, 0, &choice, error))
            return false;
        const Slice<const u32> roots = model_range(model.numbers, model.scenes[choice.scene].nodes);
        *nodes = roots.data;
        *count = u32(roots.count);
        return true;
    });
}

vt_result vt_model_node(vt_context* context, vt_model handle, uint32_t index, vt_model_node_info* info, vt_error* out) {
    return with_model(context, handle, out, [&](Load* load, const Model& model, Error* error) {
        if (!require_index(index, model.nodes.count, "node", "model", error) || !build_lists(load, error)) return false;
        const Node& node = model.nodes[index];
        const Slice<const u32> children = node_children(load->node_lists, index);
        vt_model_node_info result = {0,          node.parent,       node.mesh,           node.skin,    node.camera,
                                     node.light, node.copies.count, u32(children.count), children.data};
        const vt_transform rest = public_transform(node_rest(model, index));
        memcpy(result.translation, rest.translation, sizeof rest.translation);
        memcpy(result.rotation, rest.rotation, sizeof rest.rotation);
        memcpy(result.scale, rest.scale, sizeof rest.scale);
        return write_struct(result, info, error);
    });
}

vt_result vt_model_skin(vt_context* context, vt_model handle, uint32_t skin, vt_skin_info* info, vt_error* out) {
    return with_model(context, handle, out, [&](Load* load, const Model& model, Error* error) {
        if (!require_index(skin, model.skins.count, "skin", "model", error) || !build_lists(load, error)) return false;
        const Range joints = model.skins[skin].joints;
        return write_struct({0, joints.count, load->node_lists.joints + joints.first}, info, error);
    });
}

vt_result vt_model_mesh(vt_context* context, vt_model handle, uint32_t index, vt_mesh_info* info, vt_error* out) {
    return with_model(context, handle, out, [&](Load*, const Model& model, Error* error) {
        if (!require_index(index, model.meshes.count, "mesh", "model", error)) return false;
        const Mesh& mesh = model.meshes[index];
        vt_mesh_info result = {0, mesh.primitives.count, mesh.target_count};
        for (const Primitive& primitive : model_range(model.primitives, mesh.primitives)) {
            result.vertices += primitive.vertex_count;
            if (primitive.topology == Topology::Triangles) result.triangles += primitive_count(primitive);
        }
        return write_struct(result, info, error);
    });
}

const char* vt_model_morph_name(vt_context* context, vt_model handle, uint32_t mesh, uint32_t target) {
    const Load* load = context ? ready_model(context, handle, nullptr) : nullptr;
    if (!load) return nullptr;
    const Model& model = load->asset.model;
    if (mesh >= model.meshes.count || target >= model.meshes[mesh].target_count) return nullptr;
    const Slice<const Text> names = model_range(model.target_names, model.meshes[mesh].target_names);
    return target < names.count ? model_text(model, names[target]) : "";
}

vt_result vt_model_primitive(vt_context* context, vt_model handle, uint32_t mesh, uint32_t index, uint32_t variant,
                             vt_primitive_info* info, vt_error* out) {
    return with_model(context, handle, out, [&](Load*, const Model& model, Error* error) {
        constexpr vt_topology TOPOLOGIES[] = {VT_TOPOLOGY_POINTS, VT_TOPOLOGY_LINES, VT_TOPOLOGY_TRIANGLES};
        SceneChoice choice;
        if (!require_index(mesh, model.meshes.count, "mesh", "model", error) ||
            !require_index(index, model.meshes[mesh].primitives.count, "primitive", "mesh", error) ||
            !read_choice(model, 0, variant, &choice, error))
            return false;
        const Primitive& primitive = model.primitives[model.meshes[mesh].primitives.first + index];
        return write_struct({0, TOPOLOGIES[u32(primitive.topology)], primitive.vertex_count, primitive_count(primitive),
                             attribute_bits(primitive), primitive.uv_sets, primitive.targets.count,
                             public_material(model, primitive_material(model, primitive, choice.variant))},
                            info, error);
    });
}

vt_result vt_model_material(vt_context* context, vt_model handle, uint32_t index, vt_model_material_info* info,
                            vt_error* out) {
    return with_model(context, handle, out, [&](Load*, const Model& model, Error* error) {
        if (!read_material(model, &index, error)) return false;
        const Material& material = model.materials[index];
        auto has = [&](u32 feature) { return (material.features & feature) != 0; };
        const vt_alpha_mode mode = has(FEATURE_BLEND)  ? VT_ALPHA_BLEND
                                   : has(FEATURE_MASK) ? VT_ALPHA_MASK
                                                       : VT_ALPHA_OPAQUE;
        return write_struct({0, mode, has(FEATURE_DOUBLE_SIDED), has(FEATURE_UNLIT), list_factors(material).count,
                             count_bits(material.slots)},
                            info, error);
    });
}

vt_result vt_model_material_factor(vt_context* context, vt_model handle, uint32_t material, uint32_t index,
                                   vt_factor_info* info, vt_error* out) {
    return with_model(context, handle, out, [&](Load*, const Model& model, Error* error) {
        if (!read_material(model, &material, error)) return false;
        const Factors factors = list_factors(model.materials[material]);
        return require_index(index, factors.count, "factor", "material", error) &&
               write_struct(factors.items[index], info, error);
    });
}

vt_result vt_model_material_texture(vt_context* context, vt_model handle, uint32_t material, uint32_t index,
                                    vt_model_texture_info* info, vt_error* out) {
    return with_model(context, handle, out, [&](Load*, const Model& model, Error* error) {
        if (!read_material(model, &material, error)) return false;
        const Material& values = model.materials[material];
        u32 slots = values.slots;
        if (!require_index(index, count_bits(slots), "texture", "material", error)) return false;
        for (u32 i = 0; i < index; i++) slots &= slots - 1;
        const u32 slot = lowest_bit(slots), number = model.bindings[material].textures[slot];
        const Texture& texture = model.textures[number];
        const u32 image = model.texture_images[number];
        return write_struct({0, number, slot_name(values, slot), model_text(model, model.image_names[image]), image,
                             texture.width, texture.height, values.mappings[slot].set,
                             texture.srgb ? VT_COLOR_SPACE_SRGB : VT_COLOR_SPACE_LINEAR},
                            info, error);
    });
}
