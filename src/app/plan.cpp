#include "app/plan.h"

#include "app/session.h"
#include "os/file.h"

namespace vt {

constexpr ErrorCode USAGE = ErrorCode::InvalidArgument;
constexpr Size SHEET_PICTURE_SIZE = {256, 256};
constexpr u32 TURNTABLE_FRAMES = 60;

static Str extension_of(Str pattern) {
    const Str extension = str_sub(pattern, str_find_last(pattern, '.'));
    return extension.count && str_find(extension, '/') == NOT_FOUND ? extension : "";
}

static bool read_format(Str pattern, PictureFormat* format) {
    constexpr struct {
        Str extension;
        PictureFormat format;
    } FORMATS[] = {{".png", PictureFormat::Png},
                   {".jpg", PictureFormat::Jpeg},
                   {".jpeg", PictureFormat::Jpeg},
                   {".exr", PictureFormat::Exr},
                   {".npy", PictureFormat::Npy}};
    for (const auto& known : FORMATS) {
        *format = known.format;
        if (str_equal_ignore_case(extension_of(pattern), known.extension)) return true;
    }
    return false;
}

static bool check_output(BatchPlan* plan, u32* fields, Error* error) {
    const char* pattern = plan->options.output;
    if (!pattern || is_standard_output(pattern)) return true;
    if (!pattern_check("-o", pattern, fields, error)) return false;
    if (read_format(pattern, &plan->format)) return true;
    if (const Str extension = extension_of(pattern); extension.count)
        return fail(error, USAGE, "-o: pictures are .png or .jpg, or .exr or .npy for linear values, not %.*s",
                    VT_STR_ARGS(extension));
    return fail(error, USAGE,
                "-o: '%s' should end in .png, .jpg, .exr or .npy; to fill a folder, write '%s%s{name}.png'", pattern,
                pattern, str_ends_with(pattern, "/") ? "" : "/");
}

static bool check_other_outputs(BatchPlan* plan, Error* error) {
    const Options& options = plan->options;
    if (options.sheet && (!read_format(options.sheet, &plan->sheet_format) || plan->sheet_format > PictureFormat::Jpeg))
        return fail(error, USAGE, "--sheet: '%s' should end in .png or .jpg", options.sheet);
    if (is_standard_output(options.report) && is_standard_output(options.output))
        return fail(error, USAGE, "-o and --report cannot both go to standard output");
    if (is_standard_output(options.save_cameras)) return fail(error, USAGE, "--save-cameras takes a file, not '-'");
    u32 fields;
    if (!pattern_check("--save-cameras", options.save_cameras, &fields, error)) return false;
    return fields < field_bit(Field::View) ||
           fail(error, USAGE,
                "--save-cameras: a model's cameras are one file, so its fields are {name}, {dir} and {index}");
}

static bool adopt_cameras(Arena* arena, u32 fields, BatchPlan* plan, Error* error) {
    Options& options = plan->options;
    const CameraFile& file = plan->cameras;
    if (!camera_file_read(arena, options.cameras, options.size, plan->size, &plan->cameras, error)) return false;
    plan->size = file.size;
    plan->views = file.views;
    options.normalize |= file.is_normalized;
    const u32 frames = u32(file.cameras.count / file.views);
    const bool is_sequence = options_ask_sequence(options);
    plan->has_recorded_times = file.animation && !options.time.given && !is_sequence;
    options.may_stand_still = !options.animation;
    if (!options.animation) options.animation = file.animation;
    // Frames without times are those of a turntable round a still model.
    if (!options.animation && frames > 1 && !is_sequence && !options.time.given) options.animation = "none";
    if (frames > 1) {
        if (options.frames.value_or(frames) != frames)
            return fail(error, USAGE, "--frames is %u, but %s has %u", options.frames.value, options.cameras, frames);
        options.frames = {true, plan->frames = frames};
    } else if (!is_sequence && fields & field_bit(Field::Frame) && !(fields & field_bit(Field::View))) {
        // The file itself calls its cameras frames.
        swap(plan->views, plan->frames);
    }
    return true;
}

bool plan_make(Arena* arena, const Options& options, BatchPlan* plan, Error* error) {
    *plan = {options};
    plan->options.shard.count = max(options.shard.count, 1u);
    plan->size = options.size.value_or(options.output ? DEFAULT_PICTURE_SIZE : SHEET_PICTURE_SIZE);
    plan->passes = options.passes || !options.output ? options.passes : pass_bit(Pass::Color);
    plan->views = max(options.views, 1u);
    plan->frames = options.frames.value_or(options.fps.given ? 0 : options.turntable ? TURNTABLE_FRAMES : 1);
    u32 fields = 0;
    if (!check_output(plan, &fields, error) || !check_other_outputs(plan, error)) return false;
    if (options.cameras && !adopt_cameras(arena, fields, plan, error)) return false;
    return u64(plan->views) * plan->frames <= MAX_SHOTS ||
           fail(error, USAGE, "%u views of %u frames are more than %u pictures of a model", plan->views, plan->frames,
                MAX_SHOTS);
}

usize plan_share(const BatchPlan& plan) {
    const Shard shard = plan.options.shard;
    return (plan.inputs.count + (shard.count - 1 - shard.index)) / shard.count;
}

usize plan_input_index(const BatchPlan& plan, usize position) {
    return position * plan.options.shard.count + plan.options.shard.index;
}

PictureFormat plan_format(const BatchPlan& plan, Pass pass) {
    const bool is_numbers = pass == Pass::Depth || pass == Pass::Id;
    return is_numbers && plan.format != PictureFormat::Exr ? PictureFormat::Npy : plan.format;
}

FileName plan_picture_path(const BatchPlan& plan, usize input, Pass pass, u32 shot) {
    FieldValues values = {plan.inputs[input], input, shot % plan.views, shot / plan.views, pass_name(pass)};
    if (shot == NONE) {
        values.view = plan.views == 1 ? 0 : NONE;
        values.frame = plan.frames == 1 ? 0 : NONE;
    }
    Str pattern = plan.options.output;
    const bool changes_format = plan_format(plan, pass) != plan.format;
    if (changes_format) pattern.count -= extension_of(pattern).count;
    FileName path = pattern_expand(pattern, values);
    if (changes_format) file_name_add(&path, ".npy");
    return path;
}

FileName plan_cameras_path(const BatchPlan& plan, usize input) {
    return pattern_expand(plan.options.save_cameras, {plan.inputs[input], input});
}

u32 plan_sheet_shots(const BatchPlan& plan) {
    if (!plan.options.sheet) return 0;
    return plan.inputs.count == 1 ? plan.views * max(plan.frames, 1u) : 1;
}

} // namespace vt
