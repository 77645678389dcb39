#include "app/progress.h"

#include "app/terminal.h"
#include "os/clock.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace vt {

constexpr f64 REDRAW_MS = 100;
constexpr int BAR_WIDTH = 24;

Progress progress_start(usize inputs, bool is_wanted) {
    const bool is_terminal = isatty(STDERR_FILENO) && Str(getenv("TERM")) != "dumb";
    return {.is_enabled = is_wanted && is_terminal, .start_ns = clock_now_ns(), .inputs = inputs};
}

static NumberText format_duration(f64 seconds) {
    const u32 whole = u32(clamp(seconds + 0.5, 0, 1e9));
    NumberText result;
    if (whole < 3600)
        snprintf(result.text, sizeof result.text, "%u:%02u", whole / 60, whole % 60);
    else
        snprintf(result.text, sizeof result.text, "%u:%02u:%02u", whole / 3600, whole / 60 % 60, whole % 60);
    return result;
}

static int terminal_columns() {
    winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

void progress_show(Progress* progress) {
    if (!progress->is_enabled || clock_ms_since(progress->shown_ns) < REDRAW_MS) return;
    progress->shown_ns = clock_now_ns();
    progress->is_showing = true;
    const f64 seconds = max(clock_ms_since(progress->start_ns) / 1000, 1e-3);
    const f64 share = clamp((progress->worked + progress->spared) / f64(progress->inputs) + 1e-9, 0, 1);
    const f64 left = (1 - share) * f64(progress->inputs) * seconds / max(progress->worked, 1e-9);
    char figures[256], bar[BAR_WIDTH];
    const int length =
        snprintf(figures, sizeof figures, "%3d%%  %s/%s files  %.1f pictures/s  %s left", int(100 * share),
                 format_count(progress->finished).text, format_count(progress->inputs).text,
                 f64(progress->pictures) / seconds, progress->worked > 0 ? format_duration(left).text : "-:--");
    // A line that wraps could not be drawn over.
    const int room = terminal_columns() - 4, width = clamp(room - length, 0, BAR_WIDTH);
    for (int i = 0; i < width; i++) bar[i] = i < int(share * width) ? '#' : '-';
    fprintf(stderr, "\r[%.*s] %.*s\x1b[K", width, bar, max(room - width, 0), figures);
}

void progress_hide(Progress* progress) {
    if (std::exchange(progress->is_showing, false)) fputs("\r\x1b[K", stderr);
}

void progress_finish(Progress* progress, usize failed) {
    if (!progress->is_enabled) return;
    progress_hide(progress);
    const f64 seconds = clock_ms_since(progress->start_ns) / 1000;
    print_line(stderr, "%s/%s files, %s failed; %s picture%s in %s, %.1f a second",
               format_count(progress->finished).text, format_count(progress->inputs).text, format_count(failed).text,
               format_count(progress->pictures).text, progress->pictures == 1 ? "" : "s", format_duration(seconds).text,
               f64(progress->pictures) / seconds);
}

} // namespace vt
