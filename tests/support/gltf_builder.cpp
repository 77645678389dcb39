#include "support/gltf_builder.h"

#include <charconv>
#include <cmath>
#include <stdexcept>
#include <stdio.h>

namespace vt {

static std::string with_comma(const std::string& members) { return members.empty() ? "" : ", " + members; }

static u32 append(std::vector<std::string>* table, const std::string& members) {
    table->push_back("{" + members + "}");
    return u32(table->size() - 1);
}

static std::string array_member(const std::string& key, const std::vector<std::string>& items) {
    std::string text;
    for (const std::string& item : items) text += (text.empty() ? ", \"" + key + "\": [" : ", ") + item;
    return text.empty() ? "" : text + "]";
}

static std::string number_text(f64 value) {
    char text[32];
    return {text, std::to_chars(text, text + sizeof(text), value).ptr};
}

static usize type_width(const std::string& type) {
    const usize size = type == "SCALAR" ? 1 : usize(type.back() - '0');
    return type[0] == 'M' ? size * size : size;
}

template <typename T>
static int component_type() {
    if (std::is_floating_point_v<T>) return 5126;
    return sizeof(T) == 4 ? 5125 : 5120 + 2 * (sizeof(T) == 2) + std::is_unsigned_v<T>;
}

u32 GltfBuilder::add_view(Bytes bytes, const std::string& more) {
    binary.resize(align_up(binary.size(), 4));
    const usize offset = binary.size();
    binary.insert(binary.end(), bytes.begin(), bytes.end());
    return append(&views, R"("buffer": 0, "byteOffset": )" + std::to_string(offset) + R"(, "byteLength": )" +
                              std::to_string(bytes.count) + with_comma(more));
}

template <typename T>
u32 GltfBuilder::add_accessor(const std::string& type, const std::vector<T>& values, const std::string& more) {
    const usize width = type_width(type);
    std::vector<std::string> lows, highs;
    for (usize component = 0; component < width; component++) {
        f64 low = INFINITY, high = -INFINITY;
        for (usize i = component; i < values.size(); i += width) {
            if (!std::isfinite(f64(values[i]))) continue;
            low = min(low, f64(values[i]));
            high = max(high, f64(values[i]));
        }
        lows.push_back(number_text(low <= high ? low : 0));
        highs.push_back(number_text(low <= high ? high : 0));
    }
    return append(&accessors, R"("bufferView": )" + std::to_string(add_view(values)) + R"(, "componentType": )" +
                                  std::to_string(component_type<T>()) + R"(, "type": ")" + type + R"(", "count": )" +
                                  std::to_string(values.size() / width) + array_member("min", lows) +
                                  array_member("max", highs) + with_comma(more));
}

template u32 GltfBuilder::add_accessor(const std::string&, const std::vector<i8>&, const std::string&);
template u32 GltfBuilder::add_accessor(const std::string&, const std::vector<u8>&, const std::string&);
template u32 GltfBuilder::add_accessor(const std::string&, const std::vector<i16>&, const std::string&);
template u32 GltfBuilder::add_accessor(const std::string&, const std::vector<u16>&, const std::string&);
template u32 GltfBuilder::add_accessor(const std::string&, const std::vector<u32>&, const std::string&);
template u32 GltfBuilder::add_accessor(const std::string&, const std::vector<f32>&, const std::string&);

u32 GltfBuilder::add_image(const std::vector<u8>& encoded, const std::string& mime_type) {
    return append(&images,
                  R"("bufferView": )" + std::to_string(add_view(encoded)) + R"(, "mimeType": ")" + mime_type + "\"");
}

static std::string document(const GltfBuilder& builder, const std::string& members, const std::string& uri) {
    std::vector<std::string> buffers;
    if (!builder.binary.empty())
        append(&buffers, R"("byteLength": )" + std::to_string(builder.binary.size()) +
                             (uri.empty() ? "" : R"(, "uri": ")" + uri + "\""));
    return R"({"asset": )" + builder.asset + array_member("buffers", buffers) +
           array_member("bufferViews", builder.views) + array_member("accessors", builder.accessors) +
           array_member("images", builder.images) + with_comma(members) + "}";
}

std::string GltfBuilder::gltf(const std::string& members, const std::string& buffer_uri) const {
    return document(*this, members,
                    buffer_uri.empty() ? "data:application/octet-stream;base64," + to_base64(binary) : buffer_uri);
}

std::vector<u8> GltfBuilder::glb(const std::string& members) const {
    return glb_from_chunks(document(*this, members, ""), binary);
}

std::string GltfBuilder::write(const std::string& path, const std::string& members) const {
    const std::string text = path.ends_with(".glb") ? "" : gltf(members);
    const std::vector<u8> bytes = text.empty() ? glb(members) : std::vector<u8>(text.begin(), text.end());
    FILE* file = fopen(path.c_str(), "wb");
    const bool written = file && fwrite(bytes.data(), bytes.size(), 1, file) == 1;
    if (!file || fclose(file) != 0 || !written) throw std::runtime_error("cannot write " + path);
    return path;
}

std::vector<u8> glb_from_chunks(std::string json, std::vector<u8> binary) {
    json.resize(align_up(json.size(), 4), ' ');
    binary.resize(align_up(binary.size(), 4));
    std::vector<u8> file;
    const auto add_words = [&](std::initializer_list<usize> words) {
        for (usize word : words)
            for (int shift = 0; shift < 32; shift += 8) file.push_back(u8(word >> shift));
    };
    add_words({0x46546c67, 2, 20 + json.size() + (binary.empty() ? 0 : 8 + binary.size()), json.size(), 0x4e4f534a});
    file.insert(file.end(), json.begin(), json.end());
    if (!binary.empty()) add_words({binary.size(), 0x004e4942});
    file.insert(file.end(), binary.begin(), binary.end());
    return file;
}

std::string to_base64(const std::vector<u8>& bytes) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (usize i = 0; i < bytes.size(); i += 3) {
        const usize count = min<usize>(3, bytes.size() - i);
        u32 group = 0;
        for (usize k = 0; k < count; k++) group |= u32(bytes[i + k]) << (16 - 8 * k);
        for (usize k = 0; k < 4; k++) text += k <= count ? DIGITS[group >> (18 - 6 * k) & 63] : '=';
    }
    return text;
}

} // namespace vt
