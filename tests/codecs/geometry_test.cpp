#include "codecs/codec_test.h"
#include "formats/draco.h"
#include "formats/meshopt_attributes.h"

#include <algorithm>
#include <array>
#include <bit>

namespace vt {
namespace {

using enum MeshoptMode;
using TriangleList = std::vector<std::array<u32, 3>>;

template <typename T>
Buffer as_bytes(const std::vector<T>& values) {
    const u8* data = reinterpret_cast<const u8*>(values.data());
    return {data, data + values.size() * sizeof(T)};
}

template <typename T>
std::vector<T> as_values(const Buffer& bytes) {
    std::vector<T> values;
    for (usize at = 0; at < bytes.size(); at += sizeof(T)) values.push_back(load_unaligned<T>(&bytes[at]));
    return values;
}

// Encoders may rotate a triangle, but not turn it over.
TriangleList lowest_first(const std::vector<u32>& indices) {
    TriangleList triangles;
    for (usize i = 0; i < indices.size(); i += 3) {
        auto& corners = triangles.emplace_back(std::array{indices[i], indices[i + 1], indices[i + 2]});
        std::rotate(corners.begin(), std::min_element(corners.begin(), corners.end()), corners.end());
    }
    return triangles;
}

std::vector<u32> grid_indices(u32 side) {
    std::vector<u32> indices;
    for (u32 y = 0; y + 1 < side; y++)
        for (u32 x = 0; x + 1 < side; x++)
            for (const u32 offset : {0u, 1u, side, 1u, side + 1, side}) indices.push_back(y * side + x + offset);
    return indices;
}

// ---- meshopt ----

// Empty on failure. Whatever the input, the scalar twin must agree.
Buffer decode(MeshoptMode mode, usize count, usize stride, const Buffer& source, MeshoptFilter filter = {}) {
    const MeshoptView view = {mode, filter, count, stride, view_of(source)};
    Buffer out(count * stride), twin(count * stride);
    const bool ok = meshopt_decode(view, room_of(out), nullptr);
    if (mode == Attributes && meshopt_check(view, nullptr)) {
        EXPECT_EQ(meshopt_decode_attributes_scalar(view, twin.data(), nullptr), ok);
        EXPECT_TRUE(out == twin);
    }
    return ok ? out : Buffer();
}

std::vector<u32> fixture_indices() {
    std::vector<u32> indices = grid_indices(9);
    for (u32 i = 0; i < 60; i++) indices.push_back(i * i * 37 % 1000);
    return indices;
}

// Four channels, for which the encoder chooses all three kinds of delta.
std::vector<u32> fixture_vertices() {
    std::vector<u32> words;
    for (u32 i = 0; i < 300; i++)
        words.insert(words.end(), {i % 7 + i / 16 * 256, (i * 301 + i * 523 * 65536) & 0x3fffffff,
                                   i * i % 251 << 13 | 0x55, i % 50 ? 0 : i});
    return words;
}

TEST(Meshopt, ReadsWhatTheReferenceEncoderWrites) {
    const std::vector<u32> indices = fixture_indices();
    EXPECT_EQ(decode(Attributes, 300, 16, fixture("attributes_v0.meshopt")), as_bytes(fixture_vertices()));
    EXPECT_EQ(decode(Attributes, 300, 16, fixture("attributes_v1.meshopt")), as_bytes(fixture_vertices()));
    EXPECT_EQ(decode(Indices, indices.size(), 4, fixture("indices.meshopt")), as_bytes(indices));
    const auto wide = as_values<u32>(decode(Triangles, indices.size(), 4, fixture("triangles.meshopt")));
    EXPECT_EQ(lowest_first(wide), lowest_first(indices));
    EXPECT_EQ(as_values<u16>(decode(Triangles, indices.size(), 2, fixture("triangles.meshopt"))),
              std::vector<u16>(wide.begin(), wide.end()));
    EXPECT_EQ(as_values<u16>(decode(Indices, indices.size(), 2, fixture("indices.meshopt"))),
              std::vector<u16>(indices.begin(), indices.end()));
}

TEST(Meshopt, FollowsEveryTriangleCode) {
    Buffer stream = {0xe1, 0xf0, 0x00, 0x02, 0x0f, 0x0e, 0x1d, 0xf1, 0xff, 0xfe};
    append(&stream, {0xc8, 0x01, 0xf2, 0x13, 0x04, 0x00}); // +100; the sources of 0xff, -10, +2; a restart
    append(&stream, {0x00, 0x12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
    EXPECT_EQ(as_values<u32>(decode(Triangles, 27, 4, stream)),
              (std::vector<u32>{0,   1,   2,   0,   2, 3,   0,   3,  1,  0,   1, 100, 0, 100,
                                101, 101, 100, 100, 4, 100, 101, 90, 92, 100, 0, 1,   2}));
}

void add_group(Buffer* out, const u8* deltas, u32 bits) {
    const u32 escape = (1u << bits) - 1;
    Buffer packed(2 * bits);
    for (u32 i = 0; i < 16 && bits; i++) {
        packed[i * bits / 8] |= u8(min<u32>(deltas[i], escape) << (bits == 1 ? i % 8 : 8 - bits - i * bits % 8));
        if (bits < 8 && deltas[i] >= escape) packed.push_back(deltas[i]);
    }
    append(out, packed);
}

// Returns the plane's control mode. Every choice is made at random among those that are valid.
u32 add_plane(Buffer* out, Buffer deltas, u32 version, Random* random) {
    const auto zero = [&](usize first, usize count) {
        return std::count(&deltas[first], &deltas[first] + count, 0) == long(count);
    };
    const u32 control = version == 0 ? 0 : zero(0, deltas.size()) ? random->below(4) : "\0\1\3"[random->below(3)];
    if (control == 3) append(out, deltas);
    if (control >= 2) return control;
    const char* widths = version == 0 ? "\0\2\4\10" : control == 0 ? "\0\1\2\4" : "\1\2\4\10";
    const usize groups = (deltas.size() + 15) / 16, header = out->size();
    deltas.resize(16 * groups);
    out->resize(header + (groups + 3) / 4);
    for (usize group = 0; group < groups; group++) {
        const u32 mode = zero(16 * group, 16) || widths[0] ? random->below(4) : 1 + random->below(3);
        (*out)[header + group / 4] |= u8(mode << 2 * (group % 4));
        add_group(out, &deltas[16 * group], widths[mode]);
    }
    return control;
}

u32 channel_delta(u32 value, u32 previous, u32 mode) {
    if (mode >= 2) return std::rotl(value ^ previous, int(mode >> 4));
    u32 deltas = 0;
    for (u32 bits = 8 << mode, shift = 0; shift < 32; shift += bits) {
        const u32 difference = (value >> shift) - (previous >> shift);
        deltas |= ((difference >> (bits - 1) & 1 ? ~(difference << 1) : difference << 1) & ((1u << bits) - 1)) << shift;
    }
    return deltas;
}

Buffer encode_attributes(const Buffer& data, usize stride, u32 version, Random* random) {
    const usize count = data.size() / stride, block = min<usize>(8192 / stride & ~15u, 256);
    Buffer out = {u8(0xa0 + version)}, tail = random->bytes(stride), modes(stride / 4);
    for (u8& mode : modes)
        mode = u8(version == 0 ? 0 : random->below(3) ? random->below(2) : random->below(16) << 4 | 2);
    for (usize first = 0; first < count; first += block) {
        const usize controls = out.size();
        out.resize(controls + version * stride / 4);
        for (usize byte = 0; byte < stride; byte++) {
            Buffer deltas;
            for (usize i = first; i < min(first + block, count); i++) {
                const u8 *element = &data[i * stride], *previous = i ? element - stride : tail.data();
                const usize at = byte / 4 * 4;
                deltas.push_back(u8(channel_delta(load_unaligned<u32>(element + at), load_unaligned<u32>(previous + at),
                                                  modes[at / 4]) >>
                                    8 * (byte % 4)));
            }
            const u32 control = add_plane(&out, deltas, version, random);
            out[controls + byte / 4 * version] |= u8(control << 2 * (byte % 4));
        }
    }
    if (version == 1) append(&tail, modes);
    out.resize(out.size() + max<usize>(tail.size(), version ? 24 : 32) - tail.size());
    append(&out, tail);
    return out;
}

TEST(Meshopt, ReadsEveryEncodingOfAttributes) {
    Random random = {1};
    for (const usize stride : {4, 8, 12, 36, 64, 256}) {
        for (const usize count : {1, 15, 16, 17, 255, 257, 600}) {
            // Each byte of the element wanders by its own amount, some not at all.
            Buffer data = random.bytes(count * stride), ranges = random.bytes(stride);
            for (usize i = stride; i < data.size(); i++)
                data[i] = u8(data[i - stride] + (data[i] >> ranges[i % stride] % 11));
            for (const u32 version : {0, 1})
                ASSERT_TRUE(decode(Attributes, count, stride, encode_attributes(data, stride, version, &random)) ==
                            data)
                    << count << " elements of " << stride << " bytes, version " << version;
        }
    }
}

template <typename T>
std::vector<T> filtered(MeshoptFilter filter, const std::vector<T>& input) {
    Random random = {2};
    const usize stride = 4 * sizeof(T);
    return as_values<T>(
        decode(Attributes, input.size() / 4, stride, encode_attributes(as_bytes(input), stride, 1, &random), filter));
}

// The specification allows one unit of error.
template <typename T>
void expect_filter(MeshoptFilter filter, const std::vector<T>& input, const std::vector<f64>& expected) {
    const std::vector<T> output = filtered(filter, input);
    ASSERT_EQ(output.size(), expected.size());
    for (usize i = 0; i < output.size(); i++) ASSERT_NEAR(output[i], round(expected[i]), 1) << "component " << i;
}

int signed_below(Random* random, int most) { return int(random->below(2 * most + 1)) - most; }

template <typename T>
void test_octahedral() {
    Random random = {3};
    std::vector<T> input;
    std::vector<f64> expected;
    for (int i = 0; i < 777; i++) {
        const int one = (2 << random.below(8 * sizeof(T) - 1)) - 1, u = signed_below(&random, one),
                  v = signed_below(&random, one);
        const f64 z = one - abs(u) - abs(v);
        const f64 x = z < 0 ? copysign(one - abs(v), u) : u, y = z < 0 ? copysign(one - abs(u), v) : v;
        const f64 scale = std::numeric_limits<T>::max() / std::hypot(x, y, z);
        input.insert(input.end(), {T(u), T(v), T(one), T(-37 * i)});
        expected.insert(expected.end(), {x * scale, y * scale, z * scale, f64(T(-37 * i))});
    }
    expect_filter(MeshoptFilter::Octahedral, input, expected);
}

TEST(MeshoptFilter, Octahedral) {
    test_octahedral<i8>();
    test_octahedral<i16>();
}

TEST(MeshoptFilter, Quaternion) {
    Random random = {4};
    std::vector<i16> input;
    std::vector<f64> expected;
    for (int i = 0; i < 333; i++) {
        const int one = (8 << random.below(13)) - 1, largest = i % 4;
        f64 quaternion[4], rest = 1;
        for (int c = 1; c < 4; c++) {
            input.push_back(i16(signed_below(&random, one * 7 / 10)));
            rest -= pow(quaternion[(largest + c) % 4] = input.back() / (one * sqrt(2)), 2);
        }
        input.push_back(i16(one - 3 + largest));
        quaternion[largest] = sqrt(rest);
        for (const f64 component : quaternion) expected.push_back(component * 32767);
    }
    expect_filter(MeshoptFilter::Quaternion, input, expected);
}

TEST(MeshoptFilter, ExponentialIsExact) {
    std::vector<u32> input, expected;
    for (int exponent = -100; exponent <= 100; exponent++) {
        for (const int mantissa : {0, -(1 << 23), (1 << 23) - 1, 12345 * exponent}) {
            input.push_back(u32(exponent) << 24 | (mantissa & 0xffffff));
            expected.push_back(bit_cast<u32>(ldexpf(f32(mantissa), exponent)));
        }
    }
    EXPECT_EQ(filtered(MeshoptFilter::Exponential, input), expected);
}

template <typename T>
void test_color() {
    Random random = {5};
    std::vector<T> input;
    std::vector<f64> expected;
    while (input.size() < 4 * 555) {
        const int half = 2 << random.below(8 * sizeof(T) - 1), full = 2 * half - 1, alpha = int(random.below(half));
        const int y = int(random.below(full + 1)), co = signed_below(&random, half - 1),
                  cg = signed_below(&random, half - 1);
        const std::initializer_list<int> color = {y + co - cg, y + cg, y - co - cg, 2 * alpha + alpha % 2};
        if (std::min(color) < 0 || std::max(color) > full) continue;
        input.insert(input.end(), {T(y), T(co), T(cg), T(half + alpha)});
        for (const int value : color) expected.push_back(f64(value) / full * std::numeric_limits<T>::max());
    }
    expect_filter(MeshoptFilter::Color, input, expected);
}

TEST(MeshoptFilter, Color) {
    test_color<u8>();
    test_color<u16>();
}

TEST(MeshoptFilter, TakesAnyInput) {
    std::vector<u16> input = as_values<u16>(Random{6}.bytes(800));
    input.resize(500);
    for (const auto filter :
         {MeshoptFilter::Octahedral, MeshoptFilter::Quaternion, MeshoptFilter::Exponential, MeshoptFilter::Color})
        EXPECT_EQ(filtered(filter, input).size(), input.size());
}

TEST(Meshopt, SaysWhatIsWrong) {
    Buffer source = fixture("attributes_v1.meshopt"), room(300 * 16);
    const auto refusal = [&](MeshoptMode mode, usize count, usize stride, MeshoptFilter filter = {}) {
        Error error = {};
        EXPECT_FALSE(meshopt_decode({mode, filter, count, stride, view_of(source)}, room_of(room), &error));
        return error;
    };
    for (const usize stride : {0, 6, 260})
        EXPECT_TRUE(says(refusal(Attributes, 1, stride), ErrorCode::Format, "byteStride of 4 to 256"));
    EXPECT_TRUE(says(refusal(Attributes, 1, 12, MeshoptFilter::Octahedral), ErrorCode::Format, "OCTAHEDRAL"));
    EXPECT_TRUE(says(refusal(Attributes, 1, 4, MeshoptFilter::Quaternion), ErrorCode::Format, "QUATERNION"));
    EXPECT_TRUE(says(refusal(Attributes, 1, 16, MeshoptFilter::Color), ErrorCode::Format, "COLOR"));
    EXPECT_TRUE(says(refusal(Attributes, SIZE_MAX, 16), ErrorCode::Format, "cannot hold"));
    EXPECT_TRUE(says(refusal(Attributes, 301, 16), ErrorCode::Format, "do not fit"));
    EXPECT_TRUE(says(refusal(Attributes, 200, 16), ErrorCode::Format, "does not match"));
    EXPECT_TRUE(says(refusal(Triangles, 4, 2), ErrorCode::Format, "3 divides"));
    EXPECT_TRUE(says(refusal(Triangles, 3, 3), ErrorCode::Format, "2 or 4"));
    EXPECT_TRUE(says(refusal(Triangles, 3, 4, MeshoptFilter::Color), ErrorCode::Format, "filter"));
    EXPECT_TRUE(says(refusal(Triangles, 3, 2), ErrorCode::Format, "starts with 0xa1"));
    source.back() = 0x11;
    EXPECT_TRUE(says(refusal(Attributes, 300, 16), ErrorCode::Format, "channel mode 0x11"));
    source[0] = 0xa2;
    EXPECT_TRUE(says(refusal(Attributes, 300, 16), ErrorCode::Unsupported, "version 2"));
}

TEST(Meshopt, SurvivesCutsAndDamage) {
    const auto sweep = [](const char* name, MeshoptMode mode, usize count, usize stride) {
        for_each_truncation(fixture(name),
                            [&](const Buffer& cut) { EXPECT_TRUE(decode(mode, count, stride, cut).empty()) << name; });
        for_each_damaged_byte(fixture(name), [&](const Buffer& damaged) { decode(mode, count, stride, damaged); });
    };
    sweep("attributes_v0.meshopt", Attributes, 300, 16);
    sweep("attributes_v1.meshopt", Attributes, 300, 16);
    sweep("triangles.meshopt", Triangles, fixture_indices().size(), 4);
    sweep("indices.meshopt", Indices, fixture_indices().size(), 2);
}

// ---- Draco ----
//
// The fixtures hold a grid of 5x5 vertices. Attribute 0 is the position (x, y, xy / 4), attribute 3 the floats
// (x / 4, y / 4), and attribute 7 the normalised bytes (60x, 60y, 255).

#if VT_HAS_DRACO

template <typename T>
std::vector<T> read_attribute(const DracoMesh& mesh, const DracoAttribute& attribute) {
    Buffer bytes(mesh.vertex_count * attribute.components * sizeof(T));
    Error error = {};
    EXPECT_TRUE(draco_read_attribute(mesh, attribute, room_of(bytes), &error)) << error.message;
    return as_values<T>(bytes);
}

// Returns the place of each vertex in the grid.
std::vector<u32> expect_grid_vertices(const DracoMesh& mesh) {
    const auto positions = read_attribute<f32>(mesh, {0, 5126, 3}), colors = read_attribute<f32>(mesh, {7, 5126, 3});
    const auto uvs = read_attribute<u16>(mesh, {3, 5123, 2, true}),
               wide_colors = read_attribute<u16>(mesh, {7, 5123, 4});
    const auto rounded = read_attribute<i8>(mesh, {0, 5120, 2}), clamped = read_attribute<i8>(mesh, {7, 5120, 3});
    std::vector<u32> places;
    for (usize i = 0; i < mesh.vertex_count; i++) {
        const int x = rounded[2 * i], y = rounded[2 * i + 1];
        places.push_back(5 * y + x);
        EXPECT_NEAR(positions[3 * i], x, 1e-3);
        EXPECT_NEAR(positions[3 * i + 2], x * y / 4.0, 1e-3);
        EXPECT_NEAR(uvs[2 * i + 1], y / 4.0 * 65535, 16);
        EXPECT_NEAR(colors[3 * i], x * 60 / 255.0, 1e-6);
        EXPECT_EQ(wide_colors[4 * i + 1], 60 * y);
        EXPECT_EQ(wide_colors[4 * i + 3], 0);
        EXPECT_EQ(clamped[3 * i + 2], 127);
    }
    return places;
}

TEST(Draco, ReadsMeshesAndPointClouds) {
    ASSERT_TRUE(draco_supported());
    for (const std::string name : {"edgebreaker.drc", "sequential.drc", "points.drc"}) {
        SCOPED_TRACE(name);
        DracoMesh mesh;
        ASSERT_TRUE(draco_decode(view_of(fixture(name)), &mesh, nullptr));
        defer { draco_free(&mesh); };
        ASSERT_EQ(mesh.vertex_count, 25u);
        const std::vector<u32> places = expect_grid_vertices(mesh);
        for (u32 place = 0; place < 25; place++) EXPECT_EQ(std::count(places.begin(), places.end(), place), 1);
        std::vector<u32> indices(mesh.index_count);
        draco_read_indices(mesh, indices.data());
        for (u32& index : indices) index = places.at(index);
        const TriangleList triangles = lowest_first(indices),
                           expected = lowest_first(grid_indices(name == "points.drc" ? 0 : 5));
        EXPECT_TRUE(std::is_permutation(triangles.begin(), triangles.end(), expected.begin(), expected.end()));
    }
}

TEST(Draco, SaysWhatIsWrong) {
    Buffer file = fixture("sequential.drc"), room(25 * 12);
    DracoMesh mesh;
    Error error = {};
    ASSERT_TRUE(draco_decode(view_of(file), &mesh, &error));
    EXPECT_FALSE(draco_read_attribute(mesh, {1, 5126, 3}, room_of(room), &error));
    EXPECT_TRUE(says(error, ErrorCode::Format, "no attribute 1"));
    EXPECT_FALSE(draco_read_attribute(mesh, {0, 5126, 4}, room_of(room), &error));
    EXPECT_TRUE(says(error, ErrorCode::Format, "do not fit"));
    draco_free(&mesh);
    file[14] = 25; // the first index
    EXPECT_FALSE(draco_decode(view_of(file), &mesh, &error));
    EXPECT_TRUE(says(error, ErrorCode::Format, "triangle 0 uses vertex 25"));
}

TEST(Draco, RefusesEveryTruncation) {
    for (const char* name : {"edgebreaker.drc", "sequential.drc", "points.drc"}) {
        for_each_truncation(fixture(name), [](const Buffer& cut) {
            DracoMesh mesh;
            EXPECT_FALSE(draco_decode(view_of(cut), &mesh, nullptr)) << cut.size();
            draco_free(&mesh);
        });
    }
}

#else

TEST(Draco, IsRefusedByName) {
    DracoMesh mesh;
    Error error = {};
    EXPECT_FALSE(draco_supported());
    EXPECT_FALSE(draco_decode(view_of(fixture("edgebreaker.drc")), &mesh, &error));
    EXPECT_TRUE(says(error, ErrorCode::Unsupported, "KHR_draco_mesh_compression"));
    draco_free(&mesh);
}

#endif

} // namespace
} // namespace vt
