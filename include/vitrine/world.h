/* Vitrine: changing a scene and asking about it. The conventions are those of vitrine.h.
 *
 * A scene holds instances: models as they are placed, each with its own pose and animation player. Nodes are indices of
 * the model's VT_LIST_NODES. Changes are cheap to make: the
 * pose is worked out once, when it is next drawn or asked about. A call that fails changes nothing.
 */
#ifndef VITRINE_WORLD_H
#define VITRINE_WORLD_H

#include <vitrine/vitrine.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Scales, then rotates, then moves. All zeros is the identity. */
typedef struct vt_transform {
    double translation[3];
    double rotation[4]; /* a quaternion of any length: x, y, z, w. All zeros: none */
    double scale[3];    /* all zeros: 1, 1, 1 */
} vt_transform;

/* ---- Instances --------------------------------------------------------------------------------------------------- */

typedef struct vt_instance_desc {
    uint32_t struct_size;
    vt_model model;
    uint32_t scene; /* as in vt_scene_desc */
    uint32_t variant;
    vt_transform transform;
} vt_instance_desc;

/* Places a model in its rest pose. The model's handle may be released while it is placed. */
VT_API vt_result vt_instance_create(vt_context* context, vt_scene scene, const vt_instance_desc* desc,
                                    vt_instance* instance, vt_error* error);

/* Takes it out of its scene. */
VT_API void vt_instance_release(vt_context* context, vt_instance instance);

VT_API vt_result vt_instance_set_transform(vt_context* context, vt_instance instance, const vt_transform* transform,
                                           vt_error* error);

/* What is hidden is not drawn, framed or hit, casts no shadow, and its lights are off. */
VT_API vt_result vt_instance_set_shown(vt_context* context, vt_instance instance, bool shown, vt_error* error);

/* Hides the meshes of all nodes but this one and those below it, until another is isolated or VT_NO_INDEX is given.
 * Lights stay on, and what vt_node_set_shown has set is kept. */
VT_API vt_result vt_instance_isolate(vt_context* context, vt_instance instance, uint32_t node, vt_error* error);

/* ---- Nodes: what is set here overrides the file and its animations until it is reset ----------------------------- */

typedef enum vt_node_property {
    VT_NODE_TRANSLATION = 1 << 0,
    VT_NODE_ROTATION = 1 << 1,
    VT_NODE_SCALE = 1 << 2,
    VT_NODE_WEIGHTS = 1 << 3,
    VT_NODE_VISIBILITY = 1 << 4,
    VT_NODE_TRANSFORM = VT_NODE_TRANSLATION | VT_NODE_ROTATION | VT_NODE_SCALE,
    VT_NODE_ALL = 0x7fffffff /* those of later releases too */
} vt_node_property;

/* Sets those parts of the transform in the parent's space that `properties` names, out of VT_NODE_TRANSFORM. */
VT_API vt_result vt_node_set_transform(vt_context* context, vt_instance instance, uint32_t node, uint32_t properties,
                                       const vt_transform* transform, vt_error* error);

/* Hiding a node hides all below it. */
VT_API vt_result vt_node_set_shown(vt_context* context, vt_instance instance, uint32_t node, bool shown,
                                   vt_error* error);

/* Sets `count` of the morph weights of the node's mesh, from `first` on. The others stay animated. */
VT_API vt_result vt_node_set_weights(vt_context* context, vt_instance instance, uint32_t node, uint32_t first,
                                     uint32_t count, const float* weights, vt_error* error);

/* Gives vt_node_property bits back to the file and its animations: of one node or, with VT_NO_INDEX, of all. */
VT_API vt_result vt_node_reset(vt_context* context, vt_instance instance, uint32_t node, uint32_t properties,
                               vt_error* error);

/* The present morph weights. */
VT_API vt_result vt_node_weights(vt_context* context, vt_instance instance, uint32_t node, uint32_t first,
                                 uint32_t count, float* weights, vt_error* error);

typedef struct vt_node_info {
    uint32_t struct_size;
    uint32_t overridden; /* vt_node_property bits */
    bool shown;          /* its own switch, as vt_node_set_shown or the file sets it */
    bool visible;        /* it is in the scene, shown with all above it, and not left out by isolation */
    vt_transform local;
    double world[16]; /* column by column, as in glTF */
} vt_node_info;

VT_API vt_result vt_node_describe(vt_context* context, vt_instance instance, uint32_t node, vt_node_info* info,
                                  vt_error* error);

typedef struct vt_bounds {
    uint32_t struct_size;
    bool empty; /* nothing is visible there; min and max are then both the node's position */
    double min[3];
    double max[3];
} vt_bounds;

/* The world-space box of the visible, posed vertices of a node and all below it or, with VT_NO_INDEX, of the instance.
 */
VT_API vt_result vt_node_bounds(vt_context* context, vt_instance instance, uint32_t node, vt_bounds* bounds,
                                vt_error* error);

/* A camera that shows what vt_node_bounds holds, as vt_scene_frame does for the scene. It takes the present pose,
 * whatever `whole_animation` says. */
VT_API vt_result vt_node_frame(vt_context* context, vt_instance instance, uint32_t node, const vt_framing* framing,
                               vt_camera* camera, vt_error* error);

typedef struct vt_joint {
    uint32_t struct_size;
    uint32_t node;
    uint32_t parent;    /* in the same array: the nearest joint above it, or VT_NO_INDEX */
    double position[3]; /* in the world */
} vt_joint;

/* Each node of the instance that is a joint of any skin, once, parents first. Writes up to `capacity` of them and sets
 * `count` to the number that exist. joints[0].struct_size must be set, and is taken for all. */
