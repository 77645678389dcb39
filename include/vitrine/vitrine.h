/* Vitrine: draws glTF 2.0 models with Vulkan, into memory or a window.
 *
 *     vt_context* context;  vt_scene scene;  vt_target target;  vt_error error;
 *     vt_model_desc file = {sizeof file, "helmet.glb"};
 *     vt_target_desc size = {sizeof size, 1024, 1024};
 *     vt_scene_desc content = {sizeof content};
 *     vt_pixels pixels = {sizeof pixels};
 *
 *     vt_context_create(NULL, &context, &error);
 *     vt_model_load(context, &file, &content.model, &error);
 *     vt_scene_create(context, &content, &scene, &error);
 *     vt_target_create(context, &size, &target, &error);
 *     vt_render(context, scene, target, NULL, &error);
 *     vt_target_read(context, target, &pixels, &error);
 *     vt_context_destroy(context);
 *
 * Conventions
 * - A function that can fail returns a vt_result and, when `error` is not NULL, writes a sentence there.
 * - A struct that starts with `struct_size` must have it set to its sizeof, also when the library fills the rest. Such
 *   structs grow only at the end. Zero in any other member means the default, and so does a NULL description.
 * - Handles are values; zero is none. A handle that was released gives VT_ERROR_ARGUMENT. The context owns everything
 *   made from it. What is released lives on for as long as a scene or the GPU still uses it.
 * - One thread at a time may use a context. Contexts are independent of one another, and any thread may call a
 *   function that takes none, unless its header says otherwise.
 * - Strings are UTF-8. Those passed in are copied. Coordinates and units are the file's; angles are degrees.
 */
#ifndef VITRINE_H
#define VITRINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define VT_API __attribute__((visibility("default")))
#define VT_VERSION "0.2.0"

/* ---- Errors ------------------------------------------------------------------------------------------------------ */

typedef enum vt_result {
    VT_OK = 0,
    VT_ERROR_ARGUMENT = 1,    /* a wrong value or a stale handle */
    VT_ERROR_IO = 2,          /* a file cannot be read or written */
    VT_ERROR_FORMAT = 3,      /* a file is malformed */
    VT_ERROR_UNSUPPORTED = 4, /* valid, but beyond this build or this device */
    VT_ERROR_MEMORY = 5,
    VT_ERROR_NO_DEVICE = 6, /* no usable Vulkan device, or none that can show the window */
    VT_ERROR_DEVICE_LOST = 7,
    VT_ERROR_CANCELLED = 8,
    VT_ERROR_VALIDATION = 9 /* Vulkan's validation layers found something */
} vt_result;

typedef struct vt_error {
    vt_result code;
    char message[1024]; /* for a model: "FILE: /json/path: cause" */
} vt_error;

/* ---- Traces: what the threads and the GPU did, and when ---------------------------------------------------------- */

/* Any number of contexts and threads may share one. It must outlive the contexts. */
typedef struct vt_trace vt_trace;

VT_API vt_result vt_trace_create(vt_trace** trace, vt_error* error);
VT_API void vt_trace_destroy(vt_trace* trace);

/* Adds work of the program's own, which the calling thread has just finished. Does nothing for a NULL trace. */
VT_API void vt_trace_add(vt_trace* trace, const char* name, double milliseconds);

/* Writes all that is recorded so far in Chrome's format, which Perfetto opens. A context's last frames are recorded
 * when it is destroyed. */
VT_API vt_result vt_trace_write(vt_trace* trace, const char* path, vt_error* error);

/* ---- Context: threads, the cache and one GPU ----------------------------------------------------------------------
 */

typedef struct vt_context vt_context;

typedef struct vt_context_desc {
    uint32_t struct_size;
    uint32_t threads;      /* default: one for each core */
    const char* device;    /* an index from vt_list_devices or a part of a name; default: the best GPU, else software */
    const char* cache_dir; /* default: $VITRINE_CACHE_DIR, else $XDG_CACHE_HOME/vitrine, else ~/.cache/vitrine */
    bool no_cache;
    bool no_device;  /* models can be loaded and described, but nothing can be drawn */
    bool windows;    /* targets may be windows */
    bool validate;   /* run Vulkan's validation layers; a finding goes to standard error and fails the next wait */
    vt_trace* trace; /* where to record the context's work; default: nowhere */
} vt_context_desc;

