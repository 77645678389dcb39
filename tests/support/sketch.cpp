#include "support/sketch.h"

#include "formats/image_write.h"

#include <cmath>
#include <cstdarg>
#include <set>
#include <stdexcept>

namespace vt {
namespace {

std::string with_comma(const std::string& members) { return members.empty() ? "" : ", " + members; }

u32 push(std::vector<std::string>* list, const std::string& members) {
    list->push_back("{" + members + "}");
    return u32(list->size() - 1);
}

template <typename Items>
std::string array_member(const std::string& name, const Items& items) {
    std::string all;
    for (const std::string& item : items) all += (all.empty() ? "" : ", ") + item;
    return all.empty() ? "" : ", \"" + name + "\": [" + all + "]";
}

void push_vector(std::vector<f32>* stream, DVec3 v) { stream->insert(stream->end(), {f32(v.x), f32(v.y), f32(v.z)}); }

void push_vertex(Shape* shape, DVec3 position, DVec3 normal, f64 u, f64 v) {
    push_vector(&shape->positions, position);
    push_vector(&shape->normals, normal);
    shape->uvs.insert(shape->uvs.end(), {f32(u), f32(v)});
}

std::set<std::string> extension_names(const std::string& members) {
    std::set<std::string> names;
    for (const char* prefix : {"\"KHR_", "\"EXT_"}) {
        for (usize at = members.find(prefix); at != std::string::npos; at = members.find(prefix, at + 1))
            names.insert(members.substr(at, members.find('"', at + 1) + 1 - at));
    }
    return names;
}

} // namespace

std::string text(const char* format, ...) {
    char buffer[4096];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(buffer, sizeof buffer, format, arguments);
    va_end(arguments);
    if (usize(length) >= sizeof buffer) throw std::length_error(format);
    return buffer;
}

std::string json(DVec3 v) { return text("[%.17g, %.17g, %.17g]", v.x, v.y, v.z); }

void Shape::append(const Shape& other) {
    for (const u32 index : other.indices) indices.push_back(u32(positions.size() / 3) + index);
    for (const auto stream : {&Shape::positions, &Shape::normals, &Shape::uvs, &Shape::colors})
        (this->*stream).insert((this->*stream).end(), (other.*stream).begin(), (other.*stream).end());
}

Shape Shape::tinted(DVec3 color, f64 alpha) const {
    Shape copy = *this;
    for (usize i = 0; i < positions.size() / 3; i++) {
        push_vector(&copy.colors, color);
        copy.colors.push_back(f32(alpha));
    }
    return copy;
}

Shape quad(DVec3 center, DVec3 right, DVec3 up) {
    Shape shape = {.indices = {0, 1, 2, 0, 2, 3}};
    const DVec3 normal = normalize(cross(right, up));
    push_vertex(&shape, center - right - up, normal, 0, 1);
    push_vertex(&shape, center + right - up, normal, 1, 1);
    push_vertex(&shape, center + right + up, normal, 1, 0);
    push_vertex(&shape, center - right + up, normal, 0, 0);
    return shape;
}

Shape box(DVec3 center, DVec3 half_size) {
    const DVec3 axes[] = {{half_size.x, 0, 0}, {0, half_size.y, 0}, {0, 0, half_size.z}};
    Shape shape;
    for (u32 i = 0; i < 3; i++) {
        shape.append(quad(center + axes[i], axes[(i + 1) % 3], axes[(i + 2) % 3]));
        shape.append(quad(center - axes[i], axes[(i + 2) % 3], axes[(i + 1) % 3]));
    }
    return shape;
}

Shape sphere(DVec3 center, f64 radius, u32 rings) {
    Shape shape;
    const u32 columns = 2 * rings + 1;
    for (u32 ring = 0; ring <= rings; ring++) {
        for (u32 column = 0; column < columns; column++) {
            const f64 down = M_PI * ring / rings, around = M_PI * column / rings;
            const DVec3 normal = {-sin(down) * sin(around), cos(down), -sin(down) * cos(around)};
            push_vertex(&shape, center + normal * radius, normal, 0.5 * column / rings, f64(ring) / rings);
            if (ring == 0 || column == 0) continue;
            const u32 last = ring * columns + column, above = last - columns;
            if (ring < rings) shape.indices.insert(shape.indices.end(), {last - 1, last, above});
            if (ring > 1) shape.indices.insert(shape.indices.end(), {last - 1, above, above - 1});
        }
    }
    return shape;
}

std::string pbr(DVec3 color, f64 metallic, f64 roughness, const std::string& extensions, const std::string& more) {
    return text(R"("pbrMetallicRoughness": {"baseColorFactor": [%g, %g, %g, 1], "metallicFactor": %g,
                   "roughnessFactor": %g}, "extensions": {%s}%s)",
                color.x, color.y, color.z, metallic, roughness, extensions.c_str(), with_comma(more).c_str());
}

