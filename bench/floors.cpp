// The least that parts of a load can cost on this machine. Each run prints one time in milliseconds, and is the first
// of its kind in its process, as the loads that `vitrine bench` times are.
//
//     build/bench/floors vulkan         make an instance and a device, and destroy them; the time is that of making
//     build/bench/floors decode MODEL   decode the model's images on all cores, the largest first
//     build/bench/floors upload MODEL   map a file of the model's cooked bytes and copy it to the device
#include "asset/load.h"
#include "formats/gltf.h"
#include "formats/image.h"
#include "gpu/upload.h"

#include <stdio.h>
#include <unistd.h>

using namespace vt;

namespace {

bool time_vulkan(f64* ms, Error* error) {
    Device device = {};
    defer { device_destroy(&device); };
    const u64 start = clock_now_ns();
    if (!device_create(&device, nullptr, {}, error)) return false;
    *ms = clock_ms_since(start);
    return true;
}

struct Decode {
    Pool* pool;
    Bytes file;
    Slice<u8> rgba;
    bool failed;
};

void decode(Decode* job) { job->failed = !image_decode(job->file, job->rgba, job->pool, nullptr); }

bool time_decode(const char* path, Pool* pool, f64* ms, Error* error) {
    Gltf gltf = {};
    Arena arena = {};
    defer {
        gltf_close(&gltf);
        arena_release(&arena);
    };
    if (!gltf_open(path, {}, &gltf, error)) return error_prefix(error, "%s: ", path);
    const Slice<Decode> jobs = arena_push_slice<Decode>(&arena, gltf.images.count);
    if (!jobs.data) return fail_memory(error);
    for (u32 i = 0; i < jobs.count; i++) {
        ImageInfo info;
        if (!gltf_image_bytes(&gltf, i, &jobs[i].file, error) || !image_probe(jobs[i].file, &info, error)) return false;
        // With the room after the pixels that a load gives too. The pages are touched only by the decoder.
        const usize size = usize(info.width) * info.height * 4 / 3 * 4 + 4;
        jobs[i].pool = pool;
        jobs[i].rgba = {arena_push_uninit<u8>(&arena, size), size};
        if (!jobs[i].rgba.data) return fail_memory(error);
    }
    auto cost = [](const Decode& job) { return job.rgba.count * 3 / 16 + 4 * job.file.count; };
    sort(jobs.data, jobs.count, [&](const Decode& a, const Decode& b) { return cost(a) > cost(b); });

    const u64 start = clock_now_ns();
    JobCounter pending = {};
    for (Decode& job : jobs) pool_submit(pool, Priority::Normal, decode, &job, &pending);
    pool_wait(pool, &pending, Priority::Normal);
    *ms = clock_ms_since(start);
    for (const Decode& job : jobs) {
        if (job.failed) return fail(error, ErrorCode::Format, "%s: an image cannot be decoded", path);
    }
    return true;
}

bool time_sending(const char* cooked, Pool* pool, f64* ms, Error* error) {
    Device device = {};
    Uploader uploader = {};
    GpuBuffer buffer = {};
    MappedFile file = {};
    defer {
        uploader_destroy(&uploader);
        if (device.handle) gpu_buffer_release(&device, &buffer);
        device_destroy(&device);
        file_unmap(&file);
    };
    if (!device_create(&device, nullptr, {}, error) ||
        !uploader_create(&uploader, &device, pool, UPLOAD_RING_SIZE, error))
        return false;
    const u64 start = clock_now_ns();
    if (!file_map(cooked, &file, error) || !gpu_buffer_reserve(&device, &buffer, file.bytes.count, error) ||
        !upload_buffer(&uploader, buffer.span, file.bytes, error) || !upload_flush(&uploader, error) ||
        !device_wait(&device, device.last_ticket, error))
        return false;
    *ms = clock_ms_since(start);
    return true;
}

bool time_upload(const char* path, Pool* pool, f64* ms, Error* error) {
    Scratch scratch;
    const char* folder = getenv("TMPDIR");
    const char* cooked = str_format(scratch, "%s/vitrine-floor-%d", folder && *folder ? folder : "/tmp", getpid()).data;
    if (!cooked) return fail_memory(error);
    defer { file_remove(cooked, nullptr); };
    Asset asset;
    const bool is_written =
        asset_load({.path = path, .pool = pool}, &asset, error) && file_write(cooked, asset.blob, error);
    asset_free(&asset);
    return is_written && time_sending(cooked, pool, ms, error);
}

} // namespace

int main(int argc, char** argv) {
    const Str floor = argc > 1 ? argv[1] : "";
    if (!(argc == 2 && floor == "vulkan") && !(argc == 3 && (floor == "decode" || floor == "upload"))) {
        fprintf(stderr, "usage: %s vulkan | decode MODEL | upload MODEL\n", argv[0]);
        return 2;
    }
    Error error;
    f64 ms = 0;
    Pool* pool = argc == 3 ? pool_create(0, &error) : nullptr;
    defer { pool_destroy(pool); };
    const bool is_timed = argc == 2
                              ? time_vulkan(&ms, &error)
                              : pool && (floor == "decode" ? time_decode : time_upload)(argv[2], pool, &ms, &error);
    if (is_timed)
        printf("%.3f\n", ms);
    else
        fprintf(stderr, "%s\n", error.message);
    return !is_timed;
}
