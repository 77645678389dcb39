#include "app/commands.h"
#include "app/json_writer.h"
#include "app/stage.h"

namespace vt {

struct ListSpec {
    vt_list list;
    const char* name;
    bool can_be_picked; // by an option, so its names are worth showing
};

constexpr ListSpec LISTS[] = {
    {VT_LIST_NODES, "nodes"},
    {VT_LIST_MESHES, "meshes"},
    {VT_LIST_MATERIALS, "materials"},
    {VT_LIST_IMAGES, "images"},
    {VT_LIST_SKINS, "skins"},
    {VT_LIST_LIGHTS, "lights"},
    {VT_LIST_SCENES, "scenes", true},
    {VT_LIST_CAMERAS, "cameras", true},
    {VT_LIST_VARIANTS, "variants", true},
    {VT_LIST_ANIMATIONS, "animations", true},
};

struct Description {
    vt_context* context;
    vt_model model;
    const char* path;
    vt_model_info info;
    vt_scene_info scene;
};

static u32 count_entries(const Description& file, vt_list list) {
    return vt_model_count(file.context, file.model, list);
}

static const char* entry_name(const Description& file, vt_list list, u32 index) {
    return vt_model_name(file.context, file.model, list, index);
}

struct TimeRange {
    f64 start, end;
};

static TimeRange animation_range(const Description& file, u32 index) {
    TimeRange range = {};
    vt_model_animation_range(file.context, file.model, i32(index), &range.start, &range.end, nullptr);
    return range;
}

static void put_names(JsonWriter* json, const char* key, const Description& file, vt_list list) {
    json_open_array(json, key);
    for (u32 i = 0; const char* name = entry_name(file, list, i); i++) json_put_string(json, nullptr, name);
    json_close_array(json);
}

static void print_json(const Description& file) {
    JsonWriter writer = {stdout};
    JsonWriter* json = &writer;
    json_open_object(json, nullptr);
    json_put_string(json, "file", file.path);
    json_put_string(json, "generator", file.info.generator);
    json_put_string(json, "copyright", file.info.copyright);
    for (const ListSpec& spec : LISTS) json_put_count(json, spec.name, count_entries(file, spec.list));
    json_put_count(json, "triangles", file.scene.triangles);
    json_open_object(json, "bounds");
    json_put_numbers(json, "min", slice_of(file.scene.min));
    json_put_numbers(json, "max", slice_of(file.scene.max));
    json_close_object(json);

    json_open_object(json, "names");
    for (const ListSpec& spec : LISTS)
        if (spec.can_be_picked) put_names(json, spec.name, file, spec.list);
    json_close_object(json);
    json_open_array(json, "animation_ranges");
    for (u32 i = 0; i < count_entries(file, VT_LIST_ANIMATIONS); i++) {
        const TimeRange range = animation_range(file, i);
        const f64 times[] = {range.start, range.end};
        json_put_numbers(json, nullptr, slice_of(times));
    }
    json_close_array(json);

    put_names(json, "extensions", file, VT_LIST_EXTENSIONS);
    put_names(json, "warnings", file, VT_LIST_WARNINGS);
    put_names(json, "notes", file, VT_LIST_NOTES);
    json_put_document(json, "xmp", file.info.xmp);
    json_put_count(json, "cooked_bytes", file.info.cooked_bytes);
    json_put_document(json, "cached", file.info.from_cache ? "true" : "false");
    json_close_object(json);
}

static void print_row(const char* label, const char* text) {
    if (*text) print_line(stdout, "  %-11s %s", label, text);
}

static void print_list(const Description& file, const ListSpec& spec) {
    const u32 count = count_entries(file, spec.list);
    print_row(spec.name, format_count(count).text);
    for (u32 i = 0; spec.can_be_picked && i < count; i++) {
        const char* name = entry_name(file, spec.list, i);
        if (spec.list == VT_LIST_ANIMATIONS) {
            const TimeRange range = animation_range(file, i);
            print_line(stdout, "  %13u  %s%s%.4g to %.4g s", i, name, *name ? ", " : "", range.start, range.end);
        } else if (*name) {
            print_line(stdout, "  %13u  %s", i, name);
        }
    }
}

static void print_text(const Description& file) {
    print_line(stdout, "%s", file.path);
    print_row("generator", file.info.generator);
    print_row("copyright", file.info.copyright);
    print_row("triangles", format_count(file.scene.triangles).text);
    const DVec3 low = point_from_array(file.scene.min), high = point_from_array(file.scene.max), size = high - low;
    print_line(stdout, "  size        %.4g x %.4g x %.4g", size.x, size.y, size.z);
    print_line(stdout, "  bounds      %.7g,%.7g,%.7g to %.7g,%.7g,%.7g", low.x, low.y, low.z, high.x, high.y, high.z);
    for (const ListSpec& spec : LISTS) print_list(file, spec);
    for (u32 i = 0; const char* name = entry_name(file, VT_LIST_EXTENSIONS, i); i++)
        print_row(i ? "" : "extensions", name);
    if (*file.info.xmp) {
        printf("  xmp         ");
        JsonWriter json = {stdout};
        json_put_document(&json, nullptr, file.info.xmp);
        printf("\n");
    }
    print_row("warnings", format_count(count_entries(file, VT_LIST_WARNINGS)).text);
}

static bool describe(const Session& session, vt_model model, const char* path, Description* file, Error* error) {
    *file = {session.context, model, path, {sizeof file->info}, {sizeof file->scene}};
    Stage stage;
    if (!stage_open(&stage, session, model, error)) return false;
    defer { stage_close(&stage); };
    return api_call(error, vt_model_describe, session.context, model, &file->info) &&
           api_call(error, vt_scene_describe, session.context, stage.scene, &file->scene);
}

Status command_info(const Options& options) {
    Arena arena = {};
    Array<Input> inputs = {};
    defer {
        array_free(&inputs);
        arena_release(&arena);
    };
    const Status found = inputs_collect(&arena, options.operands, &inputs);
    Session session;
    if (Error error; !session_open(&session, options, nullptr, &error))
        return session_close(&session, report_error(error));

    const char* separator = "";
    auto print = [&](usize index, vt_model model, Error* error) {
        Description file;
        if (!describe(session, model, inputs[index].path, &file, error)) return false;
        if (options.json) {
            print_json(file);
        } else {
            fputs(std::exchange(separator, "\n"), stdout);
            print_text(file);
        }
        fflush(stdout);
        return true;
    };
    const Status status = session_each_model(
        session, inputs, VT_CACHE_READ_ONLY, [](Error*) { return true; }, print);
    return session_close(&session, max(found, status));
}

} // namespace vt
