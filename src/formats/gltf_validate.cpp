// Checks everything that gltf.h promises of a document, in time proportional to its size, and mends with a warning what
// breaks the specification but can mean only one thing.
#include "formats/gltf_accessor.h"
#include "formats/gltf_internal.h"

#include <initializer_list>
#include <stdio.h>

namespace vt {

namespace {

struct Validator {
    Gltf* gltf;
    Error* error;
    Arena* scratch;
    bool quantized; // KHR_mesh_quantization
};

// A JSON path, as a chain of steps on the stack. It becomes text only when there is something to say.
struct Place {
    const Place* parent;
    const char* key;
    u32 index = NONE;
    char separator = '/'; // between the key and the index
};

struct Message {
    char text[512];
};

} // namespace

static usize write_place(const Place& place, Message* message) {
    const usize start = place.parent ? write_place(*place.parent, message) : 0;
    char* out = message->text + start;
    const usize room = sizeof(message->text) - start;
    return start + usize(place.index == NONE ? snprintf(out, room, "/%s", place.key)
                                             : snprintf(out, room, "/%s%c%u", place.key, place.separator, place.index));
}

VT_PRINTF(2, 0) static Message describe(const Place& place, const char* format, va_list arguments) {
    Message message;
    const usize length = write_place(place, &message);
    memcpy(message.text + length, ": ", 2);
    vsnprintf(message.text + length + 2, sizeof(message.text) - length - 2, format, arguments);
    return message;
}

// Returns false.
VT_PRINTF(3, 4) static bool refuse(Validator* v, const Place& place, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const Message message = describe(place, format, arguments);
    va_end(arguments);
    return fail(v->error, ErrorCode::Format, "%s", message.text);
}

// Returns true, unless memory runs out.
VT_PRINTF(3, 4) static bool warn(Validator* v, const Place& place, const char* format, ...) {
    if (v->gltf->warnings.count > GLTF_MAX_MESSAGES) return true;
    va_list arguments;
    va_start(arguments, format);
    const Message message = describe(place, format, arguments);
    va_end(arguments);
    return gltf_warn(v->gltf, v->error, "%s", message.text);
}

static VT_NOINLINE bool refuse_index(Validator* v, Place place, u32 index, usize count, const char* noun) {
    if (index == NONE) return refuse(v, place, "is missing");
    return refuse(v, place, "%s %u is out of range: there %s %zu", noun, index, count == 1 ? "is" : "are", count);
}

static VT_INLINE bool check_index(Validator* v, Place place, u32 index, usize count, const char* noun) {
    return VT_LIKELY(index < count) || refuse_index(v, place, index, count, noun);
}

static VT_INLINE bool check_optional(Validator* v, Place place, u32 index, usize count, const char* noun) {
    return index == NONE || check_index(v, place, index, count, noun);
}

// Checks each item of a table or list, which is the member `key` of `parent`.
template <typename List, typename Check>
static VT_INLINE bool check_each(const Place* parent, const char* key, const List& list, Check check) {
    for (u32 i = 0; i < list.count; i++)
        if (!check(Place{parent, key, i}, list[i])) return false;
    return true;
}

template <auto CHECK, typename T>
static bool check_table(Validator* v, const char* key, const Array<T>& table) {
    return check_each(nullptr, key, table, [&](const Place& place, T& item) { return CHECK(v, place, &item); });
}

static bool check_indices(Validator* v, const Place& parent, const char* key, Slice<u32> list, usize count,
                          const char* noun) {
    return check_each(&parent, key, list,
                      [&](Place place, u32 index) { return check_index(v, place, index, count, noun); });
}

// Keeps the order.
template <typename T, typename Test>
static void keep_if(Slice<T>* list, Test test) {
    usize kept = 0;
    for (const T& item : *list)
        if (test(item)) list->data[kept++] = item;
    list->count = kept;
}

// Buffers, views and accessors

static bool check_buffer_range(Validator* v, const Place& place, u32 buffer, u64 offset, u64 length) {
    if (!check_index(v, {&place, "buffer"}, buffer, v->gltf->buffers.count, "buffer")) return false;
    const u64 total = v->gltf->buffers[buffer].length;
    return range_fits(offset, length, total) ||
           refuse(v, place, "%zu bytes at offset %zu do not fit in the %zu of buffer %u", usize(length), usize(offset),
                  usize(total), buffer);
}

static bool meshopt_stride_suits(const GltfMeshopt& meshopt) {
    const u32 stride = meshopt.stride;
    if (meshopt.mode != GltfMeshoptMode::Attributes) return stride == 2 || stride == 4;
    switch (meshopt.filter) {
    case GltfMeshoptFilter::Octahedral:
    case GltfMeshoptFilter::Color: return stride == 4 || stride == 8;
    case GltfMeshoptFilter::Quaternion: return stride == 8;
    default: return stride % 4 == 0 && stride >= 4 && stride <= 256;
    }
}

static const char* meshopt_key(const Gltf& gltf) {
    for (Str name : gltf.extensions_used)
        if (name == "KHR_meshopt_compression") return "extensions/KHR_meshopt_compression";
    return "extensions/EXT_meshopt_compression";
}

static bool check_meshopt(Validator* v, const Place& place, const GltfView& view) {
    const GltfMeshopt& meshopt = *view.meshopt;
    if (!check_buffer_range(v, place, meshopt.buffer, meshopt.offset, meshopt.length)) return false;
    if (!meshopt_stride_suits(meshopt))
        return refuse(v, {&place, "byteStride"}, "%u does not suit the mode and filter", meshopt.stride);
    if (meshopt.mode != GltfMeshoptMode::Attributes && meshopt.filter != GltfMeshoptFilter::None)
        return refuse(v, {&place, "filter"}, "indices take no filter");
    if (meshopt.mode == GltfMeshoptMode::Triangles && meshopt.count % 3 != 0)
        return refuse(v, {&place, "count"}, "%u indices are not a whole number of triangles", meshopt.count);
    return u64(meshopt.count) * meshopt.stride == view.length ||
           refuse(v, place, "%u elements of %u bytes are not the %zu bytes of the view", meshopt.count, meshopt.stride,
                  usize(view.length));
}

// A buffer is a fallback when only compressed views stand on it, whether or not it says so.
static bool check_views(Validator* v) {
    enum : u8 { READ = 1, REPLACED = 2 };
    Gltf* gltf = v->gltf;
    u8* uses = arena_push<u8>(v->scratch, gltf->buffers.count);
    if (!uses) return fail_memory(v->error);
    const char* extension = meshopt_key(*gltf);
    const bool valid = check_each(nullptr, "bufferViews", gltf->views, [&](const Place& place, const GltfView& view) {
        if (!check_buffer_range(v, place, view.buffer, view.offset, view.length)) return false;
        if (view.meshopt && !check_meshopt(v, {&place, extension}, view)) return false;
        uses[view.buffer] |= view.meshopt ? REPLACED : READ;
        if (view.meshopt) uses[view.meshopt->buffer] |= READ;
        return (view.stride % 4 == 0 && view.stride <= 252) ||
               warn(v, {&place, "byteStride"}, "%u is not a multiple of 4 up to 252", view.stride);
    });
    return valid && check_each(nullptr, "buffers", gltf->buffers, [&](const Place& place, GltfBuffer& buffer) {
               if (uses[place.index] == REPLACED) buffer.fallback = true;
               return !buffer.fallback || !(uses[place.index] & READ) ||
                      refuse(v, place, "is a fallback, but a view reads its data");
           });
}

// `place` has the members bufferView and byteOffset. A stride of 0 means tightly packed.
static bool check_elements(Validator* v, const Place& place, u32 view, u64 offset, u32 count, u32 size, u32 stride) {
    const u64 needed = count == 0 ? 0 : u64(count - 1) * (stride ? stride : size) + size;
    const u64 total = v->gltf->views[view].length;
    return range_fits(offset, needed, total) ||
           refuse(v, place, "%u elements (%zu bytes) at offset %zu do not fit in the %zu bytes of buffer view %u",
                  count, usize(needed), usize(offset), usize(total), view);
}

static bool check_sparse(Validator* v, const Place& place, const GltfAccessor& accessor) {
    const GltfSparse& sparse = *accessor.sparse;
    const Place indices = {&place, "indices"}, values = {&place, "values"};
    if (sparse.count > accessor.count)
        return refuse(v, {&place, "count"}, "%u is more than the accessor's %u", sparse.count, accessor.count);
    if (!gltf_is_unsigned(sparse.index_component))
        return refuse(v, {&indices, "componentType"}, "must be an unsigned integer");
    return check_index(v, {&indices, "bufferView"}, sparse.index_view, v->gltf->views.count, "buffer view") &&
           check_index(v, {&values, "bufferView"}, sparse.value_view, v->gltf->views.count, "buffer view") &&
           check_elements(v, indices, sparse.index_view, sparse.index_offset, sparse.count,
                          gltf_component_size(sparse.index_component), 0) &&
           check_elements(v, values, sparse.value_view, sparse.value_offset, sparse.count,
                          gltf_element_size(accessor.type, accessor.component), 0);
}

static bool check_accessor(Validator* v, const Place& place, GltfAccessor* accessor) {
    if (accessor->count == 0 && !warn(v, {&place, "count"}, "is zero")) return false;
    if (accessor->normalized && gltf_component_size(accessor->component) == 4) {
        accessor->normalized = false;
        if (!warn(v, {&place, "normalized"}, "applies only to 8- and 16-bit integers, and is ignored")) return false;
    }
    if (accessor->sparse && !check_sparse(v, {&place, "sparse"}, *accessor)) return false;
    if (accessor->view == NONE) return true;
    if (!check_index(v, {&place, "bufferView"}, accessor->view, v->gltf->views.count, "buffer view")) return false;
    const GltfView& view = v->gltf->views[accessor->view];
    const u32 size = gltf_element_size(accessor->type, accessor->component);
    if (view.stride != 0 && view.stride < size)
        return refuse(v, place, "elements of %u bytes do not fit the stride of buffer view %u, which is %u", size,
                      accessor->view, view.stride);
    if (!check_elements(v, place, accessor->view, accessor->offset, accessor->count, size, view.stride)) return false;
    return ((view.offset | accessor->offset) & (gltf_component_size(accessor->component) - 1)) == 0 ||
           warn(v, place, "is not aligned to the size of its components");
}

// The accessor at `place`, which must be of one of two types. Null if it is not.
static GltfAccessor* typed_accessor(Validator* v, const Place& place, u32 index, GltfType type, GltfType other_type) {
    if (!check_index(v, place, index, v->gltf->accessors.count, "accessor")) return nullptr;
    GltfAccessor* accessor = &v->gltf->accessors[index];
    if (accessor->type == type || accessor->type == other_type) return accessor;
    refuse(v, place, "accessor %u is %s, and must be %s%s%s", index, GLTF_TYPE_NAMES[u32(accessor->type)].data,
           GLTF_TYPE_NAMES[u32(type)].data, type == other_type ? "" : " or ",
           type == other_type ? "" : GLTF_TYPE_NAMES[u32(other_type)].data);
    return nullptr;
}

static GltfAccessor* typed_accessor(Validator* v, const Place& place, u32 index, GltfType type) {
    return typed_accessor(v, place, index, type, type);
}

// For colours, weights, directions and rotations, whose integers can only be meant as fractions.
static bool check_fractions(Validator* v, const Place& place, GltfAccessor* accessor) {
    if (accessor->component == GltfComponent::F32 || accessor->normalized) return true;
    if (accessor->component == GltfComponent::U32) return refuse(v, place, "cannot be 32-bit integers");
    accessor->normalized = true;
    return warn(v, place, "its integers lack \"normalized\", which is assumed");
}

// Meshes

static bool check_components(Validator* v, const Place& place, GltfSemantic semantic, GltfAccessor* accessor) {
    const GltfComponent component = accessor->component;
    if (semantic == GltfSemantic::Joints)
        return gltf_is_unsigned(component) || refuse(v, place, "must be unsigned integers");
    if (semantic != GltfSemantic::Position && semantic != GltfSemantic::Texcoord &&
        !check_fractions(v, place, accessor))
        return false;
    if (component == GltfComponent::F32 || semantic > GltfSemantic::Texcoord || v->quantized) return true;
    return (semantic == GltfSemantic::Texcoord && accessor->normalized) ||
           warn(v, place, "is quantized, but KHR_mesh_quantization is not among the extensions");
}

// The first attribute sets *vertex_count, if that is NONE.
static bool check_attributes(Validator* v, const Place& parent, Slice<GltfAttribute> attributes, bool in_target,
                             u32* vertex_count) {
    using enum GltfType;
    constexpr GltfType TYPES[] = {Vec3, Vec3, Vec4, Vec2, Vec3, Vec4, Vec4}; // by semantic
    for (const GltfAttribute& attribute : attributes) {
        const GltfSemantic semantic = attribute.semantic;
        const Place place = {&parent, GLTF_SEMANTIC_NAMES[u32(semantic)].data,
                             semantic < GltfSemantic::Texcoord ? NONE : attribute.set, '_'};
        const GltfType type = in_target && semantic == GltfSemantic::Tangent ? Vec3 : TYPES[u32(semantic)];
        GltfAccessor* accessor =
            typed_accessor(v, place, attribute.accessor, type, semantic == GltfSemantic::Color ? Vec4 : type);
        if (!accessor || !check_components(v, place, semantic, accessor)) return false;
        if (*vertex_count == NONE) *vertex_count = accessor->count;
        if (accessor->count != *vertex_count)
            return refuse(v, place, "accessor %u has %u elements, but the primitive has %u vertices",
                          attribute.accessor, accessor->count, *vertex_count);
        if (semantic == GltfSemantic::Position && !accessor->has_bounds &&
            !warn(v, place, "accessor %u lacks min and max", attribute.accessor))
            return false;
    }
    return true;
}

static bool pair_joints_and_weights(Validator* v, const Place& place, Slice<GltfAttribute>* attributes) {
    const auto has_partner = [](Slice<GltfAttribute> list, const GltfAttribute& attribute) {
        const GltfSemantic partner =
            attribute.semantic == GltfSemantic::Joints ? GltfSemantic::Weights : GltfSemantic::Joints;
        return attribute.semantic < GltfSemantic::Joints || gltf_attribute(list, partner, attribute.set) != NONE;
    };
    bool paired = true;
    for (const GltfAttribute& attribute : *attributes) paired &= has_partner(*attributes, attribute);
    if (paired) return true;
    const Slice<GltfAttribute> before = {arena_copy(v->scratch, attributes->data, attributes->count),
                                         attributes->count};
    if (!before.data) return fail_memory(v->error);
    keep_if(attributes, [&](const GltfAttribute& attribute) { return has_partner(before, attribute); });
    return warn(v, place, "a set of joints or of weights lacks its other half, and is ignored");
}

static bool check_primitive(Validator* v, const Place& place, GltfPrimitive* primitive) {
    const Gltf& gltf = *v->gltf;
    const Place attributes = {&place, "attributes"}, indices = {&place, "indices"};
    u32 vertex_count = NONE;
    if (!check_attributes(v, attributes, primitive->attributes, false, &vertex_count) ||
        !pair_joints_and_weights(v, attributes, &primitive->attributes) ||
        !check_each(&place, "targets", primitive->targets, [&](const Place& at, Slice<GltfAttribute>& target) {
            keep_if(&target, [](const GltfAttribute& attribute) { return attribute.semantic < GltfSemantic::Joints; });
            return check_attributes(v, at, target, true, &vertex_count);
        }))
        return false;
    primitive->vertex_count = vertex_count == NONE ? 0 : vertex_count;

    if (primitive->indices != NONE) {
        const GltfAccessor* accessor = typed_accessor(v, indices, primitive->indices, GltfType::Scalar);
        if (!accessor) return false;
        if (!gltf_is_unsigned(accessor->component))
            return refuse(v, indices, "accessor %u must hold unsigned integers", primitive->indices);
    }
    if (GltfDraco* draco = primitive->draco) {
        const Place view = {&place, "extensions/KHR_draco_mesh_compression/bufferView"};
        if (!check_index(v, view, draco->view, gltf.views.count, "buffer view")) return false;
        keep_if(&draco->attributes, [&](const GltfAttribute& attribute) {
            return gltf_attribute(primitive->attributes, attribute.semantic, attribute.set) != NONE;
        });
    }
    return check_optional(v, {&place, "material"}, primitive->material, gltf.materials.count, "material") &&
           check_each(&place, "extensions/KHR_materials_variants/mappings", primitive->mappings,
                      [&](const Place& at, const GltfVariantMapping& mapping) {
                          return check_index(v, {&at, "material"}, mapping.material, gltf.materials.count,
                                             "material") &&
                                 check_indices(v, at, "variants", mapping.variants, gltf.variants.count, "variant");
                      });
}

// Cuts a list that is not empty, or pads it with zeros.
template <typename T>
static bool fit_list(Validator* v, Slice<T>* list, usize count) {
    if (list->count == 0) return true;
    if (list->count < count) {
        T* longer = arena_push<T>(&v->gltf->arena, count);
        if (!longer) return fail_memory(v->error);
        memcpy(longer, list->data, list->count * sizeof(T));
        list->data = longer;
    }
    list->count = count;
    return true;
}

static bool check_mesh(Validator* v, const Place& place, GltfMesh* mesh) {
    if (!check_each(&place, "primitives", mesh->primitives, [&](const Place& at, GltfPrimitive& primitive) {
            mesh->target_count = max(mesh->target_count, u32(primitive.targets.count));
            return check_primitive(v, at, &primitive);
        }))
        return false;
    if (mesh->weights.count != 0 && mesh->weights.count != mesh->target_count &&
        !warn(v, {&place, "weights"}, "has %zu weights for %u morph targets", mesh->weights.count, mesh->target_count))
        return false;
    return fit_list(v, &mesh->weights, mesh->target_count) && fit_list(v, &mesh->target_names, mesh->target_count);
}

// Nodes and scenes

static bool check_instancing(Validator* v, const Place& parent, GltfNode* node) {
    GltfInstancing* instancing = node->instancing;
    const Place place = {&parent, "extensions/EXT_mesh_gpu_instancing/attributes"};
    const struct {
        const char* key;
        u32 accessor;
        GltfType type;
    } attributes[] = {{"TRANSLATION", instancing->translation, GltfType::Vec3},
                      {"ROTATION", instancing->rotation, GltfType::Vec4},
                      {"SCALE", instancing->scale, GltfType::Vec3}};
    if (!check_optional(v, place, instancing->custom, v->gltf->accessors.count, "accessor")) return false;
    u32 count = NONE;
    for (const auto& attribute : attributes) {
        if (attribute.accessor == NONE) continue;
        const Place at = {&place, attribute.key};
        GltfAccessor* accessor = typed_accessor(v, at, attribute.accessor, attribute.type);
        if (!accessor || (attribute.type == GltfType::Vec4 && !check_fractions(v, at, accessor))) return false;
        if (count != NONE && accessor->count != count)
            return refuse(v, at, "accessor %u has %u elements, but there are %u instances", attribute.accessor,
                          accessor->count, count);
        count = accessor->count;
    }
    if (count == NONE && instancing->custom != NONE) count = v->gltf->accessors[instancing->custom].count;
    instancing->count = count;
    if (count != NONE) return true;
    node->instancing = nullptr;
    return warn(v, place, "is empty, and is ignored");
}

static u32 node_target_count(const Gltf& gltf, const GltfNode& node) {
    return node.mesh == NONE ? 0 : gltf.meshes[node.mesh].target_count;
}

static bool check_node_weights(Validator* v, const Place& place, GltfNode* node) {
    const usize given = node->weights.count, wanted = node_target_count(*v->gltf, *node);
    if (given < wanted) return refuse(v, place, "has %zu weights for %zu morph targets", given, wanted);
    node->weights.count = wanted;
    return given == wanted || warn(v, place, "has %zu weights for %zu morph targets", given, wanted);
}

static bool check_node(Validator* v, const Place& place, GltfNode* node) {
    const Gltf& gltf = *v->gltf;
    return check_optional(v, {&place, "mesh"}, node->mesh, gltf.meshes.count, "mesh") &&
           check_optional(v, {&place, "skin"}, node->skin, gltf.skins.count, "skin") &&
           check_optional(v, {&place, "camera"}, node->camera, gltf.cameras.count, "camera") &&
           check_optional(v, {&place, "extensions/KHR_lights_punctual/light"}, node->light, gltf.lights.count,
                          "light") &&
           (node->weights.count == 0 || check_node_weights(v, {&place, "weights"}, node)) &&
           (!node->instancing || check_instancing(v, place, node));
}

// Checks the nodes and sets their parents, here and in `parents`, which is compact enough to stay in the cache.
static bool check_nodes(Validator* v, u32* parents) {
    const Array<GltfNode>& nodes = v->gltf->nodes;
    memset(parents, 0xff, nodes.count * sizeof(u32));
    return check_each(nullptr, "nodes", nodes, [&](const Place& place, GltfNode& node) {
        prefetch_ahead(&node.name);
        prefetch_ahead(&node.mesh);
        return check_node(v, place, &node) && check_each(&place, "children", node.children, [&](Place at, u32 child) {
                   if (!check_index(v, at, child, nodes.count, "node")) return false;
                   if (parents[child] != NONE)
                       return refuse(v, at, "node %u already has a parent, node %u", child, parents[child]);
                   nodes[child].parent = parents[child] = place.index;
                   return true;
               });
    });
}

// Finds the root above each node. Each climb stops at a node whose root is known, so every link is followed twice.
static bool find_roots(Validator* v, const u32* parents, u32* roots) {
    constexpr u32 CLIMBED = NONE - 1;
    const usize count = v->gltf->nodes.count;
    for (u32 i = 0; i < count; i++) roots[i] = parents[i] == NONE ? i : NONE;
    for (u32 i = 0; i < count; i++) {
        u32 top = i;
        for (; roots[top] == NONE; top = parents[top]) roots[top] = CLIMBED;
        if (roots[top] == CLIMBED)
            return refuse(v, {nullptr, "nodes", top}, "is its own ancestor: the nodes form a cycle");
        for (u32 node = i; node != top; node = parents[node]) roots[node] = roots[top];
    }
    return true;
}

// Some exporters list every node in the scene, and not just the roots. `listed` holds the last scene to have each root.
static bool check_scene(Validator* v, const Place& place, GltfScene* scene, const u32* roots, u32* listed) {
    if (!check_indices(v, place, "nodes", scene->nodes, v->gltf->nodes.count, "node")) return false;
    usize distinct_roots = 0;
    for (u32 node : scene->nodes)
        if (roots[node] == node) distinct_roots += std::exchange(listed[node], place.index) != place.index;
    if (distinct_roots == scene->nodes.count) return true;
    if (!check_each(&place, "nodes", scene->nodes, [&](const Place& at, u32 node) {
            return listed[roots[node]] == place.index ||
                   refuse(v, at, "node %u is not a root: its parent is node %u", node, v->gltf->nodes[node].parent);
        }))
        return false;
    keep_if(&scene->nodes, [&](u32 node) { return std::exchange(listed[node], NONE) == place.index; });
    return warn(v, {&place, "nodes"}, "repeats nodes that are in the scene already");
}

static bool check_hierarchy(Validator* v) {
    const Gltf& gltf = *v->gltf;
    u32* parents = arena_push_uninit<u32>(v->scratch, gltf.nodes.count);
    u32* roots = arena_push_uninit<u32>(v->scratch, gltf.nodes.count);
    if (!parents || !roots) return fail_memory(v->error);
    if (!check_nodes(v, parents) || !find_roots(v, parents, roots)) return false;
    if (gltf.scenes.count == 0 && std::exchange(v->gltf->scene, NONE) != NONE)
        return warn(v, {nullptr, "scene"}, "is set, but there are no scenes");
    u32* listed = parents;
    memset(listed, 0xff, gltf.nodes.count * sizeof(u32));
    return check_optional(v, {nullptr, "scene"}, gltf.scene, gltf.scenes.count, "scene") &&
           check_each(nullptr, "scenes", gltf.scenes, [&](const Place& place, GltfScene& scene) {
               return check_scene(v, place, &scene, roots, listed);
           });
}

static bool check_skin(Validator* v, const Place& place, GltfSkin* skin) {
    const usize node_count = v->gltf->nodes.count;
    if (!check_indices(v, place, "joints", skin->joints, node_count, "node") ||
        !check_optional(v, {&place, "skeleton"}, skin->skeleton, node_count, "node"))
        return false;
    if (skin->inverse_bind_matrices == NONE) return true;
    const Place matrices = {&place, "inverseBindMatrices"};
    const GltfAccessor* accessor = typed_accessor(v, matrices, skin->inverse_bind_matrices, GltfType::Mat4);
    return accessor && (accessor->count >= skin->joints.count ||
                        refuse(v, matrices, "accessor %u has %u matrices for %zu joints", skin->inverse_bind_matrices,
                               accessor->count, skin->joints.count));
}

// A camera that cannot project is no reason to refuse the model that it looks at.
static bool check_camera(Validator* v, const Place& place, GltfCamera* camera) {
    const Place projection = {&place, camera->orthographic ? "orthographic" : "perspective"};
    const auto mend = [&](const char* key, f32* value, bool sound, f32 stand_in) {
        if (sound) return true;
        *value = stand_in;
        return warn(v, {&projection, key}, "is missing or out of range, and is replaced");
    };
    if (camera->orthographic)
        return mend("xmag", &camera->xmag, camera->xmag != 0, 1) && mend("ymag", &camera->ymag, camera->ymag != 0, 1) &&
               mend("znear", &camera->znear, camera->znear < 1e30f, 0) &&
               mend("zfar", &camera->zfar, camera->zfar > max(camera->znear, 0.0f), max(2 * camera->znear, 1000.0f));
    return mend("yfov", &camera->yfov, camera->yfov > 0 && camera->yfov < 3.1415926f, 0.7f) &&
           mend("aspectRatio", &camera->aspect_ratio, camera->aspect_ratio >= 0, 0) &&
           mend("znear", &camera->znear, camera->znear > 0, 0.01f) &&
           mend("zfar", &camera->zfar, camera->zfar == 0 || camera->zfar > camera->znear, 0);
}

// Animations

static u64 values_per_track(const Gltf& gltf, const GltfAnimationSampler& sampler) {
    return u64(gltf.accessors[sampler.input].count) * (sampler.interpolation == GltfInterpolation::CubicSpline ? 3 : 1);
}

static bool check_animation_sampler(Validator* v, const Place& place, const GltfAnimationSampler& sampler) {
    const Gltf& gltf = *v->gltf;
    const Place input = {&place, "input"}, output = {&place, "output"};
    const GltfAccessor* times = typed_accessor(v, input, sampler.input, GltfType::Scalar);
    if (!times || !check_index(v, output, sampler.output, gltf.accessors.count, "accessor")) return false;
    if (times->component != GltfComponent::F32) return refuse(v, input, "accessor %u must hold floats", sampler.input);
    if (times->count == 0) return refuse(v, input, "accessor %u has no keys", sampler.input);
    const u64 needed = values_per_track(gltf, sampler);
    const u32 count = gltf.accessors[sampler.output].count;
    if (count != needed && (count == 0 || count % needed != 0))
        return refuse(v, output, "accessor %u has %u elements, and %u keys need a multiple of %zu", sampler.output,
                      count, times->count, usize(needed));
    return times->has_bounds || warn(v, input, "accessor %u lacks min and max", sampler.input);
}

static bool check_channel(Validator* v, const Place& place, const GltfAnimation& animation, GltfChannel* channel) {
    constexpr GltfType TYPES[] = {GltfType::Vec3, GltfType::Vec4, GltfType::Vec3, GltfType::Scalar}; // by path
    const Gltf& gltf = *v->gltf;
    if (!check_index(v, {&place, "sampler"}, channel->sampler, animation.samplers.count, "sampler") ||
        !check_optional(v, {&place, "target/node"}, channel->node, gltf.nodes.count, "node"))
        return false;
    const GltfPath path = channel->path;
    if (path == GltfPath::Pointer ? !channel->pointer.data : channel->node == NONE) channel->path = GltfPath::Ignored;
    if (channel->path >= GltfPath::Pointer) return true;

    const u32 tracks = path == GltfPath::Weights ? node_target_count(gltf, gltf.nodes[channel->node]) : 1;
    if (tracks == 0) {
        channel->path = GltfPath::Ignored;
        return warn(v, {&place, "target"}, "node %u has no morph targets, so the channel is ignored", channel->node);
    }
    const GltfAnimationSampler& sampler = animation.samplers[channel->sampler];
    const Place sampler_place = {place.parent, "samplers", channel->sampler}, output = {&sampler_place, "output"};
    GltfAccessor* values = typed_accessor(v, output, sampler.output, TYPES[u32(path)]);
    if (!values) return false;
    const u64 needed = values_per_track(gltf, sampler) * tracks;
    if (values->count != needed)
        return refuse(v, output, "accessor %u has %u elements, but channel %u needs %zu", sampler.output, values->count,
                      place.index, usize(needed));
    return path == GltfPath::Translation || path == GltfPath::Scale || check_fractions(v, output, values);
}

static bool check_animation(Validator* v, const Place& place, GltfAnimation* animation) {
    return check_each(&place, "samplers", animation->samplers,
                      [&](const Place& at, const GltfAnimationSampler& sampler) {
                          return check_animation_sampler(v, at, sampler);
                      }) &&
           check_each(&place, "channels", animation->channels, [&](const Place& at, GltfChannel& channel) {
               return check_channel(v, at, *animation, &channel);
           });
}

// Images, textures and materials

static bool check_image(Validator* v, const Place& place, GltfImage* image) {
    return check_optional(v, {&place, "bufferView"}, image->view, v->gltf->views.count, "buffer view");
}

static bool check_texture(Validator* v, const Place& place, GltfTexture* texture) {
    const usize images = v->gltf->images.count;
    return check_optional(v, {&place, "sampler"}, texture->sampler, v->gltf->samplers.count, "sampler") &&
           check_optional(v, {&place, "source"}, texture->image, images, "image") &&
           check_optional(v, {&place, "extensions/EXT_texture_webp/source"}, texture->webp_image, images, "image") &&
           check_optional(v, {&place, "extensions/KHR_texture_basisu/source"}, texture->basisu_image, images, "image");
}

static bool check_material(Validator* v, const Place& place, GltfMaterial* material) {
    for (const GltfTextureInfo& info : material->textures) {
        const Place slot = {&place, gltf_slot_path(info.slot)};
        if (!check_index(v, {&slot, "index"}, info.texture, v->gltf->textures.count, "texture")) return false;
    }
    return true;
}

// Each step relies on those before it.
bool gltf_validate(Gltf* gltf, Error* error) {
    Scratch scratch;
    Validator validator = {gltf, error, scratch};
    Validator* v = &validator;
    for (const Array<Str>* names : {&gltf->extensions_used, &gltf->extensions_required})
        for (Str name : *names) v->quantized |= name == "KHR_mesh_quantization";
    return check_views(v) && check_table<check_accessor>(v, "accessors", gltf->accessors) &&
           check_table<check_mesh>(v, "meshes", gltf->meshes) && check_hierarchy(v) &&
           check_table<check_skin>(v, "skins", gltf->skins) && check_table<check_camera>(v, "cameras", gltf->cameras) &&
           check_table<check_animation>(v, "animations", gltf->animations) &&
           check_table<check_image>(v, "images", gltf->images) &&
           check_table<check_texture>(v, "textures", gltf->textures) &&
           check_table<check_material>(v, "materials", gltf->materials) &&
           check_optional(v, {nullptr, "asset/extensions/KHR_xmp_json_ld/packet"}, gltf->xmp_packet,
                          gltf->xmp_packets.count, "packet");
}

} // namespace vt
