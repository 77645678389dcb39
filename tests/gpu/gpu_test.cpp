// The device's allocators, uploads, descriptors and pipelines, under the validation layers.
#include "gpu/descriptors.h"
#include "gpu/pipelines.h"
#include "gpu/upload.h"
#include "support/temp_dir.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <random>
#include <set>
#include <thread>

#define ASSERT_OK(call) ASSERT_TRUE(call) << error.message

namespace vt {
namespace {

template <typename Body>
void on_threads(u32 count, Body body) {
    std::vector<std::jthread> threads;
    for (u32 i = 0; i < count; i++) threads.emplace_back(body, i);
}

std::vector<u8> random_bytes(usize count, u32 seed) {
    std::mt19937 engine(seed);
    std::vector<u8> bytes(count);
    for (u8& byte : bytes) byte = u8(engine());
    return bytes;
}

struct Gpu : testing::Test {
    std::unique_ptr<Device> owner = std::make_unique<Device>();
    Device* device = owner.get();
    Pool* pool = pool_create(4);
    Commands commands = {};
    GpuArena buffers = {MemoryKind::Buffers}, images = {MemoryKind::Images}, readbacks = {MemoryKind::Readback};
    Error error = {};

    void SetUp() override { ASSERT_OK(device_create(device, nullptr, {.validate = true}, &error)); }

    // The layers also report whatever was not destroyed.
    void TearDown() override {
        commands_destroy(device, &commands);
        for (GpuArena* arena : {&buffers, &images, &readbacks}) gpu_arena_release(device, arena, device->last_ticket);
        device_destroy(device);
        pool_destroy(pool);
        EXPECT_EQ(device->instance.findings, 0u);
    }

    // What the commands of `copy` put in a span of `size` bytes.
    template <typename Copy>
    std::vector<u8> read_back(u64 size, Copy copy) {
        GpuSpan span;
        if (!gpu_allocate(device, &readbacks, size, &span, &error) || !commands_begin(device, &commands, &error))
            throw std::runtime_error(error.message);
        copy(span);
        barrier(*device, commands.buffer);
        if (!commands_submit(device, &commands, &error) || !device_wait(device, commands.ticket, &error))
            throw std::runtime_error(error.message);
        return {span.mapped, span.mapped + size};
    }

    std::vector<u8> read_buffer(const GpuSpan& source) {
        return read_back(source.size, [&](const GpuSpan& span) {
            const VkBufferCopy region = {source.offset, span.offset, source.size};
            device->vk.CmdCopyBuffer(commands.buffer, source.buffer, span.buffer, 1, &region);
        });
    }

    // In the order that upload_image takes.
    std::vector<u8> read_image(const Image& image, u64 size) {
        return read_back(size, [&](const GpuSpan& span) {
            constexpr VkImageLayout SOURCE = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
            image_transition(*device, commands.buffer, image, VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL, SOURCE);
            u64 offset = span.offset;
            for (u32 level = 0; level < image.desc.levels; level++) {
                const VkExtent3D extent = {mip_side(image.desc.width, level), mip_side(image.desc.height, level), 1};
                const VkBufferImageCopy region = {
                    offset, 0, 0, {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, image.desc.layers}, {}, extent};
                device->vk.CmdCopyImageToBuffer(commands.buffer, image.handle, SOURCE, span.buffer, 1, &region);
                offset += 4 * extent.width * extent.height * image.desc.layers;
            }
        });
    }

