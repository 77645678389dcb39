#include "app/session.h"

namespace vt {

static vt_render_desc look_from_options(const Options& options) {
    const bool is_window = options.command == Command::View;
    Background background = options.background.value;
    if (is_window && background.kind == VT_BACKGROUND_TRANSPARENT)
        background = {VT_BACKGROUND_COLOR, WINDOW_BACKGROUND};

    vt_render_desc look = {sizeof look};
    look.environment_rotation = options.env_rotation;
    look.sun = options.sun.mode;
    for (usize axis = 0; axis < 3; axis++) look.sun_direction[axis] = options.sun.direction[axis];
    look.no_shadows = !options.shadows.value_or(true);
    look.ground = options.ground.value_or(is_window);
    look.auto_exposure = options.exposure.automatic;
    look.exposure = options.exposure.stops;
    look.background = background.kind;
    look.background_color = background.color;
    look.tonemap = options.tonemap;
    look.shading = options.shading;
    look.quality = options.quality.value_or(is_window ? VT_QUALITY_HIGH : VT_QUALITY_NORMAL);
    if (is_window && look.quality == VT_QUALITY_HIGH) look.quality = VT_QUALITY_PROGRESSIVE;
    look.show = options.show;
    look.overlays = options.overlays;
    look.raster = options.raster;
    look.disabled = options.disabled;
    return look;
}

bool report_device_faults(vt_context* context) {
    char text[16 * KIB];
    if (vt_explain_devices(context, text, sizeof text, nullptr) != VT_OK) return false;
    for (Str rest = text; rest.count;) {
        const Str line = str_split(&rest, '\n');
        print_line(stderr, "%.*s", VT_STR_ARGS(line));
    }
    return *text != 0;
}

bool session_open(Session* session, const Options& options, const char* cache_dir, Error* error) {
    *session = {&options, nullptr, look_from_options(options), {sizeof session->device}};
    vt_context_desc desc = {sizeof desc};
    desc.threads = options.threads;
    desc.device = options.device;
    desc.cache_dir = cache_dir;
    desc.no_cache = !options.cache.value_or(true);
    desc.no_device = options.command == Command::Info || options.command == Command::Cache;
    desc.windows = options.command == Command::View;
    desc.validate = options.validate;
    desc.trace = options.trace;
    if (!api_call(error, vt_context_create, &desc, &session->context)) return false;
    return !options.env ||
           api_call(error, vt_environment_load, session->context, options.env, &session->look.environment);
}

bool session_wait_for_device(Session* session, Error* error) {
    const Options& options = *session->options;
    if (!api_call(error, vt_context_device, session->context, &session->device)) return false;
    // An index may have been meant for a GPU that is not there, so only a name shows that software is wanted.
    u32 index;
    const bool is_named = options.device && !str_parse_u32(options.device, &index);
    if (session->device.kind != VT_DEVICE_SOFTWARE || is_named) return true;
    print_line(stderr, "vitrine: %s drawing in software, with %s",
               options.device ? "the chosen device is no GPU, so" : "no usable GPU, so", session->device.name);
    report_device_faults(session->context);
    return true;
}

bool session_wait(Session* session, Error* error) {
    const vt_environment environment = session->look.environment;
    return session_wait_for_device(session, error) &&
           (!environment.id || api_call(error, vt_environment_wait, session->context, environment));
}

Status session_close(Session* session, Status status) {
    if (!session->context || vt_context_destroy(std::exchange(session->context, nullptr)) == VT_OK) return status;
    print_line(stderr, "vitrine: Vulkan's validation layers found faults");
    return max(status, Status::Failed);
}

bool session_load(const Session& session, const char* path, vt_cache_use cache, vt_model* model, Error* error) {
    vt_model_desc desc = options_model_desc(*session.options, path);
    desc.cache = cache;
    return api_call(error, vt_model_load, session.context, &desc, model);
}

void session_report_warnings(const Session& session, const char* path, vt_model model) {
    for (u32 i = 0; const char* text = vt_model_name(session.context, model, VT_LIST_WARNINGS, i); i++)
        print_line(stderr, "%s: %s (warning)", path, text);
    for (u32 i = 0; const char* text = vt_model_name(session.context, model, VT_LIST_NOTES, i); i++)
        print_line(stderr, "%s: %s (note)", path, text);
}

} // namespace vt
