#include "app/json_writer.h"
#include "app/shots.h"
#include "os/file.h"

namespace vt {

static void put_matrix(JsonWriter* json, const char* key, DVec3 x, DVec3 y, DVec3 z, DVec3 origin) {
    const f64 rows[4][4] = {
        {x.x, y.x, z.x, origin.x}, {x.y, y.y, z.y, origin.y}, {x.z, y.z, z.z, origin.z}, {0, 0, 0, 1}};
    json_open_array(json, key);
    for (const auto& row : rows) json_put_numbers(json, nullptr, slice_of(row));
    json_close_array(json);
}

static void put_lens(JsonWriter* json, const ShotCamera& camera, Size size) {
    auto angle = [&](u32 side) { return camera.orthographic ? 0 : 2 * atan(0.5 * side / camera.focal); };
    json_put_string(json, "camera_model", camera.orthographic ? "ORTHOGRAPHIC" : "PINHOLE");
    json_put_number(json, "fl_x", camera.focal);
    json_put_number(json, "fl_y", camera.focal);
    json_put_number(json, "camera_angle_x", angle(size.width));
    json_put_number(json, "camera_angle_y", angle(size.height));
}

static void put_normalization(JsonWriter* json, const Shots& shots) {
    const Normalization space = shots.space;
    const f64 scale = space.scale, center[] = {space.center.x, space.center.y, space.center.z};
    json_open_object(json, "normalization");
    json_put_numbers(json, "center", slice_of(center));
    json_put_number(json, "scale", scale);
    put_matrix(json, "matrix", {scale, 0, 0}, {0, scale, 0}, {0, 0, scale}, -space.center * scale);
    if (shots.animation != VT_ANIMATION_NONE) json_put_numbers(json, "times", shots.measured_times);
    json_close_object(json);
}

struct Saving {
    const BatchPlan& plan;
    usize input;
    const Shots& shots;
    Str folder; // the real path of the file's
};

// The pictures have been written, so their folders exist.
static bool put_path(JsonWriter* json, const char* key, const Saving& saving, Pass pass, u32 shot, Error* error) {
    Scratch scratch;
    const FileName path = plan_picture_path(saving.plan, saving.input, pass, shot);
    const char* spelling = str_copy(scratch, path_dirname(path)).data;
    Str folder;
    if (!spelling) return fail_memory(error);
    if (!path_real(scratch, spelling, &folder, error)) return false;
    const Str real = path_join(scratch, folder, path_basename(path));
    const Str relative = real.data ? path_relative(scratch, saving.folder, real) : real;
    json_put_string(json, key, relative);
    return relative.data || fail_memory(error);
}

static bool put_frame(JsonWriter* json, const Saving& saving, u32 shot, bool has_own_lens, Error* error) {
    constexpr const char* PATH_KEYS[] = {nullptr, "depth_file_path", "normal_file_path", "albedo_file_path",
                                         "id_file_path"};
    const BatchPlan& plan = saving.plan;
    const ShotCamera& camera = saving.shots.cameras[shot];
    const u32 passes = is_standard_output(plan.options.output) ? 0 : plan.passes;
    json_open_object(json, nullptr);
    if (passes && !put_path(json, "file_path", saving, Pass(lowest_bit(passes)), shot, error)) return false;
    for (const Pass pass : slice_of(PASSES).from(1))
        if (passes & pass_bit(pass) && !put_path(json, PATH_KEYS[u32(pass)], saving, pass, shot, error)) return false;
    json_put_count(json, "view", shot % plan.views);
    json_put_count(json, "frame", shot / plan.views);
    if (saving.shots.animation != VT_ANIMATION_NONE) json_put_number(json, "time", camera.time);
    if (has_own_lens) put_lens(json, camera, plan.size);
    json_put_number(json, "target_distance", camera.focus);
    if (camera.near_clip > 0) json_put_number(json, "near_clip", camera.near_clip);
    if (camera.far_clip > 0) json_put_number(json, "far_clip", camera.far_clip);
    put_matrix(json, "transform_matrix", camera.right, camera.up, camera.back, camera.eye);
    json_close_object(json);
    return true;
}

static bool put_document(JsonWriter* json, const Saving& saving, Error* error) {
    const Shots& shots = saving.shots;
    const Size size = saving.plan.size;
    const ShotCamera& first = shots.cameras[0];
    bool lenses_vary = false;
    for (const ShotCamera& camera : shots.cameras)
        lenses_vary |= camera.orthographic != first.orthographic || camera.focal != first.focal;

    json_open_object(json, nullptr);
    json_put_count(json, "w", size.width);
    json_put_count(json, "h", size.height);
    json_put_number(json, "cx", 0.5 * size.width);
    json_put_number(json, "cy", 0.5 * size.height);
    put_lens(json, first, size);
    if (saving.plan.options.normalize) put_normalization(json, shots);
    if (shots.animation == VT_ANIMATION_ALL) json_put_string(json, "animation", "all");
    if (shots.animation >= 0) json_put_count(json, "animation", u32(shots.animation));
    json_open_array(json, "frames");
    for (u32 shot = 0; shot < shots.cameras.count; shot++)
        if (!put_frame(json, saving, shot, lenses_vary, error)) return false;
    json_close_array(json);
    json_close_object(json);
    return true;
}

bool shots_save(const BatchPlan& plan, usize input, const Shots& shots, Error* error) {
    Scratch scratch;
    const FileName path = plan_cameras_path(plan, input);
    const char* folder = str_copy(scratch, path_dirname(path)).data;
    if (!folder) return fail_memory(error);
    Saving saving = {plan, input, shots};
    if (!folder_create(folder, error) || !path_real(scratch, folder, &saving.folder, error)) return false;
    bool is_whole = true;
    const Slice<u8> text = json_gather([&](JsonWriter* json) { is_whole = put_document(json, saving, error); });
    defer { free(text.data); };
    return is_whole && (text.data ? file_write(path.text, text, error) : fail_memory(error));
}

} // namespace vt
