// Reads nodes, scenes, skins, cameras, lights and animations.
#include "formats/gltf_read.h"

namespace vt {

static void read_matrix(GltfReader* reader, GltfNode* node) {
    static constexpr f64 IDENTITY[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    f64 matrix[16];
    memcpy(matrix, IDENTITY, sizeof(matrix));
    json_read(&reader->json, &matrix);
    // Exporters write the default out beside a translation, rotation and scale that are meant to count.
    if (memcmp(matrix, IDENTITY, sizeof(matrix)) == 0) return;
    node->matrix = arena_copy(&reader->gltf->arena, matrix, count_of(matrix));
    if (!node->matrix) json_fail_memory(&reader->json);
}

static void read_instancing(GltfReader* reader, GltfInstancing* instancing) {
    JsonReader* json = &reader->json;
    read_member(reader, "attributes", [&] {
        for (Str key : json_object(json)) {
            if (key == "TRANSLATION")
                json_read(json, &instancing->translation);
            else if (key == "ROTATION")
                json_read(json, &instancing->rotation);
            else if (key == "SCALE")
                json_read(json, &instancing->scale);
            else
                json_read(json, &instancing->custom);
        }
    });
}

static void read_node_extensions(GltfReader* reader, GltfNode* node) {
    for (Str name : json_object(&reader->json)) {
        if (name == "KHR_lights_punctual")
            read_member_value(reader, "light", &node->light);
        else if (name == "KHR_node_visibility")
            read_member_value(reader, "visible", &node->visible);
        else if (name == "EXT_mesh_gpu_instancing")
            read_optional<read_instancing>(reader, &node->instancing);
        else
            json_skip(&reader->json);
    }
}

void gltf_read_node(GltfReader* reader, GltfNode* node) {
    JsonReader* json = &reader->json;
    for (Str key : json_object(json)) {
        if (key == "name")
            json_read(json, &node->name);
        else if (key == "mesh")
            json_read(json, &node->mesh);
        else if (key == "translation")
            json_read(json, &node->translation);
        else if (key == "rotation")
            json_read(json, &node->rotation);
        else if (key == "scale")
            json_read(json, &node->scale);
        else if (key == "children")
            read_list<read_index>(reader, &node->children);
        else if (key == "matrix")
            read_matrix(reader, node);
        else if (key == "skin")
            json_read(json, &node->skin);
        else if (key == "camera")
            json_read(json, &node->camera);
        else if (key == "weights")
            read_list<read_plain<f32>>(reader, &node->weights);
        else if (key == "extensions")
            read_node_extensions(reader, node);
        else
            json_skip(json);
    }
}

void gltf_read_scene(GltfReader* reader, GltfScene* scene) {
    JsonReader* json = &reader->json;
    for (Str key : json_object(json)) {
        if (key == "name")
            json_read(json, &scene->name);
        else if (key == "nodes")
            read_list<read_index>(reader, &scene->nodes);
        else
            json_skip(json);
    }
}

void gltf_read_skin(GltfReader* reader, GltfSkin* skin) {
    JsonReader* json = &reader->json;
    const char* object = json->at;
    for (Str key : json_object(json)) {
        if (key == "name")
            json_read(json, &skin->name);
        else if (key == "joints")
            read_list<read_index>(reader, &skin->joints);
        else if (key == "inverseBindMatrices")
            json_read(json, &skin->inverse_bind_matrices);
        else if (key == "skeleton")
            json_read(json, &skin->skeleton);
        else
            json_skip(json);
    }
    require(reader, object, skin->joints.count > 0, "joints");
}

// Returns whether there was one.
static bool read_projection(GltfReader* reader, GltfCamera* camera) {
    JsonReader* json = &reader->json;
    const bool present = json_kind(json) == JsonKind::Object;
    for (Str key : json_object(json)) {
        if (key == "yfov")
            json_read(json, &camera->yfov);
        else if (key == "aspectRatio")
            json_read(json, &camera->aspect_ratio);
        else if (key == "xmag")
            json_read(json, &camera->xmag);
        else if (key == "ymag")
            json_read(json, &camera->ymag);
        else if (key == "znear")
            json_read(json, &camera->znear);
        else if (key == "zfar")
            json_read(json, &camera->zfar);
        else
            json_skip(json);
    }
    return present;
}

void gltf_read_camera(GltfReader* reader, GltfCamera* camera) {
    static constexpr Str TYPES[] = {"perspective", "orthographic"};
    JsonReader* json = &reader->json;
    const char* object = json->at;
    GltfCamera projections[2] = {{}, {.orthographic = true}};
    bool present[2] = {};
    Str name = {};
    u32 type = NONE;
    for (Str key : json_object(json)) {
        if (key == "name")
            json_read(json, &name);
        else if (key == "type")
            read_name(reader, TYPES, &type);
        else if (key == TYPES[0])
            present[0] = read_projection(reader, &projections[0]);
        else if (key == TYPES[1])
            present[1] = read_projection(reader, &projections[1]);
        else
            json_skip(json);
    }
    require(reader, object, type != NONE, "type");
    if (type == NONE) return;
    require(reader, object, present[type], TYPES[type].data);
    *camera = projections[type];
    camera->name = name;
}

void gltf_read_light(GltfReader* reader, GltfLight* light) {
    static constexpr Str TYPES[] = {"directional", "point", "spot"};
    JsonReader* json = &reader->json;
    const char* object = json->at;
    bool has_type = false;
    for (Str key : json_object(json)) {
        if (key == "name")
            json_read(json, &light->name);
        else if (key == "type")
            has_type = read_name(reader, TYPES, &light->type);
        else if (key == "color")
            json_read(json, &light->color);
        else if (key == "intensity")
            json_read(json, &light->intensity);
        else if (key == "range")
            json_read(json, &light->range);
        else if (key == "spot") {
            for (Str member : json_object(json)) {
                if (member == "innerConeAngle")
                    json_read(json, &light->inner_cone_angle);
                else if (member == "outerConeAngle")
                    json_read(json, &light->outer_cone_angle);
                else
                    json_skip(json);
            }
        } else
            json_skip(json);
    }
    require(reader, object, has_type, "type");
}

static void read_animation_sampler(GltfReader* reader, GltfAnimationSampler* sampler) {
    static constexpr Str INTERPOLATIONS[] = {"STEP", "LINEAR", "CUBICSPLINE"};
    JsonReader* json = &reader->json;
    for (Str key : json_object(json)) {
        if (key == "input")
            json_read(json, &sampler->input);
        else if (key == "output")
            json_read(json, &sampler->output);
        else if (key == "interpolation")
            read_name(reader, INTERPOLATIONS, &sampler->interpolation);
        else
            json_skip(json);
    }
}

// Extensions may add paths, so an unknown one is no fault.
static void read_channel_target(GltfReader* reader, GltfChannel* channel) {
    JsonReader* json = &reader->json;
    const char* object = json->at;
    Str path = {};
    for (Str key : json_object(json)) {
        if (key == "node")
            json_read(json, &channel->node);
        else if (key == "path")
            json_read(json, &path);
        else if (key == "extensions")
            read_member(reader, "KHR_animation_pointer",
                        [&] { read_member_value(reader, "pointer", &channel->pointer); });
        else
            json_skip(json);
    }
    require(reader, object, path.data != nullptr, "path");
    for (usize i = 0; i < count_of(GLTF_PATH_NAMES); i++)
        if (path == GLTF_PATH_NAMES[i]) channel->path = GltfPath(i);
}

static void read_channel(GltfReader* reader, GltfChannel* channel) {
    JsonReader* json = &reader->json;
    for (Str key : json_object(json)) {
        if (key == "sampler")
            json_read(json, &channel->sampler);
        else if (key == "target")
            read_channel_target(reader, channel);
        else
            json_skip(json);
    }
}

void gltf_read_animation(GltfReader* reader, GltfAnimation* animation) {
    JsonReader* json = &reader->json;
    for (Str key : json_object(json)) {
        if (key == "name")
            json_read(json, &animation->name);
        else if (key == "samplers")
            read_list<read_animation_sampler>(reader, &animation->samplers);
        else if (key == "channels")
            read_list<read_channel>(reader, &animation->channels);
        else
            json_skip(json);
    }
}

} // namespace vt