/* Returns at once: the device starts in the background, while models load. The first call that needs it waits. */
VT_API vt_result vt_context_create(const vt_context_desc* desc, vt_context** context, vt_error* error);

/* Waits until the GPU has finished every frame. */
VT_API vt_result vt_context_wait(vt_context* context, vt_error* error);

/* Cancels loads, finishes writing the cache and frees everything. Fails only with VT_ERROR_VALIDATION. */
VT_API vt_result vt_context_destroy(vt_context* context);

typedef enum vt_device_kind {
    VT_DEVICE_OTHER = 0,
    VT_DEVICE_DISCRETE = 1,
    VT_DEVICE_INTEGRATED = 2,
    VT_DEVICE_SOFTWARE = 3
} vt_device_kind;

typedef struct vt_device_info {
    uint32_t struct_size;
    uint32_t index;
    vt_device_kind kind;
    bool is_default; /* the one a context takes unless told otherwise */
    uint64_t memory_bytes;
    char name[256];
    char driver[256];
    char problem[256]; /* why Vitrine cannot use it; empty when it can */
} vt_device_info;

/* Describes up to `capacity` devices and sets `count` to the number that exist. Set struct_size in devices[0]. With no
 * device at all, fails with VT_ERROR_NO_DEVICE and a message that says how to get one. */
VT_API vt_result vt_list_devices(vt_device_info* devices, uint32_t capacity, uint32_t* count, vt_error* error);

/* Says why GPUs are missing or cannot be used: a line for each cause, with its remedy, cut to `capacity` bytes with the
 * terminator. The text is empty when nothing is amiss, as on a machine with no GPU. `context` may be NULL; one that has
 * a device saves starting Vulkan again. */
VT_API vt_result vt_explain_devices(vt_context* context, char* text, uint32_t capacity, vt_error* error);

/* Waits for the context's device and describes it. */
VT_API vt_result vt_context_device(vt_context* context, vt_device_info* info, vt_error* error);

/* How many workers it has. */
VT_API uint32_t vt_context_threads(const vt_context* context);

typedef struct vt_cache_info {
    uint32_t struct_size;
    uint64_t entries;
    uint64_t bytes;
    uint64_t limit_bytes;
    char directory[4096];
} vt_cache_info;

VT_API vt_result vt_cache_describe(vt_context* context, vt_cache_info* info, vt_error* error);
VT_API vt_result vt_cache_clear(vt_context* context, vt_error* error);

/* ---- Optimisations: each can be switched off, to measure what it gains or to rule it out as the cause of a fault ----
 */

/* A later release may accept one of these and ignore it. */
typedef enum vt_optimization {
    VT_OPTIMIZE_FRUSTUM_CULLING = 1 << 0,   /* of instances */
    VT_OPTIMIZE_CLUSTER_CULLING = 1 << 1,   /* of the parts of a mesh that are out of view or face away */
    VT_OPTIMIZE_OCCLUSION_CULLING = 1 << 2, /* of what is behind something else */
    VT_OPTIMIZE_LIGHT_CULLING = 1 << 3,     /* of lights that are too far away to matter */
    VT_OPTIMIZE_SHADOW_REUSE = 1 << 4,      /* of maps that cannot have changed */
    VT_OPTIMIZE_PARTIAL_UPLOADS = 1 << 5,   /* of only those transforms that can have changed */
    VT_OPTIMIZE_TRIANGLE_ORDER = 1 << 6     /* when a model is loaded: for meshes whose own order is scattered */
} vt_optimization;

/* ---- Models ------------------------------------------------------------------------------------------------------ */

typedef struct vt_model {
    uint64_t id;
} vt_model;

typedef enum vt_cache_use {
    VT_CACHE_READ_WRITE = 0,
    VT_CACHE_READ_ONLY = 1, /* for files seen once */
    VT_CACHE_NONE = 2
} vt_cache_use;

/* What a model may ask for. One that asks for more fails to load, before the memory is taken: with
 * VT_ERROR_FORMAT for nesting, and otherwise VT_ERROR_UNSUPPORTED. Zero means the default, which ends each line. */