    void submit_nothing() {
        ASSERT_OK(commands_begin(device, &commands, &error) && commands_submit(device, &commands, &error));
        ASSERT_OK(device_wait(device, commands.ticket, &error));
    }
};

// ---- Memory

TEST_F(Gpu, ThreadsGetAlignedSpansThatNeverOverlap) {
    constexpr u32 THREADS = 8, EACH = 400;
    std::vector<GpuSpan> spans(THREADS * EACH);
    on_threads(THREADS, [&](u32 thread) {
        std::mt19937 engine(thread);
        for (u32 i = 0; i < EACH; i++) {
            const u64 size = i % 100 == 7 ? 300 * KIB : engine() % 3000;
            GpuSpan* span = &spans[thread * EACH + i];
            ASSERT_TRUE(gpu_allocate(device, &readbacks, size, span, nullptr));
            ASSERT_EQ(span->size, size);
            memset(span->mapped, int(thread), size);
        }
    });
    for (usize i = 0; i < spans.size(); i++) {
        const GpuSpan& span = spans[i];
        ASSERT_EQ(span.offset % 256, 0u);
        ASSERT_EQ(u64(std::count(span.mapped, span.mapped + span.size, i / EACH)), span.size);
        const GpuBlock* block = readbacks.newest;
        while (block && block->buffer != span.buffer) block = block->next;
        ASSERT_TRUE(block) << "the arena has lost a block";
        ASSERT_LE(span.offset + span.size, block->size);
    }
    std::ranges::sort(spans, {}, &GpuSpan::address);
    for (usize i = 1; i < spans.size(); i++) ASSERT_LE(spans[i - 1].address + spans[i - 1].size, spans[i].address);
}

TEST_F(Gpu, BlocksComeBackOnlyAfterTheirTicket) {
    GpuSpan first, early, late, other_kind;
    ASSERT_OK(gpu_allocate(device, &buffers, MIB, &first, &error));
    gpu_arena_release(device, &buffers, device->last_ticket + 1);
    ASSERT_OK(gpu_allocate(device, &buffers, MIB, &early, &error));
    EXPECT_NE(early.buffer, first.buffer);

    submit_nothing();
    ASSERT_OK(gpu_allocate(device, &readbacks, MIB, &other_kind, &error));
    EXPECT_NE(other_kind.buffer, first.buffer);
    GpuArena next = {MemoryKind::Buffers};
    ASSERT_OK(gpu_allocate(device, &next, MIB, &late, &error));
    EXPECT_EQ(late.buffer, first.buffer);
    EXPECT_EQ(late.offset, 0u);
    gpu_arena_release(device, &next, 0);
}

TEST_F(Gpu, RewindingSettlesOnOneBlock) {
    std::set<VkBuffer> used;
    for (u32 frame = 0; frame < 6; frame++) {
        gpu_arena_rewind(device, &buffers);
        used.clear();
        for (u32 i = 0; i < 100; i++) {
            GpuSpan span;
            ASSERT_OK(gpu_allocate(device, &buffers, 30 * KIB, &span, &error));
            used.insert(span.buffer);
        }
    }
    EXPECT_EQ(used.size(), 1u);
}

TEST_F(Gpu, TooLargeARequestFailsAndLeavesTheArenaUsable) {
    GpuSpan before, span;
    ASSERT_OK(gpu_allocate(device, &buffers, 100, &before, &error));
    for (const u64 size : {u64(1) << 50, UINT64_MAX / 4, UINT64_MAX - 100, UINT64_MAX}) {
        error = {};
        EXPECT_FALSE(gpu_allocate(device, &buffers, size, &span, &error));
        EXPECT_EQ(error.code, ErrorCode::OutOfMemory) << size;
    }
    ASSERT_OK(gpu_allocate(device, &buffers, 100, &span, &error));
    EXPECT_EQ(span.address, before.address + 256);
}

TEST_F(Gpu, BufferGrowsOnlyWhenItMust) {
    GpuBuffer buffer = {};
    ASSERT_OK(gpu_buffer_reserve(device, &buffer, 1000, &error));
    const VkDeviceAddress address = buffer.span.address;
    ASSERT_OK(gpu_buffer_reserve(device, &buffer, 10, &error));
    EXPECT_EQ(buffer.span.address, address);
    ASSERT_OK(gpu_buffer_reserve(device, &buffer, 5 * MIB, &error));
    EXPECT_GE(buffer.span.size, 5 * MIB);
    gpu_buffer_release(device, &buffer);
}

TEST_F(Gpu, ThreadsGetTicketsOfTheirOwn) {
    std::vector<u64> tickets(4 * 25);
    on_threads(4, [&](u32 thread) {
        Commands own = {};
        for (u32 i = 0; i < 25; i++) {
            EXPECT_TRUE(commands_begin(device, &own, nullptr) && commands_submit(device, &own, nullptr));
            tickets[25 * thread + i] = own.ticket;
        }
        commands_destroy(device, &own);
    });
    std::ranges::sort(tickets);
    for (u32 i = 0; i < tickets.size(); i++) EXPECT_EQ(tickets[i], i + 1);
    EXPECT_EQ(device_finished_ticket(device), tickets.size());
}

// Without this, the other tests could be passing because nothing watches them.
TEST_F(Gpu, ValidationCountsAFinding) {
    const VkSemaphoreCreateInfo untyped = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkSemaphore semaphore = VK_NULL_HANDLE;
    testing::internal::CaptureStderr();
    device->vk.CreateSemaphore(device->handle, &untyped, nullptr, &semaphore);
    device->vk.DestroySemaphore(device->handle, semaphore, nullptr);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "sType", testing::internal::GetCapturedStderr());
    EXPECT_FALSE(device_check_findings(*device, &error));
    EXPECT_EQ(error.code, ErrorCode::Validation);
    device->instance.findings = 0;
}

// ---- Uploads

struct Uploads : Gpu, testing::WithParamInterface<bool> {
    static constexpr usize RING_SIZE = 64 * KIB;
    Uploader uploader = {};

