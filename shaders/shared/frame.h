// What the renderer tells its shaders: the specialisation bits, the constants of a frame and the records of its
// buffers. Positions and directions are in render space (see src/scene/pose.h).
#ifndef VT_SHARED_FRAME_H
#define VT_SHARED_FRAME_H

#include "raster.h"
#include "tracing.h"
#include "types.h"

SHARED_BEGIN

// ---- Specialisation: a pipeline holds only the code for its material, its vertices and the frame's options.

SHARED_CONST uint VERTEX_NORMALS = 1u << 0;
SHARED_CONST uint VERTEX_TANGENTS = 1u << 1;
SHARED_CONST uint VERTEX_COLORS = 1u << 2;
SHARED_CONST uint VERTEX_UV0 = 1u << 3;
SHARED_CONST uint VERTEX_UV1 = 1u << 4;
SHARED_CONST uint VERTEX_LINES = 1u << 5;
SHARED_CONST uint VERTEX_POINTS = 1u << 6;

SHARED_CONST uint OPTION_MULTISAMPLED = 1u << 0;
SHARED_CONST uint OPTION_FORWARD = 1u << 1;
SHARED_CONST uint OPTION_LIGHTS = 1u << 2;
SHARED_CONST uint OPTION_SHADOWS = 1u << 3;
SHARED_CONST uint OPTION_OCCLUSION = 1u << 4; // screen-space ambient occlusion
SHARED_CONST uint OPTION_TRACED = 1u << 5;    // ambient light from traced rays
SHARED_CONST uint OPTION_LAYERS = 1u << 6;    // there are blended or transmissive surfaces
SHARED_CONST uint OPTION_GROUND = 1u << 7;
SHARED_CONST uint OPTION_SKY = 1u << 8; // the environment is the background
SHARED_CONST uint OPTION_CHANNEL = 1u << 9;
SHARED_CONST uint OPTION_METERED = 1u << 10;
SHARED_CONST uint OPTION_INSTANCED = 1u << 11;        // the ray-tracing tree has instances
SHARED_CONST uint OPTION_TONEMAP_SHIFT = 12;          // two bits
SHARED_CONST uint OPTION_COMPUTED_SAMPLES = 1u << 14; // the camera's depth and ids are in RasterTables::samples
SHARED_CONST uint OPTION_COMPUTED_SHADOWS = 1u << 15; // the shadow maps are integer images, drawn with atomics
SHARED_CONST uint OPTION_PYRAMID = 1u << 16;          // what the camera cannot see is culled
SHARED_CONST uint OPTION_LIGHT_GRID = 1u << 17;
SHARED_CONST uint OPTION_SURVEY = 1u << 18;   // surfaces are measured and not lit: see survey.comp
SHARED_CONST uint OPTION_RADIANCE = 1u << 19; // the picture is also kept as it is before the tone map
SHARED_CONST uint OPTION_GRID = 1u << 20;
SHARED_CONST uint OPTION_WIREFRAME = 1u << 21;
SHARED_CONST uint OPTION_OUTLINE = 1u << 22;

SHARED_CONST uint TONEMAP_NEUTRAL = 0;
SHARED_CONST uint TONEMAP_ACES = 1;
SHARED_CONST uint TONEMAP_AGX = 2;
SHARED_CONST uint TONEMAP_LINEAR = 3;

// ---- Descriptors. Everything that is not an image or a uniform is reached by its address.

SHARED_CONST uint SET_FRAME = 0;
SHARED_CONST uint SET_TEXTURES = 1; // binding n is the material's slot n
SHARED_CONST uint SET_MATERIAL = 2;

SHARED_CONST uint BIND_FRAME = 0;
SHARED_CONST uint BIND_PICTURE = 1;
SHARED_CONST uint BIND_BACKDROP_TOP = 2;
SHARED_CONST uint BIND_RADIANCE = 3;
SHARED_CONST uint BIND_SPECULAR_EVEN = 4;
SHARED_CONST uint BIND_SPECULAR_ODD = 5;
SHARED_CONST uint BIND_DIFFUSE = 6;
SHARED_CONST uint BIND_LOBES = 7;
SHARED_CONST uint BIND_SHADOWS = 8;
SHARED_CONST uint BIND_COMPUTED_SHADOWS = 9;
SHARED_CONST uint BIND_BACKDROP = 10;
SHARED_CONST uint BIND_DEPTH = 11;
SHARED_CONST uint BIND_DEPTH_MULTISAMPLED = 12;
SHARED_CONST uint BIND_IDS = 13;
SHARED_CONST uint BIND_IDS_MULTISAMPLED = 14;
SHARED_CONST uint BIND_FORWARD = 15;
SHARED_CONST uint BIND_FORWARD_MULTISAMPLED = 16;
SHARED_CONST uint BIND_SHADOW_TEXELS = 17; // BIND_COMPUTED_SHADOWS, to be written

