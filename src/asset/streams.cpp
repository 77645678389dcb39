#include "asset/streams.h"

#include "asset/model_check.h"
#include "asset/packing.h"
#include "formats/gltf_accessor.h"

#include <stdio.h>

namespace vt {
namespace {

// Small enough that a piece is still in the processor's cache when it is checked and packed.
constexpr u32 WORDS_PER_PIECE = 48 * 1024;
constexpr f32 SHORTEST_DIRECTION = 1e-30f;
constexpr f32 LONGEST_DIRECTION = 1e30f;
constexpr f32 WEIGHT_SUM_TOLERANCE = 0.02f; // more than weights of eight bits lose

struct Piece {
    u32 stream;
    u32 first;
    u32 count;
    Findings findings;
};

bool is_list(GltfMode mode) {
    return mode == GltfMode::Points || mode == GltfMode::Lines || mode == GltfMode::Triangles;
}

bool source_indices_read(const Gltf& gltf, u32 accessor, u32 first, u32 count, u32* out, Error* error) {
    if (accessor != NONE) return gltf_read_u32(gltf, accessor, first, count, out, error);
    for (u32 i = 0; i < count; i++) out[i] = first + i;
    return true;
}

void list_from(GltfMode mode, Slice<const u32> in, Slice<u32> out) {
    if (mode == GltfMode::LineStrip || mode == GltfMode::LineLoop) {
        for (usize i = 0; i < out.count; i++) out[i] = in[(i + 1) / 2 % in.count];
        return;
    }
    const bool fan = mode == GltfMode::TriangleFan;
    for (usize i = 0; i < out.count / 3; i++) {
        out[3 * i] = fan ? in[i + 1] : in[i];
        out[3 * i + 1] = fan ? in[i + 2] : in[i + 1 + i % 2];
        out[3 * i + 2] = fan ? in[0] : in[i + 2 - i % 2];
    }
}

Aabb bounds_of(Slice<const Vec3> points) {
    if (points.count == 0) return AABB_EMPTY;
    f32x4 low = to_f32x4(to_vec4(points[points.count - 1], 0)), high = low;
    for (usize i = 0; i + 1 < points.count; i++) { // each load takes in a float of the next point
        low = f32x4_min(low, f32x4_load(&points[i]));
        high = f32x4_max(high, f32x4_load(&points[i]));
    }
    return {to_vec3(to_vec4(low)), to_vec3(to_vec4(high))};
}

// Spreads three floats each to four, in place.
void widen_to_four(f32* floats, usize count, f32 fourth) {
    for (usize i = count; i-- > 0;)
        store_unaligned(floats + 4 * i, to_vec4(load_unaligned<Vec3>(floats + 3 * i), fourth));
}

// pack_normal for four at once. Reads one float beyond them, and gives false if one has no direction.
VT_INLINE bool four_normals_pack(const f32* in, u32* out) {
    f32x4 x = f32x4_load(in), y = f32x4_load(in + 3), z = f32x4_load(in + 6), unused = f32x4_load(in + 9);
    f32x4_transpose(&x, &y, &z, &unused);
    const f32x4 size = f32x4_abs(x) + f32x4_abs(y) + f32x4_abs(z), one = f32x4_splat(1), sign = f32x4_splat(-0.0f);
    if (f32x4_mask(f32x4_less(f32x4_splat(SHORTEST_DIRECTION), size) &
                   f32x4_less(size, f32x4_splat(LONGEST_DIRECTION))) != 0xf)
        return false;
    const f32x4 scale = one / size, below = f32x4_less(z, f32x4_zero());
    auto snorm = [&](f32x4 own, f32x4 other) {
        const f32x4 v = f32x4_select(below, f32x4_abs(one - f32x4_abs(other * scale)) | (own & sign), own * scale);
        return f32x4_truncate_to_i32x4(v * 32767.0f + (f32x4_splat(0.5f) | (v & sign)));
    };
    i32x4_store(out, (snorm(x, y) & i32x4_splat(0xffff)) | i32x4_shift_left<16>(snorm(y, x)));
    return true;
}

void directions_pack(const f32* in, u32 components, Slice<u32> out, Findings* findings) {
    usize i = 0;
    for (; components == 3 && i + 4 < out.count && four_normals_pack(in, &out[i]); i += 4) in += 12;
    for (; i < out.count; i++, in += components) {
        const Vec3 direction = load_unaligned<Vec3>(in);
        const f32 size = fabsf(direction.x) + fabsf(direction.y) + fabsf(direction.z);
        if (VT_LIKELY(size > SHORTEST_DIRECTION && size < LONGEST_DIRECTION)) {
            out[i] = components == 3 ? pack_normal(direction) : pack_tangent(direction, in[3]);
        } else {
            out[i] = NO_DIRECTION;
            findings->mended++;
        }
    }
}

void colors_pack(const GltfAccessor& accessor, f32* in, Slice<u32> out, Findings* findings) {
    const usize count = out.count / 2;
    if (accessor.type == GltfType::Vec3) widen_to_four(in, count, 1);
    findings->mended = floats_mend({in, 4 * count});
    for (usize i = 0; i < 2 * count; i++) {
        auto unorm = [](f32 value) { return u32(lrintf(saturate(value) * 65535)); };
        out[i] = unorm(in[2 * i]) | unorm(in[2 * i + 1]) << 16;
    }
}

struct Influence {
    f32 weight;
    u32 joint;
};

// Rounds the running sum, so that the errors cannot add up and the total is exact.
void influences_pack(Slice<Influence> influences, u32* out, Findings* findings) {
    f64 sum = 0;
    bool sound = true;
    for (Influence& influence : influences) {
        if (!(influence.weight >= 0 && influence.weight <= FLT_MAX)) {
            influence.weight = 0;
            sound = false;
        }
        sum += influence.weight;
    }
    findings->mended += !sound || fabs(sum - 1) > WEIGHT_SUM_TOLERANCE;
    if (sum == 0) sum = influences[0].weight = 1;
    f64 running = 0;
    u32 given = 0;
    for (usize i = 0; i < influences.count; i++) {
        running += influences[i].weight;
        const u32 weight = u32(lrint(running / sum * 65535)) - given;
        given += weight;
        out[i] = weight ? weight << 16 | (influences[i].joint & 0xffff) : 0;
        if (weight) findings->highest = max(findings->highest, influences[i].joint);
    }
    sort(out, influences.count, [](u32 a, u32 b) { return a > b; });
}

bool influences_fill(const Gltf& gltf, const Stream& stream, Piece* piece, u32* out, Error* error) {
    if (stream.attributes.count == 0) {
        for (usize vertex = 0; vertex < piece->count; vertex++) out[vertex] = 0xffffu << 16; // all on joint 0
        return true;
    }
    Scratch scratch;
    const usize sets = stream.width / 4, per_set = 4 * usize(piece->count);
    u32* joints = arena_push_uninit<u32>(scratch, sets * per_set);
    f32* weights = arena_push_uninit<f32>(scratch, sets * per_set);
    const Slice<Influence> influences = arena_push_slice<Influence>(scratch, stream.width);
    if (!joints || !weights || !influences.data) return fail_memory(error);
    for (usize set = 0; set < sets; set++) {
        const u32 accessor = stream.attributes[sets + set].accessor;
        if (!gltf_read_u32(gltf, stream.attributes[set].accessor, piece->first, piece->count, joints + set * per_set,
                           error) ||
            !gltf_read_f32(gltf, accessor, piece->first, piece->count, weights + set * per_set, error))
            return false;
    }
    for (usize vertex = 0; vertex < piece->count; vertex++) {
        for (usize i = 0; i < stream.width; i++) {
            const usize at = i / 4 * per_set + 4 * vertex + i % 4;
            influences[i] = {weights[at], joints[at]};
        }
        influences_pack(influences, out + vertex * stream.width, &piece->findings);
    }
    return piece->findings.highest <= 0xffff ||
           fail(error, ErrorCode::Format, "%s: joint %u is beyond the 65,536 that a skin can have",
                stream_path(stream).text, piece->findings.highest);
}

bool floats_fill(const Gltf& gltf, const Stream& stream, Piece* piece, f32* out, Error* error) {
    if (!gltf_read_f32(gltf, stream.accessor, piece->first, piece->count, out, error)) return false;
    if (stream.width > gltf_component_count(gltf.accessors[stream.accessor].type)) widen_to_four(out, piece->count, 0);
    piece->findings.mended = floats_mend({out, usize(piece->count) * stream.width});
    if (stream.kind == StreamKind::Positions)
        piece->findings.bounds = bounds_of({reinterpret_cast<Vec3*>(out), piece->count});
    return true;
}

bool packed_fill(const Gltf& gltf, const Stream& stream, Piece* piece, Slice<u32> out, Error* error) {
    Scratch scratch;
    f32* floats = arena_push_uninit<f32>(scratch, 4 * usize(piece->count));
    if (!floats) return fail_memory(error);
    if (!gltf_read_f32(gltf, stream.accessor, piece->first, piece->count, floats, error)) return false;
    if (stream.kind == StreamKind::Colors)
        colors_pack(gltf.accessors[stream.accessor], floats, out, &piece->findings);
    else
        directions_pack(floats, stream.kind == StreamKind::Normals ? 3 : 4, out, &piece->findings);
    return true;
}

bool piece_fill(const Gltf& gltf, const Geometry& geometry, Piece* piece, Error* error) {
    const Stream& stream = geometry.streams[piece->stream];
    const Slice<u32> out =
        geometry.words.sub(stream.offset + usize(piece->first) * stream.width, usize(piece->count) * stream.width);
    if (stream.generated) {
        memcpy(out.data, stream.generated + piece->first, out.count * sizeof(u32));
        return true;
    }
    switch (stream.kind) {
    case StreamKind::Indices:
        if (!(is_list(stream.mode)
                  ? source_indices_read(gltf, stream.accessor, piece->first, piece->count, out.data, error)
                  : indices_read(gltf, stream, out.data, error)))
            return false;
        piece->findings.highest = words_highest(out);
        return true;
    case StreamKind::Positions:
    case StreamKind::Floats:
        return stream.accessor == NONE || floats_fill(gltf, stream, piece, reinterpret_cast<f32*>(out.data), error);
    case StreamKind::Influences: return influences_fill(gltf, stream, piece, out.data, error);
    case StreamKind::FlatNormalChanges: return true;
    default: return packed_fill(gltf, stream, piece, out, error);
    }
}

void added_vertices_copy(const Geometry& geometry, const Stream& stream) {
    if (stream.tangent_set == NONE || stream.generated || stream.kind == StreamKind::Indices) return;
    u32* words = geometry.words.data + stream.offset;
    u32* next = words + usize(stream.count) * stream.width;
    for (const usize original : geometry.tangent_sets[stream.tangent_set].originals)
        for (usize i = 0; i < stream.width; i++) *next++ = words[original * stream.width + i];
}

// Every corner has a vertex of its own here.
void flat_normal_changes_fill(const Geometry& geometry, u32 number) {
    const Stream& stream = geometry.streams[number];
    if (stream.kind != StreamKind::FlatNormalChanges) return;
    const Slice<const u32> indices = geometry.tangent_sets[stream.tangent_set].indices;
    const Slice<Vec3> base = stream_elements<Vec3>(geometry, stream.base),
                      moves = stream_elements<Vec3>(geometry, stream.displacements);
    const Slice<Vec3> out = stream_elements<Vec3>(geometry, number);
    for (usize i = 0; i < indices.count; i += 3) {
        const u32 a = indices[i], b = indices[i + 1], c = indices[i + 2];
        out[a] = out[b] = out[c] = flat_normal(base[a] + moves[a], base[b] + moves[b], base[c] + moves[c]) -
                                   flat_normal(base[a], base[b], base[c]);
    }
}

// Each read of a sparse accessor goes through all of its indices, so it is not cut finer than that is worth.
u64 piece_length(const Gltf& gltf, const Stream& stream) {
    if (stream.kind == StreamKind::Indices && !is_list(stream.mode)) return stream.count;
    u32 length = div_ceil(WORDS_PER_PIECE, max(stream.width, 3u));
    auto allow_for = [&](u32 accessor) {
        if (accessor != NONE && gltf.accessors[accessor].sparse)
            length = max(length, gltf.accessors[accessor].sparse->count / 4);
    };
    allow_for(stream.accessor);
    for (const GltfAttribute& attribute : stream.attributes) allow_for(attribute.accessor);
    return length;
}

bool pieces_cut(const Gltf& gltf, const Geometry& geometry, Array<Piece>* pieces) {
    for (u32 number = 0; number < geometry.streams.count; number++) {
        const Stream& stream = geometry.streams[number];
        const u64 count = stream.generated ? stream_length(geometry, stream) : stream.count;
        const u64 step = piece_length(gltf, stream);
        for (u64 first = 0; first < count; first += step)
            if (!array_push(pieces, {number, u32(first), u32(min(step, count - first)), {AABB_EMPTY}})) return false;
    }
    return true;
}

} // namespace

PathText stream_path(const Stream& stream) {
    constexpr const char* NAMES[] = {"POSITION", "NORMAL", "TANGENT", "TEXCOORD", "COLOR", "JOINTS", "WEIGHTS"};
    const Place& place = stream.place;
    char list[24] = "attributes", set[16] = "";
    if (place.target != NONE) snprintf(list, sizeof(list), "targets/%u", place.target);
    if (place.semantic >= GltfSemantic::Texcoord) snprintf(set, sizeof(set), "_%u", place.set);
    PathText path;
    snprintf(path.text, sizeof(path.text), "/meshes/%u/primitives/%u/%s/%s%s", place.mesh, place.primitive, list,
             NAMES[u32(place.semantic)], set);
    return path;
}

u64 list_length(GltfMode mode, u32 count) {
    switch (mode) {
    case GltfMode::Points: return count;
    case GltfMode::Lines: return count - count % 2;
    case GltfMode::LineLoop: return count < 2 ? 0 : 2 * u64(count);
    case GltfMode::LineStrip: return count < 2 ? 0 : 2 * u64(count - 1);
    case GltfMode::Triangles: return count - count % 3;
    default: return count < 3 ? 0 : 3 * u64(count - 2);
    }
}

bool indices_read(const Gltf& gltf, const Stream& stream, u32* out, Error* error) {
    if (is_list(stream.mode)) return source_indices_read(gltf, stream.accessor, 0, stream.count, out, error);
    Scratch scratch;
    u32* source = arena_push_uninit<u32>(scratch, stream.source_count);
    if (!source) return fail_memory(error);
    if (!source_indices_read(gltf, stream.accessor, 0, stream.source_count, source, error)) return false;
    list_from(stream.mode, {source, stream.source_count}, {out, stream.count});
    return true;
}

bool indices_check(const Stream& stream, const Place& user, u32 highest, u32 vertex_count, Error* error) {
    return stream.count == 0 || highest < vertex_count ||
           fail(error, ErrorCode::Format,
                "/meshes/%u/primitives/%u/indices: index %u is out of range: there are %u vertices", user.mesh,
                user.primitive, highest, vertex_count);
}

bool streams_place(Cook* cook, Geometry* geometry) {
    for (Stream& stream : geometry->streams) {
        stream.offset = u32(geometry->word_count);
        geometry->word_count += stream_length(*geometry, stream) * stream.width;
        if (!cook_count_fits(cook, geometry->word_count, "words of geometry")) return false;
    }
    return true;
}

bool streams_fill(Cook* cook, Geometry* geometry) {
    geometry->words = cook_table(cook, &cook->model.geometry, geometry->word_count);
    if (!geometry->words.data) return false;

    Array<Piece> pieces = {};
    defer { array_free(&pieces); };
    if (!pieces_cut(*cook->gltf, *geometry, &pieces)) return fail_memory(cook->error);
    if (!cook_each(cook, pieces.count, 4,
                   [&](usize i, Error* error) { return piece_fill(*cook->gltf, *geometry, &pieces[i], error); }))
        return false;
    for (const Piece& piece : pieces) {
        Findings& sum = geometry->streams[piece.stream].findings;
        sum = {aabb_union(sum.bounds, piece.findings.bounds), max(sum.highest, piece.findings.highest),
               sum.mended + piece.findings.mended};
    }
    if (geometry->tangent_sets.count == 0) return true;
    parallel_for(cook->options.pool, Priority::Normal, geometry->streams.count, 1,
                 [&](usize i, usize) { added_vertices_copy(*geometry, geometry->streams[i]); });
    for (u32 i = 0; i < geometry->streams.count; i++) flat_normal_changes_fill(*geometry, i);
    return true;
}

} // namespace vt
