// What the commands share of the library: a context set up as the options say, and models loaded through it.
#pragma once

#include "app/inputs.h"
#include "app/options.h"

namespace vt {

static_assert(int(ErrorCode::Validation) == VT_ERROR_VALIDATION && int(ErrorCode::NoDevice) == VT_ERROR_NO_DEVICE);

// Calls a function of the public API whose last parameter is the error, in the style of the rest of the program.
template <typename Function, typename... Arguments>
[[nodiscard]] bool api_call(Error* error, Function* function, Arguments... arguments) {
    vt_error failure;
    const vt_result result = function(arguments..., &failure);
    return result == VT_OK || fail(error, ErrorCode(result), "%s", failure.message);
}

constexpr Size DEFAULT_PICTURE_SIZE = {1024, 1024};
constexpr u32 WINDOW_BACKGROUND = 0xd9dce1;

struct Session {
    const Options* options;
    vt_context* context;
    vt_render_desc look; // all but the camera
    vt_device_info device;
};

// Writes what is wrong with the system's Vulkan set-up, and says whether anything is. The context may be null.
bool report_device_faults(vt_context* context);

// Starts the device and the environment, and waits for neither. `cache_dir` is null for the user's own.
[[nodiscard]] bool session_open(Session* session, const Options& options, const char* cache_dir, Error* error);
// Says so on standard error if drawing has fallen back to software.
[[nodiscard]] bool session_wait_for_device(Session* session, Error* error);
// For the device and the environment.
[[nodiscard]] bool session_wait(Session* session, Error* error);
// Reports what validation found, and returns `status` or a graver one. A session that never opened is allowed.
Status session_close(Session* session, Status status);

[[nodiscard]] bool session_load(const Session& session, const char* path, vt_cache_use cache, vt_model* model,
                                Error* error);
// Writes a loaded model's warnings and notes to standard error.
void session_report_warnings(const Session& session, const char* path, vt_model model);

// Calls `use(index, model, error)` for each input in turn, while the next few load. A failure is reported and the rest
// go on, unless the device or standard output is lost. `prepare(error)` runs once, when the first loads have started.
template <typename Prepare, typename Use>
Status session_each_model(const Session& session, Slice<const Input> inputs, vt_cache_use cache, Prepare prepare,
                          Use use) {
    constexpr usize WINDOW = 4; // models in memory at once
    struct Load {
        bool started;
        vt_model model;
        Error error;
    } loads[WINDOW] = {};
    auto start = [&](usize i) {
        Load& load = loads[i % WINDOW];
        load.started = i < inputs.count && session_load(session, inputs[i].path, cache, &load.model, &load.error);
    };
    for (usize i = 0; i < WINDOW; i++) start(i);
    if (Error error; !prepare(&error)) return report_error(error);

    Status status = Status::Success;
    for (usize i = 0; i < inputs.count && status != Status::NoDevice && !ferror(stdout); i++) {
        Load& load = loads[i % WINDOW];
        const bool loaded = load.started && api_call(&load.error, vt_model_wait, session.context, load.model);
        if (loaded) session_report_warnings(session, inputs[i].path, load.model);
        if (!loaded || !use(i, load.model, &load.error))
            status = max(status, report_file_error(inputs[i].path, load.error));
        if (load.started) vt_model_release(session.context, load.model);
        start(i + WINDOW);
    }
    return status;
}

} // namespace vt
