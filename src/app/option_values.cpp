#include "app/option_values.h"

#include "app/edits.h"
#include "os/path.h"

#include <stdlib.h>

namespace vt {

constexpr f64 MAX_COORDINATE = 1e30;

static bool parse_in_range(Str text, f64 low, f64 high, f64* value) {
    return str_parse_f64(str_trim(text), value) && *value >= low && *value <= high;
}

bool parse_number(Str text, f64* value) { return parse_in_range(text, -MAX_COORDINATE, MAX_COORDINATE, value); }
bool parse_fov(Str text, f64* value) { return parse_in_range(text, 0.001, 179, value); }
bool parse_samples(Str text, u32* value) { return str_parse_u32(text, value) && (*value == 1 || *value == 4); }

bool parse_text(Str text, const char** value) {
    *value = text.data;
    return text.count > 0;
}

// Someone who forgets the value, as in `--trace helmet.glb`, must not lose the model.
bool parse_output_path(Str text, const char** path) {
    const Str extension = path_extension(text);
    return !str_equal_ignore_case(extension, ".glb") && !str_equal_ignore_case(extension, ".gltf") &&
           parse_text(text, path);
}

bool parse_on_off(Str text, bool* value) {
    *value = text == "on";
    return *value || text == "off";
}

bool parse_size(Str text, Size* size) {
    const Str width = str_split(&text, str_find(text, 'X') == NOT_FOUND ? 'x' : 'X');
    return parse_count<1, MAX_SIDE>(width, &size->width) && parse_count<1, MAX_SIDE>(text, &size->height);
}

bool parse_point(Str text, DVec3* point) {
    const Str x = str_split(&text, ','), y = str_split(&text, ',');
    return parse_number(x, &point->x) && parse_number(y, &point->y) && parse_number(text, &point->z);
}

bool parse_unit_vector(Str text, DVec3* vector) {
    if (!parse_point(text, vector)) return false;
    *vector = normalize(*vector);
    return *vector != DVec3{};
}

bool parse_turn(Str text, f32* degrees) {
    f64 value;
    if (!parse_number(text, &value)) return false;
    *degrees = f32(fmod(value, 360));
    return true;
}

bool parse_orbit(Str text, Direction* direction) {
    const Str azimuth = str_split(&text, ',');
    return parse_number(azimuth, &direction->azimuth) && parse_in_range(text, -90, 90, &direction->elevation);
}

bool parse_sun(Str text, Sun* sun) {
    DVec3 direction = {};
    if (text != "off" && text != "on" && !parse_unit_vector(text, &direction)) return false;
    *sun = {text == "off" ? VT_SUN_OFF : VT_SUN_ON, to_vec3(direction)};
    return true;
}

bool parse_background(Str text, Background* background) {
    if (text == "transparent" || text == "env") {
        *background = {text == "env" ? VT_BACKGROUND_ENVIRONMENT : VT_BACKGROUND_TRANSPARENT};
        return true;
    }
    // The '#' may be left out, since a shell takes it for a comment.
    const Str digits = str_sub(text, str_starts_with(text, "#") ? 1 : 0);
    if (digits.count != 6 || strspn(digits.data, "0123456789abcdefABCDEF") != 6) return false;
    *background = {VT_BACKGROUND_COLOR, u32(strtoul(digits.data, nullptr, 16))};
    return true;
}

bool parse_exposure(Str text, Exposure* exposure) {
    f64 stops = 0;
    if (text != "auto" && !parse_in_range(text, -64, 64, &stops)) return false;
    *exposure = {text == "auto", f32(stops)};
    return true;
}

bool parse_score(Str text, f64* score) { return parse_in_range(text, 0, 1e30, score); }

bool parse_fps(Str text, f64* fps) { return parse_in_range(text, 1e-6, 1e6, fps); }

bool parse_passes(Str text, u32* bits) {
    *bits = 0;
    do {
        const Str name = str_trim(str_split(&text, ','));
        u32 named = 0;
        for (const Pass pass : PASSES) named |= name == pass_name(pass) ? pass_bit(pass) : 0;
        if (!named) return false;
        *bits |= named;
    } while (text.count);
    return true;
}

bool parse_overlays(Str text, u32* bits) {
    do {
        const Str name = str_trim(str_split(&text, ','));
        if (name != "grid" && name != "wireframe") return false;
        *bits |= name == "grid" ? VT_OVERLAY_GRID : VT_OVERLAY_WIREFRAME;
    } while (text.count);
    return true;
}

bool parse_nodes(Str text, const char** list) {
    for (Str rest = text; rest.count;)
        if (u32 node; !str_parse_u32(str_split(&rest, ','), &node)) return false;
    return parse_text(text, list);
}

bool parse_weights(Str text, const char** list) {
    for (Str rest = text; rest.count;)
        if (MorphWeight weight; !morph_weight_parse(str_split(&rest, ','), &weight)) return false;
    return parse_text(text, list);
}

bool parse_shard(Str text, Shard* shard) {
    const Str index = str_split(&text, '/');
    return str_parse_u32(index, &shard->index) && str_parse_u32(text, &shard->count) && shard->index < shard->count;
}

// "512M", "1.5GB" and "2GiB" all count in powers of 1024, as schedulers do.
bool parse_memory(Str text, u64* bytes) {
    const usize digits = strspn(text.data, "0123456789.");
    const Str unit = str_sub(text, digits), letter = str_sub(unit, 0, 1), rest = str_sub(unit, 1);
    const usize power = letter.count ? str_find("kmgt", char(letter[0] | 0x20)) : NOT_FOUND;
    f64 amount;
    if (power == NOT_FOUND || !parse_in_range(str_sub(text, 0, digits), 0.001, 1e6, &amount)) return false;
    *bytes = u64(ldexp(amount, 10 * int(power + 1)));
    return !rest.count || str_equal_ignore_case(rest, "b") || str_equal_ignore_case(rest, "ib");
}

static bool parse_limit(Str name, Str text, vt_limits* limits) {
    if (name == "decoded") return parse_memory(text, &limits->decoded_bytes);
    u64* count = name == "nesting"      ? &limits->nesting
                 : name == "items"      ? &limits->items
                 : name == "primitives" ? &limits->primitives
                 : name == "triangles"  ? &limits->triangles
                 : name == "image-side" ? &limits->image_side
                                        : nullptr;
    return count && str_parse_u64(text, count) && *count > 0;
}

bool parse_limits(Str text, vt_limits* limits) {
    limits->struct_size = sizeof *limits;
    do {
        Str value = str_split(&text, ',');
        const Str name = str_split(&value, '=');
        if (value.count == 0 || !parse_limit(name, value, limits)) return false;
    } while (text.count);
    return true;
}

static u32 optimization_bits(Str name) {
    u32 bit = 1;
    for (Str names = OPTIMIZATIONS; names.count; bit <<= 1)
        if (str_trim(str_split(&names, ',')) == name) return bit;
    return name == "all" ? bit - 1 : 0;
}

bool parse_optimizations(Str text, u32* bits) {
    do {
        const u32 named = optimization_bits(str_split(&text, ','));
        if (!named) return false;
        *bits |= named;
    } while (text.count);
    return true;
}

} // namespace vt
