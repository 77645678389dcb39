// The one file that sees libdraco, and with it the STL and exceptions.
#include "formats/draco.h"

#if VT_HAS_DRACO
#include <draco/compression/mesh/mesh_edgebreaker_decoder.h>
#include <draco/compression/mesh/mesh_sequential_decoder.h>
#include <draco/compression/point_cloud/point_cloud_kd_tree_decoder.h>
#include <draco/compression/point_cloud/point_cloud_sequential_decoder.h>
#include <draco/core/varint_decoding.h>

#include <exception>
#include <limits>
#include <math.h>
#include <memory>
#endif

namespace vt {

bool draco_supported() { return VT_HAS_DRACO; }

#if VT_HAS_DRACO

struct DracoGeometry {
    std::unique_ptr<draco::PointCloud> points;
    const draco::Mesh* mesh; // the same object, or null
};

// The library's messages are sentences with a full stop.
static bool fail_with(const draco::Status& status, Error* error) {
    const char* message = status.error_msg();
    const usize length = strlen(message);
    return fail(error, ErrorCode::Format, "the Draco data is damaged or cut short (%.*s)",
                int(length - (length && message[length - 1] == '.')), message);
}

namespace {

// The library allocates for the counts that a stream claims before it reads what they count.
struct Gate {
    usize stream_size;
    u64 max_bytes;
    bool only_probes;
    DracoClaim claim;
    bool is_claimed;
    Error refusal;
};

// Entropy coding has no least size for an element, but real streams are thousands of times above this one.
constexpr f64 WORK_ANYWAY = 32 * MIB, WORK_PER_STREAM_BYTE = 256 * KIB;
// Roughly what the library holds at its peak.
constexpr f64 VERTEX_BYTES = 16, TRIANGLE_BYTES = 48, SEAM_BYTES_PER_TRIANGLE = 24, COMPONENT_BYTES = 8;

bool gate_admits(Gate* gate, f64 bytes) {
    const DracoClaim claim = gate->claim;
    if (bytes > WORK_ANYWAY + WORK_PER_STREAM_BYTE * f64(gate->stream_size))
        return fail(&gate->refusal, ErrorCode::Format,
                    "%zu bytes of Draco data cannot hold %u vertices and %u triangles with their attributes",
                    gate->stream_size, claim.vertices, claim.triangles);
    return bytes <= f64(gate->max_bytes) ||
           fail(&gate->refusal, ErrorCode::Unsupported,
                "decoding %u vertices and %u triangles would take more than the limit on decoded size", claim.vertices,
                claim.triangles);
}

// The counts that open the connectivity data, in each version of the bitstream.
template <typename Base>
bool claim_read(draco::DecoderBuffer buffer, u16 version, DracoClaim* claim, u8* seams) {
    const auto count = [&](u16 first_with_varints, u32* value) {
        return version < first_with_varints ? buffer.Decode(value) : draco::DecodeVarint(value, &buffer);
    };
    constexpr u16 V2_0 = 0x200, V2_2 = 0x202;
    if constexpr (std::is_same_v<Base, draco::MeshSequentialDecoder>)
        return count(V2_2, &claim->triangles) && count(V2_2, &claim->vertices);
    if constexpr (std::is_same_v<Base, draco::MeshEdgebreakerDecoder>) {
        u32 new_vertices;
        return (version >= V2_2 || count(V2_0, &new_vertices)) && count(V2_0, &claim->vertices) &&
               count(V2_0, &claim->triangles) && buffer.Decode(seams);
    }
    return buffer.Decode(&claim->vertices);
}

// These two hooks are the library's only way to let us look before it allocates.
template <typename Base>
struct GatedDecoder : Base {
    Gate* gate = nullptr;

    bool DecodeGeometryData() override {
        u8 seams = 0;
        gate->is_claimed = claim_read<Base>(*this->buffer(), this->bitstream_version(), &gate->claim, &seams);
        return gate->is_claimed &&
               gate_admits(gate, VERTEX_BYTES * gate->claim.vertices +
                                     (TRIANGLE_BYTES + SEAM_BYTES_PER_TRIANGLE * seams) * gate->claim.triangles) &&
               !gate->only_probes && Base::DecodeGeometryData();
    }

