// What a frame costs once it is like the one before: what it allocates, and what it sends to the device.
#include "api/context.h"
#include "support/drawing.h"

#include <cmath>
#include <sys/mman.h>

static std::atomic<vt::u64> allocations, bytes_copied;

// This program is linked with --wrap for each of these, which catches our code's calls and not the driver's.
#define COUNT_CALLS(name, parameters, ...)                                                                             \
    extern "C" void* __real_##name parameters;                                                                         \
    extern "C" void* __wrap_##name parameters { return allocations++, __real_##name(__VA_ARGS__); }
COUNT_CALLS(malloc, (size_t size), size)
COUNT_CALLS(calloc, (size_t count, size_t size), count, size)
COUNT_CALLS(realloc, (void* old, size_t size), old, size)
COUNT_CALLS(aligned_alloc, (size_t alignment, size_t size), alignment, size)
COUNT_CALLS(mmap, (void* at, size_t size, int access, int flags, int file, off_t offset), at, size, access, flags, file,
            offset)

namespace vt {
namespace {

// Counts the device's allocations and copies for as long as it lives.
struct Spy {
    static inline Vulkan real;
    Vulkan* vk = &asset_worker_renderer(&shared_context()->worker, nullptr)->device.vk;

    Spy() {
        real = *vk;
#define COUNT_AS_ALLOCATION(name) vk->name = [](auto... given) { return allocations++, real.name(given...); }
        COUNT_AS_ALLOCATION(AllocateMemory);
        COUNT_AS_ALLOCATION(AllocateDescriptorSets);
        COUNT_AS_ALLOCATION(AllocateCommandBuffers);
        COUNT_AS_ALLOCATION(CreateBuffer);
        COUNT_AS_ALLOCATION(CreateImage);
        COUNT_AS_ALLOCATION(CreateImageView);
        COUNT_AS_ALLOCATION(CreateShaderModule);
        vk->CmdCopyBuffer = [](VkCommandBuffer commands, VkBuffer from, VkBuffer to, u32 count,
                               const VkBufferCopy* regions) {
            for (u32 i = 0; i < count; i++) bytes_copied += regions[i].size;
            real.CmdCopyBuffer(commands, from, to, count, regions);
        };
    }
    ~Spy() { *vk = real; }
};

constexpr u32 SIDE = 110, TILES = SIDE * SIDE, ACTORS = 40;
enum : i32 { ONE_TILE, SCATTERED_TILES, LAST_JOINT, FIRST_JOINT, LAST_MORPH, COLOR };

DVec3 tile_place(u32 tile) { return {(tile % SIDE + 0.5) * 2 / SIDE - 1, floor(tile / f64(SIDE)) * 1.5 / SIDE - 1, 0}; }

void add_slides(Sketch* sketch, const std::vector<u32>& nodes) {
    std::string channels, samplers;
    const u32 times = sketch->builder.add_accessor<f32>("SCALAR", {0, 1});
    for (u32 i = 0; i < nodes.size(); i++) {
        const Vec3 from = to_vec3(tile_place(nodes[i] % TILES));
        const u32 places = sketch->builder.add_accessor<f32>("VEC3", {from.x, from.y, 0.1f, -from.x, from.y + 1, 0.2f});
        channels +=
            text(R"(%s{"sampler": %u, "target": {"node": %u, "path": "translation"}})", i ? "," : "", i, nodes[i]);
        samplers += text(R"(%s{"input": %u, "output": %u})", i ? "," : "", times, places);
    }
    sketch->animations.push_back(R"({"channels": [)" + channels + R"(], "samplers": [)" + samplers + "]}");
}

// A field of tiles under a row of actors that are skinned and morphed. The animations are those of the enum above.
Sketch town() {
    Sketch sketch;
    const u32 tile = sketch.add_mesh(card({}, 0.005), sketch.add_material(matte({0.2, 0.9, 0.2})));
    for (u32 i = 0; i < TILES; i++) sketch.add_node(text(R"("mesh": %u, "translation": )", tile) + json(tile_place(i)));

    Shape body = card({}, 0.02);
    body.attributes =
        text(R"("JOINTS_0": %u, "WEIGHTS_0": %u)", sketch.builder.add_accessor("VEC4", std::vector<u8>(16)),
             sketch.builder.add_accessor<f32>("VEC4", {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}));
    body.more = text(R"("targets": [{"POSITION": %u}])",
                     sketch.builder.add_accessor<f32>("VEC3", {0, 0.3f, 0, 0, 0.3f, 0, 0, 0.3f, 0, 0, 0.3f, 0}));
    const u32 actor = sketch.add_mesh(body, sketch.add_material(matte({0.9, 0.2, 0.2})));
    for (u32 i = 0; i < ACTORS; i++) {
        const u32 joint = sketch.add_node(R"("translation": )" + json({(i + 0.5) * 2 / ACTORS - 1, 0.6, 0.1}));
        sketch.skins.push_back(text(R"({"joints": [%u]})", joint));
    }
    for (u32 i = 0; i < ACTORS; i++) sketch.add_node(text(R"("mesh": %u, "skin": %u)", actor, i));

    std::vector<u32> scattered;
    for (u32 i = 7; i < TILES; i += 41) scattered.push_back(i);
    add_slides(&sketch, {50 * SIDE + 20});
    add_slides(&sketch, scattered);
    add_slides(&sketch, {TILES + ACTORS - 1});
    add_slides(&sketch, {TILES});
    sketch.add_animation(text(R"("node": %u, "path": "weights")", TILES + 2 * ACTORS - 1), {0, 1}, "SCALAR", {0, 1});
    sketch.add_animation(R"("path": "pointer", "extensions": {"KHR_animation_pointer":
                            {"pointer": "/materials/1/pbrMetallicRoughness/baseColorFactor"}})",
                         {0, 1}, "VEC4", {1, 1, 0, 1, 0, 0, 1, 1});
    return sketch;
}