// ---- Drawing

SHARED_CONST uint TILE = 8;               // the side of a workgroup that runs over pixels
SHARED_CONST uint GROUP = 64;             // the size of one that runs over a list
SHARED_CONST uint GROUPS_PER_ROW = 32768; // long lists fold into rows, since a dispatch may be only 65535 wide

// One primitive with one material, for a run of consecutive transforms. For the hardware, one thread culls all of them,
// in order, so that surfaces which coincide always come out the same way.
struct Draw {
    Address indices;
    Address positions;
    Address normals;
    Address tangents;
    Address colors;
    Address uvs;
    Address clusters;
    vec3 center;
    uint vertex_count;
    vec3 half_size;
    uint uv_sets;
    uint first_index;
    uint index_count;
    uint first_transform;
    uint instance_count;
    uint first_visible;
    uint batch;
    uint flags;
    uint primitive_count; // triangles, lines or points
    uint first_cluster;   // see raster.h
    uint first_piece;
};

SHARED_CONST uint DRAW_DEFORMED = 1u << 0; // its bounds are then its placement's box
SHARED_CONST uint DRAW_DOUBLE_SIDED = 1u << 1;
SHARED_CONST uint DRAW_GLASS = 1u << 2;
SHARED_CONST uint DRAW_OPAQUE = CULL_OPAQUE; // these two only for triangles without a mask
SHARED_CONST uint DRAW_TRANSPARENT = CULL_TRANSPARENT;

SHARED_CONST uint MAX_DRAW_INSTANCES = 64;

// An instance that the hardware is to draw. The id attachment holds its position in the list, plus one, and a triangle.
struct Visible {
    uint transform;
    uint draw;
    uint batch;
    uint first_id; // see raster.h
};

struct DrawCommand { // VkDrawIndexedIndirectCommand
    uint index_count;
    uint instance_count;
    uint first_index;
    uint vertex_offset;
    uint first_instance;
};

// The fragments of one batch. It starts with the arguments of their indirect dispatch.
struct Bin {
    uint groups_x;
    uint groups_y;
    uint groups_z;
    uint counted;
    uint first;
    uint filled;
};

// The morphing and skinning of one placed primitive. An output is null when that stream does not move.
struct Deformation {
    Address positions;
    Address normals;
    Address tangents;
    Address colors;
    Address uvs;
    Address influences;
    Address out_positions;
    Address out_normals;
    Address out_tangents;
    Address out_colors;
    Address out_uvs;
    Address targets;
    Address weights;
    Address joints;
    uint vertex_count;
    uint uv_sets;
    uint influence_count;
    uint target_count;
    uint first_group;
    uint unused;
};

struct MorphStreams {
    Address positions;
    Address normals;
    Address tangents;
    Address colors;
    Address uvs;
};

// A blended or transmissive fragment, in its pixel's list. Colours are half floats.
struct Layer {
    uint next;
    float depth;
    uint order; // settles equal depths
    uint radiance_rg;
    uint through_rg; // the share of the layers behind that shows
    uint open_rg;    // the share of the background that shows, whatever lies behind; until refract.comp, the refracted
                     // share
    uint radiance_through_b;
    uint open_b_mask; // the high half has the covered samples and LAYER_GLASS
};

SHARED_CONST uint LAYER_GLASS = 1u << 4;
SHARED_CONST uint LAYER_REFRACTS = 1u << 5;

// Where the light of a rough or solid glass layer comes from. It is looked up once every layer is known.
struct Refraction {
    uint layer;
    uint pixel;      // x and y, 16 bits each
    uint source;     // on the screen, as two unorms
    uint dispersion; // how much further off blue's source is, and nearer red's, as two halves
    uint blur_card;  // halves: a width in pixels, and the share of any open sky that is the plain background
    uint beyond;     // the direction in which the sky is seen, packed as a normal
    uint beyond_blue;
    float roughness;
};

// Words that shaders count in and the CPU may read back.
struct Counters {
    uint layers;
    uint fragments;
    float metered_exposure;
    uint refractions;
    uint refraction_groups[3]; // an indirect dispatch
    uint unused;
    uint triangles[4]; // the low and high words of those drawn for the camera, then for shadows
};

// ---- Light

SHARED_CONST uint MAX_SHADOW_MAPS = 16;