    void SetUp() override {
        ASSERT_NO_FATAL_FAILURE(Gpu::SetUp());
        device->imports_host_memory &= GetParam();
        ASSERT_OK(uploader_create(&uploader, device, pool, RING_SIZE, &error));
    }
    void TearDown() override {
        uploader_destroy(&uploader);
        Gpu::TearDown();
    }
};

INSTANTIATE_TEST_SUITE_P(Gpu, Uploads, testing::Bool(),
                         [](const auto& way) { return way.param ? "InPlace" : "Staged"; });

TEST_P(Uploads, BuffersOfEverySizeArriveFromSeveralThreads) {
    const usize sizes[] = {1, 63, 4097, RING_SIZE / 4, RING_SIZE / 4 + 1, RING_SIZE - 1, RING_SIZE, 9 * RING_SIZE + 5};
    constexpr u32 THREADS = 4, EACH = 40;
    std::vector<GpuSpan> spans(THREADS * EACH);
    on_threads(THREADS, [&](u32 thread) {
        for (u32 i = thread * EACH; i < (thread + 1) * EACH; i++) {
            const std::vector<u8> bytes = random_bytes(sizes[(i * 3 + thread) % count_of(sizes)], i);
            ASSERT_TRUE(gpu_allocate(device, &buffers, bytes.size(), &spans[i], nullptr));
            ASSERT_TRUE(upload_buffer(&uploader, spans[i], {bytes.data(), bytes.size()}, nullptr));
            ASSERT_TRUE(upload_buffer(&uploader, spans[i], {}, nullptr));
            ASSERT_TRUE(i % 7 != 0 || upload_flush(&uploader, nullptr));
        }
    });
    ASSERT_OK(upload_flush(&uploader, &error));
    for (u32 i = 0; i < spans.size(); i++) ASSERT_TRUE(read_buffer(spans[i]) == random_bytes(spans[i].size, i)) << i;
}

TEST_P(Uploads, EveryLevelAndLayerOfAnImageArrives) {
    const struct {
        u32 width, height, levels, layers;
    } shapes[] = {{301, 217, 9, 1}, {1, 1, 1, 1}, {64, 64, 7, 6}, {3, 4000, 12, 2}, {4096, 5, 13, 1}};
    Image made[count_of(shapes)] = {};
    std::vector<u8> texels[count_of(shapes)];
    on_threads(count_of(shapes), [&](u32 i) {
        const auto [width, height, levels, layers] = shapes[i];
        usize size = 0;
        for (u32 level = 0; level < levels; level++)
            size += 4 * layers * std::max(width >> level, 1u) * std::max(height >> level, 1u);
        texels[i] = random_bytes(size, i);
        constexpr VkImageUsageFlags USAGE =
            VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
        const ImageDesc desc = {VK_FORMAT_R8G8B8A8_UNORM,   width, height, USAGE, levels, layers, 1,
                                VK_IMAGE_VIEW_TYPE_2D_ARRAY};
        ASSERT_TRUE(image_create(device, &images, desc, &made[i], nullptr));
        ASSERT_TRUE(upload_image(&uploader, made[i], 4, texels[i].data(), nullptr));
    });
    ASSERT_OK(upload_flush(&uploader, &error));
    for (u32 i = 0; i < count_of(shapes); i++) {
        EXPECT_TRUE(read_image(made[i], texels[i].size()) == texels[i]) << i;
        image_destroy(device, &made[i]);
    }
}

// ---- Descriptors

TEST_F(Gpu, DescriptorPoolsGrowAndAreReused) {
    const BindingRun table[] = {{0, 19, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_SHADER_STAGE_COMPUTE_BIT},
                                {19, 1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_SHADER_STAGE_COMPUTE_BIT}};
    VkDescriptorSetLayout layout;
    ASSERT_OK(set_layout_create(device, slice_of(table), &layout, &error));
    on_threads(3, [&](u32) {
        DescriptorPools pools = {};
        std::vector<DescriptorSet> sets(500);
        usize first_count = 0;
        for (u32 round = 0; round < 4; round++) {
            std::set<VkDescriptorSet> distinct;
            for (DescriptorSet& set : sets) {
                EXPECT_TRUE(set.handle || descriptor_set_allocate(device, &pools, layout, &set, nullptr));
                distinct.insert(set.handle);
            }
            EXPECT_EQ(distinct.size(), sets.size());
            if (round == 0) first_count = pools.pools.count;
            EXPECT_EQ(pools.pools.count, first_count);
            for (usize i = round; i < sets.size(); i += round + 1) descriptor_set_free(device, &sets[i]);
        }
        descriptor_pools_destroy(device, &pools);
    });
    device->vk.DestroyDescriptorSetLayout(device->handle, layout, nullptr);
}

// ---- Pipelines

// A compute shader that does nothing.
constexpr u32 IDLE_SHADER[] = {
    0x07230203, 0x00010000, 0,  5,          0,    // the header
    0x00020011, 1,                                // OpCapability Shader
    0x0003000e, 0,          1,                    // OpMemoryModel Logical GLSL450
    0x0005000f, 5,          1,  0x6e69616d, 0,    // OpEntryPoint GLCompute %1 "main"
    0x00060010, 1,          17, 1,          1, 1, // OpExecutionMode %1 LocalSize 1 1 1
    0x00020013, 2,                                // %2 = OpTypeVoid
    0x00030021, 3,          2,                    // %3 = OpTypeFunction %2
    0x00050036, 2,          1,  0,          3,    // %1 = OpFunction %2 None %3
    0x000200f8, 4,                                // %4 = OpLabel
    0x000100fd,                                   // OpReturn
    0x00010038,                                   // OpFunctionEnd
};
constexpr PipelineRecipe RECIPES[] = {{slice_of(IDLE_SHADER)}};

// Stands between the pipelines and the driver, to count what is compiled and to play a driver that has a cache.
struct Spy {
    Vulkan real;
    std::atomic<u32> compiled;
    std::vector<u8> offered, received;
} spy;

struct SpiedGpu : Gpu {
    VkPipelineLayout layout = VK_NULL_HANDLE;

