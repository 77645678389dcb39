// The panel's light, exposure, background and debugging aids.
#include "app/viewer.h"
#include "base/defaults.h"

namespace vt {

static void describe_environment(Viewer* viewer, Rect* column) {
    constexpr const char* SOURCES[] = {"studio", "white", "none"};
    constexpr const char* NAMES[] = {"Studio", "White", "None"};
    constexpr u32 BUILT_IN = count_of(SOURCES);
    Ui* ui = &viewer->ui;
    const Str source =
        *viewer->environment.source.text ? viewer->environment.source.text : viewer->environment.wanted.text;
    u32 entry = 0;
    while (entry < BUILT_IN && source != SOURCES[entry]) entry++;
    const u32 browse = BUILT_IN + (entry == BUILT_IN);
    auto name = [&](u32 i) {
        return i < BUILT_IN ? NAMES[i] : i == browse ? "Open an .hdr…" : ui_escape(ui, path_basename(source));
    };
    form_heading(ui, column, "LIGHT");
    if (form_choice(ui, column, "Environment", browse + 1, name, &entry))
        entry == browse ? browser_open(viewer) : environment_load(viewer, SOURCES[entry]);
    if (form_slider(ui, column, "Rotation", {-180, 180, 1, 0, "°"}, &viewer->session.look.environment_rotation))
        note_movement(viewer);
}

static void describe_sun(Viewer* viewer, Rect* column) {
    Ui* ui = &viewer->ui;
    vt_render_desc* look = &viewer->session.look;
    bool is_on = sun_is_on(viewer);
    if (form_switch(ui, column, "Sun", &is_on)) {
        look->sun = is_on ? VT_SUN_ON : VT_SUN_OFF;
        note_change(viewer);
    }
    if (!is_on) return;
    f32* to_sun = look->sun_direction;
    const Vec3 given = {to_sun[0], to_sun[1], to_sun[2]}, now = given == Vec3{} ? DEFAULT_SUN : given;
    f32 azimuth = atan2f(now.x, now.z) / radians(1), elevation = atan2f(now.y, hypotf(now.x, now.z)) / radians(1);
    bool moved = form_slider(ui, column, "Direction", {-179, 179, 1, 0, "°"}, &azimuth);
    moved |= form_slider(ui, column, "Height", {0, 89, 1, 0, "°"}, &elevation);
    if (!moved) return;
    to_sun[0] = sinf(radians(azimuth)) * cosf(radians(elevation));
    to_sun[1] = sinf(radians(elevation));
    to_sun[2] = cosf(radians(azimuth)) * cosf(radians(elevation));
    note_movement(viewer);
}

static bool choose_background(Ui* ui, Rect* column, vt_render_desc* look) {
    constexpr u32 COLORS[] = {WINDOW_BACKGROUND, 0x2b2e35, 0xffffff, 0x000000};
    constexpr const char* NAMES[] = {"Light grey", "Dark grey", "White", "Black", "Environment"};
    constexpr u32 ENVIRONMENT = count_of(COLORS), OWN = ENVIRONMENT + 1;
    u32 entry = look->background == VT_BACKGROUND_ENVIRONMENT ? ENVIRONMENT : OWN;
    for (u32 i = 0; i < count_of(COLORS); i++)
        if (entry == OWN && look->background_color == COLORS[i]) entry = i;
    auto name = [&](u32 i) { return i < OWN ? NAMES[i] : ui_format(ui, "#%06X", look->background_color); };
    if (!form_choice(ui, column, "Background", OWN + (entry == OWN), name, &entry)) return false;
    look->background = entry == ENVIRONMENT ? VT_BACKGROUND_ENVIRONMENT : VT_BACKGROUND_COLOR;
    if (entry < ENVIRONMENT) look->background_color = COLORS[entry];
    return true;
}

static void describe_picture(Viewer* viewer, Rect* column) {
    constexpr const char* TONEMAPS[] = {"Khronos neutral", "ACES", "AgX", "Linear"};
    Ui* ui = &viewer->ui;
    vt_render_desc* look = &viewer->session.look;
    u32 tonemap = look->tonemap;
    bool refines = look->quality != VT_QUALITY_NORMAL;
    form_heading(ui, column, "PICTURE");
    bool changed = choose_background(ui, column, look);
    changed |= form_choice(
        ui, column, "Tone map", count_of(TONEMAPS), [&](u32 i) { return TONEMAPS[i]; }, &tonemap);
    if (form_slider(ui, column, "Exposure", {-6, 6, 0.1, 1, " EV"}, &look->exposure)) {
        look->auto_exposure = false;
        note_movement(viewer);
    }
    changed |= form_switch(ui, column, "Automatic exposure", &look->auto_exposure);
    changed |= form_switch(ui, column, "High quality when still", &refines);
    if (look->auto_exposure) look->exposure = 0;
    look->tonemap = vt_tonemap(tonemap);
    look->quality = refines ? VT_QUALITY_PROGRESSIVE : VT_QUALITY_NORMAL;
    if (changed) note_change(viewer);
}

static void describe_aids(Viewer* viewer, Rect* column) {
    Ui* ui = &viewer->ui;
    vt_render_desc* look = &viewer->session.look;
    u32 count = 1, entry = 0;
    for (; const char* channel = vt_channel_name(count - 1); count++)
        if (Str(channel) == look->show) entry = count;
    form_heading(ui, column, "DEBUG");
    if (form_choice(
            ui, column, "Channel", count, [](u32 i) { return i ? vt_channel_name(i - 1) : "Lit picture"; }, &entry)) {
        look->show = vt_channel_name(entry - 1);
        note_change(viewer);
    }
    if (bool is_on = look->overlays & VT_OVERLAY_GRID; form_switch(ui, column, "Grid", &is_on, "G"))
        toggle_overlay(viewer, VT_OVERLAY_GRID);
    if (bool is_on = look->overlays & VT_OVERLAY_WIREFRAME; form_switch(ui, column, "Wireframe", &is_on, "Z"))
        toggle_overlay(viewer, VT_OVERLAY_WIREFRAME);
    if (form_switch(ui, column, "Bounds", &viewer->picture.shows_bounds, "B")) guides_build(viewer);
    if (form_switch(ui, column, "Skeleton", &viewer->picture.shows_skeleton, "K")) guides_build(viewer);
}

void look_tab_describe(Viewer* viewer, Rect* column) {
    vt_render_desc* look = &viewer->session.look;
    describe_environment(viewer, column);
    describe_sun(viewer, column);
    bool has_shadows = !look->no_shadows;
    if (form_switch(&viewer->ui, column, "Shadows", &has_shadows)) note_change(viewer);
    look->no_shadows = !has_shadows;
    if (form_switch(&viewer->ui, column, "Ground", &look->ground)) note_change(viewer);
    describe_picture(viewer, column);
    describe_aids(viewer, column);
}

} // namespace vt
