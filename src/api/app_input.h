// The loop's input: events wait until a callback is offered them, and the held keys follow what has been offered.
#pragma once

#include "api/events.h"

namespace vt {

constexpr u32 KEY_PLACES = 512;

struct AppInput {
    EventList waiting;
    EventList offered;
    Array<vt_event> presses; // of the keys and buttons that are down after all that waits
    bool held[KEY_PLACES];
    bool tapped[KEY_PLACES];
};

// A blur brings the release of all that is down, and the release of what is not down is left out.
[[nodiscard]] bool input_add(AppInput* input, const vt_event& event);
void input_offer(AppInput* input);
void input_free(AppInput* input);

inline bool input_is_held(const AppInput& input, u32 place) {
    return place < KEY_PLACES && (input.held[place] || input.tapped[place]);
}

} // namespace vt