typedef struct vt_limits {
    uint32_t struct_size;
    uint64_t nesting;       /* of arrays and objects within extras or an unknown extension; 4096 */
    uint64_t items;         /* in all of the JSON's lists together: nodes, their children, accessors, ...; 2^24 */
    uint64_t primitives;    /* as drawn, each once more for each of its morph targets; 2^24 */
    uint64_t triangles;     /* as drawn, with lines, points and the vertices of morph targets; 2^34 */
    uint64_t image_side;    /* a larger image is left out with a warning; 32768 */
    uint64_t decoded_bytes; /* geometry, keys and textures with their mips; 16 GiB */
} vt_limits;

typedef struct vt_model_desc {
    uint32_t struct_size;
    const char* path; /* .gltf or .glb */
    const char* root; /* no file outside this folder is read */
    vt_cache_use cache;
    bool strict;       /* a warning fails the load */
    uint32_t disabled; /* vt_optimization bits */
    /* The file's bytes, if it is in memory. They are copied, and never cached. `path` may then be NULL; if not, it
     * names the model in messages, and the files that the model refers to are looked for beside it. */
    const void* data;
    size_t size;
    /* Read files into memory instead of mapping them. That is slower, but safe for files that another program may be
     * saving: a mapped one that is cut short during the load raises SIGBUS. */
    bool copy_files;
    const vt_limits* limits; /* copied; NULL for the defaults */
} vt_model_desc;

/* What a texture's bytes mean. A canvas shows them as they are stored, in either case. */
typedef enum vt_color_space {
    VT_COLOR_SPACE_SRGB = 0,
    VT_COLOR_SPACE_LINEAR = 1 /* also for data, such as normals */
} vt_color_space;

typedef enum vt_state { VT_STATE_FAILED = 0, VT_STATE_LOADING = 1, VT_STATE_READY = 2 } vt_state;

/* Starts to load a model in the background. Functions that take the model wait for it and repeat its failure. */
VT_API vt_result vt_model_load(vt_context* context, const vt_model_desc* desc, vt_model* model, vt_error* error);
VT_API vt_state vt_model_state(vt_context* context, vt_model model);
VT_API vt_result vt_model_wait(vt_context* context, vt_model model, vt_error* error);

/* Cancels the load if it is still under way. Never blocks. */
VT_API void vt_model_release(vt_context* context, vt_model model);

/* The lists that a model has. Indices are those of the file. */
typedef enum vt_list {
    VT_LIST_NODES = 0,
    VT_LIST_MESHES = 1,
    VT_LIST_MATERIALS = 2,
    VT_LIST_IMAGES = 3, /* one without a name goes by that of its file */
    VT_LIST_ANIMATIONS = 4,
    VT_LIST_SKINS = 5,
    VT_LIST_SCENES = 6,
    VT_LIST_CAMERAS = 7,
    VT_LIST_LIGHTS = 8,
    VT_LIST_VARIANTS = 9,
    VT_LIST_EXTENSIONS = 10, /* those that the file says it uses */
    VT_LIST_WARNINGS = 11,   /* "/json/path: what is wrong" */
    VT_LIST_NOTES = 12       /* nothing is wrong, but something was ignored */
} vt_list;

/* Where an index names nothing. */
#define VT_NO_INDEX UINT32_MAX

/* 0 for a model that failed. */
VT_API uint32_t vt_model_count(vt_context* context, vt_model model, vt_list list);

/* An entry's name or text: empty when it has none, NULL past the end. Valid until the model is released. */
VT_API const char* vt_model_name(vt_context* context, vt_model model, vt_list list, uint32_t index);

typedef struct vt_model_info {
    uint32_t struct_size;
    bool from_cache;
    uint64_t cooked_bytes;
    const char* generator; /* these are empty when the file has none, and valid until the model is released */
    const char* copyright;
    const char* xmp; /* the asset's KHR_xmp_json_ld packet, as JSON */
} vt_model_info;

VT_API vt_result vt_model_describe(vt_context* context, vt_model model, vt_model_info* info, vt_error* error);

