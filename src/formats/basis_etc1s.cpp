// BasisLZ: KTX 2.0 specification, "BasisLZ Global Data" and "BasisLZ/ETC1S Bitstream Specification".
#include "formats/basis.h"
#include "formats/image_codecs.h"
#include "jobs/pool.h"

namespace vt {
namespace {

struct GlobalHeader {
    u16 palette_count; // the specification's endpoints
    u16 selector_count;
    u32 palettes_size;
    u32 selectors_size;
    u32 tables_size;
    u32 extended_size;
};

struct SliceRange {
    u32 offset;
    u32 size;
};

struct ImageDescription {
    u32 flags;
    SliceRange slices[2]; // colour and alpha
};

// Least significant bit first. Past the end it reads zeros, and reader_ok says so.
struct BitReader {
    Bytes bytes;
    u64 position;
    bool invalid;
};

// Looked up by as many bits as the longest code has.
struct Huffman {
    const u32* entries; // symbol << 8 | size, or 0 where no code starts
    u32 mask;
};

struct SliceTables {
    Huffman predictions;
    Huffman palette_deltas;
    Huffman selectors;
    Huffman selector_runs;
    u32 history_size;
    u32 palette_count;
    u32 selector_count;
};

// Where a block's palette comes from. One symbol holds these for 2x2 blocks.
enum Prediction : u32 { FROM_LEFT, FROM_ABOVE, FROM_ABOVE_LEFT, FROM_DELTA };

struct PredictionState {
    u32 symbol;
    u64 repeats;
};

// The selectors used of late, kept roughly in order of use.
struct SelectorState {
    u16* history;
    u32 next_slot;
    u64 repeats;
};

constexpr u32 MAX_CODE_BITS = 16;
constexpr u32 MAX_SYMBOLS = 1 << 14;
constexpr u32 MAX_HISTORY = 1 << 13;
constexpr u32 MIN_RUN = 3;
constexpr u32 REPEAT_PREDICTION = 256;
constexpr u32 LONG_SELECTOR_RUN = 63;
constexpr u32 FLAG_P_FRAME = 2;

} // namespace

// ---- Bits and codes ----

// At least 25 bits.
VT_INLINE static u32 peek(const BitReader& reader) {
    const usize byte = reader.position / 8;
    u32 window = 0;
    if (VT_LIKELY(byte + 4 <= reader.bytes.count))
        window = load_unaligned<u32>(reader.bytes.data + byte);
    else
        for (usize i = byte; i < reader.bytes.count; i++) window |= u32(reader.bytes[i]) << (8 * (i - byte));
    return window >> reader.position % 8;
}

static bool reader_ok(const BitReader& reader) { return !reader.invalid && reader.position <= 8 * reader.bytes.count; }

VT_INLINE static u32 read_bits(BitReader* reader, u32 count) {
    const u32 value = peek(*reader) & ((1u << count) - 1);
    reader->position += count;
    return value;
}

VT_INLINE static u32 read_symbol(BitReader* reader, Huffman table) {
    const u32 entry = table.entries[peek(*reader) & table.mask];
    reader->invalid |= entry == 0;
    reader->position += entry & 255;
    return entry >> 8;
}

// Each chunk is followed by a bit that says whether there is another.
VT_INLINE static u64 read_chunked(BitReader* reader, u32 chunk_bits) {
    u64 value = 0;
    for (u32 shift = 0; shift < 32; shift += chunk_bits) {
        value |= u64(read_bits(reader, chunk_bits)) << shift;
        if (!read_bits(reader, 1)) return value;
    }
    reader->invalid = true;
    return 0;
}

static u32 reverse_16_bits(u32 value) {
    value = (value & 0x5555) << 1 | (value >> 1 & 0x5555);
    value = (value & 0x3333) << 2 | (value >> 2 & 0x3333);
    value = (value & 0x0f0f) << 4 | (value >> 4 & 0x0f0f);
    return __builtin_bswap16(u16(value));
}

static bool damaged(const char* part, Error* error) {
    return fail(error, ErrorCode::Format, "the ETC1S %s is damaged or cut short", part);
}

// Canonical codes, as in RFC 1951, section 3.2.2. They are counted here as fractions of 1 << MAX_CODE_BITS.
static bool build_huffman(Bytes sizes, Arena* arena, Huffman* table, Error* error) {
    u32 next_code[MAX_CODE_BITS + 2] = {}, longest = 0;
    for (const u32 size : sizes) {
        if (size) next_code[size + 1] += 1u << (MAX_CODE_BITS - size);
        longest = max(longest, size);
    }
    for (u32 size = 1; size <= MAX_CODE_BITS; size++) next_code[size + 1] += next_code[size];
    if (next_code[MAX_CODE_BITS + 1] > 1u << MAX_CODE_BITS) return damaged("Huffman code", error);
    u32* entries = arena_push<u32>(arena, usize(1) << longest);
    if (!entries) return fail_memory(error);
    *table = {entries, (1u << longest) - 1};
    for (u32 symbol = 0; symbol < sizes.count; symbol++) {
        const u32 size = sizes[symbol];
        if (!size) continue;
        for (u32 i = reverse_16_bits(next_code[size]); i <= table->mask; i += 1u << size)
            entries[i] = symbol << 8 | size;
        next_code[size] += 1u << (MAX_CODE_BITS - size);
    }
    return true;
}

static bool read_huffman(BitReader* reader, Arena* arena, Huffman* table, Error* error) {
    constexpr u8 ORDER[] = {17, 18, 19, 20, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15, 16};
    // Symbols 17 and 18 are runs of zeros, and 19 and 20 runs of the size before.
    constexpr u8 RUN_BITS[] = {3, 7, 2, 7}, RUN_BASE[] = {3, 11, 3, 7};
    const u32 symbol_count = read_bits(reader, 14);
    if (symbol_count == 0) return build_huffman({}, arena, table, error);
    const u32 order_count = read_bits(reader, 5);
    if (order_count > count_of(ORDER)) return damaged("Huffman code", error);
    u8 size_code_sizes[count_of(ORDER)] = {};
    for (u32 i = 0; i < order_count; i++) size_code_sizes[ORDER[i]] = u8(read_bits(reader, 3));
    Huffman size_code;
    if (!build_huffman(slice_of(size_code_sizes), arena, &size_code, error)) return false;

    u8 sizes[MAX_SYMBOLS];
    for (u32 count = 0; count < symbol_count;) {
        const u32 symbol = read_symbol(reader, size_code);
        if (symbol <= MAX_CODE_BITS) {
            sizes[count++] = u8(symbol);
            continue;
        }
        const u32 kind = symbol - 17, run = RUN_BASE[kind] + read_bits(reader, RUN_BITS[kind]);
        if (run > symbol_count - count || (kind >= 2 && count == 0)) return damaged("Huffman code", error);
        memset(sizes + count, kind >= 2 ? sizes[count - 1] : 0, run);
        count += run;
    }
    return reader_ok(*reader) ? build_huffman({sizes, symbol_count}, arena, table, error)
                              : damaged("Huffman code", error);
}

// ---- Codebooks ----

static Etc1sPalette make_palette(const u32 color[3], u32 intensity) {
    constexpr i32 SMALL[] = {2, 5, 9, 13, 18, 24, 33, 47}, LARGE[] = {8, 17, 29, 42, 60, 80, 106, 183};
    const auto shade = [&](i32 offset) {
        const auto channel = [&](u32 value) { return u32(clamp(i32(value << 3 | value >> 2) + offset, 0, 255)); };
        return pack_rgba(channel(color[0]), channel(color[1]), channel(color[2]), 255);
    };
    return {{shade(-LARGE[intensity]), shade(-SMALL[intensity]), shade(SMALL[intensity]), shade(LARGE[intensity])}};
}

static bool read_palettes(Bytes bytes, Slice<Etc1sPalette> palettes, Arena* arena, Error* error) {
    BitReader reader = {bytes};
    Huffman color_deltas[3], intensity_deltas;
    for (Huffman& table : color_deltas)
        if (!read_huffman(&reader, arena, &table, error)) return false;
    if (!read_huffman(&reader, arena, &intensity_deltas, error)) return false;
    const bool grey = read_bits(&reader, 1);
    u32 color[3] = {16, 16, 16}, intensity = 0;
    for (Etc1sPalette& palette : palettes) {
        intensity = (intensity + read_symbol(&reader, intensity_deltas)) & 7;
        for (usize c = 0; c < 3; c++) {
            const Huffman table = color_deltas[(color[c] > 9) + (color[c] > 21)];
            color[c] = grey && c > 0 ? color[0] : (color[c] + read_symbol(&reader, table)) & 31;
        }
        palette = make_palette(color, intensity);
    }
    return reader_ok(reader) || damaged("colour codebook", error);
}

static bool read_selectors(Bytes bytes, Slice<u32> selectors, Arena* arena, Error* error) {
    BitReader reader = {bytes};
    if (read_bits(&reader, 2) != 0)
        return fail(error, ErrorCode::Unsupported, "the ETC1S data refers to a selector codebook outside the file");
    const bool raw = read_bits(&reader, 1);
    Huffman deltas = {};
    if (!raw && !read_huffman(&reader, arena, &deltas, error)) return false;
    for (usize i = 0; i < selectors.count; i++) {
        const bool whole = raw || i == 0;
        selectors[i] = whole ? 0 : selectors[i - 1];
        for (u32 row = 0; row < 4; row++)
            selectors[i] ^= (whole ? read_bits(&reader, 8) : read_symbol(&reader, deltas) & 255) << (8 * row);
    }
    return reader_ok(reader) || damaged("selector codebook", error);
}

static bool read_slice_tables(Bytes bytes, Arena* arena, SliceTables* tables, Error* error) {
    BitReader reader = {bytes};
    if (!read_huffman(&reader, arena, &tables->predictions, error) ||
        !read_huffman(&reader, arena, &tables->palette_deltas, error) ||
        !read_huffman(&reader, arena, &tables->selectors, error) ||
        !read_huffman(&reader, arena, &tables->selector_runs, error))
        return false;
    tables->history_size = read_bits(&reader, 13);
    return reader_ok(reader) || damaged("table section", error);
}

// ---- Slices ----

VT_INLINE static u32 read_predictions(BitReader* reader, const SliceTables& tables, PredictionState* state) {
    if (state->repeats == 0) {
        const u32 symbol = read_symbol(reader, tables.predictions);
        if (symbol != REPEAT_PREDICTION) return state->symbol = symbol;
        state->repeats = MIN_RUN + read_chunked(reader, 4);
    }
    state->repeats--;
    return state->symbol;
}

// The symbols are the selectors, then the places in the history, then one that starts a run of its first place.
VT_INLINE static u16 read_selector(BitReader* reader, const SliceTables& tables, SelectorState* state) {
    if (state->repeats == 0) {
        const u32 symbol = read_symbol(reader, tables.selectors), place = symbol - tables.selector_count;
        if (symbol < tables.selector_count) {
            state->history[state->next_slot++] = u16(symbol);
            if (state->next_slot >= tables.history_size) state->next_slot = tables.history_size / 2;
            return u16(symbol);
        }
        if (place < tables.history_size) {
            swap(state->history[place], state->history[place / 2]);
            return state->history[place / 2];
        }
        reader->invalid |= place > tables.history_size;
        const u32 run = read_symbol(reader, tables.selector_runs);
        state->repeats = MIN_RUN + (run == LONG_SELECTOR_RUN ? read_chunked(reader, 7) : run);
    }
    state->repeats--;
    return state->history[0];
}

static bool read_slice(Bytes bytes, const SliceTables& tables, usize width, usize height, Etc1sBlock* block) {
    BitReader reader = {bytes};
    u16 history[MAX_HISTORY] = {};
    u8 square_predictions[IMAGE_MAX_SIDE / 8] = {};
    PredictionState predictions = {};
    SelectorState selectors = {history, tables.history_size / 2};
    u32 palette = 0;
    for (usize y = 0; y < height && reader_ok(reader); y++) {
        for (usize x = 0; x < width; x++, block++) {
            if ((x | y) % 2 == 0) square_predictions[x / 2] = u8(read_predictions(&reader, tables, &predictions));
            const u32 prediction = square_predictions[x / 2] >> (4 * (y % 2) + 2 * (x % 2)) & 3;
            if (prediction == FROM_DELTA) {
                palette += read_symbol(&reader, tables.palette_deltas);
                if (palette >= tables.palette_count) palette -= tables.palette_count;
                if (palette >= tables.palette_count) return false;
            } else {
                const usize left = prediction != FROM_ABOVE, up = prediction != FROM_LEFT;
                if (x < left || y < up) return false;
                palette = (block - left - up * width)->palette;
            }
            *block = {u16(palette), read_selector(&reader, tables, &selectors)};
        }
    }
    return reader_ok(reader);
}

static bool read_codebooks(const Etc1sSource& source, Arena* arena, Etc1sImage* image, SliceTables* tables,
                           Error* error) {
    const GlobalHeader header = load_unaligned<GlobalHeader>(source.global_data.data);
    const u64 palettes_at = sizeof(GlobalHeader) + u64(source.image_count) * sizeof(ImageDescription);
    const u64 selectors_at = palettes_at + header.palettes_size, tables_at = selectors_at + header.selectors_size;
    if (!range_fits(tables_at, header.tables_size, source.global_data.count) || !header.palette_count ||
        !header.selector_count)
        return damaged("global data", error);
    const Slice<Etc1sPalette> palettes = arena_push_slice<Etc1sPalette>(arena, header.palette_count);
    const Slice<u32> selectors = arena_push_slice<u32>(arena, header.selector_count);
    if (!palettes.data || !selectors.data) return fail_memory(error);
    *image = {palettes.data, selectors.data};
    tables->palette_count = header.palette_count;
    tables->selector_count = header.selector_count;
    return read_palettes(source.global_data.sub(palettes_at, header.palettes_size), palettes, arena, error) &&
           read_selectors(source.global_data.sub(selectors_at, header.selectors_size), selectors, arena, error) &&
           read_slice_tables(source.global_data.sub(tables_at, header.tables_size), arena, tables, error);
}

bool etc1s_unpack(const Etc1sSource& source, Arena* arena, Pool* pool, Etc1sImage* image, Error* error) {
    if (source.global_data.count < sizeof(GlobalHeader) + sizeof(ImageDescription))
        return damaged("global data", error);
    const auto description = load_unaligned<ImageDescription>(source.global_data.data + sizeof(GlobalHeader));
    if (description.flags & FLAG_P_FRAME)
        return fail(error, ErrorCode::Format, "the first ETC1S image depends on an earlier frame");
    SliceTables tables = {};
    if (!read_codebooks(source, arena, image, &tables, error)) return false;

    const usize slice_count = description.slices[1].size ? 2 : 1,
                block_count = usize(source.blocks_x) * source.blocks_y;
    Etc1sBlock* blocks = arena_push_uninit<Etc1sBlock>(arena, slice_count * block_count);
    if (!blocks) return fail_memory(error);
    image->color = blocks;
    image->alpha = slice_count == 2 ? blocks + block_count : nullptr;
    bool read[2] = {true, true};
    parallel_for(pool, Priority::Normal, slice_count, 1, [&](usize i, usize) {
        const SliceRange range = description.slices[i];
        read[i] = range_fits(range.offset, range.size, source.level.count) &&
                  read_slice(source.level.sub(range.offset, range.size), tables, source.blocks_x, source.blocks_y,
                             blocks + i * block_count);
    });
    return (read[0] && read[1]) || damaged(read[0] ? "alpha slice" : "colour slice", error);
}

// ---- Pixels ----

// Calls paint(address, colour) for each pixel.
template <typename Paint>
VT_INLINE static void paint_block(const Etc1sImage& image, Etc1sBlock block, u8* rgba, usize pitch, Paint paint) {
    const u32* colors = image.palettes[block.palette].colors;
    const u32 selector = image.selectors[block.selector];
#pragma GCC unroll 16
    for (usize pixel = 0; pixel < 16; pixel++)
        paint(rgba + pixel / 4 * pitch + pixel % 4 * 4, colors[selector >> (2 * pixel) & 3]);
}

void etc1s_decode_block(const Etc1sImage& image, usize index, u8* rgba, usize pitch) {
    paint_block(image, image.color[index], rgba, pitch, [](u8* pixel, u32 color) { store_unaligned(pixel, color); });
    if (!image.alpha) return;
    paint_block(image, image.alpha[index], rgba, pitch, [](u8* pixel, u32 grey) { pixel[3] = u8(grey >> 8); });
}

} // namespace vt