std::string matte(DVec3 color, const std::string& more) {
    return pbr(color, 0, 1, R"("KHR_materials_specular": {"specularFactor": 0})", more);
}

std::string unlit(DVec3 color, f64 alpha, const std::string& more) {
    return text(R"("pbrMetallicRoughness": {"baseColorFactor": [%g, %g, %g, %g]},
                   "extensions": {"KHR_materials_unlit": {}}%s)",
                color.x, color.y, color.z, alpha, with_comma(more).c_str());
}

u32 Sketch::add_material(const std::string& members) { return push(&materials, members); }
u32 Sketch::add_node(const std::string& members) { return push(&nodes, members); }

u32 Sketch::add_mesh(const Shape& shape, u32 material) {
    std::string attributes = text(R"("POSITION": %u)", builder.add_accessor("VEC3", shape.positions));
    if (!shape.normals.empty()) attributes += text(R"(, "NORMAL": %u)", builder.add_accessor("VEC3", shape.normals));
    if (!shape.uvs.empty()) attributes += text(R"(, "TEXCOORD_0": %u)", builder.add_accessor("VEC2", shape.uvs));
    if (!shape.colors.empty()) attributes += text(R"(, "COLOR_0": %u)", builder.add_accessor("VEC4", shape.colors));
    attributes += with_comma(shape.attributes);
    std::string more = with_comma(shape.more);
    if (!shape.indices.empty()) more += text(R"(, "indices": %u)", builder.add_accessor("SCALAR", shape.indices));
    return push(&meshes, text(R"("primitives": [{"attributes": {%s}, "material": %u, "mode": %u%s}])",
                              attributes.c_str(), material, shape.mode, more.c_str()));
}

u32 Sketch::add_texture(u32 width, u32 height, const std::vector<u8>& rgba, const std::string& sampler) {
    Array<u8> file = {};
    defer { array_free(&file); };
    if (rgba.size() != 4 * width * height || !png_encode(rgba.data(), width, height, &file, nullptr))
        throw std::runtime_error("cannot encode a texture");
    const u32 image = builder.add_image({file.begin(), file.end()});
    return push(&textures, text(R"("source": %u, "sampler": %u)", image, push(&samplers, sampler)));
}

u32 Sketch::add_light(const std::string& members, const std::string& node) {
    return add_node(text(R"("extensions": {"KHR_lights_punctual": {"light": %u}})", push(&lights, members)) +
                    with_comma(node));
}

u32 Sketch::add(const Shape& shape, const std::string& material, const std::string& node) {
    return add_node(text(R"("mesh": %u)", add_mesh(shape, add_material(material))) + with_comma(node));
}

u32 Sketch::add_animation(const std::string& target, const std::vector<f32>& times, const std::string& type,
                          const std::vector<f32>& values, const std::string& interpolation) {
    const u32 input = builder.add_accessor("SCALAR", times), output = builder.add_accessor(type, values);
    return push(&animations, text(R"("channels": [{"sampler": 0, "target": {%s}}],
                                     "samplers": [{"input": %u, "output": %u, "interpolation": "%s"}])",
                                  target.c_str(), input, output, interpolation.c_str()));
}

std::string Sketch::write(const std::string& path) const {
    std::string root = extensions;
    if (!lights.empty())
        root = R"("KHR_lights_punctual": {)" + array_member("lights", lights).substr(2) + "}" + with_comma(root);
    const std::string members = R"("extensions": {)" + root + "}" + array_member("materials", materials) +
                                array_member("meshes", meshes) + array_member("nodes", nodes) +
                                array_member("textures", textures) + array_member("samplers", samplers) +
                                array_member("skins", skins) + array_member("animations", animations);
    return builder.write(path, members + array_member("extensionsUsed", extension_names(members)));
}

} // namespace vt
