// A glTF 2.0 document as plain structs. Members that the file leaves out hold the specification's defaults, and absent
// indices are NONE. Once gltf_open or gltf_parse has succeeded, every index, enum, offset, stride and count here can be
// trusted and every number is finite. Values inside buffers, and factors beyond their stated ranges, are left to the
// reader. Strings are valid UTF-8 and not terminated. Messages read "/meshes/3/primitives/0/indices: what is wrong".
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"
#include "base/str.h"
#include "formats/limits.h"
#include "os/file.h"

namespace vt {

// Buffers, views and accessors

struct GltfBuffer {
    Str uri; // empty for the GLB's own buffer and for a data URI
    u64 length = 0;
    Bytes bytes;           // `length` bytes; null for a fallback, and for a file until gltf_open has mapped it
    bool fallback = false; // stands in for compressed data, and is never opened
};

enum class GltfMeshoptMode : u8 { Attributes, Triangles, Indices };
enum class GltfMeshoptFilter : u8 { None, Octahedral, Quaternion, Exponential, Color };

// EXT_ and KHR_meshopt_compression. count * stride is the length of the view, and the stride suits mode and filter.
struct GltfMeshopt {
    u64 offset = 0;
    u64 length = 0;
    Bytes bytes; // compressed
    u32 buffer = NONE;
    u32 stride = 0;
    u32 count = 0;
    GltfMeshoptMode mode = GltfMeshoptMode::Attributes;
    GltfMeshoptFilter filter = GltfMeshoptFilter::None;
};

struct GltfView {
    u64 offset = 0;
    u64 length = 0;
    Bytes bytes;                    // null for a compressed view: whoever decodes it puts `length` bytes here
    GltfMeshopt* meshopt = nullptr; // null unless compressed
    u32 buffer = NONE;
    u32 stride = 0; // 0 when the elements are tightly packed
};

enum class GltfComponent : u8 { I8, U8, I16, U16, U32, F32 };
enum class GltfType : u8 { Scalar, Vec2, Vec3, Vec4, Mat2, Mat3, Mat4 };

struct GltfSparse {
    u64 index_offset = 0;
    u64 value_offset = 0;
    u32 count = 0; // at most the accessor's
    u32 index_view = NONE;
    u32 value_view = NONE;
    GltfComponent index_component = GltfComponent::U32; // unsigned
};

// gltf_accessor.h reads these.
struct GltfAccessor {
    u64 offset = 0;
    GltfSparse* sparse = nullptr;
    // Whoever decodes Draco puts `count` tightly packed elements here, and they are read in place of the view.
    const u8* decoded = nullptr;
    u32 view = NONE; // without one the elements are zero, and only `count` itself bounds their number
    u32 count = 0;
    GltfComponent component = GltfComponent::F32;
    GltfType type = GltfType::Scalar;
    bool normalized = false;
    bool has_bounds = false; // the file gives min and max, which need not be right
    f32 min[3] = {0, 0, 0};  // of the first three components, before normalization
    f32 max[3] = {0, 0, 0};
};

// Meshes

enum class GltfSemantic : u8 { Position, Normal, Tangent, Texcoord, Color, Joints, Weights };

// Lists of these are sorted by semantic and then by set, and hold no custom attributes. Sets may have gaps.
// Types: Position and Normal Vec3; Tangent Vec4 (Vec3 in a target); Texcoord Vec2; Color Vec3 or Vec4; Joints (unsigned
// integers) and Weights Vec4, always in pairs.
struct GltfAttribute {
    GltfSemantic semantic;
    u16 set;
    u32 accessor; // in GltfDraco, the attribute's unique id in the compressed data
};

enum class GltfMode : u8 { Points, Lines, LineLoop, LineStrip, Triangles, TriangleStrip, TriangleFan };

struct GltfDraco {
    u32 view = NONE;
    Slice<GltfAttribute> attributes; // each is among the primitive's
};

struct GltfVariantMapping {
    u32 material = NONE;
    Slice<u32> variants;
};

struct GltfPrimitive {
    Slice<GltfAttribute> attributes;     // may lack Position, and then nothing is to be drawn
    Slice<Slice<GltfAttribute>> targets; // morph targets
    Slice<GltfVariantMapping> mappings;
    GltfDraco* draco = nullptr;
    u32 indices = NONE; // a scalar accessor of unsigned integers
    u32 material = NONE;
    u32 vertex_count = 0; // the count of every accessor in `attributes` and `targets`
    GltfMode mode = GltfMode::Triangles;
};

struct GltfMesh {
    Str name;
    Slice<GltfPrimitive> primitives;
    Slice<f32> weights;      // empty, or target_count of them
    Slice<Str> target_names; // extras.targetNames: empty, or target_count of them
    u32 target_count = 0;    // the most that any primitive has
};

// Nodes

// EXT_mesh_gpu_instancing: accessors of `count` Vec3, Vec4 and Vec3 elements.
struct GltfInstancing {
    u32 translation = NONE;
    u32 rotation = NONE;
    u32 scale = NONE;
    u32 custom = NONE; // one of the other attributes, which may be all that gives the count
    u32 count = 0;
};

// The nodes form a forest: no cycles, and one parent at most.
struct GltfNode {
    Str name;
    Slice<u32> children;
    Slice<f32> weights;    // empty, or the mesh's target_count of them
    f64* matrix = nullptr; // 16 numbers, column by column, which replace translation, rotation and scale
    GltfInstancing* instancing = nullptr;
    f64 translation[3] = {0, 0, 0};
    f32 rotation[4] = {0, 0, 0, 1}; // x, y, z, w as written, so not always of unit length
    f32 scale[3] = {1, 1, 1};
    u32 parent = NONE;
    u32 mesh = NONE;
    u32 skin = NONE;
    u32 camera = NONE;
    u32 light = NONE;
    bool visible = true;
};

struct GltfScene {
    Str name;
    Slice<u32> nodes; // distinct, and without parents
};

struct GltfSkin {
    Str name;
    Slice<u32> joints;                // at least one
    u32 inverse_bind_matrices = NONE; // a Mat4 accessor with at least one element for each joint
    u32 skeleton = NONE;
};

struct GltfCamera {
    Str name;
    bool orthographic = false;
    f32 yfov = 0;
    f32 aspect_ratio = 0; // 0 when the file gives none
    f32 xmag = 0;
    f32 ymag = 0;
    f32 znear = 0;
    f32 zfar = 0; // 0 stands for infinity
};

enum class GltfLightType : u8 { Directional, Point, Spot };

struct GltfLight {
    Str name;
    GltfLightType type = GltfLightType::Point;
    f32 color[3] = {1, 1, 1};
    f32 intensity = 1;
    f32 range = 0; // 0 stands for infinity
    f32 inner_cone_angle = 0;
    f32 outer_cone_angle = 0.785398163f;
};

// Animations

enum class GltfInterpolation : u8 { Step, Linear, CubicSpline };
enum class GltfPath : u8 { Translation, Rotation, Scale, Weights, Pointer, Ignored };

// `input` is a scalar accessor of at least one key. The count of `output` is a multiple of the number of keys (of three
// times that for a spline), and above zero.
struct GltfAnimationSampler {
    u32 input = NONE;
    u32 output = NONE;
    GltfInterpolation interpolation = GltfInterpolation::Linear;
};

// For the first four paths `node` is set and the sampler's output has exactly the shape that they need. What `pointer`
// (KHR_animation_pointer) names, and whether the output suits it, is for the reader to find out.
struct GltfChannel {
    Str pointer;
    u32 sampler = NONE;
    u32 node = NONE;
    GltfPath path = GltfPath::Ignored;
};

struct GltfAnimation {
    Str name;
    Slice<GltfAnimationSampler> samplers;
    Slice<GltfChannel> channels;
};

// Materials and textures

struct GltfImage {
    Str name;
    Str uri; // a file or a data URI; gltf_image_bytes reads either, or the view
    Str mime_type;
    u32 view = NONE;
};

enum class GltfFilter : u16 {
    Unset = 0,
    Nearest = 9728,
    Linear = 9729,
    NearestMipmapNearest = 9984,
    LinearMipmapNearest = 9985,
    NearestMipmapLinear = 9986,
    LinearMipmapLinear = 9987,
};
enum class GltfWrap : u16 { ClampToEdge = 33071, MirroredRepeat = 33648, Repeat = 10497 };

struct GltfSampler {
    GltfFilter mag_filter = GltfFilter::Unset; // Unset, Nearest or Linear
    GltfFilter min_filter = GltfFilter::Unset;
    GltfWrap wrap_s = GltfWrap::Repeat;
    GltfWrap wrap_t = GltfWrap::Repeat;
};

// Any of the three images may be NONE.
struct GltfTexture {
    u32 sampler = NONE;
    u32 image = NONE;
    u32 webp_image = NONE;
    u32 basisu_image = NONE;
};

enum class GltfSlot : u8 {
    BaseColor,
    MetallicRoughness,
    Normal,
    Occlusion,
    Emissive,
    Specular,
    SpecularColor,
    Clearcoat,
    ClearcoatRoughness,
    ClearcoatNormal,
    SheenColor,
    SheenRoughness,
    Transmission,
    Thickness,
    DiffuseTransmission,
    DiffuseTransmissionColor,
    Iridescence,
    IridescenceThickness,
    Anisotropy,
    Diffuse,            // of specular-glossiness
    SpecularGlossiness, // likewise
};
constexpr u32 GLTF_SLOT_COUNT = u32(GltfSlot::SpecularGlossiness) + 1;

// One use of a texture by a material.
struct GltfTextureInfo {
    GltfSlot slot = GltfSlot::BaseColor;
    u32 texture = NONE;
    u32 texcoord = 0; // the transform's, if that names one; a primitive need not have the set
    f32 strength = 1; // `scale` of a normal texture, `strength` of an occlusion texture
    f32 offset[2] = {0, 0};
    f32 rotation = 0;
    f32 scale[2] = {1, 1};
};

enum class GltfAlphaMode : u8 { Opaque, Mask, Blend };

struct GltfMaterial {
    Str name;
    Slice<GltfTextureInfo> textures; // one for each slot in use, in no order
    GltfAlphaMode alpha_mode = GltfAlphaMode::Opaque;
    bool double_sided = false;
    bool unlit = false;
    bool specular_glossiness = false; // the last three members replace base_color, metallic and roughness
    f32 alpha_cutoff = 0.5f;
    f32 base_color[4] = {1, 1, 1, 1};
    f32 metallic = 1;
    f32 roughness = 1;
    f32 emissive[3] = {0, 0, 0};
    f32 emissive_strength = 1;
    f32 ior = 1.5f;
    f32 specular = 1;
    f32 specular_color[3] = {1, 1, 1};
    f32 clearcoat = 0;
    f32 clearcoat_roughness = 0;
    f32 sheen_color[3] = {0, 0, 0};
    f32 sheen_roughness = 0;
    f32 transmission = 0;
    f32 thickness = 0;
    f32 attenuation_distance = 0; // 0 stands for infinity
    f32 attenuation_color[3] = {1, 1, 1};
    f32 dispersion = 0;
    f32 diffuse_transmission = 0;
    f32 diffuse_transmission_color[3] = {1, 1, 1};
    f32 iridescence = 0;
    f32 iridescence_ior = 1.3f;
    f32 iridescence_thickness_min = 100;
    f32 iridescence_thickness_max = 400;
    f32 anisotropy = 0;
    f32 anisotropy_rotation = 0;
    f32 diffuse[4] = {1, 1, 1, 1};
    f32 glossy_specular[3] = {1, 1, 1};
    f32 glossiness = 1;
};

// The document

// A path that the document's meaning depends on: the model, a buffer, an image, or a spelling of one that was tried.
struct GltfFile {
    Str path;    // absolute and terminated; links are not resolved, so that a changed link is noticed
    bool exists; // false when nothing could be opened there
    FileStamp stamp;
};

struct GltfFiles;

// `Gltf gltf = {};` is empty. gltf_close ends it, after a failure too.
struct Gltf {
    Str version;
    Str generator;
    Str copyright;
    u32 scene = NONE;
    u32 xmp_packet = NONE; // the asset's

