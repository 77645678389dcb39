// Nodes and what hangs on them (skins, instances, cameras and lights), and the scenes that they make up.
#include "asset/cook.h"
#include "formats/gltf_accessor.h"

namespace vt {
namespace {

constexpr usize NAME_LOOKAHEAD = 16;

Vec3 vec3_from(const f32* v) { return {v[0], v[1], v[2]}; }

Transform transform_from(const Mat4& matrix) {
    const Mat4 rows = mat4_transpose(matrix);
    return {rows.columns[0], rows.columns[1], rows.columns[2]};
}

DAffine affine_from(const f64* m) {
    return {{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}}};
}

// The first `count` elements of an accessor, made finite, or `fallback` for each when there is no accessor.
template <typename T>
const T* elements_read(Cook* cook, Arena* arena, u32 accessor, u32 count, T fallback) {
    T* elements = arena_push_uninit<T>(arena, count);
    if (!elements) {
        fail_memory(cook->error);
        return nullptr;
    }
    const Slice<f32> floats = {reinterpret_cast<f32*>(elements), count * (sizeof(T) / sizeof(f32))};
    if (accessor == NONE) {
        for (u32 i = 0; i < count; i++) elements[i] = fallback;
        return elements;
    }
    if (!gltf_read_f32(*cook->gltf, accessor, 0, count, floats.data, cook->error)) return nullptr;
    if (floats_mend(floats)) cook_warn(cook, "/accessors/%u: numbers that are not finite were set to zero", accessor);
    return elements;
}

bool skins_cook(Cook* cook) {
    const Slice<const GltfSkin> sources = cook->gltf->skins;
    u64 joint_count = 0;
    for (const GltfSkin& source : sources) joint_count += source.joints.count;
    if (!cook_count_fits(cook, joint_count, "joints")) return false;
    const Slice<Skin> skins = cook_table(cook, &cook->model.skins, sources.count);
    const Slice<Joint> joints = cook_table(cook, &cook->model.joints, joint_count);
    if (!skins.data || !joints.data) return false;
    u32 next = 0;
    for (usize i = 0; i < sources.count; i++) {
        const u32 count = u32(sources[i].joints.count);
        Scratch scratch;
        const Mat4* inverse_binds =
            elements_read(cook, scratch, sources[i].inverse_bind_matrices, count, MAT4_IDENTITY);
        if (!inverse_binds) return false;
        skins[i] = {{next, count}, cook_text(cook, sources[i].name)};
        for (u32 j = 0; j < count; j++) joints[next++] = {sources[i].joints[j], transform_from(inverse_binds[j])};
    }
    return true;
}

bool copies_cook(Cook* cook) {
    const Slice<const GltfNode> sources = cook->gltf->nodes;
    u64 count = 0;
    for (const Node& node : cook->nodes) count += node.copies.count;
    if (!cook_count_fits(cook, count, "instances")) return false;
    const Slice<Transform> copies = cook_table(cook, &cook->model.copies, count);
    if (!copies.data) return false;
    for (u32 i = 0, next = 0; next < count; i++) {
        Range& range = cook->nodes[i].copies;
        if (range.count == 0) continue;
        const GltfInstancing& source = *sources[i].instancing;
        Scratch scratch;
        const Vec3* translations = elements_read(cook, scratch, source.translation, range.count, Vec3{});
        const Quat* rotations =
            translations ? elements_read(cook, scratch, source.rotation, range.count, QUAT_IDENTITY) : nullptr;
        const Vec3* scales =
            rotations ? elements_read(cook, scratch, source.scale, range.count, vec3_splat(1)) : nullptr;
        if (!scales || !cook_proceed(cook)) return false;
        range.first = next;
        for (u32 c = 0; c < range.count; c++)
            copies[next++] = transform_from(mat4_from_trs(translations[c], normalize(rotations[c]), scales[c]));
    }
    return true;
}

// Member by member, so that the padding stays zero.
void node_copy(const Gltf& gltf, const GltfNode& source, Node* node) {
    node->parent = source.parent;
    node->mesh = source.mesh;
    node->skin = source.mesh == NONE ? NONE : source.skin;
    node->camera = source.camera;
    node->light = source.light;
    node->matrix = NONE;
    node->visible = source.visible;
    node->translation = {source.translation[0], source.translation[1], source.translation[2]};
    node->rotation = rotation_mend(load_unaligned<Quat>(source.rotation));
    node->scale = vec3_from(source.scale);

    if (source.mesh == NONE) return;
    node->weights.count = gltf.meshes[source.mesh].target_count;
    node->copies.count = source.instancing ? source.instancing->count : 0;
}

// A channel moves a translation, rotation or scale, so a matrix that it meets has to be taken apart.
void animated_matrices_split(Cook* cook) {
    for (const ChannelPlan& plan : cook->channels) {
        if (plan.channel.property > Property::Scale) continue;
        Node& node = cook->nodes[plan.channel.target];
        if (node.matrix == NONE) continue;
        const DAffine& matrix = cook->model.node_matrices[std::exchange(node.matrix, NONE)];
        Vec3 rounded;
        mat4_to_trs(daffine_to_mat4(matrix), &rounded, &node.rotation, &node.scale);
        node.translation = matrix.columns[3];
        cook_warn(cook, "/nodes/%u/matrix: an animated node must have a translation, rotation and scale instead",
                  plan.channel.target);
    }
}

bool nodes_cook(Cook* cook) {
    const Slice<const GltfNode> sources = cook->gltf->nodes;
    cook->nodes = cook_table(cook, &cook->model.nodes, sources.count);
    if (!cook->nodes.data) return false;
    u32 matrix_count = 0;
    for (usize i = 0; i < sources.count; i++) {
        // Names lie in the JSON text, which has long since left the processor's cache.
        if (i + NAME_LOOKAHEAD < sources.count) __builtin_prefetch(sources[i + NAME_LOOKAHEAD].name.data);
        prefetch_ahead(&sources[i]);
        node_copy(*cook->gltf, sources[i], &cook->nodes[i]);
        cook->nodes[i].name = cook_text(cook, sources[i].name);
        if (sources[i].matrix) cook->nodes[i].matrix = matrix_count++;
    }
    const Slice<DAffine> matrices = cook_table(cook, &cook->model.node_matrices, matrix_count);
    if (!matrices.data) return false;
    for (usize i = 0, next = 0; next < matrix_count; i++)
        if (sources[i].matrix) matrices[next++] = affine_from(sources[i].matrix);
    animated_matrices_split(cook);
    return true;
}

bool skins_match_meshes(Cook* cook) {
    const Model& model = cook->model;
    if (model.skins.count == 0) return true;
    u32* joint_limits = arena_push<u32>(&cook->arena, model.meshes.count);
    if (!joint_limits) return fail_memory(cook->error);
    for (usize i = 0; i < model.meshes.count; i++)
        for (const Primitive& primitive : model_range(model.primitives, model.meshes[i].primitives))
            joint_limits[i] = max(joint_limits[i], primitive.joint_limit);
    for (usize i = 0; i < cook->nodes.count; i++) {
        Node& node = cook->nodes[i];
        if (node.skin == NONE) continue;
        const u32 limit = joint_limits[node.mesh], count = model.skins[node.skin].joints.count;
        if (limit > count)
            return fail(cook->error, ErrorCode::Format,
                        "/nodes/%zu/skin: /meshes/%u uses joint %u, but /skins/%u has only %u", i, node.mesh, limit - 1,
                        node.skin, count);
        if (limit > 0) continue;
        cook_warn(cook, "/nodes/%zu/skin: the mesh has no joints and weights, so the skin is ignored", i);
        node.skin = NONE;
    }
    return true;
}

bool cameras_cook(Cook* cook) {
    const Slice<Camera> cameras = cook_table(cook, &cook->model.cameras, cook->gltf->cameras.count);
    for (usize i = 0; i < cameras.count; i++) {
        const GltfCamera& source = cook->gltf->cameras[i];
        cameras[i] = {source.yfov,  source.aspect_ratio, source.xmag,         source.ymag,
                      source.znear, source.zfar,         source.orthographic, cook_text(cook, source.name)};
    }
    return cameras.data != nullptr;
}

bool lights_cook(Cook* cook) {
    static_assert(u32(GltfLightType::Spot) == u32(LightKind::Spot));
    const Slice<Light> lights = cook_table(cook, &cook->model.lights, cook->gltf->lights.count);
    for (usize i = 0; i < lights.count; i++) {
        const GltfLight& source = cook->gltf->lights[i];
        auto within = [&](f32 value, f32 high, const char* name) {
            if (value < 0 || value > high * 1.001f) // exporters round a right angle upwards
                cook_warn(cook,
                          "/extensions/KHR_lights_punctual/lights/%zu/%s: the value is out of range, and was clamped",
                          i, name);
            return clamp(value, 0, high);
        };
        Light& light = lights[i];
        light.color = max(vec3_from(source.color), Vec3{});
        light.intensity = within(source.intensity, INFINITY, "intensity");
        light.range = within(source.range, INFINITY, "range");
        light.outer_cone = within(source.outer_cone_angle, PI / 2, "spot/outerConeAngle");
        light.inner_cone = within(source.inner_cone_angle, light.outer_cone, "spot/innerConeAngle");
        light.kind = LightKind(source.type);
        light.name = cook_text(cook, source.name);
    }
    return lights.data != nullptr;
}

bool roots_cook(Cook* cook) {
    const Gltf& gltf = *cook->gltf;
    Model& model = cook->model;
    model.facts.file_scene_count = u32(gltf.scenes.count);
    model.facts.default_scene = gltf.scene == NONE ? 0 : gltf.scene;
    u64 count = 0;
    for (const GltfScene& scene : gltf.scenes) count += scene.nodes.count;
    if (gltf.scenes.count == 0)
        for (const Node& node : cook->nodes) count += node.parent == NONE;
    if (!cook_count_fits(cook, count, "root nodes")) return false;
    const Slice<SceneRoots> scenes = cook_table(cook, &model.scenes, max<usize>(gltf.scenes.count, 1));
    const Slice<u32> roots = cook_table(cook, &model.numbers, count);
    if (!scenes.data || !roots.data) return false;

    u32 next = 0;
    for (usize i = 0; i < gltf.scenes.count; i++) {
        scenes[i] = {cook_text(cook, gltf.scenes[i].name), {next, u32(gltf.scenes[i].nodes.count)}};
        for (const u32 node : gltf.scenes[i].nodes) roots[next++] = node;
    }
    if (gltf.scenes.count == 0) {
        scenes[0].nodes.count = u32(count);
        for (u32 i = 0; i < cook->nodes.count; i++)
            if (cook->nodes[i].parent == NONE) roots[next++] = i;
    }
    if (gltf.meshes.count && gltf.nodes.count == 0)
        cook_warn(cook, "/nodes: there are meshes but no nodes, so nothing is shown");
    else if (gltf.meshes.count && scenes[model.facts.default_scene].nodes.count == 0)
        cook_note(cook, "/scenes/%u: the scene is empty", model.facts.default_scene);
    return true;
}

} // namespace

bool cook_scenes(Cook* cook) {
    return nodes_cook(cook) && skins_cook(cook) && skins_match_meshes(cook) && copies_cook(cook) &&
           cameras_cook(cook) && lights_cook(cook) && roots_cook(cook) && cook_proceed(cook);
}

} // namespace vt