/* The times of an animation's first and last keys, in seconds. `animation` may be VT_ANIMATION_ALL. */
VT_API vt_result vt_model_animation_range(vt_context* context, vt_model model, int32_t animation, double* start,
                                          double* end, vt_error* error);

typedef void vt_path_function(const char* path, void* user);

/* Calls `visit` with the absolute path of each buffer and image file that a model names, used or not, present or not.
 * It takes only a parse, on the calling thread. Of a malformed model it gives those it got to, and then fails. */
VT_API vt_result vt_list_model_files(const vt_model_desc* desc, vt_path_function* visit, void* user, vt_error* error);

/* Roughly the most memory that a model takes while it loads and is drawn, the GPU's included. It takes only a parse and
 * the images' headers, on the calling thread. */
VT_API vt_result vt_estimate_model_memory(const vt_model_desc* desc, uint64_t* bytes, vt_error* error);

/* Times one parse of a file that is already in memory, on the calling thread. */
VT_API vt_result vt_time_parse(const char* path, double* milliseconds, vt_error* error);

/* ---- Environments: image-based light ------------------------------------------------------------------------------
 */

typedef struct vt_environment {
    uint64_t id;
} vt_environment;

/* `source` is "studio", "white", "none" or the path of an equirectangular .hdr file. Loads in the background. */
VT_API vt_result vt_environment_load(vt_context* context, const char* source, vt_environment* environment,
                                     vt_error* error);
VT_API vt_state vt_environment_state(vt_context* context, vt_environment environment);
VT_API vt_result vt_environment_wait(vt_context* context, vt_environment environment, vt_error* error);
VT_API void vt_environment_release(vt_context* context, vt_environment environment);

/* ---- Scenes: models in poses --------------------------------------------------------------------------------------
 */

typedef struct vt_scene {
    uint64_t id;
} vt_scene;

/* Selects entry `index` of a list in a member where zero means the default. */
#define VT_PICK(index) ((uint32_t)(index) + 1u)

typedef struct vt_scene_desc {
    uint32_t struct_size;
    vt_model model;
    uint32_t scene;   /* VT_PICK of VT_LIST_SCENES; default: the file's own choice */
    uint32_t variant; /* VT_PICK of VT_LIST_VARIANTS; default: none */
} vt_scene_desc;

/* The scene starts with the model in its rest pose. */
VT_API vt_result vt_scene_create(vt_context* context, const vt_scene_desc* desc, vt_scene* scene, vt_error* error);

/* For placing models in: see world.h. */
VT_API vt_result vt_scene_create_empty(vt_context* context, vt_scene* scene, vt_error* error);
VT_API void vt_scene_release(vt_context* context, vt_scene scene);

/* A model as it is placed in a scene, with a pose of its own. It ends with the scene. */
typedef struct vt_instance {
    uint64_t id;
} vt_instance;

/* In the order of their coming, starting with the model that the scene was created with; zero past the last. */
VT_API vt_instance vt_scene_instance(vt_context* context, vt_scene scene, uint32_t index);

#define VT_ANIMATION_NONE (-1)
#define VT_ANIMATION_ALL (-2)

/* Poses the scene's first instance by one animation, by all of them or by none. The time is clamped to each animation's
 * range. */
VT_API vt_result vt_scene_animate(vt_context* context, vt_scene scene, int32_t animation, double seconds,
                                  vt_error* error);

typedef struct vt_scene_info {
    uint32_t struct_size;
    uint32_t lights;    /* the files' and the program's that are in this scene */
    uint64_t triangles; /* as drawn, instances included */
    double min[3];      /* of the posed vertices; all zero when there are none */
    double max[3];
} vt_scene_info;

VT_API vt_result vt_scene_describe(vt_context* context, vt_scene scene, vt_scene_info* info, vt_error* error);

/* ---- Cameras ----------------------------------------------------------------------------------------------------- */

typedef struct vt_camera {
    uint32_t struct_size;
    bool orthographic;
    double eye[3];
    double target[3];
    double up[3];     /* default: +Y */
    double fov;       /* vertical; default 40. An orthographic camera shows what this one would show at the target */
    double near_clip; /* default: fitted to the scene */
    double far_clip;  /* likewise */
} vt_camera;

