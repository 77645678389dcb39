#include "scene/coverage.h"

#include "asset/mips.h"

namespace vt {
namespace {

// `coordinate` is a whole number.
usize wrapped(f64 coordinate, u32 side, Wrap wrap) {
    if (wrap == Wrap::Clamp) return usize(clamp(coordinate, 0, side - 1));
    const f64 period = wrap == Wrap::Mirror ? 2.0 * side : side;
    const f64 within = clamp(coordinate - floor(coordinate / period) * period, 0, period - 1);
    return usize(within < side ? within : period - 1 - within);
}

// Of the largest level.
f32 texture_alpha(const Model& model, const Texture& texture, Sampler sampler, Vec2 uv) {
    auto texel = [&](f64 x, f64 y) {
        const usize row = wrapped(y, texture.height, sampler.wrap_v),
                    column = wrapped(x, texture.width, sampler.wrap_u);
        return f32(model.pixels[texture.offset + row * mip_pitch(texture.width) + 4 * column + 3]) / 255;
    };
    const f64 x = f64(uv.x) * texture.width, y = f64(uv.y) * texture.height;
    if (sampler.magnify == Filter::Nearest) return texel(floor(x), floor(y));
    const f64 left = floor(x - 0.5), top = floor(y - 0.5);
    auto row = [&](f64 at) { return lerp(texel(left, at), texel(left + 1, at), f32(x - 0.5 - left)); };
    return lerp(row(top), row(top + 1), f32(y - 0.5 - top));
}

// The sum of the weighted displacements that lie `offset` words into a stream of the morph targets.
template <typename T>
T displacement(const Poser& poser, u32 MorphTarget::*stream, usize offset) {
    T sum = {};
    for (u32 i = 0; poser.weights && i < poser.primitive->targets.count; i++) {
        const u32 first = poser.model->morph_targets[poser.primitive->targets.first + i].*stream;
        if (first != NONE) sum += load_unaligned<T>(poser.model->geometry.data + first + offset) * poser.weights[i];
    }
    return sum;
}

Vec2 vertex_uv(const Poser& poser, u32 set, usize vertex) {
    const Primitive& primitive = *poser.primitive;
    if (set >= primitive.uv_sets) return {};
    const usize offset = 2 * (usize(set) * primitive.vertex_count + vertex);
    return load_unaligned<Vec2>(poser.model->geometry.data + primitive.uvs + offset) +
           displacement<Vec2>(poser, &MorphTarget::uvs, offset);
}

f32 vertex_alpha(const Poser& poser, usize vertex) {
    if (poser.primitive->colors == NONE) return 1;
    const f32 stored = f32(poser.model->geometry[poser.primitive->colors + 2 * vertex + 1] >> 16) / 65535;
    return saturate(stored + displacement<f32>(poser, &MorphTarget::colors, 4 * vertex + 3));
}

} // namespace

bool mask_covers(const Pose& pose, const Poser& poser, u32 material, const u32* vertices, Vec3 shares) {
    const Material& values = pose.materials[material];
    if (!(values.features & FEATURE_MASK)) return true;
    const UvMapping& mapping = values.mappings[SLOT_BASE_COLOR];
    f32 alpha = 0;
    Vec2 uv = {};
    for (usize i = 0; i < 3; i++) {
        alpha += vertex_alpha(poser, vertices[i]) * shares[i];
        uv += vertex_uv(poser, mapping.set, vertices[i]) * shares[i];
    }
    // Dividing by the sum keeps an alpha of exactly 1 from falling short of a cutoff of 1.
    alpha = alpha / (shares.x + shares.y + shares.z) * values.base_color.w;
    if (values.slots >> SLOT_BASE_COLOR & 1) {
        const Model& model = *pose.model;
        const MaterialBindings& bindings = model.bindings[material];
        const Vec3 place = {uv.x, uv.y, 1};
        alpha *= texture_alpha(model, model.textures[bindings.textures[SLOT_BASE_COLOR]],
                               bindings.samplers[SLOT_BASE_COLOR], {dot(mapping.u, place), dot(mapping.v, place)});
    }
    return alpha >= values.alpha_cutoff;
}

} // namespace vt