struct PunctualLight {
    vec3 position;
    float inverse_range;
    vec3 to_light; // the axis of a spot light, reversed
    uint directional;
    vec3 intensity; // exposed
    uint first_cascade;
    float cone_scale;
    float cone_offset;
    uint cascade_count;
    uint unused;
};

// Which lights can reach a point. Space is cut in slabs along each axis, and a slab has a bit for each light.
SHARED_CONST uint LIGHT_SLABS = 128;

struct LightGrid {
    Address masks; // by axis, then slab
    vec3 origin;
    uint words; // in one mask
    vec3 scale; // slabs in a unit of length
    uint unused;
};

struct ShadowCascade {
    Transform to_map; // x and y in texels, z as stored
    float split;
    float blend;
    float texel_size;
    float texel_depth; // the stored depth that one texel's length spans
};

// The tables of src/render/lobe_tables.h, by cos(view) across and roughness down.
SHARED_CONST uint LOBE_TABLE_SIZE = 32;
SHARED_CONST float SHEEN_MIN_ROUGHNESS = 0.1f;
SHARED_CONST uint LOBE_TABLE_ALBEDO =
    0;                                  // GGX's share of f0 and of f90, their sum's mean over views; the sheen's albedo
SHARED_CONST uint LOBE_TABLE_GGX = 1;   // the bend and the roughness that stand for f0's lobe, then for f90's
SHARED_CONST uint LOBE_TABLE_SHEEN = 2; // the sheen's bend and roughness, and the factor that keeps its albedo under 1
SHARED_CONST uint LOBE_TABLE_COUNT = 3;

// ---- The frame

// What a frame gives besides its picture: vt_pixels in the public header says what they hold. Those not wanted are
// null.
struct Planes {
    Address radiance;
    Address depth;
    Address normal;
    Address albedo;
    Address node;
    Address node_of_transform;
    vec3 eye; // the view's own, where Frame::eye may have been moved along the axis
    uint unused;
};

// A word of the silhouette has a bit for each of this many pixels of a row, between half as many to either side.
SHARED_CONST uint SILHOUETTE_RUN = 16;

struct Overlays {
    Address wires;      // for each pixel, the share that an edge covers
    Address silhouette; // of what is outlined
    Address outlined;   // a bit for each transform
    vec3 grid_center;
    float grid_radius;
    vec3 grid_phase; // where its centre lies in the file's space, less whole multiples of the largest spacing
    float grid_step; // the largest spacing
    vec3 grid_axes;  // the file's origin, from its centre
    uint unused;
};

struct Frame {
    mat4 view_projection;
    vec4 depth_to_distance; // distance along `forward` = (x + y * depth) / (z + w * depth)
    // A pixel at (x, y) in [-1, 1] sees along forward + x * right + y * down, or from eye + x * right + y * down.
    vec3 eye;
    uint orthographic;
    vec3 forward;
    uint width;
    vec3 right;
    uint height;
    vec3 down;
    float scene_radius;
    vec4 background; // linear, with alpha 1; or all zeros
    vec3 ground_center;
    float ground_radius;
    vec2 environment_turn;   // cosine and sine
    float environment_scale; // exposed
    float radiance_texel;    // the angle that a texel of the sharpest level spans
    float exposure;          // everything is stored times this, to stay inside a half float
    float exposure_bias;     // what a metered exposure is multiplied by
    uint light_count;
    uint channel;
    uint draw_count;
    uint batch_count;
    uint layer_capacity;
    float shadow_map_size;
    vec3 origin; // of render space, in the world
    uint unused;

    Address draws;
    Address transforms;
    Address boxes;
    Address visible;
    Address commands;
    Address deformations;
    Address deformation_of_group;
    Address lights;
    Address bins;
    Address fragments;     // x in 14 bits, y in 14, and the covered samples in 4
    Address owners;        // for each pixel, 4 bits a sample: 0 for none, else 1 + the sample that holds its colour
    Address colors;        // half floats; one plane of pixels for each sample
    Address distances;     // at half resolution; 0 for nothing, negative for the ground
    Address raw_occlusion; // a distance with the visibility in its lowest byte
    Address occlusion;
    Address layer_heads;
    Address layers;
    Address refractions;
    Address hidden_glass; // for each pixel, whether an opaque surface hides glass there
    Address counters;
    Tracing tracing;
    RasterTables raster;
    LightGrid light_grid;
    Planes planes;
    Overlays overlays;

    ShadowCascade cascades[MAX_SHADOW_MAPS];
};

struct Push {
    mat4 view_projection; // of the camera or of a cascade
    uint index;
    uint count;
    uint zero; // see `frame` in common.glsl
    uint flags;
    uint width; // of the view, in pixels
    uint height;
};

SHARED_END

#endif
