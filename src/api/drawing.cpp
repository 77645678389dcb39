// From a vt_render_desc to a frame, and the frame's times.
#include "api/context.h"
#include "base/defaults.h"

#include "shared/channels.h"

#include <math.h>

namespace vt {
namespace {

constexpr f32 MAX_STOPS = 64;

#define VT_CHANNEL_NAME(constant, number, name) name,
constexpr const char* CHANNEL_NAMES[] = {VT_CHANNELS(VT_CHANNEL_NAME)};

bool read_channel(const char* name, u32* channel, Error* error) {
    *channel = NONE;
    for (u32 i = 0; i < count_of(CHANNEL_NAMES); i++) {
        if (str_equal(name, CHANNEL_NAMES[i])) *channel = i;
    }
    return !name || *channel != NONE || fail(error, ErrorCode::InvalidArgument, "there is no debug view \"%s\"", name);
}

bool check_values(const vt_render_desc& desc, Error* error) {
    static_assert(VT_TONEMAP_ACES == TONEMAP_ACES && VT_TONEMAP_AGX == TONEMAP_AGX &&
                  VT_TONEMAP_LINEAR == TONEMAP_LINEAR);
    static_assert(VT_BACKGROUND_COLOR == u32(Background::Color) && VT_QUALITY_PROGRESSIVE == u32(Quality::Progressive));
    static_assert(VT_RASTER_HARDWARE == u32(Raster::Hardware) &&
                  VT_OPTIMIZE_PARTIAL_UPLOADS == u32(Optimization::PartialUploads));
    static_assert(VT_PLANE_RADIANCE == 1 << PLANE_RADIANCE && VT_PLANE_NODE == 1 << PLANE_NODE);
    auto number = [](const auto& choice) { return load_unaligned<u32>(&choice); }; // C may put any value in an enum
    const Vec3 sun = {desc.sun_direction[0], desc.sun_direction[1], desc.sun_direction[2]};
    return require(number(desc.sun) <= VT_SUN_OFF && number(desc.background) <= VT_BACKGROUND_COLOR &&
                       number(desc.tonemap) <= VT_TONEMAP_LINEAR && number(desc.shading) <= VT_SHADING_FORWARD &&
                       number(desc.quality) <= VT_QUALITY_PROGRESSIVE && number(desc.raster) <= VT_RASTER_HARDWARE,
                   "an enumeration in the render description has an unknown value", error) &&
           require(desc.planes < 1u << PLANE_COUNT && desc.overlays < 2 * VT_OVERLAY_WIREFRAME,
                   "the render description asks for an unknown plane or overlay", error) &&
           require(is_finite(sun) && isfinite(desc.environment_rotation), "a light's direction is not finite", error) &&
           require(fabsf(desc.exposure) <= MAX_STOPS, "the exposure must be within 64 stops of 0", error);
}

Scene* scene_to_draw(vt_context* context, vt_scene handle, Error* error) {
    if (handle.id == 0 && !context->empty_scene) context->empty_scene = scene_create(error);
    Scene** scene = handle.id ? find(context->scenes, handle.id, "scene", error) : &context->empty_scene;
    return scene && *scene && scene_update(&context->renderer, *scene, error) ? *scene : nullptr;
}

bool read_outline(vt_context* context, const Scene& scene, const vt_render_desc& desc, FrameSettings* settings,
                  Error* error) {
    if (desc.outline == 0 && desc.outline_instance.id == 0) return true;
    const u64 id =
        desc.outline_instance.id || !scene.instances.count ? desc.outline_instance.id : scene.instances[0]->handle;
    const InstanceEntry* entry = find(context->instances, id, "instance", error);
    if (!entry) return false;
    settings->outlined_instance = entry->instance;
    settings->outlined = desc.outline - 1;
    return require(entry->scene == &scene, "the instance to outline is in another scene", error) &&
           require(desc.outline <= entry->model->asset.model.nodes.count, "there is no such node to outline", error);
}

bool choose_view(vt_context* context, Scene* scene, PixelRegion region, const vt_camera* camera, View* view,
                 Error* error) {
    if (camera) return view_from_public(camera, view, error);
    const vt_framing framing = {
        .azimuth = VT_DEFAULT_AZIMUTH, .elevation = VT_DEFAULT_ELEVATION, .aspect = f64(region.width) / region.height};
    return frame_scene(context, scene, framing, view, error);
}

FrameSettings plain_settings(const vt_render_desc& desc, const Scene& scene) {
    const Vec3 sun = {desc.sun_direction[0], desc.sun_direction[1], desc.sun_direction[2]};
    const bool has_own_light = desc.environment.id != 0 || scene.world.lights.count > 0;
    const u32 rgb = desc.background_color;
    return {
        .environment_rotation = radians(desc.environment_rotation),
        .has_sun = desc.sun == VT_SUN_AUTO ? !has_own_light : desc.sun == VT_SUN_ON,
        .to_sun = sun == Vec3{} ? DEFAULT_SUN : sun,
        .has_shadows = !desc.no_shadows,
        .has_ground = desc.ground,
        .is_metered = desc.auto_exposure,
        .exposure = exp2f(desc.exposure),
        .background = Background(desc.background),
        .background_color = {srgb8_to_linear(u8(rgb >> 16)), srgb8_to_linear(u8(rgb >> 8)), srgb8_to_linear(u8(rgb))},
        .tonemap = u32(desc.tonemap),
        // Compute has been the faster on every device measured, software included: see docs/frames.md.
        .is_forward = desc.shading == VT_SHADING_FORWARD,
        .quality = Quality(desc.quality),
        .raster = Raster(desc.raster),
        .disabled = desc.disabled,
        .planes = desc.planes == 0 || (desc.planes & VT_PLANE_RADIANCE) ? desc.planes | VT_PLANE_COLOR : desc.planes,
        .has_grid = (desc.overlays & VT_OVERLAY_GRID) != 0,
        .has_wireframe = (desc.overlays & VT_OVERLAY_WIREFRAME) != 0};
}

struct Request {
    Scene* scene;
    Target* target;
    bool is_view;
    PixelRegion region; // else the whole target
    FrameSettings settings;
};

bool read_region(const vt_render_desc& desc, Request* request, Error* error) {
    const PixelRegion region = bit_cast<PixelRegion>(desc.region);
    request->is_view = (region.x | region.y | region.width | region.height) != 0;
    request->region = request->is_view ? region : PixelRegion{0, 0, request->target->width, request->target->height};
    return !request->is_view ||
           (region_check(*request->target, region, error) &&
            require(desc.planes <= VT_PLANE_COLOR, "a frame with a region takes no planes but the colour", error));
}

bool read_request(vt_context* context, vt_scene scene, vt_target target, const vt_render_desc* given, Request* request,
                  Error* error) {
    vt_render_desc desc;
    Target** destination = find(context->targets, target.id, "target", error);
    request->scene = destination ? scene_to_draw(context, scene, error) : nullptr;
    if (!request->scene || !read_struct(given, &desc, error) || !check_values(desc, error)) return false;
    request->target = *destination;
    if (!read_region(desc, request, error)) return false;
    FrameSettings& settings = request->settings;
    settings = plain_settings(desc, *request->scene);
    if (!read_outline(context, *request->scene, desc, &settings, error) ||
        !read_channel(desc.show, &settings.channel, error) ||
        !choose_view(context, request->scene, request->region, desc.camera, &settings.view, error))
        return false;
    const Load* environment = ready_environment(context, desc.environment, error);
    if (environment) settings.environment = &environment->environment;
    return environment != nullptr;
}

} // namespace
} // namespace vt

