// The checks and the two index modes of KHR_meshopt_compression, appendix A. Its streams include the EXT extension's.
#include "formats/meshopt.h"

#include "formats/meshopt_attributes.h"

namespace vt {
namespace {

constexpr usize TRIANGLE_TAIL_SIZE = 16;
constexpr usize INDEX_TAIL_SIZE = 4;
constexpr u32 FIFO_SIZE = 16;

struct Edge {
    u32 a, b;
};

template <typename T>
struct Fifo {
    T items[FIFO_SIZE];
    u32 pushed;
};

struct TriangleState {
    const u8* data;
    u32 next; // the first vertex not yet used
    u32 last; // the last one that was spelt out
    Fifo<Edge> edges;
    Fifo<u32> vertices;
};

struct Triangle {
    u32 a, b, c;
};

} // namespace

template <typename T>
VT_INLINE static void fifo_push(Fifo<T>* fifo, T item, bool keep = true) {
    // The slot holds the oldest item, which no code can name.
    fifo->items[fifo->pushed % FIFO_SIZE] = item;
    fifo->pushed += keep;
}

template <typename T>
VT_INLINE static T fifo_recent(const Fifo<T>& fifo, u32 age) {
    return fifo.items[(fifo.pushed - 1 - age) % FIFO_SIZE];
}

// Reads at most five bytes.
VT_INLINE static u32 read_varint(const u8** data) {
    u32 value = 0;
    for (u32 shift = 0; shift < 35; shift += 7) {
        const u32 byte = *(*data)++;
        value |= (byte & 127) << shift;
        if (byte < 128) break;
    }
    return value;
}

static u32 unzigzag(u32 value) { return value >> 1 ^ -(value & 1); }

VT_INLINE static u32 read_vertex(TriangleState* state) { return state->last += unzigzag(read_varint(&state->data)); }

// Version 0, which the specification leaves out but encoders can still write, has no codes for `last` ± 1.
VT_INLINE static Triangle triangle_on_edge(TriangleState* state, u32 code, u32 version) {
    const Edge edge = fifo_recent(state->edges, code >> 4);
    const u32 third = code & 15;
    u32 c;
    if (third < (version == 0 ? 15u : 13u)) {
        const u32 recent = fifo_recent(state->vertices, third);
        c = third == 0 ? state->next : recent;
        state->next += third == 0;
        fifo_push(&state->vertices, c, third == 0);
    } else {
        c = third == 15 ? read_vertex(state) : state->last += third == 13 ? ~0u : 1u;
        fifo_push(&state->vertices, c);
    }
    return {edge.a, edge.b, c};
}

VT_INLINE static Triangle triangle_apart(TriangleState* state, u32 code, const u8* table) {
    const u32 sources = code < 0xfe ? table[code & 15] : *state->data++;
    if (code >= 0xfe && sources == 0) state->next = 0;
    const auto vertex = [&](u32 source) {
        return source == 0    ? state->next++
               : source == 15 ? read_vertex(state)
                              : fifo_recent(state->vertices, source - 1);
    };
    const u32 second = sources >> 4, third = sources & 15;
    const Triangle triangle = {vertex(code == 0xff ? 15 : 0), vertex(second), vertex(third)};
    fifo_push(&state->vertices, triangle.a);
    fifo_push(&state->vertices, triangle.b, second == 0 || second == 15);
    fifo_push(&state->vertices, triangle.c, third == 0 || third == 15);
    fifo_push(&state->edges, {triangle.b, triangle.a});
    return triangle;
}

// No triangle reads more than the tail is long, so one check for each is enough.
template <typename Index>
static bool decode_triangles(Bytes source, usize count, u8* out) {
    const u8 *codes = source.data + 1, *tail = source.end() - TRIANGLE_TAIL_SIZE;
    const u32 version = source[0] & 15;
    TriangleState state = {codes + count / 3};
    // Whatever comes from a slot that was never written is then out of range.
    memset(state.edges.items, 0xff, sizeof(state.edges.items));
    memset(state.vertices.items, 0xff, sizeof(state.vertices.items));
    for (const u8 code : Bytes{codes, count / 3}) {
        if (state.data > tail) return false;
        const Triangle triangle =
            code < 0xf0 ? triangle_on_edge(&state, code, version) : triangle_apart(&state, code, tail);
        fifo_push(&state.edges, {triangle.c, triangle.b});
        fifo_push(&state.edges, {triangle.a, triangle.c});
        store_unaligned(out, Index(triangle.a));
        store_unaligned(out + sizeof(Index), Index(triangle.b));
        store_unaligned(out + 2 * sizeof(Index), Index(triangle.c));
        out += 3 * sizeof(Index);
    }
    return state.data == tail;
}

template <typename Index>
static bool decode_indices(Bytes source, usize count, u8* out) {
    const u8 *data = source.data + 1, *tail = source.end() - INDEX_TAIL_SIZE;
    u32 baselines[2] = {};
    for (usize i = 0; i < count; i++) {
        if (data >= tail) return false;
        const u32 code = read_varint(&data);
        store_unaligned(out + i * sizeof(Index), Index(baselines[code & 1] += unzigzag(code >> 1)));
    }
    return data == tail;
}

static const char* layout_fault(const MeshoptView& view) {
    if (view.mode != MeshoptMode::Attributes) {
        if (view.stride != 2 && view.stride != 4) return "indices need a byteStride of 2 or 4";
        if (view.filter != MeshoptFilter::None) return "indices cannot have a filter";
        return view.mode == MeshoptMode::Triangles && view.count % 3 ? "triangles need a count that 3 divides"
                                                                     : nullptr;
    }
    if (view.stride == 0 || view.stride % 4 || view.stride > MESHOPT_MAX_STRIDE)
        return "attributes need a byteStride of 4 to 256 that 4 divides";
    if (view.filter == MeshoptFilter::Octahedral && view.stride > 8) return "OCTAHEDRAL needs a byteStride of 4 or 8";
    if (view.filter == MeshoptFilter::Color && view.stride > 8) return "COLOR needs a byteStride of 4 or 8";
    return view.filter == MeshoptFilter::Quaternion && view.stride != 8 ? "QUATERNION needs a byteStride of 8"
                                                                        : nullptr;
}

// Whether the source is as long as the most compressible data would need.
static bool could_hold(const MeshoptView& view) {
    const usize size = view.source.count;
    if (view.mode == MeshoptMode::Triangles) return range_fits(1 + TRIANGLE_TAIL_SIZE, view.count / 3, size);
    if (view.mode == MeshoptMode::Indices) return range_fits(1 + INDEX_TAIL_SIZE, view.count, size);
    return range_fits(1 + view.stride, div_ceil(view.count, meshopt_block_size(view.stride)) * (view.stride / 4), size);
}

bool meshopt_check(const MeshoptView& view, Error* error) {
    if (const char* fault = layout_fault(view))
        return fail(error, ErrorCode::Format, "meshopt: %s, but byteStride is %zu and count %zu", fault, view.stride,
                    view.count);
    if (!could_hold(view))
        return fail(error, ErrorCode::Format, "meshopt: %zu bytes cannot hold %zu elements", view.source.count,
                    view.count);
    const u32 header = view.source[0];
    const u32 expected = view.mode == MeshoptMode::Attributes  ? 0xa0
                         : view.mode == MeshoptMode::Triangles ? 0xe0
                                                               : 0xd0;
    if ((header & 0xf0) != expected)
        return fail(error, ErrorCode::Format, "meshopt: the data starts with 0x%02x, which does not go with its mode",
                    header);
    if ((header & 15) > 1)
        return fail(error, ErrorCode::Unsupported, "meshopt: version %u of the bitstream is unknown", header & 15);
    return true;
}

bool meshopt_decode(const MeshoptView& view, Slice<u8> destination, Error* error) {
    if (!meshopt_check(view, error)) return false;
    if (view.count > destination.count / view.stride)
        return fail(error, ErrorCode::Format, "meshopt: %zu elements of %zu bytes do not fit in a view of %zu",
                    view.count, view.stride, destination.count);
    if (view.mode == MeshoptMode::Attributes) return meshopt_decode_attributes(view, destination.data, error);
    const bool wide = view.stride == 4;
    const auto decode = view.mode == MeshoptMode::Triangles ? (wide ? decode_triangles<u32> : decode_triangles<u16>)
                                                            : (wide ? decode_indices<u32> : decode_indices<u16>);
    return decode(view.source, view.count, destination.data) ||
           fail(error, ErrorCode::Format, "meshopt: the length of the data does not match its %zu indices", view.count);
}

} // namespace vt