/* The direction from which a model is framed unless one is given. */
#define VT_DEFAULT_AZIMUTH 28.0
#define VT_DEFAULT_ELEVATION 20.0

typedef struct vt_framing {
    uint32_t struct_size;
    bool orthographic;
    bool whole_animation; /* leave room for every pose of the animations that are playing */
    double azimuth;       /* 0, 0 looks from +Z; the azimuth turns towards +X */
    double elevation;
    double fov;    /* default 40 */
    double aspect; /* width over height; default 1 */
    double up[3];  /* what the angles are measured round; default: +Y. With +Z, 0, 0 looks from -Y */
} vt_framing;

/* A camera that shows all of the posed scene. */
VT_API vt_result vt_scene_frame(vt_context* context, vt_scene scene, const vt_framing* framing, vt_camera* camera,
                                vt_error* error);

/* Entry `index` of VT_LIST_CAMERAS, where the present pose puts it. Fails when no node of the scene carries it. */
VT_API vt_result vt_scene_camera(vt_context* context, vt_scene scene, uint32_t index, vt_camera* camera,
                                 vt_error* error);

/* ---- Targets: where pictures go -----------------------------------------------------------------------------------
 */

typedef struct vt_target {
    uint64_t id;
} vt_target;

struct VkInstance_T;

/* Makes a VkSurfaceKHR for the program's window, or returns 0. The target destroys it. */
typedef uint64_t vt_surface_function(struct VkInstance_T* instance, void* user);

typedef struct vt_target_desc {
    uint32_t struct_size;
    uint32_t width; /* default 1024 */
    uint32_t height;
    uint32_t samples;                  /* 1 or 4; default 4 */
    vt_surface_function* make_surface; /* for a window */
    void* user;
} vt_target_desc;

VT_API vt_result vt_target_create(vt_context* context, const vt_target_desc* desc, vt_target* target, vt_error* error);
VT_API vt_result vt_target_resize(vt_context* context, vt_target target, uint32_t width, uint32_t height,
                                  vt_error* error);

/* Resizes the picture but not what it fills: vt_target_present stretches it to the size that the target was created
 * with or last resized to. A smaller picture is drawn sooner. */
VT_API vt_result vt_target_resize_picture(vt_context* context, vt_target target, uint32_t width, uint32_t height,
                                          vt_error* error);
VT_API void vt_target_release(vt_context* context, vt_target target);

/* What a frame can leave in its target. The last four are of the nearest surface at each pixel's centre, so they are
 * never averaged across an edge. Glass counts as a surface, and so does a blended one where its alpha is 0.5 or more.
 */
typedef enum vt_plane {
    VT_PLANE_COLOR = 1 << 0,
    VT_PLANE_RADIANCE = 1 << 1, /* brings VT_PLANE_COLOR with it */
    VT_PLANE_DEPTH = 1 << 2,
    VT_PLANE_NORMAL = 1 << 3,
    VT_PLANE_ALBEDO = 1 << 4,
    VT_PLANE_NODE = 1 << 5
} vt_plane;

/* Top row first, with no padding. A plane that was not drawn is NULL. */
typedef struct vt_pixels {
    uint32_t struct_size;
    uint32_t width;
    uint32_t height;
    const uint8_t* rgba;   /* sRGB with straight alpha */
    const float* radiance; /* RGBA, linear and premultiplied: exposed, but not tone-mapped */
    const float* depth;    /* from the eye along the view's axis, in the file's units; 0 for the background */
    const float* normal;   /* XYZ in world space, after the normal map, of the side that is seen; else zeros */
    const float* albedo;   /* RGBA: the linear base colour and 1; else zeros */
    const int32_t* node;   /* of VT_LIST_NODES, in whichever instance's model is seen; -1 for the background */
} vt_pixels;

/* Waits for the target's last picture and copies it to memory, which is valid until the target's next use. */
VT_API vt_result vt_target_read(vt_context* context, vt_target target, vt_pixels* pixels, vt_error* error);

/* Waits for the target's last picture and writes it as 8-bit RGBA, through a rename. */
VT_API vt_result vt_target_save_png(vt_context* context, vt_target target, const char* path, vt_error* error);

/* A copy of a picture on its way to memory, so that the target can be drawn in again meanwhile. */
typedef struct vt_capture {
    uint64_t id;
} vt_capture;

