// Plays a program that has its own device, under the validation layers.
#include "gpu/image.h"
#include "support/drawing.h"

#include <vitrine/vulkan.h>

namespace vt {
namespace {

struct Host : testing::Test {
    Device device = {};
    Features features;
    vt_vulkan_desc desc = {sizeof desc};
    vt_error error;

    void SetUp() override {
        Error cause;
        ASSERT_TRUE(device_create(&device, nullptr, {.validate = true}, &cause)) << cause.message;
        features = {{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &features.v12},
                    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &features.v13},
                    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES}};
        vt_vulkan_enable_features(&features.core.features, &features.v12, &features.v13);
        desc = {sizeof desc,   nullptr,        device.instance.handle,       device.adapter->handle,
                device.handle, &features.core, device.adapter->queue_family, device.queue};
        ASSERT_TRUE(
            library_function(device.instance.loader, "vkGetInstanceProcAddr", &desc.get_instance_proc_addr, &cause));
    }

    void TearDown() override {
        device_destroy(&device);
        EXPECT_EQ(device.instance.findings, 0u);
    }

    // Has the target copied to the right half of a new image of 16 by 4, and gives the bytes of the pixel at x, 2.
    std::vector<u8> hand_over(vt_context* context, vt_target target, VkFormat format, u32 pixel_size, u32 x) {
        GpuArena images = {MemoryKind::Images};
        GpuBuffer bytes = {{MemoryKind::Readback}};
        Image image = {};
        Commands commands = {};
        constexpr VkImageUsageFlags USAGE =
            VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
        EXPECT_TRUE(image_create(&device, &images, {format, 16, 4, USAGE}, &image, nullptr) &&
                    gpu_buffer_reserve(&device, &bytes, 1024, nullptr));
        const vt_vulkan_image into = {
            sizeof into, image.handle, format, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
            {8, 0, 8, 4}};
        check(vt_target_to_vulkan(context, target, &into, &error), error);

        const VkBufferImageCopy all = {.bufferOffset = bytes.span.offset,
                                       .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                       .imageExtent = {16, 4, 1}};
        EXPECT_TRUE(commands_begin(&device, &commands, nullptr));
        device.vk.CmdCopyImageToBuffer(commands.buffer, image.handle, into.layout_after, bytes.span.buffer, 1, &all);
        barrier(device, commands.buffer);
        vt_vulkan_lock_queue(context);
        EXPECT_TRUE(commands_submit(&device, &commands, nullptr));
        vt_vulkan_unlock_queue(context);
        commands_destroy(&device, &commands);
        const u8* pixel = bytes.span.mapped + usize(2 * 16 + x) * pixel_size;
        const std::vector<u8> result(pixel, pixel + pixel_size);
        image_destroy(&device, &image);
        gpu_arena_release(&device, &images, 0);
        gpu_buffer_release(&device, &bytes);
        return result;
    }
};

TEST_F(Host, GetsThePictureInItsOwnImage) {
    Sketch sketch;
    sketch.add(card({0.5, 0, 0}, 0.5), unlit({1, 0.5, 0}));
    const TempDir dir;
    const std::string path = sketch.write(dir.path("a.glb"));
    vt_context* context;
    const vt_context_desc options = {.struct_size = sizeof options, .no_cache = true};
    check(vt_context_create_on_vulkan(&options, &desc, &context, &error), error);
    const vt_model_desc file = {sizeof file, path.c_str()};
    const vt_target_desc size = {sizeof size, 8, 4};
    vt_scene_desc content = {sizeof content};
    vt_scene scene;
    vt_target target;
    Shot shot;
    shot.orthographic({0, 0, 5}, {}, 0.5).desc.camera = &shot.camera;
    shot.desc.raster = VT_RASTER_COMPUTE; // which the host's features do not allow
    check(vt_model_load(context, &file, &content.model, &error), error);
    check(vt_scene_create(context, &content, &scene, &error), error);
    check(vt_target_create(context, &size, &target, &error), error);
    check(vt_render(context, scene, target, &shot.desc, &error), error);
    vt_frame_stats stats = {sizeof stats};
    check(vt_context_stats(context, &stats, &error), error);
    EXPECT_EQ(stats.raster, VT_RASTER_HARDWARE);

    EXPECT_EQ(hand_over(context, target, VK_FORMAT_R8G8B8A8_UNORM, 4, 13), (std::vector<u8>{255, 188, 0, 255}));
    EXPECT_EQ(hand_over(context, target, VK_FORMAT_R8G8B8A8_UNORM, 4, 10), (std::vector<u8>{0, 0, 0, 0}));
    const std::vector<u8> encoded = hand_over(context, target, VK_FORMAT_B8G8R8A8_SRGB, 4, 13);
    EXPECT_NEAR(encoded[1], 188, 1);
    EXPECT_EQ(encoded[2], 255);
    EXPECT_NEAR(load_unaligned<f32>(&hand_over(context, target, VK_FORMAT_R32G32B32A32_SFLOAT, 16, 13)[4]), 0.5, 0.01);
    const vt_vulkan_image wrong = {sizeof wrong, bit_cast<VkImage>(u64(1)), VK_FORMAT_D32_SFLOAT};
    EXPECT_EQ(vt_target_to_vulkan(context, target, &wrong, &error), VT_ERROR_UNSUPPORTED);
    EXPECT_EQ(vt_context_destroy(context), VT_OK);
}

TEST_F(Host, IsToldWhatItsDeviceLacks) {
    vt_context* context = nullptr;
    features.v12.timelineSemaphore = VK_FALSE;
    EXPECT_EQ(vt_context_create_on_vulkan(nullptr, &desc, &context, &error), VT_ERROR_UNSUPPORTED);
    EXPECT_TRUE(strstr(error.message, "timelineSemaphore")) << error.message;
    features.v12.timelineSemaphore = VK_TRUE;
    desc.queue_family = 99;
    check(vt_context_create_on_vulkan(nullptr, &desc, &context, &error), error);
    EXPECT_EQ(vt_context_wait(context, &error), VT_ERROR_NO_DEVICE);
    EXPECT_TRUE(strstr(error.message, "queue")) << error.message;
    vt_context_destroy(context);
    desc.queue = nullptr;
    EXPECT_EQ(vt_context_create_on_vulkan(nullptr, &desc, &context, &error), VT_ERROR_ARGUMENT);
}

} // namespace
} // namespace vt
