// Small glTF scenes to draw in tests: shapes, materials and nodes, on top of GltfBuilder.
#pragma once

#include "base/math.h"
#include "support/gltf_builder.h"

namespace vt {

std::string text(const char* format, ...) VT_PRINTF(1, 2);
std::string json(DVec3 v);

struct Shape {
    std::vector<f32> positions, normals, uvs, colors; // colours are RGBA; all but the positions may be empty
    std::vector<u32> indices;
    u32 mode = 4;
    std::string attributes; // further ones, such as "\"JOINTS_0\": 3"
    std::string more;       // further members of the primitive

    void append(const Shape& other);
    Shape tinted(DVec3 color, f64 alpha = 1) const;
};

// Reaches `right` and `up` from its centre and faces along their cross product. An image lies on it upright.
Shape quad(DVec3 center, DVec3 right, DVec3 up);
inline Shape card(DVec3 center, f64 reach) { return quad(center, {reach, 0, 0}, {0, reach, 0}); }  // faces +Z
inline Shape tile(DVec3 center, f64 reach) { return quad(center, {reach, 0, 0}, {0, 0, -reach}); } // faces +Y
Shape box(DVec3 center, DVec3 half_size);
Shape sphere(DVec3 center, f64 radius, u32 rings = 24);

// These three give a material's members. `extensions` goes inside "extensions", and `more` beside it.
std::string pbr(DVec3 color, f64 metallic, f64 roughness, const std::string& extensions = "",
                const std::string& more = "");
std::string matte(DVec3 color, const std::string& more = ""); // Lambertian: it has no specular lobe
std::string unlit(DVec3 color, f64 alpha = 1, const std::string& more = "");

// The add_ functions take an object's members and return its index. Every node without a parent is in the scene.
struct Sketch {
    GltfBuilder builder;
    std::vector<std::string> materials, meshes, nodes, textures, samplers, lights, skins, animations;
    std::string extensions; // further members of the root's "extensions"

    u32 add_material(const std::string& members);
    u32 add_mesh(const Shape& shape, u32 material);
    u32 add_node(const std::string& members);
    u32 add_texture(u32 width, u32 height, const std::vector<u8>& rgba, const std::string& sampler = "");
    // A node with a light of its own.
    u32 add_light(const std::string& members, const std::string& node = "");
    // A node with a mesh and a material of its own.
    u32 add(const Shape& shape, const std::string& material, const std::string& node = "");
    // One channel. `target` is the members of its "target", and `type` that of the values' accessor.
    u32 add_animation(const std::string& target, const std::vector<f32>& times, const std::string& type,
                      const std::vector<f32>& values, const std::string& interpolation = "LINEAR");

    std::string write(const std::string& path) const;
};

} // namespace vt
