// A cooked model: the view that everything after the cooker has of a glTF file. The bytes behind it are one blob of
// offsets, made by a cold load or mapped from the cache. Nodes, meshes, materials, skins, animations, cameras, lights,
// scenes and variants keep the indices they have in the file.
#pragma once

#include "base/base.h"
#include "base/geometry.h"
#include "base/math.h"
#include "base/str.h"
#include "shared/clusters.h"
#include "shared/material.h"

namespace vt {

// A run of elements in one of the model's tables.
struct Range {
    u32 first;
    u32 count;
};

// A run of Model::text, which has a zero byte after each.
struct Text {
    u32 offset;
    u32 length;
};

// Strips, fans and loops are cooked to lists.
enum class Topology : u32 { Points, Lines, Triangles };

// The streams of a primitive are offsets into Model::geometry, counted in 32-bit words, or NONE when absent.
struct Primitive {
    Topology topology;
    u32 material; // never NONE: the default material is the last of Model::materials
    u32 vertex_count;
    u32 index_count; // a whole number of points, lines or triangles; may be 0
    u32 indices;     // u32 each, all below vertex_count; always present
    u32 positions;   // three finite floats each, less the mesh's pivot
    u32 normals;     // pack_normal. Triangles lack them only when they are to be shaded flat
    u32 tangents;    // pack_tangent
    u32 colors;      // COLOR_0 as four 16-bit unorms
    u32 uvs;         // two floats each; set n starts 2 * n * vertex_count words in
    u32 uv_sets;
    u32 influences; // for each vertex, influence_count words: joint in the low half, 16-bit unorm weight in the high
    u32 influence_count; // heaviest first, padded with zeros; the weights of a vertex sum to 65535
    u32 joint_limit;     // every joint is below this; a node that uses the mesh has no skin, or one this large
    Range targets;       // of Model::morph_targets
    Range variants;      // of Model::variant_materials
    u32 clusters; // for triangles: the ClusterBounds of each cluster and then of each part, at a multiple of four words
    Aabb bounds;  // of the positions as stored, before morphing and skinning
};

// Dense displacements, as word offsets into Model::geometry or NONE.
struct MorphTarget {
    u32 positions; // three floats a vertex
    u32 normals;   // three floats a vertex
    u32 tangents;  // three floats a vertex
    u32 colors;    // four floats a vertex
    u32 uvs;       // two floats a vertex for each of the primitive's UV sets, laid out as they are
    Aabb bounds;   // of the position displacements
};

struct VariantMaterial {
    u32 variant;
    u32 material;
};

struct Mesh {
    Text name;
    Range primitives;
    u32 target_count; // the most that any of its primitives has
    // Taken off the positions of an unskinned mesh that lies far from its own origin, so that floats keep its detail.
    DVec3 pivot;
    Range target_names; // of Model::target_names: none, or target_count of them
};

struct Node {
    Text name;
    u32 parent; // this and the indices below may be NONE
    u32 mesh;
    u32 skin;
    u32 camera;
    u32 light;
    u32 matrix;    // into Model::node_matrices; when present it replaces translation, rotation and scale
    Range weights; // of Model::floats: the mesh's target_count default morph weights
    Range copies;  // of Model::copies (EXT_mesh_gpu_instancing); none means that the mesh is drawn once
    u32 visible;   // KHR_node_visibility; 0 hides the node's descendants too
    DVec3 translation;
    Quat rotation;
    Vec3 scale;
};

struct SceneRoots {
    Text name;
    Range nodes; // of Model::numbers; distinct nodes without parents
};

struct Joint {
    u32 node;
    Transform inverse_bind;
};

struct Skin {
    Range joints;
    Text name;
};

enum class Interpolation : u32 { Step, Linear, Cubic };

// What a channel moves. KHR_animation_pointer adds those after Weights.
enum class Property : u32 {
    Translation,
    Rotation,
    Scale,
    Weights, // `width` of the node's weights, from `offset`
    Visibility,
    MaterialFloats,    // `width` floats of the Material, `offset` floats in
    UvTransformFloats, // likewise, of a UvTransform
    LightFloats,       // likewise, of a Light
    CameraFloats,      // likewise, of a Camera
};

struct Channel {
    Property property;
    u32 target; // index of the node, material, UV transform, light or camera
    u32 offset;
    u32 width; // floats in one value
    Interpolation interpolation;
    u32 key_count; // at least 1
    u32 times;     // into Model::floats; finite and never decreasing
    u32 values;    // into Model::floats; cubic keys are in-tangent, value, out-tangent
};

struct Animation {
    Text name;
    Range channels;
    f32 start;
    f32 end;
};

// The parts of a KHR_texture_transform that an animation moves; uv_mapping() turns them into the material's form.
struct UvTransform {
    Vec2 offset;
    Vec2 scale;
    f32 rotation;
    u32 material;
    u32 slot;
};

struct Camera {
    f32 yfov;
    f32 aspect; // 0 when the file gives none
    f32 xmag;
    f32 ymag;
    f32 znear;
    f32 zfar; // 0 stands for infinity
    u32 orthographic;
    Text name;
};

enum class LightKind : u32 { Directional, Point, Spot };

struct Light {
    Vec3 color;
    f32 intensity; // lux or candela
    f32 range;     // 0 stands for infinity
    f32 inner_cone;
    f32 outer_cone;
    LightKind kind;
    Text name;
};

enum class Wrap : u8 { Repeat, Clamp, Mirror };
enum class Filter : u8 { Linear, Nearest };
enum class MipFilter : u8 { Linear, Nearest, None };

struct Sampler {
    Wrap wrap_u;
    Wrap wrap_v;
    Filter magnify;
    Filter minify;
    MipFilter mip;
};

// RGBA8 with straight alpha. The levels follow one another, padded as mips.h says, largest first, each half the last,
// rounded down, to 1x1. An image that is used both as colour and as data is cooked twice.
struct Texture {
    u32 width;
    u32 height;
    u32 levels;
    u32 srgb;
    u64 offset; // in bytes, into Model::pixels; a multiple of 16
};

// The CPU's half of a material: what to bind in each slot that Material::slots names.
struct MaterialBindings {
    Text name;
    u32 textures[SLOT_COUNT];
    Sampler samplers[SLOT_COUNT];
};

// What `info` reports and the tables do not show.
struct ModelFacts {
    Text generator;
    Text copyright;
    Text xmp; // the asset's KHR_xmp_json_ld packet as one line of JSON, or empty
    u32 image_count;
    u32 default_scene;
    u32 file_scene_count; // a file without scenes gets one that holds every root node
};

struct Model {
    ModelFacts facts;
    Slice<const Node> nodes;
    Slice<const DAffine> node_matrices;
    Slice<const Transform> copies;
    Slice<const SceneRoots> scenes; // at least one
    Slice<const Mesh> meshes;
    Slice<const Primitive> primitives;
    Slice<const MorphTarget> morph_targets;
    Slice<const Material> materials;
    Slice<const MaterialBindings> bindings; // one for each material
    Slice<const Texture> textures;
    Slice<const u32> texture_images; // for each texture, the file's image that it was cooked from
    Slice<const Text> image_names;   // for each of those: its name, or else its file's
    Slice<const Text> target_names;
    Slice<const Text> variants;
    Slice<const VariantMaterial> variant_materials;
    Slice<const Skin> skins;
    Slice<const Joint> joints;
    Slice<const Animation> animations;
    Slice<const Channel> channels;
    Slice<const UvTransform> uv_transforms;
    Slice<const Camera> cameras;
    Slice<const Light> lights;
    Slice<const Text> extensions; // extensionsUsed
    Slice<const Text> warnings;   // "/json/path: what is wrong"
    Slice<const Text> notes;      // nothing is wrong, but the user may want to know
    Slice<const u32> numbers;
    Slice<const f32> floats;
    Slice<const char> text;
    Slice<const u32> geometry; // copied to the GPU as it is
    Bytes pixels;
};

template <typename T>
Slice<const T> model_range(Slice<const T> table, Range range) {
    return {table.data + range.first, range.count};
}

inline const char* model_text(const Model& model, Text text) { return model.text.data + text.offset; }

// Of Model::materials. `variant` may be NONE.
inline u32 primitive_material(const Model& model, const Primitive& primitive, u32 variant) {
    for (const VariantMaterial& mapping : model_range(model.variant_materials, primitive.variants)) {
        if (mapping.variant == variant) return mapping.material;
    }
    return primitive.material;
}

inline u32 corner_count(Topology topology) { return u32(topology) + 1; }

} // namespace vt