using namespace vt;

vt_result vt_render(vt_context* context, vt_scene scene, vt_target target, const vt_render_desc* desc, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        const TraceSpan span(pool_trace(context->pool), "draw");
        Request request;
        Renderer* renderer = &context->renderer;
        if (!read_request(context, scene, target, desc, &request, error)) return false;
        if (!request.is_view) return frame_draw(renderer, request.scene, request.target, request.settings, error);
        TargetView* view = view_for_region(renderer, request.target, request.region, error);
        return view && frame_draw(renderer, request.scene, view->target, request.settings, error) &&
               view_deliver(renderer, request.target, view, error);
    });
}

vt_result vt_render_prepare(vt_context* context, vt_scene scene, vt_target target, const vt_render_desc* desc,
                            bool* is_ready, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        Request request;
        bool is_compiled;
        Renderer* renderer = &context->renderer;
        if (!read_request(context, scene, target, desc, &request, error)) return false;
        Target* into =
            request.is_view ? view_stand_in(renderer, request.target, request.region, error) : request.target;
        if (!into || !frame_prepare(renderer, request.scene, into, request.settings, &is_compiled, error)) return false;
        if (is_ready) *is_ready = is_compiled || context->is_in_lockstep; // vt_render then waits
        return true;
    });
}

bool vt_target_converged(vt_context* context, vt_target handle) {
    Target** target = context ? handle_find(context->targets, handle.id) : nullptr;
    return !target || target_is_converged(**target);
}

const char* vt_channel_name(uint32_t index) { return index < count_of(CHANNEL_NAMES) ? CHANNEL_NAMES[index] : nullptr; }

vt_result vt_context_stats(vt_context* context, vt_frame_stats* stats, vt_error* out) {
    return guarded(context, out, [&](Error* error) {
        Renderer* renderer = asset_worker_renderer(&context->worker, error);
        FrameTimes times;
        if (!renderer || !frame_times(renderer, &times, error)) return false;
        vt_frame_stats result = {0, times.options & OPTION_FORWARD ? VT_SHADING_FORWARD : VT_SHADING_COMPUTE,
                                 times.cpu_ms, times.gpu_ms, min<u32>(times.pass_count, VT_MAX_PASSES)};
        for (u32 i = 0; i < result.pass_count; i++)
            result.passes[i] = {times.passes[i].name, times.passes[i].milliseconds};
        result.triangles_drawn = times.triangles;
        result.shadow_triangles_drawn = times.shadow_triangles;
        result.raster = times.options & OPTION_COMPUTED_SAMPLES ? VT_RASTER_COMPUTE : VT_RASTER_HARDWARE;
        return device_check_findings(renderer->device, error) && write_struct(result, stats, error);
    });
}
