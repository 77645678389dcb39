#include "app/commands.h"
#include "app/picture_writer.h"
#include "app/stage.h"

#include <unistd.h>

namespace vt {

static bool draw(const Session& session, vt_model model, vt_target target, Size size, vt_pixels* pixels, Error* error) {
    Stage stage;
    if (!stage_open(&stage, session, model, error)) return false;
    defer { stage_close(&stage); };
    vt_camera camera;
    vt_render_desc look = session.look;
    look.camera = &camera;
    return stage_camera(stage, size, &camera, error) &&
           api_call(error, vt_render, session.context, stage.scene, target, &look) &&
           api_call(error, vt_target_read, session.context, target, pixels);
}

static Status render_all(Session* session, Slice<const Input> inputs, Slice<const char*> outputs,
                         PictureFormat format) {
    const Options& options = *session->options;
    if (format == PictureFormat::Jpeg && session->look.background == VT_BACKGROUND_TRANSPARENT) {
        session->look.background = VT_BACKGROUND_COLOR;
        session->look.background_color = 0xffffff;
    }
    const Size size = options.size.value_or(DEFAULT_PICTURE_SIZE);
    vt_target target = {};
    PictureWriter writer = {.trace = options.trace};

    auto prepare = [&](Error* error) {
        const vt_target_desc desc = {sizeof desc, size.width, size.height, options.samples};
        const u32 threads = u32(min<usize>(vt_context_threads(session->context), inputs.count));
        return picture_writer_start(&writer, format, threads, error) && session_wait(session, error) &&
               api_call(error, vt_target_create, session->context, &desc, &target);
    };
    auto render = [&](usize index, vt_model model, Error* error) {
        vt_pixels pixels = {sizeof pixels};
        return draw(*session, model, target, size, &pixels, error) &&
               picture_writer_add(&writer, outputs[index], pixels, error);
    };
    // A batch would only push the models that someone works with out of the cache.
    const vt_cache_use cache = inputs.count > 1 ? VT_CACHE_READ_ONLY : VT_CACHE_READ_WRITE;
    const Status status = session_each_model(*session, inputs, cache, prepare, render);
    return max(status, picture_writer_finish(&writer));
}

Status command_render(const Options& options) {
    Error error;
    PictureFormat format;
    if (!pattern_check(options.output, &format, &error)) return report_usage_error("render", error);
    if (is_standard_output(options.output) && isatty(STDOUT_FILENO)) {
        fail(&error, ErrorCode::InvalidArgument, "-o: standard output is a terminal; redirect it or name a file");
        return report_usage_error("render", error);
    }

    Arena arena = {};
    Array<Input> inputs = {};
    defer {
        array_free(&inputs);
        arena_release(&arena);
    };
    const Status found = inputs_collect(&arena, options.operands, &inputs);
    if (!inputs.count) return found;
    Slice<const char*> outputs;
    if (!outputs_plan(&arena, options.output, inputs, &outputs, &error)) return report_usage_error("render", error);

    Session session;
    if (!session_open(&session, options, nullptr, &error)) return session_close(&session, report_error(error));
    // The device is starting meanwhile.
    if (!outputs_spare_sources(options, inputs, outputs, &error))
        return session_close(&session, report_usage_error("render", error));
    return session_close(&session, max(found, render_all(&session, inputs, outputs, format)));
}

} // namespace vt
