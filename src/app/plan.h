// What a `render` is to write, worked out from its options before any model is read.
#pragma once

#include "app/camera_file.h"
#include "app/pattern.h"

namespace vt {

enum class PictureFormat { Png, Jpeg, Exr, Npy };

// A shot is one view of one frame. A model's shots are numbered frame by frame.
struct BatchPlan {
    Options options; // with what a camera file implies
    Slice<const Input> inputs;
    Size size;
    u32 passes; // pass_bit of each; none without -o
    PictureFormat format, sheet_format;
    u32 views;
    u32 frames; // 0 when that depends on the length of each model's animation
    CameraFile cameras;
    bool has_recorded_times; // the camera file says when each frame is
};

inline bool is_standard_output(Str path) { return path == "-"; }

// All but the inputs. Wrong usage is ErrorCode::InvalidArgument; any other error names the camera file.
[[nodiscard]] bool plan_make(Arena* arena, const Options& options, BatchPlan* plan, Error* error);

// The inputs of this shard: how many, and the position among all of each.
usize plan_share(const BatchPlan& plan);
usize plan_input_index(const BatchPlan& plan, usize position);

PictureFormat plan_format(const BatchPlan& plan, Pass pass);
// A shot of NONE leaves holes for the counters that vary.
FileName plan_picture_path(const BatchPlan& plan, usize input, Pass pass, u32 shot);
FileName plan_cameras_path(const BatchPlan& plan, usize input);

// The first so many shots of each model are on the sheet: all of them if there is only one model.
u32 plan_sheet_shots(const BatchPlan& plan);

} // namespace vt