    bool DecodeAllAttributes() override {
        const draco::PointCloud& points = *this->point_cloud();
        f64 components = 0;
        for (i32 i = 0; i < points.num_attributes(); i++) components += points.attribute(i)->num_components();
        return gate_admits(gate, COMPONENT_BYTES * components * points.num_points()) && Base::DecodeAllAttributes();
    }
};

template <typename Base, typename Geometry>
draco::Status decode_as(draco::DecoderBuffer* buffer, Gate* gate, DracoGeometry* geometry) {
    auto* result = new Geometry();
    geometry->points.reset(result);
    if constexpr (std::is_same_v<Geometry, draco::Mesh>) geometry->mesh = result;
    GatedDecoder<Base> decoder;
    decoder.gate = gate;
    return decoder.Decode(draco::DecoderOptions(), buffer, result);
}

} // namespace

static bool decode_geometry(Bytes source, Gate* gate, DracoGeometry* geometry, Error* error) {
    // By the header's type, point cloud or mesh, and then its method.
    constexpr draco::Status (*DECODERS[2][2])(draco::DecoderBuffer*, Gate*, DracoGeometry*) = {
        {decode_as<draco::PointCloudSequentialDecoder, draco::PointCloud>,
         decode_as<draco::PointCloudKdTreeDecoder, draco::PointCloud>},
        {decode_as<draco::MeshSequentialDecoder, draco::Mesh>, decode_as<draco::MeshEdgebreakerDecoder, draco::Mesh>}};
    if (source.count < 5 || memcmp(source.data, "DRACO", 5) != 0)
        return fail(error, ErrorCode::Format, "the data does not start as a Draco stream does");
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char*>(source.data), source.count);
    draco::DecoderBuffer ahead = buffer;
    draco::DracoHeader header;
    draco::Status status = draco::PointCloudDecoder::DecodeHeader(&ahead, &header);
    if (!status.ok()) return fail_with(status, error);
    if (header.encoder_type > 1 || header.encoder_method > 1)
        return fail(error, ErrorCode::Format, "the Draco data is of an unknown type or method");
    status = DECODERS[header.encoder_type][header.encoder_method](&buffer, gate, geometry);
    if (gate->refusal.code != ErrorCode::None) return fail(error, gate->refusal.code, "%s", gate->refusal.message);
    return status.ok() || (gate->only_probes && gate->is_claimed) || fail_with(status, error);
}

template <typename Work>
static bool without_exceptions(Error* error, const Work& work) {
    try {
        return work();
    } catch (const std::bad_alloc&) {
        return fail_memory(error);
    } catch (const std::exception&) {
        return fail(error, ErrorCode::Format, "the Draco data is damaged");
    }
}

// The library passes on whatever indices a sequentially coded mesh holds.
static bool check_faces(const draco::Mesh& mesh, Error* error) {
    if (mesh.num_faces() > UINT32_MAX / 3)
        return fail(error, ErrorCode::Format, "the Draco mesh has too many triangles");
    for (u32 face = 0; face < mesh.num_faces(); face++)
        for (const draco::PointIndex& corner : mesh.face(draco::FaceIndex(face)))
            if (corner.value() >= mesh.num_points())
                return fail(error, ErrorCode::Format, "Draco triangle %u uses vertex %u, but there are only %u", face,
                            corner.value(), mesh.num_points());
    return true;
}

bool draco_probe(Bytes source, DracoClaim* claim, Error* error) {
    return without_exceptions(error, [&] {
        Gate gate = {source.count, UINT64_MAX, true};
        DracoGeometry geometry = {};
        const bool probed = decode_geometry(source, &gate, &geometry, error);
        *claim = gate.claim;
        return probed;
    });
}

bool draco_decode(Bytes source, DracoMesh* mesh, Error* error, u64 max_bytes) {
    *mesh = {};
    return without_exceptions(error, [&] {
        Gate gate = {source.count, max_bytes};
        auto geometry = std::make_unique<DracoGeometry>();
        if (!decode_geometry(source, &gate, geometry.get(), error)) return false;
        if (geometry->mesh && !check_faces(*geometry->mesh, error)) return false;
        mesh->vertex_count = geometry->points->num_points();
        mesh->index_count = geometry->mesh ? 3 * geometry->mesh->num_faces() : 0;
        mesh->geometry = geometry.release();
        return true;
    });
}

void draco_read_indices(const DracoMesh& mesh, u32* indices) {
    for (u32 face = 0; face < mesh.index_count / 3; face++)
        for (const draco::PointIndex& corner : mesh.geometry->mesh->face(draco::FaceIndex(face)))
            *indices++ = corner.value();
}

