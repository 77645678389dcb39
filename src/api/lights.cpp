// Lights of the program's own. A handle holds the slot of the scene's, and the light's number mixed with a tag that
// sets that scene apart from others which had the slot.
#include "api/world.h"

#include "base/hash.h"

namespace vt {
namespace {

constexpr f32 DEFAULT_OUTER_CONE = 45;

bool read_light(const vt_light_desc* given, FreeLight* light, Error* error) {
    constexpr LightKind KINDS[] = {LightKind::Point, LightKind::Spot, LightKind::Directional};
    vt_light_desc desc;
    if (!read_struct(given, &desc, error)) return false;
    const u32 kind = load_unaligned<u32>(&desc.kind); // C may put any value in an enum
    const DVec3 position = read_vector(desc.position), direction = read_vector(desc.direction);
    const Vec3 color = load_unaligned<Vec3>(desc.color);
    const f32 outer = desc.outer_cone == 0 ? DEFAULT_OUTER_CONE : desc.outer_cone;
    if (!require(kind < count_of(KINDS), "the kind of light is unknown", error) ||
        !require(is_finite(to_vec3(position)) && is_finite(direction), "the light's place or direction is not finite",
                 error) ||
        !require(is_finite(color * desc.intensity) && isfinite(desc.range) && min_component(color) >= 0 &&
                     desc.intensity >= 0 && desc.range >= 0,
                 "the light's colour, intensity and range must be finite and not negative", error) ||
        !require(desc.inner_cone >= 0 && desc.inner_cone <= outer && outer <= 90,
                 "the light's cones must lie between 0 and 90 degrees, the inner within the outer", error))
        return false;
    *light = {.light = {color == Vec3{} ? vec3_splat(1) : color, desc.intensity, desc.range, radians(desc.inner_cone),
                        radians(outer), KINDS[kind]},
              .position = position,
              .direction = to_vec3(normalize(direction, {0, -1, 0}))};
    return true;
}

FreeLight* find_light(vt_context* context, vt_light handle, World** world, Error* error) {
    const u32 slot = u32(handle.id) - 1;
    Scene* scene = slot < context->scenes.slots.count ? context->scenes.slots[slot].value : nullptr;
    *world = scene ? &scene->world : nullptr;
    FreeLight* light = scene ? world_find_light(*world, u32(handle.id >> 32) ^ scene->light_tag) : nullptr;
    return require(light, "the light handle is stale, or was never given out", error) ? light : nullptr;
}

} // namespace
} // namespace vt

using namespace vt;

vt_result vt_light_create(vt_context* context, vt_scene handle, const vt_light_desc* desc, vt_light* light,
                          vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        Scene** scene = find(context->scenes, handle.id, "scene", error);
        FreeLight values;
        if (!scene || !read_light(desc, &values, error) || !require(light, "there is nowhere to put the light", error))
            return false;
        const u32 number = world_add_light(&(*scene)->world, values);
        if (number == 0) return fail_memory(error);
        (*scene)->light_tag = u32(hash_bytes(bytes_of(handle.id)));
        light->id = u64(number ^ (*scene)->light_tag) << 32 | u32(handle.id);
        return true;
    });
}

vt_result vt_light_set(vt_context* context, vt_light handle, const vt_light_desc* desc, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        World* world;
        FreeLight* light = find_light(context, handle, &world, error);
        FreeLight values;
        if (!light || !read_light(desc, &values, error)) return false;
        world_set_light(world, light, values);
        return true;
    });
}

void vt_light_release(vt_context* context, vt_light handle) {
    World* world;
    FreeLight* light = context ? find_light(context, handle, &world, nullptr) : nullptr;
    if (light) world_remove_light(world, light);
}
