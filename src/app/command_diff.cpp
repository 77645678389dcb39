#include "app/commands.h"
#include "app/difference.h"
#include "app/json_writer.h"
#include "formats/image.h"
#include "formats/image_write.h"
#include "os/file.h"

namespace vt {
namespace {

constexpr f64 DEFAULT_THRESHOLD = 0.5;

struct Side {
    const char* path;
    Bytes file;
    ImageInfo info;
    Slice<u8> rgba;
};

bool is_same_file(const char* a, const char* b) {
    FileStamp first, second;
    return file_stamp(a, &first, nullptr) && file_stamp(b, &second, nullptr) && first.device == second.device &&
           first.inode == second.inode;
}

bool check_heat_map_name(const char* path, Error* error) {
    return str_equal_ignore_case(path_extension(path), ".png") ||
           fail(error, ErrorCode::InvalidArgument, "--heat-map writes a PNG, so %s must end in .png", path);
}

bool check_inputs_are_spared(const Options& options, Error* error) {
    for (const char* input : options.operands)
        if (is_same_file(options.heat_map, input))
            return fail(error, ErrorCode::InvalidArgument, "--heat-map would replace the input %s", input);
    return true;
}

bool read_header(Arena* arena, Side* side, Error* error) {
    return file_read(arena, side->path, &side->file, error) && image_probe(side->file, &side->info, error);
}

bool read_pixels(Arena* arena, Side* side, Error* error) {
    side->rgba = arena_push_slice<u8>(arena, usize(side->info.width) * side->info.height * 4);
    return side->rgba.data ? image_decode(side->file, side->rgba, nullptr, error) : fail_memory(error);
}

// Reports what is wrong with either.
Status read_both(Arena* arena, Side* a, Side* b) {
    const auto each = [&](auto read) {
        Side* const sides[] = {a, b};
        Status status = Status::Success;
        for (Side* side : sides)
            if (Error error; !read(arena, side, &error)) status = report_file_error(side->path, error);
        return status;
    };
    if (each(read_header) != Status::Success) return Status::Failed;
    if (a->info.width == b->info.width && a->info.height == b->info.height) return each(read_pixels);
    print_line(stderr, "vitrine: the sizes differ: %s is %ux%u and %s is %ux%u", a->path, a->info.width, a->info.height,
               b->path, b->info.width, b->info.height);
    return Status::Failed;
}

f64 differing_share(const Side& a, const Difference& difference) {
    return f64(difference.differing_pixels) / (f64(a.info.width) * a.info.height);
}

void print_text(const Side& a, const Difference& difference) {
    print_line(stdout, "score      %.4g", difference.mean);
    print_line(stdout, "largest    %.4g", difference.largest);
    print_line(stdout, "differing  %s of %s pixels (%.3g%%)", format_count(difference.differing_pixels).text,
               format_count(a.rgba.count / 4).text, 100 * differing_share(a, difference));
    if (difference.differing_pixels)
        print_line(stdout, "PSNR       %.2f dB", difference.psnr);
    else
        print_line(stdout, "PSNR       infinite");
}

void print_json(const Side& a, const Side& b, const Difference& difference, f64 threshold) {
    JsonWriter json = {stdout};
    json_open_object(&json, nullptr);
    json_put_string(&json, "a", a.path);
    json_put_string(&json, "b", b.path);
    json_put_count(&json, "width", a.info.width);
    json_put_count(&json, "height", a.info.height);
    json_put_number(&json, "score", difference.mean);
    json_put_number(&json, "largest", difference.largest);
    json_put_count(&json, "differing_pixels", difference.differing_pixels);
    json_put_number(&json, "differing_share", differing_share(a, difference));
    json_put_number(&json, "psnr", difference.psnr);
    json_put_number(&json, "threshold", threshold);
    json_put_document(&json, "passed", difference.mean <= threshold ? "true" : "false");
    json_close_object(&json);
}

bool create_parent(const char* path, Error* error) {
    Scratch scratch;
    const char* folder = str_copy(scratch, path_dirname(path)).data;
    return folder ? folder_create(folder, error) : fail_memory(error);
}

// Paints over the pixels of `a`. Only once its folder exists can a path such as new/../a.png be told from the inputs.
bool write_heat_map(const Options& options, const Side& a, const Side& b, Error* error) {
    if (!create_parent(options.heat_map, error) || !check_inputs_are_spared(options, error)) return false;
    difference_paint(a.rgba, b.rgba);
    Array<u8> png = {};
    defer { array_free(&png); };
    return png_encode(a.rgba.data, a.info.width, a.info.height, &png, error) &&
           file_write(options.heat_map, png, error);
}

} // namespace

Status command_diff(const Options& options) {
    Error error;
    if (options.heat_map && !check_heat_map_name(options.heat_map, &error)) return report_usage_error("diff", error);
    Arena arena = {};
    defer { arena_release(&arena); };
    Side a = {options.operands[0]}, b = {options.operands[1]};
    if (read_both(&arena, &a, &b) != Status::Success) return Status::Failed;

    const Difference difference = difference_measure(a.rgba, b.rgba);
    if (options.heat_map && !write_heat_map(options, a, b, &error)) return report_usage_error("diff", error);
    const f64 threshold = options.threshold.value_or(DEFAULT_THRESHOLD);
    if (options.json)
        print_json(a, b, difference, threshold);
    else
        print_text(a, difference);
    if (difference.mean <= threshold) return Status::Success;
    fflush(stdout);
    print_line(stderr, "vitrine: %s and %s differ by %g, above the threshold of %g", a.path, b.path, difference.mean,
               threshold);
    return Status::Failed;
}

} // namespace vt
