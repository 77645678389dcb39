// Polygons, as runs of pixels whose coverage is the exact area. In each row, an edge changes the coverage of the pixels
// that it crosses and of all those to their right, so a running sum of the changes gives every pixel's.
#include "render/canvas.h"

namespace vt {
namespace {

struct Change {
    f32 column;
    f32 coverage;
};

struct Row {
    f64 top, left, right;
    Change* changes;
    usize count;
};

// A piece of an edge that runs from x = `from` to `to` while it descends by `drop`.
void add_crossing(Row* row, f64 from, f64 to, f64 drop) {
    const f64 low = min(from, to), high = max(from, to);
    auto share_before = [&](f64 x) { return x >= high ? 1 : x <= low ? 0 : (x - low) / (high - low); };
    f64 done = share_before(row->left);
    f64 carried = drop * done;
    f64 column = floor(clamp(low, row->left, row->right));
    for (; done < 1 && column < row->right; column++) {
        const f64 piece = drop * (share_before(column + 1) - done);
        const f64 middle = (max(low, column) + min(high, column + 1)) / 2 - column;
        row->changes[row->count++] = {f32(column), f32(carried + piece * (1 - middle))};
        carried = piece * middle;
        done = share_before(column + 1);
    }
    row->changes[row->count++] = {f32(column), f32(carried)};
}

// With `changes` null, only bounds their count.
void add_edges(Row* row, Slice<const Vec2> points) {
    Vec2 a = points[points.count - 1];
    for (const Vec2 b : points) {
        const f64 enters = clamp<f64>(a.y, row->top, row->top + 1), leaves = clamp<f64>(b.y, row->top, row->top + 1);
        if (enters != leaves) {
            const f64 slope = (f64(b.x) - a.x) / (f64(b.y) - a.y);
            const f64 from = a.x + (enters - a.y) * slope, to = a.x + (leaves - a.y) * slope;
            if (row->changes)
                add_crossing(row, from, to, leaves - enters);
            else
                row->count += usize(min(fabs(to - from), row->right - row->left)) + 3;
        }
        a = b;
    }
}

bool fill_row(Canvas* canvas, f32 top, Slice<const Vec2> points, u32 color) {
    Row row = {top, canvas->clip.low.x, canvas->clip.high.x};
    add_edges(&row, points);
    Scratch scratch;
    row.changes = arena_push_uninit<Change>(scratch, std::exchange(row.count, 0) + 1);
    if (!row.changes) return false;
    add_edges(&row, points);
    sort(row.changes, row.count, [](const Change& a, const Change& b) { return a.column < b.column; });

    f32 coverage = 0, start = 0;
    u32 alpha = 0;
    auto fill_to = [&](f32 end) {
        return canvas_fill(canvas, {{start, top}, {end, top + 1}}, (color & ~255u) | alpha);
    };
    for (usize i = 0; i < row.count; i++) {
        const Change change = row.changes[i];
        coverage += change.coverage;
        const u32 next = u32(nearest_pixel(min(fabsf(coverage), 1.0f) * f32(u8(color))));
        if (next == alpha || (i + 1 < row.count && row.changes[i + 1].column == change.column)) continue;
        if (!fill_to(change.column)) return false;
        start = change.column;
        alpha = next;
    }
    return fill_to(canvas->clip.high.x);
}

} // namespace

bool canvas_polygon(Canvas* canvas, Slice<const Vec2> points, u32 color) {
    if (points.count < 3) return true;
    Region extent = {points[0], points[0]};
    for (const Vec2 point : points) extent = {min(extent.low, point), max(extent.high, point)};
    extent = region_overlap(extent, canvas->clip);
    if (region_is_empty(extent)) return true;
    for (u32 top = u32(extent.low.y); f32(top) < extent.high.y; top++) {
        if (!fill_row(canvas, f32(top), points, color)) return false;
    }
    return true;
}

} // namespace vt