/* Starts to copy the target's last picture, and does not wait for it. */
VT_API vt_result vt_capture_start(vt_context* context, vt_target target, vt_capture* capture, vt_error* error);
VT_API vt_state vt_capture_state(vt_context* context, vt_capture capture);

/* Any thread may read the pixels until the capture is released. */
VT_API vt_result vt_capture_wait(vt_context* context, vt_capture capture, vt_pixels* pixels, vt_error* error);
VT_API void vt_capture_release(vt_context* context, vt_capture capture);

/* Shows the last picture in the target's window. A window with no area is skipped. */
VT_API vt_result vt_target_present(vt_context* context, vt_target target, vt_error* error);

typedef enum vt_present_mode {
    VT_PRESENT_VSYNC = 0,    /* every picture is shown, each at a refresh; the default, and every window has it */
    VT_PRESENT_MAILBOX = 1,  /* the newest is shown at each refresh, and presenting does not wait */
    VT_PRESENT_IMMEDIATE = 2 /* at once, so it may tear */
} vt_present_mode;

/* Holds from the next vt_target_present. Fails with VT_ERROR_UNSUPPORTED for a mode that the window lacks. */
VT_API vt_result vt_target_set_present_mode(vt_context* context, vt_target target, vt_present_mode mode,
                                            vt_error* error);

typedef struct vt_target_info {
    uint32_t struct_size;
    uint32_t width; /* of the picture */
    uint32_t height;
    bool has_picture; /* something has been drawn at this size */
    vt_present_mode present_mode;
    uint32_t present_modes; /* bit 1 << mode for each that the window has; 0 without a window */
} vt_target_info;

VT_API vt_result vt_target_describe(vt_context* context, vt_target target, vt_target_info* info, vt_error* error);

/* ---- Drawing ----------------------------------------------------------------------------------------------------- */

typedef enum vt_sun {
    VT_SUN_AUTO = 0, /* on, unless an environment is given or the scene has lights */
    VT_SUN_ON = 1,
    VT_SUN_OFF = 2
} vt_sun;

typedef enum vt_background {
    VT_BACKGROUND_TRANSPARENT = 0,
    VT_BACKGROUND_ENVIRONMENT = 1,
    VT_BACKGROUND_COLOR = 2
} vt_background;

typedef enum vt_tonemap {
    VT_TONEMAP_NEUTRAL = 0, /* Khronos PBR Neutral */
    VT_TONEMAP_ACES = 1,
    VT_TONEMAP_AGX = 2,
    VT_TONEMAP_LINEAR = 3 /* only clamps */
} vt_tonemap;

typedef enum vt_shading {
    VT_SHADING_AUTO = 0, /* the faster on this device */
    VT_SHADING_COMPUTE = 1,
    VT_SHADING_FORWARD = 2
} vt_shading;

typedef enum vt_raster {
    VT_RASTER_AUTO = 0,    /* the faster for this scene on this device */
    VT_RASTER_COMPUTE = 1, /* opaque triangles, where the device has 64-bit atomics */
    VT_RASTER_HARDWARE = 2
} vt_raster;

typedef enum vt_quality {
    VT_QUALITY_NORMAL = 0,
    VT_QUALITY_HIGH = 1,       /* traces rays until the light has converged */
    VT_QUALITY_PROGRESSIVE = 2 /* normal while anything changes; each repeat of a frame moves on towards high */
} vt_quality;

typedef enum vt_overlay {
    VT_OVERLAY_GRID = 1 << 0,     /* level with the ground; its lines are a power of ten apart */
    VT_OVERLAY_WIREFRAME = 1 << 1 /* the edges of the nearest surfaces' triangles */
} vt_overlay;

/* In pixels, from the top left. */
typedef struct vt_region {
    uint32_t x, y, width, height;
} vt_region;

