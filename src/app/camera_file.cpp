#include "app/camera_file.h"

#include "base/array.h"
#include "formats/json.h"
#include "os/file.h"

namespace vt {

constexpr f64 PIXEL_TOLERANCE = 0.05;
constexpr f64 AXIS_TOLERANCE = 1e-3;

// A value, and its place in the text for messages. The place is null when the file lacks it.
struct Number {
    const char* where;
    f64 value;
};

// These may stand at the top of the file or in a frame.
struct Intrinsics {
    Number w, h, fl_x, fl_y, cx, cy, angle_x, angle_y, near_clip, far_clip, focus;
    Maybe<bool> orthographic;
};

constexpr struct {
    Str key;
    Number Intrinsics::*member;
    f64 low, high;
} LENS_NUMBERS[] = {{"w", &Intrinsics::w, 1, MAX_SIDE},
                    {"h", &Intrinsics::h, 1, MAX_SIDE},
                    {"fl_x", &Intrinsics::fl_x, 1e-30, 1e30},
                    {"fl_y", &Intrinsics::fl_y, 1e-30, 1e30},
                    {"cx", &Intrinsics::cx, -1e30, 1e30},
                    {"cy", &Intrinsics::cy, -1e30, 1e30},
                    {"camera_angle_x", &Intrinsics::angle_x, 0, 3.1415926},
                    {"camera_angle_y", &Intrinsics::angle_y, 0, 3.1415926},
                    {"near_clip", &Intrinsics::near_clip, 0, 1e300},
                    {"far_clip", &Intrinsics::far_clip, 0, 1e300},
                    {"target_distance", &Intrinsics::focus, 0, 1e300}};
constexpr Str DISTORTIONS[] = {"k1", "k2", "k3", "k4", "k5", "k6", "p1", "p2", "distortion_params"};
constexpr Str PINHOLE_MODELS[] = {"PINHOLE", "SIMPLE_PINHOLE", "OPENCV", "RADIAL", "SIMPLE_RADIAL", "FULL_OPENCV"};

struct CameraEntry {
    const char* where;
    Intrinsics lens;
    ShotCamera camera;
    u32 view, frame; // NONE when the file lacks them
};

static void read_distortion(JsonReader* json) {
    const char* where = json->at;
    f64 value;
    if (json_read(json, &value) && value != 0)
        json_fail(json, where, "lens distortion cannot be drawn; undistort the cameras first");
}

static void read_camera_model(JsonReader* json, Intrinsics* lens) {
    const char* where = json->at;
    Str name;
    if (!json_read(json, &name)) return;
    lens->orthographic = {true, name == "ORTHOGRAPHIC" || name == "ORTHOPHOTO"};
    for (const Str known : PINHOLE_MODELS)
        if (name == known) return;
    if (!lens->orthographic.value)
        json_fail(json, where, "a camera of the kind '%.*s' cannot be drawn, only PINHOLE and ORTHOGRAPHIC",
                  VT_STR_ARGS(str_sub(name, 0, 60)));
}

static void read_lens_member(JsonReader* json, Str key, Intrinsics* lens) {
    const char* where = json->at;
    if (json_kind(json) == JsonKind::Null) return json_skip(json);
    if (key == "camera_model") return read_camera_model(json, lens);
    for (const auto& known : LENS_NUMBERS) {
        if (key != known.key) continue;
        Number& number = lens->*known.member;
        number.where = where;
        if (json_read(json, &number.value) && !(number.value >= known.low && number.value <= known.high))
            json_fail(json, where, "%g is not between %g and %g", number.value, known.low, known.high);
        return;
    }
    for (const Str name : DISTORTIONS) {
        if (key != name) continue;
        if (json_kind(json) != JsonKind::Array) return read_distortion(json);
        for ([[maybe_unused]] const u32 index : json_array(json)) read_distortion(json);
        return;
    }
    bool is_fisheye = false;
    if (key != "is_fisheye") return json_skip(json);
    if (json_read(json, &is_fisheye) && is_fisheye) json_fail(json, where, "a fisheye lens cannot be drawn");
}

static void read_matrix(JsonReader* json, ShotCamera* camera) {
    const char* where = json->at;
    f64 m[4][4] = {{}, {}, {}, {0, 0, 0, 1}};
    u32 rows = 0;
    for (const u32 row : json_array(json)) json_read(json, m[min(rows = row + 1, 4u) - 1], 4);
    if (rows != 3 && rows != 4) json_fail(json, where, "the matrix has %u rows, and should have 4", rows);
    if (fabs(m[3][0]) + fabs(m[3][1]) + fabs(m[3][2]) + fabs(m[3][3] - 1) > AXIS_TOLERANCE)
        json_fail(json, where, "the last row is not 0, 0, 0, 1; the matrix should be given row by row");

    auto column = [&](u32 i) { return DVec3{m[0][i], m[1][i], m[2][i]}; };
    const f64 scale = length(column(2));
    const f64 unit = fabs(scale - 1) < 1e-12 ? 1 : scale; // our own axes keep every bit
    camera->right = column(0) / unit;
    camera->up = column(1) / unit;
    camera->back = column(2) / unit;
    camera->eye = column(3);
    if (!(length(cross(camera->up, camera->back) - camera->right) < AXIS_TOLERANCE &&
          length(cross(camera->back, camera->right) - camera->up) < AXIS_TOLERANCE &&
          fabs(length(camera->up) - 1) < AXIS_TOLERANCE))
        json_fail(json, where, "the camera's axes are mirrored, sheared or of unequal lengths");
}

static CameraEntry read_entry(JsonReader* json) {
    CameraEntry entry = {.where = json->at, .view = NONE, .frame = NONE};
    bool has_matrix = false;
    for (const Str key : json_object(json)) {
        const bool is_number = json_kind(json) == JsonKind::Number;
        has_matrix |= key == "transform_matrix";
        if (key == "transform_matrix")
            read_matrix(json, &entry.camera);
        else if (key == "time" && is_number)
            json_read(json, &entry.camera.time);
        else if (key == "view" && is_number)
            json_read(json, &entry.view);
        else if (key == "frame" && is_number)
            json_read(json, &entry.frame);
        else
            read_lens_member(json, key, &entry.lens);
    }
    if (!has_matrix) json_fail(json, entry.where, "there is no transform_matrix");
    return entry;
}

// A frame that says anything of its focal length says all of it.
static Intrinsics inherit(Intrinsics lens, Intrinsics common) {
    if (lens.fl_x.where || lens.fl_y.where || lens.angle_x.where || lens.angle_y.where)
        common.fl_x = common.fl_y = common.angle_x = common.angle_y = {};
    for (const auto& known : LENS_NUMBERS)
        if (!(lens.*known.member).where) lens.*known.member = common.*known.member;
    if (!lens.orthographic.given) lens.orthographic = common.orthographic;
    return lens;
}

static Size size_of(const Intrinsics& lens, Size fallback) {
    auto side = [](Number length, Number centre, u32 otherwise) {
        if (!length.where && !centre.where) return otherwise;
        return u32(clamp(round(length.where ? length.value : 2 * centre.value), 1, MAX_SIDE));
    };
    return {side(lens.w, lens.cx, fallback.width), side(lens.h, lens.cy, fallback.height)};
}

static void check_centre(JsonReader* json, Number centre, u32 side) {
    if (centre.where && fabs(centre.value - 0.5 * side) > PIXEL_TOLERANCE)
        json_fail(json, centre.where, "the principal point is at %g, and only one at the centre, %g, can be drawn",
                  centre.value, 0.5 * side);
}

// At another size than the file's, the horizontal field of view is kept.
static void apply_lens(JsonReader* json, const Intrinsics& lens, Size size, CameraEntry* entry) {
    const Size own = size_of(lens, size);
    ShotCamera& camera = entry->camera;
    camera.orthographic = lens.orthographic.value;
    auto focal = [&](Number length, Number angle, u32 side) {
        if (length.where || camera.orthographic || angle.value == 0) return length;
        return Number{angle.where, 0.5 * side / tan(0.5 * angle.value)};
    };
    const Number x = focal(lens.fl_x, lens.angle_x, own.width), y = focal(lens.fl_y, lens.angle_y, own.height);
    if (!x.where && !y.where)
        json_fail(json, entry->where, camera.orthographic ? "there is no fl_x" : "there is no fl_x or camera_angle_x");
    if (x.where && y.where && fabs(y.value / x.value - 1) * 0.5 * own.height > PIXEL_TOLERANCE)
        json_fail(json, y.where, "at %ux%u the focal lengths are %g and %g, and only square pixels can be drawn",
                  own.width, own.height, x.value, y.value);
    check_centre(json, lens.cx, own.width);
    check_centre(json, lens.cy, own.height);
    if (lens.far_clip.value != 0 && lens.far_clip.value <= lens.near_clip.value)
        json_fail(json, lens.far_clip.where, "it is not beyond near_clip");
    camera.focal = (x.where ? x.value : y.value) * (f64(size.width) / own.width);
    camera.focus = lens.focus.value;
    camera.near_clip = lens.near_clip.value;
    camera.far_clip = lens.far_clip.value;
}

static u32 count_views(Slice<const CameraEntry> entries) {
    const u32 all = u32(entries.count), views = entries[all - 1].view + 1;
    if (views == 0 || all % views != 0) return all;
    for (u32 i = 0; i < all; i++)
        if (entries[i].view != i % views || entries[i].frame != i / views) return all;
    return views;
}

static void read_normalization(JsonReader* json, CameraFile* file) {
    file->is_normalized = true;
    for (const Str key : json_object(json)) {
        if (key != "times") {
            json_skip(json);
            continue;
        }
        file->measured_times = {arena_push<f64>(json->arena, MAX_MEASURED_POSES), 0};
        if (!file->measured_times.data) json_fail_memory(json);
        for (const u32 index : json_array(json)) {
            f64 time;
            if (index == MAX_MEASURED_POSES)
                json_fail(json, json->at, "there are more than %u times", MAX_MEASURED_POSES);
            else if (json_read(json, &time) && isfinite(time))
                file->measured_times.data[file->measured_times.count++] = time;
        }
    }
}

static void read_document(JsonReader* json, Intrinsics* common, Array<CameraEntry>* entries, CameraFile* file) {
    const char* start = json->at;
    for (const Str key : json_object(json)) {
        if (key == "normalization" && json_kind(json) == JsonKind::Object) {
            read_normalization(json, file);
        } else if (key == "frames") {
            for (const u32 index : json_array(json)) {
                if (index == MAX_SHOTS) json_fail(json, json->at, "there are more than %u cameras", MAX_SHOTS);
                if (!array_push(entries, read_entry(json))) json_fail_memory(json);
            }
        } else if (Str name; key == "animation" && json_kind(json) == JsonKind::String) {
            if (json_read(json, &name)) file->animation = str_copy(json->arena, name).data;
        } else if (u32 index = 0; key == "animation" && json_kind(json) == JsonKind::Number) {
            if (json_read(json, &index)) file->animation = str_format(json->arena, "%u", index).data;
        } else {
            read_lens_member(json, key, common);
        }
    }
    if (!entries->count) json_fail(json, start, "there are no cameras: \"frames\" is missing or empty");
}

bool camera_file_read(Arena* arena, const char* path, Maybe<Size> wanted, Size fallback, CameraFile* file,
                      Error* error) {
    *file = {};
    Scratch scratch(arena);
    Bytes bytes;
    if (!file_read(scratch, path, &bytes, error)) return false;
    const Str text = str_from_bytes(bytes);
    JsonReader json = json_begin(str_sub(text, str_starts_with(text, "\xef\xbb\xbf") ? 3 : 0), arena, error);
    Intrinsics common = {};
    Array<CameraEntry> entries = {};
    defer { array_free(&entries); };
    read_document(&json, &common, &entries, file);
    if (!json_end(&json)) return error_prefix(error, "%s: ", path);

    file->size = wanted.value_or(size_of(inherit(entries[0].lens, common), fallback));
    file->views = count_views(entries);
    file->cameras = arena_push_slice<ShotCamera>(arena, entries.count);
    if (!file->cameras.data) return fail_memory(error);
    for (usize i = 0; i < entries.count; i++) {
        const Intrinsics lens = inherit(entries[i].lens, common);
        if (!wanted.given && size_of(lens, file->size) != file->size)
            json_fail(&json, entries[i].where, "its size is not that of the first; give all one with --size");
        apply_lens(&json, lens, file->size, &entries[i]);
        file->cameras[i] = entries[i].camera;
    }
    return !json.failed || error_prefix(error, "%s: ", path);
}

} // namespace vt
