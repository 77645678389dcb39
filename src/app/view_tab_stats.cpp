// The panel's graph of frame times, the time of each pass, and the way of presenting.
#include "app/viewer.h"

namespace vt {

void timings_note(Viewer* viewer) {
    Timings* timings = &viewer->timings;
    vt_frame_stats stats = {sizeof stats};
    if (std::exchange(timings->serial, viewer->picture.serial) != viewer->picture.serial &&
        vt_context_stats(context_of(viewer), &stats, nullptr) == VT_OK)
        timings->frames[timings->count++ % TIMED_FRAMES] = stats;
}

// A pass keeps the colour that it got when it was first seen.
static u32 pass_color(Timings* timings, const char* name) {
    constexpr u32 COLORS[] = {0x5b9cffff, 0x3ecf9aff, 0xf0b44cff, 0xe8798aff, 0xa98cf5ff, 0x4cc4dcff,
                              0xb5cf5aff, 0xf08f58ff, 0xd884d6ff, 0x8fa3c2ff, 0x2f8f83ff, 0xc9b79cff};
    u32 index = 0;
    while (index + 1 < count_of(timings->passes) && timings->passes[index] && Str(timings->passes[index]) != name)
        index++;
    timings->passes[index] = name;
    return COLORS[index % count_of(COLORS)];
}

static const char* milliseconds(Ui* ui, f64 value) { return ui_format(ui, "%.*f ms", value < 10 ? 2 : 1, value); }

// The least of 1, 2, 5, 10 and so on that is no less.
static f64 round_up(f64 value) {
    const f64 power = pow(10, floor(log10(value))), share = value / power;
    return power * (share <= 1 ? 1 : share <= 2 ? 2 : share <= 5 ? 5 : 10);
}

static void describe_graph(Ui* ui, Timings* timings, Rect box) {
    const u64 shown = min<u64>(timings->count, TIMED_FRAMES);
    f64 top = 0.1;
    for (u64 i = 0; i < shown; i++) top = max(top, timings->frames[i].gpu_ms);
    top = round_up(top);
    ui_fill(ui, box, COLOR_WELL, UI_RADIUS, COLOR_LINE);
    box = inset(box, 6, 6);
    ui_text(ui, cut_top(&box, 12, 3), ui_format(ui, "%g ms", top), {COLOR_FAINT, 10});
    for (u32 i = 0; i < 2; i++) ui_fill(ui, {box.x, box.y + f32(i) * box.height / 2, box.width, 1}, COLOR_CARD);
    const f32 pitch = max(floorf(box.width / TIMED_FRAMES + 0.5f), 2.f);
    for (u64 age = 0; age < shown && box.width >= pitch; age++) {
        const vt_frame_stats& frame = timings->frames[(timings->count - 1 - age) % TIMED_FRAMES];
        Rect bar = cut_right(&box, pitch - 1, 1);
        for (u32 i = 0; i < frame.pass_count; i++)
            ui_fill(ui, cut_bottom(&bar, box.height * f32(frame.passes[i].milliseconds / top)),
                    pass_color(timings, frame.passes[i].name));
    }
}

static void describe_frame(Viewer* viewer, Rect* column) {
    Ui* ui = &viewer->ui;
    Timings* timings = &viewer->timings;
    const vt_frame_stats& last = timings->frames[(timings->count - 1) % TIMED_FRAMES];
    form_fact(ui, column, "GPU", milliseconds(ui, last.gpu_ms));
    form_fact(ui, column, "CPU", milliseconds(ui, last.cpu_ms));
    form_fact(ui, column, "Triangles", format_count(last.triangles_drawn).text);
    form_fact(ui, column, "Picture", ui_format(ui, "%u × %u", viewer->picture.size.width, viewer->picture.size.height));
    form_heading(ui, column, "PASSES");
    for (u32 i = 0; i < last.pass_count; i++) {
        Rect row = inset(cut_top(column, 20), UI_MARGIN, 0);
        ui_fill(ui, centred(cut_left(&row, 8, 8), 8, 8), pass_color(timings, last.passes[i].name), 2);
        ui_text(ui, cut_right(&row, 80), milliseconds(ui, last.passes[i].milliseconds),
                {COLOR_TEXT, 12, VT_ALIGN_RIGHT});
        ui_text(ui, row, last.passes[i].name, {COLOR_DIM, 12});
    }
}

static void describe_presenting(Viewer* viewer, Rect* column) {
    constexpr const char* MODES[] = {"Vsync", "Mailbox", "Immediate"};
    Ui* ui = &viewer->ui;
    vt_target_info info = {sizeof info};
    vt_target_describe(context_of(viewer), viewer->target, &info, nullptr);
    form_heading(ui, column, "DISPLAY");
    form_fact(ui, column, "Device", viewer->session.device.name);
    cut_top(column, 4);
    auto name = [&](u32 i) {
        return info.present_modes >> i & 1 ? MODES[i] : ui_format(ui, "%s (not offered)", MODES[i]);
    };
    if (u32 mode = info.present_mode; form_choice(ui, column, "Present", count_of(MODES), name, &mode))
        set_present_mode(viewer, vt_present_mode(mode));
}

void stats_tab_describe(Viewer* viewer, Rect* column) {
    timings_note(viewer);
    describe_presenting(viewer, column);
    form_heading(&viewer->ui, column, "FRAME TIME");
    describe_graph(&viewer->ui, &viewer->timings, inset(cut_top(column, 112, 8), UI_MARGIN, 0));
    if (viewer->timings.count) describe_frame(viewer, column);
}

} // namespace vt
