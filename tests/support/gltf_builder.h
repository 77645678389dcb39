// Assembles a glTF or GLB file for a test. The builder writes asset, buffers, bufferViews, accessors and images, and
// the test gives the other members as JSON text:
//
//     GltfBuilder builder;
//     builder.add_accessor<f32>("VEC3", {0, 0, 0, 1, 0, 0, 0, 1, 0}); // accessor 0
//     builder.write(dir.path("a.glb"), R"("meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}])");
#pragma once

#include "base/base.h"

#include <string>
#include <vector>

namespace vt {

struct GltfBuilder {
    std::string asset = R"({"version": "2.0"})";
    std::vector<u8> binary;
    // One JSON object each. A test may add its own.
    std::vector<std::string> views, accessors, images;

    // The add_ functions return the new index. `more` is further members of the object, such as "\"normalized\": true".
    u32 add_view(Bytes bytes, const std::string& more = "");
    template <typename T>
    u32 add_view(const std::vector<T>& values, const std::string& more = "") {
        return add_view(slice_bytes(Slice<const T>{values.data(), values.size()}), more);
    }

    // In a view of its own, with min and max. T is i8, u8, i16, u16, u32 or f32, and `type` is as in the file.
    template <typename T>
    u32 add_accessor(const std::string& type, const std::vector<T>& values, const std::string& more = "");

    u32 add_image(const std::vector<u8>& encoded, const std::string& mime_type = "image/png");

    // The buffer is a data URI, unless a URI is given for it.
    std::string gltf(const std::string& members, const std::string& buffer_uri = "") const;
    std::vector<u8> glb(const std::string& members) const;
    // A GLB if the path ends in ".glb", and otherwise JSON with a data URI. Returns the path.
    std::string write(const std::string& path, const std::string& members) const;
};

std::vector<u8> glb_from_chunks(std::string json, std::vector<u8> binary);
std::string to_base64(const std::vector<u8>& bytes);

} // namespace vt
