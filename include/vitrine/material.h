/* Vitrine: materials made in code, and a program's own shaders. The conventions are those of vitrine.h.
 *
 *     vt_material paint;
 *     vt_material_desc desc = VT_MATERIAL_DEFAULTS;
 *
 *     desc.base_color[1] = desc.base_color[2] = 0;
 *     vt_material_create(context, &desc, &paint, &error);
 *     vt_instance_set_material(context, instance, VT_MATERIAL_ALL, paint, &error);
 *
 * An instance keeps its materials, and a material its shader and textures, so their handles may be released at any
 * time. Bytes are copied. A change holds for what is drawn after it, and a call that fails changes nothing.
 */
#ifndef VITRINE_MATERIAL_H
#define VITRINE_MATERIAL_H

#include <vitrine/canvas.h>
#include <vitrine/inspect.h>
#include <vitrine/vitrine.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Shaders -----------------------------------------------------------------------------------------------------
 *
 * A shader is an ordinary fragment shader for Vulkan, with an entry point `main`. It declares what it needs of the
 * following, under any names. Directions are unit vectors in world space, and a material's colours are linear.
 *
 * Any shader
 *     layout(binding = 0) uniform Parameters { ... };         of the draw
 *     layout(binding = 1) readonly buffer Storage { ... };    of the frame: see vt_context_set_storage
 *     layout(binding = 2) uniform sampler2D first;            textures[0], and so on up to binding 5
 *
 * VT_SHADER_MATERIAL describes a surface, which Vitrine then lights. It may `discard`.
 *     layout(location = 0) in vec3 position;                  in the world
 *     layout(location = 1) in vec3 normal;                    of the side that is seen, before the normal map
 *     layout(location = 2) in vec4 tangent;                   the bitangent is cross(normal, tangent.xyz) * tangent.w
 *     layout(location = 3) in vec2 uv;
 *     layout(location = 4) in vec4 vertex_color;
 *     layout(location = 5) in vec3 to_eye;
 *     layout(location = 6) in vec4 base_color;                these four are the material's, with its textures
 *     layout(location = 7) in vec2 metallic_roughness;
 *     layout(location = 8) in vec3 mapped_normal;
 *     layout(location = 9) in vec3 emissive;
 *     layout(location = 0) out vec4 out_base_color;           one that is not written keeps the material's value
 *     layout(location = 1) out vec2 out_metallic_roughness;
 *     layout(location = 2) out vec3 out_normal;
 *     layout(location = 3) out vec3 out_emissive;
 *
 * VT_SHADER_EFFECT gives each pixel of a picture anew. Its colours are as in vt_pixels: sRGB with straight alpha.
 *     layout(binding = 6) uniform sampler2D picture;
 *     layout(binding = 7) uniform sampler2D depth;            as in vt_pixels; render with VT_PLANE_DEPTH
 *     layout(location = 0) in vec2 uv;                        0, 0 is the top left corner
 *     layout(location = 0) out vec4 color;
 */

typedef struct vt_shader {
    uint64_t id;
} vt_shader;

typedef enum vt_shader_kind { VT_SHADER_MATERIAL = 0, VT_SHADER_EFFECT = 1 } vt_shader_kind;

/* Give one of `glsl`, `spirv` and `path`. GLSL is compiled by running $GLSLC, else glslc. */
typedef struct vt_shader_desc {
    uint32_t struct_size;
    vt_shader_kind kind;
    const char* glsl;
    const void* spirv; /* from a compiler that you trust: its interface is checked, but not all of its code */
    size_t spirv_size; /* in bytes */
    const char* path;  /* of a file with either */
    const char* name;  /* for messages; default: the path, else "shader" */
} vt_shader_desc;

/* Waits for the compiler. Fails with VT_ERROR_FORMAT and "NAME:LINE: error: cause", or with a sentence that names what
 * does not match the lists above. */
VT_API vt_result vt_shader_create(vt_context* context, const vt_shader_desc* desc, vt_shader* shader, vt_error* error);
VT_API void vt_shader_release(vt_context* context, vt_shader shader);

#define VT_MAX_PARAMETER_BYTES 1024
#define VT_MAX_SHADER_TEXTURES 4

/* Sets the storage buffer that all shaders read from now on, in std430 layout. Frames that are under way keep theirs.
 */
