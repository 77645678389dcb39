// Rays from cameras, and what they hit.
#include "api/world.h"

#include "scene/raycast.h"

namespace vt {
namespace {

bool read_ray(const vt_ray* given, Ray* ray, Error* error) {
    vt_ray desc;
    if (!read_struct(given, &desc, error)) return false;
    *ray = {read_vector(desc.origin),
            normalize(read_vector(desc.direction)),
            desc.min_distance,
            desc.max_distance == 0 ? INFINITY : desc.max_distance,
            desc.radius,
            desc.spread,
            desc.back_faces};
    return require(is_finite(ray->origin) && ray->direction != DVec3{},
                   "the ray's origin and direction must be finite, and the direction not zero", error) &&
           require(ray->min_distance <= ray->max_distance, "the ray's distances are out of order, or not numbers",
                   error) &&
           require(ray->radius >= 0 && ray->spread >= 0 && isfinite(ray->radius + ray->spread),
                   "the ray's radius and spread must be finite and not negative", error);
}

vt_hit public_hit(const Scene& scene, const RayHit& hit) {
    if (!hit.actor) return {0, {}, NONE, NONE, NONE, NONE, NONE};
    usize index = 0;
    while (scene.world.actors[index] != hit.actor) index++;
    const Model& model = *hit.actor->pose->model;
    const Placement& placement = hit.actor->pose->placements[hit.placement];
    vt_hit result = {.instance = {scene.instances[index]->handle},
                     .node = placement.node,
                     .mesh = placement.mesh,
                     .primitive = hit.primitive - model.meshes[placement.mesh].primitives.first,
                     .material = public_material(model, hit.material),
                     .triangle = hit.element,
                     .distance = hit.distance};
    write_vector(hit.point, result.point);
    write_vector(hit.normal, result.normal);
    return result;
}

} // namespace
} // namespace vt

using namespace vt;

vt_result vt_camera_ray(const vt_camera* camera, uint32_t width, uint32_t height, double x, double y, double reach,
                        vt_ray* ray, vt_error* out) {
    return guarded(out, [&](Error* error) {
        View view;
        if (!require(camera && width && height, "a ray needs a camera and the size of its picture", error) ||
            !require(isfinite(x + y + reach) && reach >= 0,
                     "the place and the reach must be finite, and the reach not negative", error) ||
            !view_from_public(camera, &view, error))
            return false;
        const Lens& lens = view.lens;
        const f64 pixel = 2.0 * view_half_size(view, 1).y / height;
        const DVec3 aside = (view.right * (x - 0.5 * width) + view.up * (0.5 * height - y)) * pixel;
        const DVec3 along = lens.orthographic ? -view.back : aside - view.back;
        const f64 stretch = length(along);
        vt_ray result = {.min_distance = lens.orthographic && !lens.clips_behind ? -INFINITY : lens.znear * stretch,
                         .max_distance = lens.zfar * stretch};
        (lens.orthographic ? result.radius : result.spread) = reach * pixel / stretch;
        write_vector(lens.orthographic ? view.eye + aside : view.eye, result.origin);
        write_vector(along / stretch, result.direction);
        return write_struct(result, ray, error);
    });
}

vt_result vt_scene_raycast(vt_context* context, vt_scene handle, const vt_ray* given, vt_hit* hit, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        const Scene* scene = find_scene(context, handle, error);
        Ray ray;
        RayHit found;
        return scene && read_ray(given, &ray, error) &&
               (world_raycast(scene->world, ray, &found) || fail_memory(error)) &&
               write_struct(public_hit(*scene, found), hit, error);
    });
}
