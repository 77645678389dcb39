// The command line as a struct. Parsing reads no file and prints nothing.
#pragma once

#include "base/error.h"
#include "base/math.h"
#include "base/str.h"

#include <vitrine/vitrine.h>

namespace vt {

enum class Command : u32 { View, Render, Info, Bench, Devices, Cache, Diff };

enum class Motion : u32 { Orbit, Turn };

template <typename T>
struct Maybe {
    bool given;
    T value;

    T value_or(T fallback) const { return given ? value : fallback; }
};

struct Size {
    u32 width, height;

    bool operator==(const Size&) const = default;
};

// In degrees.
struct Direction {
    f64 azimuth, elevation;
};

struct Sun {
    vt_sun mode;
    Vec3 direction;
};

struct Background {
    vt_background kind;
    u32 color;
};

struct Exposure {
    bool automatic;
    f32 stops;
};

// Zero, null and `given == false` mean that an option was left out.
struct Options {
    Command command;
    bool names_command; // else it is `view` by default
    Slice<const char*> operands;
    bool help;
    bool version;

    const char* output;
    bool json;
    Maybe<u32> frames;
    Motion motion;
    const char* while_loading;
    Maybe<f64> threshold;
    const char* heat_map;

    Maybe<Size> size;
    Maybe<DVec3> eye;
    Maybe<DVec3> target;
    Maybe<DVec3> up;
    Maybe<Direction> orbit;
    Maybe<f64> fov;
    bool ortho;
    const char* camera;

    const char* scene;
    const char* variant;
    const char* animation;
    Maybe<f64> time;

    const char* env;
    f32 env_rotation;
    Sun sun;
    Maybe<bool> shadows;
    Maybe<bool> ground;
    Maybe<Background> background;
    vt_tonemap tonemap;
    Exposure exposure;
    u32 samples;
    Maybe<vt_quality> quality;
    vt_shading shading;
    vt_raster raster;
    u32 disabled; // vt_optimization bits
    const char* show;

    const char* device;
    u32 threads;
    bool validate;
    Maybe<bool> cache;
    bool strict;
    const char* root;
    const char* trace_path;
    vt_trace* trace; // not parsed: main makes it when there is a path
};

// `arguments` lacks the program's name. `exists` tells a file named "rendr" from a misspelt command. Wrong usage is
// ErrorCode::InvalidArgument, and leaves the command in `options` if it is known.
[[nodiscard]] bool options_parse(Arena* arena, Slice<const char* const> arguments, bool (*exists)(const char* path),
                                 Options* options, Error* error);

} // namespace vt
