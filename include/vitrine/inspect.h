/* Vitrine: what a model holds. Nothing here changes anything, and the conventions are those of vitrine.h.
 *
 * Indices are those of the file, and VT_NO_INDEX stands for none. Strings and arrays are valid until the model is
 * released. Every function but vt_model_progress waits for the load. The cost of a query does not grow with the model,
 * except that the first of a kind may build an index.
 */
#ifndef VITRINE_INSPECT_H
#define VITRINE_INSPECT_H

#include <vitrine/vitrine.h>

#ifdef __cplusplus
extern "C" {
#endif

/* How much of a load is done, from 0 to 1. It never falls, is 1 exactly when the state is no longer VT_STATE_LOADING,
 * and never blocks. */
VT_API float vt_model_progress(vt_context* context, vt_model model);

/* The first entry of a list with exactly this name, or VT_NO_INDEX. It goes through the list. */
VT_API uint32_t vt_model_find(vt_context* context, vt_model model, vt_list list, const char* name);

/* ---- Nodes ------------------------------------------------------------------------------------------------------- */

/* The nodes at the top of a scene. `scene` is as in vt_scene_desc: a VT_PICK, or zero for the file's own choice. */
VT_API vt_result vt_model_roots(vt_context* context, vt_model model, uint32_t scene, const uint32_t** nodes,
                                uint32_t* count, vt_error* error);

typedef struct vt_model_node_info {
    uint32_t struct_size;
    uint32_t parent; /* this and the next four may be VT_NO_INDEX */
    uint32_t mesh;
    uint32_t skin;
    uint32_t camera;
    uint32_t light;
    uint32_t copies; /* of the mesh, by EXT_mesh_gpu_instancing; else 0 */
    uint32_t child_count;
    const uint32_t* children; /* in rising order */
    double translation[3];    /* at rest, in the parent's space. A node's matrix is taken apart into these */
    double rotation[4];       /* a unit quaternion: x, y, z, w */
    double scale[3];
} vt_model_node_info;

VT_API vt_result vt_model_node(vt_context* context, vt_model model, uint32_t node, vt_model_node_info* info,
                               vt_error* error);

typedef struct vt_skin_info {
    uint32_t struct_size;
    uint32_t joint_count;
    const uint32_t* joints; /* nodes */
} vt_skin_info;

VT_API vt_result vt_model_skin(vt_context* context, vt_model model, uint32_t skin, vt_skin_info* info, vt_error* error);

/* ---- Meshes ------------------------------------------------------------------------------------------------------ */

typedef struct vt_mesh_info {
    uint32_t struct_size;
    uint32_t primitive_count;
    uint32_t morph_target_count;
    uint64_t vertices; /* of all its primitives */
    uint64_t triangles;
} vt_mesh_info;

VT_API vt_result vt_model_mesh(vt_context* context, vt_model model, uint32_t mesh, vt_mesh_info* info, vt_error* error);

/* From the mesh's extras.targetNames: empty when it has none, NULL past the end. */
VT_API const char* vt_model_morph_name(vt_context* context, vt_model model, uint32_t mesh, uint32_t target);

/* Strips, fans and loops count as lists. */
typedef enum vt_topology { VT_TOPOLOGY_TRIANGLES = 0, VT_TOPOLOGY_LINES = 1, VT_TOPOLOGY_POINTS = 2 } vt_topology;

/* What a vertex has besides its position. */
typedef enum vt_attribute {
    VT_ATTRIBUTE_NORMAL = 1 << 0,
    VT_ATTRIBUTE_TANGENT = 1 << 1,
    VT_ATTRIBUTE_COLOR = 1 << 2,
    VT_ATTRIBUTE_UV = 1 << 3,
    VT_ATTRIBUTE_JOINTS = 1 << 4
} vt_attribute;

/* As it is drawn: tangents that a normal map needs are made on loading, which may split vertices, and a primitive
 * without positions is left out. */
typedef struct vt_primitive_info {
    uint32_t struct_size;
    vt_topology topology;
    uint32_t vertices;
    uint32_t elements;   /* triangles, lines or points */
    uint32_t attributes; /* vt_attribute bits */
    uint32_t uv_sets;
    uint32_t morph_target_count;
    uint32_t material; /* VT_NO_INDEX for the default one */
} vt_primitive_info;

/* `variant` is as in vt_scene_desc: a VT_PICK, or zero for none. */
VT_API vt_result vt_model_primitive(vt_context* context, vt_model model, uint32_t mesh, uint32_t primitive,
                                    uint32_t variant, vt_primitive_info* info, vt_error* error);

/* ---- Materials: VT_NO_INDEX selects the default one -------------------------------------------------------------- */

typedef enum vt_alpha_mode { VT_ALPHA_OPAQUE = 0, VT_ALPHA_MASK = 1, VT_ALPHA_BLEND = 2 } vt_alpha_mode;

typedef struct vt_model_material_info {
    uint32_t struct_size;
    vt_alpha_mode alpha_mode;
    bool double_sided;
    bool unlit;
    uint32_t factor_count;
    uint32_t texture_count;
} vt_model_material_info;

/* `material` is an index of VT_LIST_MATERIALS, or VT_NO_INDEX for the default one. */
VT_API vt_result vt_model_material(vt_context* context, vt_model model, uint32_t material, vt_model_material_info* info,
                                   vt_error* error);

/* A material lists its base colour and, if it is lit, its metalness and roughness and every other factor that is not at
 * its default. It lists the textures that can change the picture. */
typedef struct vt_factor_info {
    uint32_t struct_size;
    uint32_t count;   /* of values; 3 or 4 is a linear colour */
    const char* name; /* glTF's, as "baseColorFactor" */
    float values[4];
} vt_factor_info;

VT_API vt_result vt_model_material_factor(vt_context* context, vt_model model, uint32_t material, uint32_t index,
                                          vt_factor_info* info, vt_error* error);

typedef struct vt_model_texture_info {
    uint32_t struct_size;
    uint32_t texture; /* its number among the model's decoded textures, by which it can be drawn */
    const char* slot; /* glTF's, as "baseColorTexture" */
    const char* name; /* the image's name, else its file's, else empty */
    uint32_t image;   /* of VT_LIST_IMAGES */
    uint32_t width;
    uint32_t height;
    uint32_t uv_set;
    vt_color_space color_space;
} vt_model_texture_info;

VT_API vt_result vt_model_material_texture(vt_context* context, vt_model model, uint32_t material, uint32_t index,
                                           vt_model_texture_info* info, vt_error* error);

#ifdef __cplusplus
}
#endif

#endif