    void SetUp() override {
        ASSERT_NO_FATAL_FAILURE(Gpu::SetUp());
        const VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
        ASSERT_EQ(device->vk.CreatePipelineLayout(device->handle, &info, nullptr, &layout), VK_SUCCESS);
        spy.real = device->vk;
        spy.compiled = 0;
        device->vk.CreateComputePipelines = [](auto... arguments) {
            spy.compiled++;
            return spy.real.CreateComputePipelines(arguments...);
        };
        device->vk.GetPipelineCacheData = [](VkDevice, VkPipelineCache, size_t* size, void* data) {
            if (data) std::ranges::copy(spy.offered, static_cast<u8*>(data));
            *size = spy.offered.size();
            return VK_SUCCESS;
        };
        device->vk.CreatePipelineCache = [](VkDevice handle, const VkPipelineCacheCreateInfo* given, auto... rest) {
            const u8* data = static_cast<const u8*>(given->pInitialData);
            spy.received.assign(data, data + given->initialDataSize);
            const VkPipelineCacheCreateInfo empty = {given->sType};
            return spy.real.CreatePipelineCache(handle, &empty, rest...);
        };
    }
    void TearDown() override {
        if (layout) device->vk.DestroyPipelineLayout(device->handle, layout, nullptr);
        Gpu::TearDown();
    }
};

TEST_F(SpiedGpu, EachPipelineIsCompiledOnce) {
    Pipelines pipelines = {};
    ASSERT_OK(pipelines_create(&pipelines, device, slice_of(RECIPES), layout, nullptr, &error));
    const PipelineKey keys[] = {{0, {1}}, {0, {0, 0, 0, 1}}, {0, {1}}, {0, {}}}, unasked = {0, {2}};
    EXPECT_FALSE(pipeline_find(&pipelines, keys[0]));
    for (u32 i = 0; i < 2; i++) ASSERT_OK(pipelines_make(&pipelines, slice_of(keys), pool, Priority::High, &error));
    EXPECT_EQ(spy.compiled, 3u);
    for (const PipelineKey& key : keys) EXPECT_TRUE(pipeline_find(&pipelines, key));
    EXPECT_FALSE(pipeline_find(&pipelines, unasked));

    VkPipeline seen[6];
    on_threads(count_of(seen), [&](u32 i) {
        EXPECT_TRUE(pipelines_make(&pipelines, {&unasked, 1}, pool, Priority::High, nullptr));
        seen[i] = pipeline_find(&pipelines, unasked);
    });
    for (const VkPipeline pipeline : seen) EXPECT_EQ(pipeline, pipeline_find(&pipelines, unasked));
    EXPECT_EQ(spy.compiled, 4u);

    const PipelineKey later[] = {{0, {3}}, {0, {4}}, {0, {5}}, keys[0]};
    EXPECT_FALSE(pipelines_start(&pipelines, slice_of(later), pool));
    ASSERT_OK(pipelines_make(&pipelines, slice_of(later), pool, Priority::High, &error));
    EXPECT_TRUE(pipelines_start(&pipelines, slice_of(later), pool));
    EXPECT_EQ(spy.compiled, 7u);
    pool_destroy(std::exchange(pool, nullptr));
    pipelines_destroy(&pipelines);
}

TEST_F(SpiedGpu, DriversCacheGoesToDiskAndComesBackForTheSameShaders) {
    const TempDir dir;
    Cache disk;
    ASSERT_OK(cache_init(&disk, dir.root.c_str(), &error));
    auto run = [&](Slice<const PipelineRecipe> recipes, const std::vector<u8>& offered) {
        Pipelines pipelines = {};
        const PipelineKey key = {};
        spy.offered = offered;
        EXPECT_TRUE(pipelines_create(&pipelines, device, recipes, layout, &disk, nullptr) &&
                    pipelines_make(&pipelines, {&key, 1}, pool, Priority::High, nullptr));
        pipelines_destroy(&pipelines);
        return spy.received;
    };
    const std::vector<u8> header = random_bytes(32, 1), first = random_bytes(900, 2), second = random_bytes(900, 3);
    const PipelineRecipe others[] = {RECIPES[0], RECIPES[0]};
    EXPECT_TRUE(run(slice_of(RECIPES), header).empty());
    EXPECT_TRUE(run(slice_of(RECIPES), first).empty()) << "a bare header is not worth a file";
    EXPECT_EQ(run(slice_of(RECIPES), second), first);
    EXPECT_TRUE(run(slice_of(others), first).empty());
    EXPECT_EQ(run(slice_of(RECIPES), second), second);
}

} // namespace
} // namespace vt
