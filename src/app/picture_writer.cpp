#include "app/picture_writer.h"

#include "formats/image_write.h"
#include "os/file.h"

#include <errno.h>
#include <unistd.h>

namespace vt {

constexpr u32 JPEG_QUALITY = 92;

static bool write_standard_output(Bytes bytes, Error* error) {
    while (bytes.count) {
        const ssize_t written = write(STDOUT_FILENO, bytes.data, bytes.count);
        if (written < 0 && errno != EINTR) return fail(error, ErrorCode::Io, "cannot write: %s", strerror(errno));
        if (written > 0) bytes = bytes.from(usize(written));
    }
    return true;
}

static bool write_file(const char* path, Bytes bytes, Error* error) {
    Scratch scratch;
    const Str folder = str_copy(scratch, path_dirname(path));
    if (!folder.data) return fail_memory(error);
    return folder_create(folder.data, error) && file_write(path, bytes, error);
}

static void encode_and_write(PictureJob* job) {
    const u64 start = clock_now_ns();
    Array<u8> file = {};
    defer { array_free(&file); };
    const u8* rgba = job->rgba.data;
    const bool encoded = job->format == PictureFormat::Png
                             ? png_encode(rgba, job->width, job->height, &file, &job->error)
                             : jpeg_encode(rgba, job->width, job->height, JPEG_QUALITY, &file, &job->error);
    job->failed = !encoded || !(is_standard_output(job->path) ? write_standard_output(file, &job->error)
                                                              : write_file(job->path, file, &job->error));
    vt_trace_add(job->trace, "write a picture", clock_ms_since(start));
}

static void retire(PictureWriter* writer, PictureJob* job) {
    pool_wait(writer->pool, &job->counter, Priority::Normal);
    if (!std::exchange(job->failed, false)) return;
    const char* name = is_standard_output(job->path) ? "standard output" : job->path;
    writer->status = max(writer->status, report_file_error(name, job->error));
}

bool picture_writer_start(PictureWriter* writer, PictureFormat format, u32 threads, Error* error) {
    writer->format = format;
    writer->pool = pool_create(min(threads, PICTURE_JOBS), error);
    return writer->pool != nullptr;
}

bool picture_writer_add(PictureWriter* writer, const char* path, const vt_pixels& pixels, Error* error) {
    PictureJob* job = &writer->jobs[writer->submitted++ % PICTURE_JOBS];
    retire(writer, job);
    array_clear(&job->rgba);
    if (!array_append(&job->rgba, pixels.rgba, usize(pixels.width) * pixels.height * 4)) return fail_memory(error);
    job->format = writer->format;
    job->trace = writer->trace;
    job->path = path;
    job->width = pixels.width;
    job->height = pixels.height;
    pool_submit(writer->pool, Priority::Normal, encode_and_write, job, &job->counter);
    return true;
}

Status picture_writer_finish(PictureWriter* writer) {
    if (!writer->pool) return Status::Success;
    for (usize i = 0; i < PICTURE_JOBS; i++) {
        PictureJob* job = &writer->jobs[(writer->submitted + i) % PICTURE_JOBS];
        retire(writer, job);
        array_free(&job->rgba);
    }
    pool_destroy(writer->pool);
    return writer->status;
}

} // namespace vt
