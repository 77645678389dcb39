// The entropy coding of progressive JPEG: ITU T.81, annexes B and G.
//
// The DC scans come first. After them the components are independent, and each runs all its scans side by side, a row
// of blocks at a time, so the coefficients never leave the cache.
#include "formats/jpeg_progressive.h"

#include "base/simd_wide.h"
#include "formats/image_codecs.h"
#include "jobs/pool.h"

namespace vt {
namespace {

constexpr u32 LOOKUP_BITS = 10;
constexpr usize MAX_SCANS = 64;
constexpr usize SCAN_PADDING = 512; // more than a block's codes can take, or a unit's DC codes
constexpr usize ROWS_PER_JOB = 64;
constexpr u32 INVALID_SYMBOL = 0x100;

struct Huffman {
    u16 lookup[1 << LOOKUP_BITS]; // symbol << 8 | size, or 0 for a longer code
    u32 limits[17];               // by size: the first code that is longer
    u32 offsets[17];              // by size: from a code to its place among the symbols
    u8 symbols[256];
};

// Most significant bit first. Giesen, "Reading bits in far too many ways", variant 4.
struct BitReader {
    const u8* next;
    u64 bits;
    u32 count;
};

struct Scan {
    u32 component_count;
    u32 components[3];
    const Huffman* codes[3];
    u32 first; // the band of coefficients, in zigzag order
    u32 last;
    u32 shift;
    bool refines;
    BitReader reader;
    const u8* end;
    u32 empty_blocks; // how many more have no new coefficient
};

struct Component {
    u8 id;
    u8 quantizer;
    u32 unit_x; // blocks in each unit of an interleaved scan
    u32 unit_y;
    u32 blocks_x;
    u32 blocks_y;
    usize dc_pitch;
    i16* dc;
    JpegBlock steps;
};

struct Jpeg {
    u32 component_count;
    u32 units_x;
    u32 units_y;
    Component components[3];
    JpegPlane planes[3];
    JpegBlock quantizers[4];
    const Huffman* codes[2][4]; // DC and AC
    usize code_count;
    usize scan_count;
    Scan scans[MAX_SCANS];
    u8* unstuffed; // room for the scans still to come
};

// From zigzag order to that of JpegBlock.
constexpr u8 UNZIGZAG[64] = {0,  8,  1,  2,  9,  16, 24, 17, 10, 3,  4,  11, 18, 25, 32, 40, 33, 26, 19, 12, 5,  6,
                             13, 20, 27, 34, 41, 48, 56, 49, 42, 35, 28, 21, 14, 7,  15, 22, 29, 36, 43, 50, 57, 58,
                             51, 44, 37, 30, 23, 31, 38, 45, 52, 59, 60, 53, 46, 39, 47, 54, 61, 62, 55, 63};

} // namespace

// ---- Segments ----

static bool read_quantizers(Bytes rest, Jpeg* jpeg) {
    for (; rest.count; rest = rest.from(65)) {
        if (rest.count < 65 || rest[0] > 3) return false; // the high half would mean 16-bit steps
        for (usize k = 0; k < 64; k++) jpeg->quantizers[rest[0]].values[UNZIGZAG[k]] = rest[1 + k];
    }
    return true;
}

static bool read_codes(Bytes rest, Arena* arena, Jpeg* jpeg) {
    while (rest.count) {
        if (rest.count < 17 || (rest[0] & ~0x13) || ++jpeg->code_count > 4 * MAX_SCANS) return false;
        Huffman* table = arena_push<Huffman>(arena);
        if (!table) return false;
        u32 count = 0;
        for (u32 size = 1, code = 0; size <= 16; size++, code *= 2) {
            const u32 added = rest[size];
            if (code + added > 1u << size || count + added > min<usize>(256, rest.count - 17)) return false;
            table->offsets[size] = count - code;
            table->limits[size] = code + added;
            for (u32 i = 0; i < added; i++, code++, count++) {
                table->symbols[count] = rest[17 + count];
                for (u32 tail = 0; tail < count_of(table->lookup) >> size; tail++)
                    table->lookup[code << (LOOKUP_BITS - size) | tail] = u16(table->symbols[count] << 8 | size);
            }
        }
        jpeg->codes[rest[0] >> 4][rest[0] & 3] = table;
        rest = rest.from(17 + count);
    }
    return true;
}

static bool read_frame(Bytes segment, const ImageInfo& info, Arena* arena, Jpeg* jpeg) {
    if (jpeg->component_count || (segment.count != 6 + 3 && segment.count != 6 + 9)) return false;
    const u32 count = jpeg->component_count = u32(segment.count - 6) / 3;
    const u32 unit_x = count == 1 ? 1 : segment[7] >> 4, unit_y = count == 1 ? 1 : segment[7] & 15;
    if (segment[5] != count || unit_x - 1 > 1 || unit_y - 1 > 1 || segment[6] == 'R') return false;
    jpeg->units_x = div_ceil(info.width, 8 * unit_x);
    jpeg->units_y = div_ceil(info.height, 8 * unit_y);
    for (usize i = 0; i < count; i++) {
        const u8* fields = &segment[6 + 3 * i];
        if ((i > 0 && fields[1] != 0x11) || fields[2] > 3) return false;
        const u32 width = div_ceil(info.width, i ? unit_x : 1), height = div_ceil(info.height, i ? unit_y : 1);
        Component& component = jpeg->components[i];
        component = {fields[0], fields[2], i ? 1 : unit_x, i ? 1 : unit_y, div_ceil(width, 8), div_ceil(height, 8)};
        component.dc_pitch = usize(jpeg->units_x) * component.unit_x;
        component.dc = arena_push<i16>(arena, component.dc_pitch * jpeg->units_y * component.unit_y);
        const usize pitch = 8 * usize(component.blocks_x);
        jpeg->planes[i] = {arena_push_uninit<u8>(arena, pitch * 8 * component.blocks_y + JPEG_PLANE_SLACK), pitch,
                           width, height};
        if (!component.dc || !jpeg->planes[i].samples) return false;
    }
    return true;
}

// Copies the coded data up to the next marker, without the zero that follows each 0xff in it.
static bool take_scan_data(Bytes* rest, Jpeg* jpeg, Scan* scan) {
    u8* out = jpeg->unstuffed;
    scan->reader = {out};
    for (bool stuffed = true; stuffed;) {
        const u8* mark = rest->count ? static_cast<const u8*>(memchr(rest->data, 0xff, rest->count - 1)) : nullptr;
        if (!mark) return false;
        const usize size = usize(mark - rest->data);
        stuffed = mark[1] == 0;
        memcpy(out, rest->data, size + 1);
        out += size + stuffed;
        *rest = rest->from(size + (stuffed ? 2 : 0));
    }
    memset(out, 0, SCAN_PADDING);
    scan->end = out;
    jpeg->unstuffed = out + SCAN_PADDING;
    return true;
}

static bool read_scan(Bytes segment, Bytes* rest, Jpeg* jpeg) {
    const u32 count = segment.count ? segment[0] : 0;
    if (count - 1 >= jpeg->component_count || segment.count != 4 + 2 * count || jpeg->scan_count == MAX_SCANS)
        return false;
    const u8* band = &segment[1 + 2 * count];
    Scan* scan = &jpeg->scans[jpeg->scan_count++];
    *scan = {count, {}, {}, band[0], band[1], band[2] & 15u, band[2] > 15};
    const bool ac = scan->first > 0;
    if (scan->first > scan->last || scan->last > (ac ? 63 : 0) || (ac && count > 1) || scan->shift > 13) return false;
    for (u32 i = 0; i < count; i++) {
        u32& index = scan->components[i];
        while (index < jpeg->component_count && jpeg->components[index].id != segment[1 + 2 * i]) index++;
        const u32 table = ac ? segment[2 + 2 * i] & 15 : segment[2 + 2 * i] >> 4;
        if (index == jpeg->component_count || (i > 0 && index <= scan->components[i - 1]) || table > 3) return false;
        scan->codes[i] = jpeg->codes[ac][table];
        if (!scan->codes[i] && (ac || !scan->refines)) return false;
        Component& component = jpeg->components[index];
        if (!ac && !scan->refines) component.steps = jpeg->quantizers[component.quantizer];
    }
    return take_scan_data(rest, jpeg, scan);
}

static bool read_segment(u8 marker, Bytes segment, Bytes* rest, const ImageInfo& info, Arena* arena, Jpeg* jpeg) {
    switch (marker) {
    case MARKER_SOF2:
        jpeg->unstuffed = arena_push_uninit<u8>(arena, rest->count + MAX_SCANS * SCAN_PADDING);
        return jpeg->unstuffed && read_frame(segment, info, arena, jpeg);
    case MARKER_DQT: return read_quantizers(segment, jpeg);
    case MARKER_DHT: return read_codes(segment, arena, jpeg);
    case MARKER_SOS: return read_scan(segment, rest, jpeg);
    case MARKER_DRI: return segment.count == 2 && load_big_endian16(segment.data) == 0;
    case MARKER_ADOBE: return segment.count >= 12 && segment[11] == 1; // YCbCr
    default: return marker >= MARKER_APP0;
    }
}

static bool read_segments(Bytes file, const ImageInfo& info, Arena* arena, Jpeg* jpeg) {
    for (Bytes rest = file.from(2); rest.count >= 2 && rest[0] == 0xff;) {
        const u8 marker = rest[1];
        if (marker == MARKER_EOI) return jpeg->scan_count > 0;
        const usize length = rest.count >= 4 ? load_big_endian16(&rest[2]) : 0;
        if (marker == 0xff || length < 2 || length > rest.count - 2) return false;
        const Bytes segment = rest.sub(4, length - 2);
        rest = rest.from(2 + length);
        if (!read_segment(marker, segment, &rest, info, arena, jpeg)) return false;
    }
    return false;
}

// ---- Bits ----

// Leaves at least 56 bits.
VT_INLINE static void refill(BitReader* reader) {
    reader->bits |= __builtin_bswap64(load_unaligned<u64>(reader->next)) >> reader->count;
    reader->next += (63 - reader->count) / 8;
    reader->count |= 56;
}

VT_INLINE static bool overran(const BitReader& reader, const u8* end) { return reader.next - reader.count / 8 > end; }

VT_INLINE static void skip(BitReader* reader, u32 count) {
    reader->bits <<= count;
    reader->count -= count;
}

VT_INLINE static u64 take(BitReader* reader, u32 count) {
    const u64 value = reader->bits >> 1 >> (63 - count);
    skip(reader, count);
    return value;
}

// Leaves at least 40 bits.
VT_INLINE static u32 take_symbol(BitReader* reader, const Huffman& table) {
    refill(reader);
    const u32 entry = table.lookup[reader->bits >> (64 - LOOKUP_BITS)];
    if (VT_LIKELY(entry)) {
        skip(reader, entry & 63);
        return entry >> 8;
    }
    for (u32 size = LOOKUP_BITS + 1; size <= 16; size++)
        if (reader->bits >> (64 - size) < table.limits[size])
            return table.symbols[u8(take(reader, size) + table.offsets[size])];
    return INVALID_SYMBOL;
}

// A number of `size` bits, which is negative when the first is 0.
VT_INLINE static u32 take_signed(BitReader* reader, u32 size) {
    const u32 negative = u32(i64(~reader->bits) >> 63);
    return u32(take(reader, size)) - (negative & ((1u << size) - 1));
}

// ---- Coefficients ----

static bool decode_dc_scan(const Jpeg& jpeg, const Scan& scan) {
    const bool interleaved = scan.component_count > 1;
    const Component& only = jpeg.components[scan.components[0]];
    const usize units_x = interleaved ? jpeg.units_x : only.blocks_x,
                units_y = interleaved ? jpeg.units_y : only.blocks_y;
    // The blocks of the first unit, and the distances to those of the next.
    struct {
        i16* dc;
        usize step_x, step_y, component;
    } blocks[6];
    usize block_count = 0;
    for (usize i = 0; i < scan.component_count; i++) {
        const Component& component = jpeg.components[scan.components[i]];
        const usize width = interleaved ? component.unit_x : 1, height = interleaved ? component.unit_y : 1;
        for (usize n = 0; n < width * height; n++)
            blocks[block_count++] = {component.dc + n / width * component.dc_pitch + n % width, width,
                                     height * component.dc_pitch, i};
    }
    BitReader reader = scan.reader;
    u32 previous[3] = {};
    for (usize y = 0; y < units_y; y++) {
        for (usize x = 0; x < units_x; x++) {
            for (const auto& block : slice_of(blocks).sub(0, block_count)) {
                i16* dc = block.dc + x * block.step_x + y * block.step_y;
                if (scan.refines) {
                    refill(&reader);
                    *dc = i16(*dc | take(&reader, 1) << scan.shift);
                } else {
                    const u32 size = take_symbol(&reader, *scan.codes[block.component]);
                    if (size > 15) return false;
                    *dc = i16((previous[block.component] += take_signed(&reader, size)) << scan.shift);
                }
            }
            if (overran(reader, scan.end)) return false;
        }
    }
    return true;
}

// `known` has a bit for each coefficient that is not zero, in zigzag order.
VT_INLINE static bool start_block(Scan* scan, i16* values, u64* known) {
    if (scan->empty_blocks) {
        scan->empty_blocks--;
        return true;
    }
    for (u32 k = scan->first; k <= scan->last; k++) {
        const u32 symbol = take_symbol(&scan->reader, *scan->codes[0]), zeros = symbol >> 4, size = symbol & 15;
        if (size == 0 && zeros < 15) {
            scan->empty_blocks = (1u << zeros) - 1 + u32(take(&scan->reader, zeros));
            break;
        }
        k += zeros;
        if (k > scan->last || symbol == INVALID_SYMBOL) return false;
        values[UNZIGZAG[k]] = i16(take_signed(&scan->reader, size) << scan->shift);
        *known |= u64(size != 0) << k;
    }
    return true;
}

// Appends one bit for each of the coefficients.
VT_INLINE static u64 take_corrections(BitReader* reader, u64 coefficients, u64 corrections) {
    u32 count = count_bits(coefficients);
    if (VT_UNLIKELY(count > 24)) {
        refill(reader);
        corrections = corrections << 24 | take(reader, 24);
        count -= 24;
        refill(reader);
    }
    return corrections << count | take(reader, count);
}

// The stream interleaves new coefficients with a further bit for each known one that it passes. Those bits are only
// gathered on the way, which takes no branch, and applied at the end.
template <bool AVX2>
VT_INLINE static bool refine_block(Scan* scan, i16* values, u64* known) {
    const u64 band = (~u64(0) << scan->first) & (~u64(0) >> (63 - scan->last)), old = *known & band;
    const i32 step = 1 << scan->shift;
    u64 ahead = band, corrections = 0;
    if (scan->empty_blocks) {
        scan->empty_blocks--;
    } else {
        while (ahead) {
            const u32 symbol = take_symbol(&scan->reader, *scan->codes[0]), zeros = symbol >> 4, size = symbol & 15;
            if (size == 0 && zeros < 15) {
                scan->empty_blocks = (1u << zeros) - 1 + u32(take(&scan->reader, zeros));
                break;
            }
            const u64 place = nth_set_bit<AVX2>(ahead & ~old, zeros);
            if (!place || size > 1 || symbol == INVALID_SYMBOL) return false;
            values[UNZIGZAG[lowest_bit(place)]] = i16(step * (2 * i32(take(&scan->reader, size)) - i32(size)));
            *known |= place * size;
            corrections = take_corrections(&scan->reader, old & ahead & (place - 1), corrections);
            ahead &= -(place << 1);
        }
    }
    refill(&scan->reader);
    corrections = take_corrections(&scan->reader, old & ahead, corrections);
    corrections <<= -count_bits(old) & 63;
    for (u64 left = old; corrections; left &= left - 1, corrections <<= 1) {
        i16& value = values[UNZIGZAG[lowest_bit(left)]];
        value = i16(value + (value >> 15 | 1) * (step & i32(i64(corrections) >> 63)));
    }
    return true;
}

// The scan is copied so that its state can stay in registers.
template <bool AVX2>
VT_INLINE static bool decode_ac_row(Scan* shared, usize count, JpegBlock* blocks, u64* known) {
    Scan scan = *shared;
    for (usize x = 0; x < count; x++) {
        u64 mask = known[x];
        const bool ok = scan.refines ? refine_block<AVX2>(&scan, blocks[x].values, &mask)
                                     : start_block(&scan, blocks[x].values, &mask);
        if (!ok || overran(scan.reader, scan.end)) return false;
        known[x] = mask;
    }
    shared->reader = scan.reader;
    shared->empty_blocks = scan.empty_blocks;
    return true;
}

template <bool AVX2>
VT_INLINE static bool decode_component(Jpeg* jpeg, usize index) {
    const Component& component = jpeg->components[index];
    const JpegPlane& plane = jpeg->planes[index];
    Scratch scratch;
    JpegBlock* blocks = arena_push<JpegBlock>(scratch, component.blocks_x);
    u64* known = arena_push<u64>(scratch, component.blocks_x);
    if (!blocks || !known || component.steps.values[0] == 0) return false; // it had no DC scan, or no quantizer
    for (usize y = 0; y < component.blocks_y; y++) {
        for (Scan& scan : slice_of(jpeg->scans).sub(0, jpeg->scan_count))
            if (scan.first > 0 && scan.components[0] == index &&
                !decode_ac_row<AVX2>(&scan, component.blocks_x, blocks, known))
                return false;
        for (usize x = 0; x < component.blocks_x; x++) blocks[x].values[0] = component.dc[y * component.dc_pitch + x];
        for (usize x = 0; x < component.blocks_x; x++) {
            u8* samples = plane.samples + 8 * (y * plane.pitch + x);
            if (known[x])
                jpeg_inverse_dct(blocks[x], component.steps, samples, plane.pitch);
            else
                jpeg_fill_block(blocks[x].values[0] * component.steps.values[0], samples, plane.pitch);
        }
        memset(blocks, 0, component.blocks_x * sizeof(JpegBlock));
        memset(known, 0, component.blocks_x * sizeof(u64));
    }
    return true;
}

// For the bit instructions that come with AVX2.
VT_KERNEL_AVX2 static bool decode_component_avx2(Jpeg* jpeg, usize index) {
    return decode_component<true>(jpeg, index);
}

bool jpeg_decode_progressive(Bytes file, const ImageInfo& info, u8* rgba, Pool* pool) {
    Scratch scratch;
    Jpeg* jpeg = arena_push<Jpeg>(scratch);
    if (!jpeg || !read_segments(file, info, scratch, jpeg)) return false;
    for (const Scan& scan : slice_of(jpeg->scans).sub(0, jpeg->scan_count))
        if (scan.first == 0 && !decode_dc_scan(*jpeg, scan)) return false;

    std::atomic<bool> ok = true;
    parallel_for(pool, Priority::Normal, jpeg->component_count, 1, [&](usize index, usize) {
        if (!(cpu_has_avx2() ? decode_component_avx2(jpeg, index) : decode_component<false>(jpeg, index))) ok = false;
    });
    if (!ok) return false;
    parallel_for(pool, Priority::Normal, info.height, ROWS_PER_JOB, [&](usize begin, usize end) {
        if (!jpeg_convert_rows({jpeg->planes, jpeg->component_count}, begin, end, rgba)) ok = false;
    });
    return ok;
}

} // namespace vt