VT_API vt_result vt_instance_joints(vt_context* context, vt_instance instance, vt_joint* joints, uint32_t capacity,
                                    uint32_t* count, vt_error* error);

/* ---- Animation: each instance has a player. vt_scene_animate stops that of the first ----------------------------- */

#define VT_MAX_CLIPS 8 /* that one instance plays at once, those that are fading out included */

typedef struct vt_play_desc {
    uint32_t struct_size;
    const char* name;   /* of the animation; or, when NULL: */
    uint32_t animation; /* an index of VT_LIST_ANIMATIONS */
    bool loop;          /* else it holds its last pose */
    bool keep_others;   /* blends with the clips that are playing; else they fade out */
    double speed;       /* default 1. A negative one plays from the end */
    double weight;      /* default 1 */
    double fade;        /* seconds that the weights take to get there */
} vt_play_desc;

/* Starts a clip. One that is playing already, and has not ended, goes on from where it is with the new settings.
 *
 * The pose is the weighted mean of the clips, where the rest pose stands in for what a clip does not move, and makes up
 * what the weights lack of 1. */
VT_API vt_result vt_instance_play(vt_context* context, vt_instance instance, const vt_play_desc* desc, vt_error* error);

/* Fades out one clip or, with VT_NO_INDEX, all. One that is not playing is left alone. */
VT_API vt_result vt_instance_stop(vt_context* context, vt_instance instance, uint32_t animation, double fade,
                                  vt_error* error);

typedef struct vt_clip_info {
    uint32_t struct_size;
    bool playing; /* it has been started and not stopped; else the rest is zero, once it has faded out */
    bool ended;   /* it does not loop, and has reached the end that it runs towards */
    bool loop;
    double time; /* within vt_model_animation_range */
    double speed;
    double weight; /* at present */
} vt_clip_info;

VT_API vt_result vt_clip_describe(vt_context* context, vt_instance instance, uint32_t animation, vt_clip_info* info,
                                  vt_error* error);

/* These change a clip that is playing, at once. Zero means zero: such a speed pauses it. */
VT_API vt_result vt_clip_set_time(vt_context* context, vt_instance instance, uint32_t animation, double seconds,
                                  vt_error* error);
VT_API vt_result vt_clip_set_speed(vt_context* context, vt_instance instance, uint32_t animation, double speed,
                                   vt_error* error);
VT_API vt_result vt_clip_set_weight(vt_context* context, vt_instance instance, uint32_t animation, double weight,
                                    vt_error* error);

/* Move clips and fades on by so many seconds, which must not be negative. */
VT_API vt_result vt_instance_advance(vt_context* context, vt_instance instance, double seconds, vt_error* error);
VT_API vt_result vt_scene_advance(vt_context* context, vt_scene scene, double seconds, vt_error* error);

/* ---- Lights of the program's own, as in KHR_lights_punctual. They end with the scene ----------------------------- */

typedef struct vt_light {
    uint64_t id;
} vt_light;

typedef enum vt_light_kind { VT_LIGHT_POINT = 0, VT_LIGHT_SPOT = 1, VT_LIGHT_DIRECTIONAL = 2 } vt_light_kind;

typedef struct vt_light_desc {
    uint32_t struct_size;
    vt_light_kind kind;
    double position[3];
    double direction[3]; /* the way the light travels; default: -Y */
    float color[3];      /* linear; default: white */
    float intensity;     /* candela, or lux for a directional light. Zero is off */
    float range;         /* default: unlimited */
    float inner_cone;    /* from a spot's axis */
    float outer_cone;    /* default 45 */
} vt_light_desc;

/* Any light in a scene, even one that is off, puts out the sun of VT_SUN_AUTO. */
VT_API vt_result vt_light_create(vt_context* context, vt_scene scene, const vt_light_desc* desc, vt_light* light,
                                 vt_error* error);
VT_API vt_result vt_light_set(vt_context* context, vt_light light, const vt_light_desc* desc, vt_error* error);
VT_API void vt_light_release(vt_context* context, vt_light light);

/* ---- Rays -------------------------------------------------------------------------------------------------------- */

typedef struct vt_ray {
    uint32_t struct_size;
    bool back_faces; /* hit those of one-sided materials too */
    double origin[3];
    double direction[3]; /* of any length */
    double min_distance; /* may be negative, to hit what is behind the origin */
    double max_distance; /* default: unlimited */
    double radius;       /* points and lines are hit within radius + spread * distance; by default never */
    double spread;
} vt_ray;

/* The ray through a place in a picture of that size. 0, 0 is the top left corner, so a pixel's centre lies at halves.
 * It runs between the camera's clip planes, where it has them, and hits points and lines within `reach` pixels. */
VT_API vt_result vt_camera_ray(const vt_camera* camera, uint32_t width, uint32_t height, double x, double y,
                               double reach, vt_ray* ray, vt_error* error);

typedef struct vt_hit {
    uint32_t struct_size;
    vt_instance instance; /* zero when nothing was hit; the indices are then VT_NO_INDEX */
    uint32_t node;
    uint32_t mesh;
    uint32_t primitive; /* of that mesh */
    uint32_t material;  /* VT_NO_INDEX for the default one */
    uint32_t triangle;  /* or line or point. In the file's order only if VT_OPTIMIZE_TRIANGLE_ORDER is disabled */
    double distance;
    double point[3];
    double normal[3]; /* of the triangle's plane, on the ray's side; for a point or line, against the ray */
} vt_hit;

/* The nearest visible surface along a ray, as it is posed now. Holes of an alpha mask let the ray through. */
VT_API vt_result vt_scene_raycast(vt_context* context, vt_scene scene, const vt_ray* ray, vt_hit* hit, vt_error* error);

#ifdef __cplusplus
}
#endif

#endif
