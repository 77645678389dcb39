// Meshes and primitives: which streams each needs, and the tables that say where they ended up.
#include "asset/streams.h"
#include "base/map.h"

namespace vt {
namespace {

struct Planner {
    Cook* cook;
    Geometry geometry;
    Slice<Mesh> meshes;
    Slice<Primitive> primitives;
    Slice<MorphTarget> targets; // these hold stream numbers until the streams have their places
    Slice<VariantMaterial> variants;
    Map<Str, u32> known; // streams and tangent sets, by all that decides their contents
    Array<u32> key;
    u64 planned_words;
    bool failed; // the error has been set, and the stream numbers mean nothing

    // The primitive at hand.
    bool mesh_has_influences;
    Place place;
    u32 vertex_count;
    u32 tangent_set;
};

template <typename T>
T* table_next(Slice<T>* table) {
    return &table->data[table->count++];
}

u32 plan_fail_memory(Planner* planner) {
    if (!planner->failed) fail_memory(planner->cook->error);
    planner->failed = true;
    return NONE;
}

void key_add(Planner* planner, u32 word) {
    if (!array_push(&planner->key, word)) plan_fail_memory(planner);
}

// The number filed under the key that has been built, which is `fresh` if there was none.
u32 key_find(Planner* planner, usize fresh) {
    const Str key = str_from_bytes(slice_bytes(array_slice(&planner->key)));
    array_clear(&planner->key);
    if (const u32* number = map_find(&planner->known, key)) return *number;
    const Str kept = str_copy(&planner->cook->arena, key);
    return kept.data && map_insert(&planner->known, kept, u32(fresh)) ? u32(fresh) : plan_fail_memory(planner);
}

// Finds or makes streams like `stream`, one for each accessor and next to one another, and gives the first's number.
// The caller may have begun the key with whatever else tells them apart.
u32 streams_plan(Planner* planner, Stream stream, Slice<const u32> accessors) {
    const u32 header[] = {u32(stream.kind),
                          stream.width,
                          stream.count,
                          planner->tangent_set,
                          u32(planner->key.count),
                          planner->place.target != NONE};
    for (const u32 word : accessors) key_add(planner, word);
    for (const u32 word : header) key_add(planner, word);
    Array<Stream>& streams = planner->geometry.streams;
    const u32 first = key_find(planner, streams.count);
    if (planner->failed || first != streams.count) return planner->failed ? NONE : first;

    // Known before any work is done, so that a few bytes that claim billions of vertices are refused at once.
    planner->planned_words += u64(stream.count) * stream.width * accessors.count;
    Cook* cook = planner->cook;
    planner->failed = !blob_has_room(cook->blob, planner->planned_words + u64(cook->charged_later) / sizeof(u32),
                                     sizeof(u32), cook->error) ||
                      !cook_count_fits(cook, planner->planned_words, "words of geometry");
    if (planner->failed)
        error_prefix(cook->error, "/meshes/%u/primitives/%u: ", planner->place.mesh, planner->place.primitive);
    stream.tangent_set = planner->tangent_set;
    stream.findings.bounds = AABB_EMPTY;
    for (const u32 accessor : accessors) {
        stream.accessor = accessor;
        if (!array_push(&streams, stream)) plan_fail_memory(planner);
        stream.place.set++;
    }
    return planner->failed ? NONE : first;
}

Stream vertex_stream(const Planner& planner, StreamKind kind, u32 width, GltfSemantic semantic) {
    Stream stream = {.kind = kind, .width = width, .count = planner.vertex_count, .place = planner.place};
    stream.place.semantic = semantic;
    return stream;
}

// The attributes of one semantic, which lie together.
Slice<const GltfAttribute> attribute_sets(Slice<const GltfAttribute> attributes, GltfSemantic first,
                                          GltfSemantic last) {
    usize begin = 0;
    while (begin < attributes.count && attributes[begin].semantic < first) begin++;
    usize end = begin;
    while (end < attributes.count && attributes[end].semantic <= last) end++;
    return attributes.sub(begin, end - begin);
}

u32 attribute_plan(Planner* planner, Slice<const GltfAttribute> attributes, GltfSemantic semantic, StreamKind kind,
                   u32 width) {
    const u32 accessor = gltf_attribute(attributes, semantic);
    return accessor == NONE ? NONE
                            : streams_plan(planner, vertex_stream(*planner, kind, width, semantic), {&accessor, 1});
}

u32 generated_plan(Planner* planner, StreamKind kind, GltfSemantic semantic) {
    return streams_plan(planner, vertex_stream(*planner, kind, 1, semantic), {&NONE, 1});
}

// Sets that are left out are zero.
u32 uvs_plan(Planner* planner, Slice<const GltfAttribute> attributes, u32 set_count) {
    const Slice<const GltfAttribute> sets = attribute_sets(attributes, GltfSemantic::Texcoord, GltfSemantic::Texcoord);
    if (sets.count == 0 || sets[0].set >= set_count) return NONE;
    Scratch scratch;
    u32* accessors = arena_push_uninit<u32>(scratch, set_count);
    if (!accessors) return plan_fail_memory(planner);
    memset(accessors, 0xff, set_count * sizeof(u32));
    for (const GltfAttribute& set : sets)
        if (set.set < set_count) accessors[set.set] = set.accessor;
    return streams_plan(planner, vertex_stream(*planner, StreamKind::Floats, 2, GltfSemantic::Texcoord),
                        {accessors, set_count});
}

Slice<const GltfAttribute> influence_sets(Slice<const GltfAttribute> attributes) {
    return attribute_sets(attributes, GltfSemantic::Joints, GltfSemantic::Weights);
}

// A skin moves a whole mesh, so a primitive that lacks what the others have is taken to have weights of zero.
u32 influences_plan(Planner* planner, Slice<const GltfAttribute> attributes) {
    if (!planner->mesh_has_influences) return NONE;
    const Slice<const GltfAttribute> sets = influence_sets(attributes);
    if (sets.count == 0) {
        cook_warn(planner->cook,
                  "/meshes/%u/primitives/%u/attributes: there is no JOINTS_0, as the mesh's other primitives have, so "
                  "it follows a skin's first joint",
                  planner->place.mesh, planner->place.primitive);
        return generated_plan(planner, StreamKind::Influences, GltfSemantic::Weights);
    }
    Stream stream = vertex_stream(*planner, StreamKind::Influences, u32(2 * sets.count), GltfSemantic::Weights);
    stream.attributes = sets;
    for (const GltfAttribute& set : sets) key_add(planner, set.accessor);
    return streams_plan(planner, stream, {&NONE, 1});
}

u32 indices_plan(Planner* planner, const GltfPrimitive& source) {
    Cook* cook = planner->cook;
    const u32 source_count = source.indices == NONE ? source.vertex_count : cook->gltf->accessors[source.indices].count;
    const u64 count = list_length(source.mode, source_count);
    if (count < source_count && (count == 0 || source.mode == GltfMode::Lines || source.mode == GltfMode::Triangles))
        cook_warn(cook, "/meshes/%u/primitives/%u: %u vertices are no whole number of %s, and the rest are left out",
                  planner->place.mesh, planner->place.primitive, source_count,
                  source.mode >= GltfMode::Triangles ? "triangles" : "lines");
    Geometry& geometry = planner->geometry;
    const usize fresh = geometry.streams.count;
    key_add(planner, u32(source.mode));
    const Stream stream = {.kind = StreamKind::Indices,
                           .width = 1,
                           .count = u32(min<u64>(count, NONE)),
                           .mode = source.mode,
                           .source_count = source_count,
                           .place = planner->place};
    const u32 number = streams_plan(planner, stream, {&source.indices, 1});
    if (number == fresh && planner->tangent_set != NONE &&
        !array_push(&geometry.tangent_sets[planner->tangent_set].index_streams, number))
        return plan_fail_memory(planner);
    return number;
}

// The UV set that a material's tangents follow, or NONE when it needs none.
u32 tangent_uv_set(const Material& material) {
    constexpr u32 SLOTS[] = {SLOT_NORMAL, SLOT_CLEARCOAT_NORMAL, SLOT_ANISOTROPY};
    for (const u32 slot : SLOTS)
        if (material.slots >> slot & 1) return material.mappings[slot].set;
    return material.features & FEATURE_ANISOTROPY ? 0 : NONE;
}

// Supplied tangents count only beside supplied normals.
u32 tangent_set_plan(Planner* planner, const GltfPrimitive& source, const Primitive& primitive) {
    const u32 normals = gltf_attribute(source.attributes, GltfSemantic::Normal);
    if (primitive.topology != Topology::Triangles ||
        (normals != NONE && gltf_attribute(source.attributes, GltfSemantic::Tangent) != NONE))
        return NONE;
    const Slice<Material> materials = planner->cook->materials;
    u32 uv_set = tangent_uv_set(materials[primitive.material]);
    for (const GltfVariantMapping& mapping : source.mappings)
        if (uv_set == NONE) uv_set = tangent_uv_set(materials[mapping.material]);
    const u32 uvs = uv_set == NONE ? NONE : gltf_attribute(source.attributes, GltfSemantic::Texcoord, uv_set);
    if (uvs == NONE) return NONE;

    const TangentSet set = {gltf_attribute(source.attributes, GltfSemantic::Position), normals, uvs,
                            source.vertex_count};
    const u32 key[] = {set.positions, set.normals, set.uvs, set.vertex_count}; // shorter than any stream's
    for (const u32 word : key) key_add(planner, word);
    Array<TangentSet>& sets = planner->geometry.tangent_sets;
    const u32 number = key_find(planner, sets.count);
    return number == sets.count && !array_push(&sets, set) ? plan_fail_memory(planner) : number;
}

void target_plan(Planner* planner, Slice<const GltfAttribute> attributes, const PrimitiveStreams& base, u32 uv_sets) {
    auto displacements = [&](bool wanted, GltfSemantic semantic, u32 width) {
        return wanted ? attribute_plan(planner, attributes, semantic, StreamKind::Floats, width) : NONE;
    };
    const bool generated = planner->tangent_set != NONE;
    const bool flat = generated && planner->geometry.tangent_sets[planner->tangent_set].normals == NONE;
    MorphTarget& target = *table_next(&planner->targets);
    target.positions = attribute_plan(planner, attributes, GltfSemantic::Position, StreamKind::Positions, 3);
    target.normals = displacements(base.normals != NONE && !flat, GltfSemantic::Normal, 3);
    target.tangents = displacements(base.tangents != NONE && !generated, GltfSemantic::Tangent, 3);
    target.colors = displacements(base.colors != NONE, GltfSemantic::Color, 4);
    target.uvs = uvs_plan(planner, attributes, uv_sets);
    if (!flat || target.positions == NONE) return;
    Stream changes = vertex_stream(*planner, StreamKind::FlatNormalChanges, 3, GltfSemantic::Normal);
    changes.base = base.positions;
    changes.displacements = target.positions;
    key_add(planner, target.positions);
    target.normals = streams_plan(planner, changes, {&NONE, 1});
}

// Draco may decode another number of vertices than the attributes that it left alone have.
bool counts_check(Planner* planner, const GltfPrimitive& source) {
    const Gltf& gltf = *planner->cook->gltf;
    for (usize list = 0; source.draco && list <= source.targets.count; list++)
        for (const GltfAttribute& attribute : list == 0 ? source.attributes : source.targets[list - 1])
            if (gltf.accessors[attribute.accessor].count < source.vertex_count)
                return fail(
                    planner->cook->error, ErrorCode::Format,
                    "/meshes/%u/primitives/%u: /accessors/%u has fewer elements than the %u compressed vertices",
                    planner->place.mesh, planner->place.primitive, attribute.accessor, source.vertex_count);
    return true;
}

// Gaps in the numbering are stored as zeros, so a number far beyond the others is not taken at its word.
u32 uv_sets_count(Planner* planner, const GltfPrimitive& source) {
    constexpr u32 WIDEST_GAP = 16;
    u32 count = 0;
    const Slice<const GltfAttribute> sets =
        attribute_sets(source.attributes, GltfSemantic::Texcoord, GltfSemantic::Texcoord);
    for (const GltfAttribute& set : sets) {
        if (set.set < sets.count + WIDEST_GAP)
            count = set.set + 1u;
        else
            cook_warn(
                planner->cook,
                "/meshes/%u/primitives/%u/attributes/TEXCOORD_%u: the sets before it are missing, and it is left out",
                planner->place.mesh, planner->place.primitive, set.set);
    }
    return count;
}

void uv_sets_check(Planner* planner, const GltfPrimitive& source, const Material& material) {
    for (u32 slots = material.slots; slots; slots &= slots - 1) {
        const u32 set = material.mappings[lowest_bit(slots)].set;
        if (gltf_attribute(source.attributes, GltfSemantic::Texcoord, set) != NONE) continue;
        return cook_warn(planner->cook,
                         "/meshes/%u/primitives/%u/attributes: the material needs TEXCOORD_%u, which is missing",
                         planner->place.mesh, planner->place.primitive, set);
    }
}

void primitive_describe(Planner* planner, const GltfPrimitive& source, Primitive* primitive) {
    primitive->topology = source.mode == GltfMode::Points     ? Topology::Points
                          : source.mode < GltfMode::Triangles ? Topology::Lines
                                                              : Topology::Triangles;
    primitive->material = source.material == NONE ? u32(planner->cook->materials.count - 1) : source.material;
    primitive->uv_sets = uv_sets_count(planner, source);
    primitive->targets = {u32(planner->targets.count), u32(source.targets.count)};
    primitive->variants.first = u32(planner->variants.count);
    for (const GltfVariantMapping& mapping : source.mappings)
        for (const u32 variant : mapping.variants) *table_next(&planner->variants) = {variant, mapping.material};
    primitive->variants.count = u32(planner->variants.count) - primitive->variants.first;
    uv_sets_check(planner, source, planner->cook->materials[primitive->material]);
}

bool primitive_plan(Planner* planner, const GltfPrimitive& source) {
    const Slice<const GltfAttribute> attributes = source.attributes;
    if (gltf_attribute(attributes, GltfSemantic::Position) == NONE || source.vertex_count == 0) {
        cook_warn(planner->cook,
                  "/meshes/%u/primitives/%u/attributes: there is no POSITION, so the primitive is left out",
                  planner->place.mesh, planner->place.primitive);
        return true;
    }
    if (!counts_check(planner, source)) return false;
    Primitive* primitive = table_next(&planner->primitives);
    primitive_describe(planner, source, primitive);
    planner->vertex_count = source.vertex_count;
    planner->tangent_set = tangent_set_plan(planner, source, *primitive);
    if (planner->failed) return false;

    PrimitiveStreams& streams = *table_next(&planner->geometry.primitives);
    streams.place = planner->place;
    streams.indices = indices_plan(planner, source);
    streams.positions = attribute_plan(planner, attributes, GltfSemantic::Position, StreamKind::Positions, 3);
    if (planner->tangent_set != NONE) {
        streams.normals = generated_plan(planner, StreamKind::Normals, GltfSemantic::Normal);
        streams.tangents = generated_plan(planner, StreamKind::Tangents, GltfSemantic::Tangent);
    } else {
        streams.normals = attribute_plan(planner, attributes, GltfSemantic::Normal, StreamKind::Normals, 1);
        streams.tangents = streams.normals == NONE
                               ? NONE
                               : attribute_plan(planner, attributes, GltfSemantic::Tangent, StreamKind::Tangents, 1);
    }
    streams.colors = attribute_plan(planner, attributes, GltfSemantic::Color, StreamKind::Colors, 2);
    streams.uvs = uvs_plan(planner, attributes, primitive->uv_sets);
    streams.influences = influences_plan(planner, attributes);
    for (u32 i = 0; i < source.targets.count && !planner->failed; i++) {
        planner->place.target = i;
        target_plan(planner, source.targets[i], streams, primitive->uv_sets);
    }
    return !planner->failed;
}

// Each table gets room for all that the document has, and starts empty.
bool tables_add(Planner* planner) {
    Cook* cook = planner->cook;
    u64 primitives = 0, targets = 0, variants = 0;
    for (const GltfMesh& mesh : cook->gltf->meshes) {
        primitives += mesh.primitives.count;
        for (const GltfPrimitive& primitive : mesh.primitives) {
            targets += primitive.targets.count;
            for (const GltfVariantMapping& mapping : primitive.mappings) variants += mapping.variants.count;
        }
    }
    planner->geometry.primitives.data = arena_push<PrimitiveStreams>(&cook->arena, primitives);
    if (!planner->geometry.primitives.data) return fail_memory(cook->error);
    planner->meshes = cook_table(cook, &cook->model.meshes, cook->gltf->meshes.count);
    planner->primitives.data = cook_table<Primitive>(cook, primitives).data;
    planner->targets.data = cook_table<MorphTarget>(cook, targets).data;
    planner->variants.data = cook_table<VariantMaterial>(cook, variants).data;
    return planner->meshes.data && planner->primitives.data && planner->targets.data && planner->variants.data;
}

bool meshes_plan(Planner* planner) {
    Cook* cook = planner->cook;
    for (u32 i = 0; i < planner->meshes.count; i++) {
        const GltfMesh& source = cook->gltf->meshes[i];
        const u32 first = u32(planner->primitives.count);
        planner->mesh_has_influences = false;
        for (const GltfPrimitive& primitive : source.primitives)
            planner->mesh_has_influences |= influence_sets(primitive.attributes).count > 0;
        for (u32 p = 0; p < source.primitives.count; p++) {
            planner->place = {i, p, NONE};
            if (!primitive_plan(planner, source.primitives[p])) return false;
        }
        Mesh& mesh = planner->meshes[i];
        mesh.name = cook_text(cook, source.name);
        mesh.primitives = {first, u32(planner->primitives.count) - first};
        mesh.target_count = source.target_count;
    }
    cook->model.primitives = planner->primitives;
    cook->model.morph_targets = planner->targets;
    cook->model.variant_materials = planner->variants;
    return true;
}

bool target_names_copy(Cook* cook, Slice<Mesh> meshes) {
    u64 count = 0;
    for (const GltfMesh& source : cook->gltf->meshes) count += source.target_names.count;
    if (!cook_count_fits(cook, count, "morph targets")) return false;
    const Slice<Text> names = cook_table(cook, &cook->model.target_names, count);
    for (u32 i = 0, next = 0; next < names.count; i++) {
        const Slice<const Str> source = cook->gltf->meshes[i].target_names;
        meshes[i].target_names = {next, u32(source.count)};
        for (const Str name : source) names[next++] = cook_text(cook, name);
    }
    return names.data != nullptr;
}

// Turns stream numbers into offsets.
bool tables_finish(Planner* planner) {
    const Geometry& geometry = planner->geometry;
    auto offset = [&](u32 stream) { return stream == NONE ? NONE : geometry.streams[stream].offset; };
    for (usize i = 0; i < planner->primitives.count; i++) {
        Primitive& primitive = planner->primitives[i];
        const PrimitiveStreams& streams = geometry.primitives[i];
        const Stream& indices = geometry.streams[streams.indices];
        primitive.vertex_count = u32(stream_length(geometry, geometry.streams[streams.positions]));
        primitive.index_count = indices.count;
        if (!indices_check(indices, streams.place, indices.findings.highest, primitive.vertex_count,
                           planner->cook->error))
            return false;
        primitive.indices = indices.offset;
        primitive.positions = offset(streams.positions);
        primitive.normals = offset(streams.normals);
        primitive.tangents = offset(streams.tangents);
        primitive.colors = offset(streams.colors);
        primitive.uvs = offset(streams.uvs);
        primitive.influences = offset(streams.influences);
        primitive.bounds = geometry.streams[streams.positions].findings.bounds;
        if (streams.influences == NONE) continue;
        primitive.influence_count = geometry.streams[streams.influences].width;
        primitive.joint_limit = geometry.streams[streams.influences].findings.highest + 1;
    }
    for (MorphTarget& t : planner->targets)
        t = {offset(t.positions), offset(t.normals),
             offset(t.tangents),  offset(t.colors),
             offset(t.uvs),       t.positions == NONE ? Aabb{} : geometry.streams[t.positions].findings.bounds};
    return true;
}

} // namespace

bool cook_meshes(Cook* cook) {
    Planner planner = {.cook = cook};
    Geometry& geometry = planner.geometry;
    defer {
        for (TangentSet& set : geometry.tangent_sets) tangent_set_free(&set);
        array_free(&geometry.tangent_sets);
        array_free(&geometry.streams);
        array_free(&geometry.surfaces);
        array_free(&planner.key);
        map_free(&planner.known);
    };
    if (!tables_add(&planner) || !meshes_plan(&planner) || !target_names_copy(cook, planner.meshes)) return false;
    cook_images_start(cook);
    cook_begin_step(cook, geometry.tangent_sets.count ? 0.4 : 0);
    if (!tangent_sets_generate(cook, &geometry) || !streams_place(cook, &geometry) ||
        !clusters_place(cook, &geometry, planner.primitives))
        return false;
    cook_begin_step(cook, 0.5);
    if (!streams_fill(cook, &geometry) || !tables_finish(&planner) || !streams_mend(cook, geometry) ||
        !pivots_choose(cook, geometry, planner.meshes, planner.primitives))
        return false;
    cook_begin_step(cook, 0.3);
    if (!clusters_order(cook, geometry)) return false;
    cook_begin_step(cook, 0.7);
    return clusters_fill(cook, geometry);
}

} // namespace vt
