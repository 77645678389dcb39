// The one file that sees libdraco, and with it the STL and exceptions.
#include "formats/draco.h"

#if VT_HAS_DRACO
#include <draco/compression/decode.h>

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

static bool decode_geometry(Bytes source, DracoGeometry* geometry, Error* error) {
    if (source.count < 5 || memcmp(source.data, "DRACO", 5) != 0)
        return fail(error, ErrorCode::Format, "the data does not start as a Draco stream does");
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char*>(source.data), source.count);
    const auto type = draco::Decoder::GetEncodedGeometryType(&buffer);
    if (!type.ok()) return fail_with(type.status(), error);
    auto decoded = draco::Decoder().DecodePointCloudFromBuffer(&buffer);
    if (!decoded.ok()) return fail_with(decoded.status(), error);
    geometry->points = std::move(decoded).value();
    if (type.value() == draco::TRIANGULAR_MESH)
        geometry->mesh = static_cast<const draco::Mesh*>(geometry->points.get());
    return true;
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

bool draco_decode(Bytes source, DracoMesh* mesh, Error* error) {
    *mesh = {};
    try {
        auto geometry = std::make_unique<DracoGeometry>();
        if (!decode_geometry(source, geometry.get(), error)) return false;
        if (geometry->mesh && !check_faces(*geometry->mesh, error)) return false;
        mesh->vertex_count = geometry->points->num_points();
        mesh->index_count = geometry->mesh ? 3 * geometry->mesh->num_faces() : 0;
        mesh->geometry = geometry.release();
        return true;
    } catch (const std::bad_alloc&) {
        return fail_memory(error);
    } catch (const std::exception&) {
        return fail(error, ErrorCode::Format, "the Draco data is damaged");
    }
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

bool draco_decode(Bytes, DracoMesh* mesh, Error* error) {
    *mesh = {};
    return refuse(error);
}

void draco_read_indices(const DracoMesh&, u32*) {}
bool draco_read_attribute(const DracoMesh&, const DracoAttribute&, Slice<u8>, Error* error) { return refuse(error); }
void draco_free(DracoMesh* mesh) { *mesh = {}; }

#endif

} // namespace vt