Shot sunny() {
    Shot shot;
    shot.width = shot.height = 128;
    return shot.sun({0.3, 0.4, 1});
}

// Does not wait for the picture.
void submit(vt_scene scene, vt_target target, const Shot& shot) {
    vt_render_desc desc = shot.desc;
    desc.camera = &shot.camera;
    desc.environment = shared_environment(shot.environment);
    vt_error error;
    check(vt_render(shared_context(), scene, target, &desc, &error), error);
}

Picture read(vt_target target, const Shot& shot) {
    vt_pixels pixels = {sizeof pixels};
    vt_error error;
    check(vt_target_read(shared_context(), target, &pixels, &error), error);
    return {shot, {pixels.rgba, pixels.rgba + 4 * usize(pixels.width) * pixels.height}};
}

TEST(PartialUploads, GiveThePicturesThatWholeOnesDo) {
    const Sketch sketch = town();
    Exhibit partial(sketch), whole(sketch);
    Shot shot = sunny(), whole_shot = shot;
    whole_shot.desc.disabled = VT_OPTIMIZE_PARTIAL_UPLOADS;
    vt_target targets[2];
    const vt_target_desc size = {sizeof size, shot.width, shot.height, shot.samples};
    for (vt_target& target : targets) ASSERT_EQ(vt_target_create(shared_context(), &size, &target, nullptr), VT_OK);

    Picture last = whole.draw(whole_shot);
    const i32 animations[] = {ONE_TILE,   SCATTERED_TILES,  LAST_JOINT, COLOR,     FIRST_JOINT,
                              LAST_MORPH, VT_ANIMATION_ALL, LAST_JOINT, LAST_MORPH};
    for (usize i = 0; i < count_of(animations); i++) {
        // Some poses are never drawn. Then four frames follow one another, to the two targets in turn.
        if (i % 2) partial.animate(animations[i - 1], 0.1).animate(animations[i], 0.9).animate(animations[i], 0.8);
        const f64 times[] = {0.15, 0.3, 0.6, 0.95};
        for (usize frame = 0; frame < 4; frame++)
            submit(partial.animate(animations[i], times[frame]).scene, targets[frame % 2], shot);
        for (usize frame = 2; frame < 4; frame++) {
            const Picture expected = whole.animate(animations[i], times[frame]).draw(whole_shot);
            EXPECT_TRUE(alike(read(targets[frame % 2], shot), expected)) << "step " << i << ", frame " << frame;
            EXPECT_FALSE(alike(std::exchange(last, expected), expected)) << "step " << i << " shows no motion";
        }
    }
    for (const vt_target target : targets) vt_target_release(shared_context(), target);
}

TEST(PartialUploads, SendOnlyWhatMoves) {
    Exhibit exhibit(town());
    Shot shot = sunny();
    exhibit.animate(ONE_TILE, 0.1).draw(shot);
    const Spy spy;
    auto copied_at = [&](f64 time) {
        bytes_copied = 0;
        submit(exhibit.animate(ONE_TILE, time).scene, exhibit.target, shot);
        return bytes_copied.load();
    };
    const u64 still = copied_at(0.1);
    EXPECT_EQ(copied_at(0.2) - still, sizeof(Transform) + sizeof(Aabb));
    shot.desc.disabled = VT_OPTIMIZE_PARTIAL_UPLOADS;
    EXPECT_EQ(copied_at(0.3) - still,
              (TILES + ACTORS) * (sizeof(Transform) + sizeof(Aabb)) + ACTORS * (sizeof(Transform) + sizeof(f32)));
}

TEST(SteadyFrames, AllocateNothing) {
    Sketch sketch = town();
    sketch.add(card({0, 0, 0.4}, 0.3), unlit({1, 1, 1}, 0.5, R"("alphaMode": "BLEND")"));
    sketch.add_light(R"("type": "point", "range": 1)", R"("translation": [0, 0, 0.5])");
    Exhibit exhibit(sketch);
    Shot shot = sunny();
    shot.environment = "studio";
    shot.desc.ground = shot.desc.auto_exposure = true;
    vt_context* context = shared_context();
    const Spy spy;
    auto allocations_in_a_lap = [&] {
        constexpr u32 FRAMES = 6;
        allocations = 0;
        for (u32 i = 0; i < FRAMES; i++) {
            shot.perspective({sin(i * 1.0), 0.5, 1.0 + i}, {});
            submit(exhibit.animate(VT_ANIMATION_ALL, f64(i) / FRAMES).scene, exhibit.target, shot);
            vt_frame_stats stats = {sizeof stats};
            vt_pixels pixels = {sizeof pixels};
            if (i % 3 != 0) continue;
            EXPECT_EQ(vt_context_stats(context, &stats, nullptr), VT_OK);
            EXPECT_EQ(vt_target_read(context, exhibit.target, &pixels, nullptr), VT_OK);
        }
        return allocations.load();
    };
    allocations = 0;
    exhibit.draw(shot);
    EXPECT_GT(allocations, 0u);
    allocations_in_a_lap();
    EXPECT_EQ(allocations_in_a_lap(), 0u);
    EXPECT_EQ(allocations_in_a_lap(), 0u);
}

} // namespace
} // namespace vt
