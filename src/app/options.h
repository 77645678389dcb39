// The command line as a struct. Parsing reads no file and prints nothing.
#pragma once

#include "base/error.h"
#include "base/math.h"
#include "base/str.h"

#include <vitrine/vitrine.h>

namespace vt {

constexpr f64 DEGREE = M_PI / 180;

enum class Command : u32 { View, Render, Info, Bench, Devices, Cache, Diff };

enum class Motion : u32 { Orbit, Turn };

enum class ViewLayout : u32 { Ring, Sphere, Hemisphere };

enum class Pass : u32 { Color, Depth, Normal, Albedo, Id };
constexpr const char* PASS_NAMES[] = {"color", "depth", "normal", "albedo", "id"};
constexpr Pass PASSES[] = {Pass::Color, Pass::Depth, Pass::Normal, Pass::Albedo, Pass::Id};
constexpr u32 pass_bit(Pass pass) { return 1u << u32(pass); }
constexpr const char* pass_name(Pass pass) { return PASS_NAMES[u32(pass)]; }

constexpr u32 MAX_SIDE = 65535;    // JPEG's limit, and beyond that of any device
constexpr u32 MAX_SHOTS = 1000000; // of one model: views times frames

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

struct Shard {
    u32 index, count;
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

    u32 passes; // pass_bit of each
    u32 views;
    ViewLayout layout;
    Maybe<u64> seed;
    Maybe<f64> fps;
    bool turntable;
    const char* cameras;
    const char* save_cameras;
    bool normalize;
    const char* sheet;
    u32 columns;
    const char* files_from;
    Shard shard;
    bool resume;
    const char* report;
    u64 memory;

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
    bool may_stand_still; // a model with no animations at all is then no error
    Maybe<f64> time;
    const char* hide;
    const char* isolate;
    const char* morph;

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
    u32 overlays; // vt_overlay bits
    vt_present_mode present;

    const char* device;
    u32 threads;
    bool validate;
    Maybe<bool> cache;
    bool strict;
    const char* root;
    vt_limits limits;
    const char* trace_path;
    vt_trace* trace; // not parsed: main makes it when there is a path
};

// It points into the options.
inline vt_model_desc options_model_desc(const Options& options, const char* path) {
    return {.struct_size = sizeof(vt_model_desc),
            .path = path,
            .root = options.root,
            .strict = options.strict,
            .disabled = options.disabled,
            .copy_files = options.command == Command::View,
            .limits = options.limits.struct_size ? &options.limits : nullptr};
}

inline bool options_ask_sequence(const Options& options) {
    return options.frames.given || options.fps.given || options.turntable;
}

// `arguments` lacks the program's name. `exists` tells a file named "rendr" from a misspelt command. Wrong usage is
// ErrorCode::InvalidArgument, and leaves the command in `options` if it is known.
[[nodiscard]] bool options_parse(Arena* arena, Slice<const char* const> arguments, bool (*exists)(const char* path),
                                 Options* options, Error* error);

} // namespace vt
