// The list is ordered in windows that fit the processor's cache. Each is cut into slabs again and again, at whole
// numbers of parts and then of clusters, much as in Leutenegger et al., "STR: A Simple and Efficient Algorithm for
// R-Tree Packing" (1997). A list that is scattered all over its mesh is first dealt roughly into place.
#include "asset/triangle_order.h"

#include "asset/cluster_bounds.h"
#include "base/arena.h"

namespace vt {
namespace {

constexpr usize WINDOW = 32 * usize(PART_TRIANGLES);

// A box's diagonal is judged beside the root of the sum of the squares of its triangles' own diagonals. The ratio is
// 0.7 for a square patch of a grid, 4 for a cluster along one of its rows, and 1.03 for a run along one.
constexpr f32 LOOSE_RATIO = 1.25f;
constexpr f32 SCATTERED_RATIO = 8;
constexpr f32 BROKEN_RUN_RATIO = 1.75f;
constexpr f32 WORTHWHILE_SHRINKING = 0.8f;
constexpr usize QUICK_SAMPLES = 16;
constexpr usize CAREFUL_SAMPLES = 64;

// Where nearly all runs of this many triangles lie together, they move as one, which is that much less to sort.
constexpr usize RUN = 8;
constexpr usize RUNS_PER_BROKEN_RUN = 16;

constexpr usize MOST_SLABS = 4;
constexpr usize MOST_BUCKETS = 1024;
constexpr u32 REFINEMENTS = 2;
constexpr f32 LEAST_EXTENT = 1e-30f;

constexpr usize LOOK_AHEAD = 32;
constexpr u32 CELLS_ACROSS = 32;
constexpr usize CELLS = usize(CELLS_ACROSS) * CELLS_ACROSS * CELLS_ACROSS;

struct Triangle {
    u32 corners[3];
};

// The fourth lanes mean nothing.
struct Box {
    f32x4 low = f32x4_splat(FLT_MAX), high = f32x4_splat(-FLT_MAX);
};

VT_INLINE Box box_union(const Box& a, const Box& b) { return {f32x4_min(a.low, b.low), f32x4_max(a.high, b.high)}; }
VT_INLINE Vec3 xyz(f32x4 v) { return to_vec3(to_vec4(v)); }

VT_INLINE Box triangle_box(const Vec3* positions, const Triangle& triangle) {
    const f32x4 a = f32x4_load(positions + triangle.corners[0]), b = f32x4_load(positions + triangle.corners[1]),
                c = f32x4_load(positions + triangle.corners[2]);
    return {f32x4_min(f32x4_min(a, b), c), f32x4_max(f32x4_max(a, b), c)};
}

struct Patch {
    Box box;
    f32 diagonal_squared;
    f32 own_squares; // the same of each triangle, summed
};

VT_INLINE Patch patch_measure(const Vec3* positions, Slice<const Triangle> triangles) {
    Box box;
    f32x4 squares = f32x4_zero();
    for (const Triangle& triangle : triangles) {
        const Box own = triangle_box(positions, triangle);
        box = box_union(box, own);
        squares = squares + (own.high - own.low) * (own.high - own.low);
    }
    const Vec3 size = xyz(box.high - box.low), own = xyz(squares);
    return {box, dot(size, size), own.x + own.y + own.z};
}

bool patch_exceeds(const Patch& patch, f32 ratio) { return patch.diagonal_squared > ratio * ratio * patch.own_squares; }

// What a sample of a list's clusters shows. Means are taken of square roots, so that a few stray clusters do not
// decide.
struct Survey {
    Box box;
    f32 diagonal;
    bool loose;
    bool scattered;
};

Survey survey(const Vec3* positions, Slice<const Triangle> triangles, usize most_samples) {
    const usize clusters = div_ceil(triangles.count, usize(CLUSTER_SIZE)), samples = min(clusters, most_samples);
    Box box;
    f32 diagonals = 0, own = 0;
    usize scattered = 0;
    for (usize i = 0; i < samples; i++) {
        // One from each stretch, and not always its first, which could keep step with the rows of a grid.
        const usize begin = i * clusters / samples, end = (i + 1) * clusters / samples;
        const usize first = (begin + (u32(i * 0x9e3779b9) * u64(end - begin) >> 32)) * CLUSTER_SIZE;
        const Patch patch =
            patch_measure(positions, triangles.sub(first, min<usize>(CLUSTER_SIZE, triangles.count - first)));
        box = box_union(box, patch.box);
        diagonals += sqrtf(sqrtf(patch.diagonal_squared)) / f32(samples);
        own += sqrtf(sqrtf(patch.own_squares)) / f32(samples);
        scattered += patch_exceeds(patch, SCATTERED_RATIO);
    }
    return {box, diagonals * diagonals, diagonals * diagonals > LOOSE_RATIO * own * own, 2 * scattered > samples};
}

// A triangle, or a run of them.
struct Item {
    Vec3 place; // half its box's centre, so that no difference overflows
    u32 first;
};

VT_INLINE Item item_from(const Box& box, usize first) { return {xyz(box.low * 0.25f + box.high * 0.25f), u32(first)}; }

// Sorts stably, and only as finely as cuts at multiples of `per_tile` need, along the axis on which the items spread
// furthest. Gives how many times further that is than on the next axis.
f32 items_sort(Slice<Item> items, Item* spare, usize per_tile, u32 refinements) {
    Box box;
    for (const Item& item : items) box = box_union(box, {f32x4_load(&item), f32x4_load(&item)});
    Vec3 size = xyz(box.high - box.low), low = xyz(box.low);
    const usize axis = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    const f32 extent = std::exchange(size[axis], 0.0f), start = low[axis];
    if (extent < LEAST_EXTENT) return 1;

    const usize buckets = min(items.count, MOST_BUCKETS);
    const f32 scale = (f32(buckets) - 0.5f) / extent;
    auto bucket = [&](const Item& item) {
        return u32((load_unaligned<f32>(bytes_of(item).data + axis * sizeof(f32)) - start) * scale);
    };
    u32 next[MOST_BUCKETS];
    memset(next, 0, buckets * sizeof(u32));
    for (const Item& item : items) next[bucket(item)]++;
    u32 fullest = 0;
    for (u32 i = 0, sum = 0; i < buckets; i++) {
        fullest = max(fullest, next[i]);
        sum += std::exchange(next[i], sum);
    }
    for (const Item& item : items) spare[next[bucket(item)]++] = item;
    memcpy(items.data, spare, items.count * sizeof(Item));

    // A wall across the axis, or all but a few distant items, can fall into one bucket.
    const usize crowd = max<usize>(items.count / 16, 32);
    for (u32 i = 0, begin = 0; refinements > 0 && fullest > crowd && i < buckets; begin = next[i++])
        if (next[i] - begin > crowd && begin / per_tile != (next[i] - 1) / per_tile)
            items_sort(items.sub(begin, next[i] - begin), spare, 1, refinements - 1);
    return extent / max(max_component(size), extent / f32(WINDOW));
}

// The last sort sweeps across one cluster, so that a vertex is used up soon after it is first met.
void items_tile(Slice<Item> items, Item* spare, usize per_cluster) {
    const usize per_tile = items.count > per_cluster * PART_SIZE ? per_cluster * PART_SIZE : per_cluster;
    const f32 aspect = items_sort(items, spare, per_tile, REFINEMENTS);
    if (items.count <= per_cluster) return;
    const usize tiles = div_ceil(items.count, per_tile);
    const usize slabs_for_squares = usize(lrintf(sqrtf(f32(tiles) * aspect)));
    const usize slabs = clamp<usize>(slabs_for_squares, 2, min(tiles, MOST_SLABS));
    for (usize i = 0; i < slabs; i++) {
        const usize begin = i * tiles / slabs * per_tile, end = min((i + 1) * tiles / slabs * per_tile, items.count);
        items_tile(items.sub(begin, end - begin), spare, per_cluster);
    }
}

// Items of LENGTH triangles each. Gives the end of what it wrote.
template <usize LENGTH>
Triangle* items_write(Slice<Item> items, Item* spare, const Triangle* triangles, Triangle* out) {
    if (items.count) items_tile(items, spare, CLUSTER_SIZE / LENGTH);
    for (const Item& item : items) {
        memcpy(out, triangles + item.first, LENGTH * sizeof(Triangle));
        out += LENGTH;
    }
    return out;
}

// The lists start empty, with room for all that they can get.
struct Workspace {
    Slice<Item> runs;
    Slice<Item> singles;
    Item* spare;
};

void singles_add(const Vec3* positions, Slice<const Triangle> triangles, usize begin, usize end, Slice<Item>* singles) {
    Item* out = singles->end();
    for (usize i = begin; i < end; i++) *out++ = item_from(triangle_box(positions, triangles[i]), i);
    singles->count += end - begin;
}

// A run that jumps, as from the end of one row to the start of the next, is taken apart. If many do, all are.
void items_make(const Vec3* positions, Slice<const Triangle> triangles, Workspace* work) {
    const usize most_singles = triangles.count / RUNS_PER_BROKEN_RUN;
    usize at = 0;
    for (; at + RUN <= triangles.count && work->singles.count <= most_singles; at += RUN) {
        prefetch_ahead(&triangles[at]);
        const Patch run = patch_measure(positions, triangles.sub(at, RUN));
        if (patch_exceeds(run, BROKEN_RUN_RATIO))
            singles_add(positions, triangles, at, at + RUN, &work->singles);
        else
            work->runs.data[work->runs.count++] = item_from(run.box, at);
    }
    if (work->singles.count > most_singles) at = work->runs.count = work->singles.count = 0;
    singles_add(positions, triangles, at, triangles.count, &work->singles);
}

// `given` may be `out` itself.
bool window_order(const Vec3* positions, Slice<const Triangle> given, Triangle* out) {
    const Triangle* best = given.data;
    Scratch scratch;
    if (given.count > CLUSTER_SIZE && survey(positions, given, QUICK_SAMPLES).loose) {
        Triangle* ordered = arena_push_uninit<Triangle>(scratch, given.count);
        Workspace work = {{arena_push_uninit<Item>(scratch, given.count / RUN), 0},
                          {arena_push_uninit<Item>(scratch, given.count), 0},
                          arena_push_uninit<Item>(scratch, given.count)};
        if (!ordered || !work.runs.data || !work.singles.data || !work.spare) return false;
        items_make(positions, given, &work);
        items_write<1>(work.singles, work.spare, given.data,
                       items_write<RUN>(work.runs, work.spare, given.data, ordered));
        if (survey(positions, {ordered, given.count}, CAREFUL_SAMPLES).diagonal <
            WORTHWHILE_SHRINKING * survey(positions, given, CAREFUL_SAMPLES).diagonal)
            best = ordered;
    }
    if (best != out) memcpy(out, best, given.count * sizeof(Triangle));
    return true;
}

// Puts two zeros after each of five bits.
u32 bits_spread(i32 value) {
    u32 bits = u32(value);
    bits = (bits | bits << 8) & 0x100f;
    bits = (bits | bits << 4) & 0x10c3;
    return (bits | bits << 2) & 0x1249;
}

// A copy in the Morton order of coarse cells over the box, or null.
Triangle* triangles_deal(Arena* arena, const Vec3* positions, Slice<const Triangle> triangles, const Box& box,
                         Pool* pool) {
    const usize windows = div_ceil(triangles.count, WINDOW);
    Triangle* dealt = arena_push_uninit<Triangle>(arena, triangles.count);
    u16* cells = arena_push_uninit<u16>(arena, triangles.count);
    u32* next = arena_push<u32>(arena, windows * CELLS);
    if (!dealt || !cells || !next) return nullptr;
    const f32 scale = CELLS_ACROSS / max(max_component(xyz(box.high - box.low)), LEAST_EXTENT);
    parallel_for(pool, Priority::Normal, triangles.count, WINDOW, [&](usize begin, usize end) {
        for (usize i = begin; i < end; i++) {
            __builtin_prefetch(positions + triangles[min(i + LOOK_AHEAD, end - 1)].corners[0]);
            const f32x4 place = (f32x4_load(positions + triangles[i].corners[0]) - box.low) * scale;
            const i32x4 cell = f32x4_truncate_to_i32x4(f32x4_clamp(place, f32x4_zero(), f32x4_splat(CELLS_ACROSS - 1)));
            cells[i] = u16(bits_spread(i32x4_lane<0>(cell)) | bits_spread(i32x4_lane<1>(cell)) << 1 |
                           bits_spread(i32x4_lane<2>(cell)) << 2);
        }
        u32* counts = next + begin / WINDOW * CELLS;
        for (usize i = begin; i < end; i++) counts[cells[i]]++;
    });
    u32 sum = 0;
    for (usize cell = 0; cell < CELLS; cell++)
        for (usize window = 0; window < windows; window++) sum += std::exchange(next[window * CELLS + cell], sum);
    parallel_for(pool, Priority::Normal, triangles.count, WINDOW, [&](usize begin, usize end) {
        u32* places = next + begin / WINDOW * CELLS;
        for (usize i = begin; i < end; i++) dealt[places[cells[i]]++] = triangles[i];
    });
    return dealt;
}

} // namespace

bool triangles_order(const Vec3* positions, Slice<u32> indices, Pool* pool, const std::atomic<bool>* cancel) {
    const Slice<Triangle> triangles = {reinterpret_cast<Triangle*>(indices.data), indices.count / 3};
    Arena arena = {};
    defer { arena_release(&arena); };
    const Triangle* source = triangles.data;
    if (triangles.count > WINDOW) {
        const Survey whole = survey(positions, triangles, CAREFUL_SAMPLES);
        if (whole.scattered) source = triangles_deal(&arena, positions, triangles, whole.box, pool);
        if (!source) return false;
    }
    std::atomic<bool> ordered = true;
    parallel_for(pool, Priority::Normal, triangles.count, WINDOW, [&](usize begin, usize end) {
        if (cancel && *cancel) return;
        if (!window_order(positions, {source + begin, end - begin}, &triangles[begin])) ordered = false;
    });
    return ordered;
}

} // namespace vt
