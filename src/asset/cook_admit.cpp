// Holds what a document claims against the limits before any of it is made, in time proportional to the JSON. Each
// product of two of its counts that a later step pays for is charged here.
#include "asset/streams.h"
#include "base/map.h"
#include "formats/draco.h"
#include "formats/gltf_accessor.h"

namespace vt {
namespace {

constexpr f64 DEFORMED_VERTEX_BYTES = 20; // a position, a normal and a tangent

// Of one use of a mesh.
struct MeshCost {
    f64 primitives;
    f64 triangles;
    f64 vertices;
};

struct Admission {
    Cook* cook;
    const Gltf& gltf;
    MeshCost* meshes;
    Map<Str, DracoClaim> claims;
};

f64 accessor_bytes(const GltfAccessor& accessor) {
    return f64(sizeof(f32)) * accessor.count * gltf_component_count(accessor.type);
}

template <typename T, typename Admit>
bool admit_each(Cook* cook, const char* table, const Array<T>& items, Admit admit) {
    for (usize i = 0; i < items.count; i++)
        if (!admit(items[i])) return error_prefix(cook->error, "/%s/%zu: ", table, i);
    return true;
}

bool draco_admit(Admission* admission, const GltfPrimitive& primitive, DracoClaim* claim) {
    Cook* cook = admission->cook;
    const Str key = draco_key(&cook->arena, primitive);
    bool inserted = false;
    DracoClaim* known = key.data ? map_find_or_insert(&admission->claims, key, &inserted) : nullptr;
    if (!known) return fail_memory(cook->error);
    if (inserted) {
        const GltfView& view = admission->gltf.views[primitive.draco->view];
        if (view.meshopt) return fail(cook->error, ErrorCode::Format, "its buffer view is itself compressed");
        if (!cook_charge(cook, f64(view.length)) || !draco_probe(view.bytes, known, cook->error)) return false;
        f64 bytes = 3.0 * sizeof(u32) * known->triangles;
        for (const GltfAttribute& attribute : primitive.draco->attributes) {
            GltfAccessor form =
                admission->gltf.accessors[gltf_attribute(primitive.attributes, attribute.semantic, attribute.set)];
            form.count = known->vertices;
            bytes += accessor_bytes(form);
        }
        if (!cook_charge(cook, bytes)) return false;
    }
    *claim = *known;
    return true;
}

bool primitive_admit(Admission* admission, const GltfPrimitive& primitive, MeshCost* cost) {
    u32 vertices = primitive.vertex_count;
    const u32 indices = primitive.indices == NONE ? vertices : admission->gltf.accessors[primitive.indices].count;
    const u32 corners = primitive.mode == GltfMode::Points ? 1 : primitive.mode < GltfMode::Triangles ? 2 : 3;
    u64 triangles = list_length(primitive.mode, indices) / corners;
    if (primitive.draco && draco_supported()) {
        DracoClaim claim = {};
        if (!draco_admit(admission, primitive, &claim))
            return error_prefix(admission->cook->error, "/extensions/KHR_draco_mesh_compression: ");
        vertices = max(vertices, claim.vertices);
        triangles = claim.triangles ? claim.triangles : list_length(primitive.mode, claim.vertices) / corners;
    }
    cost->primitives += 1 + f64(primitive.targets.count);
    // Each morph target goes through every vertex once for each set of UVs, and so does each further set of joints.
    f64 uv_sets = 0, joint_sets = 0;
    for (const GltfAttribute& attribute : primitive.attributes) {
        uv_sets += attribute.semantic == GltfSemantic::Texcoord;
        joint_sets += attribute.semantic == GltfSemantic::Joints;
    }
    const f64 rounds = f64(primitive.targets.count) * max(uv_sets, 1.0) + max(joint_sets - 1, 0.0);
    cost->triangles += f64(triangles) + rounds * f64(max<u64>(vertices, triangles));
    cost->vertices += vertices;
    // A target may have a stream for each of the primitive's attributes.
    return cook_charge(admission->cook,
                       f64(sizeof(Stream)) * f64(primitive.targets.count * primitive.attributes.count)) ||
           error_prefix(admission->cook->error, "/targets: ");
}

bool meshes_admit(Admission* admission) {
    for (usize mesh = 0; mesh < admission->gltf.meshes.count; mesh++) {
        const Slice<GltfPrimitive> primitives = admission->gltf.meshes[mesh].primitives;
        for (usize i = 0; i < primitives.count; i++)
            if (!primitive_admit(admission, primitives[i], &admission->meshes[mesh]))
                return error_prefix(admission->cook->error, "/meshes/%zu/primitives/%zu", mesh, i);
    }
    return true;
}

bool count_fits(Cook* cook, f64 count, u64 limit, const char* what) {
    return count <= f64(limit) || fail(cook->error, ErrorCode::Unsupported,
                                       "the model draws more than %zu %s, the limit on %s", usize(limit), what, what);
}

bool nodes_admit(Admission* admission) {
    Cook* cook = admission->cook;
    const Gltf& gltf = admission->gltf;
    f64 primitives = 0, triangles = 0;
    return admit_each(cook, "nodes", gltf.nodes, [&](const GltfNode& node) {
        prefetch_ahead(&node.mesh);
        if (node.mesh == NONE) return true;
        const MeshCost& cost = admission->meshes[node.mesh];
        const u32 copies = node.instancing ? node.instancing->count : 0, weights = gltf.meshes[node.mesh].target_count;
        primitives += max(cost.primitives, 1.0) * max(copies, 1u);
        triangles += cost.triangles * max(copies, 1u);
        const f64 own = f64(sizeof(Transform)) * copies + f64(sizeof(f32)) * weights;
        cook->charged_later += own;
        // Each skinned or morphed node has vertices of its own, and a box to fit round its joints.
        const f64 joints = node.skin == NONE ? 0 : f64(gltf.skins[node.skin].joints.count);
        const f64 deformed =
            joints > 0 || weights ? DEFORMED_VERTEX_BYTES * cost.vertices + sizeof(Transform) * joints : 0;
        return count_fits(cook, primitives, cook->options.limits.primitives, "primitives") &&
               count_fits(cook, triangles, cook->options.limits.triangles, "triangles") &&
               cook_charge(cook, own + deformed);
    });
}

bool keys_note(Cook* cook) {
    const Gltf& gltf = *cook->gltf;
    bool* seen = arena_push<bool>(&cook->arena, gltf.accessors.count);
    if (!seen) return fail_memory(cook->error);
    const auto note = [&](u32 accessor) {
        if (!std::exchange(seen[accessor], true)) cook->charged_later += accessor_bytes(gltf.accessors[accessor]);
    };
    for (const GltfAnimation& animation : gltf.animations) {
        for (const GltfAnimationSampler& sampler : animation.samplers) {
            note(sampler.input);
            note(sampler.output);
        }
    }
    return true;
}

} // namespace

bool cook_charge(Cook* cook, f64 bytes) {
    cook->charged += bytes;
    return cook->charged <= f64(cook->options.limits.decoded_bytes) || blob_refuse(cook->blob, cook->error);
}

bool cook_admit_deformed(Cook* cook) {
    const Gltf& gltf = *cook->gltf;
    const Model& model = cook->model;
    f64* sizes = arena_push<f64>(&cook->arena, model.meshes.count);
    if (!sizes) return fail_memory(cook->error);
    for (usize mesh = 0; mesh < model.meshes.count; mesh++) {
        for (const Primitive& primitive : model_range(model.primitives, model.meshes[mesh].primitives)) {
            const f64 morphed =
                primitive.targets.count ? f64(sizeof(Vec2)) * (1.0 + primitive.uv_sets) : 0; // and colour
            sizes[mesh] += (DEFORMED_VERTEX_BYTES + morphed) * primitive.vertex_count;
        }
    }
    f64 total = 0;
    return admit_each(cook, "nodes", gltf.nodes, [&](const GltfNode& node) {
        if (node.mesh == NONE || (node.skin == NONE && gltf.meshes[node.mesh].target_count == 0)) return true;
        total += sizes[node.mesh];
        return total <= f64(cook->options.limits.decoded_bytes) || blob_refuse(cook->blob, cook->error);
    });
}

bool cook_admit(Cook* cook) {
    const Gltf& gltf = *cook->gltf;
    Admission admission = {cook, gltf, arena_push<MeshCost>(&cook->arena, gltf.meshes.count)};
    defer { map_free(&admission.claims); };
    if (!admission.meshes) return fail_memory(cook->error);
    const auto view_admit = [&](const GltfView& view) {
        return !view.meshopt || cook_charge(cook, f64(view.length) + f64(view.meshopt->length));
    };
    const auto accessor_admit = [&](const GltfAccessor& accessor) {
        return cook_charge(cook, accessor_bytes(accessor));
    };
    // However few joints a skin has, it goes through all of a sparse accessor.
    const auto skin_admit = [&](const GltfSkin& skin) {
        const GltfSparse* sparse =
            skin.inverse_bind_matrices == NONE ? nullptr : gltf.accessors[skin.inverse_bind_matrices].sparse;
        return !sparse || cook_charge(cook, f64(sizeof(Mat4)) * sparse->count);
    };
    return admit_each(cook, "bufferViews", gltf.views, view_admit) &&
           admit_each(cook, "accessors", gltf.accessors, accessor_admit) &&
           admit_each(cook, "skins", gltf.skins, skin_admit) && meshes_admit(&admission) && nodes_admit(&admission) &&
           keys_note(cook);
}

} // namespace vt
