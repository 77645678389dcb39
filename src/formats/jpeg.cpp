// JPEG, read and written by libjpeg-turbo, or by stb in a build without it. Most progressive files bypass both.
#include "formats/image_codecs.h"
#include "formats/image_stb.h"
#include "formats/image_write.h"
#include "formats/jpeg_progressive.h"

#include <initializer_list>
#include <setjmp.h>
#include <stdio.h>

#if VT_HAS_LIBJPEG
#include <jpeglib.h>

#include <jerror.h>
#endif

namespace vt {
namespace {

struct Segment {
    u8 marker;
    Bytes data; // after the length; what there is of it, in a file that is cut short
};

constexpr u32 JPEG_MAX_SIDE = 65500;
// Each scan passes over the whole image, so thousands of tiny ones would take minutes. Real files have about ten.
constexpr int MAX_SCANS = 200;

} // namespace

// Passes over padding, coded data and the markers that stand alone. False at the end of the image.
static bool next_segment(Bytes* rest, Segment* segment) {
    for (; rest->count >= 4; *rest = rest->from(1)) {
        const u8 marker = rest->data[1];
        if (rest->data[0] != 0xff || marker < MARKER_SOF0 || marker == 0xff ||
            (marker >= MARKER_RST0 && marker < MARKER_EOI))
            continue;
        const usize length = clamp<usize>(load_big_endian16(rest->data + 2), 2, rest->count - 2);
        *segment = {marker, rest->sub(4, length - 2)};
        *rest = rest->from(2 + length);
        return marker != MARKER_EOI;
    }
    return false;
}

static bool is_frame(u8 marker) {
    return marker < MARKER_RST0 && marker != MARKER_DHT && marker != MARKER_JPG && marker != MARKER_DAC;
}

// `segment` is a frame header, after its length (ITU T.81, B.2.2).
static bool probe_frame(u8 marker, Bytes segment, usize file_size, ImageInfo* info, Error* error) {
    if (marker > MARKER_SOF2)
        return fail(error, ErrorCode::Unsupported, "only baseline and progressive files are read, not %s ones",
                    marker > MARKER_JPG ? "arithmetic-coded" : "lossless or hierarchical");
    if (segment.count < 6) return fail(error, ErrorCode::Format, "the frame header is too short");
    if (segment[0] != 8) return fail(error, ErrorCode::Unsupported, "samples have %u bits, not 8", segment[0]);
    info->height = load_big_endian16(&segment[1]);
    info->width = load_big_endian16(&segment[3]);
    // An 8x8 block costs at least a bit, and some component has a block for every 256 pixels.
    if (u64(info->width) * info->height / (256 * 8) > file_size)
        return fail(error, ErrorCode::Format, "%zu bytes cannot hold %ux%u pixels", file_size, info->width,
                    info->height);
    return image_check_size(info->width, info->height, error);
}

bool jpeg_probe(Bytes file, ImageInfo* info, Error* error) {
    Segment segment;
    for (Bytes rest = file; next_segment(&rest, &segment) && segment.marker != MARKER_SOS;)
        if (is_frame(segment.marker)) return probe_frame(segment.marker, segment.data, file.count, info, error);
    return fail(error, ErrorCode::Format, "there is no frame header; the file is damaged or cut short");
}

#ifdef JCS_ALPHA_EXTENSIONS // libjpeg-turbo, and not the IJG's library of the same name

// libjpeg leaves by longjmp, so a function that calls it holds nothing with a destructor.
struct Guard {
    jpeg_error_mgr manager; // first, so that libjpeg's pointer to it leads here
    jmp_buf escape;
    Error* error;
    bool input_ended;
};

static Guard* guard_of(j_common_ptr codec) { return reinterpret_cast<Guard*>(codec->err); }

[[noreturn]] static void escape(j_common_ptr codec, const char* message) {
    fail(guard_of(codec)->error, ErrorCode::Format, "%s", message);
    longjmp(guard_of(codec)->escape, 1);
}

[[noreturn]] static void escape_out_of_memory(j_common_ptr codec) {
    fail_memory(guard_of(codec)->error);
    longjmp(guard_of(codec)->escape, 1);
}

static void on_error(j_common_ptr codec) {
    if (codec->err->msg_code == JERR_OUT_OF_MEMORY) escape_out_of_memory(codec);
    char message[JMSG_LENGTH_MAX];
    codec->err->format_message(codec, message);
    escape(codec, guard_of(codec)->input_ended ? "the file is cut short" : message);
}

// Blemishes, a missing end marker among them, pass in silence. Pixels that are missing do not.
static void on_warning(j_common_ptr codec, int) {
    const int code = codec->err->msg_code;
    if (code == JWRN_JPEG_EOF) guard_of(codec)->input_ended = true;
    if ((code == JWRN_HIT_MARKER || code == JWRN_MUST_RESYNC) && guard_of(codec)->input_ended)
        escape(codec, "the file is cut short");
}

static void on_progress(j_common_ptr codec) {
    if (reinterpret_cast<j_decompress_ptr>(codec)->input_scan_number > MAX_SCANS)
        escape(codec, "the file has too many scans");
}

static jpeg_error_mgr* guard_init(Guard* guard, Error* error) {
    jpeg_std_error(&guard->manager);
    guard->manager.error_exit = on_error;
    guard->manager.emit_message = on_warning;
    guard->error = error;
    guard->input_ended = false;
    return &guard->manager;
}

// Adobe's programs, which write nearly all such files, store the inks inverted.
static void cmyk_to_rgba(u8* pixels, usize count, bool inverted) {
    const u32 flip = inverted ? 0 : 255;
    for (u8* pixel = pixels; pixel < pixels + 4 * count; pixel += 4) {
        for (int c = 0; c < 3; c++) pixel[c] = u8(((pixel[c] ^ flip) * (pixel[3] ^ flip) + 127) / 255);
        pixel[3] = 255;
    }
}

static bool decompress(jpeg_decompress_struct* codec, Bytes file, const ImageInfo& info, u8* rgba, Error* error) {
    jpeg_mem_src(codec, file.data, file.count);
    jpeg_read_header(codec, TRUE);
    if (codec->image_width != info.width || codec->image_height != info.height)
        return fail(error, ErrorCode::Format, "the file gives two different sizes");
    const bool cmyk = codec->num_components == 4;
    codec->out_color_space = cmyk ? JCS_CMYK : JCS_EXT_RGBA;
    jpeg_start_decompress(codec);
    while (codec->output_scanline < info.height) {
        JSAMPROW rows[16];
        const u32 count = min<u32>(count_of(rows), info.height - codec->output_scanline);
        for (u32 i = 0; i < count; i++) rows[i] = rgba + usize(codec->output_scanline + i) * info.width * 4;
        jpeg_read_scanlines(codec, rows, count);
    }
    if (cmyk) cmyk_to_rgba(rgba, usize(info.width) * info.height, codec->saw_Adobe_marker);
    return true;
}

// Whatever `work` changes lives in the caller's frame, so the jump cannot lose it.
template <typename Work>
VT_NOINLINE static bool run_guarded(Guard* guard, const Work& work) {
    if (setjmp(guard->escape)) return false;
    return work();
}

static bool library_decode(Bytes file, const ImageInfo& info, u8* rgba, Error* error) {
    Guard guard;
    jpeg_progress_mgr progress = {on_progress};
    jpeg_decompress_struct codec = {guard_init(&guard, error)};
    defer { jpeg_destroy_decompress(&codec); };
    return run_guarded(&guard, [&] {
        jpeg_create_decompress(&codec);
        codec.progress = &progress;
        return decompress(&codec, file, info, rgba, error);
    });
}

struct Sink {
    jpeg_destination_mgr manager; // first, as in Guard
    Array<u8>* out;
};

static boolean sink_grow(j_compress_ptr codec) {
    Sink* sink = reinterpret_cast<Sink*>(codec->dest);
    sink->manager.free_in_buffer = 64 * KIB;
    sink->manager.next_output_byte = array_extend(sink->out, sink->manager.free_in_buffer);
    if (!sink->manager.next_output_byte) escape_out_of_memory(reinterpret_cast<j_common_ptr>(codec));
    return TRUE;
}

static bool compress(const u8* rgba, u32 width, u32 height, u32 quality, Array<u8>* out, Error* error) {
    Sink sink = {{}, out};
    sink.manager.init_destination = [](j_compress_ptr codec) { sink_grow(codec); };
    sink.manager.empty_output_buffer = sink_grow;
    sink.manager.term_destination = [](j_compress_ptr) {};
    Guard guard;
    jpeg_compress_struct codec = {guard_init(&guard, error)};
    defer { jpeg_destroy_compress(&codec); };
    return run_guarded(&guard, [&] {
        jpeg_create_compress(&codec);
        codec.dest = &sink.manager;
        codec.image_width = width;
        codec.image_height = height;
        codec.input_components = 4;
        codec.in_color_space = JCS_EXT_RGBX;
        jpeg_set_defaults(&codec);
        jpeg_set_quality(&codec, int(quality), TRUE);
        if (quality > 90) codec.comp_info[0].h_samp_factor = codec.comp_info[0].v_samp_factor = 1;
        jpeg_start_compress(&codec, TRUE);
        for (u32 y = 0; y < height; y++) {
            JSAMPROW row = const_cast<u8*>(rgba) + usize(y) * width * 4;
            jpeg_write_scanlines(&codec, &row, 1);
        }
        jpeg_finish_compress(&codec);
        out->count -= sink.manager.free_in_buffer;
        return true;
    });
}

#else

static bool huffman_tables_fit(Bytes rest) {
    while (rest.count >= 17) {
        usize symbols = 0;
        for (const u8 count : rest.sub(1, 16)) symbols += count;
        if (symbols > 256 || 17 + symbols > rest.count) return false;
        rest = rest.from(17 + symbols);
    }
    return rest.count == 0;
}

static bool sampling_is_whole(Bytes frame) {
    for (const u32 shift : {0, 4}) {
        u32 factors = 0; // a bit for each one in use
        for (usize at = 7; at < frame.count; at += 3) factors |= 1u << (frame[at] >> shift & 15);
        if ((factors & 1 << 3) && (factors & (1 << 2 | 1 << 4))) return false;
    }
    return true;
}

// stb_image before 2.28 leaves its buffers on the first two faults, and has no limit on scans.
static bool check_for_stb(Bytes rest, Error* error) {
    int scans = 0;
    for (Segment segment; next_segment(&rest, &segment);) {
        if (segment.marker == MARKER_DHT && !huffman_tables_fit(segment.data))
            return fail(error, ErrorCode::Format, "a Huffman table is damaged or cut short");
        if (is_frame(segment.marker) && !sampling_is_whole(segment.data))
            return fail(error, ErrorCode::Format, "the components' resolutions do not divide each other");
        if (segment.marker == MARKER_SOS && ++scans > MAX_SCANS)
            return fail(error, ErrorCode::Format, "the file has too many scans");
    }
    return true;
}

static bool library_decode(Bytes file, const ImageInfo& info, u8* rgba, Error* error) {
    return check_for_stb(file, error) && stb_jpeg_decode(file, info, rgba, error);
}

static bool compress(const u8* rgba, u32 width, u32 height, u32 quality, Array<u8>* out, Error* error) {
    return stb_jpeg_encode(rgba, width, height, quality, out, error);
}

#endif

bool jpeg_decode(Bytes file, const ImageInfo& info, u8* rgba, Pool* pool, Error* error) {
    return jpeg_decode_progressive(file, info, rgba, pool) || library_decode(file, info, rgba, error);
}

bool jpeg_encode(const u8* rgba, u32 width, u32 height, u32 quality, Array<u8>* out, Error* error) {
    if (width == 0 || height == 0 || width > JPEG_MAX_SIDE || height > JPEG_MAX_SIDE)
        return fail(error, ErrorCode::InvalidArgument, "a JPEG cannot be %ux%u: each side must be 1 to %u pixels",
                    width, height, JPEG_MAX_SIDE);
    const usize start = out->count;
    if (compress(rgba, width, height, clamp<u32>(quality, 1, 100), out, error)) return true;
    out->count = start;
    return false;
}

} // namespace vt
