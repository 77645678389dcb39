#include "api/app_input.h"

namespace vt {

static bool is_key(const vt_event& event) { return event.kind == VT_EVENT_KEY_DOWN || event.kind == VT_EVENT_KEY_UP; }

static usize find_press(const AppInput& input, const vt_event& event) {
    for (usize i = 0; i < input.presses.count; i++) {
        const vt_event& press = input.presses[i];
        if (is_key(press) != is_key(event)) continue;
        if (is_key(event) ? press.place == event.place : press.button == event.button) return i;
    }
    return NOT_FOUND;
}

static bool release_all(AppInput* input, const vt_event& blur) {
    for (const vt_event& press : input->presses) {
        const vt_event release = {.kind = is_key(press) ? VT_EVENT_KEY_UP : VT_EVENT_BUTTON_UP,
                                  .key = press.key,
                                  .place = press.place,
                                  .button = press.button,
                                  .x = blur.x,
                                  .y = blur.y};
        if (!events_add(&input->waiting, release)) return false;
    }
    array_clear(&input->presses);
    return true;
}

bool input_add(AppInput* input, const vt_event& event) {
    const bool has_place = is_key(event) && event.place;
    if ((has_place && event.kind == VT_EVENT_KEY_DOWN) || event.kind == VT_EVENT_BUTTON_DOWN) {
        if (find_press(*input, event) == NOT_FOUND && !array_push(&input->presses, event)) return false;
    } else if (has_place || event.kind == VT_EVENT_BUTTON_UP) {
        const usize press = find_press(*input, event);
        if (press == NOT_FOUND) return true;
        array_remove(&input->presses, press);
    }
    return events_add(&input->waiting, event) && (event.kind != VT_EVENT_BLUR || release_all(input, event));
}

void input_offer(AppInput* input) {
    events_clear(&input->offered);
    swap(input->offered, input->waiting);
    memset(input->tapped, 0, sizeof input->tapped);
    for (const vt_event& event : input->offered.events) {
        if (!is_key(event) || event.place == 0 || event.place >= KEY_PLACES) continue;
        input->held[event.place] = event.kind == VT_EVENT_KEY_DOWN;
        input->tapped[event.place] |= event.kind == VT_EVENT_KEY_DOWN && !event.repeat;
    }
}

void input_free(AppInput* input) {
    events_free(&input->waiting);
    events_free(&input->offered);
    array_free(&input->presses);
}

} // namespace vt
