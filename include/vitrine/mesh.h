/* Vitrine: models made in code. The conventions are those of vitrine.h.
 *
 *     const float corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
 *     vt_mesh_desc triangle = {sizeof triangle, VT_TOPOLOGY_TRIANGLES, 3, corners};
 *
 *     vt_model_create(context, &triangle, 1, &model, &error);
 */
#ifndef VITRINE_MESH_H
#define VITRINE_MESH_H

#include <vitrine/inspect.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The arrays are packed, and copied. All but the positions may be NULL. Front faces run anticlockwise. */
typedef struct vt_mesh_desc {
    uint32_t struct_size;
    vt_topology topology;
    uint32_t vertex_count;
    const float* positions; /* XYZ */
    const float* normals;   /* XYZ; default: triangles are shaded flat */
    const float* uvs;       /* UV; 0, 0 is a texture's top left corner */
    const float* colors;    /* RGBA from 0 to 1, linear; they multiply the base colour */
    const float* tangents;  /* XYZ, and 1 or -1 as in glTF; only with normals */
    uint32_t index_count;
    const uint32_t* indices; /* default: the vertices in their order */
    const char* name;
} vt_mesh_desc;

/* Checks the meshes, and goes on as vt_model_load does. Set struct_size in meshes[0]. Mesh n gets node n and material
 * n, which is white, rough and not metallic until vt_instance_set_material replaces it. */
VT_API vt_result vt_model_create(vt_context* context, const vt_mesh_desc* meshes, uint32_t count, vt_model* model,
                                 vt_error* error);

#ifdef __cplusplus
}
#endif

#endif
