#include "asset/blob.h"

#include "base/pages.h"

#include <sys/mman.h>

namespace vt {
namespace {

constexpr usize TABLE_ALIGNMENT = 64;
constexpr u64 MAX_RESERVATION = 1024 * GIB;
constexpr usize TABLE_COUNT = (sizeof(Model) - offsetof(Model, nodes)) / sizeof(Bytes);

struct TablePlace {
    u64 offset;
    u64 count;
};

struct BlobHeader {
    u64 size;
    TablePlace tables[TABLE_COUNT];
    ModelFacts facts;
};

// Calls visit(table, index) for each of the model's slices.
template <typename M, typename Visit>
void each_table(M& m, Visit visit) {
    auto visit_all = [&](auto&... tables) {
        static_assert(sizeof...(tables) == TABLE_COUNT, "a table of Model is missing here");
        usize index = 0;
        (visit(tables, index++), ...);
    };
    visit_all(m.nodes, m.node_matrices, m.copies, m.scenes, m.meshes, m.primitives, m.morph_targets, m.materials,
              m.bindings, m.textures, m.texture_images, m.image_names, m.target_names, m.variants, m.variant_materials,
              m.skins, m.joints, m.animations, m.channels, m.uv_transforms, m.cameras, m.lights, m.extensions,
              m.warnings, m.notes, m.numbers, m.floats, m.text, m.geometry, m.pixels);
}

void unmap(u8* start, u64 size) {
    if (size) munmap(start, size);
}

} // namespace

bool blob_begin(BlobWriter* blob, u64 limit, Error* error) {
    *blob = {.limit = limit};
    // Less will have to do where the address space is limited.
    for (u64 size = align_up(clamp(limit, 1, MAX_RESERVATION), HUGE_PAGE_SIZE); size;
         size = size / 4 & ~(HUGE_PAGE_SIZE - 1)) {
        void* mapped = mmap(nullptr, size + HUGE_PAGE_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (mapped == MAP_FAILED) continue;
        const usize lead = -reinterpret_cast<uintptr_t>(mapped) & (HUGE_PAGE_SIZE - 1);
        blob->start = static_cast<u8*>(mapped) + lead;
        blob->reserved = size;
        unmap(blob->start - lead, lead);
        unmap(blob->start + size, HUGE_PAGE_SIZE - lead);
        madvise(blob->start, size, MADV_HUGEPAGE);
        return blob_add(blob, 1, sizeof(BlobHeader), error) != nullptr;
    }
    return fail_memory(error);
}

bool blob_has_room(const BlobWriter& blob, u64 count, usize item_size, Error* error) {
    u64 size = 0;
    return (checked_mul(count, item_size, &size) &&
            range_fits(align_up(blob.size, TABLE_ALIGNMENT), size, blob.limit)) ||
           blob_refuse(blob, error);
}

bool blob_refuse(const BlobWriter& blob, Error* error) {
    return fail(error, ErrorCode::Unsupported, "the model would be larger than %.10g MiB, the limit on decoded size",
                f64(blob.limit) / MIB);
}

u8* blob_add(BlobWriter* blob, u64 count, usize item_size, Error* error) {
    if (!blob_has_room(*blob, count, item_size, error)) return nullptr;
    const u64 offset = align_up(blob->size, TABLE_ALIGNMENT), size = count * item_size;
    if (offset + size > blob->writable) {
        const u64 writable = align_up(offset + size, HUGE_PAGE_SIZE);
        if (offset + size > blob->reserved ||
            mprotect(blob->start + blob->writable, writable - blob->writable, PROT_READ | PROT_WRITE) != 0) {
            fail_memory(error);
            return nullptr;
        }
        blob->writable = writable;
    }
    blob->size = offset + size;
    return blob->start + offset;
}

void blob_erase(Slice<u8> part) {
    const usize head = min(-reinterpret_cast<uintptr_t>(part.data) & (page_size() - 1), part.count);
    const usize whole = (part.count - head) & ~(page_size() - 1);
    memset(part.data, 0, head);
    if (madvise(part.data + head, whole, MADV_DONTNEED) != 0) memset(part.data + head, 0, whole);
    memset(part.data + head + whole, 0, part.count - head - whole);
}

Slice<u8> blob_finish(BlobWriter* blob, const Model& model) {
    BlobHeader* header = reinterpret_cast<BlobHeader*>(blob->start);
    header->size = blob->size;
    header->facts = model.facts;
    each_table(model, [&](const auto& table, usize index) {
        if (table.count) header->tables[index] = {u64(slice_bytes(table).data - blob->start), table.count};
    });
    const Slice<u8> pages = {blob->start, blob->size};
    const u64 kept = align_up(blob->size, HUGE_PAGE_SIZE);
    unmap(blob->start + kept, blob->reserved - kept);
    *blob = {};
    return pages;
}

void blob_abandon(BlobWriter* blob) {
    unmap(blob->start, blob->reserved);
    *blob = {};
}

void blob_free(Slice<u8> pages) { unmap(pages.data, align_up(pages.count, HUGE_PAGE_SIZE)); }

bool blob_view(Bytes blob, Model* model) {
    if (blob.count < sizeof(BlobHeader)) return false;
    const BlobHeader header = load_unaligned<BlobHeader>(blob.data);
    bool sound = header.size == blob.count;
    model->facts = header.facts;
    each_table(*model, [&]<typename T>(Slice<const T>& table, usize index) {
        const TablePlace place = header.tables[index];
        sound = sound && place.offset % TABLE_ALIGNMENT == 0 && place.offset <= blob.count &&
                place.count <= (blob.count - place.offset) / sizeof(T);
        if (sound) table = {reinterpret_cast<const T*>(blob.data + place.offset), place.count};
    });
    return sound;
}

} // namespace vt