// Between two integer types the number is kept, as in the decoders that exporters test against.
template <typename To, typename From>
static To convert(From value, bool source_normalized, bool target_normalized) {
    if constexpr (std::is_same_v<To, From>) {
        return value;
    } else if constexpr (std::is_floating_point_v<To>) {
        if (std::is_floating_point_v<From> || !source_normalized) return To(value);
        return To(max(f64(value) / f64(std::numeric_limits<From>::max()), -1.0));
    } else {
        constexpr f64 LOW = std::numeric_limits<To>::min(), HIGH = std::numeric_limits<To>::max();
        const f64 scale = std::is_floating_point_v<From> && target_normalized ? HIGH : 1;
        return To(clamp(round(f64(value) * scale), LOW, HIGH));
    }
}

// Returns visit(T()) for the C++ type of a glTF component type, or false.
template <typename Visit>
static bool with_component_type(u32 component_type, const Visit& visit) {
    switch (component_type) {
    case 5120: return visit(i8());
    case 5121: return visit(u8());
    case 5122: return visit(i16());
    case 5123: return visit(u16());
    case 5125: return visit(u32());
    case 5126: return visit(f32());
    default: return false;
    }
}

template <typename Visit>
static bool with_draco_type(draco::DataType type, const Visit& visit) {
    switch (type) {
    case draco::DT_INT8: return visit(i8());
    case draco::DT_UINT8: return visit(u8());
    case draco::DT_INT16: return visit(i16());
    case draco::DT_UINT16: return visit(u16());
    case draco::DT_INT32: return visit(i32());
    case draco::DT_UINT32: return visit(u32());
    case draco::DT_FLOAT32: return visit(f32());
    default: return false;
    }
}

// False if a vertex has no value.
template <typename To, typename From>
static bool copy_values(const draco::PointAttribute& source, u32 vertex_count, const DracoAttribute& wanted, u8* out) {
    const usize components = min<usize>(source.num_components(), wanted.components);
    const draco::DataBuffer* buffer = source.buffer();
    if (!buffer || (!source.is_mapping_identity() && source.indices_map_size() < vertex_count))
        return vertex_count == 0;
    const bool normalized = source.normalized() || wanted.normalized;
    for (u32 vertex = 0; vertex < vertex_count; vertex++) {
        const u64 offset = u64(source.GetBytePos(source.mapped_index(draco::PointIndex(vertex))));
        if (!range_fits(offset, components * sizeof(From), buffer->data_size())) return false;
        for (usize c = 0; c < wanted.components; c++, out += sizeof(To)) {
            const From value = c < components ? load_unaligned<From>(buffer->data() + offset + c * sizeof(From)) : 0;
            store_unaligned(out, convert<To>(value, normalized, wanted.normalized));
        }
    }
    return true;
}

bool draco_read_attribute(const DracoMesh& mesh, const DracoAttribute& attribute, Slice<u8> destination, Error* error) {
    const draco::PointAttribute* source = mesh.geometry->points->GetAttributeByUniqueId(attribute.id);
    if (!source) return fail(error, ErrorCode::Format, "the Draco data has no attribute %u", attribute.id);
    const bool fits = attribute.components >= 1 && attribute.components <= 4 &&
                      with_component_type(attribute.component_type, [&](auto to) {
                          return u64(mesh.vertex_count) * attribute.components * sizeof(to) <= destination.count;
                      });
    if (!fits)
        return fail(error, ErrorCode::Format, "the %u vertices of Draco attribute %u do not fit its accessor",
                    mesh.vertex_count, attribute.id);
    const bool copied = with_component_type(attribute.component_type, [&]<typename To>(To) {
        return with_draco_type(source->data_type(), [&]<typename From>(From) {
            return copy_values<To, From>(*source, mesh.vertex_count, attribute, destination.data);
        });
    });
    return copied ||
           fail(error, ErrorCode::Format, "Draco attribute %u is damaged, or of a type that glTF lacks", attribute.id);
}

void draco_free(DracoMesh* mesh) {
    delete mesh->geometry;
    *mesh = {};
}

#else

static bool refuse(Error* error) {
    return fail(error, ErrorCode::Unsupported,
                "KHR_draco_mesh_compression needs libdraco, which this build was made without");
}

bool draco_probe(Bytes, DracoClaim*, Error* error) { return refuse(error); }

bool draco_decode(Bytes, DracoMesh* mesh, Error* error, u64) {
    *mesh = {};
    return refuse(error);
}

void draco_read_indices(const DracoMesh&, u32*) {}
bool draco_read_attribute(const DracoMesh&, const DracoAttribute&, Slice<u8>, Error* error) { return refuse(error); }
void draco_free(DracoMesh* mesh) { *mesh = {}; }

#endif

} // namespace vt
