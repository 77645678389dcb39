// Takes the present view out of the window: as a `vitrine render` command, or as a PNG.
#include "app/viewer.h"
#include "formats/image_write.h"

#include <errno.h>

namespace vt {

struct CommandLine {
    Array<char> text;
    bool is_cut_short;
};

static void append(CommandLine* line, Str text) {
    line->is_cut_short |= !array_append(&line->text, text.data, text.count);
}

static void append_format(CommandLine* line, const char* format, ...) VT_PRINTF(2, 3);
static void append_format(CommandLine* line, const char* format, ...) {
    Scratch scratch;
    va_list arguments;
    va_start(arguments, format);
    const Str text = str_format_list(scratch, format, arguments);
    va_end(arguments);
    line->is_cut_short |= !text.data;
    append(line, text);
}

// As one word of a shell. What a terminal must not be sent is spelt out for printf.
static void append_word(CommandLine* line, const char* word) {
    constexpr const char* PLAIN = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:=@";
    if (*word && !word[strspn(word, PLAIN)]) return append_format(line, " %s", word);
    append(line, " '");
    for (Str rest = word; rest.count;) {
        const Character character = text_first_character(rest);
        const Str bytes = str_sub(rest, 0, character.bytes);
        if (character.is_printable || bytes == "\n") {
            append(line, bytes == "'" ? "'\\''" : bytes);
        } else {
            append(line, "'\"$(printf '");
            for (const char byte : bytes) append_format(line, "\\%03o", u8(byte));
            append(line, "')\"'");
        }
        rest = str_sub(rest, character.bytes);
    }
    append(line, "'");
}

// Absolute, so that the command works in any folder. Links are kept: a model's other files lie beside the link.
static void append_path(CommandLine* line, const char* path) {
    Scratch scratch;
    Str here;
    const char* absolute = path_real(scratch, ".", &here, nullptr) ? path_join(scratch, here, path).data : nullptr;
    append_word(line, absolute ? absolute : path);
}

static void append_point(CommandLine* line, const char* option, const f64 point[3]) {
    append_format(line, " --%s %s,%s,%s", option, format_f64(point[0]).text, format_f64(point[1]).text,
                  format_f64(point[2]).text);
}

static void append_camera(CommandLine* line, const Viewer* viewer) {
    const vt_camera& camera = viewer->steering.camera;
    if (const u32 index = viewer->document.stage.camera; index != NONE) {
        append_format(line, " --camera %u%s", index, viewer->options.ortho ? " --ortho" : "");
        if (viewer->options.fov.given) append_format(line, " --fov %s", format_f64(viewer->options.fov.value).text);
        return;
    }
    append_point(line, "eye", camera.eye);
    append_point(line, "target", camera.target);
    if (const DVec3 up = point_from_array(camera.up); up != DVec3{} && up != DVec3{0, 1, 0})
        append_point(line, "up", camera.up);
    if (fabs(camera.fov - DEFAULT_FOV) > 1e-5) append_format(line, " --fov %s", format_f64(camera.fov).text);
    if (camera.orthographic) append(line, " --ortho");
}

static void append_model(CommandLine* line, const Document& document) {
    const Stage& stage = document.stage;
    const Edits& edits = document.edits;
    if (stage.file_scene != NONE) append_format(line, " --scene %u", stage.file_scene);
    if (stage.variant != NONE) append_format(line, " --variant %u", stage.variant);
    if (stage.animation == VT_ANIMATION_ALL) append(line, " --animation all");
    if (stage.animation >= 0) append_format(line, " --animation %d", stage.animation);
    if (stage.animation != VT_ANIMATION_NONE) append_format(line, " --time %s", format_f64(stage.time).text);
    if (edits.isolated != NONE) append_format(line, " --isolate %u", edits.isolated);
    for (const u32& node : edits.hidden)
        append_format(line, "%s%u", &node == edits.hidden.data ? " --hide " : ",", node);
    for (const MorphWeight& set : edits.weights)
        append_format(line, "%s%u:%u=%s", &set == edits.weights.data ? " --morph " : ",", set.node, set.target,
                      format_f32(set.weight).text);
}

static void append_light(CommandLine* line, const Viewer* viewer) {
    const vt_render_desc& look = viewer->session.look;
    const char* source = viewer->environment.source.text;
    const f32* sun = look.sun_direction;
    if (Str(source) == "white" || Str(source) == "none") {
        append_format(line, " --env %s", source);
    } else if (*source && Str(source) != "studio") {
        append(line, " --env");
        append_path(line, source);
    }
    if (look.environment_rotation != 0)
        append_format(line, " --env-rotation %s", format_f32(look.environment_rotation).text);
    if (sun_is_on(viewer) && (sun[0] != 0 || sun[1] != 0 || sun[2] != 0))
        append_format(line, " --sun %s,%s,%s", format_f32(sun[0]).text, format_f32(sun[1]).text,
                      format_f32(sun[2]).text);
    else
        append_format(line, " --sun %s", sun_is_on(viewer) ? "on" : "off");
    if (look.no_shadows) append(line, " --shadows off");
    if (look.ground) append(line, " --ground on");
}

static void append_picture(CommandLine* line, const Viewer* viewer) {
    constexpr const char* TONEMAPS[] = {"neutral", "aces", "agx", "linear"};
    constexpr const char* OVERLAYS[] = {"", "grid", "wireframe", "grid,wireframe"};
    const vt_render_desc& look = viewer->session.look;
    if (look.background == VT_BACKGROUND_COLOR)
        append_format(line, " --background %06x", look.background_color);
    else
        append(line, " --background env");
    if (look.tonemap != VT_TONEMAP_NEUTRAL) append_format(line, " --tonemap %s", TONEMAPS[look.tonemap]);
    if (look.auto_exposure || look.exposure != 0)
        append_format(line, " --exposure %s", look.auto_exposure ? "auto" : format_f32(look.exposure).text);
    if (look.show) append_format(line, " --show %s", look.show);
    if (look.overlays) append_format(line, " --overlay %s", OVERLAYS[look.overlays]);
    if (look.quality != VT_QUALITY_NORMAL && !viewer->picture.refinement_failed) append(line, " --quality high");
    if (viewer->options.samples == 1) append(line, " --samples 1");
    if (look.shading == VT_SHADING_FORWARD) append(line, " --shading forward");
}

void export_command(Viewer* viewer) {
    CommandLine line = {};
    defer { array_free(&line.text); };
    append(&line, "vitrine render");
    append_path(&line, viewer->files.shown.text);
    append_format(&line, " --size %ux%u", viewer->layout.viewport_size.width, viewer->layout.viewport_size.height);
    append_camera(&line, viewer);
    append_model(&line, viewer->document);
    append_light(&line, viewer);
    append_picture(&line, viewer);
    if (viewer->options.root) {
        append(&line, " --root");
        append_path(&line, viewer->options.root);
    }
    append(&line, " -o '{name}-view.png'");
    if (line.is_cut_short || !array_push(&line.text, 0)) return show_toast(viewer, "Out of memory");
    puts(line.text.data);
    fflush(stdout);
    vt_window_set_clipboard(viewer->window, line.text.data);
    show_toast(viewer, "Copied and printed the render command");
}

static bool save_screenshot(Viewer* viewer, Arena* arena, Str* path, Error* error) {
    vt_pixels pixels = {sizeof pixels};
    Array<u8> file = {};
    defer { array_free(&file); };
    if (!api_call(error, vt_target_read, context_of(viewer), viewer->picture.target, &pixels) ||
        !png_encode(pixels.rgba, pixels.width, pixels.height, &file, error))
        return false;
    for (u32 number = 1;; number++) {
        *path = str_format(arena, "%.*s-%03u.png", VT_STR_ARGS(path_stem(viewer->files.shown.text)), number);
        if (!path->data) return fail_memory(error);
        if (file_claim(path->data, error)) break;
        if (errno != EEXIST) return false;
    }
    if (file_write(path->data, {file.data, file.count}, error)) return true;
    file_remove(path->data, nullptr);
    return false;
}

void export_screenshot(Viewer* viewer) {
    Arena arena = {};
    defer { arena_release(&arena); };
    Str path;
    if (Error error; !save_screenshot(viewer, &arena, &path, &error)) {
        report_error(error);
        return show_problem(viewer, SUBJECT_OTHER, error, "Cannot save the screenshot");
    }
    print_line(stderr, "vitrine: saved %s", path.data);
    show_toast(viewer, "Saved %s", path.data);
}

} // namespace vt
