#include "support/drawing.h"

#include "formats/image_write.h"

#include <cmath>
#include <fstream>
#include <map>

namespace vt {
namespace {

struct Shared : testing::Environment {
    vt_context* context = nullptr;
    std::map<std::string, vt_environment> environments;

    void TearDown() override {
        EXPECT_EQ(vt_context_destroy(context), VT_OK);
        context = nullptr;
        environments.clear();
    }
};

Shared* const shared = static_cast<Shared*>(testing::AddGlobalTestEnvironment(new Shared));

DVec3 vector_of(const f64 (&v)[3]) { return {v[0], v[1], v[2]}; }

struct Axes {
    DVec3 eye, forward, right, up;
    f64 half_height; // one unit in front of the eye, or anywhere when orthographic
};

Axes axes_of(const vt_camera& camera) {
    const DVec3 eye = vector_of(camera.eye), reach = vector_of(camera.target) - eye;
    const DVec3 forward = normalize(reach), right = normalize(cross(forward, vector_of(camera.up)));
    return {eye, forward, right, cross(right, forward),
            tan(camera.fov * M_PI / 360) * (camera.orthographic ? length(reach) : 1)};
}

void keep_if_asked(const Picture& picture) {
    const char* folder = getenv("VITRINE_TEST_PICTURES");
    Array<u8> file = {};
    defer { array_free(&file); };
    if (!folder || !png_encode(picture.rgba.data(), picture.shot.width, picture.shot.height, &file, nullptr)) return;
    static std::map<std::string, u32> counts;
    const std::string name = testing::UnitTest::GetInstance()->current_test_info()->name();
    std::ofstream(text("%s/%s-%02u.png", folder, name.c_str(), counts[name]++), std::ios::binary)
        .write(reinterpret_cast<const char*>(file.data), std::streamsize(file.count));
}

} // namespace

void check(vt_result result, const vt_error& error) {
    if (result != VT_OK) throw std::runtime_error(error.message);
}

vt_context* shared_context() {
    const vt_context_desc desc = {.struct_size = sizeof desc, .no_cache = true, .validate = true};
    vt_error error;
    if (!shared->context) check(vt_context_create(&desc, &shared->context, &error), error);
    return shared->context;
}

vt_environment shared_environment(const std::string& source) {
    vt_environment& environment = shared->environments[source];
    vt_error error;
    if (!environment.id) check(vt_environment_load(shared_context(), source.c_str(), &environment, &error), error);
    return environment;
}

vt_raster raster_under_test() {
    const char* name = getenv("VITRINE_TEST_RASTER");
    return !name ? VT_RASTER_AUTO : std::string(name) == "compute" ? VT_RASTER_COMPUTE : VT_RASTER_HARDWARE;
}

f64 srgb_encode(f64 linear) {
    const f64 value = std::clamp(linear, 0.0, 1.0);
    return 255 * (value <= 0.0031308 ? 12.92 * value : 1.055 * pow(value, 1 / 2.4) - 0.055);
}

f64 srgb_decode(f64 byte) {
    const f64 value = byte / 255;
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

Shot& Shot::perspective(DVec3 eye, DVec3 target, f64 fov) {
    const bool is_vertical = eye.x == target.x && eye.z == target.z;
    camera = {sizeof camera,
              false,
              {eye.x, eye.y, eye.z},
              {target.x, target.y, target.z},
              {0, is_vertical ? 0.0 : 1.0, is_vertical ? -1.0 : 0.0},
              fov};
    return *this;
}

Shot& Shot::orthographic(DVec3 eye, DVec3 target, f64 half_height) {
    perspective(eye, target, atan(half_height / length(target - eye)) * 360 / M_PI);
    camera.orthographic = true;
    return *this;
}

Shot& Shot::sun(DVec3 towards) {
    desc.sun = VT_SUN_ON;
    desc.sun_direction[0] = f32(towards.x);
    desc.sun_direction[1] = f32(towards.y);
    desc.sun_direction[2] = f32(towards.z);
    return *this;
}

SightLine Shot::line_through(f64 x, f64 y) const {
    const Axes axes = axes_of(camera);
    const DVec3 lateral = (axes.right * (2 * x - width) + axes.up * (height - 2 * y)) * (axes.half_height / height);
    if (camera.orthographic) return {axes.eye + lateral, axes.forward};
    return {axes.eye, normalize(axes.forward + lateral)};
}

std::pair<f64, f64> Shot::project(DVec3 point) const {
    const Axes axes = axes_of(camera);
    const DVec3 offset = point - axes.eye;
    const f64 scale = height / (2 * axes.half_height * (camera.orthographic ? 1 : dot(offset, axes.forward)));
    return {width / 2.0 + dot(offset, axes.right) * scale, height / 2.0 - dot(offset, axes.up) * scale};
}

const u8* Picture::pixel(DVec3 point) const {
    const auto [x, y] = shot.project(point);
    if (!(x >= 0 && y >= 0 && x < shot.width && y < shot.height))
        throw std::out_of_range(json(point) + " is not in the picture");
    return pixel(u32(x), u32(y));
}

static DVec3 decoded(const u8* bytes) { return {srgb_decode(bytes[0]), srgb_decode(bytes[1]), srgb_decode(bytes[2])}; }

DVec3 Picture::linear(u32 x, u32 y) const { return decoded(pixel(x, y)); }
DVec3 Picture::linear(DVec3 point) const { return decoded(pixel(point)); }

f64 Picture::covered_pixels() const {
    f64 sum = 0;
    each_pixel([&](u32 x, u32 y) { sum += pixel(x, y)[3] / 255.0; });
    return sum;
}

testing::AssertionResult holds(const Picture& picture, DVec3 point, DVec3 bytes, f64 tolerance) {
    const u8* got = picture.pixel(point);
    if (std::max({fabs(got[0] - bytes.x), fabs(got[1] - bytes.y), fabs(got[2] - bytes.z)}) <= tolerance)
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << text("(%g, %g, %g) has %d %d %d (alpha %d), not %.1f %.1f %.1f", point.x,
                                               point.y, point.z, got[0], got[1], got[2], got[3], bytes.x, bytes.y,
                                               bytes.z);
}

testing::AssertionResult shows(const Picture& picture, DVec3 point, DVec3 linear, f64 tolerance) {
    return holds(picture, point, {srgb_encode(linear.x), srgb_encode(linear.y), srgb_encode(linear.z)}, tolerance);
}

testing::AssertionResult alike(const Picture& a, const Picture& b, f64 tolerance, f64 outliers) {
    if (a.rgba.size() != b.rgba.size()) return testing::AssertionFailure() << "the sizes differ";
    u32 count = 0, worst_x = 0, worst_y = 0;
    f64 worst = 0;
    a.each_pixel([&](u32 x, u32 y) {
        const u8 *p = a.pixel(x, y), *q = b.pixel(x, y);
        f64 gap = abs(p[3] - q[3]);
        for (u32 i = 0; i < 3; i++) gap = std::max(gap, abs(p[i] * p[3] - q[i] * q[3]) / 255.0);
        count += gap > tolerance;
        if (gap > worst) std::tie(worst, worst_x, worst_y) = std::tuple(gap, x, y);
    });
    if (count <= outliers * f64(a.rgba.size()) / 4) return testing::AssertionSuccess();
    return testing::AssertionFailure() << text("%u of %zu pixels differ by more than %g; (%u, %u) by %.1f", count,
                                               a.rgba.size() / 4, tolerance, worst_x, worst_y, worst);
}

Exhibit::Exhibit(const Sketch& sketch, u32 variant, u32 disabled_in_load) {
    const TempDir dir;
    const std::string path = sketch.write(dir.path("sketch.glb"));
    const vt_model_desc file = {
        .struct_size = sizeof file, .path = path.c_str(), .strict = true, .disabled = disabled_in_load};
    vt_error error;
    check(vt_model_load(shared_context(), &file, &model, &error), error);
    const vt_scene_desc content = {sizeof content, model, 0, variant};
    check(vt_scene_create(shared_context(), &content, &scene, &error), error);
}

Exhibit::~Exhibit() {
    vt_target_release(shared_context(), target);
    vt_scene_release(shared_context(), scene);
    vt_model_release(shared_context(), model);
}

Exhibit& Exhibit::animate(i32 animation, f64 seconds) {
    vt_error error;
    check(vt_scene_animate(shared_context(), scene, animation, seconds, &error), error);
    return *this;
}

vt_frame_stats Exhibit::stats() const {
    vt_frame_stats stats = {sizeof stats};
    vt_error error;
    check(vt_context_stats(shared_context(), &stats, &error), error);
    return stats;
}

Picture Exhibit::draw(const Shot& shot) {
    vt_context* context = shared_context();
    vt_error error;
    if (!target.id || shot.width != target_shot.width || shot.height != target_shot.height ||
        shot.samples != target_shot.samples) {
        vt_target_release(context, target);
        const vt_target_desc size = {sizeof size, shot.width, shot.height, shot.samples};
        check(vt_target_create(context, &size, &target, &error), error);
        target_shot = shot;
    }
    vt_render_desc desc = shot.desc;
    desc.camera = shot.is_framed ? nullptr : &shot.camera;
    desc.environment = shared_environment(shot.environment);
    vt_pixels pixels = {sizeof pixels};
    check(vt_render(context, scene, target, &desc, &error), error);
    check(vt_target_read(context, target, &pixels, &error), error);
    const Picture picture = {shot, {pixels.rgba, pixels.rgba + 4 * usize(pixels.width) * pixels.height}};
    keep_if_asked(picture);
    return picture;
}

} // namespace vt
