// Reads cameras in the transforms.json of NeRF and its successors. docs/batch.md has the conventions.
#pragma once

#include "app/shot_camera.h"

namespace vt {

struct CameraFile {
    Size size;
    Slice<ShotCamera> cameras; // at least one, frame by frame
    u32 views;                 // all of them, unless the file numbers its views and frames
    bool is_normalized;
    Slice<f64> measured_times; // of the poses that the unit cube held, if the file says
    const char* animation;     // as --animation takes it; null unless the cameras have times in it
};

// The size is `wanted`, else the file's, else `fallback`. Errors read "FILE: /json/path: cause".
[[nodiscard]] bool camera_file_read(Arena* arena, const char* path, Maybe<Size> wanted, Size fallback, CameraFile* file,
                                    Error* error);

} // namespace vt
