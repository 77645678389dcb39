#include "app/ui_icons.h"

namespace vt {

// Shapes on a grid of 16 by 16, parted by ';'. 'L' is a line through points, 'P' a closed one, 'F' a filled convex
// polygon, 'O' a ring and 'D' a disc, each of the last two with a centre and a radius.
constexpr const char* SHAPES[] = {
    "L 10 3.5 5.5 8 10 12.5",
    "L 6 3.5 10.5 8 6 12.5",
    "L 3.5 6 8 10.5 12.5 6",
    "L 3.5 7.5 8 3 12.5 7.5;L 8 3 8 13.5",
    "L 4 4 12 12;L 12 4 4 12",
    "L 3.5 8.5 6.5 11.5 12.5 4.5",
    "F 4.5 2.5 13.5 8 4.5 13.5",
    "F 4 3 7 3 7 13 4 13;F 9 3 12 3 12 13 9 13",
    "P 1.5 3.5 6 3.5 7.5 5.5 14.5 5.5 14.5 13.5 1.5 13.5",
    "P 8 1.5 13.5 4.7 13.5 11.3 8 14.5 2.5 11.3 2.5 4.7;L 2.5 4.7 8 8 13.5 4.7;L 8 8 8 14.5",
    "O 8 8 3",
    "P 1.5 4.5 4.5 4.5 6 2.5 10 2.5 11.5 4.5 14.5 4.5 14.5 13.5 1.5 13.5;O 8 9 3",
    ("O 8 8 3;L 8 1 8 3;L 8 13 8 15;L 1 8 3 8;L 13 8 15 8;L 3 3 4.4 4.4;L 13 13 11.6 11.6;L 13 3 11.6 4.4;L 3 13 4.4 "
     "11.6"),
    "L 4 12 12 4;D 4 12 2;D 12 4 2",
    "P 1 8 3 5.3 5.5 3.8 8 3.4 10.5 3.8 13 5.3 15 8 13 10.7 10.5 12.2 8 12.6 5.5 12.2 3 10.7;D 8 8 2",
    "L 1.5 6 3.5 8.4 6 9.7 8 10 10 9.7 12.5 8.4 14.5 6;L 8 10 8 12.5;L 4 8.8 2.5 11;L 12 8.8 13.5 11",
    "O 7 7 5;L 10.3 10.3 14 14",
    "L 2.5 6 2.5 2.5 6 2.5;L 10 2.5 13.5 2.5 13.5 6;L 13.5 10 13.5 13.5 10 13.5;L 6 13.5 2.5 13.5 2.5 10;D 8 8 2",
    "L 5.5 2 5.5 14;L 10.5 2 10.5 14;L 2 5.5 14 5.5;L 2 10.5 14 10.5",
    "P 8 2 14.5 13.5 1.5 13.5;P 4.75 7.75 11.25 7.75 8 13.5",
    "P 2.5 5.5 10.5 5.5 10.5 13.5 2.5 13.5;L 2.5 5.5 5.5 2.5 13.5 2.5 13.5 10.5 10.5 13.5;L 10.5 5.5 13.5 2.5",
    "P 14 2 9 14 7 9 2 7",
    "L 2.5 4 6.5 8 2.5 12;L 8.5 12.5 14 12.5",
    "L 5 5.6 5.5 3.9 7 2.8 9 2.8 10.5 3.9 11 5.5 10.3 7 8.6 8.2 8 9.2 8 10.3;D 8 13 1",
    "P 1.5 2.5 14.5 2.5 14.5 13.5 1.5 13.5;L 10.5 2.5 10.5 13.5",
    "P 8 2 14.5 13.5 1.5 13.5;L 8 6 8 9.6;D 8 11.4 0.9",
};
static_assert(count_of(SHAPES) == usize(Icon::Warning) + 1);

constexpr f32 STROKE = 1.25f;
constexpr usize MAX_NUMBERS = 26;

// Each stroke reaches a little past its ends, which closes the corners.
static void stroke(Ui* ui, Point from, Point to, u32 color) {
    const f32 reach = 0.35f * STROKE / hypotf(to.x - from.x, to.y - from.y);
    const f32 x = (to.x - from.x) * reach, y = (to.y - from.y) * reach;
    ui_line(ui, {from.x - x, from.y - y}, {to.x + x, to.y + y}, STROKE, color);
}

static void draw_shape(Ui* ui, Str shape, Point corner, f32 unit, u32 color) {
    const char kind = str_split(&shape, ' ')[0];
    f32 numbers[MAX_NUMBERS] = {};
    usize count = 0;
    while (shape.count && count < MAX_NUMBERS && str_parse_f32(str_split(&shape, ' '), &numbers[count])) count++;
    Point points[MAX_NUMBERS / 2] = {};
    count /= 2;
    for (usize i = 0; i < count; i++)
        points[i] = {corner.x + numbers[2 * i] * unit, corner.y + numbers[2 * i + 1] * unit};

    if (kind == 'F') return ui_polygon(ui, {points, count}, color);
    if (kind == 'O' || kind == 'D') {
        const f32 radius = numbers[2] * unit;
        const Rect box = {points[0].x - radius, points[0].y - radius, 2 * radius, 2 * radius};
        return ui_fill(ui, box, kind == 'D' ? color : 0, radius, kind == 'D' ? 0 : color);
    }
    for (usize i = 1; i < count + (kind == 'P'); i++) stroke(ui, points[i - 1], points[i % count], color);
}

void ui_icon(Ui* ui, Rect rect, Icon icon, u32 color, f32 size) {
    if (!ui->paints || !ui_shows(ui, rect)) return;
    const Rect box = centred(rect, size, size);
    const Point corner = {roundf(box.x * ui->scale) / ui->scale, roundf(box.y * ui->scale) / ui->scale};
    for (Str shapes = SHAPES[usize(icon)]; shapes.count;)
        draw_shape(ui, str_split(&shapes, ';'), corner, size / 16, color);
}

} // namespace vt
