#include "app/commands.h"
#include "app/json_writer.h"
#include "app/stage.h"
#include "app/statistics.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/memory.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>

namespace vt {

constexpr u32 DEFAULT_FRAMES = 200;
constexpr u32 WARM_UP_FRAMES = 5;
constexpr f64 SECONDS_PER_FRAME = 1.0 / 60;
constexpr f64 DEGREES_PER_FRAME = 360.0 / DEFAULT_FRAMES;
constexpr usize MIN_PARSES = 5;
constexpr usize MAX_PARSES = 101;
constexpr f64 PARSE_BUDGET_MS = 500;
constexpr f64 OVERLAP_BUDGET_MS = 1500;
constexpr u32 MIN_OVERLAPPED_FRAMES = 2;

struct PassTimes {
    const char* name;
    Slice<f64> samples; // one for each frame; 0 where the pass did not run
};

// Times are in milliseconds, and NaN where they were not measured.
struct Bench {
    const Options* options;
    const char* path;
    Arena arena;
    Size size;
    u32 frames;

    vt_device_info device;
    u32 threads;
    u64 triangles;
    vt_shading shading;
    vt_raster raster;
    f64 parse = NAN, load_cold = NAN, load_warm = NAN, overlapped_frame = NAN;
    Slice<f64> frame, cpu, gpu, triangles_drawn, shadow_triangles_drawn;
    u32 background_loads;
    PassTimes passes[VT_MAX_PASSES];
    u32 pass_count;
};

// What the frames show, and where they go.
struct Film {
    Stage* stage;
    vt_target target;
    Orbit orbit;
    vt_model loading; // zero unless one is being loaded in the background
};

// ---- Measuring
// -------------------------------------------------------------------------------------------------------

static bool time_parse(Bench* bench, Error* error) {
    f64 samples[MAX_PARSES];
    usize count = 0;
    for (const u64 start = clock_now_ns();
         count < MIN_PARSES || (count < MAX_PARSES && clock_ms_since(start) < PARSE_BUDGET_MS); count++)
        if (!api_call(error, vt_time_parse, bench->path, &samples[count])) return false;
    bench->parse = spread_of({samples, count}).median;
    return true;
}

static bool record_frame(Bench* bench, u32 frame, const vt_frame_stats& stats, Error* error) {
    bench->shading = stats.shading;
    bench->raster = stats.raster;
    bench->gpu[frame] = stats.gpu_ms;
    bench->triangles_drawn[frame] = f64(stats.triangles_drawn);
    bench->shadow_triangles_drawn[frame] = f64(stats.shadow_triangles_drawn);
    for (const vt_pass_time& time : Slice<const vt_pass_time>{stats.passes, stats.pass_count}) {
        u32 pass = 0;
        while (pass < bench->pass_count && Str(bench->passes[pass].name) != time.name) pass++;
        if (pass == VT_MAX_PASSES) continue;
        if (pass == bench->pass_count) {
            bench->passes[bench->pass_count++] = {time.name, arena_push_slice<f64>(&bench->arena, bench->frames)};
            if (!bench->passes[pass].samples.data) return fail_memory(error);
        }
        bench->passes[pass].samples[frame] += time.milliseconds;
    }
    return true;
}

static bool film_draw(Film* film, Error* error) {
    const Session& session = *film->stage->session;
    if (session.options->motion == Motion::Turn)
        orbit_look_round(&film->orbit, DEGREES_PER_FRAME);
    else
        film->orbit.direction.azimuth += DEGREES_PER_FRAME;
    const vt_camera camera = orbit_camera(film->orbit);
    vt_render_desc look = session.look;
    look.camera = &camera;
    return api_call(error, vt_render, session.context, film->stage->scene, film->target, &look);
}

// Starts the background load again whenever it has finished.
static bool keep_loading(Bench* bench, Film* film, Error* error) {
    const Session& session = *film->stage->session;
    if (!bench->options->while_loading) return true;
    if (film->loading.id) {
        if (vt_model_state(session.context, film->loading) == VT_STATE_LOADING) return true;
        if (!api_call(error, vt_model_wait, session.context, film->loading)) return false;
        vt_model_release(session.context, film->loading);
        bench->background_loads++;
    }
    return session_load(session, bench->options->while_loading, VT_CACHE_NONE, &film->loading, error);
}

// Lets the last load end, so that a fault in it is reported however few the frames were.
static bool stop_loading(Film* film, Error* error) {
    vt_context* context = film->stage->session->context;
    if (!film->loading.id) return true;
    const bool is_loaded = api_call(error, vt_model_wait, context, film->loading);
    vt_model_release(context, std::exchange(film->loading, {}));
    return is_loaded;
}

static bool time_single_frames(Bench* bench, Film* film, Error* error) {
    for (u32 i = 0; i < WARM_UP_FRAMES + bench->frames; i++) {
        const bool is_timed = i >= WARM_UP_FRAMES;
        vt_frame_stats stats = {sizeof stats};
        const u64 start = clock_now_ns();
        if ((is_timed && !keep_loading(bench, film, error)) || !stage_play(film->stage, SECONDS_PER_FRAME, error))
            return false;
        const f64 animate_ms = clock_ms_since(start);
        if (!film_draw(film, error) || !api_call(error, vt_context_stats, film->stage->session->context, &stats))
            return false;
        if (!is_timed) continue;
        const u32 frame = i - WARM_UP_FRAMES;
        bench->frame[frame] = clock_ms_since(start);
        bench->cpu[frame] = animate_ms + stats.cpu_ms;
        if (!record_frame(bench, frame, stats, error)) return false;
    }
    return true;
}

// The CPU prepares each frame while the GPU draws the one before.
static bool time_overlapped_frames(Bench* bench, Film* film, Error* error) {
    const f64 affordable = max<f64>(OVERLAP_BUDGET_MS / spread_of(bench->frame).median, MIN_OVERLAPPED_FRAMES);
    const u32 frames = u32(min<f64>(affordable, bench->frames));
    const u64 start = clock_now_ns();
    for (u32 i = 0; i < frames; i++)
        if (!stage_play(film->stage, SECONDS_PER_FRAME, error) || !film_draw(film, error)) return false;
    if (!api_call(error, vt_context_wait, film->stage->session->context)) return false;
    bench->overlapped_frame = clock_ms_since(start) / frames;
    return true;
}

static bool time_frames(Bench* bench, Stage* stage, Error* error) {
    Slice<f64>* series[] = {&bench->frame, &bench->cpu, &bench->gpu, &bench->triangles_drawn,
                            &bench->shadow_triangles_drawn};
    for (Slice<f64>* samples : series) {
        *samples = arena_push_slice<f64>(&bench->arena, bench->frames);
        if (!samples->data) return fail_memory(error);
    }
    const vt_target_desc desc = {sizeof desc, bench->size.width, bench->size.height, bench->options->samples};
    Film film = {stage};
    vt_camera camera;
    if (!api_call(error, vt_target_create, stage->session->context, &desc, &film.target) ||
        !stage_camera(*stage, bench->size, &camera, error))
        return false;
    film.orbit = orbit_from_camera(camera);
    return time_single_frames(bench, &film, error) && stop_loading(&film, error) &&
           time_overlapped_frames(bench, &film, error);
}

enum class Round { Cold, Warm };

static bool run_round(Bench* bench, Session* session, Round round, bool draws, Error* error) {
    if (!session_wait(session, error)) return false;
    bench->device = session->device;
    bench->threads = vt_context_threads(session->context);

    vt_model model;
    Stage stage;
    const u64 start = clock_now_ns();
    if (!session_load(*session, bench->path, VT_CACHE_READ_WRITE, &model, error) ||
        !stage_open(&stage, *session, model, error) || !api_call(error, vt_context_wait, session->context))
        return false;
    const f64 load_ms = clock_ms_since(start);

    vt_model_info info = {sizeof info};
    vt_scene_info scene = {sizeof scene};
    if (!api_call(error, vt_model_describe, session->context, model, &info) ||
        !api_call(error, vt_scene_describe, session->context, stage.scene, &scene))
        return false;
    bench->triangles = scene.triangles;
    if (round == Round::Cold) {
        bench->load_cold = load_ms;
        session_report_warnings(*session, bench->path, model);
    } else if (info.from_cache) {
        bench->load_warm = load_ms;
    } else {
        print_line(stderr, "%s: the cache did not keep the model, so there is no warm time (warning)", bench->path);
    }
    return !draws || time_frames(bench, &stage, error);
}

// Each round has a context of its own, as it would in a new process. Closing it finishes writing the cache.
static Status measure_round(Bench* bench, const char* cache_dir, Round round, bool draws) {
    Session session;
    Error error;
    const bool done =
        session_open(&session, *bench->options, cache_dir, &error) && run_round(bench, &session, round, draws, &error);
    return session_close(&session, done ? Status::Success : report_file_error(bench->path, error));
}

static const char* temporary_folder_create(Arena* arena, Error* error) {
    const char* parent = getenv("TMPDIR");
    if (!parent || !*parent) parent = "/tmp";
    char* path = const_cast<char*>(path_join(arena, parent, "vitrine-bench-XXXXXX").data);
    if (path && mkdtemp(path)) return path;
    fail(error, ErrorCode::Io, "cannot make a temporary folder in %s: %s", parent, strerror(path ? errno : ENOMEM));
    return nullptr;
}

static void temporary_folder_remove(const char* path) {
    auto remove_entry = [](const char* entry, const struct stat*, int, FTW*) { return remove(entry); };
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static Status measure(Bench* bench) {
    Error error;
    const char* cache_dir = temporary_folder_create(&bench->arena, &error);
    if (!cache_dir) return report_error(error);
    defer { temporary_folder_remove(cache_dir); };

    const bool caches = bench->options->cache.value_or(true), draws = bench->frames > 0;
    Status status = measure_round(bench, cache_dir, Round::Cold, draws && !caches);
    if (status == Status::Success && caches) status = measure_round(bench, cache_dir, Round::Warm, draws);
    // Last, so that --root has had its say about the file.
    if (status == Status::Success && !time_parse(bench, &error)) return report_file_error(bench->path, error);
    return status;
}

// ---- Printing
// --------------------------------------------------------------------------------------------------------

static const char* shading_name(vt_shading shading) { return shading == VT_SHADING_FORWARD ? "forward" : "compute"; }
static const char* raster_name(vt_raster raster) { return raster == VT_RASTER_COMPUTE ? "compute" : "hardware"; }
static u32 sample_count(const Bench& bench) { return bench.options->samples ? bench.options->samples : 4; }
static u64 median_count(Slice<f64> samples) { return u64(spread_of(samples).median); }
static f64 peak_rss_mb() { return f64(memory_peak_resident()) / 1e6; }

static void put_rounded(JsonWriter* json, const char* key, f64 value) {
    json_put_number(json, key, round(value * 1e4) / 1e4);
}

static void put_spread(JsonWriter* json, const char* key, Slice<f64> samples) {
    const Spread spread = spread_of(samples);
    json_open_object(json, key);
    put_rounded(json, "median", spread.median);
    put_rounded(json, "p99", spread.p99);
    put_rounded(json, "max", spread.max);
    json_close_object(json);
}

static void print_json(const Bench& bench) {
    JsonWriter writer = {stdout};
    JsonWriter* json = &writer;
    json_open_object(json, nullptr);
    json_put_string(json, "file", bench.path);
    json_put_string(json, "device", bench.device.name);
    json_put_string(json, "driver", bench.device.driver);
    json_put_count(json, "threads", bench.threads);
    json_put_count(json, "triangles", bench.triangles);
    put_rounded(json, "parse_ms", bench.parse);
    put_rounded(json, "load_cold_ms", bench.load_cold);
    put_rounded(json, "load_warm_ms", bench.load_warm);
    json_put_count(json, "frames", bench.frames);
    json_put_count(json, "width", bench.size.width);
    json_put_count(json, "height", bench.size.height);
    json_put_count(json, "samples", sample_count(bench));
    if (bench.frames) json_put_string(json, "shading", shading_name(bench.shading));
    if (bench.frames) json_put_string(json, "raster", raster_name(bench.raster));
    if (bench.frames) json_put_count(json, "triangles_drawn", median_count(bench.triangles_drawn));
    if (bench.frames) json_put_count(json, "shadow_triangles_drawn", median_count(bench.shadow_triangles_drawn));
    if (bench.options->while_loading) json_put_count(json, "background_loads", bench.background_loads);
    put_spread(json, "frame_ms", bench.frame);
    put_rounded(json, "overlapped_frame_ms", bench.overlapped_frame);
    put_spread(json, "cpu_ms", bench.cpu);
    put_spread(json, "gpu_ms", bench.gpu);
    json_open_object(json, "passes");
    for (u32 i = 0; i < bench.pass_count; i++)
        put_rounded(json, bench.passes[i].name, spread_of(bench.passes[i].samples).median);
    json_close_object(json);
    put_rounded(json, "peak_rss_mb", peak_rss_mb());
    json_close_object(json);
}

static void print_spread(const char* indent, const char* label, Slice<f64> samples) {
    const Spread spread = spread_of(samples);
    print_line(stdout, "%s%-*s %10.3f %10.3f %10.3f", indent, 22 - int(strlen(indent)), label, spread.median,
               spread.p99, spread.max);
}

static void print_frames(const Bench& bench) {
    printf("\n%-22s %10s %10s %10s\n", "Frames, ms", "median", "p99", "max");
    print_spread("  ", "whole frame", bench.frame);
    print_spread("  ", "CPU", bench.cpu);
    print_spread("  ", "GPU", bench.gpu);
    for (u32 i = 0; i < bench.pass_count; i++) print_spread("    ", bench.passes[i].name, bench.passes[i].samples);
    printf("\n%u %s at %ux%u, %ux anti-aliasing, %s shading: %.1f a second\n", bench.frames,
           bench.frames == 1 ? "frame" : "frames", bench.size.width, bench.size.height, sample_count(bench),
           shading_name(bench.shading), 1000 / spread_of(bench.frame).median);
    printf("With the CPU working ahead: %.3f ms a frame\n", bench.overlapped_frame);
    printf("Triangles drawn: %s by the %s rasteriser, and %s for shadows\n",
           format_count(median_count(bench.triangles_drawn)).text, raster_name(bench.raster),
           format_count(median_count(bench.shadow_triangles_drawn)).text);
    if (bench.options->while_loading) printf("Loads finished meanwhile: %u\n", bench.background_loads);
}

static void print_table(const Bench& bench) {
    print_line(stdout, "%s, %s triangles", bench.path, format_count(bench.triangles).text);
    print_line(stdout, "%s, %u %s", bench.device.name, bench.threads, bench.threads == 1 ? "thread" : "threads");
    printf("\n%-22s %10s\n", "Loading", "ms");
    printf("  %-20s %10.3f\n", "parse", bench.parse);
    printf("  %-20s %10.3f\n", "cold", bench.load_cold);
    if (isfinite(bench.load_warm)) printf("  %-20s %10.3f\n", "warm", bench.load_warm);
    if (bench.frames) print_frames(bench);
    printf("%sPeak memory: %.0f MB\n", bench.frames ? "" : "\n", peak_rss_mb());
}

Status command_bench(const Options& options) {
    Bench bench = {&options, options.operands[0]};
    defer { arena_release(&bench.arena); };
    bench.size = options.size.value_or(DEFAULT_PICTURE_SIZE);
    bench.frames = options.frames.value_or(DEFAULT_FRAMES);
    const Status status = measure(&bench);
    if (status == Status::Success) (options.json ? print_json : print_table)(bench);
    return status;
}

} // namespace vt
