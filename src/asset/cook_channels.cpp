// Finds what each animation channel moves, KHR_animation_pointer's included. This comes before the materials, whose
// features depend on it.
#include "asset/cook.h"
#include "asset/material_factors.h"
#include "base/map.h"
#include "formats/gltf_accessor.h"

namespace vt {
namespace {

constexpr Str LIGHTS_POINTER = "/extensions/KHR_lights_punctual/lights";

// A pointer may name the default weights of a mesh, which moves every node that has none of its own.
struct MeshUsers {
    u32* first; // for each mesh; both are made on first need, and lists end in NONE
    u32* next;  // for each node
};

struct Resolver {
    Cook* cook;
    Array<UvTransform> uv_transforms;
    Map<u64, u32> uv_transform_numbers; // by material and slot
    MeshUsers users;
    bool out_of_memory;
};

struct Target {
    Property property;
    u32 index;
    u32 offset;
    u32 width;       // 0 when the pointer names nothing that can be moved
    bool whole_mesh; // the index is that of a mesh
};

struct Member {
    const char* path;
    u32 offset;
    u32 width;
};

constexpr Member LIGHT_MEMBERS[] = {
    {"color", VT_FLOAT_OFFSET(Light, color), 3},
    {"intensity", VT_FLOAT_OFFSET(Light, intensity), 1},
    {"range", VT_FLOAT_OFFSET(Light, range), 1},
    {"spot/innerConeAngle", VT_FLOAT_OFFSET(Light, inner_cone), 1},
    {"spot/outerConeAngle", VT_FLOAT_OFFSET(Light, outer_cone), 1},
};
constexpr Member PERSPECTIVE_MEMBERS[] = {
    {"perspective/yfov", VT_FLOAT_OFFSET(Camera, yfov), 1},
    {"perspective/aspectRatio", VT_FLOAT_OFFSET(Camera, aspect), 1},
    {"perspective/znear", VT_FLOAT_OFFSET(Camera, znear), 1},
    {"perspective/zfar", VT_FLOAT_OFFSET(Camera, zfar), 1},
};
constexpr Member ORTHOGRAPHIC_MEMBERS[] = {
    {"orthographic/xmag", VT_FLOAT_OFFSET(Camera, xmag), 1},
    {"orthographic/ymag", VT_FLOAT_OFFSET(Camera, ymag), 1},
    {"orthographic/znear", VT_FLOAT_OFFSET(Camera, znear), 1},
    {"orthographic/zfar", VT_FLOAT_OFFSET(Camera, zfar), 1},
};
constexpr Member UV_TRANSFORM_MEMBERS[] = {
    {"extensions/KHR_texture_transform/offset", VT_FLOAT_OFFSET(UvTransform, offset), 2},
    {"extensions/KHR_texture_transform/scale", VT_FLOAT_OFFSET(UvTransform, scale), 2},
    {"extensions/KHR_texture_transform/rotation", VT_FLOAT_OFFSET(UvTransform, rotation), 1},
};

// Takes "FOLDER/" off the front.
bool take_folder(Str* path, Str folder) {
    if (!str_starts_with(*path, folder) || str_sub(*path, folder.count, 1) != "/") return false;
    *path = str_sub(*path, folder.count + 1);
    return true;
}

// Takes "ARRAY/INDEX/" off the front.
bool take_element(Str* path, Str array, usize count, u32* index) {
    Str rest = *path;
    if (!take_folder(&rest, array) || !str_parse_u32(str_split(&rest, '/'), index) || *index >= count) return false;
    *path = rest;
    return true;
}

Target member_target(Property property, u32 index, Slice<const Member> members, Str path) {
    for (const Member& member : members)
        if (path == member.path) return {property, index, member.offset, member.width};
    return {};
}

Target weights_target(u32 index, u32 target_count, Str path) {
    u32 weight = 0;
    if (path == "weights") return {Property::Weights, index, 0, target_count};
    if (take_element(&path, "weights", target_count, &weight) && path.count == 0)
        return {Property::Weights, index, weight, 1};
    return {};
}

Target node_target(const Gltf& gltf, u32 node, Str path) {
    if (path == "translation") return {Property::Translation, node, 0, 3};
    if (path == "rotation") return {Property::Rotation, node, 0, 4};
    if (path == "scale") return {Property::Scale, node, 0, 3};
    if (path == "extensions/KHR_node_visibility/visible") return {Property::Visibility, node, 0, 1};
    const u32 mesh = gltf.nodes[node].mesh;
    return mesh == NONE ? Target{} : weights_target(node, gltf.meshes[mesh].target_count, path);
}

u32 uv_transform_number(Resolver* resolver, u32 material, u32 slot, const GltfTextureInfo& info) {
    bool inserted = false;
    u32* number = map_find_or_insert(&resolver->uv_transform_numbers, u64(material) << 32 | slot, &inserted);
    if (number && inserted) *number = u32(resolver->uv_transforms.count);
    const UvTransform transform = {
        {info.offset[0], info.offset[1]}, {info.scale[0], info.scale[1]}, info.rotation, material, slot};
    resolver->out_of_memory |= !number || (inserted && !array_push(&resolver->uv_transforms, transform));
    return number ? *number : 0;
}

Target material_target(Resolver* resolver, u32 index, Str path) {
    const GltfMaterial& material = resolver->cook->gltf->materials[index];
    for (const MaterialFactor& factor : MATERIAL_FACTORS)
        if (path == factor.path && factor_applies(factor, material))
            return {Property::MaterialFloats, index, factor.offset, factor.width};
    for (const GltfTextureInfo& info : material.textures) {
        const u32 slot = material_slot(material, info.slot);
        if (slot == NONE || !take_folder(&path, gltf_slot_path(info.slot))) continue;
        for (const TextureFactor& factor : TEXTURE_FACTORS)
            if (info.slot == factor.slot && path == factor.name)
                return {Property::MaterialFloats, index, factor.offset, 1};
        Target target = member_target(Property::UvTransformFloats, 0, slice_of(UV_TRANSFORM_MEMBERS), path);
        if (target.width) target.index = uv_transform_number(resolver, index, slot, info);
        return target;
    }
    return {};
}

Target pointer_target(Resolver* resolver, Str path) {
    const Gltf& gltf = *resolver->cook->gltf;
    u32 index = 0;
    if (take_element(&path, "/nodes", gltf.nodes.count, &index)) return node_target(gltf, index, path);
    if (take_element(&path, "/materials", gltf.materials.count, &index)) return material_target(resolver, index, path);
    if (take_element(&path, LIGHTS_POINTER, gltf.lights.count, &index))
        return member_target(Property::LightFloats, index, slice_of(LIGHT_MEMBERS), path);
    if (take_element(&path, "/cameras", gltf.cameras.count, &index))
        return member_target(Property::CameraFloats, index,
                             slice_of(gltf.cameras[index].orthographic ? ORTHOGRAPHIC_MEMBERS : PERSPECTIVE_MEMBERS),
                             path);
    if (!take_element(&path, "/meshes", gltf.meshes.count, &index)) return {};
    Target target = weights_target(index, gltf.meshes[index].target_count, path);
    target.whole_mesh = true;
    return target;
}

Target channel_target(Resolver* resolver, const GltfChannel& channel) {
    constexpr const char* NODE_PATHS[] = {"translation", "rotation", "scale", "weights"};
    if (channel.path == GltfPath::Pointer) return pointer_target(resolver, channel.pointer);
    return node_target(*resolver->cook->gltf, channel.node, NODE_PATHS[u32(channel.path)]);
}

bool mesh_users_find(Cook* cook, MeshUsers* users) {
    const Gltf& gltf = *cook->gltf;
    users->first = arena_push_uninit<u32>(&cook->arena, gltf.meshes.count);
    users->next = arena_push_uninit<u32>(&cook->arena, gltf.nodes.count);
    if (!users->first || !users->next) return false;
    memset(users->first, 0xff, gltf.meshes.count * sizeof(u32));
    for (u32 i = u32(gltf.nodes.count); i-- > 0;) {
        const GltfNode& node = gltf.nodes[i];
        if (node.mesh != NONE && node.weights.count == 0) users->next[i] = std::exchange(users->first[node.mesh], i);
    }
    return true;
}

bool plan_add(Resolver* resolver, const Target& target, ChannelPlan plan) {
    Cook* cook = resolver->cook;
    if (target.property == Property::MaterialFloats) cook->animated_factors[target.index] |= u64(1) << target.offset;
    if (!target.whole_mesh) return array_push(&cook->channels, plan);
    if (!resolver->users.first && !mesh_users_find(cook, &resolver->users)) return false;
    for (u32 node = resolver->users.first[target.index]; node != NONE; node = resolver->users.next[node]) {
        plan.channel.target = node;
        if (!array_push(&cook->channels, plan)) return false;
    }
    return true;
}

// A pointer to a mesh, a light or a camera works on each node that has one, so their number is charged first.
bool shared_pointers_charge(Cook* cook, Str table, usize count, u32 GltfNode::*member) {
    const Gltf& gltf = *cook->gltf;
    const bool is_mesh = member == &GltfNode::mesh;
    u32* users = nullptr;
    for (usize i = 0; i < gltf.animations.count; i++) {
        for (const GltfChannel& channel : gltf.animations[i].channels) {
            Str path = channel.pointer;
            u32 index = 0;
            if (channel.path != GltfPath::Pointer || !take_element(&path, table, count, &index)) continue;
            if (!users) {
                users = arena_push<u32>(&cook->arena, count);
                if (!users) return fail_memory(cook->error);
                for (const GltfNode& node : gltf.nodes)
                    if (node.*member != NONE) users[node.*member]++;
            }
            const f64 weights = is_mesh ? f64(sizeof(f32)) * gltf.meshes[index].target_count : 0;
            if (is_mesh) cook->charged_later += f64(sizeof(Channel)) * users[index];
            if (!cook_charge(cook, (f64(sizeof(ChannelPlan) + sizeof(Channel)) + weights) * users[index]))
                return error_prefix(cook->error, "/animations/%zu/channels: ", i);
        }
    }
    return true;
}

bool channel_resolve(Resolver* resolver, u32 animation, usize index) {
    Cook* cook = resolver->cook;
    const Gltf& gltf = *cook->gltf;
    const GltfChannel& source = gltf.animations[animation].channels[index];
    if (source.path == GltfPath::Ignored) return true;
    const Target target = channel_target(resolver, source);
    if (target.width == 0) {
        cook_note(cook, "/animations/%u/channels/%zu/target: %.*s cannot be animated, and the channel is left out",
                  animation, index,
                  VT_STR_ARGS(source.path == GltfPath::Pointer
                                  ? str_sub(source.pointer, 0, utf8_valid_prefix(str_sub(source.pointer, 0, 256)))
                                  : "the target"));
        return true;
    }

    static_assert(u32(GltfInterpolation::CubicSpline) == u32(Interpolation::Cubic));
    const GltfAnimationSampler& sampler = gltf.animations[animation].samplers[source.sampler];
    Channel channel = {target.property,
                       target.index,
                       target.offset,
                       target.width,
                       Interpolation(sampler.interpolation),
                       gltf.accessors[sampler.input].count};
    const GltfAccessor& output = gltf.accessors[sampler.output];
    const u64 values = u64(channel.key_count) * (channel.interpolation == Interpolation::Cubic ? 3 : 1);
    if (u64(output.count) * gltf_component_count(output.type) != values * channel.width) {
        cook_warn(cook,
                  "/animations/%u/channels/%zu/sampler: the output does not suit a target of %u numbers, and the "
                  "channel is left out",
                  animation, index, channel.width);
        return true;
    }
    if (channel.property == Property::Visibility && channel.interpolation == Interpolation::Linear) {
        cook_warn(cook, "/animations/%u/samplers/%u/interpolation: visibility can only be animated by STEP", animation,
                  source.sampler);
        channel.interpolation = Interpolation::Step;
    }
    cook->charged += f64(sizeof(f32)) * channel.width; // any number of channels may share one wide sampler
    return plan_add(resolver, target, {channel, animation, source.sampler}) && !resolver->out_of_memory;
}

} // namespace

bool cook_channel_targets(Cook* cook) {
    const Gltf& gltf = *cook->gltf;
    Resolver resolver = {.cook = cook};
    defer {
        array_free(&resolver.uv_transforms);
        map_free(&resolver.uv_transform_numbers);
    };
    cook->animated_factors = arena_push<u64>(&cook->arena, gltf.materials.count);
    if (!cook->animated_factors) return fail_memory(cook->error);
    if (!shared_pointers_charge(cook, "/meshes", gltf.meshes.count, &GltfNode::mesh) ||
        !shared_pointers_charge(cook, LIGHTS_POINTER, gltf.lights.count, &GltfNode::light) ||
        !shared_pointers_charge(cook, "/cameras", gltf.cameras.count, &GltfNode::camera))
        return false;
    for (u32 animation = 0; animation < gltf.animations.count; animation++) {
        for (usize channel = 0; channel < gltf.animations[animation].channels.count; channel++)
            if (!channel_resolve(&resolver, animation, channel)) return fail_memory(cook->error);
        if (!cook_charge(cook, 0)) return error_prefix(cook->error, "/animations/%u/channels: ", animation);
    }
    return cook_table_from(cook, &cook->model.uv_transforms, resolver.uv_transforms);
}

} // namespace vt
