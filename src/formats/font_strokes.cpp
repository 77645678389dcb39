// The built-in font: a geometric sans for ASCII, drawn with a round pen.
#include "formats/font_faces.h"

#include <math.h>

namespace vt {
namespace {

// Paths give the pen's centre in hundredths of an em, with y upwards from the lowest stroke of an H.
//
//     M x y    move          C x y x y x y          cubic Bézier
//     L x y    line          A x y rx ry from to    line to an arc about a centre, in degrees anticlockwise
//     D x y    dot           O x y rx ry from to    move to such an arc
struct StrokeGlyph {
    u8 before, after; // from the pen's place to x = 0, and from there to the next glyph
    const char* path;
};

constexpr f32 UNIT = 0.01f, PEN = 8, X_HEIGHT = 46, CAP_HEIGHT = 64;
constexpr f32 DOT_SCALE = 1.4f;
constexpr u32 CURVE_STEPS = 24;
constexpr f32 DEGREE = 0.017453293f;

constexpr StrokeGlyph ASCII[] = {
    {0, 28, ""},
    {14, 14, "M0 64L0 20D0 1"},
    {11, 28, "M0 66L0 48M17 66L17 48"},
    {8, 56, "M19 64L9 0M39 64L29 0M3 44L48 44M0 20L45 20"},
    {10, 48, "M36 53C31 65 2 66 2 48C2 29 38 37 38 17C38-2 5-3 0 12M19 72L19-9"},
    {9, 71, "O12 50 12 14 0 360O50 14 12 14 0 360M53 64L9 0"},
    {9, 56, "M49 0L13 42C3 54 10 64 21 64C33 64 39 50 25 41L11 32C-7 20 0 0 19 0C34 0 45 12 47 30"},
    {11, 11, "M0 66L0 48"},
    {11, 24, "M16 70C-5 48-5 8 16-14"},
    {8, 27, "M0 70C21 48 21 8 0-14"},
    {9, 39, "M15 66L15 32M0 58L30 40M0 40L30 58"},
    {10, 50, "M0 27L40 27M20 47L20 7"},
    {9, 17, "D4 1M6 1L0-13"},
    {10, 34, "M0 26L24 26"},
    {13, 13, "D0 1"},
    {6, 32, "M26 68L0-8"},
    {10, 50, "O20 38 20 26 0 180A20 26 20 26 180 360L40 38"},
    {12, 48, "M2 52L20 64L20 0M2 0L38 0"},
    {11, 49, "O19 46 18 18 165-38L0 0L38 0"},
    {11, 49, "O18 49 17 15 155-90L14 34A18 17 20 17 90-160"},
    {8, 52, "M33 0L33 64L0 17L44 17"},
    {11, 49, "M35 64L6 64L3 35A18 20 20 20 132-152"},
    {10, 50, "O20 20 20 20 0 360M0 20C-2 52 12 70 34 62"},
    {11, 49, "M0 64L38 64L12 0"},
    {10, 50, "O20 49 17 15 0 360O20 17 20 17 0 360"},
    {10, 50, "O20 44 20 20 0 360M40 44C42 12 28-6 6 2"},
    {13, 13, "D0 1D0 43"},
    {9, 17, "D4 43D4 1M6 1L0-13"},
    {10, 48, "M38 47L0 27L38 7"},
    {10, 50, "M0 38L40 38M0 16L40 16"},
    {10, 48, "M0 47L38 27L0 7"},
    {9, 42, "O16 49 16 15 165-45C21 33 16 31 16 21D16 1"},
    {9, 79, "O34 26 14 16 0 360M48 43L48 19C48 5 70 5 70 28A35 27 35 37 0 295"},
    {7, 59, "M0 0L26 64L52 0M8 19L44 19"},
    {13, 51, "M0 0L0 64A22 49 16 15 90-90L0 34A24 17 17 17 90-90L0 0"},
    {10, 60, "O29 32 29 32.5 42 318"},
    {13, 58, "M0 0L0 64A19 32 29 32 90-90L0 0"},
    {13, 46, "M37 64L0 64L0 0L37 0M0 33L34 33"},
    {13, 43, "M36 64L0 64L0 0M0 32L33 32"},
    {10, 65, "O29 32 29 32.5 44 290C50 5 55 14 55 29L32 29"},
    {13, 59, "M0 0L0 64M46 0L46 64M0 33L46 33"},
    {13, 13, "M0 0L0 64"},
    {8, 44, "M32 64A16 17 16 17 0-170"},
    {13, 50, "M0 0L0 64M41 64L0 22M15 37L43 0"},
    {13, 42, "M0 64L0 0L35 0"},
    {13, 73, "M0 0L0 64L30 4L60 64L60 0"},
    {13, 60, "M0 0L0 64L47 0L47 64"},
    {10, 68, "O29 32 29 32.5 0 360"},
    {13, 49, "M0 0L0 64A22 45 18 19 90-90L0 26"},
    {10, 68, "O29 32 29 32.5 0 360M35 17L56-6"},
    {13, 50, "M0 0L0 64A22 46 18 18 90-90L0 28M23 28L41 0"},
    {10, 51, "M39 54C33 69 2 68 2 48C2 28 41 37 41 17C41-4 5-5 0 13"},
    {7, 55, "M0 64L48 64M24 64L24 0"},
    {13, 59, "M0 64A23 22 23 22.5 180 360L46 64"},
    {7, 57, "M0 64L25 0L50 64"},
    {7, 85, "M0 64L19 0L39 63L59 0L78 64"},
    {8, 54, "M1 64L46 0M45 64L0 0"},
    {7, 55, "M0 64L24 28L48 64M24 28L24 0"},
    {9, 53, "M1 64L43 64L0 0L44 0"},
    {13, 24, "M16 70L0 70L0-14L16-14"},
    {6, 32, "M0 68L26-8"},
    {8, 29, "M0 70L16 70L16-14L0-14"},
    {9, 41, "M0 38L16 64L32 38"},
    {5, 45, "M0-12L40-12"},
    {10, 22, "M0 69L11 57"},
    {9, 47, "M3 39C9 49 35 50 35 31L35 0M35 27C18 24 0 26 0 12C0-5 30-4 35 15"},
    {12, 48, "M0 68L0 0O19.5 23 19.5 23.4 0 360"},
    {9, 44, "O20 23 20 23.4 42 318"},
    {9, 51, "M39 68L39 0O19.5 23 19.5 23.4 0 360"},
    {9, 48, "M0 24A19.5 23 19.5 23.4 3 322"},
    {7, 30, "M9 0A22 55 13 13 180 78M0 46L23 46"},
    {9, 51, "O19.5 23 19.5 23 0 360M39 46A20 -3 19 17 0-148"},
    {12, 47, "M0 68L0 0O18 28 17.5 18.4 180 0L35.5 0"},
    {12, 12, "M0 0L0 46D0 65"},
    {5, 22, "M10 46A0 -9 10 11 0-95D10 65"},
    {12, 41, "M0 68L0 0M32 46L0 15M13 27L34 0"},
    {12, 17, "M0 68A9 9 9 9 180 275"},
    {12, 72, "M0 46L0 0O15 30 15 16.4 180 0L30 0O45 30 15 16.4 180 0L60 0"},
    {12, 47, "M0 46L0 0O18 28 17.5 18.4 180 0L35.5 0"},
    {9, 50, "O20.5 23 20.5 23.4 0 360"},
    {12, 48, "M0 46L0-20O19.5 23 19.5 23.4 0 360"},
    {9, 51, "M39 46L39-20O19.5 23 19.5 23.4 0 360"},
    {12, 28, "M0 46L0 0O18 27 18 19.4 180 78"},
    {9, 42, "M31 39C26 50 2 49 2 35C2 20 33 27 33 12C33-3 5-4 0 9"},
    {7, 32, "M8 59A19 11 11 11 180 295M0 46L23 46"},
    {12, 47, "M0 46A17.5 18 17.5 18.4 180 360M35.5 46L35.5 0"},
    {7, 45, "M0 46L19 0L38 46"},
    {7, 69, "M0 46L15 0L31 45L47 0L62 46"},
    {8, 44, "M1 46L36 0M35 46L0 0"},
    {7, 46, "M0 46L20 0M39 46L16-9C13-17 9-21 2-20"},
    {9, 43, "M1 46L33 46L0 0L34 0"},
    {8, 30, "M22 70C2 70 20 30 0 28C20 26 2-14 22-14"},
    {13, 13, "M0 70L0-18"},
    {8, 30, "M0 70C20 70 2 30 22 28C2 26 20-14 0-14"},
    {10, 50, "M0 23C10 48 30 6 40 31"},
};
static_assert(count_of(ASCII) == '~' - ' ' + 1);

constexpr StrokeGlyph ELLIPSIS = {12, 58, "D0 1D23 1D46 1"};
constexpr StrokeGlyph BOX = {12, 46, "M0 0L0 64L34 64L34 0L0 0"};

const StrokeGlyph& glyph_of(u32 code_point) {
    if (code_point >= ' ' && code_point <= '~') return ASCII[code_point - ' '];
    return code_point == 0x2026 ? ELLIPSIS : BOX;
}

struct Point {
    f32 x, y;
};

// Takes a path's units to pixels. The baseline and the tops of small letters and of capitals fall on the edges of
// pixels, which keeps small text sharp.
struct Placement {
    f32 scale, radius, left, x_top, cap_top;
};

Placement placement_of(f32 size) {
    const f32 scale = size * UNIT, radius = max(PEN * scale, min(1.0f, size / 8)) / 2;
    const auto snapped = [&](f32 y) { return size < 8 ? y * scale : roundf((y + PEN) * scale) - 2 * radius; };
    return {scale, radius, 0, snapped(X_HEIGHT), snapped(CAP_HEIGHT)};
}

Point place(const Placement& at, Point point) {
    const f32 low = clamp(point.y, 0, X_HEIGHT), high = clamp(point.y - X_HEIGHT, 0, CAP_HEIGHT - X_HEIGHT);
    const f32 y = low / X_HEIGHT * at.x_top + high / (CAP_HEIGHT - X_HEIGHT) * (at.cap_top - at.x_top) +
                  (point.y - low - high) * at.scale;
    return {at.left + point.x * at.scale, -y - at.radius};
}

// Numbers have at most one decimal.
f32 read_number(const char** text) {
    const char* at = *text + (**text == ' ');
    const f32 sign = *at == '-' ? -1 : 1;
    f32 value = 0;
    for (at += *at == '-'; *at >= '0' && *at <= '9'; at++) value = value * 10 + f32(*at - '0');
    if (*at == '.') {
        value += f32(at[1] - '0') / 10;
        at += 2;
    }
    *text = at;
    return sign * value;
}

Point read_point(const char** text) { return {read_number(text), read_number(text)}; }

Point on_bezier(Point a, Point b, Point c, Point d, f32 t) {
    const f32 s = 1 - t, wa = s * s * s, wb = 3 * s * s * t, wc = 3 * s * t * t, wd = t * t * t;
    return {wa * a.x + wb * b.x + wc * c.x + wd * d.x, wa * a.y + wb * b.y + wc * c.y + wd * d.y};
}

// Calls segment(from, to, radius) in pixels.
template <typename Segment>
void trace(const char* path, const Placement& at, Segment segment) {
    Point pen = {};
    const auto line_to = [&](Point to) {
        segment(place(at, pen), place(at, to), at.radius);
        pen = to;
    };
    while (const char command = *path++) {
        const Point first = read_point(&path);
        if (command == 'M') {
            pen = first;
        } else if (command == 'L') {
            line_to(first);
        } else if (command == 'D') {
            segment(place(at, first), place(at, first), at.radius * DOT_SCALE);
        } else if (command == 'C') {
            const Point start = pen, second = read_point(&path), end = read_point(&path);
            for (u32 i = 1; i <= CURVE_STEPS; i++) line_to(on_bezier(start, first, second, end, f32(i) / CURVE_STEPS));
        } else {
            const Point radii = read_point(&path);
            const f32 from = read_number(&path), to = read_number(&path);
            for (u32 i = 0; i <= 2 * CURVE_STEPS; i++) {
                const f32 angle = (from + (to - from) * f32(i) / (2 * CURVE_STEPS)) * DEGREE;
                const Point point = {first.x + radii.x * cosf(angle), first.y + radii.y * sinf(angle)};
                if (i == 0 && command == 'O') pen = point;
                line_to(point);
            }
        }
    }
}

struct PixelBox {
    i32 left, top, right, bottom;
};

PixelBox box_of(Point a, Point b, f32 radius) {
    return {i32(floorf(min(a.x, b.x) - radius)), i32(floorf(min(a.y, b.y) - radius)),
            i32(ceilf(max(a.x, b.x) + radius)), i32(ceilf(max(a.y, b.y) + radius))};
}

void draw_segment(const GlyphBitmap& bitmap, Point a, Point b, f32 radius) {
    const PixelBox box = box_of(a, b, radius);
    const f32 dx = b.x - a.x, dy = b.y - a.y, inverse = 1 / max(dx * dx + dy * dy, 1e-12f);
    for (i32 y = box.top; y < box.bottom; y++) {
        u8* row = bitmap.coverage + usize(y - bitmap.top) * bitmap.width;
        for (i32 x = box.left; x < box.right; x++) {
            const f32 px = f32(x) + 0.5f - a.x, py = f32(y) + 0.5f - a.y;
            const f32 t = clamp((px * dx + py * dy) * inverse, 0, 1), ex = px - t * dx, ey = py - t * dy;
            const f32 covered = clamp(radius + 0.5f - sqrtf(ex * ex + ey * ey), 0, min(1.0f, 2 * radius));
            row[x - bitmap.left] = max(row[x - bitmap.left], u8(lrintf(covered * 255)));
        }
    }
}

} // namespace

FontMetrics strokes_metrics(f32 size) {
    const Placement at = placement_of(size);
    return {0.94f * size, 0.26f * size, at.cap_top + 2 * at.radius, 1.2f * size};
}

f32 strokes_advance(u32 code_point, f32 size) {
    const StrokeGlyph& glyph = glyph_of(code_point);
    return f32(glyph.before + glyph.after) * UNIT * size;
}

bool strokes_rasterise(u32 code_point, f32 size, f32 shift, Arena* arena, GlyphBitmap* bitmap) {
    const StrokeGlyph& glyph = glyph_of(code_point);
    if (!*glyph.path) return true;
    Placement at = placement_of(size);
    at.left = shift + f32(glyph.before) * at.scale;

    PixelBox all = {INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN};
    trace(glyph.path, at, [&](Point a, Point b, f32 radius) {
        const PixelBox box = box_of(a, b, radius);
        all = {min(all.left, box.left), min(all.top, box.top), max(all.right, box.right), max(all.bottom, box.bottom)};
    });
    const u32 width = u32(all.right - all.left), height = u32(all.bottom - all.top);
    u8* coverage = arena_push<u8>(arena, usize(width) * height);
    if (!coverage) return false;
    *bitmap = {all.left, all.top, width, height, coverage};
    trace(glyph.path, at, [&](Point a, Point b, f32 radius) { draw_segment(*bitmap, a, b, radius); });
    return true;
}

} // namespace vt