typedef struct vt_render_desc {
    uint32_t struct_size;
    const vt_camera* camera;    /* default: frames the scene */
    vt_environment environment; /* default: the studio */
    float environment_rotation; /* about +Y */
    vt_sun sun;
    float sun_direction[3]; /* towards the sun; default: from the upper front left */
    bool no_shadows;
    bool ground; /* a floor under the model that shows only shadow */
    bool auto_exposure;
    float exposure; /* in stops; added to the automatic one */
    vt_background background;
    uint32_t background_color; /* 0xRRGGBB in sRGB; comes out as given, whatever the tone map */
    vt_tonemap tonemap;
    vt_shading shading;
    vt_quality quality;
    const char* show; /* a debug view named by vt_channel_name, in place of the lit picture */
    vt_raster raster;
    uint32_t disabled; /* vt_optimization bits */
    uint32_t planes;   /* vt_plane bits; default: VT_PLANE_COLOR */
    uint32_t overlays; /* vt_overlay bits. These and the outline are in the colour alone */
    uint32_t outline;  /* VT_PICK of a node to draw a line round, with all below it, even behind other things */
    vt_instance outline_instance; /* whose node that is; default: the first. With no node, all of it is outlined */
    /* Makes the frame a view: it replaces only this part of the target's picture, and has culling, shadow maps and
     * progress towards high quality of its own. It draws only the colour, and leaves other planes as they were.
     * Default: the whole target. */
    vt_region region;
} vt_render_desc;

/* Starts to draw a picture. It may return before the GPU has finished, and be two frames ahead of it. With a zero
 * scene the picture is the background alone. */
VT_API vt_result vt_render(vt_context* context, vt_scene scene, vt_target target, const vt_render_desc* desc,
                           vt_error* error);

/* Starts to compile, in the background, the shaders that vt_render would otherwise stop for. It draws nothing and does
 * not wait for them; call it again to ask how they stand. A shader that fails is left for vt_render to report. */
VT_API vt_result vt_render_prepare(vt_context* context, vt_scene scene, vt_target target, const vt_render_desc* desc,
                                   bool* is_ready, vt_error* error);

/* False while repeating the target's last VT_QUALITY_PROGRESSIVE frame, or round of views, would still improve the
 * picture. */
VT_API bool vt_target_converged(vt_context* context, vt_target target);

/* The names of the debug views; NULL past the last. */
VT_API const char* vt_channel_name(uint32_t index);

#define VT_MAX_PASSES 32

typedef struct vt_pass_time {
    const char* name; /* a constant */
    double milliseconds;
} vt_pass_time;

typedef struct vt_frame_stats {
    uint32_t struct_size;
    vt_shading shading; /* the path that was taken */
    double cpu_ms;      /* to record and submit, without waits for the GPU */
    double gpu_ms;
    uint32_t pass_count;
    vt_pass_time passes[VT_MAX_PASSES];
    uint64_t triangles_drawn;        /* for the camera, after culling; a point or a line counts as one */
    uint64_t shadow_triangles_drawn; /* likewise, for all the shadow maps that were drawn */
    vt_raster raster;                /* what found the camera's opaque surfaces */
} vt_frame_stats;

/* Waits for the context's last frame and gives its times. */
VT_API vt_result vt_context_stats(vt_context* context, vt_frame_stats* stats, vt_error* error);

/* ---- Reloading the built-in shaders, for work on Vitrine itself -------------------------------------------------- */

/* Returns at once, and recompiles in the background those shaders of `folder`, the shaders/ of a source tree, whose
 * source or includes differ from what the context draws with. It runs $GLSLC, else glslc. A call during a reload asks
 * for another after it. */
VT_API vt_result vt_builtin_shaders_reload(vt_context* context, const char* folder, vt_error* error);

typedef struct vt_builtin_shaders_status {
    uint32_t struct_size;
    bool is_working;  /* poll again later */
    uint32_t changed; /* the shaders that this call swapped in; if there are any, draw again */
} vt_builtin_shaders_status;

/* Does not wait for the compiler. Once it has finished, one call swaps the new shaders in, or fails and leaves all the
 * old ones: with VT_ERROR_FORMAT and the compiler's "FILE:LINE: error: cause", or with VT_ERROR_UNSUPPORTED for a
 * change that needs a rebuild, as any under shared/ does. Other calls report no work and no change. */
VT_API vt_result vt_builtin_shaders_poll(vt_context* context, vt_builtin_shaders_status* status, vt_error* error);

#ifdef __cplusplus
}
#endif

#endif
