#include "render/passes.h"

#include "render/compute_raster.h"
#include "render/frame_materials.h"
#include "render/light_grid.h"
#include "scene/cascades.h"
#include "shared/channels.h"

#include <math.h>

namespace vt {
namespace {

constexpr f32 SUN_LUX = 2;
constexpr f32 MAX_EXPOSED_EMISSION = 1024;
constexpr u32 MIN_LIGHTS_TO_CULL = 8;
constexpr f32 GROUND_REACH = 4; // in radii of the model

void plan_camera(Recording* frame, const ViewMatrices& matrices) {
    const View& view = frame->settings->view;
    const Target& target = *frame->target;
    Frame& constants = frame->constants;
    const f32 half_height = view.lens.orthographic ? f32(view.lens.height / 2) : tanf(view.lens.yfov / 2);
    constants.view_projection = matrices.view_projection;
    constants.width = target.width;
    constants.height = target.height;
    constants.orthographic = view.lens.orthographic;
    constants.eye = constants.planes.eye = matrices.eye;
    constants.forward = matrices.forward;
    constants.right = to_vec3(view.right) * (half_height * f32(target.width) / f32(target.height));
    constants.down = to_vec3(view.up) * -half_height;

    const f32 span = matrices.zfar - matrices.znear;
    if (view.lens.orthographic) {
        // Any eye on the axis sees the same. This one keeps every distance positive, and no larger than it must be.
        constants.eye += matrices.forward * (matrices.znear - span);
        constants.depth_to_distance = {2 * span, -span, 1, 0};
    } else {
        const f32 ratio = matrices.znear / matrices.zfar;
        constants.depth_to_distance = {matrices.znear, 0, ratio, 1 - ratio};
    }
}

Aabb plan_ground(Recording* frame) {
    const Aabb model = scene_ground_bounds(frame->scene, frame->renderer->pool);
    if (aabb_is_empty(model)) return model;
    Frame& constants = frame->constants;
    constants.ground_center = {aabb_center(model).x, model.min.y, aabb_center(model).z};
    constants.ground_radius = GROUND_REACH * length(aabb_half_size(model));
    frame->options |= OPTION_GROUND;
    const Vec3 reach = {constants.ground_radius, 0, constants.ground_radius};
    return {constants.ground_center - reach, constants.ground_center + reach};
}

PunctualLight punctual_light(const PosedLight& posed) {
    const Light& light = posed.light;
    PunctualLight result = {.position = posed.position,
                            .inverse_range = light.range > 0 ? 1 / light.range : 0,
                            .to_light = -posed.direction,
                            .directional = light.kind == LightKind::Directional,
                            .intensity = light.color * light.intensity,
                            .cone_offset = 1};
    if (light.kind == LightKind::Spot) {
        result.cone_scale = 1 / max(cosf(light.inner_cone) - cosf(light.outer_cone), 1e-3f);
        result.cone_offset = -cosf(light.outer_cone) * result.cone_scale;
    }
    return result;
}

bool plan_lights(Recording* frame, Arena* scratch) {
    const Slice<const PosedLight> posed = frame->scene->world.lights;
    auto* lights = arena_push<PunctualLight>(scratch, posed.count + 1);
    if (!lights) return false;
    u32 count = 0;
    if (frame->settings->has_sun)
        lights[count++] = {
            .to_light = normalize(frame->settings->to_sun), .directional = 1, .intensity = vec3_splat(SUN_LUX)};
    for (const PosedLight& light : posed) {
        lights[count] = punctual_light(light);
        count += max_component(lights[count].intensity) > 0;
    }
    frame->lights = {lights, count};
    frame->constants.light_count = count;
    if (count) frame->options |= OPTION_LIGHTS;
    if (count < MIN_LIGHTS_TO_CULL || !is_enabled(*frame->settings, Optimization::LightCulling)) return true;
    frame->options |= OPTION_LIGHT_GRID;
    frame->light_masks =
        light_grid_build(scratch, frame->lights, frame->scene->world.bounds, &frame->constants.light_grid);
    return frame->light_masks.data != nullptr;
}

// Metering can only scale what a half float has held, so a rough guess at the light brings it near 1 first.
f32 guess_exposure(const Recording& frame) {
    const Vec3 center = aabb_center(frame.scene->world.bounds);
    f32 radiance = frame.settings->environment->mean_radiance;
    for (const PunctualLight& light : frame.lights) {
        const f32 distance = light.directional ? 1 : max(length(light.position - center), frame.constants.scene_radius);
        radiance += max_component(light.intensity) / (PI * distance * distance);
    }
    for (const SceneMaterial& material : frame.scene->materials)
        radiance = max(radiance, max_component(material.values->emissive) * material.values->emissive_strength /
                                     MAX_EXPOSED_EMISSION);
    return radiance > 1e-20f && radiance < 1e20f ? 1 / radiance : 1;
}

void plan_exposure(Recording* frame) {
    const FrameSettings& settings = *frame->settings;
    Frame& constants = frame->constants;
    constants.exposure = has_option(*frame, OPTION_METERED) ? guess_exposure(*frame) : settings.exposure;
    constants.exposure_bias = settings.exposure;
    constants.environment_scale = settings.environment->scale * constants.exposure;
    constants.environment_turn = {cosf(settings.environment_rotation), sinf(settings.environment_rotation)};
    constants.radiance_texel = 2 / f32(settings.environment->cubes[0].desc.width);
    for (PunctualLight& light : frame->lights) light.intensity *= constants.exposure;
}

// `eye_shift` is how much further the frame's own eye is from everything than the view's.
ShadowCascade shadow_cascade(const Cascade& cascade, f32 map_size, f32 eye_shift) {
    const Mat4 rows = mat4_transpose(cascade.matrix);
    auto to_texels = [&](Vec4 row) { return (row + Vec4{0, 0, 0, 1}) * (map_size / 2); };
    return {{to_texels(rows.columns[0]), to_texels(rows.columns[1]), rows.columns[2]},
            cascade.split + eye_shift,
            cascade.blend,
            cascade.texel_size,
            cascade.texel_size / cascade.depth_range};
}

// Directional lights cast shadows, in order, for as long as there are maps.
void plan_shadows(Recording* frame, const ViewMatrices& matrices, const Aabb* ground) {
    const World& world = frame->scene->world;
    Frame& constants = frame->constants;
    const u32 map_size = target_shadow_map_size(*frame->target);
    const f32 eye_shift = dot(matrices.eye - constants.eye, constants.forward);
    u32 count = 0;
    for (PunctualLight& light : frame->lights) {
        if (!light.directional || count == MAX_SHADOW_MAPS) continue;
        const Cascades fit = cascades_fit({frame->settings->view, world.origin, constants.width, constants.height,
                                           world.bounds, ground, light.to_light, map_size});
        if (count + fit.count > MAX_SHADOW_MAPS) continue;
        light.first_cascade = count;
        light.cascade_count = fit.count;
        for (u32 i = 0; i < fit.count; i++, count++) {
            frame->shadow_views[count] = fit.cascades[i].matrix;
            constants.cascades[count] = shadow_cascade(fit.cascades[i], f32(map_size), eye_shift);
        }
    }
    if (count == 0) return;
    frame->options |= OPTION_SHADOWS;
    frame->needs.shadow_maps = count;
    constants.shadow_map_size = f32(map_size);
    const u64 casters[] = {frame->scene->serial, world.geometry_version, scene_caster_version(*frame->scene),
                           has_option(*frame, OPTION_CHANNEL)};
    for (u32 i = 0; i < count; i++)
        frame->shadow_contents[i] = hash_bytes(bytes_of(frame->shadow_views[i]), hash_bytes(bytes_of(casters)));
}

u32 choose_options(const Recording& frame) {
    const FrameSettings& settings = *frame.settings;
    const DrawList& list = frame.scene->list;
    if (frame.step.kind == StepKind::Survey) return OPTION_SURVEY;
    if (step_marks(frame.step)) return OPTION_CHANNEL; // every surface counts, as in a debug view
    u32 options = (frame.target->samples > 1 ? OPTION_MULTISAMPLED : 0) | (settings.is_forward ? OPTION_FORWARD : 0);
    if (settings.planes >> PLANE_RADIANCE & 1) options |= OPTION_RADIANCE;
    if (settings.channel != NONE)
        return options | OPTION_CHANNEL | TONEMAP_LINEAR << OPTION_TONEMAP_SHIFT |
               (settings.channel == CHANNEL_AMBIENT_OCCLUSION ? OPTION_OCCLUSION : 0);
    if (frame.step.kind != StepKind::Picture)
        options |= OPTION_TRACED | (frame.scene->traced.is_instanced ? OPTION_INSTANCED : 0);
    else if (settings.environment->mean_radiance > 0)
        options |= OPTION_OCCLUSION;
    if (list.has_blended || list.has_glass || frame.scene->has_shaders) options |= OPTION_LAYERS;
    if (settings.background == Background::Environment) options |= OPTION_SKY;
    if (settings.is_metered) options |= OPTION_METERED;
    return options | settings.tonemap << OPTION_TONEMAP_SHIFT;
}

} // namespace

bool frame_plan(Recording* frame, Arena* scratch, Error* error) {
    const FrameSettings& settings = *frame->settings;
    const Scene& scene = *frame->scene;
    const World& world = scene.world;
    Frame& constants = frame->constants;
    if (!own_materials_plan(*frame, error)) return false;
    frame->options = choose_options(*frame);
    const bool is_lit = settings.channel == NONE;
    const Aabb ground = settings.has_ground && is_lit ? plan_ground(frame) : AABB_EMPTY;

    const f32 aspect = f32(frame->target->width) / f32(frame->target->height);
    const ViewMatrices matrices = view_matrices(settings.view, aspect, world.origin, world.bounds);
    plan_camera(frame, matrices);
    constants.scene_radius = aabb_is_empty(world.bounds) ? 1 : f32(length(to_dvec3(aabb_half_size(world.bounds))));
    constants.origin = to_vec3(world.origin);
    constants.channel = settings.channel;
    constants.draw_count = u32(scene.list.draws.count);
    constants.batch_count = u32(scene.list.batches.count);
    if (settings.background == Background::Color) constants.background = to_vec4(settings.background_color, 1);

    if (!plan_lights(frame, scratch) || !overlays_plan(frame, scratch)) return fail_memory(error);
    plan_exposure(frame);
    if (settings.has_shadows && (is_lit || settings.channel == CHANNEL_CASCADES))
        plan_shadows(frame, matrices, has_option(*frame, OPTION_GROUND) ? &ground : nullptr);

    compute_raster_plan(frame);

    TargetNeeds& needs = frame->needs;
    needs.computed_samples = has_option(*frame, OPTION_COMPUTED_SAMPLES);
    needs.computed_shadows = has_option(*frame, OPTION_COMPUTED_SHADOWS);
    needs.pyramid = has_option(*frame, OPTION_PYRAMID);
    needs.forward = settings.is_forward;
    needs.colors = !settings.is_forward && !has_option(*frame, OPTION_SURVEY) && !step_marks(frame->step);
    needs.ids = needs.colors || needs.wires || has_option(*frame, OPTION_TRACED | OPTION_SURVEY) ||
                (scene.has_shaders && has_option(*frame, OPTION_LAYERS));
    needs.planes = settings.planes & (has_option(*frame, OPTION_SURVEY) ? ~PICTURE_PLANES : PICTURE_PLANES);
    if (has_option(*frame, OPTION_TRACED))
        needs.traced_lobes = (scene.traced.has_clearcoat ? TRACED_CLEARCOAT : TRACED_SPECULAR) + 1;
    needs.occlusion = has_option(*frame, OPTION_OCCLUSION);
    needs.layers = has_option(*frame, OPTION_LAYERS);
    needs.layer_heads = needs.layers || settings.channel == CHANNEL_OVERDRAW;
    needs.backdrop = needs.layers && scene.list.has_glass;
    return true;
}

} // namespace vt