VT_API vt_result vt_context_set_storage(vt_context* context, const void* bytes, size_t size, vt_error* error);

typedef enum vt_wrap { VT_WRAP_REPEAT = 0, VT_WRAP_CLAMP = 1, VT_WRAP_MIRROR = 2 } vt_wrap;
typedef enum vt_filter { VT_FILTER_LINEAR = 0, VT_FILTER_NEAREST = 1 } vt_filter;

/* A texture, and how it is read. One in VT_COLOR_SPACE_SRGB, as a target's is, is decoded to linear. A frame cannot
 * read the target that it draws in. */
typedef struct vt_sampler {
    vt_texture texture; /* zero: none */
    vt_wrap wrap;
    vt_filter filter;
    uint32_t reserved[4]; /* zeros */
} vt_sampler;

/* ---- Materials --------------------------------------------------------------------------------------------------- */

typedef struct vt_material {
    uint64_t id;
} vt_material;

/* glTF's metallic-roughness material. Zero means zero in the factors, so start from VT_MATERIAL_DEFAULTS. */
typedef struct vt_material_desc {
    uint32_t struct_size;
    float base_color[4]; /* linear, with alpha */
    float metallic;
    float roughness;
    float normal_scale;
    float occlusion_strength;
    float alpha_cutoff; /* for VT_ALPHA_MASK */
    float emissive[3];  /* linear; may exceed 1 */
    vt_alpha_mode alpha_mode;
    bool double_sided;
    bool unlit;
    vt_sampler base_color_map;         /* these multiply the factors, and read the first UV set */
    vt_sampler metallic_roughness_map; /* roughness in green, metalness in blue */
    vt_sampler normal_map;             /* on a mesh without tangents, they follow from the UVs */
    vt_sampler occlusion_map;          /* in red */
    vt_sampler emissive_map;
    vt_shader shader;       /* of VT_SHADER_MATERIAL; default: none. The rest is what it reads */
    const void* parameters; /* in std140 layout, and at least as large as the shader's block */
    size_t parameter_size;
    vt_sampler textures[VT_MAX_SHADER_TEXTURES];
} vt_material_desc;

/* White, rough, opaque and not metallic. A NULL description means the same. */
#define VT_MATERIAL_DEFAULTS                                                                                           \
    { sizeof(vt_material_desc), {1, 1, 1, 1}, 0, 1, 1, 1, 0.5f }

VT_API vt_result vt_material_create(vt_context* context, const vt_material_desc* desc, vt_material* material,
                                    vt_error* error);

/* Replaces the whole description, wherever the material is used. */
VT_API vt_result vt_material_set(vt_context* context, vt_material material, const vt_material_desc* desc,
                                 vt_error* error);
VT_API void vt_material_release(vt_context* context, vt_material material);

#define VT_MATERIAL_ALL (UINT32_MAX - 1)

/* Draws the instance with `material` in place of one of its model's: an index of VT_LIST_MATERIALS, VT_NO_INDEX for the
 * default one, or VT_MATERIAL_ALL. A zero material brings the model's own back. */
VT_API vt_result vt_instance_set_material(vt_context* context, vt_instance instance, uint32_t replaced,
                                          vt_material material, vt_error* error);

/* Gives the instance its own parameters for the shader of a material that it has, for as long as it has it. NULL brings
 * the material's back. */
VT_API vt_result vt_instance_set_parameters(vt_context* context, vt_instance instance, vt_material material,
                                            const void* parameters, size_t size, vt_error* error);

/* ---- Effects: shaders that run over a finished picture ----------------------------------------------------------- */

typedef struct vt_effect_desc {
    uint32_t struct_size;
    vt_shader shader;       /* of VT_SHADER_EFFECT */
    const void* parameters; /* as for a material */
    size_t parameter_size;
    vt_sampler textures[VT_MAX_SHADER_TEXTURES];
} vt_effect_desc;

/* Starts to replace the target's picture with what the shader makes of it. Effects and canvases may follow one another
 * in any order. The other planes stay as they are. */
VT_API vt_result vt_effect_draw(vt_context* context, vt_target target, const vt_effect_desc* desc, vt_error* error);

#ifdef __cplusplus
}
#endif

#endif
