// Binning follows Wald, "On Fast Construction of SAH-based Bounding Volume Hierarchies", 2007.
#include "scene/bvh_split.h"

#include "base/sort.h"

namespace vt {
namespace {

constexpr u32 MAX_BINS = 16;
constexpr u32 BINNED_SAMPLES = 8192; // a longer run is judged by about this many of its items

struct Box {
    f32x4 low, high;
};

struct Run {
    u32 begin, end;
    Box bounds;
    Box centers; // doubled, which saves a multiplication for each item
};

// Items whose bin along the axis is at most `last_bin` go first.
struct Cut {
    f32x4 offset, scale;
    u32 axis; // NONE when nothing divides the items
    i32 last_bin;
};

VT_INLINE Box box_empty() { return {f32x4_splat(FLT_MAX), f32x4_splat(-FLT_MAX)}; }
VT_INLINE Box box_union(Box a, Box b) { return {f32x4_min(a.low, b.low), f32x4_max(a.high, b.high)}; }

// The fourth lanes are cleared: as floats, indices are subnormal, and so slow.
VT_INLINE Box box_of(const BvhItem& item) {
    const f32x4 keep = as_f32x4(i32x4_set(-1, -1, -1, 0));
    return {f32x4_load(&item.min) & keep, f32x4_load(&item.max) & keep};
}

VT_INLINE f32 box_half_area(Box box) {
    const f32x4 size = box.high - box.low;
    return f32x4_lane<0>(f32x4_sum(size * f32x4_swizzle<1, 2, 0, 3>(size)));
}

u32 run_count(const Run& run) { return run.end - run.begin; }

Run run_measure(const BvhItem* items, u32 begin, u32 end) {
    Run run = {begin, end, box_empty(), box_empty()};
    for (u32 i = begin; i < end; i++) {
        const Box box = box_of(items[i]);
        run.bounds = box_union(run.bounds, box);
        run.centers = box_union(run.centers, {box.low + box.high, box.low + box.high});
    }
    return run;
}

VT_INLINE void find_bins(const Cut& cut, Box box, i32 (&bins)[4]) {
    i32x4_store(bins, f32x4_truncate_to_i32x4((box.low + box.high - cut.offset) * cut.scale));
}

Cut find_cut(const BvhItem* items, const Run& run) {
    const u32 bin_count = min(MAX_BINS, 4 + run_count(run) / 8);
    const f32x4 spread = run.centers.high - run.centers.low;
    const f32x4 usable = f32x4_less(f32x4_splat(1e-30f), spread) & f32x4_less(spread, f32x4_splat(FLT_MAX));
    Cut cut = {run.centers.low, usable & (f32x4_splat(f32(bin_count) * 0.999f) / spread), NONE};

    Box boxes[3][MAX_BINS];
    u32 counts[3][MAX_BINS] = {};
    for (u32 bin = 0; bin < bin_count; bin++) boxes[0][bin] = boxes[1][bin] = boxes[2][bin] = box_empty();
    const u32 stride = run_count(run) / BINNED_SAMPLES | 1;
    for (u64 i = run.begin; i < run.end; i += stride) {
        const Box box = box_of(items[i]);
        i32 bins[4];
        find_bins(cut, box, bins);
        for (u32 axis = 0; axis < 3; axis++) {
            const u32 bin = u32(bins[axis]) % MAX_BINS;
            boxes[axis][bin] = box_union(boxes[axis][bin], box);
            counts[axis][bin]++;
        }
    }

    f32 best = INFINITY;
    for (u32 axis = 0; axis < 3; axis++) {
        f32 cost_after[MAX_BINS];
        Box swept = box_empty();
        for (u32 bin = bin_count - 1, count = 0; bin > 0; bin--) {
            swept = box_union(swept, boxes[axis][bin]);
            count += counts[axis][bin];
            cost_after[bin - 1] = count > 0 ? box_half_area(swept) * f32(count) : INFINITY;
        }
        swept = box_empty();
        for (u32 bin = 0, count = 0; bin + 1 < bin_count; bin++) {
            swept = box_union(swept, boxes[axis][bin]);
            count += counts[axis][bin];
            const f32 cost = count > 0 ? box_half_area(swept) * f32(count) + cost_after[bin] : INFINITY;
            if (!(cost < best)) continue;
            best = cost;
            cut.axis = axis;
            cut.last_bin = i32(bin);
        }
    }
    return cut;
}

u32 divide_by_area(BvhItem* items, const Run& run) {
    const Cut cut = run_count(run) > 2 ? find_cut(items, run) : Cut{.axis = NONE};
    if (cut.axis == NONE) return run.begin + run_count(run) / 2;
    return run.begin + u32(partition(items + run.begin, run_count(run), [&](const BvhItem& item) {
               i32 bins[4];
               find_bins(cut, box_of(item), bins);
               return bins[cut.axis] <= cut.last_bin;
           }));
}

u32 divide_evenly(BvhItem* items, const Run& run) {
    const Vec3 spread = to_vec3(to_vec4(run.centers.high - run.centers.low));
    const u32 axis = spread.x == max_component(spread) ? 0 : spread.y >= spread.z ? 1 : 2;
    sort(items + run.begin, run_count(run),
         [&](const BvhItem& a, const BvhItem& b) { return a.min[axis] + a.max[axis] < b.min[axis] + b.max[axis]; });
    return run.begin + run_count(run) / 2;
}

// Divides the largest run until there are four, and returns where the first division fell.
u32 divide_in_four(BvhItem* items, const Run& whole, bool evenly, Run (&runs)[4]) {
    runs[0] = whole;
    u32 first_division = 0;
    for (u32 count = 1; count < 4; count++) {
        u32 largest = NONE;
        auto size = [&](u32 i) { return evenly ? f64(run_count(runs[i])) : box_half_area(runs[i].bounds); };
        for (u32 i = 0; i < count; i++)
            if (run_count(runs[i]) > 1 && (largest == NONE || size(i) > size(largest))) largest = i;

        const Run run = runs[largest];
        const u32 middle = evenly ? divide_evenly(items, run) : divide_by_area(items, run);
        if (count == 1) first_division = middle;
        for (u32 i = count; i > largest + 1; i--) runs[i] = runs[i - 1];
        runs[largest] = run_measure(items, run.begin, middle);
        runs[largest + 1] = run_measure(items, middle, run.end);
    }
    return first_division;
}

u32 split_branch(const BvhShape& shape, const Run& whole, u32 levels_left, Pool* pool) {
    const u32 count = run_count(whole);
    BvhBranch branch = {.cell_count = min(count, 4u)};
    u32 index = min(whole.begin + 1, whole.end);
    if (count <= 4) {
        for (u32 i = 0; i < 3; i++) branch.ends[i] = min(whole.begin + i + 1, whole.end);
    } else {
        // Once a lopsided division could make the tree too deep, the items are quartered by number.
        const bool evenly = levels_left <= 16 && count > u64(1) << 2 * (levels_left - 1);
        Run runs[4];
        index = divide_in_four(shape.items.data, whole, evenly, runs);
        parallel_for(count > BVH_PARALLEL_ITEMS ? pool : nullptr, Priority::Normal, 4, 1, [&](usize i, usize) {
            if (run_count(runs[i]) > 1) branch.branches[i] = split_branch(shape, runs[i], levels_left - 1, pool);
        });
        for (u32 i = 0; i < 4; i++) {
            if (i < 3) branch.ends[i] = runs[i].end;
            if (run_count(runs[i]) > 1) branch.cell_count += shape.branches[branch.branches[i]].cell_count;
        }
    }
    shape.branches[index] = branch;
    if (bvh_runs(shape, index, whole.begin, whole.end).any_instance) shape.branches[index].cell_count++;
    return index;
}

} // namespace

BvhRuns bvh_runs(const BvhShape& shape, u32 branch, u32 begin, u32 end) {
    const u32* ends = shape.branches[branch].ends;
    BvhRuns runs = {{begin, ends[0], ends[1], ends[2], end}};
    for (u32 i = 0; i < 4; i++)
        runs.any_instance |= runs.starts[i + 1] - runs.starts[i] == 1 && shape.items[runs.starts[i]].triangle == NONE;
    return runs;
}

void bvh_split(BvhShape* shape, u32 max_depth, Pool* pool) {
    shape->root = split_branch(*shape, run_measure(shape->items.data, 0, u32(shape->items.count)), max_depth, pool);
}

} // namespace vt
