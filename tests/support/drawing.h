// Draws through the public API, with validation on, and asks the picture what it shows at a point in the scene.
#pragma once

#include "support/sketch.h"
#include "support/temp_dir.h"

#include <gtest/gtest.h>
#include <vitrine/vitrine.h>

namespace vt {

// Throws, which fails the test, unless the result is VT_OK.
void check(vt_result result, const vt_error& error);

// One for the whole program, since software drivers compile pipelines slowly. It has no cache.
vt_context* shared_context();
// "white", "none", "studio" or a path; loaded once into the shared context.
vt_environment shared_environment(const std::string& source);

f64 srgb_encode(f64 linear); // to 0..255, clamped but not rounded
f64 srgb_decode(f64 byte);
inline DVec3 grey(f64 value) { return {value, value, value}; }

struct SightLine {
    DVec3 origin;
    DVec3 direction; // of unit length
};

// VITRINE_TEST_RASTER=compute or hardware sets the rasteriser of every shot. The render suite is run with each.
vt_raster raster_under_test();

// Starts as an orthographic view of x and y from -1 to 1, from +Z, with no light and a linear tone map.
struct Shot {
    u32 width = 64, height = 64, samples = 4;
    vt_camera camera = {sizeof camera};
    bool is_framed = false; // by the library, in place of `camera`
    std::string environment = "none";
    vt_render_desc desc = {.struct_size = sizeof desc,
                           .sun = VT_SUN_OFF,
                           .tonemap = VT_TONEMAP_LINEAR,
                           .shading = VT_SHADING_COMPUTE,
                           .raster = raster_under_test()};

    Shot() { orthographic({0, 0, 10}, {}, 1); }
    Shot& perspective(DVec3 eye, DVec3 target, f64 fov = 40);
    Shot& orthographic(DVec3 eye, DVec3 target, f64 half_height);
    Shot& sun(DVec3 towards);

    // A pixel's centre is at its index plus a half.
    SightLine line_through(f64 x, f64 y) const;
    std::pair<f64, f64> project(DVec3 point) const;
};

struct Picture {
    Shot shot;
    std::vector<u8> rgba;

    const u8* pixel(u32 x, u32 y) const { return &rgba.at(4 * (usize(y) * shot.width + x)); }
    const u8* pixel(DVec3 point) const;
    DVec3 linear(u32 x, u32 y) const;
    DVec3 linear(DVec3 point) const;
    u32 alpha(DVec3 point) const { return pixel(point)[3]; }
    f64 covered_pixels() const; // the sum of alpha

    template <typename Visit>
    void each_pixel(Visit visit) const {
        for (u32 y = 0; y < shot.height; y++)
            for (u32 x = 0; x < shot.width; x++) visit(x, y);
    }
};

// Tolerances are in steps of an sRGB byte. `shows` takes linear light, and `holds` the bytes themselves.
testing::AssertionResult shows(const Picture& picture, DVec3 point, DVec3 linear, f64 tolerance = 1.5);
testing::AssertionResult holds(const Picture& picture, DVec3 point, DVec3 bytes, f64 tolerance = 1.5);
// Compares premultiplied bytes: at most `outliers`, a share of the pixels, differ by more than the tolerance.
testing::AssertionResult alike(const Picture& a, const Picture& b, f64 tolerance = 0, f64 outliers = 0);

// A sketch as a scene of the shared context.
struct Exhibit {
    vt_model model = {};
    vt_scene scene = {};

    explicit Exhibit(const Sketch& sketch, u32 variant = 0, u32 disabled_in_load = 0);
    Exhibit(const Exhibit&) = delete;
    ~Exhibit();

    Exhibit& animate(i32 animation, f64 seconds);
    // Draws into the last picture's target while the size is the same, as a viewer does. When VITRINE_TEST_PICTURES
    // names a folder, the picture is also written there.
    Picture draw(const Shot& shot = {});

    vt_frame_stats stats() const; // of the last picture

    vt_target target = {};
    Shot target_shot;
};

inline Picture draw(const Sketch& sketch, const Shot& shot = {}) { return Exhibit(sketch).draw(shot); }

} // namespace vt