    Array<GltfBuffer> buffers;
    Array<GltfView> views;
    Array<GltfAccessor> accessors;
    Array<GltfMesh> meshes;
    Array<GltfNode> nodes;
    Array<GltfScene> scenes;
    Array<GltfSkin> skins;
    Array<GltfCamera> cameras;
    Array<GltfLight> lights;
    Array<GltfAnimation> animations;
    Array<GltfImage> images;
    Array<GltfSampler> samplers;
    Array<GltfTexture> textures;
    Array<GltfMaterial> materials;
    Array<Str> variants;    // the names of KHR_materials_variants
    Array<Str> xmp_packets; // KHR_xmp_json_ld or KHR_xmp, each as one line of JSON
    Array<Str> extensions_used;
    Array<Str> extensions_required;

    Array<Str> warnings; // the file breaks the specification, but its meaning is clear; terminated
    Array<Str> notes;    // nothing is wrong, but the user may want to know; terminated

    Arena arena;                // holds whatever the tables point to, other than the file's own bytes
    GltfFiles* files = nullptr; // what gltf_open and gltf_image_bytes have consulted
};

struct GltfOpenOptions {
    const char* root; // when set, no file outside this folder is read, the model included
    Bytes contents;   // when set, they stand for the file, and must outlive the document. The path may then be null
    Mapping mapping;
    Limits limits; // those on nesting and items apply here
};

// Parses and validates a .gltf or .glb in memory, and decodes the buffers that are data URIs. Opens no file. The
// document points into `bytes`, which must outlive it.
[[nodiscard]] bool gltf_parse(Bytes bytes, Gltf* gltf, Error* error, const Limits& limits = {});

// Maps the file, parses it and maps its buffers. No message repeats `path`.
[[nodiscard]] bool gltf_open(const char* path, const GltfOpenOptions& options, Gltf* gltf, Error* error);

void gltf_close(Gltf* gltf);

// The encoded bytes of an image, valid until gltf_close. Threads may call this at the same time for different images.
// It adds to `warnings` when a path had to be mended, so read those afterwards.
[[nodiscard]] bool gltf_image_bytes(Gltf* gltf, u32 image, Bytes* bytes, Error* error);

// The model first, then what its buffers and the images asked for so far consulted, in an order that does not depend on
// threads. The list lives in the document. Not while gltf_image_bytes runs.
[[nodiscard]] bool gltf_consulted_files(Gltf* gltf, Slice<const GltfFile>* files, Error* error);

// Fails if what was read may be half an old file and half a new one, or zeros in place of a part that was lost. After a
// failure to open or use the document, that is the likely cause.
[[nodiscard]] bool gltf_files_held_still(const Gltf& gltf, Error* error);

// The absolute paths that the buffers and images name, whether or not they are used or exist, but for folders and
// what lies outside the root. They live in the document. After a gltf_open that failed, these are the ones that it got
// to.
[[nodiscard]] bool gltf_named_files(Gltf* gltf, Array<Str>* paths, Error* error);

// The accessor (or Draco id) of an attribute, or NONE.
u32 gltf_attribute(Slice<const GltfAttribute> attributes, GltfSemantic semantic, u32 set = 0);

// Null when the material has no texture there.
const GltfTextureInfo* gltf_material_texture(const GltfMaterial& material, GltfSlot slot);

// Where a slot lies within a material, as in "extensions/KHR_materials_sheen/sheenColorTexture".
const char* gltf_slot_path(GltfSlot slot);

} // namespace vt
